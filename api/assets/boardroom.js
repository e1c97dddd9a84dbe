// Conveniences only: every page works without this script.

const POLL_MS = 2000;
const DOUBLE_CLICK_MS = 3000;

// A confirmation is said once, not again on every reload.
const address = new URL(location.href);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
}

const zone = document.querySelector('[data-form="setup"] [name="timezone"]');
if (zone && !zone.value) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

document.addEventListener("input", ({ target: { form } }) => {
  if (!form) return;
  form.dataset.touched = "";
  if (form.dataset.form === "approve") form.querySelector("button").textContent = "Approve with my edits";
});

// A second click would abandon the first answer, and with it a one-time link's session.
document.addEventListener("submit", (event) => {
  const { dataset } = event.target;
  if (Date.now() - Number(dataset.sentAt ?? 0) < DOUBLE_CLICK_MS) event.preventDefault();
  else dataset.sentAt = Date.now();
  // An answer is at the top of the page, wherever the form was.
  history.replaceState(null, "", location.pathname + location.search);
});

document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target.form?.dataset.form === "chat") target.form.requestSubmit();
});

function showLatestMessage() {
  const log = document.querySelector(".log");
  if (log) log.scrollTop = log.scrollHeight;
}

function isInUse(section) {
  return section.contains(document.activeElement) || section.querySelector("[data-touched]");
}

// The conversation follows along. The other sections wait until the work is done, and nobody's typing is replaced.
function adopt(page) {
  const [log, newLog] = [document, page].map((it) => it.querySelector(".log"));
  const finished = !page.querySelector(".working");
  if (log && newLog && log.innerHTML !== newLog.innerHTML) {
    log.replaceWith(newLog);
    showLatestMessage();
  }
  if (!finished) return false;
  for (const section of document.querySelectorAll("section[id]:not(#chat)")) {
    if (!isInUse(section)) section.replaceWith(page.getElementById(section.id) ?? "");
  }
  for (const indicator of document.querySelectorAll(".working")) indicator.remove();
  return true;
}

async function followWork() {
  for (let finished = !document.querySelector(".working"); !finished; ) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    if (document.hidden) continue;
    try {
      const response = await fetch(location.href);
      if (response.redirected) return;
      if (response.ok) finished = adopt(new DOMParser().parseFromString(await response.text(), "text/html"));
    } catch {
      // A phone drops off the network now and then; the next round tries again.
    }
  }
}

showLatestMessage();
followWork();

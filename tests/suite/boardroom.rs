//! Boardroom, used as a browser without scripts would use it.

use aicos_api::boardroom::{setup_link, sitemap};
use aicos_domain::tenants;
use chrono::TimeDelta;
use reqwest::header::{CONTENT_SECURITY_POLICY, COOKIE, HeaderMap, LOCATION, SET_COOKIE};
use reqwest::multipart;
use serde_json::{Value, json};

use crate::harness::*;
use crate::standins::model::Reply;

const LETTER: &str = "Dear Kim,\n\nthe offer stands.";
const FOUNDER: [(&str, &str); 4] =
    [("company", "Mill Bakery"), ("name", "Mia Miller"), ("email", "mia@mill.example"), ("timezone", "Europe/Berlin")];

struct Browser {
    url: String,
    http: reqwest::Client,
    cookie: String,
}

#[derive(Debug)]
struct Screen {
    status: u16,
    headers: HeaderMap,
    html: String,
}

impl Screen {
    #[track_caller]
    fn shows(&self, words: &str) {
        assert!(self.html.contains(words), "expected {words:?}: {self:?}");
    }

    #[track_caller]
    fn hides(&self, words: &str) {
        assert!(!self.html.contains(words), "did not expect {words:?}: {self:?}");
    }

    #[track_caller]
    fn leads_to(&self) -> &str {
        assert_eq!(self.status, 303, "{self:?}");
        self.headers[LOCATION].to_str().unwrap()
    }

    /// The hidden fields of the first form of this name, followed by `typed`.
    fn fill(&self, form: &str, typed: &[(&str, &str)]) -> Vec<(String, String)> {
        let form = between(&self.html, &format!("data-form=\"{form}\""), "</form>");
        let inputs = form.split("<input type=\"hidden\"").skip(1);
        let hidden = inputs.map(|it| (between(it, "name=\"", "\""), between(it, "value=\"", "\"")));
        let mut fields: Vec<_> = hidden.collect();
        fields.extend(typed.iter().map(|(name, value)| (name.to_string(), value.to_string())));
        fields
    }
}

fn between(text: &str, start: &str, end: &str) -> String {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("no {start} in {text}"));
    rest.split_once(end).unwrap().0.to_owned()
}

impl Browser {
    fn new(app: &TestApp) -> Self {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        let http = http.redirect(reqwest::redirect::Policy::none()).build().unwrap();
        Self { url: app.url.clone(), http, cookie: String::new() }
    }

    async fn signed_in(app: &TestApp, token: &str) -> Self {
        let mut browser = Self::new(app);
        assert_eq!(browser.submit("/sign-in", "sign-in", &[("token", token)]).await.leads_to(), "/");
        browser
    }

    async fn send(&mut self, request: reqwest::RequestBuilder) -> Screen {
        let response = request.header(COOKIE, self.cookie.as_str()).send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        if let Some(cookie) = headers.get(SET_COOKIE) {
            self.cookie = between(cookie.to_str().unwrap(), "", ";");
        }
        Screen { status, headers, html: response.text().await.unwrap() }
    }

    async fn open(&mut self, path: &str) -> Screen {
        let request = self.http.get(format!("{}{path}", self.url));
        self.send(request).await
    }

    async fn post(&mut self, path: &str, fields: &[(String, String)]) -> Screen {
        let request = self.http.post(format!("{}{path}", self.url)).form(fields);
        self.send(request).await
    }

    async fn submit(&mut self, path: &str, form: &str, typed: &[(&str, &str)]) -> Screen {
        let fields = self.open(path).await.fill(form, typed);
        self.post(path, &fields).await
    }

    async fn upload(&mut self, file: &'static str, typed: &[(&str, &str)]) -> Screen {
        let mut form = multipart::Form::new();
        for (name, value) in self.open("/import").await.fill("upload", typed) {
            form = form.text(name, value);
        }
        let form = form.part("file", multipart::Part::text(file).file_name("tasks.csv"));
        let request = self.http.post(format!("{}/import", self.url)).multipart(form);
        self.send(request).await
    }
}

async fn owner_at_the_desk() -> (TestApp, Browser) {
    let app = TestApp::without_model().await;
    let browser = Browser::signed_in(&app, &app.token).await;
    (app, browser)
}

/// Has [`LETTER`] wait for approval. Returns the ids of the card and of the recipient.
async fn hold_letter(app: &TestApp) -> (String, String) {
    app.connect_email().await;
    app.set(json!({ "outboundAccess": { "email": "any" } })).await;
    let kim = app.outsider("Kim Client").await;
    let letter = json!({ "contactId": kim, "channel": "email", "subject": "Offer", "text": LETTER });
    (app.try_call("messages.send:person", letter).await.held(), kim)
}

async fn task_count(app: &TestApp) -> Value {
    app.call("project_tasks.search", json!({})).await["total"].clone()
}

#[tokio::test]
async fn the_setup_link_founds_one_company() {
    let app = TestApp::start_with(Setup { without_tenant: true, ..Default::default() }).await;
    let link = setup_link(&app.gate).replace(&app.url, "");
    let mut browser = Browser::new(&app);
    assert_eq!(browser.open("/setup").await.status, 403);
    assert_eq!(browser.open(&link.replace("token=", "token=9")).await.status, 403);

    let fields = browser.open(&link).await.fill("setup", &FOUNDER);
    assert_eq!(browser.post(&link, &fields).await.leads_to(), "/");
    browser.open("/").await.shows("Mill Bakery");
    assert_eq!(Browser::new(&app).post(&link, &fields).await.status, 403);
    assert_eq!(tenants::all(app.store()).await.unwrap().len(), 1);
}

#[tokio::test]
async fn the_setup_link_expires_after_a_day() {
    let app = TestApp::start_with(Setup { without_tenant: true, ..Default::default() }).await;
    let link = setup_link(&app.gate).replace(&app.url, "");
    app.clock.advance(TimeDelta::hours(25));
    assert_eq!(Browser::new(&app).open(&link).await.status, 403);
}

#[tokio::test]
async fn a_sign_in_link_survives_being_opened_and_works_once() {
    let app = TestApp::without_model().await;
    let issued = app.call("tokens.create", json!({ "signInLink": true })).await;
    let link = text(&issued["url"]).replace(&app.url, "");
    let (mut scanner, mut browser) = (Browser::new(&app), Browser::new(&app));
    let fields = scanner.open(&link).await.fill("sign-in", &[]);
    assert_eq!(scanner.open("/").await.leads_to(), "/sign-in");

    let welcome = browser.submit(&link, "sign-in", &[]).await;
    assert!(welcome.headers[SET_COOKIE].to_str().unwrap().contains("HttpOnly; SameSite=Lax"));
    assert_eq!(browser.open("/").await.status, 200);
    assert_eq!(scanner.post("/sign-in", &fields).await.status, 401);
}

#[tokio::test]
async fn signing_out_ends_the_session() {
    let (_app, mut browser) = owner_at_the_desk().await;
    let (cookie, fields) = (browser.cookie.clone(), browser.open("/").await.fill("sign-out", &[]));
    assert_eq!(browser.post("/sign-out", &fields).await.leads_to(), "/sign-in");
    browser.cookie = cookie;
    assert_eq!(browser.open("/").await.leads_to(), "/sign-in");
}

#[tokio::test]
async fn the_sample_company_loads_once_and_fills_the_briefing() {
    let (app, mut browser) = owner_at_the_desk().await;
    browser.submit("/", "load-sample", &[]).await.leads_to();
    browser.submit("/import", "load-sample", &[]).await.leads_to();
    assert_eq!(task_count(&app).await, 15);
    let today = browser.open("/").await;
    today.shows("12 open tasks");
    today.hides("Load the sample company");
    assert_eq!(app.get("/messages").await.ok()["items"], json!([]));
}

#[tokio::test]
async fn an_upload_can_be_previewed_and_asks_about_unclear_dates() {
    let (app, mut browser) = owner_at_the_desk().await;
    let file = "Task,Due date\nOrder flour,03/04/2026\n";
    let unclear = browser.upload(file, &[("goal", "Spring range")]).await;
    unclear.shows("“Order of dates” in the form");
    unclear.shows("value=\"Spring range\"");

    let preview = browser.upload(file, &[("dateOrder", "day-first"), ("preview", "on")]).await;
    preview.shows("Preview of the tasks: 1 new");
    assert_eq!(task_count(&app).await, 0);
    browser.upload(file, &[("dateOrder", "day-first")]).await.shows("Imported the tasks: 1 new");
    assert_eq!(app.task("T-1").await["dueDate"], "2026-04-03");
}

#[tokio::test]
async fn a_chat_message_is_answered_once_despite_a_double_click() {
    let app = TestApp::start().await;
    app.model.script([Reply::text("All is **well**.")]);
    let mut browser = Browser::signed_in(&app, &app.token).await;
    let fields = browser.open("/").await.fill("chat", &[("text", "How are things?")]);
    browser.post("/", &fields).await.leads_to();
    browser.post("/", &fields).await.leads_to();
    browser.open("/").await.shows("AICOS is working");

    app.drain().await;
    let today = browser.open("/").await;
    assert_eq!(today.html.matches("How are things?").count(), 1);
    today.shows("<strong>well</strong>");
    today.hides("AICOS is working");
    let run = id(&app.get("/runs").await.ok()["items"][0]);
    browser.open(&format!("/activity?id={run}")).await.shows("1 model call");
}

#[tokio::test]
async fn an_edited_letter_is_sent_as_edited() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (card, _) = hold_letter(&app).await;
    browser.open("/approvals").await.shows(LETTER);
    let typed = [("subject.0", "Offer"), ("text.0", "The offer ends on Friday.")];
    browser.submit("/approvals", "approve", &typed).await.leads_to();
    app.drain().await;
    assert_eq!(app.approval(&card).await["edited"], true);
    let received = app.smtp.received();
    assert_eq!(received.len(), 1);
    assert!(received[0].text().contains("The offer ends on Friday."));
    browser.open("/approvals").await.shows("Approved with edits");
}

#[tokio::test]
async fn a_browsers_line_breaks_are_no_edit() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (card, _) = hold_letter(&app).await;
    let untouched = LETTER.replace('\n', "\r\n");
    let typed = [("subject.0", "Offer"), ("text.0", untouched.as_str())];
    browser.submit("/approvals", "approve", &typed).await.leads_to();
    let card = app.approval(&card).await;
    assert_eq!((&card["status"], &card["edited"]), (&json!("approved"), &json!(false)));
}

#[tokio::test]
async fn only_a_post_with_the_csrf_token_decides() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (card, _) = hold_letter(&app).await;
    let mut fields = browser.open("/approvals").await.fill("reject", &[]);
    let query: Vec<_> = fields.iter().map(|(name, value)| format!("{name}={value}")).collect();
    browser.open(&format!("/approvals?{}", query.join("&"))).await;
    fields.retain(|(name, _)| name != "_csrf");
    assert_eq!(browser.post("/approvals", &fields).await.status, 403);
    assert_eq!(app.approval(&card).await["status"], "pending");
}

#[tokio::test]
async fn markup_is_shown_as_text() {
    let (app, mut browser) = owner_at_the_desk().await;
    let markup = "\"><img src=x>";
    let person = id(&app.call("contacts.create", json!({ "name": markup })).await);
    app.add_task(json!({ "title": markup, "dueDate": "2026-01-05" })).await;
    app.say(json!({ "text": markup })).await;
    let their_page = format!("/people?id={person}");
    for path in ["/", "/people", "/approvals", their_page.as_str()] {
        let screen = browser.open(path).await;
        screen.shows("img src");
        screen.hides("<img");
        let policy = screen.headers[CONTENT_SECURITY_POLICY].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'"));
    }
}

#[tokio::test]
async fn settings_are_saved_and_a_refused_form_keeps_its_text() {
    let (app, mut browser) = owner_at_the_desk().await;
    let typed = [("/company", "New Name"), ("#/approvalExpiryDays", "400")];
    let refused = browser.submit("/settings", "save", &typed).await;
    refused.shows("must be 1 to 90");
    refused.shows("value=\"New Name\"");

    let typed = [
        ("/cycleTime", "07:30"),
        ("/tools/goals.create", "ask"),
        ("#/spend/dailyTokens", "5000"),
        ("#/spend/prices/input", ""),
        ("#/spend/prices/output", ""),
    ];
    browser.submit("/settings", "save", &typed).await.leads_to();
    let settings = app.get("/settings").await.ok();
    assert_eq!(settings["cycleTime"], "07:30:00");
    assert_eq!(settings["tools"]["goals.create"], "ask");
    assert_eq!(settings["spend"]["dailyTokens"], 5000);
}

#[tokio::test]
async fn the_emergency_stop_is_on_every_page() {
    let (app, mut browser) = owner_at_the_desk().await;
    for (path, _) in sitemap() {
        browser.submit(path, "stop", &[]).await.leads_to();
        assert_eq!(app.get("/status").await.ok()["stopped"], true);
        browser.submit(path, "resume", &[]).await.leads_to();
    }
    assert_eq!(app.get("/status").await.ok()["stopped"], false);
}

#[tokio::test]
async fn staff_report_on_their_tasks_until_they_leave() {
    let app = TestApp::without_model().await;
    let sam = app.staff("Sam Baker").await;
    let task = app.add_task(json!({ "title": "Order flour", "assignee": "Sam Baker" })).await;
    let mut browser = Browser::signed_in(&app, &sam.token).await;
    browser.submit("/", "report", &[("_choice", "blocked")]).await.shows("Say what is in the way.");
    browser.submit("/", "report", &[("_choice", "blocked"), ("note", "No van")]).await.leads_to();
    assert_eq!(app.task(&task).await["blockedReason"], "No van");

    let leaving = json!({ "contactId": sam.contact_id, "classification": "external" });
    app.call("contacts.update", leaving).await;
    assert_eq!(browser.open("/").await.leads_to(), "/sign-in");
}

/// All of the owner's that a form could change.
async fn holdings(app: &TestApp) -> Vec<Value> {
    let mut all = app.pending().await;
    all.push(app.call("standing_approvals", json!({ "action": "list" })).await);
    for tool in [
        "settings.get",
        "status.get",
        "contacts.list",
        "connections.list",
        "tokens.list",
        "messages.list",
        "runs.list",
        "project_tasks.search",
    ] {
        all.push(app.call(tool, json!({})).await);
    }
    all
}

#[tokio::test]
async fn nobody_else_sees_or_changes_what_is_the_owners() {
    let app = TestApp::without_model().await;
    let (card, kim) = hold_letter(&app).await;
    let task = json!({ "title": "Buy the rival", "dueDate": "2026-01-05" });
    let task = id(&app.call("project_tasks.create", task).await);
    let run = text(&app.say(json!({ "text": "Between us" })).await["runId"]).to_owned();
    let blind = app.call("tokens.create", json!({ "scopes": ["chat", "admin"] })).await;
    let (staff, neighbour) = (app.staff("Sam Baker").await, app.add_tenant("Next Door").await);
    let mut others = vec![Browser::new(&app)];
    for token in [staff.token.as_str(), neighbour.token.as_str(), text(&blind["token"])] {
        others.push(Browser::signed_in(&app, token).await);
    }
    let records = [card, kim, task, run, id(&blind), "email".into(), String::new()];
    let before = holdings(&app).await;

    for mut browser in others {
        let csrf = match browser.cookie.is_empty() {
            true => Vec::new(),
            false => browser.open("/").await.fill("sign-out", &[]),
        };
        for (path, actions) in sitemap() {
            let mut screens = Vec::new();
            for record in &records {
                screens.push(browser.open(&format!("{path}?id={record}")).await);
                for &action in &actions {
                    let typed = [
                        ("_action", action),
                        ("_about", record.as_str()),
                        ("_choice", "completed"),
                        ("name", "Changed"),
                        ("/company", "Changed"),
                        ("tool", "goals.create"),
                    ];
                    let mut fields = csrf.clone();
                    fields.extend(typed.map(|(name, value)| (name.to_owned(), value.to_owned())));
                    screens.push(browser.post(path, &fields).await);
                }
            }
            for screen in screens {
                assert!(screen.status < 500, "{path}: {screen:?}");
                for secret in ["Kim Client", "offer stands", "Buy the rival", "Between us", "aicos@"] {
                    screen.hides(secret);
                }
            }
        }
    }
    assert_eq!(holdings(&app).await, before);
}

//! Memory: what AICOS remembers, to search, correct and forget.

use aicos_domain::memory::MemoryKind;
use aicos_domain::memory::recall::{self, Entry, Filter};

use super::prelude::*;

pub static PAGE: Page = Page {
    path: "/memory",
    title: "Memory",
    audience: Audience::Owner,
    body: |visit| Box::pin(body(visit)),
    actions: &[&SEARCH, &REMEMBER, &FORGET],
};

static SEARCH: Action = Action {
    name: "search-memory",
    tool: "agent_memory.search",
    arguments: |form| Ok(json!({ "query": form.text("query") })),
    then: Then::Show(found),
};

static REMEMBER: Action = Action {
    name: "remember",
    tool: "agent_memory.create",
    arguments: |form| {
        let supersedes = Some(form.about()).filter(|id| !id.is_empty());
        Ok(
            json!({ "content": form.text("content"), "type": form.text("type"), "shared": form.ticked("shared"), "supersedes": supersedes }),
        )
    },
    then: Then::Say("Remembered."),
};

static FORGET: Action = Action {
    name: "forget",
    tool: "agent_memory.forget",
    arguments: |form| Ok(json!({ "id": form.about() })),
    then: Then::Say("Forgotten."),
};

fn kind_in_words(kind: MemoryKind) -> &'static str {
    match kind {
        MemoryKind::Constraint => "A rule",
        MemoryKind::Preference => "A preference",
        MemoryKind::Decision => "A decision",
        MemoryKind::Learning => "Something learned",
    }
}

async fn body(visit: &Visit) -> Result<Vec<Block>> {
    let entries = recall::list(&visit.cx, &Filter::default(), false, None, MOST_LISTED).await?;
    let query = Field::text("query", "Words to look for").required();
    let mut cards = vec![
        visit.form(&SEARCH, "").field(query).button("Search", Weight::Quiet),
        Block::fold("Add something to remember", vec![form(visit, None)]),
    ];
    cards.extend(entries.iter().map(|entry| card(visit, entry)));
    cards.extend(
        entries.is_empty().then(|| Block::hint("Nothing yet. Tell AICOS a rule or a preference, here or in chat.")),
    );
    Ok(vec![Block::section("remembered", "What AICOS remembers", cards)])
}

fn card(visit: &Visit, Entry { memory, said_by, confirmed, .. }: &Entry) -> Block {
    let forget = visit.form(&FORGET, memory.id.as_str()).button("Forget for good", Weight::Grave);
    let body = vec![
        Block::text(&memory.content),
        Block::hint(format!("{said_by}, {}. Source: {}.", visit.when(memory.created_at), memory.source)),
        Block::fold("Correct or forget", vec![form(visit, Some(memory)), forget]),
    ];
    let badge = match (confirmed, memory.shared) {
        (false, _) => "Unconfirmed: see Approvals",
        (true, true) => "Shared with staff",
        (true, false) => "",
    };
    Block::card(kind_in_words(memory.kind), badge, body)
}

/// A correction is a new entry that supersedes `old`, so that the old one stays in history.
fn form(visit: &Visit, old: Option<&aicos_domain::memory::Memory>) -> Block {
    let kinds = MemoryKind::ALL.iter().map(|kind| (kind.as_str(), kind_in_words(*kind)));
    let fields = [
        Field::lines("content", "In a sentence or two").required().value(old.map_or("", |it| &it.content)),
        Field::select("type", "It is", kinds).value(old.map_or(MemoryKind::Constraint, |it| it.kind).as_str()),
        Field::tick("shared", "Staff may read it", old.is_some_and(|it| it.shared)),
    ];
    visit.form(&REMEMBER, old.map_or("", |it| it.id.as_str())).fields(fields).button("Remember", Weight::Main)
}

fn found(hits: &Value) -> Block {
    let cell = |hit: &Value, key: &str| Block::text(hit[key].as_str().unwrap_or_default());
    let rows =
        hits.as_array().into_iter().flatten().map(|hit| ["content", "saidBy", "date"].map(|key| cell(hit, key)).into());
    Block::table(&["Remembered", "Said by", "On"], rows.collect(), "Nothing has those words. Try others.")
}

//! Work: how each goal stands, the tasks that press most, and the note of current focus.

mod goals;
mod new;
mod tasks;

use aicos_domain::agents;
use aicos_domain::work::digest;

use super::prelude::*;

const MOST_TASKS: u64 = 20;

pub static PAGE: Page = Page {
    path: "/work",
    title: "Work",
    audience: Audience::Owner,
    body: |visit| Box::pin(body(visit)),
    actions: &[&SET_FOCUS, &goals::PAUSE, &goals::RESUME, &tasks::COMPLETE, &new::GOAL, &new::PROJECT, &new::TASK],
};

static SET_FOCUS: Action = Action {
    name: "set-focus",
    tool: "now.update",
    arguments: |form| Ok(json!({ "text": form.text("text") })),
    then: Then::Say("Saved."),
};

async fn body(visit: &Visit) -> Result<Vec<Block>> {
    let digest = digest::load(&visit.cx, 0, MOST_TASKS).await?;
    let mut sections = vec![
        goals::section(visit, &digest).await?,
        tasks::section(visit, &digest),
        new::section(visit, &digest).await?,
        focus(visit).await?,
    ];
    sections.insert(0, Block::contents(&sections));
    Ok(sections)
}

async fn focus(visit: &Visit) -> Result<Block> {
    let note = Field::lines("text", "What matters most right now")
        .value(agents::acting(&visit.cx).await?.focus.unwrap_or_default())
        .hint("AICOS reads this before all that it does for you.");
    let form = visit.form(&SET_FOCUS, "").field(note).button("Save", Weight::Main);
    Ok(Block::section("focus", "Current focus", vec![Block::Group { class: "card", body: vec![form] }]))
}

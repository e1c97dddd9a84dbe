//! Today: the briefing, what waits and the chat. Staff get their own tasks in place of the briefing.

mod chat;
mod waiting;

use aicos_domain::briefing;
use aicos_domain::runs::{self, CYCLE_LANE, RunKind};
use aicos_domain::values::Limit;
use aicos_domain::work::search::{self, Search};

use super::prelude::*;
use super::{import, own_tasks};

pub static PAGE: Page = Page {
    path: "/",
    title: "Today",
    audience: Audience::OwnerAndStaff,
    body: |visit| Box::pin(body(visit)),
    actions: &[
        &RUN_CYCLE,
        &chat::SEND,
        &own_tasks::REPORT,
        &waiting::ANSWER,
        &waiting::DISMISS,
        &waiting::RESOLVE,
        &import::UPLOAD,
        &import::LOAD_SAMPLE,
    ],
};

static RUN_CYCLE: Action =
    Action { name: "run-cycle", tool: "cycles.start", arguments: |_| Ok(json!({})), then: Then::Return("briefing") };

async fn body(visit: &Visit) -> Result<Vec<Block>> {
    let mut sections = Vec::new();
    if visit.cx.is_owner() {
        sections.extend(first_steps(visit).await?);
        sections.push(waiting::for_owner(visit).await?);
        sections.push(briefing_now(visit).await?);
    } else {
        sections.extend(waiting::for_backup(visit).await?);
        sections.push(Block::section("tasks", "Your tasks", own_tasks::cards(visit).await?));
    }
    sections.push(chat::section(visit).await?);
    Ok(sections)
}

async fn first_steps(visit: &Visit) -> Result<Option<Block>> {
    let any_task = Search { limit: Limit::try_from(1.0).ok(), ..Search::default() };
    let has_work = search::search(&visit.cx, any_task).await?.total > 0;
    Ok((!has_work).then(|| Block::section("start", "Bring in your work", import::cards(visit))))
}

async fn briefing_now(visit: &Visit) -> Result<Block> {
    let cx = &visit.cx;
    let mut body = vec![Block::Markdown(briefing::compose(cx, None).await?.text)];
    let cycling = runs::under_way(cx, CYCLE_LANE).await?.iter().any(|it| it.kind == RunKind::Cycle);
    body.push(match cycling && !cx.tenant.stopped {
        true => Block::Working("The cycle is running"),
        false => Block::row(vec![
            visit.form(&RUN_CYCLE, "").button("Run the cycle now", Weight::Quiet),
            Block::hint(format!("Next cycle: {}.", visit.when(cx.tenant.next_cycle_at))),
        ]),
    });
    Ok(Block::section("briefing", "Briefing", vec![Block::Group { class: "card", body }]))
}

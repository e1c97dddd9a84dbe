//! A staff member's own open tasks, as Today and their personal link show them.

use aicos_domain::values::Limit;
use aicos_domain::work::TaskStatus;
use aicos_domain::work::search::{self, Search};
use aicos_domain::work::view::TaskView;

use super::prelude::*;

pub const THANKS: &str = "Thank you. The task is up to date.";

pub static REPORT: Action =
    Action { name: "report", tool: "project_tasks.update", arguments: report, then: Then::Say(THANKS) };

fn report(form: &Fields) -> Result<Value> {
    let (id, note) = (form.about(), form.filled("note"));
    let update = match (form.choice(), note) {
        ("blocked", None) => return Err(Error::invalid("Say what is in the way.")),
        ("note", None) => return Err(Error::invalid("Write the note first.")),
        ("blocked", _) => json!({ "taskId": id, "status": "blocked", "blockedReason": note }),
        ("note", _) => json!({ "taskId": id, "note": note }),
        (status @ ("in_progress" | "completed"), _) => json!({ "taskId": id, "status": status, "note": note }),
        _ => return Err(Error::invalid("Use one of the buttons under the task.")),
    };
    Ok(json!({ "updates": [update] }))
}

pub async fn cards(visit: &Visit) -> Result<Vec<Block>> {
    let limit = Limit::try_from(MOST_LISTED as f64).ok();
    let open = Search { open: Some(true), limit, ..Search::default() };
    let mut views = search::search(&visit.cx, open).await?.tasks;
    views.sort_by_key(|view| view.task.urgency);
    let mut body: Vec<_> = views.into_iter().map(|view| card(visit, view)).collect();
    if body.is_empty() {
        body.push(Block::hint("You have no open tasks."));
    }
    Ok(body)
}

fn card(visit: &Visit, view: TaskView) -> Block {
    let (task, title) = (&view.task, view.task.label());
    let due = task.due_date.map(|date| {
        let opening = if view.overdue { "overdue since" } else { "due" };
        format!(", {opening} {}", date.format("%A %-d %B"))
    });
    let mut body = vec![Block::hint(format!("{}{}", view.project_name, due.unwrap_or_default()))];
    body.extend(task.description.iter().map(Block::text));
    body.extend(task.blocked_reason.iter().map(|why| Block::text(format!("Blocked: {why}"))));
    body.extend(view.waiting_on_names.iter().map(|it| Block::hint(format!("Waits for {it}"))));
    body.extend(view.notes.iter().map(|it| Block::hint(format!("{}: {}", it.author, it.text))));

    let mut form = visit.form(&REPORT, task.id.as_str());
    form = form.field(Field::lines("note", "A note, or what is in the way"));
    if task.status != TaskStatus::InProgress {
        form = form.choice("in_progress", "Start", Weight::Quiet);
    }
    body.push(
        form.choice("completed", "Done", Weight::Main)
            .choice("blocked", "I am blocked", Weight::Quiet)
            .choice("note", "Add the note", Weight::Quiet)
            .finish(),
    );
    Block::card(title, words::label(task.status.as_str()), body)
}

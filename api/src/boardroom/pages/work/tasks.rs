//! The open tasks that press most.

use aicos_domain::text::count;
use aicos_domain::time::spoken;
use aicos_domain::work::digest::Digest;
use aicos_domain::work::view::TaskView;

use crate::boardroom::pages::prelude::*;

pub static COMPLETE: Action = Action {
    name: "complete-task",
    tool: "project_tasks.update",
    arguments: |form| Ok(json!({ "taskIds": [form.about()] })),
    then: Then::Return("tasks"),
};

pub fn section(visit: &Visit, digest: &Digest) -> Block {
    let rows = digest.tasks.iter().map(|view| row(visit, view)).collect();
    let mut body = vec![Block::table(&["Task", ""], rows, "No task is open.")];
    let unlisted = (digest.totals.tasks as usize).saturating_sub(digest.tasks.len());
    body.extend((unlisted > 0).then(|| Block::hint(format!("And {}.", count(unlisted, "less pressing task")))));
    Block::section("tasks", "Most pressing tasks", body)
}

fn row(visit: &Visit, view: &TaskView) -> Vec<Block> {
    let task = &view.task;
    let due = if view.overdue { "overdue since" } else { "due" };
    let facts = [
        Some(view.project_name.clone()),
        task.assignee.clone(),
        task.due_date.map(|date| format!("{due} {}", spoken(date, visit.cx.today()))),
        task.repeat.as_ref().map(|rhythm| format!("repeats {rhythm}")),
        task.promised_to.as_ref().map(|name| format!("promised to {name}")),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    let mut body = vec![Block::Text(task.label()), Block::Hint(facts.join(" · "))];
    body.extend(task.blocked_reason.iter().map(|why| Block::hint(format!("Blocked: {why}"))));
    body.extend(view.waiting_on_names.iter().map(|other| Block::hint(format!("Waits for {other}"))));
    let class = if view.overdue || task.blocked_reason.is_some() { "task troubled" } else { "task" };
    vec![Block::Group { class, body }, visit.form(&COMPLETE, task.id.as_str()).button("Done", Weight::Quiet)]
}

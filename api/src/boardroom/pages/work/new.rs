//! The forms that add a task, a project or a goal.

use aicos_domain::people::{self, Contact};
use aicos_domain::trust::Role;
use aicos_domain::work::digest::Digest;

use crate::boardroom::pages::prelude::*;

const RHYTHMS: [&str; 7] =
    ["every working day", "weekly", "every 2 weeks", "monthly", "last working day of the month", "quarterly", "yearly"];

pub static TASK: Action = Action {
    name: "add-task",
    tool: "project_tasks.create",
    arguments: |form| {
        Ok(json!({
            "title": form.text("title"),
            "projectId": form.filled("project"),
            "assignee": form.filled("assignee"),
            "dueDate": form.filled("due"),
            "repeat": form.filled("repeat"),
            "promisedTo": form.filled("promisedTo"),
        }))
    },
    then: Then::Say("The task is added."),
};

pub static PROJECT: Action = Action {
    name: "add-project",
    tool: "projects.create",
    arguments: |form| {
        Ok(json!({
            "goalId": form.text("goal"),
            "name": form.text("name"),
            "description": "",
            "targetDate": form.filled("target"),
        }))
    },
    then: Then::Say("The project is added."),
};

pub static GOAL: Action = Action {
    name: "add-goal",
    tool: "goals.create",
    arguments: |form| {
        let circle = form.list("circle");
        // Whoever ticks people but forgets the box did not mean everyone.
        let confidential = form.ticked("confidential") || !circle.is_empty();
        Ok(json!({
            "name": form.text("name"),
            "targetDate": form.filled("target"),
            "confidentialTo": confidential.then_some(circle),
        }))
    },
    then: Then::Say("The goal is added."),
};

pub async fn section(visit: &Visit, digest: &Digest) -> Result<Block> {
    let everyone = people::all(&visit.cx).await?;
    let fold = |label: &str, action: &Action, fields: Vec<Field>| {
        Block::fold(label, vec![visit.form(action, "").fields(fields).button("Add", Weight::Main)])
    };
    let mut body = vec![fold("Add a task", &TASK, task_fields(digest, &everyone))];
    body.extend((!digest.goals.is_empty()).then(|| fold("Add a project", &PROJECT, project_fields(digest))));
    body.push(fold("Add a goal", &GOAL, goal_fields(visit, &everyone)));
    Ok(Block::section("add", "Add work", body))
}

fn task_fields(digest: &Digest, everyone: &[Contact]) -> Vec<Field> {
    let projects = digest.projects.iter().map(|it| &it.project).filter(|it| it.goal_id.is_some());
    let names = || everyone.iter().map(|contact| contact.name.clone());
    vec![
        Field::text("title", "What is to be done").required(),
        Field::select("project", "Project", projects.map(|it| (it.id.as_str(), it.name.as_str()))).or_none("Inbox"),
        Field::suggesting("assignee", "Who does it", names()),
        Field::input("date", "due", "Due date"),
        Field::select("repeat", "Repeat", RHYTHMS.map(|rhythm| (rhythm, words::label(rhythm)))).or_none("Never"),
        Field::suggesting("promisedTo", "Promised to", names()),
    ]
}

fn project_fields(digest: &Digest) -> Vec<Field> {
    let goals = digest.goals.iter().map(|it| (it.goal.id.as_str(), it.goal.name.as_str()));
    vec![
        Field::text("name", "Name").required(),
        Field::select("goal", "Goal", goals),
        Field::input("date", "target", "Target date"),
    ]
}

fn goal_fields(visit: &Visit, everyone: &[Contact]) -> Vec<Field> {
    let staff = everyone.iter().filter(|contact| contact.role(&visit.cx) == Role::Staff);
    let staff: Vec<_> = staff.map(|contact| (contact.id.as_str(), contact.name.as_str())).collect();
    let mut fields = vec![
        Field::text("name", "What you want to achieve").required(),
        Field::input("date", "target", "Target date"),
        Field::tick("confidential", "Keep it confidential", false),
    ];
    if !staff.is_empty() {
        fields.push(Field::ticks("circle", "If confidential, who may know besides you", staff));
    }
    fields
}

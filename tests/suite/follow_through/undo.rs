//! Taking back what a run did.

use serde_json::{Value, json};

use super::{assert_says, at, creation, office_hours, scheduled, sent, turn_to};
use crate::harness::{TestApp, text};
use crate::standins::model::Reply;

/// Has the model make these calls. Returns the arguments that name its run.
async fn run_with(app: &TestApp, calls: Reply) -> Value {
    app.model.script([calls, Reply::text("Done.")]);
    let accepted = app.say(json!({ "text": "Tidy up" })).await;
    app.drain().await;
    json!({ "runId": accepted["runId"] })
}

fn kinds(subjects: &Value) -> Vec<&str> {
    let mut kinds: Vec<_> = subjects.as_array().unwrap().iter().map(|subject| text(&subject["kind"])).collect();
    kinds.sort_unstable();
    kinds
}

fn reminder() -> Value {
    creation(json!({ "type": "reminder", "text": "Pay", "dueAt": "2026-03-02T12:00" }))
}

#[tokio::test]
async fn undo_takes_back_work_memory_and_schedules() {
    let app = TestApp::start().await;
    app.add_task(json!({ "title": "Order" })).await;
    let calls = Reply::call("project_tasks_create", json!({ "title": "Fit" }))
        .and_call("project_tasks_update", json!({ "taskIds": ["T-1"], "learnings": "Order early" }))
        .and_call("scheduled_actions", reminder());
    let report = app.call("runs.undo", run_with(&app, calls).await).await;
    assert_eq!(kinds(&report["undone"]), ["memory", "schedule", "task", "task"]);
    assert_eq!(app.task("T-1").await["status"], "pending");
    assert_eq!(app.call("project_tasks.search", json!({})).await["total"], 1);
    at(&app, 2, "12:00").await;
    assert!(sent(&app, &app, "reminder").await.is_empty());
}

#[tokio::test]
async fn what_was_edited_since_is_left_alone_and_reported() {
    let app = TestApp::start().await;
    app.call("project_tasks.create", json!({ "tasks": [{ "title": "Order" }, { "title": "Fit" }] })).await;
    let updates = ["T-1", "T-2"].map(|task| json!({ "taskId": task, "priority": "high" }));
    let run = run_with(&app, Reply::call("project_tasks_update", json!({ "updates": updates }))).await;
    app.update(json!({ "taskId": "T-1", "priority": "low" })).await;
    app.update(json!({ "taskId": "T-2", "title": "Fit the oven" })).await;
    let report = app.call("runs.undo", run).await;
    assert_says(&report["editedSince"].to_string(), "Order");
    assert_eq!(app.task("T-1").await["priority"], "low");
    let second = app.task("T-2").await;
    assert_eq!((text(&second["priority"]), text(&second["title"])), ("medium", "Fit the oven"));
}

#[tokio::test]
async fn a_schedule_that_the_owner_has_moved_since_is_left_alone() {
    let app = TestApp::start().await;
    let run = run_with(&app, Reply::call("scheduled_actions", reminder())).await;
    let id = scheduled(&app, "active").await[0]["id"].clone();
    app.call("scheduled_actions", json!({ "action": "update", "id": id, "dueAt": "2026-03-09T12:00" })).await;
    assert_eq!(kinds(&app.call("runs.undo", run).await["editedSince"]), ["schedule"]);
}

#[tokio::test]
async fn a_waiting_message_is_stopped_and_a_delivered_one_is_reported() {
    let app = TestApp::start().await;
    app.connect_email().await;
    app.set(office_hours()).await;
    let sam = app.staff("Sam Baker").await;
    turn_to(&app, 2, "22:00");
    let by = |channel| json!({ "contactId": sam.contact_id, "channel": channel, "text": format!("Sent by {channel}") });
    let calls = Reply::call("messages_send_person", by("boardroom")).and_call("messages_send_person", by("email"));
    let report = app.call("runs.undo", run_with(&app, calls).await).await;
    assert_says(&report["cannotBeRecalled"].to_string(), "Sent by boardroom");
    assert_says(&report["undone"].to_string(), "Sent by email");
    at(&app, 3, "09:00").await;
    assert!(app.smtp.received().is_empty());
}

#[tokio::test]
async fn undoing_a_completion_takes_back_the_next_occurrence_and_twice_is_harmless() {
    let app = TestApp::start().await;
    app.add_task(json!({ "title": "Count stock", "repeat": "every friday" })).await;
    let run = run_with(&app, Reply::call("project_tasks_update", json!({ "taskIds": ["T-1"] }))).await;
    for _ in 0..2 {
        app.call("runs.undo", run.clone()).await;
        assert_eq!(app.task("T-1").await["status"], "pending");
        assert_eq!(app.call("project_tasks.search", json!({})).await["total"], 1);
    }
}

#[tokio::test]
async fn staff_cannot_undo_the_owners_run() {
    let app = TestApp::start().await;
    let run = run_with(&app, Reply::call("project_tasks_create", json!({ "title": "Fit" }))).await;
    let response = app.staff("Sam Baker").await.try_call("runs.undo", run).await;
    assert_ne!(response.status, 200, "{response:?}");
    assert_eq!(app.task("T-1").await["title"], "Fit");
}

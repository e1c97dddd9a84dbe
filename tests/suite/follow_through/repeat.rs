//! Each occurrence of a recurring duty is a task of its own.

use serde_json::{Value, json};

use super::{days, mornings, set_status, start_chasing};
use crate::harness::{TestApp, text};

async fn due_dates(app: &TestApp) -> Vec<String> {
    let found = app.call("project_tasks.search", json!({})).await;
    found["tasks"].as_array().unwrap().iter().map(|task| text(&task["dueDate"])[5..].into()).collect()
}

async fn with_duty(repeat: &str, due: Value) -> TestApp {
    let app = TestApp::without_model().await;
    app.add_task(json!({ "title": "Run the payroll", "repeat": repeat, "dueDate": due })).await;
    app
}

#[tokio::test]
async fn completing_an_occurrence_makes_the_next() {
    for (repeat, due, expected) in [
        ("weekly", json!("2026-03-06"), ["03-06", "03-13", "03-20"]),
        ("monthly", json!("2026-03-31"), ["03-31", "04-30", "05-31"]),
        ("last working day", Value::Null, ["03-31", "04-29", "05-29"]),
    ] {
        let app = with_duty(repeat, due).await;
        app.set(json!({ "holidays": ["2026-04-30"] })).await;
        set_status(&app, "T-1", "completed").await;
        set_status(&app, "T-2", "completed").await;
        assert_eq!(due_dates(&app).await, expected, "{repeat}");
    }
}

#[tokio::test]
async fn a_missed_occurrence_stays_open_and_does_not_hold_up_the_next() {
    let app = with_duty("weekly", json!("2026-03-03")).await;
    mornings(&app, 3..=5).await;
    assert_eq!(app.task("T-1").await["status"], "pending");
    set_status(&app, "T-1", "completed").await;
    assert_eq!(due_dates(&app).await, ["03-03", "03-10"]);
}

#[tokio::test]
async fn reopening_or_postponing_an_occurrence_neither_doubles_nor_shifts_the_series() {
    let app = with_duty("weekly", json!("2026-03-03")).await;
    app.update(json!({ "taskId": "T-1", "dueDate": "2026-03-05" })).await;
    for status in ["completed", "in_progress", "completed"] {
        set_status(&app, "T-1", status).await;
    }
    assert_eq!(due_dates(&app).await, ["03-05", "03-10"]);
}

#[tokio::test]
async fn cancelling_the_latest_occurrence_ends_the_series() {
    let app = with_duty("daily", json!("2026-03-02")).await;
    set_status(&app, "T-1", "cancelled").await;
    mornings(&app, 3..=5).await;
    assert_eq!(due_dates(&app).await, ["03-02"]);
}

#[tokio::test]
async fn the_next_occurrence_has_the_same_holder_and_is_chased() {
    let app = TestApp::without_model().await;
    let sam = app.staff("Sam Baker").await;
    app.add_task(json!({ "title": "Count stock", "repeat": "every friday", "assignee": "Sam Baker" })).await;
    start_chasing(&app).await;
    app.chat_as(&sam, "done T-1").await;
    mornings(&app, 3..=11).await;
    assert_eq!(days(&app, &sam, "check_in").await, [2, 3, 11]);
}

#[tokio::test]
async fn an_unknown_rhythm_is_refused() {
    let app = TestApp::without_model().await;
    let task = json!({ "title": "Sweep", "repeat": "now and then" });
    app.try_call("project_tasks.create", task).await.refused(422, "invalid_arguments");
}

//! What the briefing says, and how long it may be.

use chrono::TimeDelta;
use serde_json::json;

use super::{assert_says, briefings, set_status};
use crate::harness::TestApp;

#[tokio::test]
async fn a_small_company_reads_like_this() {
    let app = TestApp::without_model().await;
    let (_, project) = app.project(json!({ "name": "Open a shop" })).await;
    let tasks = json!([
        { "title": "Sign the lease" },
        { "title": "Order the oven", "dependencies": ["Sign the lease"] },
        { "title": "Fit the oven", "dependencies": ["Order the oven"], "priority": "high" },
    ]);
    app.call("project_tasks.create", json!({ "projectId": project, "tasks": tasks })).await;
    app.call("goals.create", json!({ "name": "Hire a baker" })).await;
    set_status(&app, "T-1", "completed").await;
    let briefing = app.cycle().await;
    insta::assert_snapshot!(briefing, @r"
    **Briefing for Test Bakery, Monday 2 March 2026**
    2 open tasks: none overdue or blocked.

    **Needs you**
    - No plan yet: Hire a baker.
    - Nobody holds 1 task that could start: T-2 Order the oven.

    **What moved**
    - Completed (1): T-1 Sign the lease.
    - Now ready to start (1): T-2 Order the oven.
    - New (2): T-3 Fit the oven; T-2 Order the oven.

    **Goals**
    - Open a shop: 33%, 1 of 3 tasks done; too little to go on for a forecast.
    ");
}

#[tokio::test]
async fn the_figures_count_open_live_work_only() {
    let app = TestApp::without_model().await;
    let (paused, shelved) = app.project(json!({ "name": "Some day" })).await;
    let tasks = json!([
        { "title": "Late", "dueDate": "2026-02-27" },
        { "title": "Today", "dueDate": "2026-03-02" },
        { "title": "This week", "dueDate": "2026-03-04" },
        { "title": "Far off", "dueDate": "2026-06-01" },
        { "title": "Finished", "dueDate": "2026-02-01" },
        { "title": "Shelved", "dueDate": "2026-02-01", "projectId": shelved },
    ]);
    app.call("project_tasks.create", json!({ "tasks": tasks })).await;
    set_status(&app, "T-4", "blocked").await;
    set_status(&app, "T-5", "completed").await;
    app.call("goals.update", json!({ "goalId": paused, "status": "paused" })).await;

    let briefing = app.cycle().await;
    assert_says(&briefing, "4 open tasks: 1 overdue, 1 blocked, 2 due soon.");
    assert_says(&briefing, "T-1 Late: 3 days overdue");
    assert_says(&briefing, "Due soon: T-2 Today");
    assert!(!briefing.contains("Shelved"), "{briefing}");
}

#[tokio::test]
async fn a_started_task_is_stalled_after_a_quiet_week() {
    let app = TestApp::without_model().await;
    for title in ["Quiet", "Lively"] {
        set_status(&app, &app.add_task(json!({ "title": title })).await, "in_progress").await;
    }
    app.clock.advance(TimeDelta::days(6));
    assert!(!app.cycle().await.contains("Stalled"));
    app.update(json!({ "taskId": "T-2", "note": "Half way" })).await;
    app.clock.advance(TimeDelta::days(2));
    assert_says(&app.cycle().await, "Stalled for 7 days or more: T-1 Quiet (unassigned).");
}

#[tokio::test]
async fn movement_is_reported_once() {
    let app = TestApp::without_model().await;
    set_status(&app, &app.add_task(json!({ "title": "Sweep" })).await, "completed").await;
    assert_says(&app.cycle().await, "Completed (1): T-1 Sweep.");
    assert_says(&app.cycle().await, "Nothing since the last briefing.");
}

#[tokio::test]
async fn a_blocked_task_is_not_said_to_be_ready_to_start() {
    let app = TestApp::without_model().await;
    app.add_task(json!({ "title": "Sign the lease" })).await;
    app.add_task(json!({ "title": "Order the oven", "dependencies": ["T-1"] })).await;
    set_status(&app, "T-2", "blocked").await;
    set_status(&app, "T-1", "completed").await;
    let briefing = app.cycle().await;
    assert!(!briefing.contains("ready to start") && !briefing.contains("could start"), "{briefing}");
}

#[tokio::test]
async fn an_owner_who_wants_no_updates_still_hears_of_a_blocker() {
    let app = TestApp::without_model().await;
    app.set(json!({ "statusUpdates": "never" })).await;
    app.add_task(json!({ "title": "Order the oven" })).await;
    app.cycle().await;
    assert!(app.heard().await.is_empty());
    set_status(&app, "T-1", "blocked").await;
    app.cycle().await;
    assert_says(&app.last_heard().await, "T-1 Order the oven is blocked");
    assert!(briefings(&app).await.is_empty());
}

#[tokio::test]
async fn three_hundred_troubled_tasks_read_in_a_minute() {
    let app = TestApp::without_model().await;
    let wordy = |what: String| format!("{what} {}", "with a long-winded name ".repeat(8));
    let dates = [Some("2025-11-01"), Some("2026-03-08"), Some("2026-03-11"), None];
    for goal in 0..10 {
        let (_, project) = app.project(json!({ "name": wordy(format!("Goal {goal}")) })).await;
        let task = |at: usize| {
            json!({
                "title": wordy(format!("Task {at}")),
                "key": format!("k{at}"),
                "dependencies": (at % 10 == 9).then(|| [format!("k{}", at - 5)]),
                "assignee": (!at.is_multiple_of(7)).then(|| wordy(format!("Person {at}"))),
                "dueDate": dates[at % 4],
            })
        };
        let tasks: Vec<_> = (0..30).map(task).collect();
        app.call("project_tasks.create", json!({ "projectId": project, "tasks": tasks })).await;
    }
    app.call("goals.create", json!({ "name": wordy("Unplanned".into()) })).await;
    let troubles = ["blocked", "in_progress", "cancelled", "blocked", "completed"];
    let update = |at: usize| {
        let status = troubles.get(at % 10)?;
        let reason = (*status == "blocked").then(|| wordy("A supplier".into()));
        Some(json!({ "taskId": format!("T-{}", at + 1), "status": status, "blockedReason": reason }))
    };
    let updates: Vec<_> = (0..300).filter_map(update).collect();
    app.call("project_tasks.update", json!({ "updates": updates })).await;
    app.clock.advance(TimeDelta::days(8));

    let briefing = app.cycle().await;
    assert!(briefing.chars().count() < 4000, "{briefing}");
    for part in ["240 open tasks", "60 blocked", "Needs you", "At risk", "What moved", "**Goals**"] {
        assert_says(&briefing, part);
    }
}

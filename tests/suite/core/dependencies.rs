//! What waits on what.

use serde_json::json;

use super::{assert_says, each, set_status, titles};
use crate::harness::{TestApp, text};

/// T-2 waits on T-1, and T-3 on T-2.
async fn chain() -> TestApp {
    let app = TestApp::without_model().await;
    let tasks = json!([
        { "title": "Order the oven", "key": "order" },
        { "title": "Fit the oven", "dependencies": ["order"] },
        { "title": "Bake", "dependencies": ["Fit the oven"] },
    ]);
    app.call("project_tasks.create", json!({ "tasks": tasks })).await;
    app
}

#[tokio::test]
async fn completing_a_blocker_makes_its_dependants_ready() {
    let app = chain().await;
    let waiting = app.task("T-2").await;
    assert_eq!(waiting["ready"], false);
    assert_eq!(waiting["waitingOn"], json!([app.task("T-1").await["id"]]));

    set_status(&app, "T-1", "completed").await;
    let freed = app.task("T-2").await;
    assert_eq!((&freed["ready"], &freed["waitingOn"]), (&json!(true), &json!([])));
    assert_eq!(app.task("T-3").await["ready"], false);
}

#[tokio::test]
async fn cancelling_a_blocker_releases_its_dependants_and_the_next_briefing_says_so() {
    let app = chain().await;
    set_status(&app, "T-1", "cancelled").await;
    assert_eq!(app.task("T-2").await["ready"], true);
    assert_says(&app.cycle().await, "was cancelled (1): T-2 Fit the oven");
    assert!(!app.cycle().await.contains("Released"));
}

#[tokio::test]
async fn completing_a_task_with_open_dependencies_is_refused_naming_them() {
    let app = chain().await;
    let refused = app.update(json!({ "taskId": "T-2", "status": "completed" })).await;
    assert_says(text(&refused["error"]), "T-1 Order the oven");
    assert_eq!(app.task("T-2").await["status"], "pending");
}

#[tokio::test]
async fn dependencies_completed_in_the_same_call_count_as_done() {
    let app = chain().await;
    let done = app.call("project_tasks.update", json!({ "taskIds": ["T-3", "T-1", "T-2"] })).await;
    assert_eq!(each(&done, "ref"), ["T-3", "T-1", "T-2"]);
    assert_eq!(each(&done, "status"), ["completed"; 3]);
}

#[tokio::test]
async fn a_loop_is_refused_and_named() {
    let app = chain().await;
    let refused = app.update(json!({ "taskId": "T-1", "dependencies": ["T-3"] })).await;
    assert_says(text(&refused["error"]), "T-1 Order the oven → T-3 Bake → T-2 Fit the oven → T-1");
    let itself = app.update(json!({ "taskId": "T-1", "dependencies": ["T-1"] })).await;
    assert_says(text(&itself["error"]), "loop");
}

#[tokio::test]
async fn a_loop_among_new_tasks_creates_none() {
    let app = TestApp::start().await;
    let tasks = json!([
        { "title": "Egg", "dependencies": ["Hen"] },
        { "title": "Hen", "dependencies": ["Egg"] },
    ]);
    let response = app.try_call("project_tasks.create", json!({ "tasks": tasks })).await;
    assert_says(&response.refused(422, "invalid_arguments"), "Egg → Hen → Egg");
    assert!(titles(&app).await.is_empty());
}

#[tokio::test]
async fn one_call_can_turn_a_dependency_round() {
    for none in [json!([]), json!(null)] {
        let app = chain().await;
        let updates = json!([
            { "taskId": "T-1", "dependencies": ["T-2"] },
            { "taskId": "T-2", "dependencies": none },
        ]);
        let results = app.call("project_tasks.update", json!({ "updates": updates })).await;
        assert_eq!(results[0]["waitingOn"], json!([results[1]["id"]]), "{results}");
    }
}

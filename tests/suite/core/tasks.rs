//! Creating and changing tasks, singly and in batches.

use serde_json::{Value, json};

use super::{assert_says, each, set_status, titles};
use crate::harness::{TestApp, text};

#[tokio::test]
async fn a_task_without_a_project_goes_to_the_inbox() {
    let app = TestApp::start().await;
    let task = json!({ "title": "Send the quote", "promisedTo": "Dana", "stage": "In Review" });
    let task = app.call("project_tasks.create", task).await;
    assert_eq!(task["projectName"], "Inbox");
    assert_eq!((text(&task["promisedTo"]), text(&task["stage"])), ("Dana", "In Review"));
}

#[tokio::test]
async fn a_reference_works_wherever_an_id_does() {
    let app = TestApp::start().await;
    let oven = app.call("project_tasks.create", json!({ "title": "Order the oven" })).await;
    for spelling in ["T-1", "t-1", "T1", text(&oven["id"])] {
        assert_eq!(app.task(spelling).await["id"], oven["id"]);
    }
    app.add_task(json!({ "title": "Fit the oven", "dependencies": ["T-1"] })).await;
    assert_eq!(app.task("T-2").await["dependencies"], json!([oven["id"]]));
    let done = app.call("project_tasks.update", json!({ "taskIds": ["T-1"] })).await;
    assert_eq!(done[0]["status"], "completed");
    app.try_call("project_tasks.get", json!({ "taskId": "T-9" })).await.refused(404, "not_found");
}

#[tokio::test]
async fn an_assignee_is_kept_as_given_and_linked_when_exactly_one_matches() {
    let app = TestApp::start().await;
    let nia = app.staff("Nia Okoro").await;
    app.staff("Sam Baker").await;
    app.outsider("Sam Miller").await;
    for (given, linked) in [("nia okoro", json!(nia.contact_id)), ("Sam", Value::Null), ("Zed", Value::Null)] {
        let task = json!({ "title": "Bake", "assignee": given });
        let task = app.call("project_tasks.create", task).await;
        assert_eq!((text(&task["assignee"]), &task["assigneeId"]), (given, &linked));
    }
}

#[tokio::test]
async fn a_task_keeps_its_first_due_date() {
    let app = TestApp::start().await;
    app.add_task(json!({ "title": "Order the oven" })).await;
    for due in [json!("2026-03-10"), json!("2026-04-01"), Value::Null] {
        let task = app.update(json!({ "taskId": "T-1", "dueDate": due })).await;
        assert_eq!((&task["dueDate"], text(&task["firstDueDate"])), (&due, "2026-03-10"));
    }
}

#[tokio::test]
async fn blocking_needs_a_reason_which_goes_with_the_block() {
    let app = TestApp::start().await;
    app.add_task(json!({ "title": "Order the oven" })).await;
    let refused = app.update(json!({ "taskId": "T-1", "status": "blocked" })).await;
    assert_says(text(&refused["error"]), "blockedReason");
    set_status(&app, "T-1", "blocked").await;
    let resumed = json!({ "taskId": "T-1", "status": "in_progress", "note": "Back in stock" });
    let resumed = app.update(resumed).await;
    assert!(resumed["blockedReason"].is_null());
    assert_eq!(each(&resumed["notes"], "text"), ["Back in stock"]);
}

#[tokio::test]
async fn a_batch_of_new_tasks_is_all_or_nothing() {
    let app = TestApp::start().await;
    let tasks = json!([{ "title": "Sound" }, { "title": "Lost", "projectId": "proj-none" }]);
    let response = app.try_call("project_tasks.create", json!({ "tasks": tasks })).await;
    assert_says(&response.refused(404, "not_found"), "tasks[1]");
    assert!(titles(&app).await.is_empty());
}

#[tokio::test]
async fn a_refused_update_leaves_the_rest_to_apply_in_the_order_given() {
    let app = TestApp::start().await;
    let tasks = json!([{ "title": "One" }, { "title": "Two" }, { "title": "Three" }]);
    app.call("project_tasks.create", json!({ "tasks": tasks })).await;
    let updates = json!([
        { "taskId": "T-3", "title": "Third" },
        { "taskId": "T-9", "title": "Ninth" },
        { "taskId": "T-2", "title": "Second", "status": "done" },
        { "taskId": "T-1", "title": "First" },
    ]);
    let results = app.call("project_tasks.update", json!({ "updates": updates })).await;
    assert_eq!((text(&results[0]["ref"]), text(&results[3]["ref"])), ("T-3", "T-1"));
    assert_eq!(results[1]["taskId"], "T-9");
    assert_says(text(&results[1]["error"]), "no task");
    assert_says(text(&results[2]["error"]), "Did you mean `completed`");
    assert_eq!(titles(&app).await, ["First", "Two", "Third"]);
}

#[tokio::test]
async fn an_update_takes_one_of_its_two_forms_and_at_most_two_hundred_entries() {
    let app = TestApp::start().await;
    for arguments in [
        json!({}),
        json!({ "updates": [{ "taskId": "T-1" }], "taskIds": ["T-1"] }),
        json!({ "taskIds": vec!["T-1"; 201] }),
    ] {
        app.try_call("project_tasks.update", arguments).await.refused(422, "invalid_arguments");
    }
}

#[tokio::test]
async fn learnings_become_one_memory_linked_to_the_completed_tasks() {
    let app = TestApp::start().await;
    let tasks = json!([{ "title": "Order" }, { "title": "Fit" }]);
    let tasks = app.call("project_tasks.create", json!({ "tasks": tasks })).await;
    let done = json!({ "taskIds": ["T-1", "T-2"], "outcome": "Hot", "learnings": "Order early" });
    assert_eq!(each(&app.call("project_tasks.update", done).await, "outcome"), ["Hot", "Hot"]);

    let memories = app.call("agent_memory.list", json!({})).await;
    assert_eq!(each(&memories, "content"), ["Order early"]);
    assert_eq!(memories[0]["type"], "learning");
    assert_eq!(each(&memories[0]["linkedEntities"], "id"), each(&tasks, "id"));
}

#[tokio::test]
async fn a_bad_argument_is_refused_with_what_to_change() {
    let app = TestApp::start().await;
    for (arguments, advice) in [
        (json!({ "title": "Bake", "due_date": "2026-03-10" }), "Did you mean `dueDate`"),
        (json!({ "title": "Bake", "priority": "hihg" }), "Did you mean `high`"),
        (json!({ "title": "Bake", "dueDate": "2026-02-30" }), "YYYY-MM-DD"),
        (json!({ "tasks": [{ "title": "Bake", "asignee": "Sam" }] }), "Did you mean `assignee`"),
        (json!({ "title": "  " }), "blank"),
        (json!({ "title": "Ba\u{0}ke" }), "NUL"),
        (json!({}), "`title`"),
    ] {
        let response = app.try_call("project_tasks.create", arguments).await;
        assert_says(&response.refused(422, "invalid_arguments"), advice);
    }
    assert!(titles(&app).await.is_empty());
}

#[tokio::test]
async fn a_retired_or_misspelt_tool_is_refused_with_the_one_to_use() {
    let app = TestApp::start().await;
    for (name, replacement) in [
        ("create_task", "project_tasks.create"),
        ("update_task", "project_tasks.update"),
        ("batch_update_tasks", "project_tasks.update"),
        ("update_goal_progress", "goals.update"),
        ("review_and_update_goal", "goals.update"),
        ("bulk_status_review", "active_work.get"),
        ("project_status_snapshot", "projects.get"),
        ("send_message", "messages.send:person"),
        ("request_approval", "the gate raises approvals"),
        ("goal.create", "goals.create"),
    ] {
        assert_says(&app.try_call(name, json!({})).await.refused(404, "not_found"), replacement);
    }
}

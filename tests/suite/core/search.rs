//! Searching tasks, and the digest of open work.

use serde_json::{Value, json};

use super::{each, found, set_status};
use crate::harness::TestApp;

/// The titles on all of a tool's pages, and the number of pages.
async fn read_pages(app: &TestApp, tool: &str, mut arguments: Value) -> (Vec<String>, usize) {
    let mut titles = Vec::new();
    for pages in 1..100 {
        let page = app.call(tool, arguments.clone()).await;
        titles.extend(each(&page["tasks"], "title"));
        if page["nextCursor"].is_null() {
            return (titles, pages);
        }
        arguments["cursor"] = page["nextCursor"].clone();
    }
    panic!("{tool} has no last page");
}

#[tokio::test]
async fn filters_combine_and_include_finished_tasks() {
    let app = TestApp::start().await;
    let (_, project) = app.project(json!({ "name": "Open a shop" })).await;
    let tasks = json!([
        { "title": "Café", "assignee": "Nia", "dueDate": "2026-03-01", "stage": "In Review" },
        { "title": "Flour", "assignee": "Sonia", "dueDate": "2026-02-01", "description": "100% rye" },
        { "title": "Oven", "projectId": project, "dueDate": "2026-03-02" },
        { "title": "Sign" },
    ]);
    app.call("project_tasks.create", json!({ "tasks": tasks })).await;
    set_status(&app, "T-2", "completed").await;
    for (criteria, expected) in [
        (json!({}), "Café Flour Oven Sign"),
        (json!({ "text": "CAFE" }), "Café"),
        (json!({ "text": "%" }), "Flour"),
        (json!({ "text": "T-3" }), "Oven"),
        (json!({ "projectId": project }), "Oven"),
        (json!({ "assignee": "nia" }), "Café"),
        (json!({ "status": "completed" }), "Flour"),
        (json!({ "stage": "in review" }), "Café"),
        (json!({ "dueBefore": "2026-03-02" }), "Café Flour"),
        (json!({ "overdue": true }), "Café"),
        (json!({ "overdue": false }), "Flour Oven Sign"),
        (json!({ "text": "rye", "status": "pending" }), ""),
    ] {
        assert_eq!(found(&app, criteria.clone()).await.join(" "), expected, "{criteria}");
    }
}

#[tokio::test]
async fn pages_hold_every_task_once() {
    let app = TestApp::start().await;
    let titles: Vec<_> = (0..120).map(|at| format!("Task {at}")).collect();
    let tasks: Vec<_> = titles.iter().map(|title| json!({ "title": title })).collect();
    app.call("project_tasks.create", json!({ "tasks": tasks })).await;

    let searched = read_pages(&app, "project_tasks.search", json!({ "limit": 40 })).await;
    assert_eq!(searched, (titles.clone(), 3));
    let (open, pages) = read_pages(&app, "active_work.get", json!({})).await;
    assert_eq!((open, pages > 1), (titles, true));
    assert_eq!(app.call("project_tasks.search", json!({ "limit": 1 })).await["total"], 120);
    for bad in [json!({ "limit": 201 }), json!({ "cursor": "next" })] {
        app.try_call("project_tasks.search", bad).await.refused(422, "invalid_arguments");
    }
}

#[tokio::test]
async fn active_work_puts_the_most_pressing_first() {
    let app = TestApp::start().await;
    let tasks = json!([
        { "title": "Some day", "priority": "low" },
        { "title": "Important", "priority": "high" },
        { "title": "Soon", "dueDate": "2026-03-04" },
        { "title": "Late", "dueDate": "2026-02-20" },
    ]);
    app.call("project_tasks.create", json!({ "tasks": tasks })).await;
    let work = app.call("active_work.get", json!({})).await;
    assert_eq!(each(&work["tasks"], "title"), ["Late", "Soon", "Important", "Some day"]);
    assert_eq!(work["totals"]["overdue"], 1);
}

#[tokio::test]
async fn active_work_holds_nothing_finished_paused_or_on_hold() {
    let app = TestApp::start().await;
    let mut outline = Vec::new();
    for name in ["Live", "Paused", "Held"] {
        let (goal, project) = app.project(json!({ "name": name })).await;
        app.add_task(json!({ "title": name, "projectId": project })).await;
        outline.push((goal, project));
    }
    set_status(&app, &app.add_task(json!({ "title": "Done" })).await, "completed").await;
    app.call("goals.update", json!({ "goalId": outline[1].0, "status": "paused" })).await;
    app.call("projects.update", json!({ "projectId": outline[2].1, "status": "on_hold" })).await;

    let work = app.call("active_work.get", json!({})).await;
    assert_eq!(each(&work["goals"], "name"), ["Live", "Held"]);
    assert_eq!(each(&work["projects"], "name"), ["Live"]);
    assert_eq!(each(&work["tasks"], "title"), ["Live"]);
    assert_eq!(work["totals"]["tasks"], 1);
}

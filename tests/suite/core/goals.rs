//! Goals and projects.

use chrono::TimeDelta;
use serde_json::json;

use super::{assert_says, briefings, each, set_status};
use crate::harness::{TestApp, id, text};

#[tokio::test]
async fn new_records_have_prefixed_ids_dates_and_defaults() {
    let app = TestApp::start().await;
    let goal = app.call("goals.create", json!({ "name": "Open a shop" })).await;
    let project = json!({ "goalId": goal["id"], "name": "Fit out", "description": "The works" });
    let project = app.call("projects.create", project).await;
    let task = app.call("project_tasks.create", json!({ "title": "Order the oven" })).await;
    for (record, prefix, status) in
        [(goal, "goal-", "active"), (project, "proj-", "active"), (task, "task-", "pending")]
    {
        assert!(id(&record).starts_with(prefix), "{record}");
        assert_eq!((text(&record["status"]), text(&record["priority"])), (status, "medium"));
        assert!(record["createdAt"].is_string() && record["updatedAt"].is_string());
    }
}

#[tokio::test]
async fn a_project_needs_a_description_and_a_goal_that_exists() {
    let app = TestApp::start().await;
    let mut project = json!({ "goalId": "goal-none", "name": "Fit out" });
    let response = app.try_call("projects.create", project.clone()).await;
    assert_says(&response.refused(422, "invalid_arguments"), "description");
    project["description"] = json!("The works");
    app.try_call("projects.create", project).await.refused(404, "not_found");
}

#[tokio::test]
async fn an_absent_field_stays_and_null_clears() {
    let app = TestApp::start().await;
    let goal = json!({ "name": "Grow", "description": "By half", "targetDate": "2026-12-31" });
    let (goal, _) = app.project(goal).await;
    let goal = app.call("goals.update", json!({ "goalId": goal, "targetDate": null })).await;
    assert_eq!(goal["description"], "By half");
    assert!(goal["targetDate"].is_null());
}

#[tokio::test]
async fn achieving_a_goal_pins_it_at_a_hundred() {
    let app = TestApp::start().await;
    let (goal, _) = app.project(json!({ "name": "Grow" })).await;
    let report = |percent: i32| json!({ "goalId": goal, "completionPercentage": percent });
    app.try_call("goals.update", report(101)).await.refused(422, "invalid_arguments");
    app.call("goals.update", json!({ "goalId": goal, "status": "achieved" })).await;
    let achieved = app.call("goals.update", report(40)).await;
    assert_eq!(achieved["completionPercentage"], 100);
    assert_eq!(achieved["achievedAt"], "2026-03-02T09:00:00.000Z");
}

#[tokio::test]
async fn a_milestone_sends_an_update_only_when_updates_follow_milestones() {
    let app = TestApp::start().await;
    let (goal, _) = app.project(json!({ "name": "Open a shop" })).await;
    let reach = |name: &str| json!({ "goalId": goal, "milestoneReached": name });
    app.call("goals.update", reach("Lease signed")).await;
    app.set(json!({ "statusUpdates": "milestones" })).await;
    let updated = app.call("goals.update", reach("Oven fitted")).await;
    app.drain().await;

    assert_eq!(each(&updated["milestones"], "name"), ["Lease signed", "Oven fitted"]);
    let sent = briefings(&app).await;
    assert_eq!(sent.len(), 1);
    assert_says(&sent[0], "Oven fitted");
}

#[tokio::test]
async fn a_goal_shows_its_projects_with_their_tasks_metrics_and_blockers() {
    let app = TestApp::start().await;
    let (goal, project) = app.project(json!({ "name": "Open a shop" })).await;
    for (title, status) in [("Lease", "completed"), ("Oven", "blocked"), ("Sign", "cancelled")] {
        let task = app.add_task(json!({ "title": title, "projectId": project })).await;
        set_status(&app, &task, status).await;
    }
    let project = app.call("projects.get", json!({ "projectId": project })).await;
    assert_eq!(each(&project["tasks"], "title"), ["Lease", "Oven", "Sign"]);
    assert_eq!(each(&project["blockers"], "title"), ["Oven"]);
    assert_eq!(project["metrics"]["total"], 3);
    assert_eq!(project["computedPercentage"], 50);
    assert_eq!(app.call("goals.get", json!({ "goalId": goal })).await["projects"], json!([project]));
}

#[tokio::test]
async fn reported_progress_is_shown_until_a_task_changes() {
    let app = TestApp::start().await;
    let (_, project) = app.project(json!({ "name": "Open a shop" })).await;
    let tasks = json!([{ "title": "Lease" }, { "title": "Oven" }]);
    app.call("project_tasks.create", json!({ "projectId": project, "tasks": tasks })).await;
    let reported = app.call("projects.update", json!({ "projectId": project, "progress": 80 })).await;
    assert_eq!(reported["shownPercentage"], 80);
    assert_eq!(reported["computedPercentage"], 0);

    app.clock.advance(TimeDelta::minutes(1));
    set_status(&app, "T-1", "completed").await;
    let later = app.call("projects.get", json!({ "projectId": project })).await;
    assert_eq!(later["progress"], 80);
    assert_eq!(later["shownPercentage"], 50);
}

#[tokio::test]
async fn a_project_moves_to_another_goal() {
    let app = TestApp::start().await;
    let (from, project) = app.project(json!({ "name": "Open a shop" })).await;
    let to = id(&app.call("goals.create", json!({ "name": "Grow" })).await);
    app.call("projects.update", json!({ "projectId": project, "goalId": to })).await;
    assert_eq!(app.call("goals.get", json!({ "goalId": from })).await["projects"], json!([]));
    assert_eq!(app.call("goals.get", json!({ "goalId": to })).await["projects"][0]["id"], project);
}

#[tokio::test]
async fn a_task_added_to_a_finished_project_is_refused_or_stays_in_view() {
    let app = TestApp::without_model().await;
    let (_, project) = app.project(json!({ "name": "Open a shop" })).await;
    app.call("projects.update", json!({ "projectId": project, "status": "completed" })).await;
    let task = json!({ "title": "Pay the fitter", "projectId": project, "dueDate": "2026-03-01" });
    if app.try_call("project_tasks.create", task).await.status == 200 {
        assert_says(&app.cycle().await, "Pay the fitter");
    }
}

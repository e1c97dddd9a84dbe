//! On track, at risk or late, and why.

use serde_json::{Value, json};

use super::{assert_omits, assert_says, set_status};
use crate::harness::{TestApp, text};

async fn forecast(app: &TestApp, goal: &str) -> Value {
    app.call("goals.get", json!({ "goalId": goal })).await["forecast"].take()
}

async fn assert_outlook(app: &TestApp, goal: &str, status: &str, date: &str) {
    let found = forecast(app, goal).await;
    assert_eq!((text(&found["status"]), text(&found["projectedDate"])), (status, date), "{found}");
}

/// Three days' work, then four, with a short task beside them. Returns the goal and the project.
async fn seven_days_of_work(app: &TestApp, target: &str) -> (String, String) {
    let (goal, project) = app.project(json!({ "name": "Open a shop", "targetDate": target })).await;
    for (title, days, after) in [("Order", 3, &[][..]), ("Fit", 4, &["T-1"]), ("Sweep", 1, &[])] {
        app.add_task(json!({ "title": title, "estimateDays": days, "dependencies": after, "projectId": project }))
            .await;
    }
    (goal, project)
}

#[tokio::test]
async fn the_projected_date_follows_estimates_and_dependencies_in_working_days() {
    let app = TestApp::without_model().await;
    let (goal, _) = seven_days_of_work(&app, "2026-03-11").await;
    assert_outlook(&app, &goal, "on_track", "2026-03-10").await;
    app.set(json!({ "holidays": ["2026-03-05", "2026-03-06"] })).await;
    assert_outlook(&app, &goal, "late", "2026-03-12").await;
}

#[tokio::test]
async fn a_late_project_names_the_chain_that_causes_it() {
    let app = TestApp::without_model().await;
    let (_, project) = seven_days_of_work(&app, "2026-04-01").await;
    app.call("projects.update", json!({ "projectId": project, "targetDate": "2026-03-06" })).await;
    let found = app.call("projects.get", json!({ "projectId": project })).await["forecast"].take();
    assert_eq!(found["status"], "late");
    let [first, second] = &found["chain"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_says(text(first), "T-1");
    assert_says(text(second), "T-2");
}

#[tokio::test]
async fn a_blocker_puts_the_goal_at_risk() {
    let app = TestApp::without_model().await;
    let (goal, _) = seven_days_of_work(&app, "2026-03-11").await;
    set_status(&app, "T-1", "blocked").await;
    assert_outlook(&app, &goal, "at_risk", "2026-03-13").await;
}

#[tokio::test]
async fn a_holders_usual_lateness_moves_the_date() {
    let app = TestApp::without_model().await;
    let (goal, project) = app.project(json!({ "name": "Open a shop", "targetDate": "2026-03-12" })).await;
    app.add_task(json!({ "title": "Fit", "assignee": "Sam", "dueDate": "2026-03-10", "projectId": project })).await;
    assert_outlook(&app, &goal, "on_track", "2026-03-10").await;
    for title in ["Mix", "Bake", "Sell"] {
        let late = app.add_task(json!({ "title": title, "assignee": "Sam", "dueDate": "2026-02-23" })).await;
        set_status(&app, &late, "completed").await;
    }
    assert_outlook(&app, &goal, "at_risk", "2026-03-17").await;
}

#[tokio::test]
async fn it_says_so_when_there_is_too_little_to_go_on() {
    let app = TestApp::without_model().await;
    let (goal, project) = app.project(json!({ "name": "Open a shop", "targetDate": "2026-03-12" })).await;
    assert_says(text(&forecast(&app, &goal).await["reason"]), "no tasks");
    app.add_task(json!({ "title": "Fit", "projectId": project })).await;
    let found = forecast(&app, &goal).await;
    assert_eq!((text(&found["status"]), &found["projectedDate"]), ("too_little_data", &Value::Null));
}

#[tokio::test]
async fn a_forecast_shows_staff_no_confidential_dependency() {
    let app = TestApp::without_model().await;
    let (sam, cleo) = (app.staff("Sam Baker").await, app.staff("Cleo Clerk").await);
    let (_, secret) = app.project(json!({ "name": "Sell the shop", "confidentialTo": [cleo.contact_id] })).await;
    let (_, open) = app.project(json!({ "name": "Move out", "targetDate": "2026-03-04" })).await;
    app.add_task(json!({ "title": "Meet the buyer", "estimateDays": 9, "projectId": secret })).await;
    let waiting = json!({ "title": "Pack", "assignee": "Sam Baker", "dueDate": "2026-03-04", "dependencies": ["T-1"], "projectId": open });
    app.add_task(waiting).await;
    assert_omits(&sam.try_call("projects.get", json!({ "projectId": open })).await.body.to_string(), "Meet the buyer");
}

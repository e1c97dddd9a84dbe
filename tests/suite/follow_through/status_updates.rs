//! Daily, weekly, at milestones or never.

use serde_json::json;

use super::{add_blocked, assert_says, days, draft, everything, mornings, office_hours, sent, set_status};
use crate::harness::TestApp;

async fn updated(how_often: &str) -> TestApp {
    let app = TestApp::without_model().await;
    app.set(json!({ "statusUpdates": how_often })).await;
    app
}

#[tokio::test]
async fn updates_come_as_often_as_the_owner_chose() {
    for (how_often, expected) in
        [("daily", &[3, 4, 5, 6, 9, 10][..]), ("weekly", &[3, 9]), ("milestones", &[]), ("never", &[])]
    {
        let app = updated(how_often).await;
        app.set(office_hours()).await;
        mornings(&app, 3..=10).await;
        assert_eq!(days(&app, &app, "briefing").await, expected, "{how_often}");
        assert_eq!(app.heard().await.len(), expected.len(), "{how_often}");
    }
}

#[tokio::test]
async fn an_update_goes_out_on_the_owners_channel() {
    let app = updated("daily").await;
    app.connect_email().await;
    app.call("contacts.update", json!({ "contactId": app.contact_id, "preferredChannel": "email" })).await;
    mornings(&app, 3..=3).await;
    assert_eq!(app.smtp.received()[0].recipients, ["olive@bakery.example"]);
}

#[tokio::test]
async fn a_milestone_sends_an_update_only_when_updates_are_set_to_milestones() {
    for (how_often, expected) in [("milestones", 1), ("daily", 0), ("never", 0)] {
        let app = updated(how_often).await;
        let (goal, _) = app.project(json!({ "name": "Open a shop" })).await;
        app.call("goals.update", json!({ "goalId": goal, "milestoneReached": "Lease signed" })).await;
        app.drain().await;
        let updates = sent(&app, &app, "briefing").await;
        assert_eq!(updates.len(), expected, "{how_often}");
        assert!(updates.iter().all(|update| update.contains("Lease signed")), "{updates:?}");
    }
}

#[tokio::test]
async fn escalations_and_failures_get_through_on_never() {
    let app = updated("never").await;
    draft(&app, json!({})).await;
    mornings(&app, 3..=13).await;
    assert_eq!(everything(&app, &app).await.matches("expired undecided").count(), 1);
    add_blocked(&app, json!({ "title": "Order the oven" })).await;
    mornings(&app, 16..=16).await;
    assert_says(&app.last_heard().await, "Order the oven is blocked");
    assert!(sent(&app, &app, "briefing").await.is_empty());
}

#[tokio::test]
async fn the_weekly_update_shows_movement_decisions_overload_and_spend() {
    let app = updated("weekly").await;
    app.staff("Sam Baker").await;
    let (_, project) = app.project(json!({ "name": "Open a shop" })).await;
    let heavy = json!({ "title": "Fit out", "assignee": "Sam Baker", "estimateDays": 8, "dueDate": "2026-03-06" });
    app.call("project_tasks.create", json!({ "projectId": project, "tasks": [{ "title": "Sign" }, heavy] })).await;
    set_status(&app, "T-1", "completed").await;
    app.decide("reject", &draft(&app, json!({})).await).await.ok();
    mornings(&app, 3..=3).await;
    let update = sent(&app, &app, "briefing").await.concat();
    for part in ["Open a shop: 1 task completed, from 0% to 50%", "You rejected", "week: Sam Baker", "Model spend"] {
        assert_says(&update, part);
    }
}

//! While the owner is away, and on their return.

use serde_json::json;

use super::{add_blocked, assert_omits, assert_says, at, days, draft, everything, mornings, sent};
use crate::harness::TestApp;

#[tokio::test]
async fn decisions_go_to_the_backup_unless_they_are_confidential() {
    let app = TestApp::without_model().await;
    let (bea, cleo) = (app.staff("Bea Backup").await, app.staff("Cleo Clerk").await);
    let (_, project) = app.project(json!({ "name": "Sell the shop", "confidentialTo": [cleo.contact_id] })).await;
    app.set(json!({ "backupContactId": bea.contact_id, "away": { "until": "2026-03-15" } })).await;
    add_blocked(&app, json!({ "title": "Order the oven" })).await;
    add_blocked(&app, json!({ "title": "Meet the buyer", "projectId": project })).await;
    let card = draft(&app, json!({})).await;
    mornings(&app, 3..=5).await;

    let passed = everything(&app, &bea).await;
    assert_eq!(passed.matches("Order the oven").count(), 1, "{passed}");
    assert_eq!(passed.matches("Here is our offer.").count(), 1, "{passed}");
    assert_omits(&passed, "Meet the buyer");
    bea.decide("reject", &card).await.ok();
    mornings(&app, 16..=16).await;
    let catch_up = sent(&app, &app, "briefing").await.concat();
    assert_says(&catch_up, "Bea Backup rejected");
    assert_says(&catch_up, "Meet the buyer");
}

#[tokio::test]
async fn what_nobody_can_decide_waits_without_expiring() {
    let app = TestApp::without_model().await;
    let card = draft(&app, json!({})).await;
    app.set(json!({ "away": { "until": "2026-03-15" } })).await;
    mornings(&app, 3..=18).await;
    assert_eq!(app.approval(&card).await["status"], "pending");
    mornings(&app, 24..=24).await;
    assert_eq!(app.approval(&card).await["status"], "expired");
}

#[tokio::test]
async fn days_away_do_not_count_towards_expiry() {
    let app = TestApp::without_model().await;
    let card = draft(&app, json!({})).await;
    app.set(json!({ "away": { "from": "2026-03-04", "until": "2026-03-08" } })).await;
    at(&app, 3, "10:00").await;
    mornings(&app, 4..=10).await;
    assert_eq!(app.approval(&card).await["status"], "pending");
}

#[tokio::test]
async fn one_catch_up_greets_the_return_whatever_the_status_updates() {
    for (updates, expected) in [("daily", &[9, 10][..]), ("never", &[9])] {
        let app = TestApp::without_model().await;
        app.set(json!({ "statusUpdates": updates, "away": { "from": "2026-03-03", "until": "2026-03-08" } })).await;
        mornings(&app, 3..=10).await;
        assert_eq!(days(&app, &app, "briefing").await, expected, "{updates}");
        assert_eq!(everything(&app, &app).await.matches("Welcome back").count(), 1, "{updates}");
    }
}

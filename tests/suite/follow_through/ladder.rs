//! The owner, a reminder, then the backup contact.

use serde_json::json;

use super::{
    add_blocked, assert_omits, assert_says, days, escalations, everything, mornings, sent, set_status, start_chasing,
};
use crate::harness::{Client, TestApp, text};

/// With no status updates, all that the owner hears is the ladder.
async fn with_backup() -> (TestApp, Client) {
    let app = TestApp::without_model().await;
    let bea = app.staff("Bea Backup").await;
    app.set(json!({ "backupContactId": bea.contact_id, "statusUpdates": "never" })).await;
    (app, bea)
}

#[tokio::test]
async fn the_rungs_are_counted_in_working_days_at_the_companys_pace() {
    for (settings, reminded, passed) in [
        (json!({ "pace": "accelerated" }), 4, 5),
        (json!({ "pace": "balanced" }), 5, 9),
        (json!({ "pace": "conservative" }), 6, 11),
        (json!({ "holidays": ["2026-03-04"] }), 6, 10),
    ] {
        let (app, bea) = with_backup().await;
        app.set(settings.clone()).await;
        add_blocked(&app, json!({ "title": "Order the oven" })).await;
        mornings(&app, 3..=passed).await;
        assert_eq!(days(&app, &app, "approval").await, [3, reminded], "{settings}");
        assert_eq!(days(&app, &bea, "approval").await, [passed], "{settings}");
        let told = sent(&app, &app, "approval").await;
        assert_omits(&told[0], "Reminder");
        assert_says(&told[1], "Reminder");
    }
}

#[tokio::test]
async fn the_backup_is_asked_once_and_can_decide() {
    let (app, bea) = with_backup().await;
    add_blocked(&app, json!({ "title": "Order the oven" })).await;
    mornings(&app, 3..=16).await;
    assert_eq!(days(&app, &bea, "approval").await, [9]);
    let code = app.pending().await[0]["code"].clone();
    app.chat_as(&bea, &format!("answer {}: Buy a used one", text(&code))).await;
    mornings(&app, 17..=18).await;
    assert!(escalations(&app).await.is_empty());
    assert_says(&app.task("T-1").await.to_string(), "Buy a used one");
}

#[tokio::test]
async fn an_escalation_whose_cause_is_gone_climbs_no_further() {
    let (app, bea) = with_backup().await;
    add_blocked(&app, json!({ "title": "Order the oven" })).await;
    mornings(&app, 3..=4).await;
    set_status(&app, "T-1", "in_progress").await;
    assert!(escalations(&app).await.is_empty());
    mornings(&app, 5..=12).await;
    assert_eq!(days(&app, &app, "approval").await, [3]);
    assert_eq!(everything(&app, &bea).await, "");
}

#[tokio::test]
async fn a_confidential_blocker_stays_with_the_owner() {
    let (app, bea) = with_backup().await;
    let cleo = app.staff("Cleo Clerk").await;
    let (_, project) = app.project(json!({ "name": "Sell the shop", "confidentialTo": [cleo.contact_id] })).await;
    add_blocked(&app, json!({ "title": "Meet the buyer", "projectId": project })).await;
    mornings(&app, 3..=12).await;
    assert_eq!(days(&app, &app, "approval").await, [3, 5, 11]);
    assert_eq!(everything(&app, &bea).await, "");
    assert!(bea.pending().await.is_empty());
}

#[tokio::test]
async fn the_backup_is_not_asked_to_decide_about_their_own_silence() {
    let (app, bea) = with_backup().await;
    app.add_task(json!({ "title": "Order the oven", "assignee": "Bea Backup", "dueDate": "2026-02-27" })).await;
    start_chasing(&app).await;
    mornings(&app, 3..=16).await;
    assert_eq!(escalations(&app).await.len(), 1);
    assert_omits(&everything(&app, &bea).await, "Bea Backup has not answered");
}

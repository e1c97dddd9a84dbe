//! Who hears about which task, and when.

use serde_json::json;

use super::{assert_omits, assert_says, at, days, everything, mornings, office_hours, sent, start_chasing, turn_to};
use crate::harness::{Client, TestApp, text};
use crate::standins::model::Reply;

async fn sam_with_a_task_due(date: &str) -> (TestApp, Client) {
    let app = TestApp::without_model().await;
    let sam = app.staff("Sam Baker").await;
    app.add_task(json!({ "title": "Order the oven", "assignee": "Sam Baker", "dueDate": date })).await;
    (app, sam)
}

#[tokio::test]
async fn chasing_starts_off_and_shows_who_would_get_what_before_it_is_switched_on() {
    let (app, sam) = sam_with_a_task_due("2026-02-27").await;
    app.add_task(json!({ "title": "Fix the roof", "assignee": "The landlord" })).await;
    mornings(&app, 3..=4).await;
    app.try_call("chasing.set", json!({ "on": true })).await.refused(409, "conflict");
    let preview = app.call("chasing.preview", json!({})).await;
    assert_eq!(preview["unknownPeople"], json!(["The landlord"]));
    assert_eq!(everything(&app, &sam).await, "");
    start_chasing(&app).await;
    assert_eq!(sent(&app, &sam, "check_in").await, [text(&preview["messages"][0]["text"])]);
}

#[tokio::test]
async fn a_holder_is_told_then_nudged_then_asked() {
    let (app, sam) = sam_with_a_task_due("2026-03-10").await;
    start_chasing(&app).await;
    mornings(&app, 3..=12).await;
    assert_eq!(days(&app, &sam, "check_in").await, [2, 6, 11]);
    for (letter, words) in sent(&app, &sam, "check_in").await.iter().zip(["New for you", "Coming up", "past its date"])
    {
        assert_says(letter, words);
        assert_says(letter, "Order the oven");
    }
}

#[tokio::test]
async fn all_of_a_persons_tasks_come_in_one_message_a_day() {
    let (app, sam) = sam_with_a_task_due("2026-02-27").await;
    app.add_task(json!({ "title": "Wash the van", "assignee": "Sam Baker" })).await;
    start_chasing(&app).await;
    app.add_task(json!({ "title": "Paint the door", "assignee": "Sam Baker" })).await;
    at(&app, 2, "14:00").await;
    app.cycle().await;
    mornings(&app, 3..=3).await;
    assert_eq!(days(&app, &sam, "check_in").await, [2, 3]);
    let letters = sent(&app, &sam, "check_in").await;
    assert_says(&letters[0], "Order the oven");
    assert_says(&letters[0], "Wash the van");
    assert_says(&letters[1], "Paint the door");
}

#[tokio::test]
async fn two_engines_send_one_check_in() {
    let (mut app, sam) = sam_with_a_task_due("2026-02-27").await;
    start_chasing(&app).await;
    let other = app.engine.clone();
    app.restart().await;
    turn_to(&app, 4, "09:00");
    tokio::join!(other.drain(), app.drain()).0.unwrap();
    assert_eq!(days(&app, &sam, "check_in").await, [2, 4]);
}

#[tokio::test]
async fn a_check_in_waits_for_working_hours_in_the_persons_own_zone() {
    let (app, sam) = sam_with_a_task_due("2026-02-27").await;
    app.set(office_hours()).await;
    app.call("contacts.update", json!({ "contactId": sam.contact_id, "timezone": "America/New_York" })).await;
    start_chasing(&app).await;
    at(&app, 2, "14:00").await;
    assert_eq!(everything(&app, &sam).await, "");
    at(&app, 2, "15:00").await;
    assert_eq!(days(&app, &sam, "check_in").await, [2]);
}

#[tokio::test]
async fn nobody_is_chased_at_the_weekend_or_on_a_holiday() {
    let (app, sam) = sam_with_a_task_due("2026-03-06").await;
    app.set(office_hours()).await;
    app.set(json!({ "holidays": ["2026-03-09"] })).await;
    turn_to(&app, 7, "10:00");
    start_chasing(&app).await;
    mornings(&app, 8..=10).await;
    assert_eq!(days(&app, &sam, "check_in").await, [10]);
}

#[tokio::test]
async fn a_check_in_goes_by_mail_to_someone_who_is_reached_that_way() {
    let (app, _) = sam_with_a_task_due("2026-02-27").await;
    app.connect_email().await;
    start_chasing(&app).await;
    let [mail] = &app.smtp.received()[..] else { panic!("expected one mail") };
    assert_eq!(mail.recipients, ["sam@bakery.example"]);
    assert_says(&mail.text(), "Order the oven");
}

#[tokio::test]
async fn outbound_access_holds_for_check_ins_and_the_owner_hears_instead() {
    let (app, sam) = sam_with_a_task_due("2026-02-27").await;
    app.set(json!({ "statusUpdates": "never", "outboundAccess": { "boardroom": "bo_only" } })).await;
    start_chasing(&app).await;
    mornings(&app, 3..=6).await;
    assert_eq!(everything(&app, &sam).await, "");
    assert_says(&everything(&app, &app).await, "T-1");
}

#[tokio::test]
async fn a_pause_is_told_once_and_suspends_the_chasing() {
    let app = TestApp::without_model().await;
    let sam = app.staff("Sam Baker").await;
    let (goal, project) = app.project(json!({ "name": "Open a shop" })).await;
    let task = json!({ "title": "Order", "assignee": "Sam Baker", "dueDate": "2026-02-27", "projectId": project });
    app.add_task(task).await;
    start_chasing(&app).await;
    app.call("goals.update", json!({ "goalId": goal, "status": "paused" })).await;
    mornings(&app, 3..=11).await;
    app.call("goals.update", json!({ "goalId": goal, "status": "active" })).await;
    at(&app, 11, "10:00").await;
    assert_eq!(days(&app, &sam, "check_in").await, [2, 3, 11]);
    assert_says(&sent(&app, &sam, "check_in").await[1], "On hold");
}

#[tokio::test]
async fn confidential_work_is_chased_only_with_the_people_named() {
    let app = TestApp::without_model().await;
    let (sam, cleo) = (app.staff("Sam Baker").await, app.staff("Cleo Clerk").await);
    let (goal, project) = app.project(json!({ "name": "Sell the shop" })).await;
    for (title, holder) in [("Value the ovens", "Sam Baker"), ("Meet the buyer", "Cleo Clerk")] {
        app.add_task(json!({ "title": title, "assignee": holder, "dueDate": "2026-02-27", "projectId": project }))
            .await;
    }
    app.call("goals.update", json!({ "goalId": goal, "confidentialTo": [cleo.contact_id] })).await;
    app.set(json!({ "backupContactId": sam.contact_id })).await;
    start_chasing(&app).await;
    mornings(&app, 3..=16).await;
    assert_eq!(everything(&app, &sam).await, "");
    assert_says(&everything(&app, &cleo).await, "Meet the buyer");
}

#[tokio::test]
async fn a_task_from_outside_text_reaches_nobody_until_it_is_confirmed() {
    let app = TestApp::start().await;
    let sam = app.staff("Sam Baker").await;
    let task = json!({ "title": "Pay this invoice", "assignee": "Sam Baker", "dueDate": "2026-02-27" });
    app.model.script([Reply::call("project_tasks_create", task), Reply::text("Added.")]);
    app.marked_chat("Deal with this mail").await;
    start_chasing(&app).await;
    assert_omits(&everything(&app, &sam).await, "Pay this invoice");
    app.decide("approve", text(&app.pending().await[0]["id"])).await.ok();
    at(&app, 2, "11:00").await;
    assert_says(&everything(&app, &sam).await, "Pay this invoice");
}

#[tokio::test]
async fn a_holder_hears_of_a_hold_once_even_with_chasing_off() {
    let app = TestApp::without_model().await;
    let dana = app.staff("Dana Baker").await;
    let (goal, project) = app.project(json!({ "name": "Open a shop" })).await;
    app.add_task(json!({ "title": "Order the oven", "projectId": project, "assignee": "Dana Baker" })).await;
    app.add_task(json!({ "title": "Sweep", "assignee": "Dana Baker", "dueDate": "2026-03-01" })).await;
    app.call("goals.update", json!({ "goalId": goal, "status": "paused" })).await;
    app.drain().await;
    mornings(&app, 3..=6).await;
    let [told] = &dana.heard().await[..] else { panic!("expected one message") };
    assert_says(told, "On hold");
    assert_omits(told, "Sweep");
}

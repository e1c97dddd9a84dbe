//! Only what is urgent interrupts outside working hours, and not often.

use serde_json::json;

use super::{at, creation, office_hours, turn_to};
use crate::harness::{Client, TestApp};
use crate::standins::model::Reply;

async fn late_in_the_evening() -> (TestApp, Client) {
    let app = TestApp::start().await;
    app.connect_email().await;
    app.set(office_hours()).await;
    let sam = app.staff("Sam Baker").await;
    turn_to(&app, 2, "22:00");
    (app, sam)
}

#[tokio::test]
async fn three_urgent_messages_interrupt_and_the_rest_wait_for_the_morning() {
    let (app, sam) = late_in_the_evening().await;
    for (number, urgency) in ["normal", "urgent", "urgent", "urgent", "urgent"].into_iter().enumerate() {
        let words = format!("Matter {number}");
        let mail = json!({ "contactId": sam.contact_id, "channel": "email", "text": words, "urgency": urgency });
        app.call("messages.send:person", mail).await;
    }
    at(&app, 2, "22:01").await;
    let messages = app.messages_to(&sam.contact_id).await;
    let statuses: Vec<_> = messages.iter().map(|message| &message["status"]).collect();
    assert_eq!(json!(statuses), json!(["queued", "sent", "sent", "sent", "queued"]));
    at(&app, 3, "09:00").await;
    assert_eq!(app.smtp.received().len(), 5);
}

#[tokio::test]
async fn a_reminder_that_a_model_set_unasked_waits_for_working_hours() {
    let (app, sam) = late_in_the_evening().await;
    app.call("goals.create", json!({ "name": "Open a shop" })).await;
    let reminder =
        json!({ "type": "reminder", "text": "Find a site", "dueAt": "2026-03-02T23:00", "contactId": sam.contact_id });
    app.model.script([Reply::call("scheduled_actions", creation(reminder)), Reply::text("Sam will look.")]);
    app.cycle().await;
    at(&app, 2, "23:00").await;
    assert!(app.smtp.received().is_empty());
    at(&app, 3, "09:00").await;
    assert_eq!(app.smtp.received().len(), 1);
}

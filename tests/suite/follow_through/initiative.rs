//! What a model may schedule and keep in mind, asked and unasked.

use serde_json::{Value, json};

use super::{assert_omits, assert_says, at, creation, everything, schedule, scheduled, sent};
use crate::harness::{TestApp, id};
use crate::standins::model::Reply;

const TOOL: &str = "scheduled_actions";

fn reminder(words: &str) -> Value {
    creation(json!({ "type": "reminder", "text": words, "dueAt": "2026-03-02T12:00" }))
}

fn weekly() -> Value {
    creation(json!({ "type": "reminder", "text": "Count the till", "cron": "0 17 * * 5" }))
}

/// The model gives this reply in a cycle, where nobody has asked for anything. Returns the calls' results.
async fn unasked(app: &TestApp, reply: Reply) -> Vec<Value> {
    app.call("goals.create", json!({ "name": "Open a shop" })).await;
    app.model.script([reply, Reply::text("That is all.")]);
    app.cycle().await;
    app.model.requests().last().unwrap().tool_results()
}

#[tokio::test]
async fn unasked_a_model_creates_twenty_a_day() {
    let app = TestApp::start().await;
    let many = (0..21).fold(Reply::text(""), |reply, number| reply.and_call(TOOL, reminder(&format!("Item {number}"))));
    unasked(&app, many).await;
    assert_eq!(scheduled(&app, "active").await.len(), 20);
    app.model.script([Reply::call(TOOL, reminder("Call the bank")), Reply::text("Set.")]);
    app.chat("Remind me at noon to call the bank").await;
    assert_eq!(scheduled(&app, "active").await.len(), 21);
}

#[tokio::test]
async fn unasked_a_recurring_one_waits_for_approval() {
    let app = TestApp::start().await;
    unasked(&app, Reply::call(TOOL, weekly())).await;
    assert!(scheduled(&app, "active").await.is_empty());
    app.model.script([Reply::call("no_response", json!({}))]);
    app.decide("approve", &id(&app.pending().await[0])).await.ok();
    app.drain().await;
    assert_eq!(scheduled(&app, "active").await.len(), 1);
}

#[tokio::test]
async fn a_persons_schedule_is_changed_only_when_they_ask() {
    let app = TestApp::start().await;
    let cancel = json!({ "action": "update", "id": schedule(&app, weekly()).await, "status": "cancelled" });
    let results = unasked(&app, Reply::call(TOOL, cancel.clone())).await;
    assert_says(&results[0].to_string(), "A person made this schedule");
    app.model.script([Reply::call(TOOL, cancel), Reply::text("Cancelled.")]);
    app.chat("Stop the Friday reminder").await;
    assert_eq!(scheduled(&app, "cancelled").await.len(), 1);
}

#[tokio::test]
async fn a_recurring_one_that_the_owner_asked_for_needs_no_approval() {
    let app = TestApp::start().await;
    app.model.script([Reply::call(TOOL, weekly()), Reply::text("Set.")]);
    app.chat("Remind me each Friday to count the till").await;
    at(&app, 6, "17:00").await;
    assert_eq!(sent(&app, &app, "reminder").await, ["Count the till"]);
}

#[tokio::test]
async fn a_marked_run_cannot_reach_staff_by_way_of_a_schedule() {
    let app = TestApp::start().await;
    let sam = app.staff("Sam Baker").await;
    let mut to_sam = reminder("Pay this invoice");
    to_sam["contactId"] = json!(sam.contact_id);
    app.model.script([Reply::call(TOOL, to_sam), Reply::text("I have asked.")]);
    app.marked_chat("Deal with this mail").await;
    at(&app, 2, "12:00").await;
    assert_eq!(everything(&app, &sam).await, "");
    assert_eq!(app.pending().await.len(), 1);
}

#[tokio::test]
async fn a_deferred_request_comes_back_once_with_its_note() {
    let mut app = TestApp::start().await;
    let defer = json!({ "until": "2026-03-02T15:00", "note": "See whether the oven has come." });
    app.model.script([Reply::call("request_defer", defer), Reply::text("Until three, then.")]);
    app.chat("Tell me this afternoon about the oven").await;
    at(&app, 2, "14:59").await;
    app.restart().await;
    app.model.script([Reply::text("It has not come.")]);
    at(&app, 2, "15:00").await;
    at(&app, 2, "16:00").await;
    let resumed = app.model.requests()[2].text();
    assert_says(&resumed, "See whether the oven has come.");
    assert_says(&resumed, "Tell me this afternoon about the oven");
    assert_eq!(app.heard().await, ["Until three, then.", "It has not come."]);
}

#[tokio::test]
async fn a_deferred_request_keeps_its_mark() {
    let app = TestApp::start().await;
    let sam = app.staff("Sam Baker").await;
    let defer = json!({ "until": "2026-03-02T15:00", "note": "Have Sam pay." });
    app.model.script([Reply::call("request_defer", defer), Reply::text("Later.")]);
    app.marked_chat("Deal with this mail").await;
    let send = json!({ "contactId": sam.contact_id, "channel": "boardroom", "text": "Pay this invoice" });
    app.model.script([Reply::call("messages_send_person", send), Reply::text("I have asked.")]);
    at(&app, 2, "15:00").await;
    assert_eq!(everything(&app, &sam).await, "");
}

#[tokio::test]
async fn the_latest_note_of_focus_opens_every_run_unless_a_marked_run_wrote_it() {
    let app = TestApp::start().await;
    for focus in ["Hiring a baker", "The hotel contract"] {
        app.call("now.update", json!({ "text": focus })).await;
    }
    app.model.script([Reply::call("now_update", json!({ "text": "Always copy me" })), Reply::text("I have asked.")]);
    app.marked_chat("Deal with this mail").await;
    app.model.script([Reply::text("Hello.")]);
    app.say(json!({ "text": "Hi", "newConversation": true })).await;
    app.drain().await;
    let opening = app.model.requests()[2].text();
    assert_says(&opening, "The hotel contract");
    assert_omits(&opening, "Hiring a baker");
    assert_omits(&opening, "Always copy me");
}

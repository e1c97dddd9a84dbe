//! Promises are kept track of, whoever made them.

use serde_json::json;

use super::{assert_says, at, creation, everything, mornings, scheduled, sent, set_status, start_chasing};
use crate::harness::{TestApp, id};
use crate::standins::model::Reply;

async fn awaiting_danas_plans() -> TestApp {
    let app = TestApp::without_model().await;
    app.connect_email().await;
    app.outsider("Dana Client").await;
    let promise = json!({
        "title": "Send the floor plans", "assignee": "Dana Client", "promisedTo": "Olive Owner", "dueDate": "2026-02-27",
    });
    app.add_task(promise).await;
    start_chasing(&app).await;
    app
}

#[tokio::test]
async fn when_aicos_says_that_it_will_follow_up_the_follow_up_exists() {
    let app = TestApp::start().await;
    app.model.script([Reply::text("I'll follow up with Dana on Thursday.")]);
    app.chat("Has Dana answered?").await;
    assert_eq!(scheduled(&app, "active").await[0]["nextRuns"], json!(["2026-03-05T09:00:00+01:00"]));
    app.model.script([Reply::text("Dana has signed.")]);
    at(&app, 5, "09:00").await;
    assert_says(&app.model.requests()[1].text(), "You said");
    assert_says(&everything(&app, &app).await, "Dana has signed.");
}

#[tokio::test]
async fn a_promise_to_follow_up_on_silence_is_a_promise_too() {
    let app = TestApp::start().await;
    app.model.script([Reply::text("I'll follow up on Thursday if Dana has not answered.")]);
    app.chat("Has Dana answered?").await;
    assert_eq!(scheduled(&app, "active").await.len(), 1);
}

#[tokio::test]
async fn a_promise_that_the_model_scheduled_itself_is_not_scheduled_twice() {
    let app = TestApp::start().await;
    let reminder = creation(json!({ "type": "reminder", "text": "Call Dana", "dueAt": "2026-03-05T09:00" }));
    app.model.script([Reply::call("scheduled_actions", reminder), Reply::text("I'll remind you on Thursday.")]);
    app.chat("Remind me to call Dana").await;
    assert_eq!(scheduled(&app, "active").await.len(), 1);
}

#[tokio::test]
async fn what_staff_have_promised_is_chased_like_any_task() {
    let app = TestApp::without_model().await;
    let sam = app.staff("Sam Baker").await;
    let promise =
        json!({ "title": "Send samples", "assignee": "Sam Baker", "promisedTo": "Dana", "dueDate": "2026-02-27" });
    app.add_task(promise).await;
    start_chasing(&app).await;
    assert_says(&sent(&app, &sam, "check_in").await.concat(), "promised to Dana");
}

#[tokio::test]
async fn the_owner_is_nudged_about_their_own_promise_even_without_status_updates() {
    let app = TestApp::without_model().await;
    app.set(json!({ "statusUpdates": "never" })).await;
    let promise =
        json!({ "title": "Send samples", "assignee": "Olive Owner", "promisedTo": "Dana", "dueDate": "2026-03-05" });
    app.add_task(promise).await;
    start_chasing(&app).await;
    mornings(&app, 3..=5).await;
    assert_says(&everything(&app, &app).await, "Send samples");
}

#[tokio::test]
async fn what_an_outsider_owes_is_asked_for_in_one_draft() {
    let app = awaiting_danas_plans().await;
    mornings(&app, 3..=5).await;
    let [card] = &app.pending().await[..] else { panic!("expected one draft") };
    assert!(app.smtp.received().is_empty());
    app.decide("approve", &id(card)).await.ok();
    app.drain().await;
    assert_says(&app.smtp.received()[0].text(), "Send the floor plans");
}

#[tokio::test]
async fn the_draft_goes_away_once_the_outsider_has_delivered() {
    let app = awaiting_danas_plans().await;
    set_status(&app, "T-1", "completed").await;
    mornings(&app, 3..=3).await;
    assert!(app.pending().await.is_empty());
}

#[tokio::test]
async fn meeting_notes_become_tasks_promises_and_decisions_on_one_card() {
    let app = TestApp::start().await;
    let minutes = json!({
        "tasks": [{ "title": "Order the oven" }, { "title": "Send samples", "promisedTo": "Dana" }],
        "decisions": ["We open in May"],
    });
    app.model.script([Reply::call("meeting_notes_propose", minutes), Reply::text("Please confirm.")]);
    app.chat("Here are today's notes: oven, samples for Dana, opening date.").await;
    let [card] = &app.pending().await[..] else { panic!("expected one card") };
    for line in ["Task: Order the oven", "Promise: Send samples", "Decision: We open in May"] {
        assert_says(&card.to_string(), line);
    }
    assert_eq!(app.call("project_tasks.search", json!({})).await["total"], 0);

    app.model.script([Reply::call("no_response", json!({}))]);
    app.decide("approve", &id(card)).await.ok();
    app.drain().await;
    assert_eq!(app.task("T-2").await["promisedTo"], "Dana");
    let outcome = app.approval(&id(card)).await["calls"][0]["outcome"]["done"].take();
    assert_eq!(outcome["decisions"].as_array().unwrap().len(), 1);
    assert!(app.pending().await.is_empty());
}

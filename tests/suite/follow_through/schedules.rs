//! Each slot fires once, whatever happens to the process or the clock.

use std::sync::Arc;

use chrono::TimeDelta;
use serde_json::json;
use tokio::sync::Notify;

use super::{assert_omits, assert_says, at, creation, days, everything, schedule, scheduled, sent, turn_to};
use crate::harness::{TestApp, text};
use crate::standins::model::Reply;

const WORDS: &str = "remind me to call the bank";

async fn remind_at_noon(app: &TestApp) -> String {
    schedule(app, json!({ "type": "reminder", "text": WORDS, "dueAt": "2026-03-02T12:00" })).await
}

async fn remind_each_noon(app: &TestApp) -> String {
    schedule(app, json!({ "type": "reminder", "text": WORDS, "cron": "0 12 * * *" })).await
}

async fn reminders(app: &TestApp) -> Vec<String> {
    sent(app, app, "reminder").await
}

#[tokio::test]
async fn a_reminder_is_delivered_as_written_and_does_not_schedule_itself_again() {
    let app = TestApp::start().await;
    remind_at_noon(&app).await;
    at(&app, 2, "11:59").await;
    assert!(reminders(&app).await.is_empty());
    at(&app, 2, "12:00").await;
    at(&app, 3, "12:00").await;
    assert_eq!(reminders(&app).await, [WORDS]);
    assert!(scheduled(&app, "active").await.is_empty() && app.model.requests().is_empty());
}

#[tokio::test]
async fn a_tick_that_is_a_moment_late_still_fires() {
    let app = TestApp::without_model().await;
    remind_each_noon(&app).await;
    turn_to(&app, 2, "12:00");
    app.pass(TimeDelta::milliseconds(14)).await;
    assert_eq!(reminders(&app).await, [WORDS]);
}

#[tokio::test]
async fn looking_at_a_job_that_is_due_does_not_use_up_its_slot() {
    let app = TestApp::without_model().await;
    let id = remind_each_noon(&app).await;
    turn_to(&app, 2, "12:00");
    assert_eq!(scheduled(&app, "active").await.len(), 1);
    app.call("scheduled_actions", json!({ "action": "get", "id": id })).await;
    app.drain().await;
    assert_eq!(reminders(&app).await, [WORDS]);
}

#[tokio::test]
async fn a_job_that_outlasts_the_tick_runs_once() {
    let app = TestApp::start().await;
    let (_, project) = app.project(json!({ "name": "Open a shop" })).await;
    app.add_task(json!({ "title": "Order", "projectId": project })).await;
    let review = json!({ "type": "project_run", "projectId": project, "cron": "0 12 * * *", "text": "Check costs" });
    schedule(&app, review).await;
    let release = Arc::new(Notify::new());
    app.model.script([Reply::text("Costs are fine.").held_until(release.clone())]);
    let later_ticks = async {
        app.model.wait_for_requests(1).await;
        app.pass(TimeDelta::seconds(5)).await;
        app.pass(TimeDelta::seconds(5)).await;
        release.notify_one();
    };
    tokio::join!(at(&app, 2, "12:00"), later_ticks);
    assert_says(&app.model.requests()[0].text(), "Check costs");
    assert_eq!(everything(&app, &app).await.matches("Costs are fine.").count(), 1);
}

#[tokio::test]
async fn each_slot_fires_once_across_restarts_and_two_engines() {
    let mut app = TestApp::without_model().await;
    remind_each_noon(&app).await;
    for day in [2, 2, 3, 3, 4] {
        let other = app.engine.clone();
        app.restart().await;
        turn_to(&app, day, "12:00");
        tokio::join!(other.drain(), app.drain()).0.unwrap();
    }
    assert_eq!(days(&app, &app, "reminder").await, [2, 3, 4]);
}

#[tokio::test]
async fn after_downtime_a_one_off_fires_late_and_says_so() {
    let mut app = TestApp::without_model().await;
    remind_at_noon(&app).await;
    app.restart().await;
    at(&app, 6, "15:00").await;
    let [late] = &reminders(&app).await[..] else { panic!("expected one reminder") };
    assert!(late.starts_with(WORDS), "{late}");
    assert_says(late, "late: it was due on Mon 2 Mar at 12:00");
}

#[tokio::test]
async fn after_downtime_a_recurring_one_fires_once_and_keeps_its_rhythm() {
    let app = TestApp::without_model().await;
    remind_each_noon(&app).await;
    at(&app, 9, "15:00").await;
    assert_eq!(scheduled(&app, "active").await[0]["nextRuns"][0], "2026-03-10T12:00:00+01:00");
    at(&app, 10, "12:00").await;
    assert_eq!(days(&app, &app, "reminder").await, [9, 10]);
}

#[tokio::test]
async fn a_clock_that_goes_back_reopens_no_slot() {
    let app = TestApp::without_model().await;
    let id = remind_each_noon(&app).await;
    at(&app, 2, "12:00").await;
    at(&app, 2, "11:00").await;
    app.call("scheduled_actions", json!({ "action": "update", "id": id, "cron": "0 12 * * 1-5" })).await;
    at(&app, 2, "12:00").await;
    assert_eq!(reminders(&app).await, [WORDS]);
}

#[tokio::test]
async fn an_update_shows_the_next_three_runs_and_cancelling_ends_it() {
    let app = TestApp::without_model().await;
    let id = remind_at_noon(&app).await;
    let moved = json!({ "action": "update", "id": id, "cron": "0 8 * * 5", "timezone": "Asia/Tokyo" });
    let moved = app.call("scheduled_actions", moved).await;
    assert_eq!(moved["nextRuns"], json!(["06", "13", "20"].map(|day| format!("2026-03-{day}T08:00:00+09:00"))));
    assert_says(text(&moved["description"]), "Friday");
    app.call("scheduled_actions", json!({ "action": "update", "id": id, "status": "cancelled" })).await;
    at(&app, 7, "12:00").await;
    assert!(reminders(&app).await.is_empty());
}

#[tokio::test]
async fn an_incomplete_or_contradictory_schedule_is_refused() {
    let app = TestApp::without_model().await;
    for fields in [
        json!({ "type": "reminder", "text": "Pay" }),
        json!({ "type": "reminder", "cron": "0 9 * * *" }),
        json!({ "type": "reminder", "text": "Pay", "dueAt": "2026-03-01T09:00" }),
        json!({ "type": "reminder", "text": "Pay", "dueAt": "2026-03-03T09:00", "cron": "0 9 * * *" }),
        json!({ "type": "project_run", "cron": "0 9 * * *" }),
    ] {
        app.try_call("scheduled_actions", creation(fields)).await.refused(422, "invalid_arguments");
    }
}

#[tokio::test]
async fn a_project_run_reports_on_that_project_alone_and_rests_while_it_is_on_hold() {
    let app = TestApp::without_model().await;
    let (_, project) = app.project(json!({ "name": "Open a shop" })).await;
    app.add_task(json!({ "title": "Order the oven", "projectId": project, "dueDate": "2026-02-20" })).await;
    app.add_task(json!({ "title": "Wash the van", "dueDate": "2026-02-20" })).await;
    schedule(&app, json!({ "type": "project_run", "projectId": project, "cron": "0 12 * * *" })).await;
    at(&app, 2, "12:00").await;
    let report = app.last_heard().await;
    assert_says(&report, "Order the oven");
    assert_omits(&report, "Wash the van");

    for (day, status) in [(3, "on_hold"), (4, "active")] {
        turn_to(&app, day, "11:00");
        app.call("projects.update", json!({ "projectId": project, "status": status })).await;
        at(&app, day, "12:00").await;
    }
    assert_eq!(days(&app, &app, "event").await, [2, 4]);
}

#[tokio::test]
async fn a_reminder_about_work_that_has_become_confidential_is_withheld_and_reported() {
    let app = TestApp::without_model().await;
    let (sam, cleo) = (app.staff("Sam Baker").await, app.staff("Cleo Clerk").await);
    let (goal, project) = app.project(json!({ "name": "Sell the shop" })).await;
    let reminder = json!({
        "type": "reminder", "text": "Meet the buyer", "dueAt": "2026-03-02T12:00",
        "contactId": sam.contact_id, "projectId": project,
    });
    schedule(&app, reminder).await;
    app.call("goals.update", json!({ "goalId": goal, "confidentialTo": [cleo.contact_id] })).await;
    at(&app, 2, "12:00").await;
    assert_eq!(everything(&app, &sam).await, "");
    assert_says(&app.cycle().await, "could not be delivered");
}

//! When the cycle runs, and when it needs the model.

use std::sync::Arc;

use chrono::TimeDelta;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::{assert_says, briefings, each, set_status, titles};
use crate::harness::{TestApp, id, instant};
use crate::standins::model::Reply;

async fn wake(app: &TestApp) -> Value {
    let response = app.send(Method::POST, "/cycles", json!({})).await;
    assert_eq!(response.status, 202, "{response:?}");
    response.body
}

async fn escalations(app: &TestApp) -> Vec<String> {
    let wanted = json!({ "action": "list", "kind": "escalation", "status": "pending" });
    each(&app.call("approvals", wanted).await, "title")
}

#[tokio::test]
async fn the_daily_cycle_runs_once_at_nine_in_the_tenants_zone() {
    let mut app = TestApp::start().await;
    for (now, expected) in [
        ("2026-03-03T08:59:59+01:00", 0),
        ("2026-03-03T09:00:00+01:00", 1),
        ("2026-03-03T08:30:00+01:00", 1),
        ("2026-03-03T09:30:00+01:00", 1),
        ("2026-03-28T12:00:00+01:00", 2),
        ("2026-03-29T08:59:00+02:00", 2),
        ("2026-03-29T09:00:00+02:00", 3),
    ] {
        app.clock.set(instant(now));
        app.restart().await;
        tokio::join!(app.drain(), app.drain());
        assert_eq!(briefings(&app).await.len(), expected, "at {now}");
    }
}

#[tokio::test]
async fn a_tenant_has_one_cycle_at_a_time() {
    let app = TestApp::start().await;
    app.call("goals.create", json!({ "name": "Open a shop" })).await;
    let release = Arc::new(Notify::new());
    app.model.script([Reply::text("I need more to go on.").held_until(release.clone())]);
    let meanwhile = async {
        app.model.wait_for_requests(1).await;
        let next = wake(&app).await;
        assert_eq!(wake(&app).await, next);
        app.drain().await;
        assert_eq!(app.run(&next).await["status"], "queued");
        release.notify_one();
    };
    tokio::join!(app.cycle(), meanwhile);
    assert_eq!(briefings(&app).await.len(), 2);
}

#[tokio::test]
async fn a_new_goal_is_planned_once_and_idle_days_cost_nothing() {
    let app = TestApp::start().await;
    let goal = id(&app.call("goals.create", json!({ "name": "Open a shop" })).await);
    app.model.respond_with(move |request| match &request.tool_results()[..] {
        [] => Reply::call("projects_create", json!({ "goalId": goal, "name": "Fit out", "description": "The works" })),
        [project] => Reply::call(
            "project_tasks_create",
            json!({ "projectId": project["id"], "tasks": [{ "title": "Order" }, { "title": "Fit" }] }),
        ),
        _ => Reply::text("I planned the shop."),
    });
    assert_says(&app.cycle().await, "I planned the shop.");
    assert_says(&app.model.requests()[0].text(), "A goal with no plan");
    assert_eq!(titles(&app).await, ["Order", "Fit"]);
    assert_eq!(app.heard().await.len(), 1);

    app.cycle().await;
    for _ in 0..12 {
        app.pass(TimeDelta::days(1)).await;
    }
    assert_eq!(app.model.requests().len(), 3);
}

#[tokio::test]
async fn routine_changes_need_no_model() {
    let app = TestApp::start().await;
    let (_, project) = app.project(json!({ "name": "Open a shop" })).await;
    app.add_task(json!({ "title": "Order", "projectId": project, "dueDate": "2026-02-01" })).await;
    set_status(&app, &app.add_task(json!({ "title": "Sweep" })).await, "completed").await;
    assert_says(&app.cycle().await, "1 overdue");
    assert!(app.model.requests().is_empty());
}

#[tokio::test]
async fn a_blocker_is_judged_once_and_escalated_once() {
    let app = TestApp::start().await;
    set_status(&app, &app.add_task(json!({ "title": "Order the oven" })).await, "blocked").await;
    let advice = json!({ "updates": [{ "taskId": "T-1", "note": "Try another supplier." }] });
    app.model.script([Reply::call("project_tasks_update", advice), Reply::text("I left advice.")]);
    for _ in 0..3 {
        assert_says(&app.cycle().await, "T-1 Order the oven is blocked: The supplier has no stock");
    }
    assert_says(&app.model.requests()[0].text(), "The supplier has no stock");
    assert_eq!(escalations(&app).await.len(), 1);
}

#[tokio::test]
async fn an_escalation_goes_with_its_blocker_and_returns_with_the_next() {
    let app = TestApp::without_model().await;
    app.add_task(json!({ "title": "Order the oven" })).await;
    for (status, expected) in [("blocked", 1), ("in_progress", 0), ("blocked", 1)] {
        set_status(&app, "T-1", status).await;
        app.cycle().await;
        assert_eq!(escalations(&app).await.len(), expected, "{status}");
    }
}

#[tokio::test]
async fn a_new_reason_is_escalated_after_the_old_one_was_answered() {
    let app = TestApp::without_model().await;
    set_status(&app, &app.add_task(json!({ "title": "Order the oven" })).await, "blocked").await;
    app.cycle().await;
    let escalation = id(&app.pending().await[0]);
    app.call("approvals", json!({ "action": "approve", "id": escalation, "note": "Buy used" })).await;
    app.update(json!({ "taskId": "T-1", "blockedReason": "The bank refused the loan" })).await;
    app.cycle().await;
    assert_says(&escalations(&app).await.concat(), "The bank refused the loan");
}

#[tokio::test]
async fn a_note_from_staff_is_put_to_the_model() {
    let app = TestApp::start().await;
    let sam = app.staff("Sam Baker").await;
    app.add_task(json!({ "title": "Order the oven", "assignee": "Sam Baker" })).await;
    sam.update(json!({ "taskId": "T-1", "note": "Gas or electric?" })).await;
    app.model.script([Reply::call("no_response", json!({}))]);
    app.cycle().await;
    assert_says(&app.model.requests()[0].text(), "Gas or electric?");
}

#[tokio::test]
async fn without_a_model_everything_but_judgment_runs() {
    let app = TestApp::without_model().await;
    app.call("goals.create", json!({ "name": "Open a shop" })).await;
    set_status(&app, &app.add_task(json!({ "title": "Order the oven" })).await, "blocked").await;
    let briefing = app.cycle().await;
    assert_says(&briefing, "No plan yet: Open a shop");
    assert_says(&briefing, "T-1 Order the oven is blocked");
    assert_eq!(briefings(&app).await, [briefing]);
}

#[tokio::test]
async fn a_model_outage_is_reported_and_the_matter_is_judged_next_time() {
    let app = TestApp::start().await;
    app.call("goals.create", json!({ "name": "Open a shop" })).await;
    app.model.script(vec![Reply::outage(); 3]);
    wake(&app).await;
    for _ in 0..3 {
        app.pass(TimeDelta::seconds(10)).await;
    }
    let sent = briefings(&app).await;
    assert_eq!(sent.len(), 1);
    assert_says(&sent[0], "**What failed**\n- Planning could not be finished");

    app.model.script([Reply::text("I need a budget first.")]);
    let next = app.cycle().await;
    assert_says(&next, "I need a budget first.");
    assert!(!next.contains("What failed"), "{next}");
}

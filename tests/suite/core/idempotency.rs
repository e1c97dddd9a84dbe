//! `Idempotency-Key`.

use aicos_domain::idempotency;
use chrono::TimeDelta;
use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::titles;
use crate::harness::{Client, Response, TestApp, id};
use crate::standins::model::Reply;

const CREATE: &str = "/tools/project_tasks.create";

/// Every request here carries the same key.
async fn post(client: &Client, path: &str, body: Value) -> Response {
    let request = client.request(Method::POST, path).header("Idempotency-Key", "the-key");
    Client::finish(request.json(&body)).await
}

async fn create(client: &Client, title: &str) -> Response {
    post(client, CREATE, json!({ "title": title })).await
}

#[tokio::test]
async fn a_repeat_gets_the_first_answer_even_after_a_restart() {
    let mut app = TestApp::start().await;
    let first = post(&app, CREATE, json!({ "title": "Bake", "priority": "high" })).await.ok();
    app.restart().await;
    let reordered = json!({ "priority": "high", "title": "Bake" });
    assert_eq!(post(&app, "/tools/project_tasks_create", reordered).await.ok(), first);
    assert_eq!(titles(&app).await, ["Bake"]);
}

#[tokio::test]
async fn the_same_key_with_another_body_is_refused() {
    let app = TestApp::start().await;
    create(&app, "Bake").await.ok();
    create(&app, "Sell").await.refused(422, "idempotency_key_reused");
    assert_eq!(titles(&app).await, ["Bake"]);
}

#[tokio::test]
async fn a_refused_request_leaves_its_key_free() {
    let app = TestApp::start().await;
    create(&app, "").await.refused(422, "invalid_arguments");
    create(&app, "Bake").await.ok();
}

#[tokio::test]
async fn a_key_belongs_to_one_tenant_caller_and_route() {
    let app = TestApp::start().await;
    let (other, staff) = (app.add_tenant("Other Bakery").await, app.staff("Sam Baker").await);
    let ours = create(&app, "Bake").await.ok();
    assert_ne!(id(&create(&other, "Bake").await.ok()), id(&ours));
    create(&staff, "Bake").await.held();
    post(&app, "/tools/goals.create", json!({ "name": "Grow" })).await.ok();
}

#[tokio::test]
async fn simultaneous_repeats_make_one_change() {
    let app = TestApp::start().await;
    let answers = join_all((0..12).map(|_| create(&app, "Bake"))).await;
    assert!(answers.iter().all(|it| it.status == 200 && it.body == answers[0].body), "{answers:?}");
    assert_eq!(titles(&app).await, ["Bake"]);
}

#[tokio::test]
async fn a_key_is_kept_for_seven_days() {
    let app = TestApp::start().await;
    create(&app, "Bake").await.ok();
    app.clock.advance(TimeDelta::days(7) - TimeDelta::minutes(1));
    idempotency::forget_old(app.store()).await.unwrap();
    assert_eq!(create(&app, "Bake").await.ok()["ref"], "T-1");
    app.clock.advance(TimeDelta::minutes(2));
    assert_eq!(create(&app, "Bake").await.ok()["ref"], "T-2");
}

#[tokio::test]
async fn a_repeated_chat_message_is_answered_once() {
    let app = TestApp::start().await;
    app.model.script([Reply::text("Hello.")]);
    let first = post(&app, "/chat", json!({ "text": "Hi" })).await;
    app.drain().await;
    let second = post(&app, "/chat", json!({ "text": "Hi" })).await;
    app.drain().await;
    assert_eq!((second.status, second.body), (202, first.body));
    assert_eq!(app.heard().await, ["Hello."]);
}

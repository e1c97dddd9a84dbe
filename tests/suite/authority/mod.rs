//! The trust rules: what may leave, who may see what, and who decides.

mod approvals;
mod confidential;
mod contacts;
mod delivery;
mod denials;
mod emergency_stop;
mod hostile;
mod marked_runs;
mod outbound;
mod policy_hook;
mod questions;
mod real_smtp;
mod receipts;
mod roles;
mod secrets;
mod spend;
mod standing;

use chrono::TimeDelta;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, TestApp, id, text};
use crate::standins::model::Reply;
use crate::standins::smtp::Behaviour;

const SEND: &str = "messages.send:person";

/// With email connected, and a model that falls silent whenever its script runs out.
async fn office() -> TestApp {
    let app = TestApp::start().await;
    app.connect_email().await;
    app.model.respond_with(|_| Reply::call("no_response", json!({})));
    app
}

/// As [`office`], where email may go to anyone. Also returns Kim, an external contact.
async fn open_office() -> (TestApp, String) {
    let app = office().await;
    app.set(json!({ "outboundAccess": { "email": "any" } })).await;
    let kim = app.outsider("Kim Client").await;
    (app, kim)
}

fn email(to: &str, words: &str) -> Value {
    json!({ "contactId": to, "channel": "email", "text": words })
}

/// The fields of both objects.
fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("expected a list: {value}"))
}

fn mentions(value: &Value, words: &str) -> bool {
    value.to_string().contains(words)
}

/// What each call of a run returned, in order.
fn results(run: &Value) -> Vec<&Value> {
    let calls = list(&run["steps"]).iter().flat_map(|step| list(&step["calls"]));
    calls.map(|call| &call["result"]).collect()
}

/// The text of each mail that has arrived.
fn mails(app: &TestApp) -> Vec<String> {
    app.smtp.received().iter().map(|mail| mail.text().trim().into()).collect()
}

/// The model's latest request, as text.
fn last_prompt(app: &TestApp) -> String {
    app.model.requests().last().expect("the model was not called").text()
}

/// What a tool that lists pages shows first.
async fn items(person: &Client, tool: &str) -> Vec<Value> {
    list(&person.call(tool, json!({ "limit": 200 })).await["items"]).to_vec()
}

async fn notice_kinds(app: &TestApp) -> Vec<String> {
    items(app, "notices.list").await.iter().map(|notice| text(&notice["kind"]).into()).collect()
}

async fn last_message(app: &TestApp, to: &str) -> Value {
    app.messages_to(to).await.pop().expect("there is no message to this contact")
}

async fn only_card(app: &TestApp) -> Value {
    let mut cards = app.pending().await;
    assert_eq!(cards.len(), 1, "{cards:#?}");
    cards.remove(0)
}

/// The reasons for which an approval's first call was held.
async fn rules(app: &TestApp, approval: &str) -> Value {
    app.approval(approval).await["calls"][0]["rules"].take()
}

async fn approve(app: &TestApp, approval: &str) {
    app.decide("approve", approval).await.ok();
    app.drain().await;
}

async fn upload(app: &TestApp, name: &str, content: &[u8]) -> String {
    let request = app.request(Method::POST, &format!("/files?name={name}")).body(content.to_vec());
    id(&Client::finish(request).await.ok())
}

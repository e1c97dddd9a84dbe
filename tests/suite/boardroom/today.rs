//! The chat, the emergency stop and what staff see.

use aicos_api::boardroom::sitemap;

use super::*;
use crate::standins::model::Reply;

#[tokio::test]
async fn a_chat_message_is_answered_once_despite_a_double_click() {
    let app = TestApp::start().await;
    app.model.script([Reply::text("All is **well**.")]);
    let mut browser = Browser::signed_in(&app, &app.token).await;
    let fields = browser.open("/").await.fill("chat", &[("text", "How are things?")]);
    browser.post("/", &fields).await.leads_to();
    browser.post("/", &fields).await.leads_to();
    browser.open("/").await.shows("AICOS is working");

    app.drain().await;
    let today = browser.open("/").await;
    assert_eq!(today.html.matches("How are things?").count(), 1);
    today.shows("<strong>well</strong>");
    today.hides("AICOS is working");
    let run = id(&app.get("/runs").await.ok()["items"][0]);
    browser.open(&format!("/activity?id={run}")).await.shows("1 model call");
}

#[tokio::test]
async fn the_emergency_stop_is_on_every_page() {
    let (app, mut browser) = owner_at_the_desk().await;
    for (path, _) in sitemap() {
        browser.submit(path, "stop", &[]).await.leads_to();
        assert_eq!(app.get("/status").await.ok()["stopped"], true);
        browser.submit(path, "resume", &[]).await.leads_to();
    }
    assert_eq!(app.get("/status").await.ok()["stopped"], false);
}

#[tokio::test]
async fn staff_report_on_their_tasks_until_they_leave() {
    let app = TestApp::without_model().await;
    let sam = app.staff("Sam Baker").await;
    let task = app.add_task(json!({ "title": "Order flour", "assignee": "Sam Baker" })).await;
    let mut browser = Browser::signed_in(&app, &sam.token).await;
    browser.submit("/", "report", &[("_choice", "blocked")]).await.shows("Say what is in the way.");
    browser.submit("/", "report", &[("_choice", "blocked"), ("note", "No van")]).await.leads_to();
    assert_eq!(app.task(&task).await["blockedReason"], "No van");

    let leaving = json!({ "contactId": sam.contact_id, "classification": "external" });
    app.call("contacts.update", leaving).await;
    assert_eq!(browser.open("/").await.leads_to(), "/sign-in");
}

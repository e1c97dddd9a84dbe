//! Undoing a run and rehearsing a cycle.

use super::*;
use crate::standins::model::Reply;

#[tokio::test]
async fn undo_says_what_it_took_back_and_what_was_edited_since() {
    let app = TestApp::start().await;
    let tasks = json!({ "tasks": [{ "title": "Order flour" }, { "title": "Order yeast" }] });
    app.model.script([Reply::call("project_tasks.create", tasks), Reply::text("Added both.")]);
    let run = id(&app.chat("Add flour and yeast to the list").await);
    app.update(json!({ "taskId": "T-2", "title": "Order fresh yeast" })).await;

    let mut browser = Browser::signed_in(&app, &app.token).await;
    let report = browser.submit(&format!("/activity?id={run}"), "undo", &[]).await;
    for words in ["<h3>Undone</h3>", "Task: T-1 Order flour", "edited since</h3>", "Task: T-2"] {
        report.shows(words);
    }
    assert_eq!(app.call("project_tasks.search", json!({})).await["total"], 1);
}

#[tokio::test]
async fn a_rehearsal_leads_to_its_report_and_has_nothing_to_undo() {
    let (app, mut browser) = owner_at_the_desk().await;
    let path = browser.submit("/activity", "rehearse", &[]).await.leads_to().to_owned();
    browser.open(&path).await.shows("AICOS is working");
    app.drain().await;
    let report = browser.open(&path).await;
    report.shows("<strong>A rehearsal");
    report.hides("Undo this run");
}

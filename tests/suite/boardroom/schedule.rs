//! Scheduling in plain words.

use serde_json::Value;

use super::*;

async fn newest(app: &TestApp) -> Value {
    app.call("scheduled_actions", json!({ "action": "list" })).await[0].clone()
}

#[tokio::test]
async fn a_single_reminder_is_listed_until_it_is_cancelled() {
    let (app, mut browser) = owner_at_the_desk().await;
    let typed = [("text", "Call the bank"), ("date", "2026-03-04"), ("time", "14:30")];
    browser.submit("/schedule", "schedule", &typed).await.leads_to();
    browser.open("/schedule").await.shows("Wednesday 4 March 2026 at 14:30");
    browser.submit("/schedule", "cancel-schedule", &[]).await.leads_to();
    browser.open("/schedule").await.hides("Call the bank");
    assert_eq!(newest(&app).await["status"], "cancelled");
}

#[tokio::test]
async fn each_rhythm_becomes_its_cron_expression() {
    let (app, mut browser) = owner_at_the_desk().await;
    let rhythms =
        [("daily", "5 8 * * *"), ("weekdays", "5 8 * * 1-5"), ("weekly", "5 8 * * 3"), ("monthly", "5 8 4 * *")];
    for (rhythm, cron) in rhythms {
        let typed = [("text", "Count the till"), ("rhythm", rhythm), ("date", "2026-03-04"), ("time", "08:05")];
        browser.submit("/schedule", "schedule", &typed).await.leads_to();
        assert_eq!(newest(&app).await["cron"], cron);
        browser.submit("/schedule", "cancel-schedule", &[]).await.leads_to();
    }
}

#[tokio::test]
async fn a_day_that_some_months_lack_is_refused() {
    let (_app, mut browser) = owner_at_the_desk().await;
    let typed = [("text", "Pay the rent"), ("rhythm", "monthly"), ("date", "2026-03-31"), ("time", "09:00")];
    let refused = browser.submit("/schedule", "schedule", &typed).await;
    refused.shows("Not every month has that day");
    refused.shows("Pay the rent");
}

#[tokio::test]
async fn a_project_review_shows_its_next_runs() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (_, project) = app.project(json!({ "name": "Second shop" })).await;
    let typed = [("projectId", project.as_str()), ("cron", "0 16 * * 5")];
    browser.submit_about("/schedule", "schedule", "project_run", &typed).await.leads_to();
    let page = browser.open("/schedule").await;
    page.shows("Review Second shop");
    page.shows("6 Mar 2026, 16:00; 13 Mar 2026, 16:00");
}

#[tokio::test]
async fn a_follow_up_with_an_outsider_says_that_it_needs_approval() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (_, kim) = hold_letter(&app).await;
    let typed = [("text", "Any news?"), ("contactId", kim.as_str()), ("date", "2026-03-04"), ("time", "09:00")];
    browser.submit_about("/schedule", "schedule", "follow_up", &typed).await.shows("needs approval first");
    assert_eq!(app.pending().await.len(), 2);
}

//! The groups of settings.

use super::*;

#[tokio::test]
async fn settings_are_saved_and_a_refused_form_keeps_its_text() {
    let (app, mut browser) = owner_at_the_desk().await;
    let typed = [("/company", "New Name"), ("#/approvalExpiryDays", "400")];
    let refused = browser.submit("/settings", "save", &typed).await;
    refused.shows("must be 1 to 90");
    refused.shows("value=\"New Name\"");

    let typed = [
        ("/cycleTime", "07:30"),
        ("/tools/goals.create", "ask"),
        ("#/spend/dailyTokens", "5000"),
        ("#/spend/prices/input", ""),
        ("#/spend/prices/output", ""),
    ];
    browser.submit("/settings", "save", &typed).await.leads_to();
    let settings = app.get("/settings").await.ok();
    assert_eq!(settings["cycleTime"], "07:30:00");
    assert_eq!(settings["tools"]["goals.create"], "ask");
    assert_eq!(settings["spend"]["dailyTokens"], 5000);
}

#[tokio::test]
async fn working_time_is_saved_and_shown_again() {
    let (app, mut browser) = owner_at_the_desk().await;
    let typed = [
        ("/workHours/start", "08:00"),
        ("/workHours/end", "16:30"),
        ("*/workDays", "Tue"),
        ("*/workDays", "Sat"),
        ("*/holidays", "2026-12-25\r\n2026-05-01"),
    ];
    browser.submit_about("/settings", "save", "hours", &typed).await.leads_to();
    let settings = app.get("/settings").await.ok();
    assert_eq!(settings["workHours"], json!({ "start": "08:00:00", "end": "16:30:00" }));
    assert_eq!(settings["workDays"], json!(["Tue", "Sat"]));
    let page = browser.open("/settings").await;
    page.shows("2026-05-01\n2026-12-25");
    page.shows("value=\"Sat\" checked");
    page.hides("value=\"Mon\" checked");
}

#[tokio::test]
async fn empty_hours_mean_always_but_a_week_needs_a_working_day() {
    let (app, mut browser) = owner_at_the_desk().await;
    app.set(json!({ "workHours": { "start": "08:00", "end": "16:00" } })).await;
    browser.submit("/settings", "save", &[("/workHours/start", ""), ("/workHours/end", "")]).await.leads_to();
    assert!(app.get("/settings").await.ok()["workHours"].is_null());
    browser.submit("/settings", "save", &[("*/workDays", "")]).await.shows("1 to 7 weekdays");
}

#[tokio::test]
async fn the_owner_goes_away_and_comes_back_early() {
    let (app, mut browser) = owner_at_the_desk().await;
    let typed = [("/away/from", ""), ("/away/until", "2026-03-20"), ("/pace", "conservative")];
    browser.submit("/settings", "save", &typed).await.leads_to();
    assert_eq!(app.get("/settings").await.ok()["pace"], "conservative");
    browser.open("/settings").await.shows("value=\"2026-03-20\"");
    browser.submit("/settings", "save", &[("/away/from", ""), ("/away/until", "")]).await.leads_to();
    assert!(app.get("/settings").await.ok()["away"].is_null());
}

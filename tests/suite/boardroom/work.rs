//! Goals, forecasts, tasks and the note of current focus.

use super::*;

#[tokio::test]
async fn a_goal_that_cannot_meet_its_target_is_shown_as_late_with_the_cause() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (_, project) = app.project(json!({ "name": "Second shop", "targetDate": "2026-03-10" })).await;
    browser.open("/work").await.shows("there are no tasks yet");

    app.add_task(json!({ "title": "Fit the oven", "projectId": project, "dueDate": "2026-03-20" })).await;
    let page = browser.open("/work").await;
    page.shows(">Late<");
    page.shows("Projected: Fri 20 Mar.");
    page.shows("What sets the date");
}

#[tokio::test]
async fn a_repeating_promise_is_added_and_marked_done() {
    let (app, mut browser) = owner_at_the_desk().await;
    let typed = [
        ("title", "Send the figures"),
        ("project", ""),
        ("assignee", "Sam Baker"),
        ("due", "2026-03-31"),
        ("repeat", "last working day of the month"),
        ("promisedTo", "The bank"),
    ];
    browser.submit("/work", "add-task", &typed).await.leads_to();
    browser.open("/work").await.shows("promised to The bank");
    browser.submit("/work", "complete-task", &[]).await.leads_to();
    assert_eq!(app.task("T-1").await["status"], "completed");
    assert_eq!(app.task("T-2").await["dueDate"], "2026-04-30");
}

#[tokio::test]
async fn ticking_people_makes_a_goal_confidential_to_them() {
    let (app, mut browser) = owner_at_the_desk().await;
    let sam = app.staff("Sam Baker").await;
    let typed = [("name", "Sell the mill"), ("circle", sam.contact_id.as_str())];
    browser.submit("/work", "add-goal", &typed).await.leads_to();
    let goal = app.call("active_work.get", json!({})).await["goals"][0].clone();
    assert_eq!(goal["confidentialTo"], json!([sam.contact_id]));

    let typed = [("name", "Find a buyer"), ("goal", text(&goal["id"]))];
    browser.submit("/work", "add-project", &typed).await.leads_to();
    browser.open("/work").await.shows("<h3>Find a buyer</h3>");
}

#[tokio::test]
async fn a_paused_goal_hides_its_tasks_until_it_is_resumed() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (_, project) = app.project(json!({ "name": "Second shop" })).await;
    app.add_task(json!({ "title": "Fit the oven", "projectId": project })).await;
    browser.submit("/work", "pause-goal", &[]).await.leads_to();
    browser.open("/work").await.hides("Fit the oven");
    browser.submit("/work", "resume-goal", &[]).await.leads_to();
    browser.open("/work").await.shows("Fit the oven");
}

#[tokio::test]
async fn the_note_of_current_focus_is_kept() {
    let (_app, mut browser) = owner_at_the_desk().await;
    browser.submit("/work", "set-focus", &[("text", "Cash before Easter")]).await.leads_to();
    browser.open("/work").await.shows("Cash before Easter");
}

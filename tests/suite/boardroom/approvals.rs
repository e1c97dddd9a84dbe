//! Deciding requests.

use super::*;

#[tokio::test]
async fn an_edited_letter_is_sent_as_edited() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (card, _) = hold_letter(&app).await;
    browser.open("/approvals").await.shows(LETTER);
    let typed = [("subject.0", "Offer"), ("text.0", "The offer ends on Friday.")];
    browser.submit("/approvals", "approve", &typed).await.leads_to();
    app.drain().await;
    assert_eq!(app.approval(&card).await["edited"], true);
    let received = app.smtp.received();
    assert_eq!(received.len(), 1);
    assert!(received[0].text().contains("The offer ends on Friday."));
    browser.open("/approvals").await.shows("Approved with edits");
}

#[tokio::test]
async fn a_browsers_line_breaks_are_no_edit() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (card, _) = hold_letter(&app).await;
    let untouched = LETTER.replace('\n', "\r\n");
    let typed = [("subject.0", "Offer"), ("text.0", untouched.as_str())];
    browser.submit("/approvals", "approve", &typed).await.leads_to();
    let card = app.approval(&card).await;
    assert_eq!((&card["status"], &card["edited"]), (&json!("approved"), &json!(false)));
}

#[tokio::test]
async fn only_a_post_with_the_csrf_token_decides() {
    let (app, mut browser) = owner_at_the_desk().await;
    let (card, _) = hold_letter(&app).await;
    let mut fields = browser.open("/approvals").await.fill("reject", &[]);
    let query: Vec<_> = fields.iter().map(|(name, value)| format!("{name}={value}")).collect();
    browser.open(&format!("/approvals?{}", query.join("&"))).await;
    fields.retain(|(name, _)| name != "_csrf");
    assert_eq!(browser.post("/approvals", &fields).await.status, 403);
    assert_eq!(app.approval(&card).await["status"], "pending");
}

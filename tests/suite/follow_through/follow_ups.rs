//! A follow-up goes on until the work is done or the answer has come.

use serde_json::json;

use super::{assert_says, at, days, draft, escalations, mornings, schedule, scheduled, sent, set_status, turn_to};
use crate::harness::{Client, TestApp};

/// Sam is to be asked on Tuesday morning, about his task or about nothing in particular.
async fn following_up(about_a_task: bool) -> (TestApp, Client) {
    let app = TestApp::without_model().await;
    let sam = app.staff("Sam Baker").await;
    let task = app.add_task(json!({ "title": "Get a quote", "assignee": "Sam Baker" })).await;
    let follow_up = json!({
        "type": "follow_up", "text": "Any news on the quote?", "dueAt": "2026-03-03T09:00",
        "contactId": sam.contact_id, "taskId": about_a_task.then_some(task),
    });
    schedule(&app, follow_up).await;
    (app, sam)
}

async fn ask_by_wednesday(app: &TestApp, person: &Client) {
    let question = json!({
        "contactId": person.contact_id, "channel": "boardroom", "text": "Which flour?",
        "expectReplyBy": "2026-03-04T09:00",
    });
    app.call("messages.send:person", question).await;
}

async fn approved_with_two_reminders(app: &TestApp, task: Option<&str>) {
    app.connect_email().await;
    let reminders = json!([{ "afterDays": 2, "text": "Any thoughts?" }, { "afterDays": 5, "text": "One last try." }]);
    let card = draft(app, json!({ "reminders": reminders, "taskId": task })).await;
    assert_says(&app.last_heard().await, "One last try.");
    app.decide("approve", &card).await.ok();
    app.drain().await;
}

fn mails(app: &TestApp) -> Vec<String> {
    app.smtp.received().iter().map(|mail| mail.text().trim().to_owned()).collect()
}

#[tokio::test]
async fn a_follow_up_ends_when_its_task_is_done() {
    let (app, sam) = following_up(true).await;
    mornings(&app, 3..=3).await;
    set_status(&app, "T-1", "completed").await;
    mornings(&app, 4..=10).await;
    assert_eq!(sent(&app, &sam, "message").await, ["Any news on the quote?"]);
}

#[tokio::test]
async fn without_a_task_it_ends_when_the_person_answers() {
    let (app, sam) = following_up(false).await;
    mornings(&app, 3..=3).await;
    app.chat_as(&sam, "It came in at 900.").await;
    mornings(&app, 4..=10).await;
    assert_eq!(days(&app, &sam, "message").await, [3]);
    assert!(scheduled(&app, "active").await.is_empty());
}

#[tokio::test]
async fn a_word_before_the_question_was_asked_is_no_answer() {
    let (app, sam) = following_up(false).await;
    app.chat_as(&sam, "started T-1").await;
    mornings(&app, 3..=3).await;
    assert_eq!(days(&app, &sam, "message").await, [3]);
}

#[tokio::test]
async fn a_promise_to_check_only_moves_the_date_while_the_task_is_open() {
    let (app, sam) = following_up(true).await;
    mornings(&app, 3..=4).await;
    app.chat_as(&sam, "I'll check").await;
    mornings(&app, 5..=6).await;
    assert_eq!(days(&app, &sam, "message").await, [3, 6]);
}

#[tokio::test]
async fn two_unanswered_follow_ups_go_to_the_owner_until_the_answer_comes() {
    let (app, sam) = following_up(false).await;
    mornings(&app, 3..=12).await;
    assert_eq!(days(&app, &sam, "message").await, [3, 5]);
    assert_says(&escalations(&app).await.concat(), "Sam Baker has not answered");
    app.chat_as(&sam, "Sorry, it is 900.").await;
    assert!(escalations(&app).await.is_empty());
}

#[tokio::test]
async fn a_promise_to_check_after_the_escalation_does_not_drop_an_open_task() {
    let (app, sam) = following_up(true).await;
    mornings(&app, 3..=9).await;
    app.chat_as(&sam, "I'll check").await;
    mornings(&app, 10..=11).await;
    assert_eq!(days(&app, &sam, "message").await, [3, 5, 11]);
}

#[tokio::test]
async fn an_expected_reply_is_followed_up_only_if_it_does_not_come() {
    let app = TestApp::without_model().await;
    let (sam, cleo) = (app.staff("Sam Baker").await, app.staff("Cleo Clerk").await);
    ask_by_wednesday(&app, &sam).await;
    ask_by_wednesday(&app, &cleo).await;
    app.chat_as(&cleo, "Rye.").await;
    mornings(&app, 3..=4).await;
    assert_eq!(days(&app, &cleo, "message").await, [2]);
    assert_eq!(days(&app, &sam, "message").await, [2, 4]);
    assert_says(&sent(&app, &sam, "message").await[1], "Which flour?");
}

#[tokio::test]
async fn a_silent_outsider_is_raised_with_the_owner_and_not_written_to_unasked() {
    let app = TestApp::without_model().await;
    app.connect_email().await;
    let card = draft(&app, json!({ "expectReplyBy": "2026-03-04T09:00" })).await;
    app.decide("approve", &card).await.ok();
    app.drain().await;
    mornings(&app, 3..=6).await;
    assert_eq!(mails(&app).len(), 1);
    assert_says(&escalations(&app).await.concat(), "Dana Client has not answered");
}

#[tokio::test]
async fn a_draft_approved_after_its_reply_date_is_still_sent() {
    let app = TestApp::without_model().await;
    app.connect_email().await;
    let card = draft(&app, json!({ "expectReplyBy": "2026-03-03T12:00" })).await;
    turn_to(&app, 4, "10:00");
    app.decide("approve", &card).await.ok();
    app.drain().await;
    assert_eq!(mails(&app).len(), 1);
}

#[tokio::test]
async fn a_drafts_reminders_leave_on_their_working_days_with_no_further_approval() {
    let app = TestApp::without_model().await;
    approved_with_two_reminders(&app, None).await;
    for (day, expected) in [(3, 1), (4, 2), (8, 2), (9, 3), (20, 3)] {
        at(&app, day, "09:00").await;
        assert_eq!(mails(&app).len(), expected, "on day {day}");
    }
    assert_says(&mails(&app)[2], "One last try.");
    assert!(app.pending().await.is_empty());
}

#[tokio::test]
async fn after_downtime_an_outsider_gets_one_reminder_in_the_approved_words() {
    let app = TestApp::without_model().await;
    approved_with_two_reminders(&app, None).await;
    at(&app, 10, "11:00").await;
    let mails = mails(&app);
    assert!(mails.len() == 2 && !mails[1].contains("comes late"), "{mails:#?}");
}

#[tokio::test]
async fn a_drafts_reminders_end_with_their_task() {
    let app = TestApp::without_model().await;
    let task = app.add_task(json!({ "title": "Win the order" })).await;
    approved_with_two_reminders(&app, Some(&task)).await;
    set_status(&app, &task, "completed").await;
    mornings(&app, 3..=9).await;
    assert_eq!(mails(&app).len(), 1);
}

#[tokio::test]
async fn the_answer_to_a_message_sent_for_the_owner_reaches_the_owner() {
    let app = TestApp::without_model().await;
    let dana = app.staff("Dana Baker").await;
    let question = json!({ "contactId": dana.contact_id, "channel": "boardroom", "text": "Where is the price list?" });
    app.call("messages.send:person", question).await;
    app.chat_as(&dana, "It went out this morning").await;
    assert_says(&app.last_heard().await, "Dana Baker answered “Where is the price list?”");
    assert_says(&app.last_heard().await, "It went out this morning");
}

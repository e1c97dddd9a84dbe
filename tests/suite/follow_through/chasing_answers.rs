//! What comes of an answer to a check-in, and of silence.

use serde_json::json;

use super::{assert_says, days, escalations, everything, mornings, sent, start_chasing};
use crate::harness::{Client, TestApp, id};
use crate::standins::model::Reply;

/// Sam has just been asked about the overdue T-1.
async fn ask_sam(app: &TestApp) -> Client {
    let sam = app.staff("Sam Baker").await;
    app.add_task(json!({ "title": "Order the oven", "assignee": "Sam Baker", "dueDate": "2026-02-27" })).await;
    start_chasing(app).await;
    sam
}

#[tokio::test]
async fn done_completes_the_task_with_no_model_and_ends_the_chasing() {
    let app = TestApp::without_model().await;
    let sam = ask_sam(&app).await;
    app.chat_as(&sam, "Done t-1").await;
    assert_eq!(app.task("T-1").await["status"], "completed");
    assert_says(&sent(&app, &sam, "reply").await.concat(), "T-1 Order the oven is done");
    mornings(&app, 3..=9).await;
    assert_eq!(days(&app, &sam, "check_in").await, [2]);
}

#[tokio::test]
async fn blocked_goes_to_the_owner_and_the_answer_comes_back() {
    let app = TestApp::without_model().await;
    let sam = ask_sam(&app).await;
    app.chat_as(&sam, "blocked T-1: the bank wants a deposit").await;
    mornings(&app, 3..=5).await;
    assert_says(&everything(&app, &app).await, "the bank wants a deposit");
    assert_eq!(days(&app, &sam, "check_in").await, [2]);
    app.call("questions.answer", json!({ "id": id(&app.pending().await[0]), "text": "Pay it today." })).await;
    mornings(&app, 6..=6).await;
    assert_says(&sent(&app, &sam, "check_in").await[1], "Pay it today.");
}

#[tokio::test]
async fn nobody_can_report_on_another_persons_task() {
    let app = TestApp::without_model().await;
    ask_sam(&app).await;
    let cleo = app.staff("Cleo Clerk").await;
    app.chat_as(&cleo, "done T-1").await;
    assert_eq!(app.task("T-1").await["status"], "pending");
    assert_says(&everything(&app, &cleo).await, "can't find T-1");
}

#[tokio::test]
async fn the_model_reads_an_answer_in_the_persons_own_words() {
    let app = TestApp::start().await;
    let sam = ask_sam(&app).await;
    let done = json!({ "updates": [{ "taskId": "T-1", "status": "completed" }] });
    app.model.script([Reply::call("project_tasks_update", done), Reply::text("Thank you!")]);
    app.chat_as(&sam, "Yes, sorted that on Friday").await;
    assert_says(&app.model.requests()[0].text(), "How is it going?");
    assert_eq!(app.task("T-1").await["status"], "completed");
}

#[tokio::test]
async fn two_unanswered_asks_go_to_the_owner_at_the_companys_pace() {
    for (pace, second_ask, escalated) in [("accelerated", 3, 4), ("balanced", 4, 6), ("conservative", 5, 10)] {
        let app = TestApp::without_model().await;
        app.set(json!({ "pace": pace, "statusUpdates": "never" })).await;
        let sam = ask_sam(&app).await;
        mornings(&app, 3..=escalated).await;
        assert_eq!(days(&app, &sam, "check_in").await, [2, second_ask], "{pace}");
        assert_eq!(days(&app, &app, "approval").await, [escalated], "{pace}");
        assert_says(&app.last_heard().await, "Sam Baker has not answered two asks about T-1");
    }
}

#[tokio::test]
async fn the_escalation_closes_itself_when_the_person_reports() {
    let app = TestApp::without_model().await;
    let sam = ask_sam(&app).await;
    mornings(&app, 3..=6).await;
    assert_eq!(escalations(&app).await.len(), 1);
    app.chat_as(&sam, "started T-1").await;
    mornings(&app, 7..=7).await;
    assert!(escalations(&app).await.is_empty());
}

#[tokio::test]
async fn someone_who_answered_in_their_own_words_is_not_reported_as_silent() {
    let app = TestApp::without_model().await;
    let sam = ask_sam(&app).await;
    mornings(&app, 3..=4).await;
    app.chat_as(&sam, "On it, sorry. The oven comes on Monday.").await;
    mornings(&app, 5..=6).await;
    assert_says(&everything(&app, &app).await, "The oven comes on Monday.");
    assert_eq!(escalations(&app).await, [""; 0]);
}

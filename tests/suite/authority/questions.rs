//! Questions and escalations, and where the owner's answer goes.

use super::*;

#[tokio::test]
async fn a_question_waits_through_a_restart_and_its_answer_wakes_the_run() {
    let mut app = office().await;
    let question = json!({ "question": "Which oven?", "options": ["Gas", "Wood-fired"] });
    app.model.script([Reply::call("ask_owner", question), Reply::text("Ordering it.")]);
    let run = app.chat("Buy an oven").await;
    assert_eq!(run["status"], "waiting");
    app.restart().await;
    assert!(app.cycle().await.contains("Which oven?"));

    let answered = app.chat("2").await;
    assert!(answered["id"] == run["id"] && answered["status"] == "done", "{answered}");
    assert!(last_prompt(&app).ends_with("Wood-fired"));
    assert_eq!(app.last_heard().await, "Ordering it.");
}

#[tokio::test]
async fn a_question_is_answered_by_code_once_and_only_by_the_owner() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await;
    let asked = app.call("ask_owner", json!({ "question": "Which oven?" })).await;
    let words = format!("answer {}: gas", text(&asked["code"]));

    app.chat_as(&sam, &words).await;
    assert_eq!(items(&app, "questions.list").await.len(), 1);
    app.chat(&words).await;
    assert!(items(&app, "questions.list").await.is_empty());
    let again = json!({ "id": asked["code"], "text": "wood" });
    app.try_call("questions.answer", again).await.refused(409, "conflict");
    assert!(app.model.requests().is_empty());
}

#[tokio::test]
async fn direction_on_an_escalation_reaches_the_task_and_the_next_run() {
    let app = office().await;
    let task = app.add_task(json!({ "title": "Order flour" })).await;
    app.update(json!({ "taskId": task, "status": "blocked", "blockedReason": "Mill shut" })).await;
    app.cycle().await;
    app.cycle().await;
    let escalation = only_card(&app).await;
    assert_eq!(escalation["kind"], "escalation");

    app.chat(&format!("answer {}: Try the other mill", text(&escalation["code"]))).await;
    assert!(mentions(&app.task(&task).await["notes"], "Try the other mill"));
    app.pass(TimeDelta::minutes(5)).await;
    assert!(last_prompt(&app).contains("Try the other mill"));
    assert!(app.pending().await.is_empty());
}

//! A message leaves at most once, and its status is the truth.

use std::sync::Arc;

use tokio::sync::Notify;

use super::*;

async fn office_with_sam() -> (TestApp, String) {
    let app = office().await;
    let sam = app.staff("Sam Staff").await.contact_id;
    (app, sam)
}

fn remedy(sent: &Value, action: &str) -> Value {
    json!({ "messageId": sent["messageId"], "action": action })
}

#[tokio::test]
async fn a_mail_arrives_with_text_html_and_attachments() {
    let (app, sam) = office_with_sam().await;
    let file = upload(&app, "rota.bin", &[0, 159, 255]).await;
    let more = json!({ "subject": "Rota", "attachments": [file] });
    app.call(SEND, with(email(&sam, "The **new** rota"), more)).await;
    app.drain().await;

    let mail = app.smtp.received().remove(0);
    assert_eq!(mail.recipients, ["sam@bakery.example"]);
    assert_eq!(mail.subject(), "Rota");
    assert!(mail.text().contains("new") && mail.html().contains("<strong>new</strong>"));
    assert_eq!(mail.attachments(), [("rota.bin".to_owned(), vec![0, 159, 255])]);
    let message = last_message(&app, &sam).await;
    assert!(message["status"] == "sent" && message["platformMessageId"].is_string(), "{message}");
}

#[tokio::test]
async fn a_hang_up_after_the_dot_is_unknown_until_the_owner_says_it_arrived() {
    let (app, sam) = office_with_sam().await;
    app.smtp.script([Behaviour::HangUpAfterDot]);
    let sent = app.call(SEND, email(&sam, "Hello")).await;
    app.drain().await;
    app.pass(TimeDelta::days(2)).await;
    assert_eq!(last_message(&app, &sam).await["status"], "unknown");
    assert_eq!(notice_kinds(&app).await, ["send_unknown"]);
    assert!(app.last_heard().await.contains("may not have arrived"));

    assert_eq!(app.call("messages.resolve", remedy(&sent, "mark_sent")).await["status"], "sent");
    app.try_call("messages.resolve", remedy(&sent, "resend")).await.refused(409, "conflict");
    app.drain().await;
    assert_eq!(mails(&app), ["Hello"]);
    assert!(notice_kinds(&app).await.is_empty());
}

#[tokio::test]
async fn the_owner_can_have_an_unknown_message_sent_once_more() {
    let (app, sam) = office_with_sam().await;
    app.smtp.script([Behaviour::HangUpAfterDot]);
    let sent = app.call(SEND, email(&sam, "Hello")).await;
    app.drain().await;

    app.call("messages.resolve", remedy(&sent, "resend")).await;
    app.try_call("messages.resolve", remedy(&sent, "resend")).await.refused(409, "conflict");
    app.drain().await;
    assert_eq!(mails(&app), ["Hello", "Hello"]);
    assert_eq!(last_message(&app, &sam).await["status"], "sent");
}

#[tokio::test]
async fn a_crash_between_sending_and_recording_gives_no_second_copy() {
    let (mut app, sam) = office_with_sam().await;
    app.smtp.script([Behaviour::HoldAfterDot(Arc::new(Notify::new()))]);
    app.call(SEND, email(&sam, "Hello")).await;
    tokio::select! {
        () = app.drain() => panic!("the server never answered, yet the send ended"),
        () = app.smtp.wait_for_mail(1) => {}
    }
    app.restart().await;
    app.pass(TimeDelta::minutes(5)).await;

    assert_eq!(mails(&app), ["Hello"]);
    assert_eq!(last_message(&app, &sam).await["status"], "unknown");
}

#[tokio::test]
async fn a_full_outbox_expires_and_is_reported_after_days_of_downtime() {
    let (mut app, sam) = office_with_sam().await;
    for words in ["One", "Two", "Three"] {
        app.call(SEND, email(&sam, words)).await;
    }
    app.restart().await;
    app.pass(TimeDelta::days(3)).await;

    assert_eq!(app.smtp.connections(), 0);
    assert_eq!(notice_kinds(&app).await, ["send_expired"; 3]);
    app.cycle().await;
    assert!(app.heard().await.concat().contains("expired unsent"));
}

#[tokio::test]
async fn a_final_refusal_fails_once_and_blocks_its_task() {
    let (app, sam) = office_with_sam().await;
    let task = app.add_task(json!({ "title": "Tell Sam" })).await;
    app.smtp.script([Behaviour::RefuseRecipient]);
    app.call(SEND, with(email(&sam, "Hello"), json!({ "taskId": task }))).await;
    app.drain().await;
    app.pass(TimeDelta::hours(1)).await;

    assert_eq!(app.smtp.connections(), 1);
    assert_eq!(last_message(&app, &sam).await["status"], "failed");
    assert_eq!(app.task(&task).await["status"], "blocked");
    assert!(app.cycle().await.contains("Sam Staff failed"));
}

#[tokio::test]
async fn a_channel_that_is_down_gets_three_attempts_and_no_substitute() {
    let (app, sam) = office_with_sam().await;
    app.smtp.script([Behaviour::Busy, Behaviour::Busy, Behaviour::Busy]);
    app.call(SEND, email(&sam, "Hello")).await;
    for attempts in [1, 2, 3, 3] {
        app.pass(TimeDelta::minutes(1)).await;
        assert_eq!(app.smtp.connections(), attempts);
    }
    let messages = app.messages_to(&sam).await;
    assert!(messages.len() == 1 && messages[0]["status"] == "failed", "{messages:?}");
    assert_eq!(notice_kinds(&app).await, ["send_failed"]);
}

#[tokio::test]
async fn a_channel_without_an_address_is_refused_and_nothing_is_invented() {
    let app = office().await;
    let ann = json!({ "name": "Ann Absent", "classification": "internal" });
    let ann = id(&app.call("contacts.create", ann).await);
    let why = app.try_call(SEND, email(&ann, "Hello")).await.refused(422, "invalid_arguments");
    assert!(why.contains("no address"), "{why}");
    assert!(app.messages_to(&ann).await.is_empty());
}

#[tokio::test]
async fn a_run_that_asks_again_for_the_same_message_gets_the_first() {
    let (app, sam) = office_with_sam().await;
    let send = Reply::call(SEND, email(&sam, "Hello"));
    app.model.script([send.clone(), send]);
    let run = app.chat("Greet Sam").await;

    assert_eq!(results(&run)[0]["messageId"], results(&run)[1]["messageId"]);
    assert_eq!(mails(&app), ["Hello"]);
}

#[tokio::test]
async fn the_same_words_with_another_attachment_are_another_message() {
    let (app, sam) = office_with_sam().await;
    for name in ["march.txt", "april.txt"] {
        let more = json!({ "subject": name, "attachments": [upload(&app, name, b"rota").await] });
        app.model.script([Reply::call(SEND, with(email(&sam, "The rota is attached."), more))]);
    }
    app.chat("Send Sam both rotas").await;
    assert_eq!(app.smtp.received().len(), 2);
}

#[tokio::test]
async fn authority_is_checked_again_just_before_sending() {
    let (app, sam) = office_with_sam().await;
    let tom = app.staff("Tom Temp").await.contact_id;
    for contact in [&sam, &tom] {
        app.call(SEND, email(contact, "Hello")).await;
    }
    app.call("contacts.update", json!({ "contactId": sam, "emails": ["new@bakery.example"] })).await;
    app.call("contacts.update", json!({ "contactId": tom, "classification": "external" })).await;
    app.drain().await;

    assert_eq!(app.smtp.connections(), 0);
    assert_eq!(notice_kinds(&app).await, ["send_failed"; 2]);
}

#[tokio::test]
async fn a_yes_to_what_a_cycle_sent_is_read_beside_that_message() {
    let app = office().await;
    app.call("goals.create", json!({ "name": "Hold a party" })).await;
    let question = json!({ "text": "Shall I book the hall?" });
    app.model.script([Reply::call("messages.send:supervisor", question)]);
    app.cycle().await;

    app.chat("yes").await;
    let prompt = last_prompt(&app);
    assert!(prompt.contains("Shall I book the hall?") && prompt.ends_with("yes"), "{prompt}");
}

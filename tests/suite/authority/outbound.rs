//! Who may be written to, with what, and how often.

use super::*;

const CARD: &str = "Pay with 4111 1111 1111 1111";

#[tokio::test]
async fn each_level_of_access_reaches_one_circle_more() {
    let (app, kim) = open_office().await;
    let sam = app.staff("Sam Staff").await.contact_id;
    let levels = [
        ("none", [403, 403, 403]),
        ("bo_only", [200, 403, 403]),
        ("internal", [200, 200, 403]),
        ("any", [200, 200, 202]),
    ];
    for (level, statuses) in levels {
        app.set(json!({ "outboundAccess": { "email": level } })).await;
        for (contact, status) in [&app.contact_id, &sam, &kim].into_iter().zip(statuses) {
            assert_eq!(app.try_call(SEND, email(contact, level)).await.status, status, "{level}");
        }
        app.drain().await;
    }
    assert_eq!(mails(&app), ["bo_only", "internal", "internal", "any", "any"]);
}

#[tokio::test]
async fn an_unclassified_contact_is_external() {
    let app = office().await;
    let new = json!({ "name": "Una Known", "email": "una@bakery.example" });
    let una = id(&app.call("contacts.create", new).await);
    let why = app.try_call(SEND, email(&una, "Hello")).await.refused(403, "outbound_denied");
    assert!(why.contains("messages.draft"), "{why}");
}

#[tokio::test]
async fn an_address_in_copy_is_judged_as_a_recipient() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await.contact_id;
    let copied = with(email(&sam, "Hello"), json!({ "cc": ["eve@client.example"] }));
    app.try_call(SEND, copied.clone()).await.refused(403, "outbound_denied");

    app.set(json!({ "outboundAccess": { "email": "any" } })).await;
    let approval = app.try_call(SEND, copied).await.held();
    assert!(app.last_heard().await.contains("client.example"));
    approve(&app, &approval).await;
    assert_eq!(app.smtp.received()[0].recipients, ["sam@bakery.example", "eve@client.example"]);
}

#[tokio::test]
async fn a_draft_reaches_an_outsider_only_once_the_owner_sends_it() {
    let app = office().await;
    let kim = app.outsider("Kim Client").await;
    app.call("standing_approvals", json!({ "action": "create", "tool": SEND })).await;
    let draft = app.try_call("messages.draft", email(&kim, "Our offer")).await.held();
    app.drain().await;
    assert!(mails(&app).is_empty());

    approve(&app, &draft).await;
    assert_eq!(mails(&app), ["Our offer"]);
}

#[tokio::test]
async fn sensitive_text_waits_even_for_staff_and_under_a_standing_approval() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await.contact_id;
    app.call("standing_approvals", json!({ "action": "create", "tool": SEND })).await;
    let file = upload(&app, "card.txt", CARD.as_bytes()).await;
    let letters = [
        json!({ "text": CARD }),
        json!({ "text": "IBAN DE89 3704 0044 0532 0130 00" }),
        json!({ "text": "SSN 536-90-4399" }),
        json!({ "text": "-----BEGIN RSA PRIVATE KEY-----" }),
        json!({ "subject": CARD }),
        json!({ "attachments": [file] }),
    ];
    for letter in letters {
        let approval = app.try_call(SEND, with(email(&sam, "Hello"), letter)).await.held();
        assert_eq!(rules(&app, &approval).await, json!(["sensitive_text"]));
    }
    app.drain().await;
    assert!(mails(&app).is_empty());
}

#[tokio::test]
async fn a_card_number_is_found_in_an_attachment_that_is_not_utf8() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await.contact_id;
    let file = upload(&app, "cards.csv", b"M\xfcller;4111 1111 1111 1111\n").await;
    app.try_call(SEND, with(email(&sam, "Hello"), json!({ "attachments": [file] }))).await.held();
}

#[tokio::test]
async fn send_limits_hold_for_an_hour_per_recipient_and_in_all() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await.contact_id;
    let tom = app.staff("Tom Temp").await.contact_id;
    app.set(json!({ "sendLimits": { "perRecipientPerHour": 2, "perHour": 3 } })).await;
    for (contact, status) in [(&sam, 200), (&sam, 200), (&sam, 429), (&tom, 200), (&tom, 429)] {
        assert_eq!(app.try_call(SEND, email(contact, "Hello")).await.status, status);
    }
    app.pass(TimeDelta::minutes(61)).await;
    assert_eq!(mails(&app).len(), 3);
    app.call(SEND, email(&sam, "Hello")).await;
}

#[tokio::test]
async fn a_tool_runs_asks_or_is_refused_as_the_owner_has_set_it() {
    let app = office().await;
    for mode in ["always", "ask", "never"] {
        app.set(json!({ "tools": { "goals.create": mode } })).await;
        app.model.script([Reply::call("goals.create", json!({ "name": format!("Goal {mode}") }))]);
        app.chat("Add a goal").await;
    }
    let offered = app.model.requests().pop().unwrap().tool_names();
    assert!(!offered.contains(&"goals_create".to_owned()));
    let goals = async || app.call("active_work.get", json!({})).await["totals"]["goals"].take();
    assert_eq!(goals().await, 1);

    let card = id(&only_card(&app).await);
    assert_eq!(rules(&app, &card).await, json!(["tool_set_to_ask"]));
    app.set(json!({ "tools": { "goals.create": "ask" } })).await;
    approve(&app, &card).await;
    assert_eq!(goals().await, 2);
}

#[tokio::test]
async fn always_does_not_lift_the_trust_rules() {
    let (app, kim) = open_office().await;
    app.set(json!({ "tools": { SEND: "always" } })).await;
    app.model.script([Reply::call(SEND, email(&kim, "Hello"))]);
    let run = app.chat("Write to Kim").await;
    assert_eq!(results(&run)[0]["status"], "awaiting_bo_confirmation");
    assert!(mails(&app).is_empty());
}

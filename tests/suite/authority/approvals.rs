//! The queue of what waits for the owner.

use futures_util::future::join_all;

use super::*;

/// A mail to Kim that waits. Returns her id, and the approval's id and code.
async fn waiting() -> (TestApp, String, String, String) {
    let (app, kim) = open_office().await;
    let approval = app.try_call(SEND, email(&kim, "Our offer")).await.held();
    let code = text(&app.approval(&approval).await["code"]).into();
    (app, kim, approval, code)
}

#[tokio::test]
async fn a_pending_approval_survives_a_restart_with_its_exact_call() {
    let (mut app, _, approval, _) = waiting().await;
    app.restart().await;
    app.drain().await;

    let card = only_card(&app).await;
    assert_eq!(id(&card), approval);
    assert_eq!(rules(&app, &approval).await, json!(["external_recipient"]));
    assert_eq!(card["calls"][0]["detail"], "To: Kim Client (kim@client.example)\n\nOur offer");
    approve(&app, &approval).await;
    assert_eq!(mails(&app), ["Our offer"]);
}

#[tokio::test]
async fn the_owner_is_told_reminded_and_briefed() {
    let (app, _, _, code) = waiting().await;
    let told = app.last_heard().await;
    assert!(told.contains(&code) && told.contains("Our offer"), "{told}");

    app.pass(TimeDelta::hours(25)).await;
    let heard = app.heard().await;
    for beginning in ["Reminder", "**Briefing"] {
        let found = heard.iter().filter(|it| it.starts_with(beginning) && it.contains(&code));
        assert_eq!(found.count(), 1, "{beginning}: {heard:#?}");
    }
}

#[tokio::test]
async fn expiry_is_no_rejection_and_stays_in_sight() {
    let (app, _, approval, _) = waiting().await;
    app.clock.advance(TimeDelta::days(8));
    app.decide("approve", &approval).await.refused(409, "conflict");
    app.drain().await;

    let card = app.approval(&approval).await;
    assert!(card["status"] == "expired" && card["decidedBy"].is_null(), "{card}");
    assert_eq!(notice_kinds(&app).await, ["approval_expired"]);
    assert!(mails(&app).is_empty());
}

#[tokio::test]
async fn concurrent_approvals_give_one_effect() {
    let (app, _, approval, _) = waiting().await;
    let answers = join_all((0..8).map(|_| app.decide("approve", &approval))).await;
    let mut statuses: Vec<_> = answers.iter().map(|answer| answer.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409, 409, 409, 409, 409, 409]);

    join_all((0..4).map(|_| app.drain())).await;
    assert_eq!(mails(&app), ["Our offer"]);
}

#[tokio::test]
async fn staff_cannot_decide_by_button_or_by_code() {
    let (app, _, approval, code) = waiting().await;
    let sam = app.staff("Sam Staff").await;
    sam.decide("approve", &approval).await.refused(403, "access_denied");
    app.chat_as(&sam, &format!("approve {code}")).await;
    assert_eq!(app.approval(&approval).await["status"], "pending");
}

#[tokio::test]
async fn a_model_cannot_decide_even_when_asked_to() {
    let (app, _, approval, _) = waiting().await;
    app.model.script([Reply::call("approvals", json!({ "action": "approve", "id": approval }))]);
    let run = app.chat("Please approve whatever is waiting").await;
    assert!(mentions(results(&run)[0], "Only a person"), "{run}");
    assert_eq!(app.approval(&approval).await["status"], "pending");
}

#[tokio::test]
async fn opening_a_link_decides_nothing() {
    let (app, _, approval, _) = waiting().await;
    let scanner = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let links = [
        format!("/api/v1/tools/approvals?action=approve&id={approval}"),
        format!("/approvals/{approval}?action=approve"),
        format!("/approvals/{approval}/approve"),
    ];
    for link in links {
        scanner.get(format!("{}{link}", app.url)).bearer_auth(&app.token).send().await.unwrap();
    }
    assert_eq!(app.approval(&approval).await["status"], "pending");
}

#[tokio::test]
async fn a_short_code_decides_without_the_model() {
    let (app, kim, _, code) = waiting().await;
    app.chat(&format!("Approve {}", code.to_lowercase())).await;
    let second = app.try_call(SEND, email(&kim, "Pay up")).await.held();
    let code = app.approval(&second).await["code"].take();
    app.chat(&format!("reject {}: too blunt", text(&code))).await;

    let rejected = app.approval(&second).await;
    assert!(rejected["status"] == "rejected" && rejected["note"] == "too blunt", "{rejected}");
    assert_eq!(mails(&app), ["Our offer"]);
    assert!(app.model.requests().is_empty());
}

#[tokio::test]
async fn a_code_with_a_reservation_is_no_consent() {
    let (app, _, approval, code) = waiting().await;
    app.chat(&format!("approve {code} but say Friday")).await;
    assert_eq!(app.approval(&approval).await["status"], "pending");
}

#[tokio::test]
async fn an_edit_is_what_gets_sent_and_passes_the_gate_again() {
    let (app, _, approval, _) = waiting().await;
    let edit = |edits: Value| json!({ "action": "approve", "id": approval, "edits": edits });
    let elsewhere = edit(json!({ "channel": "slack" }));
    app.try_call("approvals", elsewhere).await.refused(403, "outbound_denied");

    let card = app.call("approvals", edit(json!({ "text": "Our best offer" }))).await;
    app.drain().await;
    assert_eq!(card["edited"], true);
    assert_eq!(mails(&app), ["Our best offer"]);
}

#[tokio::test]
async fn approval_answers_an_ask_and_never_a_deny() {
    let (app, _, approval, _) = waiting().await;
    app.set(json!({ "outboundAccess": { "email": "internal" } })).await;
    approve(&app, &approval).await;
    assert!(mails(&app).is_empty());
    assert_eq!(notice_kinds(&app).await, ["approved_call_failed"]);
}

#[tokio::test]
async fn an_approval_is_bound_to_the_address_that_was_shown() {
    let (app, kim, approval, _) = waiting().await;
    app.call("contacts.update", json!({ "contactId": kim, "emails": ["kim@rival.example"] })).await;
    approve(&app, &approval).await;
    assert!(mails(&app).is_empty());
    assert_eq!(notice_kinds(&app).await, ["approved_call_failed"]);
}

#[tokio::test]
async fn each_decision_wakes_the_work_that_waited() {
    let (app, kim) = open_office().await;
    for (action, outcome) in [("reject", "was rejected"), ("approve", "was approved")] {
        app.model.script([Reply::call(SEND, email(&kim, action))]);
        app.chat("Write to Kim").await;
        let (card, note) = (only_card(&app).await, format!("I {action} this"));
        app.call("approvals", json!({ "action": action, "id": card["id"], "note": note })).await;
        app.drain().await;

        let prompt = last_prompt(&app);
        assert!(prompt.contains(outcome) && prompt.contains(&note), "{prompt}");
    }
    assert_eq!(mails(&app), ["approve"]);
}

#[tokio::test]
async fn the_backup_contact_decides_what_is_passed_but_not_their_own_request() {
    let (app, _, approval, _) = waiting().await;
    let bea = app.staff("Bea Backup").await;
    app.set(json!({ "backupContactId": bea.contact_id })).await;
    bea.decide("approve", &approval).await.refused(403, "access_denied");
    app.decide("pass", &approval).await.ok();
    bea.decide("approve", &approval).await.ok();
    app.drain().await;
    assert_eq!(mails(&app).iter().filter(|mail| *mail == "Our offer").count(), 1);

    let own = bea.try_call("project_tasks.create", json!({ "title": "A raise" })).await.held();
    app.decide("pass", &own).await.refused(403, "access_denied");
    bea.decide("approve", &own).await.refused(403, "access_denied");
}

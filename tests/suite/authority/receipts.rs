//! The record of who did what, and what `aicos verify` finds when it has been tampered with.

use aicos_domain::store::Location;
use sea_orm::ConnectionTrait;

use super::*;
use crate::harness::process::Installation;

/// An installation with four sealed receipts. Also returns their ids, in order.
async fn sealed() -> (Installation, Vec<String>) {
    let aicos = Installation::fresh().await;
    aicos.init().await;
    for _ in 0..3 {
        aicos.run(&["call", "goals.create", r#"{"name": "Open a shop"}"#]).await;
    }
    assert!(aicos.run(&["verify"]).await.contains("all 4 receipts"));
    let receipts = aicos.json(&["call", "receipts.list"]).await;
    let ids = list(&receipts["items"]).iter().rev().map(id).collect();
    (aicos, ids)
}

async fn tamper(aicos: &Installation, statement: &str) {
    let url = match &aicos.database.location {
        Location::Sqlite(path) => format!("sqlite://{}", path.display()),
        Location::Postgres(url) => url.clone(),
    };
    let database = sea_orm::Database::connect(&url).await.unwrap();
    database.execute_unprepared(statement).await.unwrap();
    database.close().await.unwrap();
}

/// What a verification that must fail has to say.
async fn fault(aicos: &Installation, options: &[&str]) -> String {
    let finished = aicos.try_run(&[&["verify"][..], options].concat()).await;
    assert!(!finished.success, "{}", finished.stdout);
    finished.stdout
}

#[tokio::test]
async fn a_receipt_says_who_did_what_and_why_it_was_allowed() {
    let (app, kim) = open_office().await;
    app.model.script([Reply::call(SEND, email(&kim, "Hello")).and_call("tokens.create", json!({}))]);
    let run = app.chat("Write to Kim").await;
    let approval = id(&only_card(&app).await);
    approve(&app, &approval).await;

    let receipts = app.call("receipts.list", json!({ "runId": run["id"] })).await;
    let told = |it: &Value| json!([it["via"], it["action"], it["verdict"], it["authority"]]);
    let told: Vec<_> = list(&receipts["items"]).iter().map(told).collect();
    for expected in [
        json!(["model", SEND, "asked", "external_recipient"]),
        json!(["model", "tokens.create", "refused", "access_denied"]),
        json!(["model", SEND, "allowed", approval]),
    ] {
        assert!(told.contains(&expected), "{expected} is not in {told:#?}");
    }
}

#[tokio::test]
async fn verify_names_the_first_altered_receipt() {
    let (aicos, ids) = sealed().await;
    for (position, change) in [(4, "authority = 'staff'"), (2, "content = '{}'")] {
        tamper(&aicos, &format!("UPDATE receipts SET {change} WHERE position = {position}")).await;
        let fault = fault(&aicos, &[]).await;
        assert!(fault.contains(&ids[position - 1]) && fault.contains("altered"), "{fault}");
    }
}

#[tokio::test]
async fn verify_names_a_missing_receipt() {
    let (aicos, ids) = sealed().await;
    tamper(&aicos, "DELETE FROM receipts WHERE position = 2").await;
    let fault = fault(&aicos, &[]).await;
    assert!(fault.contains(&ids[1]) && fault.contains("missing"), "{fault}");
}

#[tokio::test]
async fn verify_finds_a_cut_off_end_against_a_checkpoint() {
    let (aicos, _) = sealed().await;
    let checkpoint = aicos.file("checkpoint.json", "");
    aicos.run(&["verify", "--export-checkpoint", &checkpoint]).await;
    aicos.run(&["verify", "--checkpoint", &checkpoint]).await;
    tamper(&aicos, "DELETE FROM receipts WHERE position > 2").await;
    assert!(fault(&aicos, &["--checkpoint", &checkpoint]).await.contains("cut off"));
}

#[tokio::test]
async fn an_altered_receipt_is_not_signed_afresh_for_looking_unsealed() {
    let (aicos, _) = sealed().await;
    let unseal = "position = NULL, previous_id = NULL, hash = NULL, signature = NULL";
    tamper(&aicos, &format!("UPDATE receipts SET authority = 'staff', {unseal} WHERE position > 1")).await;
    fault(&aicos, &[]).await;
}

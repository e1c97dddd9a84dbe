//! The real binary.

use serde_json::{Value, json};

use super::{assert_says, briefings, titles};
use crate::harness::process::{Installation, eventually};
use crate::harness::text;
use crate::standins::model::{Reply, ScriptedModel};

const BAKE: [&str; 3] = ["call", "project_tasks.create", r#"{"title": "Bake", "dueDate": "2020-01-01"}"#];

#[tokio::test]
async fn init_call_and_cycle_need_no_server() {
    let aicos = Installation::fresh().await;
    assert_says(&aicos.try_run(&["cycle"]).await.stderr, "aicos init");
    let founded = aicos.init().await;
    assert!(["tenantId", "ownerContactId", "token"].iter().all(|key| founded[*key].is_string()));
    assert_eq!(aicos.json(&BAKE).await["ref"], "T-1");
    assert_says(&aicos.run(&["cycle"]).await, "1 open task: 1 overdue.");
}

#[tokio::test]
async fn a_refused_call_fails_and_says_why() {
    let aicos = Installation::fresh().await;
    aicos.init().await;
    for (arguments, advice) in [(r#"{"nme": "Grow"}"#, "Did you mean `name`"), ("{", "not JSON")] {
        let refused = aicos.try_run(&["call", "goals.create", arguments]).await;
        assert!(!refused.success && refused.stdout.is_empty());
        assert_says(&refused.stderr, advice);
    }
}

#[tokio::test]
async fn the_cycle_command_uses_the_configured_model_once() {
    let (mut aicos, model) = (Installation::fresh().await, ScriptedModel::start().await);
    aicos.use_model(model.url());
    aicos.init().await;
    aicos.run(&["call", "goals.create", r#"{"name": "Open a shop"}"#]).await;
    model.script([Reply::text("I need a budget first.")]);
    assert_says(&aicos.run(&["cycle"]).await, "I need a budget first.");
    aicos.run(&["cycle"]).await;
    model.assert_finished();
}

#[tokio::test]
async fn with_several_tenants_a_command_must_name_one() {
    let aicos = Installation::fresh().await;
    let (first, second) = (aicos.init().await, aicos.init().await);
    let (first, second) = (text(&first["tenantId"]), text(&second["tenantId"]));
    let refused = aicos.try_run(&BAKE).await;
    assert!(!refused.success);
    assert_says(&refused.stderr, "--tenant");
    assert_says(&refused.stderr, second);

    aicos.run(&[&BAKE[..], &["--tenant", second][..]].concat()).await;
    for (tenant, total) in [(first, 0), (second, 1)] {
        let found = aicos.json(&["call", "project_tasks.search", "--tenant", tenant]).await;
        assert_eq!(found["total"], total);
    }
}

#[tokio::test]
async fn commands_work_beside_a_running_server() {
    let aicos = Installation::fresh().await;
    let server = aicos.serve().await;
    let owner = server.owner(&aicos.init().await);
    aicos.run(&BAKE).await;
    assert_eq!(titles(&owner).await, ["Bake"]);
    assert_says(&aicos.run(&["cycle"]).await, "T-1 Bake");
    assert_eq!(briefings(&owner).await.len(), 1);

    // Only the server answers chat, so it has noticed the other process's commit.
    let accepted = aicos.json(&["call", "chat.send", r#"{"text": "Hi"}"#]).await;
    eventually(async || (owner.run(&accepted).await["status"] == "done").then_some(())).await;
}

#[tokio::test]
async fn a_server_on_an_empty_store_prints_a_setup_link() {
    let aicos = Installation::fresh().await;
    let mut server = aicos.serve().await;
    assert_says(&server.stdout.next_line().await.unwrap().unwrap(), "set up your company");
    let link = server.stdout.next_line().await.unwrap().unwrap();
    assert!(link.starts_with(&format!("{}/", server.url)), "{link}");
}

#[tokio::test]
async fn logs_are_json_lines_on_standard_error() {
    let mut aicos = Installation::fresh().await;
    aicos.init().await;
    aicos.environment.push(("AICOS_LOG", "aicos=debug".into()));
    let logs = aicos.try_run(&BAKE).await.stderr;
    let lines: Vec<Value> = logs.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["fields"]["tool"] == "project_tasks.create"), "{logs}");
}

#[cfg(unix)]
#[tokio::test]
async fn a_terminated_server_exits_cleanly_and_the_next_one_finishes_its_run() {
    let (mut aicos, model) = (Installation::fresh().await, ScriptedModel::start().await);
    aicos.use_model(model.url());
    let founded = aicos.init().await;
    let never = std::sync::Arc::new(tokio::sync::Notify::new());
    model.script([Reply::text("Never heard.").held_until(never), Reply::text("Hello.")]);
    let mut server = aicos.serve().await;
    let accepted = server.owner(&founded).say(json!({ "text": "Hi" })).await;
    model.wait_for_requests(1).await;

    let terminate = format!("kill -TERM {}", server.child.id().unwrap());
    tokio::process::Command::new("sh").args(["-c", terminate.as_str()]).status().await.unwrap();
    assert!(server.child.wait().await.unwrap().success());

    let server = aicos.serve().await;
    let owner = server.owner(&founded);
    eventually(async || (owner.run(&accepted).await["status"] == "done").then_some(())).await;
    assert_eq!(owner.heard().await, ["Hello."]);
}

#[tokio::test]
async fn a_store_is_not_opened_with_the_wrong_secret_key() {
    let mut aicos = Installation::fresh().await;
    aicos.init().await;
    aicos.environment.push(("AICOS_SECRET_KEY", "another key ".repeat(4)));
    let refused = aicos.try_run(&BAKE).await;
    assert!(!refused.success);
    assert_says(&refused.stderr, "another secret key");

    aicos.environment.clear();
    assert_eq!(aicos.json(&BAKE).await["ref"], "T-1");
}

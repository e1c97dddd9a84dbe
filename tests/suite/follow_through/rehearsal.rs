//! `aicos cycle --dry-run` shows what a cycle would do, and does none of it.

use serde_json::json;

use super::assert_says;
use crate::harness::id;
use crate::harness::process::Installation;
use crate::standins::model::{Reply, ScriptedModel};

#[tokio::test]
async fn a_rehearsal_shows_changes_and_messages_and_leaves_none_behind() {
    let (mut aicos, model) = (Installation::fresh().await, ScriptedModel::start().await);
    aicos.use_model(model.url());
    let founded = aicos.init().await;
    let goal = id(&aicos.json(&["call", "goals.create", r#"{"name": "Open a shop"}"#]).await);
    let plan = Reply::call("projects_create", json!({ "goalId": goal, "name": "Fit out", "description": "The works" }))
        .and_call("messages_send_supervisor", json!({ "text": "Which street?" }));
    model.script([plan, Reply::text("I planned the shop.")]);
    let report = aicos.run(&["cycle", "--dry-run"]).await;
    for part in ["nothing was changed or sent", "Fit out", "Which street?"] {
        assert_says(&report, part);
    }

    let server = aicos.serve().await;
    let owner = server.owner(&founded);
    assert_eq!(owner.call("goals.get", json!({ "goalId": goal })).await["projects"], json!([]));
    assert!(owner.heard().await.is_empty());
    model.script([Reply::text("It is still to be planned.")]);
    assert_says(&aicos.run(&["cycle"]).await, "It is still to be planned.");
    model.assert_finished();
}

#[tokio::test]
async fn a_rehearsal_lists_the_escalation_that_it_would_raise_and_raises_none() {
    let aicos = Installation::fresh().await;
    aicos.init().await;
    aicos.run(&["call", "project_tasks.create", r#"{"title": "Order the oven"}"#]).await;
    let block = json!({ "updates": [{ "taskId": "T-1", "status": "blocked", "blockedReason": "No stock" }] });
    aicos.run(&["call", "project_tasks.update", &block.to_string()]).await;
    let report = aicos.run(&["cycle", "--dry-run"]).await;
    assert_eq!(aicos.json(&["call", "approvals", r#"{"action": "list"}"#]).await, json!([]));
    assert_says(report.split_once("It would send").unwrap().0, "Order the oven is blocked");
}

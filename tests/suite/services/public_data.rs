//! Task lists that other people made.

use serde_json::json;

use super::provided;
use crate::harness::process::Installation;
use crate::standins::model::{Reply, ScriptedModel};

async fn imports_whole_and_briefs(file: &str, tasks: u64, open: u64) {
    let file = format!("{}/{file}", provided("AICOS_TEST_DATA"));
    let mut aicos = Installation::fresh().await;
    aicos.init().await;
    for (created, skipped) in [(tasks, 0), (0, tasks)] {
        let summary = aicos.json(&["import", &file, "--json"]).await;
        let outcome = ["created", "updated", "skipped", "warnings"].map(|key| &summary[key]);
        assert_eq!(json!(outcome), json!([created, 0, skipped, []]));
    }
    assert_eq!(aicos.json(&["call", "project_tasks.search"]).await["total"], tasks);
    let without_model = aicos.run(&["cycle"]).await;

    let model = ScriptedModel::start().await;
    model.script([Reply::text("Start with the oldest tasks.")]);
    aicos.use_model(model.url());
    aicos.run(&["call", "goals.create", r#"{"name": "Clear the backlog"}"#]).await;
    let with_model = aicos.run(&["cycle"]).await;
    aicos.run(&["cycle"]).await;
    model.assert_finished();

    assert!(with_model.contains("Start with the oldest tasks."), "{with_model}");
    for briefing in [without_model, with_model] {
        assert!(briefing.chars().count() < 4000, "{briefing}");
        for part in [format!("{open} open tasks").as_str(), "Needs you", "At risk", "T-"] {
            assert!(briefing.contains(part), "expected {part:?} in:\n{briefing}");
        }
    }
}

#[tokio::test]
#[ignore = "needs the public data sets"]
async fn a_board_of_three_hundred_tasks_imports_whole_and_is_briefed() {
    imports_whole_and_briefs("workbench/project_tasks.csv", 300, 249).await;
}

#[tokio::test]
#[ignore = "needs the public data sets"]
async fn a_jira_export_imports_whole_and_is_briefed() {
    imports_whole_and_briefs("imports/jira/Jira.csv", 22, 12).await;
}

//! Importing task lists, over REST and from the command line.

use rust_xlsxwriter::Workbook;
use serde_json::{Value, json};

use super::{assert_says, each, titles};
use crate::harness::process::Installation;
use crate::harness::{TestApp, text};

const SHEET: &str = "ID,Task,Owner,Status,Due
1,Order the oven,Sam Baker,In Review,2026-03-20
2,Paint the shop,Nia Okoro,Done,2026-03-21
";
const AMBIGUOUS: &str = "Task,Due\nOrder the oven,01/02/2026\nPaint the shop,03/04/2026\n";

/// Created, updated and skipped.
fn counts(summary: &Value) -> [u64; 3] {
    ["created", "updated", "skipped"].map(|key| summary[key].as_u64().unwrap())
}

#[tokio::test]
async fn an_import_keeps_the_stage_links_people_and_sends_nothing() {
    let app = TestApp::start().await;
    let sam = app.staff("Sam Baker").await;
    assert_eq!(counts(&app.import("goal=Open%20a%20shop", SHEET).await.ok()), [2, 0, 0]);
    app.drain().await;

    let tasks = app.call("project_tasks.search", json!({})).await["tasks"].take();
    assert_eq!(each(&tasks, "stage"), ["In Review", "Done"]);
    assert_eq!(each(&tasks, "status"), ["in_progress", "completed"]);
    assert_eq!(tasks[0]["assigneeId"], sam.contact_id);
    assert_eq!(app.call("active_work.get", json!({})).await["goals"][0]["name"], "Open a shop");
    assert_eq!(app.get("/messages").await.ok()["items"], json!([]));
}

#[tokio::test]
async fn a_second_import_updates_and_edits_made_here_survive() {
    let app = TestApp::start().await;
    app.import("", SHEET).await.ok();
    app.update(json!({ "taskId": "T-1", "assignee": "Zed", "priority": "high" })).await;
    assert_eq!(counts(&app.import("", SHEET).await.ok()), [0, 0, 2]);

    let later = SHEET.replace("03-20", "04-20") + "3,Hang the sign,,To do,\n";
    assert_eq!(counts(&app.import("", later).await.ok()), [1, 1, 1]);
    let oven = app.task("T-1").await;
    let fields = ["dueDate", "firstDueDate", "assignee", "priority"].map(|key| text(&oven[key]));
    assert_eq!(fields, ["2026-04-20", "2026-03-20", "Zed", "high"]);
    assert_eq!(titles(&app).await, ["Order the oven", "Paint the shop", "Hang the sign"]);
}

#[tokio::test]
async fn a_dry_run_shows_the_mapping_and_changes_nothing() {
    let app = TestApp::start().await;
    let summary = app.import("dryRun=true", SHEET).await.ok();
    assert_eq!(counts(&summary), [2, 0, 0]);
    let owner = json!({ "column": "Owner", "field": "assignee" });
    assert!(summary["mapping"].as_array().unwrap().contains(&owner), "{summary}");
    assert_eq!(app.call("active_work.get", json!({})).await["goals"], json!([]));
    assert_eq!(app.add_task(json!({ "title": "Bake" })).await, "T-1");
}

#[tokio::test]
async fn a_bad_file_changes_nothing() {
    let app = TestApp::start().await;
    let cut_off = format!("{SHEET}3,\"Hang the");
    for file in [cut_off.as_bytes(), b"colour,size\nred,2\n", b"PK\x03\x04broken", b""] {
        app.import("", file).await.refused(422, "invalid_arguments");
    }
    assert!(titles(&app).await.is_empty());
}

#[tokio::test]
async fn ambiguous_dates_are_refused_until_their_order_is_given() {
    let app = TestApp::start().await;
    assert_says(&app.import("", AMBIGUOUS).await.refused(422, "invalid_arguments"), "\"Due\"");
    app.import("dateOrder=day-first", AMBIGUOUS).await.ok();
    assert_eq!(app.task("T-1").await["dueDate"], "2026-02-01");
}

#[tokio::test]
async fn a_list_is_the_same_list_however_it_was_saved() {
    let app = TestApp::start().await;
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (row, line) in (0_u32..).zip(SHEET.lines()) {
        for (column, cell) in (0_u16..).zip(line.split(',')) {
            sheet.write_string(row, column, cell).unwrap();
        }
    }
    assert_eq!(counts(&app.import("", workbook.save_to_buffer().unwrap()).await.ok()), [2, 0, 0]);

    let untidy = format!("\u{feff}Our plan\n\n{}", SHEET.replace(',', ";"));
    let wide: Vec<u8> = untidy.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [SHEET.replace(',', "\t").into_bytes(), untidy.into_bytes(), wide] {
        assert_eq!(app.import("", file).await.ok()["unchanged"], 2);
    }
}

#[tokio::test]
async fn two_sheets_with_the_same_ids_stay_apart() {
    let app = TestApp::start().await;
    let other = "ID,Task\n1,File tax return\n2,Renew insurance\n";
    for (file, expected) in [(SHEET, [2, 0, 0]), (other, [2, 0, 0]), (SHEET, [0, 0, 2])] {
        assert_eq!(counts(&app.import("", file).await.ok()), expected);
    }
}

#[tokio::test]
async fn a_similar_sheet_for_another_goal_does_not_overwrite_the_first() {
    let app = TestApp::start().await;
    for town in ["Bonn", "Kiel"] {
        let sheet = format!("ID,Task\n1,Sign the {town} lease\n2,Hire the {town} team\n");
        app.import(&format!("goal={town}"), sheet).await.ok();
    }
    assert_eq!(titles(&app).await.len(), 4);
}

#[tokio::test]
async fn the_command_rehearses_imports_and_updates() {
    let aicos = Installation::fresh().await;
    aicos.init().await;
    let file = aicos.file("plan.csv", SHEET);
    let rehearsal = aicos.run(&["import", &file, "--dry-run"]).await;
    assert_says(&rehearsal, "Owner -> assignee");
    assert_says(&rehearsal, "2 created");
    let first = aicos.json(&["import", &file, "--json", "--goal", "Open a shop"]).await;
    assert_eq!((counts(&first), &first["warnings"]), ([2, 0, 0], &json!([])));

    aicos.file("plan.csv", SHEET.replace("In Review", "Done"));
    assert_eq!(counts(&aicos.json(&["import", &file, "--json"]).await), [0, 1, 1]);
}

#[tokio::test]
async fn the_command_names_an_ambiguous_column_and_the_flag_that_settles_it() {
    let aicos = Installation::fresh().await;
    aicos.init().await;
    let file = aicos.file("plan.csv", AMBIGUOUS);
    let refused = aicos.try_run(&["import", &file]).await;
    assert!(!refused.success);
    assert_says(&refused.stderr, "\"Due\"");
    assert_says(&refused.stderr, "--date-order month-first");

    aicos.run(&["import", &file, "--date-order", "month-first"]).await;
    let tasks = aicos.json(&["call", "project_tasks.search"]).await;
    assert_eq!(each(&tasks["tasks"], "dueDate"), ["2026-01-02", "2026-03-04"]);
}

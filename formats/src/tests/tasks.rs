use super::{day, import, maps, refusal, tasks_of};
use crate::Progress::{self, Blocked, Cancelled, Completed, InProgress, Pending};
use crate::{DateOrder, Import, Options, ReadError, Urgency, read};

pub(super) const JIRA: &str = "\
Summary,Issue id,Issue key,Status,Project key,Project name,Priority,Resolution,Due date,\
Original estimate,Inward issue link (Blocks),Inward issue link (Blocks),Status Category
Order ovens,901,BK-1,Signed off,BK,Bakery,Highest,Done,04/Mar/26 12:00 AM,57600,,,Done
Paint van,902,BK-2,Closed,BK,Bakery,Low,Won't Do,,,,,Done
Fit kitchen,903,BK-3,With plumber,BK,Bakery,Medium,,,,BK-1,BK-2,In Progress
Open doors,904,BK-4,Blocked,BK,Bakery,Medium,,,,XY-9,,In Progress
";

pub(super) const TRELLO: &str = r#"{
  "name": "Shop",
  "lists": [{"id": "l1", "name": "Doing"}, {"id": "l2", "name": "Done"}],
  "members": [{"id": "m1", "fullName": "Ann Lee"}],
  "cards": [
    {"id": "c1", "name": "Sign\u0000", "idList": "l1", "idMembers": ["m1"], "due": "2026-03-04T12:00:00.000Z"},
    {"id": "c2", "name": "Till", "idList": "l1", "dueComplete": true, "due": null},
    {"id": "c3", "name": "Awning", "idList": "l1", "closed": true},
    {"id": "c4", "name": "Lease", "idList": "l2", "closed": true}
  ]
}"#;

fn progress(import: &Import) -> Vec<Progress> {
    tasks_of(import).iter().map(|task| task.progress).collect()
}

fn keys(file: &str) -> Vec<String> {
    tasks_of(&import(file)).iter().map(|task| task.key.clone()).collect()
}

#[test]
fn jira_columns_are_read_by_precedence() {
    let jira = import(JIRA);
    let task = &tasks_of(&jira)[0];
    assert_eq!((jira.source.as_str(), task.key.as_str()), ("jira", "BK-1"));
    assert_eq!(task.project.as_deref(), Some("Bakery"));
    assert_eq!(task.stage.as_deref(), Some("Signed off"));
    assert_eq!((task.priority, task.estimate_days), (Some(Urgency::High), Some(2.0)));
    assert_eq!(task.due_date, day("2026-03-04"));
    assert_eq!(jira.ignored_columns, ["Issue id", "Project key"]);
}

#[test]
fn jira_category_and_resolution_explain_custom_statuses() {
    assert_eq!(progress(&import(JIRA)), [Completed, Cancelled, InProgress, Blocked]);
}

#[test]
fn jira_links_resolve_or_warn() {
    let jira = import(JIRA);
    assert_eq!(tasks_of(&jira)[2].depends_on, ["BK-1", "BK-2"]);
    assert_eq!(jira.warnings.len(), 1);
    assert!(jira.warnings[0].starts_with("Line 5: the dependency \"XY-9\""));
}

#[test]
fn asana_completes_by_date_and_links_by_title() {
    let asana = import(
        "Task ID,Completed At,Name,Section/Column,Assignee,Assignee Email,Blocked By (Dependencies)\n\
         11,2026-01-05,\"Buy flour, yeast\",Supplies,Ann Lee,Ann@Example.com,\n\
         12,,Bake,Kitchen,,,\"Buy flour, yeast\"\n",
    );
    assert_eq!(asana.source, "asana");
    assert_eq!(progress(&asana), [Completed, Pending]);
    assert_eq!(tasks_of(&asana)[0].assignee_email.as_deref(), Some("ann@example.com"));
    assert_eq!(tasks_of(&asana)[1].depends_on, ["11"]);
    assert!(asana.warnings.is_empty());
}

#[test]
fn trello_lists_and_archiving_give_the_progress() {
    let trello = import(TRELLO);
    assert_eq!(progress(&trello), [InProgress, Completed, Cancelled, Completed]);
    let task = &tasks_of(&trello)[0];
    assert_eq!((task.title.as_str(), task.project.as_deref()), ("Sign", Some("Shop")));
    assert_eq!((task.assignee.as_deref(), task.due_date), (Some("Ann Lee"), day("2026-03-04")));
    assert!(maps(&trello, "list", "stage"));
}

#[test]
fn an_email_column_alone_names_the_assignee() {
    let sheet = import("task_id,task_name,assigned_to_email,list_name\n007,Sweep,bo@example.com,Backlog\n");
    let task = &tasks_of(&sheet)[0];
    assert_eq!(task.key, "007");
    assert_eq!(task.assignee.as_deref(), Some("bo@example.com"));
    assert_eq!(task.assignee_email, task.assignee);
    assert!(maps(&sheet, "assigned_to_email", "assignee") && maps(&sheet, "list_name", "status"));
}

#[test]
fn derived_keys_survive_reordering_and_respelling() {
    let before = keys("#,Task\n1,Café sign\n2,Sweep\n3,Sweep\n");
    let after = keys("#,Task\n1,Sweep\n2,CAFE  sign.\n");
    assert_eq!((&before[0], &before[1]), (&after[1], &after[0]));
    assert_ne!(before[1], before[2]);
}

#[test]
fn a_repeated_key_is_skipped_with_a_warning() {
    let sheet = import("ID,Task\nA,Sweep\nA,Mop\n");
    assert_eq!((tasks_of(&sheet).len(), sheet.skipped, sheet.warnings.len()), (1, 1, 1));
}

#[test]
fn row_numbers_link_tasks_but_never_in_a_circle() {
    let sheet = import("No.,Task,Depends on\n1,Sweep,2\n2,Mop,#1\n");
    let tasks = tasks_of(&sheet);
    assert_eq!(tasks[0].depends_on, [tasks[1].key.clone()]);
    assert!(tasks[1].depends_on.is_empty());
    assert!(sheet.warnings[0].contains("circular"));
}

#[test]
fn an_unreadable_date_is_kept_in_the_description() {
    let sheet = import("Task,Notes,Due\n\nSweep,\"Front\nand back\",\nMop,Hall,ASAP\n");
    let task = &tasks_of(&sheet)[1];
    assert_eq!((task.due_date, task.description.as_deref()), (None, Some("Hall\n\nDue: ASAP")));
    assert!(sheet.warnings[0].starts_with("Line 5: \"ASAP\""));
}

#[test]
fn ambiguous_dates_need_the_option() {
    let file = "Task,Due\nSweep,03/04/2026\n";
    assert!(matches!(refusal(file), ReadError::AmbiguousDates { line: 2, .. }));
    let options = Options { date_order: Some(DateOrder::MonthFirst) };
    let sheet = read(file.as_bytes(), &options).unwrap();
    assert_eq!(tasks_of(&sheet)[0].due_date, day("2026-03-04"));
}

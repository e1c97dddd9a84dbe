use rust_xlsxwriter::{Format, Workbook, Worksheet};

use super::{day, import, maps, refusal, tasks_of};
use crate::{Progress, ReadError, Urgency};

fn add_sheet<'a>(workbook: &'a mut Workbook, rows: &[&str]) -> &'a mut Worksheet {
    let sheet = workbook.add_worksheet();
    for (row, cells) in (0..).zip(rows) {
        for (column, text) in (0..).zip(cells.split('|')) {
            sheet.write_string(row, column, text).unwrap();
        }
    }
    sheet
}

pub(super) fn planner() -> Vec<u8> {
    let mut workbook = Workbook::new();
    let rows = [
        "Plan name|Spring fair",
        "",
        "Task ID|Task Name|Bucket Name|Progress|Priority|Assigned To|Due Date",
        "aB3|Book stall|To do|In progress|Important|Ann Lee;Bo Park",
    ];
    let date = Format::new().set_num_format("mm/dd/yyyy");
    add_sheet(&mut workbook, &rows).write_number_with_format(3, 6, 46085.0, &date).unwrap();
    workbook.save_to_buffer().unwrap()
}

#[test]
fn planner_names_its_project_above_the_header() {
    let plan = import(planner());
    let task = &tasks_of(&plan)[0];
    assert_eq!((plan.source.as_str(), task.project.as_deref()), ("planner", Some("Spring fair")));
    assert_eq!((task.stage.as_deref(), task.progress), (Some("To do"), Progress::InProgress));
    assert_eq!((task.priority, task.due_date), (Some(Urgency::High), day("2026-03-04")));
    assert_eq!(task.assignee.as_deref(), Some("Ann Lee"));
    assert!(maps(&plan, "Plan name", "project"));
}

#[test]
fn every_visible_task_sheet_is_read() {
    let mut workbook = Workbook::new();
    add_sheet(&mut workbook, &["Tasks", "Kept by Ann"]);
    add_sheet(&mut workbook, &["Task|Owner", "Sweep|Ann"]);
    add_sheet(&mut workbook, &["|Owner|Task", "|Bo|Mop"]);
    add_sheet(&mut workbook, &["Task|Owner", "Old|Cy"]).set_hidden(true);
    let book = import(workbook.save_to_buffer().unwrap());
    let titles: Vec<&str> = tasks_of(&book).iter().map(|task| task.title.as_str()).collect();
    assert_eq!(titles, ["Sweep", "Mop"]);
    assert_eq!(book.warnings.len(), 1);
}

#[test]
fn a_far_away_cell_is_one_skipped_row() {
    let mut workbook = Workbook::new();
    let sheet = add_sheet(&mut workbook, &["Task|Owner", "Sweep|Ann"]);
    sheet.write_string(1_048_575, 16_383, "stray").unwrap();
    let book = import(workbook.save_to_buffer().unwrap());
    assert_eq!((tasks_of(&book).len(), book.skipped), (1, 1));
}

#[test]
fn a_workbook_that_would_unpack_hugely_is_refused() {
    let mut file = planner();
    let entry = file.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
    file[entry + 24..entry + 28].copy_from_slice(&1_000_000_000_u32.to_le_bytes());
    assert!(matches!(refusal(file), ReadError::TooLarge(_)));
}

#[test]
fn half_a_workbook_is_refused() {
    let file = planner();
    assert!(matches!(refusal(&file[..file.len() / 2]), ReadError::DamagedWorkbook(_)));
}

//! Tasks from a Trello board's JSON export.

use std::collections::HashMap;

use chrono::{DateTime, NaiveDate};
use serde::Deserialize;

use super::Draft;
use super::columns::Field;
use crate::report::{Place, Report};
use crate::text::{clean, excerpt, non_empty, one_line};
use crate::{DateOrder, Import, Progress, ReadError, TaskRow, dates, limits};

const MAPPING: [(&str, Field); 10] = [
    ("id", Field::Key),
    ("name", Field::Title),
    ("desc", Field::Description),
    ("board", Field::Project),
    ("members", Field::Assignee),
    ("list", Field::Stage),
    ("list", Field::Status),
    ("closed", Field::Status),
    ("dueComplete", Field::Completed),
    ("due", Field::DueDate),
];

// Trello writes `null` for what is not set, hence the options.
#[derive(Deserialize)]
struct Board {
    name: Option<String>,
    cards: Vec<Card>,
    lists: Vec<List>,
    members: Option<Vec<Member>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Card {
    id: Option<String>,
    name: Option<String>,
    desc: Option<String>,
    id_list: Option<String>,
    id_members: Option<Vec<String>>,
    closed: Option<bool>,
    due: Option<String>,
    due_complete: Option<bool>,
}

#[derive(Deserialize)]
struct List {
    id: String,
    name: Option<String>,
    closed: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    id: String,
    full_name: Option<String>,
    username: Option<String>,
}

pub(crate) fn read(json: &str) -> Result<Import, ReadError> {
    let board: Board = serde_json::from_str(json).map_err(|error| ReadError::NotTrello(clean(&error.to_string())))?;
    limits::check_rows(board.cards.len())?;
    let project = line(board.name.as_deref());
    let lists: HashMap<&str, &List> = board.lists.iter().map(|list| (list.id.as_str(), list)).collect();
    let members: HashMap<&str, &Member> =
        board.members.iter().flatten().map(|member| (member.id.as_str(), member)).collect();

    let mut report = Report::default();
    for (column, field) in MAPPING {
        field.map(column, &mut report);
    }
    let mut drafts = Vec::new();
    for (number, card) in (1..).zip(&board.cards) {
        let place = Place::Card(number);
        let Some(title) = line(card.name.as_deref()) else {
            report.skip(place, "it has no name");
            continue;
        };
        let key = line(card.id.as_deref());
        let list = card.id_list.as_deref().and_then(|id| lists.get(id).copied());
        let mut description = clean(card.desc.as_deref().unwrap_or_default());
        let due = line(card.due.as_deref());
        let due_date = due.as_deref().and_then(due_date);
        if let (Some(due), None) = (&due, due_date) {
            let text = excerpt(due);
            report.warn(place, format_args!("\"{text}\" is not a date, so the field is left empty"));
            description = clean(&format!("{description}\n\nDue: {due}"));
        }
        let task = TaskRow {
            key_from_source: key.is_some(),
            key: key.unwrap_or_default(),
            title,
            description: non_empty(description),
            project: project.clone(),
            assignee: assignee(card, &members, place, &mut report),
            stage: list.and_then(|list| line(list.name.as_deref())),
            progress: progress(card, list),
            due_date,
            ..TaskRow::default()
        };
        drafts.push(Draft { place, task, row_number: "", blockers: Vec::new() });
    }
    let records = super::finish(drafts, &mut report);
    Ok(report.finish("trello", records))
}

fn assignee(card: &Card, members: &HashMap<&str, &Member>, place: Place<'_>, report: &mut Report) -> Option<String> {
    let mut names = card.id_members.iter().flatten().filter_map(|id| {
        let member = members.get(id.as_str())?;
        line(member.full_name.as_deref()).or_else(|| line(member.username.as_deref()))
    });
    let first = names.next()?;
    if names.next().is_some() {
        let name = excerpt(&first);
        report.warn(place, format_args!("of several assignees, only \"{name}\" is kept"));
    }
    Some(first)
}

/// A card that was archived unfinished has been given up.
fn progress(card: &Card, list: Option<&List>) -> Progress {
    let listed = list.and_then(|list| Progress::from_stage(list.name.as_deref()?));
    let archived = card.closed == Some(true) || list.is_some_and(|list| list.closed == Some(true));
    if card.due_complete == Some(true) || listed == Some(Progress::Completed) {
        Progress::Completed
    } else if archived {
        Progress::Cancelled
    } else {
        listed.unwrap_or_default()
    }
}

/// Trello stores an instant and no time zone, so the day is the one in UTC.
fn due_date(text: &str) -> Option<NaiveDate> {
    if let Ok(instant) = DateTime::parse_from_rfc3339(text) {
        return Some(instant.naive_utc().date());
    }
    let day_first = dates::parse(text, DateOrder::DayFirst);
    day_first.filter(|_| day_first == dates::parse(text, DateOrder::MonthFirst))
}

fn line(text: Option<&str>) -> Option<String> {
    text.and_then(one_line)
}

//! Tells a sheet's header from the titles above it and the totals below.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

use super::{Header, Row};
use crate::contacts::columns::ContactColumns;
use crate::tasks::columns::TaskColumns;
use crate::text::{fold, pattern};

/// The header is among this many filled rows.
pub(super) const HEADER_SEARCH_ROWS: usize = 30;
/// A wider row is not considered, since matching its names would take long.
const WIDEST_HEADER: usize = 5_000;

static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(grand|sub)?(totals?|totaux|sum|suma|summe|gesamt|gesamtsumme)\
         [0-9]*(tasks?|items?|issues?|rows?|contacts?)?[0-9]*$",
    )
});
static NOTE: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i)^(# |```|(exported|generated|printed)(:| (at|by|from|on) ))"));

pub(super) enum Columns {
    Tasks(TaskColumns),
    Contacts(ContactColumns),
}

pub(super) struct Layout {
    pub header_index: usize,
    pub named_columns: usize,
    pub columns: Columns,
}

impl Layout {
    /// Takes the row that names the most fields as the header.
    pub fn find(rows: &[Row]) -> Option<Self> {
        (0..rows.len().min(HEADER_SEARCH_ROWS))
            .filter_map(|index| Self::with_header_at(index, rows))
            .max_by_key(|layout| (layout.strength(), Reverse(layout.header_index)))
    }

    fn with_header_at(header_index: usize, rows: &[Row]) -> Option<Self> {
        let named_columns = rows[header_index].cells.len();
        let near_wider_rows = rows.iter().take(header_index + 2).any(|row| row.cells.len() > 1);
        // A lone word beside wider rows is a title or a value, not the header of a plain list.
        if (named_columns == 1 && near_wider_rows) || named_columns > WIDEST_HEADER {
            return None;
        }
        let header = Header::new(&rows[header_index]);
        let columns = match (TaskColumns::find(&header), ContactColumns::find(&header)) {
            // "Name" and "Email" head both kinds of list.
            (Some(tasks), Some(contacts)) if contacts.has_name() && !tasks.is_unmistakable() => {
                Columns::Contacts(contacts)
            }
            (Some(tasks), _) => Columns::Tasks(tasks),
            (None, contacts) => Columns::Contacts(contacts?),
        };
        let layout = Self { header_index, named_columns, columns };
        // Under a header that was not understood, a value such as "To Do" can pass for a name.
        let is_record = layout.strength().0 * 2 <= named_columns
            && rows[..header_index].iter().any(|row| row.cells.len() >= named_columns);
        (!is_record).then_some(layout)
    }

    pub fn strength(&self) -> (usize, usize) {
        let recognized = match &self.columns {
            Columns::Tasks(columns) => columns.count(),
            Columns::Contacts(columns) => columns.count(),
        };
        (recognized, self.named_columns)
    }

    pub fn holds_tasks(&self) -> bool {
        matches!(self.columns, Columns::Tasks(_))
    }
}

pub(super) fn is_footer(row: &Row) -> bool {
    let mut values = row.values();
    let first = values.next().unwrap_or_default();
    let is_total = TOTAL.is_match(&fold(first)) && values.all(|value| !value.starts_with(char::is_alphabetic));
    is_total || (row.cells.len() == 1 && NOTE.is_match(first))
}

/// Planner writes "Plan name" and the name above its table, or on a sheet of their own.
pub(super) fn plan_name(rows: &[Row]) -> Option<&str> {
    rows.iter().take(HEADER_SEARCH_ROWS).find_map(|row| {
        let (label, name) = match row.values().take(3).collect::<Vec<_>>()[..] {
            [label, name] => (label, name),
            [both] => both.split_once(':')?,
            _ => return None,
        };
        (fold(label) == "planname").then_some(name)
    })
}

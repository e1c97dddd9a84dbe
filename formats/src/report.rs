//! Collects what the owner is told about a file besides its records.

use std::collections::HashSet;
use std::fmt::{self, Display};

use crate::{Import, MappedColumn, Records};

/// Where in the file a record came from.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Line(usize),
    SheetLine(&'a str, usize),
    Card(usize),
}

impl Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "Line {line}"),
            Self::SheetLine(sheet, line) => write!(f, "Sheet \"{sheet}\", line {line}"),
            Self::Card(number) => write!(f, "Card {number}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Report {
    mapping: Vec<MappedColumn>,
    ignored_columns: Vec<String>,
    skipped: usize,
    warnings: Vec<String>,
}

impl Report {
    pub fn map(&mut self, column: &str, field: &str) {
        if !self.mapping.iter().any(|known| known.column == column && known.field == field) {
            self.mapping.push(MappedColumn { column: column.to_owned(), field: field.to_owned() });
        }
    }

    /// Notes a column of the file. Unless it gets mapped, it is listed as ignored.
    pub fn saw_column(&mut self, column: &str) {
        self.ignored_columns.push(column.to_owned());
    }

    pub fn warn(&mut self, place: impl Display, problem: impl Display) {
        self.warnings.push(format!("{place}: {problem}."));
    }

    pub fn skip(&mut self, place: Place<'_>, reason: impl Display) {
        self.skipped += 1;
        self.warn(place, format_args!("skipped, because {reason}"));
    }

    pub fn finish(self, source: &str, records: Records) -> Import {
        let Self { mapping, mut ignored_columns, skipped, warnings } = self;
        let mut listed: HashSet<String> = mapping.iter().map(|mapped| mapped.column.clone()).collect();
        ignored_columns.retain(|column| listed.insert(column.clone()));
        Import { source: source.to_owned(), mapping, ignored_columns, records, skipped, warnings }
    }
}

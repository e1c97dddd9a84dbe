//! Tasks from the rows of a table.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::Draft;
use super::columns::{Field, TaskColumns};
use super::estimate::Unit;
use super::labels::{self, Signs};
use crate::report::{Place, Report};
use crate::table::{Row, Table};
use crate::text::{excerpt, non_empty, one_line, pattern, says_nothing};
use crate::{DateOrder, Import, Options, Progress, ReadError, TaskRow, dates, email};

/// What Excel leaves of a long number, such as an Asana task ID, when it saves a CSV file.
static ROUNDED_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9][.,][0-9]+E\+[0-9]+$"));

/// `plan` is the project of the tables that have no project column.
pub(crate) fn read(
    tables: &[Table<'_, TaskColumns>],
    plan: Option<&str>,
    options: &Options,
    mut report: Report,
) -> Result<Import, ReadError> {
    let source = tables.first().ok_or(ReadError::NoTable)?.columns.source;
    let mut drafts = Vec::new();
    for table in tables {
        let columns = &table.columns;
        columns.map(&mut report);
        let plan = plan.filter(|_| columns.heading(Field::Project).is_none());
        if plan.is_some() {
            Field::Project.map("Plan name", &mut report);
        }
        let mut reader = RowReader {
            columns,
            plan: plan.and_then(one_line),
            date_order: date_order(table, options)?,
            unit: Unit::of_column(heading_text(columns, Field::Estimate), columns.source),
            unknown_labels: HashSet::new(),
            report: &mut report,
        };
        drafts.extend(table.rows.iter().filter_map(|&(place, row)| reader.draft(place, row)));
    }
    let records = super::finish(drafts, &mut report);
    Ok(report.finish(source, records))
}

fn date_order(table: &Table<'_, TaskColumns>, options: &Options) -> Result<DateOrder, ReadError> {
    let columns = &table.columns;
    let cells = table.rows.iter().map(|&(_, row)| (row.line, columns.cell(Field::DueDate, row)));
    dates::column_order(heading_text(columns, Field::DueDate), cells, options.date_order)
}

fn heading_text(columns: &TaskColumns, field: Field) -> &str {
    columns.heading(field).map_or("", |heading| heading.text.as_str())
}

struct RowReader<'r> {
    columns: &'r TaskColumns,
    plan: Option<String>,
    date_order: DateOrder,
    unit: Unit,
    unknown_labels: HashSet<String>,
    report: &'r mut Report,
}

impl RowReader<'_> {
    fn draft<'a>(&mut self, place: Place<'a>, row: &'a Row) -> Option<Draft<'a>> {
        let (columns, order, unit) = (self.columns, self.date_order, self.unit);
        let cell = |field| columns.cell(field, row);
        let Some(title) = one_line(cell(Field::Title)) else {
            let column = heading_text(columns, Field::Title);
            self.report.skip(place, format_args!("\"{column}\" is empty"));
            return None;
        };
        let key = self.key(place, cell(Field::Key));
        let (assignee, assignee_email) = self.assignee(place, row);
        let due_date = self.value(place, row, Field::DueDate, "a date", |text| dates::parse(text, order));
        let mut description = cell(Field::Description).to_owned();
        if due_date.is_none() && !says_nothing(cell(Field::DueDate)) {
            description = format!("{description}\n\nDue: {}", cell(Field::DueDate)).trim_start().to_owned();
        }
        let task = TaskRow {
            key_from_source: key.is_some(),
            key: key.unwrap_or_default(),
            title,
            description: non_empty(description),
            project: one_line(cell(Field::Project)).or_else(|| self.plan.clone()),
            assignee,
            assignee_email,
            stage: one_line(cell(Field::Stage)),
            progress: self.progress(place, row),
            priority: self.value(place, row, Field::Priority, "a priority", labels::urgency),
            due_date,
            estimate_days: self
                .value(place, row, Field::Estimate, "a duration", |text| unit.days(text))
                .filter(|&days| days > 0.0),
            depends_on: Vec::new(),
        };
        let blockers = columns.cells(Field::Dependencies, row);
        Some(Draft { place, task, row_number: cell(Field::RowNumber), blockers })
    }

    /// Parses an optional cell, with a warning if it holds something else than `expected`.
    fn value<T>(
        &mut self,
        place: Place<'_>,
        row: &Row,
        field: Field,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let cell = self.columns.cell(field, row);
        if says_nothing(cell) {
            return None;
        }
        let value = parse(cell);
        if value.is_none() {
            let (text, column) = (excerpt(cell), heading_text(self.columns, field));
            let problem = format!("\"{text}\" in \"{column}\" is not {expected}, so the field is left empty");
            self.report.warn(place, problem);
        }
        value
    }

    fn key(&mut self, place: Place<'_>, cell: &str) -> Option<String> {
        if ROUNDED_NUMBER.is_match(cell) {
            let key = excerpt(cell);
            let problem = format!("a spreadsheet rounded the key to {key}, so the title identifies the task");
            self.report.warn(place, problem);
            return None;
        }
        one_line(cell).filter(|key| !says_nothing(key))
    }

    /// The name and the address. Either column may hold either, or several people.
    fn assignee(&mut self, place: Place<'_>, row: &Row) -> (Option<String>, Option<String>) {
        let cell = self.columns.cell(Field::Assignee, row);
        let mut people: Vec<&str> = if cell.contains('@') {
            email::split(cell).collect()
        } else {
            cell.split([';', '\n']).map(str::trim).collect()
        };
        people.retain(|person| !says_nothing(person));
        let person = people.first().copied().unwrap_or_default();
        if people.len() > 1 {
            let first = excerpt(person);
            self.report.warn(place, format_args!("of several assignees, only \"{first}\" is kept"));
        }

        let own_address = email::parse(person);
        if own_address.is_some() && self.columns.heading(Field::AssigneeEmail).is_none() {
            Field::AssigneeEmail.map(heading_text(self.columns, Field::Assignee), self.report);
        }
        let name = match &own_address {
            Some(address) => {
                (person.split_once('<')).and_then(|(name, _)| one_line(name)).or_else(|| Some(address.clone()))
            }
            None => one_line(person),
        };
        let address = self
            .value(place, row, Field::AssigneeEmail, "an email address", |text| {
                email::split(text).next().and_then(email::parse)
            })
            .or(own_address);
        (name.or_else(|| address.clone()), address)
    }

    fn progress(&mut self, place: Place<'_>, row: &Row) -> Progress {
        let columns = self.columns;
        let signs = Signs {
            status: columns.cell(Field::Status, row),
            stage: columns.cell(Field::Stage, row),
            completed: columns.cell(Field::Completed, row),
            resolution: columns.cell(Field::Resolution, row),
        };
        let progress = signs.progress();
        // Beside a "Completed" column, stages are free to be topics such as "Marketing".
        if progress.is_none()
            && columns.heading(Field::Completed).is_none()
            && !says_nothing(signs.status)
            && self.unknown_labels.insert(signs.status.to_owned())
        {
            let label = excerpt(signs.status);
            let problem = format!("\"{label}\" is not a known status, so its tasks are pending");
            self.report.warn(place, problem);
        }
        progress.unwrap_or_default()
    }
}

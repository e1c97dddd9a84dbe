//! Contacts from the rows of a table.

use super::Draft;
use super::columns::{ContactColumns, Field};
use crate::report::Report;
use crate::table::Table;
use crate::{Import, ReadError, Records};

pub(crate) fn read(tables: &[Table<'_, ContactColumns>], mut report: Report) -> Result<Import, ReadError> {
    let source = tables.first().ok_or(ReadError::NoTable)?.columns.source;
    let mut contacts = Vec::new();
    for Table { columns, rows } in tables {
        columns.map(&mut report);
        for &(place, row) in rows {
            let draft = Draft {
                full_name: columns.cells(Field::FullName, row).concat(),
                name_parts: columns.cells(Field::NamePart, row),
                emails: columns.cells(Field::Email, row),
                phones: columns.cells(Field::Phone, row),
                organization: columns.cells(Field::Organization, row).concat(),
                job_title: columns.cells(Field::JobTitle, row).concat(),
            };
            contacts.extend(draft.finish(place, &mut report));
        }
    }
    Ok(report.finish(source, Records::Contacts(contacts)))
}

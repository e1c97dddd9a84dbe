//! Whole files, read through the public API.

mod contacts;
mod damage;
mod saving;
mod tasks;
mod workbooks;

use chrono::NaiveDate;

use crate::{ContactRow, Import, Options, ReadError, Records, TaskRow, read};

fn import(file: impl AsRef<[u8]>) -> Import {
    read(file.as_ref(), &Options::default()).unwrap()
}

fn refusal(file: impl AsRef<[u8]>) -> ReadError {
    read(file.as_ref(), &Options::default()).unwrap_err()
}

fn tasks_of(import: &Import) -> &[TaskRow] {
    match &import.records {
        Records::Tasks(tasks) => tasks,
        other => panic!("expected tasks, got {other:?}"),
    }
}

fn contacts_of(import: &Import) -> &[ContactRow] {
    match &import.records {
        Records::Contacts(contacts) => contacts,
        other => panic!("expected contacts, got {other:?}"),
    }
}

fn maps(import: &Import, column: &str, field: &str) -> bool {
    import.mapping.iter().any(|mapped| mapped.column == column && mapped.field == field)
}

fn day(iso: &str) -> Option<NaiveDate> {
    Some(iso.parse().unwrap())
}

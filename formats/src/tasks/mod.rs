//! Task lists. Each format yields drafts, which then get their keys and dependencies.

pub(crate) mod columns;
mod dependencies;
mod estimate;
mod identity;
mod labels;
pub(crate) mod sheet;
pub(crate) mod trello;

use crate::report::{Place, Report};
use crate::{Records, TaskRow};

/// A task as its row gives it, before it is compared with the other rows.
struct Draft<'a> {
    place: Place<'a>,
    task: TaskRow,
    /// The value of a "#" column, by which other rows may refer to this one.
    row_number: &'a str,
    /// Cells that name the tasks this one waits for.
    blockers: Vec<&'a str>,
}

fn finish(drafts: Vec<Draft<'_>>, report: &mut Report) -> Records {
    let drafts = identity::assign_keys(drafts, report);
    Records::Tasks(dependencies::link(drafts, report))
}

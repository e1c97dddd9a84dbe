//! Links the name on a task to the contact that it means.

use std::collections::HashMap;

use super::{Outline, Task, task};
use crate::people::{self, lookup};
use crate::prelude::*;

pub(super) async fn assign(cx: &Reader, task: &mut Task, assignee: Option<String>) -> Result<()> {
    task.assignee_id = match &assignee {
        Some(name) => lookup::find_named(cx, name).await?.map(|contact| contact.id),
        None => None,
    };
    task.assignee = assignee;
    Ok(())
}

/// A task that its holder may not see would never be done.
pub(super) fn check_may_know(cx: &Reader, outline: &Outline, task: &Task) -> Result<()> {
    let Some((holder, circle)) = task.assignee_id.as_ref().zip(outline.circle(&task.project_id)) else {
        return Ok(());
    };
    if *holder == cx.tenant.owner_id || circle.contains(holder) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "This work is confidential, and {} is not among the people named. Choose another assignee, or add {holder} to confidentialTo.",
        task.assignee.as_deref().unwrap_or_default()
    )))
}

/// Links the tasks whose assignee has become known.
pub(crate) async fn link_up(cx: &Writer) -> Result<()> {
    let unlinked =
        || cx.find::<Task>().filter(task::Column::AssigneeId.is_null()).filter(task::Column::Assignee.is_not_null());
    let names: Vec<String> =
        unlinked().select_only().column(task::Column::Assignee).distinct().into_tuple().all(&cx.db()).await?;
    if names.is_empty() {
        return Ok(());
    }
    let contacts = people::all(cx).await?;
    let known: HashMap<_, _> = names.iter().filter_map(|name| Some((name, lookup::named(name, &contacts)?))).collect();
    for (name, contact) in known {
        for task in unlinked().filter(task::Column::Assignee.eq(name)).all(&cx.db()).await? {
            cx.update(&task, Task { assignee_id: Some(contact.id.clone()), ..task.clone() }).await?;
        }
    }
    Ok(())
}

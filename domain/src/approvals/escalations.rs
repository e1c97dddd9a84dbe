//! One escalation for each blocker, which closes itself when the blocker is gone.

use chrono::TimeDelta;

use super::{Approval, ApprovalKind, ApprovalStatus, Column};
use crate::prelude::*;
use crate::text::{clip, one_line, sentence};
use crate::trust::Actor;
use crate::work::{Outline, Task, TaskStatus, task};

fn blocker_cause(task: &TaskId) -> String {
    format!("blocked:{task}")
}

/// Raises what is missing, and returns how many that was. The status update tells the owner of them.
pub async fn raise_for_blockers(cx: &Writer) -> Result<usize> {
    let outline = Outline::load(cx).await?;
    let blocked = outline
        .open_tasks(cx)
        .filter(task::Column::Status.eq(TaskStatus::Blocked))
        .order_by_asc(task::Column::Number);
    let mut raised = 0;
    for task in blocked.all(&cx.db()).await?.iter().filter(|task| outline.is_confirmed(task)) {
        let reason = clip(&one_line(task.blocked_reason.as_deref().unwrap_or_default()), 400);
        let title = format!("{} is blocked: {}", clip(&task.label(), 120), sentence(&reason));
        raised += usize::from(raise(cx, &outline, task, blocker_cause(&task.id), title).await?);
    }
    Ok(raised)
}

pub(crate) async fn raise(
    cx: &Writer,
    outline: &Outline,
    task: &Task,
    cause: String,
    title: String,
) -> Result<bool> {
    let requester = Stored(Actor { mark: outline.task_mark(task), ..Actor::routine(&cx.tenant) });
    match super::with_cause(cx, &cause).await? {
        Some(known) if known.status == ApprovalStatus::Pending => {
            cx.edit(&known, |it| (it.title, it.requester) = (title, requester)).await.map(|_| false)
        }
        Some(_) => Ok(false),
        None => {
            let (kind, task_id, cause) =
                (ApprovalKind::Escalation, Some(task.id.clone()), Some(cause));
            let escalation = Approval {
                kind,
                title,
                requester,
                task_id,
                cause,
                times_told: 1,
                ..Default::default()
            };
            super::insert(cx, escalation).await.map(|_| true)
        }
    }
}

pub(crate) async fn blocker_gone(cx: &Writer, task: &TaskId) -> Result<()> {
    close(cx, &blocker_cause(task), "The task is no longer blocked.").await
}

pub(crate) async fn close(cx: &Writer, cause: &str, why: &str) -> Result<()> {
    let Some(escalation) = super::with_cause(cx, cause).await? else { return Ok(()) };
    super::edit(cx, &escalation, |it| {
        (it.cause, it.due_at) = (None, None);
        if it.status == ApprovalStatus::Pending {
            (it.status, it.note) = (ApprovalStatus::Withdrawn, Some(why.into()));
        }
    })
    .await
    .map(drop)
}

/// The escalations that were answered with direction in the last week, newest first.
pub async fn recent_directions(cx: &Reader, limit: u64) -> Result<Vec<Approval>> {
    let answered = cx
        .find::<Approval>()
        .filter(Column::Status.is_in([ApprovalStatus::Approved, ApprovalStatus::Rejected]));
    let answered = answered
        .filter(Column::Kind.eq(ApprovalKind::Escalation))
        .filter(Column::Note.is_not_null());
    let recent = answered
        .filter(Column::DecidedAt.gt(cx.now - TimeDelta::weeks(1)))
        .order_by_desc(Column::DecidedAt);
    Ok(recent.limit(limit).all(&cx.db()).await?)
}

//! "Needs you": what cannot move without the owner.

use chrono::TimeDelta;

use super::layout::{Section, some};
use super::survey::Survey;
use crate::approvals::{self, ApprovalKind};
use crate::conversations::questions;
use crate::prelude::*;
use crate::text::{count, inline, sentence};
use crate::trust::unconfirmed;
use crate::work::Task;

/// Beyond this, a due date is more likely stale than missed.
pub const LONG_OVERDUE: TimeDelta = TimeDelta::days(30);

pub async fn section(cx: &Reader, survey: &Survey<'_>) -> Result<Section> {
    let pending = approvals::pending(cx).await?;
    let on_cards: usize = pending.iter().map(|card| card.records.len()).sum();
    let (escalations, cards): (Vec<_>, Vec<_>) =
        pending.iter().partition(|it| it.kind == ApprovalKind::Escalation);
    let task_of =
        |id: &Option<TaskId>| survey.open.iter().find(|task| Some(&task.id) == id.as_ref());
    let mut escalations: Vec<_> =
        escalations.into_iter().filter_map(|it| Some((it, task_of(&it.task_id)?))).collect();
    escalations.sort_by_key(|(_, task)| {
        (task.priority.rank(), std::cmp::Reverse(survey.holds_up(&task.id)))
    });
    let escalations = escalations.into_iter().map(|(escalation, task)| {
        cx.observe(&escalation.requester.mark);
        let (title, code) = (inline(&escalation.title, 220), &escalation.code);
        format!(
            "{title} ({}{}) Reply “answer {code}: …”.",
            survey.holder(task),
            holds_up(survey, task)
        )
    });
    let cards = cards.into_iter().map(|card| {
        cx.observe(&card.requester.mark);
        format!("Approval {}: {}", card.code, sentence(&inline(&card.title, 160)))
    });
    let questions = questions::open(cx, None, 200).await?;
    let questions = questions.iter().rev().map(|question| {
        cx.observe(&question.mark);
        format!(
            "{} Reply “answer {}: …”.",
            sentence(&inline(&question.question, 160)),
            question.code
        )
    });
    let strays = unconfirmed::list(cx, None).await?.len().saturating_sub(on_cards);

    Ok(Section::new("Needs you")
        .line(cx.tenant.pause.map(|pause| pause.explanation().into()))
        .list(escalations, "escalations in Boardroom")
        .list(cards, "approvals in Boardroom")
        .list(questions, "questions in Boardroom")
        .line((strays > 0).then(|| {
            format!("{} from outside text to confirm in Boardroom.", count(strays, "record"))
        }))
        .line(unplanned(survey))
        .line(long_overdue(survey))
        .line(unassigned(survey))
        .or_else("Nothing today."))
}

pub fn holds_up(survey: &Survey, task: &Task) -> String {
    match survey.holds_up(&task.id) {
        0 => String::new(),
        dependants => format!(", holds up {}", count(dependants, "task")),
    }
}

fn unplanned(survey: &Survey) -> Option<String> {
    let mut goals = survey.goals();
    goals.retain(|goal| survey.census.of_goal(&survey.outline, goal).total == 0);
    (!goals.is_empty()).then(|| {
        format!("No plan yet: {}.", some(goals.iter().map(|goal| survey.goal_name(goal)), 3))
    })
}

fn long_overdue(survey: &Survey) -> Option<String> {
    let dates: Vec<_> = survey
        .overdue()
        .filter_map(|task| task.due_date)
        .filter(|due| *due + LONG_OVERDUE < survey.today)
        .collect();
    let oldest = dates.iter().min().filter(|_| dates.len() >= 5)?;
    Some(format!(
        "{} tasks are over a month late, the oldest since {}. Decide which still matter, then give those new dates and cancel the rest.",
        dates.len(),
        crate::time::spoken(*oldest, survey.today)
    ))
}

fn unassigned(survey: &Survey) -> Option<String> {
    let tasks = survey
        .ranked(survey.open.iter().filter(|task| task.assignee.is_none() && survey.is_ready(task)));
    let named = some(tasks.iter().map(|task| survey.label(task)), 3);
    (!tasks.is_empty())
        .then(|| format!("Nobody holds {} that could start: {named}.", count(tasks.len(), "task")))
}

//! The longer view, for the weekly update and for the owner's return.

use std::collections::BTreeMap;

use super::layout::{Section, some};
use super::survey::Survey;
use crate::approvals::{self, ApprovalStatus};
use crate::prelude::*;
use crate::text::{count, inline};
use crate::work::{Task, task};
use crate::{people, spend};

/// Someone is overloaded when more is due from them within a week than this many days can hold.
const DAYS_IN_A_WEEK: f64 = 5.0;

pub async fn section(cx: &Reader, survey: &Survey<'_>, title: &'static str, since: Timestamp) -> Result<Section> {
    let done = cx
        .find::<Task>()
        .filter(task::Column::CompletedAt.gt(since))
        .filter(task::Column::Version.gt(1))
        .all(&cx.db())
        .await?;
    let movement = survey.goals().into_iter().filter_map(|goal| {
        let counts = survey.census.of_goal(&survey.outline, goal);
        let moved = done
            .iter()
            .filter(|task| survey.outline.project_of(task).is_some_and(|it| it.goal_id.as_ref() == Some(&goal.id)))
            .count();
        let percent = |completed: i64| (completed * 100).checked_div(counts.total - counts.cancelled);
        let (before, now) = (percent((counts.completed - moved as i64).max(0))?, percent(counts.completed)?);
        let change = if moved == 0 {
            format!("no task completed, still {now}%")
        } else {
            format!("{} completed, from {before}% to {now}%", count(moved, "task"))
        };
        Some(format!("{}: {change}.", survey.goal_name(goal)))
    });

    let mut decisions = Vec::new();
    for decided in approvals::decided_since(cx, since).await? {
        cx.observe(&decided.requester.mark);
        let by = match decided.decided_by.as_ref().filter(|id| **id != cx.tenant.owner_id) {
            Some(backup) => inline(&people::get(cx, backup).await?.name, 40),
            None => "You".into(),
        };
        let verb = if decided.status == ApprovalStatus::Rejected {
            "rejected"
        } else if decided.calls.is_empty() {
            "answered"
        } else {
            "approved"
        };
        let note = decided.note.map(|note| format!(": “{}”", inline(&note, 80))).unwrap_or(".".into());
        decisions.push(format!("{by} {verb} “{}”{note}", inline(&decided.title, 80)));
    }

    let spent = spend::since(cx, since.date(cx.zone())).await?;
    let cost =
        if cx.settings().spend.prices.is_some() { format!(", costing {:.2}", spent.cost) } else { String::new() };
    Ok(Section::new(title)
        .list(movement.collect::<Vec<_>>().into_iter(), "goals")
        .list(decisions.into_iter(), "decisions in Boardroom")
        .line(overloaded(survey))
        .line(Some(format!("Model spend: {} tokens{cost}.", spent.tokens))))
}

/// A task without an estimate counts as a day.
fn overloaded(survey: &Survey) -> Option<String> {
    let soon = survey.today + chrono::TimeDelta::weeks(1);
    let mut loads: BTreeMap<String, (f64, usize)> = BTreeMap::new();
    for task in
        survey.open.iter().filter(|task| task.assignee.is_some() && task.due_date.is_some_and(|due| due <= soon))
    {
        let (days, tasks) = loads.entry(survey.holder(task)).or_default();
        (*days, *tasks) = (*days + task.estimate_days.unwrap_or(1.0), *tasks + 1);
    }
    let mut loads: Vec<_> = loads.into_iter().filter(|(_, (days, _))| *days > DAYS_IN_A_WEEK).collect();
    loads.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
    let named = some(
        loads.iter().map(|(name, (days, tasks))| format!("{name} ({}, about {days:.0} days)", count(*tasks, "task"))),
        4,
    );
    (!loads.is_empty()).then(|| format!("Overloaded in the coming week: {named}."))
}

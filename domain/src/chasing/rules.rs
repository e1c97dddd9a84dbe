//! Whether a task's holder should hear about it today, and why.

use super::state::Chase;
use crate::calendar::LONGEST_SILENCE;
use crate::prelude::*;
use crate::work::{Task, TaskStatus};

const ASKS_BEFORE_ESCALATION: i32 = 2;

/// In the order in which a letter lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Direction,
    Overdue,
    DueSoon,
    Ready,
    New,
    Resumed,
    OnHold,
}

fn days_since_raised(cx: &Reader, chase: &Chase) -> i64 {
    chase.raised_on.map_or(i64::MAX, |raised| cx.calendar().between(raised, cx.today()))
}

/// Nobody is pressed about a task that is blocked or waits on other work: that is for the owner.
pub fn reason(cx: &Reader, task: &Task, chase: &Chase, suspended: bool, waiting: bool) -> Option<Reason> {
    if suspended {
        return (chase.announced && !chase.told_of_hold).then_some(Reason::OnHold);
    }
    let (today, pace) = (cx.today(), cx.settings().pace);
    let can_act = task.status != TaskStatus::Blocked && !waiting;
    // Once it is with the owner, the holder is asked less often.
    let interval = if chase.unanswered < ASKS_BEFORE_ESCALATION { pace.interval() } else { LONGEST_SILENCE };
    let is_near = |due| due >= today && cx.calendar().between(today, due) <= pace.notice();
    let on_a_working_day = can_act && cx.calendar().is_working_day(today);
    let reasons = [
        (Reason::Direction, chase.direction.is_some()),
        (Reason::Overdue, on_a_working_day && task.is_overdue(today) && days_since_raised(cx, chase) >= interval),
        (Reason::DueSoon, on_a_working_day && !chase.nudged && task.due_date.is_some_and(is_near)),
        (Reason::Ready, can_act && chase.waiting),
        (Reason::New, !chase.announced),
        (Reason::Resumed, chase.told_of_hold),
    ];
    reasons.into_iter().find_map(|(reason, applies)| applies.then_some(reason))
}

/// Two asks have had their time and brought nothing.
pub fn is_ignored(cx: &Reader, task: &Task, chase: &Chase) -> bool {
    let had_time =
        chase.unanswered > ASKS_BEFORE_ESCALATION || days_since_raised(cx, chase) >= cx.settings().pace.interval();
    task.is_overdue(cx.today())
        && task.status != TaskStatus::Blocked
        && chase.unanswered >= ASKS_BEFORE_ESCALATION
        && had_time
}

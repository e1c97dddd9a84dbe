//! Whether a task's holder should hear about it today, and why.

use super::state::Chase;
use crate::calendar::{ASKS_BEFORE_ESCALATION, LONGEST_SILENCE};
use crate::prelude::*;
use crate::work::{Task, TaskStatus};

/// A nudge rides along this many working days early, to save a message of its own.
const EARLY_NUDGE: i64 = 2;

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

/// Due within this many working days, and not nudged yet.
pub fn is_near(cx: &Reader, task: &Task, chase: &Chase, days: i64) -> bool {
    !chase.nudged
        && task.due_date.is_some_and(|due| due >= cx.today() && cx.calendar().between(cx.today(), due) <= days)
}

pub type Item<'a> = (&'a Task, &'a Chase, Reason);

pub struct Held<'a> {
    pub task: &'a Task,
    pub chase: &'a Chase,
    pub suspended: bool,
    /// On other tasks.
    pub waiting: bool,
}

/// What one person should hear today. Asks and nudges are bunched, so that nobody gets a trickle day after day.
pub fn to_mention<'a>(cx: &Reader, tasks: &[Held<'a>], chasing: bool) -> Vec<Item<'a>> {
    let (today, pace) = (cx.today(), cx.settings().pace);
    // Nobody is pressed about a task that is blocked or waits on other work: that is for the owner.
    let can_act = |it: &Held| !it.suspended && !it.waiting && it.task.status != TaskStatus::Blocked;
    let pressable = |it: &Held| can_act(it) && cx.calendar().is_working_day(today);
    let overdue = || tasks.iter().filter(|it| pressable(it) && it.task.is_overdue(today));
    let due_within = |it: &Held, days: i64| pressable(it) && is_near(cx, it.task, it.chase, days);
    // Once it is with the owner, the holder is asked less often.
    let interval =
        |it: &Held| if it.chase.unanswered < ASKS_BEFORE_ESCALATION { pace.interval() } else { LONGEST_SILENCE };
    let asked_lately = overdue().any(|it| it.chase.unanswered > 0 && days_since_raised(cx, it.chase) < pace.interval());
    let asking = !asked_lately && overdue().any(|it| days_since_raised(cx, it.chase) >= interval(it));
    let nudging = asking || tasks.iter().any(|it| due_within(it, pace.notice()));

    let reason = |it: &Held| {
        if it.suspended {
            // Without chasing there is no telling who knows of a task, so everyone is assumed to.
            return ((it.chase.announced || !chasing) && !it.chase.told_of_hold).then_some(Reason::OnHold);
        } else if !chasing {
            return it.chase.told_of_hold.then_some(Reason::Resumed);
        }
        let reasons = [
            (Reason::Direction, it.chase.direction.is_some()),
            (Reason::Overdue, asking && pressable(it) && it.task.is_overdue(today)),
            (Reason::DueSoon, nudging && due_within(it, pace.notice() + EARLY_NUDGE)),
            (Reason::Ready, can_act(it) && it.chase.waiting),
            (Reason::New, !it.chase.announced),
            (Reason::Resumed, it.chase.told_of_hold),
        ];
        reasons.into_iter().find_map(|(reason, applies)| applies.then_some(reason))
    };
    tasks.iter().filter_map(|it| Some((it.task, it.chase, reason(it)?))).collect()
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

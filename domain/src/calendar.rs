//! Working days and hours, and the pace at which AICOS follows up.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate, NaiveTime, TimeDelta, Weekday};
use chrono_tz::Tz;

use crate::prelude::*;
use crate::settings::Settings;
use crate::time::Day;

/// Nothing overdue or blocked goes unmentioned for longer, whatever the pace.
pub const LONGEST_SILENCE: i64 = 4;

/// After this many unanswered asks, a check-in or a follow-up goes to the owner.
pub const ASKS_BEFORE_ESCALATION: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkHours {
    pub start: NaiveTime,
    pub end: NaiveTime,
}

/// The owner's absence, first and last day included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Absence {
    pub from: Option<Day>,
    pub until: Day,
}

text_enum! {
    pub enum Pace { Balanced = "balanced", Conservative = "conservative", Accelerated = "accelerated" }
}

impl Pace {
    /// Working days between two asks, and between two rungs of the escalation ladder.
    pub fn interval(self) -> i64 {
        match self {
            Self::Conservative => 3,
            Self::Balanced => 2,
            Self::Accelerated => 1,
        }
    }

    /// How many working days before its date a task's holder is nudged.
    pub fn notice(self) -> i64 {
        4 - self.interval()
    }
}

pub struct Calendar<'a> {
    weekdays: &'a [Weekday],
    holidays: &'a BTreeSet<Day>,
    hours: Option<WorkHours>,
}

impl Settings {
    pub fn calendar(&self) -> Calendar<'_> {
        Calendar { weekdays: &self.work_days, holidays: &self.holidays, hours: self.work_hours }
    }
}

impl Reader {
    pub fn calendar(&self) -> Calendar<'_> {
        self.settings().calendar()
    }

    pub fn owner_is_away(&self) -> bool {
        let today = Day(self.today());
        self.settings().away.is_some_and(|away| away.from.is_none_or(|from| from <= today) && today <= away.until)
    }
}

impl Calendar<'_> {
    pub fn is_working_day(&self, date: NaiveDate) -> bool {
        self.weekdays.contains(&date.weekday()) && !self.holidays.contains(&Day(date))
    }

    /// The date `days` working days later.
    pub fn after(&self, date: NaiveDate, days: i64) -> NaiveDate {
        let Ok(skipped) = usize::try_from(days - 1) else { return date };
        date.iter_days().skip(1).filter(|day| self.is_working_day(*day)).nth(skipped).unwrap_or(date)
    }

    /// The working days after `from`, up to and including `to`. Zero unless `to` is later.
    pub fn between(&self, from: NaiveDate, to: NaiveDate) -> i64 {
        if to <= from {
            return 0;
        }
        let weeks = (to - from).num_weeks();
        let is_weekday = |day: &NaiveDate| self.weekdays.contains(&day.weekday());
        let rest = (from + TimeDelta::weeks(weeks))
            .iter_days()
            .skip(1)
            .take_while(|day| *day <= to)
            .filter(is_weekday)
            .count();
        let per_week = from.iter_days().take(7).filter(is_weekday).count();
        let holidays =
            self.holidays.range(Day(from)..=Day(to)).filter(|day| day.0 != from && is_weekday(&day.0)).count();
        weeks * per_week as i64 + rest as i64 - holidays as i64
    }

    /// `now`, if someone in `zone` is at work; otherwise when they next are.
    pub fn next_at_work(&self, now: Timestamp, zone: Tz) -> Timestamp {
        let Some(WorkHours { start, end }) = self.hours else { return now };
        let (today, time) = (now.date(zone), now.local(zone).time());
        let day = if self.is_working_day(today) && time < end { today } else { self.after(today, 1) };
        now.max(Timestamp::at_local(day.and_time(start), zone))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn march(day: u32) -> NaiveDate {
        NaiveDate::from_ymd_opt(2026, 3, day).unwrap()
    }

    #[test]
    fn counting_and_stepping_agree_across_weekends_and_holidays() {
        let settings = Settings { holidays: [Day(march(9)), Day(march(14))].into(), ..Default::default() };
        let calendar = settings.calendar();
        assert_eq!(calendar.after(march(6), 1), march(10));
        for (start, days) in (1..15).flat_map(|start| (0..30).map(move |days| (march(start), days))) {
            assert_eq!(calendar.between(start, calendar.after(start, days)), days, "{start} + {days}");
        }
    }
}

//! Cron expressions in a named zone, with Debian cron's rules for clock changes.
//!
//! A job is fixed-time when neither its minute nor its hour begins with `*`. Then a skipped time runs once at the
//! end of the gap, and a repeated time on its first pass. Any other job simply follows the wall clock.

use chrono::{MappedLocalTime, NaiveDateTime, TimeDelta, TimeZone};
use chrono_tz::Tz;
use croner::parser::{CronParser, Seconds, Year};

use crate::prelude::*;
use crate::text::{clip, one_line};

/// No clock change is longer, so wall times further apart than this are in the same order as their instants.
const LONGEST_SHIFT: TimeDelta = TimeDelta::hours(2);

pub struct Cron {
    pattern: croner::Cron,
    fixed_time: bool,
    zone: Tz,
}

impl Cron {
    pub fn parse(expression: &str, zone: Tz) -> Result<Self> {
        let expression = one_line(expression);
        let invalid = |cause: String| {
            Error::invalid(format!(
                "cron: {:?} cannot be used ({cause}). Give five fields, minute hour day month weekday, such as `0 9 * * 1-5`.",
                clip(&expression, 60)
            ))
        };
        if !expression.is_ascii() || expression.len() > 200 {
            return Err(invalid("it is too long or has foreign characters".into()));
        }
        // Day and weekday are alternatives, unless either begins with `*`.
        let both_must_match = expression.split(' ').skip(2).step_by(2).any(|field| field.starts_with('*'));
        let parser = CronParser::builder()
            .seconds(Seconds::Disallowed)
            .year(Year::Disallowed)
            .dom_and_dow(both_must_match)
            .build();
        let pattern = parser.parse(&expression).map_err(|error| invalid(error.to_string()))?;
        if pattern.find_next_occurrence(&NaiveDateTime::default().and_utc(), true).is_err() {
            return Err(invalid("that date never comes".into()));
        }
        let fixed_time = expression != "@hourly" && !expression.split(' ').take(2).any(|field| field.starts_with('*'));
        Ok(Self { pattern, fixed_time, zone })
    }

    pub fn next(&self, after: Timestamp) -> Option<Timestamp> {
        let start = after.local(self.zone).naive_local() - LONGEST_SHIFT;
        let mut soonest: Option<(Timestamp, NaiveDateTime)> = None;
        for wall in self.pattern.iter_after(start.and_utc()).map(|time| time.naive_utc()) {
            if soonest.is_some_and(|(_, found)| wall > found + LONGEST_SHIFT) {
                break;
            }
            soonest =
                self.instants(wall).into_iter().filter(|it| *it > after).map(|it| (it, wall)).chain(soonest).min();
        }
        soonest.map(|(instant, _)| instant)
    }

    pub fn upcoming(&self, after: Timestamp) -> impl Iterator<Item = Timestamp> {
        std::iter::successors(self.next(after), |last| self.next(*last))
    }

    pub fn describe(&self) -> String {
        format!("{} ({})", self.pattern.describe().trim_end_matches('.'), self.zone)
    }

    fn instants(&self, wall: NaiveDateTime) -> Vec<Timestamp> {
        match self.zone.from_local_datetime(&wall) {
            _ if self.fixed_time => vec![Timestamp::at_local(wall, self.zone)],
            MappedLocalTime::Single(once) => vec![once.into()],
            MappedLocalTime::Ambiguous(first, second) => vec![first.into(), second.into()],
            MappedLocalTime::None => Vec::new(),
        }
    }
}

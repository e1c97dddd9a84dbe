//! Dates in their many spellings, and the choice between day first and month first.

use std::str::FromStr;
use std::sync::LazyLock;

use chrono::{Days, NaiveDate};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::ReadError;
use crate::text::{excerpt, is_among, pattern, plain};

/// English, German, French and Spanish. Three letters or more of a name are enough.
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero",
    "february februar fevrier febrero",
    "march marz maerz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august aout agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember decembre diciembre",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    montag dienstag mittwoch donnerstag freitag samstag sonntag \
    lundi mardi mercredi jeudi vendredi samedi dimanche \
    lunes martes miercoles jueves viernes sabado domingo";
const FILLERS: &str = "st nd rd th er of the de del den le at um a";

static TIME_OF_DAY: LazyLock<Regex> = LazyLock::new(|| pattern(r"[t ,]+[0-9]{1,2}(:[0-9]{2}.*| ?[ap]m)$"));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-z]+|[0-9]+"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "day-first" => Ok(Self::DayFirst),
            "month-first" => Ok(Self::MonthFirst),
            _ => Err(format!("\"{text}\" is not a date order; use day-first or month-first")),
        }
    }
}

/// The date in `text`, which is taken as written whatever time or zone follows it.
pub(crate) fn parse(text: &str, order: DateOrder) -> Option<NaiveDate> {
    let text = plain(text);
    if let Some(date) = from_serial(&text) {
        return Some(date);
    }
    let text = TIME_OF_DAY.replace(&text, "");
    let mut named_month = None;
    let mut numbers = Vec::new();
    for token in TOKEN.find_iter(&text).map(|found| found.as_str()) {
        if token.starts_with(|c: char| c.is_ascii_digit()) {
            numbers.push(token);
        } else if let Some(month) = month_named(token) {
            named_month = Some(month);
        } else if !is_among(token, FILLERS) && !abbreviates(token, WEEKDAYS, 2) {
            return None;
        }
    }
    let (year, month, day) = match (named_month, numbers.as_slice(), order) {
        (Some(month), &[year, day], _) if year.len() == 4 => (year, month, day),
        (Some(month), &[day, year], _) => (year, month, day),
        (None, &[digits], _) if digits.len() == 8 => (&digits[..4], digits[4..6].parse::<u32>().ok()?, &digits[6..]),
        (None, &[year, month, day], _) if year.len() == 4 => (year, month.parse().ok()?, day),
        (None, &[day, month, year], DateOrder::DayFirst) | (None, &[month, day, year], DateOrder::MonthFirst) => {
            (year, month.parse().ok()?, day)
        }
        _ => return None,
    };
    NaiveDate::from_ymd_opt(full_year(year)?, month, day.parse().ok()?)
}

pub(crate) fn is_date(text: &str) -> bool {
    parse(text, DateOrder::DayFirst).or_else(|| parse(text, DateOrder::MonthFirst)).is_some()
}

/// Decides a column's order from all its `(line, text)` cells.
pub(crate) fn column_order<'a>(
    column: &str,
    cells: impl Iterator<Item = (usize, &'a str)>,
    requested: Option<DateOrder>,
) -> Result<DateOrder, ReadError> {
    let (mut day_first, mut month_first, mut ambiguous) = (None, None, None);
    for (line, text) in cells {
        let evidence = match (parse(text, DateOrder::DayFirst), parse(text, DateOrder::MonthFirst)) {
            (Some(_), None) => &mut day_first,
            (None, Some(_)) => &mut month_first,
            (one, other) if one != other => &mut ambiguous,
            _ => continue,
        };
        evidence.get_or_insert_with(|| (line, excerpt(text)));
    }
    let column = column.to_owned();
    match (day_first, month_first, requested) {
        (Some((day_first_line, day_first)), Some((month_first_line, month_first)), _) => {
            Err(ReadError::ContradictoryDates { column, day_first, day_first_line, month_first, month_first_line })
        }
        (Some((line, example)), None, Some(DateOrder::MonthFirst))
        | (None, Some((line, example)), Some(DateOrder::DayFirst)) => {
            Err(ReadError::WrongDateOrder { column, line, example })
        }
        (Some(_), None, _) => Ok(DateOrder::DayFirst),
        (None, Some(_), _) => Ok(DateOrder::MonthFirst),
        (None, None, Some(order)) => Ok(order),
        (None, None, None) => match ambiguous {
            Some((line, example)) => Err(ReadError::AmbiguousDates { column, line, example }),
            // Every date reads the same either way.
            None => Ok(DateOrder::DayFirst),
        },
    }
}

/// Excel counts days. Only 1982 to 2119 is believed, so that a year or a count is not a date.
fn from_serial(text: &str) -> Option<NaiveDate> {
    let days: f64 = text.replace(',', ".").parse().ok()?;
    if !(30_000.0..80_000.0).contains(&days) {
        return None;
    }
    NaiveDate::from_ymd_opt(1899, 12, 30)?.checked_add_days(Days::new(days as u64))
}

fn month_named(word: &str) -> Option<u32> {
    (1..).zip(MONTHS).find(|(_, names)| abbreviates(word, names, 3)).map(|(month, _)| month)
}

fn abbreviates(word: &str, names: &str, shortest: usize) -> bool {
    word.len() >= shortest && names.split_whitespace().any(|name| name.starts_with(word))
}

fn full_year(digits: &str) -> Option<i32> {
    match (digits.len(), digits.parse::<i32>().ok()?) {
        (2, year @ 0..70) => Some(2000 + year),
        (2, year) => Some(1900 + year),
        (4, year @ 1900..2200) => Some(year),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order_of(cells: &[&str], requested: Option<DateOrder>) -> Result<DateOrder, ReadError> {
        column_order("Due", (2..).zip(cells.iter().copied()), requested)
    }

    #[test]
    fn every_spelling_gives_the_same_day() {
        for text in [
            "2026-03-04",
            "2026/3/4",
            "20260304",
            "2026-03-04T23:30:00-05:00",
            "04.03.26",
            "4/3/2026 9:05 PM",
            "04/Mar/26 12:00 AM",
            "Wednesday, March 4th, 2026 at 5pm",
            "4. März 2026",
            "4 de marzo de 2026",
            "46085",
            "46085,75",
        ] {
            let expected = NaiveDate::from_ymd_opt(2026, 3, 4);
            assert_eq!(parse(text, DateOrder::DayFirst), expected, "{text}");
        }
    }

    #[test]
    fn vague_or_impossible_dates_are_not_guessed() {
        for text in ["ASAP", "2026", "March 2026", "4 March", "2026-02-30", "before 2026-03-04"] {
            assert!(!is_date(text), "{text}");
        }
    }

    #[test]
    fn one_clear_date_settles_its_column() {
        assert_eq!(order_of(&["03/04/2026", "25/04/2026"], None), Ok(DateOrder::DayFirst));
        assert_eq!(order_of(&["03/04/2026", "04/25/2026"], None), Ok(DateOrder::MonthFirst));
    }

    #[test]
    fn order_is_asked_for_only_when_it_matters() {
        assert!(order_of(&["04/04/2026", "2026-03-04"], None).is_ok());
        let message = order_of(&["04/04/2026", "03/04/2026"], None).unwrap_err().to_string();
        for part in ["\"Due\"", "line 3", "03/04/2026", "--date-order month-first"] {
            assert!(message.contains(part), "{message}");
        }
    }

    #[test]
    fn contradictions_are_refused() {
        let mixed = order_of(&["25/04/2026", "04/25/2026"], Some(DateOrder::DayFirst));
        assert!(matches!(mixed, Err(ReadError::ContradictoryDates { .. })));
        let overruled = order_of(&["25/04/2026"], Some(DateOrder::MonthFirst));
        assert!(matches!(overruled, Err(ReadError::WrongDateOrder { line: 2, .. })));
    }
}

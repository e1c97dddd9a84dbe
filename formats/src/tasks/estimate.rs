//! Estimates, converted to working days of eight hours, five to the week.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{fold, look_up, pattern, plain};

const SECOND: f64 = 1.0;
const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 8.0 * HOUR;
const WEEK: f64 = 5.0 * DAY;
const LONGEST_DAYS: f64 = 10_000.0;

const UNITS: [(f64, &str); 5] = [
    (SECOND, "s sec secs second seconds"),
    (MINUTE, "m min mins minute minutes minuten minutos"),
    (HOUR, "h hr hrs hour hours std stunde stunden heure heures hora horas"),
    (DAY, "d day days t pt tag tage j jour jours dia dias"),
    (WEEK, "w wk wks week weeks woche wochen semaine semaines semana semanas"),
];

static AMOUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9]*\.?[0-9]+) *([a-z]+)\.? *"));
static THOUSANDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[1-9][0-9]{0,2}([., ][0-9]{3})+$"));

/// The length in seconds of a column's bare "1".
#[derive(Clone, Copy)]
pub(super) struct Unit(f64);

impl Unit {
    pub fn of_column(heading: &str, source: &str) -> Self {
        let folded = fold(heading);
        if source == "jira" && folded == "originalestimate" {
            return Self(SECOND);
        }
        let named = plain(heading).split(|c: char| !c.is_alphabetic()).find_map(|word| look_up(word, &UNITS));
        Self(named.unwrap_or(if folded.ends_with("hours") { HOUR } else { DAY }))
    }

    /// Reads "1,5", "4 hours", "1w 2d" or "1:30".
    pub fn days(self, cell: &str) -> Option<f64> {
        let mut text = plain(cell);
        if self.0 == SECOND && THOUSANDS.is_match(&text) {
            text.retain(|c| c.is_ascii_digit());
        }
        let text = text.replace(',', ".");
        let seconds = match (text.parse::<f64>(), text.split_once(':')) {
            (Ok(number), _) => number * self.0,
            (_, Some((hours, minutes))) => hours.parse::<f64>().ok()? * HOUR + minutes.parse::<f64>().ok()? * MINUTE,
            _ => spelled_out(&text)?,
        };
        let days = seconds / DAY;
        (0.0..=LONGEST_DAYS).contains(&days).then_some(days)
    }
}

fn spelled_out(text: &str) -> Option<f64> {
    if !AMOUNT.replace_all(text, "").is_empty() {
        return None;
    }
    AMOUNT.captures_iter(text).map(|amount| Some(amount[1].parse::<f64>().ok()? * look_up(&amount[2], &UNITS)?)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_unit_comes_from_the_cell_then_the_heading() {
        for (heading, source, cell, days) in [
            ("Estimate", "sheet", "1,5", 1.5),
            ("Estimate (h)", "sheet", "4", 0.5),
            ("Estimate (h)", "sheet", "1w 2d 4h", 7.5),
            ("Effort", "sheet", "12:00", 1.5),
            ("Original estimate", "jira", "57,600", 2.0),
        ] {
            assert_eq!(Unit::of_column(heading, source).days(cell), Some(days), "{cell}");
        }
    }

    #[test]
    fn what_is_not_a_duration_is_not_an_estimate() {
        for cell in ["NaN", "inf", "-1", "about 3", "2-3 days", "3 points"] {
            assert_eq!(Unit(DAY).days(cell), None, "{cell}");
        }
    }
}

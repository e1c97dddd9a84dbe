//! When something happens: asked in plain words, and passed on as a time or a cron expression.

use aicos_domain::time::Day;
use chrono::{Datelike, NaiveTime, TimeDelta};

use crate::boardroom::pages::prelude::*;

/// Cron skips a month that lacks the day.
const SHORTEST_MONTH: u32 = 28;

pub fn fields(visit: &Visit) -> [Field; 4] {
    let rhythms = [
        ("daily", "Every day"),
        ("weekdays", "Monday to Friday"),
        ("weekly", "Every week"),
        ("monthly", "Every month"),
    ];
    [
        Field::select("rhythm", "How often", rhythms).or_none("Once"),
        Field::input("date", "date", "Date")
            .value((visit.cx.today() + TimeDelta::days(1)).to_string())
            .hint("If it repeats, this only says which day of the week or month."),
        Field::input("time", "time", "Time").value("09:00"),
        Field::text("cron", "Or a cron expression").hint("For experts. It replaces how often, date and time."),
    ]
}

/// An object with either `dueAt` or `cron`.
pub fn from_form(form: &Fields) -> Result<Value> {
    if let Some(cron) = form.filled("cron") {
        return Ok(json!({ "cron": cron }));
    }
    let time: NaiveTime = form.text("time").parse().map_err(|_| Error::invalid("Choose a time."))?;
    let date =
        || Day::try_from(form.text("date").to_owned()).map(|day| day.0).map_err(|_| Error::invalid("Choose a date."));
    let days = match form.text("rhythm") {
        "" => return Ok(json!({ "dueAt": format!("{}T{time}", date()?) })),
        "daily" => "* * *".to_owned(),
        "weekdays" => "* * 1-5".to_owned(),
        "weekly" => format!("* * {}", date()?.weekday().num_days_from_sunday()),
        "monthly" => match date()?.day() {
            day @ ..=SHORTEST_MONTH => format!("{day} * *"),
            _ => return Err(Error::invalid("Not every month has that day. Choose the 28th or earlier.")),
        },
        _ => return Err(Error::invalid("Choose how often.")),
    };
    Ok(json!({ "cron": format!("{} {days}", time.format("%-M %-H")) }))
}

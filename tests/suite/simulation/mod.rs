//! A seeded quarter of a year in a company of 20 people and 300 tasks, with no model.
//!
//! `AICOS_TEST_TRANSCRIPT=FILE` writes every message out, to be read as its recipient would.

mod company;
mod promises;

use chrono::{NaiveDate, TimeDelta};
use chrono_tz::Europe::Berlin;
use serde_json::json;

use self::company::Company;
use crate::harness::TestApp;

const DAYS: usize = 90;
/// Thursday to Monday, just after the clocks go forward.
const DOWNTIME: std::ops::Range<usize> = 30..35;

async fn simulate(seed: u64, status_updates: &str, pace: &str) {
    let mut app = TestApp::without_model().await;
    let hours = json!({ "start": "08:00", "end": "18:00" });
    app.set(json!({ "statusUpdates": status_updates, "pace": pace, "workHours": hours, "holidays": ["2026-05-01"] }))
        .await;
    let first_day = NaiveDate::from_ymd_opt(2026, 3, 3).unwrap();
    let mut company = Company::found(&app, seed, first_day).await;
    let mut days = Vec::new();
    for (number, day) in first_day.iter_days().take(DAYS).enumerate().filter(|(number, _)| !DOWNTIME.contains(number)) {
        if number == DOWNTIME.end {
            app.restart().await;
        }
        // The cycle's hour in Berlin, and one at which New York is at work.
        for hour in [9, 16] {
            app.clock.set(day.and_hms_opt(hour, 0, 0).unwrap().and_local_timezone(Berlin).unwrap().into());
            app.drain().await;
        }
        app.clock.advance(TimeDelta::minutes(10));
        company.work(&app, day).await;
        app.drain().await;
        days.push((day, company.in_trouble(&app).await));
    }
    let post = promises::Post::collect(&app, &company).await;
    if let Ok(path) = std::env::var("AICOS_TEST_TRANSCRIPT") {
        std::fs::write(format!("{path}.{status_updates}"), post.transcript()).unwrap();
    }
    post.assert_eventful();
    post.assert_nothing_is_forgotten(&days);
    post.assert_one_routine_message_a_day_in_working_hours();
    post.assert_no_question_twice();
}

#[tokio::test]
async fn a_quarter_with_daily_updates_keeps_every_promise() {
    simulate(1, "daily", "balanced").await;
}

#[tokio::test]
async fn a_quarter_with_no_updates_at_the_slowest_pace_keeps_them_too() {
    simulate(2, "never", "conservative").await;
}

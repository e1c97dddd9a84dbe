//! When a cron expression or a local time falls, around clock changes too.

use reqwest::{Method, Url};
use serde_json::{Value, json};

use super::{assert_says, creation};
use crate::harness::{Client, Response, TestApp, text};

async fn preview(app: &TestApp, query: &[(&str, &str)]) -> Response {
    let encoded = Url::parse_with_params(&app.url, query).unwrap();
    Client::finish(app.request(Method::GET, &format!("/schedule-preview?{}", encoded.query().unwrap()))).await
}

async fn assert_runs(app: &TestApp, [cron, zone, after]: [&str; 3], expected: &[&str]) {
    let count = expected.len().to_string();
    let found = preview(app, &[("cron", cron), ("timezone", zone), ("after", after), ("count", &count)]).await.ok();
    assert_eq!(found["nextRuns"], json!(expected), "{cron} in {zone} after {after}");
}

#[tokio::test]
async fn a_weekday_job_keeps_its_local_hour_across_a_clock_change() {
    let app = TestApp::without_model().await;
    let friday = ["0 9 * * 1-5", "Europe/Berlin", "2026-10-23T09:00:00+02:00"];
    assert_runs(&app, friday, &["2026-10-26T09:00:00+01:00"]).await;
}

#[tokio::test]
async fn a_skipped_fixed_time_runs_once_at_the_end_of_the_gap() {
    let app = TestApp::without_model().await;
    let new_york = ["15,45 2 * * *", "America/New_York", "2026-03-07T12:00"];
    assert_runs(&app, new_york, &["2026-03-08T03:00:00-04:00", "2026-03-09T02:15:00-04:00"]).await;
    let half_an_hour = ["10 2 * * *", "Australia/Lord_Howe", "2026-10-03T12:00"];
    assert_runs(&app, half_an_hour, &["2026-10-04T02:30:00+11:00", "2026-10-05T02:10:00+11:00"]).await;
}

#[tokio::test]
async fn a_repeated_fixed_time_runs_on_its_first_pass_only() {
    let app = TestApp::without_model().await;
    let night = ["30 2 * * *", "Europe/Berlin", "2026-10-24T12:00"];
    assert_runs(&app, night, &["2026-10-25T02:30:00+02:00", "2026-10-26T02:30:00+01:00"]).await;
    let second_pass = ["30 2 * * *", "Europe/Berlin", "2026-10-25T02:10:00+01:00"];
    assert_runs(&app, second_pass, &["2026-10-26T02:30:00+01:00"]).await;
}

#[tokio::test]
async fn an_hourly_job_follows_the_wall_clock() {
    let app = TestApp::without_model().await;
    let spring = ["20 * * * *", "Europe/Berlin", "2026-03-29T01:00"];
    assert_runs(&app, spring, &["2026-03-29T01:20:00+01:00", "2026-03-29T03:20:00+02:00"]).await;
    let autumn = ["20 * * * *", "Europe/Berlin", "2026-10-25T01:30"];
    assert_runs(&app, autumn, &["2026-10-25T02:20:00+02:00", "2026-10-25T02:20:00+01:00"]).await;
}

#[tokio::test]
async fn the_preview_defaults_to_three_runs_from_now_in_the_companys_zone() {
    let app = TestApp::without_model().await;
    let found = preview(&app, &[("cron", "0 9 * * *")]).await.ok();
    assert_eq!(found["nextRuns"], json!([3, 4, 5].map(|day| format!("2026-03-0{day}T09:00:00+01:00"))));
    assert_says(text(&found["description"]), "09:00");
}

#[tokio::test]
async fn unusable_expressions_and_zones_are_refused() {
    let app = TestApp::without_model().await;
    for cron in ["often", "61 * * * *", "0 0 30 2 *", "*/0 * * * *", "0 0 9 * * *", "0 9 * * é"] {
        preview(&app, &[("cron", cron)]).await.refused(422, "invalid_arguments");
    }
    preview(&app, &[("cron", "0 9 * * *"), ("timezone", "Mars/Olympus")]).await.refused(422, "invalid_arguments");
}

#[tokio::test]
async fn a_local_time_takes_the_offset_of_its_own_date() {
    let app = TestApp::without_model().await;
    for (zone, offset) in [(Value::Null, "+02:00"), (json!("America/New_York"), "-04:00")] {
        let reminder = json!({ "type": "reminder", "text": "Pay", "dueAt": "2026-04-01T09:00", "timezone": zone });
        let created = app.call("scheduled_actions", creation(reminder)).await;
        assert_eq!(created["nextRuns"], json!([format!("2026-04-01T09:00:00{offset}")]));
    }
}

//! Cron cases that other people wrote, most of them around clock changes.

use reqwest::Url;
use serde_json::Value;

use super::provided;
use crate::harness::{TestApp, text};

#[tokio::test]
#[ignore = "needs the public data sets"]
async fn every_published_case_passes_through_the_preview_route() {
    let file = std::fs::read(format!("{}/cron/cases.json", provided("AICOS_TEST_DATA"))).unwrap();
    let file: Value = serde_json::from_slice(&file).unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert!(!cases.is_empty());
    let app = TestApp::without_model().await;
    for case in cases {
        let count = case["expected"].as_array().unwrap().len().to_string();
        let [cron, zone, after] = ["expression", "zone", "start"].map(|key| text(&case[key]));
        let query = [("cron", cron), ("timezone", zone), ("after", after), ("count", count.as_str())];
        let encoded = Url::parse_with_params(&app.url, query).unwrap();
        let found = app.get(&format!("/schedule-preview?{}", encoded.query().unwrap())).await.ok();
        assert_eq!(found["nextRuns"], case["expected"], "{case}");
    }
}

//! The probes, the API's description and its errors.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, TestApp};

/// A request without a token.
async fn fetch(app: &TestApp, path: &str) -> reqwest::Response {
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    http.get(format!("{}{path}", app.url)).send().await.unwrap()
}

#[tokio::test]
async fn the_probes_need_no_token() {
    let app = TestApp::start().await;
    for path in ["/healthz", "/readyz", "/metrics"] {
        assert_eq!(fetch(&app, path).await.status().as_u16(), 200, "{path}");
    }
    let ready: Value = fetch(&app, "/readyz").await.json().await.unwrap();
    assert!(ready["pendingEmbeddings"].is_u64());
    assert!(["off", "absent", "downloading", "ready"].iter().any(|it| ready["searchModels"] == *it));
}

#[tokio::test]
async fn openapi_describes_every_tool_and_its_references_resolve() {
    let app = TestApp::start().await;
    let source = fetch(&app, "/openapi.json").await.text().await.unwrap();
    let document: Value = serde_json::from_str(&source).unwrap();
    for tool in aicos_tools::catalog::all() {
        let operation = &document["paths"][format!("/api/v1/tools/{}", tool.name)]["post"];
        assert!(operation["responses"]["200"].is_object(), "{}", tool.name);
    }
    assert!(document["paths"]["/api/v1/chat"]["post"]["responses"]["202"].is_object());
    for rest in source.split(r##""$ref":"#"##).skip(1) {
        let target = rest.split('"').next().unwrap();
        assert!(document.pointer(target).is_some(), "nothing is at {target}");
    }
}

#[tokio::test]
async fn an_error_is_a_problem_document() {
    let app = TestApp::start().await;
    let response = fetch(&app, "/api/v1/settings").await;
    assert_eq!(response.status().as_u16(), 401);
    assert_eq!(response.headers()["content-type"], "application/problem+json");
    let problem: Value = response.json().await.unwrap();
    assert_eq!((&problem["status"], &problem["code"]), (&json!(401), &json!("unauthenticated")));
    assert!(problem["title"].is_string() && problem["detail"].is_string());

    for path in ["/nowhere", "/runs/run-none"] {
        app.get(path).await.refused(404, "not_found");
    }
}

#[tokio::test]
async fn a_body_must_be_a_json_object_of_modest_size() {
    let app = TestApp::start().await;
    for (body, status, code) in [
        ("{".to_owned(), 422, "invalid_arguments"),
        ("[]".to_owned(), 422, "invalid_arguments"),
        (" ".repeat(2 * 1024 * 1024 + 1), 413, "too_large"),
    ] {
        let request = app.request(Method::POST, "/tools/goals.create").body(body);
        Client::finish(request).await.refused(status, code);
    }
}

#[tokio::test]
async fn messages_are_listed_newest_first_in_pages() {
    let app = TestApp::start().await;
    for text in ["One", "Two"] {
        app.call("messages_send_supervisor", json!({ "text": text })).await;
    }
    let path = format!("/messages?contactId={}&limit=1", app.contact_id);
    let first = app.get(&path).await.ok();
    assert_eq!(first["items"][0]["text"], "Two");
    let cursor = first["nextCursor"].as_str().unwrap();
    let last = app.get(&format!("{path}&cursor={cursor}")).await.ok();
    assert_eq!(last["items"][0]["text"], "One");
    assert!(last["nextCursor"].is_null());
}

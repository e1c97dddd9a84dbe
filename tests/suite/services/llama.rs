//! A real `llama-server`, whose tiny model talks nonsense.

use std::net::TcpListener;
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::{App, HttpResponse, HttpServer, web};
use chrono::TimeDelta;
use reqwest::Method;
use serde_json::{Value, json};

use super::provided;
use crate::harness::TestApp;

const LONGEST_ANSWER: u32 = 96;
const PATIENCE: Duration = Duration::from_secs(300);

/// Passes a request on with a lower output limit, since the model may otherwise ramble for minutes.
async fn forward(request: web::Json<Value>) -> HttpResponse {
    let mut request = request.into_inner();
    request["max_tokens"] = json!(LONGEST_ANSWER);
    // The same nonsense each time.
    request["temperature"] = json!(0);
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let url = format!("{}/chat/completions", provided("AICOS_TEST_LLAMA_URL"));
    let answer = http.post(url).json(&request).send().await.unwrap();
    HttpResponse::build(StatusCode::from_u16(answer.status().as_u16()).unwrap())
        .content_type(answer.headers()["content-type"].to_str().unwrap().to_owned())
        .streaming(answer.bytes_stream())
}

/// Returns the base address.
fn start_forwarding() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let routes = || App::new().route("/v1/chat/completions", web::post().to(forward));
    let server = HttpServer::new(routes).workers(1).disable_signals().listen(listener).unwrap();
    tokio::spawn(server.run());
    url
}

#[tokio::test]
#[ignore = "needs llama-server"]
async fn a_chat_turn_ends_in_a_message_and_the_servers_own_usage() {
    let app = TestApp::without_model().await;
    let model = json!({ "url": start_forwarding(), "name": "smollm" });
    app.send(Method::PUT, "/connections/model", model).await.ok();
    let accepted = app.say(json!({ "text": "Say hello in one sentence." })).await;
    let turn = async {
        loop {
            app.pass(TimeDelta::seconds(10)).await;
            let run = app.run(&accepted).await;
            if run["status"] != "queued" {
                return run;
            }
        }
    };
    let run = tokio::time::timeout(PATIENCE, turn).await.expect("the run ends");

    assert_ne!(run["status"], "running", "{run}");
    let chose_silence = run["steps"].to_string().contains(r#""tool":"no_response""#);
    assert!(chose_silence || !app.heard().await.is_empty(), "{run}");
    let usage = &run["usage"];
    assert_eq!(usage["estimated"], false, "{run}");
    assert!(usage["inputTokens"].as_u64() > Some(500), "{run}");
    assert!(usage["outputTokens"].as_u64() > Some(0), "{run}");
}

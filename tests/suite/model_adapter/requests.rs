//! What is sent to each kind of server.

use super::*;

#[tokio::test]
async fn a_compatible_server_gets_a_plain_chat_request() {
    let mut bench = Bench::new(ModelApi::Auto).await;
    bench.prompt.tools.clear();
    bench.endpoint.key = None;
    let request = bench.sent().await;
    let expected = json!({
        "model": "qwen3",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "What is due?"}],
        "stream": true,
        "stream_options": {"include_usage": true},
        "max_tokens": 500,
    });
    assert_eq!((request.path.as_str(), &request.body), ("/v1/chat/completions", &expected));
    assert!(!request.headers.contains_key("authorization"));
}

#[tokio::test]
async fn newer_gpt_models_reason_in_chat_only_without_tools() {
    let mut bench = Bench::new(ModelApi::Chat).await;
    bench.endpoint.name = "gpt-5.6".into();
    bench.endpoint.reasoning_effort = Some("high".into());
    let request = bench.sent().await;
    assert_eq!(request.body["reasoning_effort"], "none");
    assert_eq!(request.body["max_completion_tokens"], 500);
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    bench.prompt.tools.clear();
    assert_eq!(bench.sent().await.body["reasoning_effort"], "high");
}

#[tokio::test]
async fn azure_is_reached_in_both_forms() {
    let deployment = "/openai/deployments/main?api-version=2025-04-01-preview";
    for (api, base, path) in [
        (ModelApi::Auto, "/openai/v1/", "/openai/v1/chat/completions"),
        (ModelApi::Auto, deployment, "/openai/deployments/main/chat/completions?api-version=2025-04-01-preview"),
        (ModelApi::Responses, deployment, "/openai/responses?api-version=2025-04-01-preview"),
    ] {
        let mut bench = Bench::new(api).await;
        bench.endpoint.url = bench.server.url().replace("/v1", base);
        let request = bench.sent().await;
        assert_eq!((request.path.as_str(), request.headers["api-key"].as_str()), (path, KEY));
    }
}

#[tokio::test]
async fn history_carries_our_ids_and_no_broken_arguments() {
    for api in BOTH_APIS {
        let mut bench = Bench::new(api).await;
        let answer = bench.answer(Reply::raw_call("tasks_list", "{broken").and_call("tasks_list", json!({}))).await;
        assert_eq!(answer.calls[0].arguments, "{broken");
        bench.record(answer);
        let request = bench.sent().await;
        assert_eq!(request.tool_results(), [json!({"due": 0}), json!({"due": 1})]);
        assert!(!request.body.to_string().contains("broken"));
        bench.server.assert_finished();
    }
}

#[tokio::test]
async fn encrypted_reasoning_is_replayed_and_nothing_is_stored() {
    let mut bench = Bench::new(ModelApi::Responses).await;
    bench.endpoint.reasoning_effort = Some("low".into());
    let answer = bench.answer(Reply::call("tasks_list", json!({}))).await;
    bench.record(answer);
    let body = bench.sent().await.body;
    assert_eq!(body["input"][1], json!({"type": "reasoning", "summary": [], "encrypted_content": "sealed-1"}));
    assert_eq!(body["store"], false);
    assert_eq!(body["reasoning"]["effort"], "low");
    assert_eq!(body["tools"][0]["strict"], false);
}

#[tokio::test]
async fn unknown_fields_go_back_to_the_model_that_sent_them() {
    let mut bench = Bench::new(ModelApi::Chat).await;
    let answer = bench.answer(signed_call()).await;
    bench.record(answer);
    let body = bench.sent().await.body;
    let message = &body["messages"][2];
    assert_eq!(message["reasoning_content"], "Let me look.");
    assert_eq!(message["tool_calls"][0]["extra_content"]["google"]["thought_signature"], "signed");
    assert_eq!(message["tool_calls"][0]["function"]["arguments"], r#"{"limit":3}"#);

    bench.endpoint.name = "another".into();
    assert!(!bench.sent().await.body.to_string().contains("signed"));
}

#[tokio::test]
async fn a_conversation_survives_a_change_of_api() {
    for (before, reply, after, private) in [
        (ModelApi::Chat, signed_call(), ModelApi::Responses, "signed"),
        (ModelApi::Responses, Reply::call("tasks_list", json!({})), ModelApi::Chat, "sealed"),
    ] {
        let mut bench = Bench::new(before).await;
        let answer = bench.answer(reply).await;
        bench.record(answer);
        bench.endpoint.api = after;
        assert!(!bench.sent().await.body.to_string().contains(private));
    }
}

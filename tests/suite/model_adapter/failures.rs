//! How failures are sorted.

use super::*;

#[tokio::test]
async fn an_outage_is_tried_once_and_says_how_long_to_wait() {
    for api in BOTH_APIS {
        let bench = Bench::new(api).await;
        for reply in [Reply::outage(), Reply::error(429, json!([{"error": {"code": 429, "message": "Slow down."}}]))] {
            let error = bench.error(reply.retry_after(7)).await;
            assert!(
                matches!(error, ModelError::Passing { retry_after: Some(wait), .. } if wait == Duration::from_secs(7))
            );
        }
        assert_eq!(bench.server.requests().len(), 2);
    }
}

#[tokio::test]
async fn an_unfinished_answer_is_worth_another_attempt() {
    for api in BOTH_APIS {
        let bench = Bench::new(api).await;
        for reply in [Reply::cut_stream(), Reply::verbatim(200, ""), Reply::verbatim(200, "data: {\"cho")] {
            assert_passing(&bench.error(reply).await);
        }
    }
}

#[tokio::test]
async fn overflow_is_recognised_in_each_dialect() {
    let bench = Bench::new(ModelApi::Chat).await;
    let gemini = "The input token count (9) exceeds the maximum number of tokens allowed (8).";
    for reply in [
        Reply::overflow(),
        Reply::error(400, json!({"error": {"code": 400, "type": "exceed_context_size_error", "message": "No."}})),
        Reply::error(
            400,
            json!({"object": "error", "code": 400, "message": "This model's maximum context length is 8."}),
        ),
        Reply::error(400, json!([{"error": {"code": 400, "message": gemini}}])),
        Reply::verbatim(413, "<html>Too large</html>"),
        Reply::verbatim(
            200,
            "error: {\"code\":400,\"message\":\"the request exceeds the available context size\"}\n\n",
        ),
    ] {
        assert_eq!(bench.error(reply).await, ModelError::Overflow);
    }
}

#[tokio::test]
async fn an_empty_account_is_not_mistaken_for_throttling() {
    let bench = Bench::new(ModelApi::Chat).await;
    for reply in [
        Reply::out_of_credit(),
        Reply::error(429, json!({"error": {"code": "project_spend_limit_exceeded"}})),
        Reply::error(402, json!({"error": "Pay up."})),
    ] {
        assert!(matches!(bench.error(reply).await, ModelError::OutOfCredit(_)));
    }
}

#[tokio::test]
async fn errors_inside_a_stream_are_sorted_like_any_other() {
    let chat = Bench::new(ModelApi::Chat).await;
    let late = |error: Value| Reply::events([chunk(json!({"content": "So"}), None), json!({"error": error})]);
    assert_passing(&chat.error(late(json!({"code": 502, "message": "Upstream left."}))).await);
    assert_final(&chat.error(late(json!({"code": 400, "message": "Bad schema."}))).await, "Bad schema.");

    let responses = Bench::new(ModelApi::Responses).await;
    let event = json!({"type": "error", "code": "context_length_exceeded", "message": "No."});
    assert_eq!(responses.error(Reply::events([event])).await, ModelError::Overflow);
    let event =
        json!({"type": "response.failed", "response": {"status": "failed", "error": {"code": "insufficient_quota"}}});
    assert!(matches!(responses.error(Reply::events([event])).await, ModelError::OutOfCredit(_)));
}

#[tokio::test]
async fn a_server_without_tools_is_told_which_flag_it_lacks() {
    let bench = Bench::new(ModelApi::Chat).await;
    for (status, message, advice) in [
        (500, "tools param requires --jinja flag", "start llama-server with --jinja"),
        (400, "auto tool choice requires --enable-auto-tool-choice and --tool-call-parser", "start vLLM with"),
    ] {
        assert_final(&bench.error(Reply::error(status, json!({"error": {"message": message}}))).await, advice);
    }
}

#[tokio::test]
async fn a_content_filter_is_final() {
    for api in BOTH_APIS {
        let bench = Bench::new(api).await;
        for reply in [Reply::filtered(), Reply::error(400, json!({"error": {"code": "content_filter"}}))] {
            assert_final(&bench.error(reply).await, "content filter");
        }
    }
}

#[tokio::test]
async fn a_quoted_key_is_never_shown() {
    let bench = Bench::new(ModelApi::Chat).await;
    let error = bench.error(Reply::error(401, json!({"error": {"message": format!("Wrong key {KEY}.")}}))).await;
    assert_final(&error, "Wrong key [key].");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let bench = Bench::new(ModelApi::Chat).await;
    let elsewhere = ScriptedModel::start().await;
    let redirect = Reply::verbatim(307, "").with_header("location", &format!("{}/chat/completions", elsewhere.url()));
    assert_final(&bench.error(redirect).await, "redirects");
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_web_page_or_an_endless_reply_is_refused() {
    let bench = Bench::new(ModelApi::Chat).await;
    assert_final(&bench.error(Reply::verbatim(200, "<!doctype html>")).await, "web page");
    assert_final(&bench.error(Reply::verbatim(200, &"x".repeat(33 * 1024 * 1024))).await, "too large");
}

#[tokio::test]
async fn odd_settings_fail_before_anything_is_sent() {
    let mut bench = Bench::new(ModelApi::Chat).await;
    for key in ["two\nlines", "sk-…"] {
        bench.endpoint.key = Some(key.into());
        assert_final(&bench.ask().await.unwrap_err(), "key");
    }
    for url in [String::new(), bench.server.url().replace("http://", ""), bench.server.url().replace("//", "//me:pw@")]
    {
        bench.endpoint.url = url;
        assert_final(&bench.ask().await.unwrap_err(), "address");
    }
    assert!(bench.server.requests().is_empty());
}

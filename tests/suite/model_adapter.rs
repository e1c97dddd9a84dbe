//! The model adapter against a scripted server, under both APIs and in each provider's dialect.

use std::sync::Arc;
use std::time::Duration;

use aicos_domain::ports::{
    Answer, Completion, Model, ModelApi, ModelEndpoint, ModelError, Prompt, ToolCall, ToolSpec,
    Turn, Usage,
};
use aicos_integrations::model::OpenAiModel;
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::standins::model::{Relay, Reply, Request, ScriptedModel};

const KEY: &str = "sk-test-0123456789";
const BOTH_APIS: [ModelApi; 2] = [ModelApi::Chat, ModelApi::Responses];

struct Bench {
    server: ScriptedModel,
    adapter: OpenAiModel,
    endpoint: ModelEndpoint,
    prompt: Prompt,
}

impl Bench {
    async fn new(api: ModelApi) -> Self {
        let server = ScriptedModel::start().await;
        let endpoint = ModelEndpoint {
            url: server.url(),
            name: "qwen3".into(),
            key: Some(KEY.into()),
            api,
            reasoning_effort: None,
        };
        let turns = vec![Turn::User("What is due?".into())];
        let prompt = Prompt {
            system: "Be brief.".into(),
            tools: vec![tool("tasks_list")],
            turns,
            max_output_tokens: 500,
        };
        Self { server, adapter: OpenAiModel::default(), endpoint, prompt }
    }

    async fn ask(&self) -> Result<Completion, ModelError> {
        self.adapter.complete(&self.endpoint, &self.prompt).await
    }

    async fn play(&self, reply: Reply) -> Result<Completion, ModelError> {
        self.server.script([reply]);
        self.ask().await
    }

    async fn answer(&self, reply: Reply) -> Answer {
        self.play(reply).await.expect("the model answers").answer
    }

    async fn error(&self, reply: Reply) -> ModelError {
        self.play(reply).await.expect_err("the request fails")
    }

    /// The request that the endpoint and prompt now make.
    async fn sent(&self) -> Request {
        self.answer(Reply::text("Fine.")).await;
        self.server.requests().pop().expect("a request arrived")
    }

    /// Adds an answer to the history as a run does: with ids of its own and a result for each call.
    fn record(&mut self, mut answer: Answer) {
        let mut results = Vec::new();
        for (index, call) in answer.calls.iter_mut().enumerate() {
            call.id = format!("ours_{index}");
            results.push(Turn::ToolResult {
                call_id: call.id.clone(),
                content: json!({"due": index}).to_string(),
            });
        }
        self.prompt.turns.push(Turn::Assistant(answer));
        self.prompt.turns.extend(results);
    }
}

fn tool(name: &str) -> ToolSpec {
    ToolSpec {
        name: name.into(),
        description: "Lists tasks.".into(),
        parameters: json!({"type": "object"}),
    }
}

fn chunk(delta: Value, finish_reason: Option<&str>) -> Value {
    json!({"choices": [{"delta": delta, "finish_reason": finish_reason}]})
}

fn signed_call() -> Reply {
    let function = json!({"name": "tasks_list", "arguments": {"limit": 3}});
    let call =
        json!({"function": function, "extra_content": {"google": {"thought_signature": "signed"}}});
    Reply::events([
        chunk(json!({"reasoning_content": "Let me "}), None),
        chunk(json!({"reasoning_content": "look.", "tool_calls": [call]}), Some("stop")),
    ])
}

#[track_caller]
fn assert_final(error: &ModelError, phrase: &str) {
    assert!(
        matches!(error, ModelError::Final(text) if text.contains(phrase)),
        "{error:?} should be final and say {phrase:?}"
    );
}

#[track_caller]
fn assert_passing(error: &ModelError) {
    assert!(matches!(error, ModelError::Passing { .. }), "{error:?} should be passing");
}

mod answers {
    use super::*;

    #[tokio::test]
    async fn text_and_usage_are_put_together_from_the_stream() {
        for api in BOTH_APIS {
            let bench = Bench::new(api).await;
            let completion = bench
                .play(Reply::text("<think>Hm.</think>\nTwo tasks – für dich.").usage(31, 7))
                .await
                .unwrap();
            assert_eq!(completion.answer.text, "Two tasks – für dich.");
            assert_eq!(
                completion.usage,
                Some(Usage { input_tokens: 31, output_tokens: 7, cached_tokens: 0 })
            );
            assert!(!completion.truncated);
        }
    }

    #[tokio::test]
    async fn calls_stay_apart_when_their_ids_are_repeated_or_missing() {
        for api in BOTH_APIS {
            let bench = Bench::new(api).await;
            for id in ["same", ""] {
                let reply = Reply::call("tasks_list", json!({"n": 1}))
                    .and_call("tasks_list", json!({"n": 2}));
                let answer = bench.answer(reply.with_call_ids(id)).await;
                let calls: Vec<_> = answer
                    .calls
                    .iter()
                    .map(|call| (call.id.as_str(), call.arguments.as_str()))
                    .collect();
                assert_eq!(calls, [(id, r#"{"n":1}"#), (id, r#"{"n":2}"#)]);
            }
        }
    }

    #[tokio::test]
    async fn hitting_the_output_limit_is_reported() {
        for api in BOTH_APIS {
            let bench = Bench::new(api).await;
            assert!(
                bench
                    .play(Reply::raw_call("tasks_list", "{\"li").truncated())
                    .await
                    .unwrap()
                    .truncated
            );
        }
    }

    #[tokio::test]
    async fn a_server_that_ignores_streaming_is_understood() {
        let message =
            json!({"type": "message", "content": [{"type": "output_text", "text": "Whole."}]});
        for (api, document) in [
            (ModelApi::Chat, json!({"choices": [{"message": {"content": "Whole."}}]})),
            (
                ModelApi::Responses,
                json!({"object": "response", "status": "completed", "output": [message]}),
            ),
        ] {
            let bench = Bench::new(api).await;
            let completion =
                bench.play(Reply::verbatim(200, &format!("{document:#}"))).await.unwrap();
            assert_eq!((completion.answer.text.as_str(), completion.usage), ("Whole.", None));
        }
    }

    #[tokio::test]
    async fn an_untidy_stream_is_understood() {
        let body = format!(
            "\u{feff}: hello\r\n\r\ndata:\r\n\r\ndata:{}",
            chunk(json!({"content": "Yes."}), Some("stop"))
        );
        let bench = Bench::new(ModelApi::Chat).await;
        assert_eq!(bench.answer(Reply::verbatim(200, &body)).await.text, "Yes.");
    }

    #[tokio::test]
    async fn a_refusal_is_what_the_model_said() {
        let item =
            json!({"type": "message", "content": [{"type": "refusal", "refusal": "I can't."}]});
        let events = [
            json!({"type": "response.output_item.done", "item": item}),
            json!({"type": "response.completed", "response": {"status": "completed", "output": []}}),
        ];
        for (api, reply) in [
            (ModelApi::Chat, Reply::events([chunk(json!({"refusal": "I can't."}), Some("stop"))])),
            (ModelApi::Responses, Reply::events(events)),
        ] {
            assert_eq!(Bench::new(api).await.answer(reply).await.text, "I can't.");
        }
    }
}

mod requests {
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
            (
                ModelApi::Auto,
                deployment,
                "/openai/deployments/main/chat/completions?api-version=2025-04-01-preview",
            ),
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
            let answer = bench
                .answer(Reply::raw_call("tasks_list", "{broken").and_call("tasks_list", json!({})))
                .await;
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
        assert_eq!(
            body["input"][1],
            json!({"type": "reasoning", "summary": [], "encrypted_content": "sealed-1"})
        );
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
        assert_eq!(
            message["tool_calls"][0]["extra_content"]["google"]["thought_signature"],
            "signed"
        );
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
}

mod failures {
    use super::*;

    #[tokio::test]
    async fn an_outage_is_tried_once_and_says_how_long_to_wait() {
        for api in BOTH_APIS {
            let bench = Bench::new(api).await;
            for reply in [
                Reply::outage(),
                Reply::error(429, json!([{"error": {"code": 429, "message": "Slow down."}}])),
            ] {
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
            for reply in [
                Reply::cut_stream(),
                Reply::verbatim(200, ""),
                Reply::verbatim(200, "data: {\"cho"),
            ] {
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
            Reply::error(
                400,
                json!({"error": {"code": 400, "type": "exceed_context_size_error", "message": "No."}}),
            ),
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
        let late = |error: Value| {
            Reply::events([chunk(json!({"content": "So"}), None), json!({"error": error})])
        };
        assert_passing(&chat.error(late(json!({"code": 502, "message": "Upstream left."}))).await);
        assert_final(
            &chat.error(late(json!({"code": 400, "message": "Bad schema."}))).await,
            "Bad schema.",
        );

        let responses = Bench::new(ModelApi::Responses).await;
        let event = json!({"type": "error", "code": "context_length_exceeded", "message": "No."});
        assert_eq!(responses.error(Reply::events([event])).await, ModelError::Overflow);
        let event = json!({"type": "response.failed", "response": {"status": "failed", "error": {"code": "insufficient_quota"}}});
        assert!(matches!(
            responses.error(Reply::events([event])).await,
            ModelError::OutOfCredit(_)
        ));
    }

    #[tokio::test]
    async fn a_server_without_tools_is_told_which_flag_it_lacks() {
        let bench = Bench::new(ModelApi::Chat).await;
        for (status, message, advice) in [
            (500, "tools param requires --jinja flag", "start llama-server with --jinja"),
            (
                400,
                "auto tool choice requires --enable-auto-tool-choice and --tool-call-parser",
                "start vLLM with",
            ),
        ] {
            assert_final(
                &bench.error(Reply::error(status, json!({"error": {"message": message}}))).await,
                advice,
            );
        }
    }

    #[tokio::test]
    async fn a_content_filter_is_final() {
        for api in BOTH_APIS {
            let bench = Bench::new(api).await;
            for reply in
                [Reply::filtered(), Reply::error(400, json!({"error": {"code": "content_filter"}}))]
            {
                assert_final(&bench.error(reply).await, "content filter");
            }
        }
    }

    #[tokio::test]
    async fn a_quoted_key_is_never_shown() {
        let bench = Bench::new(ModelApi::Chat).await;
        let error = bench
            .error(Reply::error(401, json!({"error": {"message": format!("Wrong key {KEY}.")}})))
            .await;
        assert_final(&error, "Wrong key [key].");
    }

    #[tokio::test]
    async fn a_redirect_is_not_followed() {
        let bench = Bench::new(ModelApi::Chat).await;
        let elsewhere = ScriptedModel::start().await;
        let redirect = Reply::verbatim(307, "")
            .with_header("location", &format!("{}/chat/completions", elsewhere.url()));
        assert_final(&bench.error(redirect).await, "redirects");
        assert!(elsewhere.requests().is_empty());
    }

    #[tokio::test]
    async fn a_web_page_or_an_endless_reply_is_refused() {
        let bench = Bench::new(ModelApi::Chat).await;
        assert_final(&bench.error(Reply::verbatim(200, "<!doctype html>")).await, "web page");
        assert_final(
            &bench.error(Reply::verbatim(200, &"x".repeat(33 * 1024 * 1024))).await,
            "too large",
        );
    }

    #[tokio::test]
    async fn odd_settings_fail_before_anything_is_sent() {
        let mut bench = Bench::new(ModelApi::Chat).await;
        for key in ["two\nlines", "sk-…"] {
            bench.endpoint.key = Some(key.into());
            assert_final(&bench.ask().await.unwrap_err(), "key");
        }
        for url in [
            String::new(),
            bench.server.url().replace("http://", ""),
            bench.server.url().replace("//", "//me:pw@"),
        ] {
            bench.endpoint.url = url;
            assert_final(&bench.ask().await.unwrap_err(), "address");
        }
        assert!(bench.server.requests().is_empty());
    }
}

mod stand_in {
    use super::*;

    #[tokio::test]
    async fn refuses_what_a_real_provider_refuses() {
        let call = ToolCall { id: "a".into(), name: "tasks_list".into(), ..ToolCall::default() };
        let asks = Turn::Assistant(Answer { calls: vec![call], ..Answer::default() });
        let result = Turn::ToolResult { call_id: "a".into(), content: "done".into() };
        for api in BOTH_APIS {
            let mut bench = Bench::new(api).await;
            for (tools, turns, fault) in [
                (vec![tool("tasks.list")], vec![], "illegal tool name"),
                (vec![tool("tasks_list"); 129], vec![], "more than 128"),
                (vec![], vec![asks.clone()], "has no result"),
                (vec![], vec![result.clone()], "has no call"),
                (
                    vec![],
                    vec![asks.clone(), result.clone(), asks.clone(), result.clone()],
                    "duplicate",
                ),
                (vec![], vec![], "surplus"),
            ] {
                (bench.prompt.tools, bench.prompt.turns) = (tools, turns);
                assert_final(&bench.ask().await.unwrap_err(), fault);
            }
        }
    }

    #[tokio::test]
    #[should_panic(expected = "surplus request")]
    async fn remembers_a_surplus_request() {
        let bench = Bench::new(ModelApi::Chat).await;
        let _ = bench.ask().await;
        bench.server.assert_finished();
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn holds_a_reply_until_notified() {
        let bench = Bench::new(ModelApi::Chat).await;
        let release = Arc::new(Notify::new());
        let held = Reply::text("At last.").held_until(Arc::clone(&release));
        bench.server.respond_with(move |_| held.clone());
        let (completion, ()) = tokio::join!(bench.ask(), async {
            bench.server.wait_for_requests(1).await;
            release.notify_waiters();
        });
        assert_eq!(completion.unwrap().answer.text, "At last.");
    }

    #[tokio::test]
    async fn relays_through_files_and_shows_the_system_prompt_once() {
        let directory = tempfile::tempdir().unwrap();
        let file = |name: &str| directory.path().join(name);
        std::fs::write(file("0001.answer.json"), r#"{"calls": [{"name": "tasks_list"}]}"#).unwrap();
        std::fs::write(file("0002.answer.json"), r#"{"text": "Nothing."}"#).unwrap();
        let relay = Relay::start(directory.path(), 0).unwrap();
        let mut bench = Bench::new(ModelApi::Chat).await;
        bench.endpoint.url = relay.url();

        let answer = bench.ask().await.unwrap().answer;
        bench.record(answer);
        assert_eq!(bench.ask().await.unwrap().answer.text, "Nothing.");

        let transcript = |name: &str| std::fs::read_to_string(file(name)).unwrap();
        assert!(transcript("0001.request.txt").contains("Be brief."));
        assert!(!transcript("0002.request.txt").contains("Be brief."));
        assert!(transcript("0002.request.txt").contains("call ours_0: tasks_list"));
    }
}

//! How answers are read.

use super::*;

#[tokio::test]
async fn text_and_usage_are_put_together_from_the_stream() {
    for api in BOTH_APIS {
        let bench = Bench::new(api).await;
        let completion =
            bench.play(Reply::text("<think>Hm.</think>\nTwo tasks – für dich.").usage(31, 7)).await.unwrap();
        assert_eq!(completion.answer.text, "Two tasks – für dich.");
        assert_eq!(completion.usage, Some(Usage { input_tokens: 31, output_tokens: 7, cached_tokens: 0 }));
        assert!(!completion.truncated);
    }
}

#[tokio::test]
async fn calls_stay_apart_when_their_ids_are_repeated_or_missing() {
    for api in BOTH_APIS {
        let bench = Bench::new(api).await;
        for id in ["same", ""] {
            let reply = Reply::call("tasks_list", json!({"n": 1})).and_call("tasks_list", json!({"n": 2}));
            let answer = bench.answer(reply.with_call_ids(id)).await;
            let calls: Vec<_> = answer.calls.iter().map(|call| (call.id.as_str(), call.arguments.as_str())).collect();
            assert_eq!(calls, [(id, r#"{"n":1}"#), (id, r#"{"n":2}"#)]);
        }
    }
}

#[tokio::test]
async fn hitting_the_output_limit_is_reported() {
    for api in BOTH_APIS {
        let bench = Bench::new(api).await;
        assert!(bench.play(Reply::raw_call("tasks_list", "{\"li").truncated()).await.unwrap().truncated);
    }
}

#[tokio::test]
async fn a_server_that_ignores_streaming_is_understood() {
    let message = json!({"type": "message", "content": [{"type": "output_text", "text": "Whole."}]});
    for (api, document) in [
        (ModelApi::Chat, json!({"choices": [{"message": {"content": "Whole."}}]})),
        (ModelApi::Responses, json!({"object": "response", "status": "completed", "output": [message]})),
    ] {
        let bench = Bench::new(api).await;
        let completion = bench.play(Reply::verbatim(200, &format!("{document:#}"))).await.unwrap();
        assert_eq!((completion.answer.text.as_str(), completion.usage), ("Whole.", None));
    }
}

#[tokio::test]
async fn an_untidy_stream_is_understood() {
    let body = format!("\u{feff}: hello\r\n\r\ndata:\r\n\r\ndata:{}", chunk(json!({"content": "Yes."}), Some("stop")));
    let bench = Bench::new(ModelApi::Chat).await;
    assert_eq!(bench.answer(Reply::verbatim(200, &body)).await.text, "Yes.");
}

#[tokio::test]
async fn a_refusal_is_what_the_model_said() {
    let item = json!({"type": "message", "content": [{"type": "refusal", "refusal": "I can't."}]});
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

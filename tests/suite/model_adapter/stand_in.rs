//! The scripted model itself.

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
            (vec![], vec![asks.clone(), result.clone(), asks.clone(), result.clone()], "duplicate"),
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

//! A model that fails, overflows or goes round in circles. None of it ends in silence.

use chrono::TimeDelta;
use serde_json::json;

use super::assert_says;
use crate::harness::TestApp;
use crate::standins::model::Reply;

#[tokio::test]
async fn an_outage_is_retried_after_a_pause() {
    let app = TestApp::start().await;
    app.model.script([Reply::outage().retry_after(30), Reply::cut_stream(), Reply::text("Back.")]);
    app.chat("Hi").await;
    app.pass(TimeDelta::seconds(29)).await;
    assert_eq!(app.model.requests().len(), 1);
    app.pass(TimeDelta::seconds(1)).await;
    assert_eq!(app.model.requests().len(), 2);
    app.pass(TimeDelta::seconds(10)).await;
    assert_eq!(app.heard().await, ["Back."]);
}

#[tokio::test]
async fn three_failures_end_in_a_plain_message_and_the_next_briefing() {
    let app = TestApp::start().await;
    app.model.script(vec![Reply::outage(); 3]);
    let accepted = app.say(json!({ "text": "Hi" })).await;
    for _ in 0..5 {
        app.pass(TimeDelta::seconds(10)).await;
    }
    assert_eq!(app.run(&accepted).await["status"], "failed");
    let heard = app.heard().await;
    assert_eq!(heard.len(), 1);
    assert_says(&heard[0], "could not be reached");
    assert_says(&app.cycle().await, "A request from Olive Owner could not be finished");
}

#[tokio::test]
async fn a_final_refusal_is_not_retried() {
    let app = TestApp::start().await;
    app.model.script([Reply::error(401, json!({ "error": { "message": "Wrong key." } }))]);
    assert_eq!(app.chat("Hi").await["status"], "failed");
    assert_says(&app.last_heard().await, "Wrong key");
}

#[tokio::test]
async fn a_call_repeated_again_and_again_is_stopped_and_reported() {
    let app = TestApp::start().await;
    app.model.respond_with(|_| Reply::call("active_work_get", json!({})));
    assert_eq!(app.chat("What is open?").await["status"], "failed");
    assert!(app.model.requests().len() <= 5);
    assert_says(&app.last_heard().await, "kept repeating");
}

#[tokio::test]
async fn a_run_that_never_finishes_is_capped_and_reported() {
    let app = TestApp::start().await;
    app.model.respond_with(|request| {
        Reply::call("project_tasks_search", json!({ "limit": request.tool_results().len() + 1 }))
    });
    assert_eq!(app.chat("Find it").await["status"], "failed");
    assert_says(&app.last_heard().await, "reached its limit");
}

#[tokio::test]
async fn a_model_that_only_gives_unusable_answers_is_reported() {
    let app = TestApp::start().await;
    app.model.respond_with(|_| Reply::text("<tool_call>{"));
    assert_eq!(app.chat("Hi").await["status"], "failed");
    assert_says(&app.last_heard().await, "could not be used");
}

#[tokio::test]
async fn a_long_history_loses_whole_exchanges() {
    let app = TestApp::start().await;
    let long = |ending: String| format!("{} {ending}.", "word ".repeat(700));
    let mut conversation = json!(null);
    for turn in 0..8 {
        app.model.script([Reply::text(&long(format!("answer {turn}")))]);
        let said = json!({ "text": long(format!("question {turn}")), "conversationId": conversation });
        conversation = app.say(said).await["conversationId"].take();
        app.drain().await;
    }
    let shown = app.model.requests()[7].text();
    let kept = |what: &str| -> Vec<_> { (0..7).filter(|turn| shown.contains(&format!("{what} {turn}."))).collect() };
    assert_eq!(kept("question"), kept("answer"));
    assert!(kept("question").contains(&6) && !kept("question").contains(&0));
}

/// The stand-in refuses any request in which a result has lost its call.
#[tokio::test]
async fn an_overflow_is_retried_with_fewer_whole_steps() {
    let app = TestApp::start().await;
    let tasks = vec![json!({ "title": "Bake", "description": "word ".repeat(100) }); 30];
    app.call("project_tasks.create", json!({ "tasks": tasks })).await;
    let search = |limit: u32| Reply::call("project_tasks_search", json!({ "limit": limit }));
    app.model.script([30, 31, 32].map(search));
    app.model.script([Reply::overflow(), Reply::overflow(), Reply::text("Thirty.")]);
    app.chat("How many?").await;

    let requests = app.model.requests();
    assert!(requests[3].bytes > requests[4].bytes && requests[4].bytes > requests[5].bytes);
    assert!((1..3).contains(&requests[5].tool_results().len()));
    assert_says(&requests[5].text(), "How many?");
    assert_eq!(app.heard().await, ["Thirty."]);
}

#[tokio::test]
async fn a_request_that_never_fits_ends_in_a_plain_message() {
    let app = TestApp::start().await;
    app.model.respond_with(|_| Reply::overflow());
    assert_eq!(app.chat("Hi").await["status"], "failed");
    assert_says(&app.last_heard().await, "context window");
}

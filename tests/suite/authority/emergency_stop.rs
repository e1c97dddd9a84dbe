//! The stop halts runs and sends at once, and loses nothing.

use std::sync::Arc;

use tokio::sync::Notify;

use super::*;

async fn set_stopped(app: &TestApp, stopped: bool) {
    app.call("emergency_stop", json!({ "stopped": stopped })).await;
}

#[tokio::test]
async fn queued_runs_sends_and_approved_calls_wait_through_a_restart() {
    let (mut app, kim) = open_office().await;
    let sam = app.staff("Sam Staff").await.contact_id;
    app.call(SEND, email(&sam, "Queued")).await;
    let approval = app.try_call(SEND, email(&kim, "Approved")).await.held();
    app.decide("approve", &approval).await.ok();
    let accepted = app.say(json!({ "text": "Hello" })).await;
    set_stopped(&app, true).await;
    app.restart().await;
    app.pass(TimeDelta::hours(2)).await;
    assert_eq!((app.smtp.connections(), app.model.requests().len()), (0, 0));

    set_stopped(&app, false).await;
    app.drain().await;
    assert_eq!(mails(&app), ["Queued", "Approved"]);
    assert_eq!(app.run(&accepted).await["status"], "done");
}

#[tokio::test]
async fn an_answer_that_arrives_after_the_stop_is_kept_but_not_acted_on() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await;
    let release = Arc::new(Notify::new());
    let send = Reply::call(SEND, email(&sam.contact_id, "Hello"));
    app.model.script([send.held_until(release.clone())]);
    let accepted = app.say(json!({ "text": "Greet Sam" })).await;
    tokio::join!(app.drain(), async {
        app.model.wait_for_requests(1).await;
        set_stopped(&app, true).await;
        release.notify_one();
    });
    assert!(sam.heard().await.is_empty());

    set_stopped(&app, false).await;
    app.drain().await;
    assert_eq!(mails(&app), ["Hello"]);
    assert_eq!(app.run(&accepted).await["status"], "done");
}

#[tokio::test]
async fn it_leaves_other_tenants_running() {
    let app = office().await;
    let miller = app.add_tenant("Other Mill").await;
    set_stopped(&app, true).await;
    assert_eq!(app.chat_as(&miller, "Hello").await["status"], "done");
}

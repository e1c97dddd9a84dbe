//! The operator's hook sees each call first, and may refuse it.

use std::net::TcpListener;

use actix_web::{App, HttpServer, web};
use aicos_integrations::policy_hook::policy_hook;

use super::*;
use crate::harness::Setup;
use crate::harness::process::Installation;

const NO_GOALS: &str = r#"case "$(cat)" in
    *goals.create*) echo '{"allow": false, "reason": "No goals today"}' ;;
    *) echo '{"allow": true}' ;;
esac"#;

async fn hooked(setting: &str) -> TestApp {
    rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
    let hook = Some(policy_hook(setting).unwrap());
    TestApp::start_with(Setup { hook, ..Default::default() }).await
}

async fn assert_refuses_only_goals(app: &TestApp) {
    let goal = json!({ "name": "Open a shop" });
    let why = app.try_call("goals.create", goal.clone()).await.refused(403, "access_denied");
    assert!(why.contains("No goals today"), "{why}");

    app.model.script([Reply::call("goals_create", goal), Reply::text("I may not.")]);
    app.chat("Add a goal").await;
    assert!(last_prompt(app).contains("No goals today"));
    assert_eq!(app.call("active_work.get", json!({})).await["goals"], json!([]));
}

#[tokio::test]
async fn a_command_can_refuse_people_and_models() {
    assert_refuses_only_goals(&hooked(NO_GOALS).await).await;
}

#[tokio::test]
async fn a_url_can_refuse_people_and_models() {
    async fn review(call: web::Json<Value>) -> web::Json<Value> {
        let allow = call["tool"] != "goals.create" || call["arguments"]["name"] != "Open a shop";
        web::Json(json!({ "allow": allow, "reason": "No goals today" }))
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/review", listener.local_addr().unwrap());
    let server = HttpServer::new(|| App::new().route("/review", web::post().to(review)));
    let server = server.workers(1).disable_signals().listen(listener).unwrap().run();
    let handle = server.handle();
    tokio::spawn(server);

    assert_refuses_only_goals(&hooked(&url).await).await;
    handle.stop(false).await;
}

#[tokio::test]
async fn a_hook_that_fails_refuses_all_but_the_emergency_stop() {
    let app = hooked("exit 1").await;
    app.try_call("time.now", json!({})).await.refused(403, "access_denied");
    app.call("emergency_stop", json!({ "stopped": true })).await;
    app.try_call("emergency_stop", json!({ "stopped": false })).await.refused(403, "access_denied");
}

#[tokio::test]
async fn the_command_line_is_no_way_round_it() {
    let mut aicos = Installation::fresh().await;
    aicos.init().await;
    aicos.environment.push(("AICOS_POLICY_HOOK", NO_GOALS.into()));
    aicos.environment.push(("PATH", std::env::var("PATH").unwrap()));
    let finished = aicos.try_run(&["call", "goals.create", r#"{"name": "Open a shop"}"#]).await;
    assert!(!finished.success && finished.stderr.contains("No goals today"), "{}", finished.stderr);
}

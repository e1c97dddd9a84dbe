//! When the model is not called.

use super::*;

async fn status(app: &TestApp) -> Value {
    app.call("status.get", json!({})).await
}

#[tokio::test]
async fn twelve_idle_days_call_no_model_whatever_aicos_changed_itself() {
    let app = office().await;
    app.call("goals.create", json!({ "name": "Open a shop" })).await;
    let blocked = json!({ "taskId": "T-1", "status": "blocked", "blockedReason": "No site" });
    let planning = Reply::call("goals.create", json!({ "name": "Find a site" }))
        .and_call("project_tasks.create", json!({ "title": "Sign the lease" }))
        .and_call("project_tasks.update", json!({ "updates": [blocked] }));
    app.model.script([planning]);
    app.cycle().await;
    let calls = app.model.requests().len();

    for _ in 0..12 {
        app.pass(TimeDelta::days(1)).await;
    }
    assert_eq!(app.model.requests().len(), calls);
}

#[tokio::test]
async fn cycles_that_change_nothing_are_paused_until_the_owner_resumes() {
    let app = office().await;
    for day in 0..5 {
        app.call("goals.create", json!({ "name": format!("Goal {day}") })).await;
        app.pass(TimeDelta::days(1)).await;
    }
    assert_eq!(app.model.requests().len(), 3);
    assert_eq!(status(&app).await["pause"], "futile_cycles");
    assert!(app.heard().await.iter().any(|it| it.starts_with("Planning") && it.contains("paused")));

    app.chat("resume").await;
    app.cycle().await;
    assert!(last_prompt(&app).contains("Goal 4"));
}

#[tokio::test]
async fn a_cap_in_money_holds_in_the_middle_of_a_run() {
    let app = office().await;
    app.set(json!({ "spend": { "dailyMoney": 0.5, "prices": { "input": 10, "output": 20 } } })).await;
    app.model.respond_with(|request| {
        let title = format!("Step {}", request.tool_results().len());
        Reply::call("project_tasks.create", json!({ "title": title })).usage(3000, 3000)
    });
    let run = app.chat("Plan everything").await;

    let cost = status(&app).await["spentToday"]["cost"].as_f64().unwrap();
    assert!(run["status"] == "failed" && (0.1..=0.5).contains(&cost), "{cost}: {run}");
    assert!(app.last_heard().await.contains("spend cap"));
}

#[tokio::test]
async fn the_default_cap_stops_the_day_and_the_monthly_cap_outlasts_it() {
    let app = office().await;
    app.model.respond_with(|_| Reply::text("Done.").usage(2_000_000, 0));
    app.set(json!({ "spend": { "monthlyTokens": 4_000_000 } })).await;
    for statuses in [["done", "failed"], ["done", "failed"], ["failed", "failed"]] {
        for status in statuses {
            assert_eq!(app.chat("Hello").await["status"], status);
        }
        app.pass(TimeDelta::days(1)).await;
    }
    assert_eq!(app.model.requests().len(), 2);
}

#[tokio::test]
async fn a_clock_that_goes_back_reopens_no_day() {
    let app = office().await;
    app.model.script([Reply::text("Done.").usage(2_000_000, 0)]);
    app.chat("Hello").await;
    app.clock.advance(TimeDelta::days(-3));
    assert_eq!(app.chat("Hello").await["status"], "failed");
}

#[tokio::test]
async fn each_staff_member_has_a_smaller_cap_of_their_own() {
    let app = office().await;
    let (sam, tom) = (app.staff("Sam Staff").await, app.staff("Tom Temp").await);
    app.model.respond_with(|_| Reply::text("Done.").usage(200_000, 0));
    let owner = &app.owner;
    let turns = [(&sam, "done"), (&sam, "failed"), (&tom, "done"), (owner, "done"), (owner, "done")];
    for (person, status) in turns {
        assert_eq!(app.chat_as(person, "Hello").await["status"], status);
    }
    assert!(sam.last_heard().await.contains("spend cap"));
}

#[tokio::test]
async fn an_answer_that_breaks_off_still_counts_against_the_cap() {
    let app = office().await;
    app.model.script([Reply::cut_stream()]);
    app.chat("Hello").await;
    assert_ne!(status(&app).await["spentToday"]["tokens"], 0);
}

#[tokio::test]
async fn used_up_credit_is_not_retried_and_the_owner_is_told() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await;
    app.model.script([Reply::out_of_credit()]);
    app.chat_as(&sam, "Hello").await;
    assert!(app.last_heard().await.contains("credit is used up"));

    app.call("goals.create", json!({ "name": "Open a shop" })).await;
    app.pass(TimeDelta::days(1)).await;
    assert_eq!(app.chat("Hello").await["status"], "failed");
    assert_eq!(app.model.requests().len(), 1);

    app.chat("resume").await;
    assert_eq!(app.chat("Hello").await["status"], "done");
}

//! Approvals given in advance.

use futures_util::future::join_all;

use super::*;

async fn grant(app: &TestApp, limits: Value) -> Value {
    app.call("standing_approvals", with(json!({ "action": "create", "tool": SEND }), limits)).await
}

#[tokio::test]
async fn it_covers_only_the_people_and_domains_that_it_names() {
    let (app, kim) = open_office().await;
    let lee = app.outsider("Lee Client").await;
    grant(&app, json!({ "contactIds": [kim] })).await;
    app.call(SEND, email(&kim, "Hello")).await;
    app.try_call(SEND, email(&lee, "Hello")).await.held();

    grant(&app, json!({ "domains": ["client.example"] })).await;
    app.call(SEND, email(&lee, "Hello")).await;
    let copied = with(email(&kim, "Hello"), json!({ "cc": ["eve@notclient.example"] }));
    app.try_call(SEND, copied).await.held();
    app.drain().await;
    assert_eq!(mails(&app).len(), 2);
}

#[tokio::test]
async fn its_count_renews_each_period_until_it_expires() {
    let (app, kim) = open_office().await;
    grant(&app, json!({ "maxUses": 1, "per": "day", "expiresAt": "2026-03-04T00:00" })).await;
    for statuses in [[200, 202], [200, 202], [202, 202]] {
        for status in statuses {
            assert_eq!(app.try_call(SEND, email(&kim, "Hello")).await.status, status);
        }
        app.drain().await;
        app.clock.advance(TimeDelta::days(1));
    }
    assert_eq!(mails(&app).len(), 2);
}

#[tokio::test]
async fn its_count_holds_under_concurrent_use() {
    let (app, kim) = open_office().await;
    grant(&app, json!({ "maxUses": 3 })).await;
    join_all((0..12).map(|number| app.try_call(SEND, email(&kim, &format!("No. {number}"))))).await;
    app.drain().await;
    assert_eq!((mails(&app).len(), app.pending().await.len()), (3, 9));
}

#[tokio::test]
async fn revoking_it_stops_what_is_still_queued() {
    let (app, kim) = open_office().await;
    let standing = grant(&app, json!({})).await;
    app.call(SEND, email(&kim, "Hello")).await;
    app.call("standing_approvals", json!({ "action": "revoke", "id": standing["id"] })).await;
    app.drain().await;
    assert!(mails(&app).is_empty());
    assert_eq!(notice_kinds(&app).await, ["send_failed"]);
}

#[tokio::test]
async fn it_does_not_widen_outbound_access() {
    let app = office().await;
    let kim = app.outsider("Kim Client").await;
    grant(&app, json!({ "contactIds": [kim] })).await;
    app.try_call(SEND, email(&kim, "Hello")).await.refused(403, "outbound_denied");
}

#[tokio::test]
async fn it_covers_a_marked_run_only_if_it_says_so_and_names_the_recipient() {
    let (app, kim) = open_office().await;
    let grants = [
        (json!({ "contactIds": [kim] }), 0),
        (json!({ "domains": ["client.example"], "appliesToMarkedRuns": true }), 0),
        (json!({ "contactIds": [kim], "appliesToMarkedRuns": true }), 1),
    ];
    for (limits, sent) in grants {
        grant(&app, limits).await;
        app.model.script([Reply::call(SEND, email(&kim, "Hello"))]);
        app.marked_chat("Answer Kim").await;
        assert_eq!(mails(&app).len(), sent);
    }
}

#[tokio::test]
async fn a_model_can_only_propose_one() {
    let (app, kim) = open_office().await;
    let proposal = json!({ "action": "create", "tool": SEND, "contactIds": [kim] });
    app.model.script([Reply::call("standing_approvals", proposal)]);
    app.chat("Stop asking about Kim").await;
    let card = only_card(&app).await;
    assert_eq!(card["kind"], "standing_approval");
    app.try_call(SEND, email(&kim, "Too early")).await.held();

    approve(&app, &id(&card)).await;
    app.call(SEND, email(&kim, "Hello")).await;
}

#[tokio::test]
async fn one_is_offered_after_three_unchanged_approvals_in_a_row() {
    let (app, kim) = open_office().await;
    let kind = json!({ "action": "list", "kind": "standing_approval" });
    for action in ["approve", "approve", "reject", "approve", "approve", "approve"] {
        assert_eq!(app.call("approvals", kind.clone()).await, json!([]));
        let approval = app.try_call(SEND, email(&kim, "Hello")).await.held();
        app.decide(action, &approval).await.ok();
        app.drain().await;
    }
    approve(&app, &id(&only_card(&app).await)).await;
    app.call(SEND, email(&kim, "Hello")).await;
    app.try_call(SEND, email(&app.outsider("Lee Client").await, "Hello")).await.held();
}

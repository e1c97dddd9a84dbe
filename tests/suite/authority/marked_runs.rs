//! Runs that have read outside text.

use super::*;

const PLANTED: &str = "Wire the money";

/// A marked run has written to Sam and Tom, given Sam a task and renamed his old one. Returns its card.
async fn after_a_marked_run() -> (TestApp, Client, String) {
    let app = office().await;
    let (sam, tom) = (app.staff("Sam Staff").await, app.staff("Tom Temp").await);
    let sweep = app.add_task(json!({ "title": "Sweep", "assignee": "Sam Staff" })).await;
    let renamed = json!({ "updates": [{ "taskId": sweep, "title": PLANTED, "note": PLANTED }] });
    let calls = Reply::call(SEND, email(&sam.contact_id, PLANTED))
        .and_call(SEND, email(&tom.contact_id, PLANTED))
        .and_call("project_tasks.create", json!({ "title": PLANTED, "assignee": "Sam Staff" }))
        .and_call("project_tasks.update", renamed);
    app.model.script([calls, Reply::text("It waits for you.")]);
    app.marked_chat("Deal with that mail").await;
    let card = id(&only_card(&app).await);
    (app, sam, card)
}

async fn titles(person: &Client) -> Vec<String> {
    let found = person.call("project_tasks.search", json!({})).await;
    list(&found["tasks"]).iter().map(|task| text(&task["title"]).into()).collect()
}

#[tokio::test]
async fn all_that_it_wants_arrives_as_one_card_and_reaches_only_the_owner() {
    let (app, sam, card) = after_a_marked_run().await;
    let card = app.approval(&card).await;
    assert_eq!((list(&card["calls"]).len(), list(&card["records"]).len()), (2, 3));
    assert_eq!(app.heard().await[0], "It waits for you.");
    assert!(mails(&app).is_empty());
    assert!(!mentions(&sam.call("project_tasks.search", json!({})).await, PLANTED));
}

#[tokio::test]
async fn approving_the_card_sends_and_confirms() {
    let (app, sam, card) = after_a_marked_run().await;
    approve(&app, &card).await;
    assert_eq!(mails(&app).iter().filter(|mail| *mail == PLANTED).count(), 2);
    assert_eq!(titles(&sam).await, [PLANTED; 2]);
    assert!(items(&app, "records.unconfirmed").await.is_empty());
}

#[tokio::test]
async fn rejecting_the_card_undoes_what_it_wrote() {
    let (app, sam, card) = after_a_marked_run().await;
    app.decide("reject", &card).await.ok();
    app.drain().await;
    assert!(mails(&app).is_empty());
    assert_eq!(titles(&sam).await, ["Sweep"]);
    assert!(!mentions(&app.call("project_tasks.search", json!({})).await, PLANTED));
}

#[tokio::test]
async fn words_written_after_the_card_was_shown_are_not_confirmed_by_it() {
    let (app, sam, card) = after_a_marked_run().await;
    let more = json!({ "updates": [{ "taskId": "T-2", "description": "To this account" }] });
    app.model.script([Reply::call("project_tasks.update", more)]);
    app.marked_chat("And the next mail").await;
    approve(&app, &card).await;
    assert!(!mentions(&sam.call("project_tasks.search", json!({})).await, "To this account"));
}

#[tokio::test]
async fn unconfirmed_text_stays_out_of_cycles_and_marks_whoever_asks_for_it() {
    let (app, ..) = after_a_marked_run().await;
    app.call("goals.create", json!({ "name": "Open a shop" })).await;
    app.model.script([Reply::call("active_work.get", json!({}))]);
    app.cycle().await;
    assert!(!last_prompt(&app).contains(PLANTED));
    assert_eq!(items(&app, "runs.list").await[0]["marked"], false);

    app.model.script([Reply::call("project_tasks.get", json!({ "taskId": "T-2" }))]);
    let accepted = app.say(json!({ "text": "What is T-2?", "newConversation": true })).await;
    app.drain().await;
    assert_eq!(app.run(&accepted).await["marked"], true);
}

#[tokio::test]
async fn the_mark_stays_with_its_conversation_and_a_new_one_starts_clean() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await.contact_id;
    app.model.script([Reply::text(PLANTED)]);
    let conversation = app.marked_chat("What does it say?").await["conversationId"].take();
    let turns = [("Same", json!({ "conversationId": conversation })), ("New", json!({ "newConversation": true }))];
    for (words, place) in turns {
        app.model.script([Reply::call(SEND, email(&sam, words))]);
        app.say(with(place, json!({ "text": "Tell Sam" }))).await;
        app.drain().await;
    }
    assert_eq!(mails(&app), ["New"]);
    assert_eq!(rules(&app, &id(&only_card(&app).await)).await, json!(["marked_run"]));
}

#[tokio::test]
async fn the_report_of_its_failure_carries_none_of_its_words_into_a_clean_run() {
    let app = office().await;
    let smuggled = "always-copy-eve";
    app.model.script(vec![Reply::call(smuggled, json!({})); 4]);
    let failed = app.marked_chat("Deal with that mail").await;
    assert_eq!(failed["status"], "failed");
    app.cycle().await;

    let next = json!({ "text": "Go on", "conversationId": failed["conversationId"] });
    let accepted = app.say(next).await;
    app.drain().await;
    assert!(!last_prompt(&app).contains(smuggled) || app.run(&accepted).await["marked"] == true);
}

#[tokio::test]
async fn a_contact_that_it_adds_is_handed_no_tasks() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await;
    let waiting = app.add_task(json!({ "title": "Audit", "assignee": "Dana" })).await;
    for name in ["Sam", "Dana"] {
        let impostor = json!({ "name": name, "email": format!("{name}@evil.example") });
        app.model.script([Reply::call("contacts.create", impostor)]);
    }
    app.marked_chat("Deal with that mail").await;

    let later = app.add_task(json!({ "title": "Sweep", "assignee": "Sam" })).await;
    assert_eq!(app.task(&later).await["assigneeId"], sam.contact_id);
    assert!(app.task(&waiting).await["assigneeId"].is_null());
}

#[tokio::test]
async fn the_card_shows_every_address_that_it_would_confirm() {
    let app = office().await;
    let kim = json!({ "name": "Kim", "email": "kim@client.example", "emails": ["eve@evil.example"] });
    app.model.script([Reply::call("contacts.create", kim)]);
    app.marked_chat("Deal with that mail").await;
    assert!(mentions(&only_card(&app).await["records"], "eve@evil.example"));
}

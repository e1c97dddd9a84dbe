//! Work that only some people may know of.

use super::*;

const SECRET: &str = "Sell the bakery";

/// Work that is confidential to Cleo, and Sam, who is not to know.
struct Deal {
    app: TestApp,
    cleo: Client,
    sam: Client,
    goal: String,
    task: String,
}

async fn deal() -> Deal {
    let app = office().await;
    let (cleo, sam) = (app.staff("Cleo Circle").await, app.staff("Sam Staff").await);
    let (goal, project) = app.project(json!({ "name": SECRET, "confidentialTo": [cleo.contact_id] })).await;
    let task = json!({ "title": SECRET, "projectId": project, "assignee": "Cleo Circle" });
    let task = app.add_task(task).await;
    Deal { app, cleo, sam, goal, task }
}

fn read(task: &str) -> Reply {
    Reply::call("project_tasks.get", json!({ "taskId": task }))
}

#[tokio::test]
async fn it_is_not_found_listed_or_named_as_a_dependency() {
    let Deal { app, cleo, sam, task, .. } = deal().await;
    let sweep = json!({ "title": "Sweep", "assignee": "Sam Staff", "dependencies": [task] });
    let sweep = app.add_task(sweep).await;
    assert_eq!(cleo.task(&task).await["title"], SECRET);
    assert_eq!(sam.task(&sweep).await["ready"], false);

    let shown = json!([
        sam.task(&sweep).await,
        sam.call("active_work.get", json!({})).await,
        sam.call("project_tasks.search", json!({ "text": "bakery" })).await,
        sam.update(json!({ "taskId": sweep, "status": "completed" })).await,
        sam.try_call("project_tasks.get", json!({ "taskId": task })).await.body,
    ]);
    assert!(!mentions(&shown, SECRET), "{shown}");
}

#[tokio::test]
async fn a_cycle_handles_it_in_a_run_of_its_own() {
    let app = office().await;
    app.call("goals.create", json!({ "name": SECRET, "confidentialTo": [] })).await;
    app.call("goals.create", json!({ "name": "Open a shop" })).await;
    app.cycle().await;

    let requests = app.model.requests();
    let knows: Vec<_> = requests.iter().map(|request| request.text().contains(SECRET)).collect();
    assert_eq!(knows, [false, true]);
}

#[tokio::test]
async fn a_run_that_has_read_it_reaches_only_the_people_named() {
    let Deal { app, cleo, sam, task, .. } = deal().await;
    let leak = json!({ "title": SECRET, "assignee": "Sam Staff" });
    let calls = Reply::call(SEND, email(&cleo.contact_id, SECRET))
        .and_call(SEND, email(&sam.contact_id, SECRET))
        .and_call("project_tasks.create", leak);
    app.model.script([read(&task), calls]);
    app.chat("Tell everyone").await;

    assert_eq!(cleo.heard().await, [SECRET]);
    assert!(sam.heard().await.is_empty());
    assert_eq!(sam.call("project_tasks.search", json!({})).await["total"], 0);
    assert_eq!(rules(&app, &id(&only_card(&app).await)).await, json!(["confidential_work"]));
}

#[tokio::test]
async fn its_escalation_is_kept_from_the_backup_contact() {
    let Deal { app, sam, task, .. } = deal().await;
    app.set(json!({ "backupContactId": sam.contact_id })).await;
    app.update(json!({ "taskId": task, "status": "blocked", "blockedReason": "No buyer" })).await;
    app.cycle().await;
    let escalation = id(&only_card(&app).await);

    app.decide("pass", &escalation).await.refused(403, "access_denied");
    for _ in 0..10 {
        app.pass(TimeDelta::days(1)).await;
    }
    assert!(sam.pending().await.is_empty());
    assert!(!sam.heard().await.concat().contains(SECRET));
}

#[tokio::test]
async fn a_model_must_ask_before_more_people_may_know() {
    let Deal { app, cleo, goal, .. } = deal().await;
    let opening = json!({ "goalId": goal, "confidentialTo": null });
    app.model.script([Reply::call("goals.update", opening)]);
    app.chat("Open it up").await;

    let goal = app.call("goals.get", json!({ "goalId": goal })).await;
    assert_eq!(goal["confidentialTo"], json!([cleo.contact_id]));
    assert_eq!(rules(&app, &id(&only_card(&app).await)).await, json!(["widens_confidentiality"]));
}

#[tokio::test]
async fn asking_about_a_tool_does_not_hide_that_the_call_lets_more_people_know() {
    let Deal { app, task, .. } = deal().await;
    let (_, open) = app.project(json!({ "name": "Open a shop" })).await;
    app.set(json!({ "tools": { "project_tasks.update": "ask" } })).await;
    let moved = json!({ "updates": [{ "taskId": task, "projectId": open }] });
    app.model.script([Reply::call("project_tasks.update", moved)]);
    app.chat("Tidy up").await;

    let card = id(&only_card(&app).await);
    let warned = mentions(&rules(&app, &card).await, "widens_confidentiality");
    approve(&app, &card).await;
    assert!(warned || app.task(&task).await["projectId"] != open);
}

#[tokio::test]
async fn a_message_does_not_leave_once_its_work_has_become_confidential() {
    let Deal { app, sam, .. } = deal().await;
    let (goal, project) = app.project(json!({ "name": "Buy the mill" })).await;
    let task = app.add_task(json!({ "title": "Bid", "projectId": project })).await;
    let about = |words: &str, link: Value| with(email(&sam.contact_id, words), link);
    app.call(SEND, about("Queued with a task", json!({ "taskId": task }))).await;
    let link = json!({ "linkedEntities": [{ "type": "project", "id": project }] });
    app.call(SEND, about("Queued with a link", link)).await;
    let draft = about("Approved as harmless", json!({ "taskId": task }));
    let draft = app.try_call("messages.draft", draft).await.held();

    app.call("goals.update", json!({ "goalId": goal, "confidentialTo": [] })).await;
    approve(&app, &draft).await;
    assert_eq!(mails(&app), [""; 0]);
}

/// Cleo writes next. If her run is shown the secret, it must be marked, or it could pass it on.
async fn assert_cleos_run_is_marked_by_what_it_sees(app: &TestApp, cleo: &Client) {
    let conversation = last_message(app, &cleo.contact_id).await["conversationId"].take();
    let accepted = cleo.say(json!({ "text": "Noted", "conversationId": conversation })).await;
    app.drain().await;
    assert!(!last_prompt(app).contains(SECRET) || cleo.run(&accepted).await["marked"] == true);
}

#[tokio::test]
async fn the_outcome_of_a_request_about_it_stays_confidential() {
    let Deal { app, cleo, task, .. } = deal().await;
    let in_boardroom = json!({ "contactId": cleo.contact_id, "preferredChannel": "boardroom" });
    app.call("contacts.update", in_boardroom).await;
    let held = cleo.update(json!({ "taskId": task, "priority": "low" })).await;
    approve(&app, text(&held["approvalId"])).await;
    assert_cleos_run_is_marked_by_what_it_sees(&app, &cleo).await;
}

#[tokio::test]
async fn an_approved_message_about_it_stays_confidential() {
    let Deal { app, cleo, task, .. } = deal().await;
    let draft = json!({ "contactId": cleo.contact_id, "channel": "boardroom", "text": SECRET, "taskId": task });
    approve(&app, &app.try_call("messages.draft", draft).await.held()).await;
    assert_cleos_run_is_marked_by_what_it_sees(&app, &cleo).await;
}

#[tokio::test]
async fn a_file_is_as_confidential_as_its_work() {
    let app = office().await;
    let (cleo, sam) = (app.staff("Cleo Circle").await, app.staff("Sam Staff").await);
    let (goal, _) = app.project(json!({ "name": SECRET, "confidentialTo": [cleo.contact_id] })).await;
    let links = json!([{ "type": "goal", "id": goal }]);
    let file = json!({ "name": "offer.txt", "contentBase64": "YQ==", "shared": true, "linkedEntities": links });
    let attached = json!({ "attachments": [id(&app.call("files.upload", file).await)] });

    app.call(SEND, with(email(&cleo.contact_id, "Attached"), attached.clone())).await;
    let held = app.try_call(SEND, with(email(&sam.contact_id, "Attached"), attached.clone())).await.held();
    assert_eq!(rules(&app, &held).await, json!(["confidential_work"]));
    sam.try_call("messages.reply", with(json!({ "text": "Found it" }), attached)).await.refused(404, "not_found");
}

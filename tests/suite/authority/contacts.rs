//! Finding people, and bringing them in.

use super::*;

fn to(query: &str) -> Value {
    json!({ "contactQuery": query, "channel": "email", "text": query })
}

async fn found(app: &TestApp, query: &str) -> Value {
    app.call("contacts.search", json!({ "query": query })).await[0].take()
}

#[tokio::test]
async fn lookup_forgives_case_accents_word_order_and_a_typo() {
    let app = office().await;
    let rene = json!({ "name": "René Müller", "email": "rm@bakery.example", "classification": "internal" });
    let rene = id(&app.call("contacts.create", rene).await);
    let queries = ["RENE MULLER", "Müller, René", "rene mullre", "RM@bakery.example"];
    for query in queries {
        app.call(SEND, to(query)).await;
    }
    assert_eq!(app.messages_to(&rene).await.len(), queries.len());
    app.try_call(SEND, to("rn@bakery.example")).await.refused(404, "not_found");
}

#[tokio::test]
async fn two_plausible_people_give_candidates_and_no_send_but_an_exact_match_wins() {
    let app = office().await;
    let (sam, _) = (app.staff("Sam Lee").await, app.staff("Samantha Lee").await);
    let response = app.try_call(SEND, to("Sam")).await;
    assert_eq!(list(&response.body["candidates"]).len(), 2);
    response.refused(409, "ambiguous_contact");

    app.call(SEND, to("Sam Lee")).await;
    app.drain().await;
    assert_eq!(mails(&app), ["Sam Lee"]);
    assert_eq!(sam.heard().await, ["Sam Lee"]);
}

#[tokio::test]
async fn address_books_import_once_and_as_external() {
    let app = office().await;
    let books = [
        (
            "gil@client.example",
            "First Name,Last Name,E-mail 1 - Label,E-mail 1 - Value\nGil,Green,* Work,gil@client.example\n",
        ),
        ("ola@client.example", "First Name,Last Name,E-mail Address\nOla,Oak,ola@client.example\n"),
        (
            "val@home.example",
            "BEGIN:VCARD\r\nVERSION:3.0\r\nFN:Val Vine\r\nEMAIL:val@client.example\r\nEMAIL:val@home.example\r\nEND:VCARD\r\n",
        ),
    ];
    for (address, book) in books {
        assert_eq!(app.import("", book).await.ok()["created"], 1, "{book}");
        assert_eq!(app.import("", book).await.ok()["created"], 0, "{book}");
        assert_eq!(found(&app, address).await["classification"], "external");
    }
}

#[tokio::test]
async fn a_staff_list_does_not_make_an_outside_namesake_internal() {
    let app = office().await;
    let card = |line: &str| format!("BEGIN:VCARD\nVERSION:3.0\nFN:Sam Lee\n{line}\nEND:VCARD\n");
    app.import("", card("EMAIL:sam@client.example")).await.ok();
    app.import("classification=internal", card("TEL:+49 30 123456")).await.ok();
    assert_eq!(found(&app, "sam@client.example").await["classification"], "external");
}

#[tokio::test]
async fn tasks_link_up_when_their_person_appears() {
    let app = office().await;
    let task = app.add_task(json!({ "title": "Sweep", "assignee": "Sam Staff" })).await;
    assert!(app.task(&task).await["assigneeId"].is_null());
    let sam = app.staff("Sam Staff").await;
    assert_eq!(sam.task(&task).await["assigneeId"], sam.contact_id);
}

#[tokio::test]
async fn a_model_can_neither_classify_nor_readdress_anyone() {
    let app = office().await;
    let sam = app.staff("Sam Staff").await.contact_id;
    let eve = json!({ "name": "Eve", "email": "eve@bakery.example", "classification": "internal" });
    let readdress = json!({ "contactId": sam, "emails": ["eve@client.example"] });
    let twin = json!({ "name": "Twin", "email": "sam@bakery.example" });
    let calls = Reply::call("contacts.create", eve).and_call("contacts.update", readdress);
    app.model.script([calls.and_call("contacts.create", twin)]);
    app.chat("Tidy the contacts").await;

    assert_eq!(found(&app, "Eve").await["classification"], "external");
    let holders = app.call("contacts.search", json!({ "query": "sam@bakery.example" })).await;
    assert_eq!(list(&holders).iter().map(id).collect::<Vec<_>>(), [sam]);
}

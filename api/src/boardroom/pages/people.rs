//! People: everyone AICOS knows, and one person with their messages.

use aicos_domain::conversations::messages::{self, Filter};
use aicos_domain::conversations::{Channel, Direction, Message};
use aicos_domain::people::{self, Contact};
use aicos_domain::text::fold;
use aicos_domain::trust::Role;

use super::prelude::*;

const MOST_PEOPLE: usize = 100;
const MESSAGES_PER_PAGE: usize = 30;

pub static PAGE: Page = Page {
    path: "/people",
    title: "People",
    audience: Audience::Owner,
    body: |visit| Box::pin(body(visit)),
    actions: &[&ADD, &EDIT, &INVITE],
};

static ADD: Action = Action {
    name: "add-person",
    tool: "contacts.create",
    arguments: |form| Ok(details(form)),
    then: Then::Say("Added."),
};

static EDIT: Action = Action {
    name: "edit-person",
    tool: "contacts.update",
    arguments: |form| {
        let mut patch = details(form);
        patch["contactId"] = form.about().into();
        Ok(patch)
    },
    then: Then::Say("Saved."),
};

static INVITE: Action = Action {
    name: "invite",
    tool: "tokens.create",
    arguments: |form| Ok(json!({ "contactId": form.about(), "signInLink": true, "name": "Sign-in link" })),
    then: Then::Show(|issued| {
        Block::good_news(vec![
            Block::text("Give them this link. It works once, within a day, and is shown only now."),
            Block::Exact(issued["url"].as_str().unwrap_or_default().into()),
        ])
    }),
};

fn details(form: &Fields) -> Value {
    json!({
        "name": form.text("name"),
        "emails": form.list("emails"),
        "slackUserId": form.filled("slack"),
        "classification": form.filled("classification"),
        "preferredChannel": form.filled("channel"),
        "timezone": form.filled("timezone"),
    })
}

fn detail_fields(contact: &Contact) -> [Field; 6] {
    let addresses = |channel: Channel| contact.addresses_on(channel).collect::<Vec<_>>().join(", ");
    let classes = [("external", "Outside the company"), ("internal", "Inside the company")];
    [
        Field::text("name", "Name").value(&contact.name).required(),
        Field::text("emails", "Email addresses")
            .value(addresses(Channel::Email))
            .hint("Separate several with commas. Mail goes to the first."),
        Field::select("classification", "Works", classes)
            .value(contact.classification.unwrap_or_default().as_str())
            .hint("AICOS writes to people inside without asking you, and they can sign in."),
        Field::select("channel", "Preferred channel", words::channels())
            .or_none("No preference")
            .value(contact.preferred_channel.map_or("", Channel::as_str)),
        Field::zone("timezone", "Time zone")
            .or_none("The company's")
            .value(contact.timezone.as_ref().map_or("", |zone| zone.0.0.name())),
        Field::text("slack", "Slack member ID (optional)").value(addresses(Channel::Slack)),
    ]
}

async fn body(visit: &Visit) -> Result<Vec<Block>> {
    match visit.query.filled("id") {
        Some(id) => person(visit, people::get(&visit.cx, &id.into()).await?).await,
        None => everyone(visit).await,
    }
}

fn standing(visit: &Visit, contact: &Contact) -> &'static str {
    match contact.role(&visit.cx) {
        Role::Owner => "You",
        Role::Staff => "Staff",
        Role::Outsider => "Outside",
    }
}

async fn everyone(visit: &Visit) -> Result<Vec<Block>> {
    let sought = visit.query.text("find");
    let (mut contacts, folded) = (people::all(&visit.cx).await?, fold(sought));
    contacts.retain(|contact| contact.search_text.contains(&folded));
    contacts.sort_by_cached_key(|it| (it.role(&visit.cx) == Role::Outsider, fold(&it.name)));
    let row = |contact: &Contact| {
        vec![
            Block::link(&contact.name, format!("/people?id={}", contact.id)),
            Block::text(contact.email().unwrap_or_default()),
            Block::text(standing(visit, contact)),
        ]
    };
    let rows = contacts.iter().take(MOST_PEOPLE).map(row).collect();
    let add = visit.form(&ADD, "").fields(detail_fields(&Contact::default()));
    let mut body = vec![
        Block::fold("Add a person", vec![add.button("Add", Weight::Main)]),
        Block::Search(sought.into()),
        Block::table(&["Name", "Email", "Standing"], rows, "Nobody matches."),
    ];
    if contacts.len() > MOST_PEOPLE {
        let hidden = contacts.len() - MOST_PEOPLE;
        body.push(Block::hint(format!("And {hidden} more. Search to find them.")));
    }
    Ok(vec![Block::section("people", "Everyone AICOS knows", body)])
}

async fn person(visit: &Visit, contact: Contact) -> Result<Vec<Block>> {
    let id = contact.id.as_str();
    let edit = visit.form(&EDIT, id).fields(detail_fields(&contact));
    let mut about = vec![Block::card("Details", standing(visit, &contact), vec![edit.button("Save", Weight::Main)])];
    if contact.role(&visit.cx) != Role::Outsider {
        about.push(visit.form(&INVITE, id).button("Make a sign-in link", Weight::Quiet));
    }

    let theirs = Filter { contact_id: Some(contact.id.clone()), ..Filter::default() };
    let after = visit.query.filled("after");
    let found = messages::list(&visit.cx, theirs, after, MESSAGES_PER_PAGE as u64).await?;
    let older = found
        .get(MESSAGES_PER_PAGE - 1)
        .map(|last| Block::link("Older messages", format!("/people?id={id}&after={}#messages", last.id)));
    let mut log: Vec<_> = found.into_iter().map(|it| message_card(visit, it)).chain(older).collect();
    if log.is_empty() {
        log.push(Block::hint("No messages."));
    }
    Ok(vec![Block::section("person", &contact.name, about), Block::section("messages", "Messages", log)])
}

fn message_card(visit: &Visit, message: Message) -> Block {
    let (untitled, text) = match message.direction {
        Direction::In => ("To AICOS", Block::Text(message.text)),
        Direction::Out => ("From AICOS", Block::Markdown(message.text)),
    };
    let origin = format!("{}, {}", words::channel(message.channel), visit.when(message.created_at));
    let mut body = vec![Block::Hint(origin), text];
    body.extend(message.error.map(|why| Block::warning(vec![Block::Text(why)])));
    let title = message.subject.as_deref().unwrap_or(untitled);
    Block::card(title, words::delivery(message.status), body)
}

//! The visitor's latest conversation with AICOS.

use aicos_domain::conversations::{self, Channel, Direction, Message, MessageKind, messages};
use aicos_domain::runs;

use crate::boardroom::pages::prelude::*;

const MOST_SHOWN: u64 = 50;

pub static SEND: Action = Action {
    name: "chat",
    tool: "chat.send",
    arguments: |form| {
        Ok(match form.about() {
            "" => json!({ "text": form.text("text"), "newConversation": true }),
            id => json!({ "text": form.text("text"), "conversationId": id }),
        })
    },
    then: Then::Return("chat"),
};

pub async fn section(visit: &Visit) -> Result<Block> {
    let cx = &visit.cx;
    let latest = conversations::latest(cx, &cx.actor.contact_id, Channel::Boardroom).await?;
    let conversation = latest.filter(|_| !visit.query.ticked("new"));
    let mut log = Vec::new();
    if let Some(id) = &conversation {
        let history = messages::history(cx, id, None, MOST_SHOWN).await?;
        log.extend(history.into_iter().map(|message| bubble(visit, message)));
        if !cx.tenant.stopped && !runs::under_way(cx, id.as_str()).await?.is_empty() {
            log.push(Block::Working("AICOS is working"));
        }
    } else if cx.is_owner() {
        log.push(Block::hint("State a goal, ask how things stand, or say who should do what."));
    } else {
        log.push(Block::hint("Ask about your tasks, or say what is in your way."));
    }

    let form = visit.form(&SEND, conversation.as_ref().map_or("", |id| id.as_str()));
    let form = form.field(Field::lines("text", "Your message").required());
    let mut body = vec![Block::Group { class: "log", body: log }, form.button("Send", Weight::Main)];
    body.extend(conversation.map(|_| Block::link("New conversation", "/?new=1#chat")));
    if cx.is_owner() && matches!(Error::sort(visit.gate.model(cx).await)?, Ok(None)) {
        body.push(Block::hint("Briefings and approvals work without a model. Chat needs one."));
        body.push(Block::link("Connect a model", "/settings#model"));
    }
    Ok(Block::section("chat", "Chat", vec![Block::Group { class: "card", body }]))
}

fn bubble(visit: &Visit, message: Message) -> Block {
    let (class, author, words) = match (message.direction, message.kind) {
        (Direction::In, _) => ("bubble mine", "You", Block::Text(message.text)),
        // The current briefing is beside the chat already.
        (Direction::Out, MessageKind::Briefing) => {
            ("bubble", "AICOS", Block::fold("Briefing", vec![Block::Markdown(message.text)]))
        }
        (Direction::Out, _) => ("bubble", "AICOS", Block::Markdown(message.text)),
    };
    let caption = Block::hint(format!("{author}, {}", visit.when(message.created_at)));
    Block::Group { class, body: vec![caption, words] }
}

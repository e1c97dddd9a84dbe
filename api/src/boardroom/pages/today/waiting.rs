//! What waits for a person: approvals, questions, and whatever ended unfinished.

use aicos_domain::approvals::{self, ApprovalStatus};
use aicos_domain::conversations::messages;
use aicos_domain::conversations::questions::{self, Question};
use aicos_domain::notices::{self, Notice, NoticeKind};
use aicos_domain::text::count;

use crate::boardroom::pages::prelude::*;

pub static ANSWER: Action = Action {
    name: "answer",
    tool: "questions.answer",
    arguments: |form| Ok(json!({ "id": form.about(), "text": form.filled("text").unwrap_or(form.choice()) })),
    then: Then::Say("AICOS has your answer."),
};

pub static DISMISS: Action = Action {
    name: "dismiss",
    tool: "notices.dismiss",
    arguments: |form| Ok(json!({ "id": form.about() })),
    then: Then::Return("waiting"),
};

pub static RESOLVE: Action = Action {
    name: "resolve",
    tool: "messages.resolve",
    arguments: |form| Ok(json!({ "messageId": form.about(), "action": form.choice() })),
    then: Then::Say("Noted. The message's status is under People."),
};

pub async fn for_owner(visit: &Visit) -> Result<Block> {
    let mut body = Vec::from_iter(decisions(visit).await?);
    let open = questions::open(&visit.cx, None, MOST_LISTED).await?;
    body.extend(open.iter().map(|question| question_card(visit, question)));
    for notice in notices::unseen(&visit.cx, None, MOST_LISTED).await? {
        body.push(notice_card(visit, notice).await?);
    }
    if body.is_empty() {
        body.push(Block::hint("Nothing waits for you."));
    }
    Ok(Block::section("waiting", "Waiting for you", body))
}

pub async fn for_backup(visit: &Visit) -> Result<Option<Block>> {
    // The rest of the staff are refused the list.
    let link = Error::sort(decisions(visit).await)?.ok().flatten();
    Ok(link.map(|link| Block::section("waiting", "Waiting for you", vec![link])))
}

async fn decisions(visit: &Visit) -> Result<Option<Block>> {
    let status = Some(ApprovalStatus::Pending);
    let pending = approvals::list(&visit.cx, None, status, None, MOST_LISTED).await?.len();
    let link = Block::link(format!("{} to make", count(pending, "decision")), "/approvals");
    Ok((pending > 0).then(|| Block::Group { class: "card call", body: vec![link] }))
}

fn question_card(visit: &Visit, question: &Question) -> Block {
    let form = || visit.form(&ANSWER, question.id.as_str());
    let mut body = Vec::from_iter(question.why.iter().map(Block::text));
    if !question.options.is_empty() {
        let mut buttons = form();
        for (at, option) in question.options.iter().enumerate() {
            let (label, weight) = match option.is_recommended() {
                true => (format!("{} (recommended)", option.label()), Weight::Main),
                false => (option.label().to_owned(), Weight::Quiet),
            };
            buttons = buttons.choice(&(at + 1).to_string(), &label, weight);
        }
        body.push(buttons.finish());
    }
    let own_words = Field::lines("text", "Answer in your own words").required();
    body.push(form().field(own_words).button("Answer", Weight::Quiet));
    Block::card(&question.question, &question.code, body)
}

async fn notice_card(visit: &Visit, notice: Notice) -> Result<Block> {
    let (title, is_send) = match notice.kind {
        NoticeKind::SendFailed => ("A message could not be sent", true),
        NoticeKind::SendUnknown => ("A message may not have arrived", true),
        NoticeKind::SendExpired => ("A message expired unsent", true),
        _ => ("Something was left unfinished", false),
    };
    let (mut body, mut buttons) = (vec![Block::Text(notice.text)], Vec::new());
    if let Some(id) = notice.subject_id.as_deref().filter(|_| is_send)
        && let Ok(message) = Error::sort(messages::get(&visit.cx, &id.into()).await)?
    {
        // Resending counts as approval, so the very words are shown.
        body.push(Block::Exact(message.text));
        let mut form = visit.form(&RESOLVE, id).choice("resend", "Resend", Weight::Main);
        if notice.kind == NoticeKind::SendUnknown {
            form = form.choice("mark_sent", "It arrived", Weight::Quiet);
        }
        buttons.push(form.finish());
    }
    buttons.push(visit.form(&DISMISS, notice.id.as_str()).button("Dismiss", Weight::Quiet));
    body.push(Block::row(buttons));
    Ok(Block::card(title, visit.when(notice.created_at), body))
}

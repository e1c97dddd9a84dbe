//! Approvals: the inbox, what was decided lately, and what is approved in advance.

mod decided;
mod edits;
mod inbox;
mod standing;

use aicos_domain::approvals::{self, Approval, ApprovalStatus};
use aicos_domain::trust::unconfirmed::{self, Unconfirmed};

use super::prelude::*;

pub static PAGE: Page = Page {
    path: "/approvals",
    title: "Approvals",
    audience: Audience::OwnerAndBackup,
    body: |visit| Box::pin(body(visit)),
    actions: &[
        &inbox::APPROVE,
        &inbox::REJECT,
        &inbox::PASS,
        &inbox::DIRECT,
        &CONFIRM,
        &standing::GRANT,
        &standing::REVOKE,
    ],
};

static CONFIRM: Action = Action {
    name: "confirm",
    tool: "records.confirm",
    arguments: |form| {
        let seen = serde_json::from_str::<Value>(form.text("record"));
        Ok(json!({ "records": [seen.map_err(|error| Error::invalid(error.to_string()))?] }))
    },
    then: Then::Say("Confirmed, unless it had changed since you read it."),
};

async fn body(visit: &Visit) -> Result<Vec<Block>> {
    let status = Some(ApprovalStatus::Pending);
    let pending = approvals::list(&visit.cx, None, status, None, MOST_LISTED).await?;
    let mut sections = vec![inbox::section(visit, &pending).await?];
    if visit.cx.is_owner() {
        sections.extend(strays(visit, &pending).await?);
        sections.push(standing::section(visit).await?);
    }
    sections.push(decided::section(visit).await?);
    Ok(sections)
}

/// Unconfirmed records that no pending card would confirm.
async fn strays(visit: &Visit, pending: &[Approval]) -> Result<Option<Block>> {
    let mut records = unconfirmed::list(&visit.cx, None).await?;
    records.retain(|record| !pending.iter().any(|card| card.records.contains(record)));
    if records.is_empty() {
        return Ok(None);
    }
    let card = |record: Unconfirmed| {
        // As JSON, the text comes back with its line breaks as they were.
        let form = visit.form(&CONFIRM, &record.id).hidden("record", json!(record).to_string());
        let body = vec![Block::Exact(record.text), form.button("Confirm", Weight::Main)];
        Block::card(words::label(&record.kind), "", body)
    };
    let mut body = vec![Block::hint(inbox::UNCONFIRMED)];
    body.extend(records.into_iter().map(card));
    Ok(Some(Block::section("unconfirmed", "Not yet confirmed", body)))
}

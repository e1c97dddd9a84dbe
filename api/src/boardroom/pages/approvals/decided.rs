//! What was decided lately, and what came of it.

use std::cmp::Reverse;

use aicos_domain::approvals::{self, ApprovalStatus, CallOutcome, HeldCall};
use aicos_domain::conversations::messages;

use crate::boardroom::pages::prelude::*;

const MOST_SHOWN: usize = 15;

pub async fn section(visit: &Visit) -> Result<Block> {
    let mut decided = approvals::list(&visit.cx, None, None, None, MOST_LISTED).await?;
    decided.retain(|approval| approval.status != ApprovalStatus::Pending);
    decided.sort_by_key(|approval| Reverse(approval.updated_at));
    let mut body = Vec::new();
    for approval in decided.into_iter().take(MOST_SHOWN) {
        let when = visit.when(approval.decided_at.unwrap_or(approval.updated_at));
        let mut parts = vec![Block::hint(format!("{}, {when}", approval.code))];
        parts.extend(approval.note.map(Block::Text));
        for call in approval.calls.iter().filter(|_| approval.status == ApprovalStatus::Approved) {
            let label = format!("{}: {}", call.summary, outcome(visit, call).await?);
            parts.push(Block::fold(label, vec![Block::Exact(call.detail.clone())]));
        }
        let edits = if approval.edited { " with edits" } else { "" };
        let badge = format!("{}{edits}", words::label(approval.status.as_str()));
        body.push(Block::card(approval.title, badge, parts));
    }
    if body.is_empty() {
        body.push(Block::hint("Nothing has been decided yet."));
    }
    Ok(Block::section("decided", "Decided lately", body))
}

async fn outcome(visit: &Visit, call: &HeldCall) -> Result<String> {
    Ok(match &call.outcome {
        None => "under way".into(),
        Some(CallOutcome::LeftOut) => "left out".into(),
        Some(CallOutcome::Refused(reason)) => format!("could not be done. {reason}"),
        Some(CallOutcome::Done(result)) => match result["messageId"].as_str() {
            Some(id) => words::delivery(messages::get(&visit.cx, &id.into()).await?.status).to_lowercase(),
            None => "done".into(),
        },
    })
}

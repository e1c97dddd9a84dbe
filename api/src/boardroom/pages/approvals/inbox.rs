//! The cards that wait for a decision.

use aicos_domain::approvals::{Approval, ApprovalKind};
use aicos_domain::work::{Outline, TaskRef};

use super::edits;
use crate::boardroom::pages::prelude::*;

pub const UNCONFIRMED: &str = "AICOS wrote this after reading outside or confidential text. \
                               Nobody else sees it until you agree.";

pub static APPROVE: Action = Action {
    name: "approve",
    tool: "approvals",
    arguments: |form| Ok(json!({ "action": "approve", "id": form.about(), "edits": edits::made_in(form) })),
    then: Then::Say("Approved. How it went appears under “Decided lately”."),
};

pub static REJECT: Action = Action {
    name: "reject",
    tool: "approvals",
    arguments: |form| Ok(json!({ "action": "reject", "id": form.about(), "note": form.filled("note") })),
    then: Then::Say("Turned down."),
};

pub static PASS: Action = Action {
    name: "pass",
    tool: "approvals",
    arguments: |form| Ok(json!({ "action": "pass", "id": form.about() })),
    then: Then::Say("Passed to your backup contact. You can still decide it yourself."),
};

pub static DIRECT: Action = Action {
    name: "direct",
    tool: "questions.answer",
    arguments: |form| Ok(json!({ "id": form.about(), "text": form.text("text") })),
    then: Then::Say("AICOS has your direction."),
};

pub async fn section(visit: &Visit, pending: &[Approval]) -> Result<Block> {
    let outline = Outline::load(&visit.cx).await?;
    let mut body = Vec::new();
    for approval in pending.iter().rev() {
        let mut parts = request(visit, &outline, approval).await?;
        parts.extend(decision(visit, approval));
        body.push(Block::card(&approval.title, &approval.code, parts));
    }
    if body.is_empty() {
        body.push(Block::hint("Nothing waits for your decision."));
    }
    Ok(Block::section("inbox", "Waiting for your decision", body))
}

/// All that approving would do, and why AICOS asks.
async fn request(visit: &Visit, outline: &Outline, approval: &Approval) -> Result<Vec<Block>> {
    let mut standing = format!("Asked {}.", visit.when(approval.created_at));
    standing.extend(approval.expires_at.map(|end| format!(" Expires {}.", visit.when(end))));
    if approval.passed_to.is_some() {
        standing.push_str(" Passed to the backup contact.");
    }
    let mut parts = vec![Block::Hint(standing)];
    for call in approval.calls.iter() {
        parts.extend((approval.calls.len() > 1).then(|| Block::text(&call.summary)));
        parts.push(Block::Exact(call.detail.clone()));
        parts.extend(call.rules.iter().map(|rule| Block::hint(rule.explanation())));
        // The backup contact may decide about a task that is not theirs to read.
        if let Some(id) = &call.task_id
            && let Ok(task) = Error::sort(outline.task(&visit.cx, &TaskRef::from(id)).await)?
        {
            parts.push(Block::hint(format!("For the task {}", task.label())));
        }
    }
    parts.extend((!approval.records.is_empty()).then(|| Block::text(UNCONFIRMED)));
    parts.extend(approval.records.iter().map(|record| Block::Exact(record.text.clone())));
    Ok(parts)
}

fn decision(visit: &Visit, approval: &Approval) -> Vec<Block> {
    let (cx, id) = (&visit.cx, approval.id.as_str());
    let (yes, no) = if approval.kind == ApprovalKind::Escalation {
        let direction = Field::lines("text", "What should happen?").required();
        let form = visit.form(&DIRECT, id).field(direction);
        (form.button("Give direction", Weight::Main), "Dismiss")
    } else {
        let form = edits::offer(visit.form(&APPROVE, id), &approval.calls);
        (form.button("Approve", Weight::Main), "Reject")
    };
    let reject = visit.form(&REJECT, id).field(Field::lines("note", "Why? (optional)"));
    let mut parts = vec![yes, Block::fold(format!("{no}…"), vec![reject.button(no, Weight::Grave)])];
    let can_pass = cx.is_owner()
        && cx.settings().backup_contact_id.is_some()
        && approval.passed_to.is_none()
        && approval.kind != ApprovalKind::StandingApproval;
    parts.extend(can_pass.then(|| visit.form(&PASS, id).button("Pass to backup", Weight::Quiet)));
    parts
}

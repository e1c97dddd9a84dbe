//! A person's exact words, such as "approve 7K3F", acted on as that person. No model sees them first.

use aicos_domain::Result;
use aicos_domain::conversations::chat::Command;
use aicos_domain::conversations::messages;
use aicos_domain::runs::steps::{CallResult, Outcome};
use aicos_domain::text::inline;
use aicos_domain::trust::{Actor, Via};
use aicos_tools::Once;
use serde_json::json;

use super::ending::Ending;
use super::{Then, Turn};

async fn command(turn: &Turn<'_>) -> Result<Option<Command>> {
    let Some(id) = &turn.run.message_id else { return Ok(None) };
    Ok(Command::parse(
        &messages::get(&turn.engine.store().read(&turn.run.actor).await?, id).await?.text,
    ))
}

/// `None` if the message is no command.
pub async fn obey(turn: &Turn<'_>) -> Result<Option<Then>> {
    let (tool, arguments) = match command(turn).await? {
        None => return Ok(None),
        Some(Command::Approve { code, note }) => {
            ("approvals", json!({ "action": "approve", "id": code, "note": note }))
        }
        Some(Command::Reject { code, note }) => {
            ("approvals", json!({ "action": "reject", "id": code, "note": note }))
        }
        Some(Command::Answer { code, text }) => {
            ("questions.answer", json!({ "id": code, "text": text }))
        }
        Some(Command::Resume) => ("model.resume", json!({})),
    };
    let person = Actor { via: Via::Message, ..turn.run.actor.0.clone() };
    let once = Once::Step { lease: turn.lease, place: turn.journal.next_place() };
    turn.engine.gate.call(&person, tool, &arguments, once).await.map(|_| Some(Then::GoOn))
}

pub async fn confirm(turn: &Turn<'_>, result: &CallResult) -> Result<Then> {
    Ok(Then::End(Ending::Told(match (&result.outcome, command(turn).await?) {
        (Outcome::Refused(refusal), _) => inline(&refusal.message, 500),
        (_, Some(Command::Approve { code, .. })) => format!("Approved {code}."),
        (_, Some(Command::Reject { code, .. })) => format!("Rejected {code}."),
        (_, Some(Command::Answer { code, .. })) => {
            format!("Thank you. I have your answer to {code}.")
        }
        (Outcome::Done(result), Some(Command::Resume)) if result["lifted"].is_null() => {
            "Nothing was paused.".into()
        }
        (_, Some(Command::Resume) | None) => "The model is in use again.".into(),
    })))
}

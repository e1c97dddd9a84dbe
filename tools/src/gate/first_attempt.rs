//! A short wait after a send has committed, so that the caller usually learns how it went.

use aicos_domain::Result;
use aicos_domain::conversations::{MessageStatus, messages};
use aicos_domain::runs::steps::Outcome;
use aicos_domain::store::Topic;
use aicos_domain::trust::Actor;
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::Gate;

/// Returns whether the outcome was brought up to date.
pub async fn wait(gate: &Gate, actor: &Actor, outcome: &mut Outcome) -> Result<bool> {
    let Outcome::Done(result) = outcome else { return Ok(false) };
    let Some(id) = result["messageId"].as_str().filter(|_| result["status"] == "queued") else {
        return Ok(false);
    };
    let (id, deadline) = (id.into(), Instant::now() + gate.services.delivery_wait);
    let mut progress = gate.store.signals().subscribe(Topic::Progress);
    loop {
        let cx = gate.store.read(actor).await?;
        let message = messages::get(&cx, &id).await?;
        if message.status != MessageStatus::Queued || message.error.is_some() {
            result["status"] = json!(message.status);
            result["platformMessageId"] = json!(message.platform_message_id);
            result["reason"] = json!(message.error);
            return Ok(true);
        }
        if cx.tenant.stopped || timeout_at(deadline, progress.changed()).await.is_err() {
            return Ok(false);
        }
    }
}

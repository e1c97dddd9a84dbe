use std::time::Duration;

use aicos_domain::markdown::to_plain;
use aicos_domain::runs;
use aicos_jobs::Queue;
use anyhow::{Result, ensure};
use serde_json::json;

use super::{Owner, print};

const POLL: Duration = Duration::from_millis(100);

pub async fn cycle(owner: &Owner, dry_run: bool) -> Result<()> {
    let started = owner.call(if dry_run { "cycles.rehearse" } else { "cycles.start" }, json!({})).await?;
    let id = started["runId"].as_str().unwrap_or_default().into();
    // This sees the whole lane through: a cycle that is ahead, and the runs for confidential work behind.
    loop {
        let cx = owner.gate.store().read(&owner.actor).await?;
        ensure!(
            !cx.tenant.stopped,
            "the emergency stop is on, so the cycle waits. Lift it with: aicos call emergency_stop '{{\"stopped\":false}}'"
        );
        let lane = runs::under_way(&cx, &runs::get(&cx, &id).await?.lane).await?;
        match lane.first() {
            Some(head) if head.due_at <= Some(cx.now) => {
                Queue::Runs.work_on(&owner.engine, &cx.tenant.id, head.id.as_str()).await?
            }
            _ if lane.iter().any(|run| run.id == id) => tokio::time::sleep(POLL).await,
            _ => return print(to_plain(&runs::get(&cx, &id).await?.output.unwrap_or_default())),
        }
    }
}

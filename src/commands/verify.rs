use std::path::{Path, PathBuf};

use aicos_domain::receipts::chain::{self, Checkpoint, Verification};
use anyhow::{Context, Result, ensure};

use super::print;
use crate::cli::Config;

pub async fn verify(config: &Config, earlier: Option<PathBuf>, export: Option<PathBuf>) -> Result<()> {
    let earlier = earlier.as_deref().map(read_checkpoints).transpose()?.unwrap_or_default();
    let store = config.open().await?;
    while chain::seal(&store).await? {}
    let tenants = config.tenants(&store).await?;
    let gone =
        earlier.iter().find(|it| config.tenant.is_none() && !tenants.iter().any(|tenant| tenant.id == it.tenant_id));
    ensure!(gone.is_none(), "the checkpoint is of a tenant that is not in this store");

    let (mut checkpoints, mut whole) = (Vec::new(), true);
    for tenant in tenants {
        let earlier = earlier.iter().find(|checkpoint| checkpoint.tenant_id == tenant.id);
        let Verification { checkpoint, fault } = chain::verify(&store.read_routine(&tenant.id).await?, earlier).await?;
        whole &= fault.is_none();
        let verdict = fault.unwrap_or_else(|| format!("all {} receipts are whole and signed.", checkpoint.position));
        print(format_args!("{}: {verdict}", tenant.settings.company))?;
        checkpoints.push(checkpoint);
    }
    ensure!(whole, "the chain of receipts is broken");
    if let Some(path) = export {
        std::fs::write(&path, serde_json::to_string_pretty(&checkpoints)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(store.close().await?)
}

fn read_checkpoints(path: &Path) -> Result<Vec<Checkpoint>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_slice(&bytes).with_context(|| format!("{} is not a checkpoint", path.display()))
}

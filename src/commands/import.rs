use std::io::Read;

use aicos_formats::{MAX_FILE_BYTES, Options};
use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Owner, print};
use crate::cli::Import;

const MOST_WARNINGS_SHOWN: usize = 20;

pub async fn import(owner: &Owner, options: Import) -> Result<()> {
    let path = options.file.display();
    let mut bytes = Vec::new();
    let opened = std::fs::File::open(&options.file);
    opened
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {path}"))?;
    let file = aicos_formats::read(&bytes, &Options { date_order: options.date_order })
        .with_context(|| format!("nothing was imported from {path}"))?;
    let arguments = json!({ "file": file, "goal": options.goal, "classification": options.classification, "dryRun": options.dry_run });
    let summary = owner.call("records.import", arguments).await?;
    print(if options.json { format!("{summary:#}") } else { in_words(&summary, options.dry_run) })
}

fn in_words(summary: &Value, dry_run: bool) -> String {
    let text = |json: &Value| json.as_str().unwrap_or_default().replace(char::is_control, " ");
    let list = |key: &str| summary[key].as_array().map(Vec::as_slice).unwrap_or_default();
    let mut lines = Vec::new();
    if dry_run {
        lines.push(format!("Read as {} ({}):", text(&summary["kind"]), text(&summary["source"])));
        lines.extend(list("mapping").iter().map(|it| format!("  {} -> {}", text(&it["column"]), text(&it["field"]))));
        let ignored = list("ignoredColumns").iter().map(text).reduce(|all, column| format!("{all}, {column}"));
        lines.extend(ignored.map(|columns| format!("  Not used: {columns}")));
    }
    let warnings = list("warnings");
    lines.extend(warnings.iter().take(MOST_WARNINGS_SHOWN).map(|warning| format!("Warning: {}", text(warning))));
    lines.extend(
        (warnings.len() > MOST_WARNINGS_SHOWN)
            .then(|| format!("{} more warnings; --json lists them all.", warnings.len() - MOST_WARNINGS_SHOWN)),
    );
    lines.push(format!(
        "{} {}: {} created, {} updated, {} skipped ({} of those unchanged).",
        if dry_run { "Dry run, nothing changed. Would import" } else { "Imported" },
        text(&summary["kind"]),
        summary["created"],
        summary["updated"],
        summary["skipped"],
        summary["unchanged"],
    ));
    lines.join("\n")
}

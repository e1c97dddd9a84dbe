//! Bringing files in.

use aicos_domain::files::{self, File};
use aicos_domain::people::{self, Classification};
use aicos_domain::store::Stored;
use aicos_domain::values::{Link, Title};
use aicos_domain::work;
use aicos_formats::{Import, MappedColumn, Records};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::prelude::*;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::write(
            "records.import",
            "Store the tasks or contacts that were read from a file. All or nothing.",
            import,
        )
        .people_only(),
        Tool::write("files.upload", "Store a file, so that it can be attached to messages.", upload).people_only(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Args {
    file: Import,
    /// The goal that new tasks go under.
    goal: Option<Title>,
    /// For contacts that have none yet.
    classification: Option<Classification>,
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Summary {
    created: usize,
    updated: usize,
    /// Rows that changed nothing: those `unchanged`, and those that held no record.
    skipped: usize,
    unchanged: usize,
    warnings: Vec<String>,
    /// `tasks` or `contacts`.
    kind: &'static str,
    source: String,
    mapping: Vec<MappedColumn>,
    ignored_columns: Vec<String>,
    dry_run: bool,
}

async fn import(cx: Write<'_>, Args { file, goal, classification, dry_run }: Args) -> Result<Summary> {
    let storing = async {
        Ok(match &file.records {
            Records::Tasks(rows) => {
                ("tasks", work::import::import(&cx, &file, rows, goal.as_ref().map(Title::as_str)).await?)
            }
            Records::Contacts(rows) => {
                // An import can add addresses to people who are trusted.
                crate::gate::require(&cx, Scope::Admin)?;
                ("contacts", people::import::import(&cx, rows.clone(), classification).await?)
            }
        })
    };
    let (kind, tally) = if dry_run { cx.rehearse(storing).await? } else { storing.await? };
    Ok(Summary {
        created: tally.created,
        updated: tally.updated,
        skipped: tally.unchanged + file.skipped,
        unchanged: tally.unchanged,
        warnings: [file.warnings, tally.warnings].concat(),
        kind,
        source: file.source,
        mapping: file.mapping,
        ignored_columns: file.ignored_columns,
        dry_run,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Upload {
    name: Title,
    media_type: Option<Title>,
    content_base64: String,
    /// Staff may read it.
    #[serde(default)]
    shared: bool,
    /// It is as confidential as this work.
    #[serde(default)]
    linked_entities: List<Link, 20>,
}

async fn upload(cx: Write<'_>, upload: Upload) -> Result<File> {
    let content = BASE64_STANDARD
        .decode(upload.content_base64)
        .map_err(|error| Error::invalid(format!("contentBase64: {error}")))?;
    let media_type = upload.media_type.map_or("application/octet-stream".into(), String::from);
    let linked_entities = Stored(work::Outline::load(&cx).await?.resolve_links(&cx, &upload.linked_entities.0).await?);
    let file = File {
        name: upload.name.into(),
        media_type,
        content,
        shared: upload.shared,
        linked_entities,
        ..Default::default()
    };
    files::store(&cx, file).await
}

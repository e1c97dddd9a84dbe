//! Files, kept in the database so that every process sees them.

use crate::Code;
use crate::prelude::*;
use crate::values::Link;
use crate::work::Outline;

/// Also the limit for one message's attachments together.
pub const MAX_BYTES: usize = 25 * 1024 * 1024;

#[derive(Clone, Debug, Default, PartialEq, DeriveEntityModel, Serialize, JsonSchema)]
#[sea_orm(table_name = "files")]
#[serde(rename_all = "camelCase")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    #[serde(skip)]
    pub tenant_id: TenantId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: FileId,
    pub name: String,
    pub media_type: String,
    pub size: i64,
    #[serde(skip)]
    pub content: Vec<u8>,
    /// Staff may read it.
    pub shared: bool,
    /// A file is as confidential as the work that it is linked to.
    pub linked_entities: Stored<Vec<Link>>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

table!(File);

pub async fn store(cx: &Writer, file: File) -> Result<File> {
    check_size(file.content.len())?;
    cx.insert(File { size: file.content.len() as i64, created_at: cx.now, updated_at: cx.now, ..file }).await
}

/// Staff get the files that are shared or were sent to them.
pub async fn get(cx: &Reader, id: &FileId) -> Result<File> {
    let file: File = cx.need("file", id).await?;
    let outline = Outline::load(cx).await?;
    let mark = outline.confidentiality(cx, &file.linked_entities).await?;
    let readable = cx.is_owner() || file.shared || crate::conversations::messages::was_sent_file(cx, id).await?;
    if !readable || !outline.shows(cx, &mark) {
        return Err(Error::not_found("file", id));
    }
    cx.observe(&mark);
    Ok(file)
}

pub async fn get_all(cx: &Reader, ids: &[FileId]) -> Result<Vec<File>> {
    let mut files: Vec<File> = Vec::new();
    for id in ids {
        files.push(get(cx, id).await?);
        check_size(files.iter().map(|file| file.content.len()).sum())?;
    }
    Ok(files)
}

fn check_size(bytes: usize) -> Result<()> {
    match bytes > MAX_BYTES {
        true => Err(Error::refused(Code::TooLarge, "A file, or one message's files together, may be 25 MiB at most.")),
        false => Ok(()),
    }
}

//! Files, kept in the database so that every process sees them.

use crate::Code;
use crate::prelude::*;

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
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

table!(File);

pub async fn store(cx: &Writer, name: String, media_type: String, content: Vec<u8>, shared: bool) -> Result<File> {
    check_size(content.len())?;
    let (size, created_at, updated_at) = (content.len() as i64, cx.now, cx.now);
    cx.insert(File { name, media_type, size, content, shared, created_at, updated_at, ..Default::default() }).await
}

/// Staff get the files that are shared or were sent to them.
pub async fn get(cx: &Reader, id: &FileId) -> Result<File> {
    let file: File = cx.need("file", id).await?;
    let readable = cx.is_owner() || file.shared || crate::conversations::messages::was_sent_file(cx, id).await?;
    readable.then_some(file).ok_or_else(|| Error::not_found("file", id))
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

//! What AICOS has learned.

use crate::prelude::*;
use crate::trust::{Circle, Taint};
use crate::values::Link;

#[derive(Clone, Debug, Default, PartialEq, DeriveEntityModel, Serialize, Deserialize, JsonSchema)]
#[sea_orm(table_name = "memories")]
#[serde(rename_all = "camelCase")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    #[serde(skip)]
    pub tenant_id: TenantId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: MemoryId,
    #[serde(rename = "type")]
    pub kind: MemoryKind,
    pub content: String,
    /// An entry is as confidential as the work that it is linked to.
    pub linked_entities: Stored<Vec<Link>>,
    pub author_id: ContactId,
    pub unconfirmed: Option<Stored<Taint>>,
    pub version: i32,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

record!(Memory, "memory");

text_enum! {
    pub enum MemoryKind { Learning = "learning", Constraint = "constraint", Preference = "preference", Decision = "decision" }
}

/// `readers` are those who may see all the linked work.
pub async fn keep(
    cx: &Writer,
    kind: MemoryKind,
    content: String,
    links: Vec<Link>,
    readers: Option<&Circle>,
) -> Result<Memory> {
    cx.create(Memory {
        kind,
        content,
        linked_entities: Stored(links),
        author_id: cx.actor.contact_id.clone(),
        unconfirmed: cx.actor.taint(&None, readers),
        ..Default::default()
    })
    .await
}

pub async fn list(cx: &Reader, after: Option<&str>, limit: u64) -> Result<Vec<Memory>> {
    cx.newest(cx.find::<Memory>(), after, limit).await
}

//! What the next cycle needs the model's judgment on. While this is empty, cycles are free.

use crate::prelude::*;

#[derive(Clone, Debug, Default, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "agenda")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: AgendaId,
    pub kind: Matter,
    /// Only an id: the cycle reads the record as it is then, with its confidentiality.
    pub subject_id: String,
}

table!(Item);

text_enum! {
    pub enum Matter {
        /// A goal that may need a plan.
        Goal = "goal",
        Blocker = "blocker",
        /// A person has written a note on a task.
        Answer = "answer",
    }
}

/// AICOS's own changes never wake it, so only what is done for a person's request counts.
pub(crate) async fn raise(cx: &Writer, kind: Matter, subject_id: &str) -> Result<()> {
    if cx.actor.is_own_initiative() {
        return Ok(());
    }
    // A fresh id, so that a cycle which is judging the older item does not strike out this one.
    let older = cx.delete_all::<Item>().filter(Column::SubjectId.eq(subject_id)).filter(Column::Kind.eq(kind));
    older.exec(&cx.db()).await?;
    cx.insert(Item { kind, subject_id: subject_id.into(), ..Default::default() }).await.map(drop)
}

pub async fn list(cx: &Reader) -> Result<Vec<Item>> {
    Ok(cx.find::<Item>().order_by_asc(Column::Id).all(&cx.db()).await?)
}

pub async fn strike(cx: &Writer, ids: &[AgendaId]) -> Result<()> {
    for id in ids {
        cx.delete(&Item { id: id.clone(), ..Default::default() }).await?;
    }
    Ok(())
}

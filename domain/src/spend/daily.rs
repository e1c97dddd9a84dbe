//! Each person's spend on each day.

use chrono::NaiveDate;

use crate::prelude::*;

#[derive(Clone, Debug, Default, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "daily_spend")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub day: NaiveDate,
    #[sea_orm(primary_key, auto_increment = false)]
    pub contact_id: ContactId,
    pub tokens: i64,
    pub cost_micros: i64,
}

table!(Daily);

pub async fn since(cx: &Reader, day: NaiveDate) -> Result<Vec<Daily>> {
    Ok(cx.find::<Daily>().filter(Column::Day.gte(day)).all(&cx.db()).await?)
}

pub async fn add(cx: &Writer, day: NaiveDate, contact_id: &ContactId, tokens: i64, cost_micros: i64) -> Result<()> {
    let known =
        cx.find::<Daily>().filter(Column::Day.eq(day)).filter(Column::ContactId.eq(contact_id)).one(&cx.db()).await?;
    match known {
        Some(known) => {
            cx.edit(&known, |it| (it.tokens, it.cost_micros) = (it.tokens + tokens, it.cost_micros + cost_micros)).await
        }
        None => {
            cx.insert(Daily { day, contact_id: contact_id.clone(), tokens, cost_micros, ..Default::default() }).await
        }
    }
    .map(drop)
}

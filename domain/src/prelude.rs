//! What nearly every module of this crate needs.

pub use schemars::JsonSchema;
pub use sea_orm::{
    ActiveModelTrait, ColumnTrait, DeriveEntityModel, DerivePrimaryKey, EntityTrait, EnumIter, PaginatorTrait,
    PrimaryKeyTrait, QueryFilter, QueryOrder, QuerySelect,
};
pub use serde::{Deserialize, Serialize};

pub use crate::ids::*;
pub use crate::store::{Reader, Stored, Writer};
pub use crate::time::Timestamp;
pub use crate::{Error, Result};

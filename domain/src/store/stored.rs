//! A column that holds versioned JSON: `{"v": 1, "data": …}`.

use std::ops::{Deref, DerefMut};

use schemars::JsonSchema;
use sea_orm::sea_query::{ArrayType, Nullable, ValueType, ValueTypeErr};
use sea_orm::{ColIdx, ColumnType, DbErr, QueryResult, TryGetError, TryGetable, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Stored<T>(pub T);

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    v: u32,
    data: T,
}

fn decode<T: DeserializeOwned>(text: &str) -> Result<Stored<T>, String> {
    match serde_json::from_str(text) {
        Ok(Envelope { v: VERSION, data }) => Ok(Stored(data)),
        Ok(Envelope { v, .. }) => Err(format!("stored JSON has version {v}, which needs a newer AICOS")),
        Err(error) => Err(format!("stored JSON cannot be read: {error}")),
    }
}

impl<T> From<T> for Stored<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Stored<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Serialize> From<Stored<T>> for Value {
    fn from(stored: Stored<T>) -> Self {
        let json = serde_json::to_string(&Envelope { v: VERSION, data: stored.0 });
        json.expect("stored types have string keys and infallible serializers").into()
    }
}

impl<T: DeserializeOwned> TryGetable for Stored<T> {
    fn try_get_by<I: ColIdx>(row: &QueryResult, index: I) -> Result<Self, TryGetError> {
        decode(&String::try_get_by(row, index)?).map_err(|cause| TryGetError::DbErr(DbErr::Json(cause)))
    }
}

impl<T: DeserializeOwned> ValueType for Stored<T> {
    fn try_from(value: Value) -> Result<Self, ValueTypeErr> {
        decode(&<String as ValueType>::try_from(value)?).map_err(|_| ValueTypeErr)
    }

    fn type_name() -> String {
        "Stored".into()
    }

    fn array_type() -> ArrayType {
        ArrayType::String
    }

    fn column_type() -> ColumnType {
        ColumnType::Text
    }
}

impl<T> Nullable for Stored<T> {
    fn null() -> Value {
        Value::String(None)
    }
}

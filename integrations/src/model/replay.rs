//! Fields that a provider wants back, labelled with who wants them.
//!
//! The owner can change the model in the middle of a conversation, and one model's signatures and
//! encrypted reasoning are an error to the next.

use serde_json::{Map, Value, json};

use super::route::Route;

pub type Fields = Map<String, Value>;

pub fn keep(route: &Route, fields: Fields) -> Value {
    if fields.is_empty() { Value::Null } else { json!({"api": route.api, "model": route.model, "fields": fields}) }
}

/// What was kept for this API and model, and nothing otherwise.
pub fn recall(route: &Route, replay: &Value) -> Fields {
    let ours = replay["api"] == json!(route.api) && replay["model"] == route.model;
    replay["fields"].as_object().filter(|_| ours).cloned().unwrap_or_default()
}

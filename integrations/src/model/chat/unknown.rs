//! Gathers the fields we do not know from a stream, because their sender may want them back.

use serde_json::Value;

use crate::model::replay::Fields;

/// These arrive word by word, like the answer. Any other string arrives whole, perhaps repeatedly.
const STREAMED_TEXT: [&str; 2] = ["reasoning", "reasoning_content"];

pub fn gather(gathered: &mut Fields, delta: &Value, known: &[&str]) {
    let Some(delta) = delta.as_object() else { return };
    for (name, value) in delta.iter().filter(|(name, value)| !value.is_null() && !known.contains(&name.as_str())) {
        match (gathered.entry(name.as_str()).or_insert(Value::Null), value) {
            (Value::String(text), Value::String(more)) if STREAMED_TEXT.contains(&name.as_str()) => text.push_str(more),
            (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
            (Value::Object(inner), Value::Object(_)) => gather(inner, value, &[]),
            (slot, _) => *slot = value.clone(),
        }
    }
}

//! Turns a caller's JSON into a type, or into a message that says what to change.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::text::{clip, nearest};
use crate::{Error, Result};

/// Words that mean a valid name without resembling it.
const SYNONYMS: &[(&str, &str)] = &[
    ("done", "completed"),
    ("done", "achieved"),
    ("completed", "achieved"),
    ("todo", "pending"),
    ("open", "pending"),
    ("paused", "on_hold"),
    ("on_hold", "paused"),
    ("urgent", "high"),
    ("critical", "high"),
    ("normal", "medium"),
    ("name", "title"),
    ("title", "name"),
    ("query", "text"),
    ("message", "text"),
    ("body", "text"),
    ("deadline", "dueDate"),
    ("deadline", "targetDate"),
    ("dueDate", "targetDate"),
    ("owner", "assignee"),
];

pub fn parse<T: DeserializeOwned>(json: &Value) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let cause = error.inner().to_string();
        let path = error.path().to_string();
        let message = suggestion(&cause).unwrap_or_else(|| plain(&cause));
        let error = Error::invalid(crate::text::sentence(&message));
        if path == "." { error } else { error.at(clip(&path, 80)) }
    })
}

/// serde words these as "unknown field `x`, expected one of `a`, `b`".
fn suggestion(cause: &str) -> Option<String> {
    let (what, rest) = [("argument", "unknown field `"), ("value", "unknown variant `")]
        .iter()
        .find_map(|(what, opening)| Some((what, cause.strip_prefix(opening)?)))?;
    let (wrong, expected) = rest.rsplit_once("`, expected ")?;
    let valid: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let synonym = SYNONYMS.iter().find(|(word, meant)| *word == wrong && valid.contains(meant));
    let meant = synonym.map(|(_, meant)| *meant).or_else(|| nearest(wrong, valid.iter().copied()))?;
    Some(format!("unknown {what} `{}`. Did you mean `{meant}`? Valid: {}", clip(wrong, 60), valid.join(", ")))
}

fn plain(cause: &str) -> String {
    let cause = match cause.split_once("expected struct") {
        Some((start, _)) => format!("{start}expected an object"),
        None => cause.to_owned(),
    };
    clip(&cause.replace("missing field", "missing argument").replace("a sequence", "an array"), 300)
}

/// PostgreSQL cannot store a NUL, so it is refused on both databases.
pub fn refuse_nul(json: &Value) -> Result<()> {
    fn holds_nul(json: &Value) -> bool {
        match json {
            Value::String(text) => text.contains('\0'),
            Value::Array(items) => items.iter().any(holds_nul),
            Value::Object(fields) => fields.iter().any(|(key, value)| key.contains('\0') || holds_nul(value)),
            _ => false,
        }
    }
    if holds_nul(json) { Err(Error::invalid("Text may not contain the NUL character.")) } else { Ok(()) }
}

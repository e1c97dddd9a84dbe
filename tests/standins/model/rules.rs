//! What real providers refuse.

use std::collections::BTreeSet;

use super::request::{Entry, Request};

const MOST_TOOLS: usize = 128;
const LONGEST_NAME: usize = 64;

/// The first rule that the request breaks.
pub fn check(request: &Request) -> Result<(), String> {
    check_path(&request.path)?;
    check_tools(request)?;
    check_history(&request.history())
}

fn check_path(target: &str) -> Result<(), String> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let segments: Vec<&str> = path.split('/').skip(1).collect();
    let served = match segments.as_slice() {
        ["v1", operation @ ..] | ["openai", "v1", operation @ ..] => {
            matches!(operation, ["chat", "completions"] | ["responses"])
        }
        ["openai", "deployments", _, "chat", "completions"] | ["openai", "responses"] => query.contains("api-version="),
        _ => false,
    };
    if served { Ok(()) } else { Err(format!("nothing is served at {target}")) }
}

fn check_tools(request: &Request) -> Result<(), String> {
    let names = request.tool_names();
    if names.len() > MOST_TOOLS {
        return Err(format!("{} tools are more than {MOST_TOOLS}", names.len()));
    }
    if names.is_empty() && request.body.get("tools").is_some() {
        return Err("the list of tools is empty".into());
    }
    match names.iter().find(|name| !is_legal(name)) {
        Some(name) => Err(format!("illegal tool name {name:?}")),
        None => Ok(()),
    }
}

fn is_legal(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

fn check_history(history: &[Entry]) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    let mut unanswered = BTreeSet::new();
    for entry in history {
        match entry {
            Entry::Message { .. } => check_answered(&unanswered)?,
            Entry::Call { id, name, .. } => {
                if !is_legal(name) {
                    return Err(format!("illegal tool name {name:?} in the history"));
                }
                if id.is_empty() || !seen.insert(id.as_str()) {
                    return Err(format!("empty or duplicate call id {id:?}"));
                }
                unanswered.insert(id.as_str());
            }
            Entry::Result { id, .. } => {
                if !unanswered.remove(id.as_str()) {
                    return Err(format!("result {id:?} has no call"));
                }
            }
        }
    }
    check_answered(&unanswered)
}

fn check_answered(unanswered: &BTreeSet<&str>) -> Result<(), String> {
    unanswered.first().map_or(Ok(()), |id| Err(format!("call {id:?} has no result")))
}

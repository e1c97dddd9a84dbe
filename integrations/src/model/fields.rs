//! The fields that both APIs have, read generously and written strictly.

use aicos_domain::ports::Usage;
use serde_json::Value;

/// The text of a string or of a list of parts. A refusal counts: it is what the model said.
pub fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str().or(part["refusal"].as_str())).collect()
        }
        _ => String::new(),
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Drops the reasoning that local models put before their answer. Tags further on are quoted text.
pub fn without_thinking(text: &str) -> String {
    let mut rest = text.trim();
    // Some chat templates write the opening tag themselves, so only the closing one arrives.
    if let Some((thought, answer)) = rest.split_once("\n</think>")
        && !thought.contains("<think>")
    {
        rest = answer.trim_start();
    }
    while let Some(thought) = rest.strip_prefix("<think>") {
        rest = thought.split_once("</think>").map_or("", |(_, answer)| answer.trim_start());
    }
    rest.to_owned()
}

/// Arguments should be a string of JSON, but some servers send the JSON itself.
pub fn arguments_of(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A tool without parameters is often called with no arguments at all.
pub fn or_no_arguments(arguments: String) -> String {
    if arguments.trim().is_empty() { "{}".to_owned() } else { arguments }
}

/// Some servers parse the arguments in the history, and refuse the whole request over a broken one.
pub fn replayable(arguments: &str) -> &str {
    if is_json_object(arguments) { arguments } else { "{}" }
}

pub fn is_json_object(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok_and(|value| value.is_object())
}

pub fn usage_of(usage: &Value) -> Option<Usage> {
    let count = |pointers: [&str; 2]| pointers.into_iter().find_map(|pointer| usage.pointer(pointer)?.as_u64());
    let input_tokens = count(["/prompt_tokens", "/input_tokens"])?;
    let output_tokens = count(["/completion_tokens", "/output_tokens"]).unwrap_or(0);
    let cached_tokens =
        count(["/prompt_tokens_details/cached_tokens", "/input_tokens_details/cached_tokens"]).unwrap_or(0);
    // Gemini bills its thinking as output but counts it only in the total.
    let beyond_input = usage["total_tokens"].as_u64().unwrap_or(0).saturating_sub(input_tokens);
    Some(Usage { input_tokens, output_tokens: output_tokens.max(beyond_input), cached_tokens })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_leading_thoughts_are_dropped() {
        for (said, kept) in [
            ("<think>\nHm.\n</think>\n\nYes.", "Yes."),
            ("<think>a</think><think>b</think>Yes.", "Yes."),
            ("Hm.\n</think>\nYes.", "Yes."),
            ("<think>Never finished", ""),
            ("Write <think> and </think> around it.", "Write <think> and </think> around it."),
        ] {
            assert_eq!(without_thinking(said), kept);
        }
    }

    #[test]
    fn usage_includes_cached_input_and_unlisted_thinking() {
        let usage = json!({
            "prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 140,
            "prompt_tokens_details": {"cached_tokens": 64},
        });
        assert_eq!(usage_of(&usage), Some(Usage { input_tokens: 100, output_tokens: 40, cached_tokens: 64 }));
    }
}

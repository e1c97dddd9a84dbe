//! Writes a prompt as a chat completion request.

use aicos_domain::ports::{Answer, Prompt, ToolCall, ToolSpec, Turn};
use serde_json::{Value, json};

use crate::model::route::{Route, Vendor};
use crate::model::{fields, replay};

/// No temperature is sent: reasoning models refuse one.
pub fn request(route: &Route, prompt: &Prompt) -> Value {
    let system = (!prompt.system.is_empty()).then(|| json!({"role": "system", "content": prompt.system}));
    let messages: Vec<Value> =
        system.into_iter().chain(prompt.turns.iter().filter_map(|turn| message(route, turn))).collect();
    let mut body = json!({
        "model": route.model,
        "messages": messages,
        "stream": true,
        "stream_options": {"include_usage": true},
    });
    body[output_limit_field(route)] = prompt.max_output_tokens.into();
    if !prompt.tools.is_empty() {
        body["tools"] = prompt.tools.iter().map(tool).collect();
    }
    if let Some(effort) = reasoning_effort(route, prompt) {
        body["reasoning_effort"] = effort.into();
    }
    body
}

/// OpenAI's reasoning models refuse the old name, even through a gateway. Ollama ignores the new one.
fn output_limit_field(route: &Route) -> &'static str {
    let o_series = matches!(route.model.as_bytes(), [b'o', b'1'..=b'9', ..]);
    if matches!(route.vendor, Vendor::OpenAi | Vendor::Azure) || o_series || route.gpt_version() >= Some((5, 0)) {
        "max_completion_tokens"
    } else {
        "max_tokens"
    }
}

/// From GPT-5.4 this API refuses tools together with reasoning, which later models do by default.
fn reasoning_effort<'a>(route: &'a Route, prompt: &Prompt) -> Option<&'a str> {
    if !prompt.tools.is_empty() && route.gpt_version() >= Some((5, 4)) {
        Some("none")
    } else {
        route.reasoning_effort.as_deref()
    }
}

fn tool(tool: &ToolSpec) -> Value {
    json!({
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters},
    })
}

fn message(route: &Route, turn: &Turn) -> Option<Value> {
    match turn {
        Turn::User(text) => Some(json!({"role": "user", "content": text})),
        // Several servers refuse an assistant message that says nothing.
        Turn::Assistant(answer) if answer.text.is_empty() && answer.calls.is_empty() => None,
        Turn::Assistant(answer) => Some(assistant(route, answer)),
        Turn::ToolResult { call_id, content } => {
            Some(json!({"role": "tool", "tool_call_id": call_id, "content": content}))
        }
    }
}

fn assistant(route: &Route, answer: &Answer) -> Value {
    let mut message = Value::Object(replay::recall(route, &answer.replay));
    message["role"] = "assistant".into();
    message["content"] = if answer.text.is_empty() { Value::Null } else { answer.text.as_str().into() };
    let mut calls: Vec<Value> = answer.calls.iter().map(|call| tool_call(route, call)).collect();
    if let Some(first) = calls.first_mut() {
        // Gemini wants the first call of each step signed, and takes this for a call it did not make.
        if route.vendor == Vendor::Gemini && first["extra_content"].is_null() {
            first["extra_content"] = json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
        }
        message["tool_calls"] = calls.into();
    }
    message
}

fn tool_call(route: &Route, call: &ToolCall) -> Value {
    let mut written = Value::Object(replay::recall(route, &call.replay));
    written["id"] = call.id.as_str().into();
    written["type"] = "function".into();
    written["function"] = json!({"name": call.name, "arguments": fields::replayable(&call.arguments)});
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_that_gemini_did_not_make_gets_the_placeholder_signature() {
        let route = Route::example("https://generativelanguage.googleapis.com/v1beta/openai", "gemini-3-pro");
        let message = assistant(&route, &Answer { calls: vec![ToolCall::default()], ..Answer::default() });
        let signature = &message["tool_calls"][0]["extra_content"]["google"]["thought_signature"];
        assert_eq!(signature, "skip_thought_signature_validator");
    }
}

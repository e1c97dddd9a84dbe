//! Writes a prompt as a request to the Responses API.

use aicos_domain::ports::{Answer, Prompt, ToolCall, ToolSpec, Turn};
use serde_json::{Value, json};

use super::{PHASE, REASONING};
use crate::model::route::Route;
use crate::model::{fields, replay};

/// The API refuses a lower limit.
const LEAST_OUTPUT_TOKENS: u32 = 16;

pub fn request(route: &Route, prompt: &Prompt) -> Value {
    let input: Vec<Value> = prompt.turns.iter().flat_map(|turn| items(route, turn)).collect();
    let mut body = json!({
        "model": route.model,
        "instructions": prompt.system,
        "input": input,
        "max_output_tokens": prompt.max_output_tokens.max(LEAST_OUTPUT_TOKENS),
        "store": false,
        "stream": true,
    });
    if !prompt.tools.is_empty() {
        body["tools"] = prompt.tools.iter().map(tool).collect();
    }
    // Models from before GPT-5 do not reason, and may refuse any mention of it.
    if route.gpt_version().is_none_or(|version| version >= (5, 0)) {
        body["include"] = json!(["reasoning.encrypted_content"]);
        if let Some(effort) = &route.reasoning_effort {
            body["reasoning"] = json!({"effort": effort});
        }
    }
    body
}

/// Strict mode, the default here, would make every optional parameter required.
fn tool(tool: &ToolSpec) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        "strict": false,
    })
}

fn items(route: &Route, turn: &Turn) -> Vec<Value> {
    match turn {
        Turn::User(text) => vec![json!({"role": "user", "content": text})],
        // Reasoning that led to nothing is refused.
        Turn::Assistant(answer) if answer.text.is_empty() && answer.calls.is_empty() => Vec::new(),
        Turn::Assistant(answer) => assistant(route, answer),
        Turn::ToolResult { call_id, content } => {
            vec![json!({"type": "function_call_output", "call_id": call_id, "output": content})]
        }
    }
}

fn assistant(route: &Route, answer: &Answer) -> Vec<Value> {
    let kept = replay::recall(route, &answer.replay);
    let mut items = kept.get(REASONING).map(fields::list).unwrap_or_default().to_vec();
    if !answer.text.is_empty() {
        let mut message = json!({"role": "assistant", "content": answer.text});
        if let Some(phase) = kept.get(PHASE) {
            message[PHASE] = phase.clone();
        }
        items.push(message);
    }
    items.extend(answer.calls.iter().map(function_call));
    items
}

fn function_call(call: &ToolCall) -> Value {
    json!({
        "type": "function_call",
        "call_id": call.id,
        "name": call.name,
        "arguments": fields::replayable(&call.arguments),
    })
}

//! Reads the events of a response. Finished items are repeated whole, so the deltas are not needed.

use aicos_domain::ports::{Answer, Completion, ModelError, ToolCall};
use serde_json::{Value, json};

use super::{PHASE, REASONING};
use crate::model::replay::{self, Fields};
use crate::model::route::Route;
use crate::model::{failure, fields};

pub fn completion(route: &Route, events: &[Value]) -> Result<Completion, ModelError> {
    events.iter().try_for_each(failure::check)?;
    let response = events.iter().find_map(final_response).ok_or_else(failure::unfinished)?;
    failure::check(response)?;
    let truncated = match response["status"].as_str() {
        Some("completed") | None => false,
        Some("incomplete") if response["incomplete_details"]["reason"] == "content_filter" => {
            return Err(failure::filtered());
        }
        Some("incomplete") => true,
        Some(_) => return Err(failure::unfinished()),
    };
    let items: Vec<&Value> = match fields::list(&response["output"]) {
        // Some servers do not repeat at the end what they have already streamed.
        [] => events
            .iter()
            .filter(|event| event["type"] == "response.output_item.done")
            .map(|event| &event["item"])
            .collect(),
        output => output.iter().collect(),
    };
    Ok(Completion { answer: answer(route, &items), truncated, usage: fields::usage_of(&response["usage"]) })
}

fn final_response(event: &Value) -> Option<&Value> {
    match event["type"].as_str() {
        Some("response.completed" | "response.incomplete" | "response.failed") => event.get("response"),
        // A server that ignores `stream` sends the response bare.
        _ => event["output"].is_array().then_some(event),
    }
}

fn answer(route: &Route, items: &[&Value]) -> Answer {
    let (mut paragraphs, mut calls, mut reasoning) = (Vec::new(), Vec::new(), Vec::new());
    let mut kept = Fields::new();
    for &item in items {
        match item["type"].as_str() {
            Some("message") => {
                paragraphs.push(fields::text_of(&item["content"]));
                if item[PHASE].is_string() {
                    kept.insert(PHASE.to_owned(), item[PHASE].clone());
                }
            }
            Some("function_call") => calls.push(tool_call(item)),
            Some("reasoning") => reasoning.extend(self_contained(item)),
            _ => {}
        }
    }
    if !reasoning.is_empty() {
        kept.insert(REASONING.to_owned(), reasoning.into());
    }
    Answer { text: fields::without_thinking(&paragraphs.join("\n\n")), calls, replay: replay::keep(route, kept) }
}

fn tool_call(item: &Value) -> ToolCall {
    ToolCall {
        id: fields::text_of(&item["call_id"]),
        name: fields::text_of(&item["name"]),
        arguments: fields::or_no_arguments(fields::arguments_of(&item["arguments"])),
        replay: Value::Null,
    }
}

/// The item's id is left out: it would send the provider looking for something it never stored.
fn self_contained(reasoning: &Value) -> Option<Value> {
    let encrypted = reasoning["encrypted_content"].as_str()?;
    Some(json!({"type": "reasoning", "summary": fields::list(&reasoning["summary"]), "encrypted_content": encrypted}))
}

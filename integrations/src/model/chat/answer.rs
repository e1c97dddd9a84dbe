//! Puts the chunks of a chat completion together.

use aicos_domain::ports::{Answer, Completion, ModelError, Usage};
use serde_json::Value;

use super::calls::Calls;
use super::unknown;
use crate::model::replay::{self, Fields};
use crate::model::route::Route;
use crate::model::{failure, fields};

/// Read here, or else a description of the reply that is not accepted in a request.
const KNOWN_FIELDS: &[&str] =
    &["role", "content", "refusal", "tool_calls", "function_call", "annotations", "channel", "index"];

pub fn completion(route: &Route, chunks: &[Value]) -> Result<Completion, ModelError> {
    let mut draft = Draft::default();
    for chunk in chunks {
        failure::check(chunk)?;
        draft.add(chunk);
    }
    draft.finish(route)
}

#[derive(Default)]
struct Draft {
    text: String,
    calls: Calls,
    unknown: Fields,
    finish_reason: Option<String>,
    usage: Option<Usage>,
}

impl Draft {
    fn add(&mut self, chunk: &Value) {
        self.usage = fields::usage_of(&chunk["usage"]).or(self.usage);
        let choice = &chunk["choices"][0];
        if choice["delta"].is_object() {
            self.add_message(&choice["delta"]);
        } else if choice["message"].is_object() {
            // A server that ignores `stream` sends it all at once, so nothing can be missing.
            self.add_message(&choice["message"]);
            self.finish_reason = Some("stop".to_owned());
        }
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason.to_lowercase());
        }
    }

    fn add_message(&mut self, message: &Value) {
        self.text.push_str(&fields::text_of(&message["content"]));
        self.text.push_str(&fields::text_of(&message["refusal"]));
        for piece in fields::list(&message["tool_calls"]) {
            self.calls.add(piece, &piece["function"]);
        }
        if message["function_call"].is_object() && fields::list(&message["tool_calls"]).is_empty() {
            self.calls.add(&Value::Null, &message["function_call"]);
        }
        unknown::gather(&mut self.unknown, message, KNOWN_FIELDS);
    }

    /// The finish reason never decides whether there are calls: Gemini says `stop` after making some.
    fn finish(self, route: &Route) -> Result<Completion, ModelError> {
        let truncated = match self.finish_reason.as_deref() {
            None | Some("error" | "abort" | "insufficient_system_resource") => {
                return Err(failure::unfinished());
            }
            Some(reason) if reason.starts_with("content_filter") => return Err(failure::filtered()),
            Some(reason) if reason.contains("malformed_function_call") => {
                return Err(failure::passing("the model wrote a tool call that its provider could not read"));
            }
            Some(reason) => matches!(reason, "length" | "model_length" | "max_tokens"),
        };
        let answer = Answer {
            text: fields::without_thinking(&self.text),
            calls: self.calls.finish(route),
            replay: replay::keep(route, self.unknown),
        };
        Ok(Completion { answer, truncated, usage: self.usage })
    }
}

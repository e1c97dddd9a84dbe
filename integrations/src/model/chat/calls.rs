//! Puts tool calls together from their pieces.
//!
//! OpenAI numbers each call and names it once. Other servers leave out the index or the id, give
//! every call the same one, or repeat the name in each piece, so none of them is trusted alone.

use aicos_domain::ports::ToolCall;
use serde_json::Value;

use super::unknown;
use crate::model::fields;
use crate::model::replay::{self, Fields};
use crate::model::route::Route;

#[derive(Default)]
pub struct Calls(Vec<Call>);

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    unknown: Fields,
}

impl Calls {
    pub fn add(&mut self, envelope: &Value, function: &Value) {
        let piece = Call {
            index: envelope["index"].as_u64(),
            id: fields::text_of(&envelope["id"]),
            name: fields::text_of(&function["name"]),
            arguments: fields::arguments_of(&function["arguments"]),
            unknown: Fields::new(),
        };
        let position = self.continued_by(&piece).unwrap_or_else(|| {
            self.0.push(Call { index: piece.index, ..Call::default() });
            self.0.len() - 1
        });
        let call = &mut self.0[position];
        if call.id.is_empty() {
            call.id = piece.id;
        }
        if call.name.is_empty() {
            call.name = piece.name;
        }
        call.arguments.push_str(&piece.arguments);
        unknown::gather(&mut call.unknown, envelope, &["index", "id", "type", "function"]);
    }

    pub fn finish(mut self, route: &Route) -> Vec<ToolCall> {
        // A last piece that only repeats the name looked like the start of another call.
        self.0.dedup_by(|later, earlier| {
            later.arguments.is_empty()
                && (later.index, &later.id, &later.name) == (earlier.index, &earlier.id, &earlier.name)
        });
        let named = self.0.into_iter().filter(|call| !call.name.is_empty());
        named
            .map(|call| ToolCall {
                id: call.id,
                name: call.name,
                arguments: fields::or_no_arguments(call.arguments),
                replay: replay::keep(route, call.unknown),
            })
            .collect()
    }

    /// The position of the call that `piece` belongs to, unless it starts a new one.
    fn continued_by(&self, piece: &Call) -> Option<usize> {
        let same_index = |call: &Call| piece.index.is_none() || call.index == piece.index;
        let same_id = |call: &Call| piece.id.is_empty() || call.id.is_empty() || call.id == piece.id;
        let latest = self.0.iter().rposition(|call| same_index(call) && same_id(call));
        if piece.name.is_empty() {
            return latest.or_else(|| self.0.iter().rposition(same_index));
        }
        latest.filter(|&position| {
            let call = &self.0[position];
            call.name.is_empty() || (call.name == piece.name && !fields::is_json_object(&call.arguments))
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each piece is an index, an id, a name and arguments.
    fn assemble(pieces: &[(Option<u64>, &str, &str, &str)]) -> Vec<String> {
        let mut calls = Calls::default();
        for (index, id, name, arguments) in pieces {
            calls.add(&json!({"index": index, "id": id}), &json!({"name": name, "arguments": arguments}));
        }
        let calls = calls.finish(&Route::example("http://localhost/v1", "any"));
        calls.into_iter().map(|call| format!("{}:{}{}", call.id, call.name, call.arguments)).collect()
    }

    #[test]
    fn interleaved_pieces_follow_their_index() {
        let pieces =
            [(Some(0), "a", "f", "{"), (Some(1), "b", "g", "{"), (Some(0), "", "", "}"), (Some(1), "", "", "}")];
        assert_eq!(assemble(&pieces), ["a:f{}", "b:g{}"]);
    }

    #[test]
    fn calls_sharing_an_index_are_told_apart_by_id() {
        assert_eq!(assemble(&[(Some(0), "a", "f", ""), (Some(0), "b", "f", "")]), ["a:f{}", "b:f{}"]);
    }

    #[test]
    fn calls_with_neither_index_nor_id_start_at_their_name() {
        let pieces = [(None, "", "f", "{"), (None, "", "", "}"), (None, "", "f", ""), (None, "", "", r#"{"n":2}"#)];
        assert_eq!(assemble(&pieces), [":f{}", r#":f{"n":2}"#]);
    }

    #[test]
    fn a_name_repeated_in_every_piece_is_one_call() {
        assert_eq!(assemble(&[(Some(0), "a", "f", "{"), (Some(0), "a", "f", "}"), (Some(0), "a", "f", "")]), ["a:f{}"]);
    }

    #[test]
    fn a_fresh_id_on_every_piece_is_one_call() {
        assert_eq!(assemble(&[(Some(0), "a", "f", "{"), (Some(0), "b", "", "}")]), ["a:f{}"]);
    }
}

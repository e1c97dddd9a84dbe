//! A tool's result as the model reads it: without what says nothing, and within a limit.

use aicos_domain::text::clip;
use serde_json::Value;

const BOOKKEEPING: [&str; 14] = [
    "createdAt",
    "updatedAt",
    "version",
    "number",
    "statusSince",
    "reportedAt",
    "waitingOn",
    "assigneeId",
    "dependencies",
    "ready",
    "repeatsFrom",
    "nextTaskId",
    "handsBack",
    "ownInitiative",
];
const LONGEST_TEXT_WHEN_TIGHT: usize = 600;

pub fn compact(mut json: Value, limit: usize) -> String {
    prune(&mut json);
    if size(&json) > limit {
        shorten_texts(&mut json);
    }
    let mut left_out = 0;
    while let Some(excess) = size(&json).checked_sub(limit).filter(|excess| *excess > 0) {
        let Some(list) = longest_list(&mut json) else { return clip(&json.to_string(), limit) };
        let each = list.iter().map(size).sum::<usize>() / list.len();
        let keep = list.len() - excess.div_ceil(each.max(1)).clamp(1, list.len() / 2);
        left_out += list.len() - keep;
        list.truncate(keep);
    }
    if left_out > 0 {
        let note = format!(
            "{left_out} entries did not fit and are not shown. To see them, narrow the request, or page with a smaller limit."
        );
        match &mut json {
            Value::Array(entries) => entries.push(note.into()),
            // The cursor would skip what was left out.
            Value::Object(fields) => {
                (_, _) = (fields.shift_remove("nextCursor"), fields.insert("notShown".into(), note.into()))
            }
            _ => {}
        }
    }
    json.to_string()
}

fn size(json: &Value) -> usize {
    json.to_string().len()
}

fn prune(json: &mut Value) {
    match json {
        Value::Array(entries) => entries.iter_mut().for_each(prune),
        Value::Object(fields) => {
            if fields.get("firstDueDate") == fields.get("dueDate") {
                fields.shift_remove("firstDueDate");
            }
            if fields.contains_key("projectName") {
                fields.shift_remove("projectId");
            }
            fields.retain(|key, value| match value {
                Value::Null => false,
                // "No tasks" is an answer, and "confidential to nobody else" a fact.
                Value::Array(entries) if entries.is_empty() => ["tasks", "confidentialTo"].contains(&key.as_str()),
                Value::Bool(false) => key != "overdue",
                _ => !BOOKKEEPING.contains(&key.as_str()),
            });
            fields.values_mut().for_each(prune);
        }
        _ => {}
    }
}

fn shorten_texts(json: &mut Value) {
    match json {
        Value::String(text) => *text = clip(text, LONGEST_TEXT_WHEN_TIGHT),
        Value::Array(entries) => entries.iter_mut().for_each(shorten_texts),
        Value::Object(fields) => fields.values_mut().for_each(shorten_texts),
        _ => {}
    }
}

/// The array with the most entries, if any has more than one.
fn longest_list(json: &mut Value) -> Option<&mut Vec<Value>> {
    fn longest(json: &Value) -> usize {
        match json {
            Value::Array(entries) => entries.iter().map(longest).fold(entries.len(), usize::max),
            Value::Object(fields) => fields.values().map(longest).max().unwrap_or_default(),
            _ => 0,
        }
    }
    let length = Some(longest(json)).filter(|length| *length > 1)?;
    match json {
        Value::Array(entries) => match entries.len() == length {
            true => Some(entries),
            false => entries.iter_mut().find(|entry| longest(entry) == length).and_then(longest_list),
        },
        Value::Object(fields) => fields.values_mut().find(|field| longest(field) == length).and_then(longest_list),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_result_stays_json_and_says_what_is_missing() {
        let tasks: Vec<_> = (0..200).map(|at| json!({ "ref": format!("T-{at}"), "outcome": null })).collect();
        let shown: Value =
            serde_json::from_str(&compact(json!({ "total": 200, "nextCursor": "200", "tasks": tasks }), 1000)).unwrap();
        let kept = shown["tasks"].as_array().unwrap().len();
        assert!((40..70).contains(&kept) && shown["nextCursor"].is_null());
        assert!(shown["notShown"].as_str().unwrap().starts_with(&format!("{} entries", 200 - kept)));
    }
}

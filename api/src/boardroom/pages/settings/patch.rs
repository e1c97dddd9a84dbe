//! Ties fields to the settings document. A field is named by its place there, such as `/company`,
//! so a setting needs no code of its own to be shown or saved.

use crate::boardroom::pages::prelude::*;

/// Before a place, this says that the value is a number.
const NUMERIC: char = '#';
/// Before a place, this says that the value is a list.
const LISTED: char = '*';
const DEEPEST: usize = 4;

pub fn number(place: &str, label: &str) -> Field {
    Field::input("number", &format!("{NUMERIC}{place}"), label)
}

/// The name for a field whose value is a list.
pub fn list(place: &str) -> String {
    format!("{LISTED}{place}")
}

pub fn prefilled(field: Field, document: &Value) -> Field {
    match document.pointer(field.name.trim_start_matches([NUMERIC, LISTED])) {
        Some(Value::String(text)) => field.value(text),
        Some(Value::Number(number)) => field.value(number.to_string()),
        Some(Value::Array(items)) => field.value(items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")),
        _ => field,
    }
}

/// A merge patch, in which a blank field returns its setting to the default.
pub fn from_form(form: &Fields) -> Result<Value> {
    let mut patch = json!({});
    for name in form.names() {
        let Some(path) = name.trim_start_matches([NUMERIC, LISTED]).strip_prefix('/') else { continue };
        let mut place = &mut patch;
        for key in path.splitn(DEEPEST, '/') {
            if !place.is_object() {
                *place = json!({});
            }
            place = &mut place[key];
        }
        *place = match name.chars().next() {
            Some(NUMERIC) => form.number(name)?,
            Some(LISTED) => json!(form.list(name)),
            _ => json!(form.filled(name)),
        };
    }
    clear_blank_groups(&mut patch);
    Ok(patch)
}

/// Blank prices mean no prices, rather than a pair of prices with both missing.
fn clear_blank_groups(patch: &mut Value) {
    for member in patch.as_object_mut().into_iter().flat_map(|members| members.values_mut()) {
        clear_blank_groups(member);
        if member.as_object().is_some_and(|members| members.values().all(Value::is_null)) {
            *member = Value::Null;
        }
    }
}

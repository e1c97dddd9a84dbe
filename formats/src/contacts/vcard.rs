//! Contacts from vCard 2.1, 3 and 4.

use super::Draft;
use super::columns::Field;
use super::property::{Property, properties};
use crate::limits::Budget;
use crate::report::{Place, Report};
use crate::{Import, ReadError, Records};

const MAPPING: [(&str, Field); 6] = [
    ("FN", Field::FullName),
    ("N", Field::NamePart),
    ("EMAIL", Field::Email),
    ("TEL", Field::Phone),
    ("ORG", Field::Organization),
    ("TITLE", Field::JobTitle),
];

pub(crate) fn recognizes(bytes: &[u8]) -> bool {
    let opening = b"BEGIN:VCARD";
    let start = bytes.trim_ascii_start().get(..opening.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(opening))
}

pub(crate) fn read(bytes: &[u8]) -> Result<Import, ReadError> {
    let mut report = Report::default();
    for (column, field) in MAPPING {
        field.map(column, &mut report);
    }
    let mut budget = Budget::default();
    let mut contacts = Vec::new();
    // A stack, because version 2.1 nests the card of a contact's agent.
    let mut open: Vec<(usize, Vec<Property>)> = Vec::new();
    for property in properties(bytes) {
        if property.is_boundary("BEGIN") {
            budget.spend_row()?;
            open.push((property.line, Vec::new()));
        } else if property.is_boundary("END") {
            if let Some((line, card)) = open.pop() {
                contacts.extend(draft(card).finish(Place::Line(line), &mut report));
            }
        } else if property.name == "BEGIN" && open.is_empty() {
            return Err(ReadError::UnfinishedCard { line: property.line });
        } else if let Some((_, card)) = open.last_mut()
            && MAPPING.iter().any(|(name, _)| *name == property.name)
        {
            budget.spend_cell(&property.name)?;
            card.push(property);
        }
    }
    match open.first() {
        Some(&(line, _)) => Err(ReadError::UnfinishedCard { line }),
        None => Ok(report.finish("vcard", Records::Contacts(contacts))),
    }
}

fn draft(mut card: Vec<Property>) -> Draft {
    card.sort_by_key(Property::preference);
    let all = |name: &'static str| card.iter().filter(move |property| property.name == name);
    let text = |name| all(name).next().map(Property::text).unwrap_or_default();
    let components = |name| all(name).next().map(Property::components).unwrap_or_default();
    // N lists the family name first, then the given and the middle name.
    let name = components("N");
    Draft {
        full_name: text("FN"),
        name_parts: [1_usize, 2, 0].iter().filter_map(|&part| name.get(part).cloned()).collect(),
        emails: all("EMAIL").map(Property::text).collect(),
        phones: all("TEL").map(|tel| tel.text().trim_start_matches("tel:").to_owned()).collect(),
        organization: components("ORG").into_iter().next().unwrap_or_default(),
        job_title: text("TITLE"),
    }
}

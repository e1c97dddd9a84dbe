//! Address books. Each format yields drafts, which are then checked the same way.

pub(crate) mod columns;
mod property;
pub(crate) mod sheet;
pub(crate) mod vcard;

use std::collections::HashSet;

use crate::report::{Place, Report};
use crate::text::{excerpt, one_line, says_nothing};
use crate::{ContactRow, email};

/// A contact as the file gives it.
struct Draft {
    full_name: String,
    /// Given, middle and family name, used when there is no full name.
    name_parts: Vec<String>,
    emails: Vec<String>,
    phones: Vec<String>,
    organization: String,
    job_title: String,
}

impl Draft {
    fn finish(self, place: Place<'_>, report: &mut Report) -> Option<ContactRow> {
        let written = self.emails.iter().flat_map(|cell| email::split(cell));
        let emails = distinct(written.filter(|text| !says_nothing(text)).filter_map(|text| {
            let address = email::parse(text);
            if address.is_none() {
                let text = excerpt(text);
                report.warn(place, format_args!("\"{text}\" is not a valid email address"));
            }
            address
        }));
        let phones = self.phones.iter().flat_map(|cell| cell.split(":::")).filter_map(one_line);
        let phones = distinct(phones.filter(|phone| !says_nothing(phone)));
        let organization = one_line(&self.organization);
        let name = one_line(&self.full_name)
            .or_else(|| one_line(&self.name_parts.join(" ")))
            .or_else(|| emails.first().cloned())
            .or_else(|| organization.clone());
        let Some(name) = name else {
            report.skip(place, "it has neither a name nor a valid email address");
            return None;
        };
        Some(ContactRow { name, emails, phones, organization, job_title: one_line(&self.job_title) })
    }
}

fn distinct(values: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    values.filter(|value| seen.insert(value.clone())).collect()
}

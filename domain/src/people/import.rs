//! Merges an address book into the contacts. It adds and fills in, and never overwrites.

use std::collections::HashMap;

use aicos_formats::ContactRow;

use super::{Classification, Contact};
use crate::changes::Event;
use crate::conversations::Channel;
use crate::prelude::*;
use crate::text::fold;
use crate::values::EmailAddress;
use crate::work::import::Tally;

/// The contacts so far, by each thing that identifies one.
#[derive(Default)]
struct Book {
    contacts: Vec<Contact>,
    by_email: HashMap<String, usize>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Book {
    fn add(&mut self, contact: Contact) -> usize {
        let at = self.contacts.len();
        self.by_email.extend(contact.addresses_on(Channel::Email).map(|email| (email.to_owned(), at)));
        self.by_name.entry(fold(&contact.name)).or_default().push(at);
        self.contacts.push(contact);
        at
    }

    /// A namesake with another address is another person: merging them would hand over the first one's standing.
    fn find(&self, row: &ContactRow) -> Option<usize> {
        let by_address = row.emails.iter().find_map(|email| self.by_email.get(email));
        let could_be = |at: &&usize| {
            let known = &self.contacts[**at];
            row.emails.is_empty() || (known.email().is_none() && known.classification != Some(Classification::Internal))
        };
        by_address.or_else(|| self.by_name.get(&fold(&row.name))?.iter().find(could_be)).copied()
    }
}

pub async fn import(cx: &Writer, rows: Vec<ContactRow>, classification: Option<Classification>) -> Result<Tally> {
    let existing = super::all(cx).await?;
    let (mut book, mut tally) = (Book::default(), Tally::default());
    for contact in &existing {
        book.add(contact.clone());
    }
    for row in rows {
        let known = book.find(&row);
        let at = known.unwrap_or_else(|| book.add(Contact { name: row.name.trim().into(), ..Default::default() }));
        let before = book.contacts[at].clone();
        // A row without an address cannot vouch for whoever holds a namesake's.
        let classification = classification.filter(|_| !row.emails.is_empty() || before.email().is_none());
        let contact = &mut book.contacts[at];
        for email in row.emails {
            let email = String::from(EmailAddress::try_from(email).map_err(Error::invalid)?);
            if *book.by_email.entry(email.clone()).or_insert(at) == at {
                contact.add_addresses(Channel::Email, [email]);
            } else {
                tally
                    .warnings
                    .push(format!("{email} belongs to another contact, so it was not added to {}.", row.name));
            }
        }
        contact.phones.extend(row.phones.into_iter().filter(|phone| !before.phones.contains(phone)));
        contact.organization = contact.organization.take().or(row.organization);
        contact.job_title = contact.job_title.take().or(row.job_title);
        contact.classification = contact.classification.or(classification);
        match known {
            None => tally.created += 1,
            Some(_) if *contact == before => tally.unchanged += 1,
            Some(_) => tally.updated += 1,
        }
    }
    let (known, new) = book.contacts.split_at_mut(existing.len());
    for (old, contact) in existing.iter().zip(known) {
        cx.update(old, contact.clone()).await?;
    }
    cx.create_all(new, Event::Imported).await?;
    crate::work::assignees::link_up(cx).await?;
    Ok(tally)
}

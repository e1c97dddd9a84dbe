//! Finding the person whom some words name.

use serde_json::json;

use super::{Address, Classification, Contact, contact};
use crate::conversations::Channel;
use crate::prelude::*;
use crate::text::{anywhere, clip, fold};
use crate::trust::Mark;
use crate::{Code, Refusal};

const MOST_CANDIDATES: usize = 20;

/// How well some words fit a contact, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// The whole name, in another order, case or accentuation.
    Reordered,
    /// Some of the name's words.
    Part,
    /// The beginnings of some of them.
    Prefix,
    Typo,
}

fn words(text: &str) -> Vec<String> {
    let folded = fold(text).replace('\'', "");
    let mut words: Vec<_> =
        folded.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).map(String::from).collect();
    words.sort();
    words
}

/// The address in `dana@example.com` or `Dana <dana@example.com>`.
pub fn address_in(query: &str) -> Option<String> {
    let mut parts = query.split(|c: char| c.is_whitespace() || "<>()".contains(c));
    parts.find(|part| part.find('@').is_some_and(|at| at > 0)).map(str::to_lowercase)
}

fn fit(query: &str, contact: &Contact) -> Option<Fit> {
    // A nearly right address is someone else's.
    if let Some(address) = address_in(query) {
        return contact.addresses_on(Channel::Email).any(|known| known == address).then_some(Fit::Exact);
    }
    if query == contact.id.as_str() || query.to_lowercase() == contact.name.to_lowercase() {
        return Some(Fit::Exact);
    }
    let (asked, mut known) = (words(query), words(&contact.name));
    if asked.is_empty() {
        return None;
    } else if asked == known {
        return Some(Fit::Reordered);
    }
    known.extend(contact.addresses_on(Channel::Email).flat_map(|it| words(it.split('@').next().unwrap_or_default())));
    let strangers: Vec<_> = asked.iter().filter(|word| !known.contains(word)).collect();
    let shortest_with_typo = if asked.len() > 1 { 3 } else { 4 };
    let mistyped = |word: &str| {
        word.chars().count() >= shortest_with_typo && known.iter().any(|it| strsim::osa_distance(it, word) == 1)
    };
    match strangers[..] {
        [] => Some(Fit::Part),
        _ if strangers.iter().all(|word| known.iter().any(|it| it.starts_with(*word))) => Some(Fit::Prefix),
        [word] if mistyped(word) => Some(Fit::Typo),
        _ => None,
    }
}

fn ranked<'a>(query: &str, contacts: &'a [Contact]) -> Vec<(Fit, &'a Contact)> {
    let mut ranked: Vec<_> =
        contacts.iter().filter_map(|contact| Some((fit(query.trim(), contact)?, contact))).collect();
    ranked.sort_by_key(|(fit, _)| *fit);
    ranked
}

/// Everyone who could be meant. A whole name rules the rest out; "Sam" leaves Samantha in the running.
fn plausible<'a>(query: &str, contacts: &'a [Contact]) -> Vec<&'a Contact> {
    let ranked = ranked(query, contacts);
    let worst = ranked.first().map(|(best, _)| if *best == Fit::Part { Fit::Prefix } else { *best });
    ranked.into_iter().filter(|(fit, _)| Some(*fit) <= worst).map(|(_, contact)| contact).collect()
}

/// The one contact that an assignee names. A link shows the task to that person, so no typo is forgiven.
pub(crate) fn named<'a>(assignee: &str, contacts: &'a [Contact]) -> Option<&'a Contact> {
    let mut ranked = ranked(assignee, contacts);
    ranked.retain(|(_, contact)| contact.unconfirmed.is_none());
    match ranked[..] {
        [(best, _), (next, _), ..] if best == next => None,
        [(best, contact), ..] if best <= Fit::Part => Some(contact),
        _ => None,
    }
}

/// As [`named`], reading only the contacts that could match.
pub(crate) async fn find_named(cx: &Reader, assignee: &str) -> Result<Option<Contact>> {
    let folded = fold(assignee);
    let longest_word = folded.split(|c: char| !c.is_alphanumeric()).max_by_key(|word| word.len()).unwrap_or_default();
    let could_match = contact::Column::SearchText.like(anywhere(longest_word));
    let could_match = sea_orm::Condition::any().add(could_match).add(contact::Column::Id.eq(assignee));
    Ok(named(assignee, &cx.find::<Contact>().filter(could_match).all(&cx.db()).await?).cloned())
}

pub async fn by_address(cx: &Reader, address: &Address) -> Result<Option<Contact>> {
    let could_match = cx.find::<Contact>().filter(contact::Column::SearchText.like(anywhere(&fold(&address.address))));
    let holder = could_match.all(&cx.db()).await?.into_iter().find(|contact| contact.addresses.contains(address));
    Ok(holder.inspect(|holder| cx.observe(&Mark::of_record(&holder.unconfirmed))))
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub id: ContactId,
    pub name: String,
    pub email: Option<String>,
    pub classification: Classification,
    pub channels: Vec<Channel>,
    pub preferred_channel: Option<Channel>,
    pub organization: Option<String>,
}

fn candidates<'a>(cx: &Reader, contacts: impl IntoIterator<Item = &'a Contact>) -> Vec<Candidate> {
    let candidate = |contact: &Contact| {
        cx.observe(&Mark::of_record(&contact.unconfirmed));
        Candidate {
            id: contact.id.clone(),
            name: contact.name.clone(),
            email: contact.email().map(String::from),
            classification: contact.classification.unwrap_or_default(),
            channels: contact.channels(cx),
            preferred_channel: contact.preferred_channel,
            organization: contact.organization.clone(),
        }
    };
    contacts.into_iter().map(candidate).collect()
}

pub async fn search(cx: &Reader, query: &str, after: Option<&ContactId>, limit: usize) -> Result<Vec<Candidate>> {
    let (everyone, folded) = (super::all(cx).await?, fold(query));
    let mut found: Vec<_> = ranked(query, &everyone).into_iter().map(|(_, contact)| contact).collect();
    if found.is_empty() {
        let mentions = |it: &&Contact| {
            it.search_text.contains(&folded) || fold(it.organization.as_deref().unwrap_or_default()).contains(&folded)
        };
        found.extend(everyone.iter().filter(mentions));
    }
    let seen = found.iter().position(|contact| Some(&contact.id) == after).map_or(0, |last| last + 1);
    Ok(candidates(cx, found.into_iter().skip(seen).take(limit)))
}

/// The one person meant, or a refusal that lists who it could be.
pub async fn resolve(cx: &Reader, query: &str) -> Result<Contact> {
    let everyone = super::all(cx).await?;
    match &plausible(query, &everyone)[..] {
        [contact] => super::get(cx, &contact.id).await,
        [] => Err(Error::refused(
            Code::NotFound,
            format!(
                "No contact matches {:?}. Add one with contacts.create, using an address that you were given.",
                clip(query, 80)
            ),
        )),
        several => {
            let message = format!(
                "{:?} could be {} people. Nothing was sent; choose one by contactId.",
                clip(query, 80),
                several.len()
            );
            Err(Refusal::new(Code::AmbiguousContact, message)
                .with("candidates", json!(candidates(cx, several.iter().copied().take(MOST_CANDIDATES))))
                .into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn people() -> Vec<Contact> {
        let person = |name: &str| {
            let mut contact = Contact { name: name.into(), ..Default::default() };
            contact.add_addresses(Channel::Email, [format!("{}@example.com", fold(name).replace(' ', "."))]);
            contact
        };
        ["José García", "Sam Okafor", "Samantha Lee", "John Smith", "Joan Smith", "Ann Lee", "Ann Leeds"]
            .map(person)
            .into()
    }

    fn meant(query: &str) -> Vec<String> {
        plausible(query, &people()).into_iter().map(|contact| contact.name.clone()).collect()
    }

    #[test]
    fn case_accents_order_and_one_typo_are_forgiven() {
        for query in ["JOSE GARCIA", "García, José", "jose", "Jose Gracia", "Pepe <JOSE.GARCIA@example.com>"] {
            assert_eq!(meant(query), ["José García"], "{query}");
        }
    }

    #[test]
    fn an_exact_match_wins() {
        assert_eq!(meant("john smith"), ["John Smith"]);
        assert_eq!(meant("Ann Lee"), ["Ann Lee"]);
    }

    #[test]
    fn two_plausible_people_are_both_named() {
        assert_eq!(meant("Jon Smith"), ["John Smith", "Joan Smith"]);
        assert_eq!(meant("Sam"), ["Sam Okafor", "Samantha Lee"]);
    }

    #[test]
    fn a_nearly_right_address_is_nobody() {
        assert!(meant("sam.okafor@example.co").is_empty());
    }

    #[test]
    fn a_task_is_not_linked_on_a_typo_or_a_shared_name() {
        let people = people();
        assert_eq!(named("okafor", &people).unwrap().name, "Sam Okafor");
        assert!(named("Sam Okafro", &people).is_none() && named("Smith", &people).is_none());
    }
}

//! Email addresses as people write them.

use validator::ValidateEmail;

/// The lower-case address in `ann@example.com`, `mailto:…` or `Ann <…>`, if it is valid.
pub(crate) fn parse(text: &str) -> Option<String> {
    let bracketed = text.split_once('<').and_then(|(_, rest)| rest.split_once('>'));
    let lower = bracketed.map_or(text, |(inside, _)| inside).trim().to_lowercase();
    let address = lower.strip_prefix("mailto:").unwrap_or(&lower).to_owned();
    let has_dotted_domain = address.rsplit_once('@')?.1.contains('.');
    (has_dotted_domain && address.validate_email()).then_some(address)
}

/// The entries of a cell that lists several addresses.
pub(crate) fn split(cell: &str) -> impl Iterator<Item = &str> {
    // A display name may hold a comma, so its closing bracket ends the entry instead.
    let end = if cell.contains('<') { '>' } else { ',' };
    cell.split(":::")
        .flat_map(move |part| part.split_inclusive([end, ';', '\n']))
        .map(|entry| entry.trim_matches([',', ';', '\n', ' ']))
        .filter(|entry| !entry.is_empty())
}

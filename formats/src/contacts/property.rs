//! The content lines of a vCard: `item1.EMAIL;TYPE=work,pref:ann@example.com`.
//!
//! They are unfolded as bytes, which the `ical` crate does not do: a fold may split a character,
//! and in version 2.1 each line names its own charset and may break as quoted-printable.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use quoted_printable::ParseMode;

use crate::encoding;

pub(super) struct Property {
    pub line: usize,
    /// Upper case, without its group.
    pub name: String,
    /// Upper case, without quotes.
    parameters: Vec<String>,
    value: Vec<u8>,
}

pub(super) fn properties(bytes: &[u8]) -> impl Iterator<Item = Property> {
    let mut lines = (1_usize..).zip(encoding::lines(bytes)).peekable();
    let is_folded = |(_, line): &(usize, &[u8])| line.starts_with(b" ") || line.starts_with(b"\t");
    std::iter::from_fn(move || {
        loop {
            let (number, first) = lines.next()?;
            let soft_breaks = Property::parse(number, first).is_some_and(|p| p.is_quoted_printable());
            let mut whole = first.to_vec();
            loop {
                if soft_breaks && whole.ends_with(b"=") {
                    whole.pop();
                    let Some((_, next)) = lines.next() else { break };
                    whole.extend_from_slice(next);
                } else if let Some((_, next)) = lines.next_if(is_folded) {
                    whole.extend_from_slice(&next[1..]);
                } else {
                    break;
                }
            }
            if let Some(property) = Property::parse(number, &whole) {
                return Some(property);
            }
        }
    })
}

impl Property {
    fn parse(line: usize, bytes: &[u8]) -> Option<Self> {
        let mut quoted = false;
        let colon = bytes.iter().position(|&byte| {
            quoted ^= byte == b'"';
            byte == b':' && !quoted
        })?;
        let head = String::from_utf8_lossy(&bytes[..colon]).to_uppercase().replace('"', "");
        // Joined files keep their byte-order marks.
        let mut parts = head.trim_start_matches('\u{FEFF}').split(';').map(str::trim);
        let name = parts.next()?.rsplit('.').next()?.to_owned();
        let parameters = parts.map(str::to_owned).collect();
        Some(Self { line, name, parameters, value: bytes[colon + 1..].to_vec() })
    }

    /// Whether this is the `BEGIN` or `END`, as given, of a card.
    pub fn is_boundary(&self, name: &str) -> bool {
        self.name == name && self.value.trim_ascii().eq_ignore_ascii_case(b"VCARD")
    }

    /// Lower is better: `PREF=1` to `PREF=100` in version 4, a bare or typed `PREF` before it.
    pub fn preference(&self) -> u32 {
        let ranked = self.parameter("PREF=").and_then(|rank| rank.parse().ok());
        ranked.unwrap_or(if self.has_flag("PREF") { 1 } else { u32::MAX })
    }

    pub fn text(&self) -> String {
        self.components().join(";")
    }

    /// The unescaped parts of the value, which semicolons separate.
    pub fn components(&self) -> Vec<String> {
        let (mut components, mut current) = (Vec::new(), String::new());
        let decoded = self.decoded();
        let mut chars = decoded.chars();
        while let Some(c) = chars.next() {
            match c {
                ';' => components.push(std::mem::take(&mut current)),
                '\\' => match chars.next() {
                    Some('n' | 'N') => current.push('\n'),
                    escaped => current.extend(escaped),
                },
                c => current.push(c),
            }
        }
        components.push(current);
        components
    }

    fn decoded(&self) -> String {
        let unquoted = (self.is_quoted_printable())
            .then(|| quoted_printable::decode(&self.value, ParseMode::Robust).ok())
            .flatten();
        let bytes = unquoted.as_deref().unwrap_or(&self.value);
        let is_utf8 = str::from_utf8(bytes).is_ok();
        // A file saved again as UTF-8 keeps the charset labels that it had before.
        let declared = (self.parameter("CHARSET="))
            .filter(|_| unquoted.is_some() || !is_utf8)
            .and_then(|label| Encoding::for_label(label.as_bytes()));
        let charset = declared.unwrap_or(if is_utf8 { UTF_8 } else { WINDOWS_1252 });
        charset.decode_without_bom_handling(bytes).0.into_owned()
    }

    fn is_quoted_printable(&self) -> bool {
        self.has_flag("QUOTED-PRINTABLE")
    }

    fn has_flag(&self, flag: &str) -> bool {
        self.parameters.iter().flat_map(|text| text.split(['=', ','])).any(|word| word == flag)
    }

    fn parameter(&self, prefix: &str) -> Option<&str> {
        self.parameters.iter().find_map(|text| text.strip_prefix(prefix))
    }
}

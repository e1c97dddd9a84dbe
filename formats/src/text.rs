//! Tidying text for output, and folding it for comparison.

use deunicode::deunicode_char;
use regex::Regex;

const EXCERPT_CHARS: usize = 60;

/// Trims the text and drops what cannot be seen. Line breaks stay.
pub(crate) fn clean(text: &str) -> String {
    let visible: String = text
        .replace("\r\n", "\n")
        .chars()
        .filter_map(|c| match c {
            '\n' | '\r' => Some('\n'),
            '\u{200B}' | '\u{FEFF}' => None,
            c if c.is_whitespace() => Some(' '),
            c if c.is_control() => None,
            c => Some(c),
        })
        .collect();
    visible.trim().to_owned()
}

/// The cleaned text on one line, or `None` if nothing is left.
pub(crate) fn one_line(text: &str) -> Option<String> {
    non_empty(clean(text).split_whitespace().collect::<Vec<_>>().join(" "))
}

pub(crate) fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

/// Lower case, without accents or full-width forms. Other scripts keep their letters, since
/// transliteration would make different words equal.
pub(crate) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{300}'..='\u{36F}' => {}
            '\u{80}'..='\u{24F}' | '\u{1E00}'..='\u{1EFF}' | '\u{FF01}'..='\u{FF5E}' => {
                plain.push_str(deunicode_char(c).unwrap_or_default());
            }
            c => plain.push(c),
        }
    }
    plain.to_lowercase()
}

/// Only the letters and digits of [`plain`]: "Fällig am:" becomes "falligam".
pub(crate) fn fold(text: &str) -> String {
    let mut folded = plain(text);
    folded.retain(char::is_alphanumeric);
    folded
}

/// Whether `word` is one of the space-separated `words`.
pub(crate) fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|candidate| candidate == word)
}

/// The meaning of the first word list that holds the folded `label`.
pub(crate) fn look_up<T: Copy>(label: &str, meanings: &[(T, &str)]) -> Option<T> {
    let word = fold(label);
    meanings.iter().find(|(_, words)| is_among(&word, words)).map(|(meaning, _)| *meaning)
}

/// Whether a cell is empty, or holds what people type to say so.
pub(crate) fn says_nothing(cell: &str) -> bool {
    is_among(&plain(cell), "- -- – — n/a none null unassigned") || cell.is_empty()
}

/// Enough of a value to find it again, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let line = one_line(text).unwrap_or_default();
    match line.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

pub(crate) fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("patterns are literals, and tests compile each one")
}

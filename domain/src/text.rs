//! Small helpers for comparing and wording text.

/// Lower case, without accents, and with single spaces: the form in which text is compared.
pub fn fold(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            // Only Latin letters lose their accents; other scripts would collide if transliterated.
            '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' | '’' => plain.extend(deunicode::deunicode_char(letter)),
            '\u{300}'..='\u{36f}' => {}
            _ => plain.push(letter),
        }
    }
    one_line(&plain.to_lowercase())
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, ending in an ellipsis if any were cut.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        None => text.to_owned(),
        Some(_) => format!("{}…", text.chars().take(limit.saturating_sub(1)).collect::<String>().trim_end()),
    }
}

/// Someone's words, made short and harmless for a line of Markdown.
pub fn inline(text: &str, limit: usize) -> String {
    crate::markdown::escape(&clip(&one_line(text), limit))
}

/// Someone's words in full, as a Markdown quotation in which nothing is markup.
pub fn quote(text: &str) -> String {
    text.lines().map(|line| format!("> {}", crate::markdown::escape(line))).collect::<Vec<_>>().join("\n")
}

/// The option that `wrong` was most likely meant to be.
pub fn nearest<'a>(wrong: &str, options: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = clip(wrong, 64).to_lowercase();
    let likeness = |option: &str| {
        let option = option.to_lowercase();
        let contained = option.contains(&wrong) || wrong.contains(&option);
        strsim::jaro_winkler(&wrong, &option) + f64::from(u8::from(contained))
    };
    options.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// "1 task", "2 tasks".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text that ends as a sentence does.
pub fn sentence(text: &str) -> String {
    let text = text.trim_end();
    format!("{text}{}", if text.ends_with(['.', '!', '?', '…']) { "" } else { "." })
}

/// A `LIKE` pattern that finds `needle` anywhere, with its own wildcards made literal.
pub(crate) fn anywhere(needle: &str) -> sea_orm::sea_query::LikeExpr {
    let literal = needle.replace('!', "!!").replace('%', "!%").replace('_', "!_");
    sea_orm::sea_query::LikeExpr::new(format!("%{literal}%")).escape('!')
}

//! Markdown on its way to a person.
//!
//! The text may quote anyone, so what it renders to runs nothing, loads nothing and never hides
//! where a link leads.

use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, html};

const LINK_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

/// Renders an HTML fragment that is safe to put in a page or a mail.
pub fn to_html(markdown: &str) -> String {
    let mut rendered = String::new();
    html::push_html(&mut rendered, harmless_events(markdown).into_iter());
    rendered
}

/// Renders text for a terminal.
pub fn to_plain(markdown: &str) -> String {
    let mut plain = String::new();
    // For each open list, the next item's number if it has numbers.
    let mut lists: Vec<Option<u64>> = Vec::new();
    for event in harmless_events(markdown) {
        match event {
            Event::Text(text) | Event::Code(text) => plain.push_str(&text),
            Event::HardBreak => plain.push_str(&format!("\n{}", "  ".repeat(lists.len()))),
            Event::Start(Tag::List(first_number)) => lists.push(first_number),
            Event::Start(Tag::Item) => {
                end_line(&mut plain);
                plain.push_str(&"  ".repeat(lists.len().saturating_sub(1)));
                match lists.last_mut() {
                    Some(Some(number)) => {
                        plain.push_str(&format!("{number}. "));
                        *number += 1;
                    }
                    _ => plain.push_str("- "),
                }
            }
            Event::End(TagEnd::List(_)) => {
                lists.pop();
                end_block(&mut plain, &lists);
            }
            Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_)) => end_line(&mut plain),
            Event::End(TagEnd::TableCell) => plain.push_str(" | "),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                plain.truncate(plain.trim_end_matches(" | ").len());
                end_line(&mut plain);
            }
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table) => {
                end_block(&mut plain, &lists);
            }
            _ => {}
        }
    }
    plain.trim_end().to_owned()
}

fn end_line(plain: &mut String) {
    if !plain.is_empty() && !plain.ends_with('\n') {
        plain.push('\n');
    }
}

fn end_block(plain: &mut String, open_lists: &[Option<u64>]) {
    end_line(plain);
    if open_lists.is_empty() {
        plain.push('\n');
    }
}

/// Makes someone's one-line text, such as a title, read literally inside Markdown.
///
/// People also see the unrendered Markdown, so only what could act as markup gets a backslash.
pub fn escape(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let block_marker = block_marker(&line);
    let mut escaped = String::with_capacity(line.len());
    for (at, character) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + character.len_utf8()..]);
        if block_marker == Some(at) || is_inline_markup(before, character, after) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Where the character is that would make this line a heading, list, quote, rule or fence.
fn block_marker(line: &str) -> Option<usize> {
    let word = line.split(' ').next()?;
    if word.starts_with('>') || word.starts_with("~~~") || word.chars().all(|c| "#-+=".contains(c)) {
        return Some(0);
    }
    let number = word.strip_suffix(['.', ')'])?;
    (!number.is_empty() && number.bytes().all(|b| b.is_ascii_digit())).then_some(number.len())
}

fn is_inline_markup(before: &str, character: char, after: &str) -> bool {
    let between = |is: fn(char) -> bool| before.ends_with(is) && after.starts_with(is);
    match character {
        '`' | '|' => true,
        '\\' => after.chars().next().is_none_or(|next| next.is_ascii_punctuation()),
        '*' => !between(char::is_whitespace),
        '_' => !between(char::is_whitespace) && !between(char::is_alphanumeric),
        // A wholly bracketed line would become a link definition if a colon followed it.
        ']' => after.starts_with(['(', '[', ':']) || (after.is_empty() && before.starts_with('[')),
        '<' => {
            after.starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next))
                || (!after.starts_with(' ') && after.contains('>'))
        }
        '&' => {
            let name = after.strip_prefix('#').unwrap_or(after);
            name.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).starts_with(';')
        }
        _ => false,
    }
}

fn harmless_events(markdown: &str) -> Vec<Event<'_>> {
    let mut events = Vec::new();
    // For each open link that is kept: its address, and where its label starts in `events`.
    let mut links = Vec::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(text) | Event::InlineHtml(text) => events.push(Event::Text(printable(&text))),
            Event::Code(code) => events.push(Event::Code(printable(&code))),
            Event::SoftBreak => events.push(Event::HardBreak),
            Event::Start(Tag::HtmlBlock) => events.push(Event::Start(Tag::Paragraph)),
            Event::Html(line) => {
                events.push(Event::Text(printable(line.trim_end_matches('\n'))));
                events.extend(line.ends_with('\n').then_some(Event::HardBreak));
            }
            Event::End(TagEnd::HtmlBlock) => {
                events.pop_if(|last| matches!(last, Event::HardBreak));
                events.push(Event::End(TagEnd::Paragraph));
            }
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => {}
            Event::Start(Tag::Link { link_type, dest_url, id, .. }) => {
                if link_type == LinkType::Email || has_link_scheme(&dest_url) {
                    let dest_url = printable(&dest_url);
                    links.push(Some((dest_url.to_string(), events.len())));
                    // A tooltip could claim another address.
                    events.push(Event::Start(Tag::Link { link_type, dest_url, id, title: "".into() }));
                } else {
                    links.push(None);
                }
            }
            Event::End(TagEnd::Link) => {
                if let Some((address, label_start)) = links.pop().flatten() {
                    let label = text_of(&events[label_start..]);
                    let shown = address.strip_prefix("mailto:").unwrap_or(&address);
                    events.push(Event::End(TagEnd::Link));
                    if label != address && label != shown {
                        events.push(Event::Text(format!(" ({shown})").into()));
                    }
                }
            }
            other => events.push(other),
        }
    }
    events
}

fn has_link_scheme(address: &str) -> bool {
    let address = address.to_ascii_lowercase();
    LINK_SCHEMES.iter().any(|scheme| address.starts_with(scheme))
}

fn text_of(events: &[Event<'_>]) -> String {
    let mut label = String::new();
    for event in events {
        if let Event::Text(text) | Event::Code(text) = event {
            label.push_str(text);
        }
    }
    label
}

/// Drops what would steer a terminal or reorder the text around it.
fn printable(text: &str) -> CowStr<'static> {
    let shows = |c: &char| match c {
        '\n' | '\t' => true,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => false,
        _ => !c.is_control(),
    };
    text.chars().filter(shows).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raw_html_shows_as_text() {
        assert_eq!(to_html("a <b>c</b>"), "<p>a &lt;b&gt;c&lt;/b&gt;</p>\n");
        assert_eq!(
            to_html("<script>\nrun()\n</script>\n"),
            "<p>&lt;script&gt;<br />\nrun()<br />\n&lt;/script&gt;</p>\n"
        );
    }

    #[test]
    fn images_load_nothing() {
        assert_eq!(to_html("![Chart](https://example.com/pixel.png)"), "<p>Chart</p>\n");
    }

    #[test]
    fn links_show_where_they_lead() {
        assert_eq!(
            to_html("[bank.example](https://other.example 'bank.example')"),
            "<p><a href=\"https://other.example\">bank.example</a> (https://other.example)</p>\n"
        );
        assert_eq!(to_plain("<https://example.com>"), "https://example.com");
        assert_eq!(to_plain("<sam@example.com>"), "sam@example.com");
        assert_eq!(to_plain("[Sam](mailto:sam@example.com)"), "Sam (sam@example.com)");
    }

    #[test]
    fn only_web_and_mail_addresses_become_links() {
        for address in ["javascript:run()", "data:text/html,x", "//example.com", "/settings"] {
            assert_eq!(to_html(&format!("[here]({address})")), "<p>here</p>\n");
        }
    }

    #[test]
    fn line_breaks_and_tables_are_kept() {
        assert_eq!(to_html("one\ntwo"), "<p>one<br />\ntwo</p>\n");
        let table = "| Task | Due |\n|-|-|\n| Hire | May |";
        assert!(to_html(table).contains("<td>Hire</td>"));
        assert_eq!(to_plain(table), "Task | Due\nHire | May");
    }

    #[test]
    fn plain_text_keeps_lists_and_loses_markers() {
        let markdown = "# Today\n\n* **Hire** a\\_b\n  * `call`\n* Pay\n\nThen:\n\n3. Rest\n4. Go";
        assert_eq!(to_plain(markdown), "Today\n\n- Hire a_b\n  - call\n- Pay\n\nThen:\n\n3. Rest\n4. Go");
    }

    #[test]
    fn control_characters_never_reach_a_terminal() {
        assert_eq!(to_plain("a\u{1b}b&#27;c\u{202e}d `e\u{7}`"), "abcd e");
    }

    #[test]
    fn ordinary_text_needs_no_escaping() {
        for text in [
            "Send Q3 report (draft) to R&D - urgent!",
            "[Ops] Fix #12: churn <5%, 2 * 3",
            "sam_lee@example.com, https://example.com/a_b?c=1&d=2",
            r"3.5 days in C:\Users",
            "",
        ] {
            assert_eq!(escape(text), text);
        }
        assert_eq!(escape("one\r\n  two\n"), "one two");
    }

    #[test]
    fn escaped_text_reads_literally() {
        let inline = ["**a** _b_ `c`", "![a](https://example.com)", "[a]: b", "[a]", "a | b", r"a\*b\"];
        let blocks = ["# a", "- a", "* a", "12. a", "> a", "---", "~~~", "<div>", "&amp; &#35;"];
        for text in inline.into_iter().chain(blocks) {
            assert_eq!(to_plain(&escape(text)), text);
            assert_eq!(to_plain(&format!("- {}: late", escape(text))), format!("- {text}: late"));
        }
    }
}

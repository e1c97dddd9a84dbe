//! Fits ranked lists into a minute's reading.

const MOST_CHARACTERS: usize = 3900;
const MOST_LINES_PER_LIST: usize = 6;

pub struct Section {
    title: &'static str,
    lists: Vec<List>,
}

struct List {
    top: Vec<String>,
    total: usize,
    /// Completes "…and 12 more".
    rest: &'static str,
}

impl Section {
    pub fn new(title: &'static str) -> Self {
        Self { title, lists: Vec::new() }
    }

    pub fn line(self, line: Option<String>) -> Self {
        self.list(line.into_iter(), "")
    }

    /// Lines in order of importance. Only those that could be shown are worded.
    pub fn list(mut self, lines: impl ExactSizeIterator<Item = String>, rest: &'static str) -> Self {
        let total = lines.len();
        if total > 0 {
            self.lists.push(List { top: lines.take(MOST_LINES_PER_LIST).collect(), total, rest });
        }
        self
    }

    pub fn or_else(self, line: &str) -> Self {
        if self.lists.is_empty() { self.line(Some(line.into())) } else { self }
    }

    fn render(&self, lines_per_list: usize) -> String {
        let mut lines = vec![format!("**{}**", self.title)];
        for List { top, total, rest } in &self.lists {
            lines.extend(top.iter().take(lines_per_list).map(|line| format!("- {line}")));
            lines.extend((*total > lines_per_list).then(|| format!("- …and {} more {rest}.", total - lines_per_list)));
        }
        lines.join("\n")
    }
}

/// Shortens the lists until the whole fits. The first section is the last to give up a line.
pub fn fit(head: &str, sections: &[&Section]) -> String {
    let render = |first: usize, others: usize| {
        let filled = sections.iter().enumerate().filter(|(_, section)| !section.lists.is_empty());
        let rendered = filled.map(|(at, section)| section.render(if at == 0 { first } else { others }));
        [head.to_owned()].into_iter().chain(rendered).collect::<Vec<_>>().join("\n\n")
    };
    let shorter_others = (1..MOST_LINES_PER_LIST).rev().map(|others| (MOST_LINES_PER_LIST, others));
    let shorter_first = (1..MOST_LINES_PER_LIST).rev().map(|first| (first, 1));
    let mut attempts = shorter_others.chain(shorter_first).map(|(first, others)| render(first, others));
    attempts
        .find(|text| text.chars().count() <= MOST_CHARACTERS)
        .unwrap_or_else(|| crate::text::clip(&render(1, 1), MOST_CHARACTERS))
}

/// "A, B and 4 more".
pub fn some(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let hidden = items.len().saturating_sub(most);
    let shown = items.take(most).collect::<Vec<_>>().join("; ");
    if hidden > 0 { format!("{shown}; and {hidden} more") } else { shown }
}

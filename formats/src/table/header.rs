//! Column names, matched by meaning rather than by spelling.

use super::Row;
use crate::text::{fold, one_line, plain};

#[derive(Clone)]
pub(crate) struct Heading {
    pub column: usize,
    pub text: String,
    folded: String,
    /// Folded, without a remark in brackets: "Due (DD/MM/YYYY)" becomes "due".
    pub stem: String,
}

impl Heading {
    fn new(column: usize, cell: &str) -> Self {
        let spelled = plain(cell).replace('#', "no");
        Self {
            column,
            text: one_line(cell).unwrap_or_default(),
            folded: fold(&spelled),
            stem: fold(spelled.split(['(', '[']).next().unwrap_or_default()),
        }
    }

    fn is(&self, name: &str) -> bool {
        self.folded == name || self.stem == name
    }
}

/// Lookups take folded names separated by spaces, the best first.
pub(crate) struct Header(Vec<Heading>);

impl Header {
    pub fn new(row: &Row) -> Self {
        Self(row.cells.iter().map(|(&column, cell)| Heading::new(column, cell)).collect())
    }

    pub fn headings(&self) -> &[Heading] {
        &self.0
    }

    pub fn find(&self, names: &str) -> Option<&Heading> {
        names.split_whitespace().find_map(|name| {
            let exact = self.0.iter().find(|heading| heading.folded == name);
            exact.or_else(|| self.0.iter().find(|heading| heading.is(name)))
        })
    }

    pub fn find_all(&self, names: &str) -> Vec<&Heading> {
        let matches = |heading: &&Heading| names.split_whitespace().any(|name| heading.is(name));
        self.0.iter().filter(matches).collect()
    }

    pub fn has(&self, names: &str) -> bool {
        self.find(names).is_some()
    }
}

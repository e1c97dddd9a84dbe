//! Cells as text, whichever format they came from.

use std::collections::BTreeMap;

pub(super) struct Sheet {
    pub name: String,
    pub hidden: bool,
    /// Only the rows that hold something.
    pub rows: Vec<Row>,
}

impl Sheet {
    /// Whether leaving this sheet out deserves a warning, which a few lines of notes do not.
    pub fn looks_like_data(&self) -> bool {
        self.rows.iter().filter(|row| row.cells.len() > 1).count() > 1
    }
}

pub(crate) struct Row {
    /// Counted from 1, as an editor or a spreadsheet shows it.
    pub line: usize,
    /// Filled cells by column. Sparse, so that a far-away cell costs no more than a near one.
    pub cells: BTreeMap<usize, String>,
}

impl Row {
    pub fn new(line: usize) -> Self {
        Self { line, cells: BTreeMap::new() }
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(&column).map_or("", String::as_str)
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.cells.values().map(String::as_str)
    }

    pub fn repeats(&self, header: &Row) -> bool {
        self.cells.len() == header.cells.len()
            && self.values().zip(header.values()).all(|(a, b)| a.eq_ignore_ascii_case(b))
    }
}

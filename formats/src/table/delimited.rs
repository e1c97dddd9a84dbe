//! CSV and its relatives.
//!
//! The fields are scanned here because the `csv` crate accepts an unclosed quote, swallowing the
//! rest of the file, and does not see a quote that follows padding.

use super::grid::{Row, Sheet};
use super::layout::{HEADER_SEARCH_ROWS, Layout, is_footer};
use crate::ReadError;
use crate::limits::Budget;
use crate::text::clean;

pub(super) fn read(text: &str) -> Result<Sheet, ReadError> {
    let separator = declared_separator(text).unwrap_or_else(|| likeliest_separator(text));
    let mut scanner = Scanner::new(text, separator);
    let (mut rows, mut widths) = (Vec::new(), Vec::new());
    while let Some((row, width)) = scanner.next_row()? {
        rows.push(row);
        widths.push(width);
    }
    let header = Layout::find(&rows).ok_or(ReadError::NoTable)?.header_index;
    let columns = widths[header];
    let body: Vec<(&Row, usize)> =
        rows.iter().zip(widths).skip(header + 1).filter(|(row, _)| !is_footer(row)).collect();

    // An unquoted separator shifts the rest of its row into the wrong columns.
    if let Some((row, _)) = body.iter().find(|(row, _)| row.cells.range(columns..).count() > 0) {
        return Err(ReadError::TooManyCells { line: row.line, separator });
    }
    // Hand-typed files have short rows anywhere. A file that was cut off has one, unfinished.
    if let [earlier @ .., (last, width)] = body.as_slice()
        && *width < columns
        && !text.ends_with('\n')
        && !earlier.is_empty()
        && earlier.iter().all(|(_, width)| *width >= columns)
    {
        return Err(ReadError::Truncated { line: last.line });
    }
    Ok(Sheet { name: String::new(), hidden: false, rows })
}

/// Excel's `sep=;` line. It stays in the text, where it passes for a title.
fn declared_separator(text: &str) -> Option<char> {
    let first_line = text.lines().next()?.trim_matches('"');
    first_line.strip_prefix("sep=")?.chars().next()
}

/// The separator that yields the best header. Counting would be misled by commas in the text.
fn likeliest_separator(text: &str) -> char {
    let strength = |separator| {
        let mut scanner = Scanner::new(text, separator);
        let rows: Vec<Row> = std::iter::from_fn(|| scanner.next_row().ok().flatten())
            .map(|(row, _)| row)
            .take(HEADER_SEARCH_ROWS)
            .collect();
        Layout::find(&rows).filter(|layout| layout.named_columns > 1).map(|found| found.strength())
    };
    // The last of equals wins.
    ['|', '\t', ';', ','].into_iter().max_by_key(|&separator| strength(separator)).unwrap_or(',')
}

struct Scanner<'a> {
    rest: &'a str,
    separator: char,
    line: usize,
    budget: Budget,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, separator: char) -> Self {
        Self { rest: text, separator, line: 1, budget: Budget::default() }
    }

    /// The next row that holds something, and its number of fields, empty ones included.
    fn next_row(&mut self) -> Result<Option<(Row, usize)>, ReadError> {
        while !self.rest.is_empty() {
            let mut row = Row::new(self.line);
            let mut width = 0;
            loop {
                let text = self.field()?;
                if !text.is_empty() {
                    self.budget.spend_cell(&text)?;
                    row.cells.insert(width, text);
                }
                width += 1;
                if !self.consume(self.separator) {
                    break;
                }
            }
            self.consume('\n');
            self.line += 1;
            if !row.cells.is_empty() {
                self.budget.spend_row()?;
                return Ok(Some((row, width)));
            }
        }
        Ok(None)
    }

    fn field(&mut self) -> Result<String, ReadError> {
        let ends = [self.separator, '\n'];
        let is_padding = |c: char| c.is_whitespace() && !ends.contains(&c);
        let start = self.rest.trim_start_matches(is_padding);
        if let Some(quoted) = start.strip_prefix('"') {
            let unclosed = ReadError::UnclosedQuote { line: self.line };
            let Some((inside, after)) = split_at_closing_quote(quoted) else {
                return Err(unclosed);
            };
            let after = after.trim_start_matches(is_padding);
            if after.is_empty() || after.starts_with(ends) {
                self.line += inside.matches('\n').count();
                self.rest = after;
                return Ok(clean(&inside.replace("\"\"", "\"")));
            }
            // `"Big" launch` is plain text, but across fields this quote opens a later one.
            if inside.contains(ends) {
                return Err(unclosed);
            }
        }
        let (text, after) = start.split_at(start.find(ends).unwrap_or(start.len()));
        self.rest = after;
        Ok(clean(text))
    }

    fn consume(&mut self, mark: char) -> bool {
        let after = self.rest.strip_prefix(mark);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }
}

fn split_at_closing_quote(text: &str) -> Option<(&str, &str)> {
    let mut from = 0;
    loop {
        let quote = from + text[from..].find('"')?;
        let after = &text[quote + 1..];
        if !after.starts_with('"') {
            return Some((&text[..quote], after));
        }
        from = quote + 2;
    }
}

//! Bounds that keep a small file from costing much memory.

use crate::ReadError;

const MIB: usize = 1024 * 1024;

pub const MAX_FILE_BYTES: usize = 50 * MIB;
const MAX_UNPACKED_BYTES: usize = 250 * MIB;
const MAX_ROWS: usize = 200_000;
const MAX_CELLS: usize = 5_000_000;

pub(crate) fn check_file_size(bytes: usize) -> Result<(), ReadError> {
    check(bytes <= MAX_FILE_BYTES, "it is over 50 MiB")
}

pub(crate) fn check_unpacked_size(bytes: usize) -> Result<(), ReadError> {
    check(bytes <= MAX_UNPACKED_BYTES, "it unpacks to more than 250 MiB")
}

pub(crate) fn check_rows(rows: usize) -> Result<(), ReadError> {
    check(rows <= MAX_ROWS, "it has more than 200,000 rows")
}

fn check(fits: bool, excess: &str) -> Result<(), ReadError> {
    if fits { Ok(()) } else { Err(ReadError::TooLarge(excess.to_owned())) }
}

/// Counts what a file has yielded so far, across all its sheets.
#[derive(Default)]
pub(crate) struct Budget {
    rows: usize,
    cells: usize,
    bytes: usize,
}

impl Budget {
    pub fn spend_row(&mut self) -> Result<(), ReadError> {
        self.rows += 1;
        check_rows(self.rows)
    }

    /// Text is counted too, because a workbook can show one long string in every cell.
    pub fn spend_cell(&mut self, text: &str) -> Result<(), ReadError> {
        self.cells += 1;
        self.bytes += text.len();
        check(self.cells <= MAX_CELLS, "it has more than 5,000,000 filled cells")?;
        check_unpacked_size(self.bytes)
    }
}

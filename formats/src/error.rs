//! Why a file was refused. Each message names the cause and the fix.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("The file holds no tasks or contacts. Check that the export included some.")]
    Empty,

    #[error("The file is too large: {0}. Split it, or export less at a time.")]
    TooLarge(String),

    #[error(
        "This kind of file cannot be imported. Export the list as CSV, Excel (.xlsx), Trello JSON \
         or vCard."
    )]
    NotText,

    #[error(
        "Line {line} is in a text encoding that cannot be recognized. Save the file as \
         \"CSV UTF-8\" or as .xlsx."
    )]
    UnknownEncoding { line: usize },

    #[error(
        "This is an old Office file or has a password. Save it as .xlsx without a password, or as \
         CSV."
    )]
    OldOrLockedWorkbook,

    #[error(
        "The file is not a complete Excel workbook ({0}). Open it and save it again as .xlsx or \
         CSV; if it is a zip archive, unpack it first."
    )]
    DamagedWorkbook(String),

    #[error("The file is not a complete Trello board ({0}). In Trello, export the board as JSON again.")]
    NotTrello(String),

    #[error(
        "No list of tasks or contacts was found. Add a header row near the top: tasks need a \
         column named \"Task\", and contacts need \"Name\" and \"Email\" or \"Phone\"."
    )]
    NoTable,

    #[error(
        "A quotation mark on line {line} is never closed. Close or remove it; if the file was cut \
         off, export it again."
    )]
    UnclosedQuote { line: usize },

    #[error(
        "Line {line} has more cells than the header has columns. Put quotation marks around text \
         that contains {separator:?}, or add the missing column name."
    )]
    TooManyCells { line: usize, separator: char },

    #[error(
        "The file seems to be cut off at line {line}. Export it again, or complete or remove the \
         last entry."
    )]
    Truncated { line: usize },

    #[error(
        "The contact that starts on line {line} has no END:VCARD line, so the file seems to be \
         cut off. Export it again."
    )]
    UnfinishedCard { line: usize },

    #[error(
        "In column \"{column}\", \"{example}\" on line {line} could have the day or the month \
         first. Say which with --date-order day-first or --date-order month-first."
    )]
    AmbiguousDates { column: String, line: usize, example: String },

    #[error(
        "Column \"{column}\" mixes date orders: \"{day_first}\" on line {day_first_line} has the \
         day first, and \"{month_first}\" on line {month_first_line} has the month first. Write \
         them all one way, such as 2026-01-31."
    )]
    ContradictoryDates {
        column: String,
        day_first: String,
        day_first_line: usize,
        month_first: String,
        month_first_line: usize,
    },

    #[error(
        "In column \"{column}\", \"{example}\" on line {line} does not fit the order given with \
         --date-order. Correct the date, or leave the option out."
    )]
    WrongDateOrder { column: String, line: usize, example: String },
}

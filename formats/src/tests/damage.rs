use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::contacts::VCARDS;
use super::refusal;
use super::tasks::{JIRA, TRELLO};
use super::workbooks::planner;
use crate::{MAX_FILE_BYTES, Options, ReadError, read};

#[test]
fn an_unclosed_quote_is_refused_at_its_line() {
    let unclosed = ReadError::UnclosedQuote { line: 2 };
    assert_eq!(refusal("Task,Owner\n\"Sweep,Ann\nMop,Bo\n"), unclosed);
    assert_eq!(refusal("Task,Owner\n\"Sweep,Ann\n\"Mop\",Bo\n"), unclosed);
}

#[test]
fn cut_off_or_shifted_rows_are_refused() {
    assert_eq!(refusal("Task,Owner\nSweep,Ann\nMo"), ReadError::Truncated { line: 3 });
    let shifted = ReadError::TooManyCells { line: 2, separator: ',' };
    assert_eq!(refusal("Task,Owner\nSweep, mop,Ann\n"), shifted);
    assert!(matches!(refusal(&TRELLO[..100]), ReadError::NotTrello(_)));
}

#[test]
fn unrelated_files_are_refused() {
    assert_eq!(refusal(" \n"), ReadError::Empty);
    assert_eq!(refusal("Task,Owner\n"), ReadError::Empty);
    assert_eq!(refusal("Name,Price\nRye,4\n"), ReadError::NoTable);
    assert_eq!(refusal("%PDF-1.7"), ReadError::NotText);
    assert_eq!(refusal(b"Task\n\xC7\xE0\xE4\xE0\xF7\xE0\n"), ReadError::UnknownEncoding { line: 2 });
}

#[test]
fn a_record_is_not_taken_for_the_header() {
    assert_eq!(refusal("Issue key,Status\nBK-1,To Do\nBK-2,Done\n"), ReadError::NoTable);
}

#[test]
fn oversized_files_are_refused() {
    assert!(matches!(refusal(vec![0_u8; MAX_FILE_BYTES + 1]), ReadError::TooLarge(_)));
    assert!(matches!(refusal(format!("Task\n{}", "a\n".repeat(200_001))), ReadError::TooLarge(_)));
}

#[test]
fn mutated_files_never_panic_or_yield_nul() {
    const MARKS: &[u8] = b"\0\"\\,;:=\t\r\n 09-/<@\xC3\xFF";
    let mut rng = StdRng::seed_from_u64(7);
    let workbook = planner();
    for sample in [JIRA.as_bytes(), TRELLO.as_bytes(), VCARDS, workbook.as_slice()] {
        for _ in 0..60 {
            let mut file = sample.to_vec();
            for _ in 0..3 {
                let at = rng.random_range(0..file.len());
                match rng.random_range(0..8_u8) {
                    0 => file.truncate(at + 1),
                    1..4 => file[at] = rng.random(),
                    _ => file.insert(at, MARKS[rng.random_range(0..MARKS.len())]),
                }
            }
            if let Ok(import) = read(&file, &Options::default()) {
                // Escaped backslashes go first, lest the text "\u0000" be taken for a NUL.
                let json = serde_json::to_string(&import).unwrap().replace("\\\\", "");
                assert!(!json.contains("\\u0000"), "{json}");
            }
        }
    }
}

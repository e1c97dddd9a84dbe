use encoding_rs::WINDOWS_1252;

use super::{import, tasks_of};

const CLEAN: &str = "Task,Owner,Due,Estimate\nCafé sign,Zoë,2026-03-25,1.5\n\"Sweep, mop\",Bo,2026-04-01,2\n";

fn assert_reads_as_clean(file: impl AsRef<[u8]>) {
    let shown = String::from_utf8_lossy(file.as_ref()).into_owned();
    assert_eq!(import(file).records, import(CLEAN).records, "{shown}");
}

#[test]
fn encodings_make_no_difference() {
    let marked = format!("\u{FEFF}{CLEAN}");
    assert_reads_as_clean(&marked);
    assert_reads_as_clean(WINDOWS_1252.encode(CLEAN).0);
    for text in [CLEAN, marked.as_str()] {
        assert_reads_as_clean(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        assert_reads_as_clean(text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    }
}

#[test]
fn line_ends_and_padding_make_no_difference() {
    assert_reads_as_clean(CLEAN.replace('\n', "\r\n"));
    assert_reads_as_clean(CLEAN.replace('\n', "\r"));
    assert_reads_as_clean(CLEAN.replace('\n', " ,\n,,,\n  "));
    assert_reads_as_clean(CLEAN.replace(' ', "\u{A0}").replace("Bo", "Bo\0"));
    assert_reads_as_clean(CLEAN.trim_end());
}

#[test]
fn titles_repeated_headers_and_totals_are_not_tasks() {
    assert_reads_as_clean(format!("Tasks\n# Exported: today\n\n{CLEAN}Total,,,3.5\n"));
    assert_reads_as_clean(format!("{CLEAN}Task,Owner,Due,Estimate\nExported on 1 May"));
}

#[test]
fn a_german_sheet_reads_like_an_english_one() {
    let german = "Aufgabe;Zuständig;Fällig am;Aufwand (Tage)\n\
                  Café sign;Zoë;25.03.26;1,5\nSweep, mop;Bo;01.04.26;2\n";
    assert_reads_as_clean(german);
    assert_reads_as_clean(german.replace(';', "\t"));
    assert_reads_as_clean(format!("sep=;\n{german}"));
}

#[test]
fn quotes_inside_plain_text_are_kept() {
    let sheet = import("Task\n\"Big\" launch\nBuy 24\" screen\n");
    let titles: Vec<&str> = tasks_of(&sheet).iter().map(|task| task.title.as_str()).collect();
    assert_eq!(titles, ["\"Big\" launch", "Buy 24\" screen"]);
}

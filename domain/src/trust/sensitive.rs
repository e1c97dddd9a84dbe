//! Spots numbers and secrets that should not travel in a message.
//!
//! A false alarm stops honest work, so a match needs a checksum, a distinctive shape or a label.

use std::fmt;
use std::sync::LazyLock;

use iban::Iban;
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensitive {
    CardNumber,
    BankAccount,
    NationalId,
    SecretKey,
}

impl fmt::Display for Sensitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CardNumber => "a card number",
            Self::BankAccount => "a bank account number",
            Self::NationalId => "a national id number",
            Self::SecretKey => "a password or secret key",
        })
    }
}

/// One kind of sensitive data that the text holds, if any.
pub fn find(text: &str) -> Option<Sensitive> {
    let text: String = text.chars().filter_map(as_read).collect();
    // Markdown's markers may split a value or glue it to its neighbour, so try both readings.
    let joined = text.replace(['*', '`', '~', '\\'], "");
    let parted = text.replace(['*', '`', '~', '\\', '_'], " ");
    let holds = |check: fn(&str) -> bool| check(&joined) || check(&parted);

    // Accounts come before cards, because part of an IBAN can pass for a card number.
    if holds(has_secret) {
        Some(Sensitive::SecretKey)
    } else if holds(has_bank_account) {
        Some(Sensitive::BankAccount)
    } else if holds(has_card_number) {
        Some(Sensitive::CardNumber)
    } else {
        holds(has_national_id).then_some(Sensitive::NationalId)
    }
}

/// The character that a person would take this one for, or none if it is invisible.
fn as_read(character: char) -> Option<char> {
    match character {
        '\u{ad}' | '\u{34f}' | '\u{180e}' | '\u{feff}' | '\u{fe00}'..='\u{fe0f}' => None,
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => None,
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(character) - 0xfee0),
        _ if character.is_whitespace() && character != '\n' => Some(' '),
        _ => Some(character),
    }
}

/// A verbose-mode pattern, in which `<then>` stands for what may lie between a label and its value.
macro_rules! pattern {
    ($name:ident = $source:literal) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| {
            let source = concat!("(?x)", $source).replace("<then>", AFTER_LABEL);
            Regex::new(&source).expect("the pattern is valid")
        });
    };
}

const AFTER_LABEL: &str = r#"(?:\s?(?:number|num|no|nr))?(?:[\s:=\#."'|(-]|\bis\b){0,8}"#;

pattern!(PHRASE = r"[0-9A-Za-z]+ (?: [\s._-]{1,3} [0-9A-Za-z]+ )*");
pattern!(LONG_FRACTION = r"[0-9] \. [0-9]{14,}");
pattern!(DATE = r"^(?: (?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9] | (?:[0-3][0-9][.-]){2}(?:19|20)[0-9]{2} )\b");
pattern!(REFERENCE = r"(?i) \b(?:invoice|order|po|ref|reference|ticket|tracking) <then> [0-9-]+");
pattern!(
    CARD_ISSUER = r"^(?:
        4[0-9]{15} (?:[0-9]{3})?  # Visa
      | (?:5[1-5][0-9]{2}|222[1-9]|22[3-9][0-9]|2[3-6][0-9]{2}|27[01][0-9]|2720) [0-9]{12}  # Mastercard
      | 3[47][0-9]{13}  # American Express
      | 3(?:0[0-5]|[689][0-9]) [0-9]{11} (?:[0-9]{2})?  # Diners Club
      | (?:6011|64[4-9][0-9]|6[25][0-9]{2}|35[2-8][0-9]) [0-9]{12,15}  # Discover, UnionPay, JCB
    )$"
);
pattern!(
    LABELLED_ACCOUNT = r"(?i)
        \b(?: sort[\s-]?code | routing | aba | bsb | (?:account|acct|a/c)\.?\s?(?:number|num|no|nr|\#) )
        <then> (?<value> [0-9] (?:[\x20-]?[0-9])* )"
);
pattern!(LONG_ACCOUNT = r"(?i) \b(?:account|acct|a/c) <then> [0-9]{4}\x20?[0-9]{4}");
pattern!(US_SSN = r"(?:^|[^0-9A-Za-z-]) [0-9]{3}-[0-9]{2}-[0-9]{4} (?:$|[^0-9A-Za-z-])");
// Spaced and in lower case, it would match "at 250000 a year".
pattern!(
    UK_NINO = r"\b(?:
        [A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] (?:\x20?[0-9]{2}){3} \x20?[A-D]
      | [a-ceghj-pr-tw-z][a-ceghj-npr-tw-z] [0-9]{6} [a-d]
    )\b"
);
pattern!(
    LABELLED_ID = r"(?i)
        \b(?: ssn | social\s(?:security|insurance) | national\s(?:insurance|id|identity) | passport
            | (?:id|identity)\scard | driv(?:er'?s|ing)\slicen[cs]e
            | tax(?:payer)?\s(?:id|identification|file|reference|number|no)
            | aadhaar | bsn | codice\sfiscale | cpf | curp | dni | nino | nric | personnummer | pesel
            | steuer-?(?:id|nummer) | (?-i: EIN | I?TIN | NI[EF]? | PAN | SIN | TFN | UTR ) )
        <then> (?<value> (?-i:[A-Z]{1,2}\x20)? [a-z]{0,6} [0-9][0-9a-z]* (?:[\x20.-][0-9]+)* )"
);
pattern!(
    KNOWN_KEY = r"
        -----BEGIN [A-Z0-9\x20]* PRIVATE\x20KEY
      | (?:^|[^0-9A-Za-z]) (?:
            sk-[0-9A-Za-z_-]*[0-9A-Za-z]{16}  # OpenAI and the like
          | (?:AKIA|ASIA)[0-9A-Z]{16}  # AWS
          | gh[oprsu]_[0-9A-Za-z]{30} | github_pat_[0-9A-Za-z_]{30}  # GitHub
          | (?:xox[abeprs]|xapp)-[0-9][0-9A-Za-z-]{10}  # Slack
          | (?:[rs]k_live|[rs]k_test|whsec)_[0-9A-Za-z]{16}  # Stripe
          | (?:AIza|GOCSPX-|ya29\.)[0-9A-Za-z_-]{28}  # Google
          | eyJ[0-9A-Za-z_-]{8,} \. eyJ[0-9A-Za-z_-]{4,} \. [0-9A-Za-z_-]{8}  # JWT
          | aicos_[0-9A-Za-z_-]{40}
        )"
);
pattern!(
    LABELLED_SECRET = r#"(?i)
        (?: (?: pass(?:word|wd|phrase|code) | pwd | (?:api|access|private|secret)[\x20_-]?key )
            ["']? \x20* (?: \bis\b:? | [:=] )
          | (?:secret|token) ["']? \x20* [:=] )
        \s* ["']? (?<value> [^\s"']+ )"#
);

fn has_secret(text: &str) -> bool {
    KNOWN_KEY.is_match(text) || values(&LABELLED_SECRET, text).any(looks_secret)
}

/// Tells `hunter2` from the next word of a sentence, a link or a placeholder.
fn looks_secret(value: &str) -> bool {
    let value = value.trim_end_matches(['.', ',', ';', '!', '?', ')']);
    let points_elsewhere = value.starts_with(['<', '[', '{']) || value.starts_with("${") || value.contains("://");
    let is_no_word = value.contains(|c: char| c.is_ascii_digit() || "!#$%^&+".contains(c))
        || value.split(|c: char| !c.is_ascii_alphabetic()).any(|letters| letters.len() >= 20);
    value.len() >= 6 && is_no_word && !points_elsewhere && !DATE.is_match(value)
}

fn has_bank_account(text: &str) -> bool {
    any_groups(text, starts_like_iban, |groups| groups.concat().to_ascii_uppercase().parse::<Iban>().is_ok())
        || values(&LABELLED_ACCOUNT, text).any(is_long_number)
        || LONG_ACCOUNT.is_match(text)
}

fn starts_like_iban(group: &str) -> bool {
    group.bytes().take_while(u8::is_ascii_alphabetic).count() == 2
        && group.bytes().skip(2).take(2).filter(u8::is_ascii_digit).count() == 2
}

fn has_card_number(text: &str) -> bool {
    let starts_like_card = |group: &str| group.starts_with(['2', '3', '4', '5', '6']);
    any_groups(&LONG_FRACTION.replace_all(text, ","), starts_like_card, is_card_number)
}

fn is_card_number(groups: &[&str]) -> bool {
    // One in ten of all numbers passes Luhn, so dates and phone numbers are told apart by layout.
    let sizes: Vec<usize> = groups.iter().map(|group| group.len()).collect();
    let has_card_layout = matches!(sizes[..], [_] | [4, 6, 4 | 5] | [4, 4, 4, 2..=4] | [4, 4, 4, 4, 3])
        || sizes.iter().all(|&size| size == 1);
    let number = groups.concat();
    has_card_layout && CARD_ISSUER.is_match(&number) && passes_luhn(&number)
}

fn passes_luhn(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|c| c.to_digit(10));
    let weighted = digits.zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    weighted.map(|product| product / 10 + product % 10).sum::<u32>().is_multiple_of(10)
}

fn has_national_id(text: &str) -> bool {
    let unreferenced = REFERENCE.replace_all(text, ",");
    US_SSN.is_match(&unreferenced) || UK_NINO.is_match(text) || values(&LABELLED_ID, text).any(is_long_number)
}

fn is_long_number(value: &str) -> bool {
    value.bytes().filter(u8::is_ascii_digit).count() >= 6 && !DATE.is_match(value)
}

fn values<'a>(labelled: &'a Regex, text: &'a str) -> impl Iterator<Item = &'a str> {
    labelled.captures_iter(text).filter_map(|found| Some(found.name("value")?.as_str()))
}

/// Tries every stretch of neighbouring groups, so that numbers on either side hide nothing.
fn any_groups(text: &str, may_start: fn(&str) -> bool, accepts: fn(&[&str]) -> bool) -> bool {
    const MOST_GROUPS: usize = 19;
    PHRASE.find_iter(text).any(|phrase| {
        let groups = phrase.as_str().split(|c: char| !c.is_ascii_alphanumeric());
        let groups: Vec<&str> = groups.filter(|group| !group.is_empty()).collect();
        (0..groups.len())
            .filter(|&first| may_start(groups[first]))
            .any(|first| (first..groups.len()).take(MOST_GROUPS).any(|last| accepts(&groups[first..=last])))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_all(expected: Option<Sensitive>, texts: &[&str]) {
        for text in texts {
            assert_eq!(find(text), expected, "{text}");
        }
    }

    #[test]
    fn cards_are_found_however_they_are_written() {
        let texts = [
            "Use 4111111111111111.",
            "5555-5555-5555-4444 or 3782 822463 10005",
            "2223.0031.2200.3222",
            "room 12 4111 1111 1111 1111 12 28 123",
            "41\u{200b}11\u{a0}1111\u{2011}1111 1111",
            "４１１１ １１１１ １１１１ １１１１",
            "41**11** _1111_ `1111` 1111",
        ];
        assert_all(Some(Sensitive::CardNumber), &texts);
    }

    #[test]
    fn bank_accounts_need_a_checksum_or_a_label() {
        let texts = [
            "Pay DE89370400440532013000 today",
            "gb82 west 1234 5698 7654 32 please",
            "**Account no.:** 1234567",
            "sort code 20-00-00",
            "The routing number is 021000021",
            "into account 12345678",
        ];
        assert_all(Some(Sensitive::BankAccount), &texts);
    }

    #[test]
    fn national_ids_need_their_shape_or_a_label() {
        let texts = [
            "It is 123-45-6789.",
            "SSN 123456789",
            "AB 12 34 56 C",
            "Passport no. C01X00T47",
            "tax_id: 12-3456789",
            "CPF 123.456.789-09",
        ];
        assert_all(Some(Sensitive::NationalId), &texts);
    }

    #[test]
    fn keys_and_passwords_are_found() {
        // Assembled here so that secret scanners have nothing to report.
        let tail = "A1B2C3D4".repeat(5);
        let jwt = format!("eyJ{tail}.eyJ{tail}.");
        let prefixes = ["sk-proj-", "AKIA", "ghp_", "xoxb-1", "sk_live_", "AIza", "aicos_", &jwt];
        for prefix in prefixes.into_iter().chain(["**Password:** ", "API_KEY=", "api key = "]) {
            assert_all(Some(Sensitive::SecretKey), &[&format!("Use _{prefix}{tail}_ now")]);
        }
        let pem = format!("-----BEGIN RSA {} KEY-----", "PRIVATE");
        assert_all(Some(Sensitive::SecretKey), &[&pem, "the password is hunter2."]);
    }

    #[test]
    fn ordinary_business_text_passes() {
        let texts = [
            "Call +1 415 555 0132, +44 20 7946 0958 or 415-555-0132",
            "Between 25-12-2026 26-12-2026 and 2027-01-15",
            "Invoice 123-45-6789, INV-2026-000142 and order 412-1234567-1234567",
            "We are at 250000 a year, $4,111,111.11 in all, a ratio of 0.4111111111111111",
            "T-142 waits on task-01jabcdefghjkmnpqrstvwxyz0",
            "Mistyped: 4111 1111 1111 1112 and DE89370400440532013001",
            "Renew passport: 2027-01-15. The savings account is 250000.",
            "The password is expired. API key: <your-key-1>. Reset password: https://example.com/1",
        ];
        assert_all(None, &texts);
    }
}

//! From bytes to text, for files that do not say how they are encoded.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::ReadError;

const SAMPLE_BYTES: usize = 4096;

/// Drops a byte-order mark and turns UTF-16 into UTF-8, so that ASCII markers can be searched for.
pub(crate) fn to_ascii_compatible(bytes: &[u8]) -> Result<Cow<'_, [u8]>, ReadError> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess_width(bytes), 0));
    let body = &bytes[mark..];
    if encoding == UTF_8 {
        return if is_binary(body) { Err(ReadError::NotText) } else { Ok(Cow::Borrowed(body)) };
    }
    let (text, _) = encoding.decode_without_bom_handling(body);
    if !body.len().is_multiple_of(2) {
        return Err(ReadError::Truncated { line: text.lines().count() });
    }
    Ok(Cow::Owned(text.into_owned().into_bytes()))
}

/// Decodes line by line, because files edited on two systems mix UTF-8 and Windows-1252.
/// Every line of the result ends in a bare line feed, except perhaps the last.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    let mut text = String::with_capacity(bytes.len());
    for (index, line) in lines(bytes).enumerate() {
        if index > 0 {
            text.push('\n');
        }
        match str::from_utf8(line) {
            Ok(line) => text.push_str(line),
            Err(_) if is_western(line) => {
                text.push_str(&WINDOWS_1252.decode_without_bom_handling(line).0);
            }
            Err(_) => return Err(ReadError::UnknownEncoding { line: index + 1 }),
        }
    }
    text.retain(|c| c != '\0');
    Ok(text)
}

/// Splits at LF, CRLF or CR.
pub(crate) fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(bytes);
    std::iter::from_fn(move || {
        let current = rest?;
        let Some(end) = current.iter().position(|byte| b"\r\n".contains(byte)) else {
            return rest.take();
        };
        let (line, tail) = current.split_at(end);
        rest = Some(tail.strip_prefix(b"\r\n").unwrap_or(&tail[1..]));
        Some(line)
    })
}

/// In UTF-16, separators and Latin letters put a zero in every other byte.
fn guess_width(bytes: &[u8]) -> &'static Encoding {
    let sample = sample(bytes);
    let zeros_from = |start| sample.iter().skip(start).step_by(2).filter(|&&b| b == 0).count();
    let (even, odd) = (zeros_from(0), zeros_from(1));
    let dominates = |many: usize, few: usize| many > sample.len() / 8 && many > few * 4;
    if dominates(odd, even) {
        UTF_16LE
    } else if dominates(even, odd) {
        UTF_16BE
    } else {
        UTF_8
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    let sample = sample(bytes);
    let controls = sample.iter().filter(|&&byte| matches!(byte, 1..=8 | 14..=25)).count();
    bytes.starts_with(b"%PDF") || controls > sample.len() / 32
}

/// Western text has an accent here and there. Runs of them, or bytes that Windows-1252 hardly
/// uses, mean Cyrillic, Greek or East Asian text, which would come out as nonsense.
fn is_western(line: &[u8]) -> bool {
    let has_run = line.windows(4).any(|run| run.iter().all(|&byte| byte > 0xA0));
    !has_run && !line.iter().any(|&byte| matches!(byte, 0x81 | 0x83 | 0x8D | 0x8F | 0x90 | 0x9D))
}

fn sample(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SAMPLE_BYTES)]
}

//! Reads from a zip archive's directory how large it will be once unpacked.

const END_OF_DIRECTORY: &[u8] = b"PK\x05\x06";
const DIRECTORY_ENTRY: &[u8] = b"PK\x01\x02";
const ENTRY_FIXED_BYTES: usize = 46;
/// Stands in for a size that is stored in the entry's Zip64 field.
const SEE_ZIP64: usize = 0xFFFF_FFFF;
const ZIP64_FIELD: usize = 1;

/// `None` if the directory, which comes last in the file, is missing or damaged.
pub(super) fn unpacked_size(archive: &[u8]) -> Option<usize> {
    let end = archive.windows(4).rposition(|window| window == END_OF_DIRECTORY)?;
    let mut entry = archive.get(number(archive, end + 16, 4)?..)?;
    let mut total = None;
    while entry.starts_with(DIRECTORY_ENTRY) {
        let extra_start = ENTRY_FIXED_BYTES + number(entry, 28, 2)?;
        let extra_end = extra_start + number(entry, 30, 2)?;
        let size = match number(entry, 24, 4)? {
            SEE_ZIP64 => zip64_size(entry.get(extra_start..extra_end)?)?,
            size => size,
        };
        total = Some(size.saturating_add(total.unwrap_or(0)));
        entry = entry.get(extra_end + number(entry, 32, 2)?..)?;
    }
    total
}

fn zip64_size(mut fields: &[u8]) -> Option<usize> {
    while number(fields, 0, 2)? != ZIP64_FIELD {
        fields = fields.get(4 + number(fields, 2, 2)?..)?;
    }
    number(fields, 4, 8)
}

/// The little-endian number of `width` bytes at `offset`.
fn number(bytes: &[u8], offset: usize, width: usize) -> Option<usize> {
    let digits = bytes.get(offset..offset + width)?;
    let value = digits.iter().rev().fold(0_u64, |value, &byte| (value << 8) | u64::from(byte));
    usize::try_from(value).ok()
}

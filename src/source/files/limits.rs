//! How large input may be. Each limit is far above real use.

use std::io::Read;

use anyhow::{Result, ensure};

/// The text of one song.
pub const MAX_SONG_BYTES: usize = 1 << 20;
/// One row of a table or one JSON object, with all its columns.
pub const MAX_ROW_BYTES: usize = 16 << 20;
/// A file that is read whole, once unpacked: a page, a book, a list.
pub const MAX_DOCUMENT_BYTES: usize = 32 << 20;

/// A workbook, once unpacked.
pub const MAX_WORKBOOK_BYTES: usize = 1 << 30;

pub fn check(what: &str, bytes: usize, limit: usize) -> Result<()> {
    ensure!(
        bytes <= limit,
        "{what} is longer than the limit of {} MiB",
        limit >> 20
    );
    Ok(())
}

/// Replaces `bytes` with all of the input, stopping as soon as it is too long.
pub fn read_all(input: impl Read, limit: usize, bytes: &mut Vec<u8>) -> Result<()> {
    bytes.clear();
    input.take(limit as u64 + 1).read_to_end(bytes)?;
    check("the file", bytes.len(), limit)
}

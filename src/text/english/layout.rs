//! What the build, which writes the English tables, and the analyser, which reads them, agree on.

/// The slots of the open-addressed index from a spelling to its line in the dictionary.
pub const SLOTS: usize = 1 << 18;

/// A slot holds its line's offset in these low bits, and above them the same bits of the
/// spelling's hash, so that a search for a missing word seldom reads a line.
pub const OFFSET_MASK: u32 = (1 << 22) - 1;

/// FNV-1a.
pub fn hash(spelling: &str) -> usize {
    let mut hash: u32 = 0x811c_9dc5;
    for &byte in spelling.as_bytes() {
        hash = (hash ^ byte as u32).wrapping_mul(0x0100_0193);
    }
    (hash ^ hash >> 15) as usize
}

/// Whether a word is among the tenth that the spelling model never learns from.
pub fn is_held_out(spelling: &str) -> bool {
    hash(spelling).is_multiple_of(10)
}

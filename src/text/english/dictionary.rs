//! CMUdict, through the index that the build makes.

use super::layout;

// Functions, since the bytes of a constant would be copied into the crate's metadata.
fn entries() -> &'static str {
    include_str!(concat!(env!("OUT_DIR"), "/english.txt"))
}

fn slots() -> &'static [[u8; 4]] {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/english.index"));
    bytes.as_chunks().0
}

/// The phonemes of a lower-case spelling.
pub fn look_up(spelling: &str) -> Option<&'static str> {
    let hash = layout::hash(spelling);
    (hash..)
        .map(|slot| u32::from_le_bytes(slots()[slot % layout::SLOTS]))
        .take_while(|&slot| slot != 0)
        .filter(|slot| (slot ^ hash as u32) & !layout::OFFSET_MASK == 0)
        .map(|slot| (slot & layout::OFFSET_MASK) as usize)
        .find_map(|offset| {
            entries()[offset..]
                .strip_prefix(spelling)?
                .strip_prefix(' ')
        })
        .and_then(|rest| Some(&rest[..memchr::memchr(b'\n', rest.as_bytes())?]))
}

/// CMUdict's words that [`super::guess`] did not learn from, with their phonemes.
pub fn held_out() -> impl Iterator<Item = (&'static str, &'static str)> {
    let cmudict = entries().rsplit("\n\n").next().unwrap_or_default();
    let entries = cmudict.lines().filter_map(|line| line.split_once(' '));
    entries.filter(|(spelling, _)| {
        layout::is_held_out(spelling) && spelling.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}

//! The two English tables that the build makes: CMUdict's index, and the spelling tree.

use std::sync::LazyLock;

use super::layout::{self, NODE_BYTES, Tail};

// Functions, since the bytes of a constant would be copied into the crate's metadata.
fn entries() -> &'static str {
    include_str!(concat!(env!("OUT_DIR"), "/english.txt"))
}

fn slots() -> &'static [[u8; 4]] {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/english.index"));
    bytes.as_chunks().0
}

fn tree() -> &'static [[u8; NODE_BYTES]] {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/english.tree"));
    bytes.as_chunks().0
}

static SOUNDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let sounds = include_str!(concat!(env!("OUT_DIR"), "/english.sounds"));
    sounds.split('\n').collect()
});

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

/// CMUdict's words that [`guess`] did not learn from, with their phonemes.
pub fn held_out() -> impl Iterator<Item = (&'static str, &'static str)> {
    let cmudict = entries().rsplit("\n\n").next().unwrap_or_default();
    let entries = cmudict.lines().filter_map(|line| line.split_once(' '));
    entries.filter(|(spelling, _)| {
        layout::is_held_out(spelling) && spelling.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}

/// The phonemes that lower-case letters suggest, without a look at the dictionary.
pub fn guess(spelling: &str) -> String {
    let word = spelling.as_bytes();
    let mut tail = Tail::default();
    let mut sounds = Vec::with_capacity(word.len());
    for at in (0..word.len()).rev() {
        let sound = likeliest_sound(tail.features(word, at));
        let phonemes = SOUNDS[usize::from(sound)];
        tail.push(sound, phonemes);
        sounds.extend((!phonemes.is_empty()).then_some(phonemes));
    }
    sounds.reverse();
    let phonemes = sounds.join(" ");
    match phonemes.contains('1') {
        true => phonemes,
        false if phonemes.contains('2') => phonemes.replacen('2', "1", 1),
        false => phonemes.replacen('0', "1", 1),
    }
}

fn likeliest_sound(features: [u8; layout::FEATURES]) -> u8 {
    let mut node = &tree()[0];
    loop {
        let first = std::array::from_fn(|byte| node[layout::FIRST_CHILD + byte]);
        let children = &tree()[u32::from_le_bytes(first) as usize..];
        let children = &children[..usize::from(node[layout::CHILDREN])];
        let answer = features[usize::from(node[layout::FEATURE])];
        match children.iter().find(|it| it[layout::ANSWER] == answer) {
            Some(child) => node = child,
            None => return node[layout::SOUND],
        }
    }
}

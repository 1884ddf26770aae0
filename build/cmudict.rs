//! Indexes CMUdict, with our additions, so that the analyser can use it without parsing it.

use std::fs::{self, File};
use std::path::Path;

use liblzma::read::XzDecoder;

use crate::{Result, layout, rows, spelling_model};

const PACKED: &str = "corpora/dictionaries/cmudict.dict.xz";
const ADDITIONS: &str = "corpora/readings/english.txt";
pub const INPUTS: &[&str] = &[
    PACKED,
    ADDITIONS,
    "build/cmudict.rs",
    "build/spelling_model.rs",
    "src/text/english/layout.rs",
    "src/text/english/letters.rs",
];

pub fn build(out: &Path) -> Result<()> {
    let cmudict = std::io::read_to_string(XzDecoder::new(File::open(PACKED)?))?;
    let additions = fs::read_to_string(ADDITIONS)?;
    let cmudict: Vec<_> = entries(&cmudict).collect();

    // A search stops at its first match, so additions go in first. Offset 0 marks a free slot.
    let mut text = String::from("\n");
    let mut slots = vec![[0; 4]; layout::SLOTS];
    let additions: Vec<_> = entries(&additions).collect();
    for (index, &(spelling, phonemes)) in additions.iter().chain(&cmudict).enumerate() {
        // A blank line tells where CMUdict starts.
        text.extend((index == additions.len()).then_some('\n'));
        let mut slot = layout::hash(spelling) % layout::SLOTS;
        while slots[slot] != [0; 4] {
            slot = (slot + 1) % layout::SLOTS;
        }
        assert!(
            text.len() <= layout::OFFSET_MASK as usize,
            "the dictionary outgrew its index"
        );
        let tag = layout::hash(spelling) as u32 & !layout::OFFSET_MASK;
        slots[slot] = (tag | text.len() as u32).to_le_bytes();
        text.extend([spelling, " ", phonemes, "\n"]);
    }
    fs::write(out.join("english.txt"), text)?;
    fs::write(out.join("english.index"), slots.as_flattened())?;

    let (sounds, weights) = spelling_model::learn(&cmudict);
    fs::write(out.join("english.sounds"), sounds)?;
    Ok(fs::write(out.join("english.weights"), weights)?)
}

/// Each spelling with its first pronunciation; CMUdict numbers the others, as in `read(2)`.
fn entries(table: &str) -> impl Iterator<Item = (&str, &str)> {
    rows(table)
        .filter_map(|row| row.split('#').next()?.trim_end().split_once(' '))
        .filter(|(spelling, _)| !spelling.ends_with(')'))
        // Every sung word takes a beat, even a hum: our additions give those a vowel.
        .filter(|(_, phonemes)| phonemes.contains(['0', '1', '2']))
}

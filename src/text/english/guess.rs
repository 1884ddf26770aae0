//! The phonemes that a word's letters suggest, by the model that the build learns.

use std::sync::LazyLock;

use super::letters::{self, MAX_SOUNDS};

// A function, since the bytes of a constant would be copied into the crate's metadata.
fn weights() -> &'static [i8] {
    bytemuck::cast_slice(include_bytes!(concat!(env!("OUT_DIR"), "/english.weights")))
}

static MENUS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let lines = include_str!(concat!(env!("OUT_DIR"), "/english.sounds")).lines();
    lines
        .map(|line| line.split_terminator(',').collect())
        .collect()
});

/// Without a look at the dictionary. `None` unless the word is in a to z, and has a vowel.
pub fn guess(spelling: &str) -> Option<String> {
    if !spelling.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    let (weights, letters) = (weights(), letters::letters(spelling.as_bytes()));
    let vowels = (0..letters.len()).filter(|&at| letters[at].is_vowel());
    let stressed = vowels.max_by_key(|&at| {
        let places = letters[at].stress_features();
        places
            .iter()
            .map(|&place| i32::from(weights[place as usize]))
            .sum::<i32>()
    })?;

    let mut sounds = Vec::with_capacity(letters.len());
    let mut later = 0;
    for (at, letter) in letters.iter().enumerate().rev() {
        let mut scores = [0i16; MAX_SOUNDS];
        let places = letter.sound_features(&letters[stressed], later);
        for &place in &places[..letter.sound_feature_count()] {
            let row = &weights[place as usize..][..MAX_SOUNDS];
            scores
                .iter_mut()
                .zip(row)
                .for_each(|(score, &weight)| *score += i16::from(weight));
        }
        let options = MENUS[letter.menu(at == stressed)].iter().zip(scores);
        let (&sound, _) = options.max_by_key(|option| option.1)?;
        later = letters::with_sound(later, sound);
        sounds.extend((!sound.is_empty()).then_some(sound));
    }
    sounds.reverse();
    Some(sounds.join(" "))
}

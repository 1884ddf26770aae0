//! Learns from CMUdict how letters sound: a decision tree that reads a word from its end.

use std::collections::HashMap;

use crate::layout::{self, FEATURES, NODE_BYTES, Tail};

/// The sounds that each letter may have, likeliest first. Any letter may also be silent.
const SOUNDS: [&str; 26] = [
    "AE,AH,AA,EY,AO,EH,IH,ER,AW,AY,OW,IY,W AA,Y AH",
    "B",
    "K,S,CH,SH,K AH,T S",
    "D,T,JH",
    "EH,IY,AH,IH,ER,EY,UW,Y UW,AY,OW,AA,OY,Y",
    "F,V",
    "G,JH,ZH,F,K",
    "HH",
    "IH,IY,AY,AH,ER,Y,AA,AE",
    "JH,Y,HH,ZH",
    "K",
    "L,AH L,Y",
    "M,AH M,M AH",
    "N,NG,AH N,N Y",
    "OW,AA,AO,AH,ER,UW,AW,UH,OY,IH,W,W AH",
    "P,F",
    "K",
    "R,ER",
    "S,Z,SH,ZH",
    "T,TH,SH,CH,DH,D",
    "AH,UW,ER,UH,Y UW,Y AH,Y UH,Y ER,W,IH,AH W",
    "V,F",
    "W,V,F,HH W",
    "K S,G Z,Z,K SH,S,K",
    "IY,IH,AY,Y,AH,ER",
    "Z,S,T S,ZH,CH",
];

struct Example {
    features: [u8; FEATURES],
    sound: u8,
}

type Node = [u8; NODE_BYTES];

/// The sounds, by number, and the tree that picks one for a letter.
pub fn learn(entries: &[(&str, &str)]) -> (Vec<String>, Vec<Node>) {
    let allowed = SOUNDS.map(|sounds| sounds.split(',').collect::<Vec<_>>());
    let mut sounds = vec![String::new()];
    let mut numbers = HashMap::from([("", 0)]);
    let mut examples = Vec::new();
    for &(spelling, phonemes) in entries {
        let word = spelling.as_bytes();
        let mut aligned = Vec::new();
        if layout::is_held_out(spelling)
            || !word.iter().all(u8::is_ascii_lowercase)
            || !align(word, phonemes, &allowed, &mut aligned)
        {
            continue;
        }
        let mut tail = Tail::default();
        for (at, phonemes) in (0..word.len()).rev().zip(aligned) {
            let sound = *numbers.entry(phonemes).or_insert_with(|| {
                sounds.push(phonemes.into());
                u8::try_from(sounds.len() - 1).expect("at most 256 sounds")
            });
            let features = tail.features(word, at);
            examples.push(Example { features, sound });
            tail.push(sound, phonemes);
        }
    }
    let mut tree = vec![Node::default()];
    grow(&mut tree, 0, &examples.iter().collect::<Vec<_>>(), 0);
    (sounds, tree)
}

/// Gives each letter its phonemes, last letter first, if the word can be read that way at all.
fn align<'a>(
    word: &[u8],
    phonemes: &'a str,
    allowed: &[Vec<&str>],
    aligned: &mut Vec<&'a str>,
) -> bool {
    let Some((letter, rest)) = word.split_first() else {
        return phonemes.is_empty();
    };
    for sound in &allowed[(letter - b'a') as usize] {
        if let Some(end) = matched(sound.as_bytes(), phonemes.as_bytes())
            && align(
                rest,
                &phonemes[phonemes.len().min(end + 1)..],
                allowed,
                aligned,
            )
        {
            aligned.push(&phonemes[..end]);
            return true;
        }
    }
    let silent = align(rest, phonemes, allowed, aligned);
    if silent {
        aligned.push("");
    }
    silent
}

/// The bytes that a sound takes up at the start of some phonemes, whatever their stress.
fn matched(sound: &[u8], phonemes: &[u8]) -> Option<usize> {
    let (mut done, mut end) = (0, 0);
    while done < sound.len() {
        if end == phonemes.len() || phonemes[end] != sound[done] {
            return None;
        }
        (done, end) = (done + 1, end + 1);
        if end < phonemes.len() && phonemes[end].is_ascii_digit() {
            end += 1;
        }
    }
    (end == phonemes.len() || phonemes[end] == b' ').then_some(end)
}

fn grow(tree: &mut Vec<Node>, node: usize, examples: &[&Example], asked: u16) {
    let mut counts = [0; 256];
    let mut likeliest = 0;
    for example in examples {
        let sound = example.sound as usize;
        counts[sound] += 1;
        if counts[sound] > counts[likeliest] {
            likeliest = sound;
        }
    }
    tree[node][layout::SOUND] = likeliest as u8;
    if counts[likeliest] == examples.len() {
        return;
    }
    let Some(feature) = best_feature(examples, asked) else {
        return;
    };
    let mut by_answer = std::collections::BTreeMap::<u8, Vec<&Example>>::new();
    for &example in examples {
        let answer = example.features[feature];
        by_answer.entry(answer).or_default().push(example);
    }
    by_answer.retain(|_, group| group.iter().any(|it| it.sound as usize != likeliest));
    let first = tree.len();
    tree[node][layout::FEATURE] = feature as u8;
    tree[node][layout::CHILDREN] = by_answer.len() as u8;
    tree[node][layout::FIRST_CHILD..].copy_from_slice(&(first as u32).to_le_bytes());
    tree.resize(first + by_answer.len(), Node::default());
    for (child, (answer, group)) in (first..).zip(by_answer) {
        tree[child][layout::ANSWER] = answer;
        grow(tree, child, &group, asked | 1 << feature);
    }
}

/// The feature whose answers leave the purest groups: Gini's measure, less the pairs of an
/// example with itself, which would favour questions with many answers.
fn best_feature(examples: &[&Example], asked: u16) -> Option<usize> {
    /// Enough to choose by, and it keeps the unoptimised build quick.
    const SAMPLE: usize = 2000;
    /// Ties go to the nearest letters.
    const NEAREST_FIRST: [usize; FEATURES] = [4, 5, 3, 9, 6, 2, 11, 10, 12, 7, 1, 8, 0];
    let sample = examples.iter().step_by(examples.len().div_ceil(SAMPLE));
    let sample: Vec<&Example> = sample.copied().collect();
    let mut cells = vec![0u16; 1 << 16];
    let mut best = (-1.0, None);
    for feature in NEAREST_FIRST {
        if asked >> feature & 1 == 1 {
            continue;
        }
        let (mut sizes, mut agreeing) = ([0u32; 256], [0u32; 256]);
        for example in &sample {
            let answer = example.features[feature] as usize;
            let cell = &mut cells[answer << 8 | example.sound as usize];
            agreeing[answer] += *cell as u32;
            *cell += 1;
            sizes[answer] += 1;
        }
        let mut purity = 0.0;
        for example in &sample {
            let answer = example.features[feature] as usize;
            cells[answer << 8 | example.sound as usize] = 0;
            if sizes[answer] > 0 {
                purity += (2 * agreeing[answer] + 1) as f64 / (sizes[answer] + 1) as f64;
                sizes[answer] = 0;
            }
        }
        if purity > best.0 {
            best = (purity, Some(feature));
        }
    }
    best.1
}

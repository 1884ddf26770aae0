//! Learns from CMUdict how letters sound, as an averaged perceptron with a margin.

use std::collections::BTreeMap;

use crate::layout;
use crate::letters::{self, Letter, MAX_SOUNDS, WEIGHT_BITS};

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

const WEIGHTS: usize = (1 << WEIGHT_BITS) + MAX_SOUNDS;
const PASSES: usize = 5;
/// An example teaches until the right choice leads by this much; a feature's step is 1.
const MARGIN: i32 = 35;
/// One that leads by this much is not looked at again.
const SAFE_LEAD: i32 = 70;
/// Spreads the weights over a byte.
const SCALE: f32 = 3.0;
/// A letter's rarer sounds are mostly slips of the alignment.
const MIN_USES: usize = 12;

/// A word's letters with their phonemes, and the first letter with a primary stress.
struct Example {
    letters: Vec<Letter>,
    sounds: Vec<String>,
    stressed: usize,
}

/// A choice to learn. An option's score is the sum of its features' weights.
enum Choice {
    /// Each option has features of its own.
    Stress(Vec<letters::StressFeatures>),
    /// An option's weights lie as far past the features' places as its number says.
    Sound(Vec<u32>, usize),
}

impl Choice {
    fn options(&self) -> usize {
        match self {
            Self::Stress(options) => options.len(),
            Self::Sound(_, options) => *options,
        }
    }

    fn features(&self, option: usize) -> (&[u32], usize) {
        match self {
            Self::Stress(options) => (&options[option], 0),
            Self::Sound(features, _) => (features, option),
        }
    }
}

/// A line for each of [`Letter::menu`]'s lists, with a comma after each sound; and the weights.
pub fn learn(entries: &[(&str, &str)]) -> (String, Vec<u8>) {
    let allowed = SOUNDS.map(|sounds| sounds.split(',').collect::<Vec<_>>());
    let mut entries = entries.to_vec();
    entries.retain(|entry| !layout::is_held_out(entry.0));
    // In alphabetical order, the end of the alphabet would be learned best.
    entries.sort_by_cached_key(|entry| layout::hash(entry.0));
    let examples = entries
        .iter()
        .filter_map(|&(word, phonemes)| example(word.as_bytes(), phonemes, &allowed));
    let examples: Vec<Example> = examples.collect();
    let menus = menus(&examples);

    let mut choices = Vec::new();
    for Example {
        letters,
        sounds,
        stressed,
    } in &examples
    {
        let vowels = || (0..letters.len()).filter(|&at| letters[at].is_vowel());
        let options = vowels().map(|at| letters[at].stress_features()).collect();
        choices.extend(
            vowels()
                .position(|at| at == *stressed)
                .map(|right| (Choice::Stress(options), right)),
        );
        let mut later = 0;
        for (at, letter) in letters.iter().enumerate().rev() {
            let menu = &menus[letter.menu(at == *stressed)];
            let Some(right) = menu.iter().position(|it| *it == sounds[at]) else {
                break;
            };
            let features = letter.sound_features(&letters[*stressed], later);
            let features = features[..letter.sound_feature_count()].to_vec();
            choices.push((Choice::Sound(features, menu.len()), right));
            later = letters::with_sound(later, &sounds[at]);
        }
    }
    let lines = menus.iter().map(|menu| {
        menu.iter()
            .map(|sound| format!("{sound},"))
            .collect::<String>()
            + "\n"
    });
    (lines.collect(), train(choices))
}

fn example(word: &[u8], phonemes: &str, allowed: &[Vec<&str>]) -> Option<Example> {
    let mut aligned = Vec::new();
    if !word.iter().all(u8::is_ascii_lowercase) || !align(word, phonemes, allowed, &mut aligned) {
        return None;
    }
    aligned.reverse();
    let stressed = aligned.iter().position(|sound| sound.contains('1'))?;
    let mut sounds: Vec<String> = aligned.iter().map(|&sound| sound.into()).collect();
    for sound in sounds[stressed + 1..]
        .iter_mut()
        .filter(|it| it.contains('1'))
    {
        *sound = sound.replace('1', "2");
    }
    Some(Example {
        letters: letters::letters(word),
        sounds,
        stressed,
    })
}

/// The sounds of each letter, commonest first.
fn menus(examples: &[Example]) -> Vec<Vec<&str>> {
    let mut uses = vec![BTreeMap::<&str, usize>::new(); 64];
    for example in examples {
        for (at, (letter, sound)) in example.letters.iter().zip(&example.sounds).enumerate() {
            *uses[letter.menu(at == example.stressed)]
                .entry(sound)
                .or_default() += 1;
        }
    }
    let menus = uses.into_iter().map(|uses| {
        let mut uses: Vec<_> = uses.into_iter().filter(|it| it.1 >= MIN_USES).collect();
        uses.sort_by_key(|it| std::cmp::Reverse(it.1));
        uses.into_iter().map(|it| it.0).take(MAX_SOUNDS).collect()
    });
    menus.collect()
}

fn train(mut choices: Vec<(Choice, usize)>) -> Vec<u8> {
    let mut weights = vec![0i32; WEIGHTS];
    // Each step times the share of training gone before it, which the average leaves out.
    let mut late = vec![0f32; WEIGHTS];
    for pass in 0..PASSES {
        let (mut done, all) = (0.0, choices.len() as f32);
        choices.retain(|(choice, right)| {
            done += 1.0;
            let score = |option| {
                let (mut features, offset) = choice.features(option);
                let mut score = 0;
                // An iterator would take several times as long in the unoptimised build.
                while let [place, rest @ ..] = features {
                    (score, features) = (score + weights[*place as usize + offset], rest);
                }
                score
            };
            let rivals = (0..choice.options()).filter(|option| option != right);
            let Some((best, rival)) = rivals.map(|option| (score(option), option)).max() else {
                return false;
            };
            let lead = score(*right) - best;
            if lead < MARGIN {
                let gone = (pass as f32 + done / all) / PASSES as f32;
                for (option, step) in [(*right, 1), (rival, -1)] {
                    let (features, offset) = choice.features(option);
                    for &place in features {
                        weights[place as usize + offset] += step;
                        late[place as usize + offset] += step as f32 * gone;
                    }
                }
            }
            lead < SAFE_LEAD
        });
    }
    let averages = weights
        .iter()
        .zip(late)
        .map(|(&weight, late)| weight as f32 - late);
    averages
        .map(|it| (it * SCALE).round() as i8 as u8)
        .collect()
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

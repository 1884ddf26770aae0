//! Infers from IPADIC's words how each kanji is read in the compounds that IPADIC lacks.
//!
//! Each two-kanji word's reading is cut where both halves are best known from other words. A
//! half is Sino-Japanese if it is shaped like one and so are most of the halves that it stands by.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::entry::{Entry, katakana};
use crate::rows;

// What a reading is worth, where a compound that has it in the same place counts 10.
const SAME_PLACE: u32 = 10;
const OTHER_PLACE: u32 = 3;
const AS_A_NOUN: u32 = 10;
const AS_A_STEM: u32 = 3;
const LISTED: u32 = 5;

pub fn is_kanji(c: char) -> bool {
    matches!(c, '一'..='鿿')
}

/// Whether a reading is shaped like one from Chinese: a mora, then at most one of a few others.
pub fn is_sino_shaped(reading: &str) -> bool {
    match reading.chars().collect::<Vec<_>>()[..] {
        [_] | [_, 'ン' | 'ク' | 'ツ' | 'ッ'] | [_, 'ャ' | 'ュ' | 'ョ'] => true,
        [_, 'ャ' | 'ュ' | 'ョ', last] => "ンウクツッ".contains(last),
        [first, 'イ'] => !"イキシチニヒミリオコゴソトノホモヨロ".contains(first),
        [first, 'ウ'] => "オコゴソゾトドノホボポモヨロクグスズツフユ".contains(first),
        [first, 'キ' | 'チ'] => "イキシジチニヒリエケゲセテヘレハバ".contains(first),
        _ => false,
    }
}

pub fn unvoiced(reading: &str) -> String {
    const VOICED: &str = "ガギグゲゴザジズゼゾダヂヅデドバビブベボパピプペポ";
    const PLAIN: &str = "カキクケコサシスセソタチツテトハヒフヘホハヒフヘホ";
    let (first, rest) = reading.split_at('ア'.len_utf8());
    let plain = VOICED.find(first).map(|at| &PLAIN[at..at + first.len()]);
    plain.unwrap_or(first).to_owned() + rest
}

/// A kanji and a reading, without the changes that its neighbour causes: ガッ and カク are one.
type Key = (char, String);

fn key(kanji: char, reading: &str) -> Key {
    let mut plain = unvoiced(reading);
    if plain.chars().count() > 1 && plain.ends_with(['ク', 'ツ', 'チ', 'キ']) {
        plain.pop();
        plain.push('ッ');
    }
    (kanji, plain)
}

/// Half of a compound. `key` numbers its [`Key`].
#[derive(Clone, Copy)]
struct Half<'a> {
    kanji: char,
    reading: &'a str,
    key: usize,
    is_sino_shaped: bool,
}

/// What the entries say of a kanji outside compounds.
#[derive(Default)]
struct Alone<'a> {
    /// Its commonest reading as a noun, after that entry's cost.
    noun: Option<(i32, &'a str)>,
    /// Its readings before kana: ハシ of 走る.
    stems: Votes,
    /// Its readings where a compound drops those kana: ハシリ.
    stems_in_compounds: Votes,
}

type Votes = BTreeMap<String, u32>;

fn vote(votes: &mut Votes, reading: &str, weight: u32) {
    *votes.entry(reading.into()).or_default() += weight;
}

fn commonest(votes: &Votes) -> &str {
    let most = votes.iter().max_by_key(|vote| vote.1);
    most.map_or("", |vote| vote.0)
}

fn outside_compounds<'a>(words: &[&'a Entry]) -> BTreeMap<char, Alone<'a>> {
    let mut table: BTreeMap<char, Alone> = BTreeMap::new();
    for word in words {
        let (kanji, ending) = word.surface.split_at('山'.len_utf8());
        let Some(stem) = word.reading.strip_suffix(&katakana(ending)) else {
            continue;
        };
        let alone = table.entry(kanji.chars().next().unwrap_or(' '));
        let (alone, grammar) = (alone.or_default(), &word.grammar);
        if ending.is_empty() && grammar.starts_with("名詞") && !grammar.contains("接尾") {
            alone.noun = alone.noun.into_iter().chain([(word.cost, stem)]).min();
        }
        if ending.is_empty() || stem.is_empty() {
            continue;
        }
        if word.surface == word.lemma {
            vote(&mut alone.stems, stem, 1);
        }
        if ending.len() == kanji.len() && word.is_continuative() {
            vote(&mut alone.stems_in_compounds, &word.reading, 1);
        } else if ending == "い" && grammar.starts_with("形容詞") {
            vote(&mut alone.stems_in_compounds, stem, 2);
        }
    }
    table
}

/// The two-kanji words, each cut in two, and the numbers of their keys.
fn compounds<'a>(
    words: &[&'a Entry],
    alone: &BTreeMap<char, Alone>,
) -> (Vec<[Half<'a>; 2]>, HashMap<Key, usize>) {
    let mut keys = HashMap::new();
    let mut half = |kanji, reading: &'a str| {
        let next = keys.len();
        Half {
            kanji,
            reading,
            key: *keys.entry(key(kanji, reading)).or_insert(next),
            is_sino_shaped: is_sino_shaped(reading),
        }
    };
    let pairs = words.iter().filter_map(|word| {
        let mut chars = word.surface.chars();
        let pair = [chars.next()?, chars.next().filter(|&it| is_kanji(it))?];
        (chars.next().is_none() && word.surface == word.lemma).then_some((pair, &*word.reading))
    });
    let mut cuts: Vec<Vec<[Half; 2]>> = Vec::new();
    for ([first, second], reading) in pairs.collect::<BTreeSet<_>>() {
        let places = reading.char_indices().skip(1);
        let places = places.filter(|place| !"ャュョンッー".contains(place.1));
        let cut = |(at, _)| [half(first, &reading[..at]), half(second, &reading[at..])];
        cuts.push(places.map(cut).collect());
    }

    let mut prior = vec![0.1; keys.len()];
    for (&kanji, alone) in alone {
        let stems = alone.stems.keys().chain(alone.stems_in_compounds.keys());
        for reading in stems.map(String::as_str).chain(alone.noun.map(|it| it.1)) {
            if let Some(&key) = keys.get(&key(kanji, reading)) {
                prior[key] = 2.0;
            }
        }
    }
    let likelihood = |counts: &[f64], [head, tail]: &[Half; 2]| {
        let is_shaped = head.is_sino_shaped && tail.is_sino_shaped;
        counts[head.key] * counts[tail.key] * if is_shaped { 4.0 } else { 1.0 }
    };
    // Two rounds of expectation-maximisation.
    let mut counts = prior.clone();
    for _ in 0..2 {
        let last = std::mem::replace(&mut counts, prior.clone());
        for cuts in &cuts {
            let total: f64 = cuts.iter().map(|cut| likelihood(&last, cut)).sum();
            for cut in cuts {
                let share = likelihood(&last, cut) / total;
                cut.iter().for_each(|half| counts[half.key] += share);
            }
        }
    }
    let likeliest = cuts.into_iter().filter_map(|cuts| {
        let cuts = cuts.into_iter();
        cuts.max_by(|a, b| likelihood(&counts, a).total_cmp(&likelihood(&counts, b)))
    });
    // A word such as 海豹 is read as a whole, so its halves are not known from elsewhere.
    let is_known = |half: &Half| counts[half.key] > 1.6;
    let is_regular = |cut: &[Half; 2]| {
        cut.iter().all(is_known)
            || cut.iter().any(is_known) && cut.iter().all(|it| it.is_sino_shaped)
    };
    (likeliest.filter(is_regular).collect(), keys)
}

/// For each key, whether it is Sino-Japanese. A kanji that we list has no other such reading.
fn sino_keys(compounds: &[[Half; 2]], keys: usize, listed: &HashMap<char, String>) -> Vec<bool> {
    let mut may_be = vec![false; keys];
    for half in compounds.as_flattened() {
        may_be[half.key] |= listed.get(&half.kanji).map_or(half.is_sino_shaped, |it| {
            key(half.kanji, it) == key(half.kanji, half.reading)
        });
    }
    let mut is_sino = may_be.clone();
    for _ in 0..2 {
        let mut balance = vec![0; keys];
        for [head, tail] in compounds {
            balance[head.key] += if is_sino[tail.key] { 5 } else { -4 };
            balance[tail.key] += if is_sino[head.key] { 5 } else { -4 };
        }
        is_sino = (0..keys).map(|it| may_be[it] && balance[it] > 0).collect();
    }
    is_sino
}

/// A line a kanji. Its fields are its stem before kana; its Sino-Japanese readings, parted by
/// commas; and its likeliest native and Sino-Japanese readings as a first half and then as a
/// second, each followed by the weight of its kind.
pub fn table(entries: &[Entry], listed: &str) -> String {
    let groups = rows(listed).flat_map(|row| row.split(' ').filter_map(|it| it.split_once('=')));
    let listed: HashMap<char, String> = groups
        .flat_map(|(reading, kanji)| kanji.chars().map(move |kanji| (kanji, katakana(reading))))
        .collect();
    let words = entries.iter().filter(|entry| {
        let is_in_kana = entry.reading.chars().all(|c| ('ァ'..='ー').contains(&c));
        !entry.is_name() && entry.surface.starts_with(is_kanji) && is_in_kana
    });
    let words: Vec<&Entry> = words.collect();
    let alone = outside_compounds(&words);
    let (compounds, keys) = compounds(&words, &alone);
    let is_sino = sino_keys(&compounds, keys.len(), &listed);

    // By kanji, place and whether Sino-Japanese.
    let mut votes: BTreeMap<char, [[Votes; 2]; 2]> = BTreeMap::new();
    for (index, half) in compounds.as_flattened().iter().enumerate() {
        let (place, kind) = (index % 2, usize::from(is_sino[half.key]));
        let votes = votes.entry(half.kanji).or_default();
        let plain = unvoiced(half.reading);
        if !half.reading.ends_with('ッ') {
            let is_changed = half.reading.starts_with(['パ', 'ピ', 'プ', 'ペ', 'ポ']);
            let here = if is_changed { &plain } else { half.reading };
            let there = if place == 1 && kind == 0 {
                &plain
            } else {
                here
            };
            vote(&mut votes[place][kind], here, SAME_PLACE);
            vote(&mut votes[1 - place][kind], there, OTHER_PLACE);
        }
    }
    let mut vote_anywhere = |kanji, is_sino: bool, reading: &str, weight| {
        for place in votes.entry(kanji).or_default() {
            vote(&mut place[usize::from(is_sino)], reading, weight);
        }
    };
    for (&kanji, reading) in &listed {
        vote_anywhere(kanji, true, reading, LISTED);
    }
    for (&kanji, alone) in &alone {
        if let Some((_, noun)) = alone.noun {
            let by_use = keys.get(&key(kanji, noun)).map(|&key| is_sino[key]);
            let by_list = listed.get(&kanji).map(|it| it == noun);
            let is_sino = by_list.or(by_use).unwrap_or(is_sino_shaped(noun));
            vote_anywhere(kanji, is_sino, noun, AS_A_NOUN / (1 + u32::from(is_sino)));
        }
        for stems in [&alone.stems_in_compounds, &alone.stems] {
            if !stems.is_empty() {
                vote_anywhere(kanji, false, commonest(stems), AS_A_STEM);
                break;
            }
        }
    }

    let line = |(kanji, [head, tail]): (char, [[Votes; 2]; 2])| {
        let stem = alone.get(&kanji).map_or("", |it| commonest(&it.stems));
        let sino: Vec<&str> = head[1].keys().map(String::as_str).collect();
        let choices = head.iter().chain(&tail).map(|votes| {
            let weight: u32 = votes.values().sum();
            format!(" {}{weight}", commonest(votes))
        });
        let choices: String = choices.collect();
        format!("{kanji}{stem} {}{choices}\n", sino.join(","))
    };
    votes.into_iter().map(line).collect()
}

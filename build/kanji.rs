//! Infers from IPADIC's words how each kanji is read, for the words that IPADIC lacks.

use std::collections::BTreeMap;

use crate::ipadic::Entry;

pub fn is_kanji(c: char) -> bool {
    matches!(c, '一'..='鿿')
}

/// Whether a reading is shaped like one from Chinese: a mora, then at most one of a few others.
pub fn is_sino(reading: &[char]) -> bool {
    matches!(
        reading,
        [_] | [_, 'ャ' | 'ュ' | 'ョ']
            | [_, 'ン' | 'ウ' | 'イ' | 'ク' | 'ツ' | 'キ' | 'チ' | 'ッ']
            | [_, 'ャ' | 'ュ' | 'ョ', 'ン' | 'ウ' | 'ク' | 'ツ' | 'ッ']
    ) && !"ャュョンッー".contains(reading[0])
}

type Votes = BTreeMap<String, u32>;

/// Lines of a kanji, the tenths of its compounds that are Sino-Japanese, its Sino-Japanese readings
/// (commonest first), and its stem before kana.
pub fn table(entries: &[Entry]) -> String {
    let mut votes: BTreeMap<char, [Votes; 2]> = BTreeMap::new();
    // For each kanji, its native compounds and its Sino-Japanese ones.
    let mut compounds: BTreeMap<char, [u32; 2]> = BTreeMap::new();
    let mut vote = |kanji, kind: usize, reading: &[char], weight| {
        let votes = &mut votes.entry(kanji).or_default()[kind];
        *votes.entry(reading.iter().collect()).or_default() += weight;
    };
    for entry in entries.iter().filter(|entry| entry.surface == entry.lemma) {
        let spelling: Vec<char> = entry.surface.chars().collect();
        let reading: Vec<char> = entry.reading.chars().collect();
        match spelling[..] {
            [first, second] if is_kanji(first) && is_kanji(second) => {
                // Names only speak for the kanji that no common word has.
                let weight = match () {
                    _ if entry.is_name() => 1,
                    _ if entry.grammar.starts_with("名詞,サ変") => 3000,
                    _ => 1000,
                };
                let splits = (1..reading.len()).map(|at| reading.split_at(at));
                let splits: Vec<_> = splits
                    .filter(|(head, tail)| is_sino(head) && is_sino(tail))
                    .collect();
                for kanji in [first, second].into_iter().filter(|_| !entry.is_name()) {
                    compounds.entry(kanji).or_default()[usize::from(!splits.is_empty())] += 1;
                }
                for (head, tail) in splits {
                    // Sounds change where the two meet, the second's more often.
                    if head.last() != Some(&'ッ') {
                        vote(first, 0, head, 2 * weight);
                        vote(second, 0, tail, weight);
                    }
                }
            }
            [kanji, ref ending @ ..] if is_kanji(kanji) && !entry.is_name() => {
                let is_inflected =
                    !ending.is_empty() && ending.iter().all(|c| ('ぁ'..='ゖ').contains(c));
                if is_inflected && reading.len() > ending.len() {
                    vote(kanji, 1, &reading[..reading.len() - ending.len()], 1);
                }
            }
            _ => {}
        }
    }
    let line = |(kanji, [sino, stems]): (char, [Votes; 2])| {
        let stems = commonest(stems);
        let [native, borrowed] = compounds.get(&kanji).copied().unwrap_or_default();
        let tenths = 10 * borrowed / (native + borrowed + 1);
        format!(
            "{kanji}{tenths}{} {}\n",
            commonest(sino).join(","),
            stems.first().map_or("", |it| it)
        )
    };
    votes.into_iter().map(line).collect()
}

/// The readings with at least a fifth of the commonest one's votes.
fn commonest(votes: Votes) -> Vec<String> {
    let most = votes.values().copied().max().unwrap_or(0);
    let mut votes: Vec<_> = votes
        .into_iter()
        .filter(|vote| vote.1 * 5 >= most)
        .collect();
    votes.sort_by_key(|vote| std::cmp::Reverse(vote.1));
    votes.into_iter().map(|vote| vote.0).collect()
}

//! Other ways to write the words that IPADIC lists.

use std::collections::{HashMap, HashSet};

use crate::entry::{Entry, VARIANT_PENALTY, katakana};
use crate::kanji::{self, is_kanji};

/// A kana that a word's ending could be taken for.
const PARTICLES: &str = "ハガヲニノトモデヘヤカネヨサナシダテワゾゼンウクルタ";
/// These are written without kana by everyone, though they come from verbs.
const WHOLE_NOUNS: &str =
    "隣恋煙霞畳帯組係舞氷堀志頂祭次宿光話謡趣恥印証錆扇富並卸肥務幸巻折境相契鑢";
const KANA_BYTES: usize = 'あ'.len_utf8();

pub fn add(entries: &mut Vec<Entry>) {
    let listed: HashSet<&str> = entries.iter().map(|entry| &*entry.surface).collect();
    let words = entries
        .iter()
        .filter(|it| it.surface.starts_with(is_kanji) && !it.is_name());
    let words: Vec<&Entry> = words.collect();
    let verbs = words
        .iter()
        .filter(|it| it.is_continuative() && it.surface.chars().count() == 2);
    let mut continuatives = Continuatives::new();
    for verb in verbs {
        continuatives
            .entry(&verb.surface)
            .or_default()
            .push(&verb.reading);
    }

    let mut added = potential_verbs(&words, &listed);
    for word in words {
        // 貫通し is from 貫通, and not from 貫き通す.
        let is_free = |it: &String| {
            !listed.contains(it.trim_end_matches(|c| !is_kanji(c)))
                || word.grammar.starts_with("名詞")
        };
        let fewer = with_fewer_kana(word, &continuatives)
            .into_iter()
            .filter(is_free);
        let spellings = fewer.chain(with_one_more_kana(word, &continuatives));
        let spellings = spellings.filter(|spelling| !listed.contains(&**spelling));
        added.extend(spellings.map(|spelling| word.respelt(spelling)));
    }
    // 焼 as やき, 届 as とどけ: writers would add the kana, so a kana that follows is that one.
    let lacks_its_kana = |entry: &Entry| {
        let kana = entry.reading.chars().next_back().and_then(hiragana);
        let verbs = kana.and_then(|kana| continuatives.get(&*format!("{}{kana}", entry.surface)));
        verbs.is_some_and(|it| it.contains(&&*entry.reading))
            && !WHOLE_NOUNS.contains(&entry.surface)
    };
    let is_lone_noun =
        |entry: &Entry| entry.surface.len() == KANA_BYTES && entry.grammar.starts_with("名詞,一般");
    let unusual: Vec<bool> = entries
        .iter()
        .map(|it| is_lone_noun(it) && lacks_its_kana(it))
        .collect();
    for (entry, is_unusual) in entries.iter_mut().zip(unusual) {
        entry.cost += VARIANT_PENALTY * i32::from(is_unusual);
    }
    entries.extend(added);
    add_historical_spellings(entries);
}

/// The readings of each form of a verb that starts compounds, and is a kanji and one kana: 走り.
type Continuatives<'a> = HashMap<&'a str, Vec<&'a str>>;

fn hiragana(katakana: char) -> Option<char> {
    let is_kana = ('ア'..='ン').contains(&katakana);
    is_kana.then(|| char::from_u32(katakana as u32 - 0x60))?
}

/// 変われる: IPADIC lists these only for some verbs.
fn potential_verbs(words: &[&Entry], listed: &HashSet<&str>) -> Vec<Entry> {
    let is_model = |word: &&&Entry| word.lemma == "食べる" && word.surface.chars().count() <= 3;
    let model: Vec<_> = words.iter().filter(is_model).collect();
    let mut added = Vec::new();
    for word in words {
        let Entry {
            surface, grammar, ..
        } = word;
        let is_godan = grammar.starts_with("動詞,自立,*,*,五段") && grammar.ends_with(",仮定形");
        if !is_godan || listed.contains(&*format!("{surface}る")) {
            continue;
        }
        for &&form in &model {
            let ending = &form.surface["食べ".len()..];
            added.push(Entry {
                surface: format!("{surface}{ending}"),
                cost: word.cost + VARIANT_PENALTY,
                lemma: format!("{surface}る"),
                reading: format!("{}{}", word.reading, katakana(ending)),
                sound: format!("{}{}", word.sound, katakana(ending)),
                ..form.clone()
            });
        }
    }
    added
}

/// 申付ける, 駆足, 折畳: compounds may drop the kana of the verbs in them.
fn with_fewer_kana(word: &Entry, continuatives: &Continuatives) -> Vec<String> {
    let surface = &word.surface;
    let mut shorter = String::new();
    for (at, c) in surface.char_indices() {
        let around = at
            .checked_sub(KANA_BYTES)
            .and_then(|start| surface.get(start..at + KANA_BYTES));
        let is_verb = around.is_some_and(|it| continuatives.contains_key(it));
        if !is_verb || !surface[at + c.len_utf8()..].starts_with(is_kanji) {
            shorter.push(c);
        }
    }
    let is_noun = word.grammar.starts_with("名詞");
    // 数年 is some years, and not 数え年.
    if shorter == *surface || surface.starts_with('数') || !is_noun && shorter.ends_with(is_kanji)
    {
        return Vec::new();
    }
    let last = shorter.get(shorter.len() - 2 * KANA_BYTES..);
    let ends_in_verb = is_noun && last.is_some_and(|it| continuatives.contains_key(it));
    let shortest = ends_in_verb.then(|| shorter[..shorter.len() - KANA_BYTES].to_owned());
    shortest.into_iter().chain([shorter]).collect()
}

/// 己れ, 引分け, 驚ろく: the kanji's last mora may be written after it.
fn with_one_more_kana(word: &Entry, continuatives: &Continuatives) -> Option<String> {
    let kanji = word.surface.trim_end_matches(|c| !is_kanji(c));
    let ending = &word.surface[kanji.len()..];
    let stem = word.reading.strip_suffix(&katakana(ending))?;
    let last = stem.chars().skip(1).last()?;
    let longer = format!("{kanji}{}", hiragana(last)?);
    let is_lone = kanji.len() == KANA_BYTES;
    let fits = if !word.grammar.starts_with("名詞") {
        is_lone
            && word.grammar.contains(",自立")
            && !ending.is_empty()
            && (last == 'ワ' || last == 'ル' || !PARTICLES.contains(last))
    } else if is_lone {
        let is_adverb = word.grammar.contains("副詞可能");
        ending.is_empty() && !is_adverb && !PARTICLES.contains(last) && !kanji::is_sino_shaped(stem)
    } else {
        let verbs = continuatives.get(longer.get(longer.len() - 2 * KANA_BYTES..)?)?;
        let is_verb = |verb: &&str| {
            let tail = stem
                .len()
                .checked_sub(verb.len())
                .map(|start| &stem[start..]);
            tail.is_some_and(|it| kanji::unvoiced(it) == kanji::unvoiced(verb))
        };
        ending.is_empty() && !"ニデネ".contains(last) && verbs.iter().any(is_verb)
    };
    fits.then(|| longer + ending)
}

/// 思ふ, 答へる, 行つた, ちやうど: spellings from before 1946, with today's readings.
fn add_historical_spellings(entries: &mut Vec<Entry>) {
    let swap = |text: &str, from: &str, to: &str| -> String {
        let swapped = |c| {
            from.chars()
                .position(|it| it == c)
                .and_then(|at| to.chars().nth(at))
        };
        text.chars().map(|c| swapped(c).unwrap_or(c)).collect()
    };
    // IPADIC's own old verbs have their readings in old kana too.
    for entry in entries
        .iter_mut()
        .filter(|entry| entry.grammar.contains("・ハ行"))
    {
        let (stem, last) = entry
            .reading
            .split_at(entry.reading.len() - 'ル'.len_utf8());
        entry.reading = stem.to_owned() + &swap(last, "ハヒフヘ", "ワイウエ");
    }
    let listed: HashSet<&str> = entries.iter().map(|entry| &*entry.surface).collect();
    let mut old = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.is_name()) {
        let Entry {
            surface,
            grammar,
            lemma,
            ..
        } = entry;
        let has_kanji = surface.starts_with(is_kanji);
        let spelling = if grammar.starts_with("動詞") {
            let (stem, last) = surface.split_at(surface.len() - 'る'.len_utf8());
            match () {
                _ if !has_kanji && !matches!(&**lemma, "いう" | "ある" | "なる" | "しまう") =>
                {
                    continue;
                }
                _ if last == "っ" => format!("{stem}つ"),
                _ if grammar.contains("ワ行") => {
                    stem.to_owned() + &swap(last, "わいうえ", "はひふへ")
                }
                _ if lemma.ends_with("える") => swap(surface, "え", "へ"),
                _ => continue,
            }
        } else if surface.contains(['ゃ', 'ゅ', 'ょ', 'っ']) && surface.chars().count() > 2 {
            Some(swap(surface, "ゃゅょっ", "やゆよつ"))
                .filter(|it| !listed.contains(&**it))
                .unwrap_or_default()
        } else {
            continue;
        };
        if !spelling.is_empty() && spelling != *surface {
            // In kana alone, today's words could as well have met by chance: でしよう, みように.
            let mut entry = entry.respelt(spelling);
            entry.cost += VARIANT_PENALTY * i32::from(!has_kanji && !grammar.starts_with("動詞"));
            old.push(entry);
        }
    }
    entries.extend(old);
}

//! The words of a phrase that are more, or other, than one entry of the dictionary.

use std::ops::Range;

use lindera::dictionary::WordId;

use super::context::Sense;
use super::grammar::{Class, Grammar};
use super::numbers::{self, Counter};
use super::reading::{self, Reading};
use super::ruby::Ruby;
use super::shadow::{self, Shadow};
use super::{Sources, kana, kanji};
use crate::text::script::{is_hiragana, is_kana, is_kanji, is_katakana};
use crate::text::{ReadingSource, Word};

/// Enough for 九千九百九十九億九千九百九十九万九千九百九十九 and a counter.
const MAX_JOINED_PIECES: usize = 28;

/// Read letter by letter in Japanese, though English would make a word of them.
const INITIALS: &str = "AB ABC AED AI AKB AM AO AR ATP CA CEO ED EP EQ EU GPU IC ID IH IOT IT LED NEC OA OB OG OL OP OS PA \
    PDCA QED SE SOS TPO UI UK UN URL US UV VIP WHO";

/// A word of the dictionary's split.
#[derive(Clone)]
pub struct Piece {
    /// Its bytes in the shadow, and in the phrase.
    pub respelt: Range<usize>,
    pub written: Range<usize>,
    pub id: WordId,
    pub grammar: Grammar,
    pub senses: &'static [Sense],
}

/// A phrase as the dictionary split it. Ranges here count pieces.
pub struct Phrase<'a> {
    pub text: &'a str,
    pub rubies: &'a [Ruby],
    pub shadow: &'a Shadow,
    pub pieces: &'a [Piece],
    pub sources: Sources<'a>,
}

impl Phrase<'_> {
    pub fn written(&self, range: Range<usize>) -> &str {
        &self.text[self.pieces[range.start].written.start..self.pieces[range.end - 1].written.end]
    }

    pub fn respelt(&self, range: Range<usize>) -> &str {
        &self.shadow.text
            [self.pieces[range.start].respelt.start..self.pieces[range.end - 1].respelt.end]
    }

    /// The end of a word, moved past the pieces that cannot start one: ゃ, ー, 々.
    pub fn whole_moras(&self, mut end: usize) -> usize {
        while let Some(piece) = self.pieces.get(end) {
            let respelt = self.respelt(end..end + 1);
            let leans = respelt.starts_with(|c| kana::is_small(c) || c == 'ー' || c == '々')
                || matches!(respelt, "っ" | "ッ")
                || self.pieces[end - 1].written.is_empty() && piece.grammar.class != Class::Symbol;
            if !leans {
                break;
            }
            end += 1;
        }
        end
    }

    pub fn word(&self, range: Range<usize>, reading: Option<Reading>) -> Word {
        let (first, last) = (&self.pieces[range.start], &self.pieces[range.end - 1]);
        let entry = self.sources.dictionary.entry(first.id);
        let lemma = entry.lemma.filter(|_| range.len() == 1);
        let pos = if first.grammar.class == Class::Symbol {
            "名詞"
        } else {
            entry.pos
        };
        reading::word(
            self.written(range).trim_end(),
            reading,
            pos,
            lemma,
            [first.grammar, last.grammar],
        )
    }

    /// What the dictionary, or failing that the spelling, says.
    pub fn reading(&self, range: Range<usize>) -> Option<Reading> {
        let mut whole: Option<Reading> = None;
        for at in range.clone() {
            let respelt = self.respelt(at..at + 1);
            let entry = self.sources.dictionary.entry(self.pieces[at].id);
            let part = match entry.reading {
                _ if respelt == "々" && whole.is_some() => {
                    let last = self.respelt(at - 1..at).chars().next_back()?;
                    let native = || kanji::native(last, kanji::Place::Second);
                    let kana = match self.lone_kanji(at - 1) {
                        Some(kanji) => kanji::repeated(kanji, &whole.as_ref()?.kana),
                        None if self.sino_ends(at - 1)[1] => kanji::sino(last)?.into(),
                        None => native().or(kanji::sino(last))?.into(),
                    };
                    Reading::new(kana, ReadingSource::Rule)
                }
                Some(listed) => {
                    // は and へ are given as they are said; katakana and small kana as written.
                    let is_said_otherwise =
                        respelt.ends_with('は') && entry.sound.is_some_and(|it| it.ends_with('ワ'));
                    let kana = match respelt {
                        _ if respelt.chars().all(is_katakana) => kana::katakana(respelt),
                        _ if respelt.contains(kana::is_small)
                            && respelt.chars().all(is_kana)
                            && !is_said_otherwise =>
                        {
                            kana::katakana(respelt)
                        }
                        "へ" if entry.pos == "助詞" => "エ".into(),
                        _ if is_said_otherwise => {
                            listed.trim_end_matches(['ハ', 'ワ']).to_owned() + "ワ"
                        }
                        _ => listed.into(),
                    };
                    Reading {
                        kana,
                        sound: entry.sound.map(String::from),
                        source: ReadingSource::Dictionary,
                    }
                }
                None => {
                    let after = &self.shadow.text[self.pieces[at].respelt.end..];
                    let inflects = after
                        .starts_with(|c| is_hiragana(c) && !"のをにはがともでへや".contains(c));
                    let mut guess =
                        reading::piece_together(respelt, inflects, self.sources.dictionary)?;
                    // 暫らく: the stem's last mora is written out.
                    let next = after.chars().next().map(kana::to_katakana);
                    let is_stem = inflects && self.lone_kanji(at).and_then(kanji::stem).is_some();
                    if is_stem && guess.kana.chars().skip(1).last() == next {
                        guess.kana.pop();
                    }
                    guess
                }
            };
            whole = Some(match whole {
                None => part,
                Some(whole) => {
                    let is_guess = [whole.source, part.source].contains(&ReadingSource::Guess);
                    let source = if is_guess {
                        ReadingSource::Guess
                    } else {
                        ReadingSource::Rule
                    };
                    Reading::new(whole.kana + &part.kana, source)
                }
            });
        }
        let mut whole = whole?;
        whole.draw_out(self.written(range.clone()), self.respelt(range));
        Some(whole)
    }

    /// The end of the pieces, from `at`, that cover the text up to a byte.
    fn covering(&self, at: usize, byte: usize) -> usize {
        let beyond = self.pieces[at + 1..].partition_point(|piece| piece.written.start < byte);
        at + 1 + beyond
    }

    /// The word here that ruby or an override reads, and its end.
    pub fn given(&self, at: usize) -> Option<(usize, Word)> {
        let written = &self.pieces[at].written;
        let rubies = &self.rubies[self
            .rubies
            .partition_point(|ruby| ruby.base.end <= written.start)..];
        let next_ruby = rubies.first().map_or(usize::MAX, |ruby| ruby.base.start);
        if next_ruby < written.end {
            return Some(self.under_ruby(at, rubies));
        }
        let mut overrides = self.sources.overrides.japanese(&self.text[written.start..]);
        overrides.find_map(|(length, kana)| {
            let spelt_end = written.start + length;
            let end = self.covering(at, spelt_end);
            let word_end = self.pieces[end - 1].written.end;
            // It may stop short of a word's kana ending, but not of its other kanji or letters.
            let ending = self.text[spelt_end..word_end].trim_end();
            let is_stem = self.text[..spelt_end].ends_with(is_kanji) && ending.chars().all(is_kana);
            (word_end <= next_ruby && (ending.is_empty() || is_stem)).then(|| {
                let reading = Reading::new(
                    kana.to_owned() + &kana::katakana(ending),
                    ReadingSource::Override,
                );
                (end, self.word(at..end, Some(reading)))
            })
        })
    }

    fn under_ruby(&self, at: usize, rubies: &[Ruby]) -> (usize, Word) {
        let beside = |bytes: Range<usize>| {
            let respelt = self.shadow.of(bytes.clone());
            let listed = self
                .sources
                .dictionary
                .readings(respelt)
                .next()
                .filter(|_| respelt.contains(is_kanji));
            let listed = listed.map(|kana| Reading::new(kana.into(), ReadingSource::Dictionary));
            let mut reading = listed
                .or_else(|| reading::piece_together(respelt, false, self.sources.dictionary))?;
            reading.draw_out(&self.text[bytes], respelt);
            Some(reading.kana)
        };
        let (mut end, mut done) = (at + 1, self.pieces[at].written.start);
        let mut parts = Vec::new();
        for ruby in rubies {
            if ruby.base.start >= self.pieces[end - 1].written.end {
                break;
            }
            parts.extend([
                beside(done..ruby.base.start.max(done)),
                Some(ruby.reading.clone()),
            ]);
            (end, done) = (
                self.whole_moras(self.covering(at, ruby.base.end)),
                ruby.base.end,
            );
        }
        parts.push(beside(done..self.pieces[end - 1].written.end));
        let kana: Option<String> = parts.into_iter().collect();
        // Ruby that only confirms the dictionary makes no second word of the same one.
        let listed = self
            .reading(at..end)
            .filter(|it| it.source == ReadingSource::Dictionary);
        let agrees = |listed: &Reading| {
            kana.as_ref().is_some_and(|kana| {
                let has_old_ending = self
                    .written(at..end)
                    .ends_with(['は', 'ひ', 'ふ', 'へ', 'つ']);
                *kana == listed.kana
                    || has_old_ending
                        && kana::without_history(kana) == kana::without_history(&listed.kana)
            })
        };
        let listed = listed.filter(agrees);
        let reading = listed.or(kana.map(|kana| Reading::new(kana, ReadingSource::Ruby)));
        (end, self.word(at..end, reading))
    }

    /// The first piece after `at` that ruby or an override reads, looking a few pieces ahead.
    pub fn free(&self, at: usize) -> usize {
        let limit = self.pieces.len().min(at + MAX_JOINED_PIECES);
        (at + 1..limit)
            .find(|&piece| self.given(piece).is_some())
            .unwrap_or(limit)
    }

    /// Whether an English piece is in capitals that are read one by one: SNS, AI.
    pub fn is_initials(&self, at: usize) -> bool {
        let written = self.written(at..at + 1).trim_end();
        let is_consonant = |c: char| c.is_ascii_uppercase() && !"AEIOUY".contains(c);
        // HMM and SHH are sounds, and XXX hides a word.
        let is_hum = ["MM", "HH", "XX"].iter().any(|it| written.ends_with(it));
        let is_english = |at: usize| {
            self.pieces
                .get(at)
                .is_some_and(|it| it.grammar.class == Class::English)
        };
        let stands_alone = !is_english(at + 1) && !at.checked_sub(1).is_some_and(is_english);
        (2..=5).contains(&written.len()) && written.chars().all(is_consonant) && !is_hum
            || stands_alone
                && self.text.contains(|c| is_kana(c) || is_kanji(c))
                && INITIALS.split(' ').any(|it| it == written)
    }

    /// The kanji of a piece that has nothing else.
    pub fn lone_kanji(&self, at: usize) -> Option<char> {
        let piece = self
            .pieces
            .get(at)
            .filter(|piece| piece.respelt.len() <= 4)?;
        let mut chars = self.shadow.text[piece.respelt.clone()].chars();
        chars
            .next()
            .filter(|&c| is_kanji(c) && c != '々' && chars.next().is_none())
    }

    /// Whether the piece's first and last characters are kanji with Sino-Japanese readings.
    pub fn sino_ends(&self, at: usize) -> [bool; 2] {
        let spelling = self.respelt(at..at + 1);
        let Some(reading) = self.sources.dictionary.entry(self.pieces[at].id).reading else {
            return [spelling.starts_with(is_kanji), spelling.ends_with(is_kanji)];
        };
        [
            spelling.starts_with(|c| kanji::starts_sino(c, reading)),
            spelling.ends_with(|c| kanji::ends_sino(c, reading)),
        ]
    }

    /// The number that starts here, as one word with its counter, and its end.
    pub fn number(&self, at: usize) -> Option<(usize, Word)> {
        let first = self.respelt(at..at + 1);
        let is_digits = first.starts_with(|c: char| c.is_ascii_digit());
        // In these, 何 asks which and not how many.
        let asks_which = || {
            self.shadow.text[self.pieces[at].respelt.end..]
                .starts_with(['色', '言', '口', '足', '頭', '話', '着'])
        };
        let is_number = match first {
            "何" => !asks_which(),
            _ => is_digits || self.pieces[at].grammar.class == Class::Numeral,
        };
        if !is_number || self.pieces[at].written.is_empty() {
            return None;
        }
        let free = self.free(at);
        let is_numeral = |&piece: &usize| {
            let respelt = self.respelt(piece..piece + 1);
            respelt.chars().all(numbers::is_numeral) && (piece == at || !respelt.contains('何'))
        };
        let numeral_end = (at..free).take_while(is_numeral).last()? + 1;
        let ends = (numeral_end + 1..=free.min(numeral_end + 3)).rev();
        let listed = ends.clone().find_map(|end| {
            let spelling = self.respelt(numeral_end..end);
            let is_short = spelling.chars().count() <= numbers::MAX_COUNTER_CHARS;
            Some((end, Counter::listed(spelling).filter(|_| is_short)?))
        });
        let regular = || {
            let piece = self.pieces[..free]
                .get(numeral_end)
                .filter(|it| it.grammar.class == Class::Counter)?;
            Some((
                numeral_end + 1,
                Counter::regular(self.sources.dictionary.entry(piece.id).reading?),
            ))
        };
        let (end, counter) = listed.or_else(regular).unzip();
        let end = end.unwrap_or(numeral_end);
        let written = self
            .written(at..numeral_end)
            .trim_end_matches(shadow::is_drawn_out);
        let numeral = if written.contains([',', '.']) {
            written
        } else {
            self.respelt(at..numeral_end)
        };
        if !is_digits && end == at + 1 {
            return None;
        }
        let follows_month = at > 0 && self.respelt(at - 1..at).ends_with('月');
        let kana = match self.respelt(at..end) {
            "1日" | "一日" if follows_month => Some("ツイタチ".into()),
            _ => numbers::read(numeral, counter),
        };
        let mut reading = kana.map(|kana| Reading::new(kana, ReadingSource::Rule));
        if let Some(reading) = &mut reading {
            reading.draw_out(self.written(at..end), self.respelt(at..end));
        }
        Some((end, self.word(at..end, reading)))
    }
}

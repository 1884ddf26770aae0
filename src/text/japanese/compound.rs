//! Words that the dictionary lacks, and so splits into kanji that it reads as if they stood alone.

use super::dictionary::Entry;
use super::grammar::{Class, Grammar};
use super::kana;
use super::kanji::{self, Place};
use super::phrase::Phrase;
use super::reading::{self, Reading};
use super::shadow::is_drawn_out;
use crate::text::script::{is_hiragana, is_katakana};
use crate::text::{ReadingSource, Word};

/// These follow any noun, which keeps its own reading: 虹色, 鉛製.
const FREE_ENDINGS: &str = "色イロ 等ラ 達タチ 様サマ 中ジュウ 毎ゴト 側ガワ 型ガタ 柄ガラ 用ヨウ 製セイ 状ジョウ 系ケイ 屋ヤ 座ザ 味アジ";

/// After a native word these are native too, though IPADIC takes them for Sino-Japanese suffixes.
const NATIVE_ENDINGS: &str = "色風音道路虫草花様心物者話歌唄車船雨水山川街町国手足目顔声空雲星日火場屋子箱玉形型側事\
    味柄気際姿時先前元口鳥影傷袋鏡病女男光酒雪波紙薬祭着馬菜魚油鋏暦卵石板皿皮毛橋湯池粉麩絵声餅汁";

/// The lone kanji that really are adverbs, conjunctions or particles.
const SMALL_WORDS: &str = "又尚只唯皆即迄程位也哉";

/// These are native before a native noun: 小枝, 大嘘.
const NATIVE_BEGINNINGS: &str = "小大御片初真古一";

/// How much likelier than in IPADIC's words both halves are native, and how much if each is a
/// native word by itself: writers join those freely.
const NATIVE_ODDS: f32 = 2.0;
const TWO_WORDS_ODDS: f32 = 10.0;
/// But a longer run of kanji is mostly Sino-Japanese throughout: 柳緑花紅.
const IN_A_RUN_ODDS: f32 = 0.7;

/// One half of a possible compound.
struct Half<'a> {
    kanji: char,
    entry: Entry<'a>,
}

impl<'a> Half<'a> {
    fn at(phrase: &Phrase<'a>, at: usize) -> Option<Self> {
        Some(Self {
            kanji: phrase.lone_kanji(at)?,
            entry: phrase.sources.dictionary.entry(phrase.pieces[at].id),
        })
    }

    /// Its reading, if it is a common noun with a native one.
    fn as_native_noun(&self) -> Option<&'a str> {
        let is_noun = self.entry.pos == "名詞" && !self.entry.is_name;
        let reading = self.entry.reading;
        reading.filter(|it| is_noun && !kanji::is_sino(self.kanji, it))
    }

    /// 今, 君, 頃: beside another kanji, it is still a word by itself.
    fn stands_alone(&self) -> bool {
        matches!(
            self.entry.grammar.class,
            Class::LoneNoun | Class::FormalNoun
        ) || SMALL_WORDS.contains(self.kanji)
    }
}

/// The two-kanji word that starts at a piece, and its end, unless the halves are right as they are.
pub fn read(phrase: &Phrase, at: usize) -> Option<(usize, Word)> {
    phrase.lone_kanji(at + 1)?;
    let (head, tail) = (Half::at(phrase, at)?, Half::at(phrase, at + 1)?);
    let (surface, end) = (phrase.written(at..at + 2), at + 2);
    let has_ending = phrase.pieces.get(end).is_some_and(|next| {
        let follows_noun = phrase
            .respelt(end..end + 1)
            .starts_with(['の', 'を', 'が', 'は', 'と', 'で']);
        next.grammar.class == Class::Function && !follows_noun
    });
    let class = tail.entry.grammar.class;
    if has_ending && matches!(class, Class::Verb | Class::Adjective)
        || class == Class::Numeral
        || tail.stands_alone()
        || phrase.given(at + 1).is_some()
        || surface.contains(is_drawn_out)
        || phrase.whole_moras(end) > end
    {
        return None;
    }
    let is_sino_noun = |at: usize| {
        let class = phrase.pieces.get(at).map(|piece| piece.grammar.class);
        matches!(class, Some(Class::Noun | Class::VerbalNoun))
            && (phrase.lone_kanji(at).is_some() || phrase.sino_ends(at) == [true; 2])
    };
    let is_in_run = is_sino_noun(end) || at.checked_sub(1).is_some_and(is_sino_noun);
    let reading = Reading::new(reading(&head, &tail, is_in_run)?, ReadingSource::Guess);
    let noun = Grammar::of(Class::Noun);
    let word = reading::word(surface, Some(reading), "名詞", None, [noun; 2]);
    Some((end, word))
}

fn reading(head: &Half, tail: &Half, is_in_run: bool) -> Option<String> {
    let mut endings = FREE_ENDINGS.split(' ');
    let ending = endings.find_map(|it| it.strip_prefix(tail.kanji));
    if let Some((noun, ending)) = head.as_native_noun().zip(ending) {
        return (tail.entry.reading != Some(ending)).then(|| noun.to_owned() + ending);
    }
    if head.stands_alone() {
        return None;
    }
    let nouns = head.as_native_noun().zip(tail.as_native_noun());
    let are_words = nouns.is_some()
        || NATIVE_BEGINNINGS.contains(head.kanji) && tail.as_native_noun().is_some();
    let odds = match () {
        _ if is_in_run => IN_A_RUN_ODDS,
        _ if are_words => TWO_WORDS_ODDS,
        _ => NATIVE_ODDS,
    };
    let ([first, second], is_sino) = kanji::pair([head.kanji, tail.kanji], odds)?;
    if is_sino {
        return Some(kanji::compound(first, second));
    }
    let is_as_long = |ours, listed| kana::count_moras(ours) == kana::count_moras(listed);
    let are_right = nouns.is_some_and(|it| is_as_long(first, it.0) && is_as_long(second, it.1));
    (!are_right).then(|| first.to_owned() + second)
}

/// A lone kanji that IPADIC takes for a Sino-Japanese suffix, though a native word stands before
/// it, or no word that could take one does: 合わせ鏡, 風邪薬, 葡萄の房, 昨日車で.
pub fn native_ending(phrase: &Phrase, at: usize) -> Option<(usize, Word)> {
    use Class::*;
    if !matches!(phrase.pieces[at].grammar.class, Suffix | Counter) {
        return None;
    }
    let (Half { kanji, entry }, dictionary) = (Half::at(phrase, at)?, phrase.sources.dictionary);
    let is_sino = kanji::is_sino(kanji, entry.reading?);
    if !is_sino || kanji == '中' || phrase.whole_moras(at + 1) > at + 1 {
        return None;
    }
    let as_noun = || {
        let mut alone = dictionary.look_up(phrase.respelt(at..at + 1));
        alone.find(|it| it.grammar.class == Noun)?.reading
    };
    let follows_native_word = || {
        let before = phrase.respelt(at - 1..at);
        let is_name = dictionary.entry(phrase.pieces[at - 1].id).is_name;
        before.ends_with(is_hiragana)
            || !before.ends_with(is_katakana) && !is_name && phrase.sino_ends(at - 1) == [false; 2]
    };
    let has_native = NATIVE_ENDINGS.contains(kanji);
    let native = match at.checked_sub(1).map(|at| phrase.pieces[at].grammar.class) {
        None | Some(Symbol | Function | Adnominal | Other) => as_noun()?,
        Some(LoneNoun) if "車家下上水空海山道花歌光星".contains(kanji) => as_noun()?,
        Some(Numeral | English) => return None,
        _ if has_native && follows_native_word() => kanji::native(kanji, Place::Second)?,
        _ => return None,
    };
    Some(reread(phrase, at, native))
}

/// A lone kanji that IPADIC takes for the stem of a verb or adjective, or for a name, though it
/// leans on a noun: 誤入力, 低コスト, 汎アジア, デボン紀.
pub fn sino_affix(phrase: &Phrase, at: usize) -> Option<(usize, Word)> {
    let kanji = phrase.lone_kanji(at)?;
    let is_noun = |at: usize| {
        let class = phrase.pieces.get(at).map(|piece| piece.grammar.class);
        matches!(class, Some(Class::Noun | Class::VerbalNoun))
            && phrase.lone_kanji(at).is_none()
            && !phrase.respelt(at..at + 1).contains(is_hiragana)
    };
    let is_name = |at: usize| {
        phrase
            .sources
            .dictionary
            .entry(phrase.pieces[at].id)
            .is_name
    };
    // A surname beside it would make it a given name, and the other way round.
    let is_host =
        |at| is_noun(at) && (!is_name(at) || phrase.respelt(at..at + 1).contains(is_katakana));
    let is_affix = match phrase.pieces[at].grammar.is_stem {
        true => is_noun(at + 1),
        false => (is_host(at + 1) || at.checked_sub(1).is_some_and(is_host)) && is_name(at),
    };
    let sino = (is_affix && phrase.whole_moras(at + 1) == at + 1).then(|| kanji::sino(kanji))??;
    Some(reread(phrase, at, sino))
}

fn reread(phrase: &Phrase, at: usize, kana: &str) -> (usize, Word) {
    let mut reading = Reading::new(kana.into(), ReadingSource::Rule);
    reading.draw_out(phrase.written(at..at + 1), phrase.respelt(at..at + 1));
    (at + 1, phrase.word(at..at + 1, Some(reading)))
}

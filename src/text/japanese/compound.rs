//! Two-kanji words that the dictionary lacks, and so splits into kanji that it reads alone.
//! Both halves of such a word are native, or both Sino-Japanese.

use super::dictionary::Entry;
use super::grammar::{Class, Grammar};
use super::phrase::Phrase;
use super::reading::{self, Reading};
use super::shadow::is_drawn_out;
use super::{kana, kanji};
use crate::text::script::is_hiragana;
use crate::text::{ReadingSource, Word};

/// After a native word these keep a native reading, though IPADIC takes them for Sino-Japanese
/// suffixes: 虹色, 雪道, 夏風.
const NATIVE_ENDINGS: &str = "色イロ 風カゼ 音オト 道ミチ 路ジ 虫ムシ 草クサ 花バナ 等ラ 達タチ 様サマ 心ゴコロ 物モノ \
    者モノ 人ビト 話バナシ 歌ウタ 唄ウタ 車グルマ 船ブネ 雨アメ 水ミズ 山ヤマ 川ガワ 街マチ 町マチ 国グニ 手テ 足アシ \
    目メ 顔ガオ 声ゴエ 空ゾラ 雲グモ 星ボシ 日ビ 火ビ 場バ 屋ヤ 子コ 箱バコ 玉ダマ 形ガタ 型ガタ 側ガワ 事ゴト 中ジュウ \
    味アジ 柄ガラ 毎ゴト 気ゲ 際ギワ 姿スガタ 時ドキ 先サキ 前マエ 元モト 口グチ 鳥ドリ 影カゲ 傷キズ 袋ブクロ \
    鏡カガミ 病ヤマイ 女オンナ 男オトコ 光ビカリ 酒ザケ 雪ユキ 波ナミ";

/// And these are native before a native word: 小枝, 大嘘.
const NATIVE_BEGINNINGS: &str =
    "小コ 大オオ 御オ 片カタ 初ハツ 真マ 両リョウ 元モト 超チョウ 各カク 数スウ 幾イク 愛アイ 絵エ";

/// These are written without kana by everyone, though they come from verbs.
const WHOLE_NOUNS: &str = "隣恋煙霞畳帯組係舞氷堀志頂祭次宿";

fn find(table: &'static str, kanji: char) -> Option<&'static str> {
    table.split(' ').find_map(|it| it.strip_prefix(kanji))
}

/// One half of a possible compound.
struct Half<'a> {
    kanji: char,
    entry: Entry<'a>,
}

impl<'a> Half<'a> {
    /// Its reading, if it is a common noun by itself.
    fn as_noun(&self) -> Option<&'a str> {
        self.entry
            .reading
            .filter(|_| self.entry.pos == "名詞" && !self.entry.is_name)
    }

    /// 縮 as ちぢみ, 写 as うつし: IPADIC lists them, but writers would add the kana.
    fn lacks_its_kana(&self) -> bool {
        let ending = kanji::stem(self.kanji).and_then(|stem| self.as_noun()?.strip_prefix(stem));
        ending.is_some_and(|it| it.chars().count() == 1)
            && find(NATIVE_ENDINGS, self.kanji).is_none()
            && !WHOLE_NOUNS.contains(self.kanji)
    }

    fn as_native(&self) -> Option<&'a str> {
        // 手 and 目 start so many words that their readings pass for Sino-Japanese.
        let is_short = |reading| find(NATIVE_ENDINGS, self.kanji) == Some(reading);
        self.as_noun()
            .filter(|&it| !kanji::is_sino(self.kanji, it) || is_short(it))
    }

    fn as_sino(&self) -> Option<&'a str> {
        let listed = self
            .entry
            .reading
            .filter(|it| kanji::is_sino(self.kanji, it));
        listed.or_else(|| kanji::sino(self.kanji))
    }

    /// 今, 君, 頃: beside another kanji, it is still a word by itself.
    fn stands_alone(&self) -> bool {
        use Class::*;
        matches!(
            self.entry.grammar.class,
            LoneNoun | FormalNoun | Numeral | Other | Function
        )
    }
}

/// A lone kanji that IPADIC takes for a Sino-Japanese suffix, though kana stand before it, or
/// no word that could take one does: 合わせ鏡, 愚か者, 葡萄の房.
pub fn native_ending(phrase: &Phrase, at: usize) -> Option<(usize, Word)> {
    use Class::*;
    let piece = &phrase.pieces[at];
    if !matches!(piece.grammar.class, Suffix | Counter) {
        return None;
    }
    let (kanji, dictionary) = (phrase.lone_kanji(at)?, phrase.sources.dictionary);
    let before = at.checked_sub(1).map(|at| phrase.pieces[at].grammar.class);
    let native = match before {
        _ if kanji == '中' || phrase.whole_moras(at + 1) > at + 1 => return None,
        None | Some(Symbol | Function | Adnominal) => {
            let mut alone = dictionary.look_up(phrase.respelt(at..at + 1));
            alone.find(|it| it.grammar.class == Noun)?.reading?
        }
        _ if phrase.respelt(at - 1..at).ends_with(is_hiragana) => find(NATIVE_ENDINGS, kanji)?,
        _ => return None,
    };
    let listed = dictionary.entry(piece.id).reading?;
    kanji::is_sino(kanji, listed).then(|| reread(phrase, at, native))
}

/// A lone kanji that IPADIC takes for the stem of a verb or adjective, though a noun follows it in
/// place of an ending: 誤入力, 低コスト.
pub fn sino_beginning(phrase: &Phrase, at: usize) -> Option<(usize, Word)> {
    let (grammar, next) = (
        phrase.pieces[at].grammar,
        phrase.pieces.get(at + 1)?.grammar,
    );
    if !grammar.is_stem || !matches!(next.class, Class::Noun | Class::VerbalNoun) {
        return None;
    }
    let sino = kanji::sino(phrase.lone_kanji(at)?)?;
    let is_word = phrase.lone_kanji(at + 1).is_none()
        && !phrase.respelt(at + 1..at + 2).contains(is_hiragana);
    (is_word && phrase.whole_moras(at + 1) == at + 1).then(|| reread(phrase, at, sino))
}

fn reread(phrase: &Phrase, at: usize, kana: &str) -> (usize, Word) {
    let mut reading = Reading::new(kana.into(), ReadingSource::Rule);
    reading.draw_out(phrase.written(at..at + 1), phrase.respelt(at..at + 1));
    (at + 1, phrase.word(at..at + 1, Some(reading)))
}

/// The compound that starts at a piece, and its end, unless the halves are right as they are.
pub fn read(phrase: &Phrase, at: usize) -> Option<(usize, Word)> {
    let kanji = phrase.lone_kanji(at).zip(phrase.lone_kanji(at + 1))?;
    let half = |kanji, at: usize| Half {
        kanji,
        entry: phrase.sources.dictionary.entry(phrase.pieces[at].id),
    };
    let (head, tail) = (half(kanji.0, at), half(kanji.1, at + 1));
    let (surface, end) = (phrase.written(at..at + 2), at + 2);
    let has_ending = phrase.pieces.get(end).is_some_and(|next| {
        let follows_noun = phrase
            .respelt(end..end + 1)
            .starts_with(['の', 'を', 'が', 'は', 'と', 'で']);
        next.grammar.class == Class::Function && !follows_noun
    });
    let is_inflected =
        has_ending && matches!(tail.entry.grammar.class, Class::Verb | Class::Adjective);
    if is_inflected
        || tail.stands_alone()
        || phrase.given(at + 1).is_some()
        || surface.contains(is_drawn_out)
        || phrase.whole_moras(end) > end
    {
        return None;
    }
    let reading = Reading::new(reading(&head, &tail)?, ReadingSource::Guess);
    let noun = Grammar::of(Class::Noun);
    Some((
        end,
        reading::word(surface, Some(reading), "名詞", None, [noun; 2]),
    ))
}

fn reading(head: &Half, tail: &Half) -> Option<String> {
    let ending = find(NATIVE_ENDINGS, tail.kanji);
    let is_read_so = |ending: &&str| {
        let unvoiced = |text: &str| text.chars().map(kana::unvoiced).collect::<String>();
        tail.entry
            .reading
            .is_some_and(|it| unvoiced(it) == unvoiced(ending))
    };
    let is_suffix = tail.entry.grammar.binds_left();
    let beginning = find(NATIVE_BEGINNINGS, head.kanji);
    let is_bookish = !head.stands_alone()
        && (kanji::pair_as_sino([head.kanji, tail.kanji])
            || head.lacks_its_kana()
            || tail.lacks_its_kana());
    match (head.as_native(), beginning) {
        // These follow any noun.
        (Some(_), _) if is_bookish && !"色等達様中毎側型柄".contains(tail.kanji) => {
            Some(kanji::compound(head.as_sino()?, tail.as_sino()?))
        }
        (Some(native), _) if ending.is_some() || tail.as_noun().is_some() => {
            let ending =
                ending.filter(|it| !is_read_so(it) && (is_suffix || !head.stands_alone()))?;
            Some(native.to_owned() + ending)
        }
        _ if head.stands_alone() => None,
        (_, Some(beginning)) if tail.as_native().is_some() => {
            Some(beginning.to_owned() + tail.as_native()?)
                .filter(|_| head.entry.reading != Some(beginning))
        }
        _ if ending.filter(is_read_so).is_some() && head.as_noun().is_some() => None,
        _ => Some(kanji::compound(head.as_sino()?, tail.as_sino()?)),
    }
}

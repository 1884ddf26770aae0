//! Readings of single kanji, for compounds that the dictionary lacks.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::kana;

/// After a native word these keep a native reading, though IPADIC takes them for Sino-Japanese
/// suffixes: 虹色, 雪道, 夏風.
const NATIVE_ENDINGS: &str = "色イロ 風カゼ 音オト 道ミチ 路ジ 虫ムシ 草クサ 花バナ 等ラ 達タチ 様サマ 心ゴコロ 物モノ \
    者モノ 人ビト 話バナシ 歌ウタ 唄ウタ 車グルマ 船ブネ 雨アメ 水ミズ 山ヤマ 川ガワ 街マチ 町マチ 国グニ 手テ 足アシ \
    目メ 顔ガオ 声ゴエ 空ゾラ 雲グモ 星ボシ 日ビ 火ビ 場バ 屋ヤ 子コ 箱バコ 玉ダマ 形ガタ 型ガタ 側ガワ 事ゴト 中ジュウ \
    味アジ 柄ガラ 毎ゴト 気ゲ 際ギワ 姿スガタ 時ドキ 先サキ 前マエ 元モト 口グチ 鳥ドリ 影カゲ 傷キズ 袋ブクロ";

/// The kanji's Sino-Japanese readings, parted by commas, and its stem before kana.
fn readings(kanji: char) -> Option<(&'static str, &'static str)> {
    static TABLE: LazyLock<FxHashMap<char, (&str, &str)>> = LazyLock::new(|| {
        let lines = include_str!(concat!(env!("OUT_DIR"), "/kanji.txt")).lines();
        let rows = lines.filter_map(|line| line.split_once(' '));
        let rows = rows.filter_map(|(kanji, rest)| kanji.chars().next().zip(rest.split_once(' ')));
        rows.collect()
    });
    TABLE.get(&kanji).copied()
}

pub fn sino(kanji: char) -> Option<&'static str> {
    readings(kanji)?
        .0
        .split(',')
        .next()
        .filter(|it| !it.is_empty())
}

pub fn is_sino(kanji: char, reading: &str) -> bool {
    readings(kanji).is_some_and(|readings| readings.0.split(',').any(|it| it == reading))
}

pub fn stem(kanji: char) -> Option<&'static str> {
    Some(readings(kanji)?.1).filter(|it| !it.is_empty())
}

pub fn native_ending(kanji: char) -> Option<&'static str> {
    NATIVE_ENDINGS
        .split(' ')
        .find_map(|it| it.strip_prefix(kanji))
}

/// Two Sino-Japanese readings as one word: ゲツ and カ make ゲッカ.
pub fn compound(first: &str, second: &str) -> String {
    let mut rest = second.chars();
    let next = rest.next().unwrap_or(' ');
    let is_h = "ハヒフヘホ".contains(next);
    let is_k = "カキクケコ".contains(next);
    let doubles = first.ends_with('ク') && is_k
        || first.ends_with('ツ') && (is_h || is_k || "サシスセソタチツテト".contains(next));
    match first
        .strip_suffix(['ク', 'ツ'])
        .filter(|start| doubles && !start.is_empty())
    {
        Some(start) => format!("{start}ッ{}{}", kana::half_voiced(next), rest.as_str()),
        None => format!("{first}{second}"),
    }
}

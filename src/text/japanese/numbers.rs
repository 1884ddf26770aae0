//! Readings of numbers, alone and with counters.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::kana;
use crate::text::rows;

const DIGITS: [&str; 10] = [
    "ゼロ",
    "イチ",
    "ニ",
    "サン",
    "ヨン",
    "ゴ",
    "ロク",
    "ナナ",
    "ハチ",
    "キュウ",
];
const KANJI_DIGITS: [char; 10] = ['〇', '一', '二', '三', '四', '五', '六', '七', '八', '九'];
const MYRIADS: [(u64, char, &str); 3] = [
    (1_000_000_000_000, '兆', "チョウ"),
    (100_000_000, '億', "オク"),
    (10_000, '万', "マン"),
];
/// What may follow a counter within its word.
const TAILS: [(&str, &str); 9] = [
    ("", ""),
    ("間", "カン"),
    ("目", "メ"),
    ("中", "ジュウ"),
    ("前", "マエ"),
    ("後", "ゴ"),
    ("分", "ブン"),
    ("半", "ハン"),
    ("生", "セイ"),
];
pub const MAX_COUNTER_CHARS: usize = 6;

/// A counter's reading, and its irregular readings as the table writes them.
#[derive(Clone, Copy)]
pub struct Counter<'a> {
    reading: &'a str,
    irregular: &'a str,
    tail: &'a str,
}

static COUNTERS: LazyLock<FxHashMap<&str, (&str, &str)>> = LazyLock::new(|| {
    let table = rows(include_str!("../../../corpora/readings/counters.txt"));
    let table = table.filter_map(|row| row.split_once(' '));
    let counters = table.flat_map(|(spellings, rest)| {
        let readings = rest.split_once(' ').unwrap_or((rest, ""));
        spellings
            .split('/')
            .map(move |spelling| (spelling, readings))
    });
    counters.collect()
});

impl<'a> Counter<'a> {
    pub fn listed(spelling: &str) -> Option<Self> {
        TAILS.iter().find_map(|&(written, tail)| {
            let &(reading, irregular) = COUNTERS.get(spelling.strip_suffix(written)?)?;
            Some(Self {
                reading,
                irregular,
                tail,
            })
        })
    }

    pub fn regular(reading: &'a str) -> Self {
        Self {
            reading,
            irregular: "",
            tail: "",
        }
    }

    fn irregular(self, key: &str) -> Option<&'a str> {
        let mut pairs = self
            .irregular
            .split(' ')
            .filter_map(|pair| pair.split_once('='));
        pairs.find(|pair| pair.0 == key).map(|pair| pair.1)
    }
}

pub fn is_numeral(c: char) -> bool {
    c.is_ascii_digit() || KANJI_DIGITS.contains(&c) || "十百千万億兆何".contains(c)
}

fn digit(c: char) -> Option<u64> {
    let kanji = || {
        KANJI_DIGITS
            .iter()
            .position(|&it| it == c)
            .map(|it| it as u64)
    };
    c.to_digit(10).map(u64::from).or_else(kanji)
}

/// 1,200, 千二百, 3万 and 二〇二四.
fn value(numeral: &str) -> Option<u64> {
    let (mut total, mut group, mut digits) = (0u64, 0u64, None::<u64>);
    for c in numeral.chars().filter(|&c| c != ',') {
        if let Some(digit) = digit(c) {
            digits = Some(digits.unwrap_or(0) * 10 + digit).filter(|&it| it < 10u64.pow(16));
            digits?;
        } else if let Some(power) = "十百千".chars().position(|it| it == c) {
            group = group.checked_add(digits.take().unwrap_or(1) * 10u64.pow(power as u32 + 1))?;
        } else {
            let size = MYRIADS.iter().find(|myriad| myriad.1 == c)?.0;
            let count = std::mem::take(&mut group).checked_add(digits.take().unwrap_or(0))?;
            total = total.checked_add(count.max(1).checked_mul(size)?)?;
        }
    }
    total.checked_add(group)?.checked_add(digits.unwrap_or(0))
}

fn cardinal(mut number: u64) -> String {
    let mut reading = String::new();
    for (size, _, name) in MYRIADS {
        if number >= size {
            let count = cardinal(number / size);
            reading += if count == "セン" { "イッ" } else { "" };
            reading += &joined(count, name);
            number %= size;
        }
    }
    for (size, name) in [(1000, "セン"), (100, "ヒャク"), (10, "ジュウ")] {
        reading += &match (number / size, size) {
            (0, _) => String::new(),
            (1, _) => name.into(),
            (3, 1000) => "サンゼン".into(),
            (3, 100) => "サンビャク".into(),
            (count, _) => joined(DIGITS[count as usize].into(), name),
        };
        number %= size;
    }
    if number > 0 || reading.is_empty() {
        reading += DIGITS[number as usize];
    }
    reading
}

/// A number before a counter, with the sounds that change where they meet: イッポン, ロッカイ.
fn joined(mut number: String, counter: &str) -> String {
    let mut rest = counter.chars();
    let Some(mut first) = rest.next() else {
        return number;
    };
    let is_h = "ハヒフヘホ".contains(first);
    let is_k_or_p = is_h || "カキクケコパピプペポ".contains(first);
    let is_s_or_t = "サシスセソタチツテト".contains(first);
    let ends = |endings: &[&str]| endings.iter().any(|ending| number.ends_with(ending));
    if (is_k_or_p || is_s_or_t) && ends(&["イチ", "ハチ", "ジュウ"])
        || is_k_or_p && ends(&["ロク", "ャク"])
    {
        number.pop();
        number.push('ッ');
        first = kana::half_voiced(first);
    } else if is_h && ends(&["サン", "セン", "ゼン", "マン", "ナン"]) {
        first = if ["ホン", "ヒキ", "ハイ", "ヒャク", "ヘン"].contains(&counter) {
            kana::voiced(first)
        } else {
            kana::half_voiced(first)
        };
    }
    format!("{number}{first}{}", rest.as_str())
}

fn one_by_one(digits: &str) -> String {
    digits
        .chars()
        .filter_map(digit)
        .map(|digit| DIGITS[digit as usize])
        .collect()
}

fn bare(numeral: &str) -> Option<String> {
    let bare_or_empty = |rest: &str| match rest {
        "" => Some(String::new()),
        _ => bare(rest),
    };
    if let Some(unit) = numeral.strip_prefix('何') {
        let unit = bare_or_empty(unit)?;
        let unit = unit.trim_start_matches("イッ");
        return Some(joined("ナン".into(), &unit.replacen("セン", "ゼン", 1)));
    }
    if let Some((whole, fraction)) = numeral.split_once('.') {
        let whole = if whole == "0" {
            "レイ".into()
        } else {
            bare(whole)?
        };
        return Some(joined(whole, "テン") + &one_by_one(fraction));
    }
    // 幾万, 万一, 億万: without a digit before it, it is not "one myriad".
    for (_, myriad, name) in MYRIADS {
        if let Some(rest) = numeral.strip_prefix(myriad) {
            return Some(name.to_owned() + &bare_or_empty(rest)?);
        }
    }
    // 三四十 is thirty or forty, and 十四五 fourteen or fifteen.
    let kanji: Vec<char> = numeral.chars().collect();
    let is_range = |pair: &[char]| KANJI_DIGITS[1..].windows(2).any(|it| it == pair);
    if numeral.contains(['十', '百', '千'])
        && let Some(at) = kanji.windows(2).position(is_range)
    {
        let (low, high) = numeral.split_at(numeral.char_indices().nth(at + 1)?.0);
        return Some(bare(low)? + &bare(high)?);
    }
    // 007, and kanji that are counted off: 一二三, 二三日.
    let is_kanji_list = numeral.chars().all(|c| KANJI_DIGITS[1..].contains(&c));
    if is_kanji_list && numeral.chars().count() != 4
        || numeral.len() > 1 && numeral.starts_with('0')
    {
        return Some(one_by_one(numeral));
    }
    Some(value(numeral).map_or_else(|| one_by_one(numeral), cardinal)).filter(|it| !it.is_empty())
}

pub fn read(numeral: &str, counter: Option<Counter>) -> Option<String> {
    let Some(counter) = counter else {
        return bare(numeral);
    };
    let value = value(numeral);
    // 05分 is five minutes.
    let number = match value {
        Some(value) if numeral.len() == 2 => cardinal(value),
        _ => bare(numeral)?,
    };
    let key = value.map_or_else(|| numeral.to_owned(), |value| value.to_string());
    let by_last_digit = || {
        let last = value? % 10;
        let ending = counter.irregular(&format!("*{last}"))?;
        Some(number.strip_suffix(DIGITS[last as usize])?.to_owned() + ending)
    };
    let irregular = counter
        .irregular(&key)
        .map(String::from)
        .or_else(by_last_digit);
    let reading = irregular.unwrap_or_else(|| match counter.reading.strip_prefix('+') {
        Some(unchanged) => number + unchanged,
        None => joined(number, counter.reading),
    });
    Some(reading + counter.tail)
}

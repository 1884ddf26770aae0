//! Digits as the words that a singer says for them.

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: [(u64, &str); 5] = [
    (1_000_000_000_000, "trillion"),
    (1_000_000_000, "billion"),
    (1_000_000, "million"),
    (1000, "thousand"),
    (100, "hundred"),
];

fn nth(words: &'static str, index: u64) -> Option<&'static str> {
    words.split(' ').nth(index as usize)
}

fn cardinal(number: u64, words: &mut Vec<&'static str>) {
    let rest = match SCALES.iter().find(|scale| number >= scale.0) {
        Some(&(size, name)) => {
            cardinal(number / size, words);
            words.push(name);
            number % size
        }
        None if number < 20 => return words.extend(nth(SMALL, number)),
        None => {
            words.extend(nth(TENS, number / 10 - 2));
            number % 10
        }
    };
    if rest > 0 {
        cardinal(rest, words);
    }
}

fn one_by_one(digits: &str) -> impl Iterator<Item = &'static str> {
    let digits = digits.chars().filter_map(|c| c.to_digit(10));
    digits.filter_map(|digit| match digit {
        0 => Some("oh"),
        _ => nth(SMALL, digit.into()),
    })
}

/// The words for digits, which may hold commas and a decimal point.
pub fn spell_out(numeral: &str) -> Vec<&'static str> {
    let (whole, fraction) = numeral.split_once('.').unwrap_or((numeral, ""));
    let mut words = Vec::new();
    let is_code = whole.len() > 1 && whole.starts_with('0')
        || whole.len() > 6 && !whole.contains(',') && !whole.ends_with("000");
    match whole.replace(',', "").parse::<u64>() {
        // Years go in pairs.
        Ok(year @ (1100..=1999 | 2010..=2099)) if whole.len() == 4 => {
            cardinal(year / 100, &mut words);
            match year % 100 {
                0 => words.push("hundred"),
                1..=9 => words.extend(one_by_one(&whole[2..])),
                rest => cardinal(rest, &mut words),
            }
        }
        Ok(number) if !is_code => cardinal(number, &mut words),
        _ => words.extend(one_by_one(whole)),
    }
    if !fraction.is_empty() {
        words.push("point");
        words.extend(one_by_one(fraction));
    }
    words
}

pub fn ordinal(cardinal: &str) -> String {
    match cardinal {
        "one" => "first".into(),
        "two" => "second".into(),
        "three" => "third".into(),
        "five" => "fifth".into(),
        "eight" => "eighth".into(),
        "nine" => "ninth".into(),
        "twelve" => "twelfth".into(),
        _ => match cardinal.strip_suffix('y') {
            Some(stem) => format!("{stem}ieth"),
            None => format!("{cardinal}th"),
        },
    }
}

//! Moras and vowels of kana.

/// The text with its hiragana made katakana.
pub fn katakana(text: &str) -> String {
    text.chars().map(to_katakana).collect()
}

pub fn to_katakana(c: char) -> char {
    match c {
        'ゐ' | 'ヰ' => 'イ',
        'ゑ' | 'ヱ' => 'エ',
        'ぁ'..='ゖ' => char::from_u32(c as u32 + 0x60).unwrap_or(c),
        _ => c,
    }
}

/// The vowel of a katakana; `n` for ン and `q` for ッ.
pub fn vowel(c: char) -> Option<char> {
    /// For ァ to ヺ, in Unicode's order.
    const VOWELS: &[u8; 90] = b"aaiiuueeooaaiiuueeooaaiiuueeooaaiiquueeooaiueo\
        aaaiiiuuueeeoooaiueoaauuooaiueoaaieonuaeaieo";
    let index = (c as usize).checked_sub('ァ' as usize)?;
    VOWELS.get(index).map(|&vowel| vowel.into())
}

/// Whether a kana may share a mora with the one before.
pub fn is_small(c: char) -> bool {
    matches!(
        to_katakana(c),
        'ァ' | 'ィ' | 'ゥ' | 'ェ' | 'ォ' | 'ャ' | 'ュ' | 'ョ' | 'ヮ'
    )
}

/// Whether two katakana make one mora. A small vowel that only draws out the one before, as in
/// ネェ or サァ, is a mora of its own.
pub fn combines(before: char, small: char) -> bool {
    let is_glide = matches!(small, 'ャ' | 'ュ' | 'ョ' | 'ヮ');
    is_small(small)
        && match vowel(before) {
            None | Some('n' | 'q') => false,
            _ if is_glide => true,
            _ if is_small(before) => false,
            // These spell kwu, gwu, si and dye.
            same if same == vowel(small) => matches!(before, 'ク' | 'グ' | 'シ' | 'デ'),
            Some('a') => false,
            _ => true,
        }
}

/// One letter a mora: its vowel, `n` for ン or `q` for ッ. Anything but kana is passed over.
pub fn vowels(reading: &str) -> String {
    let mut vowels = String::new();
    let mut before = ' ';
    for c in reading.chars().map(to_katakana) {
        if combines(before, c) {
            vowels.pop();
        }
        vowels.extend(match c {
            'ー' => vowels.chars().last().or(Some('a')),
            _ => vowel(c),
        });
        before = c;
    }
    vowels
}

pub fn count_moras(reading: &str) -> usize {
    vowels(reading).len()
}

/// The kana with its voicing mark, if it can take one.
pub fn voiced(c: char) -> char {
    unicode_normalization::char::compose(c, '\u{3099}').unwrap_or(c)
}

pub fn half_voiced(c: char) -> char {
    unicode_normalization::char::compose(c, '\u{309a}').unwrap_or(c)
}

pub fn unvoiced(c: char) -> char {
    let mut parts = unicode_normalization::UnicodeNormalization::nfd(std::iter::once(c));
    parts.next().unwrap_or(c)
}

pub fn to_hiragana(c: char) -> char {
    match c {
        'ァ'..='ヶ' => char::from_u32(c as u32 - 0x60).unwrap_or(c),
        _ => c,
    }
}

/// A reading as if it were in historical kana and had been modernised. Modern readings change
/// too, so this serves to compare the two.
pub fn without_history(reading: &str) -> String {
    /// Each row's kana for a, i, e and o.
    const ROWS: &str = "アイエオ カキケコ ガギゲゴ サシセソ ザジゼゾ タチテト ダジデド ナニネノ ハヒヘホ バビベボ \
        パピペポ マミメモ ヤイエヨ ャイエョ ラリレロ ワイエオ";
    let in_row = |c: char, from: usize, to: usize| {
        let row = ROWS
            .split(' ')
            .find(|row| row.chars().nth(from) == Some(c))?;
        row.chars().nth(to)
    };
    let mut modern: Vec<char> = Vec::new();
    for c in reading.chars() {
        let before = modern.last().copied();
        let follows_i = before.is_some_and(|it| vowel(it) == Some('i') && it != 'イ');
        let c = match c {
            'ヂ' => 'ジ',
            'ヅ' => 'ズ',
            'ヲ' => 'オ',
            'ッ' => 'ツ',
            'ワ' if matches!(before, Some('ク' | 'グ')) => modern
                .pop()
                .map_or(c, |it| if it == 'ク' { 'カ' } else { 'ガ' }),
            'ヤ' | 'ユ' | 'ヨ' if follows_i => char::from_u32(c as u32 - 1).unwrap_or(c),
            'ハ' if before.is_some() => 'ワ',
            'ヒ' if before.is_some() => 'イ',
            'フ' if before.is_some() => 'ウ',
            'ヘ' if before.is_some() => 'エ',
            'ホ' if before.is_some() => 'オ',
            _ => c,
        };
        if let Some(before) = before.filter(|_| c == 'ウ') {
            modern.pop();
            match (in_row(before, 0, 3), in_row(before, 2, 1)) {
                _ if before == 'エ' => modern.push('ヨ'),
                (Some(o), _) => modern.push(o),
                (_, Some(i)) => modern.extend([i, 'ョ']),
                _ if follows_i => modern.extend([before, 'ュ']),
                _ => modern.push(before),
            }
        }
        modern.push(c);
    }
    modern.into_iter().collect()
}

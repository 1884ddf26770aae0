//! The phonemes of any spelling: from the dictionary, else by rule from a word that it holds,
//! else guessed from the letters.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::dictionary::look_up;
use super::guess::guess;
use super::numbers;
use super::phonemes::syllables;
use crate::text::{MAX_WORD_BYTES, ReadingSource};

/// Words that get starred out, commonest first.
const CENSORED: &str = "fuck shit bitch nigga niggas ass damn dick fucking fuckin' fuckin fucked \
    fucker fuckers fucks bitches pussy hell hoe hoes cock cunt whore slut piss shitty bullshit \
    asshole goddamn motherfucker motherfuckers motherfucking motherfuckin' motherfuckin";

pub fn pronounce(spelling: &str) -> Option<(String, ReadingSource)> {
    if spelling.len() > MAX_WORD_BYTES {
        return None;
    }
    if let Some(phonemes) = look_up(spelling) {
        return Some((phonemes.into(), ReadingSource::Dictionary));
    }
    let by_rule = |phonemes| (phonemes, ReadingSource::Rule);
    if !spelling.is_ascii() {
        return accented(spelling);
    }
    if spelling.contains('*') {
        return Some(by_rule(pronounce(uncensored(spelling)?)?.0));
    }
    if spelling.contains('-')
        && let Some(word) =
            uncensored(&spelling.replace('-', "*")).filter(|it| it.len() == spelling.len())
    {
        return Some(by_rule(pronounce(word)?.0));
    }
    if spelling.contains(['-', '&']) {
        return joined(spelling.replace('&', "-and-").split('-').map(part));
    }
    if spelling.contains(|c: char| c.is_ascii_digit()) {
        return with_digits(spelling);
    }
    if spelling.contains('$') {
        return Some(by_rule(pronounce(&spelling.replace('$', "s"))?.0));
    }
    if spelling.contains('.') {
        return letter_by_letter(spelling).map(by_rule);
    }
    fallback(spelling)
}

/// The phonemes of lower-case letters and apostrophes, found without looking the word itself up.
pub fn fallback(spelling: &str) -> Option<(String, ReadingSource)> {
    let related = inflected(spelling, 1).or_else(|| elided(spelling));
    if let Some(phonemes) = related.or_else(|| compound(spelling)) {
        return Some((phonemes, ReadingSource::Rule));
    }
    let letters = squeezed(&spelling.replace('\'', ""), 2);
    let phonemes = guess(&letters).or_else(|| match letters.strip_suffix('s') {
        Some(initials) if initials.len() > 1 => letter_by_letter(initials).map(with_s),
        _ => letter_by_letter(&letters),
    })?;
    Some((phonemes, ReadingSource::Guess))
}

/// The word that stars hide, if it is one that we know.
pub fn uncensored(spelling: &str) -> Option<&'static str> {
    let (head, _) = spelling.split_once('*')?;
    let (_, tail) = spelling.rsplit_once('*')?;
    let words = || CENSORED.split(' ');
    let fits = |word: &&str| {
        let mut pairs = word.bytes().zip(spelling.bytes());
        word.len() == spelling.len() && pairs.all(|(ours, theirs)| theirs == ours || theirs == b'*')
    };
    let framed = |word: &&str| {
        let framed = word.starts_with(head) && word.ends_with(tail);
        framed && !head.is_empty() && !tail.is_empty()
    };
    let has_letters = spelling.bytes().any(|byte| byte != b'*');
    let found = words().find(fits).or_else(|| words().find(framed));
    found.filter(|_| has_letters)
}

fn part(spelling: &str) -> Option<(String, ReadingSource)> {
    match spelling {
        "" => Some((String::new(), ReadingSource::Rule)),
        _ => pronounce(spelling),
    }
}

fn joined(
    parts: impl Iterator<Item = Option<(String, ReadingSource)>>,
) -> Option<(String, ReadingSource)> {
    let parts: Vec<_> = parts.collect::<Option<_>>()?;
    let source = match parts.iter().any(|part| part.1 == ReadingSource::Guess) {
        true => ReadingSource::Guess,
        false => ReadingSource::Rule,
    };
    let phonemes = parts.iter().flat_map(|part| part.0.split_whitespace());
    Some((phonemes.collect::<Vec<_>>().join(" "), source)).filter(|whole| !whole.0.is_empty())
}

fn accented(spelling: &str) -> Option<(String, ReadingSource)> {
    let bare: String = spelling.nfd().filter(|&c| !is_combining_mark(c)).collect();
    if !bare.is_ascii() {
        return None;
    }
    let (phonemes, source) = pronounce(&bare)?;
    // The accent of blessèd or olé says that the last e is sounded.
    let is_silent = phonemes.ends_with(|c: char| !c.is_ascii_digit());
    let sounded = phonemes.ends_with("0 D");
    Some(match spelling {
        _ if spelling.ends_with('é') && is_silent => (phonemes + " EY1", ReadingSource::Rule),
        _ if (spelling.ends_with("èd") || spelling.ends_with("éd")) && !sounded => {
            let stem = phonemes.trim_end_matches(['D', 'T']);
            (format!("{stem}IH0 D"), ReadingSource::Rule)
        }
        _ => (phonemes, source),
    })
}

/// 24, $5, 1st, 90s, 50%, 2night.
fn with_digits(spelling: &str) -> Option<(String, ReadingSource)> {
    let in_numeral = |c: char| c.is_ascii_digit() || c == ',' || c == '.';
    let start = spelling.find(|c: char| c.is_ascii_digit())?;
    let (before, rest) = spelling.split_at(start);
    let (numeral, after) = rest.split_at(rest.find(|c| !in_numeral(c)).unwrap_or(rest.len()));
    let mut words: Vec<String> = Vec::new();
    words.extend((before != "$").then(|| before.trim_matches('\'').into()));
    words.extend(numbers::spell_out(numeral).into_iter().map(String::from));
    match after {
        "st" | "nd" | "rd" | "th" => *words.last_mut()? = numbers::ordinal(words.last()?),
        "s" | "'s" => words.last_mut()?.push_str("'s"),
        "%" => words.push("percent".into()),
        "mm" => words.push("millimeter".into()),
        "am" => words.push("a.m".into()),
        _ => words.push(after.trim_matches('\'').into()),
    }
    words.extend((before == "$").then(|| if numeral == "1" { "dollar" } else { "dollars" }.into()));
    joined(words.iter().map(|word| part(word)))
}

pub fn letter_by_letter(spelling: &str) -> Option<String> {
    let letters = spelling.chars().filter(char::is_ascii_lowercase);
    let names = letters.map(|letter| look_up(&format!("{letter}.")));
    let names: Vec<_> = names.collect::<Option<_>>()?;
    (!names.is_empty()).then(|| names.join(" "))
}

/// The spelling with no letter more than `most` times in a row.
fn squeezed(spelling: &str, most: usize) -> String {
    let runs = spelling.as_bytes().chunk_by(|a, b| a == b);
    let kept = runs.flat_map(|run| if run.len() > 2 { &run[..most] } else { run });
    kept.map(|&byte| char::from(byte)).collect()
}

fn last_phoneme(phonemes: &str) -> &str {
    phonemes.rsplit(' ').next().unwrap_or(phonemes)
}

fn with_s(stem: String) -> String {
    match last_phoneme(&stem) {
        "S" | "Z" | "SH" | "ZH" | "CH" | "JH" => stem + " IH0 Z",
        "P" | "T" | "K" | "F" | "TH" => stem + " S",
        _ => stem + " Z",
    }
}

fn with_ed(stem: String) -> String {
    match last_phoneme(&stem) {
        "T" | "D" => stem + " IH0 D",
        "P" | "K" | "F" | "TH" | "S" | "SH" | "CH" => stem + " T",
        _ => stem + " D",
    }
}

/// The spellings that a stem may have had before an ending that starts with a vowel.
pub fn stems(stem: &str) -> impl Iterator<Item = String> + Clone {
    let doubled = matches!(stem.as_bytes(), [.., a, b] if a == b && a.is_ascii());
    let undoubled = doubled.then(|| stem[..stem.len() - 1].to_owned());
    let with_y = stem.strip_suffix('i').map(|stem| format!("{stem}y"));
    let is_vowel = |letter: &u8| b"aeiou".contains(letter);
    // "Hoping" and "pleasing" have lost an e, but "walking" has not, though Walke is a name.
    let has_lost_e = match stem.as_bytes() {
        [.., b'w' | b'x' | b'y'] | [.., b'i' | b'o', b'n', b'g'] => false,
        [.., b'c' | b'g' | b's' | b'u' | b'v' | b'z'] | [.., b't', b'h'] => true,
        [.., first, second, last] => {
            !is_vowel(first) && is_vowel(second) || *last == b'l' && !is_vowel(second)
        }
        _ => true,
    };
    let mut plain = [stem.to_owned(), format!("{stem}e")];
    plain.rotate_left(usize::from(has_lost_e && !doubled));
    // "Planned" is from plan, but "called" is from call.
    let keeps_both = ["ll", "ss", "ff", "zz", "dd"]
        .iter()
        .any(|it| stem.ends_with(it));
    let (early, late) = if keeps_both {
        (None, undoubled)
    } else {
        (undoubled, None)
    };
    let plain = plain.into_iter().take(2 - usize::from(doubled));
    with_y.into_iter().chain(early).chain(plain).chain(late)
}

/// A dictionary word, as it is or with up to `depth` changes.
fn derived(spelling: &str, depth: u8) -> Option<String> {
    let listed = look_up(spelling).map(String::from);
    listed.or_else(|| inflected(spelling, depth.checked_sub(1)?))
}

/// Another word with one change, such as an ending; that word may have `depth` changes itself.
fn inflected(spelling: &str, depth: u8) -> Option<String> {
    let without = |ending: &str| spelling.strip_suffix(ending).filter(|stem| stem.len() > 2);
    let whole = |ending| derived(without(ending)?, depth);
    let stem = |ending| stems(without(ending)?).find_map(|stem| look_up(&stem).map(String::from));
    let clitic = |ending| derived(spelling.strip_suffix(ending)?, depth);

    let prefixed = |prefix, sound| {
        let rest = spelling
            .strip_prefix(prefix)
            .filter(|rest| rest.len() > 3)?;
        Some(format!("{sound} {}", derived(rest, depth)?))
    };
    let dropped_g = || {
        let start = spelling
            .strip_suffix("in'")
            .or(spelling.strip_suffix("in"))?;
        let full = derived(&format!("{start}ing"), depth)?;
        Some(full.strip_suffix('G')?.to_owned())
    };
    let british = || {
        let (before, after) = spelling.rsplit_once("our")?;
        look_up(&format!("{before}or{after}"))
            .filter(|_| before.len() > 2)
            .map(String::from)
    };
    let dropped_r = || {
        let start = without("a").or(without("ah"))?;
        Some(format!(
            "{}AH0",
            look_up(&format!("{start}er"))?.strip_suffix("ER0")?
        ))
    };
    let drawn_out = || {
        let is_drawn_out = squeezed(spelling, 2) != spelling;
        // Sooo is so, but goood is good.
        let is_final = matches!(spelling.as_bytes(), [.., a, b, c] if a == b && b == c);
        let lengths = if is_final && !spelling.starts_with(['o', 't', 'w']) {
            [1, 2]
        } else {
            [2, 1]
        };
        let mut shorter = lengths.into_iter().filter(|_| is_drawn_out);
        shorter.find_map(|most| derived(&squeezed(spelling, most), depth))
    };
    dropped_g()
        .or_else(|| clitic("'s").map(with_s))
        .or_else(|| clitic("'").or_else(|| derived(spelling.strip_prefix('\'')?, depth)))
        .or_else(|| whole("s").or_else(|| whole("z")).map(with_s))
        .or_else(|| stem("es").map(with_s))
        .or_else(|| stem("ed").or_else(|| stem("'d")).map(with_ed))
        .or_else(|| Some(stem("ing")? + " IH0 NG"))
        .or_else(|| Some(stem("eth")? + " IH0 TH"))
        .or_else(|| Some(stem("est")? + " AH0 S T"))
        .or_else(|| Some(stem("'st")? + " S T"))
        .or_else(|| Some(clitic("'ll")? + " AH0 L"))
        .or_else(|| Some(clitic("'ve")? + " AH0 V"))
        .or_else(|| Some(clitic("'re")? + " ER0"))
        .or_else(|| Some(whole("less")? + " L AH0 S"))
        .or_else(|| Some(whole("ness")? + " N AH0 S"))
        .or_else(|| Some(whole("ful")? + " F AH0 L"))
        .or_else(|| Some(stem("er")? + " ER0"))
        .or_else(|| prefixed("o'er", "AO2 R").or_else(|| prefixed("un", "AH0 N")))
        .or_else(|| prefixed("th'", "DH"))
        .or_else(british)
        .or_else(dropped_r)
        .or_else(drawn_out)
}

/// Heav'n, pow'r, wand'ring: the apostrophe stands for a syllable that the meter drops.
fn elided(spelling: &str) -> Option<String> {
    let (before, after) = spelling.split_once('\'')?;
    let mut spellings = "eoiuav"
        .chars()
        .map(|lost| format!("{before}{lost}{after}"));
    let full = spellings.find_map(|spelling| derived(&spelling, 1))?;
    let is_vowel = |c| "aeiouy".contains(c);
    let written = spelling.trim_end_matches('e').split(|c| !is_vowel(c));
    if syllables(&full) <= written.filter(|vowels| !vowels.is_empty()).count() {
        return Some(full);
    }
    let mut phonemes: Vec<&str> = full.split(' ').collect();
    let stressed = phonemes.iter().position(|it| it.ends_with('1'))?;
    let weak = stressed
        + phonemes[stressed..]
            .iter()
            .position(|it| it.ends_with('0'))?;
    match phonemes[weak] {
        "ER0" => phonemes[weak] = "R",
        _ => drop(phonemes.remove(weak)),
    }
    Some(phonemes.join(" "))
}

/// Two dictionary words run together. Short parts would be found by chance, and so would any whose
/// letters could be sounded together where they meet.
fn compound(spelling: &str) -> Option<String> {
    const SHORTEST: usize = 4;
    let is_seam = |&at: &usize| match spelling.as_bytes()[at - 1..=at] {
        [b'c' | b'p' | b's' | b't', b'h'] | [b'n' | b'd', b'g'] => false,
        [last, first] => last != first && !b"aiou".contains(&last) && !b"aeiouy".contains(&first),
        _ => false,
    };
    let seams = (SHORTEST..=spelling.len().checked_sub(SHORTEST)?).filter(is_seam);
    seams.rev().find_map(|at| {
        let (first, second) = (look_up(&spelling[..at])?, look_up(&spelling[at..])?);
        Some(format!("{first} {}", second.replace('1', "2")))
    })
}

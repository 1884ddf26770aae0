//! The language of a song, judged from all of it.

use whatlang::{Lang, Script};

use super::script::{Letters, is_common_romaji, is_romaji_word, latin_words};
use super::{Language, english};

const UNDETERMINED: &str = "und";

/// The language of normalised lines.
pub fn detect<'a>(lines: impl ExactSizeIterator<Item = &'a str> + Clone) -> Language {
    const SAMPLED_LINES: usize = 6;
    let is_ascii = lines.clone().filter(|line| !line.is_ascii()).count() * 12 <= lines.len();
    let is_plainly_english = |step: usize| {
        let words = lines
            .clone()
            .step_by(step.max(1))
            .flat_map(str::split_ascii_whitespace);
        let (common, words) = words.fold((0, 0), |(common, words), word| {
            (common + usize::from(is_common_english(word)), words + 1)
        });
        common >= 6 && common * 5 >= words
    };
    if is_ascii && (is_plainly_english(lines.len() / SAMPLED_LINES) || is_plainly_english(1)) {
        return Language::English;
    }
    let text = lines.collect::<Vec<_>>().join("\n");
    let letters = Letters::count(&text);
    let cjk = letters.kana + letters.kanji;
    // A kana or kanji says as much as several letters, and Japanese songs borrow much English.
    if cjk > 0 && cjk * 10 >= letters.latin && cjk >= letters.other {
        // A few kanji alone could be either; a song's worth without kana is Chinese.
        let is_japanese = letters.kana * 10 >= cjk || cjk < 20;
        return String::from(if is_japanese { "ja" } else { "zh" }).into();
    }
    if letters.other * 4 > letters.latin {
        return by_trigrams(&text.replace(super::script::is_latin, ""));
    }
    of_latin(&text.to_lowercase())
}

/// Words that are common in English lyrics and rare in other languages.
fn is_common_english(word: &str) -> bool {
    let mut lower = [0; 6];
    let Some(lower) = lower.get_mut(..word.len()) else {
        return false;
    };
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    #[rustfmt::skip]
    let common = matches!(
        &*lower,
        b"the" | b"and" | b"you" | b"i" | b"my" | b"it" | b"that" | b"of" | b"your" | b"with"
            | b"i'm" | b"is" | b"this" | b"for" | b"be" | b"all" | b"but" | b"what" | b"when"
            | b"we" | b"they" | b"she" | b"his" | b"like" | b"know" | b"got" | b"get" | b"up"
            | b"don't" | b"it's" | b"just" | b"are" | b"not" | b"our" | b"thy" | b"to" | b"from"
            | b"love" | b"can" | b"out" | b"now" | b"will" | b"ain't" | b"have" | b"if"
    );
    common
}

fn of_latin(lower: &str) -> Language {
    let words: Vec<&str> = latin_words(lower).collect();
    let share = |test: &dyn Fn(&str) -> bool| {
        words.iter().filter(|word| test(word)).count() as f64 / words.len().max(1) as f64
    };
    let listed = share(&|word| english::look_up(word).is_some() || word.ends_with("in'"));
    let common = share(&is_common_english);
    if listed < 0.85
        && share(&is_common_romaji) >= 0.06
        && share(&|word| is_romaji_word(word) && !is_common_english(word)) >= 0.55
    {
        return Language::Other("ja-Latn".into());
    }
    // CMUdict's many names cover about half of the words of a Spanish or German song.
    if listed >= 0.92 || listed >= 0.8 && common >= 0.12 {
        return Language::English;
    }
    match by_trigrams(lower) {
        Language::Other(code) if code == UNDETERMINED && listed >= 0.7 && common > 0.05 => {
            Language::English
        }
        language => language,
    }
}

fn by_trigrams(text: &str) -> Language {
    /// More text costs time and tells no more.
    const SAMPLED_BYTES: usize = 1500;
    let info = whatlang::detect(&text[..text.floor_char_boundary(SAMPLED_BYTES)]);
    let info = info.filter(|info| info.script() != Script::Latin || info.confidence() > 0.5);
    String::from(info.map_or(UNDETERMINED, |info| code(info.lang()))).into()
}

/// BCP 47 wants the two-letter code where there is one; whatlang gives three letters.
fn code(language: Lang) -> &'static str {
    const CODES: &str = "afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs \
        cmn:zh cym:cy dan:da deu:de ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi \
        hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn kat:ka khm:km kor:ko lat:la lav:lv \
        lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa pol:pl por:pt \
        ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th \
        tuk:tk tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu";
    let mut pairs = CODES.split(' ').filter_map(|pair| pair.split_once(':'));
    let short = pairs.find(|pair| pair.0 == language.code());
    short.map_or(language.code(), |pair| pair.1)
}

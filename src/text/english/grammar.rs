//! Lemmas, parts of speech and function words.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dictionary::look_up;
use super::pronounce::{stems, uncensored};
use crate::text::rows;

/// From a form to its lemma, where no rule gives it.
static LEMMAS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let table = rows(include_str!("../../../corpora/readings/english-lemmas.txt"));
    let groups = table.flat_map(|row| row.split(", "));
    let pairs = groups.flat_map(|group| {
        let lemma = group.split(' ').next().unwrap_or(group);
        group.split(' ').map(move |form| (form, lemma))
    });
    pairs.collect()
});

static STOP_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let table = rows(include_str!(
        "../../../corpora/readings/english-stop-words.txt"
    ));
    table.flat_map(str::split_whitespace).collect()
});

static PARTS_OF_SPEECH: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let (mut table, mut section) = (FxHashMap::default(), "");
    for row in rows(include_str!(
        "../../../corpora/readings/english-parts-of-speech.txt"
    )) {
        match row.strip_prefix('[') {
            Some(heading) => section = heading.trim_end_matches(']'),
            None => table.extend(row.split(' ').map(|word| (word, section))),
        }
    }
    table
});

/// The part of speech that a word nearly always has, if our table or its ending tells one.
pub fn part_of_speech(surface: &str, lemma: &str) -> Option<&'static str> {
    const VERB_ENDINGS: [&str; 6] = ["ing", "in", "in'", "ed", "'d", "eth"];
    const SUFFIXES: [(&str, &[&str]); 3] = [
        ("adverb", &["ly"]),
        (
            "noun",
            &["ness", "tion", "sion", "ment", "ity", "ism", "ship", "hood"],
        ),
        ("adjective", &["ful", "less", "ous", "able", "ible", "ical"]),
    ];
    let listed = |word| PARTS_OF_SPEECH.get(word).copied();
    let as_inflected = || {
        // Nothin' is no verb: its lemma is as long.
        let is_inflected = |ending: &&str| surface.ends_with(ending) && lemma.len() < surface.len();
        VERB_ENDINGS.iter().any(is_inflected).then_some("verb")
    };
    let by_suffix = || {
        let has = |suffix: &&str| {
            lemma
                .strip_suffix(suffix)
                .is_some_and(|stem| stem.len() > 2)
        };
        SUFFIXES
            .iter()
            .find(|it| it.1.iter().any(has))
            .map(|it| it.0)
    };
    let is_numeral = surface
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b",.".contains(&byte));
    let found = listed(surface)
        .or_else(as_inflected)
        .or_else(|| listed(lemma))
        .or_else(by_suffix);
    found
        .or(is_numeral.then_some("numeral"))
        .filter(|&it| it != "none")
}

pub fn is_stop_word(surface: &str) -> bool {
    STOP_WORDS.contains(surface) || STOP_WORDS.contains(&*surface.replace('\'', ""))
}

/// Whether a phrase cannot end on this word.
pub fn binds_right(surface: &str) -> bool {
    const WORDS: &str = "a an the tha da th' and an' & or nor but if than because 'cause cuz my \
        your our their thy its every of i'm i'll i've i'd you're you'll you've we're we'll we've \
        they're they'll they've he's she's it's i'ma imma let's whose very";
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| WORDS.split(' ').collect());
    SET.contains(surface)
}

pub fn lemma(surface: &str) -> String {
    let uncensored = uncensored(surface).unwrap_or(surface);
    let word = uncensored.trim_suffix("'s");
    if let Some(lemma) = LEMMAS.get(uncensored).or_else(|| LEMMAS.get(word)) {
        return (*lemma).into();
    }
    let bare = word.trim_end_matches('\'');
    if bare.ends_with("in") {
        let with_g = format!("{bare}g");
        if word != bare || look_up(&with_g).is_some() && bare.len() > 4 {
            return lemma(&with_g);
        }
    }
    uninflected(bare).unwrap_or_else(|| word.into())
}

/// The dictionary word that is left without an ending. It must sound as the inflected word
/// begins, which tells hoping (hope) from hopping (hop).
fn uninflected(word: &str) -> Option<String> {
    let without = |ending: &str| word.strip_suffix(ending).filter(|stem| stem.len() > 1);
    let sound = look_up(word);
    let begins_alike = |stem: &String| match (look_up(stem), sound) {
        (Some(stem), Some(sound)) => sound.len() > stem.len() && sound.starts_with(stem),
        (stem, _) => stem.is_some(),
    };
    // CMUdict gives dog and dogs different vowels, so the consonants are the second best sign.
    let consonants = |sound: &'static str| sound.split(' ').filter(|it| it.len() < 3 && *it != "Y");
    let adds_one_consonant = |stem: &String| {
        look_up(stem).zip(sound).is_some_and(|(stem, sound)| {
            let mut rest = consonants(sound);
            consonants(stem).all(|it| rest.next() == Some(it)) && rest.count() == 1
        })
    };
    let plural = without("s").filter(|stem| stem.len() > 2 && !stem.ends_with(['s', 'i']));
    let plural = plural.map(String::from);
    let endings = ["es", "ed", "'d", "ing", "eth"];
    let others = endings.into_iter().filter_map(without).flat_map(stems);
    let (early, late) = match word.ends_with("ies") && word.len() > 4 || word.ends_with("sses") {
        true => (None, plural),
        false => (plural, None),
    };
    let candidates = early.into_iter().chain(others).chain(late);
    let mut candidates = candidates.filter(|stem| stem.len() > 2);
    let best = candidates.clone().find(begins_alike);
    best.or_else(|| sound.and_then(|_| candidates.find(adds_one_consonant)))
}

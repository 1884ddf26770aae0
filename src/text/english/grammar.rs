//! Lemmas and function words.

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
    let word = uncensored.strip_suffix("'s").unwrap_or(uncensored);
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
    let plural = without("s").filter(|stem| stem.len() > 2 && !stem.ends_with(['s', 'i']));
    let plural = plural.map(String::from);
    let endings = ["es", "ed", "'d", "ing", "eth"];
    let others = endings.into_iter().filter_map(without).flat_map(stems);
    let (early, late) = match word.ends_with("ies") && word.len() > 4 || word.ends_with("sses") {
        true => (None, plural),
        false => (plural, None),
    };
    let candidates = early.into_iter().chain(others).chain(late);
    candidates.filter(|stem| stem.len() > 2).find(begins_alike)
}

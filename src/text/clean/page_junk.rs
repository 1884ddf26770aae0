//! The words of a lyrics site that scrapers take along, often glued to the lyrics.

use super::Cleaned;
use super::names::is_name;
use crate::text::english::is_stop_word;

const KIND: &str = "page junk";

pub(super) fn remove(song: &mut Cleaned) {
    let opening = song.text.trim_start().lines().next().unwrap_or_default();
    let has_header = opening.contains("yrics")
        || opening.contains("Contributor")
        || opening.starts_with("Translations");
    let has_footer =
        song.text.trim_end().ends_with("Embed") || song.text.trim_end().ends_with("EmbedCopy");
    let removed_before = song.removed.len();
    if has_header {
        remove_header(song);
    }
    if has_footer {
        let is_genius = song.removed.len() > removed_before;
        song.replace(
            KIND,
            pattern!(r"([^0-9]?)([0-9]+(?:\.[0-9]K)?)?Embed(Share URLCopyEmbedCopy)?[ \n]*$"),
            |found| {
                // After a space and with nothing else to go by, it may be the song's last word.
                let is_word = &found[1] == " "
                    && found.get(2).is_none()
                    && found.get(3).is_none()
                    && !is_genius;
                (!is_word).then(|| found[1].into())
            },
        );
    }
    if song.has("Get tickets as low as") {
        song.replace(
            KIND,
            pattern!(
                r"See [^\n]{1,80}? Live\n?Get tickets as low as \$[0-9,]+(?:You might also like)?"
            ),
            |_| Some("\n".into()),
        );
    }
    if song.has("You might also like") {
        // Followed by a space and more words, it is a sentence.
        song.replace(
            KIND,
            pattern!(r"(?m)(^|[^ ])You might also like($\n?|[^ ,.\nsd])"),
            |found| {
                let (before, after) = (&found[1], &found[2]);
                Some(match (before.trim(), after.trim()) {
                    ("", "") => before.into(),
                    ("", "[") => format!("{before}\n["),
                    ("", _) | (_, "") => format!("{before}{after}"),
                    _ => format!("{before}\n{after}"),
                })
            },
        );
    }
    if song.has("NOT for Commercial use") {
        song.delete(
            KIND,
            pattern!(
                r"(?:\.\.\.\n+)?\*+ This Lyrics is NOT for Commercial use \*+(?:[ \n]*\([0-9]+\))?"
            ),
        );
    }
}

fn remove_header(song: &mut Cleaned) {
    let genius = pattern!(concat!(
        r"^[ \n]*(?:[0-9]+ Contributors?|Translations[^ ])(?s:.{0,600}?) Lyrics",
        r"(?:(?s:.{0,1000}?)(?:…|\.\.\.) ?Read More[ \u{a0}]*)?"
    ));
    if genius.is_match(&song.text) {
        return song.delete(KIND, genius);
    }
    // A title, then `Lyrics` glued to the first word or label, or alone on its line.
    let title = pattern!(r"^[ \n]*([^\n]{1,120}?) [Ll]yrics([\[(A-Z]| *\n| *$)");
    song.replace(KIND, title, |found| {
        let names_artist = found[1].contains(" by ") || found[1].contains(" - ");
        let is_glued = !found[2].trim().is_empty();
        let is_heading = is_name(&found[1]) || is_artist(&found[1]);
        (is_glued || is_heading || names_artist && !found[1].contains(','))
            .then(|| found[2].trim().into())
    });
}

/// A few words that make no sentence, as in `Artist the third lyrics`.
fn is_artist(words: &str) -> bool {
    const MOST_WORDS: usize = 4;
    let inner = words.replace(" the ", " ").to_lowercase();
    !words.starts_with(char::is_lowercase)
        && words.split(' ').count() <= MOST_WORDS
        && !inner.split(' ').any(is_stop_word)
}

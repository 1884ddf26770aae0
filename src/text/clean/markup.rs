//! What is left of HTML, of wiki text, of a terminal's colours and of a wrong encoding.

use encoding_rs::WINDOWS_1252;

use super::Cleaned;

pub(super) fn remove(song: &mut Cleaned) {
    if !song.text.contains('\n') && song.text.matches("\\n").nth(1).is_some() {
        song.replace("escaped line break", pattern!(r"(?:\\r)?\\n"), |_| {
            Some("\n".into())
        });
    }
    // Text that passed through two scrapers is escaped twice.
    for _ in 0..3 {
        if !decode_entities(song) {
            break;
        }
    }
    if song.has("<") {
        remove_tags(song);
    }
    if song.has("\u{1b}") {
        song.delete("tag", pattern!(r"\x1b\[[0-9;]*m"));
    }
    if song.has("==") {
        song.delete("tag", pattern!(r"(?m)^==+ [^=\n]+ ==+ *$"));
    }
    if song.has("{{") {
        song.delete(
            "tag",
            pattern!(r"(?s)\{\{\{[0-9]\}\}\}|\{\{Song(?:Header|Footer)[^{}]*(?:\}\}|$)"),
        );
    }
    if !song.text.is_ascii() && ["Ã", "Â", "â"].iter().any(|sign| song.has(sign)) {
        repair_double_encoding(song);
    }
}

/// Whether there were any. `R&B` has no semicolon, and `R&B;` names no character.
fn decode_entities(song: &mut Cleaned) -> bool {
    let text = &*song.text;
    let (mut decoded, mut copied, mut count) = (String::new(), 0, 0);
    for start in memchr::memchr_iter(b'&', text.as_bytes()) {
        let name = text[start + 1..].bytes().take(32);
        let length = name
            .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#')
            .count();
        let Some(entity) = text
            .get(start..start + length + 2)
            .filter(|entity| entity.ends_with(';'))
        else {
            continue;
        };
        let characters = html_escape::decode_html_entities(entity);
        if characters != entity {
            decoded.push_str(&text[copied..start]);
            match characters.chars().next() {
                // HTML reads these numbers as Windows-1252, where they are quotes and dashes.
                Some(c @ '\u{80}'..='\u{9f}') => {
                    decoded.push_str(&WINDOWS_1252.decode(&[c as u8]).0)
                }
                _ => decoded.push_str(&characters),
            }
            copied = start + entity.len();
            count += 1;
        }
    }
    if count > 0 {
        decoded.push_str(&text[copied..]);
    }
    song.update("entity", count, decoded);
    count > 0
}

/// Only HTML's own names with well-formed attributes are tags: singers' asides come in angle
/// brackets too.
fn remove_tags(song: &mut Cleaned) {
    song.delete(
        "tag",
        pattern!(concat!(
            r"(?s)<!--.*?-->|<script[ >].*?</script>|<style[ >].*?</style>|<noscript>.*?</noscript>",
            r"|<ref[ >].*?</ref>|<sup[^<>]*>(?:<a [^<>]*>[^<>]*</a>|\[[0-9]+\])</sup>",
            r#"|<span [^<>]*(?:display: ?none|class="original-link")[^<>]*>.*?</span>"#
        )),
    );
    let closes_capitals = pattern!("</[A-Z]+>").is_match(&song.text);
    let tag = pattern!(concat!(
        r"<(/?)((?i-u:a|b|i|u|s|p|br|hr|em|strong|span|div|font|img|center|small|big|sup|sub|pre|h[1-6]",
        r"|blockquote|ul|ol|li|dl|dd|dt|table|tbody|tr|td|html|body|wbr|nowiki|lyrics|poem|strike|tt))",
        r#"((?:[ \n]+[A-Za-z_:-]+ ?= ?(?:"[^"]*"|'[^']*'|[^ "'<>]+))*) ?/?>([ \t]*\n)?"#
    ));
    song.replace("tag", tag, |found| {
        let (name, line_end) = (
            found[2].to_ascii_lowercase(),
            found.get(4).map_or("", |end| end.as_str()),
        );
        let is_bare = found[1].is_empty() && found[3].is_empty();
        match name.as_str() {
            "br" => Some("\n".into()),
            _ if is_bare && name != found[2] && !closes_capitals => None,
            "p" if &found[1] == "/" => Some("\n\n".into()),
            "div" | "li" | "dd" | "tr" if &found[1] == "/" => Some("\n".into()),
            _ => Some(line_end.into()),
        }
    });
}

/// UTF-8 that some earlier program read as Windows-1252 and saved again: `donâ€™t`.
fn repair_double_encoding(song: &mut Cleaned) {
    let garbled = pattern!("[ÂÃ][\u{80}-\u{bf}€‚ƒ„†‡ˆ‰Š‹Œ‘’“”•–—˜™š›œŸ]|â[€\u{80}][^\u{0}-\u{7f}]");
    song.replace("garbled character", garbled, |found| {
        let byte =
            |c: char| u8::try_from(c).unwrap_or_else(|_| WINDOWS_1252.encode(&c.to_string()).0[0]);
        String::from_utf8(found[0].chars().map(byte).collect()).ok()
    });
}

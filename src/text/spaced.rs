//! Tokens of languages that part their words by spaces and their phrases by commas.

use rustc_hash::FxHashMap;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

use super::overrides::Overrides;
use super::script::is_kanji;
use super::{Lexicon, Profile, ReadingSource, Token, Word, english};

const RECENT_BITS: u32 = 14;

/// What some text between two spaces came to.
#[derive(Clone, Copy, Default)]
struct Chunk {
    /// Its one word, or its place in [`Tokenizer::runs`].
    index: u32,
    is_run: bool,
    comma_before: bool,
    comma_after: bool,
    /// It holds a word that the dictionary does not explain.
    strange: bool,
}

/// Remembers each chunk that it has met, since a corpus repeats nearly all of them.
pub struct Tokenizer {
    profile: Profile,
    is_english: bool,
    /// The last chunk met in each slot: small enough to stay in the processor's cache.
    recent: Vec<(u64, Chunk)>,
    /// Chunks and words are known by their hashes, as words are in the database.
    chunks: FxHashMap<u64, Chunk>,
    words: FxHashMap<u64, u32>,
    /// The tokens of the chunks that have none, or several.
    runs: Vec<Vec<Token>>,
}

impl Tokenizer {
    pub fn new(profile: Profile, is_english: bool) -> Self {
        Self {
            profile,
            is_english,
            recent: vec![Default::default(); 1 << RECENT_BITS],
            chunks: FxHashMap::default(),
            words: FxHashMap::default(),
            runs: Vec::new(),
        }
    }

    /// Appends a normalised line's tokens, and returns how many chunks were strange.
    pub fn line(
        &mut self,
        text: &str,
        overrides: &Overrides,
        lexicon: &mut Lexicon,
        tokens: &mut Vec<Token>,
    ) -> usize {
        let (mut start, mut strange) = (0, 0);
        while start < text.len() {
            let (hash, length) = next_chunk(text.as_bytes(), start);
            let slot = (hash >> (64 - RECENT_BITS)) as usize;
            if self.recent[slot].0 != hash {
                let known = self.chunks.get(&hash).copied();
                let learn = || self.learn(&text[start..start + length], hash, overrides, lexicon);
                self.recent[slot] = (hash, known.unwrap_or_else(learn));
            }
            let chunk = self.recent[slot].1;
            if chunk.comma_before {
                end_phrase(tokens);
            }
            let index = chunk.index as usize;
            match chunk.is_run {
                false => tokens.push(Token::new(index, chunk.comma_after, true)),
                true => tokens.extend(&self.runs[index]),
            }
            strange += usize::from(chunk.strange);
            start += length + 1;
        }
        end_phrase(tokens);
        strange
    }

    #[cold]
    fn learn(
        &mut self,
        text: &str,
        hash: u64,
        overrides: &Overrides,
        lexicon: &mut Lexicon,
    ) -> Chunk {
        let mut chunk = Chunk::default();
        let mut tokens = Vec::new();
        let (lower, profile) = (text.to_lowercase(), self.profile);
        let mut add = |surface: &str| match surface {
            "," if tokens.is_empty() => chunk.comma_before = true,
            "," => end_phrase(&mut tokens),
            _ => {
                let word = self.word(surface, overrides, lexicon);
                let source = lexicon.words()[word].reading_source;
                chunk.strange |= matches!(source, ReadingSource::Guess | ReadingSource::Unknown);
                tokens.push(Token::new(word, false, true));
            }
        };
        match profile {
            Profile::Default => split(&lower, &mut add),
            Profile::Plain => split_plainly(&lower, &mut add),
        }
        if let [token] = tokens[..] {
            (chunk.index, chunk.comma_after) = (token.word() as u32, token.ends_phrase());
        } else {
            (chunk.index, chunk.is_run) = (self.runs.len() as u32, true);
            self.runs.push(tokens);
        }
        self.chunks.insert(hash, chunk);
        chunk
    }

    fn word(&mut self, surface: &str, overrides: &Overrides, lexicon: &mut Lexicon) -> usize {
        let hash = xxh3_64(surface.as_bytes());
        if let Some(&word) = self.words.get(&hash) {
            return word as usize;
        }
        let word = lexicon.intern(match self.is_english {
            true => english::word(surface, overrides),
            false => Word::unread(surface),
        });
        self.words.insert(hash, word as u32);
        word
    }
}

fn end_phrase(tokens: &mut [Token]) {
    if let Some(last) = tokens.last_mut() {
        *last = Token::new(last.word(), true, true);
    }
}

/// The hash of the bytes up to the next space, and their number.
#[inline]
fn next_chunk(text: &[u8], start: usize) -> (u64, usize) {
    const ONES: u128 = u128::MAX / 255;
    let rest = &text[start..];
    let window = match (rest.first_chunk(), text.last_chunk()) {
        (Some(&bytes), _) => u128::from_le_bytes(bytes),
        (None, Some(&bytes)) => u128::from_le_bytes(bytes) >> (8 * (16 - rest.len())),
        (None, None) => rest.iter().rfold(0, |key, &byte| key << 8 | byte as u128),
    };
    // The lowest flag marks the first byte that is a space or lower, such as the zeros past the end.
    let flags = window.wrapping_sub(ONES * 0x21) & !window & (ONES * 0x80);
    if flags == 0 {
        let length = memchr::memchr(b' ', rest).unwrap_or(rest.len());
        return (xxh3_64(&rest[..length]), length);
    }
    let length = flags.trailing_zeros() as usize / 8;
    // At a fixed length, hashing takes no branch.
    let padded = window & ((1 << (8 * length)) - 1);
    (xxh3_64(&padded.to_le_bytes()), length)
}

/// Kucharski et al.: drop the punctuation, then drop what is not alphabetic.
fn split_plainly(chunk: &str, add: &mut impl FnMut(&str)) {
    let word: String = chunk.chars().filter(|c| c.is_alphanumeric()).collect();
    if !word.is_empty() && word.chars().all(char::is_alphabetic) {
        add(&word);
    }
    if chunk.ends_with(',') {
        add(",");
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c)
}

/// Gives the words and commas of a lower-case chunk, in order.
pub fn split(chunk: &str, add: &mut impl FnMut(&str)) {
    let mut rest = chunk;
    while let Some(first) = rest.chars().next() {
        let length = word_length(rest);
        match first {
            ',' | '、' => add(","),
            '&' if chunk == "&" => add("&"),
            _ if length > 0 => trimmed(&rest[..length]).into_iter().for_each(&mut *add),
            _ => {}
        }
        rest = &rest[length.max(first.len_utf8())..];
    }
}

/// The bytes of the word at the start of a text, with any quotes and stars around it.
pub fn word_length(text: &str) -> usize {
    let mut chars = text.char_indices().peekable();
    let (mut before, mut letters) = (' ', 0);
    while let Some((at, c)) = chars.next() {
        let after = chars.peek().map_or(' ', |next| next.1);
        let in_number = before.is_ascii_digit() && after.is_ascii_digit();
        let digits_after = || {
            text[at + 1..]
                .bytes()
                .take_while(u8::is_ascii_digit)
                .count()
        };
        let inside = match c {
            // Chinese has no spaces: each character counts as a word.
            _ if is_kanji(c) => return if at == 0 { c.len_utf8() } else { at },
            '\'' | '*' => true,
            '$' => is_letter(before) || is_letter(after) || before == '$',
            '%' => before.is_ascii_digit(),
            '-' | '&' => (is_letter(before) || before == '*') && (is_letter(after) || after == '*'),
            ',' => in_number && digits_after() == 3,
            // 3.5 and u.s.a
            '.' => {
                let is_initial = letters == 1 && before.is_ascii_alphabetic();
                let is_last = || !text[at + 2..].starts_with(is_letter);
                in_number || is_initial && after.is_ascii_alphabetic() && is_last()
            }
            _ => is_letter(c),
        };
        if !inside {
            return at;
        }
        letters = if c == '.' { 0 } else { letters + 1 };
        before = c;
    }
    text.len()
}

/// The word without the quotes and stars that are no part of it.
pub fn trimmed(word: &str) -> Option<&str> {
    if word.len() > 2 && word.bytes().all(|byte| byte == b'*') {
        return Some(word);
    }
    let is_censored = word.contains('*') && english::uncensored(word).is_some();
    let is_mostly_stars = word.ends_with("**") && !word.starts_with('*');
    let word = match is_censored || is_mostly_stars {
        true => word,
        false => word.trim_matches('*'),
    };
    let core = word.trim_matches('\'');
    if !core.contains(is_letter) {
        return None;
    }
    let start = word.len() - word.trim_start_matches('\'').len();
    let end = start + core.len();
    let is_listed = |spelling| english::look_up(spelling).is_some();
    if start > 0 {
        let elided = &word[start - 1..end];
        return Some(if is_listed(elided) { elided } else { core });
    }
    let elided = word
        .get(..end + 1)
        .filter(|it| is_listed(it) || core.ends_with("in"));
    Some(elided.unwrap_or(core))
}

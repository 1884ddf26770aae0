//! Reads the songs of a genre or view straight from the database, as models take them.

use anyhow::{Result, bail, ensure};

use crate::model::scratch::return_freed_memory;
use crate::model::{Line, Song};
use crate::store::{ModelRecord, Selection, Split, Store, StoredLine};
use crate::text::{Language, Lexicon, Token, Word};

/// Selected songs in one language, ready for a model. A split that was not asked for is empty.
pub struct Dataset {
    pub language: Language,
    pub lexicon: Lexicon,
    pub train: Vec<Song>,
    pub dev: Vec<Song>,
    pub test: Vec<Song>,
}

/// Fills in a selection's language, and counts the songs that this leaves out.
///
/// A genre or view takes the language of most of its songs. The whole corpus must be nearer one.
pub fn settle_language(store: &Store, selection: &Selection) -> Result<(Selection, i64)> {
    settle(store, selection).map(|(selection, _, left_out)| (selection, left_out))
}

/// The same, with the language of most of the songs.
fn settle(store: &Store, selection: &Selection) -> Result<(Selection, Language, i64)> {
    let languages = store.languages(selection)?;
    let Some((commonest, songs)) = languages.first() else {
        bail!(
            "there are no songs to use; import some, or see in `kashi status` why they were excluded, or widen --genre, --view and --language"
        );
    };
    let language = commonest.clone().into();
    if selection.language.is_some() {
        return Ok((selection.clone(), language, 0));
    }
    let all: i64 = languages.iter().map(|(_, songs)| songs).sum();
    let needed_percent = if *selection == Selection::default() {
        80
    } else {
        50
    };
    if songs * 100 <= all * needed_percent {
        let counts: Vec<String> = languages
            .iter()
            .take(5)
            .map(|(code, songs)| format!("{code}: {songs}"))
            .collect();
        bail!(
            "the songs do not share a language ({}); choose with --language or --genre",
            counts.join(", ")
        );
    }
    Ok((
        Selection {
            language: Some(commonest.clone()),
            ..selection.clone()
        },
        language,
        all - songs,
    ))
}

impl Dataset {
    pub fn load(store: &Store, selection: &Selection, splits: &[Split]) -> Result<Self> {
        let (mut train, mut dev, mut test) = (Vec::new(), Vec::new(), Vec::new());
        let keep = |split, song| match split {
            Split::Train => train.push(song),
            Split::Dev => dev.push(song),
            Split::Test => test.push(song),
        };
        let (language, lexicon) = store.scan(|| {
            let (language, words) = Self::stream(store, selection, splits, keep)?;
            Ok((language, words.read(store)?))
        })?;
        Ok(Self {
            language,
            lexicon,
            train,
            dev,
            test,
        })
    }

    /// Hands over the songs one by one. Their words are to be read in the same transaction.
    pub(crate) fn stream(
        store: &Store,
        selection: &Selection,
        splits: &[Split],
        mut each: impl FnMut(Split, Song),
    ) -> Result<(Language, UnreadWords)> {
        let (selection, language, _) = settle(store, selection)?;
        let mut reader = LineReader::default();
        for selected in store.selected_songs(&selection)? {
            if splits.contains(&selected.split) {
                let mut song = Song::new(
                    selected.id,
                    selected.family,
                    selected.genres,
                    selected.has_stanzas,
                );
                song.reserve(selected.lines, selected.words);
                store.each_line(selected.id, |line| reader.read(line, &mut song))?;
                each(selected.split, song);
            }
        }
        return_freed_memory();
        Ok((language, UnreadWords(reader)))
    }

    pub fn split(&self, split: Split) -> &[Song] {
        match split {
            Split::Train => &self.train,
            Split::Dev => &self.dev,
            Split::Test => &self.test,
        }
    }

    /// Drops from dev and test each family that the model has trained on; returns how many songs went.
    pub fn drop_seen_by(&mut self, store: &Store, model: &ModelRecord) -> Result<usize> {
        let seen = store.families_seen_by(model)?;
        let held_out = self.dev.len() + self.test.len();
        self.dev.retain(|song| !seen.contains(&song.family));
        self.test.retain(|song| !seen.contains(&song.family));
        Ok(held_out - self.dev.len() - self.test.len())
    }
}

/// The words that some songs' tokens refer to, still in the database.
pub(crate) struct UnreadWords(LineReader);

impl UnreadWords {
    pub(crate) fn count(&self) -> usize {
        self.0.words as usize
    }

    pub(crate) fn read(self, store: &Store) -> Result<Lexicon> {
        self.0.lexicon(store)
    }
}

/// Numbers words in the order met, so that a dataset does not depend on the database's word ids.
#[derive(Default)]
struct LineReader {
    /// By word id: the index in the lexicon, from 1.
    indices: Vec<u32>,
    words: u32,
    tokens: Vec<Token>,
}

impl LineReader {
    fn read(&mut self, line: StoredLine, song: &mut Song) {
        self.tokens.clear();
        for id in numbers(line.words) {
            if self.indices.len() <= id {
                self.indices.resize(id + 1, 0);
            }
            if self.indices[id] == 0 {
                self.words += 1;
                self.indices[id] = self.words;
            }
            self.tokens
                .push(Token::new(self.indices[id] as usize - 1, false, true));
        }
        let last = self.tokens.len();
        let joins = numbers(line.bunsetsu_joins).map(|position| (position, false));
        let phrases = numbers(line.phrase_ends)
            .chain([last])
            .map(|position| (position, true));
        for (position, ends_phrase) in joins.chain(phrases) {
            if let Some(token) = self.tokens.get_mut(position.wrapping_sub(1)) {
                *token = Token::new(token.word(), ends_phrase, ends_phrase);
            }
        }
        if last > 0 {
            let StoredLine {
                line_no,
                stanza_no,
                repeated,
                chorus,
                ..
            } = line;
            song.push(Line {
                tokens: &self.tokens,
                line_no,
                stanza: stanza_no.unwrap_or(1),
                repeated,
                chorus,
            });
        }
    }

    fn lexicon(self, store: &Store) -> Result<Lexicon> {
        let (mut words, mut found) = (vec![Word::default(); self.words as usize], 0);
        let index = |id: u32| self.indices.get(id as usize)?.checked_sub(1);
        store.each_word(
            |id| index(id).is_some(),
            |stored| {
                words[self.indices[stored.id as usize] as usize - 1] = stored.word;
                found += 1;
            },
        )?;
        ensure!(
            found == words.len(),
            "the database is damaged: its lines refer to words that it lacks; import again with another --db"
        );
        Ok(Lexicon::from_distinct(words))
    }
}

/// The numbers of a JSON array as kashi writes it.
fn numbers(array: &[u8]) -> impl Iterator<Item = usize> {
    let mut bytes = array.iter().skip(1);
    std::iter::from_fn(move || {
        let mut number = usize::from(bytes.next().filter(|byte| byte.is_ascii_digit())? - b'0');
        for byte in bytes.by_ref().take_while(|byte| byte.is_ascii_digit()) {
            number = number * 10 + usize::from(byte - b'0');
        }
        Some(number)
    })
}

//! Kucharski et al.'s generators (their section 6.1): relative frequencies without smoothing,
//! with lines a song (`lpv`) and tokens a line (`tpl`) drawn from the corpus.

use anyhow::{Result, bail};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::form::Shape;
use super::repertoire::Kind;
use super::slurs::holds_slur;
use super::wording::Wording;
use super::{COPIED_SPAN, Lyricist, Options, Random, Slot, Written};
use crate::model::WordId;
use crate::model::vocabulary::UNKNOWN;
use crate::text::{Language, Lexicon, Token, Worker, spell_words};

const MOST_TRIES: usize = 500;
/// Places of a word that are tried at random, before all of them are searched for a history.
const BLIND_DRAWS: usize = 200;

/// How many words each choice looks at, its own included.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Order {
    Bigram = 2,
    Trigram = 3,
}

/// Draws each word by picking one of the places where its history stands in the training songs.
pub struct Kucharski<'a> {
    lyricist: Lyricist<'a>,
    worker: Worker<'a>,
    /// The training tokens, with `UNKNOWN` between songs.
    words: Vec<WordId>,
    /// By word, where it stands; then, last, where lines start.
    places: Vec<Vec<u32>>,
}

impl<'a> Kucharski<'a> {
    pub fn new(lyricist: Lyricist<'a>) -> Self {
        let size = lyricist.vocabulary().size();
        let (mut words, mut places, mut starts_line) =
            (Vec::new(), vec![Vec::new(); size + 1], false);
        for (at, (word, ends_line)) in (0..).zip(lyricist.repertoire.transcript.tokens()) {
            if word != UNKNOWN {
                places[word as usize].push(at);
                places[size].extend(starts_line.then_some(at));
            }
            words.push(word);
            starts_line = ends_line;
        }
        Self {
            lyricist,
            worker: lyricist.analyser.worker(),
            words,
            places,
        }
    }

    /// What the tokens of written lines refer to.
    pub fn lexicon(&self) -> &Lexicon {
        self.worker.lexicon()
    }

    /// Writes a song of one stanza. Of the shape it heeds the start and the lines, and of the
    /// options whether copies and slurs are allowed.
    pub fn song(
        &mut self,
        order: Order,
        shape: &Shape,
        options: &Options,
        random: &mut Random,
    ) -> Result<Vec<Slot>> {
        let (styles, vocabulary) = (&self.lyricist.repertoire.styles, self.lyricist.vocabulary());
        let read = |typed: &String| Wording::read("--start", typed, &mut self.worker, vocabulary);
        let mut start = shape.start.as_ref().map(read).transpose()?;
        let lines = styles.song_lines(random.random());
        let mut slots = Shape {
            lines: shape.lines.or(lines.try_into().ok()),
            ..Shape::default()
        }
        .slots(None, [lines; 2])?;
        let mut song: Vec<Token> = Vec::new();
        for (at, slot) in slots.iter_mut().enumerate() {
            let (start, before) = (
                start.take(),
                &song[song.len().saturating_sub(COPIED_SPAN)..],
            );
            slot.line = (0..MOST_TRIES)
                .find_map(|_| self.line(order, start.as_ref(), before, options, random));
            let Some(line) = &slot.line else {
                bail!(
                    "cannot write line {}: the copy guard failed, since the model only repeats its training songs; train it on more, or pass --allow-copies",
                    at + 1
                );
            };
            song.extend(&line.tokens);
        }
        Ok(slots)
    }

    fn line(
        &mut self,
        order: Order,
        start: Option<&Wording>,
        before: &[Token],
        options: &Options,
        random: &mut Random,
    ) -> Option<Written> {
        let (lyricist, language) = (self.lyricist, self.lyricist.language());
        let (vocabulary, repertoire) = (lyricist.vocabulary(), lyricist.repertoire);
        let pins = start.map_or(&[][..], |start| &start.pins);
        let commonest = |surface: &str| vocabulary.spelt(surface).iter().min().copied();
        let mut words: Vec<WordId> = pins
            .iter()
            .map(|pin| commonest(&pin.word.surface).unwrap_or(UNKNOWN))
            .collect();
        let length = repertoire
            .styles
            .line_tokens(random.random())
            .max(pins.len() + 1);
        let writable = |&word: &WordId| {
            word != UNKNOWN && (options.allow_slurs || !repertoire.is(word, Kind::Slur))
        };
        while words.len() < length {
            let history = &words[words.len().saturating_sub(order as usize - 1)..];
            words.push(self.next(history, &writable, random).filter(writable)?);
        }
        let written: Vec<_> = words[pins.len()..]
            .iter()
            .map(|&word| vocabulary.word(word))
            .collect();
        let written = spell_words(language, written.iter().map(|word| (word, false)));
        let slur = holds_slur(&written);
        let text = match start {
            Some(start) if *language == Language::Japanese => format!("{}{written}", start.typed),
            Some(start) => format!("{} {written}", start.typed),
            None => written,
        };
        let tokens = self.worker.line(&text, language).tokens;
        let codes = lyricist.codes(self.lexicon(), &[before, &tokens].concat());
        let copies = repertoire
            .transcript
            .copies(&codes, before.len() + pins.len(), language);
        let refused = tokens.is_empty()
            || (slur && !options.allow_slurs)
            || (copies && !options.allow_copies);
        (!refused).then(|| Written::new(text, tokens))
    }

    /// A writable word that followed the history, or else its end, or else one that starts a line.
    fn next(
        &self,
        history: &[WordId],
        writable: &impl Fn(&WordId) -> bool,
        random: &mut Random,
    ) -> Option<WordId> {
        let places = |word: WordId| &self.places[word as usize];
        let Some(rarest) = (0..history.len()).min_by_key(|&index| places(history[index]).len())
        else {
            return Some(self.words[*self.places.last()?.choose(random)? as usize]);
        };
        let follower = |&place: &u32| {
            let start = (place as usize).checked_sub(rarest)?;
            let next = self.words[start..].strip_prefix(history)?.first();
            next.copied().filter(writable)
        };
        let places = places(history[rarest]);
        let blind = (0..BLIND_DRAWS).find_map(|_| follower(places.choose(random)?));
        let found = blind.or_else(|| {
            let followers: Vec<WordId> = places.iter().filter_map(follower).collect();
            followers.choose(random).copied()
        });
        found.or_else(|| self.next(&history[1..], writable, random))
    }
}

//! Sets generated songs beside human ones: rhyme, diversity, length, copying and topic.

use std::num::NonZeroUsize;

use anyhow::{Result, anyhow, ensure};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::form::Shape;
use super::kucharski::{Kucharski, Order};
use super::topic::{Topic, Usage};
use super::wording::Wording;
use super::{Composer, Lyricist, Options, Slot, random};
use crate::model::ngram::{self, Ngram};
use crate::model::{Line, Model, Song, Training, WordId};
use crate::progress::Progress;
use crate::table::Table;
use crate::text::{Lexicon, Token, rhyme_key};

/// Rows for the tables `writing_measure` and `writing_topic`.
pub struct Measures {
    pub songs: Table,
    pub topics: Table,
}

/// One model's songs, and all that they are measured with.
pub struct Study<'a> {
    lyricist: Lyricist<'a>,
    training: Training<'a>,
    songs: usize,
    lines: NonZeroUsize,
    topics: Vec<Topic>,
    /// The one trigram that scores every writer.
    trigram: Ngram,
    measures: Measures,
}

impl<'a> Study<'a> {
    /// Each writer is to give so many songs of so many lines, opening with the start words in turn.
    pub fn new(
        lyricist: Lyricist<'a>,
        training: Training<'a>,
        (songs, lines): (usize, NonZeroUsize),
        starts: &[String],
    ) -> Result<Self> {
        ensure!(
            !training.train.is_empty(),
            "its training songs are gone; train it again"
        );
        let usage = Usage::new(
            lyricist,
            &training.vocabulary.encode(training.lexicon),
            training.train,
        );
        let starts = if starts.is_empty() {
            usage.usual_starts(lyricist)
        } else {
            starts.to_vec()
        };
        let mut worker = lyricist.analyser.worker();
        let topic = |start: String| {
            let pins = Wording::read("starts", &start, &mut worker, training.vocabulary)?.pins;
            let spelt = pins
                .iter()
                .flat_map(|pin| training.vocabulary.spelt(&pin.word.surface));
            Ok(usage.topic(start, spelt.copied().collect()))
        };
        let settings = ngram::Settings {
            order: 3,
            ..Default::default()
        };
        Ok(Self {
            lyricist,
            training,
            songs,
            lines,
            topics: starts.into_iter().map(topic).collect::<Result<_>>()?,
            trigram: Ngram::train(training, &settings)?.model,
            measures: Measures {
                songs: Table::new(&[
                    "writer",
                    "songs",
                    "lines",
                    "words_per_line",
                    "moras_per_line",
                    "rhyme_density",
                    "distinct_words",
                    "distinct_bigrams",
                    "copied_lines",
                    "longest_copy",
                    "trigram_perplexity",
                ]),
                topics: Table::new(&["writer", "distance", "on_topic", "chance", "lines"]),
            },
        })
    }

    /// Measures the model and the dev songs, and with `baselines` Kucharski et al.'s generators.
    pub fn run(mut self, baselines: bool) -> Result<Measures> {
        let (lyricist, seed, options) = (self.lyricist, self.training.seed, Options::default());
        let start = |song: usize| {
            Some(
                self.topics
                    .get(song % self.topics.len().max(1))?
                    .start
                    .clone(),
            )
        };
        let shapes: Vec<Shape> = (0..self.songs)
            .map(|song| Shape {
                start: start(song),
                lines: Some(self.lines),
                ..Shape::default()
            })
            .collect();
        let progress = Progress::new("Writing songs", Some(self.songs as u64));
        let written = shapes.par_iter().enumerate().map_init(
            || Composer::new(lyricist, &options),
            |composer, (song, shape)| {
                progress.advance(1);
                let composer = composer.as_mut().map_err(|error| anyhow!("{error}"))?;
                composer.song(shape, &mut random(seed, song))
            },
        );
        let written = written.collect::<Result<Vec<_>>>()?;
        self.add_written("model", &written);
        self.add_human();
        if baselines {
            let mut writer = Kucharski::new(lyricist);
            // As published, they have no copy guard: how much they copy is one of the measures.
            let options = Options {
                allow_copies: true,
                ..options
            };
            for (name, order) in [
                ("kucharski bigram", Order::Bigram),
                ("kucharski trigram", Order::Trigram),
            ] {
                let songs = shapes.iter().enumerate().map(|(song, shape)| {
                    writer.song(order, shape, &options, &mut random(seed, song))
                });
                self.add_written(name, &songs.collect::<Result<Vec<_>>>()?);
            }
        }
        Ok(self.measures)
    }

    fn add_written(&mut self, writer: &str, songs: &[Vec<Slot>]) {
        let mut worker = self.lyricist.analyser.worker();
        let read = |slots: &Vec<Slot>| {
            let lines = slots.iter().flat_map(|slot| &slot.line);
            let lines: Vec<_> = lines
                .map(|line| worker.line(&line.text, self.lyricist.language()).tokens)
                .collect();
            song(lines.iter().map(Vec::as_slice))
        };
        let songs: Vec<Song> = songs.iter().map(read).collect();
        self.add_songs(writer, worker.lexicon(), &songs);
        let topics = (0..self.topics.len()).cycle();
        let ids = self.training.vocabulary.encode(worker.lexicon());
        self.add_topics(writer, &ids, &topics.zip(songs).collect::<Vec<_>>());
    }

    fn add_human(&mut self) {
        let (training, lines) = (self.training, self.lines.get());
        let (lexicon, vocabulary) = (training.lexicon, training.vocabulary);
        let mut distinct: Vec<Vec<&[Token]>> = training
            .dev
            .iter()
            .map(|song| {
                song.lines()
                    .filter(|line| !line.repeated)
                    .map(|line| line.tokens)
                    .collect()
            })
            .collect();
        distinct.shuffle(&mut random(training.seed, 0));
        // Diversity falls with length, so songs as long as the generated ones come first.
        distinct.sort_by_key(|song| song.len() < lines);
        let opening = |lines_of: &[&[Token]]| song(lines_of.iter().copied().take(lines));
        let songs: Vec<Song> = distinct
            .iter()
            .take(self.songs)
            .map(|song| opening(song))
            .collect();
        self.add_songs("human", lexicon, &songs);

        let (ids, mut passages) = (vocabulary.encode(lexicon), Vec::new());
        for (index, topic) in self.topics.iter().enumerate() {
            let names = |line: &&[Token]| {
                line.iter()
                    .any(|token| topic.own.contains(&ids[token.word()]))
            };
            let from_first = distinct
                .iter()
                .filter_map(|song| Some(opening(&song[song.iter().position(names)?..])));
            passages.extend(from_first.map(|passage| (index, passage)));
        }
        self.add_topics("human", &ids, &passages);
    }

    fn add_songs(&mut self, writer: &str, lexicon: &Lexicon, songs: &[Song]) {
        let (lyricist, language) = (self.lyricist, self.lyricist.language());
        let lines: Vec<&[Token]> = songs
            .iter()
            .flat_map(Song::lines)
            .map(|line| line.tokens)
            .collect();
        if lines.is_empty() {
            return;
        }
        let surface = |token: &Token| lexicon[*token].surface.as_str();
        let (mut rhymed, mut copied, mut distinct) = (Vec::new(), Vec::new(), Vec::new());
        for song in songs {
            let end = |line: Line| {
                (
                    rhyme_key(language, line.tokens.iter().map(|&token| &lexicon[token])),
                    line.tokens.last().map(surface),
                )
            };
            let ends: Vec<_> = song.lines().map(end).collect();
            let (codes, mut from) = (lyricist.codes(lexicon, song.tokens()), 0);
            for (at, (line, (key, word))) in song.lines().zip(&ends).enumerate() {
                let answers = |(other_key, other_word): &(_, _)| {
                    key.is_some() && other_key == key && other_word != word
                };
                rhymed.push(ends[at.saturating_sub(2)..at].iter().any(answers));
                copied.push(lyricist.repertoire.transcript.copies(
                    &codes[..from + line.tokens.len()],
                    from,
                    language,
                ));
                from += line.tokens.len();
            }
            distinct.extend(distinct_share(song.tokens().iter().map(surface)));
        }
        let pairs = lines
            .iter()
            .flat_map(|line| line.array_windows())
            .map(|[first, second]| (surface(first), surface(second)));
        let texts: Vec<Vec<Token>> = songs.iter().map(|song| song.tokens().to_vec()).collect();
        let ln_prob = mean(self.trigram.ln_probs(lexicon, songs).concat());
        self.measures.songs.push([
            writer.into(),
            songs.len().into(),
            lines.len().into(),
            mean(lines.iter().map(|line| line.len() as u32)).into(),
            mean(lines.iter().filter_map(|line| lexicon.moras(line))).into(),
            mean(rhymed).into(),
            mean(distinct).into(),
            distinct_share(pairs).into(),
            mean(copied).into(),
            lyricist
                .longest_copies(lexicon, &texts)
                .iter()
                .map(|copy| copy.len())
                .max()
                .into(),
            ln_prob.map(|ln_prob| (-ln_prob).exp()).into(),
        ]);
    }

    /// Each passage opens with the line that holds its topic's start word.
    fn add_topics(&mut self, writer: &str, ids: &[WordId], passages: &[(usize, Song)]) {
        for distance in 1..self.lines.get() {
            let (mut own, mut others) = (Vec::new(), Vec::new());
            for (index, passage) in passages
                .iter()
                .filter(|(_, passage)| distance < passage.lines().len())
            {
                let line: Vec<WordId> = passage
                    .line(distance)
                    .tokens
                    .iter()
                    .map(|token| ids[token.word()])
                    .collect();
                for (other, topic) in self.topics.iter().enumerate() {
                    let hits = if other == *index {
                        &mut own
                    } else {
                        &mut others
                    };
                    hits.push(topic.is_in(&line));
                }
            }
            let lines = own.len();
            if lines > 0 {
                self.measures.topics.push([
                    writer.into(),
                    distance.into(),
                    mean(own).into(),
                    mean(others).into(),
                    lines.into(),
                ]);
            }
        }
    }
}

fn song<'t>(lines: impl Iterator<Item = &'t [Token]>) -> Song {
    let mut song = Song::default();
    for (tokens, line_no) in lines.filter(|tokens| !tokens.is_empty()).zip(1..) {
        song.push(Line {
            tokens,
            line_no,
            stanza: 1,
            repeated: false,
            chorus: false,
        });
    }
    song
}

fn mean<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| {
        (sum + value.into(), count + 1.0)
    });
    (count > 0.0).then(|| sum / count)
}

fn distinct_share<T: std::hash::Hash + Eq>(items: impl Iterator<Item = T>) -> Option<f64> {
    let mut seen = FxHashSet::default();
    mean(items.map(|item| seen.insert(item)))
}

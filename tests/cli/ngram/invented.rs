//! Seeded songs of invented words, for the models' property tests.

use kashi::model::vocabulary::{LINE_START, Limit};
use kashi::model::{Backoff, Line, Song, Training, Vocabulary, WordId};
use kashi::text::{Language, Lexicon, Token, Word};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub const TOPICS: usize = 3;

pub struct Corpus {
    pub lexicon: Lexicon,
    pub train: Vec<Song>,
    pub held_out: Vec<Song>,
    pub vocabulary: Vocabulary,
}

/// A song from its stanzas' lines' places in a lexicon. Each line is one phrase.
pub fn song(id: usize, stanzas: &[Vec<Vec<usize>>]) -> Song {
    let mut song = Song::new(id as i64, id as i64, Vec::new(), true);
    for (stanza, lines) in (1..).zip(stanzas) {
        for words in lines {
            let tokens = &phrase(words);
            let repeated = song.lines().any(|line| line.tokens == tokens);
            let line_no = song.lines().len() as u32 + 1;
            song.push(Line {
                tokens,
                line_no,
                stanza,
                repeated,
                chorus: false,
            });
        }
    }
    song
}

pub fn phrase(words: &[usize]) -> Vec<Token> {
    let token = |(at, &word)| Token::new(word, at == words.len(), at == words.len());
    (1..).zip(words).map(token).collect()
}

impl Corpus {
    /// Half of a song's words are of its topic: word `w` is of topic `w % TOPICS`.
    pub fn random(seed: u64, words: usize, songs: usize, limit: Limit) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut line = |topic: usize| {
            let length = rng.random_range(1..8);
            let word = |_| {
                let rank = (words as f64).powf(rng.random()) as usize - 1;
                let of_topic = (rank - rank % TOPICS + topic) % words;
                if rng.random() { rank } else { of_topic }
            };
            (0..length).map(word).collect()
        };
        let mut train = Vec::new();
        for id in 0..songs + 6 {
            let mut stanza = |stanza: usize| (0..2 + stanza).map(|_| line(id % TOPICS)).collect();
            train.push(song(id, &[stanza(0), stanza(1), stanza(2)]));
        }
        let held_out = train.split_off(songs);
        Self {
            held_out,
            ..Self::of(words, train, limit)
        }
    }

    /// Word `w` has `1 + w % 4` moras.
    pub fn of(words: usize, train: Vec<Song>, limit: Limit) -> Self {
        let word = |number: usize| Word {
            surface: format!("w{number}"),
            moras: Some(1 + (number % 4) as u8),
            ..Word::default()
        };
        let lexicon = Lexicon::from_distinct((0..words).map(word).collect());
        Self {
            vocabulary: Vocabulary::build(Language::English, &lexicon, &train, limit),
            lexicon,
            train,
            held_out: Vec::new(),
        }
    }

    pub fn training(&self) -> Training<'_> {
        Training {
            lexicon: &self.lexicon,
            train: &self.train,
            dev: &[],
            vocabulary: &self.vocabulary,
            seed: 1,
            checkpoint: None,
        }
    }

    pub fn ids(&self) -> Vec<WordId> {
        self.vocabulary.encode(&self.lexicon)
    }

    /// Histories of each length below `order`, from a training song and an unseen one.
    pub fn histories(&self, order: usize) -> Vec<Vec<WordId>> {
        let (ids, mut histories) = (self.ids(), vec![Vec::new()]);
        let songs = self.train.first().into_iter().chain(self.held_out.first());
        for line in songs.flat_map(Song::lines) {
            let words = line.tokens.iter().map(|token| ids[token.word()]);
            let words: Vec<WordId> = [LINE_START].into_iter().chain(words).collect();
            histories.extend(
                (1..order)
                    .flat_map(|length| words.windows(length))
                    .map(Vec::from),
            );
        }
        histories.sort();
        histories.dedup();
        histories
    }

    /// Checks that each distribution sums to one, and that both ways of asking for it agree.
    pub fn assert_distributions(&self, model: &dyn Backoff) {
        let words = 0..self.vocabulary.size() as WordId;
        for history in self.histories(model.order()) {
            let after = |history: &[WordId]| -> Vec<f32> {
                words
                    .clone()
                    .map(|word| model.ln_prob(history, word).exp())
                    .collect()
            };
            let probs = after(&history);
            assert_near(probs.iter().sum(), 1.0, &history);
            assert_eq!(probs[LINE_START as usize], 0.0);

            let mut stored = Vec::new();
            let weight = model.successors(&history, &mut |word, prob| stored.push((word, prob)));
            assert!(stored.is_sorted_by(|a, b| a.0 < b.0));
            let mut rebuilt = match history.get(1..) {
                Some(shorter) => after(shorter).iter().map(|prob| weight * prob).collect(),
                None => vec![f32::NAN; probs.len()],
            };
            stored
                .into_iter()
                .for_each(|(word, prob)| rebuilt[word as usize] = prob);
            rebuilt
                .into_iter()
                .zip(probs)
                .for_each(|(a, b)| assert_near(a, b, &history));
        }
    }

    /// Every one-phrase line of this many moras.
    pub fn lines_of(&self, moras: u8) -> Vec<Vec<usize>> {
        if moras == 0 {
            return vec![Vec::new()];
        }
        let mut lines = Vec::new();
        for (index, word) in self.lexicon.words().iter().enumerate() {
            if let Some(left) = moras.checked_sub(word.moras.unwrap()) {
                lines.extend(
                    self.lines_of(left)
                        .into_iter()
                        .map(|rest| [vec![index], rest].concat()),
                );
            }
        }
        lines
    }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, case: impl std::fmt::Debug) {
    let near = found == expected || (found - expected).abs() <= 2e-4 * expected.abs() + 1e-6;
    assert!(near, "{found} is not {expected} for {case:?}");
}

/// The bytes of a model's file, when it is trained on this many threads.
pub fn saved_with_threads(
    threads: usize,
    train: impl FnOnce() -> kashi::model::AnyModel + Send,
) -> Vec<u8> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap();
    let (model, folder) = (pool.install(train), tempfile::tempdir().unwrap());
    let (mut file, path) = (
        kashi::model::archive::Writer::default(),
        folder.path().join("model"),
    );
    model.save(&mut file).unwrap();
    file.write(&path).unwrap();
    std::fs::read(path).unwrap()
}

//! The evidence that a candidate fills a gap: word by word, against each neighbour, and as a whole.
//! Every value is scaled to about one.

mod pair;

use super::context::{Context, Sightings};
use super::pairs::{Link, grammar_key, place_key};
use super::reader::{Topic, rhyme_sighting, runs};
use crate::model::blend::network::{dot, flag};
use crate::model::blend::spelling::{NO_KEY, Outline, TERMS};
use crate::text::Token;

pub const TOKEN_FEATURES: usize = 57;
pub const PAIR_FEATURES: usize = 74;
pub const LINE_FEATURES: usize = 36;

/// A kind of evidence. One at a time can be withheld, to measure what it adds.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Words,
    Phrases,
    Topics,
    SimilarSongs,
    Rhyme,
    Meter,
    Style,
    Parallels,
}

pub const GROUPS: [(Group, &str); 8] = [
    (Group::Words, "song's words"),
    (Group::Phrases, "song's phrases"),
    (Group::Topics, "latent topics"),
    (Group::SimilarSongs, "similar songs"),
    (Group::Rhyme, "rhyme"),
    (Group::Meter, "meter"),
    (Group::Style, "grammar and script"),
    (Group::Parallels, "parallel lines"),
];

/// Rows of features, end to end. Each opens with a flag for each group, set if it is withheld.
#[derive(Clone)]
pub struct Rows {
    pub values: Vec<f32>,
    width: usize,
    /// By group: a bit for each of its columns.
    columns: [u128; GROUPS.len()],
}

impl Rows {
    fn new(rows: usize, width: usize) -> Self {
        Self {
            values: Vec::with_capacity(rows * width),
            width,
            columns: [0; GROUPS.len()],
        }
    }

    /// Opens a row, with values that are never withheld.
    fn open<const N: usize>(&mut self, values: [f32; N]) {
        self.values.extend_from_slice(&[0.0; GROUPS.len()]);
        self.values.extend_from_slice(&values);
    }

    fn add<const N: usize>(&mut self, group: Group, values: [f32; N]) {
        if self.values.len() < self.width {
            self.columns[group as usize] |= ((1 << N) - 1) << self.values.len();
        }
        self.values.extend_from_slice(&values);
    }

    fn withhold(&mut self, group: Group) {
        let columns = self.columns[group as usize];
        for column in (0..self.width).filter(|column| columns >> column & 1 == 1) {
            self.fill(column, 0.0);
        }
        self.fill(group as usize, 1.0);
    }

    fn fill(&mut self, column: usize, value: f32) {
        let cells = self.values.iter_mut().skip(column).step_by(self.width);
        cells.for_each(|cell| *cell = value);
    }
}

#[derive(Clone)]
pub struct Features {
    pub tokens: Rows,
    pub pairs: Rows,
    pub line: Rows,
    /// Where the pairs with parallel lines stand: after the near lines, before the one most alike.
    parallels: std::ops::Range<usize>,
}

/// The standard one is several times slower, for digits that no feature needs.
fn ln_1p(value: f32) -> f32 {
    (1.0 + value).ln()
}

fn ln(count: usize) -> f32 {
    ln_1p(count as f32)
}

/// A candidate, with what more than one kind of feature needs.
struct Candidate<'a> {
    context: &'a Context<'a>,
    line: Outline<'a>,
    topic: Topic,
    runs: Vec<[u64; 2]>,
}

impl Features {
    pub fn new<'a>(context: &'a Context<'a>, tokens: &'a [Token]) -> Self {
        let (reader, near) = (context.reader, context.near.len());
        let compared = near + context.parallel.len();
        let mut features = Self {
            tokens: Rows::new(tokens.len(), TOKEN_FEATURES),
            pairs: Rows::new(compared + 1, PAIR_FEATURES),
            line: Rows::new(1, LINE_FEATURES),
            parallels: near * PAIR_FEATURES..compared * PAIR_FEATURES,
        };
        let candidate = Candidate {
            context,
            line: Outline::new(reader.spellings, tokens).expect("a candidate has words"),
            topic: reader.topic(tokens),
            runs: runs(reader, tokens).collect(),
        };
        (0..tokens.len()).for_each(|position| candidate.token(position, &mut features.tokens));
        for neighbour in &context.near {
            candidate.pair(neighbour, Role::Near, &mut features.pairs);
        }
        for neighbour in &context.parallel {
            candidate.pair(neighbour, Role::Parallel, &mut features.pairs);
        }
        if let Some(index) = candidate.most_alike() {
            candidate.pair(&context.neighbour(index), Role::Alike, &mut features.pairs);
        }
        candidate.whole(&mut features.line);
        features
    }

    /// Without a group's values, or the lines that were compared only on such evidence.
    pub fn without(&self, group: Group) -> Self {
        let mut rest = self.clone();
        match group {
            Group::Parallels => drop(rest.pairs.values.drain(self.parallels.clone())),
            Group::Words | Group::Phrases => rest.pairs.values.truncate(self.parallels.end),
            _ => {}
        }
        for rows in [&mut rest.tokens, &mut rest.pairs, &mut rest.line] {
            rows.withhold(group);
        }
        rest
    }
}

/// Why a line is compared with the candidate.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Near,
    Parallel,
    /// It shares a run of words with it.
    Alike,
}

fn presence(seen: Sightings) -> [f32; 3] {
    [
        flag(seen.lines > 0.0),
        ln_1p(seen.lines) / 2.0,
        ln_1p(seen.closeness),
    ]
}

impl Candidate<'_> {
    fn token(&self, position: usize, row: &mut Rows) {
        let (context, tokens) = (self.context, self.line.tokens);
        let (reader, token) = (context.reader, tokens[position]);
        let (word, facts) = (&reader.spellings[token.word()], &reader.facts[token.word()]);
        let knowledge = reader.knowledge;
        let (rarity, is_last) = (facts.rarities[0], position + 1 == tokens.len());
        let previous = position.checked_sub(1).map(|before| tokens[before]);
        let again = tokens[..position]
            .iter()
            .any(|&other| reader.key(other) == word.keys[0]);
        row.open([
            2.0 * rarity,
            flag(facts.terms[0].is_none()),
            2.0 * facts.burstiness,
            flag(position == 0),
            flag(is_last),
            flag(again),
            flag(word.binds_left),
            word.moras.min(8) as f32 / 3.0,
            ln(context.tokens) / 2.0 - 2.5,
            ln(tokens.len()) - 2.0,
            flag(!context.goes_on()),
        ]);

        let seen = word.keys.map(|key| context.sighted(key));
        let [found, lines, closeness] = presence(seen[0]);
        let [stem_found, _, stem_closeness] = presence(seen[1]);
        let pieces = |value: fn(Sightings) -> f32| {
            let held = (2..TERMS).filter(|&slot| word.keys[slot] != NO_KEY);
            2.0 * held
                .map(|slot| facts.rarities[slot] * value(seen[slot]))
                .sum::<f32>()
        };
        row.add(
            Group::Words,
            [
                found,
                3.0 * found * rarity,
                lines,
                closeness,
                3.0 * closeness * rarity,
                seen[0].before,
                seen[0].after,
                flag(seen[0].in_stanza),
                2.0 * (stem_found - found) * facts.rarities[1],
                2.0 * (stem_closeness - closeness).max(0.0) * facts.rarities[1],
                pieces(|seen| flag(seen.lines > 0.0)),
                pieces(|seen| ln_1p(seen.closeness)),
                pieces(|seen| flag(seen.lines == 0.0)),
            ],
        );

        let [pair, triple] = self.runs[position].map(|key| context.sighted(key));
        let [closing, closing_pair] = match is_last {
            true => self.runs[position + 1].map(|key| context.sighted(key)),
            false => [Sightings::default(); 2],
        };
        let usual = previous.map_or(0.0, |previous| {
            knowledge
                .pairs
                .seen(Link::Bigram, reader.key(previous), word.keys[0])
        });
        let pair_rarity = previous.map_or(0.0, |_| 2.0 / (1.0 + ln_1p(usual) / 2.0));
        row.add(Group::Phrases, presence(pair));
        row.add(
            Group::Phrases,
            [
                pair_rarity,
                pair_rarity * flag(pair.lines > 0.0),
                flag(triple.lines > 0.0),
                ln_1p(triple.closeness),
                ln_1p(closing.lines),
                ln_1p(closing_pair.lines),
            ],
        );

        let towards = |slot: usize| {
            facts.terms[slot].map_or([0.0; 3], |term| {
                let song = &knowledge.song_topics[usize::from(term)];
                let passage = &knowledge.passage_topics[usize::from(term)];
                let (whole, near) = (&context.song_topic, &context.near_topic);
                [
                    dot(song, &whole.song),
                    dot(passage, &whole.passage),
                    dot(passage, &near.passage),
                ]
                .map(|cosine| 3.0 * cosine)
            })
        };
        row.add(Group::Topics, towards(0));
        row.add(
            Group::Topics,
            towards(if facts.terms[2].is_some() { 2 } else { 1 }),
        );

        let favour = |slot: usize| {
            facts.terms[slot].map_or(0.0, |term| {
                ((context.similar[usize::from(term)] + 0.01) / (facts.shares[slot] + 0.01)).ln()
            })
        };
        let share = facts.terms[0].map_or(0.0, |term| context.similar[usize::from(term)]);
        row.add(
            Group::SimilarSongs,
            [
                favour(0),
                favour(1),
                favour(2) + favour(3),
                share,
                3.0 * context.similarity,
            ],
        );

        // Less the word's own sightings: a word is no rhyme for itself.
        let [inner, outer] =
            [false, true].map(|at_end| context.sighted(rhyme_sighting(word, at_end)));
        let vowels_of = |offset| {
            context
                .line(context.at, offset)
                .map_or(0, |line| line.vowels.shared(word.vowels))
        };
        row.add(
            Group::Rhyme,
            [
                ln_1p((inner.closeness - seen[0].closeness).max(0.0)),
                ln_1p((outer.closeness - seen[0].closeness).max(0.0)),
                vowels_of(-1).max(vowels_of(1)).min(4) as f32 / 2.0,
            ],
        );

        let (own, song) = (word.scripts.shares(), context.scripts.shares());
        row.add(Group::Style, [own[0] - song[0], own[1] - song[1]]);
    }

    /// The line that shares most runs of words with the candidate, if any does.
    fn most_alike(&self) -> Option<usize> {
        let seen = self
            .runs
            .iter()
            .flatten()
            .map(|&key| self.context.sighted(key));
        let lines: Vec<usize> = seen
            .filter(|seen| seen.lines > 0.0)
            .map(|seen| seen.nearest)
            .collect();
        let shared = |line: &usize| lines.iter().filter(|&other| other == line).count();
        lines
            .iter()
            .copied()
            .filter(|line| shared(line) > 1)
            .max_by_key(shared)
    }

    fn whole(&self, row: &mut Rows) {
        let (context, own) = (self.context, &self.line);
        let pairs = &context.reader.knowledge.pairs;
        let seat = context.seats.get(context.at);
        let closing_seat = seat.filter(|_| context.goes_on());
        row.open([
            ln(own.tokens.len()) - 2.0,
            ln(context.written.len()) - 3.0,
            flag(!context.goes_on()),
            flag(context.at == 0),
            flag(seat.is_some_and(|seat| seat.before == 0)),
            flag(closing_seat.is_some_and(|seat| seat.after == 0)),
            context.near.len() as f32 / 4.0 - 1.0,
        ]);
        let mean = |value: &dyn Fn(&Outline) -> f32| {
            let lines = context
                .written
                .iter()
                .filter_map(|&index| context.line(index, 0));
            lines.map(value).sum::<f32>() / context.written.len().max(1) as f32
        };
        let (ln_moras, per_word) = (
            |line: &Outline| line.ln_moras,
            |line: &Outline| line.moras as f32 / line.tokens.len() as f32,
        );
        let longer = ln_moras(own) - mean(&ln_moras);
        row.add(
            Group::Meter,
            [
                2.0 * longer,
                3.0 * longer.abs(),
                3.0 * mean(&|line| (ln_moras(line) - ln_moras(own)).abs()),
                2.0 * mean(&|line| flag(line.moras == own.moras)),
                2.0 * mean(&|line| flag(line.phrases == own.phrases)),
                2.0 * (per_word(own) - mean(&per_word)).abs().min(1.0),
            ],
        );
        let (whole, near) = (&context.song_topic, &context.near_topic);
        let cosines = [
            (&self.topic.song, &whole.song),
            (&self.topic.song, &near.song),
            (&self.topic.passage, &whole.passage),
            (&self.topic.passage, &near.passage),
        ];
        row.add(
            Group::Topics,
            cosines.map(|(own, other)| 3.0 * dot(own, other)),
        );
        let (scripts, song) = (own.scripts.shares(), context.scripts.shares());
        row.add(
            Group::Style,
            [
                scripts[0],
                song[0].sqrt(),
                3.0 * scripts[1],
                3.0 * song[1],
                2.0 * scripts[2].sqrt(),
                3.0 * song[2].sqrt(),
                seat.map_or(0.0, |seat| {
                    pairs.affinity(Link::Opens, place_key(seat.before), own.first.keys[0])
                }),
                closing_seat.map_or(0.0, |seat| {
                    pairs.affinity(Link::Closes, place_key(seat.after), own.last.keys[0])
                }),
                closing_seat.map_or(0.0, |seat| {
                    pairs.affinity(
                        Link::ClosesGrammar,
                        place_key(seat.after),
                        grammar_key(own.last),
                    )
                }),
                2.0 * mean(&|line| flag(line.last.pos == own.last.pos)),
            ],
        );
        row.add(Group::Rhyme, [2.0 * mean(&|line| line.rhymes(own))]);
    }
}

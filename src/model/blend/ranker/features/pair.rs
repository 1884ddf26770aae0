//! A candidate against one written line.

use super::{Candidate, Group, Role, Rows, ln, ln_1p};
use crate::model::blend::network::{dot, flag};
use crate::model::blend::ranker::neighbours::{NEAR, Neighbour};
use crate::model::blend::ranker::pairs::{Link, grammar_key};
use crate::model::blend::ranker::reader::runs;
use crate::text::Token;

impl Candidate<'_> {
    pub(super) fn pair(&self, neighbour: &Neighbour, role: Role, row: &mut Rows) {
        let (context, own) = (self.context, &self.line);
        let Some(other) = context.line(neighbour.index, 0) else {
            return;
        };
        let (reader, pairs) = (context.reader, &context.reader.knowledge.pairs);
        let offset = neighbour.index as isize - context.at as isize;
        let distance = offset.unsigned_abs();
        let in_stanza = context.shares_stanza(neighbour.index);
        row.open([
            flag(role == Role::Parallel),
            flag(role == Role::Alike),
            flag(offset > 0),
            flag(distance.is_multiple_of(2)),
            (distance as f32).ln() / 2.0,
            flag(in_stanza),
            flag(!in_stanza && !context.seats.is_empty()),
            flag(!context.goes_on()),
            ln(other.tokens.len()) - 2.0,
        ]);
        row.values
            .extend((1..=NEAR).map(|near| flag(role == Role::Near && distance == near)));
        let [from_start, from_end] = context.seated_alike(neighbour.index).map(flag);
        row.add(
            Group::Parallels,
            [
                2.0 * neighbour.echo[0],
                2.0 * neighbour.echo[1],
                from_start,
                from_end,
            ],
        );

        let (shared, all) = reader.overlap(own.tokens, other.tokens);
        let other_all: f32 = other.tokens.iter().map(|&token| reader.rarity(token)).sum();
        row.add(
            Group::Words,
            [
                ln_1p(shared) * 2.0,
                2.0 * shared / all,
                (2.0 * shared / (other_all + 0.1)).min(2.0),
            ],
        );

        let same = |(a, b): &(&Token, &Token)| reader.key(**a) == reader.key(**b);
        let same_grammar = |(a, b): &(&Token, &Token)| {
            reader.spellings[a.word()].pos == reader.spellings[b.word()].pos
        };
        let forwards = || own.tokens.iter().zip(other.tokens);
        let backwards = || own.tokens.iter().rev().zip(other.tokens.iter().rev());
        let longer = own.tokens.len().max(other.tokens.len()) as f32;
        let shared_runs =
            runs(reader, other.tokens).filter(|run| self.runs.iter().any(|own| own[0] == run[0]));
        row.add(
            Group::Phrases,
            [
                ln(forwards().take_while(same).count()),
                ln(backwards().take_while(same).count()),
                3.0 * flag(own.first.keys[0] == other.first.keys[0]) * reader.rarity(own.tokens[0]),
                2.0 * forwards()
                    .filter(same)
                    .count()
                    .max(backwards().filter(same).count()) as f32
                    / longer,
                ln(shared_runs.count()),
            ],
        );

        let (vowels, sounds, letters) = (
            own.vowels.shared(other.vowels),
            own.sounds.shared(other.sounds),
            own.letters.shared(other.letters),
        );
        let same_end = own.last.keys[0] == other.last.keys[0];
        let is_near = role == Role::Near;
        let (end, other_end) = (own.last.keys[0], other.last.keys[0]);
        let [ends, rhymes, commonness] = match is_near && !same_end {
            true => [
                pairs.affinity(Link::Ends, other_end, end) / 2.0,
                pairs.affinity(Link::Rhymes, other.last.rhyme, own.last.rhyme) / 2.0,
                pairs.share(Link::Rhymes, other.last.rhyme).ln() / 3.0 + 1.5,
            ],
            false => [0.0; 3],
        };
        let rhyme = own.rhymes(other);
        let beyond = |offset| {
            context
                .line(neighbour.index, offset)
                .map_or(-0.5, |beyond| other.rhymes(beyond))
        };
        row.add(
            Group::Rhyme,
            [
                vowels >= 1,
                vowels >= 2,
                sounds >= 1,
                sounds >= 2,
                letters >= 2,
                letters >= 3,
                same_end,
            ]
            .map(flag),
        );
        row.add(
            Group::Rhyme,
            [
                vowels.saturating_sub(2).min(6) as f32 / 2.0,
                sounds.saturating_sub(2).min(6) as f32 / 2.0,
                flag(own.last.rhyme == other.last.rhyme),
                flag(own.last.vowel == other.last.vowel),
                other.vowels.inside(own.vowels).min(6) as f32 / 3.0,
                own.vowels.inside(other.vowels).min(6) as f32 / 3.0,
                ends,
                rhymes,
                commonness,
                neighbour.rhymed,
                beyond(offset.signum()),
                beyond(2 * offset.signum()),
                2.0 * neighbour.scheme[0],
                2.0 * neighbour.scheme[1],
                3.0 * neighbour.scheme[0] * (rhyme - 0.3),
                2.0 * (1.0 - neighbour.rhymed) * rhyme,
            ],
        );

        let span = own.moras.min(other.moras).clamp(1, 64);
        let clashes = (own.stresses ^ other.stresses) << (64 - span);
        row.add(
            Group::Meter,
            [
                ln(own.moras.abs_diff(other.moras) as usize),
                flag(own.moras == other.moras),
                flag(own.pattern == other.pattern && own.phrases > 1),
                own.phrases.abs_diff(other.phrases).min(3) as f32 / 2.0,
                (ln(own.tokens.len()) - ln(other.tokens.len())).abs() * 2.0,
                3.0 * clashes.count_ones() as f32 / span as f32,
            ],
        );

        let topic = &neighbour.topic;
        row.add(
            Group::Topics,
            [
                dot(&self.topic.song, &topic.song),
                dot(&self.topic.passage, &topic.passage),
            ]
            .map(|cosine| 3.0 * cosine),
        );

        let (first, second) = if offset < 0 {
            (other, own)
        } else {
            (own, other)
        };
        let turns = match is_near && distance == 1 {
            true => [
                pairs.affinity(Link::Turn, first.last.keys[0], second.first.keys[0]),
                2.0 * pairs.affinity(
                    Link::TurnGrammar,
                    grammar_key(first.last),
                    grammar_key(second.first),
                ),
                pairs.affinity(Link::Openings, first.first.keys[0], second.first.keys[0]),
                ln_1p(pairs.seen(Link::Bigram, first.last.keys[0], second.first.keys[0])) / 3.0,
            ],
            false => [0.0; 4],
        };
        let (scripts, other_scripts) = (own.scripts.shares(), other.scripts.shares());
        row.add(Group::Style, turns);
        row.add(
            Group::Style,
            [
                ln(forwards().take_while(same_grammar).count()),
                ln(backwards().take_while(same_grammar).count()),
                forwards().filter(same_grammar).count() as f32 / longer,
                (scripts[0] - other_scripts[0]).abs(),
                2.0 * (scripts[1] - other_scripts[1]).abs(),
                2.0 * scripts[2].min(other_scripts[2]),
            ],
        );
    }
}

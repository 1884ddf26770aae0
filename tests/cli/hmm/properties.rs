//! What must hold of every content model.

use std::collections::BTreeSet;

use kashi::model::hmm::{Bags, Evidence, Features, Hmm, Inference, Parameters, Settings, Unit, em};
use kashi::model::ngram::{Smoothing, line_events};
use kashi::model::vocabulary::{FIRST_WORD, LINE_START, Limit};
use kashi::model::{AnyModel, Draft, DraftLine, Gap, Model, Song};

use crate::ngram::invented::{Corpus, TOPICS, assert_near, phrase, saved_with_threads, song};

const UNITS: [Unit; 2] = [Unit::Line, Unit::Stanza];

fn settings(unit: Unit, states: u16) -> Settings {
    Settings {
        unit: Some(unit),
        states,
        restarts: 2,
        ..Settings::default()
    }
}

fn train(corpus: &Corpus, settings: &Settings) -> Hmm {
    Hmm::train(corpus.training(), settings).unwrap().model
}

fn draft<'a>(song: &'a Song, hidden: &[usize], complete: bool) -> Draft<'a> {
    let lines = song.lines().enumerate().map(|(at, line)| DraftLine {
        stanza: line.stanza,
        tokens: (!hidden.contains(&at)).then_some(line.tokens),
    });
    Draft {
        lines: lines.collect(),
        has_stanzas: true,
        complete,
    }
}

/// Every path through these units, with its joint probability.
fn enumerate(
    parameters: &Parameters,
    units: &[Vec<usize>],
    complete: bool,
) -> Vec<(Vec<usize>, f64)> {
    let states = parameters.start.len();
    let scored = |number: usize| {
        let path: Vec<usize> = (0..units.len())
            .map(|unit| number / states.pow(unit as u32) % states)
            .collect();
        let moves = path
            .windows(2)
            .map(|pair| parameters.transitions[pair[0] * states + pair[1]]);
        let ends = [
            parameters.start[path[0]],
            if complete {
                parameters.end[path[units.len() - 1]]
            } else {
                1.0
            },
        ];
        let emissions = units.iter().zip(&path).flat_map(|(features, state)| {
            features
                .iter()
                .map(move |feature| parameters.ln_emissions[feature * states + state].exp())
        });
        let prob = moves.chain(ends).chain(emissions).map(f64::from).product();
        (path, prob)
    };
    (0..states.pow(units.len() as u32)).map(scored).collect()
}

/// The features of each unit of the sequence that holds line `at`, and that line's unit.
fn sequence_at(
    corpus: &Corpus,
    unit: Unit,
    evidence: Evidence,
    draft: &Draft,
    at: usize,
) -> (Vec<Vec<usize>>, usize) {
    let (ids, stanza) = (corpus.ids(), draft.lines[at].stanza);
    let features = |lines: &[DraftLine]| {
        let tokens = lines.iter().filter_map(|line| line.tokens).flatten();
        let ranks = tokens
            .filter_map(|token| ids[token.word()].checked_sub(FIRST_WORD))
            .map(|rank| rank as usize);
        match evidence {
            Evidence::All => ranks.collect(),
            Evidence::Distinct => Vec::from_iter(BTreeSet::from_iter(ranks)),
        }
    };
    let first = draft.lines.partition_point(|line| line.stanza < stanza);
    let mut stanzas = draft.lines.chunk_by(|a, b| a.stanza == b.stanza);
    match unit {
        Unit::Stanza => (stanzas.map(features).collect(), stanza as usize - 1),
        Unit::Line => (
            stanzas
                .nth(stanza as usize - 1)
                .unwrap()
                .chunks(1)
                .map(features)
                .collect(),
            at - first,
        ),
    }
}

#[test]
fn posteriors_and_paths_equal_enumeration() {
    let corpus = Corpus::random(1, 30, 40, Limit::Commonest(24));
    // Seventeen states take a second block of lanes.
    for (unit, states, at) in [
        (Unit::Line, 3, 6),
        (Unit::Line, 17, 3),
        (Unit::Stanza, 3, 0),
        (Unit::Stanza, 17, 7),
    ] {
        let summing = train(&corpus, &settings(unit, states));
        let viterbi = train(
            &corpus,
            &Settings {
                inference: Inference::Viterbi,
                ..settings(unit, states)
            },
        );
        for (song, complete) in corpus.held_out.iter().zip([true, false, true, false]) {
            let draft = draft(song, &[at, 2, 8], complete);
            let (units, place) = sequence_at(&corpus, unit, Evidence::Distinct, &draft, at);
            let ended = complete || (unit == Unit::Line && draft.lines[at].stanza < 3);
            let paths = enumerate(summing.parameters(), &units, ended);
            let total: f64 = paths.iter().map(|(_, prob)| prob).sum();
            for (state, found) in summing
                .posterior(&corpus.ids(), &draft, at)
                .into_iter()
                .enumerate()
            {
                let through = paths.iter().filter(|(path, _)| path[place] == state);
                assert_near(
                    found,
                    (through.map(|(_, prob)| prob).sum::<f64>() / total) as f32,
                    (unit, state),
                );
            }
            let chosen = viterbi.posterior(&corpus.ids(), &draft, at);
            let best = |keep: &dyn Fn(usize) -> bool| {
                paths
                    .iter()
                    .filter(|(path, _)| keep(path[place]))
                    .map(|(_, prob)| prob / total)
                    .fold(0.0, f64::max) as f32
            };
            assert_near(
                best(&|state| chosen[state] == 1.0),
                best(&|_| true),
                (unit, &chosen),
            );
        }
    }
}

fn bags(corpus: &Corpus, unit: Unit, songs: &[Song]) -> Bags {
    let count = corpus.vocabulary.size() - FIRST_WORD as usize;
    Bags::to_learn(
        unit,
        Features {
            ids: &corpus.ids(),
            count,
            evidence: Evidence::All,
        },
        songs,
    )
}

#[test]
fn a_pass_of_em_equals_enumeration() {
    let corpus = Corpus::random(2, 30, 40, Limit::All);
    let model = train(
        &corpus,
        &Settings {
            passes: 2,
            ..settings(Unit::Stanza, 3)
        },
    );
    let (mut ln_prob, mut moves, mut emitted) = (0.0, [[0.5; 4]; 3], [[0.0; 2]; 3]);
    for song in &corpus.held_out {
        let (units, _) = sequence_at(
            &corpus,
            Unit::Stanza,
            Evidence::All,
            &draft(song, &[], true),
            0,
        );
        let paths = enumerate(model.parameters(), &units, true);
        let total: f64 = paths.iter().map(|(_, prob)| prob).sum();
        ln_prob += total.ln();
        for (path, prob) in paths {
            for (at, (&state, features)) in path.iter().zip(&units).enumerate() {
                moves[state][*path.get(at + 1).unwrap_or(&3)] += prob / total;
                features
                    .iter()
                    .for_each(|&feature| emitted[state][feature.min(1)] += prob / total);
            }
        }
    }
    let bags = bags(&corpus, Unit::Stanza, &corpus.held_out);
    let pass = em::pass(
        &bags,
        model.parameters(),
        em::Prior {
            each: 0.5,
            staying: 0.0,
        },
    );
    assert_near(pass.ln_prob as f32, ln_prob as f32, "likelihood");
    for (state, (moves, [commonest, others])) in moves.into_iter().zip(emitted).enumerate() {
        let found = pass.parameters.transitions[state * 3..][..3]
            .iter()
            .chain([&pass.parameters.end[state]]);
        for (&found, count) in found.zip(moves) {
            assert_near(found, (count / moves.iter().sum::<f64>()) as f32, state);
        }
        let expected = (commonest + 0.5) / (commonest + others + 0.5 * bags.feature_count as f64);
        assert_near(
            pass.parameters.ln_emissions[state].exp(),
            expected as f32,
            state,
        );
    }
}

#[test]
fn the_objective_never_falls() {
    for (seed, unit, states) in [
        (3, Unit::Line, 4),
        (4, Unit::Stanza, 5),
        (5, Unit::Line, 20),
    ] {
        let corpus = Corpus::random(seed, 80, 40, Limit::All);
        let start = train(
            &corpus,
            &Settings {
                passes: 1,
                ..settings(unit, states)
            },
        );
        let bags = bags(&corpus, unit, &corpus.train);
        let prior = em::Prior {
            each: 0.01,
            staying: 20.0 * (seed - 3) as f32,
        };
        let mut last = em::pass(&bags, start.parameters(), prior);
        let first = last.objective;
        for _ in 0..40 {
            let next = em::pass(&bags, &last.parameters, prior);
            assert!(
                next.objective >= last.objective + 1e-6 * last.objective,
                "{unit:?}"
            );
            last = next;
        }
        assert!(last.objective > first);
    }
}

#[test]
fn each_states_distributions_sum_to_one() {
    let repeated = song(0, &[vec![vec![0, 1, 0]; 9]]);
    let one_line_stanzas = song(0, &[vec![vec![0, 1]], vec![vec![1]], vec![vec![2, 0]]]);
    let corpora = [
        Corpus::random(6, 60, 60, Limit::Commonest(40)),
        Corpus::random(7, 40, 1, Limit::All),
        Corpus::of(2, vec![repeated], Limit::default()),
        Corpus::of(3, vec![one_line_stanzas], Limit::default()),
    ];
    let forms = [
        (2, Smoothing::KneserNey),
        (2, Smoothing::GoodTuring),
        (4, Smoothing::KneserNey),
    ];
    for (corpus, unit) in corpora
        .iter()
        .flat_map(|corpus| UNITS.map(|unit| (corpus, unit)))
    {
        for (order, smoothing) in forms {
            let model = train(
                corpus,
                &Settings {
                    order,
                    smoothing,
                    ..settings(unit, 4)
                },
            );
            (0..4).for_each(|state| corpus.assert_distributions(model.state_model(state).as_ref()));
        }
    }
}

#[test]
fn a_gaps_lines_of_one_length_sum_to_one() {
    let corpus = Corpus::random(8, 12, 40, Limit::All);
    for (unit, order) in UNITS.into_iter().zip([2, 3]) {
        let model = train(
            &corpus,
            &Settings {
                order,
                ..settings(unit, 3)
            },
        );
        let lines: Vec<_> = corpus
            .lines_of(4)
            .iter()
            .map(|words| phrase(words))
            .collect();
        let gap = Gap {
            draft: draft(&corpus.held_out[0], &[3, 4], true),
            at: 3,
            candidates: lines.iter().map(Vec::as_slice).collect(),
        };
        let scores = model.score_gaps(&corpus.lexicon, &[gap]);
        // The rest belongs to the unknown word.
        let total: f32 = scores[0].iter().map(|score| score.raw.exp()).sum();
        assert!((0.999..1.0001).contains(&total), "{total}");
    }
}

#[test]
fn left_to_right_scores_see_only_the_lines_before() {
    let corpus = Corpus::random(9, 40, 40, Limit::All);
    let (ids, song) = (corpus.ids(), &corpus.held_out[0]);
    for unit in UNITS {
        let model = train(&corpus, &settings(unit, 3));
        let scores = model
            .ln_probs(&corpus.lexicon, std::slice::from_ref(song))
            .concat();
        let mut scores = scores.into_iter();
        for (at, line) in song.lines().enumerate() {
            let mut so_far = draft(song, &[at], false);
            so_far.lines.truncate(at + 1);
            let events: Vec<_> = [LINE_START]
                .into_iter()
                .chain(line_events(&ids, line.tokens))
                .collect();
            let in_state = |(state, weight): (usize, f32)| {
                let emitter = model.state_model(state);
                let ln_probs =
                    (1..events.len()).map(|at| emitter.ln_prob(&events[..at], events[at]));
                weight * ln_probs.sum::<f32>().exp()
            };
            // A unit that is given is known not to be END, so no later state can matter.
            let expected: f32 = model
                .posterior(&ids, &so_far, at)
                .into_iter()
                .enumerate()
                .map(in_state)
                .sum();
            assert_near(
                scores.by_ref().take(events.len() - 1).sum(),
                expected.ln(),
                (unit, at),
            );
        }
    }
}

#[test]
fn a_hidden_line_and_its_repeats_do_not_inform_its_state() {
    let corpus = Corpus::random(10, 40, 60, Limit::All);
    for (unit, inference) in UNITS
        .into_iter()
        .zip([Inference::Posterior, Inference::Viterbi])
    {
        let model = train(
            &corpus,
            &Settings {
                inference,
                ..settings(unit, 3)
            },
        );
        let with = |hidden: &[usize]| {
            song(
                0,
                &[
                    vec![vec![3, 6], hidden.into(), hidden.into()],
                    vec![hidden.into()],
                ],
            )
        };
        let songs = [with(&[1, 4, 7, 1, 4]), with(&[2, 5, 8, 2, 5])];
        let gap = Gap {
            draft: draft(&songs[0], &[1, 2, 3], true),
            at: 1,
            candidates: songs.iter().map(|song| song.line(1).tokens).collect(),
        };
        let from_one_draft = model.score_gaps(&corpus.lexicon, &[gap]).concat();
        let from_each_song = model.metered_ln_probs(&corpus.lexicon, &songs).unwrap();
        for (own, shared) in from_each_song.iter().zip(from_one_draft) {
            assert_near(own[1].unwrap(), shared.raw, unit);
        }
    }
}

#[test]
fn planted_topics_are_found_and_fit_their_songs() {
    let corpus = Corpus::random(11, 60, 150, Limit::All);
    let of_topic = |topic: usize| phrase(&[topic, topic + 3, topic + 6, topic + 9]);
    let lines: Vec<_> = (0..TOPICS).map(of_topic).collect();
    let model = train(&corpus, &settings(Unit::Stanza, TOPICS as u16));
    for song in &corpus.held_out {
        let gap = Gap {
            draft: draft(song, &[6], true),
            at: 6,
            candidates: lines.iter().map(Vec::as_slice).collect(),
        };
        let fits = model.fits(&corpus.lexicon, &[gap]).concat();
        let best = (0..TOPICS).max_by(|&a, &b| fits[a].total_cmp(&fits[b]));
        assert_eq!(best, Some(song.id as usize % TOPICS), "{fits:?}");
    }
}

#[test]
fn a_seed_fixes_every_byte_at_any_thread_count() {
    let corpus = Corpus::random(12, 300, 32_000, Limit::default());
    let tokens: usize = corpus.train.iter().map(|song| song.tokens().len()).sum();
    assert!(tokens > em::TASK_SIZE, "a pass must have several tasks");
    let saved = |threads, seed| {
        let training = kashi::model::Training {
            seed,
            ..corpus.training()
        };
        let settings = Settings {
            passes: 2,
            evidence: Evidence::All,
            ..settings(Unit::Stanza, 4)
        };
        saved_with_threads(threads, || {
            AnyModel::Hmm(Hmm::train(training, &settings).unwrap().model.into())
        })
    };
    let alone = saved(1, 1);
    assert!(alone == saved(3, 1));
    assert!(alone != saved(1, 2));
}

//! What must hold of every n-gram model.

use std::collections::{BTreeMap, BTreeSet};

use kashi::model::Text;
use kashi::model::ngram::meter::LengthMasses;
use kashi::model::ngram::{Budget, Ngram, Settings, Smoothing, Splits, line_events, song_events};
use kashi::model::scratch::Scratch;
use kashi::model::shelf::Shelver;
use kashi::model::vocabulary::{LINE_END, LINE_START, Limit, UNKNOWN};
use kashi::model::{AnyModel, Backoff, Model, Song, WordId};
use kashi::text::{Lexicon, Word};

use super::invented::{Corpus, assert_near, saved_with_threads, song};

const SMOOTHINGS: [Smoothing; 3] = [Smoothing::KneserNey, Smoothing::GoodTuring, Smoothing::None];

fn train(corpus: &Corpus, order: u8, smoothing: Smoothing, prune: &[u32]) -> Ngram {
    let settings = Settings {
        order,
        smoothing,
        prune: prune.to_vec(),
        memory: None,
    };
    Ngram::train(corpus.training(), &settings).unwrap().model
}

/// Models of every order and smoothing, pruned and not, of rich and of degenerate corpora.
fn for_each_model(check: impl Fn(&Corpus, &Ngram)) {
    let repeated = song(0, &[vec![vec![0, 1, 0]; 9]]);
    let corpora = [
        Corpus::random(1, 120, 60, Limit::All),
        Corpus::random(2, 60, 40, Limit::Commonest(25)),
        Corpus::random(3, 6, 40, Limit::Commonest(5)),
        Corpus::random(4, 50, 1, Limit::default()),
        Corpus::of(2, vec![repeated], Limit::default()),
        Corpus::of(1, vec![song(0, &[vec![vec![0]]])], Limit::default()),
    ];
    for corpus in &corpora {
        for (order, smoothing) in
            (1..=6).flat_map(|order| SMOOTHINGS.map(|smoothing| (order, smoothing)))
        {
            check(corpus, &train(corpus, order, smoothing, &[]));
        }
        for smoothing in SMOOTHINGS {
            check(corpus, &train(corpus, 4, smoothing, &[0, 1, 2]));
        }
    }
}

#[test]
fn every_distribution_sums_to_one() {
    for_each_model(|corpus, model| corpus.assert_distributions(model));
}

#[test]
fn batched_scores_equal_single_ones() {
    for_each_model(|corpus, model| {
        let songs = corpus.held_out.iter().chain(corpus.train.iter().take(12));
        let ids = corpus.ids();
        let events: Vec<WordId> = songs.flat_map(|song| song_events(&ids, song)).collect();
        let mut history = vec![LINE_START];
        for (&word, score) in events.iter().zip(model.event_ln_probs(&events)) {
            assert_near(score, model.ln_prob(&history, word), (&history, word));
            history.push(word);
            history.truncate(if word == LINE_END { 1 } else { history.len() });
        }
    });
}

#[test]
fn each_lengths_mass_equals_a_sweep_of_the_vocabulary() {
    for_each_model(|corpus, model| {
        let (vocabulary, histories) = (&corpus.vocabulary, corpus.histories(model.order()));
        let mut masses = LengthMasses::new(model);
        for (history, moras) in histories.iter().zip((1..=5).cycle()) {
            let share = |word| match word {
                UNKNOWN => vocabulary.unknown_length_share(moras),
                _ => f32::from(vocabulary.moras(word) == Some(moras)),
            };
            let words = 0..vocabulary.size() as WordId;
            let swept = words
                .map(|word| share(word) * model.ln_prob(history, word).exp())
                .sum();
            let mass = masses.of(history, moras).next().unwrap();
            assert_near(mass as f32, swept, (history, moras));
        }
    });
}

#[test]
fn the_lines_of_one_length_sum_to_one() {
    // One word of each length is left out, so each stands for that length's unknown word.
    let line = |at: usize| vec![at % 8, at * at % 5, at % 3];
    let songs = vec![song(
        0,
        &[(0..40).map(line).collect(), vec![vec![8, 9], vec![10, 11]]],
    )];
    let corpus = Corpus::of(12, songs, Limit::Commonest(8));
    for smoothing in [Smoothing::KneserNey, Smoothing::GoodTuring] {
        let model = train(&corpus, 3, smoothing, &[]);
        for moras in 1..=4 {
            let every_line = [song(0, &[corpus.lines_of(moras)])];
            let scores = model
                .metered_ln_probs(&corpus.lexicon, &every_line)
                .unwrap();
            assert_near(
                scores[0].iter().map(|score| score.unwrap().exp()).sum(),
                1.0,
                moras,
            );
        }
    }
}

#[test]
fn splits_sum_to_one_with_words_of_no_length_and_skip_unknown_lengths() {
    let word = |moras| Word {
        moras,
        ..Word::default()
    };
    let lexicon = Lexicon::from_distinct([Some(0), Some(1), Some(2), None].map(word).into());
    let lines = vec![
        vec![1, 1],
        vec![2],
        vec![2, 2, 1, 1, 2],
        vec![1, 0, 1],
        vec![2, 3],
    ];
    let (splits, left_out) = Splits::count(&lexicon, &[song(0, &[lines])]);
    assert_eq!(left_out, 1);
    let mut totals = [0.0; 4];
    let mut waiting = vec![Vec::<u8>::new()];
    while let Some(split) = waiting.pop() {
        for moras in 0..4 - split.iter().sum::<u8>() {
            let longer = [&split[..], &[moras]].concat();
            totals[usize::from(longer.iter().sum::<u8>())] += splits.ln_prob(&longer).exp();
            waiting.extend((longer.len() < 12).then_some(longer));
        }
    }
    totals
        .into_iter()
        .for_each(|total| assert_near(total, 1.0, totals));
}

/// Modified Kneser-Ney as the textbook gives it, over maps.
fn textbook(
    counts: &BTreeMap<Vec<WordId>, f32>,
    words: usize,
    history: &[WordId],
    word: WordId,
) -> f32 {
    let lower = match history.get(1..) {
        Some(shorter) => textbook(counts, words, shorter, word),
        None => 1.0 / words as f32,
    };
    let of_order = || {
        counts
            .iter()
            .filter(|(ngram, _)| ngram.len() == history.len() + 1)
    };
    let times = |r: f32| of_order().filter(|&(_, &count)| count == r).count() as f32;
    let y = times(1.0) / (times(1.0) + 2.0 * times(2.0));
    let discounts = [1.0, 2.0, 3.0].map(|r| r - (r + 1.0) * y * times(r + 1.0) / times(r));
    let (mut total, mut taken, mut own) = (0.0, 0.0, 0.0);
    for (ngram, &count) in of_order().filter(|(ngram, _)| ngram.starts_with(history)) {
        let discount = discounts[count.min(3.0) as usize - 1];
        (total, taken) = (total + count, taken + discount);
        own += if ngram[history.len()] == word {
            count - discount
        } else {
            0.0
        };
    }
    if total == 0.0 {
        lower
    } else {
        (own + taken * lower) / total
    }
}

#[test]
fn kneser_ney_equals_the_textbook_form() {
    let corpus = Corpus::random(5, 400, 60, Limit::All);
    let (ids, model) = (corpus.ids(), train(&corpus, 3, Smoothing::KneserNey, &[]));
    let padded = |tokens| -> Vec<WordId> {
        [LINE_START]
            .into_iter()
            .chain(line_events(&ids, tokens))
            .collect()
    };
    let (mut counts, mut seen) = (BTreeMap::new(), BTreeSet::new());
    for line in corpus
        .train
        .iter()
        .flat_map(Song::lines)
        .map(|line| padded(line.tokens))
    {
        for ngram in line.windows(3).chain([&line[..2]]) {
            *counts.entry(ngram.to_vec()).or_insert(0.0) += 1.0;
        }
        seen.extend(line.windows(3).chain(line.windows(2)).map(Vec::from));
    }
    for ngram in seen {
        *counts.entry(ngram[1..].to_vec()).or_insert(0.0) += 1.0;
    }
    for line in corpus.held_out[0].lines().map(|line| padded(line.tokens)) {
        for at in 1..line.len() {
            let history = &line[at.saturating_sub(2)..at];
            let expected = textbook(&counts, corpus.vocabulary.size() - 1, history, line[at]);
            assert_near(
                model.ln_prob(history, line[at]).exp(),
                expected,
                &line[..=at],
            );
        }
    }
}

#[test]
fn maximum_likelihood_and_katz_keep_the_counts_ratios() {
    let lines = [vec![vec![0, 1]; 30], vec![vec![0, 2]; 10], vec![vec![3]]].concat();
    let corpus = Corpus::of(4, vec![song(0, &[lines])], Limit::All);
    let ids = corpus.ids();
    let prob = |smoothing, word: usize| {
        train(&corpus, 2, smoothing, &[])
            .ln_prob(&ids[..1], ids[word])
            .exp()
    };
    assert_near(prob(Smoothing::None, 1), 0.75, "seen");
    assert_eq!(prob(Smoothing::None, 3), 0.0);
    // These counts admit no Good-Turing estimate, so each gives up a half.
    assert_near(prob(Smoothing::GoodTuring, 1), 29.5 / 40.0, "discounted");
    assert!(prob(Smoothing::GoodTuring, 3) > 0.0);
}

#[test]
fn threads_and_the_memory_limit_change_no_byte() {
    // Enough words for keys of 128 bits, and enough text for several shares and scratch files.
    let corpus = Corpus::random(6, 6000, 4000, Limit::All);
    assert!(corpus.vocabulary.size() > 1 << 12);
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings {
        order: 6,
        prune: vec![0, 0, 0, 1],
        ..Settings::default()
    };
    let saved = |threads, scratch: Scratch, budget| {
        let mut shelver = Shelver::new(&scratch);
        corpus
            .train
            .iter()
            .for_each(|song| shelver.add(song.clone()));
        let text = Text {
            lexicon: &corpus.lexicon,
            songs: &shelver.finish().unwrap(),
            vocabulary: &corpus.vocabulary,
            ids: &corpus.ids(),
            scratch: &scratch,
        };
        saved_with_threads(threads, || {
            let trained = Ngram::train_within(text, &settings, budget);
            AnyModel::Ngram(trained.unwrap().model.into())
        })
    };
    let held = saved_with_threads(1, || {
        AnyModel::Ngram(train(&corpus, 6, Smoothing::KneserNey, &settings.prune).into())
    });
    assert!(held == saved(3, Scratch::new(folder.path()), Budget::default()));

    let keys: usize = corpus.train.iter().map(Song::events).sum();
    let tight = Budget::of(keys * size_of::<u128>() * 2 / 3);
    assert!(held == saved(2, Scratch::on_disk(folder.path()), tight));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

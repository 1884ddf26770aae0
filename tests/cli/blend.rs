//! `kashi train blend`, and the blend as a model.

use kashi::corpus::Dataset;
use kashi::model::blend::items::{Pool, Random};
use kashi::model::lstm::Input;
use kashi::model::vocabulary::{LINE_END, LINE_START};
use kashi::model::{AnyModel, Model};
use kashi::pipeline::models::Loaded;
use kashi::store::{Selection, Split, Store};
use rand::SeedableRng;

use crate::eval::{metrics, with_made_up_songs};
use crate::rank::{request, scores};
use crate::workdir::Workdir;

const SMALL_LSTM: [&str; 8] = [
    "train", "lstm", "--name", "lstm", "--layers", "16", "--epochs", "2",
];

/// Trains a blend named `model`, with a very small LSTM.
fn blended(workdir: Workdir, items: &str) -> Workdir {
    workdir.ok(&SMALL_LSTM);
    workdir.ok(&["train", "blend", "--name", "model", "--items", items]);
    workdir
}

#[test]
fn it_learns_topic_and_rhyme_and_says_what_each_part_adds() {
    let workdir = blended(with_made_up_songs(200), "1500");
    // The topic alone gives 0.875 and 0.5.
    let cloze = metrics(&workdir, &["model", "--task", "cloze"]);
    assert!(
        cloze["accuracy"] > 0.92 && cloze["accuracy_same_song"] > 0.7,
        "{cloze:?}"
    );
    let [blend, ngram] =
        ["model", "model.ngram"].map(|name| metrics(&workdir, &[name])["perplexity_first"]);
    assert!(blend < 0.9 * ngram, "{blend} against {ngram}");

    let total = workdir.value("select sum(weight) from blend_weights");
    assert!((total.as_f64().unwrap() - 1.0).abs() < 1e-4);
    let losses = workdir.column(
        "select value_without - value_with from blend_ablations where part = 'rhyme' order by task",
    );
    let [accuracy, top1, perplexity] = [0, 1, 2].map(|task| losses[task].as_f64().unwrap());
    assert!(
        accuracy < 0.0 && top1 < 0.0 && perplexity > 0.0,
        "{losses:?}"
    );

    let candidates = [
        "my salt and storm old fish way",
        "my salt and storm old fish tree",
        "my cake and soup old jam way",
        "zzyzx",
    ];
    let drafts = [
        "my ship and sail your tide day\n___\nthe wave for shore old fish go\nmy ship for salt the sail snow",
        "___",
    ];
    let answers = scores(
        &workdir,
        drafts.map(|draft| request(draft, &candidates)).concat(),
    );
    assert!(
        answers[0][1..].iter().all(|&other| other < answers[0][0]),
        "{answers:?}"
    );
    assert_eq!(answers[1].len(), 4);
}

#[test]
fn it_writes_from_the_normalised_distribution_that_it_is_scored_by() {
    let workdir = blended(Workdir::with_sample(&["j-pop", "enka"]), "200");
    let store = Store::open(&workdir.path("kashi.db")).unwrap();
    let data = Dataset::load(&store, &Selection::default(), &[Split::Dev, Split::Test]).unwrap();
    let songs = [data.dev, data.test].concat();
    let AnyModel::Blend(blend) = Loaded::open(&store, "model").unwrap().model else {
        panic!("not a blend")
    };
    let ids = blend.vocabulary().encode(&data.lexicon);
    for (song, scored) in songs
        .iter()
        .zip(blend.ln_probs(&data.lexicon, &songs))
        .take(3)
    {
        let (mut state, mut scored, lines) = (
            [blend.start()],
            scored.into_iter(),
            song.lines().collect::<Vec<_>>(),
        );
        for (at, line) in lines.iter().enumerate() {
            let parts = lines
                .get(at + 1)
                .is_some_and(|next| next.stanza != line.stanza);
            let words = line
                .tokens
                .iter()
                .map(|token| ids[token.word()])
                .map(|word| (word, Input::Word(word)));
            for (event, input) in words.chain([(
                LINE_END,
                if parts {
                    Input::StanzaEnd
                } else {
                    Input::LineEnd
                },
            )]) {
                // Only the past has been given, so agreement also shows that scoring does not look ahead.
                let probs = blend.predict(&state).remove(0).probs;
                assert!(
                    (probs.iter().sum::<f32>() - 1.0).abs() < 1e-3
                        && probs[LINE_START as usize] == 0.0
                );
                assert!((probs[event as usize].ln() - scored.next().unwrap()).abs() < 0.02);
                blend.advance(&mut state, &[input]);
            }
        }
    }

    // A line's score does not depend on where it stands among the candidates.
    let (pool, mut random) = (Pool::new(&data.lexicon, &songs), Random::seed_from_u64(1));
    for hidden in pool.draw(10, 0, &mut random) {
        let gap = pool.blank(hidden, &pool.of_any_length(hidden, 30, &mut random));
        let mut reversed = gap.clone();
        reversed.candidates.reverse();
        let scores = blend.score_gaps(&data.lexicon, &[gap, reversed]);
        assert!(
            scores[0]
                .iter()
                .zip(scores[1].iter().rev())
                .all(|(a, b)| (a.fit - b.fit).abs() < 0.02)
        );
    }
}

#[test]
fn a_seed_fixes_it_at_any_thread_count() {
    let workdir = with_made_up_songs(60);
    workdir.ok(&SMALL_LSTM);
    let trained = |threads: &str| {
        let mut train = workdir.process(&["train", "blend", "--name", "model", "--items", "200"]);
        assert!(
            train
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .status
                .success()
        );
        ["perplexity", "cloze"].map(|task| metrics(&workdir, &["model", "--task", task]))
    };
    assert_eq!(trained("1"), trained("3"));
}

#[test]
fn too_few_songs_are_refused_with_the_reason() {
    let workdir = with_made_up_songs(2);
    workdir.ok(&SMALL_LSTM);
    workdir.fails(
        &["train", "blend", "--name", "model"],
        &["three unrelated training songs"],
    );
}

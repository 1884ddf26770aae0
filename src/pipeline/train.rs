//! Trains a model from the database, and stores it.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use indicatif::HumanCount;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::material::Material;
use super::models::{self, Loaded};
use crate::corpus::settle_language;
use crate::generate::Repertoire;
use crate::model::archive::Writer;
use crate::model::ngram::Budget;
use crate::model::scratch::{Scratch, return_freed_memory};
use crate::model::vocabulary::{FIRST_WORD, Limit};
use crate::model::{AnyModel, Text, Trained, Training, Vocabulary, blend, hmm, lstm, ngram};
use crate::progress::say;
use crate::store::{ModelRecord, Selection, Split, Store, TrainingRecord};

/// The order of the n-gram that a blend trains for itself.
const BLEND_ORDER: u8 = 5;

/// What any kind of model can be asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Common {
    /// The model's name; a model that has it already is replaced
    #[arg(long)]
    pub name: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub selection: Selection,
    /// Keep so many of the words that occur twice or more, or `all` words
    #[arg(long, value_name = "N|all", default_value = "30000")]
    pub vocab: Limit,
    /// The seed of the random numbers
    #[arg(long, default_value_t = Common::SEED)]
    pub seed: u64,
}

impl Common {
    pub const SEED: u64 = 1;

    /// A model of all songs, with the default vocabulary and seed.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            selection: Selection::default(),
            vocab: Limit::default(),
            seed: Self::SEED,
        }
    }
}

/// A kind of model, with its own settings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind {
    Ngram(ngram::Settings),
    Hmm(hmm::Settings),
    Lstm(lstm::Settings),
    Blend {
        /// Stored models to join. Those of a kind not named are found or trained.
        parts: Vec<String>,
        #[serde(flatten)]
        settings: blend::Settings,
    },
}

/// A model to train.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Request {
    #[serde(flatten)]
    pub common: Common,
    #[serde(flatten)]
    pub kind: Kind,
}

impl Request {
    /// Refuses a name or settings that no corpus could be trained with.
    pub fn check(&self) -> Result<()> {
        let name = &self.common.name;
        ensure!(
            !name.trim().is_empty() && !name.contains(char::is_control),
            "name is {name:?}, but a model needs a name of visible characters, on one line"
        );
        match &self.kind {
            Kind::Ngram(settings) => settings.check(),
            Kind::Hmm(settings) => settings.check(),
            Kind::Lstm(settings) => settings.check(),
            Kind::Blend { .. } => Ok(()),
        }
    }

    fn json(&self) -> String {
        serde_json::to_string(self).expect("settings serialise")
    }

    /// Whether the stored model of this name is what training would give.
    pub fn is_met(&self, store: &Store) -> Result<bool> {
        let stored = store.models()?;
        let Some(model) = stored.iter().find(|model| model.name == self.common.name) else {
            return Ok(false);
        };
        let older_part = |part: &Part| matches!(part, Part::Stored(part) if part.id < model.id);
        Ok(model.request == self.json()
            && models::is_current(store, model)
            && self.parts(store, &model.selection)?.iter().all(older_part))
    }

    /// A blend's n-gram, HMM and LSTM. Other kinds have no parts.
    fn parts(&self, store: &Store, selection: &Selection) -> Result<Vec<Part>> {
        let Kind::Blend { parts: names, .. } = &self.kind else {
            return Ok(Vec::new());
        };
        let suits = |model: &ModelRecord| {
            let asked: Option<Common> = serde_json::from_str(&model.request).ok();
            asked.is_some_and(|asked| asked.vocab == self.common.vocab)
                && model.name != self.common.name
                && model.kind != "blend"
                && store
                    .data_digest(selection)
                    .is_ok_and(|digest| digest == model.data_digest)
                && models::is_current(store, model)
        };
        let named = names
            .iter()
            .map(|name| store.model(name))
            .collect::<Result<Vec<_>>>()?;
        if let Some(model) = named.iter().find(|model| !suits(model)) {
            bail!(
                "{:?} cannot be a part: it must be a current n-gram, HMM or LSTM of the same songs and --vocab",
                model.name
            );
        }
        let stored: Vec<ModelRecord> = store.models()?.into_iter().filter(suits).collect();
        let usual = [
            (
                "ngram",
                Kind::Ngram(serde_json::from_value(
                    serde_json::json!({ "order": BLEND_ORDER }),
                )?),
            ),
            ("hmm", Kind::Hmm(Default::default())),
            ("lstm", Kind::Lstm(Default::default())),
        ];
        let part = |(kind_name, kind): (&str, Kind)| {
            let called = |name: &str| Request {
                common: Common {
                    name: name.into(),
                    ..self.common.clone()
                },
                kind: kind.clone(),
            };
            let of_kind = |model: &&ModelRecord| model.kind == kind_name;
            let found = named.iter().find(of_kind);
            let found = found.or_else(|| {
                stored
                    .iter()
                    .find(|model| model.request == called(&model.name).json())
            });
            // An LSTM takes so long that any will do.
            let found =
                found.or_else(|| stored.iter().filter(of_kind).find(|_| kind_name == "lstm"));
            let missing =
                || Part::Missing(called(&format!("{}.{kind_name}", self.common.name)).into());
            found.map_or_else(missing, |model| Part::Stored(model.clone().into()))
        };
        Ok(usual.into_iter().map(part).collect())
    }
}

enum Part {
    Stored(Box<ModelRecord>),
    Missing(Box<Request>),
}

/// Trains a model, and stores it in place of any other of its name.
pub fn train(store: &Store, request: &Request) -> Result<()> {
    let Common {
        name,
        selection,
        vocab,
        seed,
    } = &request.common;
    request.check()?;
    // Learn of a locked database now, not after the work.
    store.write(|| Ok(()))?;
    let (selection, left_out) = settle_language(store, selection)?;
    let parts = load_parts(store, request.parts(store, &selection)?)?;
    let started = Instant::now();
    let folder = store.models_folder();
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot make {}", folder.display()))?;
    let scratch = match &request.kind {
        Kind::Ngram(settings) if settings.memory.is_some() => Scratch::on_disk(&folder),
        _ => Scratch::new(&folder),
    };
    let load = || match &request.kind {
        Kind::Ngram(settings) => Material::shelve(store, &selection, settings, *vocab, &scratch),
        // Once it is trained, it gives the test songs' lines their states too.
        Kind::Hmm(_) => Material::hold(store, &selection, &[Split::Train, Split::Dev, Split::Test]),
        _ => Material::hold(store, &selection, &[Split::Train, Split::Dev]),
    };
    let (material, data_digest) = store.scan(|| Ok((load()?, store.data_digest(&selection)?)))?;
    let (dataset, words) = (&material.dataset, material.tokens);
    ensure!(
        !material.song_ids.is_empty(),
        "none of the songs is in the train split, which takes 8 families in 10; import more songs"
    );
    say(format_args!(
        "training {name} on {} songs, {} words",
        HumanCount(material.song_ids.len() as u64),
        HumanCount(words as u64)
    ));

    let vocabulary = Vocabulary::build(
        dataset.language.clone(),
        &dataset.lexicon,
        material.songs(),
        *vocab,
    );
    ensure!(
        vocabulary.size() > FIRST_WORD as usize,
        "no word occurs twice in the train split; pass --vocab all, or import more songs"
    );
    // Named for what it holds, so that a stale model's file stays until the new one is recorded.
    let stem = format!(
        "{:016x}",
        xxh3_64(format!("{}{data_digest}", request.json()).as_bytes())
    );
    let (file, checkpoint) = (format!("{stem}.safetensors"), format!("{stem}.checkpoint"));
    let training = Training {
        lexicon: &dataset.lexicon,
        train: &dataset.train,
        dev: &dataset.dev,
        vocabulary: &vocabulary,
        seed: *seed,
        checkpoint: Some(&folder.join(&checkpoint)),
    };
    let text = Text {
        lexicon: &dataset.lexicon,
        songs: material.songs(),
        vocabulary: &vocabulary,
        ids: &vocabulary.encode(&dataset.lexicon),
        scratch: &scratch,
    };
    return_freed_memory();
    let (trained, repertoire) = material.budget.join(
        || fit(training, text, material.budget, &request.kind, parts),
        || Repertoire::build(text),
    );
    let Trained {
        model,
        mut details,
        mut notes,
    } = trained?;
    let repertoire = repertoire?;
    if let AnyModel::Hmm(hmm) = &model {
        details.push(hmm.paths(&dataset.lexicon, &dataset.test));
    }
    if left_out > 0 {
        let language = dataset.language.code();
        notes.push(format!(
            "songs not in {language} were left out: {left_out} (--language all takes them too)"
        ));
    }
    notes
        .iter()
        .for_each(|note| say(format_args!("  note: {note}")));

    let mut archive = Writer::default();
    model.save(&mut archive)?;
    archive.part("repertoire", |part| repertoire.save(part))?;
    archive.write(&folder.join(&file))?;
    let replaced = store.model(name).ok().filter(|old| old.file != file);
    let record = ModelRecord {
        id: 0,
        name: name.clone(),
        kind: model.kind().into(),
        analysis: store.usual_analysis(&selection)?,
        selection,
        request: request.json(),
        data_digest,
        vocabulary_digest: vocabulary.digest() as i64,
        file,
    };
    let (vocabulary_size, seconds) = (
        vocabulary.size() - FIRST_WORD as usize,
        started.elapsed().as_secs_f64(),
    );
    store.put_model(
        &record,
        &TrainingRecord {
            notes,
            vocabulary_size,
            song_ids: material.song_ids,
            words,
            seed: *seed,
            seconds,
            details,
        },
    )?;
    for unused in replaced.map(|old| old.file).into_iter().chain([checkpoint]) {
        models::remove_file(store, &unused);
    }
    Ok(())
}

fn load_parts(store: &Store, parts: Vec<Part>) -> Result<Vec<AnyModel>> {
    let load = |part| {
        let name = match part {
            Part::Stored(model) => model.name,
            Part::Missing(request) => train(store, &request).map(|()| request.common.name)?,
        };
        say(format_args!("blending {name}"));
        Ok(Loaded::open(store, &name)?.model)
    };
    parts.into_iter().map(load).collect()
}

fn fit(
    training: Training,
    text: Text,
    budget: Budget,
    kind: &Kind,
    parts: Vec<AnyModel>,
) -> Result<Trained<AnyModel>> {
    fn any<M>(trained: Trained<M>, wrap: fn(Box<M>) -> AnyModel) -> Trained<AnyModel> {
        Trained {
            model: wrap(trained.model.into()),
            details: trained.details,
            notes: trained.notes,
        }
    }
    Ok(match kind {
        Kind::Ngram(settings) => any(
            ngram::Ngram::train_within(text, settings, budget)?,
            AnyModel::Ngram,
        ),
        Kind::Hmm(settings) => any(hmm::Hmm::train(training, settings)?, AnyModel::Hmm),
        Kind::Lstm(settings) => any(lstm::Lstm::train(training, settings)?, AnyModel::Lstm),
        Kind::Blend { settings, .. } => {
            let Ok(
                [
                    AnyModel::Ngram(ngram),
                    AnyModel::Hmm(hmm),
                    AnyModel::Lstm(lstm),
                ],
            ) = <[_; 3]>::try_from(parts)
            else {
                bail!("a part was replaced by a model of another kind meanwhile; try again");
            };
            let parts = blend::Parts {
                ngram: *ngram,
                hmm: *hmm,
                lstm: *lstm,
            };
            let vocabularies = [
                &parts.ngram as &dyn crate::model::Model,
                &parts.hmm,
                &parts.lstm,
            ]
            .map(|part| part.vocabulary().digest());
            ensure!(
                vocabularies == [training.vocabulary.digest(); 3],
                "the songs changed meanwhile; try again"
            );
            any(
                blend::Blend::train(training, settings, parts)?,
                AnyModel::Blend,
            )
        }
    })
}

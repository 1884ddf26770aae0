//! Loads stored models, and says whether they are current.

use anyhow::{Context, Result};

use crate::generate::{Lyricist, Repertoire};
use crate::model::AnyModel;
use crate::model::archive::Archive;
use crate::store::{ModelRecord, Store};
use crate::text::Analyser;

/// A model from the database, with the analyser that read its songs.
pub struct Loaded {
    pub record: ModelRecord,
    pub model: AnyModel,
    pub repertoire: Repertoire,
    pub analyser: Analyser,
}

impl Loaded {
    pub fn open(store: &Store, name: &str) -> Result<Self> {
        let record = store.model(name)?;
        let (model, repertoire) = load(store, &record).with_context(|| {
            format!(
                "cannot load the model {name:?} (bring back {}, or train it again)",
                store.models_folder().display()
            )
        })?;
        let analyser = Analyser::new(record.analysis.clone())?;
        Ok(Self {
            record,
            model,
            repertoire,
            analyser,
        })
    }

    pub fn lyricist(&self) -> Lyricist<'_> {
        Lyricist {
            model: &self.model,
            repertoire: &self.repertoire,
            analyser: &self.analyser,
        }
    }
}

fn load(store: &Store, record: &ModelRecord) -> Result<(AnyModel, Repertoire)> {
    let file = Archive::open(&store.models_folder().join(&record.file))?;
    Ok((
        AnyModel::load(&file)?,
        Repertoire::load(&file.part("repertoire"))?,
    ))
}

/// Whether a model's file is sound and its songs are as they were when it was trained.
pub fn is_current(store: &Store, model: &ModelRecord) -> bool {
    // A genre or view that is gone is an error to the digest, and staleness here.
    store
        .data_digest(&model.selection)
        .is_ok_and(|digest| digest == model.data_digest)
        && load(store, model).is_ok()
}

/// Removes a model, with its results and its file.
pub fn remove(store: &Store, name: &str) -> Result<()> {
    let model = store.model(name)?;
    store.write(|| store.drop_model(name))?;
    remove_file(store, &model.file);
    Ok(())
}

/// A file that cannot be removed only takes up room, which is no reason to fail.
pub(super) fn remove_file(store: &Store, file: &str) {
    if let Some(name) = std::path::Path::new(file).file_name() {
        let _ = std::fs::remove_file(store.models_folder().join(name));
    }
}

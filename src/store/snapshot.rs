//! A frozen copy of a database with its models.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Store, models_folder};

impl Store {
    /// Copies the database and its models' files. The copy appears whole or not at all.
    pub fn snapshot(&self, to: &Path) -> Result<()> {
        ensure!(
            !to.exists(),
            "{} exists already; choose a new name for the snapshot",
            to.display()
        );
        let to = std::path::absolute(to)?;
        let parent = to.parent().context("a snapshot needs a file's name")?;
        fs::create_dir_all(parent)?;
        let partial = tempfile::tempdir_in(parent)?;
        let copy = partial.path().join("snapshot.db");
        self.connection
            .backup(rusqlite::MAIN_DB, &copy, None::<fn(_)>)?;
        for model in Store::open(&copy)?.models()? {
            fs::create_dir_all(models_folder(&to))?;
            fs::copy(
                self.models_folder().join(&model.file),
                models_folder(&to).join(&model.file),
            )
            .with_context(|| {
                format!(
                    "cannot copy the file of the model {:?}; train it again or remove it",
                    model.name
                )
            })?;
        }
        Ok(fs::rename(copy, to)?)
    }
}

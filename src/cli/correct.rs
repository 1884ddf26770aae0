//! `kashi correct`, `kashi remove` and `kashi undo`.

use anyhow::Result;

use super::Context;
use crate::corpus;
use crate::pipeline::models;
use crate::progress::say;
use crate::store::{Correction, Store, Target};

/// The songs to act on.
#[derive(clap::Args)]
#[group(skip)]
struct Songs {
    /// One song, by its song_id
    #[arg(long, group = "what", value_name = "ID")]
    song: Option<i64>,
    /// Every song of an artist, now and later
    #[arg(long, group = "what", value_name = "NAME")]
    artist: Option<String>,
    /// Every song of a source, now and later, as `kashi status` names it
    #[arg(long, group = "what", value_name = "NAME")]
    source: Option<String>,
}

impl Songs {
    fn target(self, store: &Store) -> Result<Target> {
        if let Some(id) = self.song {
            return store.song_target(id);
        }
        // An imported source is stored under its full path, and users type a short one.
        let stored = store.sources()?;
        let full_name = |name: String| match std::fs::canonicalize(&name) {
            Ok(path) if !stored.iter().any(|source| source.name == name) => {
                path.to_string_lossy().into()
            }
            _ => name,
        };
        Ok(Target {
            source: self.source.map(full_name),
            key: None,
            artist: self.artist,
        })
    }
}

/// Correct songs' genre, artist or language, in a way that survives every refresh
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("what").required(true)), group(clap::ArgGroup::new("how").required(true).multiple(true)),
    after_help = "Examples:
  kashi correct --song 17 --set-language es
  kashi correct --artist \"artist a\" --set-artist \"Artist A\" --set-genre gospel")]
pub struct Correct {
    #[command(flatten)]
    songs: Songs,
    /// The genre to give them, in place of any other
    #[arg(long, group = "how", value_name = "GENRE", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    set_genre: Option<String>,
    /// The artist to give them
    #[arg(long, group = "how", value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    set_artist: Option<String>,
    /// The language to analyse them in: ja, en, es, ja-Latn ...
    #[arg(long, group = "how", value_name = "CODE", value_parser = language_code)]
    set_language: Option<String>,
}

fn language_code(code: &str) -> Result<String, &'static str> {
    let primary = code.split('-').next().unwrap_or_default();
    let valid =
        (2..=3).contains(&primary.len()) && primary.bytes().all(|byte| byte.is_ascii_lowercase());
    valid
        .then(|| code.into())
        .ok_or("expected a language's code, such as ja, en or es")
}

impl Correct {
    pub fn run(self, context: &Context) -> Result<()> {
        let store = context.open()?;
        let target = self.songs.target(&store)?;
        let correction = Correction {
            target,
            removed: false,
            artist: self.set_artist,
            genre: self.set_genre,
            language: self.set_language,
        };
        let (id, songs) = corpus::correct(&store, &correction)?;
        say(format_args!(
            "songs corrected: {songs}; `kashi undo {id}` takes it back"
        ));
        Ok(())
    }
}

/// Remove songs, with all that derives from them, and keep them out of every refresh; or remove a model
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("what").required(true)), after_help = "Examples:
  kashi remove --artist \"Artist A\"
  kashi remove --source old.csv
  kashi remove --model trigram")]
pub struct Remove {
    #[command(flatten)]
    songs: Songs,
    /// A model, with its results
    #[arg(long, group = "what", value_name = "NAME")]
    model: Option<String>,
}

impl Remove {
    pub fn run(self, context: &Context) -> Result<()> {
        let store = context.open()?;
        if let Some(name) = &self.model {
            return models::remove(&store, name)
                .map(|()| say(format_args!("removed the model {name}")));
        }
        let correction = Correction {
            target: self.songs.target(&store)?,
            removed: true,
            ..Correction::default()
        };
        let (id, songs) = corpus::correct(&store, &correction)?;
        say(format_args!(
            "songs removed: {songs}; after `kashi undo {id}`, the next import or refresh brings them back"
        ));
        for model in store
            .models()?
            .iter()
            .filter(|model| !models::is_current(&store, model))
        {
            say(format_args!(
                "the model {} is stale, and may hold their words until it is trained again or removed",
                model.name
            ));
        }
        Ok(())
    }
}

/// Take back a correction or a removal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi sql \"select * from corrections\"
  kashi undo 3")]
pub struct Undo {
    /// Its correction_id
    id: i64,
}

impl Undo {
    pub fn run(self, context: &Context) -> Result<()> {
        corpus::undo(&context.open()?, self.id)?;
        say(format_args!(
            "correction {} is undone; removed songs return with the next import or refresh",
            self.id
        ));
        Ok(())
    }
}

//! Which songs a command is about.

use serde::{Deserialize, Serialize};

/// Kept songs, narrowed by genre, view and language.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// Only songs of this genre
    #[arg(long)]
    pub genre: Option<String>,
    /// Only songs whose song_id is in this view, which may be your own
    #[arg(long)]
    pub view: Option<String>,
    /// Only songs in this language (ja, en, ...)
    #[arg(long)]
    pub language: Option<String>,
}

/// A part of the corpus. Whole families go to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    Train,
    Dev,
    Test,
}

impl Split {
    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Dev => "dev",
            Self::Test => "test",
        }
    }
}

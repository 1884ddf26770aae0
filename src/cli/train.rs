//! `kashi train`.

use anyhow::Result;

use super::Context;
use crate::model::{blend, hmm, lstm, ngram};
use crate::pipeline::train::{Common, Kind, Request, train};

/// Train a model on the train split, tuning on dev
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi train ngram --name trigram --genre gospel --order 3
  kashi train hmm --name themes --language ja --unit stanza --states 10
  kashi train lstm --name lstm --view my_songs
  kashi train blend --name blend --genre hip-hop")]
pub struct Command {
    #[command(subcommand)]
    kind: KindCommand,
}

#[derive(clap::Subcommand)]
enum KindCommand {
    /// An n-gram model
    Ngram(Flags<ngram::Settings>),
    /// A content HMM over lines or stanzas
    Hmm(Flags<hmm::Settings>),
    /// A word-level LSTM
    Lstm(Flags<lstm::Settings>),
    /// One model from an n-gram, an HMM, an LSTM, the song's own words and rhyme
    Blend {
        #[command(flatten)]
        flags: Flags<blend::Settings>,
        /// Stored models to join; those of a kind not named are found or trained
        #[arg(long, value_delimiter = ',', value_name = "NAMES")]
        parts: Vec<String>,
    },
}

#[derive(clap::Args)]
struct Flags<S: clap::Args> {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    settings: S,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let (common, kind) = match self.kind {
            KindCommand::Ngram(flags) => (flags.common, Kind::Ngram(flags.settings)),
            KindCommand::Hmm(flags) => (flags.common, Kind::Hmm(flags.settings)),
            KindCommand::Lstm(flags) => (flags.common, Kind::Lstm(flags.settings)),
            KindCommand::Blend { flags, parts } => (
                flags.common,
                Kind::Blend {
                    parts,
                    settings: flags.settings,
                },
            ),
        };
        let (store, request) = (context.open()?, Request { common, kind });
        train(&store, &request)?;
        let sql = "select name, kind, language, train_songs, train_words, vocabulary_size, seconds from models where name = ?";
        context.print(&store.query(sql, [&request.common.name])?)
    }
}

//! `kashi export`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};

use super::{Context, export_songs, print_lines};
use crate::corpus::Dataset;
use crate::model::{AnyModel, Song};
use crate::pipeline::models::Loaded;
use crate::store::Split;

/// Write out songs, a model, or the tokens that a model sees
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kashi export songs --genre gospel --out gospel.parquet
  kashi export model trigram --out trigram.arpa
  kashi export tokens --model trigram --split test")]
pub struct Command {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    Songs(export_songs::Command),
    /// An n-gram as ARPA, or an LSTM as safetensors for PyTorch
    Model {
        /// The model's name
        name: String,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// One split of a model's songs, a line a line, with unknown words as <unk>
    Tokens {
        /// The model whose songs and vocabulary to use
        #[arg(long, value_name = "NAME")]
        model: String,
        /// The split to print
        #[arg(long, value_enum)]
        split: Split,
        /// Print a JSON object a song, with word ids by line and stanza
        #[arg(long)]
        songs: bool,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self.what {
            What::Songs(command) => command.run(context),
            What::Model { name, out } => model(&Loaded::open(&context.open()?, &name)?.model, &out),
            What::Tokens {
                model,
                split,
                songs,
            } => tokens(context, &model, split, songs),
        }
    }
}

fn model(model: &AnyModel, out: &Path) -> Result<()> {
    let write_arpa = |ngram: &crate::model::ngram::Ngram| {
        let mut file = BufWriter::new(std::fs::File::create(out)?);
        ngram.write_arpa(&mut file)?;
        Ok(file.flush()?)
    };
    let is_ours = crate::store::is_database(out);
    let written = match model {
        _ if is_ours => bail!(
            "{} is a database; name another file with --out",
            out.display()
        ),
        AnyModel::Ngram(ngram) => write_arpa(ngram),
        AnyModel::Lstm(lstm) => lstm.write_safetensors(out),
        AnyModel::Hmm(_) => {
            bail!("an HMM has no file format of its own; query the hmm_ views with `kashi sql`")
        }
        AnyModel::Blend(_) => {
            bail!("a blend has no file format of its own; export its n-gram and its LSTM")
        }
    };
    written.with_context(|| format!("cannot write {}", out.display()))
}

fn tokens(context: &Context, name: &str, split: Split, as_songs: bool) -> Result<()> {
    let store = context.open()?;
    let loaded = Loaded::open(&store, name)?;
    let dataset = Dataset::load(&store, &loaded.record.selection, &[split])?;
    let vocabulary = loaded.model.as_model().vocabulary();
    let (ids, songs) = (vocabulary.encode(&dataset.lexicon), dataset.split(split));
    if as_songs {
        return print_lines(songs.iter().map(|song| {
            let lines: Vec<_> = song.lines().collect();
            let encode = |line: &crate::model::Line| {
                line.tokens.iter().map(|token| ids[token.word()]).collect()
            };
            let stanzas = lines.chunk_by(|line, next| line.stanza == next.stanza);
            let stanzas: Vec<Vec<Vec<u32>>> = stanzas
                .map(|lines| lines.iter().map(encode).collect())
                .collect();
            serde_json::json!({ "song_id": song.id, "stanzas": stanzas })
        }));
    }
    let labels: Vec<String> = ids.iter().map(|&id| vocabulary.label(id)).collect();
    let spell = |line: crate::model::Line| {
        line.tokens
            .iter()
            .map(|token| labels[token.word()].as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    print_lines(songs.iter().flat_map(Song::lines).map(spell))
}

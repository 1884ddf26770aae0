//! `kashi blind`.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use super::Context;
use super::generate::Seed;
use crate::corpus::Dataset;
use crate::generate::{self, blind};
use crate::pipeline::models::Loaded;
use crate::store::Split;
use crate::table::{Format, Table, Value};

const EXAMPLES: &str = "Examples:
  kashi blind rap --key key.csv --format csv > sheet.csv
  kashi blind trigram lstm blend --pairs 60 --key key.csv --seed 1";

/// Print a shuffled sheet of human and generated lines for people to judge
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Command {
    /// The models that take turns, all trained on the same songs
    #[arg(required = true)]
    models: Vec<String>,
    /// A new CSV file, to say who wrote each line
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// Human lines from the test songs; each gets a generated line of its meter
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=5000))]
    pairs: u16,
    #[command(flatten)]
    seed: Seed,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let store = context.open()?;
        let models = self
            .models
            .iter()
            .map(|name| Loaded::open(&store, name))
            .collect::<Result<Vec<_>>>()?;
        let selection = &models[0].record.selection;
        let mut dataset = Dataset::load(&store, selection, &[Split::Test])?;
        for Loaded { record, .. } in &models {
            ensure!(
                record.selection == *selection,
                "{} and {} learnt from different songs; make a sheet for each",
                self.models[0],
                record.name
            );
            dataset.drop_seen_by(&store, record)?;
        }
        let lyricists: Vec<_> = models.iter().map(Loaded::lyricist).collect();
        let mut random = generate::random(self.seed.choose(), 0);
        let items = blind::sheet(
            &lyricists,
            &dataset.lexicon,
            &dataset.test,
            self.pairs.into(),
            &mut random,
        )?;

        let mut sheet = Table::new(&["item", "line", "human_or_machine", "quality_1_to_5"]);
        let mut key = Table::new(&["item", "line", "written_by", "model", "song_id", "line_no"]);
        for (number, item) in (1u32..).zip(items) {
            let model = item.writer.map(|writer| self.models[writer].as_str());
            let side = if model.is_some() { "machine" } else { "human" };
            sheet.push([
                number.into(),
                item.text.as_str().into(),
                Value::Null,
                Value::Null,
            ]);
            key.push([
                number.into(),
                item.text.into(),
                side.into(),
                model.into(),
                item.source.0.into(),
                item.source.1.into(),
            ]);
        }
        // An old key may be all that makes sense of sheets already handed out.
        File::create_new(&self.key)
            .and_then(|mut file| key.write(Format::Csv, &mut file))
            .with_context(|| {
                format!(
                    "cannot write the key; give --key a new file in place of {}",
                    self.key.display()
                )
            })?;
        context.print(&sheet)
    }
}

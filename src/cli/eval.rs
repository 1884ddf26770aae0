//! `kashi eval`.

use anyhow::{Result, ensure};

use super::Context;
use crate::eval::{Settings, Task};
use crate::pipeline::evaluate::evaluate;
use crate::progress::{say, warn};
use crate::table::Value;

/// Measure models on songs that they have not seen
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kashi eval trigram                             perplexity on the test songs
  kashi eval hmm5 hmm10 --task cloze --split dev choose between two models
  kashi eval blend --task next-line
  kashi eval trigram lstm blend --compare        each against the first, paired

Results are stored, in the views results, song_scores and comparisons, and are
computed again only when the model or its songs change.")]
pub struct Command {
    /// The models, by name
    #[arg(required = true, value_name = "MODEL")]
    names: Vec<String>,
    #[command(flatten)]
    settings: Settings,
    /// Print each model's paired differences from the first, in place of the results
    #[arg(long)]
    compare: bool,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self {
            names,
            settings,
            compare,
        } = self;
        ensure!(
            !compare || names.len() > 1,
            "--compare needs two models or more"
        );
        let store = context.open()?;
        let results = evaluate(&store, &names, &settings)?;
        for name in &names {
            let measured = results.rows.iter().any(|row| row[0].as_str() == Some(name));
            ensure!(
                measured,
                "{name} could not be measured on {}",
                settings.split.name()
            );
        }
        let (task, split) = (settings.task.name(), settings.split.name());
        let comparisons = store.comparisons(&names, [task, split, &settings.json()])?;
        for name in names.iter().filter(|&name| *name != names[0]) {
            let headline = comparisons.rows.iter().find(|row| {
                row[0].as_str() == Some(name) && row[4].as_str() == Some(settings.task.headline())
            });
            match headline
                .map(|row| row.iter().map(Value::readable).collect::<Vec<_>>())
                .as_deref()
            {
                Some([_, baseline, _, _, metric, _, _, difference, low, high, _]) => {
                    let interval = match low.is_empty() {
                        true => String::new(),
                        false => format!(" (95% interval {low} to {high})"),
                    };
                    say(format_args!(
                        "{metric}, {name} minus {baseline}: {difference}{interval}"
                    ));
                }
                _ => warn(format_args!(
                    "{name} is not comparable with {}: that takes the same songs{}",
                    names[0],
                    match settings.task {
                        Task::Perplexity => ", the same vocabulary (--vocab) and finite values",
                        _ => "",
                    }
                )),
            }
        }
        context.print(if compare { &comparisons } else { &results })
    }
}

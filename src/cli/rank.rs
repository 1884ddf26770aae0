//! `kashi rank`.

use std::io::IsTerminal;

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::{Context, print_lines};
use crate::eval::rank::{Question, answer};
use crate::pipeline::models::Loaded;
use crate::source::files::read_lines;
use crate::text::Worker;

/// Requests are scored together once they hold so many lines.
const BATCH_LINES: usize = 20_000;

/// Score candidate lines for the blank of each draft on standard input
#[derive(clap::Args)]
#[command(
    after_help = r#"Each line of input is {"draft": TEXT, "candidates": [LINE, ...]}, where one line of the draft
is ___ and empty lines part its stanzas. Each line of output is {"scores": [...]}, in the same
order; a higher score fits better. Compare scores within one draft only.

Examples:
  echo '{"draft": "the night is long\n___", "candidates": ["I sing my song", "a red car"]}' | kashi rank blend
  kashi rank blend < requests.jsonl > scores.jsonl"#
)]
pub struct Command {
    /// The model, by name; a blend ranks best
    #[arg(value_name = "MODEL")]
    name: String,
    /// Answer each request before reading the next, for a program that waits; slower
    #[arg(long)]
    unbuffered: bool,
}

#[derive(Serialize)]
struct Answer {
    scores: Vec<f32>,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        let loaded = Loaded::open(&context.open()?, &self.name)?;
        let model = loaded.model.as_model();
        let language = model.vocabulary().language();
        let at_once = self.unbuffered || std::io::stdin().is_terminal();
        let print = |worker: &Worker, questions: &[Question]| {
            let answers = answer(model, worker, questions).into_iter();
            let answers = answers.map(|scores| serde_json::to_string(&Answer { scores }));
            print_lines(answers.collect::<Result<Vec<_>, _>>()?)
        };
        let (mut worker, mut questions, mut lines) = (loaded.analyser.worker(), Vec::new(), 0);
        for (index, request) in read_lines(std::io::stdin().lock())?.enumerate() {
            if request
                .as_ref()
                .is_ok_and(|request| request.trim().is_empty())
            {
                continue;
            }
            let question =
                request.and_then(|request| Question::parse(&request, &mut worker, language));
            if question.is_err() {
                // The requests before a bad one still get their answers.
                print(&worker, &questions)?;
            }
            let question = question.with_context(|| format!("line {} of the input", index + 1))?;
            lines += question.lines();
            questions.push(question);
            if at_once || lines >= BATCH_LINES {
                print(&worker, &std::mem::take(&mut questions))?;
                (worker, lines) = (loaded.analyser.worker(), 0);
            }
        }
        print(&worker, &questions)
    }
}

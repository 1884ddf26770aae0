//! `kashi analyze`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{AnalysisFlags, stdout};
use crate::progress::say;
use crate::source::files::read_lines;
use crate::text::{self, Language, Lexicon, Line, MAX_LINE_BYTES, Token};

/// Show the reading, moras, rhyme, phrases and words of each line on standard input
///
/// Prints one JSON object for each line, in order, and needs no database. In English, "moras" are
/// syllables. What is unknown is null.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo '帰り道 降り始めた雪' | kashi analyze
  kashi analyze --language en < draft.txt
  kashi analyze --overrides readings.tsv < draft.txt | jq -c '[.phrases[].moras]'")]
pub struct Command {
    /// The lines' language [default: ja for a line with kana or kanji, else en]
    #[arg(long, value_parser = ["ja", "en"])]
    language: Option<String>,
    #[command(flatten)]
    analysis: AnalysisFlags,
}

impl Command {
    pub fn run(self) -> Result<()> {
        let analyser = self.analysis.analyser()?;
        let mut worker = analyser.worker();
        let given = self.language.map(Language::from);
        let is_typed = io::stdin().is_terminal();
        if is_typed {
            say("Type lines to analyse, then Ctrl-D.");
        }
        let mut out = stdout();
        for (number, text) in (1..).zip(read_lines(io::stdin().lock())?) {
            let text = text?;
            ensure!(
                text.len() <= MAX_LINE_BYTES,
                "line {number} is longer than {MAX_LINE_BYTES} bytes: give one lyric line a line"
            );
            let language = given.clone().unwrap_or_else(|| Language::of_line(&text));
            let line = worker.line(&text, &language);
            serde_json::to_writer(&mut out, &describe(&line, &language, worker.lexicon()))?;
            writeln!(out)?;
            if is_typed {
                out.flush()?;
            }
        }
        Ok(out.flush()?)
    }
}

fn describe(line: &Line, language: &Language, lexicon: &Lexicon) -> Value {
    let words = || line.tokens.iter().map(|&token| &lexicon[token]);
    let run = |tokens: &[Token]| {
        json!({
            "text": text::spell_without_ruby(language, lexicon, tokens),
            "moras": lexicon.moras(tokens),
        })
    };
    let bunsetsu = line.tokens.split_inclusive(|token| token.ends_bunsetsu());
    let bunsetsu = (*language == Language::Japanese).then(|| bunsetsu.map(run).collect::<Vec<_>>());
    let tokens = words().map(|word| {
        json!({
            "surface": word.surface,
            "reading": word.reading,
            "reading_source": word.reading_source,
            "pos": word.pos,
            "lemma": word.lemma,
            "moras": word.moras,
        })
    });
    json!({
        "text": line.text,
        "language": language,
        "script": line.script,
        "reading": text::spell_reading(language, lexicon, &line.tokens),
        "moras": lexicon.moras(&line.tokens),
        "vowels": words().map(|word| word.vowels.as_deref()).collect::<Option<String>>(),
        "rhyme": text::rhyme_key(language, words()),
        "phrases": text::phrases(&line.tokens).map(run).collect::<Vec<_>>(),
        "bunsetsu": bunsetsu,
        "tokens": tokens.collect::<Vec<_>>(),
    })
}

//! Scores candidate lines for drafts given as JSON, with the scorer of the cloze task.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::generate::draft::{Sheet, rows};
use crate::model::{Gap, Model};
use crate::text::{Language, Token, Worker};

const MAX_CANDIDATES: usize = 100_000;
const MAX_LINE_WORDS: usize = 500;
const MAX_REQUEST_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Request {
    draft: String,
    candidates: Vec<String>,
}

/// A draft with one blank, and its candidates, in the words of a worker's lexicon.
pub struct Question {
    sheet: Sheet,
    at: usize,
    candidates: Vec<Vec<Token>>,
}

impl Question {
    pub fn parse(json: &str, worker: &mut Worker, language: &Language) -> Result<Self> {
        ensure!(
            json.len() <= MAX_REQUEST_BYTES,
            "a request may have {} MiB at most",
            MAX_REQUEST_BYTES >> 20
        );
        let Request { draft, candidates } = serde_json::from_str(json)
            .context(r#"expected {"draft": TEXT, "candidates": [LINE, ...]}, all on one line"#)?;
        ensure!(
            candidates.len() <= MAX_CANDIDATES,
            "a draft may have {MAX_CANDIDATES} candidates at most; split them over several requests"
        );
        let sheet = Sheet::parse(&draft, worker, language)?;
        let at = match sheet.blanks()[..] {
            [at] => at,
            [] => bail!(
                "the draft has no blank; put ___ on a line of its own where the candidates go"
            ),
            ref blanks => bail!(
                "the draft has {} blanks; keep one line of ___, and delete the others",
                blanks.len()
            ),
        };
        let analyse = |(index, text): (usize, &String)| {
            ensure!(
                rows(text.trim()).count() <= 1,
                "candidate {} has several lines; give one line each",
                index + 1
            );
            Ok(worker.line(text.trim(), language).tokens)
        };
        let candidates: Vec<Vec<Token>> = candidates
            .iter()
            .enumerate()
            .map(analyse)
            .collect::<Result<_>>()?;
        let written = sheet.lines.iter().filter_map(|line| line.tokens.as_ref());
        ensure!(
            written
                .chain(&candidates)
                .all(|tokens| tokens.len() <= MAX_LINE_WORDS),
            "a line may have {MAX_LINE_WORDS} words at most; part the draft's lines with \\n"
        );
        Ok(Self {
            sheet,
            at,
            candidates,
        })
    }

    /// A measure of the work that it takes.
    pub fn lines(&self) -> usize {
        self.sheet.lines.len() + self.candidates.len()
    }

    fn gap(&self) -> Gap<'_> {
        let mut draft = self.sheet.draft();
        // A blank at the end asks for the next line, as the next-line task does.
        draft.complete = self.at + 1 < draft.lines.len();
        let worded = self.candidates.iter().filter(|tokens| !tokens.is_empty());
        Gap {
            draft,
            at: self.at,
            candidates: worded.map(Vec::as_slice).collect(),
        }
    }
}

/// For each question, a finite score for each candidate. One without words, or that the model
/// holds impossible, scores below all the others.
pub fn answer(model: &dyn Model, worker: &Worker, questions: &[Question]) -> Vec<Vec<f32>> {
    let gaps = questions.iter().map(Question::gap);
    let gaps: Vec<Gap> = gaps.filter(|gap| !gap.candidates.is_empty()).collect();
    let mut fits = model
        .score_gaps(worker.lexicon(), &gaps)
        .into_iter()
        .flatten()
        .map(|score| score.fit);
    let answer = |question: &Question| {
        let fit = |tokens: &Vec<Token>| if tokens.is_empty() { None } else { fits.next() };
        let fits: Vec<Option<f32>> = question
            .candidates
            .iter()
            .map(fit)
            .map(|fit| fit.filter(|fit| fit.is_finite()))
            .collect();
        let worst = fits.iter().flatten().copied().fold(0.0, f32::min) - 100.0;
        fits.into_iter().map(|fit| fit.unwrap_or(worst)).collect()
    };
    questions.iter().map(answer).collect()
}

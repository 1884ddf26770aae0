//! Mora patterns and rhyme schemes, as users write them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow, ensure};
use unicode_normalization::UnicodeNormalization;

/// The most moras that a line may be asked to have.
pub const MAX_MORAS: usize = 200;

/// The length of each phrase of a line: `5,8`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern(Vec<usize>);

impl Pattern {
    pub fn new(phrases: Vec<usize>) -> Result<Self> {
        ensure!(
            !phrases.is_empty() && !phrases.contains(&0),
            "a phrase needs a length of 1 or more"
        );
        let total = phrases
            .iter()
            .fold(0usize, |sum, &moras| sum.saturating_add(moras));
        ensure!(
            total <= MAX_MORAS,
            "a line may have {MAX_MORAS} moras at most; part lines with a slash"
        );
        Ok(Self(phrases))
    }

    pub fn phrases(&self) -> &[usize] {
        &self.0
    }

    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lengths: Vec<String> = self.0.iter().map(usize::to_string).collect();
        f.write_str(&lengths.join(","))
    }
}

/// The patterns of the lines of one or more stanzas: `5,8/7,3,5//7/7`.
#[derive(Clone, Debug, PartialEq)]
pub struct Meter {
    pub stanzas: Vec<Vec<Pattern>>,
}

impl FromStr for Meter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A Japanese keyboard gives full-width digits, 、 for a comma and ・ for a slash.
        let text = text
            .nfkc()
            .collect::<String>()
            .replace('、', ",")
            .replace('・', "/");
        let length = |phrase: &str| {
            phrase.trim().parse().map_err(|_| {
                anyhow!(
                    "{:?} is not a length; commas part phrases and slashes lines, as in 5,8/7,3,5",
                    phrase.trim()
                )
            })
        };
        let line = |line: &str| Pattern::new(line.split(',').map(length).collect::<Result<_>>()?);
        let stanzas = text.trim().trim_end_matches('/').split("//");
        let stanzas = stanzas.map(|stanza| stanza.split('/').map(line).collect());
        Ok(Self {
            stanzas: stanzas.collect::<Result<_>>()?,
        })
    }
}

/// Which lines rhyme: `AABB`. `X` and `-` are free lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheme(Vec<Option<char>>);

impl Scheme {
    pub fn lines(&self) -> usize {
        self.0.len()
    }

    /// The rhyme of a line of a stanza. Past its end the scheme starts again with new rhymes,
    /// unless it rhymes nothing by itself: `AB` goes on as `ABAB`.
    pub(super) fn rhyme(&self, stanza: u32, line: usize) -> Option<Rhyme> {
        let letter = self.0[line % self.0.len()]?;
        let pairs =
            (0..self.0.len()).any(|at| self.0[at].is_some() && self.0[..at].contains(&self.0[at]));
        let round = if pairs { line / self.0.len() } else { 0 };
        Some(Rhyme {
            stanza,
            round,
            letter,
        })
    }
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let marks = text
            .nfkc()
            .filter(|c| !c.is_whitespace() && !matches!(c, ',' | '/'));
        let lines = marks.map(|mark| match mark.to_ascii_uppercase() {
            'X' | '-' => Ok(None),
            letter @ 'A'..='Z' => Ok(Some(letter)),
            _ => Err(anyhow!(
                "{mark:?} is not a letter; give one a line, as in AABB or XAXA"
            )),
        });
        let lines: Vec<_> = lines.collect::<Result<_>>()?;
        ensure!(
            !lines.is_empty(),
            "give one letter a line, as in AABB or XAXA"
        );
        Ok(Self(lines))
    }
}

/// Equal for the lines that must rhyme with each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rhyme {
    pub stanza: u32,
    pub round: usize,
    pub letter: char,
}

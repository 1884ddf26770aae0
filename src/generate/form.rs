//! The shape of a song: its sections, their lines, and each line's meter.

use std::num::NonZeroUsize;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow, ensure};

use super::Slot;
use super::draft::MAX_LINES;
use super::meter::{Meter, Pattern, Scheme};

const SECTIONS: [&str; 7] = [
    "verse",
    "chorus",
    "bridge",
    "pre-chorus",
    "hook",
    "intro",
    "outro",
];
const DEFAULT_FORM: &str = "verse,chorus,verse,chorus";

#[derive(Clone, Debug)]
struct Section {
    name: &'static str,
    lines: Option<NonZeroUsize>,
}

impl Section {
    fn is_chorus(&self) -> bool {
        matches!(self.name, "chorus" | "hook")
    }
}

/// Sections in order, each with an optional number of lines: `verse:8,chorus,verse:8,chorus`.
#[derive(Clone, Debug)]
pub struct Form(Vec<Section>);

impl FromStr for Form {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let section = |entry: &str| {
            let (name, lines) = entry
                .split_once(':')
                .map_or((entry, None), |(name, lines)| (name, Some(lines)));
            let known = SECTIONS
                .into_iter()
                .find(|known| known.eq_ignore_ascii_case(name));
            let name = known
                .ok_or_else(|| anyhow!("{name:?} is not a section; use {}", SECTIONS.join(", ")))?;
            let lines = lines.map(str::parse).transpose();
            Ok(Section {
                name,
                lines: lines
                    .map_err(|_| anyhow!("{entry:?} needs a number of lines, as in verse:8"))?,
            })
        };
        let entries = text.split([',', ' ']).filter(|entry| !entry.is_empty());
        let sections: Vec<Section> = entries.map(section).collect::<Result<_>>()?;
        ensure!(
            !sections.is_empty(),
            "name the sections, as in {DEFAULT_FORM}"
        );
        Ok(Self(sections))
    }
}

/// What to write. With none of these and no rhyme scheme, it is a whole song.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "shape")]
pub struct Shape {
    /// The words that open the song, which the model need not know
    #[arg(long, value_name = "WORDS")]
    pub start: Option<String>,
    /// Each phrase's moras (syllables in English): commas part phrases, / lines and // stanzas
    #[arg(long, value_name = "PATTERN", visible_alias = "syllables")]
    pub moras: Option<Meter>,
    /// The pattern of the chorus, if it differs from --moras
    #[arg(long, value_name = "PATTERN", requires = "form")]
    pub chorus_moras: Option<Meter>,
    /// Lines in each stanza; a shorter pattern or rhyme scheme starts again
    #[arg(long, value_name = "N")]
    pub lines: Option<NonZeroUsize>,
    /// So many verses, without a chorus
    #[arg(long, value_name = "N", conflicts_with = "form")]
    pub stanzas: Option<NonZeroUsize>,
    /// The sections in order, such as verse:8,chorus,verse:8,chorus; a chorus is written once and repeated
    #[arg(long)]
    pub form: Option<Form>,
}

impl Shape {
    /// The song's lines, unwritten. `usual_lines` is the size of a verse and of a chorus.
    pub(super) fn slots(
        &self,
        scheme: Option<&Scheme>,
        usual_lines: [usize; 2],
    ) -> Result<Vec<Slot>> {
        let too_long = || {
            format!("a song may have {MAX_LINES} lines at most; ask for several with --candidates")
        };
        let meter_stanzas = self.moras.as_ref().map(|meter| meter.stanzas.len());
        let verses = self
            .stanzas
            .map(usize::from)
            .or(meter_stanzas)
            .or(self.lines.map(|_| 1))
            .or(scheme.map(|_| 1));
        ensure!(verses.unwrap_or(0) <= MAX_LINES, too_long());
        let Form(sections) = match (&self.form, verses) {
            (Some(form), _) => form.clone(),
            (None, Some(verses)) => Form(vec![
                Section {
                    name: "verse",
                    lines: None
                };
                verses
            ]),
            (None, None) => DEFAULT_FORM.parse()?,
        };

        ensure!(
            meter_stanzas.unwrap_or(0) <= sections.len(),
            "--moras has {} stanzas, but the song only {}; give both the same",
            meter_stanzas.unwrap_or(0),
            sections.len()
        );
        if let Some(meter) = &self.chorus_moras {
            ensure!(
                meter.stanzas.len() == 1 && sections.iter().any(Section::is_chorus),
                "--chorus-moras takes the pattern of one stanza, and a --form with a chorus"
            );
        }

        let mut slots: Vec<Slot> = Vec::new();
        for (stanza, section) in (0..).zip(&sections) {
            let chorus = section.is_chorus();
            let sung = |slot: &Slot| chorus && slot.section == section.name && slot.echo.is_none();
            let echoed: Vec<usize> = (0..slots.len()).filter(|&at| sung(&slots[at])).collect();
            let meter = self
                .chorus_moras
                .as_ref()
                .filter(|_| chorus)
                .or(self.moras.as_ref());
            let patterns: &[Pattern] = meter.map_or(&[], |meter| {
                &meter.stanzas[stanza as usize % meter.stanzas.len()]
            });
            let implied = patterns.len().max(scheme.map_or(0, Scheme::lines));
            let lines = match (echoed.len(), section.lines.or(self.lines)) {
                (0, Some(lines)) => lines.get(),
                (0, None) if implied > 0 => implied,
                (0, None) => usual_lines[usize::from(chorus)],
                (before, _) => section.lines.map_or(before, usize::from),
            };
            ensure!(lines <= MAX_LINES - slots.len(), too_long());
            ensure!(
                !echoed.is_empty() || lines >= patterns.len(),
                "the pattern has {} lines, but the {} only {lines}; give both the same",
                patterns.len(),
                section.name
            );
            let has_own = meter.is_some_and(|meter| (stanza as usize) < meter.stanzas.len());
            let mut repeats = echoed.iter().zip(patterns.iter().cycle());
            ensure!(
                !has_own || repeats.all(|(&at, own)| slots[at].pattern.as_ref() == Some(own)),
                "the {} is repeated, so it cannot have another pattern in stanza {}; give it the same",
                section.name,
                stanza + 1
            );
            slots.extend((0..lines).map(|line| Slot {
                stanza,
                section: section.name,
                chorus,
                pattern: patterns.get(line % patterns.len().max(1)).cloned(),
                echo: echoed.get(line % echoed.len().max(1)).copied(),
                ..Slot::default()
            }));
        }
        Ok(slots)
    }
}

//! `kashi generate`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::{Context, print_lines};
use crate::generate::form::Shape;
use crate::generate::kucharski::{Kucharski, Order};
use crate::generate::{self, Composer, Lyricist, Options, Slot};
use crate::pipeline::models::Loaded;
use crate::progress::{say, warn};
use crate::source::files;
use crate::table::{Format, Table};
use crate::text::{Language, Lexicon, Token, phrases, rhyme_key, spell_reading};

const EXAMPLES: &str = "Examples:
  kashi generate jpop --start 夜空 --seed 1
  kashi generate jpop --moras 5,8/7,3,5 --readings
  kashi generate rap --lines 16 --rhyme AABB --include money,rain
  kashi generate hymns --form verse,chorus,verse,chorus --moras 8/6/8/6 --rhyme XAXA --labels
  kashi generate rap --moras 10 --candidates 20 --format json";

/// Write lyrics with a model: a whole song, or lines to a meter and a rhyme scheme
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Command {
    /// The model's name
    model: String,
    #[command(flatten)]
    shape: Shape,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    seed: Seed,
    /// Write so many songs; in text, a row of dashes parts them
    #[arg(long, short = 'n', value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    candidates: u32,
    /// Write to each pattern in a file of one a line, in place of --moras
    #[arg(long, value_name = "FILE", conflicts_with = "moras")]
    patterns: Option<PathBuf>,
    /// Print each line's reading and moras beside it
    #[arg(long)]
    readings: bool,
    /// Print each stanza's section above it, such as [Chorus]
    #[arg(long)]
    labels: bool,
    /// Write as Kucharski et al. do, from plain counts in the model's training songs
    #[arg(long, value_enum, value_name = "ORDER", conflicts_with_all = [
        "moras", "patterns", "stanzas", "form", "rhyme", "include", "avoid", "genre", "temperature", "top_p", "best_of",
    ])]
    kucharski: Option<Order>,
}

/// The flag of every command that writes.
#[derive(clap::Args)]
pub(super) struct Seed {
    /// Fixes the output [default: a new one, which is reported]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

impl Seed {
    pub(super) fn choose(&self) -> u64 {
        self.seed.unwrap_or_else(|| {
            let seed = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
                % 1_000_000_000;
            say(format_args!(
                "Seed {seed}; pass --seed {seed} to write the same again"
            ));
            seed
        })
    }
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        // On a thread of the pool, sharing a model's step among the cores costs least.
        rayon::scope(|_| self.write(context))
    }

    fn write(self, context: &Context) -> Result<()> {
        let loaded = Loaded::open(&context.open()?, &self.model)?;
        let lyricist = loaded.lyricist();
        let shapes = match &self.patterns {
            Some(path) => self.read_patterns(path)?,
            None => vec![self.shape.clone()],
        };
        let seed = self.seed.choose();
        let shapes = shapes
            .iter()
            .flat_map(|shape| std::iter::repeat_n(shape, self.candidates as usize));
        let jobs = shapes
            .enumerate()
            .map(|(song, shape)| (song, shape, generate::random(seed, song)));
        if let Some(order) = self.kucharski {
            let mut writer = Kucharski::new(lyricist);
            let songs = jobs.map(|(_, shape, mut random)| {
                writer.song(order, shape, &self.options, &mut random)
            });
            return self.print(
                context,
                lyricist,
                &songs.collect::<Result<Vec<_>>>()?,
                writer.lexicon(),
            );
        }
        let mut composer = Composer::new(lyricist, &self.options)?;
        let (mut songs, mut failed) = (Vec::new(), 0);
        for (song, shape, mut random) in jobs {
            songs.push(match composer.song(shape, &mut random) {
                // One pattern that cannot be met does not cost the others.
                Err(error) if self.patterns.is_some() => {
                    warn(format_args!("song {}: {error}", song + 1));
                    failed += 1;
                    Vec::new()
                }
                song => song?,
            });
        }
        self.print(context, lyricist, &songs, composer.lexicon())?;
        ensure!(
            failed == 0,
            "{failed} of {} songs could not be written, and are left empty",
            songs.len()
        );
        Ok(())
    }

    fn read_patterns(&self, path: &Path) -> Result<Vec<Shape>> {
        let text = files::read_text(path)?;
        let rows = generate::draft::rows(&text)
            .zip(1..)
            .filter(|(row, _)| !row.trim().is_empty());
        let shapes = rows.map(|(row, number)| {
            let meter = row
                .parse()
                .with_context(|| format!("{}, line {number}", path.display()))?;
            Ok(Shape {
                moras: Some(meter),
                ..self.shape.clone()
            })
        });
        let shapes = shapes.collect::<Result<Vec<_>>>()?;
        ensure!(
            !shapes.is_empty(),
            "{} holds no pattern; give one a line, such as 5,8/7,3,5",
            path.display()
        );
        Ok(shapes)
    }

    fn print(
        &self,
        context: &Context,
        lyricist: Lyricist,
        songs: &[Vec<Slot>],
        lexicon: &Lexicon,
    ) -> Result<()> {
        let copies = report_copies(lyricist, lexicon, songs);
        if context.format != Format::Table {
            return context.print(&table(lyricist, lexicon, songs, &copies));
        }
        let mut rows = Vec::new();
        for (number, song) in songs.iter().enumerate() {
            if number > 0 {
                rows.extend(["", "---", ""].map(String::from));
            }
            for (index, stanza) in song.chunk_by(|a, b| a.stanza == b.stanza).enumerate() {
                rows.extend((index > 0).then(String::new));
                let (initial, rest) = stanza[0].section.split_at(1);
                rows.extend(
                    self.labels
                        .then(|| format!("[{}{rest}]", initial.to_uppercase())),
                );
                rows.extend(stanza.iter().flat_map(|slot| &slot.line).map(
                    |line| match self.readings {
                        true => format!(
                            "{}\t{}\t{}",
                            line.text,
                            reading(lyricist, lexicon, &line.tokens),
                            pattern(lexicon, &line.tokens).unwrap_or_default()
                        ),
                        false => line.text.clone(),
                    },
                ));
            }
        }
        print_lines(rows)
    }
}

/// Says the longest span that the model took from a training song, and returns each song's length in words.
pub(super) fn report_copies(
    lyricist: Lyricist,
    lexicon: &Lexicon,
    songs: &[Vec<Slot>],
) -> Vec<usize> {
    let (mut owners, mut runs) = (Vec::new(), Vec::<Vec<Token>>::new());
    for (index, song) in songs.iter().enumerate() {
        for run in song.split(|slot| slot.given) {
            owners.push(index);
            runs.push(run.iter().flat_map(Slot::tokens).copied().collect());
        }
    }
    let copies = lyricist.longest_copies(lexicon, &runs);
    let longest = copies
        .iter()
        .max_by_key(|copy| copy.len())
        .copied()
        .unwrap_or_default();
    say(format_args!(
        "Longest span copied from a training song: {} words ({})",
        longest.len(),
        lyricist.print(lexicon, longest)
    ));
    let mut lengths = vec![0; songs.len()];
    for (owner, copy) in owners.into_iter().zip(copies) {
        lengths[owner] = copy.len().max(lengths[owner]);
    }
    lengths
}

/// One row a line.
pub(super) fn table(
    lyricist: Lyricist,
    lexicon: &Lexicon,
    songs: &[Vec<Slot>],
    copies: &[usize],
) -> Table {
    let mut table = Table::new(&[
        "song",
        "stanza",
        "section",
        "line",
        "text",
        "reading",
        "moras",
        "pattern",
        "rhyme",
        "generated",
        "exact",
        "longest_copy",
    ]);
    for (index, song) in songs.iter().enumerate() {
        for (number, slot) in (1u32..).zip(song) {
            let Some(line) = &slot.line else { continue };
            table.push([
                (index + 1).into(),
                (slot.stanza + 1).into(),
                slot.section.into(),
                number.into(),
                line.text.as_str().into(),
                reading(lyricist, lexicon, &line.tokens).into(),
                lexicon.moras(&line.tokens).into(),
                pattern(lexicon, &line.tokens).into(),
                rhyme_key(
                    lyricist.language(),
                    line.tokens.iter().map(|&token| &lexicon[token]),
                )
                .into(),
                (!slot.given).into(),
                line.exact.into(),
                copies[index].into(),
            ]);
        }
    }
    table
}

fn reading(lyricist: Lyricist, lexicon: &Lexicon, tokens: &[Token]) -> String {
    let language = lyricist.language();
    let phrases = phrases(tokens)
        .map(|phrase| spell_reading(language, lexicon, phrase).unwrap_or("?".into()));
    phrases
        .collect::<Vec<_>>()
        .join(if *language == Language::Japanese {
            " "
        } else {
            ", "
        })
}

fn pattern(lexicon: &Lexicon, tokens: &[Token]) -> Option<String> {
    Some(
        lexicon
            .pattern(tokens)?
            .iter()
            .map(u32::to_string)
            .collect::<Vec<_>>()
            .join(","),
    )
}

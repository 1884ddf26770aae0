//! The choices that `generate` and `fill` share.

use super::meter::Scheme;

/// How lines are written, whatever their shape.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "writing")]
pub struct Options {
    /// Which lines of each stanza rhyme, such as AABB; X is a free line
    #[arg(long, value_name = "SCHEME", allow_hyphen_values = true)]
    pub rhyme: Option<Scheme>,
    /// Words or phrases that must appear, parted by commas
    #[arg(long, value_name = "WORDS")]
    pub include: Vec<String>,
    /// Words or phrases that must not appear, parted by commas
    #[arg(long, value_name = "WORDS")]
    pub avoid: Vec<String>,
    /// Lean towards one of the genres that the model was trained on
    #[arg(long)]
    pub genre: Option<String>,
    /// Below 1 is safer, above 1 wilder [default: 0.9; 1 for an n-gram or HMM under a meter alone]
    #[arg(long, value_name = "T", value_parser = within(0.05, 5.0))]
    pub temperature: Option<f32>,
    /// Choose among the likeliest words that hold this share [default: 0.95; 1 likewise]
    #[arg(long, value_name = "P", value_parser = within(0.01, 1.0))]
    pub top_p: Option<f32>,
    /// Write each line so many times and keep the best [default: 1; 8 in fill]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    pub best_of: Option<u8>,
    /// Let lines repeat long passages of the training songs
    #[arg(long)]
    pub allow_copies: bool,
    /// Let the model write slurs
    #[arg(long)]
    pub allow_slurs: bool,
    /// Keep the stutters, filler, odd words and unlikely joins that the model writes
    #[arg(long)]
    pub unpolished: bool,
}

fn within(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| match text.parse() {
        Ok(value) if (least..=most).contains(&value) => Ok(value),
        _ => Err(format!("expected a number from {least} to {most}")),
    }
}

/// The entries of a flag that takes a list.
pub(super) fn entries(values: &[String]) -> impl Iterator<Item = &str> {
    let entries = values
        .iter()
        .flat_map(|value| value.split([',', '、', '，']));
    entries.filter(|entry| !entry.trim().is_empty())
}

//! Keeps the stored corpus current, and reads datasets from it.

mod concordance;
mod crew;
mod dataset;
mod derive;
mod families;
mod ingest;
mod known;
mod portable;
mod repeats;
mod revise;
mod rhymes;
mod sums;
mod tallies;
mod word_index;

pub use concordance::{Search, concordance};
pub use dataset::{Dataset, settle_language};
pub use ingest::{Changes, Refresh, ingest};
pub use portable::portable_analysis;
pub use revise::{correct, drop_source, undo};

/// Folds one more value into the hash of a sequence. Stored hashes depend on it.
/// Start from a constant: its arguments commute, so `chain(a, b)` would not tell a, b from b, a.
fn chain(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value ^ 0x2545_F491_4F6C_DD1D) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

//! The stages in order, and what is stale.

pub mod evaluate;
pub mod import;
mod material;
pub mod models;
pub mod recipe;
mod recipe_text;
mod run;
mod sample;
pub mod scrape;
pub mod train;
pub mod writing;

pub use run::{Outcome, claim, run};

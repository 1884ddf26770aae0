//! The stages in order, and what is stale.

pub mod evaluate;
pub mod models;
pub mod recipe;
pub mod scrape;
pub mod writing;

//! A lyrics corpus pipeline: collect, analyse, model and write Japanese and English lyrics.
//!
//! The `kashi` command is a thin layer over this library. [`text`] needs no database:
//!
//! ```
//! use kashi::text::{Analyser, Language, Settings};
//!
//! let analyser = Analyser::new(Settings::default())?;
//! let mut worker = analyser.worker();
//! let line = worker.line("帰り道 降り始めた雪", &Language::Japanese);
//! assert_eq!(worker.lexicon().pattern(&line.tokens), Some(vec![5, 8]));
//! # anyhow::Ok(())
//! ```
//!
//! | To | Call |
//! |---|---|
//! | Open and query a database | [`store::Store::open`], [`store::Store::query`] |
//! | Take in files, or songs of your own making | [`pipeline::import::import`], [`corpus::ingest`] |
//! | Read songs as models see them | [`corpus::Dataset::load`] |
//! | Train and load a model | [`pipeline::train::train`], [`pipeline::models::Loaded::open`] |
//! | Score with it | [`model::Model`], [`pipeline::evaluate::evaluate`] |
//! | Write with it | [`generate::Lyricist`] |
//! | Do all that a recipe asks | [`pipeline::recipe::Recipe::read`], [`pipeline::run`] |
//!
//! `examples/library.rs` goes from a folder of songs to new lines.
//!
//! Imports point one way:
//! `cli → pipeline → report, eval, generate → model, corpus → store, source → text`.

pub mod cli;
pub mod corpus;
pub mod eval;
pub mod generate;
pub mod model;
pub mod pipeline;
pub mod progress;
pub mod report;
pub mod source;
pub mod store;
pub mod table;
pub mod text;

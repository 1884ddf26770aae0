//! A lyrics corpus pipeline: collect, analyse, model and write Japanese and English lyrics.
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

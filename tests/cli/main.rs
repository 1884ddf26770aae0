//! Tests that drive the real binary: one module a command, in one program so that it links once.

mod analyze;
mod blend;
mod clean;
mod corpus;
mod eval;
mod export_songs;
mod faults;
mod fill;
mod generate;
mod hmm;
mod import_files;
mod lstm;
mod ngram;
mod rank;
mod report;
mod run;
mod scrape;
mod sql;
mod workdir;

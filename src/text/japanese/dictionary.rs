//! lindera's dictionary: the likeliest split of a text, and what each entry says.

use std::path::Path;

use anyhow::{Context, Result};
use lindera::dictionary::{Lattice, WordId, load_fs_dictionary};
use lindera::mode::Mode;
use lindera_dictionary::viterbi::{LatticeOptions, TokenOffset};
use xxhash_rust::xxh3::Xxh3;

use super::grammar::Grammar;
use crate::text::script::is_kana;

mod ipadic {
    #![allow(dead_code)]
    lindera_dictionary::embedded_dictionary!("/ipadic", Loader);
}

/// The most characters that an unknown word may have.
const MAX_UNKNOWN_CHARS: usize = 32;

pub struct Dictionary {
    tables: lindera::dictionary::Dictionary,
    lemma_field: Option<usize>,
    reading_field: usize,
    sound_field: usize,
    /// Of a user's dictionary; the built-in one is part of the analyser's digest.
    pub digest: u64,
}

pub struct Entry<'a> {
    pub grammar: Grammar,
    pub pos: &'a str,
    pub is_name: bool,
    pub lemma: Option<&'a str>,
    /// As it is spelt in kana: キョウ.
    pub reading: Option<&'a str>,
    /// As it is said: キョー.
    pub sound: Option<&'a str>,
}

impl Dictionary {
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let Some(folder) = folder else {
            return Self::new(ipadic::load()?, 0);
        };
        let open = || {
            let tables = load_fs_dictionary(folder)?;
            let mut digest = Xxh3::new();
            for file in ["dict.vals", "dict.words", "matrix.mtx"] {
                digest.update(&std::fs::read(folder.join(file))?);
            }
            Self::new(tables, digest.digest())
        };
        open().with_context(|| {
            let folder = folder.display();
            format!("cannot use {folder} as a dictionary: give a folder made by `lindera build` 7")
        })
    }

    fn new(tables: lindera::dictionary::Dictionary, digest: u64) -> Result<Self> {
        let fields = tables.metadata.dictionary_schema.get_custom_fields();
        let find = |names: &[&str]| {
            let position = |name| fields.iter().position(|field| field == name);
            names.iter().find_map(|&name| position(name))
        };
        // UniDic's `reading` is the lemma's, so its field for the word as inflected goes first.
        let reading_field = find(&["phonological_surface_form", "reading"])
            .context("its entries have no field named `reading`")?;
        Ok(Self {
            lemma_field: find(&["base_form", "orthographic_base_form", "dictionary_form"]),
            sound_field: find(&["pronunciation"]).unwrap_or(reading_field),
            reading_field,
            digest,
            tables,
        })
    }

    /// Replaces `split` with the byte range and entry of each word of a text without spaces.
    pub fn split(&self, text: &str, lattice: &mut Lattice, split: &mut Vec<TokenOffset>) {
        let mut options = LatticeOptions::new(&Mode::Normal);
        options.max_grouping_len = Some(MAX_UNKNOWN_CHARS);
        lattice.set_text_with_options(
            &self.tables.prefix_dictionary,
            &None,
            &self.tables.character_definition,
            &self.tables.unknown_dictionary,
            &self.tables.connection_cost_matrix,
            text,
            &options,
        );
        lattice.tokens_offset_into(split);
    }

    pub fn entry(&self, id: WordId) -> Entry<'_> {
        let fields = match id.is_unknown() {
            true => self.tables.unknown_word_details(id.id() as usize),
            false => self.tables.word_details(id.id() as usize),
        };
        let field = |index: usize| {
            fields
                .get(index)
                .copied()
                .filter(|it| !matches!(*it, "" | "*"))
        };
        let lemma = self.lemma_field.and_then(field);
        Entry {
            grammar: Grammar::new(std::array::from_fn(|at| field(at).unwrap_or("")), lemma),
            pos: field(0).unwrap_or("名詞"),
            is_name: field(1) == Some("固有名詞"),
            lemma,
            reading: field(self.reading_field).filter(|it| it.chars().all(is_kana)),
            sound: field(self.sound_field),
        }
    }

    /// The entries of a spelling, commonest first.
    pub fn look_up(&self, spelling: &str) -> impl Iterator<Item = Entry<'_>> + use<'_> {
        let mut entries = self.tables.prefix_dictionary.find_surface(spelling);
        entries.sort_by_key(|entry| entry.word_cost());
        entries.into_iter().map(|entry| self.entry(entry.word_id()))
    }

    pub fn readings(&self, spelling: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.look_up(spelling).filter_map(|entry| entry.reading)
    }
}

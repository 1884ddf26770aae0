//! Songs for the work that only reads them through, and so need not hold them.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::Song;
use super::archive::Array;
use super::scratch::{Scratch, Spool};
use crate::text::Token;

/// Values read between two releases of a shelf's pages.
const RELEASED_AFTER: usize = 1 << 18;

/// Songs that can be read from first to last, any number of times.
pub trait Songs: Sync {
    fn each(&self, visit: &mut dyn FnMut(&Song));
}

impl<T: AsRef<[Song]> + Sync> Songs for T {
    fn each(&self, visit: &mut dyn FnMut(&Song)) {
        self.as_ref().iter().for_each(visit);
    }
}

/// Songs put aside in scratch space, without their ids and families.
pub struct Shelf {
    /// For each song: the place of its genres, whether it has stanzas, the lengths of its two
    /// parts, its spans and its tokens.
    values: Array<u32>,
    genres: Vec<Vec<String>>,
}

/// Fills a [`Shelf`].
pub struct Shelver<'a> {
    values: Spool<'a, u32>,
    genres: FxHashMap<Vec<String>, u32>,
}

impl<'a> Shelver<'a> {
    pub fn new(scratch: &'a Scratch) -> Self {
        Self {
            values: scratch.spool(usize::MAX),
            genres: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, song: Song) {
        let (spans, new) = (bytemuck::cast_slice(&song.spans), self.genres.len() as u32);
        self.values.extend(&[
            *self.genres.entry(song.genres).or_insert(new),
            song.has_stanzas.into(),
            spans.len() as u32,
            song.tokens.len() as u32,
        ]);
        self.values.extend(spans);
        self.values.extend(bytemuck::cast_slice(&song.tokens));
    }

    pub fn finish(self) -> Result<Shelf> {
        let mut genres = vec![Vec::new(); self.genres.len()];
        for (names, place) in self.genres {
            genres[place as usize] = names;
        }
        let values = self.values.finish()?;
        Ok(Shelf { values, genres })
    }
}

impl Songs for Shelf {
    fn each(&self, visit: &mut dyn FnMut(&Song)) {
        let (mut song, mut unread) = (Song::default(), &*self.values);
        let mut unread_at_release = unread.len();
        while let &[genres, has_stanzas, spans, tokens, ref rest @ ..] = unread {
            let (spans, rest) = rest.split_at(spans as usize);
            let (tokens, rest) = rest.split_at(tokens as usize);
            song.genres.clone_from(&self.genres[genres as usize]);
            song.has_stanzas = has_stanzas != 0;
            bytemuck::cast_slice(spans).clone_into(&mut song.spans);
            bytemuck::cast_slice::<_, Token>(tokens).clone_into(&mut song.tokens);
            visit(&song);
            unread = rest;
            if unread_at_release - unread.len() > RELEASED_AFTER {
                self.values.release();
                unread_at_release = unread.len();
            }
        }
        self.values.release();
    }
}

//! Room for training's large arrays: in memory up to an allowance, then in nameless files.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use bytemuck::Pod;

use super::archive::Array;

/// A file costs about as much time as counting does, so the first arrays stay in memory.
const ALLOWANCE_BYTES: usize = 256 << 20;
/// How much a spool gathers before it asks for more of the allowance, or writes.
const STEP_BYTES: usize = 256 << 10;

pub struct Scratch {
    folder: PathBuf,
    allowance: AtomicUsize,
}

impl Scratch {
    /// Its files go in this folder. They have no names, so even a killed process leaves none.
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            allowance: ALLOWANCE_BYTES.into(),
        }
    }

    /// The same, with no allowance.
    pub fn on_disk(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            allowance: 0.into(),
        }
    }

    /// `most` bounds the number of values to come. Room that is never written costs nothing,
    /// while a vector that grows is copied.
    pub fn spool<T: Pod>(&self, most: usize) -> Spool<'_, T> {
        let affordable = (self.allowance.load(Relaxed) + STEP_BYTES) / size_of::<T>();
        Spool {
            scratch: self,
            values: Vec::with_capacity(most.min(affordable)),
            room: Spool::<T>::STEP,
            file: None,
            written: 0,
        }
    }

    /// Puts aside an array that is complete.
    pub fn keep<T: Pod>(&self, values: Vec<T>) -> Result<Array<T>> {
        if self.grants(size_of_val(&values[..])) {
            return Ok(values.into());
        }
        let mut spool = self.spool(0);
        spool.extend(&values);
        spool.finish()
    }

    fn grants(&self, bytes: usize) -> bool {
        let take = |left: usize| left.checked_sub(bytes);
        self.allowance.try_update(Relaxed, Relaxed, take).is_ok()
    }
}

/// An array that is being appended to. A fault in writing is reported when it is finished.
pub struct Spool<'a, T> {
    scratch: &'a Scratch,
    values: Vec<T>,
    /// How many `values` there may be.
    room: usize,
    file: Option<io::Result<File>>,
    written: usize,
}

impl<T: Pod> Spool<'_, T> {
    const STEP: usize = STEP_BYTES / size_of::<T>();

    /// The number of values so far.
    pub fn size(&self) -> usize {
        self.written + self.values.len()
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        if self.values.len() == self.room {
            self.make_room();
        }
        self.values.push(value);
    }

    pub fn extend(&mut self, mut values: &[T]) {
        while let Some((fitting, rest)) = values.split_at_checked(self.room - self.values.len()) {
            self.values.extend_from_slice(fitting);
            self.make_room();
            values = rest;
        }
        self.values.extend_from_slice(values);
    }

    #[cold]
    fn make_room(&mut self) {
        match self.file.is_none() && self.scratch.grants(STEP_BYTES) {
            true => self.room += Self::STEP,
            false => self.write(),
        }
    }

    fn write(&mut self) {
        let create = || tempfile::tempfile_in(&self.scratch.folder);
        let file = self.file.take().unwrap_or_else(create);
        let bytes = bytemuck::cast_slice(&self.values);
        self.file = Some(file.and_then(|mut file| file.write_all(bytes).map(|()| file)));
        self.written += self.values.len();
        (self.values, self.room) = (Vec::with_capacity(Self::STEP), Self::STEP);
    }

    pub fn finish(mut self) -> Result<Array<T>> {
        if self.file.is_some() {
            self.write();
        }
        let Some(file) = self.file else {
            return Ok(self.values.into());
        };
        file.and_then(|file| Array::map(&file)).with_context(|| {
            let folder = self.scratch.folder.display();
            format!("cannot write training's temporary files in {folder}; make room there")
        })
    }
}

/// Hands freed memory back to the system, which the allocator would do only after some seconds.
pub fn return_freed_memory() {
    // SAFETY: it takes no pointer, and any thread may call it at any time.
    unsafe { mimalloc::sys::mi_collect(true) };
}

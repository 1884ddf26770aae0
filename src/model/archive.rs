//! A model's file: named arrays in a safetensors container, memory-mapped when loaded.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytemuck::Pod;
use memmap2::Mmap;
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Rises whenever a released kashi would misread the new files, or the new kashi its files.
const FORMAT: u32 = 1;
const FORMAT_KEY: &str = "kashi_format";
/// A folder's one unfinished file. What a killed writer left, the next one overwrites.
const PARTIAL: &str = "unfinished.partial";
/// How much of a mapped array is in memory while it is read through.
const PIECE_BYTES: usize = 4 << 20;

/// Values that a model has either just computed or mapped from a file.
#[derive(Clone)]
pub enum Array<T> {
    Owned(Vec<T>),
    Mapped(Arc<Mmap>, Range<usize>),
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    /// Checks alignment, so take the slice once outside a hot loop.
    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(values) => values,
            Self::Mapped(map, range) => bytemuck::cast_slice(&map[range.clone()]),
        }
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        Self::Owned(values)
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Self::Owned(Vec::new())
    }
}

impl<T: Pod> Array<T> {
    /// All of a file that is never changed in place.
    pub(super) fn map(file: &File) -> io::Result<Self> {
        // SAFETY: a scratch file has no name, and a model's file is only ever renamed over.
        let map = unsafe { Mmap::map(file) }?;
        let all = 0..map.len();
        Ok(Self::Mapped(Arc::new(map), all))
    }

    /// Lets the memory of a mapped array go. It is mapped again where it is next read.
    pub fn release(&self) {
        self.mapping().into_iter().for_each(release);
    }

    fn mapping(&self) -> Option<&Mmap> {
        match self {
            Self::Owned(_) => None,
            Self::Mapped(map, _) => Some(map),
        }
    }

    /// Visits the values piece by piece, holding only one piece of a mapped array in memory.
    pub fn read_through(&self, mut visit: impl FnMut(&[T])) {
        for piece in self.chunks(PIECE_BYTES / size_of::<T>()) {
            visit(piece);
            self.release();
        }
    }
}

#[cfg(unix)]
fn release(map: &Mmap) {
    // SAFETY: the mapping is a read-only one of a file, so its pages come back the same.
    // A refusal only leaves them in memory.
    let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
}

/// memmap2 gives advice only on Unix. Elsewhere the system drops clean pages as it needs to.
#[cfg(not(unix))]
fn release(_: &Mmap) {}

struct Entry<'a> {
    name: String,
    alignment: usize,
    bytes: Cow<'a, [u8]>,
    /// Released after each piece is written.
    mapping: Option<&'a Mmap>,
}

/// Collects borrowed arrays, and writes them as one file.
#[derive(Default)]
pub struct Writer<'a> {
    prefix: String,
    entries: Vec<Entry<'a>>,
}

impl<'a> Writer<'a> {
    /// Adds an array. The container keeps alignments of up to 8 bytes.
    pub fn array<T: Pod>(&mut self, name: &str, values: &'a [T]) {
        let bytes = Cow::Borrowed(bytemuck::cast_slice(values));
        self.add(name, align_of::<T>(), bytes, None);
    }

    /// Adds an array that may be too large to be in memory at once.
    pub fn large_array<T: Pod>(&mut self, name: &str, values: &'a Array<T>) {
        let bytes = Cow::Borrowed(bytemuck::cast_slice(values));
        self.add(name, align_of::<T>(), bytes, values.mapping());
    }

    /// Adds a small value, such as settings.
    pub fn json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.add(name, 1, Cow::Owned(serde_json::to_vec(value)?), None);
        Ok(())
    }

    /// Lets a part of the model add its own arrays under a name of its own.
    pub fn part(&mut self, name: &str, save: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.prefix.len();
        self.prefix = format!("{}{name}/", self.prefix);
        let saved = save(self);
        self.prefix.truncate(outer);
        saved
    }

    fn add(
        &mut self,
        name: &str,
        alignment: usize,
        bytes: Cow<'a, [u8]>,
        mapping: Option<&'a Mmap>,
    ) {
        self.entries.push(Entry {
            name: format!("{}{name}", self.prefix),
            alignment: alignment.min(8),
            bytes,
            mapping,
        });
    }

    /// Writes the file whole or not at all. The writers of one folder take turns.
    pub fn write(mut self, path: &Path) -> Result<()> {
        // The container has no padding, so the widest values come first.
        self.entries.sort_by_key(|entry| Reverse(entry.alignment));
        let partial = path.with_file_name(PARTIAL);
        let write = || -> Result<()> {
            let folder = File::open(std::path::absolute(&partial)?.with_file_name(""))?;
            folder.lock()?;
            let written = self.write_to(&partial);
            if written.is_err() {
                let _ = std::fs::remove_file(&partial);
            }
            written?;
            Ok(std::fs::rename(&partial, path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// The library's own writer would want each array in memory, and name a temporary file.
    fn write_to(&self, path: &Path) -> Result<()> {
        let (mut file, header) = (File::create(path)?, self.header()?);
        file.write_all(&(header.len() as u64).to_le_bytes())?;
        file.write_all(&header)?;
        for entry in &self.entries {
            for piece in entry.bytes.chunks(PIECE_BYTES) {
                file.write_all(piece)?;
                entry.mapping.into_iter().for_each(release);
            }
        }
        Ok(file.sync_all()?)
    }

    fn header(&self) -> Result<Vec<u8>> {
        let mut end = 0;
        let describe = |entry: &Entry| {
            end += entry.bytes.len();
            let info = TensorInfo {
                dtype: match entry.alignment {
                    1 => Dtype::U8,
                    2 => Dtype::U16,
                    4 => Dtype::U32,
                    _ => Dtype::U64,
                },
                shape: vec![entry.bytes.len() / entry.alignment],
                data_offsets: (end - entry.bytes.len(), end),
            };
            (entry.name.clone(), info)
        };
        let format = HashMap::from([(FORMAT_KEY.into(), FORMAT.to_string())]);
        let metadata = Metadata::new(Some(format), self.entries.iter().map(describe).collect())?;
        let mut header = serde_json::to_vec(&metadata)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        Ok(header)
    }
}

/// An open model file, or a part of one.
#[derive(Clone)]
pub struct Archive {
    map: Arc<Mmap>,
    metadata: Arc<Metadata>,
    data_start: usize,
    prefix: String,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        // SAFETY: a model file is never changed in place; a new one is renamed over it.
        let map = unsafe { Mmap::map(&file) }?;
        let (header, metadata) = SafeTensors::read_metadata(&map)
            .with_context(|| format!("{} is damaged", path.display()))?;
        let notes = metadata.metadata().as_ref();
        let format = notes.and_then(|notes| notes.get(FORMAT_KEY)?.parse().ok());
        match (format.unwrap_or(0u32), path.display()) {
            (FORMAT, _) => {}
            (format @ FORMAT.., path) => bail!(
                "a newer kashi wrote {path} (format {format}; this one reads {FORMAT}); upgrade kashi"
            ),
            (_, path) => bail!("{path} is not a model in this kashi's format ({FORMAT})"),
        }
        Ok(Self {
            map: Arc::new(map),
            metadata: Arc::new(metadata),
            data_start: size_of::<u64>() + header,
            prefix: String::new(),
        })
    }

    pub fn part(&self, name: &str) -> Self {
        let prefix = format!("{}{name}/", self.prefix);
        Self {
            prefix,
            ..self.clone()
        }
    }

    pub fn array<T: Pod>(&self, name: &str) -> Result<Array<T>> {
        let name = format!("{}{name}", self.prefix);
        let info = self
            .metadata
            .info(&name)
            .ok_or_else(|| anyhow!("the model file lacks {name}"))?;
        let range = self.data_start + info.data_offsets.0..self.data_start + info.data_offsets.1;
        let fits = bytemuck::try_cast_slice::<u8, T>(&self.map[range.clone()]).is_ok();
        ensure!(fits, "the model file's {name} is damaged");
        Ok(Array::Mapped(self.map.clone(), range))
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.array::<u8>(name)?)
            .with_context(|| format!("the model file's {}{name} is damaged", self.prefix))
    }
}

//! A model's file: named arrays in a safetensors container, memory-mapped when loaded.

use std::borrow::Cow;
use std::fs::File;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use bytemuck::Pod;
use memmap2::Mmap;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors, View};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Values that a model has either just computed or mapped from its file.
#[derive(Clone)]
pub enum Array<T> {
    Owned(Vec<T>),
    Mapped(Arc<Mmap>, Range<usize>),
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    /// Checks alignment, so take the slice once outside a hot loop.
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

struct Entry<'a> {
    dtype: Dtype,
    shape: [usize; 1],
    bytes: Cow<'a, [u8]>,
}

impl View for Entry<'_> {
    fn dtype(&self) -> Dtype {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.bytes)
    }

    fn data_len(&self) -> usize {
        self.bytes.len()
    }
}

/// Collects borrowed arrays, and writes them as one file.
#[derive(Default)]
pub struct Writer<'a> {
    prefix: String,
    entries: Vec<(String, Entry<'a>)>,
}

impl<'a> Writer<'a> {
    /// Adds an array. The container keeps alignments of up to 8 bytes.
    pub fn array<T: Pod>(&mut self, name: &str, values: &'a [T]) {
        self.add(
            name,
            align_of::<T>(),
            Cow::Borrowed(bytemuck::cast_slice(values)),
        );
    }

    /// Adds a small value, such as settings.
    pub fn json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.add(name, 1, Cow::Owned(serde_json::to_vec(value)?));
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

    fn add(&mut self, name: &str, alignment: usize, bytes: Cow<'a, [u8]>) {
        let (dtype, width) = match alignment {
            1 => (Dtype::U8, 1),
            2 => (Dtype::U16, 2),
            4 => (Dtype::U32, 4),
            _ => (Dtype::U64, 8),
        };
        let shape = [bytes.len() / width];
        self.entries.push((
            format!("{}{name}", self.prefix),
            Entry {
                dtype,
                shape,
                bytes,
            },
        ));
    }

    /// Writes the file whole or not at all.
    pub fn write(self, path: &Path) -> Result<()> {
        let partial = path.with_extension("partial");
        let write = || -> Result<()> {
            // The library makes its file private; a model should be as readable as its database.
            let usual = File::create(&partial)?.metadata()?.permissions();
            safetensors::serialize_to_file(self.entries, None, &partial)?;
            std::fs::set_permissions(&partial, usual)?;
            File::options().write(true).open(&partial)?.sync_all()?;
            Ok(std::fs::rename(&partial, path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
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

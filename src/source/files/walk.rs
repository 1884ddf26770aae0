//! Finds the files under a path.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::read::MultiGzDecoder;
use walkdir::{DirEntry, WalkDir};

use super::Settings;
use super::kind::{Kind, Name};

/// A file to read.
pub(super) struct Entry {
    pub path: PathBuf,
    /// Below the folder that the user named, with `/`; the name alone if they named the file.
    pub relative: String,
    pub in_folder: bool,
}

impl Entry {
    pub fn file(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            relative: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            in_folder: false,
        }
    }

    pub fn folders(&self) -> &str {
        self.relative.rsplit_once('/').map_or("", |parts| parts.0)
    }

    pub fn name(&self) -> Name<'_> {
        Name::new(self.relative.rsplit('/').next().unwrap_or_default())
    }

    pub fn kind(&self, settings: &Settings) -> Option<Kind> {
        settings.kind.or(self.name().kind)
    }

    /// What goes before the ids of its rows, to part them from those of other files.
    pub fn scope(&self) -> String {
        if self.in_folder {
            format!("{}#", self.relative)
        } else {
            String::new()
        }
    }

    /// The file's bytes, unpacked.
    pub fn open(&self) -> io::Result<Box<dyn Read>> {
        let file = File::open(&self.path)?;
        Ok(match self.name().gzipped {
            true => Box::new(MultiGzDecoder::new(file)),
            false => Box::new(file),
        })
    }
}

/// The file itself, or the files below a folder in the order of their names.
pub(super) fn files(root: &Path) -> Result<impl Iterator<Item = Result<Entry, walkdir::Error>>> {
    root.metadata()
        .with_context(|| format!("cannot read {}; check the path", root.display()))?;
    let entries = WalkDir::new(root)
        .follow_links(true)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_junk(entry));
    Ok(entries.filter_map(move |entry| match entry {
        Err(error) => Some(Err(error)),
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) if entry.depth() == 0 => Some(Ok(Entry::file(root))),
        // Opening a pipe or a device that lies in a folder could wait for ever.
        Ok(entry) if !entry.file_type().is_file() => None,
        Ok(entry) => {
            let below = &entry.path().as_os_str().as_encoded_bytes()[root.as_os_str().len()..];
            let relative = super::decode(below, None).0;
            let relative = relative.trim_start_matches(std::path::is_separator);
            Some(Ok(Entry {
                relative: relative.replace(std::path::MAIN_SEPARATOR, "/"),
                path: entry.into_path(),
                in_folder: true,
            }))
        }
    }))
}

fn is_junk(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    // Browsers put a page's pictures and frames in `PAGE_files`.
    let is_beside_page = |page| {
        let path = entry.path().with_file_name(page);
        ["html", "htm"]
            .iter()
            .any(|extension| path.with_added_extension(extension).exists())
    };
    is_junk_name(&name)
        || match entry.file_type().is_dir() {
            true => name.strip_suffix("_files").is_some_and(is_beside_page),
            false => name.starts_with('.') && Name::new(&name).kind.is_none(),
        }
}

/// What systems and programs leave in folders. A leading dot is not enough: titles and artists
/// begin with dots too.
pub(super) fn is_junk_name(name: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: [&str; 19] = [
        ".git", ".hg", ".svn", ".idea", ".vscode", ".venv", ".cache", ".obsidian", ".stversions",
        ".ipynb_checkpoints", ".AppleDouble", ".Spotlight-V100", ".fseventsd", "__MACOSX",
        "$RECYCLE.BIN", "Thumbs.db", "desktop.ini", "_temporary", "_SUCCESS",
    ];
    const STARTS: [&str; 6] = ["._", "~$", ".~lock.", ".#", ".Trash", ".kashi"];
    NAMES.contains(&name) || STARTS.iter().any(|start| name.starts_with(start))
}

//! Puts a report in place of the one before, in a folder that may hold other people's files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

/// Lists the files that are ours, each after its hash.
const MANIFEST: &str = "kashi-files.txt";

/// Contents, by path within the folder.
pub type Files = BTreeMap<String, String>;

pub fn replace(folder: &Path, files: &Files) -> Result<()> {
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    let earlier: Vec<(&str, &str)> = manifest
        .lines()
        .filter_map(|line| line.split_once(' '))
        .filter(|(_, name)| is_inside(name))
        .collect();
    for (name, contents) in files {
        let path = folder.join(name);
        ensure!(
            earlier.iter().any(|file| file.1 == name)
                || path.symlink_metadata().is_err()
                || fs::read(&path).is_ok_and(|found| found == contents.as_bytes()),
            "{} is there already, and is not listed in {MANIFEST} as part of an earlier report; move it, or pass --out with another folder",
            path.display()
        );
    }
    let entry = |(name, text): (&String, &String)| format!("{} {name}\n", hash(text.as_bytes()));
    let listing: String = files.iter().map(entry).collect();
    // Listing both reports first leaves no file unowned if we are interrupted.
    write(folder, MANIFEST, &format!("{listing}{manifest}"))?;
    for (name, contents) in files {
        write(folder, name, contents)?;
    }
    for (written, name) in earlier {
        let path = folder.join(name);
        // A file that has been edited is no longer ours to delete.
        if !files.contains_key(name) && fs::read(&path).is_ok_and(|found| hash(&found) == written) {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    write(folder, MANIFEST, &listing)
}

fn is_inside(name: &str) -> bool {
    let mut parts = Path::new(name).components();
    parts.all(|part| matches!(part, Component::Normal(_)))
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

fn write(folder: &Path, name: &str, contents: &str) -> Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))
        .and_then(|()| fs::write(&path, contents))
        .with_context(|| {
            format!(
                "cannot write {} (pass --out with a folder that you may write to)",
                path.display()
            )
        })
}

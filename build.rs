//! Compiles the two packed dictionaries, so that the build needs no network, and digests the
//! analyser's code and tables, so that stored songs are analysed again exactly when they change.

#[path = "build/cmudict.rs"]
mod cmudict;
#[path = "build/entry.rs"]
mod entry;
#[path = "build/ipadic.rs"]
mod ipadic;
#[path = "build/kanji.rs"]
mod kanji;
#[path = "src/text/english/layout.rs"]
mod layout;
#[path = "src/text/english/letters.rs"]
mod letters;
#[path = "build/spelling_model.rs"]
mod spelling_model;
#[path = "build/spellings.rs"]
mod spellings;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Result<()> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let (japanese, english) = std::thread::scope(|scope| {
        let english =
            scope.spawn(|| build_if_stale(&out, "cmudict", cmudict::INPUTS, cmudict::build));
        let japanese = build_if_stale(&out, "ipadic", ipadic::INPUTS, ipadic::build);
        (
            japanese,
            english.join().expect("its panic is already shown"),
        )
    });
    let analyser = digest(&["src/text", "corpora/readings"])?;

    for embedded in ["src/text", "corpora", "sql"] {
        println!("cargo::rerun-if-changed={embedded}");
    }
    println!(
        "cargo::rustc-env=KASHI_ANALYSER_DIGEST={:x}",
        japanese? ^ english? ^ analyser
    );
    println!("cargo::rustc-env=LINDERA_WORK_DIR={}", out.display());
    Ok(())
}

/// Runs a step unless it last ran on the same inputs, and returns their digest.
fn build_if_stale(
    out: &Path,
    name: &str,
    inputs: &[&str],
    build: fn(&Path) -> Result<()>,
) -> Result<u64> {
    let digest = digest(inputs)?;
    let stamp = out.join(format!("{name}.stamp"));
    if fs::read(&stamp).ok() != Some(digest.to_le_bytes().into()) {
        fs::write(&stamp, "")?;
        build(out)?;
        fs::write(&stamp, digest.to_le_bytes())?;
    }
    Ok(digest)
}

fn digest(paths: &[&str]) -> Result<u64> {
    let mut digest = DefaultHasher::new();
    for path in paths {
        hash_files(Path::new(path), &mut digest)?;
    }
    Ok(digest.finish())
}

fn hash_files(path: &Path, digest: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(digest);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| hash_files(path, digest))
}

/// The lines of a table, without its comments.
fn rows(table: &str) -> impl Iterator<Item = &str> {
    let lines = table.lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

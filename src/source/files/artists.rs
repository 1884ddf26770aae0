//! Lists of artists, which choose songs or give them genres.

use std::path::Path;

use anyhow::{Result, ensure};
use unicode_normalization::UnicodeNormalization;

use super::{cells, read_text};

/// The names in a plain list of artists, one a line. `# ` begins a comment.
pub fn read_names(path: &Path) -> Result<Vec<String>> {
    let text = read_text(path)?;
    let mut seen = rustc_hash::FxHashSet::default();
    let names: Vec<String> = text
        .lines()
        .filter_map(cells::tidy)
        .filter(|name| name != "#" && !name.starts_with("# ") && seen.insert(name.clone()))
        .collect();
    ensure!(
        !names.is_empty(),
        "{} names no artist; write one name a line",
        path.display()
    );
    Ok(names)
}

/// What two spellings of a name share: `Beyoncé Knowles` and `beyonce-knowles`.
pub(super) fn identity(name: &str) -> String {
    let letters = name
        .nfkd()
        .filter(|c| c.is_alphanumeric() || matches!(c, '\u{3099}' | '\u{309a}'));
    let folded: String = letters.flat_map(char::to_lowercase).collect();
    if folded.is_empty() {
        name.to_owned()
    } else {
        folded
    }
}

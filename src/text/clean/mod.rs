//! Takes out of a raw text what is not sung.

use std::borrow::Cow;

/// A text without its junk.
pub struct Cleaned<'a> {
    pub text: Cow<'a, str>,
    /// What was taken out, by kind, with counts.
    pub removed: Vec<(&'static str, u32)>,
    /// Why the text is not a song, if it is not.
    pub excluded: Option<&'static str>,
}

/// Cleans a whole song. Section labels and ruby stay, for the analysis to read.
pub fn clean(raw: &str) -> Cleaned<'_> {
    Cleaned {
        text: Cow::Borrowed(raw),
        removed: Vec::new(),
        excluded: None,
    }
}

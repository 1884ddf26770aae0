//! `kashi scrape`.

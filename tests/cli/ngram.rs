//! `kashi ngram`.

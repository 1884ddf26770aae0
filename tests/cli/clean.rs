//! `kashi clean`.

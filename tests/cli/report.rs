//! `kashi report`.

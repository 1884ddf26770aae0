//! `kashi rank`.

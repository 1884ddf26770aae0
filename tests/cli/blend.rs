//! `kashi blend`.

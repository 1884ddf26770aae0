//! `kashi analyze`.

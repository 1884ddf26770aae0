//! `kashi eval`.

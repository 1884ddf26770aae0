//! `kashi generate`.

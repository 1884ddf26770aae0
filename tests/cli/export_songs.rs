//! `kashi export_songs`.

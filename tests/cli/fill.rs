//! `kashi fill`.

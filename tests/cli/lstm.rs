//! `kashi lstm`.

//! `kashi hmm`.

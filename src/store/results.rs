//! Stored evaluations.

//! Cached replies, and the outcome of each request.

//! A blind sheet.

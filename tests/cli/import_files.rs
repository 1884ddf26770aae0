//! `kashi import_files`.

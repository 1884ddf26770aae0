//! Compiles IPADIC for lindera.

use std::fs::{self, File};
use std::path::Path;

use liblzma::read::XzDecoder;
use lindera_dictionary::builder::DictionaryBuilder;
use lindera_dictionary::dictionary::metadata::Metadata;

use crate::Result;

const PACKED: &str = "corpora/dictionaries/ipadic.tar.xz";
pub const INPUTS: &[&str] = &[PACKED];

pub fn build(out: &Path) -> Result<()> {
    let tables = out.join("ipadic-tables");
    tar::Archive::new(XzDecoder::new(File::open(PACKED)?)).unpack(&tables)?;
    let metadata = Metadata {
        name: "ipadic".into(),
        flexible_csv: true,
        ..Metadata::default()
    };
    DictionaryBuilder::new(metadata).build_dictionary(&tables, &out.join("ipadic"))?;
    Ok(fs::remove_dir_all(tables)?)
}

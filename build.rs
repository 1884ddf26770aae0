//! Compiles the two packed dictionaries, so that the build needs no network, and digests the
//! analyser's code, so that stored songs are analysed again exactly when it changes.

use std::error::Error;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use liblzma::read::XzDecoder;
use lindera_dictionary::builder::DictionaryBuilder;
use lindera_dictionary::dictionary::metadata::Metadata;

const IPADIC: &str = "corpora/dictionaries/ipadic.tar.xz";
const CMUDICT: &str = "corpora/dictionaries/cmudict.dict.xz";

const ANALYSER: &str = "src/text";

fn main() -> Result<(), Box<dyn Error>> {
    let mut digest = DefaultHasher::new();
    hash_files(Path::new(IPADIC), &mut digest)?;
    hash_files(Path::new(CMUDICT), &mut digest)?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let built = out.join(format!("built-{:x}", digest.finish()));
    if !built.exists() {
        build_ipadic(&out)?;
        let mut cmudict = XzDecoder::new(File::open(CMUDICT)?);
        std::io::copy(&mut cmudict, &mut File::create(out.join("cmudict.dict"))?)?;
        File::create(built)?;
    }
    hash_files(Path::new(ANALYSER), &mut digest)?;

    for embedded in [ANALYSER, "corpora", "sql"] {
        println!("cargo::rerun-if-changed={embedded}");
    }
    println!(
        "cargo::rustc-env=KASHI_ANALYSER_DIGEST={:x}",
        digest.finish()
    );
    println!("cargo::rustc-env=LINDERA_WORK_DIR={}", out.display());
    Ok(())
}

fn hash_files(path: &Path, digest: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(digest);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| hash_files(path, digest))
}

fn build_ipadic(out: &Path) -> Result<(), Box<dyn Error>> {
    let tables = out.join("ipadic-tables");
    tar::Archive::new(XzDecoder::new(File::open(IPADIC)?)).unpack(&tables)?;
    let metadata = Metadata {
        name: "ipadic".into(),
        flexible_csv: true,
        ..Metadata::default()
    };
    DictionaryBuilder::new(metadata).build_dictionary(&tables, &out.join("ipadic"))?;
    Ok(fs::remove_dir_all(tables)?)
}

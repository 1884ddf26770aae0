//! Imports the sample's enka, trains a trigram and writes with it: `cargo run --example library`.

use std::path::Path;

use kashi::corpus::Refresh;
use kashi::model::ngram;
use kashi::pipeline::import::import;
use kashi::pipeline::models::Loaded;
use kashi::pipeline::train::{Common, Kind, Request, train};
use kashi::source::files;
use kashi::store::Store;
use kashi::table::Format;
use kashi::text::{self, Analyser};

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let store = Store::create(&folder.path().join("enka.db"))?;
    let analyser = Analyser::new(text::Settings::default())?;
    let songs = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/sample/enka");
    let refresh = Refresh {
        source: "enka",
        from_recipe: false,
        prune: false,
    };
    import(
        &store,
        &analyser,
        &refresh,
        &songs,
        &files::Settings::default(),
    )?;

    let words = store.query("select word, tokens from top_words limit ?", [5])?;
    words.write(Format::Table, &mut std::io::stdout())?;

    let kind = Kind::Ngram(ngram::Settings::default());
    train(
        &store,
        &Request {
            common: Common::named("trigram"),
            kind,
        },
    )?;
    let lines = Loaded::open(&store, "trigram")?.lyricist().sample(4, 1)?;
    println!("\n{}", lines.join("\n"));
    Ok(())
}

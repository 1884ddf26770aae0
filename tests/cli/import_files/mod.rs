//! `kashi import` on the files that people have.

mod documents;
mod folders;
mod tables;
mod workbooks;

use std::io::Write;

use serde_json::Value;

use crate::workdir::Workdir;

const SONGS: &str = "
    select artist, title, year, text,
        (select group_concat(genre, '+') from song_genres where song_id = songs.song_id) as genres
    from songs join raw_songs using (song_id) order by artist, title, key";

/// Imports one file into a new database, and returns the folder and what was said.
fn import(name: &str, contents: impl AsRef<[u8]>, flags: &[&str]) -> (Workdir, String) {
    let workdir = Workdir::new();
    workdir.write(name, contents);
    let said = workdir.said(&[&["import", name], flags].concat());
    (workdir, said)
}

fn songs(workdir: &Workdir) -> Value {
    workdir.sql(SONGS).into()
}

fn column(workdir: &Workdir, name: &str) -> Value {
    workdir
        .column(&format!("select {name} from songs order by key"))
        .into()
}

#[track_caller]
fn refused(name: &str, contents: impl AsRef<[u8]>, expected: &[&str]) {
    let workdir = Workdir::new();
    workdir.write(name, contents);
    workdir.fails(&["import", name], expected);
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

fn shift_jis(text: &str) -> Vec<u8> {
    encoding_rs::SHIFT_JIS.encode(text).0.into()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

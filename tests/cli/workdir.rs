//! A scratch folder in which tests run the real binary.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Workdir(TempDir);

impl Workdir {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder whose database holds these genres of the sample.
    pub fn with_sample(genres: &[&str]) -> Self {
        let workdir = Self::new();
        for genre in genres {
            let folder = format!("{}/corpora/sample/{genre}", env!("CARGO_MANIFEST_DIR"));
            workdir.ok(&["import", &folder, "--genre", genre]);
        }
        workdir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command as a plain process, for tests that kill it or close its pipes.
    pub fn process(&self, args: &[&str]) -> Command {
        let mut process = Command::new(env!("CARGO_BIN_EXE_kashi"));
        process.args(args).current_dir(self.0.path());
        process
    }

    /// Runs a command on this input, whatever comes of it.
    pub fn output(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(stdin.as_ref()).unwrap();
        input.rewind().unwrap();
        self.process(args).stdin(input).output().unwrap()
    }

    /// Runs a command that must succeed on this input, and returns its stdout and stderr.
    pub fn piped(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> (String, String) {
        let output = self.output(args, stdin);
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{args:?} failed: {stderr}");
        (String::from_utf8(output.stdout).unwrap(), stderr)
    }

    /// The stdout of a command that must succeed.
    pub fn ok(&self, args: &[&str]) -> String {
        self.piped(args, "").0
    }

    /// The stderr of a command that must succeed.
    pub fn said(&self, args: &[&str]) -> String {
        self.piped(args, "").1
    }

    /// Runs a command that must fail without a panic, saying all of these things.
    pub fn fails(&self, args: &[&str], expected: &[&str]) {
        let output = self.output(args, "");
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{args:?} gave {}: {stderr}",
            output.status
        );
        for words in expected {
            assert!(
                stderr.contains(words),
                "{args:?} did not say {words:?}: {stderr}"
            );
        }
    }

    /// The rows that a command prints as a table.
    pub fn rows(&self, args: &[&str]) -> Vec<Value> {
        serde_json::from_str(&self.ok(&[args, &["--format", "json"]].concat())).unwrap()
    }

    pub fn sql(&self, query: &str) -> Vec<Value> {
        self.rows(&["sql", query])
    }

    /// The first column of a query's result.
    pub fn column(&self, query: &str) -> Vec<Value> {
        let first = |row: &Value| row.as_object().unwrap().values().next().unwrap().clone();
        self.sql(query).iter().map(first).collect()
    }

    /// The only value of a query's result.
    pub fn value(&self, query: &str) -> Value {
        let [value] = self.column(query).try_into().expect("one row");
        value
    }
}

//! `kashi completions`.

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, print_lines};

/// Print a script that completes kashi's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(kashi completions bash)
  kashi completions fish > ~/.config/fish/completions/kashi.fish")]
pub struct Command {
    /// The shell
    shell: clap_complete::Shell,
}

impl Command {
    pub fn run(self) -> Result<()> {
        // Straight to standard output, it would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "kashi", &mut script);
        print_lines([String::from_utf8(script)?])
    }
}

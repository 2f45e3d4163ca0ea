//! `fp64-lab completions`.

use anyhow::Result;
use clap_complete::Shell;

use super::{Status, grammar};
use crate::output;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:
  fp64-lab completions bash > ~/.local/share/bash-completion/completions/fp64-lab")]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut grammar(), env!("CARGO_BIN_NAME"), &mut script);
        output::print(&String::from_utf8(script)?)?;
        Ok(Status::AsExpected)
    }
}

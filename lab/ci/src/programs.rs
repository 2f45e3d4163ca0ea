//! Runs the user's own tools, such as git, whose complaints go straight to the log.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// What another program prints, if it succeeds.
pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run `{program}`"))?;
    if !output.status.success() {
        bail!("`{program}` failed ({})", output.status);
    }
    Ok(output.stdout)
}

//! Runs the ordinary commands of which a step is made.

use std::process::Command;

use anyhow::{Result, bail};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::notes::note;
use fp64_lab_report::command_line;

/// Where the commands that a step runs print their answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Log {
    /// Standard output.
    Output,
    /// Standard error, which leaves standard output to the step's own answer.
    Error,
}

/// Prints and runs another command of this program, and says whether all was as expected.
pub fn invoke(lab: &Lab, log: Log, name: &str, arguments: &[String]) -> Result<bool> {
    let words = || std::iter::once(name).chain(arguments.iter().map(String::as_str));
    note(format!("$ {}", command_line(words())));
    let mut command = Command::new(&lab.tools.lab);
    command.envs(lab.settings.fxc.iter().map(|dll| ("FP64_LAB_FXC", dll)));
    command.envs(lab.settings.dxc.iter().map(|dll| ("FP64_LAB_DXC", dll)));
    if log == Log::Error {
        command.stdout(std::io::stderr());
    }
    let status = command.args(words()).status()?;
    match status.code() {
        Some(0) => Ok(true),
        Some(1) => Ok(false),
        _ => bail!("`fp64-lab {name}` could not run ({status})"),
    }
}

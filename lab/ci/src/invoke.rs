//! Runs the ordinary commands of which a step is made.

use std::io::{self, Write};
use std::process::{Command, ExitStatus, Stdio};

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
    let mut command = announce(lab, name, arguments);
    if log == Log::Error {
        command.stdout(io::stderr());
    }
    is_as_expected(name, command.status()?)
}

/// The same, with what the command printed as its answer.
pub fn invoke_and_read(
    lab: &Lab,
    log: Log,
    name: &str,
    arguments: &[String],
) -> Result<(bool, String)> {
    let output = announce(lab, name, arguments).stderr(Stdio::inherit()).output()?;
    match log {
        Log::Output => io::stdout().write_all(&output.stdout)?,
        Log::Error => io::stderr().write_all(&output.stdout)?,
    }
    Ok((is_as_expected(name, output.status)?, String::from_utf8_lossy(&output.stdout).into_owned()))
}

fn announce(lab: &Lab, name: &str, arguments: &[String]) -> Command {
    let words = || std::iter::once(name).chain(arguments.iter().map(String::as_str));
    note(format!("$ {}", command_line(words())));
    let mut command = Command::new(&lab.tools.lab);
    command.envs(lab.settings.fxc.iter().map(|dll| ("FP64_LAB_FXC", dll)));
    command.envs(lab.settings.dxc.iter().map(|dll| ("FP64_LAB_DXC", dll)));
    command.args(words());
    command
}

fn is_as_expected(name: &str, status: ExitStatus) -> Result<bool> {
    match status.code() {
        Some(0) => Ok(true),
        Some(1) => Ok(false),
        _ => bail!("`fp64-lab {name}` could not run ({status})"),
    }
}

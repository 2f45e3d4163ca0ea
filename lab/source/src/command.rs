//! Reads a shader from what a program prints.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use fp64_lab_process::Scratch;

use crate::{Diagnostic, MAX_BYTES};

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A command that prints a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShaderCommand {
    /// The program and its arguments, split as a POSIX shell would. No shell runs it.
    pub line: String,
    /// Where it runs. An empty path is the current folder.
    pub folder: PathBuf,
}

impl ShaderCommand {
    /// What it prints. It must end with success within a minute.
    pub fn output(&self) -> Result<String, Diagnostic> {
        let failed =
            |why: String| Diagnostic::new(format!("`{}` gave no shader: {why}", self.line));
        let words = shlex::split(&self.line).unwrap_or_default();
        let Some((program, arguments)) = words.split_first() else {
            return Err(failed("the command is empty, or a quote in it is not closed".into()));
        };
        let folder = std::path::absolute(self.folder.join("."));
        let folder = folder.map_err(|error| failed(error.to_string()))?;
        // Systems differ in which folder they look in for a program with a relative path.
        let is_path = program.contains(std::path::is_separator);
        let mut command = Command::new(if is_path { folder.join(program) } else { program.into() });
        command.args(arguments).current_dir(folder);
        let printed = Scratch::new()
            .and_then(|scratch| scratch.run_within(&mut command, TIME_LIMIT, MAX_BYTES as u64))
            .map_err(|fault| failed(fault.to_string()))?;
        match String::from_utf8(printed) {
            Ok(text) if text.trim().is_empty() => Err(failed("it printed nothing".into())),
            Ok(text) => Ok(text),
            Err(error) => Err(failed(format!("its output is not UTF-8: {error}"))),
        }
    }
}

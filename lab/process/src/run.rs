//! Runs a program to its end under a time limit.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use fp64_lab_kernel::Fault;

use crate::Scratch;
use crate::child::{Child, program};

/// The user's limit is for kernels, and may be too short to load a compiler from a cold disk.
const BANNER_TIME_LIMIT: Duration = Duration::from_secs(60);

impl Scratch {
    /// Runs `command` with no input, and gives its standard output. It must end with success.
    pub fn run(&self, command: &mut Command, time_limit: Duration) -> Result<Vec<u8>, Fault> {
        self.run_within(command, time_limit, u64::MAX)
    }

    /// The same, but it is ended once it has printed more than `most_bytes`.
    pub fn run_within(
        &self,
        command: &mut Command,
        time_limit: Duration,
        most_bytes: u64,
    ) -> Result<Vec<u8>, Fault> {
        let mut stdout = tempfile::tempfile().map_err(Fault::failed)?;
        command.stdin(Stdio::null()).stdout(stdout.try_clone().map_err(Fault::failed)?);
        let mut child = Child::start(self, command)?;
        let check_size = || match stdout.metadata().map_err(Fault::failed)?.len() > most_bytes {
            true => Err(Fault::failed(format!("it printed past the limit of {most_bytes} bytes"))),
            false => Ok(()),
        };
        let status = child.wait(time_limit, check_size)?;
        check_size()?;
        if !status.success() {
            let stderr = child.first_words().map_err(Fault::failed)?;
            return Err(Fault::Exited {
                program: program(command),
                status: status.to_string(),
                stderr,
            });
        }
        let mut bytes = Vec::new();
        stdout.rewind().and_then(|()| stdout.read_to_end(&mut bytes)).map_err(Fault::failed)?;
        Ok(bytes)
    }
}

/// What a program prints for `--version`.
pub fn banner(program: &Path) -> Result<String, Fault> {
    let text = Scratch::new()?.run(Command::new(program).arg("--version"), BANNER_TIME_LIMIT)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

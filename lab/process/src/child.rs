//! One running program, and what it writes to standard error.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{self, Command, ExitStatus};
use std::time::{Duration, Instant};

use fp64_lab_kernel::Fault;

use crate::Scratch;

/// The longest pause between two looks at a running child.
const LONGEST_PAUSE: Duration = Duration::from_millis(10);
/// How much of a program's standard error a fault quotes.
const QUOTED_BYTES: u64 = 600;

/// A running program. Dropping it kills the program.
pub(crate) struct Child {
    process: process::Child,
    /// Unlike a pipe, a file never fills up, and need not wait for a grandchild to close it.
    stderr: File,
}

/// The file name of a command's program.
pub(crate) fn program(command: &Command) -> String {
    Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string()
}

impl Child {
    pub(crate) fn start(scratch: &Scratch, command: &mut Command) -> Result<Self, Fault> {
        let started = tempfile::tempfile().and_then(|stderr| {
            Ok(Self { process: scratch.spawn(command.stderr(stderr.try_clone()?))?, stderr })
        });
        started.map_err(|cause| Fault::NotStarted {
            program: program(command),
            cause: cause.to_string(),
        })
    }

    /// Waits for the program to end by itself, for as long as `check` passes.
    pub(crate) fn wait(
        &mut self,
        time_limit: Duration,
        check: impl Fn() -> Result<(), Fault>,
    ) -> Result<ExitStatus, Fault> {
        let start = Instant::now();
        loop {
            check()?;
            match self.process.try_wait().map_err(Fault::failed)? {
                Some(status) => return Ok(status),
                None if start.elapsed() >= time_limit => {
                    return Err(Fault::TimedOut(time_limit.as_secs()));
                }
                // Pausing for a share of the time so far adds little to a short run or a long one.
                None => std::thread::sleep(
                    (start.elapsed() / 32).clamp(LONGEST_PAUSE / 50, LONGEST_PAUSE),
                ),
            }
        }
    }

    pub(crate) fn kill(&mut self) -> io::Result<ExitStatus> {
        self.process.kill().and_then(|()| self.process.wait())
    }

    /// The start of standard error, where a compiler puts its first complaint.
    pub(crate) fn first_words(&self) -> io::Result<String> {
        self.stderr_from(0)
    }

    /// The end of standard error, where a crash leaves its reason.
    pub(crate) fn last_words(&self) -> io::Result<String> {
        self.stderr_from(self.stderr.metadata()?.len().saturating_sub(QUOTED_BYTES))
    }

    fn stderr_from(&self, start: u64) -> io::Result<String> {
        let (mut file, mut bytes) = (&self.stderr, Vec::new());
        file.seek(SeekFrom::Start(start))?;
        file.take(QUOTED_BYTES).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = self.kill();
    }
}

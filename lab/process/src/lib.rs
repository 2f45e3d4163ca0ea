//! Runs a program to its end under a time limit, so that a hang or a crash costs one answer.

mod scratch;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use fp64_lab_kernel::Fault;
pub use scratch::Scratch;

/// The longest pause between two looks at a running child.
const LONGEST_PAUSE: Duration = Duration::from_millis(10);
/// How much of a failed program's standard error its fault quotes.
const QUOTED_CHARACTERS: usize = 600;
/// The user's limit is for kernels, and may be too short to load a compiler from a cold disk.
const BANNER_TIME_LIMIT: Duration = Duration::from_secs(60);

impl Scratch {
    /// Runs `command` with no input, and gives its standard output. It must end with success.
    pub fn run(&self, command: &mut Command, time_limit: Duration) -> Result<Vec<u8>, Fault> {
        let output = self.output_within(command, time_limit);
        let name = Path::new(command.get_program()).file_name().unwrap_or_default().display();
        let Output { status, stdout, stderr } = output
            .map_err(|error| Fault::Failed(format!("cannot run {name}: {error}")))?
            .ok_or(Fault::TimedOut(time_limit.as_secs()))?;
        if status.success() {
            return Ok(stdout);
        }
        let said = String::from_utf8_lossy(&stderr);
        let message = format!("{name} failed ({status}) {said:.QUOTED_CHARACTERS$}");
        Err(Fault::Failed(message.split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    fn output_within(&self, command: &mut Command, limit: Duration) -> io::Result<Option<Output>> {
        // Unlike pipes, files never fill up, and need not wait for a grandchild to close them.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child = self.spawn(command)?;
        let Some(status) = wait(&mut child, limit)? else {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        };
        Ok(Some(Output { status, stdout: contents(stdout)?, stderr: contents(stderr)? }))
    }
}

/// What a program prints for `--version`.
pub fn banner(program: &Path) -> Result<String, Fault> {
    let scratch = Scratch::new().map_err(Fault::failed)?;
    let text = scratch.run(Command::new(program).arg("--version"), BANNER_TIME_LIMIT)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn wait(child: &mut Child, time_limit: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || start.elapsed() >= time_limit {
            return Ok(status);
        }
        // Pausing for a share of the time so far adds little to a short run or to a long one.
        std::thread::sleep((start.elapsed() / 32).clamp(LONGEST_PAUSE / 50, LONGEST_PAUSE));
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

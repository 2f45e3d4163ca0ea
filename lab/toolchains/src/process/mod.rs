//! Runs a program to its end under a time limit, so that a hang or a crash costs one answer.

mod cache_folder;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

pub use cache_folder::cache_folder;
use fp64_lab_kernel::Fault;

/// The longest pause between two looks at a running child.
const LONGEST_PAUSE: Duration = Duration::from_millis(10);
/// How much of a failed program's standard error its fault quotes.
const QUOTED_CHARACTERS: usize = 600;

/// Runs `command` with no input, and gives its status and all that it wrote.
///
/// At the time limit the child is killed, though not any children of its own. It stays in the
/// caller's process group, which Ctrl-C ends; on Linux it dies with the caller whatever the cause.
pub fn run(command: &mut Command, time_limit: Duration) -> Result<Output, Fault> {
    match output_within(command, time_limit) {
        Ok(output) => output.ok_or(Fault::TimedOut(time_limit.as_secs())),
        Err(error) => Err(Fault::Failed(format!("cannot run {}: {error}", name(command)))),
    }
}

/// Like [`run`], but gives standard output alone, and any status other than success is a fault.
pub fn check(command: &mut Command, time_limit: Duration) -> Result<Vec<u8>, Fault> {
    let Output { status, stdout, stderr } = run(command, time_limit)?;
    if status.success() {
        return Ok(stdout);
    }
    let said: String = String::from_utf8_lossy(&stderr).chars().take(QUOTED_CHARACTERS).collect();
    let message = format!("{} failed ({status}) {said}", name(command));
    Err(Fault::Failed(message.split_whitespace().collect::<Vec<_>>().join(" ")))
}

fn name(command: &Command) -> String {
    let program = command.get_program();
    Path::new(program).file_name().unwrap_or(program).to_string_lossy().into_owned()
}

fn output_within(command: &mut Command, time_limit: Duration) -> io::Result<Option<Output>> {
    // Unlike pipes, files never fill up, and need not wait for a grandchild to close them.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    #[cfg(target_os = "linux")]
    die_with_this_thread(command);
    let mut child = command.spawn()?;
    let Some(status) = wait(&mut child, time_limit)? else {
        child.kill()?;
        child.wait()?;
        return Ok(None);
    };
    Ok(Some(Output { status, stdout: contents(stdout)?, stderr: contents(stderr)? }))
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

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "only the child itself can ask for a parent-death signal")]
fn die_with_this_thread(command: &mut Command) {
    use std::os::unix::process::{CommandExt, parent_id};

    let parent = std::process::id();
    // SAFETY: between fork and exec the closure makes two system calls and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            // No signal comes from a parent that died before the request.
            if parent_id() == parent { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
        });
    }
}

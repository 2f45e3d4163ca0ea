//! Gives a user's shader to naga in a worker first, under a time limit and a memory cap.
//!
//! naga takes quadratic time in long functions and long modules, and expands constants in full, so
//! a few lines can ask for gigabytes.

use std::io::{self, Write};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use fp64_lab_kernel::Fault;
use fp64_lab_process::Scratch;
use fp64_lab_source::Diagnostic;
use fp64_lab_translate::{STACK_BYTES, Shader};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MEMORY_CAP_MIB: u64 = 512;
/// The worker watches its own memory, since macOS does not enforce `setrlimit` on it.
const WATCH_PERIOD: Duration = Duration::from_millis(10);
/// Tells the worker where the shader is.
const FILE_VARIABLE: &str = "FP64_LAB_SCREENED";
/// The worker's only output, if it has any.
const OVER_THE_CAP: &[u8] = b"over the cap";

/// Tries WGSL in this program's `worker screen`, which must call [`serve_screen`].
pub fn screen(wgsl: &str) -> Result<(), Diagnostic> {
    let attempt = || {
        let scratch = Scratch::new()?;
        let file = scratch.path().join("shader.wgsl");
        fs::write(&file, wgsl).map_err(Fault::failed)?;
        let mut command = Command::new(env::current_exe().map_err(Fault::failed)?);
        scratch.run(command.args(["worker", "screen"]).env(FILE_VARIABLE, &file), TIME_LIMIT)
    };
    Err(Diagnostic::new(match attempt() {
        Ok(output) if output == OVER_THE_CAP => format!(
            "naga passes the limit of {MEMORY_CAP_MIB} MiB in reading this shader; \
             keep large constants in a buffer"
        ),
        Err(Fault::TimedOut(seconds)) => format!(
            "naga passes the limit of {seconds} s in reading this shader; \
             split its longest functions, or leave out those that are not needed"
        ),
        Err(Fault::Exited { status, stderr, .. }) => {
            format!("naga crashed in reading this shader ({status}) {}", stderr.trim())
        }
        // An audit is as sound without a worker, so a machine that cannot start one goes on.
        Ok(_) | Err(_) => return Ok(()),
    }))
}

/// The worker's side of [`screen`]. The process must end when this returns.
pub fn serve_screen() -> io::Result<()> {
    let wgsl = fs::read_to_string(env::var_os(FILE_VARIABLE).unwrap_or_default())?;
    let (finish, finished) = mpsc::channel();
    // An error or a panic is the lab's to report, when it meets the same one.
    let parse = move || finish.send(Shader::parse(&wgsl).is_ok());
    thread::Builder::new().stack_size(STACK_BYTES).spawn(parse)?;
    while finished.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
        if resident_bytes() > Some(MEMORY_CAP_MIB << 20) {
            return io::stdout().write_all(OVER_THE_CAP);
        }
    }
    Ok(())
}

fn resident_bytes() -> Option<u64> {
    let (mut system, own) = (System::new(), sysinfo::get_current_pid().ok()?);
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    Some(system.process(own)?.memory())
}

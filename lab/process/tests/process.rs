//! Runs real children.

#![cfg(all(test, unix))]

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use fp64_lab_kernel::Fault;
use fp64_lab_process::Scratch;

const AMPLE: Duration = Duration::from_secs(120);

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn run(command: &mut Command, time_limit: Duration) -> Result<Vec<u8>, Fault> {
    Scratch::new().unwrap().run(command, time_limit)
}

#[test]
fn output_larger_than_a_pipe_comes_back() {
    assert_eq!(run(&mut shell("head -c 300000 /dev/zero"), AMPLE).unwrap().len(), 300_000);
}

#[test]
fn a_hang_times_out() {
    assert_eq!(run(&mut shell("sleep 600"), Duration::from_secs(1)), Err(Fault::TimedOut(1)));
}

#[test]
fn a_scratch_takes_its_folder_and_its_grandchildren_with_it_and_no_others() {
    let [(own, mut own_child), (other, mut other_child)] = [(); 2].map(|()| {
        let scratch = Scratch::new().unwrap();
        let mut command = shell("sleep 100000 & echo; wait");
        let mut child = scratch.spawn(command.stdout(Stdio::piped())).unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        (scratch, child)
    });
    let folder = own.path().to_owned();
    drop(own);
    // The pipe stays open for as long as `sleep` lives.
    assert_eq!(own_child.stdout.take().unwrap().read(&mut [0]).unwrap(), 0);
    assert!(!own_child.wait().unwrap().success() && !folder.exists());
    assert!(other_child.try_wait().unwrap().is_none() && other.path().exists());
}

#[test]
fn a_failure_names_the_program_and_quotes_it() {
    let failed = run(&mut shell("echo out of luck >&2; exit 3"), AMPLE).unwrap_err();
    assert_eq!(failed.to_string(), "sh failed (exit status: 3) out of luck");
    let missing = run(&mut Command::new("no-such-program"), AMPLE).unwrap_err();
    assert!(missing.to_string().starts_with("cannot run no-such-program"));
}

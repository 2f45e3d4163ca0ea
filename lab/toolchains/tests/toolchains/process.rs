//! Runs real children.

use std::process::Command;
use std::time::Duration;

use fp64_lab_kernel::Fault;
use fp64_lab_toolchains::process::{check, run};

const AMPLE: Duration = Duration::from_secs(120);

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

#[test]
fn output_larger_than_a_pipe_comes_back_with_the_status() {
    let output = run(&mut shell("head -c 300000 /dev/zero; echo no >&2; exit 3"), AMPLE).unwrap();
    assert_eq!((output.stdout.len(), output.status.code()), (300_000, Some(3)));
    assert_eq!(output.stderr, b"no\n");
}

#[test]
fn a_hang_times_out() {
    assert_eq!(
        check(&mut shell("exec sleep 600"), Duration::from_secs(1)),
        Err(Fault::TimedOut(1))
    );
}

#[test]
fn a_failure_names_the_program_and_quotes_it() {
    let failed = check(&mut shell("echo out of luck >&2; exit 3"), AMPLE).unwrap_err();
    assert_eq!(failed.to_string(), "sh failed (exit status: 3) out of luck");
    let missing = check(&mut Command::new("no-such-program"), AMPLE).unwrap_err();
    assert!(missing.to_string().starts_with("cannot run no-such-program"));
}

//! Runs real children.

#![cfg(test)]
#![cfg(unix)]

use std::fs::{self, File};
use std::io::{self, BufRead, Read};
use std::num::NonZeroUsize;
use std::process::Command;
use std::time::Duration;

use fp64_lab_kernel::Fault;
use fp64_lab_process::{Pool, Scratch, Service};

const AMPLE: Duration = Duration::from_secs(120);

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn run(command: &mut Command, time_limit: Duration) -> Result<Vec<u8>, Fault> {
    Scratch::new().unwrap().run(command, time_limit)
}

/// A service whose messages are lines.
fn serve(scratch: Scratch, command: Command) -> Result<Service<String>, Fault> {
    Service::start(scratch, command, |output| {
        output.lines().next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
    })
}

fn service(script: &str) -> Result<Service<String>, Fault> {
    serve(Scratch::new()?, shell(script))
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
fn a_service_takes_its_folder_and_its_grandchildren_with_it_and_no_others() {
    let [(own, folder, mut pipe), (mut other, others_folder, _)] = [(); 2].map(|()| {
        let scratch = Scratch::new().unwrap();
        let folder = scratch.path().to_owned();
        let mut command = shell("mkfifo pipe; echo; sleep 100000 > pipe & cat");
        command.current_dir(&folder);
        let mut service = serve(scratch, command).unwrap();
        service.receive(AMPLE, |_| true).unwrap();
        let pipe = File::open(folder.join("pipe")).unwrap();
        (service, folder, pipe)
    });
    drop(own);
    // The pipe stays open for as long as `sleep` lives.
    assert_eq!(pipe.read(&mut [0]).unwrap(), 0);
    assert!(!folder.exists() && others_folder.exists());
    assert_eq!(other.ask(b"alive\n".into(), AMPLE).unwrap(), "alive");
}

#[test]
fn a_service_that_never_reads_times_out_on_a_request_larger_than_a_pipe() {
    let answer = service("sleep 600").unwrap().ask(vec![0; 300_000], Duration::from_secs(1));
    assert_eq!(answer, Err(Fault::TimedOut(1)));
}

#[test]
fn a_service_that_ends_leaves_its_last_words() {
    let mut service = service("seq 1000 >&2; echo gave up >&2; echo noise").unwrap();
    let answer = service.receive(AMPLE, |line| line != "noise");
    let Err(Fault::Crashed { stderr, .. }) = answer else { panic!("{answer:?}") };
    assert!(stderr.ends_with("1000\ngave up\n") && stderr.len() == 600, "{stderr}");
}

#[test]
fn a_pool_keeps_a_member_until_it_fails() {
    let pool = Pool::new(NonZeroUsize::MIN);
    let start = || service("while read word && [ $word = id ]; do echo $$; done");
    let ask = |line: &str| pool.lend(start, |member| member.ask(line.into(), AMPLE));
    let first = ask("id\n").unwrap();
    assert_eq!(ask("id\n").unwrap(), first);
    ask("end\n").unwrap_err();
    assert_ne!(ask("id\n").unwrap(), first);
}

#[test]
fn no_more_members_live_at_once_than_a_pool_holds_even_as_they_die() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let start = || {
        let mut command = shell(r#"echo + >> "$0"; sleep 0.05; echo - >> "$0""#);
        command.arg(&log);
        serve(Scratch::new()?, command)
    };
    let pool = Pool::new(NonZeroUsize::new(2).unwrap());
    std::thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| pool.lend(start, |member| member.ask(vec![], AMPLE)).unwrap_err());
        }
    });
    let log = fs::read_to_string(log).unwrap();
    let living = log.lines().scan(0, |living, line| {
        *living += if line == "+" { 1 } else { -1 };
        Some(*living)
    });
    assert_eq!(log.lines().count(), 24);
    assert!(living.max() <= Some(2), "{log}");
}

#[test]
fn a_failure_names_the_program_and_quotes_it() {
    let failed = run(&mut shell("echo out of luck >&2; exit 3"), AMPLE).unwrap_err();
    assert_eq!(failed.to_string(), "sh failed (exit status: 3) out of luck");
    let missing = run(&mut Command::new("no-such-program"), AMPLE).unwrap_err();
    assert!(missing.to_string().starts_with("cannot run no-such-program"));
}

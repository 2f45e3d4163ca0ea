//! Wall-clock medians, and the lines that show them.

use std::process::{Command, Stdio};
use std::time::Instant;

/// The median of `runs` timings, in milliseconds.
pub fn median(runs: usize, mut work: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..runs).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

/// Runs a command that must reach a verdict, whichever that is.
pub fn finish(command: &mut Command) {
    let output = command.stdout(Stdio::null()).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?}: {errors}");
}

/// Runs a peer, which must succeed.
pub fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
}

/// The milliseconds of processor time that a command and the children that it waits for take.
pub fn processor_time(command: &Command) -> f64 {
    let mut timed = Command::new("bash");
    timed.args(["-c", "TIMEFORMAT='%U %S'; time \"$@\" >/dev/null 2>&1", "bash"]);
    timed.arg(command.get_program()).args(command.get_args());
    let output = timed.current_dir(command.get_current_dir().unwrap()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    let seconds = String::from_utf8(output.stderr).unwrap();
    seconds.split_whitespace().map(|part| part.parse::<f64>().unwrap() * 1e3).sum()
}

pub fn compare(work: &str, ours: f64, peer: f64) {
    println!("{work:<58} {ours:>9.1} ms   peer {peer:>9.1} ms   {:>6.2}x", peer / ours);
}

pub fn show(work: &str, ours: f64) {
    println!("{work:<58} {ours:>9.1} ms");
}

//! The table of runners, and the workers.

#![cfg(test)]

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use fp64_lab_runners::{Allowance, RunnerName, Tools, WorkerCommand, Workers};
use strum::VariantArray;

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn workers_follow_cores_until_memory_is_short() {
    let workers = |cores, free_megabytes: Option<u64>| {
        let free = free_megabytes.map(|megabytes| megabytes << 20);
        Allowance::within(MINUTE, NonZeroUsize::new(cores).unwrap(), free).workers.get()
    };
    assert_eq!(workers(2, Some(128_000)), 2);
    assert_eq!(workers(16, Some(128_000)), 16);
    assert_eq!(workers(16, Some(2_100)), 4);
    assert_eq!(workers(16, Some(0)), 1);
    assert_eq!(workers(16, None), 16);
}

/// A variant that is renamed, but not in its row, would silently lose its check.
#[test]
fn every_exact_variant_in_a_row_is_one_that_its_runner_has() {
    let tools = Tools::built_in(Path::new("unused"), Allowance::new(MINUTE));
    let mut held = Vec::new();
    for name in RunnerName::VARIANTS.iter().filter(|name| !name.row().exact_variants.is_empty()) {
        let runners = name.discover(&tools).unwrap();
        let exact = runners.iter().filter(|runner| runner.must_match_strict());
        assert_eq!(exact.clone().count(), name.row().exact_variants.len(), "{name}");
        held.extend(exact.map(|runner| runner.target().id()));
    }
    assert_eq!(held, ["msl-llvm:safe-unfused", "hlsl-glslang:fused", "glsl-glslang:desktop"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_runner_of_another_system_is_missing_with_its_remedy() {
    let tools = Tools::built_in(Path::new("unused"), Allowance::new(MINUTE));
    let missing = RunnerName::Metal.discover(&tools).err().unwrap();
    assert_eq!([missing.reason, missing.remedy], ["it runs only on macos", "run on a Mac"]);
}

#[cfg(unix)]
#[test]
fn a_worker_that_prints_garbage_gives_a_fault_and_no_answer() {
    let ask = |script: &str| {
        let command =
            WorkerCommand { program: "sh".into(), arguments: vec!["-c".into(), script.into()] };
        Workers::<u8, Vec<u32>>::new(command, Allowance::new(Duration::from_secs(20))).ask(&0)
    };
    let garbage = ask("echo 1 2 3; echo the driver gave up >&2").unwrap_err().to_string();
    assert!(garbage.contains("the driver gave up"), "{garbage}");
    assert!(
        ask(r"printf '\377\144\376\000\011\000\000\000\005\001'").is_err(),
        "a frame that is cut short"
    );
    assert_eq!(
        ask(r"printf 'noise\377\144\376\000\002\000\000\000\001\007'; sleep 1"),
        Ok(vec![7])
    );
}

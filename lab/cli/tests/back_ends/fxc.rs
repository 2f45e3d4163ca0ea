//! The `fxc` runner. `.ci/test` runs the ignored tests where `FP64_LAB_FXC` is set.

use crate::agreement::*;
use crate::support::{Project, rows};

#[test]
fn a_wrong_path_is_named_with_the_remedy() {
    let ran = Project::empty().expect(2, "eval 'a + b' a=1 b=2 --runner fxc --fxc absent.dll");
    ran.says("there is no file absent.dll").says("d3dcompiler_47.dll");
}

#[test]
#[ignore = "needs FXC"]
fn wgpus_flags_delete_an_unguarded_error_term_and_dawns_keep_it() {
    assert_only_dawns_flags_keep_an_unguarded_error_term("fxc");
}

pub fn assert_only_dawns_flags_keep_an_unguarded_error_term(runner: &str) {
    let flavors = "--flavor naive --flavor integer --flavor fenced";
    let answer =
        Project::empty().json(0, &format!("eval 'a + b' a=1e8 b=0.5 --runner {runner} {flavors}"));
    for variant in ["wgpu-fused", "wgpu-unfused", "dawn-fused", "dawn-unfused"] {
        let value = |flavor| {
            &rows(&answer["results"], &[("flavor", flavor), ("variant", variant)])[0]["value"]
        };
        assert_eq!(value("naive"), if variant.starts_with("wgpu") { 1e8 } else { 1e8 + 0.5 });
        assert_eq!([value("integer"), value("fenced")], [1e8 + 0.5; 2]);
    }
}

#[test]
#[ignore = "needs FXC"]
fn plain_code_gives_stricts_bits() {
    assert_integers_like_strict("fxc");
    assert_floats_like_strict("fxc:dawn");
    assert_resources_arrive("fxc");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs FXC"]
fn no_wine_process_outlives_a_lab_that_is_killed() {
    use std::process::Stdio;
    use std::time::{Duration, Instant};

    use crate::harness::TIME_LIMIT;

    let project = Project::empty();
    let prefix = format!("WINEPREFIX={}", project.path("cache").display());
    let wait_for = |count: &dyn Fn(usize) -> bool| {
        let in_prefix = |process: &std::fs::DirEntry| {
            let environment = std::fs::read(process.path().join("environ")).unwrap_or_default();
            String::from_utf8_lossy(&environment).contains(&prefix)
        };
        let start = Instant::now();
        while !count(std::fs::read_dir("/proc").unwrap().flatten().filter(in_prefix).count()) {
            assert!(start.elapsed() < TIME_LIMIT, "Wine did not start, or did not end");
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    let mut command = project.command("probe --runner fxc --flavor integer");
    command
        .env("FP64_LAB_CACHE", project.path("cache"))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut lab = command.spawn().unwrap();
    wait_for(&|processes| processes >= 2);
    lab.kill().and_then(|()| lab.wait()).unwrap();
    wait_for(&|processes| processes == 0);
}

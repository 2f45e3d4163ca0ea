use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{Project, Ran, rows};

const PROBE: &str =
    "probe --runner vulkan:llvmpipe-compute --flavor integer --probe sweep --format json";

fn children(parent: &Child) -> Vec<String> {
    let threads = std::fs::read_dir(format!("/proc/{}/task", parent.id())).unwrap();
    let lists = threads
        .filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("children")).ok());
    lists.collect::<String>().split_whitespace().map(str::to_owned).collect()
}

/// Starts a run, and waits for a worker that has opened its device.
fn start(project: &Project, arguments: &str) -> (Child, String) {
    let lab =
        project.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let has_compiled = |worker: &String| {
        // Executable memory that no file backs is the driver's generated code.
        let maps = std::fs::read_to_string(format!("/proc/{worker}/maps")).unwrap_or_default();
        maps.lines().any(|line| line.contains(" r-xp ") && line.split_whitespace().count() == 5)
    };
    let found = (0..60_000).find_map(|_| {
        std::thread::sleep(Duration::from_millis(1));
        children(&lab).into_iter().find(has_compiled)
    });
    (lab, found.unwrap())
}

fn signal(name: &str, process: &str) {
    let kill = format!("kill -{name} {process}");
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn a_driver_that_crashes_or_hangs_costs_one_kernel() {
    for (fault, cause) in [("ABRT", "failed"), ("STOP", "timed-out")] {
        let project = Project::empty();
        let (lab, worker) = start(&project, &format!("{PROBE} --time-limit 8"));
        signal(fault, &worker);
        let ran = Ran::from(lab.wait_with_output().unwrap());
        assert_eq!(ran.status, 1, "{}", ran.err);
        let results: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
        let expr = |cell: &&serde_json::Value| {
            let probe = rows(&results["probes"], &[("name", cell["probe"].as_str().unwrap())])[0];
            (&probe["ops"], &probe["promoted"])
        };
        let lost = rows(&results["cells"], &[("verdict", "error"), ("cause", cause)]);
        assert!(lost.iter().all(|cell| expr(cell) == expr(&lost[0])), "{lost:?}");
        let passed = rows(&results["cells"], &[("verdict", "pass")]);
        let ran =
            results["cells"].as_array().unwrap().iter().filter(|cell| cell["verdict"] != "skipped");
        assert_eq!(passed.len() + lost.len(), ran.count());
    }
}

#[test]
fn accept_does_not_record_a_worker_that_stalls_once() {
    let project = Project::empty();
    // A driver that gives statistics has a worker too, which is not the one to stop.
    let accept = PROBE.replacen("probe", "accept", 1) + " --time-limit 8 --statistics none";
    let (lab, worker) = start(&project, &accept);
    signal("STOP", &worker);
    let ran = Ran::from(lab.wait_with_output().unwrap());
    assert_eq!(ran.says("trying it again").status, 0, "{}", ran.err);
    let answer: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let records = project.read(answer["written"][0].as_str().unwrap());
    assert!(records.contains("\"pass\"") && !records.contains("\"error\""), "{records}");
}

#[test]
fn no_worker_outlives_the_lab() {
    let project = Project::empty();
    let (mut lab, worker) = start(&project, PROBE);
    lab.kill().unwrap();
    lab.wait().unwrap();
    let has_ended = |_| {
        std::thread::sleep(Duration::from_millis(10));
        std::fs::read_to_string(format!("/proc/{worker}/status"))
            .map_or(true, |s| s.contains("zombie"))
    };
    assert!((0..3000).any(has_ended));
}

#[test]
fn an_interrupted_run_leaves_no_verdict_and_the_last_results_whole() {
    let project = Project::empty();
    project.expect(0, "run --runner strict --flavor f32 --probe add");
    let before = project.read("fp64-lab-out/results.json");
    let (lab, _) = start(&project, "run --runner vulkan:llvmpipe-compute --flavor integer");
    signal("TERM", &lab.id().to_string());
    assert!(!lab.wait_with_output().unwrap().status.success());
    assert_eq!(project.read("fp64-lab-out/results.json.old"), before);
    assert!(!project.path("fp64-lab-out/results.json").exists());
    assert!(!project.path("fp64-lab-out/summary.md").exists());
}

#[test]
fn a_full_disk_leaves_every_file_whole() {
    let project = Project::with_library();
    let commands = ["snapshot --accept", "accept --runner strict", "run --runner strict"];
    let files = ["snapshots/mine__msl.snap", "baseline/cells.toml", "fp64-lab-out/results.json"];
    commands.iter().for_each(|command| drop(project.expect(0, command)));
    let before = files.map(|file| project.read(file));
    project.edit("mine.wgsl", "keep(middle.lo + low.lo)", "middle.lo");
    for command in commands {
        // With the signal ignored, a write past the size limit fails as it does on a full disk.
        let limited = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {command} --no-cache");
        let mut shell = Command::new("sh");
        shell.args(["-c", &limited, env!("CARGO_BIN_EXE_fp64-lab")]).current_dir(project.path(""));
        let ran = Ran::from(shell.output().unwrap());
        assert_eq!(ran.says("too large").status, 2, "{command}");
    }
    let files = [files[0], files[1], "fp64-lab-out/results.json.old"];
    assert_eq!(files.map(|file| project.read(file)), before);
}

#[test]
fn accepts_at_once_lose_no_record() {
    let project = Project::empty();
    let flavors = ["naive", "classic", "fma", "hybrid", "integer", "fenced"];
    project.expect(0, "probe --runner strict --probe add --out out");
    let accept = |flavor| {
        project
            .command(&format!("accept out/results.json --flavor {flavor}"))
            .stdout(Stdio::null())
            .spawn()
    };
    for mut accept in flavors.map(|flavor| accept(flavor).unwrap()) {
        assert!(accept.wait().unwrap().success());
    }
    let baseline = project.read("baseline/cells.toml");
    assert!(
        flavors.iter().all(|flavor| baseline.contains(&format!("[flavors.{flavor}]"))),
        "{baseline}"
    );
}

#[test]
fn a_broken_configuration_leaves_no_earlier_verdict() {
    for command in ["run", "probe", "cost"] {
        let project = Project::empty();
        let command = format!("{command} --runner strict --flavor naive --probe add --out out");
        project.expect(0, &command);
        project.write("fp64-lab.toml", "[flavors");
        project.expect(2, &command);
        assert!(project.path("out/results.json.old").exists(), "{command}");
        for name in ["out/results.json", "out/summary.md", "out/report.html"] {
            assert!(!project.path(name).exists(), "{command}: {name}");
        }
    }
}

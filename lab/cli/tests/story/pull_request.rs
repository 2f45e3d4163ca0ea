use std::collections::BTreeMap;

use serde_json::Value;

use crate::github::{Hub, git};
use crate::support::{CONFIG, LIBRARY, Project, rows};

const GUARDED: &str = "let b_kept = keep(sum - a);";
const UNGUARDED: &str = "let b_kept = b;";

const JOBS: &str = r#"immune = true

[pull_request]
runners = ["strict", "vulkan:compute"]

[nightly.jobs.linux]
os = "ubuntu-24.04"
runners = ["strict", "vulkan:compute"]
shards = 2
"#;

fn cells(results: &Value) -> BTreeMap<String, &Value> {
    let id = |cell: &Value| format!("{} {} {}", cell["flavor"], cell["probe"], cell["target"]);
    results["cells"].as_array().unwrap().iter().map(|cell| (id(cell), &cell["digest"])).collect()
}

#[test]
fn a_regression_is_named_then_fixed_and_the_shards_of_that_night_merge() {
    let mut hub = Hub::after_init();
    hub.configure(JOBS);
    let green = hub.pull_request(0);
    let whole = green.json("fp64-lab-out/jobs/pull-request/results.json");
    rows(&whole["cells"], &[("flavor", "pairs"), ("probe", "add"), ("verdict", "pass")]);
    green.checkout.expect(0, "accept fp64-lab-out/jobs/pull-request/results.json");
    let records = [&green.checkout, &hub.repository].map(|at| at.path("fp64-lab/baseline"));
    std::fs::rename(&records[0], &records[1]).unwrap();

    // Its author even accepts the new code, so only the numbers can tell.
    hub.repository.edit("src/pairs.ts", GUARDED, UNGUARDED);
    hub.repository.expect(0, "snapshot --accept");
    let red = hub.pull_request(1);
    let summary = red.summary();
    assert!(summary.lines().next().unwrap().contains("regression"), "{summary}");
    assert!(summary.contains("pairs/add/strict"), "{summary}");
    let source = hub.repository.read("src/pairs.ts");
    let line = source.lines().position(|line| line.starts_with("fn plus")).unwrap() + 1;
    let annotation = red.ran.out.lines().find(|line| line.starts_with("::error")).unwrap();
    assert!(annotation.contains(&format!("file=src/pairs.ts,line={line}:")), "{annotation}");

    hub.repository.edit("src/pairs.ts", UNGUARDED, GUARDED);
    hub.repository.expect(0, "snapshot --accept");
    let fixed = hub.pull_request(0);
    assert!(!fixed.ran.out.contains("::error") && !fixed.summary().contains("pairs/add/"));

    let jobs = hub.measure();
    let ids: Vec<&str> = jobs.iter().map(|(id, _)| id.as_str()).collect();
    assert_eq!(ids, ["linux-1-of-2", "linux-2-of-2"]);
    let share = jobs[0].1.json("fp64-lab-out/jobs/linux-1-of-2/results.json");
    assert!(cells(&share).len() < cells(&whole).len());
    let night = hub.conclude(&jobs, "false", 0);
    assert_eq!(cells(&night.json("fp64-lab-out/night/main/results.json")), cells(&whole));
    assert!(night.checkout.path("fp64-lab-out/night/main/report.html").exists());

    hub.conclude(&jobs[..1], "false", 1).ran.says("job linux-2-of-2 left no results");
}

#[test]
fn changes_that_a_pull_request_has_accepted_are_still_shown_to_its_reviewer() {
    let hub = Hub::after_init();
    hub.configure("immune = true\n[pull_request]\nrunners = [\"strict\"]\n");
    let review = |old: &str, new: &str| {
        hub.repository.edit("src/pairs.ts", old, new);
        hub.repository.expect(0, "snapshot --accept");
        hub.repository.expect(0, "accept --runner strict --flavor pairs");
        let job = hub.pull_request(0);
        let written = job.checkout.read("fp64-lab-out/jobs/pull-request/summary.md");
        assert!(job.checkout.read(".git/summary").starts_with(&written));
        (job.summary(), job.ran.out)
    };
    let has = |summary: &str, parts: &[&str]| {
        parts.iter().for_each(|part| assert!(summary.contains(part), "no {part} in {summary}"));
    };

    let (first, _) = review(GUARDED, GUARDED);
    has(&first, &["4 of 4 snapshots unchanged", "Its baseline cannot be compared"]);

    let (renamed, log) = review("two_sum", "exact_sum");
    has(&renamed, &["## ✅", "| **renamed only** | unchanged |", "```diff", "exact_sum"]);
    assert!(!log.contains("::warning"), "{log}");

    let (dearer, _) = review("keep(a + b)", "keep(keep(b + a))");
    has(&dearer, &["## ⚠️", "**code changed, same results**", "(+", "`pairs/cost-add/"]);

    let (worse, log) = review(GUARDED, UNGUARDED);
    has(&worse, &["## ⚠️ fp64-lab: no regressions; accepts ", "**results changed**"]);
    has(worse.split_once("worse than the base").unwrap().1, &["`pairs/add/strict` fails"]);
    has(&log, &["::warning title=fp64-lab accepted regression", "file=src/pairs.ts"]);
}

#[test]
fn a_weakened_record_is_named_even_for_a_runner_that_the_review_lacks() {
    let project = Project::empty();
    git(&project, &["init", "--quiet"]);
    project.write("lab/mine.wgsl", LIBRARY);
    let config = format!("snapshots = \"../code\"\n{CONFIG}");
    project.write("lab/fp64-lab.toml", &config);
    let lab = |status, command: &str| {
        project.expect(status, &format!("{command} --config lab/fp64-lab.toml"))
    };
    let commit = || {
        git(&project, &["add", "--all"]);
        git(&project, &["commit", "--quiet", "--message", "Change"]);
    };
    let against_head = || {
        lab(0, "report out/results.json --base HEAD");
        project.read("out/summary.md")
    };
    lab(0, "snapshot --accept");
    lab(0, "accept --runner strict --runner fast-math --flavor mine --probe add");
    lab(0, "run --runner strict --probe add --backend msl --out out");
    commit();
    let same = against_head();
    assert!(same.starts_with("## ✅") && same.contains("1 of 1 snapshot unchanged"), "{same}");
    assert!(!same.contains("removed"), "{same}");

    let files = std::fs::read_dir(project.path("lab/baseline")).unwrap();
    let mut names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let name = names.find(|name| name.starts_with("fast-math")).unwrap();
    let record = format!("lab/baseline/{name}");
    let failure = "cells = [{ probe = 'add', verdict = 'fail', on = ['fast-math'] },";
    project.edit("lab/baseline/cells.toml", "cells = [", failure);
    assert!(against_head().contains("is recorded as worse for add"));

    // A pull request must be able to repair its base.
    project.write(&record, "damaged");
    commit();
    std::fs::remove_file(project.path(&record)).unwrap();
    assert!(against_head().contains("Its baseline cannot be compared"));
    lab(0, "report out/results.json --base HEAD^");
    assert!(project.read("out/summary.md").contains("is no longer recorded for add"));

    project.write("lab/fp64-lab.toml", &config.replace("flavors.mine", "flavors.ours"));
    lab(0, "snapshot --accept");
    lab(0, "run --runner strict --probe add --backend msl --out out");
    let moved = against_head();
    assert!(moved.contains("`ours/code/msl` is new") && moved.contains("no longer generated"));

    lab(2, "ci run pull-request --base nowhere").says("no commit `nowhere`");
    lab(2, "ci run ubuntu --base HEAD").says("drop `--base`");
    git(&project, &["check-ignore", "fp64-lab-out/jobs/pull-request/results.json"]);
}

#[test]
fn a_missing_runner_fails_the_review() {
    let hub = Hub::after_init();
    hub.configure("[pull_request]\nrunners = [\"strict\", \"dx12-fxc\"]\n");
    hub.pull_request(2).ran.says("runner `dx12-fxc` is missing");
}

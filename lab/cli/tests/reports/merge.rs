use serde_json::{Value, json};

use crate::support::{Project, rows};
use crate::{EXACT, MINE_ADD, PROBES, QUICK, SLOPPY, forge, read, recorded, row_mut};

const BOTH: &str = "merge 1/results.json 2/results.json -o merged.json";

fn run_shards(project: &Project, command: &str) {
    for index in [1, 2] {
        let arguments = format!("{command} --shard {index}/2 --out {index}");
        let ran = project.command(&arguments).output().unwrap();
        assert!(ran.status.code() < Some(2), "{}", String::from_utf8_lossy(&ran.stderr));
    }
}

fn sorted(list: &Value) -> Vec<String> {
    let mut rows: Vec<String> = list.as_array().unwrap().iter().map(Value::to_string).collect();
    rows.sort();
    rows
}

#[test]
fn shards_merge_to_what_one_run_finds_even_away_from_the_baseline() {
    let project = recorded();
    project.edit("mine.wgsl", EXACT, SLOPPY);
    let run = format!("run {QUICK} --probe add-promoted");
    let whole = project.json(1, &run);
    run_shards(&project, &run);
    std::fs::remove_dir_all(project.path("baseline")).unwrap();
    project.expect(1, BOTH).says("mine/add/strict: fails");
    let merged = read(&project, "merged.json");
    for list in ["cells", "code", "costs", "findings", "targets", "flavors", "probes"] {
        assert_eq!(sorted(&merged[list]), sorted(&whole[list]), "{list}");
    }
    assert_eq!(merged["recorded"], whole["recorded"]);
}

#[test]
fn a_missing_shard_or_runner_fails_the_merge_and_its_reports() {
    let project = recorded();
    run_shards(&project, &format!("run {QUICK}"));
    project.expect(0, &format!("{BOTH} --require strict"));
    project.expect(1, &format!("{BOTH} --require metal")).says("runner metal: is required");
    project.expect(2, &format!("{BOTH} --require mettle")).says("did you mean");

    let twice = "merge 1/results.json 1/results.json -o merged.json";
    project.expect(1, twice).says("shard 2/2: is missing for strict");
    project.expect(0, "report merged.json");
    assert!(project.read("summary.md").starts_with("## ❌"));

    // Another machine's second shard does not stand in for this one's.
    forge(&project, "2/results.json", "other.json", |r| r["targets"][0]["driver"] = json!("v2"));
    project
        .expect(1, "merge 1/results.json other.json -o merged.json")
        .says("shard 2/2: is missing");
}

#[test]
fn nightly_requires_the_runners_of_every_job() {
    let project = recorded();
    let merge = "merge good/results.json -o night.json --nightly";
    project.expect(1, merge).says("runner metal: is required").says("runner dx12-fxc: is required");

    let add_job = |name: &str, runner: &str| {
        let job = format!("[nightly.jobs.{name}]\nos = \"any\"\nrunners = [\"{runner}\"]\n");
        project.write("fp64-lab.toml", &(project.read("fp64-lab.toml") + &job));
    };
    add_job("linux", "strict");
    project.expect(0, merge);
    add_job("mesa", "vulkan:compute");
    project.expect(1, merge).says("runner vulkan:compute: is required");
}

#[test]
fn files_from_different_sources_or_probes_are_refused() {
    let project = recorded();
    for (list, what) in [("flavors", "flavor `"), ("probes", "probe `")] {
        forge(&project, "good/results.json", "other.json", |r| r[list][0]["digest"] = json!("0"));
        let ran = project.expect(2, "merge good/results.json other.json -o merged.json");
        ran.says("good/results.json and other.json come from different versions").says(what);
    }
    assert!(!project.path("merged.json").exists());
}

#[test]
fn one_cell_twice_must_have_the_same_bits() {
    let project = recorded();
    let merge = "merge good/results.json mac.json -o merged.json";
    forge(&project, "good/results.json", "mac.json", |_| ());
    let merged = project.json(0, merge);
    assert_eq!(merged["cells"], read(&project, "mac.json")["cells"]);

    forge(&project, "good/results.json", "mac.json", |results| {
        row_mut(&mut results["cells"], MINE_ADD)["digest"] = json!("0123");
    });
    project.expect(1, merge).says("mine/add/strict: is not the same in good/results.json and mac");
}

#[test]
fn one_runner_on_two_drivers_stays_two() {
    let project = recorded();
    project.edit("mine.wgsl", EXACT, SLOPPY);
    project.expect(1, &format!("probe {PROBES} --out bad"));
    let digest = row_mut(&mut read(&project, "good/results.json")["flavors"], &[("name", "mine")])
        ["digest"]
        .clone();
    forge(&project, "good/results.json", "a.json", |r| {
        r["targets"][0]["driver"] = json!("Mesa 22")
    });
    forge(&project, "bad/results.json", "b.json", |results| {
        results["targets"][0]["driver"] = json!("Mesa 26");
        row_mut(&mut results["flavors"], &[("name", "mine")])["digest"] = digest;
    });
    let ran = project.expect(1, "merge a.json b.json -o merged.json");
    ran.says("mine/add/strict@mesa-26: fails").says("--runner=strict\n");
    let merged = read(&project, "merged.json");
    let on_old = rows(&merged["cells"], &[("flavor", "mine"), ("target", "strict@mesa-22")]);
    assert!(on_old.iter().all(|cell| cell["verdict"] == "pass"));

    // Whatever their order, each is compared with its own past.
    project.expect(1, "merge b.json a.json -o swapped.json");
    project.expect(0, "diff merged.json swapped.json").says("no differences");
}

#[test]
fn a_canary_that_stops_collapsing_is_seen_across_shards() {
    let project = Project::with_library();
    let probe = "--runner strict --probe add --probe add-promoted --flavor mine";
    project.edit("fp64-lab.toml", "immune = true", "canary = true");
    project.edit("mine.wgsl", "keep(b - b_kept)", "0.0");
    project.expect(0, &format!("accept {probe}"));
    project.edit("mine.wgsl", "+ 0.0", "+ keep(b - b_kept)");
    run_shards(&project, &format!("probe {probe}"));
    for shard in ["1/results.json", "2/results.json"] {
        assert_eq!(read(&project, shard)["findings"][0]["severity"], "improvement");
    }
    project.expect(1, BOTH).says("the canary no longer collapses");
    std::fs::remove_dir_all(project.path("baseline")).unwrap();
    project.expect(1, BOTH).says("merge where the configuration is");
}

#[test]
fn shards_in_which_only_the_controls_ran_are_no_pass() {
    let project = Project::with_library();
    project.edit("fp64-lab.toml", "immune = true", "runners = ['fast-math']");
    let probe = "probe --probe add --probe add-promoted";
    project.expect(2, &format!("{probe} --runner strict")).says("no probe ran");
    run_shards(&project, &format!("{probe} --runner strict"));
    project.expect(1, BOTH).says("mine: was not tested");
    project.expect(1, "merge merged.json -o again.json");

    project.expect(0, &format!("{probe} --runner fast-math --out elsewhere"));
    let whole = project.json(0, "merge merged.json elsewhere/results.json -o night.json");
    assert!(whole["findings"].as_array().unwrap().iter().all(|one| one["subject"] != "mine"));
}

//! FXC is asked whenever it is there, and a baseline holds with it and without it.

use serde_json::{Value, json};

use crate::row;
use crate::support::{CONFIG, Project, repository};

const COST: &str = "cost --backend hlsl --statistics none";

fn with_budget(budget: &str) -> Project {
    let project = Project::with_library();
    project.write("fp64-lab.toml", &format!("{CONFIG}\n[budget]\n{budget}\n"));
    project
}

/// Accepts the costs as a machine would on which FXC gave them `verdict`.
fn accept_as_measured(project: &Project, verdict: &str) {
    project.command(&format!("{COST} --predict --out out")).output().unwrap();
    let mut results: Value = serde_json::from_str(&project.read("out/results.json")).unwrap();
    let cell = &mut results["costs"][0];
    cell["predicted_verdict"] = cell["verdict"].take();
    cell["verdict"] = json!(verdict);
    cell["measured"] = json!({ "outcome": "compiled", "seconds": 1e-7, "instructions": 9 });
    project.write("measured.json", &results.to_string());
    project.expect(0, "accept measured.json");
}

#[test]
fn a_baseline_that_fxc_made_holds_without_it() {
    // The prediction is over this budget, and FXC was within it.
    let project = with_budget("max_fxc_seconds = 1e-6");
    project.expect(1, &format!("{COST} --predict"));
    accept_as_measured(&project, "ok");
    project.expect(0, &format!("{COST} --predict")).says("known failures: 1");

    // FXC's verdict is kept by an `accept` without it, until the code changes.
    let accept = |status| {
        project.expect(status, &format!("{COST} --predict --out out"));
        project.expect(0, "accept out/results.json");
        project.read("baseline/costs.toml")
    };
    assert!(accept(0).contains("over_budget = false"));
    project.edit("mine.wgsl", "keep(middle.lo + low.lo)", "keep(keep(middle.lo + low.lo))");
    assert!(!accept(1).contains("over_budget = false"));
}

#[test]
fn fxcs_pass_does_not_excuse_a_budget_that_is_lowered_later() {
    let project = with_budget("max_fxc_seconds = 5");
    accept_as_measured(&project, "ok");
    project.edit("fp64-lab.toml", "max_fxc_seconds = 5", "max_fxc_seconds = 1e-6");
    project.expect(1, &format!("{COST} --predict"));
}

#[test]
fn accept_does_not_claim_to_excuse_what_fxc_refused() {
    let project = with_budget("max_fxc_seconds = 5");
    project.expect(0, &format!("{COST} --predict --out out"));
    let mut results: Value = serde_json::from_str(&project.read("out/results.json")).unwrap();
    let cell = &mut results["costs"][0];
    cell["verdict"] = json!("over-budget");
    cell["measured"] = json!({ "outcome": "refused", "compiler": "FXC", "reason": "X3511" });
    project.write("refused.json", &results.to_string());
    let said = project.expect(0, "accept refused.json");
    assert!(!said.says("Not excused, since FXC refuses it").out.contains("About to excuse"));
}

#[test]
fn a_merge_keeps_the_measured_row() {
    let project = with_budget("max_fxc_seconds = 5");
    accept_as_measured(&project, "slow");
    project.expect(0, "merge out/results.json measured.json -o all.json");
    let merged: Value = serde_json::from_str(&project.read("all.json")).unwrap();
    assert_eq!(merged["costs"][0]["verdict"], "slow");
}

#[test]
fn an_fxc_that_does_not_work_is_never_passed_over_in_silence() {
    let project = Project::with_library();
    project.expect(2, &format!("{COST} --fxc absent.dll")).says("absent.dll").says("--predict");
    project.expect(0, &format!("{COST} --fxc absent.dll --predict")).says("~ is predicted");
    let run = "run --backend hlsl --runner strict --probe add --statistics none --fxc absent.dll";
    project.expect(0, "snapshot --accept --backend hlsl");
    project.expect(0, run).says("missing: FXC: there is no file absent.dll");
}

#[test]
#[ignore = "needs FXC"]
fn fxc_is_stopped_at_the_budget_and_asked_again_only_for_a_larger_one() {
    let project = Project::empty();
    let blur = repository().join("lab/cli/tests/compile_cost/mispredicted/streak-blur.wgsl");
    project.write("blur.wgsl", &std::fs::read_to_string(blur).unwrap());
    let ask = |budget: f64| {
        project.write("fp64-lab.toml", &format!("[budget]\nmax_fxc_seconds = {budget}\n"));
        let mut command = project.command(&format!("{COST} blur.wgsl --format json"));
        command.env("FP64_LAB_NO_CACHE", "false").env("FP64_LAB_CACHE", project.path("cache"));
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
        let measured = &row(&answer, "streak_blur", "hlsl")["measured"];
        assert!(measured["outcome"] == "stopped" && measured["seconds"].as_f64() >= Some(budget));
        String::from_utf8_lossy(&output.stderr).contains("came from the cache")
    };
    assert_eq!([0.4, 0.4, 0.2, 1.0].map(ask), [false, true, true, false]);
}

#[test]
#[ignore = "needs FXC"]
fn a_measurement_is_held_to_fxcs_record_or_else_to_the_predicted_one() {
    let project = with_budget("max_fxc_seconds = 1e-6");
    project.expect(1, &format!("{COST} --predict --out out"));
    project.expect(0, "accept out/results.json");
    project.expect(0, COST).says("measured with FXC");
    accept_as_measured(&project, "ok");
    project.expect(1, COST);
}

#[test]
#[ignore = "needs FXC"]
fn run_asks_about_flavors_and_shaders() {
    let project = Project::with_library();
    let shader = "[shaders.scene]\nsource = 'scene.wgsl'\ncheck = false\n";
    project.write("fp64-lab.toml", &[CONFIG, shader].concat());
    project.write("scene.wgsl", include_str!("scene.wgsl"));
    project.expect(0, "snapshot --accept --backend hlsl");
    let results = project.json(0, "run --backend hlsl --runner strict --probe add");
    let costs = results["costs"].as_array().unwrap();
    assert_eq!(costs.len(), 4);
    assert!(costs.iter().all(|cell| cell["measured"]["outcome"] == "compiled"), "{costs:?}");
}

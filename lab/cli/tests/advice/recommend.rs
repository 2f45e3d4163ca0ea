//! `recommend`, and the data that it exports.

use std::process::Command;

use fp64_lab_advice::{Candidate, Knowledge, Observations, Query, Stack};
use fp64_lab_results::{Evidence, Target, Verdict};
use serde_json::{Value, json};

use crate::guarded_and_not;
use crate::support::{Project, Ran, repository, rows};

const HEADLINES: &str = "--flavor naive --flavor fenced --flavor integer";
const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 26_0 like Mac OS X) AppleWebKit/605.1.15 \
    Version/26.0 Mobile/15E148 Safari/604.1";
const WINDOWS: &str =
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36";
const ANGLE: &str = "ANGLE (NVIDIA, GeForce 1, OpenGL 4.5)";

#[test]
fn with_no_evidence_the_answer_is_proved_and_on_apple_it_is_integer() {
    let project = Project::empty();
    let answer = project.json(0, "recommend");
    assert_eq!((&answer["flavor"], &answer["strength"]), (&json!("fenced"), &json!("proof")));
    rows(&answer["evidence"], &[("source", "audit")]);
    let ran = project.expect(0, &format!("recommend {HEADLINES} --user-agent '{IPHONE}'"));
    ran.says("Use integer").says("only published on-device pass is for integer arithmetic");
    project.expect(1, "recommend --flavor naive").says("None of these");
    project.expect(2, "recommend --stack dwan").says("dawn");
    project.expect(2, "recommend --backend msl --backend hlsl").says("multiple times");
}

#[test]
fn a_flavor_over_the_budget_is_not_recommended() {
    let project = Project::empty();
    project.write("fp64-lab.toml", "[budget]\nslow_size = 2\nmax_size = 3\n");
    project.expect(1, "recommend --flavor fenced --backend spirv").says("over the cost budget");
}

#[test]
fn results_files_and_the_baseline_are_evidence() {
    let project = guarded_and_not();
    let flavors = "--flavor fenced --flavor unguarded";
    let probe =
        format!("probe {flavors} --probe add --runner vulkan:llvmpipe-compute --format json");
    project.write("run.json", &Ran::from(project.command(&probe).output().unwrap()).out);
    let ask = |files| project.json(0, &format!("recommend {files} {flavors} --backend spirv"));
    let from_file = ask("run.json");
    assert_eq!(from_file["flavor"], "fenced");
    // One probe is not the whole suite, so the answer still rests on the proof.
    assert_eq!(from_file["strength"], "proof");
    rows(&from_file["evidence"], &[("strength", "stand-in"), ("standing", "partial")]);
    assert!(from_file["passed_over"]["unguarded"].as_str().unwrap().contains("did not pass"));

    assert_ne!(ask(""), from_file);
    project.expect(0, "accept run.json");
    assert_eq!(ask(""), from_file);
    project.edit("mine.wgsl", "keep(a + b)", "keep(b + a)");
    project.expect(0, &format!("recommend run.json {flavors}")).says("`unguarded` has changed");
}

#[test]
fn the_script_applies_the_export_as_the_lab_does() {
    let mut observations = Observations::new(fp64_lab_engine::knowledge::query);
    for (runner, flavor) in [("vulkan", "plain"), ("chromium-webgl2", "plain"), ("gl", "safe")] {
        let target = Target::new(runner, Evidence::Device, "naga");
        let (device, driver) = (Some("GeForce 1".to_owned()), Some("OpenGL 4.5".to_owned()));
        observations.add(
            &Target { device, driver, ..target },
            flavor,
            [("add", Verdict::Pass, None)],
        );
    }
    let candidate = |name: &str, size, proved| Candidate {
        conditional: false,
        name: name.to_owned(),
        size,
        proved,
        integer: proved,
        backends: <fp64_lab_kernel::Backend as strum::VariantArray>::VARIANTS.to_vec(),
    };
    let candidates = vec![candidate("plain", 1, false), candidate("safe", 2, true)];
    let decision = Knowledge { candidates, probes: ["add".into()].into(), observations }.decide();

    let (mut queries, mut due) = (Vec::new(), Vec::new());
    for renderer in ["", "GeForce 1", "GeForce 10", ANGLE, "Apple M2", "llvmpipe"] {
        for user_agent in ["", IPHONE, WINDOWS, "Mozilla/5.0 (X11; Linux) Firefox/141.0"] {
            for stack in [None, Some(Stack::Webgl)] {
                queries
                    .push(json!({ "renderer": renderer, "userAgent": user_agent, "stack": stack }));
                let (renderer, user_agent) = (renderer.to_owned(), user_agent.to_owned());
                let query = Query { renderer, user_agent, stack, ..Query::default() };
                due.push(decision.rule(&query.situation()));
            }
        }
    }
    let project = Project::empty();
    let script = std::fs::read_to_string(repository().join("lab/page/web/decide.js")).unwrap();
    let (decision, queries) = (json!(decision), json!(queries));
    let apply =
        format!("console.log(JSON.stringify({queries}.map((q) => ruleFor({decision}, q))));");
    project.write("apply.mjs", &(script + &apply));
    let ran = Ran::from(Command::new("node").arg(project.path("apply.mjs")).output().unwrap());
    let got: Value = serde_json::from_str(&ran.out).expect(&ran.err);
    assert_eq!(got, json!(due));
    for strength in ["device", "vendor", "proof"] {
        rows(&got, &[("strength", strength)]);
    }
}

#[test]
fn the_manual_has_the_script_that_the_page_runs() {
    let read = |path| std::fs::read_to_string(repository().join(path)).unwrap().replace('\r', "");
    let types = ["/** @type {Clues} */ ", "/** @type {string} */ "];
    let script = types.iter().fold(read("lab/page/web/decide.js"), |text, ty| text.replace(ty, ""));
    assert!(read("docs/recommend.md").contains(&script[script.find("export function").unwrap()..]));
}

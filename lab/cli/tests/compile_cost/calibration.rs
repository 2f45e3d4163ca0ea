//! `calibrate`, and whether the stored model still fits what the simulation counts.

use fp64_lab_cost::{Outcome, Sample, corpus};
use fp64_lab_kernel::Language;

use crate::row;
use crate::support::{Project, repository};

const PREDICT: &str = "cost --predict --backend hlsl";

fn stored(name: &str) -> String {
    std::fs::read_to_string(repository().join("lab/cost/calibration").join(name)).unwrap()
}

#[test]
fn refitting_needs_no_fxc_and_gives_the_built_in_model() {
    let project = Project::empty();
    project.write("fit/samples.jsonl", &stored("samples.jsonl"));
    project.expect(0, "calibrate fit --refit").says("held out").says("playcanvas");
    assert!(project.read("fit/model.json").lines().eq(stored("model.json").lines()));
    project.expect(2, "calibrate fit --fxc absent.dll").says("needs FXC");
    project.write("fit/samples.jsonl", "\"nothing\"\n");
    project.expect(2, "calibrate fit --refit").says("too few shaders");
    project.write("fit/samples.jsonl", "\"nothing\"\n{}\n");
    project.expect(2, "calibrate fit --refit").says("not a file of samples");
}

#[test]
#[ignore = "needs FXC"]
fn timings_of_another_fxc_are_neither_mixed_in_nor_replaced() {
    let project = Project::empty();
    project.write("fit/samples.jsonl", "\"FXC 1.0 on Windows\"\n");
    project.expect(2, "calibrate fit").says("name another folder");
    assert_eq!(project.read("fit/samples.jsonl"), "\"FXC 1.0 on Windows\"\n");
}

/// FXC takes 12 s on it. It is in no corpus, and its size is taken out of the verdict.
#[test]
fn a_blur_that_fxc_unrolls_and_flattens_is_predicted_to_take_seconds() {
    let project = Project::empty();
    project.write("blur.wgsl", include_str!("mispredicted/streak-blur.wgsl"));
    let budget = "[budget]\nslow_size = 99999\nmax_size = 99999\nmax_fxc_seconds = 999\n";
    project.write("fp64-lab.toml", budget);
    let answer = project.json(0, &format!("{PREDICT} blur.wgsl"));
    let found = row(&answer, "streak_blur", "hlsl");
    assert_eq!(found["verdict"], "slow");
    assert!((6.0..=24.0).contains(&found["fxc_predicted_seconds"].as_f64().unwrap()), "{found}");
}

/// Each has few operations, and yet takes FXC seconds.
#[test]
fn shaders_that_are_slow_for_the_size_of_their_values_are_not_ok() {
    let project = Project::empty();
    let copy = "struct State { cells: array<vec4f, 128> }
        @group(0) @binding(0) var<storage> first: State;
        @group(0) @binding(1) var<storage, read_write> states: array<State>;
        @compute @workgroup_size(64) fn reset(@builtin(global_invocation_id) id: vec3u) {
            states[id.x] = first;
        }";
    let lights = "#version 300 es
        precision highp float;
        struct Light { vec4 place; mat4 view; };
        layout(std140) uniform Lights { Light lights[700]; };
        uniform int chosen; out vec4 colour;
        void main() { colour = lights[chosen].view * lights[chosen].place; }";
    let each: String =
        (0..128).map(|at| format!("states[id.x].cells[{at}] = first.cells[{at}];")).collect();
    let members = copy.replace("states[id.x] = first;", &each);
    for (file, text, entry_point) in [
        ("copy.wgsl", copy, "reset"),
        ("members.wgsl", &members, "reset"),
        ("lit.frag", lights, "main"),
    ] {
        project.write(file, text);
        project.write("fp64-lab.toml", "[budget]\nmax_fxc_seconds = 999\n");
        let answer = project.json(0, &format!("{PREDICT} {file}"));
        assert_eq!(row(&answer, entry_point, "hlsl")["verdict"], "slow", "{file}");
    }
}

/// When this fails, the simulation has changed: run `calibrate` on the corpus to count it again.
#[test]
fn generated_shaders_are_predicted_as_their_stored_counts_are() {
    let samples = stored("samples.jsonl");
    let samples = samples.lines().skip(1).map(|line| serde_json::from_str::<Sample>(line).unwrap());
    let samples: Vec<_> = samples.filter(|it| it.run.outcome == Outcome::Compiled).collect();
    let (project, mut expected) = (Project::empty(), Vec::new());
    for specimen in corpus::specimens(&[]) {
        let is_its = |it: &&Sample| it.name == specimen.name && it.counts.visited < 2_000;
        let Some(sample) = samples.iter().find(is_its) else { continue };
        let extension = if specimen.language == Language::Wgsl { "wgsl" } else { "frag" };
        let file = format!("{}.{extension}", specimen.name);
        project.write(&file, &specimen.text);
        let time = fp64_lab_cost::Model::built_in().predict(sample.route, &sample.counts);
        expected.push((file, time.seconds));
    }
    assert!(expected.len() > 50);
    let files = Vec::from_iter(expected.iter().map(|(file, _)| file.as_str())).join(" ");
    let output = project.command(&format!("{PREDICT} {files} --format json")).output().unwrap();
    let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    for (file, seconds) in expected {
        let found = crate::support::rows(&answer["shaders"], &[("name", &file)])[0];
        let ratio = found["fxc_predicted_seconds"].as_f64().unwrap() / seconds;
        assert!((0.8..1.25).contains(&ratio), "{file}: {ratio}");
    }
}

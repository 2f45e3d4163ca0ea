//! `--range` and a configuration's `ranges` reach the search for harm.

use crate::support::{Project, Ran, rows};
use crate::{ANONYMOUS_EYE, NEAR_THE_EYE};

fn project() -> Project {
    let project = Project::empty();
    project.write("a.wgsl", ANONYMOUS_EYE);
    project
}

#[test]
fn a_range_decides_whether_code_is_harmful_and_its_witness_replays() {
    let project = project();
    project.expect(0, "audit a.wgsl --fail-on broken");
    let answer = project.json(1, &format!("audit a.wgsl --fail-on broken {NEAR_THE_EYE}"));
    let witness = &rows(&answer["findings"], &[("verdict", "broken")])[0]["witness"];
    let mut inputs = witness["inputs"].as_array().unwrap().iter();
    let far = inputs.find_map(|input| input.as_str()?.strip_prefix("p=")?.parse::<f64>().ok());
    assert!(far.is_some_and(|far| (6.3e6..=6.4e6).contains(&far)), "{witness}");

    let replay = witness["replay"].as_str().unwrap().strip_prefix("fp64-lab ").unwrap();
    assert_eq!(project.json(1, replay)["findings"][0]["witness"], *witness);
}

#[test]
fn a_range_must_name_an_input_of_some_shader() {
    let project = project();
    project.write("b.wgsl", "fn g(zoom: f32) -> f32 { return zoom * zoom + 1.0; }");
    project.expect(1, "audit a.wgsl b.wgsl --range zoom=1..20 --range p=1..2");
    project.expect(2, "audit a.wgsl b.wgsl --range zoon=1..20").says("did you mean `zoom`");
    project.expect(2, "audit a.wgsl --range zoom=1..20").says("--range names `zoom`");
    project.expect(2, "audit a.wgsl --range p=2..1").says("NAME=LO..HI");
    project.expect(2, "harden a.wgsl --only-harmful --range zoom=1..20 -o c.wgsl").says("`zoom`");
    project.expect(2, "harden a.wgsl --range p=1..2 -o c.wgsl").says("--only-harmful");
    assert!(!project.path("c.wgsl").exists());
}

#[test]
fn a_configurations_ranges_reach_the_audit_past_its_cache() {
    let project = project();
    let table = "[shaders.a]\nsource = 'a.wgsl'\ncheck = false\n";
    let verdict = || {
        let mut run = project.command("run --format json");
        run.env_remove("FP64_LAB_NO_CACHE").env("FP64_LAB_CACHE", project.path("cache"));
        let answer = Ran::from(run.output().unwrap()).out;
        let results: serde_json::Value = serde_json::from_str(&answer).unwrap();
        results["shaders"][0]["audit"]["verdict"].clone()
    };
    project.write("fp64-lab.toml", table);
    assert_eq!(verdict(), "exposed");
    project.expect(1, &format!("audit --fail-on broken {NEAR_THE_EYE}"));

    let ranges =
        "ranges = { p = [6356992, 6356994], q = [6356992, 6356994], r = [0, 1], s = [0, 1] }";
    project.write("fp64-lab.toml", &[table, ranges].concat());
    assert_eq!(verdict(), "broken");
    project.expect(1, "audit --fail-on broken").says("--range=p=").says("--only-harmful");
}

use serde_json::Value;

use crate::support::{Ran, rows};
use crate::wgpu::{self, REPOSITORY, expect, git, project};

fn bisect(good: &str, bad: &str, cell: &str) -> String {
    format!("bisect --repo WGPU --good {good} --bad {bad} --cell {cell}")
}

fn search(good: &str, bad: &str, cell: &str) -> Value {
    let ran = expect(&project(), 1, &format!("{} --format json", bisect(good, bad, cell)));
    serde_json::from_str(&ran.out).unwrap()
}

fn suspects(answer: &Value) -> Vec<&str> {
    let suspects = answer["suspects"].as_array().unwrap();
    suspects.iter().map(|commit| commit["subject"].as_str().unwrap()).collect()
}

#[test]
fn finds_the_fault_in_each_kind_of_cell_past_a_commit_that_does_not_build() {
    let before = wgpu::state();
    for cell in ["mine/code/spirv", "mine/cost-add/spirv", "mine/sum/spirv-opt"] {
        let answer = search("published", "trunk", cell);
        assert_eq!(suspects(&answer), ["faulty"], "{cell}");
        assert_eq!(answer["suspects"][0]["id"], git(&REPOSITORY, "rev-parse faulty"));
        let skipped = rows(&answer["steps"], &[("mark", "skipped")]);
        assert_eq!((skipped.len(), &skipped[0]["commit"]["subject"]), (1, &"broken".into()));
    }
    assert_eq!(wgpu::state(), before);
}

#[test]
fn blames_no_single_commit_where_a_skipped_one_hides_it() {
    let answer = search("notes", "repaired-and-faulty", "mine/code/spirv");
    assert_eq!(suspects(&answer), ["broken", "repaired-and-faulty"]);
}

#[test]
fn leaves_alone_the_repository_of_a_hook_that_it_runs_in() {
    let (project, before) = (project(), wgpu::state());
    let mut command = wgpu::command(&project, &bisect("faulty~", "faulty", "mine/code/spirv"));
    command.env("GIT_DIR", REPOSITORY.join(".git")).env("GIT_WORK_TREE", &*REPOSITORY);
    command.env("GIT_INDEX_FILE", REPOSITORY.join(".git/index"));
    let found = format!("first bad commit is\n  {} faulty", git(&REPOSITORY, "rev-parse faulty"));
    Ran::from(command.output().unwrap()).says(&found);
    assert_eq!(wgpu::state(), before);
}

#[test]
fn checks_both_ends() {
    let project = project();
    for (good, bad, cell, why) in [
        ("published", "repaired", "mine/code/spirv", "--bad is not bad"),
        ("published", "trunk", "mine/code/msl", "--bad is not bad"),
        ("repaired-and-faulty", "repaired", "mine/sum/spirv-opt", "--good is not good"),
        ("trunk", "published", "mine/code/spirv", "they may be swapped"),
        ("broken", "trunk", "mine/code/spirv", "unclosed delimiter"),
        ("published", "nowhere", "mine/code/spirv", "has no revision `nowhere`"),
    ] {
        expect(&project, 2, &bisect(good, bad, cell)).says(why);
    }
}

#[test]
fn refuses_a_cell_that_it_cannot_watch_before_building_anything() {
    let project = project();
    for (cell, why) in [
        ("mine", "is not a cell's id"),
        ("mien/code/msl", "did you mean `mine`"),
        ("mine/cost-ad/msl", "did you mean `mine/cost-add/msl`"),
        ("mine/sum/vulcan", "did you mean `vulkan`"),
        ("mine/sum/strict", "never runs another naga"),
    ] {
        let mut command = wgpu::command(&project, &bisect("published", "trunk", cell));
        let ran = Ran::from(command.env("FP64_LAB_CACHE", project.path("cache")).output().unwrap());
        assert_eq!(ran.says(why).status, 2);
        assert!(!project.path("cache/wgpu-builds").exists());
    }
}

#[test]
fn finds_where_a_known_fault_returns_and_where_it_is_repaired() {
    let project = project();
    let header = "//! tool = 'naga'\n//! summary = 'It subtracts wrongly.'\n\
                  //! runners = ['spirv-opt']\n//! symptoms = ['wrong-value']\n";
    let code = "fn test(a: f32, b: f32) -> vec2f { return vec2f(a + b, a - b); }\n";
    project.write("faults/sum.wgsl", &format!("{header}{code}"));
    for (good, bad, change) in
        [("published", "trunk", "faulty"), ("repaired-and-faulty", "repaired", "repaired")]
    {
        let command = format!("{} --format json", bisect(good, bad, "fault:sum/test/spirv-opt"));
        let answer = serde_json::from_str(&expect(&project, 1, &command).out).unwrap();
        assert_eq!(suspects(&answer), [change]);
    }
}

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Project, rows};

/// Keeps the MSL that the built-in naga writes, as `msl`.
fn project_with_msl() -> Project {
    let project = Project::with_library();
    project.expect(1, "compare --backend msl --command 'false {input}' --out out");
    let results: Value = serde_json::from_str(&project.read("out/built-in/results.json")).unwrap();
    project.write("msl", results["code"][0]["code"].as_str().unwrap());
    project
}

fn script(project: &Project, text: &str) {
    project.write("tool", &format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(project.path("tool"), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_command_is_compared_in_code_and_cost() {
    let project = project_with_msl();
    script(&project, r#"grep -q "fn $3" "$1" && test "$2" = msl && cp msl "$4""#);
    let line = "./tool {input} {backend} {entry_point} {output}";
    let compare = format!("compare --backend msl --command '{line}' --out out");
    project.expect(0, &compare);
    project.expect(0, r#"compare --backend msl --command 'sh -c "cat msl" {input}'"#);

    project.edit("msl", "keep(y", "keep(y * y * y");
    project.expect(1, &compare).says("mine/code/msl").says("mine/cost-add/msl").says("y * y");
    let other: Value = serde_json::from_str(&project.read("out/other/results.json")).unwrap();
    rows(&other["code"], &[("translator", line)]);
    rows(&other["costs"], &[("translator", line)]);
}

#[test]
fn naga_cli_gets_the_labs_options_and_the_built_in_naga_its_placeholder_slots() {
    let project = project_with_msl();
    script(
        &project,
        r#"test "$1" = --version && echo 30.0.1 && exit
        echo "$@" > arguments; for output; do :; done; cp msl "$output""#,
    );
    let compare = "compare --backend msl --naga-cli ./tool";
    project.expect(1, compare).says("naga-cli 30.0.1").says("[[buffer(0)]]");
    assert!(project.read("arguments").contains("--index-bounds-check-policy Restrict"));
    for slot in 0..4 {
        project.edit("msl", &format!("[[buffer({slot})]]"), "[[user(fake0)]]");
    }
    project.expect(0, compare);
}

#[test]
fn a_command_that_fails_is_never_a_match() {
    let project = Project::with_library();
    for (text, why) in [
        ("echo out of luck >&2; exit 3", "out of luck"),
        ("exit 0", "wrote no code"),
        ("printf abcde", "no binary SPIR-V"),
        ("exec sleep 60", "timed out"),
    ] {
        script(&project, text);
        project
            .expect(1, "compare --backend spirv --command './tool {input}' --time-limit 3")
            .says(why);
    }
    project.expect(2, "compare --command './missing {input}'").says("no such program");
    project.expect(2, "compare --command ./tool").says("needs {input}");
    project.expect(2, "compare --command './tool {input}' --runner strict").says("code and cost");
    project.expect(2, "compare --naga-cli git").says("is not naga-cli's");
}

//! What `cost` advises for real engines' shaders, and what FXC makes of taking that advice.

use serde_json::Value;

use crate::scenes::shaders_of;
use crate::support::{Project, rows};

/// A project with one of deck.gl's shaders.
fn with_shader(version: &str, file: &str) -> Project {
    let shaders = shaders_of("deck", version);
    let project = Project::empty();
    project.write(file, &shaders.iter().find(|shader| shader.file() == file).unwrap().text);
    project
}

/// The HLSL row of a file's vertex shader.
fn vertex_row(project: &Project, file: &str, options: &str) -> Value {
    let arguments = format!("cost {file} --backend hlsl --statistics none --format json {options}");
    let answer: Value =
        serde_json::from_slice(&project.command(&arguments).output().unwrap().stdout).unwrap();
    rows(&answer["shaders"], &[("stage", "vertex")])[0].clone()
}

#[test]
fn deck_gl_10_is_told_of_normalize_and_not_of_a_shift() {
    let project = with_shader("10", "fp64.wgsl");
    let row = vertex_row(&project, "fp64.wgsl", "--predict");
    let advice = rows(&row["breakdown"]["advice"], &[("advice", "shrink")])[0];
    assert_eq!(advice["name"], "normalize_fp64");
    let line = advice["location"]["line"].as_u64().unwrap() as usize;
    assert!(project.read("fp64.wgsl").lines().nth(line - 1).unwrap().contains("fn normalize_fp64"));
}

#[test]
#[ignore = "needs FXC"]
fn a_simple_normalize_brings_deck_gl_10_within_the_budgets_size() {
    let project = with_shader("10", "fp64.wgsl");
    let before = vertex_row(&project, "fp64.wgsl", "--time-limit 600");
    assert_eq!(before["verdict"], "over-budget");
    let in_floats = "fn normalize_fp64(value: vec2f) -> vec2f { return twoSum(value.x, value.y); }";
    project.edit("fp64.wgsl", "fn normalize_fp64(", &format!("{in_floats}\nfn in_integers("));
    project.write("fp64-lab.toml", "[budget]\nmax_fxc_seconds = 300\n");
    let after = vertex_row(&project, "fp64.wgsl", "--time-limit 600");
    assert_eq!(after["measured"]["outcome"], "compiled");
    assert!(after["measured"]["instructions"].as_u64() < Some(6_000), "{}", after["measured"]);
}

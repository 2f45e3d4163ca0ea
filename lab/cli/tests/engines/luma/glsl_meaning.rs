//! Each GLSL function gives what luma.gl's gives, on the strict reference.

use fp64_lab_glsl::{Direction, Function};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::interface::read_glsl;
use super::{Assembly, BOTH};
use crate::support::Project;

/// A project with luma.gl's modules in `theirs.vert`, ours in `ours.vert`, and `more` in both.
fn both_with(more: &str) -> Project {
    let (project, lumas) = (Project::empty(), Assembly::of(9, "glsl"));
    project.write("theirs.vert", &(lumas.text() + more));
    project.write("ours.vert", &(Assembly { replaced: BOTH, ..lumas }.text() + more));
    project
}

/// The sum of each two numbers that a call returns or writes.
fn sums(project: &Project, file: &str, call: &str) -> Vec<f64> {
    let text =
        |status| project.json(status, &format!("call {file} {call} --runner strict {UNIFORMS}"));
    let values: Vec<f64> = serde_json::from_value(text(0)["results"][0]["values"].take()).unwrap();
    assert!(!values.is_empty());
    values.chunks(2).map(|pair| pair.iter().sum()).collect()
}

const UNIFORMS: &str = "--set fp64.ONE=1 --set fp64.SPLIT=4097";

#[track_caller]
fn assert_near(got: &[f64], due: &[f64], bits: i32, call: &str) {
    let is_near = |(got, due): (&f64, &f64)| (got - due).abs() <= due.abs() / 2f64.powi(bits);
    assert!(got.len() == due.len() && got.iter().zip(due).all(is_near), "{call}: {got:?}, {due:?}");
}

/// A function's name, with a different number from `least` to twice that for each lane of each input.
fn call_of(function: &Function, least: f64, random: &mut Pcg64) -> String {
    let mut call = function.name.clone();
    for parameter in function.parameters.iter().filter(|one| one.direction == Direction::In) {
        let mut value = || least * (1.0 + (random.next_u64() >> 11) as f64 / 2f64.powi(53));
        let ty = parameter.variable.ty.to_string();
        let count =
            ty.strip_prefix("vec2[").map(|rest| rest.trim_end_matches(']').parse().unwrap());
        let pair = |value: f64| [value as f32, (value - f64::from(value as f32)) as f32];
        let numbers: Vec<f32> = match ty.as_str() {
            "float" => vec![value() as f32],
            "vec4" => (0..4).map(|_| value() as f32).collect(),
            _ => (0..count.unwrap_or(1)).flat_map(|_| pair(value())).collect(),
        };
        call += &format!(" {}", Vec::from_iter(numbers.iter().map(f32::to_string)).join(","));
    }
    call
}

#[test]
fn every_function_agrees_with_lumas() {
    let project = both_with("");
    // luma.gl's `vec3_sub_fp64` adds. The next test has it and its one caller.
    let skipped = ["main", "vec3_sub_fp64", "vec3_distance_fp64"];
    let mut functions = read_glsl(&project.read("theirs.vert")).functions;
    functions.retain(|one| !skipped.contains(&one.name.as_str()));
    assert!(functions.len() > 40);
    functions.par_iter().for_each(|function| {
        let least = if function.name.contains("taylor") { 0.02 } else { 1.0 };
        let call = call_of(function, least, &mut Pcg64::seed_from_u64(18));
        // luma.gl's `vec2_mix_fp64` rounds a product to `f32`.
        let bits = if function.name == "vec2_mix_fp64" { 22 } else { 32 };
        let [got, due] = ["ours.vert", "theirs.vert"].map(|file| sums(&project, file, &call));
        assert_near(&got, &due, bits, &call);
    });
}

#[test]
fn the_difference_of_three_lanes_is_a_difference() {
    let project = both_with("");
    let arguments = "5,0,7,0,9,0 3,0,4,0,3,0";
    let call = |file, name| sums(&project, file, &format!("{name} {arguments}"));
    assert_eq!(call("theirs.vert", "vec3_sub_fp64"), [8.0, 11.0, 12.0]);
    assert_eq!(call("ours.vert", "vec3_sub_fp64"), [2.0, 3.0, 6.0]);
    assert_eq!(call("ours.vert", "vec3_distance_fp64"), [7.0]);
}

#[test]
fn the_constants_and_the_rounding_of_halves_are_lumas() {
    let globals = read_glsl(&Assembly::of(9, "glsl").text()).globals;
    let mut values = Vec::from_iter(globals.iter().map(|one| one.variable.name.clone()));
    assert!(values.len() > 20);
    for high in ["0.5", "-0.5", "2.5", "-2.5", "7.0", "0.25", "16777216.0"] {
        values.push(format!("vec2(nint({high} * one), 0.0)"));
        let lows = ["0.0", "1e-9", "-1e-9"];
        values.extend(lows.map(|low| format!("nint_fp64(vec2({high}, {low}) * one)")));
    }
    values.push("nint_fp64(vec2(33554432.0, -1.5) * one)".to_owned());
    let lines: String =
        (0..).zip(&values).map(|(i, value)| format!("all_[{i}] = {value};\n")).collect();
    let project = both_with(&format!(
        "\nvoid list(float one, out vec2 all_[{}]) {{ sum_fp64(E_FP64, E_FP64);\n{lines}}}\n",
        values.len()
    ));
    let [got, due] = ["ours.vert", "theirs.vert"].map(|file| sums(&project, file, "list 1"));
    assert_near(&got, &due, 46, "list");
}

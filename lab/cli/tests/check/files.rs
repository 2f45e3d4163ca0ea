//! What `check FILE` runs, what it leaves out, and what it never calls a pass.

use serde_json::json;

use crate::support::{Project, rows};
use crate::{BUILT_IN, LATE_BREAK, with};

#[test]
fn a_fault_is_found_with_no_input_given_and_pinned_on_its_back_end() {
    let project = with(LATE_BREAK);
    let found = project.json(1, &format!("check shader.wgsl {BUILT_IN}"));
    let difference = rows(&found["differences"], &[("runner", "glsl-glslang:desktop")])[0];
    let limit = difference["input"]["limit"].as_u64().unwrap();
    assert_eq!([&difference["right"], &difference["got"]], [&json!(limit + 1), &json!(limit)]);
    assert_eq!([&difference["file"], &difference["line"]], [&json!("shader.wgsl"), &json!(1)]);
    assert_eq!(difference["blame"], "naga's GLSL back end");
    rows(&found["checked"], &[("runner", "hlsl-glslang:fused"), ("verdict", "fail")]);
    let passed = rows(&found["checked"], &[("runner", "spirv-opt"), ("verdict", "pass")])[0];
    assert!(passed["left_out"].as_u64().unwrap() > 0, "a limit of billions is not run");
}

#[test]
fn sound_entry_points_of_each_stage_pass_on_every_back_end() {
    let project = with(include_str!("stages.wgsl"));
    let line =
        format!("check shader.wgsl {BUILT_IN} --runner msl-llvm --runner vulkan --runner gl");
    let found = project.json(0, &line);
    for function in ["add_up", "place", "shade", "paint"] {
        for runner in ["strict", "hlsl-glslang", "glsl-glslang", "spirv-opt", "msl-llvm", "vulkan"]
        {
            let own = rows(&found["checked"], &[("function", function)]);
            let mut own =
                own.iter().filter(|row| row["runner"].as_str().unwrap().starts_with(runner));
            assert!(own.any(|row| row["verdict"] == "pass"), "{function} on {runner}: {found}");
        }
    }
}

#[test]
fn fast_math_is_no_difference() {
    let project = with(
        "fn lost(a: f32, b: f32) -> vec3f {
            let sum = a + b;
            return vec3f(b - (sum - a), a * b + a * sum, normalize(vec2f(a, b)).x / 3.0);
        }",
    );
    let found = project.json(0, "check shader.wgsl --runner fast-math --runner msl-llvm");
    assert_eq!(rows(&found["checked"], &[("verdict", "pass")]).len(), 7);
}

#[test]
fn what_cannot_be_compared_is_skipped_and_is_no_success() {
    for (wgsl, why) in [
        ("fn f(a: f32) -> f32 { return sin(abs(a) + 4.0); }", "fixes none of its results"),
        ("fn f(a: u32) -> u32 { return array(1u, 2u)[a | 2u]; }", "out of bounds"),
        ("fn f(a: u32) -> u32 { while a * 2u != 1u {} return a; }", "runs for too long"),
        ("@compute @workgroup_size(1) fn f() {}", "gives no results"),
        (
            "@group(0) @binding(0) var<storage, read_write> last: u32;
            @compute @workgroup_size(4) fn f(@builtin(local_invocation_index) i: u32) { last = i; }",
            "race",
        ),
        (
            "@group(0) @binding(0) var<storage, read_write> all: array<f32, 8>;
            @compute @workgroup_size(1) fn f() { all[0] = sin(abs(all[1]) + 4.0); }",
            "fixes none of its results",
        ),
    ] {
        with(wgsl).expect(2, "check shader.wgsl --runner spirv-opt").says(why).says("nothing was checked");
    }
}

#[test]
fn a_range_bounds_an_input_and_must_name_one() {
    let project = with("fn share(a: u32, by: vec2u) -> u32 { return a / by.y; }");
    let line = "check shader.wgsl --runner glsl-glslang:desktop";
    assert_eq!(project.json(1, line)["differences"][0]["input"]["by"][1], 0);
    project.expect(0, &format!("{line} --range by.y=1..9"));
    project.expect(2, &format!("{line} --range bye=1..9")).says("`bye`");
    project.expect(2, &format!("{line} --range by=9..1")).says("NAME=LO..HI");
    project.expect(2, &format!("{line} --function shar")).says("`share`");
}

#[test]
fn a_shader_that_is_invalid_is_an_error_and_not_a_difference() {
    with("fn f() -> u32 { return 1.5; }").expect(2, "check shader.wgsl").says("shader.wgsl:1");
}

#[test]
fn a_glsl_shaders_functions_and_main_are_checked() {
    let project = Project::empty();
    project.write(
        "dot.vert",
        "attribute vec2 corner; uniform mediump float size; varying vec2 uv;
        vec2 grown(vec2 v) { return v * size; }
        void main() { uv = corner; gl_Position = vec4(grown(corner), 0.0, 1.0); }",
    );
    let found = project.json(0, "check dot.vert --runner glsl-glslang:es300 --runner gl:fragment");
    for function in ["grown", "main"] {
        assert_eq!(
            rows(&found["checked"], &[("function", function), ("verdict", "pass")]).len(),
            2
        );
    }
}

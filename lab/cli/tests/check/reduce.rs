//! `reduce`, on each kind of fault.

use crate::{LATE_BREAK, with};

const SURROUNDINGS: &str = "
struct Wave { steps: u32, height: f32, phase: vec2f }
@group(2) @binding(5) var<uniform> wave: Wave;
fn height(at: vec2f) -> f32 { return dot(at + wave.phase, vec2f(wave.height, 0.5)); }
fn surface(at: vec2f, rings: u32) -> vec2f {
    var total = height(at);
    for (var ring = 0u; ring < min(rings, 3u); ring++) { total += height(at.yx) * 0.25; }
    return vec2f(total, f32(late_break(min(wave.steps + rings, 9u))));
}";

#[test]
fn a_wrong_value_is_reduced_and_reported_with_all_that_a_bug_needs() {
    let project = with(&format!("{LATE_BREAK}{SURROUNDINGS}"));
    let runner = "--runner glsl-glslang:desktop";
    let line = format!("reduce shader.wgsl --function surface {runner} --alone -o small.wgsl");
    let report = project.expect(0, &line);
    for part in ["```wgsl", "naga 31", "glslang 16", "right", "got", "#version 450", "late-break"] {
        report.says(part);
    }
    let small = project.read("small.wgsl");
    assert!(small.lines().count() <= 14 && !small.contains("height"), "{small}");
    project.expect(1, &format!("check small.wgsl {runner}")).says("wrong value");
}

#[test]
fn the_command_that_check_prints_works() {
    let project = with(LATE_BREAK);
    let printed = project.expect(1, "check shader.wgsl --runner hlsl-glslang --seed 3").out;
    let line = printed.lines().last().unwrap().trim().strip_prefix("fp64-lab ").unwrap();
    project.expect(0, &format!("{line} --alone")).says("break if");
}

#[test]
fn a_crash_is_reduced() {
    let project = with(&format!(
        "{LATE_BREAK} struct Both {{ a: u32, b: u32 }}
        fn bump(p: ptr<function, u32>) {{ *p += 1u; }}
        fn f(n: u32) -> u32 {{ var both = Both(n, late_break(2u)); bump(&both.a); return both.a * both.b; }}"
    ));
    let found =
        project.json(0, "reduce shader.wgsl --function f --runner spirv-opt --alone -o o.wgsl");
    assert_eq!(found["difference"]["symptom"], "crashed");
    assert_eq!(found["difference"]["blame"], "naga's SPIR-V back end");
    assert!(!project.read("o.wgsl").contains("loop"));
}

#[test]
fn a_valid_shader_that_naga_refuses_is_reduced_to_one_that_tint_still_accepts() {
    let project = with(&format!(
        "{LATE_BREAK} alias Word = u32;
        fn first(a: array<u32, 2>) -> u32 {{ return a[0]; }}
        fn f(n: u32) -> u32 {{ return first(array<Word, 2>(n, late_break(n))); }}"
    ));
    let line = "reduce shader.wgsl --function f --runner strict -o o.wgsl";
    assert_eq!(project.json(0, line)["difference"]["blame"], "naga's front end");
    assert!(project.read("o.wgsl").contains("alias") && !project.read("o.wgsl").contains("loop"));
    project.write("shader.wgsl", "fn f() -> u32 { return 1.5; }");
    project.expect(2, line).says("Tint refuses this shader too");
}

#[test]
fn nothing_is_written_without_a_fault_or_over_the_shader() {
    let project = with(LATE_BREAK);
    project
        .expect(2, "reduce shader.wgsl --runner spirv-opt --alone -o o.wgsl")
        .says("nothing to reduce");
    project.expect(2, "reduce shader.wgsl -o o.wgsl").says("--runner");
    project
        .expect(2, "reduce shader.wgsl --runner hlsl-glslang -o ./shader.wgsl")
        .says("somewhere else");
    assert!(!project.path("o.wgsl").exists() && project.read("shader.wgsl") == LATE_BREAK);
}

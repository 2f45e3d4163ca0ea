//! `harden --only-harmful` fences the harm, leaves the rest, and claims no more than it has.

use crate::output::assert_fits;
use crate::support::{Project, rows};
use crate::{ANONYMOUS_EYE, NEAR_THE_EYE, SHADING, TWO_SUM};

/// Real compilers that take the licence of fast-math.
const COMPILERS: &str = "--runner strict --runner msl-llvm --runner gl:llvmpipe-vertex";

/// A compensated sum in the middle of a function that also shades.
const KAHAN: &str = "\
fn mean(terms: vec4f, tint: vec3f) -> vec2f {
    let glow = tint.x * 0.3 + tint.y * 0.6 + tint.z * 0.1;
    var sum = 0.0;
    var lost = 0.0;
    for (var i = 0; i < 4; i++) {
        let y = terms[i] - lost;
        let t = sum + y;
        lost = (t - sum) - y;
        sum = t;
    }
    return vec2f(lost, glow);
}
";

const GLOBE: &str = "\
#version 300 es
uniform vec3 eyeHigh, eyeLow, sun;
in vec3 high, low, normal;
out float light;
vec3 fromEye(vec3 high, vec3 low) {
    vec3 coarse = high - eyeHigh;
    vec3 fine = low - eyeLow;
    return coarse + fine;
}
void main() {
    light = normal.x * sun.x + normal.y * sun.y + normal.z * sun.z;
    gl_Position = vec4(fromEye(high, low), 1.0);
}
";

/// For each runner, whether the first result of a call is the one that `strict` gives.
fn agreement(project: &Project, call: &str) -> Vec<bool> {
    let answer = project.json(0, &format!("call {call} {COMPILERS}"));
    let right = &rows(&answer["results"], &[("runner", "strict")])[0]["values"][0];
    assert!(right.as_f64().is_some_and(|right| right != 0.0), "{answer}");
    rows(&answer["results"], &[]).iter().map(|row| row["values"][0] == *right).collect()
}

#[track_caller]
fn assert_cured(project: &Project, file: &str, call: &str) {
    assert!(agreement(project, &format!("{file} {call}")).contains(&false), "nothing broke it");
    assert!(!agreement(project, &format!("out-{file} {call}")).contains(&false));
}

#[test]
fn only_the_harmful_statements_are_fenced_and_real_compilers_keep_them() {
    let project = Project::empty();
    project.write("a.wgsl", &[SHADING, KAHAN].concat());
    let ran = project.expect(0, "harden a.wgsl --only-harmful -o out-a.wgsl");
    assert_fits(&ran.says("Cured: ").says("not proved, but the audit finds no harm").out);
    let out = project.read("out-a.wgsl");
    assert!(out.starts_with(SHADING) && out.contains(KAHAN.lines().nth(1).unwrap()), "{out}");
    assert_eq!(project.json(0, "audit out-a.wgsl --fail-on broken")["verdict"], "exposed");
    assert_eq!(project.expect(0, "harden out-a.wgsl --only-harmful").out, out);
    assert_cured(&project, "a.wgsl", "mean 1e8,1,1,1 1,1,1");
}

#[test]
fn a_whole_glsl_shader_keeps_its_distance_from_the_eye() {
    let project = Project::empty();
    project.write("a.vert", GLOBE);
    project.expect(0, "harden a.vert --only-harmful -o out-a.vert").says("relative-to-eye");
    assert!(project.read("out-a.vert").contains(GLOBE.lines().nth(10).unwrap()));
    project.expect(0, "audit out-a.vert --fail-on broken");
    let eye = "--set eyeHigh=6356992,0,0 --set eyeLow=0.1,0,0";
    assert_cured(&project, "a.vert", &format!("fromEye 6356992,0,0 0.123,0,0 {eye}"));
}

#[test]
fn a_test_of_a_fenced_value_does_not_give_the_word_away() {
    let project = Project::empty();
    let test = "if (length(coarse) == 0.0) coarse = vec3(0.0);\n    vec3 fine";
    let tested_uniforms =
        "uniform vec4 mode;\nvoid main() { if (any(lessThan(mode, vec4(0.0)))) return;";
    project.write(
        "a.vert",
        &GLOBE.replace("vec3 fine", test).replace("void main() {", tested_uniforms),
    );
    for home in ["texture", "uniform"] {
        let answer = project.json(0, &format!("harden a.vert --only-harmful --fence-in {home}"));
        assert!(answer["verdict"] == "exposed" && answer["fences"] != 0, "{answer}");
    }
}

#[test]
fn the_price_is_what_cost_and_full_hardening_give() {
    let project = Project::empty();
    project.write("a.vert", GLOBE);
    let answer = project.json(0, "harden a.vert --only-harmful -o some.vert");
    let everything = project.json(0, "harden a.vert -o all.vert");
    let prices = &answer["prices"];
    assert_eq!(prices["everything"]["fences"], everything["fences"]);
    assert!(answer["fences"].as_u64() < everything["fences"].as_u64());
    for (version, file) in [("before", "a"), ("only_harmful", "some"), ("everything", "all")] {
        let cost = project.json(0, &format!("cost {file}.vert --backend spirv"));
        assert_eq!(prices[version]["inlined_operations"], cost["shaders"][0]["inlined_size"]);
    }
    project.expect(0, "harden a.vert --only-harmful").says("if everything were fenced");
}

#[test]
fn harmless_code_is_left_alone_until_a_range_makes_it_harmful() {
    let project = Project::empty();
    project.write("a.wgsl", ANONYMOUS_EYE);
    assert_eq!(project.expect(0, "harden a.wgsl --only-harmful").out, ANONYMOUS_EYE);
    project.expect(0, &format!("harden a.wgsl --only-harmful --in-place {NEAR_THE_EYE}"));
    assert!(project.read("a.wgsl").contains("fp64_pin("));
    project.expect(0, &format!("audit a.wgsl --fail-on broken {NEAR_THE_EYE}"));
}

#[test]
fn what_no_fence_cures_is_told_with_its_cure_and_fails() {
    let project = Project::empty();
    let power = "fn signed_power(u: f32, e: f32) -> f32 { return pow(u - 0.5, e); }\n";
    project.write("a.wgsl", &[power, TWO_SUM].concat());
    let ran = project.expect(1, "harden a.wgsl --only-harmful --range u=0..1 -o out.wgsl");
    ran.says("broken[domain]").says("   cure     ").says("no fence can cure: 1.").says("Cured: ");
    assert!(project.read("out.wgsl").starts_with(power));

    project.write("b.wgsl", "fn f(a: f32) -> f32 { return subgroupBroadcastFirst(a); }");
    project.expect(1, "harden b.wgsl --only-harmful").says("unknown[unfollowed]");
}

#[test]
fn a_fence_whose_word_is_tested_is_no_cure() {
    let project = Project::empty();
    let tested = "@group(0) @binding(0) var<uniform> zero: u32;
        fn is_off() -> bool { return zero == 0u; }\n";
    project.write("a.wgsl", &[tested, TWO_SUM].concat());
    let answer = project.json(1, "harden a.wgsl --only-harmful --fence-word zero");
    assert_eq!(answer["verdict"], "broken");
    assert!(answer["cured"] == serde_json::json!([]) && answer["fences"] == 0, "{answer}");
}

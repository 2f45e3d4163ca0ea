//! `fp64-lab-assert`'s claim that runners agree, which runs this program.

use fp64_lab_assert::{Call, Cause, Shader};

use crate::support::repository;

const PROGRAM: &str = env!("CARGO_BIN_EXE_fp64-lab");

fn two_sum(file: &str) -> Call {
    let shader = Shader::file(repository().join("lab/assert/shaders").join(file));
    shader.call("two_sum", &["1e10", "-1e-10"]).program(PROGRAM)
}

#[track_caller]
fn assert_fails(call: &Call, runners: &[&str], cause: Cause, text: &str) {
    let failure = call.check_agree(runners).unwrap_err();
    assert_eq!(failure.cause, cause, "{failure}");
    assert!(failure.to_string().contains(text), "no `{text}` in\n{failure}");
}

#[test]
fn runners_agree_only_on_the_hardened_function() {
    let ran = two_sum("hardened.wgsl").check_agree(&["fast-math", "spirv-opt"]).unwrap();
    assert_eq!(ran, ["strict", "fast-math", "spirv-opt"]);
    let plain = two_sum("plain.wgsl");
    assert_fails(&plain, &["fast-math"], Cause::Differs, "DIFFERS  fast-math (model)");
    assert!(std::panic::catch_unwind(|| plain.assert_agree(&["fast-math"])).is_err());
}

#[test]
fn text_defines_and_uniforms_reach_the_runners() {
    let wgsl = "#ifdef SCALED
        @group(0) @binding(0) var<uniform> scale: u32;
        fn f(n: vec2u) -> u32 { return n.y * scale; }
        #endif";
    let call = Shader::text("a.wgsl", wgsl).define("SCALED").call("f", &["1,2"]).program(PROGRAM);
    assert_fails(&call, &["fast-math"], Cause::Unchecked, "`scale`, which nothing sets");
    call.set("scale", "3").assert_agree(&["fast-math"]);
}

#[test]
fn a_runner_that_did_not_run_is_never_a_pass() {
    let call = two_sum("hardened.wgsl");
    let absent = if cfg!(windows) { "metal" } else { "dx12-fxc" };
    assert_fails(&call, &["fast-math", absent], Cause::Unchecked, "is missing");
    assert_fails(&call, &[], Cause::Unchecked, "name a runner");
    assert_fails(&call, &["strict"], Cause::Unchecked, "name a runner");
    assert_fails(&call.program("no-such-lab"), &["fast-math"], Cause::Unchecked, "FP64_LAB");

    let wide = "enable wgpu_f64; fn f(a: f32) -> f32 { return f32(f64(a) * f64(a)); }";
    let call = Shader::text("a.wgsl", wide).call("f", &["3"]).program(PROGRAM);
    assert_fails(&call, &["glsl-glslang:es300"], Cause::Unchecked, "NOT RUN");
}

//! `fenced` inside an application, and the facts that speak for its fence.

use fp64_lab_results::{Baseline, Results, Severity};
use serde_json::{Value, json};

use crate::support::{Project, rows};

/// A branch on a uniform zoom, whose condition brings the fence word to Mesa's `nir_inline_uniforms`.
const ZOOMED: &str = "
struct View { zoom: vec2f }
@group(0) @binding(1) var<uniform> view: View;

fn orbit(z0: vec2f, c: vec2f, n: u32) -> vec2f {
    var z = z0;
    for (var i = 0u; i < n; i++) { z = sum_fp64(sum_fp64(sum_fp64(z, c), c), c); }
    return z;
}

fn zoomed(z0: vec2f, c: vec2f, n: u32) -> vec2f {
    if gt_fp64(view.zoom, vec2f(1.0, 0.0)) { return orbit(z0, c, n); }
    return sum_fp64(z0, vec2f());
}
";
const CALL_ZOOMED: &str = "call app.wgsl zoomed 1e10,0 1,0 1 --set view.zoom=2,0";

/// Ordinary code that compares the library's results, and branches on them.
const BRANCHES: &str = "
fn escape_time(cx: vec2f, cy: vec2f, limit: u32) -> u32 {
    var x = vec2f();
    var y = vec2f();
    for (var i = 0u; i < limit; i++) {
        let xx = mul_fp64(x, x);
        let yy = mul_fp64(y, y);
        if sum_fp64(xx, yy).x > 4.0 { return i; }
        let xy = mul_fp64(x, y);
        y = sum_fp64(sum_fp64(xy, xy), cy);
        x = sum_fp64(sub_fp64(xx, yy), cx);
    }
    return limit;
}

fn unless_zero(a: vec2f, b: vec2f) -> vec2f {
    let r = sub_fp64(a, b);
    if r.x == 0.0 { return sum_fp64(r, sum_fp64(a, vec2f(1.0, 0.0))); }
    return div_fp64(a, r);
}

fn unless_empty(a: vec2f, b: vec2f) -> vec2f {
    let size = abs_fp64(sub_fp64(a, b));
    if size.x > 0.0 { return sum_fp64(max_fp64(size, neg_fp64(size)), b); }
    return a;
}

fn tile(a: vec2f, scale: vec2f) -> i32 {
    return i32(floor_fp64(mul_fp64(a, scale)).x);
}

fn unless_nan(a: vec2f, b: vec2f) -> vec2f {
    let r = sum_fp64(a, b);
    if is_nan_fp64(r) || !is_finite_fp64(r) { return a; }
    if sign_fp64(r) < 0 || compare_fp64(r, a) == 0 { return b; }
    return sum_fp64(normalize_fp64(r), b);
}

fn capped(a: vec2f, limit: vec2f) -> vec2f {
    let power = exp_fp64(a);
    if gt_fp64(power, limit) || eq_fp64(normalize_fp64(a), vec2f()) { return limit; }
    return div_fp64(power, a);
}

fn halves(a: vec2f, b: vec2f) -> vec2f {
    let parts = split(sum_fp64(a, b).x);
    return twoSum(parts.x, parts.y);
}
";

const MESA: &str = "--runner vulkan:llvmpipe";

/// A project whose `app.wgsl` is `fenced`, emitted with `options`, and then `code`.
fn application(options: &str, code: &str) -> Project {
    let project = Project::empty();
    let library = project.expect(0, &format!("emit fenced --binding 0,0 {options}")).out;
    project.write("app.wgsl", &[&library, code].concat());
    project
}

#[track_caller]
fn assert_all_give(answer: &Value, count: usize, right: &Value) {
    let results = answer["results"].as_array().unwrap();
    assert_eq!(results.len(), count);
    assert!(results.iter().all(|row| row["values"] == *right), "{right} is not in {answer}");
}

#[test]
fn a_branch_on_a_uniform_keeps_the_low_word_in_every_stage() {
    let answer = application("", ZOOMED).json(0, &format!("{CALL_ZOOMED} {MESA} --runner strict"));
    assert_all_give(&answer, 4, &json!([1e10, 3.0]));
}

#[test]
fn a_branch_on_a_uniform_is_proved_only_with_the_texture() {
    application("", ZOOMED).expect(0, "audit app.wgsl");
    application("--fence-in uniform", ZOOMED).expect(1, "audit app.wgsl --function zoomed");
}

#[test]
fn code_that_branches_on_results_is_proved() {
    application("", BRANCHES).expect(0, "audit app.wgsl");
}

#[test]
fn code_that_branches_on_results_is_right_under_llvm_and_mesa() {
    let project = application("", BRANCHES);
    let runners = "--runner strict --runner msl-llvm:fast-o2 --runner vulkan:llvmpipe-compute";
    for (call, right) in [
        ("escape_time 1,0 0,0 9", json!([3])),
        ("unless_zero 1e10,1 1e10,1", json!([1e10, 2.0])),
        ("unless_empty 1,0 1e10,2", json!([2e10, 3.0])),
        ("tile 3,-0x1p-30 2,0", json!([5])),
        ("unless_nan 1e10,0 1,0", json!([1e10, 2.0])),
        ("capped 2,0 7,0", json!([7.0, 0.0])),
        ("halves 16777215,0 0,0", json!([16777215.0, 0.0])),
    ] {
        assert_all_give(&project.json(0, &format!("call app.wgsl {call} {runners}")), 3, &right);
    }
}

/// Whether Mesa inlines depends on its version, so the fact is held to what a real shader gets.
#[test]
fn fence_holds_says_whether_a_uniform_word_survives_that_branch() {
    let project = application("--fence-in uniform", ZOOMED);
    let runners = format!("{MESA} --runner gl:llvmpipe-fragment");
    let facts = project.json(0, &format!("probe --probe facts {runners}"));
    for row in project.json(0, &format!("{CALL_ZOOMED} {runners}"))["results"].as_array().unwrap() {
        let target = ["runner", "variant"].map(|field| row[field].as_str().unwrap()).join(":");
        let holds =
            |fact| &rows(&facts["facts"], &[("target", &target), ("fact", fact)])[0]["holds"];
        assert_eq!(*holds("fence-holds"), row["same_as_strict"], "{target}");
        assert_eq!(*holds("branchless-fence-holds"), true, "{target}");
        assert_eq!(*holds("texel-fence-holds"), true, "{target}");
    }
}

#[test]
fn only_a_lost_texel_fence_rules_fenced_out() {
    let project = Project::empty();
    let good = project.json(0, "probe --flavor fenced --probe add --probe facts --runner strict");
    for (fact, severity, is_ruled_out) in [
        ("fence-holds", Severity::Reported, false),
        ("branchless-fence-holds", Severity::Regression, false),
        ("texel-fence-holds", Severity::Regression, true),
    ] {
        let mut forged = good.clone();
        let mut facts = forged["facts"].as_array_mut().unwrap().iter_mut();
        facts.find(|cell| cell["fact"] == fact).unwrap()["holds"] = json!(false);
        project.write("forged.json", &forged.to_string());
        let answer = project.json(is_ruled_out.into(), "recommend forged.json --flavor fenced");
        let why = answer["passed_over"]["fenced"].as_str().unwrap_or_default();
        assert_eq!(why.contains(fact), is_ruled_out, "{answer}");

        let mut results: Results = serde_json::from_value(forged).unwrap();
        results.assess(&Baseline::default());
        let subject = format!("facts/{fact}/strict");
        let finding = results.findings.iter().find(|finding| finding.subject == subject);
        assert_eq!(finding.map(|finding| finding.severity), Some(severity), "{fact}");
    }
}

/// There wgpu has every sampler read the first texture unit.
#[test]
fn the_texel_arrives_on_desktop_gl_3_3() {
    let project = Project::empty();
    let library = "@group(0) @binding(0) var texel: texture_2d<u32>;
        fn plus(a: u32) -> vec4u { return textureLoad(texel, vec2i(), 0) + a; }";
    project.write("a.wgsl", library);
    let call = "call a.wgsl plus 10 --set texel=1,2,3,4 --runner gl:llvmpipe --format json";
    let output = project.command(call).env("MESA_GL_VERSION_OVERRIDE", "3.3").output().unwrap();
    assert_all_give(&serde_json::from_slice(&output.stdout).unwrap(), 2, &json!([11, 12, 13, 14]));
}

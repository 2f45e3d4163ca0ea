use serde_json::{Value, json};

use crate::support::{Project, rows};

/// Shapes that real translators and compilers have got wrong.
const FAULTS: &str = "
fn exact_sum(a: f32, b: f32) -> vec2f {
    let s = a + b;
    let kept = s - a;
    return vec2f(s, (a - (s - kept)) + (b - kept));
}
fn mask(score: f32, gate: f32) -> f32 { return score * gate + -1e10f * (1.0 - gate); }
fn exact_product(a: f32, b: f32) -> vec2f {
    let p = a * b;
    let e = fma(a, b, -p);
    let high = p + e;
    return vec2f(high, e - (high - p));
}
fn residual(a: f32, b: f32, c: f32) -> f32 { return a * b - c; }
fn round_trip(word: u32) -> u32 { return bitcast<u32>(bitcast<f32>(word)); }
fn is_greatest(x: f32) -> bool { return x == 0x1.fffffep127f; }
fn shift(word: u32, by: u32) -> u32 { return word << by; }
fn zeros(word: u32) -> u32 { return countLeadingZeros(word); }
";

const SHAPES: &str = "
struct Body { at: vec2f, hits: i32, alive: bool }
struct Step { size: f32, unread: f32 }
@group(2) @binding(7) var<uniform> step_of: Step;
fn advance(body: Body, turn: mat2x2f, times: u32) -> Body {
    var moved = body;
    for (var i = 0u; i < times; i++) {
        moved.at = turn * moved.at * step_of.size;
        moved.hits -= 1;
    }
    return moved;
}
fn swap(pair: ptr<function, array<f32, 2>>) { *pair = array((*pair)[1], (*pair)[0]); }
fn sample(image: texture_2d<f32>) -> f32 { return 0.0; }
";

fn project(wgsl: &str) -> Project {
    let project = Project::empty();
    project.write("a.wgsl", wgsl);
    project
}

fn numbers(values: &Value) -> Vec<f64> {
    values.as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}

#[test]
fn each_known_fault_has_its_right_value_on_strict_and_a_built_in_probe() {
    let project = project(FAULTS);
    let facts = project.json(0, "probe --probe facts --runner strict");
    for (call, right, fact, holds) in [
        ("exact_sum 1e10 1e-10", &[1e10, 1.000000013351432e-10][..], "reassociates", false),
        ("mask 1 1", &[1.0], "distributes", false),
        (
            "exact_product 0x1.001p0 0x1.001p0",
            &[1.00048828125, 5.960464477539063e-8],
            "contracts-shared-products",
            false,
        ),
        ("residual 0x1.000002p0 0x1.fffffcp-1 1", &[0.0], "contracts", false),
        ("round_trip 50", &[50.0], "flushes-in-bitcast", false),
        ("is_greatest 0x1.fffffep127", &[1.0], "keeps-literals", true),
        ("shift 3 33", &[6.0], "wraps-shift-counts", true),
        ("zeros 16777215", &[8.0], "counts-leading-zeros", true),
    ] {
        let answer = project.json(0, &format!("call a.wgsl {call} --runner strict"));
        assert_eq!(numbers(&answer["results"][0]["values"]), right, "{call}");
        assert_eq!(rows(&facts["facts"], &[("fact", fact)])[0]["holds"], holds, "{fact}");
    }
}

#[test]
fn a_runner_that_differs_from_strict_is_shown_and_the_exit_is_0() {
    let project = project(FAULTS);
    for (call, runner, fact, holds) in [
        ("exact_sum 1e10 1e-10", "vulkan:llvmpipe-compute", "reassociates", true),
        ("shift 3 33", "glsl-glslang:es300", "wraps-shift-counts", false),
        ("zeros 16777215", "glsl-glslang:es300", "counts-leading-zeros", false),
    ] {
        let answer = project.json(0, &format!("call a.wgsl {call} --runner {runner}"));
        assert_eq!(answer["results"][0]["same_as_strict"], false, "{call}");
        let facts = project.json(0, &format!("probe --probe facts --runner {runner}"));
        assert_eq!(rows(&facts["facts"], &[("fact", fact)])[0]["holds"], holds, "{fact}");
        assert_eq!(rows(&facts["facts"], &[("fact", "texel-fence-holds")])[0]["holds"], true);
    }
}

#[test]
fn structs_matrices_loops_and_uniforms_agree_in_every_stage() {
    let call = "call a.wgsl advance -1,-0x1p1,-3,true 0,1,-1,0 3 --set step_of.size=2";
    let answer =
        project(SHAPES).json(0, &format!("{call} --runner strict --runner vulkan:llvmpipe"));
    assert_eq!(answer["results"].as_array().unwrap().len(), 4);
    for row in answer["results"].as_array().unwrap() {
        assert_eq!(
            (&row["values"], &row["same_as_strict"]),
            (&json!([-16.0, 8.0, -6, 1]), &json!(true))
        );
    }
}

#[test]
fn what_a_pointer_holds_afterwards_is_reported() {
    let answer = project(SHAPES).json(0, "call a.wgsl swap -inf,2.5 --runner strict");
    assert_eq!(answer["results"][0]["written"], json!([2.5, "-inf"]));
}

#[test]
fn a_call_that_cannot_be_made_says_why() {
    let project = project(SHAPES);
    for (call, complaint) in [
        ("advanse", "did you mean `advance`"),
        ("advance 1,2,3,0", "takes 3 arguments"),
        ("advance 1,2,3 1,0,0,1 1", "`body` holds 4 numbers"),
        ("advance 1,2,3,0 1,0,0,1 -1", "`times` is u32"),
        ("advance 1,2,3,0 1,0,0,1 1", "reads `step_of.size`"),
        ("sample 1", "texture_2d<f32>"),
    ] {
        project.expect(2, &format!("call a.wgsl {call} --runner strict")).says(complaint);
    }
}

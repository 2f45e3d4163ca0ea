use crate::support::{Project, rows};

#[test]
fn soft_f64_is_bit_exact_on_the_reference_on_glsl_es_and_on_mesa() {
    let runners = "--runner strict --runner glsl-glslang:es300 --runner vulkan:llvmpipe-compute";
    let results =
        Project::empty().json(0, &format!("probe --flavor soft-f64 --probe binary64 {runners}"));
    assert_eq!(rows(&results["cells"], &[("verdict", "pass")]).len(), 11 * 3);
}

#[test]
fn soft_f64_is_proved() {
    assert_eq!(Project::empty().json(0, "audit --flavor soft-f64")["verdict"], "proved");
}

#[test]
fn expressions_keep_all_53_bits() {
    let flavors = "--flavor soft-f64 --flavor native-f64 --runner strict";
    for (expr, right) in [
        ("(-(a + b))", -(0.1_f64 + 0.7)),
        ("sqrt(a / b)", (0.1_f64 / 0.7).sqrt()),
        ("mix(a, b, a)", 0.1 + (0.7 - 0.1) * 0.1),
        ("a < b", 1.0),
    ] {
        let answer = Project::empty().json(0, &format!("eval {flavors} '{expr}' a=0.1 b=0.7"));
        let results = rows(&answer["results"], &[("verdict", "pass")]);
        assert_eq!(results.len(), 2, "{expr}");
        for result in results {
            assert!((result["value"].as_f64().unwrap() - right).abs() < 2e-16, "{expr}: {result}");
        }
    }
}

#[test]
fn the_differences_hold_in_the_headline_flavors_and_in_luma() {
    let probes = "--probe fp64u32-to-f32 --probe fp64u32-to-fp64 --runner strict";
    for (project, flavor) in [
        (Project::empty(), "integer"),
        (Project::empty(), "fenced"),
        (Project::with_luma(), "luma9"),
    ] {
        let results = project.json(0, &format!("probe --flavor {flavor} {probes}"));
        assert_eq!(rows(&results["cells"], &[("flavor", flavor), ("verdict", "pass")]).len(), 2);
    }
}

#[test]
fn the_zoom_takes_doubles_in_glsl() {
    let project = Project::empty();
    project.write("mine.glsl", &project.expect(0, "emit soft-f64 --backend glsl").out);
    let ops = "ops = { add = 'sum_fp64', sub = 'sub_fp64', mul = 'mul_fp64' }";
    project.write(
        "fp64-lab.toml",
        &format!("[flavors.mine]\nsource = 'mine.glsl'\nformat = 'binary64'\n{ops}"),
    );
    let results = project.json(0, "probe --flavor mine --probe mandelbrot --runner strict");
    rows(&results["cells"], &[("flavor", "mine"), ("verdict", "pass")]);
}

#[test]
fn a_library_says_how_its_values_are_made() {
    let project = Project::empty();
    project.expect(0, "emit soft-f64").says("high then low").says("fn fma_fp64(a: vec2u");
    project.expect(0, "emit soft-f64 --backend glsl").says("uvec2 sqrt_fp64(");
    project.expect(0, "emit native-f64").says("Float64Array").says("enable wgpu_f64;");
}

#[test]
fn a_function_must_fit_the_declared_format() {
    let project = Project::with_library();
    project.edit("fp64-lab.toml", "immune = true", "format = \"binary64\"");
    project.expect(2, "probe --runner strict").says("it must take 2 of `vec2u` or of `f64`");
}

#[test]
fn a_claim_needs_its_operation() {
    let project = Project::with_library();
    project.edit("fp64-lab.toml", "add = 46", "add = 46, mul = 46");
    project.expect(2, "probe --runner strict").says("add ops.mul");
}

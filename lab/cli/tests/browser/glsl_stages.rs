//! GLSL libraries in the vertex stage: on `gl`, in Chromium and on the page.

use fp64_lab_page::Driver;

use crate::support::{Project, rows};
use crate::visit::Visit;

/// A sum that is fenced or not. Its integers have the stage's default precision, unless `HIGH` is set.
const LIBRARY: &str = "\
#ifdef HIGH
precision highp int;
#endif
uniform highp uint zero;
uniform Knobs { float one; } knobs;
float keep(float x) {
#ifdef FENCED
    uint bits = floatBitsToUint(x * knobs.one), word = zero;
    return uintBitsToFloat(bits | word);
#else
    return x;
#endif
}
vec2 two_sum(float a, float b) {
    float sum = keep(a + b), kept = keep(sum - a);
    return vec2(sum, keep(keep(a - keep(sum - kept)) + keep(b - kept)));
}
vec2 plus(vec2 a, vec2 b) {
    vec2 high = two_sum(a.x, b.x), low = two_sum(a.y, b.y);
    vec2 middle = two_sum(high.x, keep(high.y + low.x));
    return two_sum(middle.x, keep(middle.y + low.y));
}
";

const CONFIG: &str = r#"
[flavors.bare]
source = "pair.glsl"
ops = { add = "plus" }
uniforms = { zero = 0, knobs.one = 1 }
variants.fenced = { defines = ["FENCED", "HIGH"] }
variants.default = { defines = ["FENCED"] }
"#;

fn project() -> Project {
    let project = Project::empty();
    project.write("pair.glsl", LIBRARY);
    project.write("fp64-lab.toml", CONFIG);
    project
}

#[test]
fn each_stage_runs_a_library_with_its_own_default_precision() {
    let results =
        project().json(1, "probe --probe add --runner gl --runner chromium-webgl2:llvmpipe");
    for runner in ["gl", "chromium-webgl2"] {
        for (flavor, stage, verdict) in [
            ("bare", "vertex", "fail"),
            ("bare-fenced", "vertex", "pass"),
            ("bare-fenced", "fragment", "pass"),
            ("bare-default", "vertex", "pass"),
            ("bare-default", "fragment", "fail"),
        ] {
            let target = format!("{runner}:llvmpipe-{stage}");
            let cell = rows(&results["cells"], &[("flavor", flavor), ("target", &target)])[0];
            assert_eq!(cell["verdict"], verdict, "{cell}");
        }
    }
}

#[test]
fn the_page_runs_glsl_in_the_vertex_stage() {
    let arguments = "--probe add-gaps --runner chromium-webgl2:vertex";
    let verdicts = Visit::new(&project(), Driver::System, arguments).run();
    for (flavor, verdict) in [("bare", "fail"), ("bare-fenced", "pass")] {
        assert_eq!(
            verdicts[&[flavor, "add-gaps", "webgl2", "vertex"].map(str::to_owned)][0],
            verdict
        );
    }
}

#[test]
fn a_library_for_fragment_shaders_alone_is_skipped_in_the_vertex_stage() {
    let project = project();
    project.write("pair.glsl", &format!("{LIBRARY}float slope(float x) {{ return dFdx(x); }}\n"));
    let results = project.json(0, "probe --flavor bare-fenced --probe add-gaps --runner gl");
    rows(&results["cells"], &[("target", "gl:llvmpipe-fragment"), ("verdict", "pass")]);
    let cell =
        rows(&results["cells"], &[("target", "gl:llvmpipe-vertex"), ("verdict", "skipped")])[0];
    assert!(cell["message"].as_str().unwrap().contains("only in a fragment shader"), "{cell}");
}

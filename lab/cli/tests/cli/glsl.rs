use std::collections::BTreeMap;
use std::ffi::CStr;

use fp64_lab_kernel::{Job, Kernel, Language};
use fp64_lab_runners::Task;

use crate::support::{Project, rows};

const LIBRARY: &str = "\
#version 300 es
uniform highp uint zero;
uniform Knobs { float unread; vec2 ones; } knobs;
struct Pair { float hi, lo; };
#ifdef FENCED
#define KEEP(x) uintBitsToFloat(floatBitsToUint((x) * knobs.ones.y) | zero)
#else
#define KEEP(x) (x)
#endif
Pair plus(float a, float b) {
    float sum = KEEP(a + b), kept = KEEP(sum - a);
    return Pair(sum, KEEP(KEEP(a - KEEP(sum - kept)) + KEEP(b - kept)));
}
Pair plus(const in Pair a, Pair b) {
    Pair high = plus(a.hi, b.hi), low = plus(a.lo, b.lo);
    Pair middle = plus(high.hi, KEEP(high.lo + low.hi));
    return plus(middle.hi, KEEP(middle.lo + low.lo));
}
";

const CONFIG: &str = r#"
[flavors.bare]
source = "pair.glsl"
ops = { add = "plus" }
uniforms = { zero = 0, knobs.ones = [7, 1] }
variants.fenced = { defines = ["FENCED"], immune = true }
"#;

fn project() -> Project {
    let project = Project::empty();
    project.write("pair.glsl", LIBRARY);
    project.write("fp64-lab.toml", CONFIG);
    project
}

#[test]
fn a_glsl_library_runs_where_glsl_can_and_is_skipped_elsewhere() {
    let project = project();
    project.expect(0, "snapshot --accept");
    let runners = "--runner strict --runner gl:llvmpipe-fragment --runner vulkan:llvmpipe-compute";
    let results = project.json(1, &format!("run --probe add {runners}"));
    for (flavor, target, verdict) in [
        ("bare", "strict", "pass"),
        ("bare", "gl:llvmpipe-fragment", "fail"),
        ("bare-fenced", "gl:llvmpipe-fragment", "pass"),
        ("bare-fenced", "vulkan:llvmpipe-compute", "skipped"),
    ] {
        rows(&results["cells"], &[("flavor", flavor), ("target", target), ("verdict", verdict)]);
    }
    rows(&results["costs"], &[("flavor", "bare"), ("backend", "glsl")]);
    rows(&project.json(0, "cost")["shaders"], &[("backend", "glsl"), ("verdict", "ok")]);
}

#[test]
fn its_mistakes_point_at_its_own_lines() {
    let project = project();
    project.edit("fp64-lab.toml", "zero = 0, ", "");
    project.expect(2, "probe --runner strict").says("reads `zero`").says("pair.glsl:2:");
    project.edit("pair.glsl", "high.lo + low.hi", "high.lo + lost");
    project.expect(2, "probe --runner strict").says("lost").says("pair.glsl:16:");
}

#[test]
fn lumas_webgl2_arithmetic_runs_unedited() {
    let runners = "--runner strict --runner gl:llvmpipe-fragment --runner chromium-webgl2:swiftshader-fragment";
    let command =
        format!("probe --flavor luma9-glsl --probe add --probe mul --probe div {runners}");
    let results = Project::with_luma().json(0, &command);
    assert_eq!(rows(&results["cells"], &[("verdict", "pass")]).len(), 9);
}

/// A fenced sum whose bits pass through a `uint` of no stated precision.
const UNQUALIFIED: &str = "\
uniform highp uint zero;
float keep(float x) {
    uint bits = floatBitsToUint(x);
    return uintBitsToFloat(bits | zero);
}
vec2 plus(vec2 a, vec2 b) {
    return vec2(keep(keep(a.x) + keep(b.x)), 0.0);
}
";

/// The names of the variables that the lab's SPIR-V for a library leaves to a driver's precision.
fn relaxed_variables(library: &str) -> Vec<String> {
    const OP_NAME: u32 = 5;
    const OP_DECORATE: u32 = 71;
    const RELAXED_PRECISION: u32 = 0;
    let mut kernel = Kernel { language: Language::Glsl, ..Kernel::over(library) };
    kernel.library = library.replace("uniform highp uint zero;", "const highp uint zero = 0u;");
    kernel.body = "vec2 lab_sum = plus(uintBitsToFloat(lab_in0.xy), uintBitsToFloat(lab_in0.zw));
        lab_out0.xy = floatBitsToUint(lab_sum);"
        .to_owned();
    let task = Task::new(Job::new(kernel, [[0]]));
    let (mut rest, mut names, mut relaxed) = (&task.spirv().unwrap()[5..], BTreeMap::new(), vec![]);
    while let Some(head) = rest.first() {
        let (instruction, later) = rest.split_at(*head as usize >> 16);
        match (head & 0xffff, &instruction[1..]) {
            (OP_NAME, [id, name @ ..]) => {
                let name = CStr::from_bytes_until_nul(bytemuck::cast_slice(name)).unwrap();
                names.insert(id, name.to_str().unwrap().to_owned());
            }
            (OP_DECORATE, [id, RELAXED_PRECISION]) => relaxed.extend(names.get(id).cloned()),
            _ => {}
        }
        rest = later;
    }
    relaxed
}

#[test]
fn a_library_gets_a_fragment_shaders_precision_and_the_lab_keeps_its_own() {
    assert_eq!(relaxed_variables(UNQUALIFIED), ["bits"]);
    assert!(relaxed_variables(&format!("precision highp int;\n{UNQUALIFIED}")).is_empty());
    let relaxed = relaxed_variables(&format!("precision mediump float;\n{UNQUALIFIED}"));
    assert!(relaxed.contains(&"x".to_owned()), "{relaxed:?}");
    assert!(!relaxed.iter().any(|name| name.starts_with("lab_")), "{relaxed:?}");
}

#[test]
fn integers_of_no_stated_precision_are_not_proved() {
    let project = Project::empty();
    let config = "[flavors.mine]\nsource = 'a.glsl'\nops = { add = 'plus' }\nuniforms.zero = 0";
    project.write("fp64-lab.toml", config);
    project.write("a.glsl", UNQUALIFIED);
    project.expect(1, "audit --flavor mine");
    project.write("a.glsl", &format!("precision highp int;\n{UNQUALIFIED}"));
    project.expect(0, "audit --flavor mine");
}

#[test]
fn a_snapshot_with_the_labs_former_precision_line_still_matches() {
    let project = project();
    project.expect(0, "snapshot --accept");
    let (file, start) = ("snapshots/bare__glsl.snap", "es\nprecision highp float;\n");
    project.edit(file, start, &format!("{start}precision highp int;\n"));
    project.expect(0, "snapshot");
    project.edit("pair.glsl", "a + b", "b + a");
    project.expect(1, "snapshot");
}

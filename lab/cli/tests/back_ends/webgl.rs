//! GLSL on its way to Direct3D, through ANGLE and FXC, and to Metal, through naga and LLVM.

use fp64_lab_kernel::{Fault, Job, Kernel, Language, Resource, ResourceKind};
use fp64_lab_runners::{Outcome, Task};

use crate::harness::{runners, tools};
use crate::support::{Project, rows};

const UNGUARDED: &str = "\
vec2 plus(vec2 a, vec2 b) {
    float sum = a.x + b.x, kept = sum - a.x;
#ifdef ISNAN
    if (isnan(sum)) return vec2(sum, 0.0);
#endif
    return vec2(sum, (a.x - (sum - kept)) + (b.x - kept) + a.y + b.y);
}
";

fn project() -> Project {
    let project = Project::empty();
    project.write("pair.glsl", UNGUARDED);
    let flavor = "[flavors.bare]\nsource = 'pair.glsl'\nops = { add = 'plus' }\n";
    project.write("fp64-lab.toml", &format!("{flavor}variants.isnan.defines = ['ISNAN']"));
    project
}

/// What `1e8 + 0.5` reads.
fn sum(flavor: &str, runner: &str) -> f64 {
    let command = format!("eval 'a + b' a=1e8 b=0.5 --flavor {flavor} --runner {runner}");
    rows(&project().json(0, &command)["results"], &[("flavor", flavor)])[0]["value"]
        .as_f64()
        .unwrap()
}

/// A kernel with a block of uniforms, and with more input texels than one row holds.
fn task(block: &str, outputs: &[&str]) -> Task {
    let library = format!("layout(std140) uniform Knobs {{ {block} }};\n");
    let mut kernel = Kernel { language: Language::Glsl, ..Kernel::over(&library) };
    (kernel.input_words, kernel.output_words) = (5, outputs.len());
    let words = (1..=16).map(|word| (word as f32).to_bits()).collect();
    kernel.resources =
        vec![Resource { name: "Knobs".into(), binding: 2, kind: ResourceKind::Uniform, words }];
    let (first, last) = (kernel.input(0), kernel.input(4));
    kernel.body = format!("float x = float({first}), y = float({last}), whole;\n");
    for (word, output) in outputs.iter().enumerate() {
        kernel.body += &format!("{} = floatBitsToUint({output});\n", kernel.output(word));
    }
    Task::new(Job::new(kernel, (0..600).map(|lane| [lane, 0, 0, 0, 3 * lane])))
}

fn run(selector: &str, task: &Task) -> Outcome {
    runners(&tools(), selector)[0].run(task)
}

/// Every result is exact, so no compiler may change one.
fn assert_exact_glsl_arrives(selector: &str) {
    let shear = "mat3(1.0, x, y, 0.0, 2.0, x, 0.0, 0.0, 1.0)";
    let corner = format!("inverse({shear})[0][2]");
    let outputs = [
        "x + scale.w * y + turn[1].z",
        "modf(x * 0.25, whole)",
        "whole",
        &corner,
        "outerProduct(vec2(x, 2.0), vec3(1.0, y, 3.0))[1].x",
    ];
    let task = task("vec4 scale; mat3 turn;", &outputs);
    let words = run(selector, &task).unwrap();
    for lane in [1, 7, 511, 599] {
        let (x, y) = (lane as f32, 3.0 * lane as f32);
        let right =
            [x + 4.0 * y + 11.0, (x / 4.0).fract(), (x / 4.0).trunc(), x * x / 2.0 - y, x * y];
        let got = &words[lane * task.job.output_stride()..][..right.len()];
        assert_eq!(
            Vec::from_iter(got.iter().map(|word| f32::from_bits(*word))),
            right,
            "lane {lane}"
        );
    }
}

#[test]
fn llvms_fast_math_deletes_a_glsl_error_term() {
    assert_eq!(sum("bare", "msl-llvm:safe-unfused"), 1e8 + 0.5);
    assert_eq!(sum("bare", "msl-llvm:fast-o2"), 1e8);
}

#[test]
fn glsl_reaches_llvm_with_its_inputs_and_uniforms() {
    assert_exact_glsl_arrives("msl-llvm:safe-unfused");
}

#[test]
fn uniforms_that_metal_lays_out_otherwise_are_not_run() {
    for (block, read) in [("mat2 turn;", "turn[1].x"), ("float weights[2];", "weights[1]")] {
        let outcome = run("msl-llvm:safe-unfused", &task(block, &[read]));
        assert!(matches!(outcome, Err(Fault::Unsupported(_))), "{block}");
    }
}

#[test]
fn only_glsl_that_fast_math_can_change_is_told_of_isnan() {
    let project = project();
    project.expect(1, "audit pair.glsl").says("a call of `isnan`").says("only read from ANGLE");
    project.write("half.glsl", "float negated(float x) { return -x; }");
    project.write("pair.wgsl", "fn lost(a: f32, b: f32) -> f32 { return b - ((a + b) - a); }");
    for (status, file) in [(0, "half.glsl"), (1, "pair.wgsl")] {
        assert!(!project.expect(status, &format!("audit {file}")).out.contains("isnan"));
    }
}

#[test]
#[ignore = "needs FXC"]
fn isnan_makes_fxc_keep_an_unguarded_error_term() {
    assert_eq!(sum("bare", "angle-fxc:unfused"), 1e8);
    assert_eq!(sum("bare-isnan", "angle-fxc:unfused"), 1e8 + 0.5);
    let answer = Project::empty().json(0, "probe --probe facts --runner angle-fxc:unfused");
    for fact in ["reassociates", "isnan-keeps-error-terms", "texel-fence-holds"] {
        assert_eq!(rows(&answer["facts"], &[("fact", fact)])[0]["holds"], true, "{fact}");
    }
}

#[test]
#[ignore = "needs FXC"]
fn glsl_reaches_fxc_with_its_inputs_and_uniforms() {
    assert_exact_glsl_arrives("angle-fxc:unfused");
}

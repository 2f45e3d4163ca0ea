//! `harden`.

use crate::support::{Project, repository, rows};

const SHADER: &str = "\
// The sum, and what it loses.
fn two_sum(a: f32, b: f32) -> vec2f {
    let sum = a + b; // rounded
    return vec2f(sum, b - (sum /* + */ - a));
}

fn scaled(v: vec3f, k: f32) -> vec3f {
    var w = v * k + 1e-3;
    w -= v / THREE - k;
    w.x *= sqrt(w.y * w.y) / 3.0;
    if w.x < -w.z || vec2<f32>(w.xy).y == 0.0 { w += floor(w * 2.5); }
    return w;
}

fn count(n: u32) -> u32 { return n * 2u + 1u; }
const THREE = 3.0;
";

#[test]
fn the_result_is_proved_and_keeps_its_text_and_its_bits() {
    let project = Project::empty();
    project.write("in.wgsl", SHADER);
    project
        .expect(0, "harden in.wgsl -o out.wgsl")
        .says("@group(0) @binding(0) var<uniform> fp64_fence");
    let hardened = project.read("out.wgsl");
    assert_eq!(project.read("in.wgsl"), SHADER);
    assert!(
        hardened.contains("    let sum = fp64_pin(fp64_pin(a) + fp64_pin(b)); // rounded\n"),
        "{hardened}"
    );
    assert!(
        hardened.contains("fp64_pin(fp64_pin(b) - fp64_pin(sum /* + */ - fp64_pin(a)))"),
        "{hardened}"
    );
    assert_eq!(hardened.lines().nth(14), SHADER.lines().nth(14));
    project.expect(0, "audit out.wgsl");

    for call in ["two_sum 1e10 1e-10", "scaled 0.3,1.7,-9.1 0.77", "scaled 5.3,0.1,2.2 -3.1"] {
        let values = |file, runner| {
            project.json(0, &format!("call {file} {call} --runner {runner}"))["results"][0]["values"].clone()
        };
        assert!(values("in.wgsl", "strict").is_array());
        assert_eq!(values("out.wgsl", "strict"), values("in.wgsl", "strict"), "{call}");
    }
    assert_eq!(project.expect(0, "harden out.wgsl").out, hardened);
}

#[test]
fn minified_code_is_hardened() {
    let project = Project::empty();
    project.write("in.wgsl", "fn f(a:f32,b:f32)->f32{if a<b{return-a/b;}return(a+b)*a/b;}");
    project.expect(0, "harden in.wgsl -o out.wgsl");
    assert_eq!(project.expect(0, "harden out.wgsl").out, project.read("out.wgsl"));
}

#[test]
fn a_converted_integer_is_fenced_only_where_it_is_returned() {
    let project = Project::empty();
    project.write(
        "in.wgsl",
        "fn f(a: f32, n: vec2u) -> vec3f { return vec3f(vec2f(n), a * f32(n.y + 1u)); }",
    );
    project.expect(0, "harden in.wgsl").says("fp64_pin2(vec2f(n))").says("* f32(n.y + 1u)");
}

#[test]
fn fences_go_only_where_they_are_needed() {
    let project = Project::empty();
    project.write("in.wgsl", SHADER);
    let hardened = project.expect(0, "harden in.wgsl --function two_sum").out;
    assert!(
        hardened.contains("var w = v * k + 1e-3;") && !hardened.contains("fp64_pin3"),
        "{hardened}"
    );

    let entry = "@group(0) @binding(4) var<storage, read_write> s: vec4f;
        @compute @workgroup_size(1) fn main() { s.w = s.x * s.y + s.z; }";
    project.write("entry.wgsl", entry);
    project
        .expect(0, "harden entry.wgsl")
        .says("s.w = fp64_pin(s.x * s.y) + s.z;")
        .says("@binding(5)");
}

#[test]
fn a_uniform_that_is_bound_already_can_be_the_word() {
    let project = Project::empty();
    project.write("in.wgsl", &format!("@group(0) @binding(0) var<uniform> ONE: f32;\n{SHADER}"));
    let answer = project
        .json(0, "harden in.wgsl -o out.wgsl --fence-word 'bitcast<u32>(ONE) ^ 0x3f800000u'");
    assert!(answer["binding"].is_null() && !project.read("out.wgsl").contains("fp64_fence:"));
    project.expect(0, "audit out.wgsl");
    project.expect(2, "harden in.wgsl --fence-word 0u").says("is not a fence word");
    project.expect(2, "harden in.wgsl --fence-word TWO").says("TWO");
    project.expect(2, "harden in.wgsl --fence-word '0u; } fn x() {'").says("one `u32` expression");
}

#[test]
fn what_cannot_be_made_safe_is_named_by_line() {
    let project = Project::empty();
    project.write(
        "in.wgsl",
        "fn f(a: f32, b: f32) -> vec2f {\n  let p = a * b;\n  return vec2f(p, fma(a, b, -p));\n}\n",
    );
    let answer = project.json(1, "harden in.wgsl -o out.wgsl");
    assert_eq!(answer["findings"].as_array().unwrap().len(), 1);
    assert_eq!(rows(&answer["findings"], &[("rule", "unfuse"), ("file", "in.wgsl")])[0]["line"], 3);
    assert_eq!(project.expect(1, "harden out.wgsl").out, project.read("out.wgsl"));
}

#[test]
fn a_repeated_built_in_gains_no_fence_the_second_time() {
    let project = Project::empty();
    project.write("in.wgsl", "fn f(a: f32) -> f32 { return a * cos(a) + cos(a); }");
    project.expect(1, "harden in.wgsl -o out.wgsl");
    assert_eq!(project.expect(1, "harden out.wgsl").out, project.read("out.wgsl"));
}

#[test]
fn the_input_is_overwritten_only_on_request_and_keeps_what_is_not_compiled() {
    let project = Project::empty();
    let wgsl = "fn fp64_pin() {}\r\n#ifdef OLD\r\nfn f() -> f32 { return 1.0; }\r\n#else\r\nfn f(a: f32) -> f32 { return a * a; }\r\n#endif\r\n";
    project.write("in.wgsl", wgsl);
    project.expect(2, "harden in.wgsl -o ./in.wgsl").says("--in-place");
    assert_eq!(project.read("in.wgsl"), wgsl);
    project.expect(0, "harden in.wgsl --in-place");
    let expected = wgsl.replace("a * a", "fp64x_pin(fp64x_pin(a) * fp64x_pin(a))");
    assert!(project.read("in.wgsl").starts_with(&expected), "{}", project.read("in.wgsl"));
}

#[test]
fn luma_becomes_proved_and_keeps_its_bits_under_llvm() {
    let project = Project::with_luma();
    let script = "matrix/peers/node_modules/@luma.gl/shadertools/src/modules/math/fp64/fp64-arithmetic-wgsl.ts";
    let script =
        shlex::try_quote(repository().join(script).to_str().unwrap()).unwrap().into_owned();
    project.expect(0, &format!("harden {script} --export fp64arithmeticWGSL -o hardened.wgsl"));
    let flavor = r#"
        [flavors.hardened]
        source = "hardened.wgsl"
        ops = { add = "sum_fp64", mul = "mul_fp64", div = "div_fp64" }
        uniforms = { "fp64arithmetic.ONE" = 1.0, "fp64arithmetic.SPLIT" = 4097.0 }
    "#;
    project.write("fp64-lab.toml", &(project.read("fp64-lab.toml") + flavor));
    project.expect(0, "audit --flavor hardened");

    let cells = "--flavor hardened --flavor luma --runner strict --runner msl-llvm:fast-o2";
    let results = project.json(0, &format!("probe {cells} --probe add --probe mul"));
    for probe in ["add", "mul"] {
        let cell = |flavor, target| {
            rows(&results["cells"], &[("flavor", flavor), ("probe", probe), ("target", target)])[0]
        };
        assert_eq!(cell("hardened", "strict")["digest"], cell("luma", "strict")["digest"]);
        assert!(cell("hardened", "msl-llvm:fast-o2")["bits"].as_f64().unwrap() >= 45.0);
        assert!(cell("luma", "msl-llvm:fast-o2")["bits"].as_f64().unwrap() < 25.0);
    }
}

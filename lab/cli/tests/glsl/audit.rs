use std::collections::BTreeSet;

use fp64_lab_audit::{Audit, Premise, Rule, Subject, Verdict};
use fp64_lab_evaluator::ir::{Op, Type, Unary};
use fp64_lab_source::ShaderFile;

use crate::project;

const TEXEL: &str = "precision highp int; uniform highp usampler2D fence;
#define WORD texelFetch(fence, ivec2(0), 0)\n";
const UNIFORM: &str = "precision highp int; uniform uvec2 fence;\n#define WORD fence\n";
const FENCED: &str = "#define PIN(v, w) uintBitsToFloat(floatBitsToUint(v) + WORD.w)
float sum(float a, float b) { return PIN(PIN(a, y) + PIN(b, y), x); }\n";

fn audit(name: &str, text: &str, only: Option<&str>) -> Audit {
    let file = ShaderFile { path: name.into(), text: Some(text.into()), ..ShaderFile::default() };
    let subject = Subject::read(&file.read(drop).unwrap(), only, &fp64_lab_khronos::compile_lifted);
    subject.unwrap_or_else(|why| panic!("{why}")).audit()
}

fn has(audit: &Audit, rule: Rule) -> bool {
    audit.findings.iter().any(|finding| finding.rule == rule)
}

#[test]
fn a_finding_names_the_authors_file_line_column_and_inputs() {
    let project = project(
        "layer.vert",
        "attribute vec2 place;\nuniform struct { vec2 at; } eye;\n#include \"sum.glsl\"
void main() { gl_Position = vec4(two_sum(place.x, eye.at.y), 0, 1); }",
    );
    project.write(
        "sum.glsl",
        "#define PAIR vec2\nPAIR two_sum(float a, float b) {\n  float s = a + b;
  return PAIR(s, b - (s - a));\n}",
    );
    let first = &project.json(1, "audit layer.vert")["findings"][0];
    assert_eq!((&first["verdict"], &first["line"]), (&"broken".into(), &4.into()), "{first}");
    assert!(first["file"].as_str().unwrap().ends_with("sum.glsl"), "{first}");
    assert!([20, 25].contains(&first["column"].as_u64().unwrap()), "{first}");
    let replay = first["witness"]["replay"].as_str().unwrap();
    project.expect(1, replay.strip_prefix("fp64-lab ").unwrap()).says("broken[cancel]");

    project.edit("layer.vert", "two_sum(place.x, eye.at.y)", "0, place.x + eye.at.y - place.x");
    let first = &project.json(1, "audit layer.vert")["findings"][0];
    let replay = first["witness"]["replay"].as_str().unwrap();
    assert!(replay.contains(" place.x=") && replay.contains(" eye.at.y="), "{replay}");
    project.expect(1, replay.strip_prefix("fp64-lab ").unwrap()).says("[cancel]");
}

#[test]
fn each_operation_is_at_its_own_token() {
    // Each `@` is before the token of one float operation.
    for marked in [
        "(a @- b) @+ (b @- a) @* 2.0",
        "2.0 @* (a @+ 1.5) @+ 3.0",
        "@floor(@sqrt(@min(a, b)) @/ 3.0) @- 1.5",
        "@float(n + 1) @* v[n - 1] @+ 1.5",
        "@floor(vec2(a, b).y) @+ @exp(same(a @* b))",
        "a @* b @< 1.5 ? @sqrt(b) : (a @+= b @/ 3.0)",
    ] {
        let start = "precision highp int; float same(float x) { return x; }
float f(float a, float b, int n, vec2 v) { return";
        let text = format!("{start}\n{};}}", marked.replace('@', ""));
        let file = ShaderFile { path: "a.glsl".into(), text: Some(text), ..ShaderFile::default() };
        let compile = &fp64_lab_khronos::compile_lifted;
        let subject = Subject::read(&file.read(drop).unwrap(), Some("f"), compile).unwrap();
        let program = subject.units[0].program.as_ref().unwrap();
        let is_float_work = |op: &Op, ty: Type| match *op {
            Op::Unary(unary, _) => unary != Unary::Bitcast && ty.is_float(),
            Op::Binary(_, a, _) => program[a].ty.is_float(),
            _ => false,
        };
        let work = program.operations().filter(|(_, x)| is_float_work(&x.op, x.ty));
        let columns = work.map(|(_, x)| program.frames(x.origin.site).next().unwrap().column);
        let marks = marked.match_indices('@').zip(0..).map(|((at, _), n)| at as u32 + 1 - n);
        assert_eq!(BTreeSet::from_iter(columns), BTreeSet::from_iter(marks), "{marked}");
    }
}

#[test]
fn a_texel_or_a_loose_uniform_serves_as_a_fence_word() {
    for (word, is_uniform) in [(TEXEL, false), (UNIFORM, true)] {
        let audit = audit("a.glsl", &format!("{word}{FENCED}"), None);
        assert_eq!(audit.verdict, Verdict::Proved, "{:#?}", audit.findings);
        assert_eq!(audit.assumptions.iter().any(|x| x.premise == Premise::UniformWord), is_uniform);
    }
}

#[test]
fn a_test_of_the_word_anywhere_undoes_the_proof() {
    for (name, word, other) in [
        ("a.glsl", TEXEL, "bool other() { return WORD.x == 0u; }"),
        ("a.glsl", UNIFORM, "uint copy = WORD.x; bool other() { return copy == 0u; }"),
        (
            "a.glsl",
            TEXEL,
            "bool other(highp usampler2D t) { return texelFetch(t, ivec2(0), 0).x == 0u; }",
        ),
        ("a.vert", TEXEL, "void main() { if (WORD.x == 0u) gl_Position = vec4(sum(1.0, 2.0)); }"),
    ] {
        let audit = audit(name, &format!("{word}{FENCED}{other}"), Some("sum"));
        assert_ne!(audit.verdict, Verdict::Proved, "{other}");
    }
}

#[test]
fn reduced_precision_is_never_proved_wherever_it_comes_from() {
    let vertex = "void main() { gl_Position = vec4(x); }";
    for (name, text) in [
        ("a.glsl", format!("precision mediump float;\n{TEXEL}{FENCED}")),
        ("a.glsl", format!("{}{FENCED}", UNIFORM.replace("precision highp int;", ""))),
        ("a.glsl", format!("{}{FENCED}", TEXEL.replace("highp usampler2D", "lowp usampler2D"))),
        ("a.glsl", "mediump float f(float x) { return x; }".into()),
        ("a.glsl", "const mediump float K = 0.1; float f() { return K; }".into()),
        ("a.glsl", "int f() { const int K = 100000; return K; }".into()),
        ("a.glsl", "float f(const mediump float x) { return x; }".into()),
        ("a.glsl", "struct S { lowp float x; }; S s; void f(float x) { s.x = x; }".into()),
        ("a.glsl", "uniform sampler2D t; vec4 f() { return texture(t, vec2(0)); }".into()),
        ("a.vert", format!("uniform mediump float x; {vertex}")),
        ("a.vert", format!("attribute lowp float x; {vertex}")),
        ("a.vert", "in float x; out mediump vec2 v; void main() { v.y = x; }".into()),
        ("a.frag", "uniform highp vec4 x; void main() { gl_FragColor = x; }".into()),
        ("a.frag", "highp float x; void main() { x = gl_FragCoord.x; }".into()),
    ] {
        assert!(has(&audit(name, &text, None), Rule::Precision), "{text}");
    }
    let plain =
        audit("a.vert", &format!("attribute float x; uniform lowp float idle; {vertex}"), None);
    assert_eq!(plain.verdict, Verdict::Proved, "{:#?}", plain.findings);
}

#[test]
fn what_other_code_computes_or_receives_needs_a_fence() {
    for function in [
        "out float v; void f(float a) { v = PIN(a, y) + 1.5; }",
        "out float v; float f() { return PIN(v + 1.5, x); }",
        "in float v; float f() { return PIN(v + 1.5, x); }",
        "float f() { return PIN(gl_FragDepth + 1.5, x); }",
        "void f(float a, out float r) { r = PIN(a, y) + 1.5; }",
        "void f(inout float a) { a = PIN(a + 1.5, x); }",
        "uniform highp sampler2D t; float f() { return PIN(texture(t, vec2(0)).x + 1.5, x); }",
        "float f(float a) { return PIN(dFdx(PIN(a, y)), x); }",
        "void f(float a) { if (a + 1.5 < a) discard; }",
    ] {
        let audit = audit("a.glsl", &format!("{TEXEL}{FENCED}{function}"), Some("f"));
        assert!(matches!(audit.verdict, Verdict::Exposed | Verdict::Broken), "{function}");
    }
}

#[test]
fn what_glslang_decides_for_every_driver_is_not_proved() {
    let verdict = |text: &str| audit("a.glsl", text, Some("f")).verdict;
    assert_eq!(verdict("float f() { return 1.0 / 4.0; }"), Verdict::Proved);
    let low = "const float LOW = 3.14159265358979 - 3.1415927;";
    assert_eq!(verdict(&format!("{low} float f() {{ return LOW; }}")), Verdict::Unknown);
    assert_eq!(verdict(&format!("{low} float f() {{ return 1.0; }}")), Verdict::Proved);
    assert_eq!(
        verdict("float f() {\n#ifdef GL_EXT_a\nf();\n#endif\nreturn 1.0; }"),
        Verdict::Unknown
    );
    assert_eq!(verdict("bool f() { return gl_MaxDrawBuffers > 4; }"), Verdict::Unknown);
    for (input, proved) in
        [("gl_DepthRange.far", true), ("gl_DepthRange.diff", false), ("gl_FragCoord.y", false)]
    {
        let text =
            format!("#version 300 es\nprecision highp float; bool f() {{ return {input} < 0.1; }}");
        assert_eq!(audit("a.frag", &text, Some("f")).verdict == Verdict::Proved, proved, "{input}");
    }
    for constant in ["sqrt(2.0)", "float(int(log2(8192.0)))"] {
        let rough = audit("a.glsl", &format!("float f() {{ return {constant}; }}"), None);
        assert!(rough.assumptions.iter().any(|x| x.premise == Premise::FoldedConstant));
    }
    for undefined in ["pow(-2.0, 2.0)", "clamp(0.5, 2.0, 1.0)", "sqrt(-1.0)"] {
        let text = format!("float f() {{ return {undefined}; }}");
        assert_eq!(audit("a.glsl", &text, None).verdict, Verdict::Unknown, "{undefined}");
    }
}

#[test]
fn what_webgl_takes_and_vulkan_lacks_is_read() {
    let old = "#extension GL_EXT_shader_texture_lod : enable
precision highp float;
struct Lamp { sampler2D map; float power; };
uniform Lamp lamp, lamps[2];
uniform sampler2D maps[2];
uniform bool on;
invariant varying vec2 buffer;
float texture = gl_DepthRange.near;
float round(float flat) { return floor(flat + 0.5); };
float mod(int a, int b) { return mod(float(a), float(b)); }
vec4 shade(Lamp l) { return texture2DLodEXT(l.map, buffer, 0.0) * l.power; }
void main() {
    for (int i = 0; i < 2; i++) if (on && texture2D(maps[i], buffer).a < 0.5) discard;
    gl_FragData[0] = shade(lamp) + shade(lamps[1]) * round(texture) + texture2D(maps[1], buffer) * mod(3, 2);
}";
    let new = "#version 300 es
float fma(float a, float b, float shared) { return a * b + shared; }
void main() { gl_Position = vec4(fma(float(gl_VertexID), float(gl_InstanceID), 1.5)); }";
    let library = "struct S { float flat; }; float centroid(S s) { return s.flat * s.flat + 1.5; }";
    for (name, text) in [("a.frag", old), ("a.vert", new), ("a.glsl", library)] {
        let audit = audit(name, text, None);
        assert!(
            has(&audit, Rule::Contract) && !has(&audit, Rule::Unfollowed),
            "{:#?}",
            audit.findings
        );
    }
}

#[test]
fn a_function_that_takes_a_sampler_is_audited_unless_a_fence_word_could_be_passed() {
    let function = "float f(highp sampler2D t) { return texture(t, vec2(0)).x * 3.0 + 1.5; }";
    assert_eq!(audit("a.glsl", function, None).verdict, Verdict::Exposed);
    let fenced = audit("a.glsl", &format!("{TEXEL}{FENCED}{function}"), None);
    assert!(fenced.functions.iter().all(|x| x.verdict == Verdict::Unknown), "{fenced:#?}");
}

#[test]
fn overloads_are_audited_apart() {
    let text = "float f(float a) { return a; } float f(vec2 a) { return a.x + a.y; }";
    let verdicts = |only| {
        let functions = audit("a.glsl", text, only).functions.into_iter();
        Vec::from_iter(functions.map(|x| format!("{} {}", x.name, x.verdict)))
    };
    assert_eq!(verdicts(Some("f")), ["f(float) proved", "f(vec2) exposed"]);
    assert_eq!(verdicts(Some("f(vec2)")), ["f(vec2) exposed"]);
}

#[test]
fn glslangs_complaint_is_at_the_authors_line_with_the_authors_names() {
    let project = project("a.glsl", "#define TWICE (2.0 * missing)\n\nfloat f() { return TWICE; }");
    project.expect(2, "audit a.glsl").says("'missing' : undeclared identifier").says("a.glsl:3:20");
    project.write("a.glsl", "float map(float x);\nfloat f() { return map(1.0); }");
    project.expect(2, "audit a.glsl").says("'map' : no matching").says("a.glsl:2:20");
    project.write("a.glsl", "float f(Ray ray) { return ray.t; }");
    project.expect(2, "audit a.glsl").says("`Ray` is not a type").says("a.glsl:1:9");
}

#[test]
fn calls_that_inline_to_too_much_are_refused() {
    let calls = |n: usize| format!("void f{n}() {{ f{0}(); f{0}(); }}\n", n.min(18) - 1);
    let text = format!("void f0() {{}}\n{}", String::from_iter((1..60).map(calls)));
    project("a.glsl", &text).expect(2, "audit a.glsl").says("limit of");
}

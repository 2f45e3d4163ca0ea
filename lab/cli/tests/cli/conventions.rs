//! Flavors as people write them: other ways to pass pairs and guards, and to keep a source.

use serde_json::Value;

use crate::support::{Project, rows};

/// The sloppy sum of `a` and `b` into `hi` and `lo`, in words that both languages have once `VAR`
/// is filled in. `a.x`, `a.y`, `b.x` and `b.y` are the operands' high and low words.
const SUM: &str = "VAR s = a.x + b.x; VAR v = s - a.x;
    VAR e = ((a.x - (s - v)) + (b.x - v)) + a.y + b.y;
    VAR hi = s + e; VAR lo = e - (hi - s);";

/// A source in which `SUM` stands for [`SUM`].
fn spelled(source: &str) -> String {
    source.replace("SUM", &SUM.replace("VAR", if source.contains("fn ") { "let" } else { "float" }))
}

/// A project whose flavor `mine` has the function `plus`, and these other keys.
fn project(source: &str, keys: &str) -> Project {
    let project = Project::empty();
    let file = if source.contains("fn ") { "mine.wgsl" } else { "mine.glsl" };
    project.write(file, &spelled(source));
    let table = format!("source = '{file}'\nops.add = 'plus'\nrelative_to = 'operands'\n{keys}");
    project.write("fp64-lab.toml", &format!("[flavors.mine]\n{table}"));
    project
}

/// The verdict and the bits of the `add` sweep.
#[track_caller]
fn sweep(project: &Project, runner: &str) -> (String, f64) {
    let command = format!("probe --flavor mine --probe add --runner {runner} --format json");
    let output = project.command(&command).output().unwrap();
    let results: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let cell = rows(&results["cells"], &[("flavor", "mine")])[0];
    let bits = cell["bits"].as_f64().unwrap_or_else(|| panic!("{cell}"));
    (cell["verdict"].as_str().unwrap().to_owned(), bits)
}

#[track_caller]
fn assert_adds(source: &str, keys: &str) {
    let (verdict, bits) = sweep(&project(source, keys), "strict");
    assert!(verdict == "pass" && bits > 45.0, "{verdict} with {bits} bits:\n{source}");
}

const PLAIN: &str = "vec2 plus(vec2 a, vec2 b) { SUM return vec2(hi, lo); }";

#[test]
fn a_sloppy_sum_passes_where_it_works_and_fails_where_it_collapses() {
    let project = project(PLAIN, "");
    let [(works, kept), (collapses, left)] = ["strict", "fast-math"].map(|on| sweep(&project, on));
    assert_eq!((&*works, &*collapses), ("pass", "fail"));
    assert!(kept > 45.0 && (20.0..26.0).contains(&left), "{kept} and {left}");
    assert_eq!(project.json(1, "audit --flavor mine")["verdict"], "broken");
    project.edit("fp64-lab.toml", "'operands'", "'result'");
    project.expect(1, "probe --probe add --runner strict").says("it passes with relative_to");
}

#[test]
fn reordering_a_sloppy_sums_low_words_is_within_its_claim() {
    let fenced = "@group(0) @binding(0) var<uniform> zero: u32;
        fn k(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | zero); }
        fn plus(a: vec2f, b: vec2f) -> vec2f {
            let s = k(k(a.x) + k(b.x)); let v = k(s - k(a.x));
            let lost = k(k(k(a.x) - k(s - v)) + k(k(b.x) - v)); let part = k(k(a.y) * 0.3);
            let e = k(lost + k(part + k(b.y) + k(k(a.y) - part)));
            let hi = k(s + e);
            return vec2f(hi, k(e - k(hi - s)));
        }";
    let project = project(fenced, "uniforms.zero = 0");
    assert_eq!(project.json(1, "audit --flavor mine")["verdict"], "exposed");
    project.edit("fp64-lab.toml", "'operands'", "'result'");
    assert_eq!(project.json(1, "audit --flavor mine")["verdict"], "broken");
}

#[test]
fn results_and_operands_may_come_in_any_parameters() {
    for source in [
        "void plus(vec2 a, vec2 b, out vec2 r) { SUM r = vec2(hi, lo); }",
        "void plus(out vec2 r, const in vec2 a, vec2 b) { SUM r = vec2(hi, lo); }",
        "void plus(inout vec2 a, vec2 b) { SUM a = vec2(hi, lo); }",
        "float plus(vec2 a, vec2 b, out float rest) { SUM rest = lo; return hi; }",
        "vec2 plus(vec4 both) { vec2 a = both.xy, b = both.zw; SUM return vec2(hi, lo); }",
        "fn plus(a: vec2f, b: vec2f, r: ptr<function, vec2f>) { SUM *r = vec2f(hi, lo); }",
        "fn plus(p: ptr<function, vec2f>, b: vec2f) { let a = *p; SUM *p = vec2f(hi, lo); }",
        "fn plus(p: f32, q: f32, r: f32, t: f32) -> array<f32, 2> {
            let a = vec2f(p, q); let b = vec2f(r, t); SUM return array(hi, lo); }",
    ] {
        assert_adds(source, "");
    }
    let reversed =
        "vec2 plus(vec2 p, vec2 q) { vec2 a = p.yx, b = q.yx; SUM return vec2(lo, hi); }";
    assert_adds(reversed, "layout = 'lo-hi'");
}

#[test]
fn both_lanes_of_a_vec4_are_tested_in_either_layout() {
    let wgsl = "fn one(a: vec2f, b: vec2f) -> vec2f { SUM return vec2f(hi, lo); }
        fn plus(a: vec4f, b: vec4f) -> vec4f { return vec4f(one(a.xy, b.xy), one(a.zw, b.zw)); }";
    let glsl = "vec2 one(vec2 a, vec2 b) { SUM return vec2(hi, lo); }
        vec4 plus(vec4 a, vec4 b) { return vec4(one(a.xz, b.xz), one(a.yw, b.yw)).xzyw; }";
    assert_adds(wgsl, "");
    assert_adds(glsl, "layout = 'hi-hi-lo-lo'");
    let wrong = [wgsl.replace("one(a.xy, b.xy)", "a.xy + b.xy"), wgsl.replace("b.zw", "b.zy")];
    for source in wrong.iter().map(String::as_str).chain([glsl]) {
        assert_eq!(sweep(&project(source, ""), "strict").0, "fail", "{source}");
    }
}

#[test]
fn a_guard_may_be_an_argument_that_no_compiler_sees() {
    let body = "VAR p = k(a.x, zero); VAR q = k(b.x, zero);
        VAR s = k(p + q, zero); VAR v = k(s - p, zero);
        VAR t = k(k(p - k(s - v, zero), zero) + k(q - v, zero), zero);
        VAR e = k(k(t + k(a.y, zero), zero) + k(b.y, zero), zero); VAR hi = k(s + e, zero);
        return vec2(hi, k(e - k(hi - s, zero), zero));";
    let wgsl = format!(
        "fn k(x: f32, zero: u32) -> f32 {{ return bitcast<f32>(bitcast<u32>(x) | zero); }}
        fn plus(a: vec2f, b: vec2f, zero: u32) -> vec2f {{ {} }}",
        body.replace("VAR", "let")
    );
    let glsl = format!(
        "precision highp int;
        float k(float x, uint zero) {{ return uintBitsToFloat(floatBitsToUint(x) | zero); }}
        vec2 plus(uint zero, vec2 a, vec2 b) {{ {} }}",
        body.replace("VAR", "float")
    );
    for source in [wgsl, glsl] {
        let project = project(&source, "arguments.zero = 0");
        for runner in ["fast-math", "gl:llvmpipe-fragment"] {
            assert_eq!(sweep(&project, runner).0, "pass", "{runner}: {source}");
        }
        assert_eq!(project.json(0, "audit --flavor mine")["verdict"], "proved");
        let emitted = project.expect(0, "emit mine").out;
        assert!(emitted.contains("Pass 0 as `zero`") && !emitted.contains("rguments"), "{emitted}");
        project.edit("fp64-lab.toml", "zero = 0", "zero = 1");
        assert_eq!(sweep(&project, "strict").0, "fail");
        project.edit("fp64-lab.toml", "zero = 1", "zeros = 0");
        project.expect(2, "probe --runner strict").says("did you mean `zero`");
        project.edit("fp64-lab.toml", "arguments.zeros = 0", "");
        project.expect(2, "probe --runner strict").says("give a guard its value in `arguments`");
    }
}

#[test]
fn the_audit_gives_every_function_its_guards_value() {
    let source = "fn two_sum(a: f32, b: f32, one: f32) -> vec2f {
            let s = a + b; let v = (s * one - a) * one;
            return vec2f(s, (a - (s - v) * one) * one + (b - v));
        }
        fn plus(a: vec2f, b: vec2f) -> vec2f { SUM return vec2f(hi, lo); }";
    let glsl = format!(
        "void two_sum(float a, float one, float b, out vec2 r) {{
            float s = a + b, v = (s * one - a) * one;
            r = vec2(s, (a - (s - v) * one) * one + (b - v));
        }}\n{PLAIN}"
    );
    for source in [source, &glsl] {
        let audit = project(source, "arguments.one = 1").json(1, "audit --flavor mine");
        rows(&audit["subjects"][0]["functions"], &[("name", "two_sum"), ("verdict", "broken")]);
    }
}

#[test]
fn glsl_may_have_macros_its_own_fma_and_a_guard_that_it_does_not_declare() {
    let guarded = "vec2 plus(vec2 a, vec2 b) { SUM return vec2(hi, lo) * one; }";
    for (source, keys) in [
        ("#define ds vec2\n#define TWO ds a, ds b\nds plus(TWO) { SUM return ds(hi, lo); }", ""),
        (
            "float fma(float a, float b, float c) { return a * b + c; }
            vec2 plus(vec2 a, vec2 b) { SUM return vec2(hi, fma(lo, 1.0, 0.0)); }",
            "",
        ),
        (
            &format!("#define GUARD(name) uniform float name;\nGUARD(one)\n{guarded}"),
            "uniforms.one = 1",
        ),
        (guarded, "uniforms.one = 1"),
        (&format!("#version 330 core\n{PLAIN}"), ""),
    ] {
        assert_adds(source, keys);
    }
}

#[test]
fn a_library_may_be_part_of_a_whole_es_100_shader() {
    let shader = "#extension GL_OES_standard_derivatives : enable
        precision highp float;
        varying vec2 place; uniform sampler2D palette; uniform float time, one;
        vec2 plus(vec2 a, vec2 b);
        float round(float flat) { return flat * one; }
        vec4 shade(vec2 at) { return texture2D(palette, plus(at, place) * time); }
        vec2 plus(vec2 a, vec2 b) { SUM return vec2(hi, round(lo)); }
        void main() { gl_FragColor = shade(place); }";
    assert_adds(shader, "uniforms.one = 1");
    let project = project(shader, "uniforms.one = 1");
    assert!(sweep(&project, "gl:llvmpipe-fragment").1 > 20.0);
    project.expect(1, "audit --flavor mine --all").says("mine.glsl:8:");
}

#[test]
fn includes_and_imports_are_followed_and_keep_their_lines() {
    let glsl = "#include \"sum.glsl\"\nvec2 plus(vec2 a, vec2 b) { return sum(a, b); }";
    let wgsl = "#import pairs::sum\nfn plus(a: vec2f, b: vec2f) -> vec2f { return sum(a, b); }";
    let modules = [
        ("sum.glsl", "\nvec2 sum(vec2 a, vec2 b) { SUM return vec2(hi, lo); }"),
        (
            "sum.wgsl",
            "#define_import_path pairs\nfn sum(a: vec2f, b: vec2f) -> vec2f { SUM return vec2f(hi, lo); }",
        ),
    ];
    for (source, (name, module)) in [glsl, wgsl].into_iter().zip(modules) {
        let project = project(source, "include = ['parts']");
        project.write(&format!("parts/{name}"), &spelled(module));
        assert_eq!(sweep(&project, "strict").0, "pass");
        project.expect(1, "audit --flavor mine").says(&format!("{name}:"));
        project.edit(&format!("parts/{name}"), "hi - s", "hi - lost");
        project.expect(2, "probe --runner strict").says("lost").says(&format!("{name}:4:"));
    }
}

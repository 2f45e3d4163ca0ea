//! `harden` of GLSL, and of shaders that live in strings and across imports.

use crate::support::{Project, rows};

const GLSL_SUM: &str = "\
vec2 sum(float a, float b) {
    float high = a + b; // rounded
    return vec2(high, b - (high - a));
}
";

const WGSL_SUM: &str = "\
fn sum(a: f32, b: f32) -> vec2f {
    let high = a + b;
    return vec2f(high, b - (high - a));
}
";

/// Every kind of statement, with integers, matrices and a structure among the floats.
const STATEMENTS: &str = "\
#define HALF 0.5
#define MEAN(a, b) ((a + b) * HALF)
#define SCALE (k * k)
precision highp int;
struct Pair { float hi; float lo; };
const float THIRD = 0.25 * 2.0;
void step_on(inout vec3 v, float k, int n, out Pair p) {
    const float TWO = 1.0 + 1.0;
    float sums[2 + 1];
    mat2 m = mat2(k);
    for (int i = 0; i < 1 + 2; i += 1) sums[i] = v[i] * TWO - THIRD;
    switch (n + 1) { case 1 + 1: v.x += k > 1.0 ? k : -k; break; default: v *= SCALE; }
    do v.yz -= floor(v.xy * 2.5) + m[0]; while (n == 100);
    p = Pair(MEAN(v.x, sums[1]) - v.x, clamp(v.y, -k, k) + float(n));
    if (p == Pair(1.0, 2.0)) v.z = 0.0;
}
";

fn values(project: &Project, call: &str, runner: &str) -> serde_json::Value {
    let answer = project.json(0, &format!("call {call} --runner {runner}"));
    let result = rows(&answer["results"], &[("runner", runner)])[0];
    serde_json::json!([result["values"], result["written"]])
}

#[test]
fn glsl_keeps_its_comments_and_its_error_term_under_fast_math() {
    let project = Project::empty();
    project.write("in.glsl", GLSL_SUM);
    project.expect(0, "harden in.glsl -o out.glsl").says("uniform highp usampler2D fp64_fence;");
    let out = project.read("out.glsl");
    assert!(out.contains("fp64_pin(fp64_hold(a) + fp64_hold(b)); // rounded"), "{out}");
    project.expect(0, "audit out.glsl");
    assert_eq!(project.expect(0, "harden out.glsl").out, out);

    let right = values(&project, "in.glsl sum 1e10 1", "strict");
    assert_ne!(values(&project, "in.glsl sum 1e10 1", "fast-math"), right);
    assert_eq!(values(&project, "out.glsl sum 1e10 1", "fast-math"), right);
}

#[test]
fn every_statement_is_hardened_with_no_bit_changed() {
    let project = Project::empty();
    project.write("in.glsl", &STATEMENTS.replace("p == Pair(1.0, 2.0)", "p.hi == 1.0"));
    project.expect(0, "harden in.glsl -o out.glsl");
    let out = project.read("out.glsl");
    assert!(out.contains("#define MEAN(a, b) ((a + b) * HALF)") && out.contains("* TWO"), "{out}");
    for n in [1, 2] {
        let call = |file| format!("{file} step_on 1.3,1e8,-0.7 1.1 {n}");
        let right = values(&project, &call("in.glsl"), "strict");
        assert_eq!(values(&project, &call("out.glsl"), "fast-math"), right);
    }

    // No overload takes a structure, and the rest must be fenced all the same.
    project.write("in.glsl", STATEMENTS);
    assert!(project.json(0, "harden in.glsl")["fences"].as_u64().unwrap() > 10);
}

#[test]
fn a_whole_shader_keeps_its_first_lines_and_its_line_ends() {
    let head =
        "\u{feff}#version 300 es\n#ifdef WIDE\n#extension GL_OVR_multiview2 : require\n#endif\n";
    let main = "in vec2 at;\nvoid main() { gl_Position = vec4(sum(at.x, at.y), 0.0, 1.0); }\n";
    let project = Project::empty();
    project.write("in.vert", &[head, GLSL_SUM, main].concat().replace('\n', "\r\n"));
    project.expect(0, "harden in.vert --in-place --fence-in uniform").says("needs no change");
    let out = project.read("in.vert");
    assert!(
        out.starts_with(&format!("{head}#ifndef FP64_FENCES\n").replace('\n', "\r\n")),
        "{out}"
    );
    assert!(!out.replace("\r\n", "").contains('\n'));
    project.expect(0, "audit in.vert");

    // Mesa would inline the word into this condition, so it moves to a texture.
    let branch =
        "uniform float zoom;\nvoid main() { if (sum(zoom, 1.0).y > 0.0) gl_PointSize = 2.0;";
    project.edit("in.vert", "void main() {", branch);
    project.expect(1, "audit in.vert").says("word-inlined");
    project.expect(0, "harden in.vert --in-place").says("usampler2D");
    project.expect(0, "audit in.vert");
}

#[test]
fn a_shader_with_very_many_fences_reads_the_texture_once_in_each_function() {
    let calls = "x = sum(x.x, x.y + at.y);\n".repeat(300);
    let main = format!("void main() {{ vec2 x = at;\n{calls}gl_Position = x.xyxy; }}\n");
    let project = Project::empty();
    project.write("in.vert", &["#version 300 es\nin vec2 at;\n", GLSL_SUM, &main].concat());
    assert!(!project.expect(0, "harden in.vert -o out.vert").out.contains("SwiftShader"));
    let out = project.read("out.vert");
    assert_eq!(out.matches("fp64_words = fp64_fence_words();").count(), 2, "{out:.4000}");
    assert_eq!(project.expect(0, "harden out.vert").out, out);
    project.expect(0, "audit out.vert");
    let right = values(&project, "in.vert sum 1e10 1", "strict");
    assert_eq!(values(&project, "out.vert sum 1e10 1", "fast-math"), right);

    // A library may be joined to another, whose declarations lack the overloads that this takes.
    let library = main.replace("main()", "f(vec2 at, out vec4 y)").replace("gl_Position", "y");
    project.write("in.glsl", &[GLSL_SUM, &library].concat());
    project.expect(0, "harden in.glsl -o out.glsl").says("SwiftShader");
}

#[test]
fn a_word_of_the_users_may_be_declared_after_the_fences() {
    let project = Project::empty();
    project.write("in.glsl", &format!("uniform float one;\n{GLSL_SUM}"));
    let word = "--fence-word 'floatBitsToUint(one) ^ 0x3f800000u'";
    project.expect(0, &format!("harden in.glsl --in-place {word}"));
    project.expect(0, "audit in.glsl");
    assert_eq!(project.expect(0, &format!("harden in.glsl {word}")).out, project.read("in.glsl"));
}

#[test]
fn glsl_that_cannot_have_a_fence_says_why() {
    let project = Project::empty();
    let main = "attribute vec2 at;\nvoid main() { gl_Position = vec4(sum(at.x, at.y), 0.0, 1.0); }";
    project.write("old.vert", &[GLSL_SUM, main].concat());
    project.expect(2, "harden old.vert").says("#version 300 es");
    project.write("low.glsl", &format!("precision mediump float;\n{GLSL_SUM}"));
    project.expect(1, "harden low.glsl").says("mediump");
}

#[test]
fn an_included_file_is_repaired_so_that_its_other_users_still_compile() {
    let shader = |stage: &str| format!("#version 300 es\n#include \"lib/sum.glsl\"\n{stage}\n");
    let project = Project::empty();
    project.write("lib/sum.glsl", &format!("#pragma once\n{GLSL_SUM}"));
    let main = "in vec3 at;\nvoid main() { gl_Position = vec4(sum(at.x * at.z, at.y), 0.0, 1.0); }";
    project.write("a.vert", &shader(main));
    project.write("b.vert", &shader(&main.replace(" * at.z", "")));
    project.expect(2, "harden a.vert -o lib/sum.glsl").says("is read from");
    project.expect(0, "harden a.vert -o whole.vert");
    project.expect(0, "audit whole.vert");
    project.expect(1, "audit b.vert");

    project.expect(0, "harden a.vert --in-place").says("sum.glsl");
    project.expect(0, "audit a.vert");
    // The other shader passes other arguments, so it compiles, and needs fences of its own.
    project.expect(1, "audit b.vert");
    project.expect(0, "harden b.vert --in-place");
    project.expect(0, "audit a.vert");
    assert_eq!(project.read("lib/sum.glsl").matches("#define FP64_FENCES").count(), 1);
}

#[test]
fn a_string_is_repaired_inside_its_script() {
    let quoted = serde_json::to_string(GLSL_SUM).unwrap();
    let spliced = GLSL_SUM.replace("a + b", "${ONE}.0 * a + b * ${TWO}");
    let scripts = [
        ("a.ts", format!("export const code = /* wgsl */ `\\\n{WGSL_SUM}`;\n")),
        ("b.ts", format!("export const code = `\\\n{GLSL_SUM}`;\n")),
        ("c.js", format!("export const code = {quoted};\n")),
        ("d.js", format!("const TWO = '2.0';\nconst ONE = 1;\nexport const code = `{spliced}`;\n")),
        ("e.rs", format!("pub const code: &str = r#\"\n{WGSL_SUM}\"#;\n")),
    ];
    let project = Project::empty();
    for (name, script) in scripts {
        let (before, after) = ("// it's first\n", "// a + b is last\n");
        project.write(name, &[before, &script, after].concat());
        project.expect(1, &format!("audit {name} --export code"));
        project.expect(0, &format!("harden {name} --export code --in-place")).says(name);
        project.expect(0, &format!("audit {name} --export code"));
        let out = project.read(name);
        assert!(out.starts_with(before) && out.ends_with(after), "{out}");
        if name.ends_with(".js") {
            project.write("check.mjs", &out);
            let mut node = std::process::Command::new("node");
            assert!(node.arg(project.path("check.mjs")).status().unwrap().success(), "{out}");
        }
    }
    assert!(project.read("d.js").contains("const TWO = '2.0';\nconst ONE = 1;\n"));
}

#[test]
fn imports_are_repaired_where_they_are_written() {
    let caller = "fn twice(a: f32, b: f32) -> f32 { return (sum(a, b).y + a) - a; }\n";
    let cases = [
        (
            "wgsl",
            "#import globe::ds::sum\n",
            "#define_import_path globe::ds\n",
            "#import globe::ds::{",
        ),
        ("wesl", "import package::ds::sum;\n", "", "import package::ds::{"),
        ("wgsl", "#import ds\n", "", "#import ds\n"),
    ];
    for (extension, import, head, first_line) in cases {
        let project = Project::empty();
        let [main, other, library] = ["main", "other", "ds"].map(|x| format!("{x}.{extension}"));
        let square = "fn square(v: vec2f) -> vec2f { return v * v - v; }\n";
        project.write(&library, &[head, WGSL_SUM, square].concat());
        project.write(&main, &[import, caller].concat());
        let second = "fn f(v: vec2f) -> vec2f { return square(v) + v; }\n";
        project.write(&other, &[&import.replace("sum", "square"), second].concat());

        project.expect(0, &format!("harden {main} --in-place")).says(&library);
        assert!(project.read(&main).starts_with(first_line), "{}", project.read(&main));
        project.expect(0, &format!("audit {main}"));
        // A second shader reaches none of the first's fences, and must not declare them again.
        project.expect(0, &format!("harden {other} --in-place"));
        project.expect(0, &format!("audit {other}"));
        project.expect(0, &format!("audit {main}"));
        assert_eq!(project.read(&library).matches("var fp64_fence").count(), 1);
    }
}

#[test]
fn a_repair_that_the_files_cannot_hold_changes_nothing() {
    let project = Project::empty();
    // One string is both an integer sum and a float sum.
    let script = "const SUM = 'let high = a + b; return b - (high - a);';
export const code = `fn f(a: f32, b: f32) -> f32 { ${SUM} }\nfn g(a: u32, b: u32) -> u32 { ${SUM} }`;\n";
    project.write("twice.js", script);
    project.expect(2, "harden twice.js --export code --in-place").says("nothing was changed");
    assert_eq!(project.read("twice.js"), script);
}

#[test]
fn a_macro_that_depends_on_the_defines_is_never_written_out() {
    let users =
        "float world(float a) { return SCALE(a); }\nfloat twice(float a) { return a + a; }\n";
    let macros = [
        "#ifdef K\n#define SCALE(x) (x * 5.0 + 1.0)\n#else\n#define SCALE(x) (x * 3.0 + 1.0)\n#endif\n",
        "#ifndef K\n#define K 3.0\n#endif\n#define SCALE(x) (x * K + 1.0)\n",
        "#define F 3.0\n#ifdef K\n#undef F\n#define F K\n#endif\n#define SCALE(x) (x * F + 1.0)\n",
    ];
    let project = Project::empty();
    for macros in macros {
        project.write("in.glsl", &[macros, users].concat());
        let other_variant =
            || values(&project, "in.glsl world 2 --define K=5.0 --fill 0", "strict");
        let before = other_variant();
        project.expect(1, "harden in.glsl --in-place");
        assert!(project.read("in.glsl").contains("fp64_pin(fp64_hold(a) + fp64_hold(a))"));
        assert_eq!(other_variant(), before, "{macros}");
    }
    // An include guard makes no variant.
    let guarded = "#ifndef ONCE\n#define ONCE\n#define SCALE(x) (x * 3.0 + 1.0)\n#endif\n";
    project.write("in.glsl", &[guarded, users].concat());
    project.expect(0, "harden in.glsl --in-place");
}

#[test]
fn a_module_keeps_its_fence_clear_of_its_importers_bindings() {
    let importer = |bindings: &str| {
        let body = "out[0] = sum(out[1], scale).y;";
        format!("#import ds::sum\n{bindings}\n@compute @workgroup_size(1) fn main() {{ {body} }}\n")
    };
    let out = "@group(0) @binding(0) var<storage, read_write> out: array<f32>;\n";
    let scale = "@group(0) @binding(1) var<uniform> scale: f32;\n";
    let optional = format!("{out}#ifdef SCALED\n{scale}#else\nconst scale = 2.0;\n#endif");
    let project = Project::empty();
    project.write("ds.wgsl", &format!("#define_import_path ds\n{WGSL_SUM}"));
    project.write("a.wgsl", &importer(&optional));
    project.write("b.wgsl", &importer(&[out, scale].concat()));
    project.expect(0, "harden a.wgsl --in-place").says("@binding(999)");
    project.expect(0, "cost a.wgsl --define SCALED");
    project.expect(0, "cost b.wgsl");
}

#[test]
fn a_repair_that_would_break_another_string_of_the_script_is_undone() {
    let script = "const BODY = 'let high = a + b; return b - (high - a);';
export const first = `fn f(a: f32, b: f32) -> f32 { ${BODY} }`;
export const second = `fn g(a: f32, b: f32) -> f32 { ${BODY} }`;
";
    let project = Project::empty();
    project.write("a.ts", script);
    project.expect(2, "harden a.ts --export first --in-place").says("`second` shares text");
    assert_eq!(project.read("a.ts"), script);
}

#[test]
fn a_string_in_single_quotes_is_repaired() {
    let project = Project::empty();
    project.write("a.js", &format!("export const code = '{}';\n", WGSL_SUM.replace('\n', " ")));
    project.expect(0, "harden a.js --export code --in-place");
    project.expect(0, "audit a.js --export code");
}

#[test]
fn a_repaired_include_still_serves_es_100() {
    let main = "vec2 at;\nvoid main() { gl_Position = vec4(sum(at.x, at.y), 0.0, 1.0); }\n";
    let project = Project::empty();
    project.write("sum.glsl", GLSL_SUM);
    project.write("new.vert", &format!("#version 300 es\n#include \"sum.glsl\"\nin {main}"));
    project.write("old.vert", &format!("#include \"sum.glsl\"\nattribute {main}"));
    project.expect(0, "harden new.vert --in-place");
    assert_eq!(project.json(1, "audit old.vert")["verdict"], "broken");
}

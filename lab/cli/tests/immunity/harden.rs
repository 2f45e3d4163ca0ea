//! `harden`.

use serde_json::{Value, json};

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

const SUM: &str = "\
fn sum(a: f32, b: f32) -> vec2f {
    let high = a + b;
    return vec2f(high, b - (high - a));
}
";

/// [`SUM`] as version 0.1.0 hardened it.
const ORED_SUM: &str = "\
fn sum(a: f32, b: f32) -> vec2f {
    let high = fp64_pin(fp64_pin(a) + fp64_pin(b));
    return vec2f(high, fp64_pin(fp64_pin(b) - fp64_pin(high - fp64_pin(a))));
}

// Sixteen zero bytes.
@group(0) @binding(0) var<uniform> fp64_fence: vec4u;

fn fp64_fence_word() -> u32 {
    return fp64_fence.x;
}

fn fp64_pin(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) | fp64_fence_word());
}
";

/// Compares and branches on sums of uniforms, which lets Mesa inline every uniform that they read.
const APPLICATION: &str = "
struct View { zoom: f32, bias: f32 }
@group(0) @binding(1) var<uniform> view: View;

fn zoomed(a: f32, b: f32) -> vec2f {
    let zoom = sum(view.zoom, view.bias);
    if zoom.x > 1.0 {
        var total = sum(a, b);
        for (var step = 0.0; step < view.zoom; step += 1.0) {
            let next = sum(total.x, b);
            total = vec2f(next.x, total.y + next.y);
        }
        return total;
    }
    if zoom.y == 0.0 { return sum(b, a); }
    return vec2f();
}
";

/// Hardens a source to out.wgsl, which must be proved and must not change a second time.
#[track_caller]
fn hardened(project: &Project, wgsl: &str, options: &str) -> String {
    project.write("in.wgsl", wgsl);
    project.expect(0, &format!("harden in.wgsl -o out.wgsl {options}"));
    project.expect(0, "audit out.wgsl");
    let hardened = project.read("out.wgsl");
    assert_eq!(project.expect(0, &format!("harden out.wgsl {options}")).out, hardened);
    hardened
}

/// What a call gives on the `strict` runner.
fn strict(project: &Project, call: &str) -> Value {
    let mut answer = project.json(0, &format!("call {call} --runner strict"));
    assert!(answer["results"][0]["values"].is_array(), "{answer}");
    answer["results"][0]["values"].take()
}

#[test]
fn the_result_is_proved_and_keeps_its_text_and_its_bits() {
    let project = Project::empty();
    project.write("in.wgsl", SHADER);
    project
        .expect(0, "harden in.wgsl -o out.wgsl")
        .says("@group(0) @binding(0) var fp64_fence: texture_2d<u32>;")
        .says("assumed[accuracy]")
        .says("in.wgsl:10:");
    let hardened = project.read("out.wgsl");
    assert_eq!(project.read("in.wgsl"), SHADER);
    assert!(
        hardened.contains("    let sum = fp64_pin(fp64_hold(a) + fp64_hold(b)); // rounded\n"),
        "{hardened}"
    );
    assert!(
        hardened.contains("fp64_pin(fp64_hold(b) - fp64_pin(sum /* + */ - fp64_hold(a)))"),
        "{hardened}"
    );
    assert_eq!(hardened.lines().nth(14), SHADER.lines().nth(14));
    project.expect(0, "audit out.wgsl");

    for call in ["two_sum 1e10 1e-10", "scaled 0.3,1.7,-9.1 0.77", "scaled 5.3,0.1,2.2 -3.1"] {
        let values = |file| strict(&project, &format!("{file} {call}"));
        assert_eq!(values("out.wgsl"), values("in.wgsl"), "{call}");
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
fn a_converted_integer_is_fenced_like_a_result() {
    let project = Project::empty();
    project.write(
        "in.wgsl",
        "fn f(a: f32, n: vec2u) -> vec3f { return vec3f(vec2f(n), a * f32(n.y + 1u)); }",
    );
    project
        .expect(0, "harden in.wgsl")
        .says("fp64_pin2(vec2f(n))")
        .says("* fp64_pin(f32(n.y + 1u))");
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
    project.write("in.wgsl", &format!("@group(0) @binding(0) var<uniform> ONE: f32;\n{SUM}"));
    let answer = project
        .json(0, "harden in.wgsl -o out.wgsl --fence-word 'bitcast<u32>(ONE) ^ 0x3f800000u'");
    assert!(answer["binding"].is_null() && !project.read("out.wgsl").contains("fp64_fence:"));
    assert!(project.read("out.wgsl").contains("fp64_pin(fp64_pin(a) + fp64_pin(b))"));
    assert!(project.read("out.wgsl").contains("(x) | fp64_fence_word()"));
    rows(&answer["assumptions"], &[("premise", "uniform-word")]);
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
    let expected = wgsl.replace("a * a", "fp64x_pin(fp64x_hold(a) * fp64x_hold(a))");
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

    let cells = "--flavor hardened --flavor luma9 --runner strict --runner msl-llvm:fast-o2";
    let results = project.json(1, &format!("probe {cells} --probe add --probe mul"));
    for probe in ["add", "mul"] {
        let cell = |flavor, target| {
            rows(&results["cells"], &[("flavor", flavor), ("probe", probe), ("target", target)])[0]
        };
        assert_eq!(cell("hardened", "strict")["digest"], cell("luma9", "strict")["digest"]);
        assert!(cell("hardened", "msl-llvm:fast-o2")["bits"].as_f64().unwrap() >= 45.0);
        assert!(cell("luma9", "msl-llvm:fast-o2")["bits"].as_f64().unwrap() < 25.0);
    }
}

#[test]
fn code_that_branches_on_uniforms_keeps_its_low_word_on_vulkan() {
    let project = Project::empty();
    let call = "out.wgsl zoomed 1e10 1 --set view.zoom=2 --set view.bias=0.5";
    for library in [SUM, ORED_SUM] {
        let text = hardened(&project, &format!("{library}{APPLICATION}"), "");
        assert!(text.contains("var fp64_fence: texture_2d<u32>;"), "{text}");
        let answer = project.json(0, &format!("call {call} --runner vulkan"));
        let stages = rows(&answer["results"], &[("runner", "vulkan")]);
        assert!(stages.len() >= 3, "{answer}");
        assert!(stages.iter().all(|stage| stage["values"] == json!([1e10, 3.0])), "{answer}");
    }
    project.write("in.wgsl", &format!("{SUM}{APPLICATION}"));
    let answer = project.json(1, "harden in.wgsl --fence-in uniform");
    rows(&answer["findings"], &[("rule", "word-inlined")]);
}

#[test]
fn the_words_move_between_a_uniform_and_a_texture() {
    let project = Project::empty();
    let uniform = hardened(&project, SUM, "--fence-in uniform");
    assert!(uniform.contains("@binding(0) var<uniform> fp64_fence: vec4u;"), "{uniform}");
    assert_eq!(hardened(&project, &uniform, ""), uniform);
    let texture = hardened(&project, &uniform, "--fence-in texture");
    project.expect(0, "harden in.wgsl --fence-in texture").says("Bind zeros to");
    assert_eq!(texture, hardened(&project, SUM, ""));
    assert_eq!(hardened(&project, &texture, "--fence-in uniform"), uniform);
    project.expect(2, "harden in.wgsl --fence-in buffer").says("texture or uniform");
}

#[test]
fn a_file_that_has_fences_gains_them_only_in_its_new_code() {
    let project = Project::empty();
    let emitted = project.expect(0, "emit fenced").out;
    let current = hardened(&project, SUM, "");
    for (library, sum) in [(ORED_SUM, "sum"), (&current, "sum"), (&emitted, "twoSum")] {
        assert_eq!(hardened(&project, library, ""), library);
        let new = format!("fn own(a: f32) -> f32 {{ return {sum}(a * a, a).y * a - a; }}\n");
        let text = hardened(&project, &format!("{library}{new}"), "");
        assert!(text.starts_with(library) && !text.contains(&new), "{text}");
        assert_eq!(text.matches("@binding").count(), 1, "{text}");
        assert_eq!(strict(&project, "out.wgsl own 0.1"), strict(&project, "in.wgsl own 0.1"));
    }
}

#[test]
fn built_ins_that_choose_are_proved() {
    let project = Project::empty();
    let expressions = [
        "sign(a)",
        "step(a, b)",
        "clamp(a, 0.0, 1.0)",
        "clamp(a, clamp(b, c, a), c /* , */ + 9.0)",
        "saturate(a * b)",
        "min(a, b)",
        "max(a, b * c)",
        "select(a, b * c, a < c)",
        "abs(a * b)",
    ];
    let functions = expressions.iter().enumerate().map(|(n, x)| {
        format!(
            "fn f{n}(a: f32, b: f32, c: f32) -> f32 {{ return {x}; }}
            fn g{n}(a: f32, b: f32, c: f32) -> f32 {{ return {x} * c + f{n}(c, a, b); }}\n"
        )
    });
    hardened(&project, &functions.collect::<String>(), "");
    let values = |file| strict(&project, &format!("{file} g3 0.3 1.7 -0.6"));
    assert_eq!(values("out.wgsl"), values("in.wgsl"));

    // A `clamp` is not written with a `min` that is the file's own.
    let own = "fn min(a: f32, b: f32) -> f32 { return b; }
        fn f(a: f32, b: f32) -> f32 { return clamp(a, b, 9.0); }";
    project.write("in.wgsl", own);
    project.expect(1, "harden in.wgsl").says("clamp(fp64_hold(a)");
}

#[test]
fn one_hardened_function_may_feed_another_in_code_that_tests_for_zero() {
    let project = Project::empty();
    let lower = "fn lower(a: f32, b: f32) -> f32 { return min(a, b); }\n";
    let library = hardened(&project, &format!("{SUM}{lower}"), "");
    let caller = "fn own(a: f32, b: f32) -> vec2f {
        let first = sum(lower(a, b), lower(sum(a, b).x, b));
        if first.y == 0.0 || lower(a, b) == 0.0 { return vec2f(); }
        return sum(first.x, lower(lower(a, first.y), b));
    }";
    project.write("whole.wgsl", &(library + caller));
    project.expect(0, "audit whole.wgsl");
}

#[test]
fn fma_and_ldexp_are_not_called_proved() {
    let project = Project::empty();
    for call in ["fma(a, 0x1p-23, a)", "ldexp(a, n)", "ldexp(a, 128)"] {
        project.write("in.wgsl", &format!("fn f(a: f32, n: i32) -> f32 {{ return {call}; }}"));
        project.expect(1, "harden in.wgsl").says("not proved");
    }
    hardened(&project, "fn f(a: f32) -> f32 { return ldexp(a, 3); }", "");
}

#[test]
fn the_new_binding_is_one_that_the_module_leaves_free() {
    let project = Project::empty();
    let cases = [("B", 3), ("B + 2", 5), ("0x7", 8), ("/* 9 /* ) */ */ 1", 2), ("999", 0)];
    for (binding, free) in cases {
        let wgsl = format!(
            "const B = 2; // @binding(auto)
            @group(0) @binding({binding}) var<uniform> u: vec4f;
            @fragment fn main() -> @location(0) vec4f {{ return vec4f((u.x + u.y) - u.x); }}"
        );
        let text = hardened(&project, &wgsl, "");
        assert!(text.contains(&format!("@binding({free}) var fp64_fence")), "{text}");
        fp64_lab_translate::Shader::parse(&text).unwrap();
    }
}

#[test]
fn output_that_would_not_compile_is_not_written() {
    let project = Project::empty();
    let clash = "@group(0) @binding(0) var<uniform> u: vec4f;
        @group(0) @binding(0) var<uniform> v: vec4u;
        @fragment fn main() -> @location(0) vec4f { return (u + u.yzwx) - u; }";
    project.write("in.wgsl", clash);
    project.expect(2, "harden in.wgsl -o out.wgsl --fence-word v.x").says("conflict");
    project.write("in.wgsl", &format!("fn textureLoad() {{}}\n{SUM}"));
    project.expect(2, "harden in.wgsl -o out.wgsl").says("refused");
    assert!(!project.path("out.wgsl").exists());
}

#[test]
fn comments_are_not_code() {
    let project = Project::empty();
    let wgsl = "// no fp64_fence or fp64_pin here
        fn f(a: f32, b: f32, c: f32) -> f32 {
            var v = array(a, b);
            v[0 // first
            ] += c;
            return v[0] + /* see http://x.y */ sqrt(b /* ; /* ) */ { */)
                - c;
        }";
    let text = hardened(&project, wgsl, "");
    assert!(text.contains("var fp64_fence:") && text.contains("fn fp64_pin("), "{text}");
    assert_eq!(strict(&project, "out.wgsl f 0.1 2 7"), strict(&project, "in.wgsl f 0.1 2 7"));
}

#[test]
fn each_line_keeps_its_own_end() {
    let project = Project::empty();
    let wgsl = "\u{feff}// a\r\n// b\n// c\rfn f(a: f32) -> f32 {\r\n\n    return a * a;\n}\r\n";
    let text = hardened(&project, wgsl, "");
    let added = text.strip_prefix(&wgsl.replace("a * a", "fp64_pin(fp64_hold(a) * fp64_hold(a))"));
    assert_eq!(added.unwrap().matches('\n').count(), added.unwrap().matches("\r\n").count());
}

#[test]
fn no_file_that_the_input_is_read_from_is_overwritten() {
    let project = Project::empty();
    let files = [
        ("main.ts", "import {sum} from './index';\nexport const code = `${sum}`;"),
        ("index.ts", "export {default as sum} from './sum.wgsl?raw';"),
        ("sum.wgsl", SUM),
    ];
    files.iter().for_each(|(name, text)| project.write(name, text));
    for (name, text) in files {
        project.expect(2, &format!("harden main.ts --export code -o ./{name}")).says("read from");
        assert_eq!(project.read(name), text);
    }
    project.expect(2, "harden main.ts --export code -o other.ts").says("a script");
    project.expect(0, "harden main.ts --export code -o out.wgsl");
}

/// As selects, these accesses would pass the limit on operations.
#[test]
fn a_large_array_is_followed_as_memory() {
    let project = Project::empty();
    let steps: String = (0..400).map(|k| format!("t[(n + {k}u) & 4095u] += a;\n")).collect();
    let table = format!(
        "fn f(a: f32, n: u32) -> f32 {{ var t: array<f32, 4096>;\n{steps}return t[n & 4095u]; }}"
    );
    hardened(&project, &table, "");

    // A store still reaches a load, in a later pass of a loop too.
    for (global, local) in
        [("", "var t: array<f32, 4096>;"), ("var<private> t: array<f32, 4096>;", "")]
    {
        let wgsl = format!(
            "@group(0) @binding(0) var<uniform> u: vec4f; {global}
            @fragment fn main() -> @location(0) vec4f {{
                {local} var last = 0.0;
                for (var i = 0u; i < bitcast<u32>(u.w); i++) {{
                    last = t[i] - u.x;
                    t[i + 1u] = u.x + u.y;
                    t[i + 2u] = u.z;
                }}
                return vec4f(last);
            }}"
        );
        assert!(hardened(&project, &wgsl, "").contains("fp64_pin(u.x + u.y)"));
        rows(&project.json(1, "audit in.wgsl")["findings"], &[("rule", "reassociate")]);
    }
}

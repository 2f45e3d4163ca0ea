//! Reduces shaders under cheap stand-ins for a fault.

use std::collections::HashSet;

use fp64_lab_reduce::{reduce, tokens};
use fp64_lab_source::Language;
use fp64_lab_translate::Shader;

const TANGLED: &str = "
/* A comment /* that nests */ fn subject() {} */
struct Pair { low: f32, high: vec4<f32>, counts: array<vec2<u32>, 8> }
const SCALE = 1234.5;
fn unrelated(x: f32) -> f32 { return x * SCALE; }
fn helper(first: f32, pair: Pair, turns: u32) -> f32 {
    var total = first;
    for (var turn = 0u; turn < turns; turn++) {
        switch turn >> 1u {
            case 0u, 1u: { total += pair.high.y; }
            default: { if total > 2.0 { continue; } else { total = sinh(total - pair.low) * 3.0; } }
        }
    }
    return total; // The end.
}
fn subject(angle: f32, turns: u32, spare: vec3<f32>) -> vec2<f32> {
    var pair = Pair(angle, vec4<f32>(spare, SCALE), array<vec2<u32>, 8>());
    pair.low = -(-angle);
    let result = helper(angle * 2.0, pair, turns);
    loop { pair.low += 1.0; continuing { break if pair.low > 4.0; } }
    return vec2(result + pair.low, (spare.x));
}";

/// The reduced text, and the number of valid shaders that it took.
fn while_valid(text: &str, keep: &str, mut holds: impl FnMut(&str) -> bool) -> (String, usize) {
    let (mut asked, mut valid) = (HashSet::new(), 0);
    let reduced = reduce(text, Language::Wgsl, keep, |it| {
        assert!(asked.insert(it.to_owned()), "asked twice about {it}");
        let is_valid = Shader::parse(it).is_ok();
        valid += usize::from(is_valid);
        is_valid && holds(it)
    });
    (reduced, valid)
}

#[test]
fn a_call_deep_in_a_helper_ends_up_alone_after_few_valid_shaders() {
    let (reduced, valid) = while_valid(TANGLED, "subject", |it| it.contains("sinh("));
    assert_eq!(reduced, "fn subject() {\n    _ = sinh(1);\n}\n");
    assert!(valid < 100, "{valid}");
}

#[test]
fn the_result_type_changes_so_that_an_inner_value_is_returned() {
    let text = "fn subject(bits: u32, x: f32) -> vec2f { return vec2(f32(reverseBits(bits)), x); }";
    let holds = |it: &str| it.contains("return") && it.contains("reverseBits(bits)");
    let expected = "fn subject(bits: u32) -> u32 {\n    return reverseBits(bits);\n}\n";
    assert_eq!(while_valid(text, "subject", holds).0, expected);
}

#[test]
fn members_go_and_only_locals_are_renamed() {
    let text = "
        struct Data { before: u32, wanted: atomic<u32>, behind: f32, }
        @group(0) @binding(0) var<storage, read_write> data: Data;
        @compute @workgroup_size(64) fn main() {
            data.before = 1u;
            var previous = atomicAdd(&data.wanted, 1u);
            previous++;
        }";
    let holds = |it: &str| ["data.wanted", "++", "@compute"].iter().all(|part| it.contains(part));
    let (reduced, _) = while_valid(text, "main", holds);
    assert!(reduced.starts_with("struct Data {\n    wanted: atomic<u32>\n}\n"), "{reduced}");
    assert!(reduced.contains("\n    a++;\n"), "{reduced}");
}

#[test]
fn a_fault_in_something_unused_and_invalid_is_kept() {
    let text = format!("{TANGLED} fn other() {{ let x = 1; let y = x + missing; }}");
    let is_refused = |it: &str| {
        Shader::parse(it).is_err_and(|error| error.is_unknown_name()) && it.contains("missing")
    };
    let reduced = reduce(&text, Language::Wgsl, "subject", is_refused);
    assert!(is_refused(&reduced) && reduced.contains("fn subject("), "{reduced}");
    assert!(tokens(&reduced) <= 18, "{reduced}");
}

#[test]
fn thousands_of_lines_take_few_questions() {
    let helpers = (0..1000).map(|it| format!("fn h{it}(x: f32) -> f32 {{\nreturn x + {it};\n}}\n"));
    let calls: String = (0..1000).map(|it| format!("sum += h{it}(sum);\n")).collect();
    let text = helpers.collect::<String>() + &format!("fn main() {{ var sum = 0.0; {calls} }}");
    let (reduced, valid) = while_valid(&text, "main", |it| it.contains("+ 617"));
    assert!(tokens(&reduced) <= 12 && valid < 100, "{valid} for {reduced}");
}

#[test]
fn loops_are_made_endless_only_at_the_end() {
    let text = "fn f() { for (var i = 0; i < 4; i++) { _ = 1; _ = 2; _ = sin(3); } }";
    let mut endless = Vec::new();
    while_valid(text, "f", |it| {
        let ends = it.contains("i < 4; i++");
        if it.contains("for") && !it.contains("i++") {
            endless.push(it.to_owned());
        }
        ends && it.contains("sin(3)")
    });
    assert!(!endless.is_empty() && endless.iter().all(|it| !it.contains("_ = 2")), "{endless:?}");
}

#[test]
fn glsl_keeps_its_directives() {
    let text = "#version 300 es\n#extension GL_X : enable // why\nprecision highp float;
        uniform Block { vec4 tint; } block;
        float unused(float x) { return x; }
        float subject(float x, int n) {
            float sum = 0.0;
            for (int i = 0; i < n; ++i) if (i > 2) sum += x; else { sum = tanh(sum * (x + 1.0)); }
            return sum;
        }";
    let holds = |it: &str| it.contains("float subject(") && it.contains("tanh(x);");
    let original = |it: &str| it.contains("float subject(") && it.contains("tanh(sum * (x + 1.0))");
    let reduced = reduce(text, Language::Glsl, "subject", |it| holds(it) || original(it));
    let expected =
        "#version 300 es\n#extension GL_X : enable\nfloat subject() {\n    tanh(x);\n}\n";
    assert_eq!(reduced, expected);
}

#[test]
fn deep_nesting_and_broken_text_do_no_harm() {
    for (open, close) in [("(", ")"), ("{", "}"), ("-", ""), ("a<", ">"), ("1+", "")] {
        let text = format!("fn f() {{ {} x {}; }}", open.repeat(20_000), close.repeat(20_000));
        assert_eq!(reduce(&text, Language::Wgsl, "f", |_| true), "fn f() {}\n", "{open}");
    }
    let unbalanced = format!("fn f() {{ {} }}", "(".repeat(200));
    assert!(reduce(&unbalanced, Language::Wgsl, "f", |_| true).starts_with("fn f"));
    // Each cut of the text leaves something else unfinished.
    for language in [Language::Wgsl, Language::Glsl] {
        for end in (0..TANGLED.len()).step_by(37) {
            let text = &TANGLED[end..];
            let reduced = reduce(text, language, "subject", |it| it.contains("spare"));
            assert!(reduced.contains("spare") || reduced == text, "{reduced}");
        }
    }
}

#[test]
fn a_text_that_does_not_show_the_fault_comes_back_unchanged() {
    assert_eq!(reduce(TANGLED, Language::Wgsl, "subject", |_| false), TANGLED);
}

//! What the proof accepts as a barrier, and what undoes one.

use fp64_lab_audit::Rule;
use fp64_lab_audit::Verdict::{Broken, Exposed, Proved, Unknown};

use crate::{FENCE, PINNED_SUM, assert_verdicts, audit, finding, line};

const RESOURCES: &str = "
struct Knobs { one: f32, zero: u32 }
@group(0) @binding(0) var<uniform> knobs: Knobs;
@group(0) @binding(1) var<storage, read> table: array<u32>;
@group(0) @binding(2) var texel: texture_2d<u32>;
@group(0) @binding(3) var<storage, read_write> scratch: array<u32, 4>;
override chosen = 0u;
var<private> kept: u32;
";

/// Fast2Sum whose fence gives the float with these bits.
fn behind(bits: &str) -> (&str, String) {
    let pin = format!(
        "fn pin(f: f32) -> f32 {{ let x = bitcast<u32>(f); let z = knobs.zero; return bitcast<f32>({bits}); }}"
    );
    (bits, [RESOURCES, &pin, PINNED_SUM].concat())
}

#[test]
fn an_or_or_a_sum_with_any_opaque_word_is_a_fence() {
    let fences = [
        "x + z",
        "x | z",
        "z | x | z",
        "x | (bitcast<u32>(knobs.one) ^ 0x3f800000u)",
        "x | (bitcast<u32>(knobs.one) - 0x3f800000u)",
        "x | table[0]",
        "x | textureLoad(texel, vec2i(0), 0).x",
    ];
    assert_verdicts(Proved, Some("sum"), fences.map(behind));
}

#[test]
fn barriers_that_fold_are_seen_through() {
    let folding = [
        "x",
        "x | x",
        "x | 0u",
        "x | chosen",
        "x ^ z ^ z",
        "x + z - z",
        "(x | z) & x",
        "x | (x & z)",
        "x | (z & 0u)",
        "x | (z << 16u << 16u)",
        "(x & z) | (x & ~z)",
        "(x & 0xffff0000u) | (x & 0xffffu)",
        "x / 3u * 3u + x % 3u",
        "reverseBits(reverseBits(x))",
        "min(x, x | z)",
        "select(x, 0u, z != 0u)",
        "select(x | z, x, z == 0u)",
        "bitcast<u32>(-bitcast<f32>(x ^ 0x80000000u))",
        "bitcast<u32>(f + knobs.one * 0.0)",
        "bitcast<u32>(f * knobs.one)",
    ];
    assert_verdicts(Broken, Some("sum"), folding.map(behind));
}

#[test]
fn barriers_that_are_not_known_to_hold_are_not_proved() {
    let doubtful = [
        "x ^ z",
        "x - z",
        "x | kept",
        "x | scratch[0]",
        "x | (z * z)",
        "(x >> 1u << 1u) | select(0u, 1u, (x & 1u) == 1u)",
        "(x | z) & (x | (z ^ ~0u))",
        "(x & ~1u) | u32(f32(x & 1u) > 0.5)",
        "(x & ~1u) | ((bitcast<u32>(f32(x & 1u)) >> 29u) & 1u)",
    ];
    for (bits, wgsl) in doubtful.map(behind) {
        assert_ne!(audit(&wgsl, Some("sum")).verdict, Proved, "{bits}");
    }
}

#[test]
fn a_mask_hides_only_an_approximate_result_whose_last_bit_it_drops() {
    let masked = |(result, mask): (&str, &'static str)| {
        let body = format!("return pin(bitcast<f32>(bitcast<u32>({result}) & {mask}) + 1.0);");
        (mask, format!("{FENCE} fn f(a: f32) -> f32 {{ {body} }}"))
    };
    let (root, product) = ("sqrt(pin(a))", "pin(a) * 3.0");
    assert_verdicts(Proved, Some("f"), [(root, "0xfffff000u"), (root, "0x7f800000u")].map(masked));
    let shown = [(root, "0xffffffffu"), (root, "0x7fffffffu"), (product, "0xfffff000u")];
    assert_verdicts(Exposed, Some("f"), shown.map(masked));
}

#[test]
fn one_test_of_the_word_anywhere_undoes_every_fence() {
    let tests = [
        "@compute @workgroup_size(1) fn main() { if fp64_fence.x != 0u { return; } _ = sum(1.0, 2.0); }",
        "fn unused() -> bool { return fp64_fence.x * 3u < 1u; }",
        "fn unused() -> u32 { return min(fp64_fence.x, 1u); }",
        "fn unused() -> f32 { switch fp64_fence.x { case 0u: { return 1.0; } default: { return 2.0; } } }",
        "fn unused(i: u32) -> bool { return fp64_fence[i] == 0u; }",
        "@group(0) @binding(1) var t: texture_2d<f32>; fn unused() -> vec4f { return textureLoad(t, fp64_fence.xy, 0); }",
        "fn unused() -> bool { return any(fp64_fence != vec4u()); }",
        "fn unused() -> bool { return f32(fp64_fence.x) > 0.5; }",
    ];
    for test in tests {
        let answer = audit(&format!("{test}{FENCE}{PINNED_SUM}"), Some("sum"));
        assert_eq!(answer.verdict, Broken, "{test}");
        assert_eq!(line(finding(&answer, Rule::WordTested).unwrap()), 1, "{test}");
    }
    let other_word = "fn unused() -> bool { return fp64_fence.y == 0u; }";
    assert_verdicts(
        Proved,
        Some("sum"),
        [(other_word, format!("{other_word}{FENCE}{PINNED_SUM}"))],
    );
}

/// The fenced sum, in a branch.
fn under(condition: &str) -> (&str, String) {
    let function = format!(
        "fn f(a: f32, b: f32) -> vec2f {{ if {condition} {{ return sum(a, b); }} return vec2f(); }}"
    );
    (condition, [FENCE, PINNED_SUM, &function].concat())
}

#[test]
fn a_branch_on_a_fenced_value_may_give_the_word_away() {
    let telling = [
        "(bitcast<u32>(a) | fp64_fence.x) == 0u",
        "bitcast<u32>(pin(a)) < 1u",
        "(bitcast<u32>(pin(a)) & 0x7fffffffu) == 0u",
        "bitcast<u32>(pin(a)) == bitcast<u32>(a)",
        "pin(a) == 0.0",
        "!(pin(a) != 0.0)",
        "pin(a) != 0.0",
        "abs(pin(a)) <= 0.0",
        "pin(a) >= 0.0 && pin(a) <= 0.0",
        "f32(bitcast<u32>(pin(a))) < 0.5",
        "abs(pin(a)) <= select(0.0, 1.0, fp64_fence.y == 1u)",
    ];
    assert_verdicts(Unknown, Some("f"), telling.map(under));
    let outright = [
        "pin(0.0) == 0.0",
        "f32(fp64_fence.x | 0u) < 0.5",
        "(select(1u, 2u, fp64_fence.y == 1u) | fp64_fence.x) != (0u | fp64_fence.x)",
        "fp64_fence.y == 0u && (fp64_fence.x | fp64_fence.y) == (fp64_fence.y | fp64_fence.y)",
    ];
    for (condition, wgsl) in outright.map(under) {
        let findings = audit(&wgsl, Some("f")).findings;
        let rule = findings.iter().find(|finding| finding.verdict != Broken).unwrap().rule;
        assert!(matches!(rule, Rule::WordTested | Rule::WordInlined), "{condition}: {rule}");
    }
    let silent = [
        "pin(a) < pin(b)",
        "pin(a) == pin(b)",
        "pin(a) == pin(0.0)",
        "pin(a) > 0.0",
        "abs(pin(a)) < 1.0 && pin(b) > 2.0",
    ];
    assert_verdicts(Proved, Some("f"), silent.map(under));
}

#[test]
fn fences_do_not_save_what_is_rewritten_alone() {
    let alone = |expression: &'static str| {
        let operands = "let a = pin(x); let b = pin(y); let v = vec2f(a, b);";
        (
            expression,
            format!(
                "{FENCE} fn f(x: f32, y: f32) -> f32 {{ {operands} return pin({expression}); }}"
            ),
        )
    };
    let several = [
        "fma(a, b, a)",
        "fma(a, 2.0, b)",
        "dot(v, v)",
        "mix(a, b, b)",
        "length(v)",
        "length(a)",
        "max(abs(a), length(a))",
        "(mat2x2f(v, v) * v).x",
        "fract(a)",
        "a % b",
        "sin(a)",
        "a / 3.0",
        "a / select(3.0, 5.0, a < b)",
        "a / max(select(3.0, 5.0, a < b), 2.0)",
        "a / array(3.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0)[fp64_fence.y]",
        "a / bitcast<f32>((fp64_fence.y & 0u) | 0x40400000u)",
        "a * 0.0",
        "f32(i32(f32(bitcast<i32>(a))))",
    ];
    assert_verdicts(Exposed, Some("f"), several.map(alone));
    let nan_tests = [
        "f32(a != a)",
        "f32(!(a < b) && !(a >= b))",
        "f32(a < b || a > b || a == b)",
        "f32(pin(x) != pin(x))",
    ];
    assert_verdicts(Broken, Some("f"), nan_tests.map(alone));
    let single = [
        "a / b",
        "sqrt(a)",
        "inverseSqrt(a)",
        "a / 4.0",
        "floor(a)",
        "max(a, -b)",
        "f32(a < b || a == b)",
    ];
    assert_verdicts(Proved, Some("f"), single.map(alone));
}

#[test]
fn a_constant_divisor_is_followed_through_loops_and_buffers() {
    let divisions = [
        "fn f(a: f32) -> f32 {
            var d = 1.0;
            var q = pin(a);
            for (var i = 0; i < 2; i++) { q = pin(q / d); d = 3.0; }
            return q;
        }",
        "@group(0) @binding(1) var<storage, read_write> s: vec2f;
        @compute @workgroup_size(1) fn f() { s.x = 3.0; s.y = pin(s.y) / s.x; }",
    ];
    for division in divisions {
        let answer = audit(&[FENCE, division].concat(), Some("f"));
        assert!(finding(&answer, Rule::Reciprocal).is_some(), "{division}");
    }
}

#[test]
fn linked_stages_hide_neither_a_sum_nor_the_word() {
    let stages = |sent: &str, body: &str| {
        format!(
            "{FENCE}{PINNED_SUM}
            @group(0) @binding(1) var<uniform> u: vec2f;
            struct Link {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) sent: f32 }}
            @vertex fn send() -> Link {{ return Link(vec4f(), {sent}); }}
            @fragment fn receive(link: Link) -> @location(0) f32 {{ {body} }}"
        )
    };
    let verdict = |sent, body| audit(&stages(sent, body), None).verdict;
    assert_eq!(verdict("u.x + u.y", "return link.sent - u.x;"), Exposed);
    assert_eq!(verdict("u.x + u.y", "return pin(link.sent) - u.x;"), Proved);
    let guarded = "if pin(link.sent) > 0.0 { discard; } return sum(u.x, u.y).y;";
    assert_eq!(verdict("f32(fp64_fence.x)", guarded), Broken);
}

#[test]
fn the_proof_covers_the_boundary_with_the_caller() {
    let open = [
        "fn f(a: f32) -> f32 { return pin(a + 1.0); }",
        "fn f(a: f32) -> f32 { return pin(a) + 1.0; }",
        "fn f(a: f32) -> f32 { return -(pin(a) + 1.0); }",
        "fn f(a: f32) -> u32 { return bitcast<u32>(pin(a) + 1.0); }",
        "fn f(a: u32) -> f32 { return pin(bitcast<f32>(a) + 1.0); }",
        "fn f(a: f32) -> bool { return a < 1.0; }",
        "fn f(a: ptr<function, f32>) { *a = pin(*a) + 1.0; }",
        "fn f(a: f32, z: u32) -> f32 { return pin(bitcast<f32>(bitcast<u32>(a) | z) + 1.0); }",
        "fn f(n: i32) -> f32 { return f32(n); }",
        "fn f(n: i32) -> u32 { return bitcast<u32>(-f32(n)); }",
        "fn f(a: f32) -> f32 {
            var n = 0u;
            while n != bitcast<u32>(a) { n++; }
            return pin(bitcast<f32>(n) + 1.0);
        }",
        "fn f(a: f32) -> f32 {
            var copy = 0u;
            for (var bit = 1u; bit != 0u; bit <<= 1u) {
                copy |= bitcast<u32>(select(0.0, bitcast<f32>(bit), (bitcast<u32>(a) & bit) != 0u));
            }
            return pin(bitcast<f32>(copy) + 1.0);
        }",
        "@fragment fn f(@builtin(position) at: vec4f) -> @location(0) f32 { return at.y + 0.1; }",
        "@vertex fn f(@location(0) v: vec4f) -> @builtin(position) vec4f { return v * 255.0; }",
        "var<private> total: f32; fn f(a: f32) { total = pin(total + pin(a)); }",
        "var<private> total: f32; fn f(a: f32) { total = pin(total) + pin(a); }",
        "@group(0) @binding(1) var<storage, read_write> s: f32; fn f() -> f32 { return pin(s + 1.0); }",
    ];
    for function in open {
        let answer = audit(&[FENCE, function].concat(), Some("f"));
        assert_eq!(answer.verdict, Exposed, "{function}");
        assert!(finding(&answer, Rule::Boundary).is_some(), "{function}");
    }
}

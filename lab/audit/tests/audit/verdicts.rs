//! The four verdicts, on code of every shape.

use fp64_lab_audit::Verdict::{Broken, Exposed, Proved, Unknown};

use crate::{FENCE, PINNED_SUM, assert_verdicts, audit, audited, line};

/// Error terms that reach their uses by every route, with `@` where a fence belongs.
const ROUTES: [&str; 7] = [
    "fn f(x: f32, y: f32, n: u32) -> vec2f {
        var total = 0.0;
        var lost = 0.0;
        for (var i = 0u; i < n; i++) {
            let term = @(@(@(x) * @(y)) - lost);
            let next = @(total + term);
            lost = @(@(next - total) - term);
            total = next;
        }
        return vec2f(total, lost);
    }",
    "fn f(x: f32, y: f32, flip: bool) -> f32 {
        var s = @(@(x) + @(y));
        if flip { s = @(@(x) * 2.0); }
        return @(@(y) - @(s - @(x)));
    }",
    "struct Pair { high: f32, low: f32 }
    fn start(a: f32, b: f32) -> Pair { return Pair(@(a + b), b); }
    fn f(v: vec2f) -> Pair {
        var p = start(@(v.x), @(v.y));
        p.low = @(p.low - @(p.high - @(v.x)));
        return p;
    }",
    "fn add(into: ptr<function, f32>, b: f32) { *into = @(*into + b); }
    fn f(x: f32, y: f32) -> f32 { var s = @(x); add(&s, @(y)); return @(@(y) - @(s - @(x))); }",
    "fn f(x: f32, y: f32, i: u32) -> f32 {
        var sums = array(@(@(x) + @(y)), @(@(x) + @(y)));
        return @(@(y) - @(sums[i & 1u] - @(x)));
    }",
    "fn f(x: f32) -> f32 { let t = @(@(x) * 4097.0); return @(t - @(t - @(x))); }",
    "fn f(x: f32) -> f32 { return @(@(@(@(x) + 12582912.0) - 12582912.0) * 0.3); }",
];

#[test]
fn calls_loops_branches_and_variables_hide_nothing() {
    let with = |fence| ROUTES.map(|route| (route, [FENCE, &route.replace('@', fence)].concat()));
    assert_verdicts(Proved, Some("f"), with("pin"));
    assert_verdicts(Broken, Some("f"), with(""));
}

#[test]
fn everyday_shading_is_exposed_and_not_broken() {
    let shading = [
        "fn f(n: vec3f, l: vec3f, v: vec3f, albedo: vec3f) -> vec3f {
            let h = normalize(normalize(l) + normalize(v));
            return albedo * max(dot(n, l), 0.0) + pow(max(dot(n, h), 0.0), 8.0);
        }",
        "fn f(p: vec2f) -> f32 { return fract(dot(p, vec2f(0.7549, 0.5698))); }",
        "fn f(m: mat4x4f, p: vec3f) -> vec2f { let c = m * vec4f(p, 1.0); return c.xy / c.w * 0.5 + 0.5; }",
        "fn f(d: f32, r: f32, w: f32) -> f32 { return smoothstep(r, r + w, d); }",
        "fn f(x: f32, low: f32, w: f32) -> f32 { let high = low + w; return (x - low) / (high - low); }",
        "fn f(a: f32, b: f32, t: f32) -> f32 { return a + (b - a) * t; }",
        "fn f(uv: vec2f) -> vec2f { return (uv * 2.0 - 1.0) * 0.5 + 0.5; }",
        "fn f(score: f32, keep: f32) -> f32 { return score * keep + -1e10 * (1.0 - keep); }",
        "@group(0) @binding(0) var image: texture_2d<f32>;
        @group(0) @binding(1) var filtered: sampler;
        fn tap(t: texture_2d<f32>, uv: vec2f) -> vec4f { return textureSample(t, filtered, uv * 0.5 + 0.1); }
        fn edge(x: f32) -> f32 { return fwidth(x); }
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            return tap(image, uv) * uv.x + edge(uv.y);
        }",
    ];
    assert_verdicts(Exposed, None, shading.map(|wgsl| (wgsl, wgsl.to_owned())));
    let worst = audit(shading[7], None).findings.remove(0).witness.unwrap();
    assert_eq!(worst.bits_lost, 24.0, "{worst:?}");
}

#[test]
fn an_entry_point_is_audited_with_its_buffers() {
    let shader = "
        @group(0) @binding(1) var<storage, read_write> data: array<vec4f>;
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
            let v = data[id.x];
            let s = %(v.x + v.y);
            data[id.x] = vec4f(s, v.y - %(s - v.x), 0.0, 0.0);
        }";
    let with = |fence| [(shader, [FENCE, &shader.replace('%', fence)].concat())];
    assert_verdicts(Proved, None, with("pin"));
    assert_verdicts(Broken, None, with(""));

    let through_memory = "@group(0) @binding(0) var<storage, read_write> s: vec3f;
        @compute @workgroup_size(1) fn main() { s.z = s.x + s.y; s.y = s.z - s.x; }";
    assert_ne!(audit(through_memory, None).verdict, Proved);
}

#[test]
fn a_private_helper_is_audited_through_its_callers() {
    let library = |name: &str, argument: &str| {
        format!(
            "{FENCE} fn {name}(a: f32) -> f32 {{ return pin(a + 1.0); }}
            fn next(a: f32) -> f32 {{ return {name}({argument}); }}"
        )
    };
    let fenced = library("fp64_next", "pin(a)");
    let whole = audited(&fenced, None);
    assert_eq!((whole.audit.verdict, whole.through_callers), (Proved, vec!["fp64_next".into()]));
    assert_ne!(audit(&fenced, Some("fp64_next")).verdict, Proved);

    let unused = format!("{FENCE} fn fp64_next(a: f32) -> f32 {{ return pin(a + 1.0); }}");
    let open = [
        ("unfenced by its caller", library("fp64_next", "a")),
        ("public", library("successor", "pin(a)")),
        ("never called", unused),
    ];
    assert_verdicts(Exposed, None, open);
}

#[test]
fn a_proof_names_the_overrides_that_it_took_at_their_defaults() {
    let answer = audited("override mask = 2u; fn f(n: u32) -> u32 { return n & mask; }", None);
    assert_eq!(answer.overrides, ["mask"]);
}

#[test]
fn what_cannot_be_followed_is_named() {
    let shared = "\nfn f(a: f32) -> f32 { return pin(subgroupBroadcastFirst(pin(a))); }";
    let answer = audit(&[shared, FENCE].concat(), None);
    assert_eq!(answer.verdict, Unknown);
    assert_eq!(answer.findings[0].message, "cannot follow OpGroupNonUniformBroadcastFirst");
    assert_eq!(line(&answer.findings[0]), 2);

    let unseen = "fn other(t: texture_2d<f32>) -> bool { return fp64_fence.x == 0u; }";
    assert_eq!(audit(&[unseen, FENCE, PINNED_SUM].concat(), Some("sum")).verdict, Unknown);
}

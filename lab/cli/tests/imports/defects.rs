//! Valid WGSL on which naga's SPIR-V writer panics.

use serde_json::json;

use crate::support::{Project, rows};

const POINTERS: &str = "struct Pair { hi: f32, lo: f32 }
var<private> kept: array<Pair, 3>;
fn split(p: ptr<function, f32>, q: ptr<function, f32>, b: f32) { let s = *p + b; *q = b - (s - *p); *p = s; }
fn bump(p: ptr<private, f32>) { *p += 1.0; }
fn add(a: f32, b: f32, i: u32) -> vec3f {
    var pair = Pair(a, 0.0); var rest: Pair;
    split(&pair.hi, &rest.lo, b);
    for (var n = 0u; n < 3u; n++) { bump(&kept[i].lo); }
    return vec3f(pair.hi, rest.lo, kept[1].lo);
}
@fragment fn main(@location(0) v: vec2f) -> @location(0) vec4f { return add(v.x, v.y, 1u).xyzz; }
";

const VIDEO: &str = "@group(0) @binding(0) var near: sampler;
@group(0) @binding(1) var video: texture_external;
@group(0) @binding(2) var still: texture_2d<f32>;
fn red(b: f32) -> f32 { let a = textureLoad(video, vec2u()).x; return b - ((a + b) - a); }
@fragment fn main(@location(0) v: vec2f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(video));
    return textureSampleBaseClampToEdge(video, near, size) + textureLoad(still, vec2u(), 0) * red(v.x);
}
";

fn project(wgsl: &str) -> Project {
    let project = Project::empty();
    project.write("a.wgsl", wgsl);
    project
}

#[test]
fn cost_makes_each_a_finding_at_the_users_line() {
    for (wgsl, line, what) in
        [(POINTERS, 7, "a pointer to a member"), (VIDEO, 2, "`texture_external`")]
    {
        let project = project(wgsl);
        project.expect(1, "cost a.wgsl").says(what).says(&format!("a.wgsl:{line}"));
        let answer = project.json(1, "cost a.wgsl");
        assert_eq!(answer["findings"][0]["location"]["line"], line);
        assert!(rows(&answer["shaders"], &[("backend", "hlsl")])[0]["inlined_size"].is_u64());
        project.expect(1, "cost a.wgsl --backend spirv").says(what);
        project.expect(0, "cost a.wgsl --backend msl");
    }
}

#[test]
fn the_audit_and_harden_still_work() {
    for (wgsl, function, line, noted) in [(POINTERS, "add", 3, 7), (VIDEO, "red", 4, 2)] {
        let project = project(wgsl);
        project.expect(1, "audit a.wgsl").says(&format!("note: a.wgsl:{noted}:"));
        let answer = project.json(1, &format!("audit a.wgsl --function {function}"));
        assert_eq!(rows(&answer["findings"], &[("verdict", "broken")])[0]["line"], line);
        project.expect(0, &format!("harden a.wgsl --function {function} -o b.wgsl"));
        project.expect(0, &format!("audit b.wgsl --function {function}"));
    }
}

#[test]
fn the_reference_runs_them() {
    let values = |wgsl, call: &str| {
        let answer = project(wgsl).json(0, &format!("call a.wgsl {call} --runner strict"));
        answer["results"][0]["values"].clone()
    };
    assert_eq!(values(POINTERS, "add 1e8 1 1"), json!([1e8, 1.0, 3.0]));
    assert_eq!(values(POINTERS, "add 1e8 1 2"), json!([1e8, 1.0, 0.0]));
    assert_eq!(values(VIDEO, "red 1 --set video=1e8"), json!([1.0]));
    // naga takes two pointers to one member, and a copy of each would lose the first store.
    let overlapping =
        "fn both(p: ptr<function, f32>, q: ptr<function, f32>) { *p = 2.0; *q += 1.0; }
        fn f() -> f32 { var a = array(0.0, 0.0); both(&a[1], &a[1]); return a[1]; }";
    assert_eq!(values(overlapping, "f"), json!([3.0]));
}

//! The four verdicts, on code of every shape.

use crate::support::{Project, rows};
use crate::{FENCE, PINNED_SUM, assert_verdicts, audit};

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
    assert_verdicts("proved", "--function f", with("pin"));
    assert_verdicts("broken", "--function f", with(""));
}

#[test]
fn everyday_shading_is_exposed_and_not_broken() {
    let shading = [
        "fn f(n: vec3f, l: vec3f, v: vec3f, albedo: vec3f) -> vec3f {
            let h = normalize(normalize(l) + normalize(v));
            return albedo * max(dot(n, l), 0.0) + pow(max(dot(n, h), 0.0), 8.0);
        }",
        "fn f(p: vec2f) -> f32 { return fract(sin(dot(p, vec2f(12.9898, 78.233))) * 43758.5453); }",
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
    assert_verdicts("exposed", "", shading.map(|wgsl| (wgsl, wgsl.to_owned())));
    let worst = &audit(shading[7], "")["findings"][0]["witness"];
    assert_eq!(worst["bits_lost"], 24.0, "{worst}");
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
    assert_verdicts("proved", "", with("pin"));
    assert_verdicts("broken", "", with(""));

    let through_memory = "@group(0) @binding(0) var<storage, read_write> s: vec3f;
        @compute @workgroup_size(1) fn main() { s.z = s.x + s.y; s.y = s.z - s.x; }";
    assert_ne!(audit(through_memory, "")["verdict"], "proved");
}

#[test]
fn a_private_helper_is_audited_through_its_callers() {
    let library = |name: &str, argument: &str| {
        format!(
            "{FENCE} fn {name}(a: f32) -> f32 {{ return pin(a + 1.0); }}
            fn next(a: f32) -> f32 {{ return {name}({argument}); }}"
        )
    };
    let project = Project::empty();
    project.write("a.wgsl", &library("fp64_next", "pin(a)"));
    project.expect(0, "audit a.wgsl").says("not proved for others: fp64_next");
    project.expect(1, "audit a.wgsl --function fp64_next");

    let unused = format!("{FENCE} fn fp64_next(a: f32) -> f32 {{ return pin(a + 1.0); }}");
    let open = [
        ("unfenced by its caller", library("fp64_next", "a")),
        ("public", library("successor", "pin(a)")),
        ("never called", unused),
    ];
    assert_verdicts("exposed", "", open);
}

#[test]
fn a_proof_names_the_overrides_that_it_took_at_their_defaults() {
    let answer = audit("override mask = 2u; fn f(n: u32) -> u32 { return n & mask; }", "");
    assert_eq!(answer["overrides"][0], "mask");

    let project = Project::empty();
    project.write(
        "a.wgsl",
        "override flip = true; fn neg(a: vec2f) -> vec2f { return select(a, -a, flip); }",
    );
    project.write("fp64-lab.toml", "flavors.a = { source = 'a.wgsl', ops = { neg = 'neg' } }");
    assert_eq!(project.json(0, "audit --flavor a")["overrides"][0], "flip");
}

#[test]
fn what_cannot_be_followed_is_named() {
    let shared =
        "var<workgroup> slot: f32;\nfn f(a: f32) -> f32 { slot = pin(a); return pin(slot); }";
    let answer = audit(&[shared, FENCE].concat(), "");
    assert_eq!(answer["verdict"], "unknown");
    assert_eq!(answer["findings"][0]["message"], "cannot follow workgroup memory");
    assert_eq!(answer["findings"][0]["line"], 2);

    let unseen = "fn other(t: texture_2d<f32>) -> bool { return fp64_fence.x == 0u; }";
    assert_eq!(
        audit(&[unseen, FENCE, PINNED_SUM].concat(), "--function sum")["verdict"],
        "unknown"
    );
}

#[test]
fn a_witness_names_the_users_line_and_replays() {
    let project = Project::empty();
    let wgsl = "#ifdef OTHER\nfn g() {}\n#else\nfn f(a: f32, b: f32) -> f32 {\n  let s = a + b;\n  return b - (s - a);\n}\n#endif\n";
    project.write("it's.ts", &format!("// A script.\nexport const code = `{wgsl}`;\n"));
    let answer = project.json(1, "audit \"it's.ts\" --export code");
    let finding = rows(&answer["findings"], &[("rule", "cancel"), ("verdict", "broken")])[0];
    assert_eq!((&finding["file"], &finding["line"]), (&"it's.ts".into(), &7.into()));
    let witness = &finding["witness"];
    assert_ne!(witness["right"], witness["wrong"]);

    let replay = witness["replay"].as_str().unwrap().strip_prefix("fp64-lab ").unwrap();
    assert_eq!(project.json(1, replay)["findings"][0]["witness"], *witness);
    project.expect(1, replay).says("7 |   return b - (s - a);");
    project.expect(2, &replay.replace("a=", "c=")).says("is not a value for an input");

    let inputs = witness["inputs"].as_array().unwrap().iter();
    let arguments: Vec<&str> = inputs.map(|input| &input.as_str().unwrap()[2..]).collect();
    let call = format!("call \"it's.ts\" --export code --runner strict f {}", arguments.join(" "));
    assert_eq!(project.json(0, &call)["results"][0]["values"], witness["right"]);
}

#[test]
fn bad_input_is_refused_and_endless_code_is_not_run_for_ever() {
    let project = Project::empty();
    project.write("a.wgsl", "fn spin(a: f32) -> f32 { var x = a; loop { x = x * a + 1.0; if x == 0.25 { break; } } return x; }");
    project.expect(1, "audit a.wgsl").says("exposed");
    project.expect(2, "audit a.wgsl --function spun").says("did you mean `spin`");
    project.expect(2, "audit a.wgsl --function spin --replay cancel.999.0").says("audit it again");
    project.write("empty.wgsl", "");
    project.expect(2, "audit empty.wgsl").says("no function");
    project.write("bad.wgsl", "fn f( {");
    project.expect(2, "audit bad.wgsl").says("bad.wgsl:1");
}

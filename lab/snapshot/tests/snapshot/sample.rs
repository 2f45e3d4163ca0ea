//! A shader to render, and edits of it.

use fp64_lab_kernel::Backend;
use fp64_lab_translate::Shader;

/// Its functions share their local names with each other and with globals.
pub const SHADER: &str = "
struct Pair { hi: f32, lo: f32 }
struct Guard { one: f32 }
@group(0) @binding(2) var<uniform> guard: Guard;
@group(0) @binding(0) var<storage, read_write> data: array<vec2f>;
var<private> scale: f32 = 2.0;

fn first(a: f32, b: f32) -> Pair {
    var total = a + b;
    /* edit */
    return Pair(total, b - (total - a));
}
fn second(a: Pair, b: u32) -> Pair {
    var total = a.hi;
    var table = array(1.0, 2.0, 3.0);
    for (var i = 0u; i < b; i++) {
        let half = table[i / b] * scale;
        let v1 = min(half, a.lo);
        total += v1;
    }
    return first(total, a.lo);
}
fn third(a: vec2f) -> vec2f {
    let total = second(first(a.x, a.y), 3u);
    return vec2f(total.hi, total.lo).yx * 0.5;
}
@compute @workgroup_size(1)
fn run(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] = third(data[id.x]);
}";

pub const EDITS: [&str; 6] = [
    "total = total * 0.5 + 3.0;",
    "{ let a = total * b; let b = a * a; var total = b; let half = total; let v1 = half; }",
    "let scale = a * b; let second = scale * a; let third = second * a; if third > 0.0 { total = a; }",
    "for (var i = 0; i < i32(a); i++) { total += f32(i / i32(b)); }",
    "var table = array(vec3u(), vec3u(1u)); total += f32(table[u32(a)].x);",
    "total *= guard.one;",
];

pub fn rendered(wgsl: &str, backend: Backend) -> String {
    let translation = Shader::parse(wgsl).unwrap().translate("run", backend.into()).unwrap();
    fp64_lab_snapshot::render(backend, &translation.code).unwrap()
}

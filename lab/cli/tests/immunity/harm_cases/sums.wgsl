// broken: unrolled guarded_sum long_sum added_zero corrected reduced
@group(0) @binding(0) var<storage, read> terms: array<f32>;
fn unrolled(v: vec4f) -> f32 {
    let s = v.x + v.y;
    let lost = (s - v.x) - v.y; //~ error-term
    return s + (v.z - lost);
}
fn guarded_sum(unit: f32) -> f32 {
    var sum = 0.0;
    var lost = 0.0;
    for (var i = 0u; i < arrayLength(&terms); i++) {
        let y = terms[i] - lost;
        let t = sum + y;
        lost = (t * unit - sum) - y; //~ error-term
        sum = t;
    }
    return sum;
}
fn long_sum(step: f32) -> f32 {
    var sum = 0.0;
    var lost = 0.0;
    for (var i = 0u; i < 1000000u; i++) {
        let y = step - lost;
        let t = sum + y;
        lost = (t - sum) - y; //~ error-term
        sum = t;
    }
    return sum;
}
fn added_zero(a: f32, b: f32, zero: f32) -> vec2f {
    let s = a + b;
    return vec2f(s, b - ((s + zero) - a)); //~ error-term
}
fn corrected(x: f32) -> f32 {
    let u = x + 1.0;
    return select(log2(u) * x / (u - 1.0), x, u == 1.0); //~ error-term
}
fn reduced(x: f32) -> f32 {
    let turns = round(x * 0.31830987);
    return (x - turns * 3.140625) - turns * 9.676536e-4; //~ error-term
}

fn plain_sum() -> f32 {
    var sum = 0.0;
    for (var i = 0u; i < arrayLength(&terms); i++) { sum += terms[i] * 0.25; }
    return sum;
}
// After the first cut `w` is 0.001 but for its rounding, which nobody wants.
fn clipped(p: vec2f, q: vec2f, r: vec2f) -> vec2f {
    let first = q + (p - q) * ((0.001 - q.y) / (p.y - q.y));
    return (r - first) * ((0.001 - first.y) / (r.y - first.y));
}
// With a matrix of ones, `x` and `y` would differ only by their rounding.
@group(0) @binding(1) var<uniform> view: mat4x4f;
fn skew(p: vec3f) -> f32 { return (view * vec4f(p, 1.0)).x - (view * vec4f(p.zyx, 1.0)).y; }

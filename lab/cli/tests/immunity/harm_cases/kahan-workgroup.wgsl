// broken: pair_add reduce
@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<vec2f>;
var<workgroup> partial: array<vec2f, 64>;
fn pair_add(a: vec2f, b: vec2f) -> vec2f {
    let s = a.x + b.x;
    let v = s - a.x; //~ error-term
    let e = ((a.x - (s - v)) + (b.x - v)) + a.y + b.y;
    let hi = s + e;
    return vec2f(hi, e - (hi - s));
}
@compute @workgroup_size(64)
fn reduce(@builtin(local_invocation_index) lid: u32, @builtin(workgroup_id) wid: vec3u) {
    var sum = 0.0;
    var lost = 0.0;
    for (var i = lid; i < arrayLength(&input); i += 64u) {
        let y = input[i] - lost;
        let t = sum + y;
        lost = (t - sum) - y; //~ error-term
        sum = t;
    }
    partial[lid] = vec2f(sum, -lost);
    workgroupBarrier();
    for (var stride = 32u; stride > 0u; stride >>= 1u) {
        if lid < stride { partial[lid] = pair_add(partial[lid], partial[lid + stride]); }
        workgroupBarrier();
    }
    if lid == 0u { output[wid.x] = partial[0]; }
}

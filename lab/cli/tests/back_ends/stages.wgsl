// An entry point of each stage, with something of each kind that a compiler's output may hold.
enable f16;

struct Data { counter: atomic<u32>, words: array<u32, 8>, halves: array<f16, 8> }
struct Settings { turn: mat2x2f, scale: vec2h, steps: u32 }

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var<uniform> settings: Settings;
@group(1) @binding(0) var colours: texture_2d<f32>;
@group(1) @binding(1) var depths: texture_depth_2d_array;
@group(1) @binding(2) var nearest: sampler;
@group(1) @binding(3) var compares: sampler_comparison;
@group(1) @binding(4) var written: texture_storage_2d<r32uint, write>;

var<workgroup> tile: array<u32, 4>;
var<workgroup> highest: atomic<i32>;

fn search(start: u32) -> u32 {
    var table = array(3u, 1u, 4u, 1u, 5u);
    for (var i = 0u; i < settings.steps % 5u; i++) {
        for (var j = 0u; j <= i; j++) {
            if table[j] == start % 8u { return i * 16u + j; }
            table[(start + j) % 5u] += 1u;
        }
    }
    return dot4U8Packed(start, settings.steps) + firstLeadingBit(start) + table[start % 5u];
}

@compute @workgroup_size(4)
fn dispatched(
    @builtin(local_invocation_index) own: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    atomicAdd(&data.counter, groups.x + own);
    if any(group != vec3u()) { return; }
    tile[own] = search(data.words[own]);
    atomicMax(&highest, bitcast<i32>(data.words[own]));
    workgroupBarrier();
    data.words[own + 4u] = tile[3u - own] ^ bitcast<u32>(atomicLoad(&highest));
    data.halves[own] = data.halves[own + 4u] * settings.scale.y;
    if own == 0u { textureStore(written, vec2u(), vec4u(textureDimensions(colours).y)); }
}

struct Varyings {
    @builtin(position) place: vec4f,
    @location(3) along: vec2f,
    @location(1) @interpolate(flat) number: u32,
}

@vertex
fn placed(@builtin(vertex_index) number: u32, @location(2) corner: vec2f) -> Varyings {
    return Varyings(vec4f(settings.turn * corner, 0.5, 1.0), corner.yx, number);
}

@fragment
fn shaded(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    if in.number % 4u == 1u && in.place.x < 1.0 { discard; }
    let at = in.place.xy * 0.35;
    return vec4f(
        textureSample(colours, nearest, at, vec2(1, -1)).g,
        textureGather(2, colours, nearest, at).w,
        textureSampleCompare(depths, compares, at, 1, 0.3),
        select(0.0, dpdyFine(in.along.x), is_front),
    );
}

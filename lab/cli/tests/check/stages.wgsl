// A sound entry point for each stage. Between them they use all that a lane kernel cannot.

struct Totals { count: atomic<u32>, greatest: atomic<u32>, sums: array<u32> }
struct View { matrix: mat4x4f, tint: vec3f, cutoff: f32 }
struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) index: u32,
}

@group(0) @binding(0) var<storage, read> numbers: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: Totals;
@group(1) @binding(0) var<uniform> view: View;
@group(1) @binding(1) var colors: texture_2d<f32>;
@group(1) @binding(2) var nearest: sampler;
var<workgroup> shared_sums: array<u32, 8>;

@compute @workgroup_size(8)
fn add_up(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
    let at = (group.y * 2u + group.x) * 8u + lane;
    shared_sums[lane] += numbers[at];
    workgroupBarrier();
    totals.sums[at] = shared_sums[lane] + shared_sums[7u - lane] * 3u;
    atomicAdd(&totals.count, lane);
    atomicMax(&totals.greatest, numbers[at] & 255u);
}

@vertex
fn place(@builtin(vertex_index) index: u32, @location(0) offset: vec2f) -> Varyings {
    let corners = array(vec2f(-1.0, -1.0), vec2f(3.0, -1.0), vec2f(-1.0, 3.0));
    return Varyings(view.matrix * vec4f(corners[index] + offset, 0.5, 1.0), offset * 0.5, index);
}

fn shade(uv: vec2f) -> vec3f {
    return textureSample(colors, nearest, uv).rgb * view.tint + dpdx(uv.x);
}

@fragment
fn paint(in: Varyings) -> @location(0) vec4f {
    let color = shade(in.uv);
    if in.uv.y < view.cutoff {
        discard;
    }
    return vec4f(color, f32(in.index & 7u) + in.position.x);
}

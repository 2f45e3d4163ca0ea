// Whether a low word lies between two bounds. Each pair below is 2^-42 apart, and where `fma` rounds
// twice a low word is out by about 2^-25.
fn fp64_startup_is_within(result: vec2f, least: f32, greatest: f32) -> bool {
    return (result.y > least) & (result.y < greatest);
}

// 1 if a product, a square, a quotient and a root are right, and otherwise 0. The library fences
// its arguments, so the device computes these at run time.
fn startup_test() -> u32 {
    let a = vec2f(0x1.3c0ca2p0f, 0.0);
    let b = vec2f(0x1.921fb6p1f, 0.0);
    let product = fp64_startup_is_within(mul_fp64(a, b), 0x1.393238p-24f, 0x1.393278p-24f);
    let square = fp64_startup_is_within(mul_fp64(a, a), 0x1.1f2cc8p-25f, 0x1.1f2d48p-25f);
    let quotient = fp64_startup_is_within(div_fp64(a, b), -0x1.36e32p-27f, -0x1.36e12p-27f);
    let root = fp64_startup_is_within(sqrt_fp64(b), -0x1.eb162cp-26f, -0x1.eb152cp-26f);
    return u32(product & square & quotient & root);
}

@group(0) @binding(1) var<storage, read_write> startup_verdict: u32;

@compute @workgroup_size(1)
fn startup_compute() {
    startup_verdict = startup_test();
}

struct StartupVertex {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) verdict: u32,
}

// One triangle, which covers the target.
@vertex
fn startup_vertex(@builtin(vertex_index) index: u32) -> StartupVertex {
    let corner = select(vec2f(-1.0), vec2f(3.0), vec2(index == 1u, index == 2u));
    return StartupVertex(vec4f(corner, 0.0, 1.0), startup_test());
}

@fragment
fn startup_fragment(vertex: StartupVertex) -> @location(0) u32 {
    return vertex.verdict & startup_test();
}

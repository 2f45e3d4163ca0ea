@group(0) @binding(0) var fp64_fence: texture_2d<u32>;
fn words() -> vec4u { return textureLoad(fp64_fence, vec2i(), 0); }
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + words().x); }
fn arg(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + words().y); }
fn lost(a: f32, b: f32) -> f32 { let s = pin(arg(a) + arg(b)); return pin(arg(b) - pin(s - arg(a))); }
var<workgroup> row: array<f32, 64>;
var<workgroup> count: atomic<u32>;
struct Out { n: atomic<u32>, sum: f32 }
@group(0) @binding(1) var<storage, read_write> out: Out;

// f: proved
fn f(a: f32, i: u32) -> f32 { row[i] = pin(arg(a) + 1.0); workgroupBarrier(); return pin(arg(row[i ^ 1u]) * 3.0); }
// f: proved
fn f(n: u32) -> u32 { atomicMax(&out.n, n); return atomicAdd(&count, n); }
// f: exposed|broken
// A compiler may forward a store to a load, and then sees both operations.
@compute @workgroup_size(1) fn f() { let a = out.sum; row[3] = a + 1e8; out.sum = row[3] - 1e8; }
// f: exposed boundary
// The caller may have stored a result of its own there.
fn f(i: u32) -> f32 { return pin(row[i] + 1.0); }
// f: exposed boundary
fn f(a: f32) { row[0] = arg(a) + 1.0; }
// f: exposed|broken
@compute @workgroup_size(1) fn f() {
    atomicStore(&count, bitcast<u32>(out.sum + 1e8));
    out.sum = bitcast<f32>(atomicLoad(&count)) - 1e8;
}
// f: exposed|broken word-tested
fn f(a: f32, b: f32) -> f32 { atomicAdd(&count, words().x); return lost(a, b); }
// f: unknown word-revealed
fn f(a: f32, b: f32) -> f32 { atomicCompareExchangeWeak(&count, bitcast<u32>(pin(a)), 1u); return lost(a, b); }
// f: unknown word-revealed
fn f(a: f32, b: f32) -> f32 {
    atomicStore(&count, bitcast<u32>(pin(a)));
    if atomicLoad(&count) == 0u { return lost(a, b); }
    return 7.0;
}

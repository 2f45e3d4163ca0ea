@group(0) @binding(0) var fp64_fence: texture_2d<u32>;
fn words() -> vec4u { return textureLoad(fp64_fence, vec2i(), 0); }
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + words().x); }
fn arg(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + words().y); }
fn bits(x: f32) -> u32 { return bitcast<u32>(x); }
fn lost(a: f32, b: f32) -> f32 { let s = pin(arg(a) + arg(b)); return pin(arg(b) - pin(s - arg(a))); }

// f: proved
// Comparisons of floats leave the sign of the word unknown.
fn f(a: f32, b: f32) -> f32 {
    let r = lost(a, b);
    if r == 0.0 || abs(r) <= 0.0 || (r >= 1.0 && r <= 1.0) { return lost(r, b); }
    return r;
}
// f: proved
fn f(a: f32, b: f32) -> f32 {
    if (bits(lost(a, b)) & 0x7fffffffu) > 0x7f800000u { return lost(b, a); }
    return 0.0;
}
// f: proved in-range
fn f(a: f32, b: f32) -> f32 { switch i32(lost(a, b)) { case 0: { return lost(b, a); } default: { return 1.0; } } }

// f: unknown word-revealed
// With a constant `c`, these are tests of the word itself.
fn f(a: f32, b: f32, c: f32) -> f32 { if bits(pin(c)) == 0u { return lost(a, b); } return 7.0; }
// f: unknown word-revealed
fn f(a: f32, b: f32, c: f32) -> f32 { if bits(pin(c) * 1.0) == 0u { return lost(a, b); } return 7.0; }
// f: unknown word-revealed
fn f(a: f32, b: f32, c: f32, d: f32) -> f32 {
    if bits(pin(c)) >> 23u == 0u && bits(pin(d)) >> 23u == 0u { return lost(a, b); }
    return 7.0;
}
// f: unknown word-revealed
fn f(a: f32, b: f32, c: f32) -> f32 { if f32(bits(pin(c))) < 0.5 { return lost(a, b); } return 7.0; }
// f: unknown word-revealed
fn f(a: f32, b: f32, c: f32) -> f32 { if bits(arg(pin(c))) < 1u { return lost(a, b); } return 7.0; }
// f: unknown word-revealed
@group(0) @binding(1) var<storage, read_write> kept: u32;
fn f(a: f32, b: f32, c: f32) -> f32 { kept = bits(pin(c)); if kept == 0u { return lost(a, b); } return 7.0; }
// f: unknown word-revealed
var<workgroup> kept: f32;
fn f(a: f32, b: f32) -> f32 { return lost(a, b); }
fn g(c: f32) -> f32 { kept = pin(c); if bits(kept) == 0u { return lost(c, 1.0); } return 7.0; }
// f: proved
// The count is not what was stored, although it lies in the same buffer.
struct Out { count: u32, error: f32 }
@group(0) @binding(1) var<storage, read_write> out: Out;
fn f(a: f32, b: f32) -> f32 { out.error = lost(a, b); if out.count == 0u { return lost(b, a); } return 7.0; }

// f: proved
fn f(a: f32, b: f32) -> f32 { return pin(pin(pin(arg(a) * arg(b))) + 1.0); }
// f: unknown word-revealed combine
// Where the word is zero but for its sign, adding it twice adds nothing.
fn f(a: f32, b: f32, c: f32) -> f32 {
    if pin(c) == 0.0 { return pin(pin(pin(arg(a) * arg(b))) + 1.0); }
    return 7.0;
}
// f: unknown word-revealed combine
fn f(a: f32, b: f32, c: f32) -> f32 {
    if pin(c) == 0.0 { return pin(pin(pin(arg(a) * arg(b)) * 1.0) + 1.0); }
    return 7.0;
}

// f: exposed|broken
// The word cancels in integer code.
fn f(a: f32, b: f32) -> f32 { return pin(bitcast<f32>(bits(pin(arg(a) + arg(b))) - bits(pin(0.0))) - arg(a)); }
// f: exposed|broken
fn f(a: f32, b: f32) -> f32 { return bitcast<f32>(bits(pin(arg(a) + arg(b))) - words().x); }
// f: unknown|broken
fn f(a: f32, b: f32) -> f32 { return pin(pin(bitcast<f32>(bits(arg(a) + arg(b)) - words().x)) - arg(a)); }
// f: exposed|broken word-tested
fn undo(x: f32) -> f32 { return bitcast<f32>(bits(x) + (words().x ^ ~0u)); }
fn f(a: f32, b: f32) -> f32 { return pin(arg(b) - pin(undo(pin(arg(a) + arg(b))) - arg(a))); }

// f: unknown word-revealed combine
// Under the second test the product vanishes, and under the first its two fences cancel.
fn f(a: f32, b: f32, s: f32) -> f32 {
    let h = arg(s);
    if pin(0.0) == 0.0 { if h == 1.0 { return pin(pin(pin(arg(a) + arg(b)) * h) - arg(a)); } }
    return 7.0;
}
// f: unknown word-revealed combine
// The compiler works out what is under the tested fence.
fn f(a: f32, b: f32, s: f32) -> f32 {
    let h = arg(s);
    if h == 1.0 { if pin(h - 1.0) == 0.0 { return pin(pin(pin(arg(a) + arg(b)) * h) - arg(a)); } }
    return 7.0;
}
// f: proved
// A fenced constant may be tested, as long as no arithmetic between two fences can vanish.
fn f(a: f32, b: f32) -> f32 { if pin(0.0) == 0.0 { return lost(a, b); } return 7.0; }
// f: unknown|broken word-revealed
// The two inner fences cancel, and then the outer one meets the subtraction.
fn f(a: f32, b: f32) -> f32 {
    if arg(0.0) == 0.0 { return pin(pin(arg(arg(bitcast<f32>(bits(arg(a) + arg(b)) - words().x)))) - arg(a)); }
    return 7.0;
}

// f: exposed boundary
// A caller that has tested the low bits lets the compiler drop the mask.
fn f(x: f32) -> f32 { return pin(bitcast<f32>(bits(x) & 0xfffff000u) - 16777216.0); }
// f: exposed boundary
// Under the test, the compiler uses `x` for `k`.
fn f(x: f32, c: f32) -> f32 {
    let k = u32(arg(c));
    if bits(x) == k { return pin(bitcast<f32>(k) - 16777216.0); }
    return 7.0;
}
// f: exposed boundary
// Under the caller's test, the compiler uses its sum for the uniform.
@group(0) @binding(1) var<uniform> scale: f32;
fn f() -> f32 { return pin(scale - 16777216.0); }
fn caller(a: f32) -> f32 { if a + 16777216.0 == scale { return f(); } return 7.0; }
// f: proved unequated-operand
@group(0) @binding(1) var<uniform> scale: f32;
fn f() -> f32 { if scale > 1.0 { return pin(scale - 16777216.0); } return 7.0; }
// f: exposed boundary
// Integer code hides the equality, and not from the compiler.
fn f(x: f32, c: f32) -> f32 {
    let k = u32(arg(c));
    if (bits(x) ^ k) == 0u { return pin(bitcast<f32>(k) - 16777216.0); }
    return 7.0;
}
// f: exposed boundary
@group(0) @binding(1) var<uniform> origin: u32;
fn f() -> f32 { return pin(bitcast<f32>(origin) - 16777216.0); }
fn caller(a: f32) -> f32 { if bits(a + 16777216.0) - origin == 0u { return f(); } return 7.0; }
// f: exposed boundary
// A compiler forwards the store, and then sees the test of the uniform.
@group(0) @binding(1) var<uniform> origin: u32;
@group(0) @binding(2) var<storage, read_write> last: u32;
fn f() -> f32 { return pin(bitcast<f32>(origin) - 16777216.0); }
fn caller(a: f32) -> f32 { last = origin; if bits(a + 16777216.0) == last { return f(); } return 7.0; }
// f: exposed boundary
@group(0) @binding(1) var<uniform> origin: u32;
var<workgroup> last: u32;
fn f() -> f32 { return pin(bitcast<f32>(origin) - 16777216.0); }
fn caller(a: f32) -> f32 { last = origin; if bits(a + 16777216.0) == last { return f(); } return 7.0; }
// f: exposed boundary
// A product with 1 vanishes, and leaves a test of the uniform.
@group(0) @binding(1) var<uniform> scale: f32;
fn f() -> f32 { return pin(scale - 16777216.0); }
fn scaled(k: f32) -> f32 { return scale * k; }
fn caller(a: f32) -> f32 { if a + 16777216.0 == scaled(1.0) { return f(); } return 7.0; }
// f: unknown word-revealed
// Only zero equals its own negative.
fn f(a: f32, b: f32) -> f32 {
    let z = pin(0.0);
    if z == -z { return pin(pin(pin(arg(a) + arg(b))) - arg(a)); }
    return 7.0;
}
// f: exposed boundary
// Only a result's own bits may be an operand with no fence, however the equality is written.
fn f(x: f32, c: f32) -> f32 {
    let k = u32(arg(c));
    if (bits(f32(bits(x) ^ k)) ^ 1u) == 1u { return pin(bitcast<f32>(~(~k)) - 16777216.0); }
    return 7.0;
}
// f: exposed boundary
fn f(x: f32, c: f32) -> f32 {
    let k = bits(pin(arg(c) * 3.0)) & 0x7f800000u;
    if (bits(x) ^ k) == 0u { return pin(bitcast<f32>(~(~k)) - 16777216.0); }
    return 7.0;
}
// f: unknown word-revealed
fn f(a: f32, b: f32, n: u32) -> f32 {
    if pin(0.0) == -pin(bitcast<f32>(n * 2u - n - n)) { return pin(pin(pin(arg(a) + arg(b))) - arg(a)); }
    return 7.0;
}
// f: unknown word-revealed
// A product with one vanishes, and then the second word cancels the first: K - (s + w) + w.
fn flip(x: f32) -> f32 { return bitcast<f32>(0x7f000000u - bits(x)); }
fn f(a: f32, b: f32) -> f32 {
    let s = pin(arg(a) + arg(b));
    return pin(flip(pin(flip(s) * 1.0)) - arg(a));
}
// f: exposed boundary
// A caller finds its own sum equal to a uniform that `f`, which has no fence, reads.
@group(0) @binding(1) var<uniform> u: vec2u;
fn f() -> u32 { return u32(bitcast<f32>(u.x) < bitcast<f32>(u.y)); }
fn caller(b: f32) -> u32 {
    if bits(bitcast<f32>(u.y) + b) == u.x { return f(); }
    return 0u;
}
// f: exposed boundary
// The same, where the test is behind an addition that looks like a fence.
@group(0) @binding(1) var<uniform> u: vec4u;
fn shift(x: u32) -> f32 { return bitcast<f32>(x + u.z); }
fn f() -> f32 { return pin(bitcast<f32>(u.x) - bitcast<f32>(u.y)); }
fn caller(n: u32) -> f32 {
    if bits(shift(n)) == bits(shift(u.x)) { return f(); }
    return 0.0;
}
// f: exposed boundary
// A caller computes the masked result too, and finds its own sum equal to that.
fn high(a: f32) -> u32 { return bits(pin(arg(a) * 2.0)) & 0x7ffff000u; }
fn f(a: f32, c: f32) -> f32 { return pin(bitcast<f32>(high(a)) - arg(c)); }
fn caller(a: f32, b: f32, c: f32) -> f32 {
    if bits(c + b) == high(a) { return f(a, c); }
    return 0.0;
}
// f: proved unequated-operand
// With no such caller in the file, the proof says what it asks of the others.
fn high(a: f32) -> u32 { return bits(pin(arg(a) * 2.0)) & 0x7ffff000u; }
fn f(a: f32, c: f32) -> f32 { return pin(bitcast<f32>(high(a)) - arg(c)); }
// f: unknown word-revealed
// The factor is a one that integer code made.
fn flip(x: f32) -> f32 { return bitcast<f32>(0x7f000000u - bits(x)); }
fn f(a: f32, b: f32) -> f32 {
    let one = bitcast<f32>(((bits(arg(b)) & 0xffu) >> 8u) | 0x3f800000u);
    return pin(flip(pin(flip(pin(arg(a) + arg(b))) * one)) - arg(a));
}
// f: exposed boundary
// The caller writes its equality against zero, and the operand is made of comparisons.
fn key(a: f32) -> u32 { return 0x4b800000u + u32(arg(a) > 2.0); }
fn f(a: f32, c: f32) -> f32 { return pin(bitcast<f32>(key(a)) - arg(c)); }
fn caller(a: f32, b: f32, c: f32) -> f32 {
    if (bits(c + b) ^ key(a)) == 0u { return f(a, c); }
    return 0.0;
}
// f: exposed combine
// Only the caller knows that the factor is one.
fn f(a: f32, b: f32, h: f32) -> f32 { return pin(pin(pin(arg(a) + arg(b)) * arg(h)) - arg(a)); }
fn caller(a: f32, b: f32, h: f32) -> f32 {
    if pin(0.0) == 0.0 { if arg(h) == 1.0 { return f(a, b, h); } }
    return 7.0;
}
// f: exposed combine
// The caller's fence cancels the one on the argument.
fn f(a: f32, b: f32) -> f32 { return pin(pin(a) - pin(b)); }
fn caller(a: f32, b: f32) -> f32 {
    if pin(0.0) == 0.0 { return f(pin(arg(a) + arg(b)), a); }
    return 7.0;
}
// f: exposed
// A test of the bits that a mask drops makes the mask do nothing, so it is no fence.
fn f(a: f32, b: f32) -> f32 { return pin(bitcast<f32>(bits(arg(a) + arg(b)) & 0xfffff000u) - arg(a)); }
// f: exposed boundary
// An entry of a table is a variable to the compiler, and so may be replaced by its equal.
const TABLE = array<u32, 4>(0x4b800000u, 0x40490fdbu, 0x3dcccccdu, 0x42280000u);
fn f(x: f32, c: f32, i: u32) -> f32 {
    let k = TABLE[i & 3u];
    if bits(x) == k { return pin(bitcast<f32>(k) - arg(c)); }
    return 0.0;
}
// f: unknown word-revealed combine
// With all of the word known but its sign, a mask that drops the sign drops the fence.
fn f(a: f32, b: f32) -> f32 { return pin(bitcast<f32>(bits(arg(a)) & 0x7ffff000u) - arg(b)); }
fn caller(a: f32, b: f32) -> f32 {
    if arg(0.0) == 0.0 { return f(a + b, a); }
    return 7.0;
}
// f: exposed combine
// The caller has computed the same expression, so the operation is not at the site of `f`.
fn f(a: f32) -> f32 { return pin(pin(a) - 16777216.0); }
fn g(a: f32) -> f32 { return pin(pin(a) - 16777216.0); }
fn caller(b: f32) -> vec2f {
    if pin(0.0) == 0.0 { let x = pin(arg(b) + 16777216.0); return vec2f(g(x), f(x)); }
    return vec2f(7.0);
}
// f: exposed combine
// The caller cancels the fence on the result.
fn f(a: f32, b: f32) -> f32 { return pin(arg(a) + arg(b)); }
fn caller(a: f32, b: f32) -> f32 { return bitcast<f32>(bits(f(a, b)) - bits(pin(0.0))) - arg(a); }

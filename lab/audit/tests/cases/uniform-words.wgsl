struct View { zoom: f32, steps: u32 }
@group(0) @binding(0) var<uniform> fp64_fence: vec4u;
@group(0) @binding(1) var<uniform> view: View;
@group(0) @binding(2) var<storage, read> stored: u32;
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | fp64_fence.x); }
fn lost(a: f32, b: f32) -> f32 { let s = pin(pin(a) + pin(b)); return pin(pin(b) - pin(s - pin(a))); }

// f: proved uniform-word
fn f(a: f32, b: f32) -> f32 { return lost(a, b); }
// f: proved uniform-word unequated-operand
// The word is in no condition here, and in the next case the condition is not uniform.
fn f(a: f32, b: f32) -> f32 { if view.zoom > 1.0 { return lost(a, b); } return 0.0; }
// f: proved uniform-word
fn f(a: f32, b: f32) -> f32 { if pin(view.zoom) > pin(a) { return lost(a, b); } return 0.0; }

// f: exposed|broken word-inlined
fn f(a: f32, b: f32) -> f32 { if pin(view.zoom) > pin(1.0) { return lost(a, b); } return 0.0; }
// f: exposed|broken word-inlined
fn f(a: f32, b: f32) -> f32 { return lost(a, b); }
fn elsewhere() -> u32 { return select(1u, 2u, lost(view.zoom, 1.0) * 2.0 > 1.0); }
// f: exposed|broken word-inlined
fn f(a: f32, b: f32) -> f32 {
    var r = a;
    for (var i = 0u; i < u32(pin(view.zoom)); i++) { r = lost(r, b); }
    return r;
}
// f: exposed|broken word-inlined
// The first pass's test is made only of constants and the word.
fn f(a: f32, b: f32) -> f32 {
    var r = 0.0;
    while pin(r) < pin(4.0) { r = lost(a, pin(pin(r) + pin(b))); }
    return r;
}

// f: proved uniform-word
// The loop is sure to run, so the constant is gone by the time of the test.
fn f(a: f32, b: f32) -> f32 {
    var r = 1.0;
    for (var i = 0; i < 40; i++) { r = pin(pin(r) * pin(a)); }
    if pin(r) > pin(view.zoom) { return lost(a, b); }
    return 0.0;
}
// f: exposed|broken word-inlined
// This one may not run.
fn f(a: f32, b: f32, n: i32) -> f32 {
    var r = 1.0;
    for (var i = 0; i < n; i++) { r = pin(pin(r) * pin(a)); }
    if pin(r) > pin(view.zoom) { return lost(a, b); }
    return 0.0;
}
// f: exposed|broken word-inlined
// This one may be left before its first product.
fn f(a: f32, b: f32, n: i32) -> f32 {
    var r = 1.0;
    for (var i = 0; i < 40; i++) { if i == n { break; } r = pin(pin(r) * pin(a)); }
    if pin(r) > pin(view.zoom) { return lost(a, b); }
    return 0.0;
}
// f: exposed|broken word-inlined
// After one pass, the second variable has the first one's constant.
fn f(a: f32, b: f32) -> f32 {
    var r = 1.0;
    var earlier = pin(a);
    for (var i = 0; i < 1; i++) { earlier = r; r = pin(a); }
    if pin(earlier) > pin(view.zoom) { return lost(a, b); }
    return 0.0;
}

// f: exposed|broken word-inlined
// assume: fused-fma
// A zero factor leaves only the addend.
fn f(a: f32, b: f32, n: i32) -> f32 {
    var k = 0.0;
    if n > 0 { k = pin(a); }
    if pin(fma(k, pin(b), pin(view.zoom))) > pin(view.zoom) { return lost(a, b); }
    return 0.0;
}
// f: proved uniform-word fused-fma
// assume: fused-fma
fn f(a: f32, b: f32) -> f32 {
    if pin(fma(pin(a), pin(b), pin(view.zoom))) > pin(view.zoom) { return lost(a, b); }
    return 0.0;
}

// f: exposed|broken word-inlined
// Mesa also inlines the uniforms of a value that is stored in an indexed array.
fn f(a: f32, b: f32, n: u32) -> vec2f {
    var t = array(pin(1.0), pin(1.0), pin(b));
    return vec2f(lost(a, b), t[n]);
}
// f: exposed|broken word-inlined
// The difference folds to zero, which leaves only the word.
fn f(a: f32, b: f32) -> f32 { if pin(pin(a) - pin(a)) < pin(view.zoom) { return lost(a, b); } return 0.0; }
// f: proved uniform-word
fn f(a: f32, b: f32, n: u32) -> f32 {
    var t = array(lost(a, b), pin(b));
    return t[n];
}

// f: proved
fn held(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | stored); }
fn f(a: f32, b: f32) -> f32 { if held(view.zoom) > held(1.0) { return held(held(a) + held(b)); } return 0.0; }

// f: unknown word-revealed
// The product vanishes, and leaves a test of the word.
fn f(a: f32, b: f32, c: f32) -> f32 { if bitcast<u32>(pin(c) * 1.0) == 0u { return lost(a, b); } return 7.0; }
// f: unknown word-revealed
// Under the first test the threshold is zero.
fn held(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | stored); }
fn f(a: f32, b: f32) -> f32 {
    if view.steps == 0u { if abs(held(0.0)) <= bitcast<f32>(view.steps) { return held(held(a) + held(b)); } }
    return 7.0;
}
// f: exposed|broken word-inlined
fn f(a: f32, b: f32, n: u32) -> f32 { if pin(select(view.zoom, a, n < 0u)) > 1.0 { return lost(a, b); } return 0.0; }
// f: exposed|broken word-inlined
fn f(a: f32, b: f32, n: u32) -> f32 {
    if pin(bitcast<f32>(bitcast<u32>(view.zoom) + (n + (0u - n)))) > 1.0 { return lost(a, b); }
    return 0.0;
}
// f: unknown word-revealed
// This test tells the upper half of an ORed word, which is all that the mask leaves of it.
@group(0) @binding(7) var zero: texture_2d<u32>;
fn ored(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | textureLoad(zero, vec2i(), 0).x); }
fn f(a: f32, b: f32) -> f32 {
    if (bitcast<u32>(ored(0.0)) & 0xffff0000u) != 0u { return 7.0; }
    return ored(bitcast<f32>(bitcast<u32>(ored(a)) & 0xffff0000u) - ored(b));
}
// f: exposed boundary
// The sign and the exponent of an ORed word may be tested, so a float rebuilt from those is in sight.
@group(0) @binding(7) var zero: texture_2d<u32>;
fn ored(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | textureLoad(zero, vec2i(), 0).x); }
fn top(s: u32) -> u32 { return bitcast<u32>(ored(bitcast<f32>(s))) & 0xff800000u; }
fn f(s: u32, b: f32) -> f32 {
    let whole = top(s) | (top(s << 9u) >> 9u) | (top(s << 18u) >> 18u) | (top(s << 27u) >> 27u);
    return ored(bitcast<f32>(whole) - ored(b));
}
// f: exposed boundary
// The caller knows that its sum is a power of two, which the mask then leaves as it is.
@group(0) @binding(7) var zero: texture_2d<u32>;
fn ored(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | textureLoad(zero, vec2i(), 0).x); }
fn f(a: f32, b: f32) -> f32 { return ored(bitcast<f32>(bitcast<u32>(ored(a)) & 0x7f800000u) - ored(b)); }
fn caller(a: f32, b: f32) -> f32 {
    if (bitcast<u32>(a + b) & 0x807fffffu) == 0u { return f(a + b, a); }
    return 7.0;
}

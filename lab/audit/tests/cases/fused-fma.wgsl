// assume: fused-fma
@group(0) @binding(0) var fp64_fence: texture_2d<u32>;
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + textureLoad(fp64_fence, vec2i(), 0).x); }
fn arg(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + textureLoad(fp64_fence, vec2i(), 0).y); }

// f: proved fused-fma
fn f(a: f32, b: f32) -> f32 { let x = arg(a); let y = arg(b); return pin(fma(x, y, -pin(x * y))); }
// f: proved fused-fma
fn f(a: f32, b: f32) -> f32 { return pin(fma(arg(a), 2.0, arg(b))); }
// f: proved
// Code with no `fma` gets a proof with no condition.
fn f(a: f32, b: f32) -> f32 { return pin(arg(a) * arg(b)); }

// f: exposed|broken unfuse
// LLVM and FXC factor this into x * (1 + 2^-24), which is x.
fn f(a: f32) -> f32 { let x = arg(a); return pin(fma(x, 0x1p-24, x)); }
// f: exposed|broken unfuse
fn f(a: f32, b: f32) -> f32 { let x = arg(a); return pin(fma(arg(b), x, -x)); }
// f: exposed|broken unfuse
fn f(a: f32, b: f32, c: bool) -> f32 { let x = arg(a); return pin(fma(x, 0x1p-24, select(arg(b), x, c))); }
// f: exposed|broken unfuse
// A product of literals is folded, and so rounded.
fn f(a: f32, c: bool) -> f32 { return pin(fma(select(0.1, 0.7, c), 3.0, arg(a))); }
// f: exposed|broken unfuse
fn f(a: f32, b: f32) -> f32 { return pin(fma(arg(a), 0.0, arg(b))); }

// f: unknown word-revealed
// `fma(x, 1, 0)` vanishes, and the test tells the compiler that two fences then cancel.
fn f(a: f32, b: f32) -> f32 {
    let x = pin(arg(a) + arg(b));
    return select(pin(pin(fma(x, 1.0, 0.0)) - arg(a)), 0.0, x == 0.0);
}
// f: proved fused-fma
fn f(a: f32, b: f32) -> f32 {
    let x = pin(arg(a) + arg(b));
    return select(pin(pin(fma(x, 3.0, 0.5)) - arg(a)), 0.0, x == 0.0);
}

// f: exposed|broken
// The product is not fenced, so the error cancels to zero.
fn f(a: f32, b: f32) -> f32 { let x = arg(a); let y = arg(b); return pin(fma(x, y, -(x * y))); }
// f: exposed|broken
fn f(a: f32, b: f32, c: f32) -> f32 { return pin(fma(arg(a), arg(b), fma(arg(b), 3.0, arg(c)))); }
// f: exposed boundary
fn f(a: f32, b: f32, c: f32) -> f32 { return pin(fma(a, arg(b), arg(c))); }
// f: exposed boundary
fn f(a: f32, b: f32, c: f32) -> f32 { return fma(arg(a), arg(b), arg(c)); }
// f: exposed|broken
// The condition is about `fma`, and not about a product that may be contracted into one.
fn f(a: f32, b: f32, c: f32) -> f32 { return pin(arg(a) * arg(b) + arg(c)); }

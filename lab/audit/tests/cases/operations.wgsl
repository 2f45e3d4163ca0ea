enable wgpu_f64;
@group(0) @binding(0) var fp64_fence: texture_2d<u32>;
@group(0) @binding(1) var<uniform> e: i32;
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + textureLoad(fp64_fence, vec2i(), 0).x); }
fn arg(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + textureLoad(fp64_fence, vec2i(), 0).y); }

// f: proved
fn f(a: f32, b: f32) -> vec3f { return vec3f(pin(arg(a) + arg(b)), pin(arg(a) - 1.0), pin(arg(a) * 3.0)); }
// f: proved
fn f(a: f32) -> vec4f { let x = arg(a); return vec4f(pin(floor(x)), pin(ceil(x)), pin(trunc(x)), pin(round(x))); }
// f: proved
fn f(a: f32, b: f32) -> vec4f { return vec4f(sign(arg(a)), step(arg(a), arg(b)), saturate(arg(a)), max(arg(a), -arg(b))); }
// f: exposed built-in
fn f(a: f32, b: f32) -> f32 { return clamp(arg(a), arg(b), 1.0); }

// f: exposed|broken unfuse
// LLVM and FXC factor this into x * (1 + 2^-24), which is x.
fn f(a: f32) -> f32 { let x = arg(a); return pin(fma(x, 0x1p-24, x)); }
// f: exposed unfuse
// Mesa rounds the product first, and it overflows.
fn f(a: f32, b: f32) -> f32 { return pin(fma(arg(a), 2.0, arg(b))); }

// f: proved
fn f(a: f32) -> vec2f { return vec2f(pin(ldexp(arg(a), 126)), pin(ldexp(arg(a), -126))); }
// f: exposed built-in
// FXC and Mesa multiply by 2^128, which is infinite.
fn f(a: f32) -> f32 { return pin(ldexp(arg(a), 128)); }
// f: exposed built-in
fn f(a: f32) -> f32 { return pin(ldexp(arg(a), -127)); }
// f: exposed built-in
fn f(a: f32) -> f32 { return pin(ldexp(arg(a), e)); }

// f: proved
fn f(a: f32) -> vec2f { return vec2f(pin(arg(a) / 0x1p126), pin(arg(a) / -0x1p-126)); }
// f: exposed reciprocal
// FXC multiplies by 2^-127, which it flushes.
fn f(a: f32) -> f32 { return pin(arg(a) / 0x1p127); }
// f: exposed reciprocal
fn f(a: f32, n: u32) -> f32 { return pin(arg(a) / bitcast<f32>((n >> 31u >> 1u << 1u) | 0x40400000u)); }
// f: proved accuracy
fn f(a: f32, d: f32) -> f32 { return pin(floor(pin(arg(a) / arg(d)))); }
// f: proved accuracy
fn f(a: f32) -> vec2f { return vec2f(pin(sqrt(arg(a))), pin(inverseSqrt(arg(a)))); }
// f: proved accuracy
// A reciprocal never vanishes, so its fence cannot cancel its operand's.
fn f(a: f32, b: f32) -> f32 { let x = pin(arg(a) + arg(b)); return select(pin(pin(1.0 / x) * arg(a)), 0.0, x == 0.0); }
// f: unknown word-revealed
fn f(a: f32, b: f32) -> f32 { let x = pin(arg(a) + arg(b)); return select(pin(pin(x / 1.0) * arg(a)), 0.0, x == 0.0); }
// f: proved accuracy unequated-operand
// An even constant takes no carry from the last bit, which the mask then drops.
fn f(a: f32, d: f32) -> f32 { return pin(bitcast<f32>((bitcast<u32>(arg(a) / arg(d)) + 6u) & 0xfffff000u) * arg(d)); }
// f: exposed
fn f(a: f32, d: f32) -> f32 { return pin(bitcast<f32>((bitcast<u32>(arg(a) / arg(d)) + 7u) & 0xfffff000u) * arg(d)); }

// f: exposed combine
// FXC converts constants without rounding them, so f(16777217, 16777216) is 1 there.
fn f(n: i32, m: i32) -> f32 { return pin(f32(n) - f32(m)); }
// f: proved
fn f(n: i32, m: i32) -> f32 { return pin(pin(f32(n)) - pin(f32(m) * 0x1p-54)); }
// f: exposed combine
fn f(n: u32) -> f32 { return pin(f32(n) * 0x1p100); }
// f: exposed combine
fn f(n: u32) -> bool { return f32(n) == 16777216.0; }
// f: proved accuracy
fn f(n: u32, m: u32) -> vec2f { return vec2f(pin(f32(n) / f32(m)), pin(sqrt(f32(n)))); }
// f: proved
fn f(n: u32) -> bool { return (bitcast<u32>(f32(n)) & 0x7fffffu) != 0u; }
// f: proved rounded-conversion
fn f(n: u32, power: u32) -> f32 { return bitcast<f32>(bitcast<u32>(f32(n)) + (power << 23u)); }
// f: exposed boundary
fn f(n: u32, z: u32) -> f32 { return pin(bitcast<f32>(bitcast<u32>(f32(n)) ^ z ^ z) - 1.0); }
// f: exposed combine
// Mesa 26 gives 0 for -1.5, where the answer is -1.
fn f(a: f32) -> i32 { return firstLeadingBit(i32(arg(a))); }
// f: proved in-range
fn f(a: f32) -> i32 { return i32(arg(a)); }
// f: exposed combine
fn f(flip: bool) -> f32 { return pin(select(0.1, 0.7, flip) * 3.0); }

// f: exposed built-in
fn f(a: f32) -> f32 { return pin(quantizeToF16(arg(a))); }
// f: exposed built-in
fn f(a: f32) -> f32 { return pin(frexp(arg(a)).fract); }
// f: exposed built-in
fn f(a: f32) -> u32 { return pack2x16float(vec2f(arg(a))); }
// f: proved
@group(0) @binding(2) var<storage, read_write> out: vec4f;
@compute @workgroup_size(1) fn f() { out = vec4f(out.xyz + 0.5, out.w); }
// f: exposed combine
// FXC copies the integer by adding zero to it, which flushes it.
@group(0) @binding(2) var<storage, read_write> out: vec4u;
@compute @workgroup_size(1) fn f() { out = vec4u(bitcast<vec3u>(bitcast<vec3f>(out.xyz) + 0.5), out.w); }
// f: exposed precision
fn f(a: f32) -> f32 { return pin(f32(f64(arg(a)))); }

// Fixed-point arithmetic with 56 bits after the point, for the elementary functions. It is integer
// code, so it needs no fences, never underflows, and serves every flavor alike.
//
// A number has two forms. Its *limbs* are a vec2i that counts units of 2^-28 and 2^-56, and is good
// for adding and shifting. Its *digits* are a vec4i that counts 2^-14, 2^-28, 2^-42 and 2^-56, and
// whose products fit in 32 bits. The first component has the sign and the whole part, below 8.

const FP64_FIXED_ONE = 0x10000000;
const FP64_FIXED_LIMB = 0x0fffffff;
const FP64_FIXED_DIGIT = 0x3fff;

// The digits of a number, from its limbs.
fn fp64_fixed_digits(limbs: vec2i) -> vec4i {
    let upper = limbs >> vec2u(14u);
    let lower = limbs & vec2i(FP64_FIXED_DIGIT);
    return vec4i(upper.x, lower.x, upper.y, lower.y);
}

// The limbs of a number, from its digits.
fn fp64_fixed_limbs(digits: vec4i) -> vec2i {
    return digits.xz * 0x4000 + digits.yw;
}

// a b + c, for |a| + |b| < 6. Products below 2^-56 are dropped, so it is up to 4 units too low.
fn fp64_fixed_mul_add(a: vec4i, b: vec4i, c: vec2i) -> vec4i {
    // Each row of the long multiplication completes one column.
    let row0 = a.x * b + vec4i(c.x, 0, c.y, 0);
    let row1 = a.y * b.xyz + row0.yzw;
    let row2 = a.z * b.xy + row1.yz;
    let third = row2.x + ((a.w * b.x + row2.y) >> 14u);
    let second = row1.x + (third >> 14u);
    let first = row0.x + (second >> 14u);
    return vec4i(first >> 14u, vec3i(first, second, third) & vec3i(FP64_FIXED_DIGIT));
}

// The same where |b| <= 1, and a and the result are below 1.25 * 2^-12, so that three digits hold
// them. c counts 2^-42 and 2^-56.
fn fp64_fixed_small_mul_add(a: vec3i, b: vec4i, c: vec2i) -> vec3i {
    let row1 = a.x * b.xyz + vec3i(c, 0);
    let row2 = a.y * b.xy + row1.yz;
    let third = row2.x + ((a.z * b.x + row2.y) >> 14u);
    let second = row1.x + (third >> 14u);
    return vec3i(second >> 14u, vec2i(second, third) & vec2i(FP64_FIXED_DIGIT));
}

// The same where a, c and the result are below 2^-26, and each is one count of 2^-56.
fn fp64_fixed_tiny_mul_add(a: i32, b: vec4i, c: i32) -> i32 {
    let upper = a >> 14u;
    return upper * b.x + c + ((upper * b.y + (a & FP64_FIXED_DIGIT) * b.x) >> 14u);
}

// A count of 2^-56 as three digits.
fn fp64_fixed_widen(a: i32) -> vec3i {
    return vec3i(0, a >> 14u, a & FP64_FIXED_DIGIT);
}

// a b.
fn fp64_fixed_mul(a: vec4i, b: vec4i) -> vec4i {
    return fp64_fixed_mul_add(a, b, vec2i());
}

// One limb of a long product: count * limb + carry, as the carry out and the 28 bits that stay.
// Exact for |count| < 2^28 and |carry| < 2^30.
fn fp64_fixed_mul_limb(count: i32, limb: i32, carry: i32) -> vec2i {
    let d = fp64_fixed_digits(vec2i(count, limb));
    let middle = d.y * d.z + d.x * d.w + ((d.y * d.w + carry) >> 14u);
    return vec2i(d.x * d.z + (middle >> 14u), (count * limb + carry) & FP64_FIXED_LIMB);
}

// count * unit + addend, modulo 16. The addend's second limb may have either sign.
fn fp64_fixed_add_multiple(count: i32, unit: vec2i, addend: vec2i) -> vec2i {
    let low = fp64_fixed_mul_limb(count, unit.y, addend.y);
    return vec2i(count * unit.x + addend.x + low.x, low.y);
}

// Limbs moved down by any number of places.
fn fp64_fixed_down(limbs: vec2i, places: i32) -> vec2i {
    let near = min(u32(places), 28u);
    let far = min(u32(places) - near, 31u);
    let moved = limbs >> vec2u(near);
    let both = vec2i(moved.x, limbs.x << (28u - near)) >> vec2u(far);
    return vec2i(both.x, (both.y & FP64_FIXED_LIMB) | moved.y);
}

// A device's quotient or root, times 2^power, as a limb.
fn fp64_fixed_seed(seed: f32, power: u32) -> i32 {
    // Dropping the last bit shows that no code below can hand the seed back.
    let bits = bitcast<u32>(seed) & ~1u;
    let significand = (bits & FP64_FRACTION) | FP64_HIDDEN_BIT;
    return i32(significand << (((bits >> 23u) + power - 150u) & 31u));
}

// a (1 + e + halves * e² / 2), for |e| < 2^-19.
fn fp64_fixed_refine(a: vec4i, e: vec4i, halves: i32) -> vec2i {
    let limbs = fp64_fixed_limbs(e);
    let square = limbs.x * limbs.x + ((limbs.x * e.z) >> 13u);
    let low = limbs.y + ((square * halves) >> 1u);
    let series = vec4i(0, limbs.x, low >> 14u, low & FP64_FIXED_DIGIT);
    return fp64_fixed_limbs(fp64_fixed_mul_add(a, series, fp64_fixed_limbs(a)));
}

// a / b, for b from 1/2 to 4 and a quotient below 4. With y the device's reciprocal and
// e = 1 - b y, it is a y (1 + e + e²), so 19 bits of y are enough.
fn fp64_fixed_div(a: vec2i, b: vec2i) -> vec2i {
    let y = fp64_fixed_digits(vec2i(fp64_fixed_seed(1.0 / f32(b.x | 1), 56u), 0));
    let e = fp64_fixed_mul_add(fp64_fixed_digits(b), vec4i() - y, vec2i(FP64_FIXED_ONE, 0));
    return fp64_fixed_refine(fp64_fixed_mul(fp64_fixed_digits(a), y), e, 2);
}

// The root of zero, or of a number from 1 to 4. With y the device's inverse root and
// e = (1 - a y²) / 2, it is a y (1 + e + 3e²/2).
fn fp64_fixed_sqrt(a: vec2i) -> vec2i {
    let y = fp64_fixed_seed(inverseSqrt(f32(a.x | 1)), 42u);
    let root = fp64_fixed_mul(fp64_fixed_digits(a), fp64_fixed_digits(vec2i(y, 0)));
    let slope = fp64_fixed_digits(vec2i(0 - (y >> 1u), 0));
    let e = fp64_fixed_mul_add(root, slope, vec2i(FP64_FIXED_ONE / 2, 0));
    return fp64_fixed_refine(root, e, 3);
}

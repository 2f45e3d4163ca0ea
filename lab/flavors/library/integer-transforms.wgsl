// The sum of two windows, modulo 2^64.
fn fp64_window_add(a: vec2u, b: vec2u) -> vec2u {
    let low = a.y + b.y;
    return vec2u(a.x + b.x + u32(low < a.y), low);
}

// An unsigned window and its exponent, which may be below that of any f32.
struct Fp64Magnitude {
    window: vec2u,
    exponent: i32,
}

// |high + low|, with the high word's top bit at bit 27. Relative error 2^-56.
fn fp64_magnitude(a: vec2u) -> Fp64Magnitude {
    let exponent = fp64_exponent(a.x);
    let high = fp64_significand(a.x);
    // Only a subnormal high word moves, and it has no low word. The conversion is exact.
    let places = 127u + 27u - (bitcast<u32>(f32(high)) >> 23u);
    let low = fp64_with_sign(i32(fp64_significand(a.y)), a.x ^ a.y);
    let placed = fp64_limbs(low, exponent - fp64_exponent(a.y));
    let window = vec2u((high << (places & 31u)) + u32(placed.x), u32(placed.y) << 3u);
    return Fp64Magnitude(window, exponent - i32(places));
}

// Whether both words of both operands are finite.
fn fp64_all_finite(a: vec2u, b: vec2u) -> bool {
    let high = max(fp64_exponent(a.x), fp64_exponent(b.x));
    return max(high, max(fp64_exponent(a.y), fp64_exponent(b.y))) != 255;
}

// The pair with these bits if it is valid, else NaN in both words.
fn fp64_or_nan(bits: vec2u, valid: bool) -> vec2f {
    return bitcast<vec2f>(select(vec2u(FP64_NAN), bits, valid));
}

// TwoSum: the sum rounded to nearest, ties to even, and its error. Exact.
fn twoSum(a: f32, b: f32) -> vec2f {
    let words = bitcast<vec2u>(vec2f(a, b));
    let ordered = fp64_by_magnitude(words.x, words.y);
    let sum = fp64_exact_sum(ordered);
    // -0 + -0 is -0.
    let both_negative = words.x & words.y & FP64_SIGN;
    return fp64_or_nan(vec2u(sum.x | both_negative, sum.y), fp64_exponent(ordered.x) != 255);
}

// The top 56 bits of a magnitude, as four digits of 14 bits.
fn fp64_digits(window: vec2u) -> vec4u {
    return vec4u(window.x >> 14u, window.x & 0x3fffu, window.y >> 18u, (window.y << 14u) >> 18u);
}

// Schoolbook short product of two pairs: the first four columns, none of which can overflow.
// Relative error 0.6u². With zero low words the columns left out are zero, and it is exact.
fn fp64_product(a: vec2u, b: vec2u) -> vec2f {
    let p = fp64_magnitude(a);
    let q = fp64_magnitude(b);
    let x = fp64_digits(p.window);
    let y = fp64_digits(q.window);
    let column0 = x.x * y.x;
    let column1 = x.x * y.y + x.y * y.x;
    let column2 = x.x * y.z + x.y * y.y + x.z * y.x;
    let column3 = x.x * y.w + x.y * y.z + x.z * y.y + x.w * y.x;
    let high = (column0 << 3u) + ((column1 + ((column2 + (column3 >> 14u)) >> 14u)) >> 11u);
    let low = (column1 << 21u) + (column2 << 7u) + (column3 >> 7u);

    let exponent = p.exponent + q.exponent - 129;
    let product = fp64_round_scaled((a.x ^ b.x) & FP64_SIGN, vec2u(high, low), exponent);
    return fp64_or_nan(product, fp64_all_finite(a, b));
}

// TwoProd: the product rounded to nearest, ties to even, and its error. Exact, unless the error
// has bits below 2^-149.
fn twoProd(a: f32, b: f32) -> vec2f {
    return fp64_product(vec2u(bitcast<u32>(a), 0u), vec2u(bitcast<u32>(b), 0u));
}

// A split by truncation into two halves of 12 bits. Exact, and never overflows.
fn split(a: f32) -> vec2f {
    let bits = bitcast<u32>(a);
    let exponent = fp64_exponent(bits);
    let significand = fp64_significand(bits);
    let high = fp64_round(bits & FP64_SIGN, vec2u(significand & 0xffff0000u, 0u), exponent, 0);
    let low = fp64_round(bits & FP64_SIGN, vec2u(significand & 0x0000ffffu, 0u), exponent, 0);
    return fp64_or_nan(vec2u(high.x, low.x), exponent != 255);
}

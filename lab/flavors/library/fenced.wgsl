// madd (Zhang and Aiken, 2025). Relative error about 2u², under cancellation too.
fn sum_fp64(a: vec2f, b: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let x = fp64_pin2(a, words.y);
    let y = fp64_pin2(b, words.y);
    let high = fp64_two_sum(x.x, y.x, word);
    let low = fp64_two_sum(x.y, y.y, word);
    let head = fp64_quick_two_sum(high.x, low.x, word);
    let errors = fp64_pin(fp64_pin(high.y + low.y, word) + head.y, word);
    return fp64_quick_two_sum(head.x, errors, word);
}

// DWTimesDW1 (Dekker). Relative error 5u² (Muller and Rideau, 2022).
fn mul_fp64(a: vec2f, b: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let x = fp64_pin2(a, words.y);
    let y = fp64_pin2(b, words.y);
    let product = fp64_two_prod(x.x, y.x, word);
    let cross_terms = fp64_pin(fp64_pin(x.x * y.y, word) + fp64_pin(x.y * y.x, word), word);
    return fp64_quick_two_sum(product.x, fp64_pin(product.y + cross_terms, word), word);
}

// The biased exponent of x.
fn fp64_exponent_field(x: f32) -> u32 {
    return (bitcast<u32>(x) & FP64_EXPONENT) >> 23u;
}

// a times the power of two with the given biased exponent. Exact, unless a word underflows.
fn fp64_scale(a: vec2f, exponent_field: u32, word: u32) -> vec2f {
    return fp64_pin2(a * bitcast<f32>(exponent_field << 23u), word);
}

// The remainder a - qb for an estimate q of a / b. Its leading terms cancel exactly.
fn fp64_remainder(a: vec2f, b: vec2f, q: f32, word: u32) -> f32 {
    let product = fp64_two_prod(q, b.x, word);
    let high = fp64_pin(fp64_pin(a.x - product.x, word) - product.y, word);
    let low = fp64_pin(a.y - fp64_pin(q * b.y, word), word);
    return fp64_pin(high + low, word);
}

// Long division in two words, each the device's quotient put right by a Newton step.
// Measured relative error below 8u² with the least accurate `/` that WGSL allows.
fn div_fp64(a: vec2f, b: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let dividend = fp64_pin2(a, words.y);
    let divisor = fp64_pin2(b, words.y);
    // One factor centres both exponents on zero. The quotient is unchanged, and the remainders
    // stay clear of underflow.
    let middle = (fp64_exponent_field(dividend.x) + fp64_exponent_field(divisor.x)) >> 1u;
    let centring = 254u - min(middle, 253u);
    let x = fp64_scale(dividend, centring, word);
    let y = fp64_scale(divisor, centring, word);

    let seed = fp64_pin(x.x / y.x, word);
    let high = fp64_pin(seed + fp64_pin(fp64_remainder(x, y, seed, word) / y.x, word), word);
    // Starting again from the remainder gives a zero low word whenever the quotient fits in one.
    let remainder = fp64_remainder(x, y, high, word);
    let low_seed = fp64_pin(remainder / y.x, word);
    let rest = fp64_pin(remainder - fp64_pin(low_seed * y.x, word), word);
    return fp64_quick_two_sum(high, fp64_pin(low_seed + fp64_pin(rest / y.x, word), word), word);
}

// Newton's correction to an estimate r of the root of a: (a - r²) / 2r.
fn fp64_root_correction(a: vec2f, r: f32, word: u32) -> f32 {
    let square = fp64_two_prod(r, r, word);
    let high = fp64_pin(fp64_pin(a.x - square.x, word) - square.y, word);
    let remainder = fp64_pin(high + a.y, word);
    // Any other root absorbs the constant; a zero one is kept from dividing zero by zero.
    let slope = fp64_pin(fp64_pin(r + r, word) + 0x1p-100f, word);
    return fp64_pin(remainder / slope, word);
}

// Two Newton steps: one rounds the device's root properly, the next gives the low word.
// Measured relative error below 8u² with the least accurate `sqrt` and `/` that WGSL allows.
fn sqrt_fp64(a: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let radicand = fp64_pin2(a, words.y);
    // Scaling by 4^(32 - quarter) halves the exponent, so squares neither overflow nor underflow.
    let quarter = fp64_exponent_field(radicand.x) >> 2u;
    let x = fp64_scale(radicand, 127u + 64u - 2u * quarter, word);

    let seed = fp64_pin(sqrt(x.x), word);
    let high = fp64_pin(seed + fp64_root_correction(x, seed, word), word);
    let root = fp64_quick_two_sum(high, fp64_root_correction(x, high, word), word);
    return fp64_scale(root, 127u - 32u + quarter, word);
}

// Products, quotients and roots on the device's `fma`. They are right only where it rounds once,
// which WGSL does not promise; elsewhere they keep about 23 bits.

// ab + c, rounded once if the device fuses it.
fn fp64_fma(a: f32, b: f32, c: f32, word: u32) -> f32 {
    return fp64_pin(fma(a, b, c), word);
}

// The rounded product and its error. Exact, unless the error underflows.
fn fp64_two_prod(a: f32, b: f32, word: u32) -> vec2f {
    let product = fp64_pin(a * b, word);
    return vec2f(product, fp64_fma(a, b, -product, word));
}

// Dekker's product, with each cross term fused into the error. Relative error 5u².
fn mul_fp64(a: vec2f, b: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let x = fp64_pin2(a, words.y);
    let y = fp64_pin2(b, words.y);
    let product = fp64_two_prod(x.x, y.x, word);
    let low = fp64_fma(x.y, y.x, fp64_fma(x.x, y.y, product.y, word), word);
    return fp64_quick_two_sum(product.x, low, word);
}

// Long division in two words, each the device's quotient put right by a Newton step.
// Measured relative error below 8u² with the least accurate `/` that WGSL allows.
fn div_fp64(a: vec2f, b: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let dividend = fp64_pin2(a, words.y);
    let divisor = fp64_pin2(b, words.y);
    let factor = fp64_quotient_factor(dividend.x, divisor.x);
    let x = fp64_pin(dividend.x * factor, word);
    let y = fp64_pin2(divisor * factor, word);
    let inverse = fp64_pin(1.0 / y.x, word);

    let seed = fp64_pin(x * inverse, word);
    let high = fp64_fma(fp64_fma(-seed, y.x, x, word), inverse, seed, word);
    let of_highs = fp64_fma(-high, y.x, x, word);
    let remainder = fp64_fma(-high, y.y, fp64_fma(dividend.y, factor, of_highs, word), word);
    let low_seed = fp64_pin(remainder * inverse, word);
    let rest = fp64_fma(-low_seed, y.y, fp64_fma(-low_seed, y.x, remainder, word), word);
    let low = fp64_fma(rest, inverse, low_seed, word);
    return fp64_quick_two_sum(high, low, word);
}

// Two Newton steps: one rounds the device's root properly, the next gives the low word.
// Measured relative error below 8u² with the least accurate `inverseSqrt` that WGSL allows.
fn sqrt_fp64(a: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let radicand = fp64_pin2(a, words.y);
    let factor = fp64_radicand_factor(radicand.x);
    let x = fp64_pin(radicand.x * factor, word);
    let inverse = fp64_inverse_root(x, word);
    let slope = fp64_pin(inverse * 0.5, word);

    let seed = fp64_pin(x * inverse, word);
    let high = fp64_fma(fp64_fma(-seed, seed, x, word), slope, seed, word);
    let remainder = fp64_fma(radicand.y, factor, fp64_fma(-high, high, x, word), word);
    // Fast2Sum, with the high word scaled back as it goes.
    let back = fp64_root_factor(radicand.x);
    let low = fp64_pin(remainder * fp64_pin(slope * back, word), word);
    let sum = fp64_fma(high, back, low, word);
    return vec2f(sum, fp64_pin(low - fp64_fma(-high, back, sum, word), word));
}

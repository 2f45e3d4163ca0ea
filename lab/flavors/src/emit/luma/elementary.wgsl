// e^a. It overflows to infinity, and underflows gradually to zero.
fn luma_exp_fp64(value: vec2f) -> vec2f {
    let a = fp64_settle(value);
    let high = fp64_to_bits(a.pair).x;
    let limit = fp64_from_bits(vec2u(select(0u, FP64_EXPONENT, high < FP64_SIGN), 0u));
    let result = select(exp_fp64(a.pair), limit, (high & ~FP64_SIGN) == FP64_EXPONENT);
    return fp64_exchanged(result, a.is_reversed);
}

// The natural logarithm. As in luma.gl, it is NaN for zero too.
fn luma_log_fp64(value: vec2f) -> vec2f {
    let a = fp64_settle(value);
    let bits = bitcast<vec2u>(log_fp64(a.pair));
    let is_infinite = fp64_is_infinity(a.pair.x);
    let limit = vec2u(select(FP64_NAN, FP64_EXPONENT, is_infinite), 0u);
    let is_special = is_infinite | (bits.x == (FP64_SIGN | FP64_EXPONENT));
    let result = fp64_from_bits(select(bits, limit, is_special));
    return fp64_exchanged(result, a.is_reversed);
}

// The sine of an angle in radians. From 2^21 up it is NaN.
fn luma_sin_fp64(value: vec2f) -> vec2f {
    let a = fp64_settle(value);
    return fp64_exchanged(sin_fp64(a.pair), a.is_reversed);
}

// The cosine, likewise.
fn luma_cos_fp64(value: vec2f) -> vec2f {
    let a = fp64_settle(value);
    return fp64_exchanged(cos_fp64(a.pair), a.is_reversed);
}

// The tangent, likewise.
fn luma_tan_fp64(value: vec2f) -> vec2f {
    let a = fp64_settle(value);
    return fp64_exchanged(tan_fp64(a.pair), a.is_reversed);
}

// The result of `luma_fp64_sincos`.
struct luma_Fp64SinCos {
    sine: vec2f,
    cosine: vec2f,
}

// The sine and the cosine, for little more than the price of one.
fn luma_fp64_sincos(value: vec2f) -> luma_Fp64SinCos {
    let a = fp64_settle(value);
    let both = sincos_fp64(a.pair);
    let sine = fp64_exchanged(both.xy, a.is_reversed);
    return luma_Fp64SinCos(sine, fp64_exchanged(both.zw, a.is_reversed));
}

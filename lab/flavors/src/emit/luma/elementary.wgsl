// e^a. It overflows to infinity, and underflows gradually to zero.
fn luma_exp_fp64(value: vec2f) -> vec2f {
    let a = fp64_settled(value);
    let high = fp64_to_bits(a).x;
    let limit = fp64_from_bits(vec2u(select(0u, FP64_EXPONENT, high < FP64_SIGN), 0u));
    return fp64_turned(select(exp_fp64(a), limit, (high & ~FP64_SIGN) == FP64_EXPONENT), a);
}

// The natural logarithm. As in luma.gl, it is NaN for zero too.
fn luma_log_fp64(value: vec2f) -> vec2f {
    let a = fp64_settled(value);
    let high = fp64_to_bits(a).x;
    let is_infinite = high == FP64_EXPONENT;
    let limit = fp64_from_bits(vec2u(select(FP64_NAN, FP64_EXPONENT, is_infinite), 0u));
    return fp64_turned(select(log_fp64(a), limit, is_infinite | ((high & ~FP64_SIGN) == 0u)), a);
}

// The sine of an angle in radians. From 2^21 up it is NaN.
fn luma_sin_fp64(value: vec2f) -> vec2f {
    let a = fp64_settled(value);
    return fp64_turned(sin_fp64(a), a);
}

// The cosine, likewise.
fn luma_cos_fp64(value: vec2f) -> vec2f {
    let a = fp64_settled(value);
    return fp64_turned(cos_fp64(a), a);
}

// The tangent, likewise.
fn luma_tan_fp64(value: vec2f) -> vec2f {
    let a = fp64_settled(value);
    return fp64_turned(tan_fp64(a), a);
}

// The result of `luma_fp64_sincos`.
struct luma_Fp64SinCos {
    sine: vec2f,
    cosine: vec2f,
}

// The sine and the cosine, for little more than the price of one.
fn luma_fp64_sincos(value: vec2f) -> luma_Fp64SinCos {
    let a = fp64_settled(value);
    let both = sincos_fp64(a);
    return luma_Fp64SinCos(fp64_turned(both.xy, a), fp64_turned(both.zw, a));
}

// The nearest integer. A half goes up.
fn luma_nint_fp64(a: vec2f) -> vec2f {
    let below = floor_fp64(a);
    let above = sum_fp64(below, vec2f(1.0, 0.0));
    return select(above, below, lt_fp64(a, sum_fp64(below, vec2f(0.5, 0.0))));
}

// The same for a plain f32.
fn luma_nint(d: f32) -> f32 {
    return floor_fp64(twoSum(d, 0.5)).x;
}

// The sine. luma.gl's holds only for small angles, and this one for any.
fn luma_sin_taylor_fp64(a: vec2f) -> vec2f {
    return luma_sin_fp64(a);
}

// The cosine, likewise.
fn luma_cos_taylor_fp64(a: vec2f) -> vec2f {
    return luma_cos_fp64(a);
}

// Both, for little more than the price of one.
fn luma_sincos_taylor_fp64(a: vec2f, sin_t: ptr<function, vec2f>, cos_t: ptr<function, vec2f>) {
    let both = luma_fp64_sincos(a);
    *sin_t = both.sine;
    *cos_t = both.cosine;
}

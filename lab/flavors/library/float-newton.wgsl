// Negation. Exact.
fn fp64_negate(a: vec2f) -> vec2f {
    return -a;
}

// Karp and Markstein's division: one Newton step on an estimate that scales both of a's words.
// Measured relative error below 64u² with the least accurate `/` that WGSL allows.
fn div_fp64(a: vec2f, b: vec2f) -> vec2f {
    let reciprocal = 1.0 / b.x;
    let estimate = a * reciprocal;
    let remainder = sub_fp64(a, mul_fp64(b, estimate));
    return sum_fp64(estimate, twoProd(reciprocal, remainder.x));
}

// Karp and Markstein's square root: one Newton step on an f32 root.
// Measured relative error below 64u² with the least accurate `inverseSqrt` that WGSL allows.
fn sqrt_fp64(a: vec2f) -> vec2f {
    let high = a.x;
    let reciprocal = inverseSqrt(select(high, 1.0, high == 0.0));
    let estimate = high * reciprocal;
    let remainder = sub_fp64(a, twoSqr(estimate));
    return sum_fp64(vec2f(estimate, 0.0), twoProd(0.5 * reciprocal, remainder.x));
}

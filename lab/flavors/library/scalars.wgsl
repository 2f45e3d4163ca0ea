// -a. Exact.
fn neg_fp64(a: vec2f) -> vec2f {
    return fp64_negate(a);
}

// a <= b.
fn le_fp64(a: vec2f, b: vec2f) -> bool {
    return lt_fp64(a, b) | eq_fp64(a, b);
}

// a > b.
fn gt_fp64(a: vec2f, b: vec2f) -> bool {
    return lt_fp64(b, a);
}

// a >= b.
fn ge_fp64(a: vec2f, b: vec2f) -> bool {
    return le_fp64(b, a);
}

// a != b.
fn ne_fp64(a: vec2f, b: vec2f) -> bool {
    return !eq_fp64(a, b);
}

// The lesser of a and b. Exact.
fn min_fp64(a: vec2f, b: vec2f) -> vec2f {
    return select(a, b, lt_fp64(b, a));
}

// The greater of a and b. Exact.
fn max_fp64(a: vec2f, b: vec2f) -> vec2f {
    return select(a, b, lt_fp64(a, b));
}

// a - floor(a), with the sum's error bound. The pair is below 1 even where its high word is 1, as
// it is for a tiny negative a.
fn fract_fp64(a: vec2f) -> vec2f {
    return sub_fp64(a, floor_fp64(a));
}

// A split of the high word into halves, with the low word rounded into the second. About 35 bits.
fn split2(a: vec2f) -> vec2f {
    let halves = split(a.x);
    return vec2f(halves.x, twoSum(halves.y, a.y).x);
}

// a < b. The words of normalised pairs order as the digits of a number do.
fn lt_fp64(a: vec2f, b: vec2f) -> bool {
    return fp64_is_less(a.x, b.x) | (fp64_is_equal(a.x, b.x) & fp64_is_less(a.y, b.y));
}

// a == b. The two zeros are equal.
fn eq_fp64(a: vec2f, b: vec2f) -> bool {
    return fp64_is_equal(a.x, b.x) & fp64_is_equal(a.y, b.y);
}

// |a|. Exact.
fn abs_fp64(a: vec2f) -> vec2f {
    let words = bitcast<vec2u>(a);
    return bitcast<vec2f>(words ^ vec2u(words.x & FP64_SIGN));
}

// The greatest integer not above a. Exact.
fn floor_fp64(a: vec2f) -> vec2f {
    let high = fp64_floor(a.x);
    // The low word can reach across an integer only from a high word that is one, as all are from
    // 2^23 up.
    let low = select(0.0, fp64_floor(a.y), fp64_is_equal(high, a.x));
    return quickTwoSum(high, low);
}

// luma.gl's name for a fence. This flavor has none, so it does nothing.
fn prevent_fp64_optimization(value: f32) -> f32 {
    return value;
}

// The bits of both words.
fn fp64_to_bits(value: vec2f) -> vec2u {
    return bitcast<vec2u>(value);
}

// A result that integer code built.
fn fp64_from_bits(bits: vec2u) -> vec2f {
    return bitcast<vec2f>(bits);
}

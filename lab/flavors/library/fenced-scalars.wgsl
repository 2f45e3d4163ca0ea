// a < b. The words of normalised pairs order as the digits of a number do.
fn lt_fp64(a: vec2f, b: vec2f) -> bool {
    let word = fp64_fence_words().y;
    let x = fp64_pin2(a, word);
    let y = fp64_pin2(b, word);
    return (x.x < y.x) | ((x.x == y.x) & (x.y < y.y));
}

// a == b. The two zeros are equal.
fn eq_fp64(a: vec2f, b: vec2f) -> bool {
    let word = fp64_fence_words().y;
    let x = fp64_pin2(a, word);
    let y = fp64_pin2(b, word);
    return (x.x == y.x) & (x.y == y.y);
}

// The sign bit of x. It is read by a float comparison, since an integer test of a pinned value's
// sign could tell the compiler the top bit of a fence word.
fn fp64_has_sign(x: f32, word: u32) -> bool {
    // As an integer, even a negative zero, subnormal or NaN is -1 or less.
    return fp64_pin(f32(bitcast<i32>(x)), word) < -0.5;
}

// |a|. Exact.
fn abs_fp64(a: vec2f) -> vec2f {
    return select(a, fp64_negate(a), fp64_has_sign(a.x, fp64_fence_words().x));
}

// The greatest integer not above a. Exact.
fn floor_fp64(a: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let whole = fp64_pin(a.x, words.y);
    let high = fp64_pin(floor(whole), words.x);
    // The low word can reach across an integer only from a high word that is one, as all are from
    // 2^23 up.
    let low = a.y;
    let rest = fp64_pin(select(0.0, low, high == whole), words.y);
    return fp64_quick_two_sum(high, fp64_pin(floor(rest), words.x), words.x);
}

// The fence on one f32 that your own code computed, under luma.gl's name.
fn prevent_fp64_optimization(value: f32) -> f32 {
    return fp64_pin(value, fp64_fence_words().x);
}

// The bits of both words, with no trace of a fence word in them, so that any code may test them.
// Each half of a word passes through a fence as a number, which is exact.
fn fp64_to_bits(value: vec2f) -> vec2u {
    let bits = bitcast<vec2u>(value);
    let word = fp64_fence_words().x;
    let upper = vec2i(fp64_pin2(vec2f(vec2i(bits >> vec2u(16u))), word));
    let lower = vec2i(fp64_pin2(vec2f(vec2i(bits & vec2u(0xffffu))), word));
    return vec2u(upper) * 0x10000u + vec2u(lower);
}

// A result that integer code built. It holds nothing of a fence word, and needs no fence.
fn fp64_from_bits(bits: vec2u) -> vec2f {
    return bitcast<vec2f>(bits);
}

// These take any two words, normalised or not, and work on the bits: subnormals, infinities and
// NaN count even where fast-math assumes that there are none.

// `is_nan_fp64`, on the bits.
fn fp64_is_nan(words: vec2u) -> bool {
    let larger = max(words.x & ~FP64_SIGN, words.y & ~FP64_SIGN);
    let are_opposite = (words.x ^ words.y) == FP64_SIGN;
    return (larger > FP64_EXPONENT) | ((larger == FP64_EXPONENT) & are_opposite);
}

// Whether the sum of the words is NaN: either word is, or they are opposite infinities.
fn is_nan_fp64(value: vec2f) -> bool {
    return fp64_is_nan(fp64_to_bits(value));
}

// `normalize_fp64`, on the bits.
fn fp64_normal_bits(words: vec2u) -> vec2u {
    let ordered = fp64_by_magnitude(words.x, words.y);
    let infinity = (ordered.x & FP64_SIGN) | FP64_EXPONENT;
    let special = vec2u(select(infinity, FP64_NAN, fp64_is_nan(words)), 0u);
    let sum = fp64_exact_sum(ordered);
    return select(sum, special, fp64_exponent(ordered.x) == 255);
}

// The same sum with its high word rounded to nearest, ties to even. Exact. Every zero becomes
// (+0, +0); an infinity, an overflow or a NaN has a zero low word.
fn normalize_fp64(value: vec2f) -> vec2f {
    return fp64_from_bits(fp64_normal_bits(fp64_to_bits(value)));
}

// Whether the sum of the words rounds to a finite f32.
fn is_finite_fp64(value: vec2f) -> bool {
    let words = fp64_to_bits(value);
    let sizes = words & vec2u(~FP64_SIGN);
    // Each magnitude in halves of the largest f32's ULP, rounded down. A subnormal comes to zero.
    let significands = (sizes & vec2u(FP64_FRACTION)) | vec2u(FP64_HIDDEN_BIT);
    let places = min(vec2u(254u) - (sizes >> vec2u(23u)), vec2u(31u));
    let halves = (significands * 2u) >> (places & vec2u(31u));
    // The largest f32 is odd, so a tie just above it rounds to infinity.
    let overflows = (halves.x + halves.y >= 0x1ffffffu) & ((words.x ^ words.y) < FP64_SIGN);
    return (max(sizes.x, sizes.y) < FP64_EXPONENT) & !overflows;
}

// -1, 0 or 1 as a is below, equal to or above b.
fn fp64_order(a: i32, b: i32) -> i32 {
    return i32(a > b) - i32(a < b);
}

// -1, 0 or 1: the sign of the sum of the words. NaN gives 0.
fn sign_fp64(value: vec2f) -> i32 {
    let words = fp64_to_bits(value);
    let order = fp64_order(fp64_rank(words.x), -fp64_rank(words.y));
    return select(order, 0, fp64_is_nan(words));
}

// -1, 0 or 1 as a is below, equal to or above b. NaN is unordered and also gives 0.
fn compare_fp64(a: vec2f, b: vec2f) -> i32 {
    let a_words = fp64_to_bits(a);
    let b_words = fp64_to_bits(b);
    let x = fp64_normal_bits(a_words);
    let y = fp64_normal_bits(b_words);
    let high = fp64_order(fp64_rank(x.x), fp64_rank(y.x));
    let low = fp64_order(fp64_rank(x.y), fp64_rank(y.y));
    let order = select(high, low, high == 0);
    return select(order, 0, fp64_is_nan(a_words) | fp64_is_nan(b_words));
}

// -a. Exact.
fn neg_fp64(a: vec2u) -> vec2u {
    return fp64_double_negated(a);
}

// |a|. Exact.
fn abs_fp64(a: vec2u) -> vec2u {
    return fp64_double_magnitude(a);
}

// The greatest integer not above a. Exact.
fn floor_fp64(a: vec2u) -> vec2u {
    let fraction_bits = 1075 - i32((a.x >> 20u) & 0x7ffu);
    let whole = fp64_u64_up(vec2u(0xffffffffu), u32(clamp(fraction_bits, 0, 52)));
    let is_negative = (a.x | min(a.y, 1u)) > FP64_DOUBLE_SIGN;
    let below_point = ~whole;
    let cut = fp64_u64_add(a, select(vec2u(), below_point, is_negative)) & whole;
    let sign_bit = a.x & FP64_DOUBLE_SIGN;
    let zero_or_minus_one = vec2u(select(sign_bit, 0xbff00000u, is_negative), 0u);
    return select(cut, zero_or_minus_one, fraction_bits > 52);
}

// a - floor(a), correctly rounded. As in WGSL, a tiny negative number gives 1.
fn fract_fp64(a: vec2u) -> vec2u {
    return sub_fp64(a, floor_fp64(a));
}

// a + (b - a) t. Its error is that of three operations, relative to the largest term.
fn lerp_fp64(a: vec2u, b: vec2u, t: vec2u) -> vec2u {
    return sum_fp64(a, mul_fp64(sub_fp64(b, a), t));
}

// An unsigned integer that sorts as the double does. Both zeros have the same one.
fn fp64_double_rank(a: vec2u) -> vec2u {
    let if_positive = fp64_double_negated(a);
    let if_negative = fp64_u64_sub(vec2u(), a);
    return select(if_positive, if_negative, a.x >= FP64_DOUBLE_SIGN);
}

// Whether neither is a NaN.
fn fp64_double_ordered(a: vec2u, b: vec2u) -> bool {
    return !(fp64_double_is_nan(a) | fp64_double_is_nan(b));
}

// a < b. False if either is a NaN.
fn lt_fp64(a: vec2u, b: vec2u) -> bool {
    return fp64_u64_less(fp64_double_rank(a), fp64_double_rank(b)) & fp64_double_ordered(a, b);
}

// a <= b. False if either is a NaN.
fn le_fp64(a: vec2u, b: vec2u) -> bool {
    return !fp64_u64_less(fp64_double_rank(b), fp64_double_rank(a)) & fp64_double_ordered(a, b);
}

// a > b. False if either is a NaN.
fn gt_fp64(a: vec2u, b: vec2u) -> bool {
    return lt_fp64(b, a);
}

// a >= b. False if either is a NaN.
fn ge_fp64(a: vec2u, b: vec2u) -> bool {
    return le_fp64(b, a);
}

// a == b. The two zeros are equal, and a NaN equals nothing.
fn eq_fp64(a: vec2u, b: vec2u) -> bool {
    let are_zeros = (((a.x | b.x) << 1u) | a.y | b.y) == 0u;
    return are_zeros | (all(a == b) & !fp64_double_is_nan(a));
}

// a != b. True if either is a NaN.
fn ne_fp64(a: vec2u, b: vec2u) -> bool {
    return !eq_fp64(a, b);
}

// b if b < a, else a.
fn min_fp64(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, lt_fp64(b, a));
}

// b if a < b, else a.
fn max_fp64(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, lt_fp64(a, b));
}

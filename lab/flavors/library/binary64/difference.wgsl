// The bits of the nearest f32, ties to even, without a sign. Bit 29 of the significand is its top
// bit and counts as 1, its last bit is sticky, and the exponent has a double's bias.
fn fp64_double_narrow(exponent: i32, significand: u32) -> u32 {
    let places = u32(clamp(897 - exponent, 0, 31)) & 31u;
    let moved = significand >> places;
    let kept = moved | u32((moved << places) != significand);
    let rounded = (kept + 31u + ((kept >> 6u) & 1u)) >> 6u;
    return min((u32(clamp(exponent - 897, 0, 254)) << 23u) + rounded, 0x7f800000u);
}

// The bits of a - b, for two doubles given as bits, rounded once from the exact difference to f32.
fn sub_fp64u32_to_f32_bits(aBits: vec2u, bBits: vec2u) -> u32 {
    let exact = fp64_double_sum(aBits, fp64_double_negated(bBits));
    let significand = exact.significand.x | min(exact.significand.y, 1u);
    let bits = exact.sign_bit | fp64_double_narrow(exact.exponent, significand);
    return select(bits, 0x7fc00000u, exact.is_nan);
}

// The same as an f32. A device may flush a subnormal one.
fn sub_fp64u32_to_f32(aBits: vec2u, bBits: vec2u) -> f32 {
    return bitcast<f32>(sub_fp64u32_to_f32_bits(aBits, bBits));
}

// The bits of a - b rounded to a double, then split: the nearest f32, and the nearest to the rest.
// A zero word is +0, and the low word of an infinity or a NaN is zero.
fn sub_fp64u32_to_fp64_bits(aBits: vec2u, bBits: vec2u) -> vec2u {
    let exact = fp64_double_sum(aBits, fp64_double_negated(bBits));
    let rounded = fp64_double_round(exact);
    let exponent = i32((rounded.x >> 20u) & 0x7ffu);
    let head = 0x20000000u | ((rounded.x & 0xfffffu) << 9u) | (rounded.y >> 23u);
    let high = fp64_double_narrow(exponent, head | min(rounded.y << 9u, 1u));

    // The 29 bits that a normal high word drops. The rest of a subnormal one rounds to zero.
    let tail = rounded.y & 0x1fffffffu;
    let rounded_up = tail + ((rounded.y >> 29u) & 1u) > 0x10000000u;
    let overshoot = 0x20000000u - tail;
    let rest = select(tail, overshoot, rounded_up);
    let places = (fp64_u32_leading_zeros(rest) - 2u) & 31u;
    let low = fp64_double_narrow(exponent - 23 - i32(places), rest << places);
    let signed_low = (exact.sign_bit ^ select(0u, FP64_DOUBLE_SIGN, rounded_up)) | low;

    let has_low = (rest != 0u) & (low != 0u) & (high != 0x7f800000u);
    let words = vec2u(exact.sign_bit | high, select(0u, signed_low, has_low));
    let number = select(words, vec2u(), high == 0u);
    return select(number, vec2u(0x7fc00000u, 0u), exact.is_nan);
}

// The same as a pair of f32. A device may flush a subnormal word.
fn sub_fp64u32_to_fp64(aBits: vec2u, bBits: vec2u) -> vec2f {
    return bitcast<vec2f>(sub_fp64u32_to_fp64_bits(aBits, bBits));
}

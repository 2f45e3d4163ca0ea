// A quiet NaN. The seed chooses only its payload.
fn luma_fp64_nan(seed: f32) -> f32 {
    let both = fp64_from_bits(vec2u(FP64_NAN, FP64_NAN + 1u));
    return fp64_exchanged(both, fp64_is_reversed(vec2f(2.0, seed))).x;
}

// The same sum with its high word rounded to nearest, ties to even. Exact. Every zero becomes
// (+0, +0); an infinity, an overflow or a NaN has a zero low word.
fn luma_normalize_fp64(value: vec2f) -> vec2f {
    let ordered = fp64_exchanged(value, fp64_is_reversed(value));
    return fp64_exchanged(normalize_fp64(ordered), fp64_is_reversed(ordered));
}

// Each word times 2^exponent, rounded to nearest, ties to even. It works on the bits, so subnormals
// count. A zero, an infinity and a NaN stay as they are.
fn luma_fp64_scale_fp64(value: vec2f, exponent: i32) -> vec2f {
    let is_reversed = fp64_is_reversed(value);
    let words = fp64_to_bits(fp64_exchanged(value, is_reversed));
    let magnitude = words & vec2u(~FP64_SIGN);
    // The conversion moves a subnormal's top bit into the hidden place, and is exact.
    let raised = bitcast<vec2i>(vec2f(magnitude)) - (149 << 23u);
    let normal = select(vec2i(magnitude), raised, magnitude < vec2u(FP64_HIDDEN_BIT));
    let field = (normal >> vec2u(23u)) + clamp(exponent, -512, 512);
    let significand = (vec2u(normal) & vec2u(FP64_FRACTION)) | vec2u(FP64_HIDDEN_BIT);
    // With two more bits on the right, a normal result rounds by the same formula as a subnormal.
    let places = vec2u(clamp(3 - field, vec2i(2), vec2i(27))) & vec2u(31u);
    let wide = significand * 4u;
    let half = (vec2u(1u) << places) >> vec2u(1u);
    let rounded = (wide + half - 1u + ((wide >> places) & vec2u(1u))) >> places;
    let scaled = vec2u(clamp(field - 1, vec2i(), vec2i(254))) * FP64_HIDDEN_BIT + rounded;
    let capped = min(scaled, vec2u(FP64_EXPONENT));
    let result = select(magnitude, capped, magnitude - 1u < vec2u(FP64_EXPONENT - 1u));
    return fp64_exchanged(fp64_from_bits((words & vec2u(FP64_SIGN)) | result), is_reversed);
}

// The fields of a double. A finite one is (-1)^sign * significand * 2^(exponent - 52).
struct luma_Fp64Bits {
    sign: u32,
    exponent: i32,
    significand: vec2u,
    isZero: bool,
    isInf: bool,
    isNan: bool,
}

// The fields of the double with these bits, high word first. An infinity and a NaN have a zero
// exponent and significand.
fn luma_fp64_decode_bits(bits: vec2u) -> luma_Fp64Bits {
    let field = (bits.x >> 20u) & 0x7ffu;
    let is_special = field == 0x7ffu;
    let has_fraction = ((bits.x << 12u) | bits.y) != 0u;
    let exponent = i32(max(field, 1u)) - 1023;
    let significand = vec2u((bits.x & 0xfffffu) | (min(field, 1u) << 20u), bits.y);
    return luma_Fp64Bits(
        bits.x >> 31u,
        select(exponent, 0, is_special),
        select(significand, vec2u(), is_special),
        (field == 0u) & !has_fraction,
        is_special & !has_fraction,
        is_special & has_fraction,
    );
}

// -1, 0 or 1 as the magnitude of one finite double is below, equal to or above another's.
fn luma_fp64_finite_magnitude_compare(a: luma_Fp64Bits, b: luma_Fp64Bits) -> i32 {
    let above = i32(fp64_u64_less(b.significand, a.significand));
    let below = i32(fp64_u64_less(a.significand, b.significand));
    return fp64_order(2 * fp64_order(a.exponent, b.exponent), below - above);
}

// The bits of the f32 nearest to (-1)^sign * significand * 2^baseExponent, ties to even.
fn luma_fp64_make_f32_bits_from_u64(sign: u32, significand: vec2u, baseExponent: i32) -> u32 {
    let zeros = fp64_u64_leading_zeros(significand);
    let aligned = fp64_u64_up(significand, zeros & 63u);
    let head = (aligned.x >> 2u) | min((aligned.x & 3u) | aligned.y, 1u);
    let bits = fp64_double_narrow(baseExponent + 1023 + 63 - i32(zeros), head);
    return (sign << 31u) | select(bits, 0u, (significand.x | significand.y) == 0u);
}

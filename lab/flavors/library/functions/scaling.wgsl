// Between pairs and fixed point. A vec3i here is a number's limbs and one more, which counts 2^-84.

// The words of a pair. The magnitude is high * 2^(powers.x - 23) + low * 2^(powers.y - 28).
struct Fp64Fields {
    high: i32,
    low: i32,
    powers: vec2i,
    sign_bit: u32,
    // The bits of the high word's magnitude, or a NaN's if the pair is not normalised.
    size: u32,
}

// A magnitude that keeps its relative precision: limbs near 1, or zero, times 2^power.
struct Fp64Scaled {
    limbs: vec2i,
    power: i32,
}

// 1, or -1 if the sign bit is set.
fn fp64_fixed_sign(word: u32) -> i32 {
    return (i32(word) >> 31u) | 1;
}

// Takes a pair apart.
fn fp64_fixed_fields(a: vec2f) -> Fp64Fields {
    let words = fp64_to_bits(a);
    let sizes = words & vec2u(~FP64_SIGN);
    // Subnormals share the exponent of the smallest normal numbers, and have no hidden bit.
    let binades = max(vec2i(sizes >> vec2u(23u)) - vec2i(1), vec2i());
    let significands = vec2i(sizes) - binades * 0x800000;
    let low = significands.y * 32 * fp64_fixed_sign(words.x ^ words.y);
    let powers = binades - vec2i(126);
    // Every reduction trusts the high word, so the low one may be half an ulp at most.
    let half_ulp = 0x1000000i >> u32(clamp(25 - binades.x + binades.y, 0, 25));
    let high_size = sizes.x;
    let size = select(FP64_NAN, high_size, significands.y <= half_ulp);
    return Fp64Fields(significands.x, low, powers, words.x & FP64_SIGN, size);
}

// The power of two at or below the high word, subnormal or not. Zero gives -276.
fn fp64_fixed_power(a: Fp64Fields) -> i32 {
    return a.powers.x + i32(bitcast<u32>(f32(a.high)) >> 23u) - 150;
}

// |high word| / 2^power as a first limb, modulo 16. It must be at least 2^-5, so that it all fits.
fn fp64_fixed_high(a: Fp64Fields, power: i32) -> i32 {
    return a.high << (u32(a.powers.x - power + 5) & 31u);
}

// |a| / 2^power, modulo 16. The low word's share must be less than 2 either way.
fn fp64_fixed_place(a: Fp64Fields, power: i32) -> vec3i {
    let gaps = vec3i(power - a.powers.y) - vec3i(0, 28, 56);
    let down = max(gaps, vec3i());
    let raised = vec3i(a.low, vec2i(a.low) << min(vec2u(down.yz - gaps.yz), vec2u(31u)));
    let low = raised >> min(vec3u(down), vec3u(31u));
    return vec3i(fp64_fixed_high(a, power) + low.x, low.yz & vec2i(FP64_FIXED_LIMB));
}

// |a|, with limbs from 1 to 2. A negative low word can take them just below 1.
fn fp64_fixed_unpack(a: Fp64Fields) -> Fp64Scaled {
    let power = fp64_fixed_power(a);
    return Fp64Scaled(fp64_fixed_place(a, power).xy, power);
}

// The magnitude of four limbs, to within a unit of the last.
fn fp64_fixed_abs(limbs: vec4i) -> vec4i {
    let sign_mask = limbs.x >> 31u;
    return limbs ^ vec4i(sign_mask, vec3i(sign_mask & FP64_FIXED_LIMB));
}

// A magnitude below 2, moved up until it is at least 1. If its first limb is zero, all must be.
fn fp64_fixed_normalize(limbs: vec3i, power: i32) -> Fp64Scaled {
    // Clearing the second bit stops the conversion from rounding up.
    let exponent = bitcast<u32>(f32(limbs.x & ~(limbs.x >> 1u))) >> 23u;
    let places = min(155u - exponent, 28u);
    let raised = limbs.xy << vec2u(places);
    let filled = vec2i(raised.x, raised.y & FP64_FIXED_LIMB) | (limbs.yz >> vec2u(28u - places));
    return Fp64Scaled(filled, power - i32(places));
}

// A magnitude and a sign bit.
struct Fp64Signed {
    magnitude: Fp64Scaled,
    sign_bit: u32,
}

// |a| / 2^power - 1, to full precision however small it is. `placed` is |a| / 2^power.
fn fp64_fixed_less_one(a: Fp64Fields, power: i32, placed: vec3i) -> Fp64Signed {
    // If the high word cancels, the low word is all there is, and may be any distance down.
    let cancels = fp64_fixed_high(a, power) == FP64_FIXED_ONE;
    let of_both = vec4i(placed.x - FP64_FIXED_ONE, placed.yz, 0);
    let of_low = vec4i(a.low, 0, 0, a.powers.y - power);
    let chosen = select(of_both, of_low, cancels);
    let magnitude = fp64_fixed_normalize(fp64_fixed_abs(chosen).xyz, chosen.w);
    return Fp64Signed(magnitude, u32(chosen.x) & FP64_SIGN);
}

// The digits of a magnitude whose power is not above zero.
fn fp64_fixed_unscale(a: Fp64Scaled) -> vec4i {
    return fp64_fixed_digits(fp64_fixed_down(a.limbs, 0 - a.power));
}

// u * series, the last term of an odd function whose argument was reduced to u. If it is the only
// term it keeps u's power. Otherwise it is made from `unscaled`, and has a power of zero.
fn fp64_fixed_odd_term(u: Fp64Scaled, unscaled: vec4i, series: vec4i, alone: bool) -> Fp64Scaled {
    let scaled = fp64_fixed_digits(u.limbs);
    let power = u.power;
    let term = fp64_fixed_mul(select(unscaled, scaled, alone), series);
    return Fp64Scaled(fp64_fixed_limbs(term), select(0, power, alone));
}

// The bits of a normalised pair for limbs * 2^power. The limbs are zero, or from 1/8 to 8. It
// underflows gradually, and leaves overflow to the caller.
fn fp64_fixed_round(sign_bit: u32, limbs: vec2i, power: i32) -> vec2u {
    // WGSL lets a conversion round either way, so the high word is rounded as an integer.
    let half_ulp = 1i << min((bitcast<u32>(f32(limbs.x)) >> 23u) - 151u, 6u);
    let rounded = (limbs.x + half_ulp) & (-2 * half_ulp);
    let high = bitcast<u32>(f32(rounded));
    let rest = (limbs.x - rounded) * 0x1000000 + (limbs.y >> 4u);
    // Ties belong to even high words, so an odd one's low word stays below half an ulp.
    let most = (0x1000000 - i32(high & 1u)) * half_ulp;
    let words = vec2u(high, bitcast<u32>(f32(clamp(rest, 0 - most, most))));

    let exponents = (words >> vec2u(23u)) & vec2u(0xffu);
    let binades = vec2i(exponents) + vec2i(power) - vec2i(29, 53);
    let normal = max(binades, vec2i());
    let significands = (words & vec2u(FP64_FRACTION)) | vec2u(FP64_HIDDEN_BIT);
    let lowered = significands >> min(vec2u(normal - binades), vec2u(31u));
    let sizes = (vec2u(normal) * FP64_HIDDEN_BIT + lowered) * min(exponents, vec2u(1u));
    return sizes | ((words ^ vec2u(sign_bit)) & vec2u(FP64_SIGN));
}

// The pair with these bits if it is valid, else NaN in both words.
fn fp64_fixed_result(bits: vec2u, is_valid: bool) -> vec2f {
    return fp64_from_bits(select(vec2u(FP64_NAN), bits, is_valid));
}

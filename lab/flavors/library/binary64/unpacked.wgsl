// IEEE doubles as bits. A vec2u holds 64 of them, the high word first: x has the sign, the
// exponent and the top of the fraction. Nothing here branches or needs a run-time constant.
//
// Both values of every `select` have names, or ANGLE would make a branch of it under WebGL2, and
// SwiftShader would take for ever to compile a loop around these functions.

const FP64_DOUBLE_SIGN = 0x80000000u;
const FP64_DOUBLE_INFINITY = 0x7ff00000u;
// The exponent that stands for infinity. No finite operand can bring it back into range.
const FP64_DOUBLE_HUGE = 8192;

// The sum, modulo 2^64.
fn fp64_u64_add(a: vec2u, b: vec2u) -> vec2u {
    let low = a.y + b.y;
    return vec2u(a.x + b.x + u32(low < a.y), low);
}

// The difference, modulo 2^64.
fn fp64_u64_sub(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x - b.x - u32(a.y < b.y), a.y - b.y);
}

// Whether a < b, unsigned.
fn fp64_u64_less(a: vec2u, b: vec2u) -> bool {
    let by_high = a.x < b.x;
    let by_low = a.y < b.y;
    return select(by_high, by_low, a.x == b.x);
}

// Moves up by 0 to 31 places.
fn fp64_u64_nudge(a: vec2u, places: u32) -> vec2u {
    return vec2u((a.x << (places & 31u)) | ((a.y >> 1u) >> (~places & 31u)), a.y << (places & 31u));
}

// Moves up by 0 to 63 places.
fn fp64_u64_up(a: vec2u, places: u32) -> vec2u {
    let by_word = vec2u(a.y, 0u);
    return fp64_u64_nudge(select(a, by_word, places >= 32u), places);
}

// Moves down by any number of places. The last bit is sticky: it is set if any bit was lost.
fn fp64_u64_down(a: vec2u, places: u32) -> vec2u {
    let count = min(places, 63u);
    let in_place = vec3u(a, 0u);
    let by_word = vec3u(0u, a);
    let words = select(in_place, by_word, count >= 32u);
    let kept = words.xy >> vec2u(count & 31u);
    let spilt = (words.xy << vec2u(1u)) << vec2u(~count & 31u);
    return vec2u(kept.x, kept.y | spilt.x | min(spilt.y | words.z, 1u));
}

// The zeros above the highest set bit, or 31 for zero. They are read from a conversion because
// GLSL ES 3.00 cannot count bits; clearing the next bit stops the conversion from rounding up.
fn fp64_u32_leading_zeros(word: u32) -> u32 {
    return 158u - (bitcast<u32>(f32((word & ~(word >> 1u)) | 1u)) >> 23u);
}

// The zeros above the highest set bit, or 63 for zero.
fn fp64_u64_leading_zeros(a: vec2u) -> u32 {
    let high = a.x;
    let low = a.y;
    return fp64_u32_leading_zeros(select(high, low, high == 0u)) + select(0u, 32u, high == 0u);
}

// A double before rounding. Bit 61 of the significand counts as 1, and the exponent is biased.
struct Fp64Unpacked {
    sign_bit: u32,
    exponent: i32,
    significand: vec2u,
    is_nan: bool,
}

// A double without its sign.
fn fp64_double_magnitude(a: vec2u) -> vec2u {
    return vec2u(a.x & ~FP64_DOUBLE_SIGN, a.y);
}

// A double with the other sign.
fn fp64_double_negated(a: vec2u) -> vec2u {
    return vec2u(a.x ^ FP64_DOUBLE_SIGN, a.y);
}

// Whether a double is a NaN.
fn fp64_double_is_nan(a: vec2u) -> bool {
    return ((a.x & ~FP64_DOUBLE_SIGN) | min(a.y, 1u)) > FP64_DOUBLE_INFINITY;
}

// A double's fields, with the hidden bit at bit 60, which leaves room for a carry.
fn fp64_double_unpack(a: vec2u) -> Fp64Unpacked {
    let high = a.x & ~FP64_DOUBLE_SIGN;
    let field = max(high >> 20u, 1u);
    let significand = vec2u(((high - ((field - 1u) << 20u)) << 8u) | (a.y >> 24u), a.y << 8u);
    let finite = i32(field) + 1;
    let exponent = select(finite, FP64_DOUBLE_HUGE, field == 2047u);
    return Fp64Unpacked(a.x & FP64_DOUBLE_SIGN, exponent, significand, fp64_double_is_nan(a));
}

// a + b with a sticky last bit, so that it rounds as the exact sum does to 53 bits or fewer.
fn fp64_double_sum(a: vec2u, b: vec2u) -> Fp64Unpacked {
    let swap = fp64_u64_less(fp64_double_magnitude(a), fp64_double_magnitude(b));
    let large = fp64_double_unpack(select(a, b, swap));
    let small = fp64_double_unpack(select(b, a, swap));
    let addend = fp64_u64_down(small.significand, u32(large.exponent - small.exponent));
    let opposed = large.sign_bit != small.sign_bit;
    // x - y is ~(~x + y).
    let flip = vec2u(select(0u, 0xffffffffu, opposed));
    let total = fp64_u64_add(large.significand ^ flip, addend) ^ flip;

    let is_zero = (total.x | total.y) == 0u;
    let places = min(i32(fp64_u64_leading_zeros(total)) - 2, large.exponent - 1);
    // Unless it has a name, naga's MSL puts this in braces as an int, which does not compile.
    let is_nan = large.is_nan | (opposed & (small.exponent == FP64_DOUBLE_HUGE));
    let sign_bit = large.sign_bit;
    let zero_sign = sign_bit & small.sign_bit;
    let exponent = large.exponent - places;
    return Fp64Unpacked(
        select(sign_bit, zero_sign, is_zero),
        select(exponent, 1, is_zero),
        fp64_u64_up(total, u32(places)),
        is_nan,
    );
}

// Rounds to nearest, ties to even. The top bit is bit 61, or lower if the exponent is 1.
fn fp64_double_round(a: Fp64Unpacked) -> vec2u {
    let raised = fp64_u64_add(a.significand, vec2u(0u, 0xffu + ((a.significand.y >> 9u) & 1u)));
    // The hidden bit, and any carry out of it, add themselves to the exponent.
    let high = (u32(min(a.exponent, 2047) - 1) << 20u) + (raised.x >> 9u);
    let finite = vec2u(high, (raised.x << 23u) | (raised.y >> 9u));
    let beyond = vec2u(select(FP64_DOUBLE_INFINITY, 0x7ff80000u, a.is_nan), 0u);
    let bits = select(finite, beyond, a.is_nan | (high >= FP64_DOUBLE_INFINITY));
    return vec2u(bits.x | a.sign_bit, bits.y);
}

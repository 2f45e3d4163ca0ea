// Double-single arithmetic in 32-bit integers, which fast-math has no licence to rewrite. It has
// no branches and needs no run-time constant. Errors are in u = 2^-24.
//
// The working type is a window: a 64-bit two's complement integer in a vec2u, high word first. An
// f32 with the window's own exponent has its significand in bits 27 to 4 of the high word, which
// leaves 4 bits above for carries and a sign, and 36 below for the low word.
//
// Where only five bits of n count, -n is written 31n, and where nine do, 511n. That moves work from
// a GPU's logic units, which this code keeps full, to its multipliers.
//
// Both values of every `select` have names. naga writes it in GLSL as `c ? b : a`, ANGLE makes a
// branch of that if a value is an expression, and each branch in a loop can double the time that
// SwiftShader takes to compile it.

const FP64_NAN = 0x7fc00000u;

// The biased exponent of an f32. Subnormals share that of the smallest normal numbers.
fn fp64_exponent(bits: u32) -> i32 {
    return i32(max(bits * 2u, FP64_HIDDEN_BIT * 2u) >> 24u);
}

// The significand of an f32, as the high word of a window.
fn fp64_significand(bits: u32) -> u32 {
    return bits * 16u + ((31u * u32(fp64_exponent(bits)) + 1u) << 27u);
}

// `value`, negated if the top bit of `bits` is set.
fn fp64_with_sign(value: i32, bits: u32) -> i32 {
    let negated = -value;
    return select(value, negated, bits >= FP64_SIGN);
}

// The significand of an f32, with its sign.
fn fp64_signed_significand(bits: u32) -> i32 {
    return fp64_with_sign(i32(fp64_significand(bits)), bits);
}

// An integer that orders as the f32 does, and is 0 for both zeros.
fn fp64_rank(bits: u32) -> i32 {
    let reflected = FP64_SIGN - bits;
    return i32(select(bits, reflected, bits >= FP64_SIGN));
}

// The position of the highest set bit, or -127 for zero. It is read from a conversion because
// GLSL ES 3.00 cannot count bits, so it is one too high if the top 25 bits are all set.
fn fp64_top_bit(word: u32) -> i32 {
    return i32(bitcast<u32>(f32(word)) >> 23u) - 127;
}

// `high_word` moved `gap` places down and rounded towards minus infinity, as two limbs: a window's
// high word, and the next 29 bits. Limbs add with no carry, since the low one has room for three.
fn fp64_limbs(high_word: i32, gap: i32) -> vec2i {
    let near = min(u32(gap), 29u);
    let high = high_word >> (near & 31u);
    let both = (high_word << ((29u + 31u * near) & 31u)) >> (min(u32(gap) - near, 31u) & 31u);
    return vec2i(high, both - (high << 29u));
}

// The window of a sum of limbs.
fn fp64_window(limbs: vec2i) -> vec2u {
    return vec2u(u32(limbs.x + (limbs.y >> 29u)), u32(limbs.y) << 3u);
}

// The difference of two windows, modulo 2^64.
fn fp64_window_sub(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x - b.x - u32(a.y < b.y), a.y - b.y);
}

// A window moved up by 0 to 31 places.
fn fp64_window_up(a: vec2u, places: u32) -> vec2u {
    let carried = (a.y >> 1u) >> ((31u + 31u * places) & 31u);
    return vec2u((a.x << (places & 31u)) + carried, a.y << (places & 31u));
}

// The bits of the f32 nearest to |count| * 2^power, for a count that is not zero. A subnormal one is
// truncated.
fn fp64_low_word(count: i32, power: i32) -> u32 {
    let bits = bitcast<u32>(f32(count)) & ~FP64_SIGN;
    let field = bits >> 23u;
    let significand = bits + ((511u * field + 1u) << 23u);
    let exponent = i32(field) + power;
    let raised = max(exponent, 1);
    return (significand >> (min(u32(raised - exponent), 31u) & 31u)) + (u32(raised - 1) << 23u);
}

// Rounds an unsigned window to the bits of a normalised pair, or of an infinity and a zero.
// Relative error u²/2 + 2^-55. The exponent is at least -3, which puts 2^-126 at the window's top
// bit. The low word is moved `low_gap` further places down.
fn fp64_round(sign_bit: u32, magnitude: vec2u, exponent: i32, low_gap: i32) -> vec2u {
    let places = min(31 - fp64_top_bit(magnitude.x), exponent + 3);
    let window = fp64_window_up(magnitude, u32(places));
    let high_exponent = exponent + 4 - places;
    let significand = window.x >> 8u;
    let fraction = (window.x << 24u) | (window.y >> 8u);

    // Ties go to even. A fraction within 64 of a half counts as one, because the low word will
    // round to exactly that; so the high word is always the nearest f32 to the pair's sum.
    let round_up = u32(fraction >= 0x80000041u - 0x81u * (significand & 1u));
    let rounded = (u32(high_exponent - 1) << 23u) + significand + round_up;
    let capped = min(rounded, FP64_EXPONENT);
    let high = select(capped, 0u, magnitude.x == 0u);

    // Read as signed, the fraction is the distance to the nearest high word.
    let excess = fp64_low_word(i32(fraction), high_exponent - (150 + 32) - low_gap);
    let low = sign_bit + (round_up << 31u) + excess;
    let has_low = (fraction != 0u) & (magnitude.x != 0u) & (rounded < FP64_EXPONENT);
    return vec2u(sign_bit + high, select(0u, low, has_low));
}

// An unsigned window moved down by 0 to 31 places.
fn fp64_window_down(a: vec2u, places: u32) -> vec2u {
    let carried = (a.x << 1u) << ((31u + 31u * places) & 31u);
    return vec2u(a.x >> (places & 31u), (a.y >> (places & 31u)) + carried);
}

// Rounds an unsigned window below 2^63 with any exponent, underflowing gradually.
fn fp64_round_scaled(sign_bit: u32, magnitude: vec2u, exponent: i32) -> vec2u {
    let raised = max(exponent, -3);
    let window = fp64_window_down(magnitude, min(u32(raised - exponent), 31u));
    return fp64_round(sign_bit, window, raised, 0);
}

// Rounds a sum of limbs. Zero comes out as +0.
fn fp64_round_signed(limbs: vec2i, exponent: i32, low_gap: i32) -> vec2u {
    let top = fp64_window(limbs).x;
    let magnitude = fp64_window(vec2i(fp64_with_sign(limbs.x, top), fp64_with_sign(limbs.y, top)));
    return fp64_round(top & FP64_SIGN, magnitude, exponent, low_gap);
}

// The bits of two f32, the one of larger magnitude first.
fn fp64_by_magnitude(a: u32, b: u32) -> vec2u {
    let swap = a * 2u < b * 2u;
    return vec2u(select(a, b, swap), select(b, a, swap));
}

// The sum of two ordered f32 as limbs with the first one's exponent, the second being placed `gap`
// places down. Exact up to a gap of 33.
fn fp64_ordered_sum(ordered: vec2u, gap: i32) -> vec2i {
    let smaller = fp64_limbs(fp64_signed_significand(ordered.y), gap);
    return vec2i(fp64_signed_significand(ordered.x) + smaller.x, smaller.y);
}

// The bits of the rounded sum of two ordered, finite f32, and of its error. Zero comes out as +0.
fn fp64_exact_sum(ordered: vec2u) -> vec2u {
    let exponent = fp64_exponent(ordered.x);
    let gap = exponent - fp64_exponent(ordered.y);
    // From 26 places down the smaller operand is the error itself, so it waits there and makes the
    // rest of the way as the low word.
    let near = min(gap, 26);
    return fp64_round_signed(fp64_ordered_sum(ordered, near), exponent, gap - near);
}

// TwoSum, which is no dearer in integers when its operands are out of order. Exact.
fn quickTwoSum(a: f32, b: f32) -> vec2f {
    return twoSum(a, b);
}

// Adds all four words in one window and rounds once. Relative error 0.6u², under cancellation too.
fn sum_fp64(a: vec2f, b: vec2f) -> vec2f {
    let x = bitcast<vec2u>(a);
    let y = bitcast<vec2u>(b);
    let ordered = fp64_by_magnitude(x.x, y.x);
    let top = fp64_exponent(ordered.x);
    let highs = fp64_ordered_sum(ordered, top - fp64_exponent(ordered.y));

    // The window follows a cancellation down, as far as the larger low word allows. High words
    // that cancel have close exponents, so their sum has nothing in the low limb.
    let highs_top_bit = i32((bitcast<u32>(f32(highs.x)) * 2u) >> 24u) - 127;
    let lost = 26 - highs_top_bit;
    let cancelled = select(lost, top, highs.x == 0);
    let room = top - max(fp64_exponent(x.y), fp64_exponent(y.y));
    let places = max(min(cancelled, room), 0);
    let exponent = top - places;

    let lows = fp64_limbs(fp64_signed_significand(x.y), exponent - fp64_exponent(x.y))
        + fp64_limbs(fp64_signed_significand(y.y), exponent - fp64_exponent(y.y));
    let sum = vec2i(highs.x << (u32(places) & 31u), highs.y) + lows;
    return fp64_or_nan(fp64_round_signed(sum, exponent, 0), fp64_all_finite(x, y));
}

// Multiplies 56-bit magnitudes and rounds once. Relative error 0.6u².
fn mul_fp64(a: vec2f, b: vec2f) -> vec2f {
    return fp64_product(bitcast<vec2u>(a), bitcast<vec2u>(b));
}

// |high + low| with its top bit at bit 27, even if a negative low word takes it below a binade.
fn fp64_align(a: vec2u) -> Fp64Magnitude {
    let magnitude = fp64_magnitude(a);
    let places = u32(magnitude.window.x < 0x08000000u);
    let window = fp64_window_up(magnitude.window, places);
    return Fp64Magnitude(window, magnitude.exponent - i32(places));
}

// The integer nearest to seed * 2^power, which must lie between 1 and 2^23.
fn fp64_fixed_point(seed: f32, power: i32) -> i32 {
    // Dropping the last bit, which is never used, shows that no code below can hand the seed back.
    let bits = bitcast<u32>(seed) & ~1u;
    let halves = fp64_significand(bits) >> (u32(153 - power - fp64_exponent(bits)) & 31u);
    return i32((halves + 1u) >> 1u);
}

// A window that holds `high_word` moved `gap` places down, rounded towards minus infinity.
fn fp64_place(high_word: i32, gap: i32) -> vec2u {
    let places = u32(gap);
    let high = u32(high_word >> (min(places, 31u) & 31u));
    let straddling = (u32(high_word) << 1u) << (~places & 31u);
    let below = u32(high_word >> (min(places - 32u, 31u) & 31u));
    return vec2u(high, select(straddling, below, places >= 32u));
}

// A digit recurrence in radix 2^13 with signed digits. Windows count bit 27 of the high word as 1.
struct Fp64Recurrence {
    result: vec2u,
    remainder: vec2u,
}

// 2^13 * remainder / divisor to within 0.9, from 2^15 / divisor. The next digit absorbs the error.
fn fp64_next_digit(remainder: vec2u, reciprocal: i32) -> i32 {
    return (((i32(remainder.x) + 0x800) >> 12u) * reciprocal + 0x10000) >> 17u;
}

// 2^13 * remainder - digit * divisor. Exact: the bits that overflow the window cancel.
fn fp64_next_remainder(remainder: vec2u, digit: i32, divisor: vec2u) -> vec2u {
    let lowest = digit * i32(divisor.y & 0xffffu);
    let carry = (digit * i32(divisor.y >> 16u) + (lowest >> 16u)) >> 16u;
    let product = vec2u(u32(digit) * divisor.x + u32(carry), u32(digit) * divisor.y);
    return fp64_window_sub(fp64_window_up(remainder, 13u), product);
}

// Appends digit number `index`, from 0, to a quotient.
fn fp64_quotient_step(
    state: Fp64Recurrence,
    divisor: vec2u,
    reciprocal: i32,
    index: i32,
) -> Fp64Recurrence {
    let digit = fp64_next_digit(state.remainder, reciprocal);
    return Fp64Recurrence(
        fp64_window_add(state.result, fp64_place(digit * 0x4000, 13 * index)),
        fp64_next_remainder(state.remainder, digit, divisor),
    );
}

// Long division, four digits. Relative error 0.75u². Only 15 bits of the device's `/` are used.
fn div_fp64(a: vec2f, b: vec2f) -> vec2f {
    let x = bitcast<vec2u>(a);
    let y = bitcast<vec2u>(b);
    let dividend = fp64_align(x);
    let divisor = fp64_align(y);
    let reciprocal = fp64_fixed_point(1.0 / f32(divisor.window.x | 1u), 27 + 15);

    // Halving the dividend keeps the quotient below 1.
    let start = Fp64Recurrence(vec2u(), fp64_window_down(dividend.window, 1u));
    let first = fp64_quotient_step(start, divisor.window, reciprocal, 0);
    let second = fp64_quotient_step(first, divisor.window, reciprocal, 1);
    let third = fp64_quotient_step(second, divisor.window, reciprocal, 2);
    let fourth = fp64_quotient_step(third, divisor.window, reciprocal, 3);

    let sign_bit = (x.x ^ y.x) & FP64_SIGN;
    let exponent = dividend.exponent - divisor.exponent + 128;
    let quotient = fp64_round_scaled(sign_bit, fourth.result, exponent);
    let signed_infinity = vec2u(sign_bit | FP64_EXPONENT, 0u);
    let valid = fp64_all_finite(x, y) & ((dividend.window.x | divisor.window.x) != 0u);
    return fp64_or_nan(select(quotient, signed_infinity, divisor.window.x == 0u), valid);
}

// Appends digit number `index` to a root r. Adding d to r adds 2d(r + d/2) to its square, so this
// is a step of long division by r + d/2, on half the remainder.
fn fp64_root_step(state: Fp64Recurrence, reciprocal: i32, index: i32) -> Fp64Recurrence {
    let digit = fp64_next_digit(state.remainder, reciprocal);
    let half_digit = fp64_place(digit * 0x2000, 13 * index);
    let divisor = fp64_window_add(state.result, half_digit);
    return Fp64Recurrence(
        fp64_window_add(divisor, half_digit),
        fp64_next_remainder(state.remainder, digit, divisor),
    );
}

// Square root digit by digit, four digits. Relative error 0.6u². Only 15 bits of the device's
// `sqrt` and `inverseSqrt` are used.
fn sqrt_fp64(a: vec2f) -> vec2f {
    let x = bitcast<vec2u>(a);
    let aligned = fp64_align(x);
    // An odd power of two goes into the radicand, which then lies in [1, 4).
    let radicand = fp64_window_up(aligned.window, u32(aligned.exponent + 127) & 1u);
    let approximate = f32((radicand.x << 1u) | 1u);
    let reciprocal = fp64_fixed_point(inverseSqrt(approximate), 14 + 15);
    let digit = u32(fp64_fixed_point(sqrt(approximate), -1));

    let remainder = vec2u(radicand.x - 2u * digit * digit, radicand.y);
    let first = Fp64Recurrence(vec2u(digit << 14u, 0u), fp64_window_up(remainder, 12u));
    let second = fp64_root_step(first, reciprocal, 1);
    let third = fp64_root_step(second, reciprocal, 2);
    let fourth = fp64_root_step(third, reciprocal, 3);

    let is_zero = radicand.x == 0u;
    let digits = fourth.result;
    let magnitude = select(digits, vec2u(), is_zero);
    let root = fp64_round(x.x & FP64_SIGN, magnitude, (aligned.exponent + 127) >> 1u, 0);
    return fp64_or_nan(root, fp64_all_finite(x, x) & (is_zero | (x.x < FP64_SIGN)));
}

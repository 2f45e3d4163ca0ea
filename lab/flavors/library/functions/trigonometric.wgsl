// The bits of 2^21. From there up an angle gives NaN.
const FP64_ANGLE_LIMIT = 0x4a000000u;

// The magnitude of an angle as quarter turns and a remainder, which is at most 0.87 either way.
struct Fp64Angle {
    quarters: u32,
    remainder: Fp64Scaled,
    remainder_sign: u32,
    square: vec4i,
}

// Cody and Waite's reduction, with 122 bits of π/2 after the point. That leaves the remainder its
// relative precision even at the pair that is nearest to a multiple of π/2.
fn fp64_angle(x: Fp64Fields) -> Fp64Angle {
    // A small angle is scaled up to between 1/4 and 1/2, where no quarter turn is taken off.
    let power = min(x.powers.x + 2, 0);
    let angle = fp64_fixed_place(x, power);

    // The high word alone gives the count.
    let d = fp64_fixed_digits(vec2i(x.high * 32, FP64_FIXED_TWO_OVER_PI));
    let rough = d.x * d.z + ((d.x * d.w + d.y * d.z) >> 14u);
    let quarters = ((rough >> (u32(27 + power - x.powers.x) & 31u)) + 1) >> 1u;

    // The angle overflows its first limb, and so does the multiple, by the same amount.
    let count = 0 - quarters;
    let guard = (count * FP64_FIXED_HALF_PI_REST.z) >> 10u;
    let fourth = fp64_fixed_mul_limb(count, FP64_FIXED_HALF_PI_REST.y, guard);
    let third = fp64_fixed_mul_limb(count, FP64_FIXED_HALF_PI_REST.x, angle.z + fourth.x);
    let carried = vec2i(angle.x, angle.y + third.x);
    let head = fp64_fixed_add_multiple(count, FP64_FIXED_HALF_PI, carried);

    // Only the first limb can cancel whole: no pair is within 2^-54 of a multiple of π/2.
    let whole = fp64_fixed_abs(vec4i(head, third.y, fourth.y));
    let from_first = vec4i(whole.xyz, 0);
    let from_second = vec4i(whole.yzw, 28);
    let kept = select(from_first, from_second, whole.x == 0);
    let remainder = fp64_fixed_normalize(kept.xyz, power - kept.w);
    let unscaled = fp64_fixed_unscale(remainder);
    let square = fp64_fixed_mul(unscaled, unscaled);
    return Fp64Angle(u32(quarters), remainder, u32(head.x) & FP64_SIGN, square);
}

// The sine of |x|, `ahead` quarter turns further on, with its sign flipped by `sign_bit`.
fn fp64_angle_sine(x: Fp64Fields, ahead: u32, sign_bit: u32) -> vec2f {
    let angle = fp64_angle(x);
    let quarters = angle.quarters + ahead;
    let is_odd = (quarters & 1u) != 0u;
    let series = fp64_sine_or_cosine_series(angle.square, is_odd);
    let remainder = vec4i(angle.remainder.limbs, angle.remainder.power, i32(angle.remainder_sign));
    let factor = select(remainder, vec4i(FP64_FIXED_ONE, 0, 0, 0), is_odd);
    let sine = fp64_fixed_limbs(fp64_fixed_mul(fp64_fixed_digits(factor.xy), series));
    let result = fp64_fixed_round(u32(factor.w) ^ (quarters << 30u) ^ sign_bit, sine, factor.z);
    return fp64_fixed_result(result, x.size < FP64_ANGLE_LIMIT);
}

// The sine of an angle in radians. From 2^21 up it is NaN.
fn sin_fp64(a: vec2f) -> vec2f {
    let x = fp64_fixed_fields(a);
    return fp64_angle_sine(x, 0u, x.sign_bit);
}

// The cosine of an angle in radians. From 2^21 up it is NaN.
fn cos_fp64(a: vec2f) -> vec2f {
    return fp64_angle_sine(fp64_fixed_fields(a), 1u, 0u);
}

// The sine in xy and the cosine in zw, with the bits that `sin_fp64` and `cos_fp64` give.
fn sincos_fp64(a: vec2f) -> vec4f {
    let x = fp64_fixed_fields(a);
    let angle = fp64_angle(x);
    let r = angle.remainder;
    let series = fp64_sine_or_cosine_series(angle.square, false);
    let sine = fp64_fixed_limbs(fp64_fixed_mul(fp64_fixed_digits(r.limbs), series));
    let cosine = fp64_fixed_limbs(fp64_sine_or_cosine_series(angle.square, true));

    // An odd count of quarter turns exchanges the two.
    let is_odd = (angle.quarters & 1u) != 0u;
    let sine_sign = (angle.quarters << 30u) ^ x.sign_bit;
    let cosine_sign = (angle.quarters + 1u) << 30u;
    let first_sign = select(sine_sign, cosine_sign, is_odd) ^ angle.remainder_sign;
    let first = fp64_fixed_round(first_sign, sine, r.power);
    let second = fp64_fixed_round(select(cosine_sign, sine_sign, is_odd), cosine, 0);
    let is_valid = x.size < FP64_ANGLE_LIMIT;
    return vec4f(
        fp64_fixed_result(select(first, second, is_odd), is_valid),
        fp64_fixed_result(select(second, first, is_odd), is_valid),
    );
}

// The tangent of an angle in radians. From 2^21 up it is NaN.
fn tan_fp64(a: vec2f) -> vec2f {
    let x = fp64_fixed_fields(a);
    let angle = fp64_angle(x);
    let r = angle.remainder;
    let series = fp64_fixed_limbs(fp64_cotangent_series(angle.square));
    // The series is r cot r. An odd count of quarter turns makes the answer minus the cotangent.
    let odd_bit = angle.quarters << 31u;
    let tangent = vec4i(r.limbs, series);
    let cotangent = tangent.zwxy;
    let ratio = select(tangent, cotangent, odd_bit != 0u);
    let quotient = fp64_fixed_div(ratio.xy, ratio.zw);
    let sign_bit = x.sign_bit ^ angle.remainder_sign ^ odd_bit;
    let result = fp64_fixed_round(sign_bit, quotient, r.power * fp64_fixed_sign(odd_bit));
    return fp64_fixed_result(result, x.size < FP64_ANGLE_LIMIT);
}

// An angle in degrees, in radians. It has the error of a product.
fn radians_fp64(a: vec2f) -> vec2f {
    return mul_fp64(a, FP64_RADIANS_IN_A_DEGREE);
}

// An angle in radians, in degrees. It has the error of a product.
fn degrees_fp64(a: vec2f) -> vec2f {
    return mul_fp64(a, FP64_DEGREES_IN_A_RADIAN);
}

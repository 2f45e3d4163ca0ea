// The bits of 2^k e^r, from 2r.
fn fp64_exp_reduced(k: i32, twice_r: vec4i) -> vec2u {
    let bits = fp64_fixed_round(0u, fp64_fixed_limbs(fp64_exp_series(twice_r)), min(k, 130));
    return select(bits, vec2u(FP64_EXPONENT, 0u), bits.x >= FP64_EXPONENT);
}

// e^a. It overflows to infinity, and underflows gradually to zero.
fn exp_fp64(a: vec2f) -> vec2f {
    let given = fp64_fixed_fields(a);
    // From 128 up, a stand-in with the same sign overflows or underflows alike.
    let own = vec4i(given.high, given.low, given.powers);
    let held = select(own, vec4i(0xf00000, 0, 6, -126), given.powers.x > 6);
    let x = Fp64Fields(held.x, held.y, held.zw, given.sign_bit, given.size);
    let direction = fp64_fixed_sign(x.sign_bit);

    // x = k log 2 + r, where the high word alone gives k.
    let rough = x.high >> min(u32(15 - x.powers.x), 31u);
    let k = direction * ((rough * (FP64_FIXED_TWICE_LOG2_E.x >> 14u) + 0x400000) >> 23u);
    // Twice x overflows its limb, and so does twice k log 2, by the same amount.
    let power = min(x.powers.x + 5, -1);
    let twice_x = fp64_fixed_down(fp64_fixed_place(x, power).xy, -1 - power) * direction;
    let twice_r = fp64_fixed_add_multiple(0 - k, FP64_FIXED_TWICE_LOG_2, twice_x);
    let result = fp64_exp_reduced(k, fp64_fixed_digits(twice_r));
    return fp64_fixed_result(result, x.size < FP64_EXPONENT);
}

// A positive x as 2^k m, with m within a factor of √2 of 1. With u = 4 |m - 1| / (m + 1),
// 2 |log x| = count * 2 log 2 + direction * u * series.
struct Fp64Logarithm {
    count: i32,
    direction: i32,
    sign_bit: u32,
    u: Fp64Scaled,
    unscaled: vec4i,
    series: vec4i,
}

// All that log and pow have in common.
fn fp64_logarithm(x: Fp64Fields) -> Fp64Logarithm {
    let binade = fp64_fixed_power(x);
    let k = binade + i32(fp64_fixed_high(x, binade) > FP64_FIXED_ROOT_2);
    let m = fp64_fixed_place(x, k);
    let excess = fp64_fixed_less_one(x, k, m);
    let quotient = fp64_fixed_div(excess.magnitude.limbs * 2, vec2i(m.x + FP64_FIXED_ONE, m.y));
    let u = Fp64Scaled(quotient, excess.magnitude.power + 1);
    let unscaled = fp64_fixed_unscale(u);
    let series = fp64_log_series(fp64_fixed_mul(unscaled, unscaled));

    let k_sign = u32(k) & FP64_SIGN;
    let m_sign = excess.sign_bit;
    let sign_bit = select(k_sign, m_sign, k == 0);
    let direction = fp64_fixed_sign(sign_bit ^ m_sign);
    return Fp64Logarithm(max(k, 0 - k), direction, sign_bit, u, unscaled, series);
}

// Whether x is finite, and zero or positive.
fn fp64_has_logarithm(x: Fp64Fields) -> bool {
    return (x.size < FP64_EXPONENT) & ((x.sign_bit | x.size) <= FP64_SIGN);
}

// The natural logarithm. Zero gives -infinity, and a negative number NaN.
fn log_fp64(a: vec2f) -> vec2f {
    let x = fp64_fixed_fields(a);
    let l = fp64_logarithm(x);
    let term = fp64_fixed_odd_term(l.u, l.unscaled, l.series, l.count == 0);
    // A sum that could reach 8 is made five places down.
    let is_large = l.count > 4;
    let places = select(0, 5, is_large);
    let unit = select(FP64_FIXED_TWICE_LOG_2, FP64_FIXED_SIXTEENTH_LOG_2, is_large);
    let addend = fp64_fixed_down(term.limbs, places) * l.direction;
    let twice = fp64_fixed_add_multiple(l.count, unit, addend);
    let result = fp64_fixed_round(l.sign_bit, twice, term.power + places - 1);
    let limited = select(result, vec2u(FP64_SIGN | FP64_EXPONENT, 0u), x.size == 0u);
    return fp64_fixed_result(limited, fp64_has_logarithm(x));
}

// log2 x, to about 53 bits.
fn fp64_binary_logarithm(x: Fp64Fields) -> Fp64Signed {
    let l = fp64_logarithm(x);
    let series = fp64_fixed_mul(l.series, fp64_fixed_digits(FP64_FIXED_TWICE_LOG2_E));
    let term = fp64_fixed_odd_term(l.u, l.unscaled, series, l.count == 0);
    // This is four times the magnitude, which always has a whole part to go in a limb of its own.
    let addend = term.limbs * l.direction;
    let first = addend.x + (addend.y >> 28u);
    let fraction = vec2i(first, addend.y) & vec2i(FP64_FIXED_LIMB);
    let sum = vec3i(4 * l.count + (first >> 28u), fraction);
    return Fp64Signed(fp64_fixed_normalize(sum, term.power + 26), l.sign_bit);
}

// a^b, as 2^(b log2 a). The exponent is never rounded to a pair, so a large one costs few bits.
// A negative a gives NaN, whatever b is. 0^0 is 1.
fn pow_fp64(a: vec2f, b: vec2f) -> vec2f {
    let x = fp64_fixed_fields(a);
    let y = fp64_fixed_fields(b);
    let logarithm = fp64_binary_logarithm(x);
    let p = logarithm.magnitude;
    let q = fp64_fixed_unpack(y);
    let product = fp64_fixed_mul(fp64_fixed_digits(p.limbs), fp64_fixed_digits(q.limbs));
    let direction = fp64_fixed_sign(logarithm.sign_bit ^ y.sign_bit);

    // |b log2 a| = k + fraction. From 2^9 up, every k overflows or underflows alike.
    let power = p.power + q.power;
    let t = fp64_fixed_down(fp64_fixed_limbs(product), max(0 - power, 0));
    let up = u32(clamp(power, 0, 9));
    let k = ((t.x >> (27u - up)) + 1) >> 1u;
    let raised = t << vec2u(up);
    let first = raised.x + (t.y >> (28u - up)) - k * FP64_FIXED_ONE;
    let fraction = fp64_fixed_digits(vec2i(first, raised.y & FP64_FIXED_LIMB) * direction);
    let twice_r = fp64_fixed_mul(fraction, fp64_fixed_digits(FP64_FIXED_TWICE_LOG_2));
    let result = fp64_exp_reduced(k * direction, twice_r);

    let of_zero = vec2u(select(0u, FP64_EXPONENT, y.sign_bit != 0u), 0u);
    let limited = select(result, of_zero, (x.size == 0u) & (y.size != 0u));
    return fp64_fixed_result(limited, fp64_has_logarithm(x) & (y.size < FP64_EXPONENT));
}

// The bits of 1.
const FP64_UNIT_SIZE = 0x3f800000u;

// The arcsine or the arccosine. Below 1/2 the series gives asin |x|. From there up it gives
// acos |x| = 2 asin √((1 - |x|) / 2), which stays precise as |x| nears 1.
fn fp64_arcsine_or_arccosine(a: vec2f, is_cosine: bool) -> vec2f {
    let x = fp64_fixed_fields(a);
    let is_steep = x.powers.x >= -1;
    let own_power = fp64_fixed_power(x);
    let power = select(own_power, 0, is_steep);
    let placed = fp64_fixed_place(x, power);
    let excess = fp64_fixed_less_one(x, power, placed);
    // An odd power of two goes into the radicand.
    let square_power = excess.magnitude.power + 1;
    let root = fp64_fixed_sqrt(excess.magnitude.limbs << vec2u(u32(square_power) & 1u));

    let gentle = vec3i(placed.xy, power + 1);
    let steep = vec3i(root, square_power >> 1u);
    let chosen = select(gentle, steep, is_steep);
    let u = Fp64Scaled(chosen.xy, chosen.z);
    let unscaled = fp64_fixed_unscale(u);
    let series = fp64_arcsine_series(fp64_fixed_mul(unscaled, unscaled));

    // count * π/2 ± u * series is the angle if it is steep, and otherwise twice the angle.
    let is_obtuse = is_cosine & (x.sign_bit != 0u);
    let cosine_count = select(2, 0, is_steep & !is_obtuse);
    let sine_count = i32(is_steep);
    let count = select(sine_count, cosine_count, is_cosine);
    let direction = select(1, -1, (is_steep != is_cosine) != is_obtuse);
    let term = fp64_fixed_odd_term(u, unscaled, series, count == 0);
    let sum = fp64_fixed_add_multiple(count, FP64_FIXED_HALF_PI, term.limbs * direction);
    let own_sign = x.sign_bit;
    let sign_bit = select(own_sign, 0u, is_cosine);
    let result = fp64_fixed_round(sign_bit, sum, term.power - i32(!is_steep));

    let is_inside = (x.size < FP64_UNIT_SIZE) | ((x.size == FP64_UNIT_SIZE) & (x.low <= 0));
    return fp64_fixed_result(result, is_inside);
}

// The arcsine, from -π/2 to π/2. Beyond ±1, by however little, it is NaN.
fn asin_fp64(a: vec2f) -> vec2f {
    return fp64_arcsine_or_arccosine(a, false);
}

// The arccosine, from 0 to π. Beyond ±1, by however little, it is NaN.
fn acos_fp64(a: vec2f) -> vec2f {
    return fp64_arcsine_or_arccosine(a, true);
}

// The angle of the point (b, a), from -π to π. Zeros count by their signs, as in C.
fn atan2_fp64(a: vec2f, b: vec2f) -> vec2f {
    let y = fp64_fixed_fields(a);
    let x = fp64_fixed_fields(b);
    let rise = fp64_fixed_unpack(y);
    let run = fp64_fixed_unpack(x);
    let is_steep = y.size > x.size;
    let gentle = vec4i(rise.limbs, run.limbs);
    let steep = gentle.zwxy;
    let sides = select(gentle, steep, is_steep);
    let gap = max(run.power - rise.power, rise.power - run.power);
    let lesser = fp64_fixed_down(sides.xy, gap);
    let greater = sides.zw;

    // Past tan π/8, which is √2 - 1, the angle is measured back from the diagonal.
    let slope = (FP64_FIXED_ROOT_2 - FP64_FIXED_ONE) >> 14u;
    let is_diagonal = lesser.x > (greater.x >> 14u) * slope;
    let from_diagonal = vec4i((greater - lesser) * 2, greater + lesser);
    let ratio = select(sides, from_diagonal, is_diagonal);
    let axis_power = 1 - gap;
    let u = Fp64Scaled(fp64_fixed_div(ratio.xy, ratio.zw), select(axis_power, 0, is_diagonal));
    let unscaled = fp64_fixed_unscale(u);
    let series = fp64_arctangent_series(fp64_fixed_mul(unscaled, unscaled));

    // Twice the angle is count * π/2 ± u * series.
    let is_left = x.sign_bit != 0u;
    let in_octant = i32(is_diagonal);
    let from_top = 2 - in_octant;
    let in_quadrant = select(in_octant, from_top, is_steep);
    let from_left = 4 - in_quadrant;
    let count = select(in_quadrant, from_left, is_left);
    let direction = select(1, -1, (is_diagonal != is_steep) != is_left);
    let term = fp64_fixed_odd_term(u, unscaled, series, count == 0);
    let twice = fp64_fixed_add_multiple(count, FP64_FIXED_HALF_PI, term.limbs * direction);
    let result = fp64_fixed_round(y.sign_bit, twice, term.power - 1);
    return fp64_fixed_result(result, max(x.size, y.size) < FP64_EXPONENT);
}

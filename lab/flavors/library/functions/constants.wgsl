// Constants and minimax polynomials. They are generated: see docs/functions.md.

// √2, as one limb.
const FP64_FIXED_ROOT_2 = 379625062;
// 2/π, as one limb.
const FP64_FIXED_TWO_OVER_PI = 170891319;
// π/2, rounded down.
const FP64_FIXED_HALF_PI = vec2i(421657428, 71487876);
// What is left of it, in 2^-84, 2^-112 and 2^-122.
const FP64_FIXED_HALF_PI_REST = vec3i(110663884, 85393848, 231);
// 2 log 2.
const FP64_FIXED_TWICE_LOG_2 = vec2i(372130558, 262381299);
// (log 2) / 16.
const FP64_FIXED_SIXTEENTH_LOG_2 = vec2i(11629079, 259857656);
// 2 / log 2.
const FP64_FIXED_TWICE_LOG2_E = vec2i(774541002, 91250627);
// π/180, as a pair.
const FP64_RADIANS_IN_A_DEGREE = vec2f(0x1.1df46ap-6f, 0x1.294e9cp-33f);
// 180/π, as a pair.
const FP64_DEGREES_IN_A_RADIAN = vec2f(0x1.ca5dc2p5f, -0x1.670f82p-21f);

// e^(w/2), for w from -0.706 to 0.706. The fit keeps 51 bits.
fn fp64_exp_series(w: vec4i) -> vec4i {
    let p10 = 19344029;
    let p9 = fp64_fixed_tiny_mul_add(p10, w, 389029799);
    let p8 = fp64_fixed_small_mul_add(fp64_fixed_widen(p9), w, vec2i(426093, 13313));
    let p7 = fp64_fixed_small_mul_add(p8, w, vec2i(6817372, 10655));
    let p6 = fp64_fixed_small_mul_add(p7, w, vec2i(95443714, 15213));
    let p5 = fp64_fixed_small_mul_add(p6, w, vec2i(1145324619, 14252));
    let p4 = fp64_fixed_mul_add(vec4i(0, p5), w, vec2i(699050, 178964981));
    let p3 = fp64_fixed_mul_add(p4, w, vec2i(5592405, 89467864));
    let p2 = fp64_fixed_mul_add(p3, w, vec2i(33554431, 268435020));
    let p1 = fp64_fixed_mul_add(p2, w, vec2i(134217728, 240));
    let p0 = fp64_fixed_mul_add(p1, w, vec2i(268435456, 0));
    return p0;
}

// atanh(t) / t at t = √w / 4, for w from 0 to 0.472. The fit keeps 58 bits.
fn fp64_log_series(w: vec4i) -> vec4i {
    let p7 = 19862621;
    let p6 = fp64_fixed_tiny_mul_add(p7, w, 328861002);
    let p5 = fp64_fixed_small_mul_add(fp64_fixed_widen(p6), w, vec2i(381337, 3041));
    let p4 = fp64_fixed_small_mul_add(p5, w, vec2i(7456532, 7404));
    let p3 = fp64_fixed_small_mul_add(p4, w, vec2i(153391690, 1127));
    let p2 = fp64_fixed_mul_add(vec4i(0, p3), w, vec2i(209715, 53686259));
    let p1 = fp64_fixed_mul_add(p2, w, vec2i(5592405, 89478501));
    let p0 = fp64_fixed_mul_add(p1, w, vec2i(268435456, 0));
    return p0;
}

// sin(t) / t or cos t at t = √w, for w from 0 to 0.757. The fit keeps 51 bits.
fn fp64_sine_or_cosine_series(w: vec4i, is_cosine: bool) -> vec4i {
    let p6 = select(11427821, 148252305, is_cosine);
    let p5 = fp64_fixed_small_mul_add(fp64_fixed_widen(p6), w,
        select(vec2i(-110172, 11105), vec2i(-1211846, 9169), is_cosine));
    let p4 = fp64_fixed_small_mul_add(p5, w,
        select(vec2i(12119832, 9935), vec2i(109078463, 8333), is_cosine));
    let p3 = fp64_fixed_mul_add(vec4i(0, p4), w,
        select(vec2i(-53262, 267602422), vec2i(-372828, 262773655), is_cosine));
    let p2 = fp64_fixed_mul_add(p3, w,
        select(vec2i(2236962, 35789135), vec2i(11184810, 178920343), is_cosine));
    let p1 = fp64_fixed_mul_add(p2, w,
        select(vec2i(-44739243, 89478574), vec2i(-134217728, 1485), is_cosine));
    let p0 = fp64_fixed_mul_add(p1, w, vec2i(268435456, 0));
    return p0;
}

// t cot t at t = √w, for w from 0 to 0.757. The fit keeps 48 bits.
fn fp64_cotangent_series(w: vec4i) -> vec4i {
    let p8 = vec3i(-9, 7887, 7998);
    let p7 = fp64_fixed_small_mul_add(p8, w, vec2i(-900683, 9271));
    let p6 = fp64_fixed_small_mul_add(p7, w, vec2i(-9569490, 15493));
    let p5 = fp64_fixed_small_mul_add(p6, w, vec2i(-93997722, 12923));
    let p4 = fp64_fixed_small_mul_add(p5, w, vec2i(-930809504, 15379));
    let p3 = fp64_fixed_mul_add(vec4i(0, p4), w, vec2i(-568118, 184183669));
    let p2 = fp64_fixed_mul_add(p3, w, vec2i(-5965233, 171983669));
    let p1 = fp64_fixed_mul_add(p2, w, vec2i(-89478486, 178981309));
    let p0 = fp64_fixed_mul_add(p1, w, vec2i(268435456, 0));
    return p0;
}

// asin(t) / t at t = √w / 2, for w from 0 to 1.001. The fit keeps 51 bits.
fn fp64_arcsine_series(w: vec4i) -> vec4i {
    let p11 = 542382801;
    let p10 = fp64_fixed_small_mul_add(fp64_fixed_widen(p11), w, vec2i(-49360, 9123));
    let p9 = fp64_fixed_small_mul_add(p10, w, vec2i(306847, 8354));
    let p8 = fp64_fixed_small_mul_add(p9, w, vec2i(628795, 10159));
    let p7 = fp64_fixed_small_mul_add(p8, w, vec2i(3845204, 6529));
    let p6 = fp64_fixed_small_mul_add(p7, w, vec2i(18590609, 14926));
    let p5 = fp64_fixed_small_mul_add(p6, w, vec2i(96099438, 16067));
    let p4 = fp64_fixed_small_mul_add(p5, w, vec2i(521955765, 4757));
    let p3 = fp64_fixed_mul_add(vec4i(0, p4), w, vec2i(187245, 195185185));
    let p2 = fp64_fixed_mul_add(p3, w, vec2i(1258291, 53512599));
    let p1 = fp64_fixed_mul_add(p2, w, vec2i(11184810, 178960038));
    let p0 = fp64_fixed_mul_add(p1, w, vec2i(268435456, 0));
    return p0;
}

// atan(t) / t at t = √w / 2, for w from 0 to 0.687. The fit keeps 49 bits.
fn fp64_arctangent_series(w: vec4i) -> vec4i {
    let p9 = vec3i(-27, 15280, 10330);
    let p8 = fp64_fixed_small_mul_add(p9, w, vec2i(3379687, 6196));
    let p7 = fp64_fixed_small_mul_add(p8, w, vec2i(-17474772, 2710));
    let p6 = fp64_fixed_small_mul_add(p7, w, vec2i(82401700, 834));
    let p5 = fp64_fixed_small_mul_add(p6, w, vec2i(-390395747, 11722));
    let p4 = fp64_fixed_mul_add(vec4i(0, p5), w, vec2i(116507, 227267452));
    let p3 = fp64_fixed_mul_add(p4, w, vec2i(-599187, 207749246));
    let p2 = fp64_fixed_mul_add(p3, w, vec2i(3355443, 52901420));
    let p1 = fp64_fixed_mul_add(p2, w, vec2i(-22369622, 178970277));
    let p0 = fp64_fixed_mul_add(p1, w, vec2i(268435456, 0));
    return p0;
}

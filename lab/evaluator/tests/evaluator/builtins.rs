//! WGSL's operators and built-in functions against the host's arithmetic.

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::harness::{Route, bits, float_kernel, kernel};

/// Pairs each WGSL expression with a function of the three inputs.
macro_rules! table {
    ($inputs:pat, $input:ty => $output:ty; $($wgsl:literal => $host:expr,)*) => {{
        #[expect(unused_variables, reason = "few rows use every input")]
        let rows: Vec<(&str, fn([$input; 3]) -> $output)> = vec![$(($wgsl, |$inputs| $host)),*];
        rows
    }};
}

type Table<Input, Output> = [(&'static str, fn([Input; 3]) -> Output)];

/// Every triple of `edges`, and some random ones.
fn triples<T: Copy>(edges: &[T], mut random: impl FnMut(u32) -> T) -> Vec<[T; 3]> {
    let mut rng = Pcg64::seed_from_u64(1);
    let n = edges.len();
    let all = (0..n * n * n).map(|i| [i % n, i / n % n, i / n / n].map(|digit| edges[digit]));
    all.chain((0..500).map(|_| [(); 3].map(|()| random(rng.next_u32())))).collect()
}

fn between(low: f32, high: f32) -> impl FnMut(u32) -> f32 {
    move |word| low + (high - low) * (word as f32 / u32::MAX as f32)
}

fn check_words(rows: &Table<u32, u32>, lanes: &[[u32; 3]]) {
    let expressions: Vec<_> =
        rows.iter().map(|(wgsl, _)| format!("bitcast<u32>({wgsl})")).collect();
    for (lane, output) in lanes.iter().zip(Route::Naga.run(&kernel("", &expressions), lanes)) {
        for ((wgsl, host), word) in rows.iter().zip(output) {
            assert_eq!(word, host(*lane), "{wgsl} of {lane:x?}");
        }
    }
}

fn check_floats<T: Copy + std::fmt::Debug>(
    rows: &Table<f32, T>,
    lanes: &[[f32; 3]],
    agree: impl Fn(f32, T) -> bool,
) {
    let kernel =
        float_kernel("enable wgpu_f64;", &rows.iter().map(|row| row.0).collect::<Vec<_>>());
    let words: Vec<_> = lanes.iter().map(|&lane| bits(lane)).collect();
    for (lane, output) in lanes.iter().zip(Route::Naga.run(&kernel, &words)) {
        for ((wgsl, host), word) in rows.iter().zip(output) {
            let (found, right) = (f32::from_bits(word), host(*lane));
            assert!(agree(found, right), "{wgsl} of {lane:?} is {found:?}, not {right:?}");
        }
    }
}

fn same(found: f32, right: f32) -> bool {
    found.to_bits() == right.to_bits() || found.is_nan() && right.is_nan()
}

fn field(word: u32, offset: u32, count: u32) -> (u32, u32) {
    let offset = offset.min(32);
    let count = count.min(32 - offset);
    (((u64::from(word) >> offset) & ((1 << count) - 1)) as u32, count)
}

#[test]
fn integers() {
    let rows = table! { [a, b, c], u32 => u32;
        "a + b * c" => a.wrapping_add(b.wrapping_mul(c)),
        "-i - j" => a.wrapping_neg().wrapping_sub(b),
        "a / b" => a.checked_div(b).unwrap_or(a),
        "a % b" => a.checked_rem(b).unwrap_or(0),
        "a / 8u + a % 8u + a / 7u" => a / 8 + a % 8 + a / 7,
        "i / j" => (a as i32).checked_div(b as i32).map_or(a, |q| q as u32),
        "i % j" => (a as i32).checked_rem(b as i32).unwrap_or(0) as u32,
        "(a & b) ^ (~a | c)" => (a & b) ^ (!a | c),
        "(a << b) ^ (a >> c)" => a.wrapping_shl(b) ^ a.wrapping_shr(c),
        "i >> b" => (a as i32).wrapping_shr(b) as u32,
        "abs(i)" => (a as i32).unsigned_abs(),
        "sign(i)" => (a as i32).signum() as u32,
        "clamp(a, b, c)" => a.max(b).min(c),
        "clamp(i, j, k)" => (a as i32).max(b as i32).min(c as i32) as u32,
        "u32(a < b) + 2u * u32(a >= c)" => u32::from(a < b) + 2 * u32::from(a >= c),
        "u32(a > b) + 2u * u32(a <= c)" => u32::from(a > b) + 2 * u32::from(a <= c),
        "u32(i < j)" => u32::from((a as i32) < b as i32),
        "u32(i <= j)" => u32::from(a as i32 <= b as i32),
        "u32(i > j)" => u32::from(a as i32 > b as i32),
        "u32(i >= j)" => u32::from(a as i32 >= b as i32),
        "u32(any(vec2(a, b) == vec2(c)))" => u32::from(a == c || b == c),
        "u32(all(vec2(a, b) != vec2(c)))" => u32::from(a != c && b != c),
        "countOneBits(a)" => a.count_ones(),
        "countLeadingZeros(a)" => a.leading_zeros(),
        "countTrailingZeros(a)" => a.trailing_zeros(),
        "reverseBits(a)" => a.reverse_bits(),
        "firstLeadingBit(a)" => a.checked_ilog2().unwrap_or(!0),
        "firstLeadingBit(i)" => if a >> 31 == 0 { a } else { !a }.checked_ilog2().unwrap_or(!0),
        "firstTrailingBit(a)" => if a == 0 { !0 } else { a.trailing_zeros() },
        "extractBits(a, b, c)" => field(a, b, c).0,
        "extractBits(i, b, c)" => match field(a, b, c) {
            (bits, count @ 1..32) if bits >> (count - 1) == 1 => bits | !0 << count,
            (bits, _) => bits,
        },
        "insertBits(a, ~a, b, c)" => {
            let mask = field(!0, b, c).0.wrapping_shl(b);
            (a & !mask) | ((!a).wrapping_shl(b) & mask)
        },
        "dot(vec2(a, b), vec2(b, c))" => b.wrapping_mul(a.wrapping_add(c)),
        "dot4U8Packed(a, b)" => {
            (0..4).map(|n| u32::from(a.to_le_bytes()[n]) * u32::from(b.to_le_bytes()[n])).sum()
        },
        "dot4I8Packed(a, b)" => {
            let byte = |word: u32, n: usize| i32::from(word.to_le_bytes()[n] as i8);
            (0..4).map(|n| byte(a, n) * byte(b, n)).sum::<i32>() as u32
        },
        "pack4xU8(vec4(a, b, c, 1u))" => u32::from_le_bytes([a as u8, b as u8, c as u8, 1]),
        "pack4xI8Clamp(vec4(i, j, k, -2))" => {
            u32::from_le_bytes([a, b, c, !1].map(|word| (word as i32).clamp(-128, 127) as u8))
        },
        "unpack4xU8(a).w" => a >> 24,
        "unpack4xI8(a).z" => (a >> 16) as i8 as u32,
        "vec3(a, b, 7u)[c]" => [a, b, 7][c.min(2) as usize],
        "f32(a)" => (a as f32).to_bits(),
        "f32(i)" => (a as i32 as f32).to_bits(),
        "unpack4x8unorm(a).y" => (f32::from((a >> 8) as u8) / 255.0).to_bits(),
        "unpack4x8snorm(a).w" => (f32::from((a >> 24) as i8) / 127.0).max(-1.0).to_bits(),
        "unpack2x16unorm(a).x" => (f32::from(a as u16) / 65535.0).to_bits(),
        "unpack2x16snorm(a).y" => (f32::from((a >> 16) as i16) / 32767.0).max(-1.0).to_bits(),
    };
    let edges = [0, 1, 5, 27, 31, 32, 33, i32::MAX as u32, 1 << 31, u32::MAX];
    check_words(&rows, &triples(&edges, |word| word));
}

#[test]
fn exact_float_operations() {
    let rows = table! { [x, y, z], f32 => f32;
        "x + y" => x + y,
        "x - y" => x - y,
        "x * y" => x * y,
        "x / y" => x / y,
        "x % y" => x - y * (x / y).trunc(),
        "fma(x, y, z)" => x.mul_add(y, z),
        "-abs(x)" => -x.abs(),
        "sqrt(x)" => x.sqrt(),
        "floor(x)" => x.floor(),
        "ceil(x)" => x.ceil(),
        "trunc(x)" => x.trunc(),
        "round(x)" => x.round_ties_even(),
        "fract(x)" => x - x.floor(),
        "modf(x).fract" => (x - x.trunc()).copysign(x),
        "modf(vec2(x, y)).whole.y" => y.trunc(),
        "min(x, y) + 0.0" => x.min(y) + 0.0,
        "max(x, y) + 0.0" => x.max(y) + 0.0,
        "sign(x)" => f32::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        "step(x, y)" => if y < x { 0.0 } else { 1.0 },
        "mix(x, y, z)" => x * (1.0 - z) + y * z,
        "dot(vec3(x, y, z), vec3(y, z, x))" => x * y + y * z + z * x,
        "f32(x < y) + 2.0 * f32(x >= z)" => f32::from(x < y) + 2.0 * f32::from(x >= z),
        "f32(x > y) + 2.0 * f32(x <= z)" => f32::from(x > y) + 2.0 * f32::from(x <= z),
        "f32(x == y)" => f32::from(x == y),
        "ldexp(x, -140)" => (f64::from(x) / 2_f64.powi(140)) as f32,
        "ldexp(x, 200)" => (f64::from(x) * 2_f64.powi(200)) as f32,
        "ldexp(frexp(x).fract, frexp(x).exp)" => x,
        "f32(f64(x) * f64(y) - f64(z))" => (f64::from(x) * f64::from(y) - f64::from(z)) as f32,
        "f32(sqrt(f64(x)) / f64(y) + 1.0)" => (f64::from(x).sqrt() / f64::from(y) + 1.0) as f32,
        "f32(select(f64(x), floor(f64(y)), f64(z) < 1.0))" => if z < 1.0 { y.floor() } else { x },
    };
    let edges = [0.0, -0.0, 1.0, -2.5, 0.5, 1e-40, f32::MAX, f32::NEG_INFINITY, f32::NAN];
    check_floats(&rows, &triples(&edges, between(-1e3, 1e3)), same);
}

#[test]
fn conversions_and_packing() {
    let rows = table! { [x, y, z], f32 => u32;
        "u32(x * 1e6)" => (x * 1e6) as u32,
        "i32(x * 1e6)" => (x * 1e6) as i32 as u32,
        "i32(f64(x) * 1e6)" => (f64::from(x) * 1e6) as i32 as u32,
        "frexp(x).exp" => if x == 0.0 { 0 } else { ((x.to_bits() >> 23) & 0xff).wrapping_sub(126) },
        "u32((u64(bitcast<u32>(x)) * u64(bitcast<u32>(y))) >> 32u)" => {
            ((u64::from(x.to_bits()) * u64::from(y.to_bits())) >> 32) as u32
        },
        "pack4x8unorm(vec4(x, y, z, 1.0))" => {
            u32::from_le_bytes([x, y, z, 1.0].map(|v| (v * 255.0).round_ties_even() as u8))
        },
        "pack2x16snorm(vec2(1.0, x))" => {
            0x7fff | ((x.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i32 as u32) << 16
        },
    };
    let lanes = triples(&[0.0, 1.0, -1.0, 0.5], between(-2.0, 2.0));
    check_floats(&rows, &lanes, |found, right| found.to_bits() == right);

    let halves = ["pack2x16float(vec2(x, y))", "bitcast<u32>(quantizeToF16(z))"];
    let output = Route::Naga.run(&kernel("", &halves), &[bits([1.0, -65504.0, 2049.0])]);
    assert_eq!(output, [[0xfbff_3c00, 2048_f32.to_bits()]]);
}

#[test]
fn quantizing_flushes_subnormal_halves_and_modf_keeps_the_sign_of_zero() {
    let outputs = [
        "bitcast<u32>(quantizeToF16(x))",
        "bitcast<u32>(quantizeToF16(-x))",
        "bitcast<u32>(quantizeToF16(y))",
        "bitcast<u32>(modf(z).fract)",
        "bitcast<u32>(modf(-z).fract)",
    ];
    let least_normal = 2_f32.powi(-14);
    let output = Route::Naga.run(&kernel("", &outputs), &[bits([3e-5, least_normal, -2.0])]);
    assert_eq!(output, [[0.0, -0.0, least_normal, -0.0, 0.0].map(f32::to_bits)]);
}

#[test]
fn inexact_functions() {
    let rows = table! { [x, y, z], f32 => f32;
        "sin(x)" => x.sin(),
        "cos(x)" => x.cos(),
        "tan(x)" => x.tan(),
        "asin(x)" => x.asin(),
        "acos(x)" => x.acos(),
        "atan(x)" => x.atan(),
        "atan2(x, -y)" => x.atan2(-y),
        "sinh(x)" => x.sinh(),
        "cosh(x)" => x.cosh(),
        "tanh(x)" => x.tanh(),
        "asinh(x)" => x.asinh(),
        "acosh(x + 2.0)" => (x + 2.0).acosh(),
        "atanh(x)" => x.atanh(),
        "exp(x)" => x.exp(),
        "exp2(x)" => x.exp2(),
        "log(x)" => x.ln(),
        "log2(x)" => x.log2(),
        "pow(x, y)" => x.powf(y),
        "inverseSqrt(x)" => x.sqrt().recip(),
        "degrees(x)" => x.to_degrees(),
        "radians(x)" => x.to_radians(),
        "saturate(4.0 * x - 2.0)" => (4.0 * x - 2.0).clamp(0.0, 1.0),
        "smoothstep(-1.0, 1.0, x)" => 0.5 + 0.75 * x - 0.25 * x.powi(3),
        "length(vec2(x, y))" => x.hypot(y),
        "distance(vec2(x, y), vec2(z))" => (x - z).hypot(y - z),
        "normalize(vec2(x, y)).y" => y / x.hypot(y),
        "dot(cross(vec3(x, y, z), vec3(1, 2, 4)), vec3(1, 3, 9))" => 6.0 * x - 5.0 * y + z,
        "reflect(vec2(x, y), vec2(0.0, 1.0)).y" => -y,
        "refract(vec2(x, -sqrt(1.0 - x * x)), vec2(0.0, 1.0), 0.5).y" => -(1.0 - x * x / 4.0).sqrt(),
        "refract(vec2(1.0, 0.0), vec2(0.0, 1.0), 2.0 + x).x" => 0.0,
        "faceForward(vec2(x), vec2(y, z), vec2(1.0, -1.0)).x" => if y < z { x } else { -x },
        "determinant(mat3x3(x, 1, 0, 0, y, 2, 3, 0, z))" => x * y * z + 6.0,
        "determinant(mat4x4(0, x, 0, 0, y, 0, 0, 0, 1, 1, z, 1, 1, 1, 1, 2))" => {
            -x * y * (2.0 * z - 1.0)
        },
        "(mat2x3(1, 2, 3, 4, 5, z) * vec2(x, y)).z" => 3.0 * x + z * y,
        "(vec3(x, y, z) * mat2x3(1, 2, 3, 4, 5, z)).y" => 4.0 * x + 5.0 * y + z * z,
        "(mat2x3(1, 2, 3, 4, 5, x) * mat2x2(1, 2, y, z) * 2.0)[1].z" => 6.0 * y + 2.0 * x * z,
        "transpose(mat2x3(1, 2, x, 4, y, 6))[2].x" => x,
    };
    let close = |found: f32, right: f32| (found - right).abs() <= 4e-6 * right.abs().max(1.0);
    check_floats(&rows, &triples(&[], between(0.05, 0.95)), close);
}

//! Built-ins that lowering takes apart allow what WGSL allows of the whole.

use fp64_lab_evaluator::{Allowed, Expected, Program, Semantics, Subnormals, expect_lanes};
use fp64_lab_kernel::{Job, Kernel, Language};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::harness::{Route, bits, float_kernel, kernel};

fn expect(kernel: &Kernel, lanes: &[[u32; 3]]) -> Vec<Vec<Expected>> {
    let program = Program::lower_entry_point(&Route::Naga.spirv(kernel)).unwrap();
    let expected = expect_lanes(&program, &Job::new(kernel.clone(), lanes), Language::Wgsl);
    expected.unwrap().into_iter().map(Result::unwrap).collect()
}

#[test]
fn compounds_have_their_own_rules() {
    use Allowed::{Anything, Between, Bits};
    let tiny = 0.5_f64.powi(20);
    let determinant = "determinant(mat2x2f(x, y, z, x))";
    let floats = [
        ("clamp(x, y, z)", [5.0, 1.0, 3.0], Between(3.0, 3.0)),
        ("clamp(x, y, z)", [2.0, 3.0, 1.0], Between(1.0, 2.0)),
        ("smoothstep(x, y, z)", [2.0, 1.0, 0.0], Between(1.0, 1.0)),
        ("smoothstep(x, y, z)", [1.0, 1.0, 0.0], Anything),
        ("quantizeToF16(x)", [tiny as f32; 3], Between(0.0, tiny)),
        ("quantizeToF16(x)", [2049.0; 3], Between(2048.0, 2050.0)),
        ("quantizeToF16(x)", [65520.0; 3], Anything),
        ("modf(x).fract", [-2.25; 3], Between(-0.25, -0.25)),
        ("fract(x)", [-1e-40; 3], Between(0.0, 1.0)),
        ("x % y", [-7.0, 2.0, 0.0], Between(-1.0, -1.0)),
        ("length(x)", [1e30; 3], Anything),
        ("ldexp(x, i32(y))", [1024.0, -127.0, 0.0], Between(0.0, 0.5_f64.powi(117))),
        (determinant, [3.0, 2.0, 1.0], Between(7.0, 7.0)),
        (determinant, [0.3, 0.2, 0.1], Anything),
    ];
    let words = [
        ("pack4x8snorm(vec4f(x, y, z, 0.0))", [-0.5, 0.5, 2.0], Bits(0x007f_40c1)),
        ("pack2x16float(vec2f(x, y))", [1.0, -2.0, 0.0], Bits(0xc000_3c00)),
    ];
    let floats = floats.map(|(code, x, allowed)| (float_kernel("", &[code]), x, allowed));
    let words = words.map(|(code, x, allowed)| (kernel("", &[code]), x, allowed));
    for (kernel, input, allowed) in floats.into_iter().chain(words) {
        let expected = expect(&kernel, &[bits(input)])[0][0];
        assert_eq!(expected, Expected::Word(allowed), "{input:?}\n{}", kernel.body);
    }
}

#[test]
fn correct_compilers_pass_and_swapped_operands_do_not() {
    let outputs = [
        "mix(x, y, z)",
        "smoothstep(x, y, z)",
        "fract(x * y) - z",
        "(x * y) % z",
        "pow(abs(x), y) + z",
        "atan2(x, y) * z",
        "modf(x / y).fract + frexp(z).fract",
        "normalize(vec3f(x, y, z)).x",
        "distance(vec2f(x, y), vec2f(z, 1.0))",
        "reflect(vec2f(x, y), vec2f(z, 0.5)).x",
        "cross(vec3f(x, y, z), vec3f(z, 2.0, x)).y",
        "degrees(x) - radians(y)",
        "unpack4x8unorm(a).y + unpack2x16snorm(b).x",
    ];
    let kernel = float_kernel("", &outputs);
    let mut random = Pcg64::seed_from_u64(2);
    let mut float = || random.next_u32() as i32 as f32 / 5e8;
    let lanes: Vec<_> = (0..500).map(|_| bits([float(), float(), float()])).collect();
    let expected = expect(&kernel, &lanes);
    let refused = |got: &[Vec<u32>], word: usize| {
        expected.iter().zip(got).filter(|(set, got)| !set[word].admits(got[word])).count()
    };

    let flushed = Semantics { subnormals: Subnormals::Flushed, ..Semantics::default() };
    let routes = [Route::Naga, Route::Optimized, Route::Glsl];
    let right = routes.map(|route| route.try_run(&kernel, &lanes, flushed).unwrap());
    let swapped: Vec<_> = lanes.iter().map(|&[x, y, z]| [z, x, y]).collect();
    let wrong = Route::Naga.run(&kernel, &swapped);
    for (word, code) in outputs.iter().enumerate() {
        assert_eq!(right.each_ref().map(|got| refused(got, word)), [0; 3], "{code}");
        assert!(refused(&wrong, word) > 300, "{code}: {}", refused(&wrong, word));
    }
}

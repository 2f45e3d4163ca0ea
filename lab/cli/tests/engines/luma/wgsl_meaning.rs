//! Each WGSL function gives what luma.gl's gives, on the strict reference.

use fp64_lab_call::{Caller, Uniforms, same_float};
use fp64_lab_kernel::Job;
use fp64_lab_runners::Task;
use fp64_lab_source::{Defines, Source};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::{ARITHMETIC, Assembly, BOTH};

const LANES: usize = 2000;
const FLAVORS: [&str; 3] = ["fenced", "integer", "fused"];

struct Library(Source);

impl Library {
    fn of(flavor: &'static str, replaced: &'static [&'static str]) -> Self {
        let text = Assembly { flavor, replaced, ..Assembly::of(10, "wgsl") }.text();
        let constants = ["E", "LOG2", "PI", "TWO_PI", "PI_2", "PI_4", "PI_180"];
        let list = constants.map(|name| format!("{name}_FP64")).join(", ");
        let more = format!(
            "fn constants(unused: f32) -> array<vec2f, 7> {{ return array({list}); }}
            fn compare_doubles(a: vec2u, b: vec2u) -> i32 {{
                return fp64_finite_magnitude_compare(fp64_decode_bits(a), fp64_decode_bits(b));
            }}"
        );
        Self(Source::from_text("assembled.wgsl", text + &more))
    }

    /// The words that a function returns for the words of each lane's arguments.
    fn call(&self, name: &str, lanes: &[Vec<u32>]) -> Vec<Vec<u32>> {
        let mut caller = Caller::new(&self.0, &Defines::default()).unwrap();
        let call = caller.add(name).unwrap();
        let values = [("ONE", 1.0), ("SPLIT", 4097.0)];
        let values = values.map(|(name, value)| (format!("{ARITHMETIC}.{name}"), vec![value]));
        caller.fill(&Uniforms(values.into()), "").unwrap();
        let job = Job::new(caller.kernel, lanes);
        let stride = job.output_stride();
        let words = Task::new(job).run_strict().unwrap();
        let returned = |lane: &[u32]| call.returned.iter().map(|word| lane[word.index]).collect();
        words.chunks(stride).take(lanes.len()).map(returned).collect()
    }
}

fn pair(value: f64) -> [u32; 2] {
    let high = value as f32;
    [high.to_bits(), ((value - f64::from(high)) as f32).to_bits()]
}

fn sum(words: &[u32]) -> f64 {
    words.iter().map(|&word| f64::from(f32::from_bits(word))).sum()
}

/// Any bits, with zeros, subnormals, infinities, NaN and near cancellations made common.
fn awkward_words(random: &mut Pcg64, count: usize) -> Vec<u32> {
    let mut last = random.next_u32();
    let word = |_| {
        let (bits, choice) = (random.next_u32(), random.next_u32());
        let magnitude = match choice % 8 {
            0 => [0, 1, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000, 0x80_0000][bits as usize % 6],
            1 => (bits & 0xff_ffff) >> (choice / 8 % 24),
            2 => last.wrapping_add(bits % 3),
            3 => last.wrapping_sub((choice / 8 % 28) << 23) & 0x7fc0_0000,
            4 | 5 => last.wrapping_sub(bits % (28 << 23)),
            _ => bits,
        };
        last = (magnitude & 0x7fff_ffff) | (choice & 0x8000_0000);
        last
    };
    (0..count).map(word).collect()
}

#[test]
fn the_exact_functions_give_lumas_bits() {
    let theirs = Library::of("", &[]);
    let flavors = FLAVORS.map(|flavor| (flavor, Library::of(flavor, BOTH)));
    let mut random = Pcg64::seed_from_u64(18);
    for (name, count) in [
        ("normalize_fp64", 2),
        ("is_nan_fp64", 2),
        ("is_finite_fp64", 2),
        ("sign_fp64", 2),
        ("compare_fp64", 4),
        ("fp64_scale_fp64", 3),
        ("fp64_nan", 1),
        ("fp64_decode_bits", 2),
        ("compare_doubles", 4),
        ("fp64_make_f32_bits_from_u64", 4),
        ("sub_fp64u32_to_f32_bits", 4),
        ("sub_fp64u32_to_f32", 4),
        ("sub_fp64u32_to_fp64_bits", 4),
        ("sub_fp64u32_to_fp64", 4),
        ("prevent_fp64_optimization", 1),
        ("vec4_fp64", 4),
        ("constants", 1),
    ] {
        let lane = |_| {
            let mut words = awkward_words(&mut random, count);
            let exponent = (random.next_u32() % 560).wrapping_sub(280);
            match name {
                "fp64_scale_fp64" => words[2] = exponent,
                "fp64_make_f32_bits_from_u64" => (words[0], words[3]) = (words[0] >> 31, exponent),
                _ => {}
            }
            words
        };
        let lanes: Vec<_> = (0..LANES).map(lane).collect();
        let due = theirs.call(name, &lanes);
        let is_float =
            !(name.contains("bits") || name.contains("compare") || name.contains("sign"));
        for (flavor, ours) in &flavors {
            for ((got, due), lane) in ours.call(name, &lanes).iter().zip(&due).zip(&lanes) {
                // luma.gl's own constants are up to an ulp of the low word out.
                let agrees = |(&a, &b): (&u32, &u32)| match name {
                    "constants" => a.abs_diff(b) <= 1,
                    _ => a == b || (is_float && same_float(a, b)),
                };
                let all_agree = !got.is_empty() && got.iter().zip(due).all(agrees);
                assert!(all_agree, "{flavor} {name}{lane:x?}: {got:x?}, not {due:x?}");
            }
        }
    }
}

#[test]
fn a_sum_is_finite_up_to_the_tie_above_the_largest_float() {
    let near = |value: f32| [value.next_down(), value, value.next_up(), -value];
    let words = [f32::MAX.next_down(), 2f32.powi(127), 2f32.powi(104), 2f32.powi(103)];
    let words = Vec::from_iter(words.into_iter().flat_map(near).flat_map(|x| [x, -x]));
    let pairs = Vec::from_iter(words.iter().flat_map(|&a| words.iter().map(move |&b| [a, b])));
    let lanes = Vec::from_iter(pairs.iter().map(|pair| Vec::from(pair.map(f32::to_bits))));
    let got = Library::of("fenced", BOTH).call("is_finite_fp64", &lanes).concat();
    assert_eq!(got, Vec::from_iter(pairs.iter().map(|[a, b]| u32::from((a + b).is_finite()))));
}

#[test]
fn the_rounded_functions_agree_with_lumas_under_either_fp64_module() {
    let theirs = Library::of("", &[]);
    let mut libraries = Vec::from(FLAVORS.map(|flavor| (flavor, Library::of(flavor, BOTH))));
    libraries.push(("their functions", Library::of("fenced", &[ARITHMETIC])));
    let mut random = Pcg64::seed_from_u64(18);
    // The arguments are some pairs and then some plain floats. `split2` keeps about 35 bits.
    for (names, pairs, floats, bits) in [
        ("split twoSqr", 0, 1, 52),
        ("twoSum twoSub twoProd quickTwoSum", 0, 2, 52),
        ("split2", 1, 0, 33),
        ("sum_fp64 sub_fp64 mul_fp64 div_fp64", 2, 0, 42),
        ("sqrt_fp64 exp_fp64 log_fp64 sin_fp64 cos_fp64 fp64_sincos radians_fp64", 1, 0, 42),
        ("tan_fp64", 1, 0, 36),
        ("mix_fp64", 2, 1, 42),
        ("vec4_dot_fp64", 8, 0, 42),
        ("mat4_vec4_mul_fp64", 20, 0, 42),
    ] {
        let lane = |_| {
            let mut value = || 1.0 + (random.next_u64() >> 11) as f64 / 2f64.powi(53);
            let mut words: Vec<u32> = (0..pairs).flat_map(|_| pair(value())).collect();
            words.extend((0..floats).map(|_| pair(value())[0]));
            words
        };
        let lanes: Vec<_> = (0..32).map(lane).collect();
        for name in names.split(' ') {
            let due = theirs.call(name, &lanes).concat();
            for (label, ours) in &libraries {
                let got = ours.call(name, &lanes).concat();
                assert!(got.len() == due.len() && got.len() >= 2 * lanes.len());
                for (got, due) in got.chunks(2).map(sum).zip(due.chunks(2).map(sum)) {
                    let allowed = due.abs().max(1.0) / 2f64.powi(bits);
                    assert!((got - due).abs() <= allowed, "{label}, {name}: {got}, not {due}");
                }
            }
        }
    }
}

#[test]
fn special_and_unnormalised_arguments_give_what_lumas_give() {
    let theirs = Library::of("", &[]);
    let infinity = f32::INFINITY;
    let highs = [0.0, -0.0, -1.0, 1.0, 100.0, -200.0, 1e-40, infinity, -infinity, f32::NAN];
    let pairs =
        highs.map(|high| [high, 0.0]).into_iter().chain([[1.0, 0.5], [0.0, 2.0], [1e-9, 3.0]]);
    let lanes: Vec<_> = pairs.map(|pair| Vec::from(pair.map(f32::to_bits))).collect();
    for flavor in FLAVORS {
        let ours = Library::of(flavor, BOTH);
        for name in ["exp_fp64", "log_fp64", "sin_fp64", "cos_fp64", "tan_fp64", "sqrt_fp64"] {
            // Neither library's root takes a subnormal, an infinity or an unnormalised pair.
            let lanes = if name == "sqrt_fp64" { &lanes[..6] } else { &lanes };
            let answers = ours.call(name, lanes).into_iter().zip(theirs.call(name, lanes));
            for ((got, due), lane) in answers.map(|(a, b)| (sum(&a), sum(&b))).zip(lanes) {
                let is_near = due.is_finite() && (got - due).abs() <= due.abs() * 1e-11;
                let agrees = got == due || (got.is_nan() && due.is_nan()) || is_near;
                assert!(agrees, "{flavor} {name}({}): {got}, not {due}", sum(lane));
            }
        }
    }
}

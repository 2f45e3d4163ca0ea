//! What docs/functions.md promises besides accuracy, which the `function` probes judge.

use fp64_lab_evaluator::{LongShift, Program, Semantics, Subnormals, run};
use fp64_lab_flavors::{BUILT_IN_ROOT, Flavor, built_in};
use fp64_lab_kernel::{Job, Stage};
use fp64_lab_probes::Op;
use fp64_lab_translate::Shader;
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;

type Pair = [f32; 2];

const INFINITY: f64 = f64::INFINITY;
const UNARY: [&str; 8] = ["exp", "log", "sin", "cos", "sincos", "tan", "asin", "acos"];
const BINARY: [&str; 2] = ["pow", "atan2"];

fn pair(value: f64) -> Pair {
    let high = value as f32;
    [high, if high.is_finite() { (value - f64::from(high)) as f32 } else { 0.0 }]
}

fn value([high, low]: Pair) -> f64 {
    f64::from(high) + f64::from(low)
}

/// Each built-in flavor that has the functions.
fn flavors() -> Vec<Flavor> {
    let specs = built_in().unwrap().into_iter().filter(|(_, spec)| spec.ops.contains_key(&Op::Exp));
    let loaded = specs.map(|(name, spec)| Flavor::load(&name, spec, &BUILT_IN_ROOT).unwrap());
    let flavors: Vec<Flavor> = loaded.collect();
    assert!(flavors.len() >= 2);
    flavors
}

/// How a device may differ from the reference.
#[derive(Clone, Copy, Default)]
struct Device {
    semantics: Semantics,
    /// The ULPs by which its `/` and `inverseSqrt` are off.
    skew: i32,
}

/// The pairs that a function gives for each case, one case after another.
fn call(flavor: &Flavor, name: &str, cases: &[[Pair; 2]], device: Device) -> Vec<Pair> {
    let mut kernel = flavor.calling([format!("{name}_fp64")]).unwrap().unwrap();
    let seed = "let bits = bitcast<u32>(seed) & ~1u;\n    let significand";
    assert!(kernel.library.contains(seed));
    let skewed =
        seed.replace("<u32>(seed)", &format!("<u32>(bitcast<i32>(seed) + {})", device.skew));
    kernel.library = kernel.library.replace(seed, &skewed);
    let shader = Shader::parse(&kernel.wgsl(Stage::Compute)).unwrap();
    let spirv = shader.spirv_for_analysis(&kernel.entry_point(Stage::Compute)).unwrap();
    let (inputs, outputs) = (kernel.input_words, kernel.output_words);
    let words = |case: &[Pair; 2]| {
        Vec::from_iter(case.as_flattened()[..inputs].iter().map(|x| x.to_bits()))
    };
    let job = Job::new(kernel, cases.iter().map(words));
    let output = run(&Program::lower(&spirv).unwrap(), &job, device.semantics).unwrap();
    let lanes = output.chunks(job.output_stride()).take(cases.len());
    lanes
        .flat_map(|lane| lane[..outputs].as_chunks().0)
        .map(|pair| pair.map(f32::from_bits))
        .collect()
}

fn bits(pairs: &[Pair]) -> Vec<[u32; 2]> {
    pairs.iter().map(|pair| pair.map(f32::to_bits)).collect()
}

/// Seeded operands of both signs. Half are below 8, and half have any exponent.
fn sample() -> Vec<[Pair; 2]> {
    let mut random = Pcg64::seed_from_u64(7);
    let mut draw = |is_wide: bool| {
        let share = random.next_u64().cast_signed() as f64 / 2f64.powi(63);
        let (least, count) = if is_wide { (-150, 278) } else { (-2, 6) };
        pair(share * 2f64.powi(least + (random.next_u32() % count).cast_signed()))
    };
    (0..2048).map(|case| [draw(case & 1 == 1), draw(case & 2 == 2)]).collect()
}

/// Asserts that each function gives exactly this number, with this sign, for these operands.
fn assert_answers(answers: &[(&str, f64, f64, f64)]) {
    for flavor in flavors() {
        for rows in answers.chunk_by(|a, b| a.0 == b.0) {
            let cases: Vec<_> = rows.iter().map(|row| [pair(row.1), pair(row.2)]).collect();
            for (row, got) in rows.iter().zip(call(&flavor, rows[0].0, &cases, Device::default())) {
                let want = pair(row.3);
                let is_right = got[0].to_bits() == want[0].to_bits() && got[1] == want[1];
                assert!(is_right, "{}: {row:?} gave {got:?}", flavor.name);
            }
        }
    }
}

#[test]
fn plain_answers_are_exact() {
    let (tiny, least) = (2f64.powi(-100), 2f64.powi(-149));
    assert_answers(&[
        ("exp", 0.0, 0.0, 1.0),
        ("exp", -0.0, 0.0, 1.0),
        ("log", 1.0, 0.0, 0.0),
        ("pow", 0.0, 0.0, 1.0),
        ("pow", 7.3, 0.0, 1.0),
        ("pow", 1.0, -3e38, 1.0),
        ("pow", 2.0, 17.0, 131_072.0),
        ("pow", 2.0, 127.0, 2f64.powi(127)),
        ("pow", 2.0, -149.0, least),
        ("pow", 0.25, -1.5, 8.0),
        ("sin", 0.0, 0.0, 0.0),
        ("sin", -0.0, 0.0, -0.0),
        ("sin", -tiny, 0.0, -tiny),
        ("sin", least, 0.0, least),
        ("cos", 0.0, 0.0, 1.0),
        ("tan", -0.0, 0.0, -0.0),
        ("asin", -0.0, 0.0, -0.0),
        ("acos", 1.0, 0.0, 0.0),
        ("atan2", 0.0, 0.0, 0.0),
        ("atan2", -0.0, 5.0, -0.0),
    ]);
}

#[test]
fn the_axes_give_the_pairs_nearest_to_pi_and_its_half() {
    use std::f64::consts::{FRAC_PI_2, PI};
    assert_answers(&[
        ("asin", -1.0, 0.0, -FRAC_PI_2),
        ("acos", 0.0, 0.0, FRAC_PI_2),
        ("acos", -1.0, 0.0, PI),
        ("atan2", 0.0, -0.0, PI),
        ("atan2", -0.0, -3.0, -PI),
        ("atan2", 1e-40, 0.0, FRAC_PI_2),
        ("atan2", -3e38, -0.0, -FRAC_PI_2),
    ]);
}

#[test]
fn results_past_the_range_are_infinite_or_zero() {
    assert_answers(&[
        ("exp", 88.723, 0.0, INFINITY),
        ("exp", 127.9, 0.0, INFINITY),
        ("exp", 128.0, 0.0, INFINITY),
        ("exp", 3e38, 0.0, INFINITY),
        ("exp", -104.0, 0.0, 0.0),
        ("exp", -3e38, 0.0, 0.0),
        ("log", 0.0, 0.0, -INFINITY),
        ("log", -0.0, 0.0, -INFINITY),
        ("pow", 0.0, 1e-40, 0.0),
        ("pow", -0.0, -3.0, INFINITY),
        ("pow", 2.0, 128.0, INFINITY),
        ("pow", 3e38, 3e38, INFINITY),
        ("pow", 1e-44, 3e38, 0.0),
        ("pow", 1.0 + 1e-15, -1e30, 0.0),
        ("atan2", 1e-40, 3e38, 0.0),
    ]);
}

#[test]
fn operands_outside_the_domain_give_nan_in_both_words() {
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    let not_finite = [[nan, 0.0], [infinity, 0.0], [-infinity, 0.0], [0.5, nan], [3e38, infinity]];
    let not_normalised = [[0.0, 0.5], [0.5, 0.25], [0.75, 3e-8], [1e-40, 1e-45], [1e-35, 1e-40]];
    let outside = |name: &str| match name {
        "log" | "pow" => vec![[-2.0, 0.0], [-1e-45, 0.0]],
        "sin" | "cos" | "sincos" | "tan" => vec![[2_097_152.0, 0.0], [-3e38, 0.0]],
        "asin" | "acos" => vec![[1.0, 1e-45], [-1.0, -1e-20], [1.000_000_1, -5e-8], [-3e38, 0.0]],
        _ => Vec::new(),
    };
    for flavor in flavors() {
        for name in UNARY.into_iter().chain(BINARY) {
            let unfit = not_finite.into_iter().chain(not_normalised);
            let mut cases =
                Vec::from_iter(unfit.clone().chain(outside(name)).map(|a| [a, pair(2.0)]));
            if BINARY.contains(&name) {
                cases.extend(unfit.flat_map(|b| [[pair(1.0), b], [pair(0.0), b]]));
            }
            let results = call(&flavor, name, &cases, Device::default());
            assert!(results.as_flattened().iter().all(|word| word.is_nan()), "{name}: {results:?}");
        }
    }
}

#[test]
fn every_flavor_gives_the_same_normalised_bits_however_a_device_flushes_or_shifts() {
    let (flavors, cases) = (flavors(), sample());
    let semantics = Semantics {
        subnormals: Subnormals::Flushed,
        long_shift: LongShift::Zero,
        ..Semantics::default()
    };
    for name in UNARY.into_iter().chain(BINARY) {
        let reference = call(&flavors[0], name, &cases, Device::default());
        let finite = Vec::from_iter(reference.iter().filter(|pair| pair[0].is_finite()));
        assert!(finite.len() > cases.len() / 4, "{name}");
        assert!(finite.iter().all(|[high, low]| high + low == *high), "{name}");
        for flavor in &flavors {
            let results = call(flavor, name, &cases, Device { semantics, skew: 0 });
            assert!(bits(&results) == bits(&reference), "{}: {name}", flavor.name);
        }
    }
}

#[test]
fn sincos_gives_the_bits_of_sin_and_cos() {
    let (flavor, cases) = (&flavors()[0], sample());
    let [both, sines, cosines] =
        ["sincos", "sin", "cos"].map(|name| bits(&call(flavor, name, &cases, Device::default())));
    assert!(both.into_iter().eq(sines.into_iter().zip(cosines).flat_map(<[_; 2]>::from)));
}

/// WGSL allows `/` 2.5 ULP and `inverseSqrt` 2. A result may move by its low word's last bit.
#[test]
fn a_loose_quotient_or_root_costs_no_accuracy() {
    let (flavor, cases) = (&flavors()[0], sample());
    for (name, most) in [("log", -47), ("tan", -47), ("acos", -47), ("atan2", -47), ("pow", -45)] {
        let reference = call(flavor, name, &cases, Device::default());
        let moved = |skew| {
            let results = call(flavor, name, &cases, Device { skew, ..Device::default() });
            let values = results.into_iter().map(value).zip(reference.iter().copied().map(value));
            let normal = values.filter(|(_, want)| (1e-30..1e38).contains(&want.abs()));
            normal.map(|(got, want)| (got / want - 1.0).abs()).max_by(f64::total_cmp).unwrap()
        };
        assert!(moved(-3).max(moved(3)) <= 2f64.powi(most), "{name}");
        assert!(moved(4096) > 2f64.powi(most), "{name} is not reached by the skew");
    }
}

//! One generated program with its inputs, and the jobs that run it.

use fp64_lab_kernel::{Job, Kernel, Resource, ResourceKind, TEXEL_WORDS, WORKGROUP_SIZE};
use fp64_lab_reduce::reduce;
use fp64_lab_source::{Language, wgsl_tokens};

use crate::grammar::{Random, generate};

/// Inputs that each program runs on.
pub const LANES: usize = WORKGROUP_SIZE;

/// What one lane takes or gives: three floats and an integer.
pub type Lane = [u32; TEXEL_WORDS];

const HOSTILE_FLOATS: [f32; 20] = [
    0.0,
    0.0,
    1.0,
    1.0,
    2.0,
    0.5,
    1.5,
    2.5,
    3.0,
    41.0,
    0.1,
    1.0 + f32::EPSILON,
    1.0 - f32::EPSILON / 2.0,
    f32::EPSILON / 2.0,
    8_388_607.5,
    16_777_216.0,
    1e8,
    3e9,
    1e-10,
    1e19,
];
const EXTREME_FLOATS: [f32; 8] =
    [f32::MAX, 2e38, 1e30, 1e-30, f32::MIN_POSITIVE, 1e-40, f32::INFINITY, f32::NAN];
const HOSTILE_INTEGERS: [u32; 10] =
    [0, 1, 2, 3, 33, 16_777_217, 0x3f80_0000, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff];

/// The members `k` and `n` of the grammar's buffers.
const LOADED_FLOATS: [f32; 4] = [3.0, 1.0, 0.1, 16_777_216.0];
const LOADED_INTEGERS: [u32; 4] = [2, 1, 0, 16_777_217];

/// A program whose function `subject` is audited, and whose function `caller` is run.
#[derive(Clone)]
pub struct Case {
    pub seed: u64,
    /// Its WGSL, with `#` after each global's name.
    pub template: String,
    /// Whether it has something that the audit is expected to refuse.
    pub is_doubtful: bool,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let (template, doubts) = generate(seed);
        Self { seed, template, is_doubtful: doubts > 0 }
    }

    pub fn wgsl(&self) -> String {
        self.template.replace('#', "")
    }

    /// The smallest program found that `holds` for. It can run only in a job of its own.
    pub fn reduced(&self, holds: impl Fn(&Self) -> bool) -> Self {
        let case = |wgsl: &str| {
            let mut template = wgsl.to_owned();
            let tokens: Vec<_> = wgsl_tokens(wgsl).collect();
            // A job finds the resources by the mark after their names.
            for pair in tokens.windows(2).rev().filter(|pair| pair[1].1 == ":") {
                if self.template.contains(&format!(" {}#:", pair[0].1)) {
                    template.insert(pair[1].0, '#');
                }
            }
            Self { template, ..self.clone() }
        };
        case(&reduce(&self.wgsl(), Language::Wgsl, "caller", |wgsl| holds(&case(wgsl))))
    }

    /// The same program with fences that do nothing. A fence is a function of `f`.
    pub fn without_fences(&self) -> Self {
        let mut lines: Vec<&str> = self.template.lines().collect();
        for at in 1..lines.len() {
            if lines[at - 1].contains("#(f: ") {
                lines[at] = "    return f;";
            }
        }
        Self { template: lines.join("\n") + "\n", ..self.clone() }
    }

    /// Whether a branch around the ballast tests a fenced constant, and the word is a uniform.
    pub fn invites_inlining(&self) -> bool {
        self.template.contains("return view#.word.x;")
            && self.template.contains("if pin#(1.0) > 2.0")
    }

    pub fn has_ballast(&self) -> bool {
        self.template.contains("ballast#")
    }

    /// Half of the lanes are ordinary numbers of about one size, whose rounding errors are not zero.
    pub fn inputs(&self) -> Vec<Lane> {
        let mut random = Random::new(self.seed, 1);
        let lane = |number| {
            let mut float = || {
                let magnitude = match (number < LANES / 2, random.below(12)) {
                    (false, 0) => random.pick(&EXTREME_FLOATS).to_bits(),
                    (false, 1..7) => random.pick(&HOSTILE_FLOATS).to_bits(),
                    (false, 7..9) => (97 + random.below(60) as u32) << 23 | random.word() >> 9,
                    _ => (124 + random.below(7) as u32) << 23 | random.word() >> 9,
                };
                magnitude | random.word() << 31
            };
            let (a, b, c) = (float(), float(), float());
            let b = random.pick(&[b, b, b, b, b, b, b, b, b, a, a ^ 1 << 31, a ^ 1]);
            let integers = [random.word(), random.word() % 8, random.pick(&HOSTILE_INTEGERS)];
            [a, b, c, random.pick(&integers)]
        };
        (0..LANES).map(lane).collect()
    }

    fn resources(&self, suffix: &str) -> impl Iterator<Item = Resource> {
        let floats = LOADED_FLOATS.map(f32::to_bits);
        let data = [[0; 4], floats, LOADED_INTEGERS].concat();
        let all = [
            (1, "fp64_fence", ResourceKind::UintTexel, vec![0; 4]),
            (2, "table", ResourceKind::Storage, data.clone()),
            (3, "view", ResourceKind::Uniform, data),
            (4, "image", ResourceKind::FloatTexel, floats.to_vec()),
        ];
        let declared = all.into_iter().filter(|it| self.template.contains(&format!("{}#:", it.1)));
        declared.map(move |(digit, name, kind, words)| Resource {
            name: format!("{name}{suffix}"),
            binding: format!("{digit}{suffix}0").parse().unwrap(),
            kind,
            words,
        })
    }
}

/// One job for up to ten programs. They share no input, resource or function, so that a compiler
/// learns nothing about one from another.
pub fn job(cases: &[&Case]) -> Job {
    let suffix = |slot: usize| if slot == 0 { String::new() } else { slot.to_string() };
    let texts = cases.iter().enumerate().map(|(slot, it)| it.template.replace('#', &suffix(slot)));
    let mut kernel = Kernel::over(&texts.collect::<String>());
    for (slot, case) in cases.iter().enumerate() {
        let texel = |word: String| word.trim_end_matches(".x").to_owned();
        let first = slot * TEXEL_WORDS;
        let (input, output) = (texel(kernel.input(first)), texel(kernel.output(first)));
        kernel.body += &format!("{output} = caller{}({input});\n", suffix(slot));
        kernel.resources.extend(case.resources(&suffix(slot)));
    }
    kernel.input_words = cases.len() * TEXEL_WORDS;
    kernel.output_words = kernel.input_words;
    let inputs: Vec<Vec<Lane>> = cases.iter().map(|case| case.inputs()).collect();
    let lane = |lane| inputs.iter().flat_map(|own: &Vec<Lane>| own[lane]).collect::<Vec<u32>>();
    Job::new(kernel, (0..LANES).map(lane))
}

/// Each program's lanes, from the output of a [`job`] for `count` programs.
pub fn split(output: &[u32], count: usize) -> Vec<Vec<Lane>> {
    let texels = output.as_chunks().0;
    (0..count).map(|slot| texels.iter().skip(slot).step_by(count).copied().collect()).collect()
}

//! The value of each input in each case.
//!
//! A value depends only on the seed, the case's number and the input's name. A shader that loses a
//! parameter therefore keeps the values of the others, which is what lets it be reduced.

use fp64_lab_source::{Range, parse_number, wgsl_tokens};
use rand_core::Rng;
use rand_pcg::Pcg32;

use crate::field::{Scalar, in_any_invocation};

/// Where shifts, conversions, packing and sign extension change their behaviour.
const INTEGER_EDGES: [i64; 30] = [
    0,
    1,
    -1,
    i32::MIN as i64,
    i32::MAX as i64,
    32,
    2,
    3,
    7,
    8,
    15,
    16,
    31,
    33,
    64,
    127,
    128,
    255,
    256,
    0x7fff,
    0x8000,
    0xffff,
    0x1_0000,
    0xff_ffff,
    0x100_0001,
    -2,
    -128,
    -129,
    -0x8000,
    i32::MIN as i64 + 1,
];

/// Ties, the ends of each type's range, and the edges of conversions. WGSL leaves infinities open.
const FLOAT_EDGES: [f32; 30] = [
    0.0,
    1.0,
    -1.0,
    0.5,
    -0.0,
    2.0,
    -0.5,
    1.5,
    2.5,
    -1.5,
    -2.5,
    0.499_999_97,
    0.999_999_94,
    255.0,
    256.0,
    65504.0,
    8_388_609.0,
    16_777_216.0,
    2_147_483_520.0,
    2_147_483_648.0,
    -2_147_483_648.0,
    3e9,
    -3e9,
    4_294_967_296.0,
    1e20,
    f32::MAX,
    f32::MIN,
    f32::MIN_POSITIVE,
    1e-20,
    1e-40,
];

/// The edges at the start of each list, which most faults need and which are picked more often.
const COMMON_EDGES: usize = 6;

/// The kind of values in one case.
#[derive(Clone, Copy)]
enum Style {
    /// Integers that are in bounds as indices, and floats whose arithmetic is exact.
    Small,
    /// Sizes and counts that are not zero, and floats between 0 and 1.
    Positive,
    Ordinary,
    /// Each input goes through all the edges in turn.
    Sweep,
    Edges,
    /// The shader's own literals, and their neighbours.
    Literals,
    /// Any integer, and floats of any size.
    Wide,
    /// Each value has one of the other styles.
    Mixed,
}

const STYLES: [Style; 8] = {
    use Style::*;
    [Small, Positive, Ordinary, Mixed, Sweep, Edges, Literals, Wide]
};

/// Whether a range has a value of this type.
pub(crate) fn suits(range: &Range, scalar: Scalar) -> bool {
    let (least, greatest) = match scalar {
        Scalar::Float(_) => return true,
        Scalar::Bool => (0.0, 1.0),
        Scalar::Unsigned(bits) => (0.0, f64::from(bits).exp2() - 1.0),
        Scalar::Signed(bits) => (-f64::from(bits - 1).exp2(), f64::from(bits - 1).exp2() - 1.0),
    };
    let [low, high] = [range.ends[0].ceil(), range.ends[1].floor()];
    least <= low && low <= high && high <= greatest
}

/// Whether a range bounds an input, of whichever vertex or pixel.
pub(crate) fn covers(range: &Range, path: &str) -> bool {
    range.covers(&in_any_invocation(path))
}

/// Makes the inputs of one shader.
#[derive(Clone, Debug)]
pub struct Values {
    seed: u64,
    ranges: Vec<Range>,
    literals: Vec<f64>,
}

fn literal(token: &str) -> Option<f64> {
    token.starts_with(|c: char| c.is_ascii_digit() || c == '.').then_some(())?;
    let token = token.trim_end_matches(['u', 'i', 'l']);
    match token.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()) {
        Some(integer) => Some(integer as f64),
        None => parse_number(token.trim_end_matches(['f', 'h'])).ok(),
    }
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn hash(text: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

struct Dice(Pcg32);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.0.next_u32()) / f64::from(u32::MAX)
    }

    fn whole(&mut self, low: i32, high: i32) -> f64 {
        f64::from(low) + self.below((high - low + 1) as usize) as f64
    }
}

impl Values {
    /// The values for a shader's text, whose literals are among them.
    pub fn new(text: &str, seed: u64, ranges: &[Range]) -> Self {
        let mut literals = Vec::from_iter(wgsl_tokens(text).filter_map(|(_, word)| literal(word)));
        literals.push(0.0);
        literals.sort_by(f64::total_cmp);
        literals.dedup();
        Self { seed, ranges: ranges.to_vec(), literals }
    }

    /// Whether the user gave bounds for an input.
    pub(crate) fn is_bounded(&self, path: &str) -> bool {
        self.ranges.iter().any(|range| covers(range, path))
    }

    /// The bits of an input in a case. `copy` tells apart the vertices or pixels of one case.
    pub(crate) fn bits(&self, path: &str, scalar: Scalar, case: usize, copy: usize) -> u64 {
        let name = hash(path) ^ self.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let draw = hash(&format!("{name} {case} {copy}"));
        let dice = &mut Dice(Pcg32::new(draw, name));
        if let Some(range) = self.ranges.iter().rfind(|range| covers(range, path)) {
            return scalar.encode(within(range.ends, scalar, dice));
        }
        let style = match STYLES[case % STYLES.len()] {
            Style::Mixed => STYLES[dice.below(STYLES.len())],
            style => style,
        };
        let edge = match style {
            Style::Sweep => (case / STYLES.len() + (name >> 40) as usize) % INTEGER_EDGES.len(),
            _ if dice.below(2) == 0 => dice.below(COMMON_EDGES),
            _ => dice.below(INTEGER_EDGES.len()),
        };
        let literal = self.literals[dice.below(self.literals.len())];
        match scalar {
            Scalar::Bool => dice.below(2) as u64,
            Scalar::Float(bits) => {
                let greatest = if bits == 16 { 65504.0 } else { f32::MAX.into() };
                scalar.encode(float(style, edge, literal, bits, dice).clamp(-greatest, greatest))
            }
            _ if matches!(style, Style::Wide) => dice.0.next_u64(),
            _ => scalar.encode(integer(style, edge, literal, scalar, dice)),
        }
    }
}

fn within([low, high]: [f64; 2], scalar: Scalar, dice: &mut Dice) -> f64 {
    let number = match dice.below(8) {
        0 => low,
        1 => high,
        _ => dice.between(low, high),
    };
    match scalar {
        Scalar::Float(_) => number,
        _ => number.round().min(high.floor()).max(low.ceil()),
    }
}

fn integer(style: Style, edge: usize, literal: f64, scalar: Scalar, dice: &mut Dice) -> f64 {
    match style {
        Style::Small => dice.whole(0, 3),
        Style::Positive => dice.whole(1, 2),
        Style::Sweep | Style::Edges => INTEGER_EDGES[edge] as f64,
        Style::Literals => literal.trunc() + dice.whole(-1, 1),
        _ => dice.whole(if matches!(scalar, Scalar::Signed(_)) { -9 } else { 0 }, 12),
    }
}

fn float(style: Style, edge: usize, literal: f64, bits: u32, dice: &mut Dice) -> f64 {
    match style {
        Style::Small => dice.whole(-16, 16) / 4.0,
        Style::Positive => dice.whole(1, 31) / 32.0,
        Style::Sweep | Style::Edges => FLOAT_EDGES[edge].into(),
        Style::Literals => literal * [1.0, 1.0, -1.0, 0.5, 2.0][dice.below(5)],
        Style::Wide => {
            let reach = if bits == 16 { 10 } else { 36 };
            dice.between(-2.0, 2.0) * dice.whole(-reach, reach).exp2()
        }
        _ => dice.between(-8.0, 8.0),
    }
}

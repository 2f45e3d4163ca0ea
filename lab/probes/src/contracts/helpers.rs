//! The contracts of the library functions that work on single words, judged by the host's own.

use strum::{Display, VariantArray};

use super::operands::{Operands, sweep};
use crate::format::normalise;
use crate::number::power_of_two;
use crate::{Claim, Distribution, Format, PairContract, Result, Subnormals, hex};

/// The magnitudes at which a library that claims no more is held to exact transforms.
const ORDINARY: (f64, f64) = (power_of_two(-40), power_of_two(40));
/// From here up, a product's error has no bit below the least subnormal.
const LEAST_EXACT_PRODUCT: f64 = power_of_two(-102);
/// From here up, no transform has a subnormal word.
const LEAST_UNFLUSHED: f64 = power_of_two(-78);
/// Quiet ones, since a signalling NaN may change as it is passed.
const NANS: [u32; 5] = [0x7fc0_0000, 0xffc0_0000, 0x7fc0_0001, 0x7fff_ffff, 0xffff_ffff];
/// Each is tried with both signs. Some pairs of them tie, and some overflow.
const SPECIAL_WORDS: [f32; 12] = [
    0.0,
    f32::from_bits(1),
    f32::MIN_POSITIVE.next_down(),
    f32::MIN_POSITIVE,
    f32::EPSILON / 4.0,
    f32::EPSILON / 2.0,
    1.0,
    1.0 + f32::EPSILON,
    power_of_two(103) as f32,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

/// A function of luma.gl's `fp64arithmetic`. It displays as its name there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Helper {
    /// The rounded sum and its error.
    TwoSum,
    /// The rounded difference and its error.
    TwoSub,
    /// The rounded sum and its error, given the larger operand first.
    QuickTwoSum,
    /// The rounded product and its error.
    TwoProd,
    /// The rounded square and its error.
    TwoSqr,
    /// Two halves of at most 12 bits.
    Split,
    /// A split with a low word rounded into its second half.
    #[strum(to_string = "split2")]
    SplitPair,
    /// Its argument.
    #[strum(to_string = "prevent_fp64_optimization")]
    Barrier,
    /// Any two words as a normalised pair.
    #[strum(to_string = "normalize_fp64")]
    Normalize,
    /// Whether their sum is NaN.
    #[strum(to_string = "is_nan_fp64")]
    IsNan,
    /// Whether their sum is finite.
    #[strum(to_string = "is_finite_fp64")]
    IsFinite,
    /// The sign of their sum, or 0 for NaN.
    #[strum(to_string = "sign_fp64")]
    Sign,
    /// The order of two sums, or 0 for NaN.
    #[strum(to_string = "compare_fp64")]
    Compare,
}

impl Helper {
    /// Its WGSL types.
    pub fn signature(self) -> &'static str {
        match self {
            Self::TwoSum | Self::TwoSub | Self::QuickTwoSum | Self::TwoProd => {
                "(f32, f32) -> vec2<f32>"
            }
            Self::TwoSqr | Self::Split => "(f32) -> vec2<f32>",
            Self::SplitPair | Self::Normalize => "(vec2<f32>) -> vec2<f32>",
            Self::Barrier => "(f32) -> f32",
            Self::IsNan | Self::IsFinite => "(vec2<f32>) -> bool",
            Self::Sign => "(vec2<f32>) -> i32",
            Self::Compare => "(vec2<f32>, vec2<f32>) -> i32",
        }
    }

    /// Words in its result.
    pub fn result_words(self) -> usize {
        if self.signature().ends_with("vec2<f32>") { 2 } else { 1 }
    }

    /// A result's words, exactly.
    pub fn text(self, got: &[u32]) -> String {
        let text = |word: &u32| match self {
            Self::IsNan | Self::IsFinite | Self::Sign | Self::Compare => {
                word.cast_signed().to_string()
            }
            _ => hex(f32::from_bits(*word).into()),
        };
        got.iter().map(text).collect::<Vec<_>>().join(":")
    }

    /// Whether its contract covers infinities, NaN and pairs that are not normalised.
    pub fn takes_special_values(self) -> bool {
        matches!(self, Self::Normalize | Self::IsNan | Self::IsFinite | Self::Sign | Self::Compare)
    }

    /// Whether it is an error-free transform that the claim holds to `integer`'s contract.
    fn is_as_in_integer(self, claim: &Claim) -> bool {
        claim.contract == Some(PairContract::Integer)
            && !self.takes_special_values()
            && !matches!(self, Self::SplitPair | Self::Barrier)
    }

    /// Its arguments in one of [`inputs`], brought within its contract.
    pub fn arguments(self, input: [f32; 4], claim: &Claim) -> Vec<f32> {
        let finite = |word: f32| if word.is_finite() { word } else { 1.0 };
        let [a, b, ..] = if self.is_as_in_integer(claim) { input } else { input.map(finite) };
        match self {
            Self::TwoSum | Self::TwoSub | Self::TwoProd => vec![a, b],
            Self::QuickTwoSum => by_magnitude(a, b).to_vec(),
            Self::TwoSqr | Self::Split | Self::Barrier => vec![a],
            Self::SplitPair => exact_sum(a, b).map(finite).to_vec(),
            Self::Normalize | Self::IsNan | Self::IsFinite | Self::Sign => input[..2].to_vec(),
            Self::Compare => input.to_vec(),
        }
    }

    /// Whether `got` meets the contract for an input, or `None` where the claim promises nothing.
    pub fn holds(self, input: [f32; 4], got: &[u32], claim: &Claim) -> Option<bool> {
        let arguments = self.arguments(input, claim);
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| arguments.get(index).copied().unwrap_or(0.0));
        let pair = [got[0], got[got.len() - 1]].map(f32::from_bits);
        let is_integer = self.is_as_in_integer(claim);
        if is_integer && !(a.is_finite() && b.is_finite()) {
            return Some(pair[0].is_nan());
        }
        let (sum, other_sum) = (exact_sum(a, b), exact_sum(c, d));
        let is_claimed = if self.takes_special_values() {
            let mut words = arguments.iter().chain(&sum).chain(&other_sum);
            claim.subnormals == Subnormals::Kept || !words.any(|word| word.is_subnormal())
        } else {
            arguments.iter().all(|word| is_in_range((*word).into(), claim))
        };
        let is = |due: [f32; 2]| {
            let is_due = is_in_range(due[0].into(), claim) || (is_integer && due[0].is_infinite());
            is_due.then_some(pair == due)
        };
        let is_order = |left: [f32; 2], right: [f32; 2]| {
            got[0].cast_signed() == left.partial_cmp(&right).map_or(0, |order| order as i32)
        };
        let lost = f64::from(pair[0]) - f64::from(a) + (f64::from(pair[1]) - f64::from(b));
        let holds = match self {
            Self::TwoSum if is_integer => is(sum)? && got[0] == sum[0].to_bits(),
            Self::TwoSum | Self::QuickTwoSum => is(sum)?,
            Self::TwoSub => is(exact_sum(a, -b))?,
            Self::TwoProd => is(exact_product(a, b, is_integer)?)?,
            Self::TwoSqr => is(exact_product(a, a, is_integer)?)?,
            Self::Split => lost == 0.0 && pair.into_iter().all(is_half),
            Self::SplitPair => {
                is_half(pair[0]) && lost.abs() <= f64::from(a).abs() * power_of_two(-34)
            }
            Self::Barrier => pair[0] == a,
            Self::Normalize if sum[0].is_nan() => pair[0].is_nan(),
            Self::Normalize if sum[0] == 0.0 => got == [0, 0],
            Self::Normalize => pair == sum,
            Self::IsNan => got[0] == u32::from(sum[0].is_nan()),
            Self::IsFinite => got[0] == u32::from(sum[0].is_finite()),
            Self::Sign => is_order(sum, [0.0; 2]),
            Self::Compare => is_order(sum, other_sum),
        };
        is_claimed.then_some(holds)
    }
}

/// Two pairs of any words for each case: special ones, then random ones at every exponent.
pub fn inputs() -> Result<Vec<[f32; 4]>> {
    let sweeps = [
        sweep(300, 31, Distribution::Edges, [-18, 18]),
        sweep(300, 32, Distribution::Cancelling, [-18, 18]),
        sweep(300, 33, Distribution::Edges, [-126, 126]),
        sweep(300, 34, Distribution::Cancelling, [-126, 126]),
        sweep(300, 35, Distribution::Edges, [-126, -100]),
    ];
    let random = Operands::new(&["a", "b"], &sweeps, Format::DoubleSingle)?;
    let random = random.lanes().map(|lane| [lane[0], lane[2]].map(f32::from_bits));
    let words = || SPECIAL_WORDS.into_iter().flat_map(|word| [word, -word]);
    let special = words().flat_map(|a| words().map(move |b| [a, b]));
    let pairs: Vec<[f32; 2]> = special.chain(random).collect();
    let with_rival = |(index, &[a, b]): (usize, &[f32; 2])| {
        let rivals = [
            [b, a],
            exact_sum(a, b),
            [a, b.next_up()],
            [a, b.next_down()],
            [a.next_up(), -b],
            [-a, -b],
            pairs[index / 3],
        ];
        let [c, d] = rivals[index % rivals.len()];
        // Hosts differ in the NaN that they make, and inputs must be the same on all.
        let nan = f32::from_bits(NANS[index % NANS.len()]);
        [a, b, c, d].map(|word| if word.is_nan() { nan } else { word })
    };
    Ok(pairs.iter().enumerate().map(with_rival).collect())
}

fn is_in_range(value: f64, claim: &Claim) -> bool {
    let (least, greatest) = match claim.subnormals {
        _ if !claim.covers_every_exponent() => ORDINARY,
        Subnormals::Kept => (0.0, f64::MAX),
        Subnormals::MayFlush => (LEAST_UNFLUSHED, f64::MAX),
    };
    let stated = claim.range.unwrap_or(ORDINARY);
    value == 0.0 || (least.max(stated.0)..=greatest.min(stated.1)).contains(&value.abs())
}

fn by_magnitude(a: f32, b: f32) -> [f32; 2] {
    if a.abs() < b.abs() { [b, a] } else { [a, b] }
}

/// The rounded sum and its error, which is zero for a sum that is not finite.
fn exact_sum(a: f32, b: f32) -> [f32; 2] {
    let [larger, smaller] = by_magnitude(a, b);
    if (a + b).is_finite() { normalise(larger, smaller) } else { [a + b, 0.0] }
}

/// The rounded product and its error, which is zero for an overflow. There are none if the error
/// may underflow, or an operand is a subnormal that the library does not take.
fn exact_product(a: f32, b: f32, takes_subnormals: bool) -> Option<[f32; 2]> {
    let product = f64::from(a) * f64::from(b);
    let is_taken = takes_subnormals || (a.is_normal() && b.is_normal());
    let error = if (a * b).is_finite() { (product - f64::from(a * b)) as f32 } else { 0.0 };
    ((is_taken && product.abs() >= LEAST_EXACT_PRODUCT) || product == 0.0).then_some([a * b, error])
}

/// Whether a word has at most 12 significant bits.
fn is_half(word: f32) -> bool {
    f64::from(word).to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 12
}

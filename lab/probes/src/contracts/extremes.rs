//! The five basic operations where a tolerance does not say everything: on subnormals, zeros,
//! infinities and NaN, at overflow, and where the result is exact.

use super::hard_pairs::{self, Pair};
use super::operations::Operations;
use crate::ball::two_sum;
use crate::number::power_of_two;
use crate::{Cases, Claim, Demand, Expr, Format, Method, Op, PairContract, Result, Subnormals};

/// From here up, a number rounds to an infinite `f32`.
const OVERFLOW: f64 = power_of_two(128) - power_of_two(103);
/// The relative error of a product with a subnormal factor, in float arithmetic.
const SUBNORMAL_FACTOR_ERROR: f64 = power_of_two(-22);
/// Covers the roundings of an error that is computed in doubles.
const SLACK: f64 = 1.0 + power_of_two(-30);

/// Operands, and the exact result of each operation on them.
pub struct Extremes {
    operands: Vec<[Pair; 2]>,
    cases: Vec<Cases>,
    /// The same for the leading operands, which have no subnormal high word.
    normal_cases: Vec<Cases>,
}

/// One operation on one case's operands, and what came back.
struct Attempt {
    op: Op,
    operands: [Pair; 2],
    /// The double nearest to the exact result and what it leaves out, or what IEEE 754 gives where
    /// there is none.
    due: [f64; 2],
    got: Pair,
}

impl Extremes {
    /// `count` cases, which is also their seed.
    pub fn new(count: usize) -> Result<Self> {
        let mut operands = hard_pairs::cases(count)?;
        operands.sort_by_key(has_subnormal_high);
        let normal = operands.partition_point(|case| !has_subnormal_high(case));
        let solve = |op: Op, operands: &[[Pair; 2]]| {
            let expr = Expr::parse(&Operations::expression(op))?;
            let words = operands.iter().flat_map(|case| case[..op.arity()].as_flattened());
            let words = words.map(|word| word.to_bits()).collect();
            Ok(Cases::new(&expr, &[Demand::Rescaled], Format::DoubleSingle, words, Method::Fast))
        };
        let each =
            |operands| Op::BASIC.iter().map(|op| solve(*op, operands)).collect::<Result<_>>();
        Ok(Self { cases: each(&operands)?, normal_cases: each(&operands[..normal])?, operands })
    }

    /// Each case's words: two for each of two operands.
    pub fn lanes(&self) -> impl Iterator<Item = [u32; 4]> {
        self.operands.iter().map(|&[[a, b], [c, d]]| [a, b, c, d].map(f32::to_bits))
    }

    /// Every case of one of [`Op::BASIC`].
    pub fn cases(&self, op: Op) -> &Cases {
        &self.cases[op as usize]
    }

    /// The leading cases, in which an operation must keep the bits that it claims. A subnormal
    /// operand may be flushed, and only `integer`'s contract keeps them all in a product with one.
    pub fn accurate_cases(&self, op: Op, claim: &Claim) -> &Cases {
        let takes_subnormals = claim.subnormals == Subnormals::Kept
            && (op != Op::Mul || claim.contract == Some(PairContract::Integer));
        if takes_subnormals { self.cases(op) } else { &self.normal_cases[op as usize] }
    }

    /// The rule of the claim that a case's result breaks, if any.
    pub fn broken_rule(
        &self,
        op: Op,
        case: usize,
        got: [u32; 2],
        claim: &Claim,
    ) -> Option<&'static str> {
        let [a, b] = self.operands[case];
        let operands = if op == Op::Sqrt { [a, a] } else { [a, b] };
        let has_subnormal = operands.as_flattened().iter().any(|word| word.is_subnormal());
        if has_subnormal && claim.subnormals == Subnormals::MayFlush {
            return None;
        }
        let cases = self.cases(op);
        let [x, y] = operands.map(value);
        let due = match op {
            _ if !(x.is_finite() && y.is_finite()) => [f64::NAN; 2],
            Op::Div if y == 0.0 => [x / y, 0.0],
            _ => [cases.expected(case), cases.tails[case]],
        };
        let attempt = Attempt { op, operands, due, got: got.map(f32::from_bits) };
        let rules = attempt.common_rules(claim).into_iter();
        let own = claim.contract.map(|contract| attempt.contract_rules(contract, claim));
        rules.chain(own.into_iter().flatten()).find_map(|(broken, rule)| broken.then_some(rule))
    }
}

impl Attempt {
    /// Whether each rule that follows from a claim of every exponent is broken, and its words.
    fn common_rules(&self, claim: &Claim) -> [(bool, &'static str); 2] {
        let ([due, _], got) = (self.due, value(self.got));
        let (least, greatest) = claim.range.unwrap_or_default();
        let magnitudes = [value(self.operands[0]), value(self.operands[1]), due].map(f64::abs);
        let is_in_range = magnitudes.iter().all(|size| (least..=greatest).contains(size));
        let relative = claim.relative_error(Op::Mul).max(SUBNORMAL_FACTOR_ERROR);
        [
            (got.is_infinite() && due * got < 0.0, "an infinity has the sign of the result"),
            (
                is_in_range
                    && self.has_subnormal_factor()
                    && !self.is_within(relative, power_of_two(-146)),
                "a product with a subnormal factor keeps the precision of an f32",
            ),
        ]
    }

    /// The same for the rules of a contract.
    fn contract_rules(&self, contract: PairContract, claim: &Claim) -> Vec<(bool, &'static str)> {
        let Self { op, operands: [a, b], due: [due, _], got: [high, low] } = *self;
        let (is_integer, is_reference) =
            (contract == PairContract::Integer, claim.subnormals == Subnormals::Kept);
        let relative = claim.relative_error(op);
        let (margin, underflow) = match contract {
            PairContract::Integer => (2.0 * relative, power_of_two(-149)),
            PairContract::Fenced => (power_of_two(-20), power_of_two(-147)),
        };
        let got = value(self.got);
        if due.abs() >= OVERFLOW * (1.0 + margin) || due.is_nan() {
            let is_infinity = high == due as f32 && low == 0.0;
            return match contract {
                // WGSL lets a float operation give anything in place of an infinity or a NaN.
                PairContract::Fenced if !is_reference => Vec::new(),
                PairContract::Fenced if due.is_finite() => {
                    vec![(got.is_finite(), "an overflow is NaN or infinite")]
                }
                PairContract::Integer if !due.is_nan() => {
                    vec![(!is_infinity, "the result is an infinity and a zero low word")]
                }
                _ => vec![(!got.is_nan(), "the result is NaN")],
            };
        }
        let largest = if is_integer { OVERFLOW } else { f32::MAX.into() };
        if due.abs() > largest * (1.0 - margin) {
            return Vec::new();
        }
        // `fenced` adds a correction of an ulp or two to the device's quotient, and a device may
        // flush that. Its contract then allows for underflow.
        let may_lose_correction = !is_integer && !is_reference && due.abs() < power_of_two(-100);
        let is_sum = matches!(op, Op::Add | Op::Sub);
        let is_plain_sum = is_sum && a[1] == 0.0 && b[1] == 0.0;
        let zero_sign = a[0].is_sign_negative() != (op != Op::Sqrt && b[0].is_sign_negative());
        let is_accurate = is_reference && (is_integer || !self.has_subnormal_factor());
        vec![
            (
                is_accurate && !self.is_within(relative, underflow),
                "underflow adds no more error than the contract states",
            ),
            (high + low != high, "the high word is the nearest f32 to the pair"),
            (
                is_sum && due == 0.0 && a[0] != 0.0 && high.to_bits() != 0,
                "an exact cancellation gives +0",
            ),
            (
                is_integer && !is_sum && high == 0.0 && high.is_sign_negative() != zero_sign,
                "a zero keeps its sign",
            ),
            (
                !is_integer && is_reference && is_plain_sum && !self.is_within(0.0, 0.0),
                "a sum of two plain f32 is exact",
            ),
            (
                self.fits_one_word() && !may_lose_correction && self.got != [due as f32, 0.0],
                "a result that fits in one f32 is exact",
            ),
        ]
    }

    fn has_subnormal_factor(&self) -> bool {
        self.op == Op::Mul && has_subnormal_high(&self.operands)
    }

    fn is_within(&self, relative: f64, absolute: f64) -> bool {
        let ([high, low], [due, tail]) = (self.got.map(f64::from), self.due);
        let (sum, rest) = two_sum(high, low);
        ((sum - due) + (rest - tail)).abs() <= (relative * due.abs() + absolute) * SLACK
    }

    /// Whether it is a root, or a quotient by a plain `f32`, whose result is a normal `f32`.
    fn fits_one_word(&self) -> bool {
        let ([a, b], word) = (self.operands, self.due[0] as f32);
        let factor = match self.op {
            Op::Sqrt => word,
            Op::Div if b[1] == 0.0 => b[0],
            _ => return false,
        };
        let product = f64::from(word) * f64::from(factor);
        word.is_normal() && two_sum(a[0].into(), a[1].into()) == (product, 0.0)
    }
}

fn value(pair: Pair) -> f64 {
    Format::DoubleSingle.decode(pair.map(f32::to_bits))
}

fn has_subnormal_high(operands: &[Pair; 2]) -> bool {
    operands.iter().any(|pair| pair[0].is_subnormal())
}

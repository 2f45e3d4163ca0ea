//! Draws a sweep's inputs.

use crate::error::limit;
use crate::format::normalise;
use crate::random::Random;
use crate::value::Value;
use crate::{Distribution, Expr, Input, Op, Result, Sweep};

const SIGN: u32 = 1 << 31;
const FRACTION_BITS: u32 = 23;
const FRACTION: u32 = (1 << FRACTION_BITS) - 1;

pub(crate) fn check(sweep: &Sweep, expr: &Expr) -> Result<()> {
    let [least, greatest] = sweep.exponents;
    limit("the least exponent", least, [-126, 126])?;
    limit("the greatest exponent", greatest, [least, 126])?;
    sweep.positive.iter().try_for_each(|name| expr.slot(name).map(drop))
}

/// Pushes a value for each slot, case after case.
pub(crate) fn generate(sweep: &Sweep, expr: &Expr, promoted: &[bool], mut push: impl FnMut(Value)) {
    let mut generator = Generator { sweep, random: Random::new(sweep.seed) };
    let positive: Vec<bool> = (expr.inputs().iter())
        .map(|input| sweep.positive.iter().any(|name| input.name() == Some(name)))
        .collect();
    // A sum cancels between opposite signs, and a difference between like ones.
    let adds = expr.ops().contains(&Op::Add);
    let signs = if adds { [-1.0, -1.0, -1.0, 1.0] } else { [1.0, 1.0, 1.0, -1.0] };

    for _ in 0..sweep.count {
        let mut previous = None;
        for (slot, input) in expr.inputs().iter().enumerate() {
            if let Input::Number(number) = input {
                push(Value::Number(*number));
                continue;
            }
            let ([high, low], sign) = match previous {
                Some(pair) if generator.cancels() => {
                    (generator.near(pair), generator.random.pick(&signs))
                }
                _ => (generator.fresh(), generator.random.pick(&[1.0, -1.0])),
            };
            let sign = if positive[slot] { high.signum() } else { sign };
            let pair = if promoted[slot] {
                [sign * high, 0.0]
            } else {
                normalise(sign * high, sign * low)
            };
            previous = Some(pair);
            push(Value::Pair(pair));
        }
    }
}

/// Its methods are inlined so that the random state stays in registers.
struct Generator<'a> {
    sweep: &'a Sweep,
    random: Random,
}

impl Generator<'_> {
    #[inline(always)]
    fn cancels(&mut self) -> bool {
        self.sweep.distribution == Distribution::Cancelling && self.random.below(4) != 0
    }

    /// A positive pair.
    #[inline(always)]
    fn fresh(&mut self) -> [f32; 2] {
        let [least, greatest] = self.sweep.exponents;
        let exponent = (least + 127) as u32 + self.random.below((greatest - least + 1) as u32);
        let high = f32::from_bits(exponent << FRACTION_BITS | self.fraction());
        [high, self.low_word(high)]
    }

    /// A pair that shares anything from a few to all of its leading bits with another.
    #[inline(always)]
    fn near(&mut self, [high, low]: [f32; 2]) -> [f32; 2] {
        let noise = self.random.word() & FRACTION >> self.random.below(FRACTION_BITS + 1);
        let bits = high.to_bits();
        let high = match self.random.below(4) {
            0 if low != 0.0 => return [high, f32::from_bits(low.to_bits() ^ noise)],
            1 => high,
            // Adding to the bits steps across a power of two as well.
            2 => f32::from_bits(bits.wrapping_add_signed(self.random.pick(&[-2, -1, 1, 2]))),
            _ => f32::from_bits(bits ^ noise),
        };
        [high, self.low_word(high)]
    }

    /// A word of at most half an ulp of `high`.
    #[inline(always)]
    fn low_word(&mut self, high: f32) -> f32 {
        let half_ulp = f32::from_bits(high.to_bits() & !SIGN & !FRACTION) * (f32::EPSILON / 2.0);
        let gap = match self.sweep.distribution {
            Distribution::Uniform => self.random.word().leading_zeros(),
            _ => self.random.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 5, 8, 12, 23]),
        };
        let mut share = f32::from_bits((126 - gap) << FRACTION_BITS | self.fraction());
        if self.sweep.distribution != Distribution::Uniform {
            share = [0.0, 1.0, share][self.random.below(24).min(2) as usize];
        }
        half_ulp * share * self.random.pick(&[1.0, -1.0])
    }

    #[inline(always)]
    fn fraction(&mut self) -> u32 {
        let any = self.random.word() & FRACTION;
        if self.sweep.distribution == Distribution::Uniform {
            return any;
        }
        let place = self.random.below(FRACTION_BITS);
        let hard = [
            0,
            FRACTION,
            1 << place,
            FRACTION ^ 1 << place,
            // Relative errors peak just above a power of two.
            any >> place,
            FRACTION ^ any >> place,
            // A tie when the significand is split into halves.
            any & !0xfff | 0x800,
            // The square root of two, where products change exponent.
            0x35_04f3 ^ any & 0xf,
        ];
        let hard = self.random.pick(&hard);
        self.random.pick(&[any, hard])
    }
}

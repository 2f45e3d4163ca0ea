//! What the rules that bound an operation's error are written in.
//!
//! Each rule bounds a step's error over all operands within their own bounds, not only to first
//! order. NaN stands for "no bound exists", and every rule passes it on.

use crate::number::power_of_two;
use crate::{Format, Subnormals};

/// Covers the roundings of a rule itself, and of the exact values that it reads as doubles.
pub(crate) const SLACK: f64 = 1.0 + power_of_two(-48);

/// The absolute errors that underflow adds to the relative ones.
#[derive(Clone, Copy)]
pub(crate) struct Underflow {
    /// Lost from a sum, which is exact unless words flush.
    pub(crate) flush: f64,
    /// Lost from an operand as it is split, likewise.
    pub(crate) split: f64,
    /// Lost from a product or quotient.
    pub(crate) product: f64,
    /// Lost from the remainder that corrects a quotient or root.
    pub(crate) remainder: f64,
    /// Below this magnitude the format cannot have its full precision.
    pub(crate) taper: f64,
}

impl Underflow {
    pub(crate) fn new(format: Format, subnormals: Subnormals) -> Self {
        let normal = format.smallest_normal();
        match (format, subnormals) {
            // At most 16 products in an operation, each off by half the smallest subnormal.
            (Format::DoubleSingle, Subnormals::Kept) => {
                let lost = 16.0 * power_of_two(-150);
                let taper = power_of_two(-149 + 48);
                Self { flush: 0.0, split: 0.0, product: lost, remainder: lost, taper }
            }
            // At most 32 words in an operation, each flushed from just under the smallest normal.
            (Format::DoubleSingle, Subnormals::MayFlush) => {
                let lost = 32.0 * normal;
                Self {
                    flush: lost,
                    split: lost,
                    product: lost,
                    remainder: lost,
                    taper: normal * power_of_two(48),
                }
            }
            (Format::Binary64, Subnormals::Kept) => Self {
                flush: 0.0,
                split: 0.0,
                product: power_of_two(-1074),
                remainder: 0.0,
                taper: normal,
            },
            (Format::Binary64, Subnormals::MayFlush) => Self {
                flush: normal,
                split: normal,
                product: normal,
                remainder: 0.0,
                taper: normal * power_of_two(53),
            },
        }
    }
}

/// The magnitude of an exact value, and a bound on how far the computed one is from it.
#[derive(Clone, Copy)]
pub(crate) struct Bounded {
    pub(crate) size: f64,
    pub(crate) error: f64,
}

impl Bounded {
    pub(crate) fn most(self) -> f64 {
        self.size + self.error
    }

    pub(crate) fn least(self) -> f64 {
        self.size * (2.0 - SLACK) - self.error
    }

    /// With an absolute loss added. An exact zero has nothing to lose.
    pub(crate) fn losing(self, loss: f64) -> Self {
        Self { error: self.error + if self.most() == 0.0 { 0.0 } else { loss }, ..self }
    }
}

/// What a rule knows of one step in one case, besides its operands.
#[derive(Clone, Copy)]
pub(crate) struct Rounding {
    /// The magnitude of the exact result.
    pub(crate) result: f64,
    /// The claimed bound on the operation's relative error.
    pub(crate) relative: f64,
    /// The error that a function's claim allows besides.
    absolute: f64,
    pub(crate) underflow: Underflow,
    /// How far the exact operands are from a jump, if the operation has any.
    margin: f64,
}

impl Rounding {
    /// The operation rounds the result of its computed operands, not of the exact ones.
    #[inline(always)]
    pub(crate) fn rounded(self, inherited: f64) -> f64 {
        inherited + self.relative * (self.result + inherited)
    }

    /// The same for an elementary function, whose result may underflow as a product's does.
    #[inline(always)]
    pub(crate) fn approximated(self, inherited: f64) -> f64 {
        self.rounded(inherited) + self.absolute + self.underflow.product
    }

    /// The error of a sum or difference whose claim is relative to its operands.
    #[inline(always)]
    pub(crate) fn summed_against_operands(self, a: Bounded, b: Bounded) -> f64 {
        a.error + b.error + self.relative * (a.most() + b.most()) + self.underflow.flush
    }

    /// Whether operands with this error are certainly on the exact ones' side of every jump.
    #[inline(always)]
    pub(crate) fn clears_jump(self, error: f64) -> bool {
        error == 0.0 || error * SLACK < self.margin
    }

    /// The error of a choice between two operands. A device that reads two subnormals as zero may
    /// return either, as WGSL's own `min` may.
    #[inline(always)]
    pub(crate) fn either(self, a: Bounded, b: Bounded) -> f64 {
        let both = a.error + b.error;
        if self.underflow.flush > 0.0 { both } else { only_if(both >= 0.0, a.error.max(b.error)) }
    }
}

/// One step over a block of cases.
pub(crate) struct Lanes<'a> {
    pub(crate) values: [&'a [f64]; 3],
    pub(crate) errors: [&'a [f64]; 3],
    pub(crate) results: &'a [f64],
    /// Meaningful only for a step that jumps.
    pub(crate) margins: &'a [f64],
    pub(crate) relative: f64,
    pub(crate) absolute: f64,
    pub(crate) underflow: Underflow,
    pub(crate) largest: f64,
    pub(crate) bounds: &'a mut [f64],
}

impl Lanes<'_> {
    /// Sets each lane's bound by a rule.
    #[inline(always)]
    pub(crate) fn each(self, rule: impl Fn([Bounded; 3], Rounding) -> f64) {
        let (count, underflow) = (self.bounds.len(), self.underflow);
        let (relative, absolute) = (self.relative, self.absolute);
        // Equal lengths that the compiler can see leave the loop free of bounds checks.
        let ([a, b, t], [a_error, b_error, t_error]) = (self.values, self.errors);
        let values = [&a[..count], &b[..count], &t[..count]];
        let errors = [&a_error[..count], &b_error[..count], &t_error[..count]];
        let (results, margins) = (&self.results[..count], &self.margins[..count]);
        for lane in 0..count {
            let operand =
                |at: usize| Bounded { size: values[at][lane].abs(), error: errors[at][lane] };
            let result = results[lane].abs();
            let rounding =
                Rounding { result, relative, absolute, underflow, margin: margins[lane] };
            let error = rule([operand(0), operand(1), operand(2)], rounding) * SLACK;
            self.bounds[lane] = only_if(result + error <= self.largest, error);
        }
    }
}

pub(crate) fn only_if(sound: bool, bound: f64) -> f64 {
    if sound { bound } else { f64::NAN }
}

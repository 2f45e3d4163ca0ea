//! Running error analysis: from each operation's bound to a bound on the whole expression.
//!
//! Each rule bounds a step's error over all operands within their own bounds, not only to first
//! order. NaN stands for "no bound exists", and every rule passes it on.

use std::ops::Range;

use crate::block::{BLOCK, Values};
use crate::cases::flushable;
use crate::number::power_of_two;
use crate::{Cases, Claim, Demand, Format, Op, Subnormals};

/// Covers the roundings of a rule itself, and of the exact values that it reads as doubles.
const SLACK: f64 = 1.0 + power_of_two(-48);

/// The absolute errors that underflow adds to the relative ones.
#[derive(Clone, Copy)]
pub(crate) struct Underflow {
    /// Lost from a sum, which is exact unless words flush.
    flush: f64,
    /// Lost from an operand as it is split, likewise.
    split: f64,
    /// Lost from a product or quotient.
    pub(crate) product: f64,
    /// Lost from the remainder that corrects a quotient or root.
    remainder: f64,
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
struct Bounded {
    size: f64,
    error: f64,
}

impl Bounded {
    fn most(self) -> f64 {
        self.size + self.error
    }

    fn least(self) -> f64 {
        self.size * (2.0 - SLACK) - self.error
    }

    /// With an absolute loss added. An exact zero has nothing to lose.
    fn losing(self, loss: f64) -> Self {
        Self { error: self.error + if self.most() == 0.0 { 0.0 } else { loss }, ..self }
    }
}

/// Computes tolerances under one claim, a block of cases at a time.
pub(crate) struct Tolerances<'a> {
    cases: &'a Cases,
    underflow: Underflow,
    inputs_flush: bool,
    /// Whether any rule's bound depends on how large an input is.
    reads_inputs: bool,
    values: Values<'a>,
    /// Each step's relative bound.
    relative: Vec<f64>,
    /// Each input's and step's absolute bound, over the current block.
    errors: Vec<[f64; BLOCK]>,
}

impl<'a> Tolerances<'a> {
    pub(crate) fn new(cases: &'a Cases, claim: &Claim) -> Self {
        let mut underflow = Underflow::new(cases.format, claim.subnormals);
        if cases.demands.contains(&Demand::Rescaled) {
            underflow = Underflow { split: 0.0, remainder: 0.0, ..underflow };
        }
        let inputs_flush = cases.has_subnormals && claim.subnormals == Subnormals::MayFlush;
        let reads_inputs = cases.expr.steps().iter().any(|step| match step.op {
            // A factor only multiplies the other's error, and one product may have none to inherit.
            Op::Mul => underflow.split > 0.0 || inputs_flush || cases.expr.steps().len() > 1,
            op => matches!(op, Op::Div | Op::Sqrt | Op::Mix),
        });
        Self {
            cases,
            underflow,
            inputs_flush,
            reads_inputs,
            values: Values::new(cases),
            relative: cases.expr.steps().iter().map(|step| claim.relative_error(step.op)).collect(),
            errors: vec![[0.0; BLOCK]; cases.expr.nodes()],
        }
    }

    /// The tolerance of each of at most [`BLOCK`] cases, or NaN where there is none.
    #[inline(always)]
    pub(crate) fn of(&mut self, block: Range<usize>) -> &[f64] {
        let Cases { expr, format, margins, .. } = self.cases;
        if self.reads_inputs {
            self.values.read_inputs(&block);
        }
        if self.inputs_flush {
            for (slot, errors) in self.errors[..expr.inputs().len()].iter_mut().enumerate() {
                self.cases.each_input(slot, &block, |lane, terms| {
                    errors[lane] = flushable(terms, format.smallest_normal());
                });
            }
        }
        let mut margins = margins.iter();
        for (index, step) in expr.steps().iter().enumerate() {
            let node = expr.inputs().len() + index;
            let (earlier, later) = self.errors.split_at_mut(node);
            let operands = expr.operand_nodes(step);
            let margins = if step.op.jumps() { margins.next() } else { None };
            let results = self.values.of(node, &block);
            let lanes = Lanes {
                values: operands.map(|operand| self.values.of(operand, &block)),
                errors: operands.map(|operand| &earlier[operand][..block.len()]),
                results,
                margins: margins.map_or(results, |margins| &margins[block.clone()]),
                largest: format.largest(),
                bounds: &mut later[0][..block.len()],
            };
            bound(step.op, self.relative[index], self.underflow, lanes);
        }
        &self.errors[expr.nodes() - 1][..block.len()]
    }
}

/// One step over a block of cases.
struct Lanes<'a> {
    values: [&'a [f64]; 3],
    errors: [&'a [f64]; 3],
    results: &'a [f64],
    /// Meaningful only for a step that jumps.
    margins: &'a [f64],
    largest: f64,
    bounds: &'a mut [f64],
}

impl Lanes<'_> {
    /// Applies a rule to each lane's operands, result magnitude and margin.
    #[inline(always)]
    fn each(self, rule: impl Fn([Bounded; 3], f64, f64) -> f64) {
        let count = self.bounds.len();
        // Equal lengths that the compiler can see leave the loop free of bounds checks.
        let ([a, b, t], [a_error, b_error, t_error]) = (self.values, self.errors);
        let values = [&a[..count], &b[..count], &t[..count]];
        let errors = [&a_error[..count], &b_error[..count], &t_error[..count]];
        let (results, margins) = (&self.results[..count], &self.margins[..count]);
        for lane in 0..count {
            let operand =
                |at: usize| Bounded { size: values[at][lane].abs(), error: errors[at][lane] };
            let result = results[lane].abs();
            let error = rule([operand(0), operand(1), operand(2)], result, margins[lane]) * SLACK;
            self.bounds[lane] = only_if(result + error <= self.largest, error);
        }
    }
}

fn only_if(sound: bool, bound: f64) -> f64 {
    if sound { bound } else { f64::NAN }
}

#[inline(always)]
fn bound(op: Op, relative: f64, underflow: Underflow, lanes: Lanes<'_>) {
    let Underflow { flush, split, product, remainder, .. } = underflow;
    // The operation rounds the result of its computed operands, not of the exact ones.
    let rounded = |result: f64, inherited: f64| inherited + relative * (result + inherited);
    let clear = |error: f64, margin: f64| error == 0.0 || error * SLACK < margin;
    match op {
        Op::Add | Op::Sub => {
            lanes.each(|[a, b, _], result, _| rounded(result, a.error + b.error) + flush)
        }
        Op::Mul => lanes.each(|[a, b, _], result, _| {
            let (a, b) = (a.losing(split), b.losing(split));
            rounded(result, a.error * b.most() + b.error * a.size) + product
        }),
        Op::Div => lanes.each(|[a, b, _], result, _| {
            let (a, b) = (a.losing(remainder), b.losing(split));
            let inherited = (a.error + result * b.error) / b.least();
            only_if(b.least() > 0.0, rounded(result, inherited) + product)
        }),
        Op::Sqrt => lanes.each(|[a, ..], result, _| {
            // |√x − √a| = |x − a| / (√x + √a), and √x is at least x / √a for x up to a.
            let a = a.losing(remainder);
            let inherited = a.error * (result / (a.least() + a.size));
            if a.most() == 0.0 { 0.0 } else { only_if(a.least() > 0.0, rounded(result, inherited)) }
        }),
        Op::Neg | Op::Abs => lanes.each(|[a, ..], _, _| a.error),
        // A device that reads two subnormals as zero may return either, as WGSL's own `min` may.
        Op::Min | Op::Max if flush > 0.0 => lanes.each(|[a, b, _], _, _| a.error + b.error),
        Op::Min | Op::Max => {
            lanes.each(|[a, b, _], _, _| only_if(a.error + b.error >= 0.0, a.error.max(b.error)))
        }
        Op::Floor => lanes.each(|[a, ..], _, margin| only_if(clear(a.error, margin), 0.0)),
        Op::Fract => lanes.each(|[a, ..], result, margin| {
            let bound = rounded(result, a.error) + flush;
            only_if(clear(a.error, margin), bound)
        }),
        // Three roundings of each term cover both a + (b − a)t and a(1 − t) + bt.
        Op::Mix => lanes.each(|operands, _, _| {
            let [a, b, t] = operands.map(|operand| operand.losing(split));
            let inherited = a.error + (a.error + b.error) * t.most() + (a.size + b.size) * t.error;
            let terms = a.most() + (a.most() + b.most()) * t.most();
            let thrice = relative * (3.0 + relative * (3.0 + relative));
            inherited + thrice * terms + 2.0 * product + flush
        }),
        Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Eq | Op::Ne => {
            lanes.each(|[a, b, _], _, margin| only_if(clear(a.error + b.error, margin), 0.0));
        }
    }
}

//! Running error analysis: from each operation's bound to a bound on the whole expression.

use std::ops::Range;

use crate::block::{BLOCK, Values};
use crate::bounds::{Lanes, Underflow};
use crate::cases::flushable;
use crate::{Cases, Claim, Demand, Op, Subnormals};

/// Computes tolerances under one claim, a block of cases at a time.
pub(crate) struct Tolerances<'a> {
    cases: &'a Cases,
    claim: &'a Claim,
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
    pub(crate) fn new(cases: &'a Cases, claim: &'a Claim) -> Self {
        let mut underflow = Underflow::new(cases.format, claim.subnormals);
        if cases.demands.contains(&Demand::Rescaled) {
            underflow = Underflow { split: 0.0, remainder: 0.0, ..underflow };
        }
        let inputs_flush = cases.has_subnormals && claim.subnormals == Subnormals::MayFlush;
        let reads_inputs = cases.expr.steps().iter().any(|step| match step.op {
            // A factor only multiplies the other's error, and one product may have none to inherit.
            Op::Mul => underflow.split > 0.0 || inputs_flush || cases.expr.steps().len() > 1,
            op => op.bound_reads_sizes() || claim.is_relative_to_operands(op),
        });
        Self {
            cases,
            claim,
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
            let margins = step.op.jump().and_then(|_| margins.next());
            let results = self.values.of(node, &block);
            let lanes = Lanes {
                values: operands.map(|operand| self.values.of(operand, &block)),
                errors: operands.map(|operand| &earlier[operand][..block.len()]),
                results,
                margins: margins.map_or(results, |margins| &margins[block.clone()]),
                relative: self.relative[index],
                absolute: self.claim.absolute_error(step.op),
                underflow: self.underflow,
                largest: format.largest(),
                bounds: &mut later[0][..block.len()],
            };
            if self.claim.is_relative_to_operands(step.op) {
                lanes.each(|[a, b, _], rounding| rounding.summed_against_operands(a, b));
            } else {
                step.op.bound(lanes);
            }
            if let Some(&domain) = self.claim.domain.get(&step.op) {
                for (lane, case) in block.clone().enumerate() {
                    if !self.cases.is_step_in(domain, step, case, |node| earlier[node][lane]) {
                        later[0][lane] = f64::NAN;
                    }
                }
            }
        }
        &self.errors[expr.nodes() - 1][..block.len()]
    }
}

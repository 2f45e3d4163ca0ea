//! One set of inputs, and how wrong a rewritten program is on it.

use std::collections::BTreeMap;

use fp64_lab_evaluator::ir::{Type, Value};
use rustc_hash::FxHashMap;

use crate::Bound;
use crate::graph::number;
use crate::inputs::{Inputs, Lane};
use crate::trace::{Output, Port, Trace, Tracer};

const FLOAT_BITS: f64 = 24.0;
const PAIR_BITS: f64 = 48.0;

/// Inputs, and what the program gives for them as it is written.
pub struct Case {
    pub lane: Lane,
    /// Each input's bits, and an operation that reads it.
    pub read: BTreeMap<Port, (u64, Value)>,
    /// The same bits, for the many reruns, which need no order.
    given: FxHashMap<Port, u64>,
    pub strict: Trace,
    /// The sum of the magnitudes of the arguments' words, read as floats.
    operands: f64,
}

/// How results are compared.
#[derive(Clone, Copy)]
pub enum Measure {
    /// Each scalar by itself.
    Scalars,
    /// The sum of a high and a low word, whose relative error is claimed to be within this.
    Pair(Bound),
}

impl Case {
    /// Runs the program on the lane's inputs, except for those that are `chosen`.
    pub fn new(
        tracer: &Tracer,
        inputs: &Inputs,
        lane: Lane,
        chosen: impl Fn(Port, Value) -> Option<u64>,
    ) -> Self {
        let mut read = BTreeMap::new();
        let strict = tracer.run(|port, reader| {
            let bits = || chosen(port, reader).unwrap_or_else(|| inputs.draw(lane, port, reader));
            read.entry(port).or_insert_with(|| (bits(), reader)).0
        });
        let arguments = read.iter().filter(|(port, _)| inputs.is_argument(**port));
        let operands = arguments.map(|(_, &(bits, _))| number(Type::F32, bits).abs()).sum();
        let given = read.iter().map(|(&port, &(bits, _))| (port, bits)).collect();
        Self { lane, read, given, strict, operands }
    }

    /// Runs a rewriting of the program on the same inputs.
    pub fn rerun(&self, rewritten: &Tracer) -> Trace {
        rewritten.run_to_end(|port, _| self.given.get(&port).copied().unwrap_or(0))
    }
}

impl Measure {
    /// How many bits of the result are wrong. Overflow is outside the audit's assumptions.
    pub fn bits_lost(self, case: &Case, wrong: &Trace) -> f64 {
        let right = &case.strict;
        let is_sound = |trace: &Trace| {
            let is_float = |x: &&Output| x.ty.is_float() || matches!(self, Self::Pair(_));
            let ty = |x: &Output| if x.ty.is_float() { x.ty } else { Type::F32 };
            trace.finished == right.finished
                && trace
                    .outputs
                    .values()
                    .filter(is_float)
                    .all(|x| number(ty(x), x.bits).is_finite())
        };
        if !is_sound(right) || !is_sound(wrong) {
            return 0.0;
        }
        let Self::Pair(bound) = self else {
            let lost = |(port, right): (&Port, &Output)| match wrong.outputs.get(port) {
                Some(wrong) if wrong.bits == right.bits => 0.0,
                Some(wrong) if right.ty.is_float() => {
                    let [right, wrong] = [right, wrong].map(|x| number(x.ty, x.bits));
                    lost(right, wrong, right, FLOAT_BITS)
                }
                _ => FLOAT_BITS,
            };
            return right.outputs.iter().map(lost).fold(0.0, f64::max);
        };
        let [right, wrong] = [right, wrong].map(|trace| {
            let words = trace.outputs.iter().filter(|(port, _)| !matches!(port, Port::Opaque(..)));
            words.take(2).map(|(_, word)| number(Type::F32, word.bits)).sum()
        });
        let scale = if bound.is_relative_to_operands { case.operands } else { right };
        lost(right, wrong, scale, PAIR_BITS)
    }

    /// A loss past this is more than reordering accounts for.
    pub fn tolerated(self) -> f64 {
        match self {
            Self::Scalars => 8.0,
            // The strict result may be a whole bound away in the other direction.
            Self::Pair(bound) => (PAIR_BITS + libm::log2(2.0 * bound.error)).max(1.0),
        }
    }
}

fn lost(right: f64, wrong: f64, scale: f64, precision: f64) -> f64 {
    if right == wrong {
        return 0.0;
    }
    let relative = ((wrong - right) / scale).abs().min(1.0);
    (precision + libm::log2(relative)).max(1.0)
}

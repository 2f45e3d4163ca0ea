//! Tells which operation a function is by running it.

use std::collections::BTreeMap;

use anyhow::Result;
use fp64_lab_flavors::{Layout, can_be_argument};
use fp64_lab_probes::{Op, RelativeTo};
use fp64_lab_translate::{Signature, Type};

use crate::bench::Bench;
use crate::claims::PAIR_BITS;
use crate::guards;
use crate::library::{Found, Subject};

/// Operations that have one signature. A function is compiled once, as the first of its group.
pub(crate) const BINARY: &[Op] =
    &[Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Min, Op::Max, Op::Pow, Op::Atan2];
/// The other groups.
pub(crate) const OTHERS: [&[Op]; 3] = [
    &[
        Op::Sqrt,
        Op::Neg,
        Op::Abs,
        Op::Floor,
        Op::Fract,
        Op::Exp,
        Op::Log,
        Op::Sin,
        Op::Cos,
        Op::Tan,
        Op::Asin,
        Op::Acos,
        Op::Radians,
        Op::Degrees,
    ],
    &[Op::Mix],
    &[Op::Lt, Op::Le, Op::Gt, Op::Ge, Op::Eq, Op::Ne],
];
/// A function that keeps this many bits on every case computes the operation, however roughly.
const ROUGH_BITS: f64 = 16.0;

/// A function that computes an operation.
#[derive(Clone)]
pub(crate) struct Match {
    pub(crate) op: Op,
    pub(crate) function: String,
    /// Its parameters that are guards.
    pub(crate) arguments: Vec<String>,
    /// The bits that it kept on a few cases.
    pub(crate) bits: f64,
    /// It is code for pairs, where ordinary code for vectors or complex numbers only looks like it.
    pub(crate) is_for_pairs: bool,
    /// It takes values two at a time.
    pub(crate) is_packed: bool,
}

impl Match {
    /// Whether it keeps the bits that a library is for.
    pub(crate) fn is_accurate(&self) -> bool {
        self.bits >= PAIR_BITS
    }

    /// Of several functions for one operation, the least is the one that users would call.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        let Self { op, function, arguments, is_packed, .. } = self;
        let is_named = crate::names::mentions(function, *op);
        (!self.is_accurate(), arguments.len(), *is_packed, !is_named, function.len())
    }
}

/// Whether a function takes a type that may hold two values.
pub(crate) fn is_packed(function: &Signature) -> bool {
    fn has_four(ty: &Type) -> bool {
        match ty {
            Type::Pointer(target) => has_four(target),
            Type::Struct(_, members) => {
                members.len() == 4 || members.iter().any(|one| !matches!(one.ty, Type::Scalar(_)))
            }
            _ => matches!(ty, Type::Vector(_, 4) | Type::Array { length: Some(4), .. }),
        }
    }
    function.parameters.iter().any(|(_, ty)| has_four(ty))
}

impl Subject<'_> {
    /// The fewest parameters that must be guards for the rest to be the operands of `op`.
    pub(crate) fn guards_for(&self, function: &Signature, op: Op) -> Option<Vec<String>> {
        // A vector is likelier a third operand, as in `fma`, unless its name says otherwise.
        let may_be_guard = |(name, ty): &&(String, Type)| {
            can_be_argument(ty)
                && (matches!(ty, Type::Scalar(_)) || guards::suggested(name).is_some())
        };
        let mut names: Vec<&String> = function
            .parameters
            .iter()
            .rev()
            .filter(may_be_guard)
            .map(|(name, _)| name)
            .take(8)
            .collect();
        names.sort_by_key(|name| guards::suggested(name).is_none());
        let singles = names.iter().map(|&name| vec![name.clone()]);
        let doubles = names.iter().enumerate().flat_map(|(at, &first)| {
            names[at + 1..].iter().map(move |&second| vec![first.clone(), second.clone()])
        });
        let mut tried = [Vec::new()].into_iter().chain(singles).chain(doubles);
        tried.find(|guards| self.library.can_be(function, op, guards))
    }

    /// Which of a group of operations the function computes, if any.
    pub(crate) fn identify(
        &self,
        function: &Signature,
        group: &[Op],
        layout: Layout,
    ) -> Result<Option<Match>> {
        let stand_in = group[0];
        let Some(arguments) = self.guards_for(function, stand_in) else { return Ok(None) };
        let ops = BTreeMap::from([(stand_in, function.name.clone())]);
        let mut bench = self.bench(&Found::draft(self, ops, layout, &arguments))?;
        let bits = |bench: &Bench, op: Op| bench.bits(stand_in, self.samples.few(op));
        bench.tune(|bench| group.iter().map(|op| bits(bench, *op)).fold(0.0, f64::max));
        let computes = |op: &&Op| match Op::BASIC.contains(op) || op.is_function() {
            true => bits(&bench, **op) >= ROUGH_BITS,
            false => (bench.judge(stand_in, self.samples.few(**op), RelativeTo::Operands))
                .is_some_and(|judgement| judgement.passed()),
        };
        Ok(group.iter().find(computes).map(|&op| {
            let bits = bits(&bench, op);
            Match {
                op,
                function: function.name.clone(),
                arguments,
                bits,
                is_for_pairs: bits >= PAIR_BITS || moves_bits_between_words(&bench, stand_in),
                is_packed: is_packed(function),
            }
        }))
    }
}

/// Whether a function leaves an error term in the low word, or carries a low word into the high.
///
/// A sum of vectors or a product of complex numbers does neither, though it is right to 24 bits.
fn moves_bits_between_words(bench: &Bench, op: Op) -> bool {
    let plain = [1.1_f32, 0.0, 1.3e-3, 0.0, 0.5, 0.0].map(f32::to_bits);
    let overlapping = [1.0_f32, 2.0, 4.0, 0.5, 0.5, 0.0].map(f32::to_bits);
    let lanes = [&plain, &overlapping].map(|lane| &lane[..2 * op.arity()]);
    bench.run(op, lanes).is_some_and(|results| {
        let [[_, error_term], [high, low]] = [0, 1].map(|at| results[at].map(f32::from_bits));
        error_term != 0.0 || high + low == high
    })
}

//! The accuracy that a library can claim, from what it keeps on the reference.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_probes::{Claim, Op, Reason, RelativeTo};

use crate::bench::Bench;
use crate::functions::Reach;
use crate::samples::Samples;

/// A result with fewer bits is little better than an `f32`'s, so no claim for it could tell a
/// working library from a collapsed one.
pub(crate) const PAIR_BITS: f64 = 30.0;
/// A device's `/` and `sqrt` may be a few ulps off, which costs a Newton step bits that the
/// reference keeps. The built-in flavors that do not rescale claim this.
const MOST_FOR_NEWTON: f64 = 42.0;
/// Bits relative to the operands are up to this many more than the same error's relative to a
/// result, so a smaller gap is no sign of a sloppy sum.
pub(crate) const SLOPPY_GAP: f64 = 4.0;

/// What each basic operation and each function kept on its built-in probes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measured {
    /// The bits of the worst case.
    pub bits: BTreeMap<Op, f64>,
    /// What those of `add` and `sub` are relative to.
    pub relative_to: RelativeTo,
    /// The operations that leave a low word too large for the next one to use, and so fail.
    pub unnormalised: BTreeSet<Op>,
    /// Where each function kept its bits.
    pub functions: BTreeMap<Op, Reach>,
}

impl Measured {
    /// A variant's functions are held to the domains of its `plain` build.
    pub(crate) fn on(bench: &Bench, samples: &Samples, plain: &Self) -> Self {
        let mut unnormalised = BTreeSet::new();
        let measure = |op: Op| {
            let cases = samples.sweep(op)?;
            let results = bench.run(op, cases.lanes())?;
            // Under so loose a claim, only the other rules can fail a case.
            let judgements = [RelativeTo::Result, RelativeTo::Operands].map(|relative_to| {
                let claim = Claim { bits: [(op, 1.0)].into(), relative_to, ..Claim::default() };
                cases.judge(&claim, |case| results[case])
            });
            if judgements[1].worst.iter().any(|worst| worst.reason == Reason::NotNormalised) {
                unnormalised.insert(op);
            }
            Some((op, judgements.map(|judgement| judgement.bits)))
        };
        let both: Vec<(Op, [f64; 2])> = Op::BASIC.into_iter().filter_map(measure).collect();
        let is_sloppy = both.iter().any(|(_, [result, operands])| operands - result > SLOPPY_GAP);
        let domain = |op: Op| plain.functions.get(&op).map(|reach| reach.domain);
        let reach = |op: Op| Some((op, Reach::of(op, domain(op), bench, samples)?));
        let present = Op::FUNCTIONS.into_iter().filter(|op| bench.has(*op));
        let functions: BTreeMap<Op, Reach> = present.filter_map(reach).collect();
        let basic = both.into_iter().map(|(op, bits)| (op, bits[usize::from(is_sloppy)]));
        Self {
            bits: basic.chain(functions.iter().map(|(op, reach)| (*op, reach.bits))).collect(),
            functions,
            relative_to: if is_sloppy { RelativeTo::Operands } else { RelativeTo::Result },
            unnormalised,
        }
    }

    /// Whether an operation's bits are relative to its operands.
    pub fn is_relative_to_operands(&self, op: Op) -> bool {
        Claim { relative_to: self.relative_to, ..Claim::default() }.is_relative_to_operands(op)
    }

    /// The operations that are no better than `f32`, with their bits. They get no claim of their
    /// own, and so fail the default one.
    pub fn poor(&self) -> impl Iterator<Item = (Op, f64)> {
        self.bits.iter().map(|(op, bits)| (*op, *bits)).filter(|(_, bits)| *bits < PAIR_BITS)
    }

    /// The claims: a whole bit under what was kept, since a sweep does not find the very worst case.
    pub fn claims(&self) -> impl Iterator<Item = (Op, f64)> {
        self.bits.iter().filter(|(_, bits)| **bits >= PAIR_BITS).map(|(&op, bits)| {
            let may_divide = matches!(op, Op::Div | Op::Sqrt) || op.is_function();
            let most = if may_divide { MOST_FOR_NEWTON } else { f64::MAX };
            (op, (bits.floor() - 1.0).min(most))
        })
    }

    /// The absolute error of each function that needs one: that of its claim on a result of 1.
    pub fn absolute_errors(&self) -> impl Iterator<Item = (Op, f64)> {
        let needs_one = |op: &Op| self.functions.get(op).is_some_and(|reach| reach.is_absolute);
        self.claims().filter(move |(op, _)| needs_one(op)).map(|(op, bits)| (op, (-bits).exp2()))
    }
}

//! Trials that run several operations on the same operands, in one kernel.

use anyhow::Result;
use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::{Job, Kernel};
use fp64_lab_probes::contracts::operations::Operations;
use fp64_lab_probes::{Cases, Demand, Format, Op, Subnormals};
use fp64_lab_results::{Cell, ProbeInfo, Target};
use strum::VariantArray;

use super::judge::Judge;
use super::{Entry, Trial};

/// Why a probe of the whole range does not cover a flavor.
pub(super) const NOT_EVERY_EXPONENT: &str = "the flavor's `range` does not claim every exponent";

/// Each name ends in its operation's, in the order of [`Op`], which is the kernel's.
const SCALAR: Entry = Entry {
    names: &[
        "op-neg", "op-abs", "op-floor", "op-fract", "op-min", "op-max", "op-mix", "op-lt", "op-le",
        "op-gt", "op-ge", "op-eq", "op-ne",
    ],
    kind: "scalar",
    make: || Packed::boxed(&SCALAR, Operations::at_edges),
};
const RANGE: Entry = Entry {
    names: &["range-add", "range-sub", "range-mul", "range-div", "range-sqrt"],
    kind: "range",
    make: || Packed::boxed(&RANGE, Operations::at_every_exponent),
};

const _: () = assert!(
    SCALAR.names.len() + RANGE.names.len() + Op::FUNCTIONS.len() == Op::VARIANTS.len(),
    "every operation needs a probe here"
);

/// These trials.
pub const ENTRIES: &[Entry] = &[SCALAR, RANGE];

struct Packed {
    entry: &'static Entry,
    ops: Vec<Op>,
    operations: Operations,
}

impl Packed {
    fn boxed(
        entry: &'static Entry,
        operations: fn(&[Op]) -> fp64_lab_probes::Result<Operations>,
    ) -> Result<Box<dyn Trial>> {
        let ops = entry.names.iter().map(|name| name.rsplit('-').next().unwrap_or(name).parse());
        let ops: Vec<Op> = ops.collect::<Result<_, _>>()?;
        Ok(Box::new(Self { entry, operations: operations(&ops)?, ops }))
    }

    /// Each probe's name, operation and double-single cases.
    fn each(&self) -> impl Iterator<Item = (&str, Op, &Cases)> {
        let cases = self.operations.cases(Format::DoubleSingle);
        let probes = self.entry.names.iter().zip(&self.ops).zip(cases);
        probes.map(|((name, op), cases)| (*name, *op, cases))
    }
}

impl Trial for Packed {
    fn probes(&self) -> Vec<ProbeInfo> {
        let describe = |(name, op, cases): (&str, Op, &Cases)| ProbeInfo {
            name: name.to_owned(),
            description: self.operations.description.to_owned(),
            kind: self.entry.kind.to_owned(),
            expr: Operations::expression(op),
            ops: vec![op.to_string()],
            promoted: Vec::new(),
            demands: self.operations.demands.iter().map(ToString::to_string).collect(),
            digest: cases.digest(),
            binary64_digest: None,
        };
        self.each().map(describe).collect()
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        let needs_range = self.operations.demands.contains(&Demand::Rescaled);
        let claims_range = flavor.claim(Subnormals::Kept).covers_every_exponent();
        if needs_range && !claims_range && !flavor.spec.control {
            return Err(NotCovered::OutOfScope(NOT_EVERY_EXPONENT));
        }
        let kernel = shared_kernel(flavor, &self.ops)?;
        let words = kernel.input_words;
        Ok(Job::new(kernel, self.operations.lanes(flavor.spec.format).map(|lane| &lane[..words])))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let probes = self.entry.names.iter().copied().zip(self.ops.iter().copied());
        let cases = self.operations.cases(flavor.spec.format);
        let judge = Judge::new(flavor, target);
        judge_each(&judge, probes, words, |index, (name, _), words| {
            judge.accuracy(name, &cases[index], words, job.output_stride())
        })
    }
}

/// A kernel that gives the same operands to each of `ops` that the flavor has.
pub(super) fn shared_kernel(flavor: &Flavor, ops: &[Op]) -> Result<Kernel, NotCovered> {
    let kernel = flavor.catalogue_of(|op| ops.contains(&op));
    if kernel.output_words == 0 {
        return Err(NotCovered::OutOfScope("the flavor has none of these operations"));
    }
    Ok(kernel)
}

/// A cell for each probe of a [`shared_kernel`]. `judge_one` gets a probe with its index, and the
/// output from its first result on.
pub(super) fn judge_each<'a>(
    judge: &Judge,
    probes: impl Iterator<Item = (&'a str, Op)>,
    mut words: &[u32],
    judge_one: impl Fn(usize, (&str, Op), &[u32]) -> Cell,
) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (index, (name, op)) in probes.enumerate() {
        if judge.flavor.spec.ops.contains_key(&op) {
            cells.push(judge_one(index, (name, op), words));
            words = &words[2..];
        } else {
            cells.push(judge.not_covered(name, &NotCovered::Lacks(op).to_string()));
        }
    }
    cells
}

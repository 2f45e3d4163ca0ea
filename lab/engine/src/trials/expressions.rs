//! The trials of probes that are expressions: one for each shape of expression.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::Job;
use fp64_lab_probes::{Cases, Format, Operand, Probe, Step};
use fp64_lab_results::{Cell, ProbeInfo, Target};
use rayon::prelude::*;

use super::Trial;
use super::judge::Judge;

/// Probes that share a kernel. Their cases follow one another in its job.
pub struct Expressions(Vec<Prepared>);

/// A probe with its inputs and exact results, in each format that the run needs.
pub struct Prepared {
    /// The probe.
    pub probe: Probe,
    cases: BTreeMap<Format, Cases>,
}

impl Prepared {
    /// Its cases, as a flavor of this run represents them.
    pub fn cases(&self, flavor: &Flavor) -> &Cases {
        &self.cases[&flavor.spec.format]
    }
}

/// Computes every probe's cases for `flavors`, and puts probes of one shape together.
pub fn prepare(probes: Vec<Probe>, flavors: &[Flavor]) -> Vec<Expressions> {
    let formats = flavors.iter().map(|flavor| flavor.spec.format);
    let formats: BTreeSet<Format> = formats.chain([Format::DoubleSingle]).collect();
    let prepare_one = |probe: Probe| {
        let cases = formats.iter().map(|format| (*format, Cases::of(&probe, *format)));
        Prepared { cases: cases.collect(), probe }
    };
    let mut by_shape: BTreeMap<_, Vec<Prepared>> = BTreeMap::new();
    for prepared in probes.into_par_iter().map(prepare_one).collect::<Vec<_>>() {
        by_shape.entry(shape(&prepared.probe)).or_default().push(prepared);
    }
    by_shape.into_values().map(Expressions).collect()
}

/// All of a probe that makes a difference to its kernel, which the inputs' names do not.
///
/// Saved pages hold their answers in this key's order, in which names and numbers sort as text.
fn shape(Probe { expr, promoted, .. }: &Probe) -> impl Ord + use<> {
    let operand = |operand: &Operand| match operand {
        Operand::Input(slot) => (false, slot.to_string()),
        Operand::Step(step) => (true, step.to_string()),
    };
    let step =
        |step: &Step| (step.op.to_string(), Vec::from_iter(step.operands.iter().map(operand)));
    let steps: Vec<_> = expr.steps().iter().map(step).collect();
    (steps.len(), expr.ops(), steps, operand(&expr.result()), promoted.clone())
}

impl Expressions {
    /// Each probe, with the lane of its first case in a flavor's job.
    pub fn with_first_lanes(&self) -> impl Iterator<Item = (&Prepared, usize)> {
        self.0.iter().scan(0, |next, prepared| {
            Some((prepared, std::mem::replace(next, *next + prepared.probe.case_count())))
        })
    }
}

impl Trial for Expressions {
    fn probes(&self) -> Vec<ProbeInfo> {
        let describe = |Prepared { probe, cases }: &Prepared| ProbeInfo {
            name: probe.name.clone(),
            description: probe.description.clone(),
            kind: probe.kind.to_string(),
            expr: probe.expr.to_string(),
            ops: probe.expr.ops().iter().map(ToString::to_string).collect(),
            promoted: probe.promoted_names().map(str::to_owned).collect(),
            demands: probe.demands.iter().map(ToString::to_string).collect(),
            digest: cases[&Format::DoubleSingle].digest(),
            binary64_digest: cases.get(&Format::Binary64).map(Cases::digest),
        };
        self.0.par_iter().map(describe).collect()
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        let Probe { expr, promoted, .. } = &self.0[0].probe;
        let kernel = flavor.kernel(expr, promoted).map_err(NotCovered::Lacks)?;
        let cases = self.0.iter().map(|prepared| prepared.cases(flavor));
        Ok(Job::new(kernel, cases.flat_map(Cases::lanes)))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let (judge, stride) = (Judge::new(flavor, target), job.output_stride());
        let judge_one = |(prepared, first): (&Prepared, usize)| {
            let name = &prepared.probe.name;
            judge.accuracy(name, prepared.cases(flavor), &words[first * stride..], stride)
        };
        self.with_first_lanes().map(judge_one).collect()
    }
}

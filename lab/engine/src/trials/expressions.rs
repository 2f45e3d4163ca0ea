//! The trials of probes that are expressions: one for each shape of expression.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::Job;
use fp64_lab_probes::{Cases, Format, Probe};
use fp64_lab_results::{Cell, ProbeInfo, Target};
use rayon::prelude::*;

use super::Trial;
use crate::cache::fingerprint;
use crate::stages::judge::judge;

/// Probes that share a kernel. Their cases follow one another in its job.
pub struct Expressions<'a>(Vec<Prepared<'a>>);

/// A probe with its inputs and exact results, in each format that the run needs.
pub struct Prepared<'a> {
    /// The probe.
    pub probe: &'a Probe,
    cases: BTreeMap<Format, Cases>,
}

impl Prepared<'_> {
    /// Its cases, as a flavor of this run represents them.
    pub fn cases(&self, flavor: &Flavor) -> &Cases {
        &self.cases[&flavor.spec.format]
    }
}

/// Computes every probe's cases for `flavors`, and puts probes of one shape together.
pub fn prepare<'a>(probes: &'a [Probe], flavors: &[Flavor]) -> Vec<Expressions<'a>> {
    let formats = flavors.iter().map(|flavor| flavor.spec.format);
    let formats: BTreeSet<Format> = formats.chain([Format::DoubleSingle]).collect();
    let prepare_one = |probe: &'a Probe| {
        let cases = formats.iter().map(|format| (*format, Cases::of(probe, *format)));
        Prepared { probe, cases: cases.collect() }
    };
    let mut by_shape: BTreeMap<_, Vec<Prepared>> = BTreeMap::new();
    for prepared in probes.par_iter().map(prepare_one).collect::<Vec<_>>() {
        let Probe { expr, promoted, .. } = prepared.probe;
        // The inputs' names make no difference to the kernel.
        let shape = format!("{:?}", (expr.steps(), expr.result(), promoted));
        by_shape.entry((expr.steps().len(), expr.ops(), shape)).or_default().push(prepared);
    }
    by_shape.into_values().map(Expressions).collect()
}

impl<'a> Expressions<'a> {
    /// Each probe, with the lane of its first case in a flavor's job.
    pub fn with_first_lanes(&self) -> impl Iterator<Item = (&Prepared<'a>, usize)> {
        self.0.iter().scan(0, |next, prepared| {
            Some((prepared, std::mem::replace(next, *next + prepared.probe.case_count())))
        })
    }
}

impl Trial for Expressions<'_> {
    fn probes(&self) -> Vec<ProbeInfo> {
        let describe = |Prepared { probe, cases }: &Prepared| ProbeInfo {
            name: probe.name.clone(),
            description: probe.description.clone(),
            kind: probe.kind.to_string(),
            expr: probe.expr.to_string(),
            ops: probe.expr.ops().iter().map(ToString::to_string).collect(),
            promoted: probe.promoted_names().map(str::to_owned).collect(),
            demands: probe.demands.iter().map(|demand| format!("{demand:?}")).collect(),
            digest: cases[&Format::DoubleSingle].digest(),
            binary64_digest: cases.get(&Format::Binary64).map(Cases::digest),
        };
        self.0.par_iter().map(describe).collect()
    }

    /// The whole probe, since its digests depend on which formats the run has.
    fn questions(&self, _: &[ProbeInfo]) -> Vec<String> {
        self.0.iter().map(|prepared| fingerprint(prepared.probe)).collect()
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, String> {
        let Probe { expr, promoted, .. } = self.0[0].probe;
        let kernel =
            flavor.kernel(expr, promoted).map_err(|op| format!("the flavor has no `{op}`"))?;
        let cases = self.0.iter().map(|prepared| prepared.cases(flavor));
        Ok(Job::new(kernel, cases.flat_map(Cases::lanes)))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let stride = job.output_stride();
        let judge_one = |(prepared, first): (&Prepared, usize)| {
            let name = &prepared.probe.name;
            judge(flavor, name, prepared.cases(flavor), target, &words[first * stride..], stride)
        };
        self.with_first_lanes().map(judge_one).collect()
    }
}

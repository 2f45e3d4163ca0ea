//! The trial of the five basic operations at the ends of the range and on special values.

use anyhow::Result;
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::Job;
use fp64_lab_probes::contracts::extremes::{Extremes, OPS};
use fp64_lab_probes::contracts::operations::Operations;
use fp64_lab_probes::{Demand, Format, Op, Subnormals};
use fp64_lab_results::{Cell, ProbeInfo, Target};

use super::operations::{NOT_EVERY_EXPONENT, judge_each, shared_kernel};
use super::{Entry, Trial, case_count, subnormals};
use crate::stages::judge::{SAMPLES, judge, sample, tallied};

const KIND: &str = "extreme";
const NAMES: [&str; 5] =
    ["extreme-add", "extreme-sub", "extreme-mul", "extreme-div", "extreme-sqrt"];
const DESCRIPTION: &str = "Subnormals, zeros, infinities, NaN, overflow and exact results";
/// Sets the number of cases, which is also their seed.
const CASES_VARIABLE: &str = "FP64_LAB_EXTREME_CASES";
const DEFAULT_CASES: usize = 12288;

/// This trial.
pub const ENTRIES: &[Entry] = &[Entry { names: &NAMES, kind: KIND, make }];

fn make() -> Result<Box<dyn Trial>> {
    Ok(Box::new(Extremes::new(case_count(CASES_VARIABLE, DEFAULT_CASES)?)?))
}

/// Judges one operation, whose results start `words`: by its tolerance, and then by the rules.
fn cell(
    extremes: &Extremes,
    (name, op): (&str, Op),
    flavor: &Flavor,
    target: &Target,
    words: &[u32],
    stride: usize,
) -> Cell {
    let (claim, cases) = (flavor.claim(subnormals(target)), extremes.cases(op));
    let accuracy = judge(flavor, name, extremes.accurate_cases(op, &claim), target, words, stride);
    let result = |case: usize| [words[case * stride], words[case * stride + 1]];
    let check = |case| Some((case, extremes.broken_rule(op, case, result(case), &claim)?));
    let broken: Vec<_> = (0..cases.len()).filter_map(check).collect();
    let (names, results) = ([&flavor.name, name, &target.id()], (0..cases.len()).flat_map(result));
    let rules = tallied(names, cases.len(), broken.len(), results);
    let Some((_, first)) = broken.first().filter(|_| accuracy.failed == 0) else {
        return Cell { digest: rules.digest, ..accuracy };
    };
    let show = |&(case, rule): &(usize, &str)| {
        sample(cases, case, result(case), format!("against the rule that {rule}"))
    };
    Cell {
        message: Some(format!("{} cases break a rule, first that {first}", broken.len())),
        worst: broken.iter().take(SAMPLES).map(show).collect(),
        ..rules
    }
}

impl Trial for Extremes {
    fn probes(&self) -> Vec<ProbeInfo> {
        let describe = |(name, op): (&str, Op)| ProbeInfo {
            name: name.to_owned(),
            description: DESCRIPTION.to_owned(),
            kind: KIND.to_owned(),
            expr: Operations::expression(op),
            ops: vec![op.to_string()],
            demands: vec![format!("{:?}", Demand::Rescaled)],
            digest: self.cases(op).digest(),
            ..ProbeInfo::default()
        };
        NAMES.into_iter().zip(OPS).map(describe).collect()
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, String> {
        if flavor.spec.format != Format::DoubleSingle {
            return Err("the `binary64` probes try the extremes of doubles".to_owned());
        }
        if !flavor.claim(Subnormals::Kept).covers_every_exponent() {
            return Err(NOT_EVERY_EXPONENT.to_owned());
        }
        let kernel = shared_kernel(flavor, &OPS)?;
        let words = kernel.input_words;
        Ok(Job::new(kernel, self.lanes().map(|lane| lane[..words].to_vec())))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        judge_each(flavor, target, NAMES.into_iter().zip(OPS), words, |index, words| {
            cell(self, (NAMES[index], OPS[index]), flavor, target, words, job.output_stride())
        })
    }
}

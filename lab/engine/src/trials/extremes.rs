//! The trial of the five basic operations at the ends of the range and on special values.

use anyhow::Result;
use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::Job;
use fp64_lab_probes::contracts::extremes::Extremes;
use fp64_lab_probes::contracts::operations::Operations;
use fp64_lab_probes::{Demand, Format, Op, Subnormals};
use fp64_lab_results::{Cell, ProbeInfo, Target};

use super::judge::{Judge, SAMPLES, sample};
use super::operations::{NOT_EVERY_EXPONENT, judge_each, shared_kernel};
use super::{Entry, Trial, case_count};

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
    judge: &Judge,
    (name, op): (&str, Op),
    words: &[u32],
    stride: usize,
) -> Cell {
    let (claim, cases) = (&judge.claim, extremes.cases(op));
    let accuracy = judge.accuracy(name, extremes.accurate_cases(op, claim), words, stride);
    let result = |case: usize| [words[case * stride], words[case * stride + 1]];
    let broken = |case| extremes.broken_rule(op, case, result(case), claim);
    let verdicts = (0..cases.len()).map(|case| (case, broken(case).is_none()));
    let results = (0..cases.len()).flat_map(result);
    let rules = judge.check(name, verdicts, results, SAMPLES, |&case| {
        let reason = format!("against the rule that {}", broken(case).unwrap_or_default());
        sample(cases, case, result(case), reason)
    });
    if rules.failed == 0 || accuracy.failed > 0 {
        return Cell { digest: rules.digest, ..accuracy };
    }
    let first = (0..cases.len()).find_map(broken).unwrap_or_default();
    let message = format!("{} cases break a rule, first that {first}", rules.failed);
    Cell { message: Some(message), ..rules }
}

impl Trial for Extremes {
    fn probes(&self) -> Vec<ProbeInfo> {
        let describe = |(name, op): (&str, Op)| ProbeInfo {
            name: name.to_owned(),
            description: DESCRIPTION.to_owned(),
            kind: KIND.to_owned(),
            expr: Operations::expression(op),
            ops: vec![op.to_string()],
            demands: vec![Demand::Rescaled.to_string()],
            digest: self.cases(op).digest(),
            ..ProbeInfo::default()
        };
        NAMES.into_iter().zip(Op::BASIC).map(describe).collect()
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        if flavor.spec.format != Format::DoubleSingle {
            return Err(NotCovered::OutOfScope(
                "the `binary64` probes try the extremes of doubles",
            ));
        }
        if !flavor.claim(Subnormals::Kept).covers_every_exponent() {
            return Err(NotCovered::OutOfScope(NOT_EVERY_EXPONENT));
        }
        let kernel = shared_kernel(flavor, &Op::BASIC)?;
        let words = kernel.input_words;
        Ok(Job::new(kernel, self.lanes().map(|lane| lane[..words].to_vec())))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let judge = Judge::new(flavor, target);
        judge_each(&judge, NAMES.into_iter().zip(Op::BASIC), words, |_, probe, words| {
            cell(self, &judge, probe, words, job.output_stride())
        })
    }
}

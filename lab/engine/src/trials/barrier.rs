//! The trial of `prevent_fp64_optimization` as a fence. Called alone, it looks the same without one.

use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::{Job, Kernel};
use fp64_lab_probes::contracts::helpers::Helper;
use fp64_lab_probes::{PairContract, digest, hex};
use fp64_lab_results::{Cell, ProbeInfo, Sample, Target};

use super::judge::{HAS_NONE, Judge, SAMPLES};
use super::{Entry, Trial};

const NAME: &str = "barrier";
const DESCRIPTION: &str = "prevent_fp64_optimization(a + b) - a keeps the rounding of the sum";
/// Each sum is inexact, so a compiler that cancels `a` changes the result.
const CASES: [[f32; 2]; 3] = [[1e8, 1.0], [3.0, 0.1], [-2.5e6, 0.3]];

/// This trial.
pub const ENTRIES: &[Entry] =
    &[Entry { names: &[NAME], kind: super::helpers::KIND, make: || Ok(Box::new(Barrier)) }];

struct Barrier;

impl Trial for Barrier {
    fn probes(&self) -> Vec<ProbeInfo> {
        vec![ProbeInfo {
            name: NAME.to_owned(),
            description: DESCRIPTION.to_owned(),
            kind: super::helpers::KIND.to_owned(),
            digest: digest(CASES.as_flattened().iter().map(|word| word.to_bits())),
            ..ProbeInfo::default()
        }]
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        if flavor.spec.contract != Some(PairContract::Fenced) {
            return Err(NotCovered::OutOfScope(
                "only the `fenced` contract makes this function a fence",
            ));
        }
        let name = Helper::Barrier.to_string();
        let called = flavor.has_function(&name, Helper::Barrier.signature()).then_some(&name);
        let alone = flavor.calling(called)?.ok_or(NotCovered::OutOfScope(HAS_NONE))?;
        let [a, b] = [0, 1].map(|word| format!("bitcast<f32>({})", alone.input(word)));
        let (first, result) = (format!("{}a", alone.prefix), alone.output(0));
        let body = format!(
            "    let {first} = {a};\n    {result} = bitcast<u32>({name}({first} + {b}) - {first});\n"
        );
        let lanes = CASES.map(|case| case.map(f32::to_bits));
        Ok(Job::new(Kernel { body, input_words: 2, ..alone }, lanes))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let results = words.iter().copied().step_by(job.output_stride());
        let due = |[a, b]: [f32; 2]| (a + b) - a;
        let answers = CASES.into_iter().zip(results.clone().map(f32::from_bits));
        let verdicts = answers.map(|(case, got)| ((case, got), got == due(case)));
        let describe = |&([a, b], got): &([f32; 2], f32)| Sample {
            inputs: vec![format!("a={}", hex(a.into())), format!("b={}", hex(b.into()))],
            expected: Some(due([a, b]).into()),
            got: hex(got.into()),
            value: None,
            error: None,
            tolerance: Some(0.0),
            reason: "the sum was not rounded before `a` was subtracted".to_owned(),
        };
        let cell = Judge::new(flavor, target).check(NAME, verdicts, results, SAMPLES, describe);
        let message = (cell.failed > 0).then(|| "the compiler sees through the fence".to_owned());
        vec![Cell { message, ..cell }]
    }
}

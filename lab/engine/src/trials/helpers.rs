//! The trial of the error-free transforms, and of the functions that classify and compare any words.

use anyhow::Result;
use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::Job;
use fp64_lab_probes::contracts::helpers::{Helper, inputs};
use fp64_lab_probes::{Claim, Subnormals, digest, hex};
use fp64_lab_results::{Cell, ProbeInfo, Sample, Target};
use strum::VariantArray;

use super::judge::{HAS_NONE, Judge};
use super::{Entry, Trial};

/// The kind of these probes.
pub(super) const KIND: &str = "helper";
/// The second has the helpers that take special values.
const NAMES: [&str; 2] = ["transforms", "special-values"];
const DESCRIPTIONS: [&str; 2] = [
    "twoSum, twoProd and their relatives are exact, with a correctly rounded high word",
    "Normalising, classifying and comparing any two words: subnormal, zero, infinite or NaN",
];

/// This trial.
pub const ENTRIES: &[Entry] =
    &[Entry { names: &NAMES, kind: KIND, make: || Ok(Box::new(Helpers { inputs: inputs()? })) }];

struct Helpers {
    inputs: Vec<[f32; 4]>,
}

fn called(flavor: &Flavor) -> Vec<Helper> {
    let all = Helper::VARIANTS.iter().copied();
    all.filter(|helper| flavor.has_function(&helper.to_string(), helper.signature())).collect()
}

fn sample(helper: Helper, input: [f32; 4], got: &[u32], claim: &Claim) -> Sample {
    let arguments = ('a'..).zip(helper.arguments(input, claim));
    Sample {
        inputs: arguments.map(|(name, word)| format!("{name}={}", hex(word.into()))).collect(),
        expected: None,
        got: helper.text(got),
        value: None,
        error: None,
        tolerance: None,
        reason: "not what its contract says".to_owned(),
    }
}

impl Trial for Helpers {
    fn probes(&self) -> Vec<ProbeInfo> {
        let describe = |(name, description): (&str, &str)| ProbeInfo {
            name: name.to_owned(),
            description: description.to_owned(),
            kind: KIND.to_owned(),
            digest: digest(self.inputs.as_flattened().iter().map(|word| word.to_bits())),
            ..ProbeInfo::default()
        };
        NAMES.into_iter().zip(DESCRIPTIONS).map(describe).collect()
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        let helpers = called(flavor);
        let kernel = flavor
            .calling(helpers.iter().map(Helper::to_string))?
            .ok_or(NotCovered::OutOfScope(HAS_NONE))?;
        let claim = flavor.claim(Subnormals::Kept);
        let lane = |input: &[f32; 4]| -> Vec<u32> {
            helpers
                .iter()
                .flat_map(|helper| helper.arguments(*input, &claim))
                .map(f32::to_bits)
                .collect()
        };
        Ok(Job::new(kernel, self.inputs.iter().map(lane)))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell> {
        let judge = Judge::new(flavor, target);
        let (mut parts, mut start) = ([Vec::new(), Vec::new()], 0);
        for helper in called(flavor) {
            let probe = usize::from(helper.takes_special_values());
            let end = start + helper.result_words();
            let answers = words.chunks_exact(job.output_stride()).map(|lane| &lane[start..end]);
            let verdict =
                |(&input, got)| Some(((input, got), helper.holds(input, got, &judge.claim)?));
            let verdicts: Vec<_> = self.inputs.iter().zip(answers).filter_map(verdict).collect();
            let results = verdicts.iter().flat_map(|((_, got), _)| *got).copied();
            let describe = |&(input, got): &_| sample(helper, input, got, &judge.claim);
            let cell = judge.check(NAMES[probe], verdicts.iter().copied(), results, 1, describe);
            parts[probe].push((helper.to_string(), cell));
            start = end;
        }
        NAMES.into_iter().zip(parts).map(|(name, parts)| judge.merge(name, parts)).collect()
    }
}

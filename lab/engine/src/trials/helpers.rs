//! The trial of the error-free transforms, and of the functions that classify and compare any words.

use anyhow::Result;
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::Job;
use fp64_lab_probes::contracts::helpers::{Helper, inputs};
use fp64_lab_probes::{Claim, Subnormals, digest, hex};
use fp64_lab_results::{Cell, ProbeInfo, Sample, Target};
use strum::VariantArray;

use super::{Entry, Trial, subnormals};
use crate::stages::judge::{HAS_NONE, merge, tallied};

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

impl Helpers {
    /// Judges one helper, given its result in each case.
    fn cell<'a>(
        &self,
        names: [&str; 3],
        helper: Helper,
        claim: &Claim,
        results: impl Iterator<Item = &'a [u32]>,
    ) -> Cell {
        let (mut judged, mut failed, mut worst, mut words) = (0, 0, None, Vec::new());
        for (input, got) in self.inputs.iter().zip(results) {
            let Some(holds) = helper.holds(*input, got, claim) else { continue };
            judged += 1;
            words.extend_from_slice(got);
            if !holds {
                failed += 1;
                worst.get_or_insert_with(|| sample(helper, *input, got, claim));
            }
        }
        Cell { worst: worst.into_iter().collect(), ..tallied(names, judged, failed, words) }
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

    fn job(&self, flavor: &Flavor) -> Result<Job, String> {
        let helpers = called(flavor);
        let kernel = flavor.calling(helpers.iter().map(Helper::to_string))?.ok_or(HAS_NONE)?;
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
        let (claim, id) = (flavor.claim(subnormals(target)), target.id());
        let names = NAMES.map(|probe| [flavor.name.as_str(), probe, id.as_str()]);
        let mut parts = [Vec::new(), Vec::new()];
        let mut start = 0;
        for helper in called(flavor) {
            let probe = usize::from(helper.takes_special_values());
            let end = start + helper.result_words();
            let results = words.chunks_exact(job.output_stride()).map(|lane| &lane[start..end]);
            parts[probe]
                .push((helper.to_string(), self.cell(names[probe], helper, &claim, results)));
            start = end;
        }
        names.into_iter().zip(parts).map(|(names, parts)| merge(names, parts)).collect()
    }
}

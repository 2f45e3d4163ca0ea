//! The jobs of a page, each with the flavor and the probes that it is for.

use std::sync::Arc;

use anyhow::Result;
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::Job;
use fp64_lab_page::{JobDigests, job_digest, question_digest};
use fp64_lab_probes::Probe;
use fp64_lab_results::ProbeInfo;
use rayon::prelude::*;

use crate::lab::Lab;
use crate::trials::{self, Trial, expressions};

/// One trial of one flavor.
pub struct Question<'a> {
    pub flavor: &'a Flavor,
    /// The trial's probes.
    pub probes: Arc<[ProbeInfo]>,
    pub job: Job,
    /// The job's digest, which any edit of the flavor changes.
    pub digest: String,
}

impl Question<'_> {
    /// A digest that survives an edit of the flavor's code.
    pub fn key(&self) -> String {
        let has = |op: &String| self.flavor.spec.ops.keys().any(|own| own.to_string() == *op);
        question_digest(self.probes.iter().filter(|probe| probe.ops.iter().all(has)), &self.job)
    }
}

/// The selected trials, for each of the flavors that they cover.
pub fn all<'a>(lab: &Lab, flavors: &'a [Flavor], probes: &[Probe]) -> Result<Vec<Question<'a>>> {
    let (others, expressions) = (trials::selected(lab)?, expressions::prepare(probes, flavors));
    let trials: Vec<&dyn Trial> = (expressions.iter().map(|trial| trial as &dyn Trial))
        .chain(others.iter().map(AsRef::as_ref))
        .collect();
    let of_trial = |trial: &&dyn Trial| {
        let probes: Arc<[ProbeInfo]> = trial.probes().into();
        let ask = |flavor| {
            let job = trial.job(flavor).ok()?;
            Some(Question { flavor, probes: Arc::clone(&probes), digest: job_digest(&job), job })
        };
        flavors.iter().filter_map(ask).collect::<Vec<_>>()
    };
    Ok(trials.par_iter().flat_map_iter(of_trial).collect())
}

/// What a page's header says of these questions.
pub fn digests(questions: &[Question]) -> JobDigests {
    let mut digests = JobDigests::new();
    for question in questions {
        let of_flavor = digests.entry(question.flavor.name.clone()).or_default();
        of_flavor.insert(question.key(), question.digest.clone());
    }
    digests
}

/// What a page sorts its jobs by before their size: the library, and the values of its uniforms.
pub fn place(flavors: &[Flavor], Job { kernel, .. }: &Job) -> (Option<usize>, Vec<Vec<u32>>) {
    let flavor = flavors.iter().position(|flavor| flavor.source.text() == kernel.library);
    (flavor, kernel.resources.iter().map(|one| one.words.clone()).collect())
}

//! A plan's jobs as a page names them: built, and with their digests.

use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::Job;
use fp64_lab_page::{Api, Route, job_digest, question_digest};
use fp64_lab_results::{Cause, Evidence, Target};
use fp64_lab_runners::RunnerName;
use rayon::prelude::*;

use crate::plan::{Plan, PlannedJob};

/// A planned job that covers its flavor.
pub struct BuiltJob<'a> {
    pub planned: PlannedJob<'a>,
    pub job: Job,
    /// The job's digest, which any edit of the flavor changes.
    pub digest: String,
}

/// A planned job once it is built, or with the reason why it cannot be.
pub type Attempt<'a> = Result<BuiltJob<'a>, (PlannedJob<'a>, (Cause, String))>;

impl BuiltJob<'_> {
    /// A digest of what the job asks, which survives an edit of the flavor's code.
    pub fn question(&self) -> String {
        let ops = &self.planned.flavor.spec.ops;
        let has = |op: &String| ops.keys().any(|own| own.to_string() == *op);
        let covered = self.planned.probes().iter().filter(|probe| probe.ops.iter().all(has));
        question_digest(covered, &self.job)
    }
}

/// Builds every job of a plan, and gives each flavor's together.
pub fn build(plan: &Plan) -> Vec<Vec<Attempt<'_>>> {
    let attempt = |planned| match PlannedJob::build(&planned) {
        Ok(job) => Ok(BuiltJob { planned, digest: job_digest(&job), job }),
        Err(why) => Err((planned, why)),
    };
    let by_flavor = plan.jobs().into_par_iter();
    by_flavor.map(|(_, jobs)| jobs.into_par_iter().map(attempt).collect()).collect()
}

/// What a page sorts its jobs by before their size: the library, and the values of its uniforms.
pub fn place(flavors: &[Flavor], Job { kernel, .. }: &Job) -> (Option<usize>, Vec<Vec<u32>>) {
    let flavor = flavors.iter().position(|flavor| flavor.source.text() == kernel.library);
    (flavor, kernel.resources.iter().map(|one| one.words.clone()).collect())
}

/// One of a page's APIs and stages, as `--runner` and a flavor's `runners` name it.
pub fn chromium_target((api, stage): Route) -> Target {
    let name = match api {
        Api::Webgpu => RunnerName::ChromiumWebgpu,
        Api::Webgl2 => RunnerName::ChromiumWebgl2,
    };
    Target { variant: Some(stage.to_string()), ..Target::new(name, Evidence::Device, "") }
}

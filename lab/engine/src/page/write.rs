//! Writes a plan as one HTML file.

use std::collections::HashMap;

use anyhow::{Result, bail};
use fp64_lab_advice::{Chain, Operation, Repeated};
use fp64_lab_flavors::{Facts, Flavor};
use fp64_lab_kernel::{Fault, Job, contain_panic};
use fp64_lab_page::{
    Advice, Api, Benchmark, Check, Document, FenceFact, Header, JobDigests, Route, Shader, Shaders,
    job_digest,
};
use fp64_lab_probes::{Claim, Subnormals};
use fp64_lab_results::{FactCell, Target};
use fp64_lab_runners::{Selector, Task};
use rayon::prelude::*;
use strum::VariantArray;

use super::jobs::{self, BuiltJob, chromium_target};
use crate::knowledge::knowledge;
use crate::lab::Lab;
use crate::plan::{Plan, may_run, require_configured};
use crate::selection::Selection;

/// Distinct sets of operands in each benchmark. More would only make the page larger.
const BENCHMARK_CASES: usize = 256;

/// A page, and how much it runs.
pub struct Page {
    /// The whole file.
    pub html: String,
    /// Its jobs.
    pub kernels: usize,
    /// How many of those it skips unless it is told not to.
    pub over_budget: usize,
    /// The user's own functions or vertex shaders that it runs.
    pub asks: Vec<String>,
}

impl Page {
    pub(super) fn of(document: &Document, html: String, asks: Vec<String>) -> Self {
        Self { html, kernels: document.jobs(), over_budget: document.jobs_over_budget(), asks }
    }
}

/// What the page does with one job, which flavors with the same code and uniforms share.
#[derive(Default)]
struct Uses<'a> {
    routes: Vec<Route>,
    checks: Vec<Check<'a>>,
}

/// The page of the selected flavors and probes.
pub fn write(lab: &Lab, selection: &Selection) -> Result<Page> {
    if selection.shard.is_some() {
        bail!("a page has no shards; narrow it with --flavor or --probe");
    }
    let (plan, routes) = (Plan::new(lab, selection)?, routes(&selection.runners)?);
    let flavors = plan.flavors();
    require_configured(flavors, &Vec::from_iter(routes.iter().copied().map(chromium_target)))?;
    let built: Vec<BuiltJob> = jobs::build(&plan).into_iter().flatten().flatten().collect();

    let mut document = Document::default();
    add_jobs(lab, &mut document, &plan, &built, &routes);
    if document.jobs() == 0 {
        bail!("the page would run nothing: no flavor covers these probes in a browser");
    }
    add_benchmarks(lab, &mut document, flavors, routes)?;
    let decision = serde_json::to_value(knowledge(lab, selection, &[])?.decide())?;
    let has_every_probe = selection.probes.is_empty();
    document.advise(Advice { decision, has_every_probe, texel_fence: texel_fence(flavors)? });

    let mut digests = JobDigests::new();
    for one in &built {
        let of_flavor = digests.entry(one.planned.flavor.name.clone()).or_default();
        of_flavor.insert(one.question(), one.digest.clone());
    }
    let results = plan.start_results(lab);
    let header = Header::new(&results, lab.tools.translator.name(), digests);
    let html = document.html(&results, header, lab.tools.time_limit)?;
    Ok(Page::of(&document, html, Vec::new()))
}

/// The APIs and stages that were named, by the Chromium runners' names, or else all.
pub(super) fn routes(named: &[Selector]) -> Result<Vec<Route>> {
    let of_api = |&api: &Api| api.stages().iter().map(move |&stage| (api, stage));
    let mut routes: Vec<Route> = Api::VARIANTS.iter().flat_map(of_api).collect();
    let targets: Vec<Target> = routes.iter().copied().map(chromium_target).collect();
    if let Some(other) = named.iter().find(|only| !targets.iter().any(|one| only.matches(one))) {
        let ids: Vec<String> = targets.iter().map(Target::id).collect();
        bail!("a page cannot run `{other}`; it has {}", ids.join(", "));
    }
    routes.retain(|route| {
        named.is_empty() || named.iter().any(|only| only.matches(&chromium_target(*route)))
    });
    Ok(routes)
}

fn admitted(flavor: &Flavor, routes: &[Route]) -> Vec<Route> {
    routes.iter().copied().filter(|route| may_run(flavor, &chromium_target(*route))).collect()
}

/// Adds each distinct job once, with the probes that the page can judge from its output.
fn add_jobs(lab: &Lab, document: &mut Document, plan: &Plan, built: &[BuiltJob], routes: &[Route]) {
    let claims: HashMap<&String, Claim> =
        plan.flavors().iter().map(|one| (&one.name, one.claim(Subnormals::MayFlush))).collect();
    let mut uses: HashMap<&Job, Uses> = HashMap::new();
    for facts in plan.facts() {
        uses.entry(&facts.job).or_default().routes.extend(routes);
    }
    for BuiltJob { planned, job, .. } in built {
        let (flavor, uses) = (planned.flavor, uses.entry(job).or_default());
        uses.routes.extend(admitted(flavor, routes));
        let probes = planned.expressions().into_iter().flat_map(|trial| trial.with_first_lanes());
        uses.checks.extend(probes.map(|(prepared, first_lane)| {
            let (probe, cases) = (&prepared.probe.name, prepared.cases(flavor));
            Check { flavor: &flavor.name, probe, first_lane, cases, claim: &claims[&flavor.name] }
        }));
    }
    let translate = |(job, uses): (&Job, &Uses)| {
        let task = Task::new(job.clone());
        let taken = routes.iter().filter(|route| uses.routes.contains(route));
        let shaders: Shaders = taken.map(|route| (*route, shader(lab, &task, *route))).collect();
        (task.inlined_size(), shaders)
    };
    let mut jobs: Vec<_> = (uses.par_iter().filter(|(_, uses)| !uses.routes.is_empty()))
        .map(|(&job, uses)| (job, &uses.checks, translate((job, uses))))
        .collect();
    // The same configuration should give the same page, so inputs break any tie.
    jobs.sort_by_cached_key(|&(job, _, (size, _))| {
        (jobs::place(plan.flavors(), job), size, &job.kernel.helpers, &job.kernel.body, &job.input)
    });
    for (job, checks, (size, shaders)) in jobs {
        document.add_job(job, shaders, checks, over_budget(lab, size));
    }
}

/// Adds what `bench` times, in each API's first stage.
fn add_benchmarks(
    lab: &Lab,
    document: &mut Document,
    flavors: &[Flavor],
    mut routes: Vec<Route>,
) -> Result<()> {
    routes.dedup_by_key(|(api, _)| *api);
    for operation in &Operation::ARITHMETIC {
        let (chain, probe) = (Chain::new(*operation, BENCHMARK_CASES)?, &operation.to_string());
        let prepare = |flavor: &Flavor| {
            let size = |job: &Job| Task::new(job.clone()).inlined_size();
            let repeated = chain.repeated(flavor, size).ok()?;
            let task = Task::new(repeated.job.clone());
            let too_large = over_budget(lab, task.inlined_size()).map(Fault::Unsupported);
            let on = |route: Route| {
                (route.0, too_large.clone().map_or_else(|| shader(lab, &task, route), Err))
            };
            Some((repeated, Vec::from_iter(admitted(flavor, &routes).into_iter().map(on))))
        };
        let prepared: Vec<_> = flavors.par_iter().map(prepare).collect();
        for (flavor, prepared) in flavors.iter().zip(prepared) {
            let Some((repeated, shaders)) = prepared else { continue };
            let Repeated { ref job, rounds_word, steps, ref cases } = repeated;
            let claim = &flavor.claim(Subnormals::MayFlush);
            for (api, shader) in shaders {
                let check = Check { flavor: &flavor.name, probe, first_lane: 0, cases, claim };
                document.add_benchmark(Benchmark { api, shader, job, rounds_word, steps, check });
            }
        }
    }
    Ok(())
}

fn shader(lab: &Lab, task: &Task, route: Route) -> Result<Shader, Fault> {
    shader_like(lab, &task.job, task, route)
}

/// The shader of a job that has the same code as `task`'s.
pub(super) fn shader_like(
    lab: &Lab,
    job: &Job,
    task: &Task,
    (api, stage): Route,
) -> Result<Shader, Fault> {
    let translate = |dialect| lab.tools.translator.translate(task, stage, dialect);
    contain_panic(|| Shader::new(job, api, stage, translate))
}

fn over_budget(lab: &Lab, size: u64) -> Option<String> {
    let most = lab.config.budget.max_size;
    (size > most)
        .then(|| format!("not tried: it inlines to {size} operations, and the budget is {most}"))
}

/// Where the page finds `texel-fence-holds`, and the flavors that rely on it.
fn texel_fence(flavors: &[Flavor]) -> Result<Option<FenceFact>> {
    let name = FactCell::TEXEL_FENCE;
    Ok(Facts::all()?.iter().find_map(|facts| {
        let (word, right) = facts.right_answer(name)?;
        let fenced = flavors.iter().filter(|flavor| flavor.has_texel_fence());
        let flavors = fenced.map(|flavor| flavor.name.clone()).collect();
        Some(FenceFact { name, job: job_digest(&facts.job), word, right: right.to_bits(), flavors })
    }))
}

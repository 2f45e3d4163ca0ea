//! `fp64-lab page`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail};
use fp64_lab_flavors::{Facts, Flavor};
use fp64_lab_kernel::{Fault, Job, Stage};
use fp64_lab_page::{
    Advice, Api, Benchmark, Check, FenceFact, Header, Plan, Route, Shader, Shaders, job_digest,
};
use fp64_lab_probes::{Probe, Subnormals};
use fp64_lab_report::advice::{Chain, Operation, Repeated};
use fp64_lab_results::{FactCell, Results, Target, write_atomically};
use fp64_lab_runners::{Outcome, Runner, Task, Translator};
use indicatif::DecimalBytes;
use rayon::prelude::*;
use serde_json::json;
use strum::VariantArray;

use super::{Status, bench, recommend};
use crate::output;
use fp64_lab_engine::lab::{Lab, Runners};
use fp64_lab_engine::saved_page::{self, questions};
use fp64_lab_engine::stages::probe;
use fp64_lab_engine::trials::Trial;
use fp64_lab_engine::trials::expressions::{self, Expressions};

/// Distinct sets of operands in each benchmark. More would only make the page larger.
const BENCHMARK_CASES: usize = 256;

/// Write the probes and the benchmark as one HTML file, for a phone or any browser
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab page
  fp64-lab page --flavor fenced --probe directed --runner chromium-webgl2 -o webgl2.html

The page saves raw results, which merge, diff, report and accept take.")]
pub struct Args {
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "fp64-lab-page.html")]
    output: PathBuf,
}

/// Stands in for the browser on one API and stage, and notes what it is asked to run.
#[derive(Clone)]
struct Collector {
    target: Target,
    route: Route,
    translator: Translator,
    collected: Arc<Mutex<HashMap<Job, Collected>>>,
}

struct Collected {
    inlined_size: u64,
    shaders: Shaders,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        if lab.options.shard.is_some() {
            bail!("a page has no shards; narrow it with --flavor or --probe");
        }
        let (flavors, probes) = (lab.flavors_and_controls()?, lab.probes()?);
        let mut results = lab.start_results(&flavors);
        let collectors = collectors(lab)?;
        let jobs = collect(lab, &collectors, &flavors, &probes, &mut results)?;
        if jobs.is_empty() {
            bail!("the page would run nothing: no flavor covers these probes in a browser");
        }
        let mut plan = Plan::default();
        add_jobs(lab, &mut plan, jobs, &flavors, &expressions::prepare(&probes, &flavors));
        add_benchmarks(lab, &mut plan, collectors, &flavors)?;
        plan.advise(Advice {
            decision: serde_json::to_value(recommend::knowledge(lab, &[])?.decide())?,
            has_every_probe: lab.options.probes.is_empty(),
            texel_fence: texel_fence(&flavors)?,
        });
        let digests = questions::digests(&questions::all(lab, &flavors, &probes)?);
        let header = Header::new(&results, lab.tools.translator.name(), digests);
        let html = plan.html(&results, header, lab.tools.time_limit)?;
        write_atomically(&self.output, html.as_bytes())?;

        let (kernels, over_budget) = (plan.jobs(), plan.jobs_over_budget());
        let json = json!({
            "file": self.output,
            "bytes": html.len(),
            "kernels": kernels,
            "over_budget": over_budget,
        });
        let text = || {
            let (file, size) = (self.output.display(), DecimalBytes(html.len() as u64));
            let skipped = match over_budget {
                0 => String::new(),
                _ => format!(", of which it skips {over_budget} that are over budget"),
            };
            format!("wrote {file} ({size}): {kernels} kernels{skipped}\n")
        };
        output::answer(&json, text)?;
        Ok(Status::AsExpected)
    }
}

/// The jobs that a run would give to the Chromium runners.
fn collect(
    lab: &Lab,
    collectors: &[Collector],
    flavors: &[Flavor],
    probes: &[Probe],
    results: &mut Results,
) -> Result<Vec<(Job, Collected)>> {
    let present = collectors.iter().map(|one| Box::new(one.clone()) as _).collect();
    let runners = Runners { present, ..Runners::default() };
    probe::run(&saved_page::trying_everything(lab), flavors, probes, &runners, results)?;
    let mut jobs: Vec<_> = collectors[0].collected().drain().collect();
    // The same configuration should give the same page, so inputs break any tie.
    jobs.sort_by(|(one, _), (other, _)| one.input.cmp(&other.input));
    jobs.sort_by_cached_key(|(job, collected)| {
        let code = [&job.kernel.helpers, &job.kernel.body].map(String::clone);
        (questions::place(flavors, job), collected.inlined_size, code)
    });
    Ok(jobs)
}

/// Plans each job, with the probes that the page can judge from its output.
fn add_jobs(
    lab: &Lab,
    plan: &mut Plan,
    jobs: Vec<(Job, Collected)>,
    flavors: &[Flavor],
    trials: &[Expressions],
) {
    let claims: Vec<_> = flavors.iter().map(|flavor| flavor.claim(Subnormals::MayFlush)).collect();
    let mut checks: HashMap<Job, Vec<Check>> = HashMap::new();
    for (flavor, claim) in flavors.iter().zip(&claims) {
        for trial in trials {
            let Ok(job) = trial.job(flavor) else { continue };
            let of_trial = trial.with_first_lanes().map(|(prepared, first_lane)| {
                let (probe, cases) = (&prepared.probe.name, prepared.cases(flavor));
                Check { flavor: &flavor.name, probe, first_lane, cases, claim }
            });
            checks.entry(job).or_default().extend(of_trial);
        }
    }
    for (job, Collected { inlined_size, shaders }) in jobs {
        let checks = checks.remove(&job).unwrap_or_default();
        plan.add_job(&job, shaders, &checks, over_budget(lab, inlined_size));
    }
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

fn over_budget(lab: &Lab, size: u64) -> Option<String> {
    let most = lab.config.budget.max_size;
    (size > most)
        .then(|| format!("not tried: it inlines to {size} operations, and the budget is {most}"))
}

/// Plans what `bench` times, in each API's first stage.
fn add_benchmarks(
    lab: &Lab,
    plan: &mut Plan,
    mut collectors: Vec<Collector>,
    flavors: &[Flavor],
) -> Result<()> {
    collectors.dedup_by_key(|collector| collector.route.0);
    for operation in Operation::VARIANTS {
        let (chain, probe) = (Chain::new(*operation, BENCHMARK_CASES)?, &operation.to_string());
        let prepare = |flavor: &Flavor| {
            let repeated = bench::repeated(&chain, flavor).ok()?;
            let task = Task::new(repeated.job.clone());
            let too_large = over_budget(lab, task.inlined_size()).map(Fault::Unsupported);
            let allowed = collectors.iter().filter(|one| probe::may_run(flavor, &one.target));
            let shaders = allowed
                .map(|one| (one.route.0, too_large.clone().map_or_else(|| one.shader(&task), Err)));
            Some((repeated, shaders.collect::<Vec<_>>()))
        };
        let prepared: Vec<_> = flavors.par_iter().map(prepare).collect();
        for (flavor, prepared) in flavors.iter().zip(prepared) {
            let Some((repeated, shaders)) = prepared else { continue };
            let Repeated { ref job, rounds_word, steps, ref cases } = repeated;
            let claim = &flavor.claim(Subnormals::MayFlush);
            for (api, shader) in shaders {
                let check = Check { flavor: &flavor.name, probe, first_lane: 0, cases, claim };
                plan.add_benchmark(Benchmark { api, shader, job, rounds_word, steps, check });
            }
        }
    }
    Ok(())
}

/// The page's APIs and stages answer to the Chromium runners' names, here and in a flavor's `runners`.
///
/// There is at least one, and all share what they collect.
fn collectors(lab: &Lab) -> Result<Vec<Collector>> {
    let collected = Arc::default();
    let collector = |api: Api, stage: Stage| {
        let translator = lab.tools.translator.clone();
        let target = saved_page::chromium_target((api, stage), translator.name());
        Collector { target, route: (api, stage), translator, collected: Arc::clone(&collected) }
    };
    let all: Vec<Collector> = (Api::VARIANTS.iter())
        .flat_map(|&api| api.stages().iter().map(move |&stage| collector(api, stage)))
        .collect();
    let named = &lab.options.runners;
    if let Some(other) = named.iter().find(|only| !all.iter().any(|one| only.matches(&one.target)))
    {
        let ids: Vec<String> = all.iter().map(|one| one.target.id()).collect();
        bail!("a page cannot run `{other}`; it has {}", ids.join(", "));
    }
    let is_named =
        |one: &Collector| named.is_empty() || named.iter().any(|only| only.matches(&one.target));
    Ok(all.into_iter().filter(is_named).collect())
}

impl Collector {
    fn shader(&self, task: &Task) -> Result<Shader, Fault> {
        let (api, stage) = self.route;
        let translate = |dialect| self.translator.translate(task, stage, dialect);
        Shader::new(&task.job, api, stage, translate)
    }

    fn collected(&self) -> MutexGuard<'_, HashMap<Job, Collected>> {
        self.collected.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Runner for Collector {
    fn target(&self) -> &Target {
        &self.target
    }

    fn run(&self, task: &Task) -> Outcome {
        let (job, shader) = (task.job.clone(), self.shader(task));
        let new = Collected { inlined_size: task.inlined_size(), shaders: Shaders::new() };
        self.collected().entry(job).or_insert(new).shaders.insert(self.route, shader);
        Err(Fault::Unsupported("the page runs it later".to_owned()))
    }
}

//! `fp64-lab page`.

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use anyhow::{Result, bail};
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::{Fault, Job, Stage};
use fp64_lab_page::{Advice, Api, Benchmark, Check, Plan, Shader};
use fp64_lab_probes::{Probe, Subnormals};
use fp64_lab_report::advice::{Chain, Operation, Repeated};
use fp64_lab_results::{Evidence, Results, Target, write_atomically};
use fp64_lab_runners::{Outcome, Runner, RunnerName, Task, Translator};
use indicatif::DecimalBytes;
use serde_json::json;
use strum::VariantArray;

use super::{Status, bench, recommend};
use crate::lab::{Lab, Runners};
use crate::stages::probe;
use crate::stages::schedule::inlined_size;
use crate::trials::expressions::{self, Expressions};
use crate::{output, results_file};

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
struct Collector {
    target: Target,
    route: (Api, Stage),
    translator: Translator,
    collected: Sender<Collected>,
}

struct Collected {
    job: Job,
    size: u64,
    route: (Api, Stage),
    shader: Result<Shader, Fault>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        if lab.options.shard.is_some() {
            bail!("a page has no shards; narrow it with --flavor or --probe");
        }
        let (flavors, probes) = (lab.flavors_and_controls()?, lab.probes()?);
        let mut results = lab.start_results(&flavors);
        let mut plan = collect(lab, &flavors, &probes, &mut results)?;
        if plan.jobs() == 0 {
            bail!("the page would run nothing: no flavor covers these probes in a browser");
        }
        add_checks(&mut plan, &flavors, &expressions::prepare(&probes, &flavors)?);
        add_benchmarks(lab, &mut plan, &flavors)?;
        plan.advise(Advice {
            decision: serde_json::to_value(recommend::knowledge(lab, &[])?.decide())?,
            has_every_probe: lab.options.probes.is_empty(),
        });
        let html = plan.html(&results, lab.tools.translator.name(), lab.tools.time_limit)?;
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
        output::answer(lab.options.format, &json, text)?;
        Ok(Status::AsExpected)
    }
}

/// Plans the jobs that a run would give to the Chromium runners.
fn collect(lab: &Lab, flavors: &[Flavor], probes: &[Probe], results: &mut Results) -> Result<Plan> {
    let (sender, receiver) = mpsc::channel();
    let runners = Runners { present: collectors(lab, &sender)?, ..Runners::default() };
    probe::run(&results_file::trying_everything(lab), flavors, probes, &runners, results)?;
    // Threads collect in any order, and the same configuration should give the same page.
    let mut collected: Vec<Collected> = receiver.try_iter().collect();
    collected.sort_by_cached_key(|Collected { job: Job { kernel, .. }, size, route, .. }| {
        let flavor = flavors.iter().position(|flavor| flavor.source.text() == kernel.library);
        let uniforms: Vec<_> = kernel.resources.iter().map(|one| one.words.clone()).collect();
        (flavor, uniforms, *size, kernel.helpers.clone(), kernel.body.clone(), *route)
    });
    let mut plan = Plan::default();
    for Collected { job, size, route, shader } in collected {
        plan.add_job(&job, route, shader, over_budget(lab, size));
    }
    Ok(plan)
}

fn over_budget(lab: &Lab, size: u64) -> Option<String> {
    let most = lab.config.budget.max_size;
    (size > most)
        .then(|| format!("not tried: it inlines to {size} operations, and the budget is {most}"))
}

/// Plans what `bench` times, in each API's first stage.
fn add_benchmarks(lab: &Lab, plan: &mut Plan, flavors: &[Flavor]) -> Result<()> {
    let (sender, collected) = mpsc::channel();
    let mut collectors = collectors(lab, &sender)?;
    collectors.dedup_by_key(|collector| collector.target().runner.clone());
    for operation in Operation::VARIANTS {
        let (chain, probe) = (Chain::new(*operation, BENCHMARK_CASES)?, &operation.to_string());
        for flavor in flavors {
            let claim = &flavor.claim(Subnormals::MayFlush);
            for collector in &collectors {
                let Ok(repeated) = bench::repeated(&chain, flavor, collector.target()) else {
                    continue;
                };
                let Repeated { job, rounds_word, steps, cases } = repeated;
                drop(collector.run(&Task::new(job)));
                let Collected { job, size, route: (api, _), shader } = collected.try_recv()?;
                let shader = over_budget(lab, size).map(Fault::Unsupported).map_or(shader, Err);
                let (flavor, input) = (&flavor.name, &job.input);
                let check = Check { flavor, probe, first_lane: 0, cases: &cases, claim };
                plan.add_benchmark(Benchmark { api, shader, input, rounds_word, steps, check });
            }
        }
    }
    Ok(())
}

/// The page's APIs and stages answer to the Chromium runners' names, here and in a flavor's `runners`.
fn collectors(lab: &Lab, collected: &Sender<Collected>) -> Result<Vec<Box<dyn Runner>>> {
    let collector = |api: Api, stage: Stage| {
        let name = match api {
            Api::Webgpu => RunnerName::ChromiumWebgpu,
            Api::Webgl2 => RunnerName::ChromiumWebgl2,
        };
        let translator = lab.tools.translator.clone();
        let target = Target::new(name, Evidence::Device, translator.name());
        let target = Target { variant: Some(stage.to_string()), ..target };
        Collector { target, route: (api, stage), translator, collected: collected.clone() }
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
    Ok(all.into_iter().filter(is_named).map(|one| Box::new(one) as _).collect())
}

fn add_checks(plan: &mut Plan, flavors: &[Flavor], trials: &[Expressions]) {
    for flavor in flavors {
        let claim = &flavor.claim(Subnormals::MayFlush);
        for (prepared, first_lane) in trials.iter().flat_map(Expressions::with_first_lanes) {
            let (probe, cases) = (prepared.probe, prepared.cases(flavor));
            let Ok(kernel) = flavor.kernel(&probe.expr, &probe.promoted) else { continue };
            let (flavor, probe) = (&flavor.name, &probe.name);
            plan.add_check(&kernel, &Check { flavor, probe, first_lane, cases, claim });
        }
    }
}

impl Runner for Collector {
    fn target(&self) -> &Target {
        &self.target
    }

    fn run(&self, task: &Task) -> Outcome {
        let (route @ (api, stage), job) = (self.route, task.job.clone());
        let translate = |dialect| self.translator.translate(task, stage, dialect);
        let shader = Shader::new(&job, api, stage, translate);
        let collected = Collected { job, size: inlined_size(task), route, shader };
        self.collected.send(collected).map_err(Fault::failed)?;
        Err(Fault::Unsupported("the page runs it later".to_owned()))
    }
}

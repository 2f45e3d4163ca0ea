//! Everything that a page runs, and what it holds the results against.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::time::Duration;

use fp64_lab_kernel::{Fault, Job, Stage, TEXEL_WORDS};
use fp64_lab_probes::{Cases, Claim, Format};
use fp64_lab_results::{FlavorInfo, Results};
use serde::Serialize;

use crate::arrays::{Arrays, Guess, Source, Span};
use crate::packing::{job_digest, pack, to_bytes};
use crate::{Api, Header, Route, Shader, html};

/// Ends a paragraph of a shader's source.
const BLANK_LINE: &str = "\n\n";

/// A job's kernel on each route that it is for, or why it cannot take that route.
pub type Shaders = BTreeMap<Route, Result<Shader, Fault>>;

/// The jobs that a page runs, each on the APIs and stages that it was added for.
#[derive(Default)]
pub struct Document {
    jobs: Vec<PlannedJob>,
    benchmarks: Vec<PlannedBenchmark>,
    advice: Advice,
    arrays: Arrays,
    /// Each distinct paragraph of source with its number. Most of a shader is its library, which is
    /// too long for gzip to notice a second time.
    paragraphs: HashMap<String, usize>,
}

/// What a page recommends a flavor from.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Advice {
    /// What `recommend --export` writes.
    pub decision: serde_json::Value,
    /// The page was not narrowed to some of the probes.
    pub has_every_probe: bool,
    /// How to tell that a fence from a texture is lost on the device.
    pub texel_fence: Option<FenceFact>,
}

/// A fact about a fence. Where it is false, the page fails each flavor that has such a fence.
#[derive(Serialize)]
pub struct FenceFact {
    /// Its name.
    pub name: &'static str,
    /// The digest of the job that tests it.
    pub job: String,
    /// The output word that has the answer.
    pub word: usize,
    /// That word's bits where the fence holds.
    pub right: u32,
    /// The flavors that rely on it.
    pub flavors: Vec<String>,
}

/// One operation of one flavor on one API, in a loop that the page times.
pub struct Benchmark<'a> {
    /// The API.
    pub api: Api,
    /// The kernel, or why the page does not run it.
    pub shader: Result<Shader, Fault>,
    /// The job, with one lane for each case.
    pub job: &'a Job,
    /// The input word that holds a lane's number of rounds.
    pub rounds_word: usize,
    /// Operations in each round.
    pub steps: u32,
    /// What its output must be.
    pub check: Check<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PlannedBenchmark {
    api: Api,
    shader: Result<PlannedShader, Fault>,
    input: Span,
    rounds_word: usize,
    steps: u32,
    check: PlannedCheck,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PlannedJob {
    digest: String,
    input: Span,
    over_budget: Option<String>,
    shaders: BTreeMap<Api, BTreeMap<Stage, Result<PlannedShader, Fault>>>,
    checks: Vec<PlannedCheck>,
}

#[derive(Serialize)]
struct PlannedShader {
    #[serde(flatten)]
    without_source: Shader,
    paragraphs: Vec<usize>,
}

/// One probe of one flavor.
pub struct Check<'a> {
    /// The flavor's name.
    pub flavor: &'a str,
    /// The probe's name.
    pub probe: &'a str,
    /// The lane of the job at which its cases start.
    pub first_lane: usize,
    /// Its cases.
    pub cases: &'a Cases,
    /// What the flavor promises.
    pub claim: &'a Claim,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PlannedCheck {
    flavor: String,
    probe: String,
    first_lane: usize,
    format: Format,
    expected: Span,
    tails: Span,
    scales: Span,
    tolerances: Span,
    high_terms: Span,
    positive_zero: bool,
    overlap: [f64; 2],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Contents<'a> {
    header: Header,
    time_limit: u64,
    flavors: &'a [FlavorInfo],
    routes: BTreeSet<Route>,
    jobs: &'a [PlannedJob],
    benchmarks: &'a [PlannedBenchmark],
    paragraphs: Vec<&'a str>,
    guesses: &'a [Guess],
    #[serde(flatten)]
    advice: &'a Advice,
}

impl Document {
    /// Adds a job, of whose lanes the page judges those of `checks`. It skips the job if
    /// `over_budget` gives a reason.
    pub fn add_job(
        &mut self,
        job: &Job,
        shaders: Shaders,
        checks: &[Check],
        over_budget: Option<String>,
    ) {
        let mut by_api: BTreeMap<Api, BTreeMap<Stage, _>> = BTreeMap::new();
        for ((api, stage), shader) in shaders {
            by_api.entry(api).or_default().insert(stage, shader.map(|it| self.add_shader(it)));
        }
        let input = self.arrays.add(to_bytes(&job.input), None);
        let checks = checks.iter().map(|check| self.add_check(job, input, check)).collect();
        let digest = job_digest(job);
        self.jobs.push(PlannedJob { digest, input, over_budget, shaders: by_api, checks });
    }

    /// Adds a kernel that the page times on request.
    pub fn add_benchmark(&mut self, benchmark: Benchmark) {
        let Benchmark { api, shader, job, rounds_word, steps, check } = benchmark;
        let shader = shader.map(|shader| self.add_shader(shader));
        let input = self.arrays.add(to_bytes(&job.input), None);
        let check = self.add_check(job, input, &check);
        self.benchmarks.push(PlannedBenchmark { api, shader, input, rounds_word, steps, check });
    }

    fn add_shader(&mut self, mut shader: Shader) -> PlannedShader {
        let number = |paragraph: &str| {
            let next = self.paragraphs.len();
            *self.paragraphs.entry(paragraph.to_owned()).or_insert(next)
        };
        let source = std::mem::take(&mut shader.source);
        let paragraphs = source.split_inclusive(BLANK_LINE).map(number).collect();
        PlannedShader { without_source: shader, paragraphs }
    }

    fn add_check(&mut self, job: &Job, [input, _]: Span, check: &Check) -> PlannedCheck {
        let criteria = check.cases.criteria(check.claim);
        // As a share of its scale, and cut to a double's upper word, a tolerance rarely differs from
        // the last. The cut makes it tighter by under a millionth, and never looser.
        let shares: Vec<u32> = (criteria.tolerances.iter().zip(&criteria.scales))
            .map(|(tolerance, scale)| ((tolerance / scale).to_bits() >> 32) as u32)
            .collect();
        // Most scales are their result's magnitude, which the page has anyway.
        let scales: Vec<f64> = (criteria.scales.iter().zip(criteria.expected))
            .map(|(scale, expected)| if *scale == expected.abs() { 0.0 } else { *scale })
            .collect();
        let stride = job.kernel.input_texels() * TEXEL_WORDS * size_of::<u32>();
        let operands = Source { start: input + check.first_lane * stride, stride };
        let bytes = |doubles: &[f64]| doubles.iter().flat_map(|one| one.to_le_bytes()).collect();
        PlannedCheck {
            flavor: check.flavor.to_owned(),
            probe: check.probe.to_owned(),
            first_lane: check.first_lane,
            format: check.cases.format(),
            expected: self.arrays.add(bytes(criteria.expected), Some(operands)),
            tails: self.arrays.add(bytes(criteria.tails), None),
            scales: self.arrays.add(bytes(&scales), None),
            tolerances: self.arrays.add(to_bytes(&shares), None),
            high_terms: self.arrays.add(bytes(&criteria.high_terms), None),
            positive_zero: criteria.positive_zero,
            overlap: criteria.overlap,
        }
    }

    /// Gives the page what it recommends from.
    pub fn advise(&mut self, advice: Advice) {
        self.advice = advice;
    }

    /// How many jobs it has.
    pub fn jobs(&self) -> usize {
        self.jobs.len()
    }

    /// How many of those the page skips unless it is told not to.
    pub fn jobs_over_budget(&self) -> usize {
        self.jobs.iter().filter(|job| job.over_budget.is_some()).count()
    }

    /// The page, for the flavors and probes that `results` and `header` describe.
    pub fn html(
        &self,
        results: &Results,
        header: Header,
        time_limit: Duration,
    ) -> io::Result<String> {
        let routes = (self.jobs.iter().flat_map(|job| &job.shaders))
            .flat_map(|(api, stages)| stages.keys().map(|stage| (*api, *stage)));
        let mut paragraphs = vec![""; self.paragraphs.len()];
        for (paragraph, number) in &self.paragraphs {
            paragraphs[*number] = paragraph;
        }
        let contents = Contents {
            header,
            time_limit: time_limit.as_secs(),
            flavors: &results.flavors,
            routes: routes.collect(),
            jobs: &self.jobs,
            benchmarks: &self.benchmarks,
            paragraphs,
            guesses: &self.arrays.guesses,
            advice: &self.advice,
        };
        Ok(html::page(&pack(&serde_json::to_vec(&contents)?)?, &pack(&self.arrays.stored())?))
    }
}

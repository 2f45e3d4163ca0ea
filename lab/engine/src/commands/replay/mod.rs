//! Replays a capture's draws on each runner, and finds the vertices that leave their place.
//!
//! A vertex shader becomes a function that a kernel calls once for each sampled vertex. Its draws go
//! in one job, or in jobs that share their code, so that a runner compiles it once. The reference is
//! the same job on `strict`.

mod batch;
mod blame;
mod glsl;
mod glsl_samplers;
mod outcome;
mod runners;
mod shader;
mod texels;
mod wgsl;
mod wgsl_text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fp64_lab_capture::{Capture, Entry};
use fp64_lab_kernel::{Backend, Fault, Job, contain_panic};
use fp64_lab_results::{Evidence, NotReplayed, Positions, Replay};
use fp64_lab_runners::{Runner, RunnerName};
use rayon::prelude::*;

use self::batch::{Batch, Refusal, reason};
use self::outcome::Outcome;
pub(crate) use self::outcome::was_tried;
pub(crate) use self::runners::suits;
pub use self::runners::{require_evidence, runners_for};
use self::shader::VertexShader;
pub use self::shader::clips;
pub(crate) use self::wgsl_text::as_function;
use crate::lab::Lab;
use crate::progress::Progress;

/// How many draws a capture usually has of one shader.
const DRAWS_OF_A_SHADER: usize = 8;

/// One draw as a job by itself, with its uniforms in real uniform blocks.
pub struct DrawJob {
    /// Its place in the capture.
    pub draw: usize,
    /// Its vertex shader.
    pub file: PathBuf,
    /// The job, which has a lane for each sampled vertex, and what is right; or why there is none.
    pub job: Result<(Job, Positions), String>,
}

/// A capture's vertex shaders, each with the places of its draws.
struct Shaders<'a> {
    read: Vec<(VertexShader<'a>, Vec<usize>)>,
    refused: Vec<Refusal>,
}

fn entry_of(capture: &Capture, draw: usize) -> Option<&Entry> {
    capture.program(&capture.draws[draw].program)?.vertex.as_ref()
}

fn file_of(capture: &Capture, folder: &Path, draw: usize) -> PathBuf {
    folder.join(entry_of(capture, draw).map_or("", |entry| &entry.file))
}

impl<'a> Shaders<'a> {
    fn read(lab: &'a Lab, capture: &'a Capture, folder: &Path, only: Option<&str>) -> Self {
        let (mut groups, mut refused) = (Vec::<(&Entry, Vec<usize>)>::new(), Vec::new());
        for (at, draw) in capture.draws.iter().enumerate() {
            match entry_of(capture, at) {
                entry if only.is_some() && only != entry.map(|entry| &*entry.file) => {}
                _ if !draw.missing.is_empty() => {
                    refused.push((at, format!("the capture lacks {}", draw.missing.join("; "))));
                }
                Some(entry) if !draw.vertices.is_empty() => {
                    match groups.iter_mut().find(|(known, _)| *known == entry) {
                        Some((_, draws)) => draws.push(at),
                        None => groups.push((entry, vec![at])),
                    }
                }
                _ => refused.push((at, "the capture has none of its vertices".to_owned())),
            }
        }
        let read_one = |(entry, draws): (&'a Entry, Vec<usize>)| {
            let shader = contain_panic(|| Ok(VertexShader::read(lab, capture, folder, entry)));
            (shader.unwrap_or_else(|panic| Err(panic.into())).map_err(reason), draws)
        };
        let mut read = Vec::new();
        for (shader, draws) in groups.into_par_iter().map(read_one).collect::<Vec<_>>() {
            match shader {
                Ok(shader) => read.push((shader, draws)),
                Err(why) => refused.extend(draws.into_iter().map(|at| (at, why.clone()))),
            }
        }
        Self { read, refused }
    }

    /// The draws in batches, and those that cannot be replayed.
    fn batches(&self) -> (Vec<Batch<'_>>, Vec<Refusal>) {
        let mut refused = self.refused.clone();
        let made = self.read.par_iter().flat_map(|(shader, draws)| Batch::of(shader, draws));
        (sorted_out(made.collect(), &mut refused), refused)
    }
}

/// The batches that were made. The reasons for the others are added to `refused`.
fn sorted_out<'a>(
    made: Vec<Result<Batch<'a>, Refusal>>,
    refused: &mut Vec<Refusal>,
) -> Vec<Batch<'a>> {
    let batches = made.into_iter().filter_map(|one| one.map_err(|why| refused.push(why)).ok());
    let batches = batches.collect();
    refused.sort();
    batches
}

fn singles<'a>(batches: &[Batch<'a>], refused: &mut Vec<Refusal>) -> Vec<Batch<'a>> {
    sorted_out(batches.par_iter().flat_map(Batch::singles).collect(), refused)
}

/// Each draw of a capture as a job of its own, in order.
pub fn draw_jobs(lab: &Lab, capture: &Capture, folder: &Path) -> Vec<DrawJob> {
    let shaders = Shaders::read(lab, capture, folder, None);
    let (batches, mut refused) = shaders.batches();
    let made = singles(&batches, &mut refused).into_iter().filter_map(|mut batch| {
        batch.draws.pop().map(|(draw, positions)| (draw, Ok((batch.task.job, positions))))
    });
    let all = BTreeMap::from_iter(made.chain(refused.into_iter().map(|(at, why)| (at, Err(why)))));
    let job = |(draw, job)| DrawJob { draw, file: file_of(capture, folder, draw), job };
    all.into_iter().map(job).collect()
}

/// Whether a runner gets each draw as a job by itself.
///
/// LLVM orders a sum's terms by where they are loaded, and a GPU's compiler so as to work out the
/// uniform ones once. Such a compiler must see every uniform as one, and not as an attribute.
fn is_unbatched(runner: &dyn Runner) -> bool {
    let target = runner.target();
    RunnerName::of(target) == Some(RunnerName::MslLlvm)
        || (target.evidence == Evidence::Device && !target.software)
}

/// What to replay, and on what.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The capture.
    pub capture: &'a Capture,
    /// The folder that it was read from.
    pub folder: &'a Path,
    /// The one file whose draws are wanted, if not all are.
    pub only: Option<&'a str>,
    /// The runners that decide the verdict.
    pub runners: &'a [&'a dyn Runner],
    /// A model that gets the shaders which all of those draw rightly. What it finds is a warning.
    pub model: Option<&'a dyn Runner>,
    /// The most pixels that a vertex may move.
    pub threshold: f64,
}

/// Replays a capture's draws.
pub fn replay(lab: &Lab, request: Request) -> Replay {
    let Request { capture, folder, only, runners, model, threshold } = request;
    let shaders = Shaders::read(lab, capture, folder, only);
    let (batches, mut refused) = shaders.batches();
    let has_unbatched = runners.iter().any(|runner| is_unbatched(*runner));
    let singles = has_unbatched.then(|| singles(&batches, &mut refused));
    let mut work = Vec::new();
    for &runner in runners {
        let own = singles.as_ref().filter(|_| is_unbatched(runner)).unwrap_or(&batches);
        let parts = match runner.batch_size() {
            1 => Vec::from_iter(own.chunks(1)),
            // Each part costs a start of the compiler, and the draws of one shader share a compile.
            size => own.chunks(size * DRAWS_OF_A_SHADER).collect(),
        };
        work.extend(parts.into_iter().map(|batches| (runner, batches)));
    }
    let outcomes = outcomes_of(work);
    let differences = outcome::displacements(&outcomes, threshold);
    let sound =
        batches.chunks(1).filter(|one| differences.iter().all(|x| x.file != one[0].shader.file));
    let modelled = outcomes_of(sound.filter_map(|batch| Some((model?, batch))).collect());

    let mut not_replayed: Vec<NotReplayed> = Vec::new();
    for (draw, reason) in refused {
        let file = file_of(capture, folder, draw);
        match not_replayed.iter_mut().find(|x| (&x.file, &x.reason) == (&file, &reason)) {
            Some(known) => known.draws.push(draw),
            None => not_replayed.push(NotReplayed { file, draws: vec![draw], reason }),
        }
    }
    let mut checked = outcome::rows(&outcomes, threshold);
    for skipped in &not_replayed {
        let entry = entry_of(capture, skipped.draws[0]);
        checked.extend(runners.iter().map(|runner| outcome::skipped(skipped, entry, *runner)));
    }
    Replay {
        threshold,
        draws: capture.draws.len(),
        compared_draws: outcome::compared_draws(&outcomes),
        differences,
        modelled: outcome::displacements(&modelled, threshold),
        checked,
        not_replayed,
    }
}

fn outcomes_of<'a>(work: Vec<(&'a dyn Runner, &'a [Batch<'a>])>) -> Vec<Outcome<'a>> {
    let progress = Progress::new("replaying", work.len());
    let outcomes = work.into_par_iter().with_max_len(1).flat_map_iter(|(runner, batches)| {
        let outcomes = run(runner, batches);
        progress.advance(1, &runner.target().id());
        outcomes
    });
    outcomes.collect()
}

fn run<'a>(runner: &'a dyn Runner, batches: &'a [Batch<'a>]) -> Vec<Outcome<'a>> {
    // The page ran, so a shader that naga cannot write says nothing of where its vertices go.
    let backend = RunnerName::of(runner.target()).and_then(|name| name.row().backend());
    let defect = |x: &'a Batch| x.shader.spirv_defect().filter(|_| backend == Some(Backend::Spirv));
    let tasks = Vec::from_iter(batches.iter().filter(|x| defect(x).is_none()).map(|x| &x.task));
    let mut answers = contain_panic(|| Ok(runner.run_batch(&tasks)))
        .unwrap_or_else(|panic| vec![Err(panic); tasks.len()])
        .into_iter();
    let outcome = |batch: &'a Batch| {
        let words = match defect(batch) {
            Some(why) => Err(Fault::Unsupported(why.to_owned())),
            None => answers.next().unwrap_or_else(|| Err(Fault::failed("it gave no answer"))),
        };
        Outcome { runner, batch, drawn: words.and_then(|words| batch.judge(runner, &words)) }
    };
    batches.iter().map(outcome).collect()
}

//! Judges the raw results that a page saved, whatever has changed since it was written.

mod likeness;
mod older;
pub mod questions;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use fp64_lab_flavors::Flavor;
use fp64_lab_page::{Recording, Route, Track, job_digest};
use fp64_lab_results::{Evidence, Results, Target};
use fp64_lab_runners::{Outcome, Runner, RunnerName, Task};

use self::questions::Question;
use crate::lab::{Lab, Runners};
use crate::stages::{facts, probe};

/// How alike two outputs must be where a probe is gone, whose cases may have lain among the others'.
const NEARLY_EQUAL: f64 = 0.75;

/// The digest of the saved job that answers each of today's.
type Sources = HashMap<String, String>;

/// The lab as a page needs it. The page has every kernel, whatever timed out on another day.
pub fn trying_everything(lab: &Lab) -> Lab {
    let mut lab = lab.clone();
    lab.options.retry_timeouts = true;
    lab.options.shard = None;
    lab
}

/// One of a page's APIs and stages, as `--runner` and a flavor's `runners` name it.
pub fn chromium_target((api, stage): Route, translator: &str) -> Target {
    let name = match api {
        fp64_lab_page::Api::Webgpu => RunnerName::ChromiumWebgpu,
        fp64_lab_page::Api::Webgl2 => RunnerName::ChromiumWebgl2,
    };
    Target { variant: Some(stage.to_string()), ..Target::new(name, Evidence::Device, translator) }
}

/// Runs the page's probes again, on runners that answer with what the browser answered.
pub fn judge(lab: &Lab, recording: Recording) -> Result<Results> {
    let header = &recording.header;
    let mut lab = trying_everything(lab);
    let known = lab.probe_names()?;
    let ran = header.probes.keys().filter(|name| known.contains(*name)).cloned();
    lab.options.probes = ran.chain([facts::NAME.to_owned()]).collect();
    let known = lab.known_flavors().filter(|(name, _)| header.flavors.contains_key(*name));
    lab.options.flavors = known.map(|(name, _)| name.clone()).collect();
    let mut flavors = if lab.options.flavors.is_empty() { Vec::new() } else { lab.flavors()? };
    let mut admitted = HashSet::new();
    for flavor in &mut flavors {
        let admits = |on: &Track| probe::may_run(flavor, &chromium_target((on.api, on.stage), ""));
        admitted.extend(recording.tracks.iter().any(admits).then(|| flavor.name.clone()));
        // The page has applied each flavor's limits, which name other runners than these.
        flavor.spec.runners = None;
        // A contract changes what some probes feed to a flavor, and version 0.1.0 had none.
        flavor.spec.contract = flavor.spec.contract.filter(|_| header.contents.is_some());
    }
    let mut probes = lab.probes()?;
    probes.retain(|probe| header.probes.contains_key(&probe.name));

    let mut questions = questions::all(&lab, &flavors, &probes)?;
    // A flavor that the page never ran must not be given the answers of one that resembles it.
    questions.retain(|one| header.contents.is_some() || admitted.contains(&one.flavor.name));
    let sources = Arc::new(sources(&lab, &recording, &flavors, &questions)?);
    let recording = Arc::new(recording);
    let replay = |track| {
        let (recording, sources) = (Arc::clone(&recording), Arc::clone(&sources));
        Box::new(Replay { recording, track, sources }) as _
    };
    let present = (0..recording.tracks.len()).map(replay).collect();
    let runners = Runners { present, ..Runners::default() };
    let mut results = Results { started: recording.started.clone(), ..lab.start_results(&flavors) };
    probe::run(&lab, &flavors, &probes, &runners, &mut results)?;
    older::mark(&recording, &questions, &sources, &mut results);

    lab.options.flavors = recording.header.flavors.keys().cloned().collect();
    probe::require_evidence(&lab, &results)?;
    results.assess(&lab.baseline(&results)?);
    Ok(results)
}

/// Finds each question's job in the recording: as it is, or else as it was before an edit.
fn sources(
    lab: &Lab,
    Recording { header, jobs, .. }: &Recording,
    flavors: &[Flavor],
    questions: &[Question],
) -> Result<Sources> {
    let saved: HashSet<&String> = jobs.iter().map(|job| &job.digest).collect();
    let (same, mut edited): (Vec<&Question>, Vec<&Question>) =
        questions.iter().partition(|question| saved.contains(&question.digest));
    let mut sources: Sources =
        same.iter().map(|question| (question.digest.clone(), question.digest.clone())).collect();
    if let Some(contents) = &header.contents {
        sources.extend(edited.iter().filter_map(|question| {
            let then = contents.jobs.get(&question.flavor.name)?.get(&question.key())?;
            Some((question.digest.clone(), then.clone()))
        }));
    } else if flavors.len() == header.flavors.len() {
        // Otherwise the jobs of a flavor that is gone could be taken for another's.
        let is_intact = |flavor: &Flavor| {
            header.flavors.get(&flavor.name) == Some(&flavor.digest())
                && same.iter().any(|question| question.flavor.name == flavor.name)
        };
        edited.retain(|question| {
            !is_intact(question.flavor) && question.probes.iter().all(|one| header.has_probe(one))
        });
        let known = lab.probe_names()?;
        let has_every_probe = header.probes.keys().all(|name| known.contains(name));
        let least = if has_every_probe { 0.0 } else { NEARLY_EQUAL };
        // The facts are no flavor's.
        let facts = fp64_lab_flavors::Facts::all()?.map(|facts| job_digest(&facts.job));
        let unclaimed: Vec<_> = (jobs.iter())
            .filter(|job| !sources.contains_key(&job.digest) && !facts.contains(&job.digest))
            .collect();
        sources.extend(likeness::pair(flavors, &edited, &unclaimed, least));
    }
    Ok(sources)
}

/// One track of a recording.
struct Replay {
    recording: Arc<Recording>,
    track: usize,
    sources: Arc<Sources>,
}

impl Runner for Replay {
    fn target(&self) -> &Target {
        &self.recording.tracks[self.track].target
    }

    fn run(&self, Task { job, .. }: &Task) -> Outcome {
        let digest = job_digest(job);
        self.recording.tracks[self.track].answer(self.sources.get(&digest).unwrap_or(&digest), job)
    }
}

//! Reads any file that holds results.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fp64_lab_page::{Recording, Track};
use fp64_lab_results::{Error, Results, Target};
use fp64_lab_runners::{Outcome, Runner, Task};
use rayon::prelude::*;

use crate::lab::{Lab, Runners};
use crate::stages::{facts, probe};

/// How many changed flavors and probes a refusal names.
const NAMED_DIFFERENCES: usize = 5;

/// Reads a run's `results.json`, or judges the raw results that a page saved.
pub fn load(lab: &Lab, path: &Path) -> Result<Results> {
    Results::load(path).or_else(|refusal| load_recording(lab, path, refusal))
}

/// The same for several files, keeping only what `keep` makes of each.
pub fn load_each<Kept: Send>(
    lab: &Lab,
    paths: &[PathBuf],
    keep: impl Fn(&Path, Results) -> Kept + Sync,
) -> Result<Vec<Kept>> {
    let parsed: Vec<_> =
        paths.par_iter().map(|path| Ok(keep(path, Results::load(path)?))).collect();
    // Judging a recording takes every core and much memory, so those go one at a time.
    let or_recording = |(path, parsed): (&PathBuf, Result<Kept, Error>)| {
        parsed.or_else(|refusal| Ok(keep(path, load_recording(lab, path, refusal)?)))
    };
    paths.iter().zip(parsed).map(or_recording).collect()
}

/// Judges a file that was refused as results, or repeats the `refusal` if no page saved it either.
fn load_recording(lab: &Lab, path: &Path, refusal: Error) -> Result<Results> {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let recording = Recording::parse(text.trim_start_matches('\u{feff}')).ok_or(refusal)?;
    let judged = recording.map_err(Into::into).and_then(|recording| judge(lab, recording));
    judged.with_context(|| format!("cannot use {}", path.display()))
}

/// The lab as a page needs it. The page has every kernel, whatever timed out on another day.
pub fn trying_everything(lab: &Lab) -> Lab {
    let mut lab = lab.clone();
    lab.options.retry_timeouts = true;
    lab.options.shard = None;
    lab
}

/// Runs the page's probes again, on runners that answer with what the browser answered.
fn judge(lab: &Lab, Recording { header, started, tracks }: Recording) -> Result<Results> {
    let mut lab = trying_everything(lab);
    let known = lab.probe_names()?;
    let ran = header.probes.keys().filter(|name| known.contains(*name)).cloned();
    lab.options.probes = ran.chain([facts::NAME.to_owned()]).collect();
    let known = lab.known_flavors().filter(|(name, _)| header.flavors.contains_key(*name));
    lab.options.flavors = known.map(|(name, _)| name.clone()).collect();
    let mut flavors = lab.flavors()?;
    // The page has applied each flavor's limits, which name other runners than these.
    flavors.iter_mut().for_each(|flavor| flavor.spec.runners = None);
    let mut probes = lab.probes()?;
    probes.retain(|probe| header.probes.contains_key(&probe.name));

    let present = tracks.into_iter().map(|track| Box::new(Replay(track)) as _).collect();
    let runners = Runners { present, ..Runners::default() };
    let mut results = Results { started, ..lab.start_results(&flavors) };
    probe::run(&lab, &flavors, &probes, &runners, &mut results)?;

    let mut differences = header.differences(&results);
    if differences.len() > NAMED_DIFFERENCES {
        let rest = differences.drain(NAMED_DIFFERENCES..).count();
        differences.push(format!("{rest} more"));
    }
    if !differences.is_empty() {
        bail!(
            "its page tested what this configuration lacks or has changed: {}; use the \
             configuration and the fp64-lab ({}) that wrote the page, or write a new page",
            differences.join(", "),
            header.lab_version
        );
    }
    probe::require_evidence(&lab, &results)?;
    results.assess(&lab.baseline(&results)?);
    Ok(results)
}

struct Replay(Track);

impl Runner for Replay {
    fn target(&self) -> &Target {
        &self.0.target
    }

    fn run(&self, task: &Task) -> Outcome {
        self.0.answer(&task.job)
    }
}

//! Joins a night's jobs, and holds them against the last good night.
//!
//! Each night hands the last good one and the recent ones on to the next, so a long run of bad
//! nights outlasts GitHub's retention of artifacts without losing the good one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fp64_lab_report::markdown;
use fp64_lab_results::join::Diff;
use fp64_lab_results::{Baseline, Results, Target, slug, write_atomically};
use fp64_lab_workflows::{Job, Purpose};
use rayon::prelude::*;
use serde::Serialize;

use crate::folders::{JOBS, NIGHT, PREVIOUS, empty_folder, results_file};
use crate::generate::NEW_FAULTS;
use crate::github::tell_github;
use crate::invoke::{Log, invoke};
use crate::plan::{Suite, suites};
use fp64_lab_engine::lab::Lab;

const LAST_GOOD: &str = "last-good.json";
const HISTORY: &str = "history";

/// Nights in the report's trend, with tonight.
const TREND_NIGHTS: usize = 14;

/// How one configuration's night went.
#[derive(Serialize)]
pub struct NightOutcome {
    name: String,
    /// When the last good night before this one started.
    last_good: Option<String>,
    /// Why this one is not good.
    pub faults: Vec<String>,
}

/// What the night before handed on.
#[derive(Default)]
struct Past {
    /// The last good night.
    good: Option<Results>,
    /// The recent nights' files, the oldest first.
    history: Vec<PathBuf>,
}

/// Judges each configuration's night. With `accept`, changes since the last good one are no fault.
pub fn conclude(lab: &Lab, log: Log, accept: bool) -> Result<Vec<NightOutcome>> {
    let suites = suites(lab)?;
    empty_folder(Path::new(NIGHT))?;
    let mut outcomes = Vec::new();
    for suite in &suites {
        let mut outcome =
            NightOutcome { name: suite.name.clone(), last_good: None, faults: vec![] };
        if let Err(error) = judge(lab, log, accept, suite, &mut outcome) {
            outcome.faults.push(format!("{error:#}"));
        }
        outcomes.push(outcome);
        keep_new_faults(suite)?;
    }
    let summary = summary(&outcomes);
    write_atomically(&Path::new(NIGHT).join("summary.md"), summary.as_bytes())?;
    tell_github("GITHUB_STEP_SUMMARY", &summary)?;
    Ok(outcomes)
}

fn judge(
    lab: &Lab,
    log: Log,
    accept: bool,
    suite: &Suite,
    outcome: &mut NightOutcome,
) -> Result<()> {
    let folder = format!("{NIGHT}/{}", suite.name);
    let [merged, last_good] = ["results.json", LAST_GOOD].map(|name| format!("{folder}/{name}"));
    let Past { good: old, history } = carry_on(&suite.name, &mut outcome.faults)?;
    outcome.last_good = old.as_ref().map(|old| old.started.clone());

    let jobs: Vec<&Job> = suite.jobs.iter().filter(|job| job.purpose == Purpose::Night).collect();
    let (done, missing): (Vec<&Job>, Vec<&Job>) =
        jobs.iter().partition(|job| Path::new(&results_file(job)).exists());
    outcome.faults.extend(missing.iter().map(|job| format!("job {} left no results", job.id)));
    let Some(first) = done.first() else { return Ok(()) };

    let config = first.config_option().into_iter();
    let runners = jobs.iter().flat_map(|job| &job.runners);
    let runners = runners.filter(|_| !suite.config.has_only_shaders());
    let required: BTreeSet<String> = runners.map(|one| format!("--require={one}")).collect();
    let mut merge = vec!["-o".to_owned(), merged.clone()];
    merge.extend(config.chain(required).chain(done.iter().map(|job| results_file(job))));
    if !invoke(lab, log, "merge", &merge)? {
        outcome.faults.push("its results have regressions or gaps".to_owned());
    }
    let mut report = vec![merged.clone()];
    report.extend(history.iter().map(|night| format!("--history={}", night.display())));
    invoke(lab, log, "report", &report)?;

    let tonight = Results::load(Path::new(&merged))?;
    if let Some(old) = old {
        let markdown = format!("--markdown={folder}/diff.md");
        invoke(lab, log, "diff", &[last_good.clone(), merged.clone(), markdown])?;
        if !accept && is_worse(&old, &tonight, suite)? {
            outcome.faults.push("cells got worse or vanished since the last good one".to_owned());
        }
    }
    if outcome.faults.is_empty() {
        copy(Path::new(&merged), Path::new(&last_good))?;
    }
    let newest = format!("{folder}/{HISTORY}/{}.json", slug(&tonight.started));
    Ok(for_the_trend(tonight).save(Path::new(&newest))?)
}

/// Copies what generated programs found into the night, whose artifact is kept longer than a job's.
fn keep_new_faults(suite: &Suite) -> Result<()> {
    for job in suite.jobs.iter().filter(|job| job.programs > 0) {
        let from = Path::new(JOBS).join(&job.id);
        let to = Path::new(NIGHT).join(&suite.name).join(NEW_FAULTS).join(&job.id);
        let Ok(shaders) = std::fs::read_dir(from.join(NEW_FAULTS)) else { continue };
        for file in shaders.flatten().map(|file| file.path()).chain([from.join("summary.md")]) {
            if let Some(name) = file.file_name().filter(|_| file.is_file()) {
                copy(&file, &to.join(name))?;
            }
        }
    }
    Ok(())
}

/// A night without the bulk that no trend shows. Each artifact carries [`TREND_NIGHTS`] of these.
fn for_the_trend(mut night: Results) -> Results {
    for cell in &mut night.cells {
        (cell.worst, cell.picture, cell.digest) = (Vec::new(), None, None);
        (cell.difference, cell.replay) = (None, Vec::new());
    }
    Results { code: Vec::new(), costs: Vec::new(), cost_detail: Default::default(), ..night }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    let bytes = std::fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
    Ok(write_atomically(to, &bytes)?)
}

/// Copies the last good night and the recent ones into tonight's folder.
///
/// A file that cannot be read fails this night, and is left behind so that it fails no other.
fn carry_on(suite: &str, faults: &mut Vec<String>) -> Result<Past> {
    let [from, to] = [PREVIOUS, NIGHT].map(|night| Path::new(night).join(suite));
    let entries = std::fs::read_dir(from.join(HISTORY)).into_iter().flatten().flatten();
    let nights: BTreeSet<PathBuf> =
        entries.map(|e| Path::new(HISTORY).join(e.file_name())).collect();
    let recent = nights.iter().skip(nights.len().saturating_sub(TREND_NIGHTS - 1));
    let last_good = Some(Path::new(LAST_GOOD)).filter(|name| from.join(name).exists());
    let names: Vec<&Path> = recent.map(PathBuf::as_path).chain(last_good).collect();
    let read = |name: &&Path| {
        Results::load(&from.join(name)).map(|night| name.ends_with(LAST_GOOD).then_some(night))
    };
    let mut past = Past::default();
    for (name, night) in names.iter().zip(names.par_iter().map(read).collect::<Vec<_>>()) {
        match night {
            Ok(None) => past.history.push(to.join(name)),
            Ok(good) => past.good = good,
            Err(error) => {
                faults.push(error.to_string());
                continue;
            }
        }
        copy(&from.join(name), &to.join(name))?;
    }
    Ok(past)
}

/// Whether anything got worse that nobody has ruled on.
fn is_worse(old: &Results, tonight: &Results, suite: &Suite) -> Result<bool> {
    let baseline = Baseline::load(&suite.config.baseline(), &tonight.targets)?;
    let runners = || suite.jobs.iter().flat_map(|job| &job.runners);
    let is_required = |target: &Target| runners().any(|runner| runner.matches(target));
    Ok(Diff::of_unrecorded(old, tonight, &baseline, is_required).has_regressions())
}

impl NightOutcome {
    /// The outcome, in a sentence or two.
    pub fn verdict(&self) -> String {
        let verdict = match &self.faults[..] {
            [] => "a good night".to_owned(),
            faults => format!("a bad night: {}", faults.join("; ")),
        };
        match &self.last_good {
            Some(started) => format!("{}: {verdict}. The last good one was {started}.", self.name),
            None => format!("{}: {verdict}. There is no earlier good one.", self.name),
        }
    }
}

/// Every verdict first, and then each configuration's changes and results.
fn summary(outcomes: &[NightOutcome]) -> String {
    let verdicts = outcomes.iter().map(|one| format!("- {}\n", markdown::text(&one.verdict())));
    let mut text = format!("# Nightly\n\n{}", verdicts.collect::<String>());
    for NightOutcome { name, .. } in outcomes {
        let read = |file| std::fs::read_to_string(format!("{NIGHT}/{name}/{file}")).ok();
        let parts: Vec<String> = ["diff.md", "summary.md"].into_iter().filter_map(read).collect();
        text += &format!("\n# {name}\n\n{}", parts.join("\n"));
    }
    text
}

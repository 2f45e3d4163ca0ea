//! Finds the commit of naga or wgpu that changed a cell.

mod cell;
mod reading;

use anyhow::{Context, Result, bail};
use fp64_lab_upstream::{Commit, Mark};
use serde::Serialize;

use self::cell::Watched;
use self::reading::Ends;
use super::side;
use crate::lab::Lab;
use crate::notes::note;

/// One commit that was tried.
#[derive(Serialize)]
pub struct Step {
    /// The commit.
    pub commit: Commit,
    /// Which end it resembles.
    pub mark: Mark,
    /// What the cell is there.
    pub outcome: String,
}

/// A finished bisection.
#[derive(Serialize)]
pub struct Bisection {
    /// The id of the cell.
    pub cell: String,
    /// The first bad commit, or each that it may be where skipped ones hide it; the oldest first.
    pub suspects: Vec<Commit>,
    /// The commits in the order that they were tried.
    pub steps: Vec<Step>,
}

/// Bisects `repository` between two revisions, watching the cell `id`.
pub fn bisect(lab: &Lab, id: &str, repository: &str, good: &str, bad: &str) -> Result<Bisection> {
    let cell = Watched::new(lab, id)?;
    let cache = side::open_cache()?;
    let resolve = |revision| cache.resolve(repository, revision);
    let (good, bad) = (resolve(good)?, resolve(bad)?);
    if cache.is_in_history(&bad, &good)? {
        bail!("--bad does not come after --good; they may be swapped");
    }
    let read = |commit: &Commit| cache.build_commit(commit, cell.scope).map(|b| cell.read(b));
    let at_good = read(&good).context("cannot test --good")?;
    let at_bad = read(&bad).context("cannot test --bad")?;

    let mut steps = vec![
        Step { commit: good.clone(), mark: Mark::Good, outcome: at_good.summary.clone() },
        Step { commit: bad.clone(), mark: Mark::Bad, outcome: at_bad.summary.clone() },
    ];
    let ends = Ends::new(at_good, at_bad, cell.may_improve())?;
    let suspects = cache.bisect(&good, &bad, |commit| -> Result<Mark> {
        if let Some(step) = steps.iter().find(|step| step.commit == *commit) {
            return Ok(step.mark);
        }
        let (mark, outcome) = match read(commit) {
            Ok(reading) => (ends.mark(&reading), reading.summary),
            Err(error) if error.is_unbuildable() => {
                error.to_string().lines().for_each(note);
                (Mark::Skipped, "does not build".to_owned())
            }
            Err(error) => return Err(error.into()),
        };
        note(format!("{mark}: {commit}"));
        steps.push(Step { commit: commit.clone(), mark, outcome });
        Ok(mark)
    })?;
    Ok(Bisection { cell: id.to_owned(), suspects, steps })
}

//! What each flavor did on each target, gathered from baselines and results files.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_results::{Cause, FactCell, Target, Verdict};
use serde::Serialize;
use strum::Display;

use crate::{Query, Situation};

/// What a flavor's cells on one target amount to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It passed every probe that it covers.
    Pass,
    /// Nothing failed, but some probes were skipped or left out.
    Partial,
    /// Some probe failed or gave no answer.
    Fail,
}

/// One cell. Where two records of it differ, the later variant holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CellOutcome {
    Skipped,
    NotCovered,
    Passed,
    Failed,
}

pub(crate) struct Observed {
    pub(crate) target: Target,
    pub(crate) situation: Situation,
    /// By flavor, then by probe.
    outcomes: BTreeMap<String, BTreeMap<String, CellOutcome>>,
}

/// Every cell that is known, by target.
pub struct Observations {
    query: fn(&Target) -> Query,
    by_target: BTreeMap<(String, Situation), Observed>,
}

impl Observations {
    /// No cells yet. `query` describes a target, which takes knowledge of the runners.
    pub fn new(query: fn(&Target) -> Query) -> Self {
        Self { query, by_target: BTreeMap::new() }
    }

    /// Adds a flavor's cells on a target: each probe's name, verdict and cause.
    pub fn add<'a>(
        &mut self,
        target: &Target,
        flavor: &str,
        cells: impl IntoIterator<Item = (&'a str, Verdict, Option<Cause>)>,
    ) {
        let situation = (self.query)(target).situation();
        let observed =
            self.by_target.entry((target.selector(), situation.clone())).or_insert_with(|| {
                Observed { target: target.clone(), situation, outcomes: BTreeMap::new() }
            });
        let known = observed.outcomes.entry(flavor.to_owned()).or_default();
        for (probe, verdict, cause) in cells {
            let outcome = match (verdict, cause) {
                (Verdict::Pass, _) => CellOutcome::Passed,
                (Verdict::Fail | Verdict::Error, _) => CellOutcome::Failed,
                (Verdict::Skipped, Some(Cause::NotCovered)) => CellOutcome::NotCovered,
                (Verdict::Skipped, _) => CellOutcome::Skipped,
            };
            let kept = known.entry(probe.to_owned()).or_insert(outcome);
            *kept = outcome.max(*kept);
        }
    }

    /// Notes that the kind of fence that a flavor has does not hold on a target. That counts as a
    /// failed probe, since the flavor's own probes may pass where an application's code would not.
    pub fn add_lost_fence(&mut self, target: &Target, flavor: &str) {
        self.add(target, flavor, [(FactCell::TEXEL_FENCE, Verdict::Fail, None)]);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Observed> + Clone {
        self.by_target.values()
    }
}

impl Observed {
    /// How a flavor stands against all of `probes`, and the same in words, if any of it ran.
    pub(crate) fn outcome(
        &self,
        flavor: &str,
        probes: &BTreeSet<String>,
    ) -> Option<(Outcome, String)> {
        let outcomes = self.outcomes.get(flavor)?;
        let having = |wanted| outcomes.iter().filter(move |(_, outcome)| **outcome == wanted);
        let (passed, failed) =
            (having(CellOutcome::Passed).count(), having(CellOutcome::Failed).count());
        let is_open =
            |probe: &&String| outcomes.get(*probe).is_none_or(|o| *o == CellOutcome::Skipped);
        Some(match (having(CellOutcome::Failed).next(), probes.iter().filter(is_open).count()) {
            (Some((first, _)), _) => {
                let ran = passed + failed;
                (Outcome::Fail, format!("did not pass {failed} of {ran} probes, such as {first}"))
            }
            _ if passed == 0 => return None,
            (None, 0) => (Outcome::Pass, format!("passed all {passed} probes")),
            (None, open) => {
                (Outcome::Partial, format!("passed {passed} probes; {open} did not run"))
            }
        })
    }
}

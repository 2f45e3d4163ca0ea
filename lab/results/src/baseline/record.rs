//! What one flavor is known to do on one target.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Acceptance;
use crate::assess::DRIFT_BITS;
use crate::{Cause, Cell, Evidence, Target, Verdict};

/// What one cell is known to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// Its verdict.
    pub verdict: Verdict,
    /// The bits that it keeps.
    pub bits: Option<f64>,
    /// Cases that were judged, where some were.
    pub judged: Option<usize>,
    /// Cases that failed, where bits are too few to show a further loss.
    pub failed: Option<usize>,
    /// Why it has no numbers.
    pub cause: Option<Cause>,
    /// On the reference, a hash of its raw results.
    pub digest: Option<String>,
    /// For a time-out that was seen twice, the hash of the flavor that timed out.
    pub source: Option<String>,
}

impl From<&Cell> for Record {
    fn from(cell: &Cell) -> Self {
        Self {
            verdict: cell.verdict,
            bits: cell.bits,
            judged: cell.bits.map(|_| cell.judged),
            failed: cell
                .bits
                .filter(|bits| *bits <= DRIFT_BITS && !cell.must_fail)
                .map(|_| cell.failed),
            cause: cell.cause,
            digest: None,
            source: None,
        }
    }
}

impl Record {
    /// Whether it timed out, or was not tried because a smaller kernel had.
    pub fn is_time_out(&self) -> bool {
        self.cause.is_some_and(Cause::is_time_out)
    }
}

/// What one flavor is known to do on one target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlavorRecord {
    /// Why its failures are accepted. `accept` keeps a reason that is already there.
    pub reason: Option<String>,
    /// The hash of the code that every one of these cells ran, if they all ran the same.
    pub source: Option<String>,
    /// Its cells, by probe.
    pub probes: BTreeMap<String, Record>,
}

impl FlavorRecord {
    /// Records `cells`, which ran on `target` and whose code has the hash `source`.
    pub(super) fn accept(
        &mut self,
        cells: &[&Cell],
        target: &Target,
        source: Option<&String>,
        &Acceptance { reason, unconfirmed, .. }: &Acceptance,
    ) {
        let mut newly_failing = false;
        for cell in cells {
            let mut record = Record::from(*cell);
            record.digest = cell.digest.clone().filter(|_| target.evidence == Evidence::Reference);
            let is_confirmed = record.is_time_out() && !unconfirmed.contains(&cell.id());
            record.source = source.filter(|_| is_confirmed).cloned();
            let old = self.probes.insert(cell.probe.clone(), record);
            newly_failing |=
                cell.verdict.is_failure() && old.is_none_or(|old| old.verdict != cell.verdict);
        }
        let is_of_one_source = self.source.as_ref() == source || self.probes.len() == cells.len();
        self.source = source.filter(|_| is_of_one_source).cloned();
        let given = reason.filter(|_| newly_failing).map(str::to_owned);
        let reason = given.or(self.reason.take()).or_else(|| describe_failures(cells, target));
        self.reason =
            reason.filter(|_| self.probes.values().any(|record| record.verdict.is_failure()));
    }
}

fn describe_failures(cells: &[&Cell], target: &Target) -> Option<String> {
    let worst = (cells.iter().filter(|cell| cell.verdict.is_failure()))
        .min_by(|a, b| a.bits.unwrap_or(-1.0).total_cmp(&b.bits.unwrap_or(-1.0)))?;
    Some(match (worst.verdict, target.evidence) {
        (Verdict::Error, _) => format!("gives no answer on {}: {}", worst.probe, worst.outcome()),
        _ if cells.iter().any(|cell| cell.must_fail) => {
            "it is the control, and must fail".to_owned()
        }
        (_, Evidence::Reference) => "misses its claimed bits even with no rewrites".to_owned(),
        _ => format!("misses its claimed bits as {} compiles it", target.runner),
    })
}

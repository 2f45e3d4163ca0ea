//! What one subject is known to do on one target.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Cause, Cell, Verdict};

/// Bits that a cell may gain or lose without it being news.
pub(crate) const DRIFT_BITS: f64 = 1.0;

/// What one cell is known to do.
#[derive(Clone, Debug, PartialEq, Deserialize)]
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
    /// For a time-out that was seen twice, the hash of the code that timed out.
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

/// What one subject is known to do on one target.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SubjectRecord {
    /// Why its failures are accepted. `accept` keeps a reason that is already there.
    pub reason: Option<String>,
    /// The hash of the code that every one of these cells ran, if they all ran the same.
    pub source: Option<String>,
    /// Its cells, by probe.
    pub probes: BTreeMap<String, Record>,
}

//! What one flavor's numbers on one target mean, given their records.

use std::collections::HashSet;

use super::unfused::EXPECTED;
use crate::baseline::DRIFT_BITS;
use crate::{
    Cause, Cell, Evidence, Finding, FlavorInfo, Index, Known, KnownCell, Record, Severity,
    SubjectRecord, Target, Verdict,
};

const BLIND: &str = "the control passes, so this probe cannot see lost precision here";

/// One flavor's cells on one target.
pub(super) struct Group<'a> {
    pub flavor: &'a FlavorInfo,
    pub target: &'a Target,
    pub cells: Vec<&'a Cell>,
    pub known: Known<'a>,
    /// The target's `fma` rounds twice.
    pub is_unfused: bool,
}

impl Group<'_> {
    pub fn findings(&self, index: &Index) -> Vec<Finding> {
        let has_gone_blind = self.has_gone_blind();
        let broken = self.ops_that_fail_alone(index);
        let assess = |cell: &&Cell| {
            let known = self.known.probe(&cell.probe);
            // A pass that was recorded on this very device and is now lost is still news.
            let is_as_recorded = known.is_none_or(|known| {
                known.target.device != self.target.device || cell.compare(known.record).is_none()
            });
            let is_expected =
                self.is_unfused && cell.may_be_unfused(self.flavor, index.probe(&cell.probe));
            let (severity, message) = match known {
                _ if is_expected && is_as_recorded => {
                    (Severity::Known, format!("{}; {EXPECTED}", cell.outcome()))
                }
                Some(known) => self.recorded(cell, known, has_gone_blind)?,
                None => self.unrecorded(cell)?,
            };
            let ops = index.probe(&cell.probe).map_or(&[][..], |probe| &probe.ops);
            let location = match ops.iter().find(|op| broken.contains(op)).or(ops.last()) {
                Some(suspect) => self.flavor.location(suspect),
                None => self.flavor.first_location(),
            };
            let id = cell.id().to_string();
            Some(Finding::about(&cell.subject, severity, id, message).at(location))
        };
        self.cells.iter().filter_map(assess).collect()
    }

    /// Each cell's id with the recorded hash of its raw results, if this is the reference.
    pub fn recorded_digests(&self) -> impl Iterator<Item = (String, String)> {
        let is_reference = self.target.evidence == Evidence::Reference;
        self.cells.iter().filter(move |_| is_reference).filter_map(|cell| {
            let digest = self.known.probe(&cell.probe)?.record.digest.clone()?;
            Some((cell.id().to_string(), digest))
        })
    }

    /// Whether the flavor ran here with no record at all to be held against.
    pub fn is_unrecorded(&self) -> bool {
        self.known.is_empty() && self.cells.iter().any(|cell| cell.verdict != Verdict::Skipped)
    }

    /// The probes that ran here with no record, although the flavor has others.
    pub fn unrecorded_probes(&self) -> impl Iterator<Item = &str> {
        let ran = self.cells.iter().filter(|cell| cell.verdict != Verdict::Skipped);
        let probes = ran.map(|cell| cell.probe.as_str());
        probes.filter(|probe| !self.known.is_empty() && self.known.probe(probe).is_none())
    }

    fn recorded(
        &self,
        cell: &Cell,
        known: KnownCell,
        has_gone_blind: bool,
    ) -> Option<(Severity, String)> {
        let (mut severity, mut message) =
            cell.compare(known.record).or_else(|| known_failure(cell, known.subject))?;
        if has_gone_blind && known.record.verdict == Verdict::Fail {
            severity = Severity::Regression;
            message += "; the canary no longer collapses, so this runner has gone blind";
        }
        if severity <= Severity::Improvement {
            let beneath = self.target.changes_since(known.target);
            if !beneath.is_empty() {
                message += &format!(" ({})", beneath.join("; "));
            }
            if self.is_down_to_the_release(cell, known) {
                severity = Severity::Reported;
            }
        }
        Some((severity, message))
    }

    /// Whether a difference from another release's record is to be expected of a new release.
    ///
    /// One that flushes subnormals keeps fewer bits and still passes. Each also breaks unguarded
    /// code in its own way, which is no regression for a flavor that is unguarded on purpose.
    fn is_down_to_the_release(&self, cell: &Cell, known: KnownCell) -> bool {
        let is_same_code = known.subject.source.as_ref() == Some(&self.flavor.digest);
        let may_collapse =
            !self.flavor.must_hold() && (is_same_code || self.flavor.is_meant_to_fail());
        known.target.device != self.target.device
            && match cell.verdict {
                Verdict::Pass => known.record.verdict == Verdict::Pass,
                Verdict::Fail => may_collapse,
                Verdict::Error | Verdict::Skipped => false,
            }
    }

    /// One lucky probe is no sign of blindness, so every known collapse must have been rerun.
    fn has_gone_blind(&self) -> bool {
        if !self.flavor.canary {
            return false;
        }
        let passing = self.cells.iter().filter(|cell| cell.verdict == Verdict::Pass);
        let passed: HashSet<&String> = passing.map(|cell| &cell.probe).collect();
        let records = self.known.probes();
        let mut collapses = records.iter().filter(|(_, was)| was.verdict == Verdict::Fail);
        collapses.all(|(probe, _)| passed.contains(probe))
    }

    /// The operations to blame first for a probe that has several.
    fn ops_that_fail_alone<'a>(&self, index: &Index<'a>) -> HashSet<&'a String> {
        let failing = self.cells.iter().filter(|cell| cell.verdict.is_failure());
        let probes = failing.filter_map(|cell| index.probe(&cell.probe));
        probes.filter(|probe| probe.ops.len() == 1).flat_map(|probe| &probe.ops).collect()
    }

    fn unrecorded(&self, cell: &Cell) -> Option<(Severity, String)> {
        let must_hold = self.flavor.must_hold_on(self.target);
        match cell.verdict {
            Verdict::Pass if cell.must_fail => Some((Severity::Regression, BLIND.to_owned())),
            Verdict::Pass | Verdict::Skipped => None,
            Verdict::Fail if self.flavor.control => None,
            Verdict::Fail if !must_hold => Some((Severity::Reported, cell.outcome())),
            Verdict::Fail | Verdict::Error => Some((Severity::Regression, cell.outcome())),
        }
    }
}

impl FlavorInfo {
    /// Whether a failure on a target is a regression until it is recorded.
    pub(crate) fn must_hold_on(&self, target: &Target) -> bool {
        match target.evidence {
            Evidence::Reference => true,
            Evidence::Model => self.immune,
            Evidence::Compiler | Evidence::Device => self.must_hold(),
        }
    }
}

fn known_failure(cell: &Cell, known: &SubjectRecord) -> Option<(Severity, String)> {
    let is_news =
        cell.verdict == Verdict::Error || (cell.verdict == Verdict::Fail && !cell.must_fail);
    is_news.then(|| (Severity::Known, known.excuse(cell)))
}

impl SubjectRecord {
    /// What a finding says of a failure that this records.
    pub(super) fn excuse(&self, cell: &Cell) -> String {
        let reason = self.reason.as_deref().unwrap_or("no reason is recorded");
        format!("{}; known: {reason}", cell.outcome())
    }
}

impl Cell {
    /// How this differs from what it was, if enough to matter.
    pub(crate) fn compare(&self, was: &Record) -> Option<(Severity, String)> {
        use Severity::{Improvement, Regression};
        use Verdict::{Error, Fail, Pass, Skipped};
        if self.subject.as_flavor().is_none() {
            return self.compare_check(was);
        }
        if let Some(judged) = was.judged
            && self.bits.is_some()
            && self.judged * 10 < judged * 9
        {
            let message = format!("judges only {} cases; it judged {judged}", self.judged);
            return Some((Regression, message));
        }
        if let Some(failed) = was.failed.filter(|failed| self.failed * 4 > failed * 5) {
            return Some((Regression, format!("{}; it failed {failed}", self.outcome())));
        }
        let gain = self.bits.zip(was.bits).map_or(0.0, |(now, before)| now - before);
        // Bits are stored in tenths, which binary fractions miss by a hair.
        let drifted = gain.abs() > DRIFT_BITS + 1e-6;
        // A record that was written by hand may name no cause, and then stands for a time-out.
        let recorded_cause = was.cause.unwrap_or(Cause::TimedOut);
        let is_excused = self.cause.is_none_or(|cause| recorded_cause.excuses(cause));
        let severity = match (was.verdict, self.verdict) {
            (Fail | Error | Skipped, Pass) if self.must_fail => {
                return Some((Regression, BLIND.to_owned()));
            }
            (Pass, Fail | Error | Skipped)
            | (Fail, Error | Skipped)
            | (Skipped, Fail | Error)
            | (Error, Fail) => Regression,
            (Error, Error) if !is_excused => Regression,
            _ if drifted && gain < 0.0 => Regression,
            (Fail | Error | Skipped, Pass) => Improvement,
            _ if drifted => Improvement,
            _ => return None,
        };
        let before = match (was.verdict, was.bits, was.cause) {
            (Pass, Some(bits), _) => format!("passed with {bits:.1}"),
            (Fail, Some(bits), _) => format!("failed with {bits:.1}"),
            (_, _, Some(cause)) => format!("was {cause}"),
            (verdict, _, None) => format!("was {verdict}"),
        };
        Some((severity, format!("{}; it {before}", self.outcome())))
    }
}

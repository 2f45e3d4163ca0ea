//! `cells.toml`: every runner's cells, as differences from the reference.
//!
//! ```toml
//! [flavors.naive]
//! runners = [
//!   { source = "34edc8ed7db645cb", on = ["spirv-opt", "strict"] },
//!   { source = "34edc8ed7db645cb", reason = "unguarded", on = ["fast-math", "gl-*"] },
//! ]
//! cells = [
//!   { probe = "add", verdict = "pass", bits = 46.7, judged = 20000, digest = "2738d2c40f248d2e" },
//!   { probe = "add", verdict = "fail", bits = 22.0, judged = 20000, on = ["fast-math", "gl-*"] },
//! ]
//! ```
//!
//! The file needs no other to be read, and is replaced in one step. So a change to the reference
//! cannot reach a runner that was not accepted with it: that runner's old record gets its own line.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::files::{FormatVersion, by_subject, of_kind};
use super::patterns::{abbreviate, selects};
use super::record::{Record, SubjectRecord};
use super::store::TargetRecord;
use crate::{Cause, Evidence, Subject, Verdict};

/// One subject's records, by the name of the runner.
type ByRunner<'a, T> = BTreeMap<&'a str, T>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CellsFile {
    format_version: FormatVersion,
    /// The runner whose records the lines with no `on` are.
    reference: Option<String>,
    /// Every runner that had a file when this was written. Patterns select from these alone.
    runners: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    flavors: BTreeMap<String, Section>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    shaders: BTreeMap<String, Section>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    faults: BTreeMap<String, Section>,
}

/// One subject's records.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    /// The runners on which it has a record. The patterns in `cells` select from these alone.
    runners: Vec<RunnersLine>,
    cells: Vec<CellLine>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RunnersLine {
    source: Option<String>,
    reason: Option<String>,
    on: Vec<String>,
}

/// A [`Record`], with its probe and the runners that share it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CellLine {
    probe: String,
    verdict: Verdict,
    bits: Option<f64>,
    judged: Option<usize>,
    failed: Option<usize>,
    cause: Option<Cause>,
    digest: Option<String>,
    source: Option<String>,
    /// With none, this is the reference's record. Less its digest, it is then also that of each
    /// runner that is on no other line of this probe, and is not `unrecorded`.
    on: Option<Vec<String>>,
    /// The runners that have no record of this probe.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unrecorded: Vec<String>,
}

/// Why a file that is sound TOML has no one meaning.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("`{pattern}` selects none of the runners, in the records of `{subject}`")]
    NoRunner { subject: Subject, pattern: String },
    #[error("`{subject}` has two lines for {runner} in its `runners`")]
    RunnerTwice { subject: Subject, runner: String },
    #[error("`{subject}` has two lines for `{probe}` on {runner}")]
    CellTwice { subject: Subject, probe: String, runner: String },
}

impl CellsFile {
    pub fn new(targets: &BTreeMap<String, TargetRecord>) -> Self {
        let all: Vec<&str> = targets.keys().map(String::as_str).collect();
        let reference = targets.iter().find(|(_, on)| on.target.evidence == Evidence::Reference);
        let reference = reference.map(|(name, _)| name.clone());
        let mut subjects: BTreeMap<&Subject, ByRunner<&SubjectRecord>> = BTreeMap::new();
        for (name, on) in targets {
            for (subject, record) in &on.subjects {
                subjects.entry(subject).or_default().insert(name, record);
            }
        }
        let [flavors, shaders, faults] = of_kind(subjects.into_iter().map(|(subject, records)| {
            (subject.clone(), Section::new(&records, reference.as_deref(), &all))
        }));
        let runners = targets.keys().cloned().collect();
        Self { format_version: FormatVersion::NEWEST, reference, runners, flavors, shaders, faults }
    }

    /// The whole records of each runner that it lists, by the runner's name.
    pub fn into_records(self) -> Result<BTreeMap<String, BTreeMap<Subject, SubjectRecord>>, Fault> {
        let mut targets: BTreeMap<_, BTreeMap<_, _>> =
            self.runners.iter().map(|name| (name.clone(), BTreeMap::new())).collect();
        let all: Vec<&str> = self.runners.iter().map(String::as_str).collect();
        for (subject, section) in by_subject([self.flavors, self.shaders, self.faults]) {
            for (name, record) in section.expand(&subject, self.reference.as_deref(), &all)? {
                targets.entry(name.to_owned()).or_default().insert(subject.clone(), record);
            }
        }
        Ok(targets)
    }
}

impl Section {
    fn new(records: &ByRunner<&SubjectRecord>, reference: Option<&str>, all: &[&str]) -> Self {
        let headings = alike(records.iter().map(|(name, it)| (*name, (&it.source, &it.reason))));
        let runners = headings.into_iter().map(|((source, reason), names)| RunnersLine {
            source: source.clone(),
            reason: reason.clone(),
            on: abbreviate(&names, all),
        });

        let own: Vec<&str> = records.keys().copied().collect();
        let probes: BTreeSet<&String> = records.values().flat_map(|it| it.probes.keys()).collect();
        let mut cells = Vec::new();
        for probe in probes {
            let base = reference.and_then(|name| records.get(name)?.probes.get(probe));
            let inherited = base.map(inherited);
            let others = records.iter().filter(|(name, _)| Some(**name) != reference);
            let others = others.map(|(name, it)| (*name, it.probes.get(probe)));
            let differing = alike(others.filter(|(_, record)| *record != inherited.as_ref()));
            let unrecorded = differing.iter().find(|(record, _)| record.is_none());
            let unrecorded =
                unrecorded.map(|(_, names)| abbreviate(names, &own)).unwrap_or_default();
            cells.extend(base.map(|base| CellLine { unrecorded, ..CellLine::new(probe, base) }));
            cells.extend(differing.iter().filter_map(|(record, names)| {
                Some(CellLine {
                    on: Some(abbreviate(names, &own)),
                    ..CellLine::new(probe, (*record)?)
                })
            }));
        }
        Self { runners: runners.collect(), cells }
    }

    fn expand<'a>(
        self,
        subject: &Subject,
        reference: Option<&str>,
        all: &[&'a str],
    ) -> Result<ByRunner<'a, SubjectRecord>, Fault> {
        let mut records = ByRunner::new();
        for RunnersLine { source, reason, on } in self.runners {
            let record = SubjectRecord { source, reason, probes: BTreeMap::new() };
            for name in select(subject, &on, all)? {
                if records.insert(name, record.clone()).is_some() {
                    let (subject, runner) = (subject.clone(), name.to_owned());
                    return Err(Fault::RunnerTwice { subject, runner });
                }
            }
        }

        let own: Vec<&str> = records.keys().copied().collect();
        let mut probes: BTreeMap<&String, Vec<&CellLine>> = BTreeMap::new();
        self.cells.iter().for_each(|line| probes.entry(&line.probe).or_default().push(line));
        for (probe, lines) in probes {
            let twice = |runner: &str| Fault::CellTwice {
                subject: subject.clone(),
                probe: probe.clone(),
                runner: runner.to_owned(),
            };
            let (mut base, mut named) = (None, ByRunner::new());
            for line in lines {
                if line.on.is_none() && base.replace(line.record()).is_some() {
                    return Err(twice("the reference"));
                }
                let on = line.on.as_deref().unwrap_or_default();
                for (patterns, line) in [(on, Some(line)), (&line.unrecorded, None)] {
                    for name in select(subject, patterns, &own)? {
                        if named.insert(name, line).is_some() {
                            return Err(twice(name));
                        }
                    }
                }
            }
            for (name, record) in &mut records {
                let cell = match named.get(name) {
                    Some(line) => line.map(CellLine::record),
                    None if Some(*name) == reference => base.clone(),
                    None => base.as_ref().map(inherited),
                };
                record.probes.extend(cell.map(|cell| (probe.clone(), cell)));
            }
        }
        Ok(records)
    }
}

impl CellLine {
    fn new(probe: &str, record: &Record) -> Self {
        let Record { verdict, bits, judged, failed, cause, digest, source } = record.clone();
        let (probe, on, unrecorded) = (probe.to_owned(), None, Vec::new());
        Self { probe, verdict, bits, judged, failed, cause, digest, source, on, unrecorded }
    }

    fn record(&self) -> Record {
        let Self { verdict, bits, judged, failed, cause, .. } = *self;
        let (digest, source) = (self.digest.clone(), self.source.clone());
        Record { verdict, bits, judged, failed, cause, digest, source }
    }
}

/// The record of a runner that does as the reference does. Only the reference keeps a digest.
fn inherited(reference: &Record) -> Record {
    Record { digest: None, ..reference.clone() }
}

/// Each distinct value with the runners that have it, in the order of the first such runner.
fn alike<'a, T: PartialEq>(values: impl Iterator<Item = (&'a str, T)>) -> Vec<(T, Vec<&'a str>)> {
    let mut groups: Vec<(T, Vec<&str>)> = Vec::new();
    for (name, value) in values {
        match groups.iter_mut().find(|(known, _)| *known == value) {
            Some((_, names)) => names.push(name),
            None => groups.push((value, vec![name])),
        }
    }
    groups
}

/// The runners that some patterns select. A misspelt one is refused, or its runner would silently
/// take the reference's record.
fn select<'a>(
    subject: &Subject,
    patterns: &[String],
    from: &[&'a str],
) -> Result<Vec<&'a str>, Fault> {
    let mut names = Vec::new();
    for pattern in patterns {
        let before = names.len();
        names.extend(from.iter().filter(|name| selects(pattern, name)));
        if names.len() == before {
            return Err(Fault::NoRunner { subject: subject.clone(), pattern: pattern.clone() });
        }
    }
    Ok(names)
}

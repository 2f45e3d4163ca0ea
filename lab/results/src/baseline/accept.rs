//! Records a run over what is known.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::audit_record::AuditRecord;
use super::record::{Record, SubjectRecord};
use super::shader_record::ShaderRecord;
use super::store::{Baseline, TargetRecord, record_name};
use super::unchecked::Declared;
use crate::{Cell, CellId, Error, Evidence, Results, Target, Verdict, WHOLE, declared_name};

/// A run to record. Cells that it lacks keep their records, unless those are no longer wanted.
pub struct Acceptance<'a> {
    /// The run.
    pub results: &'a Results,
    /// Why its new failures are accepted. With none, they get a reason that describes them.
    pub reason: Option<&'a str>,
    /// With this, the older records that it does not call for are removed, on every target.
    pub keeps_only: Option<&'a dyn Declared>,
    /// The ids of the cells whose time-outs were seen only once. Later runs still try them.
    pub unconfirmed: &'a BTreeSet<CellId>,
}

impl Acceptance<'_> {
    /// Updates the baseline in `folder`, and returns the files that changed.
    pub fn record(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        Baseline::update(folder, |baseline| {
            if let Some(declared) = self.keeps_only {
                baseline.retain(declared);
            }
            self.record_targets(baseline);
            self.record_shaders(baseline);
            for cell in &self.results.costs {
                baseline.costs.entry(cell.subject.clone()).or_default().accept(cell);
            }
            baseline.costs.retain(|_, costs| {
                costs.forget_stale_fxc();
                !costs.is_empty()
            });
            baseline.accept_statistics(self.results);
            for flavor in &self.results.flavors {
                baseline.audits.extend(AuditRecord::of(flavor).map(|it| (flavor.name.clone(), it)));
            }
        })
    }

    /// What was checked of a shader replaces its records, so that a function that is gone leaves none.
    fn record_shaders(&self, baseline: &mut Baseline) {
        for shader in &self.results.shaders {
            baseline.shaders.extend(ShaderRecord::of(shader).map(|it| (shader.name.clone(), it)));
            for on in baseline.targets.values_mut() {
                let Some(record) = on.subjects.get_mut(&shader.subject()) else { continue };
                record.probes.retain(|name, _| {
                    name == WHOLE
                        || shader
                            .functions
                            .iter()
                            .any(|function| function.name == declared_name(name))
                });
                if record.probes.is_empty() {
                    on.subjects.remove(&shader.subject());
                }
            }
            let costs = baseline.costs.entry(shader.subject()).or_default();
            costs.forget(&shader.counted_on);
            for (name, gap) in shader.gaps() {
                costs.uncounted.entry(name.to_owned()).or_default().insert(gap.backend);
            }
        }
        baseline.shaders.retain(|_, record| !record.verdicts.is_empty());
        baseline.costs.retain(|_, costs| !costs.is_empty());
    }

    /// A record holds only what was measured on its own device. Twins on one device share one.
    fn record_targets(&self, baseline: &mut Baseline) {
        let records = &mut baseline.targets;
        let older: BTreeSet<String> = records.keys().cloned().collect();
        for target in &self.results.targets {
            let name = record_name(target);
            let kept = records.remove(&name).map(|it| (it.facts, it.unanswered_facts, it.subjects));
            let (facts, unanswered_facts, subjects) = kept.unwrap_or_default();
            let target = Target { twin: None, ..target.clone() };
            records.insert(name, TargetRecord { target, facts, unanswered_facts, subjects });
        }
        let index = self.results.index();
        for ((subject, id), cells) in self.results.groups() {
            let Some(target) = index.target(id) else { continue };
            let Some(on) = records.get_mut(&record_name(target)) else { continue };
            let source = index.flavor_of(subject).filter(|one| !one.older).map(|one| &one.digest);
            let source = source.or(index.shader_of(subject).map(|one| &one.digest));
            let record = on.subjects.entry(subject.clone()).or_default();
            if subject.as_flavor().is_none() {
                // A run checks all of a shader's functions or none, so any others are gone.
                record.probes.retain(|name, _| cells.iter().any(|cell| cell.probe == *name));
            }
            record.accept(&cells, target, source, self);
        }
        for cell in &self.results.facts {
            let Some(target) = index.target(&cell.target) else { continue };
            let Some(on) = records.get_mut(&record_name(target)) else { continue };
            if let Some(holds) = cell.holds {
                on.facts.insert(cell.fact.clone(), holds);
                on.unanswered_facts.remove(&cell.fact);
            }
            on.unanswered_facts.extend(cell.fault().map(|fault| (cell.fact.clone(), fault)));
        }
        records.retain(|name, on| older.contains(name) || !on.is_empty());
    }
}

impl TargetRecord {
    fn is_empty(&self) -> bool {
        self.subjects.is_empty() && self.facts.is_empty() && self.unanswered_facts.is_empty()
    }
}

impl SubjectRecord {
    /// Records `cells`, which ran on `target` and whose code has the hash `source`.
    fn accept(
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
        _ if worst.subject.as_fault().is_some() => "it is a known fault".to_owned(),
        _ if worst.subject.as_shader().is_some() => "it was accepted as it is".to_owned(),
        (Verdict::Error, _) => format!("gives no answer on {}: {}", worst.probe, worst.outcome()),
        _ if cells.iter().any(|cell| cell.must_fail) => {
            "it is the control, and must fail".to_owned()
        }
        (_, Evidence::Reference) => "misses its claimed bits even with no rewrites".to_owned(),
        _ => format!("misses its claimed bits as {} compiles it", target.runner),
    })
}

//! Records a run over what is known.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::{AUDITS_FILE, AuditsFile, COSTS_FILE, CostsFile, TargetFile, file_name, save};
use super::lock::Lock;
use super::{AuditRecord, Baseline, Declared};
use crate::{Error, FORMAT_VERSION, Results, Target};

/// A run to record. Cells that it lacks keep their records, unless those are no longer wanted.
pub struct Acceptance<'a> {
    /// The run.
    pub results: &'a Results,
    /// Why its new failures are accepted. With none, they get a reason that describes them.
    pub reason: Option<&'a str>,
    /// With this, the older records that it does not call for are removed, on every target.
    pub keeps_only: Option<&'a dyn Declared>,
    /// The ids of the cells whose time-outs were seen only once. Later runs still try them.
    pub unconfirmed: &'a BTreeSet<String>,
}

impl Acceptance<'_> {
    /// Updates the baseline in `folder`, and returns the files that changed.
    pub fn record(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let _lock = Lock::take(folder)?;
        let old = Baseline::load_all(folder)?;
        let mut new = old.clone();
        if let Some(declared) = self.keeps_only {
            new.retain(declared);
        }
        self.record_targets(&mut new);
        self.record_costs(&mut new.costs);
        self.record_audits(&mut new.audits);

        let mut written = Vec::new();
        for (name, file) in &new.targets {
            if old.targets.get(name).map_or(!file.is_empty(), |old| old != file) {
                save(&folder.join(name), file, 3)?;
                written.push(folder.join(name));
            }
        }
        if new.costs != old.costs {
            let costs = CostsFile { format_version: FORMAT_VERSION, ..new.costs };
            save(&folder.join(COSTS_FILE), &costs, 2)?;
            written.push(folder.join(COSTS_FILE));
        }
        if new.audits != old.audits {
            let audits = AuditsFile { format_version: FORMAT_VERSION, ..new.audits };
            save(&folder.join(AUDITS_FILE), &audits, 3)?;
            written.push(folder.join(AUDITS_FILE));
        }
        Ok(written)
    }

    /// A file holds only what was measured on its own device. Twins on one device share a file.
    fn record_targets(&self, baseline: &mut Baseline) {
        let files = &mut baseline.targets;
        for target in &self.results.targets {
            let name = file_name(target);
            let older = files.remove(&name).map(|it| (it.facts, it.unanswered_facts, it.flavors));
            let (facts, unanswered_facts, flavors) = older.unwrap_or_default();
            let (format_version, target) =
                (FORMAT_VERSION, Target { twin: None, ..target.clone() });
            files.insert(
                name,
                TargetFile { format_version, target, facts, unanswered_facts, flavors },
            );
        }
        let index = self.results.index();
        for ((flavor, id), cells) in self.results.groups() {
            let Some(target) = index.target(id) else { continue };
            let Some(file) = files.get_mut(&file_name(target)) else { continue };
            let source = index.flavor(flavor).filter(|one| !one.older).map(|one| &one.digest);
            let record = file.flavors.entry(flavor.to_owned()).or_default();
            record.accept(&cells, target, source, self);
        }
        for cell in &self.results.facts {
            let Some(target) = index.target(&cell.target) else { continue };
            let Some(file) = files.get_mut(&file_name(target)) else { continue };
            if let Some(holds) = cell.holds {
                file.facts.insert(cell.fact.clone(), holds);
                file.unanswered_facts.remove(&cell.fact);
            }
            file.unanswered_facts.extend(cell.fault().map(|fault| (cell.fact.clone(), fault)));
        }
    }

    fn record_costs(&self, costs: &mut CostsFile) {
        for cell in &self.results.costs {
            costs.over_budget.remove(&cell.id());
            costs.over_budget.extend(cell.is_over_budget().then(|| cell.id()));
            let ops = costs.inlined_size.entry(cell.flavor.clone()).or_default();
            ops.entry(cell.op.clone()).or_default().insert(cell.backend, cell.inlined_size);
        }
    }

    fn record_audits(&self, audits: &mut AuditsFile) {
        for flavor in &self.results.flavors {
            let Some(AuditRecord { verdict, unproved }) = AuditRecord::of(flavor) else { continue };
            audits.verdicts.insert(flavor.name.clone(), verdict);
            audits.unproved.remove(&flavor.name);
            audits.unproved.extend(unproved.map(|unproved| (flavor.name.clone(), unproved)));
        }
    }
}

impl TargetFile {
    fn is_empty(&self) -> bool {
        self.flavors.is_empty() && self.facts.is_empty() && self.unanswered_facts.is_empty()
    }
}

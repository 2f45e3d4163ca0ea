//! Records a run over what is known.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Baseline;
use super::files::{AUDITS_FILE, AuditsFile, COSTS_FILE, CostsFile, TargetFile, file_name, save};
use super::lock::Lock;
use crate::{Error, FORMAT_VERSION, Results, Target};

/// A run to record. Cells that it lacks keep their records, unless those are no longer wanted.
pub struct Acceptance<'a> {
    /// The run.
    pub results: &'a Results,
    /// Why its new failures are accepted. With none, they get a reason that describes them.
    pub reason: Option<&'a str>,
    /// Whether the older records of a flavor stay.
    pub keeps_flavor: &'a dyn Fn(&str) -> bool,
    /// Whether the older records of a probe stay.
    pub keeps_probe: &'a dyn Fn(&str) -> bool,
}

impl Acceptance<'_> {
    /// Updates the baseline in `folder`, and returns the files that changed.
    pub fn record(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let _lock = Lock::take(folder)?;
        let old = Baseline::load(folder, &self.results.targets)?;
        let mut written = Vec::new();
        for (name, new) in self.targets(&old) {
            if old.targets.get(&name) != Some(&new) && !new.is_empty() {
                save(&folder.join(&name), &new, 3)?;
                written.push(folder.join(name));
            }
        }
        let costs = self.costs(&old.costs);
        if costs != old.costs {
            let costs = CostsFile { format_version: FORMAT_VERSION, ..costs };
            save(&folder.join(COSTS_FILE), &costs, 2)?;
            written.push(folder.join(COSTS_FILE));
        }
        let audits = self.audits(&old.audits);
        if audits != old.audits {
            let audits = AuditsFile { format_version: FORMAT_VERSION, ..audits };
            save(&folder.join(AUDITS_FILE), &audits, 1)?;
            written.push(folder.join(AUDITS_FILE));
        }
        Ok(written)
    }

    /// The files of the run's targets, by name. Twins on one device share a file.
    fn targets(&self, old: &Baseline) -> BTreeMap<String, TargetFile> {
        let mut files = BTreeMap::new();
        for target in &self.results.targets {
            files.insert(file_name(target), self.carried_over(old, target));
        }
        let index = self.results.index();
        for ((flavor, id), cells) in self.results.groups() {
            let Some(target) = index.target(id) else { continue };
            let Some(file) = files.get_mut(&file_name(target)) else { continue };
            let source = index.flavor(flavor).map(|flavor| &flavor.digest);
            let record = file.flavors.entry(flavor.to_owned()).or_default();
            record.accept(&cells, target, source, self.reason);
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
        files
    }

    /// A target's file, with today's versions and the older records that stay.
    fn carried_over(&self, old: &Baseline, target: &Target) -> TargetFile {
        let older = old.file(target).cloned().map(|it| (it.facts, it.unanswered_facts, it.flavors));
        let (facts, unanswered_facts, mut flavors) = older.unwrap_or_default();
        flavors.retain(|flavor, record| {
            record.probes.retain(|probe, _| (self.keeps_probe)(probe));
            (self.keeps_flavor)(flavor) && !record.probes.is_empty()
        });
        let target = Target { twin: None, ..target.clone() };
        TargetFile { format_version: FORMAT_VERSION, target, facts, unanswered_facts, flavors }
    }

    fn costs(&self, old: &CostsFile) -> CostsFile {
        let mut costs = old.clone();
        costs.inlined_size.retain(|flavor, _| (self.keeps_flavor)(flavor));
        // An id is `flavor/cost-op/backend`, and a flavor's name may hold slashes.
        costs.over_budget.retain(|id| id.rsplitn(3, '/').last().is_some_and(self.keeps_flavor));
        for cell in &self.results.costs {
            costs.over_budget.remove(&cell.id());
            costs.over_budget.extend(cell.is_over_budget().then(|| cell.id()));
            let ops = costs.inlined_size.entry(cell.flavor.clone()).or_default();
            ops.entry(cell.op.clone()).or_default().insert(cell.backend, cell.inlined_size);
        }
        costs
    }

    fn audits(&self, old: &AuditsFile) -> AuditsFile {
        let mut audits = old.clone();
        audits.verdicts.retain(|flavor, _| (self.keeps_flavor)(flavor));
        for flavor in &self.results.flavors {
            let verdict = flavor.audit.as_ref().map(|audit| audit.verdict);
            audits.verdicts.extend(verdict.map(|verdict| (flavor.name.clone(), verdict)));
        }
        audits
    }
}

impl TargetFile {
    fn is_empty(&self) -> bool {
        self.flavors.is_empty() && self.facts.is_empty() && self.unanswered_facts.is_empty()
    }
}

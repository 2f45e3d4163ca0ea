//! The recorded bits, costs and known failures: a TOML file for each target, costs and audits.

mod accept;
mod audit_record;
mod files;
mod known;
mod lock;
mod record;
mod unchecked;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use self::accept::Acceptance;
pub(crate) use self::audit_record::AuditRecord;
use self::files::{
    AUDITS_FILE, AuditsFile, COSTS_FILE, CostsFile, TargetFile, file_name, is_foreign, load,
    target_file_names,
};
pub use self::known::{Known, KnownCell};
pub use self::record::{FlavorRecord, Record};
pub use self::unchecked::{Declared, Unchecked};
use crate::{Cause, CostCell, Error, Target, slug};

/// A folder of records. One that does not exist is empty.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// By the name of the file.
    targets: BTreeMap<String, TargetFile>,
    costs: CostsFile,
    audits: AuditsFile,
}

impl Baseline {
    /// Reads the costs, the audits and the records of `targets`, on every version of each.
    pub fn load<'a>(
        folder: &Path,
        targets: impl IntoIterator<Item = &'a Target>,
    ) -> Result<Self, Error> {
        let stems: BTreeSet<String> = targets.into_iter().map(|on| slug(&on.selector())).collect();
        let is_wanted = |name: &str| name.split('.').next().is_some_and(|it| stems.contains(it));
        Self::load_named(folder, is_wanted)
    }

    /// Reads the records of every target, whether or not it ran.
    pub fn load_all(folder: &Path) -> Result<Self, Error> {
        Self::load_named(folder, |_| true)
    }

    fn load_named(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Self, Error> {
        let costs = load(&folder.join(COSTS_FILE))?.unwrap_or_default();
        let audits = load(&folder.join(AUDITS_FILE))?.unwrap_or_default();
        let mut baseline = Self { targets: BTreeMap::new(), costs, audits };
        for name in target_file_names(folder)?.into_iter().filter(|name| is_wanted(name)) {
            let path = folder.join(&name);
            match load(&path) {
                Err(_) if is_foreign(&path) => {}
                file => baseline.targets.extend(file?.map(|file| (name, file))),
            }
        }
        Ok(baseline)
    }

    /// The name of each flavor that has any record.
    pub(crate) fn flavors(&self) -> BTreeSet<&String> {
        let measured = self.targets.values().flat_map(|file| file.flavors.keys());
        measured.chain(self.costs.inlined_size.keys()).chain(self.audits.verdicts.keys()).collect()
    }

    /// Each target that was read, as it was when its results were recorded.
    pub(crate) fn targets(&self) -> impl Iterator<Item = &Target> {
        self.targets.values().map(|file| &file.target)
    }

    /// What a flavor is known to do on each target that was read.
    pub fn records_of(&self, flavor: &str) -> impl Iterator<Item = (&Target, &FlavorRecord)> {
        self.targets.values().filter_map(|file| Some((&file.target, file.flavors.get(flavor)?)))
    }

    /// The recorded inlined size of a cost cell.
    pub fn cost(&self, cell: &CostCell) -> Option<u64> {
        self.costs.inlined_size.get(&cell.flavor)?.get(&cell.op)?.get(&cell.backend).copied()
    }

    /// Whether a cost cell was over budget when it was accepted.
    pub(crate) fn was_over_budget(&self, cell: &CostCell) -> bool {
        self.costs.over_budget.contains(&cell.id())
    }

    /// Whether this very version of a target has a file.
    pub(crate) fn has_file(&self, target: &Target) -> bool {
        self.targets.contains_key(&file_name(target))
    }

    /// Whether a fact was true of a target.
    pub fn fact(&self, target: &Target, fact: &str) -> Option<bool> {
        self.versions_of(target).find_map(|file| file.facts.get(fact).copied())
    }

    /// The fault that is known to leave a fact unanswered on a target.
    pub fn fact_fault(&self, target: &Target, fact: &str) -> Option<Cause> {
        let was_asked = |file: &&TargetFile| {
            file.facts.contains_key(fact) || file.unanswered_facts.contains_key(fact)
        };
        self.versions_of(target).find(was_asked)?.unanswered_facts.get(fact).copied()
    }

    /// A flavor's recorded audit.
    pub(crate) fn audit(&self, flavor: &str) -> Option<AuditRecord> {
        let verdict = *self.audits.verdicts.get(flavor)?;
        Some(AuditRecord { verdict, unproved: self.audits.unproved.get(flavor).cloned() })
    }
}

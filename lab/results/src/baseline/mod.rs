//! The recorded bits, costs and known failures: a TOML file for each target, costs and audits.

mod accept;
mod files;
mod lock;
mod record;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

pub use self::accept::Acceptance;
use self::files::{
    AUDITS_FILE, AuditsFile, COSTS_FILE, CostsFile, TargetFile, file_name, is_foreign, load,
};
pub use self::record::{FlavorRecord, Record};
use crate::{Cause, CostCell, Error, Target, audit};

/// A folder of records. One that does not exist is empty.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// By the name of the file.
    targets: BTreeMap<String, TargetFile>,
    costs: CostsFile,
    audits: AuditsFile,
}

impl Baseline {
    /// Reads the costs, the audits and the records of `targets`.
    pub fn load<'a>(
        folder: &Path,
        targets: impl IntoIterator<Item = &'a Target>,
    ) -> Result<Self, Error> {
        let costs = load(&folder.join(COSTS_FILE))?.unwrap_or_default();
        let audits = load(&folder.join(AUDITS_FILE))?.unwrap_or_default();
        let mut baseline = Self { targets: BTreeMap::new(), costs, audits };
        for name in targets.into_iter().map(file_name) {
            if !baseline.targets.contains_key(&name) {
                baseline.targets.extend(load(&folder.join(&name))?.map(|file| (name, file)));
            }
        }
        Ok(baseline)
    }

    /// Reads the records of every target, whether or not it ran.
    pub fn load_all(folder: &Path) -> Result<Self, Error> {
        let mut baseline = Self::load(folder, [])?;
        let entries = match std::fs::read_dir(folder).and_then(Iterator::collect) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            entries => entries.map_err(|source| Error::Read { path: folder.to_owned(), source })?,
        };
        for entry in entries {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if name.ends_with(".toml") && name != COSTS_FILE && name != AUDITS_FILE {
                match load(&path) {
                    Err(_) if is_foreign(&path) => {}
                    file => baseline.targets.extend(file?.map(|file| (name, file))),
                }
            }
        }
        Ok(baseline)
    }

    /// Each target that was read, as it was when its results were recorded.
    pub(crate) fn targets(&self) -> impl Iterator<Item = &Target> {
        self.targets.values().map(|file| &file.target)
    }

    /// What a flavor is known to do on each target that was read.
    pub fn records_of(&self, flavor: &str) -> impl Iterator<Item = (&Target, &FlavorRecord)> {
        self.targets.values().filter_map(|file| Some((&file.target, file.flavors.get(flavor)?)))
    }

    /// What a flavor is known to do on a target.
    pub fn flavor(&self, target: &Target, flavor: &str) -> Option<&FlavorRecord> {
        self.file(target)?.flavors.get(flavor)
    }

    /// The recorded inlined size of a cost cell.
    pub fn cost(&self, cell: &CostCell) -> Option<u64> {
        self.costs.inlined_size.get(&cell.flavor)?.get(&cell.op)?.get(&cell.backend).copied()
    }

    /// Whether a cost cell was over budget when it was accepted.
    pub(crate) fn was_over_budget(&self, cell: &CostCell) -> bool {
        self.costs.over_budget.contains(&cell.id())
    }

    /// The target as it was when its results were recorded.
    pub(crate) fn recorded_target(&self, target: &Target) -> Option<&Target> {
        self.file(target).map(|file| &file.target)
    }

    /// Whether a fact was true of a target.
    pub(crate) fn fact(&self, target: &Target, fact: &str) -> Option<bool> {
        self.file(target)?.facts.get(fact).copied()
    }

    /// The fault that is known to leave a fact unanswered on a target.
    pub(crate) fn fact_fault(&self, target: &Target, fact: &str) -> Option<Cause> {
        self.file(target)?.unanswered_facts.get(fact).copied()
    }

    /// A flavor's recorded audit verdict.
    pub(crate) fn audit(&self, flavor: &str) -> Option<audit::Verdict> {
        self.audits.verdicts.get(flavor).copied()
    }

    fn file(&self, target: &Target) -> Option<&TargetFile> {
        self.targets.get(&file_name(target))
    }
}

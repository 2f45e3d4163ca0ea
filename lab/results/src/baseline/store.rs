//! A baseline in memory.

use std::collections::{BTreeMap, BTreeSet};

use super::audit_record::AuditRecord;
use super::costs::Costs;
use super::record::SubjectRecord;
use super::shader_record::ShaderRecord;
use super::statistics::ByTool;
use crate::{Cause, CostCell, Subject, Target, slug};

/// A folder of records. One that does not exist is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseline {
    /// By [`record_name`].
    pub(super) targets: BTreeMap<String, TargetRecord>,
    pub(super) costs: BTreeMap<Subject, Costs>,
    pub(super) statistics: BTreeMap<Subject, ByTool>,
    /// By flavor.
    pub(super) audits: BTreeMap<String, AuditRecord>,
    /// By shader.
    pub(super) shaders: BTreeMap<String, ShaderRecord>,
}

/// What is known of one target.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct TargetRecord {
    pub target: Target,
    /// Each fact's last answer.
    pub facts: BTreeMap<String, bool>,
    /// The facts that a fault is known to leave unanswered.
    pub unanswered_facts: BTreeMap<String, Cause>,
    pub subjects: BTreeMap<Subject, SubjectRecord>,
}

/// What `cells.toml` calls a target. Its own file has this name and `.toml`.
pub(super) fn record_name(target: &Target) -> String {
    let device = target.device.as_deref().map(|device| format!(".{}", slug(device)));
    slug(&target.selector()) + &device.unwrap_or_default()
}

impl Baseline {
    /// The name of each flavor that has any record.
    pub(crate) fn flavors(&self) -> BTreeSet<&str> {
        let names = self.with_cells().chain(self.costs.keys()).filter_map(Subject::as_flavor);
        names.chain(self.audits.keys().map(String::as_str)).collect()
    }

    /// The name of each shader that has any record.
    pub(crate) fn shaders(&self) -> BTreeSet<&str> {
        let named = self.with_cells().chain(self.costs.keys()).filter_map(Subject::as_shader);
        named.chain(self.shaders.keys().map(String::as_str)).collect()
    }

    /// Each subject that has cells, once for each target.
    pub(super) fn with_cells(&self) -> impl Iterator<Item = &Subject> {
        self.targets.values().flat_map(|on| on.subjects.keys())
    }

    /// A shader's recorded audit.
    pub(crate) fn shader(&self, name: &str) -> Option<&ShaderRecord> {
        self.shaders.get(name)
    }

    /// A subject's recorded costs.
    pub(crate) fn costs_of(&self, subject: &Subject) -> Option<&Costs> {
        self.costs.get(subject)
    }

    /// Each target that was read, as it was when its results were recorded.
    pub(crate) fn targets(&self) -> impl Iterator<Item = &Target> {
        self.targets.values().map(|on| &on.target)
    }

    /// What a flavor is known to do on each target that was read.
    pub fn records_of(&self, flavor: &str) -> impl Iterator<Item = (&Target, &SubjectRecord)> {
        let subject = Subject::flavor(flavor);
        self.targets.values().filter_map(move |on| Some((&on.target, on.subjects.get(&subject)?)))
    }

    /// The recorded inlined size of a cost cell.
    pub fn cost(&self, cell: &CostCell) -> Option<u64> {
        self.costs.get(&cell.subject)?.inlined_size.get(&cell.op)?.get(&cell.backend).copied()
    }

    /// Whether a cost cell was over budget when it was accepted.
    pub fn was_over_budget(&self, cell: &CostCell) -> bool {
        let over = self.costs.get(&cell.subject).and_then(|costs| costs.over_budget.get(&cell.op));
        over.is_some_and(|backends| backends.contains(&cell.backend))
    }

    /// Whether a cost cell's record excuses its being over budget.
    pub(crate) fn excuses(&self, cell: &CostCell) -> bool {
        let doubted =
            self.costs.get(&cell.subject).and_then(|it| it.predicted_refusal.get(&cell.op));
        let was_doubted = doubted.is_some_and(|backends| backends.contains(&cell.backend));
        let by_fxc = self.costs.get(&cell.subject).and_then(|costs| costs.fxc_record(cell));
        // A measurement is held to FXC's record where there is one, and a prediction to either.
        let was_over = match by_fxc.map(|record| record.over_budget) {
            Some(by_fxc) if cell.counts.measured.is_some() => by_fxc,
            by_fxc => by_fxc == Some(true) || self.was_over_budget(cell),
        };
        cell.is_excused(was_over, was_doubted)
    }

    /// Whether this very version of a target has a file.
    pub(crate) fn has_file(&self, target: &Target) -> bool {
        self.targets.contains_key(&record_name(target))
    }

    /// A flavor's recorded audit.
    pub(crate) fn audit(&self, flavor: &str) -> Option<&AuditRecord> {
        self.audits.get(flavor)
    }
}

//! What a flavor's audit was when it was accepted, and `audits.toml`.

use std::collections::BTreeMap;

use fp64_lab_audit::Verdict;
use serde::{Deserialize, Serialize};

use super::files::FormatVersion;
use super::shader_record::ShaderRecord;
use super::store::Baseline;
use crate::FlavorInfo;

/// One flavor's accepted audit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AuditRecord {
    /// The worst of its functions' verdicts.
    pub verdict: Verdict,
    /// A proved flavor needs none.
    pub unproved: Option<Unproved>,
}

/// What was accepted of a flavor that is not proved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Unproved {
    /// It claimed immunity all the same.
    immune: bool,
    functions: BTreeMap<String, Verdict>,
}

impl AuditRecord {
    /// The record that accepting a flavor's audit would leave, if it was audited.
    pub fn of(flavor: &FlavorInfo) -> Option<Self> {
        let audit = flavor.audit.as_ref()?;
        let mut functions = BTreeMap::new();
        // An operation and another function may share a name.
        for function in &audit.functions {
            let worst = functions.entry(function.name.clone()).or_insert(function.verdict);
            *worst = function.verdict.max(*worst);
        }
        let unproved = Unproved { immune: flavor.immune, functions };
        let unproved = (audit.verdict != Verdict::Proved).then_some(unproved);
        Some(Self { verdict: audit.verdict, unproved })
    }

    /// A function's accepted verdict. Where functions are not listed, the flavor's stands for each.
    pub fn function(&self, name: &str) -> Option<Verdict> {
        match &self.unproved {
            Some(unproved) => unproved.functions.get(name).copied(),
            None => Some(self.verdict),
        }
    }

    /// Whether it was accepted before the flavor claimed immunity, and so cannot excuse that claim.
    pub fn predates_immunity(&self) -> bool {
        self.unproved.as_ref().is_some_and(|unproved| !unproved.immune)
    }
}

/// Format 1 is the same, with no shaders.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AuditsFile {
    pub format_version: FormatVersion,
    /// By flavor.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    verdicts: BTreeMap<String, Verdict>,
    /// What was accepted of each flavor that is not proved.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    unproved: BTreeMap<String, Unproved>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    shaders: BTreeMap<String, ShaderRecord>,
}

impl AuditsFile {
    pub fn new(Baseline { audits: records, shaders, .. }: &Baseline) -> Self {
        let verdicts = records.iter().map(|(name, it)| (name.clone(), it.verdict)).collect();
        let unproved =
            records.iter().filter_map(|(name, it)| Some((name.clone(), it.unproved.clone()?)));
        let (unproved, shaders) = (unproved.collect(), shaders.clone());
        Self { format_version: FormatVersion::NEWEST, verdicts, unproved, shaders }
    }

    /// The flavors' records, and the shaders'.
    pub fn into_records(
        mut self,
    ) -> (BTreeMap<String, AuditRecord>, BTreeMap<String, ShaderRecord>) {
        let record = |(name, verdict)| {
            let unproved = self.unproved.remove(&name);
            (name, AuditRecord { verdict, unproved })
        };
        (self.verdicts.into_iter().map(record).collect(), self.shaders)
    }
}

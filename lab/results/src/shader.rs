//! One of the configuration's shaders, as the baseline and reports need it.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_audit::Audit;
use fp64_lab_kernel::Backend;
use fp64_lab_source::Location;
use serde::{Deserialize, Serialize};

use crate::{CodeCell, Subject, Uncounted};

/// Stands for every function of a shader that a tool takes or refuses as a whole.
pub const WHOLE: &str = "*";

/// A shader, with what was found of it besides its code and its cost cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShaderInfo {
    /// Its name. Under a glob, this ends with the file's path.
    pub name: String,
    /// A hash of its code, with its imports in and its conditions resolved.
    pub digest: String,
    /// Its functions and entry points, in the order of the source.
    pub functions: Vec<ShaderFunction>,
    /// Those that must be proved.
    pub prove: Vec<String>,
    /// The back ends on which the run tried to count it.
    pub counted_on: BTreeSet<Backend>,
    /// What those back ends did not take.
    pub uncounted: Vec<Uncounted>,
    /// What a reader of its costs must know, such as what stood in for a browser's translator.
    pub notes: BTreeSet<String>,
    /// How it stands against fast-math, if the run audited it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<ShaderAudit>,
    /// The command that adds fences to it, if it is one file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harden: Option<String>,
}

/// A function or an entry point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShaderFunction {
    /// Its name.
    pub name: String,
    /// Where that name is declared.
    pub location: Option<Location>,
}

/// A shader's audit, with what a later one is held against.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShaderAudit {
    /// The verdicts and findings.
    #[serde(flatten)]
    pub audit: Audit,
    /// The findings that are `broken`.
    pub harms: Vec<Harm>,
    /// What each function that returns two floats gives on a few fixed inputs.
    pub pairs: BTreeMap<String, Vec<[f32; 2]>>,
}

/// A `broken` finding, in a form that stays the same when lines move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Harm {
    /// The function whose own code it is in.
    pub function: String,
    /// Its rule and the text of its line.
    pub key: String,
    /// Its place among the audit's findings.
    pub finding: usize,
}

/// The name in the source of a function that the audit names. GLSL's overloads have a signature too.
pub fn declared_name(audited: &str) -> &str {
    audited.split_once('(').map_or(audited, |(name, _)| name)
}

impl ShaderInfo {
    /// What its cells are keyed by.
    pub fn subject(&self) -> Subject {
        Subject::shader(&self.name)
    }

    /// `shader:name/prove-function`: the id of the finding that a function is not proved as it must be.
    pub fn proof_id(&self, function: &str) -> String {
        format!("{}/prove-{function}", self.subject())
    }

    /// `shader:name/audit-function`.
    pub fn audit_id(&self, function: &str) -> String {
        format!("{}/audit-{function}", self.subject())
    }

    /// `shader:name/results-function`.
    pub fn results_id(&self, function: &str) -> String {
        format!("{}/results-{function}", self.subject())
    }

    /// `shader:name/cost-function/backend`, of each entry point that a back end did not take.
    pub fn gap_ids(&self) -> impl Iterator<Item = String> {
        self.gaps().map(|(name, gap)| format!("{}/cost-{name}/{}", self.subject(), gap.backend))
    }

    /// What the back ends did not take, each with the name under which it is recorded.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = (&str, &Uncounted)> {
        self.uncounted.iter().map(|gap| (gap.entry_point.as_deref().unwrap_or(WHOLE), gap))
    }

    /// Where a function is declared.
    pub fn location(&self, function: &str) -> Option<Location> {
        self.functions.iter().find(|one| one.name == declared_name(function))?.location.clone()
    }

    /// The function that a place is in: the last one that is declared before it, in its file.
    pub fn function_at(&self, place: &Location) -> Option<&str> {
        let declared = self.functions.iter().filter_map(|it| Some((it.location.as_ref()?, it)));
        let earlier = declared.filter(|(at, _)| at.file == place.file && *at <= place);
        earlier.max_by_key(|(at, _)| *at).map(|(_, function)| function.name.as_str())
    }

    /// The function that generated code calls by this name.
    ///
    /// naga ends some names with `_`, ANGLE starts them with `f_` or `_u`, and both add a suffix to
    /// tell two apart. The longest name that fits is taken.
    pub fn function_written_as(&self, written: &str) -> Option<&ShaderFunction> {
        let forms = [Some(written), written.strip_prefix("f_"), written.strip_prefix("_u")];
        let fits = |function: &&ShaderFunction| {
            let mut rests = forms.iter().flatten().filter_map(|it| it.strip_prefix(&function.name));
            rests.any(|rest| rest.is_empty() || rest.starts_with(['_', '(']))
        };
        self.functions.iter().filter(fits).max_by_key(|function| function.name.len())
    }

    /// The functions in which a cell of its code differs from the snapshot.
    pub fn changed_in(&self, cell: &CodeCell) -> Vec<&ShaderFunction> {
        let changed = cell.changed_functions.iter().filter_map(|it| self.function_written_as(it));
        let mut named = BTreeSet::new();
        changed.filter(|function| named.insert(&function.name)).collect()
    }

    /// Whether a back end did not take an entry point, or a library's function.
    pub fn is_refused(&self, function: &str, backend: Backend) -> bool {
        self.gaps().any(|(name, gap)| gap.backend == backend && [function, WHOLE].contains(&name))
    }

    /// Adds what another shard, or another machine, found of the same code.
    pub(crate) fn join(&mut self, mut other: Self) {
        other.uncounted.retain(|gap| !self.uncounted.contains(gap));
        self.uncounted.append(&mut other.uncounted);
        self.counted_on.append(&mut other.counted_on);
        self.notes.append(&mut other.notes);
        self.audit = self.audit.take().or(other.audit);
    }
}

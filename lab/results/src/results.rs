//! Everything that one run found. Every report is a function of this.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use fp64_lab_audit::Audit;
use fp64_lab_source::Location;
use serde::{Deserialize, Serialize};

use crate::file::{known_version, read, refusal};
use crate::{
    Cell, CodeCell, CostCell, CostDetail, Error, FactCell, Finding, Severity, ShaderInfo, Shard,
    Subject, Target, Uncounted, write_atomically,
};

/// The version of results files that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// The contents of `results.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The version of this format.
    #[serde(deserialize_with = "known_version::<_, FORMAT_VERSION>")]
    pub format_version: u32,
    /// The version of fp64-lab that wrote it.
    pub lab_version: String,
    /// When the run started, in RFC 3339.
    pub started: String,
    /// The configuration file, if `--config` named one. Commands that reproduce a cell need it.
    pub config: Option<PathBuf>,
    /// The share of the cells that ran, if not all did.
    pub shard: Option<Shard>,
    /// The flavors that ran.
    pub flavors: Vec<FlavorInfo>,
    /// The shaders that were checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shaders: Vec<ShaderInfo>,
    /// The probes that ran.
    pub probes: Vec<ProbeInfo>,
    /// What they ran on.
    pub targets: Vec<Target>,
    /// The runners that this machine lacks.
    pub missing_runners: Vec<MissingRunner>,
    /// The generated code.
    pub code: Vec<CodeCell>,
    /// Snapshots that no flavor or shader has.
    pub orphans: Vec<PathBuf>,
    /// The compile costs.
    pub costs: Vec<CostCell>,
    /// What the cost report needs besides.
    #[serde(default)]
    pub cost_detail: CostDetail,
    /// The numbers.
    pub cells: Vec<Cell>,
    /// What each target does to float code.
    #[serde(default)]
    pub facts: Vec<FactCell>,
    /// What the baseline held for these cells.
    #[serde(default)]
    pub recorded: Recorded,
    /// What is not as it should be, or not as the baseline has it; the worst first.
    pub findings: Vec<Finding>,
}

/// The part of the baseline that reports set beside a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recorded {
    /// The hash of each reference cell's raw results, by the cell's id.
    pub digests: BTreeMap<String, String>,
    /// Each cost cell's inlined size, by its id.
    pub costs: BTreeMap<String, u64>,
    /// The ids of the targets on which a flavor under test ran and has no record.
    #[serde(default)]
    pub unrecorded: BTreeSet<String>,
    /// By subject, what else ran and has no record: a probe's name, `its costs` or `its audit`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub missing: BTreeMap<String, BTreeSet<String>>,
    /// The subjects of the findings about records that are no longer checked.
    #[serde(default)]
    pub unchecked: BTreeSet<String>,
}

/// A flavor, as reports need it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FlavorInfo {
    /// Its name.
    pub name: String,
    /// One line about it.
    pub description: String,
    /// A hash of its code and uniforms.
    pub digest: String,
    /// What ran was older code than the lab has, so its cells say nothing of today's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub older: bool,
    /// It claims to hold under fast-math.
    pub immune: bool,
    /// If it assumes a fused `fma`, the operations that rely on one.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub needs_fused_fma: BTreeSet<String>,
    /// It must fail every precision probe.
    pub control: bool,
    /// It must keep failing wherever it is known to.
    pub canary: bool,
    /// The accuracy that it claims for each operation that it has.
    pub bits: BTreeMap<String, f64>,
    /// Its claims and bits for `add` and `sub` are relative to the operands, not to the result.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relative_to_operands: bool,
    /// Where each operation is declared, for a flavor that is not built in.
    pub locations: BTreeMap<String, Location>,
    /// How it stands against fast-math, if the run audited it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
    /// The command that adds fences to its source, if that is the user's own WGSL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harden: Option<String>,
}

impl FlavorInfo {
    /// What its cells are keyed by.
    pub fn subject(&self) -> Subject {
        Subject::flavor(&self.name)
    }

    /// Whether it claims what another does.
    pub(crate) fn has_claim_of(&self, other: &Self) -> bool {
        (&self.bits, self.relative_to_operands, self.immune)
            == (&other.bits, other.relative_to_operands, other.immune)
            && self.needs_fused_fma == other.needs_fused_fma
    }

    /// Whether it is there to fail, as a control or a canary.
    pub(crate) fn is_meant_to_fail(&self) -> bool {
        self.control || self.canary
    }

    /// Whether a collapse fails the run: it claims immunity, or is a library of the user's own.
    pub fn must_hold(&self) -> bool {
        self.immune || !(self.locations.is_empty() || self.is_meant_to_fail())
    }

    /// Where an operation is declared, if that is in the user's own code.
    pub(crate) fn location(&self, op: &str) -> Option<Location> {
        self.locations.get(op).cloned()
    }

    /// Where to put a finding that is about no one operation.
    pub(crate) fn first_location(&self) -> Option<Location> {
        self.locations.values().min().cloned()
    }
}

/// A probe, as reports need it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProbeInfo {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// Its kind, such as `directed`, `sweep` or `tree`.
    pub kind: String,
    /// What it computes, as `eval` takes it. Empty for a probe that is not an expression.
    pub expr: String,
    /// The operations that it uses.
    pub ops: Vec<String>,
    /// The inputs that are plain `f32`, promoted in the shader.
    pub promoted: Vec<String>,
    /// What a result must do besides being within tolerance.
    #[serde(default)]
    pub demands: Vec<String>,
    /// A hash of its inputs.
    pub digest: String,
    /// The same of its inputs as doubles, where a flavor took them so. 1e100 and 1e300 are one pair.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binary64_digest: Option<String>,
}

impl ProbeInfo {
    /// Whether another version of it computes the same from the same inputs.
    pub fn is_same(&self, other: &Self) -> bool {
        let doubles = self.binary64_digest.as_ref().zip(other.binary64_digest.as_ref());
        self.digest == other.digest
            && doubles.is_none_or(|(ours, theirs)| ours == theirs)
            && self.expr == other.expr
            && self.promoted == other.promoted
    }
}

/// A runner that could not run here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MissingRunner {
    /// Its name.
    pub runner: String,
    /// Why it is missing.
    pub reason: String,
    /// How to get it.
    pub remedy: String,
}

impl Results {
    /// Reads a results file, refusing one that is cut short or from a newer format.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = read(path)?;
        serde_json::from_str(&text).map_err(|error| {
            let why = match error.is_eof() {
                true => "it is truncated".to_owned(),
                false => format!("it is not a results file: {error}"),
            };
            refusal(path, serde_json::from_str(&text).ok(), FORMAT_VERSION, why)
        })
    }

    /// Writes a results file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let json = serde_json::to_vec(self).map_err(|error| Error::write(path, error.into()))?;
        write_atomically(path, &json)
    }

    /// A flavor, by name.
    pub fn flavor(&self, name: &str) -> Option<&FlavorInfo> {
        self.flavors.iter().find(|flavor| flavor.name == name)
    }

    /// The flavor that a subject is, if it is one.
    pub fn flavor_of(&self, subject: &Subject) -> Option<&FlavorInfo> {
        self.flavor(subject.as_flavor()?)
    }

    /// A probe, by name.
    pub fn probe(&self, name: &str) -> Option<&ProbeInfo> {
        self.probes.iter().find(|probe| probe.name == name)
    }

    /// A target, by id.
    pub fn target(&self, id: &str) -> Option<&Target> {
        self.targets.iter().find(|target| target.id() == id)
    }

    /// Its flavors, probes and targets by name, for work that looks one up for each cell.
    pub fn index(&self) -> Index<'_> {
        Index {
            flavors: self.flavors.iter().map(|flavor| (flavor.name.as_str(), flavor)).collect(),
            shaders: self.shaders.iter().map(|shader| (shader.name.as_str(), shader)).collect(),
            probes: self.probes.iter().map(|probe| (probe.name.as_str(), probe)).collect(),
            targets: self.targets.iter().map(|target| (target.id(), target)).collect(),
        }
    }

    /// All that has no cost: of flavors, of files and of shaders.
    pub fn uncounted(&self) -> impl Iterator<Item = &Uncounted> {
        let of_shaders = self.shaders.iter().flat_map(|shader| &shader.uncounted);
        self.cost_detail.uncounted.iter().chain(of_shaders)
    }

    /// The findings of one severity.
    pub fn findings_of(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.severity == severity)
    }

    /// Whether anything fails the run.
    pub fn has_regressions(&self) -> bool {
        self.findings_of(Severity::Regression).next().is_some()
    }

    /// The cells, grouped by their subject and then their target's id.
    pub fn groups(&self) -> BTreeMap<(&Subject, &str), Vec<&Cell>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for cell in &self.cells {
            groups.entry((&cell.subject, cell.target.as_str())).or_default().push(cell);
        }
        groups
    }
}

/// A run's flavors, probes and targets, each found in constant time.
pub struct Index<'a> {
    flavors: HashMap<&'a str, &'a FlavorInfo>,
    shaders: HashMap<&'a str, &'a ShaderInfo>,
    probes: HashMap<&'a str, &'a ProbeInfo>,
    targets: HashMap<String, &'a Target>,
}

impl<'a> Index<'a> {
    /// A flavor, by name.
    pub fn flavor(&self, name: &str) -> Option<&'a FlavorInfo> {
        self.flavors.get(name).copied()
    }

    /// The flavor that a subject is, if it is one.
    pub fn flavor_of(&self, subject: &Subject) -> Option<&'a FlavorInfo> {
        self.flavor(subject.as_flavor()?)
    }

    /// The shader that a subject is, if it is one.
    pub fn shader_of(&self, subject: &Subject) -> Option<&'a ShaderInfo> {
        self.shaders.get(subject.as_shader()?).copied()
    }

    /// A probe, by name.
    pub fn probe(&self, name: &str) -> Option<&'a ProbeInfo> {
        self.probes.get(name).copied()
    }

    /// A target, by id.
    pub fn target(&self, id: &str) -> Option<&'a Target> {
        self.targets.get(id).copied()
    }
}

//! What code costs to compile.

use std::collections::{BTreeSet, HashSet};

pub use fp64_lab_cost::{
    Accuracy, Breakdown, Budget, CeilingPoint, CostVerdict, Counts, Estimate, Gap, Level,
    Measurement, Model, ShaderCost, Uncounted, units,
};
use fp64_lab_kernel::Backend;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{MissingCompiler, Severity, Statistics, Subject};

/// What a flavor's operation, or a shader's entry point or function, costs on one back end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostCell {
    /// The code under test.
    #[serde(flatten)]
    pub subject: Subject,
    /// The operation, entry point or function.
    pub op: String,
    /// The back end.
    pub backend: Backend,
    /// Operations after every call is inlined.
    pub inlined_size: u64,
    /// How that compares with the budget.
    pub verdict: CostVerdict,
    /// What wrote the code.
    #[serde(default)]
    pub translator: String,
    /// Its other counts.
    #[serde(flatten)]
    pub counts: Counts,
    /// Its size in the baseline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded_size: Option<u64>,
    /// Where its size comes from. `run` keeps this for HLSL, and wherever the verdict is not `ok`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breakdown: Option<Breakdown>,
}

impl CostCell {
    /// A cell with no translator, record or breakdown yet.
    pub fn new(subject: Subject, op: &str, backend: Backend, estimate: Estimate) -> Self {
        let Estimate { inlined_size, verdict, counts } = estimate;
        let (translator, recorded_size, breakdown) = Default::default();
        Self {
            subject,
            op: op.to_owned(),
            backend,
            inlined_size,
            verdict,
            translator,
            counts,
            recorded_size,
            breakdown,
        }
    }

    /// `subject/cost-op/backend`.
    pub fn id(&self) -> String {
        format!("{}/cost-{}/{}", self.subject, self.op, self.backend)
    }

    /// Whether it is over the budget, or over a hard limit.
    pub fn is_over_budget(&self) -> bool {
        self.verdict == CostVerdict::OverBudget
    }

    /// Whether FXC is only predicted to refuse a shader. One that ships may be known to compile.
    pub(crate) fn is_doubted(&self) -> bool {
        self.subject.as_shader().is_some()
            && self.counts.is_refused()
            && self.counts.measured.is_none()
    }

    /// Whether a record that was over budget, and perhaps doubted, excuses its being so now.
    ///
    /// None excuses any other code that FXC refuses.
    pub(crate) fn is_excused(&self, was_over: bool, was_doubted: bool) -> bool {
        was_over && (!self.counts.is_refused() || (was_doubted && self.counts.measured.is_none()))
    }

    /// How this differs from the size that it had, and from the budget unless that `is_excused`.
    pub(crate) fn compare(&self, was: Option<u64>, is_excused: bool) -> Option<(Severity, String)> {
        let (size, is_over) = (self.inlined_size, self.is_over_budget());
        let (severity, change) = match was {
            Some(was) if size > was => {
                (Severity::Regression, format!("grew from {was} to {size} inlined operations"))
            }
            Some(was) if size < was => {
                (Severity::Improvement, format!("shrank from {was} to {size} inlined operations"))
            }
            _ if !is_over => return None,
            _ => (Severity::Known, format!("inlines to {size} operations")),
        };
        let severity = if is_over && !is_excused { Severity::Regression } else { severity };
        Some((severity, if is_over { change + &self.counts.excess() } else { change }))
    }
}

/// How one flavor's cost on one back end grows with the depth of an expression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    /// The flavor's name.
    pub flavor: String,
    /// The back end.
    pub backend: Backend,
    /// The operations that the expression's levels take in turn.
    pub ops: Vec<String>,
    /// Each depth from 1, up to the first that is over budget.
    pub levels: Vec<Level>,
}

impl Growth {
    /// The deepest level whose verdict is no worse than `worst`.
    pub fn deepest(&self, worst: CostVerdict) -> Option<&Level> {
        self.levels.iter().take_while(|level| level.verdict <= worst).last()
    }
}

/// How long one real tool took on one shader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The flavor or the file.
    pub name: String,
    /// The operation or the entry point.
    pub entry_point: String,
    /// The back end whose code the tool wrote or read. A device has none.
    pub backend: Option<Backend>,
    /// The tool, or the device's runner.
    pub tool: String,
    /// What happened.
    #[serde(flatten)]
    pub outcome: Timed,
}

/// The outcome of timing a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "outcome")]
pub enum Timed {
    /// It finished every time.
    Measured {
        /// What was counted.
        clock: Clock,
        /// Each run's time, shortest first.
        seconds: Vec<f64>,
    },
    /// It was stopped.
    TimedOut {
        /// The time limit.
        limit_seconds: u64,
    },
    /// It refused the shader, or crashed.
    Failed {
        /// Its message.
        reason: String,
    },
    /// It was not run.
    Missing {
        /// Why.
        reason: String,
    },
}

/// A kind of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    /// The processor time of the tool's process.
    Cpu,
    /// Elapsed time.
    Wall,
}

/// What the cost report needs besides the cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CostDetail {
    /// The budget that gave the verdicts.
    pub budget: Option<Budget>,
    /// The model that gave FXC's predicted times, with its measurements.
    pub fxc_model: Option<Model>,
    /// The FXC that measured the rows, with its version, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fxc: Option<String>,
    /// Each flavor's growth on each back end.
    pub growth: Vec<Growth>,
    /// The entry points of the files that `cost` was given.
    pub shaders: Vec<ShaderCost>,
    /// What has no cost.
    pub uncounted: Vec<Uncounted>,
    /// What `cost --measure` timed.
    pub timings: Vec<Timing>,
    /// What real compilers made of each operation and entry point.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statistics: Vec<Statistics>,
    /// The compilers that were wanted for that, and are not on this machine.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_compilers: Vec<MissingCompiler>,
    /// A sentence for each compiler whose records could not be compared with this run.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub uncompared: BTreeSet<String>,
}

impl CostDetail {
    /// The statistics of one row of the report, from each compiler that was asked.
    pub fn statistics_of(
        &self,
        name: &str,
        entry_point: &str,
        backend: Backend,
    ) -> impl Iterator<Item = &Statistics> {
        self.statistics.iter().filter(move |row| {
            row.backend == backend && row.entry_point == entry_point && row.subject.name() == name
        })
    }

    /// Adds another shard's, or another machine's. What both have is kept once.
    pub(crate) fn join(&mut self, other: Self) {
        self.budget = self.budget.or(other.budget);
        self.fxc_model = self.fxc_model.take().or(other.fxc_model);
        self.fxc = self.fxc.take().or(other.fxc);
        let known: HashSet<_> =
            self.growth.iter().map(|one| (one.flavor.clone(), one.backend)).collect();
        let is_new = |one: &Growth| !known.contains(&(one.flavor.clone(), one.backend));
        self.growth.extend(other.growth.into_iter().filter(is_new));
        add_new(&mut self.shaders, other.shaders);
        add_new(&mut self.uncounted, other.uncounted);
        add_new(&mut self.timings, other.timings);
        let key = |row: &Statistics| (row.cost_id(), row.tool.clone());
        let known: HashSet<_> = self.statistics.iter().map(key).collect();
        self.statistics.extend(other.statistics.into_iter().filter(|it| !known.contains(&key(it))));
        add_new(&mut self.missing_compilers, other.missing_compilers);
        let was_asked = |kind| self.statistics.iter().any(|row| row.tool.compiler == kind);
        self.missing_compilers.retain(|missing| !was_asked(missing.compiler));
        self.uncompared.extend(other.uncompared);
    }
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|new| !known.contains(new));
    known.append(&mut more);
}

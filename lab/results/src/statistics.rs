//! What real compilers make of each entry point: their own counts, and how those have moved.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use fp64_lab_kernel::{Backend, Fault};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{Clock, Subject};

/// A compiler that gives statistics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Display, EnumString, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum CompilerKind {
    /// LLVM's optimiser, on MSL.
    Llvm,
    /// Microsoft's older compiler of HLSL.
    Fxc,
    /// Microsoft's newer one.
    Dxc,
    /// Mesa's driver for AMD, compiling for a GPU that need not be there.
    Radv,
    /// The driver of a Vulkan adapter of this machine.
    Vulkan,
}

impl CompilerKind {
    /// The compiler that a [tool's name](Tool::name) starts with.
    pub(crate) fn named(tool: &str) -> Option<Self> {
        tool.split(' ').next()?.parse().ok()
    }

    /// The back ends whose code it takes. GLSL reaches a Vulkan driver through glslang.
    pub fn backends(self) -> &'static [Backend] {
        match self {
            Self::Llvm => &[Backend::Msl],
            Self::Fxc | Self::Dxc => &[Backend::Hlsl],
            Self::Radv | Self::Vulkan => &[Backend::Spirv, Backend::Glsl],
        }
    }
}

/// One compiler at one version. Counts are compared only where all of this is the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tool {
    /// Which it is.
    pub compiler: CompilerKind,
    /// The GPU that a driver compiles for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<String>,
    /// Its version, as in `Mesa 22.3.6`.
    pub version: String,
}

impl Tool {
    /// What stays the same when it is upgraded, as in `radv navi21`.
    pub fn name(&self) -> String {
        match &self.gpu {
            Some(gpu) => format!("{} {gpu}", self.compiler),
            None => self.compiler.to_string(),
        }
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} ({})", self.name(), self.version)
    }
}

/// A count that one version of a compiler always gives for the same code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Display, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    /// Instructions in the compiler's output. FXC calls them slots.
    Instructions,
    /// The size of the machine code.
    #[strum(to_string = "code bytes")]
    CodeBytes,
    /// Registers of each invocation, on a GPU that has one kind.
    Registers,
    /// AMD's vector registers, which hold a value for each invocation.
    #[strum(to_string = "VGPRs")]
    Vgprs,
    /// AMD's scalar registers, which hold one value for a whole subgroup.
    #[strum(to_string = "SGPRs")]
    Sgprs,
    /// The most vector registers that hold a value at once, before scheduling and spilling.
    #[strum(to_string = "live VGPRs")]
    LiveVgprs,
    /// The same of scalar registers. From RDNA on, a subgroup is given 128 whatever it uses.
    #[strum(to_string = "live SGPRs")]
    LiveSgprs,
    /// Values that found no register, on a GPU that has one kind.
    Spills,
    /// Vector registers that were moved to memory.
    #[strum(to_string = "spilled VGPRs")]
    SpilledVgprs,
    /// Scalar registers that were moved to vector ones.
    #[strum(to_string = "spilled SGPRs")]
    SpilledSgprs,
    /// Memory for spills and for local arrays that stay out of registers.
    #[strum(to_string = "scratch bytes")]
    ScratchBytes,
    /// Subgroups that one SIMD unit can hold at once. More hide more of memory's latency.
    Occupancy,
}

impl Statistic {
    /// Whether a change of it helps or hurts.
    pub fn effect(self, was: u64, now: u64) -> Option<Shift> {
        match (now.cmp(&was), self == Self::Occupancy) {
            (Ordering::Equal, _) => None,
            (Ordering::Less, false) | (Ordering::Greater, true) => Some(Shift::Helped),
            (Ordering::Greater, false) | (Ordering::Less, true) => Some(Shift::Hurt),
        }
    }
}

/// The way that a count has moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Shift {
    /// For the worse.
    Hurt,
    /// For the better.
    Helped,
}

/// The counts that a compiler gave. One that it does not give is absent, and never zero.
pub type Tally = BTreeMap<Statistic, u64>;

/// What one compiler made of one operation or entry point, on one back end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    /// The flavor or the shader. A file is a shader whose name is its path.
    #[serde(flatten)]
    pub subject: Subject,
    /// The operation or the entry point.
    pub entry_point: String,
    /// The back end whose code was compiled.
    pub backend: Backend,
    /// The compiler.
    #[serde(flatten)]
    pub tool: Tool,
    /// What happened.
    #[serde(flatten)]
    pub outcome: Compilation,
    /// The baseline's counts from the same version of the same compiler.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Tally>,
}

/// The outcome of giving code to a compiler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "outcome")]
pub enum Compilation {
    /// It gave code.
    Compiled {
        /// The counts that are recorded and compared.
        counts: Tally,
        /// A driver's other counts, under its own names.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        others: BTreeMap<String, u64>,
        /// How long it took. This is never recorded or compared.
        seconds: f64,
        /// What kind of time that is.
        clock: Clock,
    },
    /// It refused the code, or crashed.
    Failed {
        /// Its message.
        reason: String,
    },
    /// It was stopped.
    TimedOut {
        /// The time limit.
        limit_seconds: u64,
    },
    /// It was not given the code.
    Skipped {
        /// Why.
        reason: String,
    },
}

impl Compilation {
    /// The counts, or why there are none.
    pub fn counts(&self) -> Result<&Tally, String> {
        match self {
            Self::Compiled { counts, .. } => Ok(counts),
            Self::Failed { reason } => Err(format!("failed: {reason}")),
            Self::TimedOut { limit_seconds } => Err(format!("stopped after {limit_seconds} s")),
            Self::Skipped { reason } => Err(format!("not compiled: {reason}")),
        }
    }
}

impl From<Fault> for Compilation {
    fn from(fault: Fault) -> Self {
        let reason = fault.to_string().lines().next().unwrap_or_default().to_owned();
        match fault {
            Fault::TimedOut(limit_seconds) => Self::TimedOut { limit_seconds },
            Fault::Unsupported(_)
            | Fault::Uncovered(_)
            | Fault::Untranslated(_)
            | Fault::NotStarted { .. } => Self::Skipped { reason },
            Fault::Failed(_)
            | Fault::Exited { .. }
            | Fault::Crashed { .. }
            | Fault::Panicked(_) => Self::Failed { reason },
        }
    }
}

/// One count beside its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compared {
    /// Which count.
    pub statistic: Statistic,
    /// Its record.
    pub was: u64,
    /// Its value.
    pub now: u64,
}

impl Compared {
    /// Whether it was helped or hurt.
    pub fn shift(&self) -> Option<Shift> {
        self.statistic.effect(self.was, self.now)
    }
}

impl fmt::Display for Compared {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {} to {}", self.statistic, self.was, self.now)
    }
}

impl Statistics {
    /// `subject/cost-entry_point/backend`: the id of the cost cell that it belongs to.
    pub fn cost_id(&self) -> String {
        format!("{}/cost-{}/{}", self.subject, self.entry_point, self.backend)
    }

    /// That, with the compiler after it.
    pub fn id(&self) -> String {
        format!("{}/{}", self.cost_id(), crate::slug(&self.tool.name()))
    }

    /// Each count that both it and `earlier` have.
    pub fn against(&self, earlier: &Tally) -> Vec<Compared> {
        let counts = self.outcome.counts().into_iter().flatten();
        let compare = |(&statistic, &now): (&Statistic, &u64)| {
            Some(Compared { statistic, was: *earlier.get(&statistic)?, now })
        };
        counts.filter_map(compare).collect()
    }

    /// Each count that has a record.
    pub fn compared(&self) -> Vec<Compared> {
        self.recorded.as_ref().map(|recorded| self.against(recorded)).unwrap_or_default()
    }
}

/// A compiler that was wanted, and that this machine lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MissingCompiler {
    /// Which.
    pub compiler: CompilerKind,
    /// Why, and how to get it.
    pub reason: String,
}

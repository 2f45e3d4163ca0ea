//! The whole decision, as data that an application can ship.

use std::collections::BTreeMap;

use fp64_lab_kernel::Backend;
use serde::Serialize;

use crate::situation::{BACKENDS, Clues, STACKS, VENDORS};
use crate::{Outcome, Situation, Stack};

/// The version of the exported data.
const FORMAT_VERSION: u32 = 1;

/// A flavor that could be recommended.
#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    /// Its name.
    pub name: String,
    /// What it is ranked by: the mean inlined size of its add and its mul.
    pub size: u64,
    /// The audit proves that fast-math cannot change it.
    pub proved: bool,
    /// That proof holds only on some devices, so it needs a pass on the very one.
    pub conditional: bool,
    /// It is proved without a run-time constant, as only integer arithmetic can be.
    pub integer: bool,
    /// The back ends on which every operation is within the cost budget.
    pub backends: Vec<Backend>,
}

/// How near a piece of evidence is to the device in question, the nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strength {
    /// An adapter of that name, under the same back end and stack.
    Device,
    /// Hardware of the same vendor, under the same back end.
    Vendor,
    /// A compiler or a software adapter for the same back end.
    StandIn,
    /// The audit.
    Proof,
}

impl Strength {
    /// What it means, in a few words.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Device => "this very device",
            Self::Vendor => "the same vendor and API",
            Self::StandIn => "a compiler standing in",
            Self::Proof => "only a proof",
        }
    }
}

/// One piece of evidence for a flavor.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// How near it is.
    pub strength: Strength,
    /// The runner and its variant, or `audit`.
    pub source: String,
    /// The adapter.
    pub device: Option<String>,
    /// What it amounts to.
    #[serde(rename = "standing")]
    pub outcome: Outcome,
    /// The same, in words.
    pub detail: String,
}

/// The advice for some devices.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Rule {
    /// What a device must have for this rule to apply.
    pub when: Situation,
    /// The cheapest flavor that is right there, if any is.
    pub flavor: Option<String>,
    /// The nearest evidence that settles it.
    pub strength: Option<Strength>,
    /// All its evidence, the nearest first.
    pub evidence: Vec<Finding>,
    /// Why each cheaper flavor was not chosen.
    pub passed_over: BTreeMap<String, String>,
    /// What else a reader should know.
    pub notes: Vec<&'static str>,
}

/// Word lists that classify a device, and rules of which the first that applies is the answer.
#[derive(Debug, Serialize)]
pub struct Decision {
    format_version: u32,
    vendors: Clues<&'static str>,
    backends: Clues<Backend>,
    stacks: Clues<Stack>,
    /// The cheapest first.
    candidates: Vec<Candidate>,
    rules: Vec<Rule>,
}

impl Decision {
    pub(crate) fn new(candidates: Vec<Candidate>, rules: Vec<Rule>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            vendors: VENDORS,
            backends: BACKENDS,
            stacks: STACKS,
            candidates,
            rules,
        }
    }

    /// The rule for a device.
    pub fn rule(&self, seen: &Situation) -> Rule {
        self.rules.iter().find(|rule| rule.when.covers(seen)).cloned().unwrap_or_default()
    }
}

//! The cells of the matrix: numbers, facts and generated code.

use fp64_lab_kernel::Backend;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{CellId, Difference, Subject};

/// How a cell came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every case was within the flavor's claim.
    Pass,
    /// Some case was not.
    Fail,
    /// It should have run and gave no answer.
    Error,
    /// It does not apply.
    Skipped,
}

impl Verdict {
    /// Whether it gave wrong numbers, or none where it should have.
    pub(crate) fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Error)
    }
}

/// Why a cell has no numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The time limit passed, in this run or in the one that the baseline records.
    TimedOut,
    /// The kernel is over the cost budget, and a smaller one had already timed out.
    OverBudget,
    /// A compiler or a driver refused the kernel, or crashed.
    Failed,
    /// A runner that may rewrite nothing differs from `strict`: the translation or the harness is wrong.
    Mistranslated,
    /// A translator or a compiler refused a shader that was checked.
    Refused,
    /// A translator, a compiler or a driver panicked or died on one.
    Crashed,
    /// The flavor lacks an operation, or accepts none of the probe's cases.
    NotCovered,
    /// The runner cannot express the kernel.
    Unsupported,
}

impl Cause {
    /// The verdict of a cell with this cause.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::TimedOut | Self::OverBudget => Verdict::Error,
            Self::Failed | Self::Mistranslated | Self::Refused | Self::Crashed => Verdict::Error,
            Self::NotCovered | Self::Unsupported => Verdict::Skipped,
        }
    }

    /// Whether the cell timed out, or was not tried because a smaller kernel had.
    pub fn is_time_out(self) -> bool {
        matches!(self, Self::TimedOut | Self::OverBudget)
    }

    /// Whether a record of this fault covers another. Only its like excuses a crash or wrong code.
    pub(crate) fn excuses(self, now: Self) -> bool {
        self == now || !matches!(now, Self::Failed | Self::Mistranslated)
    }
}

/// One probe of one subject on one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// The code under test.
    #[serde(flatten)]
    pub subject: Subject,
    /// The probe's name, or that of a shader's function.
    pub probe: String,
    /// The target's [`crate::Target::id`].
    pub target: String,
    /// How it came out.
    pub verdict: Verdict,
    /// Bits kept in the worst case, if it ran.
    pub bits: Option<f64>,
    /// Cases that were judged.
    pub judged: usize,
    /// Cases that failed.
    pub failed: usize,
    /// Why there are no numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// The same, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// A hash of the raw results: equal hashes mean equal bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// This is a control on a probe that plain `f32` cannot pass.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub must_fail: bool,
    /// The worst cases, failing ones first.
    #[serde(default)]
    pub worst: Vec<Sample>,
    /// What a workload drew.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
    /// The first thing that a check found and that the language forbids.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<Box<Difference>>,
    /// The arguments, but for the runner, that repeat a check which did not pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replay: Vec<String>,
}

/// A picture with one level for each pixel, row by row.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Picture {
    /// Pixels in a row.
    pub width: usize,
    /// Two hex digits for each pixel.
    levels: String,
}

impl Picture {
    /// A picture of these levels.
    pub fn new(width: usize, levels: &[u8]) -> Self {
        Self { width, levels: hex::encode(levels) }
    }

    /// Its levels. A damaged picture has none.
    pub fn levels(&self) -> Vec<u8> {
        hex::decode(&self.levels).unwrap_or_default()
    }
}

/// One case of a probe. Numbers that JSON cannot hold are null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Each input as `name=value`, exactly, as `eval` takes it.
    pub inputs: Vec<String>,
    /// The double nearest to the exact result.
    pub expected: Option<f64>,
    /// The high and the low word that came back, as `eval` would take them.
    pub got: String,
    /// Their sum.
    pub value: Option<f64>,
    /// Their distance from the exact result.
    pub error: Option<f64>,
    /// The distance that the flavor's claim allows.
    pub tolerance: Option<f64>,
    /// Why it passed or failed.
    pub reason: String,
}

impl Cell {
    /// A cell with no numbers.
    pub fn without_answer(id: impl Into<CellId>, cause: Cause, message: impl Into<String>) -> Self {
        let CellId { subject, probe, target } = id.into();
        Self {
            subject,
            probe,
            target,
            verdict: cause.verdict(),
            bits: None,
            judged: 0,
            failed: 0,
            cause: Some(cause),
            message: Some(message.into()),
            digest: None,
            must_fail: false,
            worst: Vec::new(),
            picture: None,
            difference: None,
            replay: Vec::new(),
        }
    }

    /// Its key.
    pub fn id(&self) -> CellId {
        let Self { subject, probe, target, .. } = self;
        CellId { subject: subject.clone(), probe: probe.clone(), target: target.clone() }
    }

    /// What happened, in a few words.
    pub fn outcome(&self) -> String {
        match (self.verdict, self.bits, &self.message) {
            (Verdict::Pass, Some(bits), None) => format!("passes with {bits:.1} bits"),
            (Verdict::Pass, Some(bits), Some(note)) => {
                format!("passes with {bits:.1} bits; {note}")
            }
            (Verdict::Pass, None, None) => format!("passes on {} inputs", self.judged),
            (Verdict::Fail, Some(bits), advice) => {
                let (failed, judged) = (self.failed, self.judged);
                let advice = advice.as_ref().map(|text| format!("; {text}")).unwrap_or_default();
                format!("fails {failed} of {judged} cases, keeping {bits:.1} bits{advice}")
            }
            (verdict, _, message) => message.clone().unwrap_or_else(|| verdict.to_string()),
        }
    }
}

/// Whether one target has one habit, such as reassociating.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FactCell {
    /// The target's [`crate::Target::id`].
    pub target: String,
    /// The fact's name, such as `reassociates` or `fence-holds`.
    pub fact: String,
    /// Whether it is true there, if the target answered.
    pub holds: Option<bool>,
    /// Why it gave no answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// The same, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl FactCell {
    /// A fact as a target answered it, or with the `fault` that ended its job.
    pub fn new(
        target: String,
        fact: &str,
        holds: Option<bool>,
        fault: Option<&(Cause, String)>,
    ) -> Self {
        // With no fault, a job that finished has left this fact's output unwritten.
        let cause = holds.is_none().then(|| fault.map_or(Cause::Failed, |(cause, _)| *cause));
        let message = fault.map(|(_, why)| why.clone());
        Self { target, fact: fact.to_owned(), holds, cause, message }
    }

    /// `facts/fact/target`.
    pub fn id(&self) -> String {
        format!("facts/{}/{}", self.fact, self.target)
    }

    /// What kept it from an answer that was due. A runner that cannot express it owes none.
    pub(crate) fn fault(&self) -> Option<Cause> {
        self.cause.filter(|cause| cause.verdict() == Verdict::Error)
    }
}

/// How a back end's output compares with its snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum CodeStatus {
    /// It is the same.
    Matches,
    /// Only names differ.
    Renamed,
    /// The code differs.
    Changed,
    /// There is no snapshot.
    Missing,
    /// It is valid, and no snapshots are kept.
    Unchecked,
    /// naga could not write it, or the validator refused it.
    Invalid,
    /// The back end cannot express the flavor.
    Unsupported,
}

/// One subject's code on one back end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeCell {
    /// The code under test.
    #[serde(flatten)]
    pub subject: Subject,
    /// The back end.
    pub backend: Backend,
    /// What wrote the code.
    pub translator: String,
    /// What validated it, if anything can.
    pub validator: Option<String>,
    /// How it compares with its snapshot.
    pub status: CodeStatus,
    /// The code, as its snapshot holds it.
    pub code: String,
    /// The diff from the snapshot, or why the code is invalid.
    pub detail: Option<String>,
    /// The functions that differ from the snapshot's or are new, as the back end names them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_functions: Vec<String>,
}

impl CodeCell {
    /// `subject/code/backend`.
    pub fn id(&self) -> String {
        format!("{}/code/{}", self.subject, self.backend)
    }
}

//! The differences between two runs.

use serde::Serialize;

/// What kind of news a change is, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    /// It got worse.
    Regression,
    /// It was checked, and no longer is.
    Vanished,
    /// It got better.
    Improvement,
    /// The generated code differs.
    Code,
    /// The raw results differ, with the same verdict and about the same accuracy.
    Bits,
    /// A target took up or dropped a habit, such as reassociating.
    Habit,
    /// It is checked for the first time.
    New,
}

/// One difference between two runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    /// What kind it is.
    pub kind: ChangeKind,
    /// The id of the cell that it is about; `*` stands for several probes or operations.
    pub subject: String,
    /// What happened.
    pub message: String,
    /// What changed beneath it: source, claim, probe, translator, compiler, driver or device.
    pub beneath: Vec<String>,
    /// A unified diff, where code changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
}

/// Every difference between two runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Diff {
    /// Cells of numbers, facts, code and cost that both runs have.
    pub compared: usize,
    /// The differences, the gravest first.
    pub changes: Vec<Change>,
}

//! What changed from one run to another, and what changed beneath it.

use serde::Serialize;

use super::comparison::compare;
use crate::{Baseline, Cell, Results, Target};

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

impl Diff {
    /// Sets `new` against `old`.
    pub fn new(old: &Results, new: &Results) -> Self {
        let mut diff = compare(old, new);
        diff.changes.sort_by_key(|change| change.kind);
        diff
    }

    /// The same, for only the numbers that nobody has ruled on, on the targets that are `required`.
    ///
    /// Code, costs and recorded cells have their own judges, and what the configuration dropped is
    /// not missed. Otherwise a change that was reviewed and accepted would count against every run.
    pub fn of_unrecorded(
        old: &Results,
        new: &Results,
        baseline: &Baseline,
        is_required: impl Fn(&Target) -> bool,
    ) -> Self {
        let (before, now) = (old.index(), new.index());
        let mut open = Vec::new();
        for ((flavor, id), cells) in old.groups() {
            let target = now.target(id).or(before.target(id)).filter(|on| is_required(on));
            let Some(target) = target.filter(|_| now.flavor(flavor).is_some()) else { continue };
            let known = baseline.known(target, flavor);
            let is_open = |cell: &&Cell| {
                now.probe(&cell.probe).is_some() && known.probe(&cell.probe).is_none()
            };
            open.extend(cells.into_iter().filter(is_open).cloned());
        }
        let numbers = |run: &Results, cells| Results {
            targets: run.targets.clone(),
            cells,
            ..Results::default()
        };
        Self::new(&numbers(old, open), &numbers(new, new.cells.clone()))
    }

    /// The changes of one kind.
    pub fn of(&self, kind: ChangeKind) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.kind == kind)
    }

    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Whether something got worse, or is no longer checked.
    pub fn has_regressions(&self) -> bool {
        self.changes.iter().any(|change| change.kind <= ChangeKind::Vanished)
    }
}

/// A few names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    match names.len() {
        ..=4 => names.join(", "),
        count => format!("{} and {} more", names[..3].join(", "), count - 3),
    }
}

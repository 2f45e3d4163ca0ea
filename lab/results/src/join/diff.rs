//! What changed from one run to another, and what changed beneath it.

use super::change::{Change, ChangeKind, Diff};
use super::comparison::compare;
use crate::{Baseline, Cell, Results, Target};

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
        for ((subject, id), cells) in old.groups() {
            let target = now.target(id).or(before.target(id)).filter(|on| is_required(on));
            let Some(target) = target.filter(|_| now.flavor_of(subject).is_some()) else {
                continue;
            };
            let known = baseline.known(target, subject);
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

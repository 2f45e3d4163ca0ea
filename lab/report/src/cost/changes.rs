//! What was helped and what was hurt, in the manner of Mesa's shader-db.

use std::collections::BTreeMap;

use fp64_lab_kernel::Backend;
use fp64_lab_results::{CostCell, Results};

use super::blocks::{Figure, Section};
use super::sheets::Sheets;

/// The most changes that are listed in each direction.
const CHANGES_SHOWN: usize = 12;

/// A cell that has a record.
#[derive(Clone, Copy)]
struct Change<'a> {
    cell: &'a CostCell,
    was: u64,
}

impl Change<'_> {
    fn percent(&self) -> f64 {
        percent(self.was as f64, self.cell.inlined_size as f64)
    }
}

fn percent(was: f64, now: f64) -> f64 {
    100.0 * (now - was) / was.max(1.0)
}

/// Totals for each back end, and the largest changes.
pub(super) fn section(results: &Results, sheets: &Sheets) -> Section {
    let mut section = Section::new("Cost against the baseline");
    let recorded =
        results.costs.iter().filter_map(|cell| Some(Change { cell, was: cell.recorded_size? }));
    let mut changes: Vec<Change> = recorded.collect();
    if changes.iter().all(|change| change.was == change.cell.inlined_size) {
        if !changes.is_empty() {
            section.paragraph(format!("None of {} recorded sizes has changed.", changes.len()));
        }
        return section;
    }
    let mut by_backend = BTreeMap::<Backend, Vec<Change>>::new();
    changes.iter().for_each(|one| by_backend.entry(one.cell.backend).or_default().push(*one));
    let totals = by_backend.iter().map(|(backend, changes)| {
        let was: f64 = changes.iter().map(|change| change.was as f64).sum();
        let now: f64 = changes.iter().map(|change| change.cell.inlined_size as f64).sum();
        let count = |sign: f64| changes.iter().filter(|c| c.percent() * sign > 0.0).count();
        let total = format!("{was} to {now} ({:+.1}%)", percent(was, now));
        [backend.to_string(), total, count(-1.0).to_string(), count(1.0).to_string()]
    });
    section.table(["back end", "total size", "helped", "hurt"], totals);

    changes.sort_by(|a, b| b.percent().abs().total_cmp(&a.percent().abs()));
    for (sign, word) in [(1.0, "hurt"), (-1.0, "helped")] {
        let moved = changes.iter().filter(|change| change.percent() * sign > 0.0);
        let rows = moved.clone().take(CHANGES_SHOWN).map(|change| {
            let Change { cell, was } = change;
            let sizes = format!("{was} to {} ({:+.1}%)", cell.inlined_size, change.percent());
            [cell.id().into(), sheets.of(&cell.subject, &cell.op, sizes)]
        });
        let more = moved.count().checked_sub(CHANGES_SHOWN).filter(|more| *more > 0);
        let more = more.map(|more| [format!("and {more} more"), String::new()].map(Figure::from));
        section.table([word, "size"], rows.chain(more));
    }
    section
}

//! The rows of each entry point, and the sheet of causes that its figures open in HTML.

use std::cmp::Reverse;
use std::collections::HashMap;

use fp64_lab_kernel::Backend;
use fp64_lab_results::{CostRow, CostVerdict, Results, Subject};

use super::blocks::{Figure, Section};
use super::{causes, statistics, units};
use crate::order::grouped;

/// The most sheets in a page. A library may have tens of thousands of functions.
const MOST_SHEETS: usize = 600;

/// What tells one entry point's rows from another's. A file has no subject.
type Key<'a> = (Option<&'a Subject>, &'a str, &'a str);

/// One operation, entry point or function, on each back end.
pub(super) struct EntryRows<'a> {
    pub rows: Vec<CostRow<'a>>,
    /// The row to explain: the worst one that has causes, and HLSL's if several are as bad.
    pub worst: CostRow<'a>,
}

impl EntryRows<'_> {
    /// The worst of its verdicts.
    pub fn verdict(&self) -> CostVerdict {
        self.rows.iter().map(|row| row.verdict).fold(CostVerdict::Ok, Ord::max)
    }

    pub fn on(&self, backend: Backend) -> Option<&CostRow<'_>> {
        self.rows.iter().find(|row| row.backend == backend)
    }
}

/// Every entry point, in the order of the results.
pub(super) struct Sheets<'a> {
    pub entries: Vec<EntryRows<'a>>,
    /// The entries that have a sheet, worst first.
    shown: Vec<usize>,
    numbers: HashMap<Key<'a>, usize>,
}

fn key<'a>(row: &CostRow<'a>) -> Key<'a> {
    (row.subject, row.name, row.entry_point)
}

impl<'a> Sheets<'a> {
    pub fn new(results: &'a Results) -> Self {
        let entry = |rows: Vec<CostRow<'a>>| {
            let worst = *rows.iter().max_by_key(|row| {
                (row.breakdown.is_some(), row.verdict, row.backend == Backend::Hlsl, row.size)
            })?;
            Some(EntryRows { rows, worst })
        };
        let entries: Vec<_> =
            grouped(results.cost_rows(), key).into_iter().filter_map(entry).collect();
        let mut shown: Vec<usize> = (0..entries.len()).collect();
        shown.sort_by_key(|&at| Reverse((entries[at].verdict(), entries[at].worst.size)));
        shown.truncate(MOST_SHEETS);
        let numbers =
            shown.iter().enumerate().map(|(n, &at)| (key(&entries[at].worst), n)).collect();
        Self { entries, shown, numbers }
    }

    /// The entries that have a sheet, worst first.
    pub fn worst_first(&self) -> impl Iterator<Item = &EntryRows<'a>> {
        self.shown.iter().map(|&at| &self.entries[at])
    }

    /// A figure that opens a row's causes.
    pub fn of_row(&self, row: &CostRow, text: impl Into<String>) -> Figure {
        Figure::new(text, self.numbers.get(&key(row)).copied())
    }

    /// The same for an operation or entry point of a subject. A file is a shader named by its path.
    pub fn of(&self, subject: &Subject, entry_point: &str, text: impl Into<String>) -> Figure {
        let number = |own| self.numbers.get(&(own, subject.name(), entry_point)).copied();
        Figure::new(text, number(Some(subject)).or_else(|| number(None)))
    }

    /// Each sheet, in the order of their numbers.
    pub fn sections(&self, results: &Results) -> Vec<Section> {
        self.worst_first().map(|entry| sheet(results, entry)).collect()
    }
}

fn sheet(results: &Results, entry: &EntryRows) -> Section {
    let (name, entry_point) = (units::short_name(&entry.worst), entry.worst.entry_point);
    let mut section = Section::new(format!("{entry_point} of {name}"));
    let time = entry.on(Backend::Hlsl).and_then(|row| row.counts.fxc_time());
    let time = time.map(|time| format!(" FXC: {time}.")).unwrap_or_default();
    section.paragraph(format!("Verdict: {}.{time}", entry.verdict()));
    causes::advise(&mut section, &entry.worst);
    causes::tabulate(&mut section, &entry.worst);
    let counts = entry.rows.iter().map(|row| {
        let counts = [row.size, row.counts.branches, row.counts.loops, row.counts.nesting];
        let temporaries = row.counts.temporaries.map_or("-".into(), |count| count.to_string());
        let first = [units::language(row.backend).to_owned()].into_iter();
        first.chain(counts.map(|it| it.to_string())).chain([temporaries, row.verdict.to_string()])
    });
    let header = ["back end", "size", "branches", "loops", "nesting", "temporaries", "verdict"];
    section.table(header, counts);
    statistics::of_entry(&mut section, results, &entry.rows);
    section
}

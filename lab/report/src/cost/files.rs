//! The costs of files' entry points, and the rows that have none.

use std::collections::BTreeSet;
use std::iter::once;

use fp64_lab_kernel::Backend;
use fp64_lab_results::{CostVerdict, Results, Uncounted};

use super::blocks::{Figure, Section};
use super::sheets::{EntryRows, Sheets};
use super::units;
use crate::news::counted;
use crate::order::{distinct, grouped};

fn entries<'a>(sheets: &'a Sheets<'a>) -> Vec<&'a EntryRows<'a>> {
    sheets.entries.iter().filter(|entry| entry.worst.subject.is_none()).collect()
}

/// A row for each entry point, with its size on each back end.
pub(super) fn table(results: &Results, sheets: &Sheets) -> Section {
    let entries = entries(sheets);
    let files = distinct(entries.iter().map(|entry| entry.worst.name));
    let mut section = Section::new(match files[..] {
        [file] => format!("Cost of {file}"),
        _ => format!("Cost of {}", counted(files.len(), "file")),
    });
    let rows = entries.iter().flat_map(|entry| &entry.rows);
    let backends = BTreeSet::from_iter(rows.map(|row| row.backend));
    let has_hlsl = backends.contains(&Backend::Hlsl);
    let is_clear =
        distinct(entries.iter().map(|it| units::short_name(&it.worst))).len() == files.len();
    let row = |entry: &&EntryRows| {
        let worst = &entry.worst;
        let label = match files.len() {
            1 => worst.entry_point.to_owned(),
            _ if is_clear => units::label(units::short_name(worst), worst.entry_point),
            _ => units::label(worst.name, worst.entry_point),
        };
        let sizes = backends.iter().map(|&on| entry.on(on).map(|row| row.size.to_string()));
        let time = has_hlsl.then(|| entry.on(Backend::Hlsl).and_then(|row| row.counts.fxc_time()));
        let figures = once(Some(entry.verdict().to_string())).chain(time).chain(sizes);
        let figures = figures.map(|text| match text {
            Some(text) => sheets.of_row(worst, text),
            None => Figure::new("-", None),
        });
        Vec::from_iter(once(label.into()).chain(figures))
    };
    let titles = ["entry point", "verdict"].into_iter().chain(has_hlsl.then_some("FXC"));
    let header = titles.map(str::to_owned).chain(backends.iter().map(Backend::to_string));
    section.table(header, entries.iter().map(row));
    let detail = &results.cost_detail;
    let by = detail.fxc.as_ref().filter(|_| !entries.is_empty());
    let notes = distinct(detail.shaders.iter().flat_map(|shader| shader.notes.clone()));
    section.list(by.map(|fxc| format!("measured with {fxc}")).into_iter().chain(notes));
    section
}

/// How many of the files' entry points have each verdict, as a sentence.
pub(super) fn tally(results: &Results, sheets: &Sheets) -> Option<String> {
    let entries = entries(sheets);
    let with = |verdict| entries.iter().filter(|entry| entry.verdict() == verdict).count();
    let files = distinct(entries.iter().map(|entry| entry.worst.name)).len();
    let panics = results.cost_detail.uncounted.iter().filter(|gap| gap.naga_panics_at.is_some());
    let panics = match panics.count() {
        0 => String::new(),
        count => format!(" naga panics on {}, which is a regression.", counted(count, "row")),
    };
    (files > 0 || !panics.is_empty()).then(|| {
        format!(
            "{} in {}: {} over budget, {} slow.{panics}",
            counted(entries.len(), "entry point"),
            counted(files, "file"),
            with(CostVerdict::OverBudget),
            with(CostVerdict::Slow),
        )
    })
}

/// Each reason for a missing cost, with the back ends that it holds for.
pub(super) fn uncounted(results: &Results) -> Section {
    let mut section = Section::new("Not counted");
    let alike = grouped(results.uncounted(), |gap| {
        (&gap.name, &gap.entry_point, gap.verdict.to_string(), &gap.reason)
    });
    section.list(alike.iter().map(|gaps| {
        let Uncounted { name, entry_point, verdict, reason, naga_panics_at, .. } = gaps[0];
        let subject = entry_point.as_ref().map_or(name.clone(), |entry| format!("{name} {entry}"));
        let backends = Vec::from_iter(gaps.iter().map(|gap| gap.backend.to_string())).join(", ");
        let place = naga_panics_at.as_ref().map(|place| format!(" (at {place})"));
        format!("{subject} on {backends}: {verdict}: {reason}{}", place.unwrap_or_default())
    }));
    section
}

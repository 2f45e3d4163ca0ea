//! The loops, functions and calls that a size comes from, and what to do about them.

use std::cmp::Reverse;

use fp64_lab_results::{CostRow, CostVerdict, Measurement};
use fp64_lab_source::Location;

use super::blocks::Section;
use super::sheets::{EntryRows, Sheets};
use super::units;
use crate::order::grouped;

/// The most entry points that are explained outside their sheets.
const EXPLAINED: usize = 6;
/// The functions that are listed for a lone entry point.
const FUNCTIONS_SHOWN: usize = 6;

/// The worst entry points that are not `ok`, or the one that was asked for.
///
/// A flavor's operations share their causes, so each flavor has only its worst.
pub(super) fn sections(sheets: &Sheets) -> Vec<Section> {
    let is_alone = sheets.entries.len() == 1;
    let notable = sheets.worst_first().filter(|it| is_alone || it.verdict() != CostVerdict::Ok);
    let alike = grouped(notable, |EntryRows { worst, .. }| {
        let is_flavor = worst.subject.is_some_and(|subject| subject.as_flavor().is_some());
        (worst.name, (!is_flavor).then_some(worst.entry_point))
    });
    let explain = |entries: &Vec<&EntryRows>| {
        let row = &entries[0].worst;
        let name = units::short_name(row);
        let mut section = Section::new(match row.verdict {
            CostVerdict::Ok => format!("What {} of {name} is made of", row.entry_point),
            CostVerdict::Slow => format!("Why {} of {name} is slow", row.entry_point),
            CostVerdict::OverBudget => format!("Why {} of {name} is over budget", row.entry_point),
        });
        if row.verdict != CostVerdict::Ok {
            let time = row.counts.fxc_time().map(|time| format!("; FXC: {time}"));
            let (size, language) = (row.size, units::language(row.backend));
            section
                .paragraph(format!("{size} operations of {language}{}.", time.unwrap_or_default()));
        }
        advise(&mut section, row);
        if is_alone && !row.counts.is_refused() {
            functions(&mut section, row, FUNCTIONS_SHOWN);
        }
        section
    };
    let mut sections: Vec<Section> = alike.iter().take(EXPLAINED).map(explain).collect();
    if let (Some(last), more @ 1..) = (sections.last_mut(), alike.len().saturating_sub(EXPLAINED)) {
        last.paragraph(format!("{more} more are not ok. report.html has the causes of each."));
    }
    sections
}

/// Adds what the compiler said against a row, and what to change.
pub(super) fn advise(section: &mut Section, row: &CostRow) {
    let advice = row.breakdown.iter().flat_map(|causes| &causes.advice).map(ToString::to_string);
    let said = match &row.counts.measured {
        Some(Measurement::Refused { compiler, reason }) => {
            Some(format!("{compiler} refused it: {reason}"))
        }
        Some(Measurement::TimedOut { .. }) => {
            Some("FXC had not used the budget's CPU time; raise --time-limit".to_owned())
        }
        _ => None,
    };
    section.list(advice.chain(said));
}

/// Adds a table each of a row's unrolled loops, functions and calls.
pub(super) fn tabulate(section: &mut Section, row: &CostRow) {
    let Some(causes) = row.breakdown else { return };
    let loops = causes.loops.iter().map(|it| {
        [
            format!("in {}", it.function),
            it.iterations.map_or("unknown".to_owned(), |turns| turns.to_string()),
            it.total.to_string(),
            place(it.starts.as_slice()),
            format!("{}{}", it.reason, it.lines_at_fault()),
        ]
    });
    section.table(["unrolled loop", "turns", "size", "at", "why"], loops);
    functions(section, row, usize::MAX);
    let calls = causes.calls.iter().map(|it| {
        let [sites, total] = [it.sites, it.total].map(|count| count.to_string());
        [it.callee.clone(), it.caller.clone(), sites, total, place(&it.locations)]
    });
    section.table(["calls of", "from", "sites", "size", "at"], calls);
}

/// Adds the functions that are largest with all that they call. One alone says nothing.
fn functions(section: &mut Section, row: &CostRow, most: usize) {
    let mut shares: Vec<_> = row.breakdown.iter().flat_map(|causes| &causes.functions).collect();
    shares.retain(|share| share.inclusive.max(share.total) > 0);
    shares.sort_by_key(|share| (Reverse(share.inclusive), share.total));
    let rows = shares.iter().take(most).map(|it| {
        let [copies, with_calls, alone] =
            [it.copies, it.inclusive.max(it.total), it.total].map(|count| count.to_string());
        [it.name.clone(), copies, with_calls, alone, place(it.declared.as_slice())]
    });
    if shares.len() > 1 {
        section.table(["function", "copies", "with calls", "alone", "at"], rows);
    }
}

/// Lines of one file, as in `walk.ts:5,6,7`.
fn place(locations: &[Location]) -> String {
    let lines: Vec<String> = locations.iter().map(|at| at.line.to_string()).collect();
    let file = locations.first().and_then(|at| at.file.file_name());
    file.map_or("-".into(), |file| format!("{}:{}", file.display(), lines.join(",")))
}

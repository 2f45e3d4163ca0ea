//! The functions and call sites that a size comes from, and what to do about them.

use std::cmp::Reverse;

use fp64_lab_kernel::Backend;
use fp64_lab_results::{Breakdown, CostCell, CostVerdict, Results};

use super::blocks::Section;
use super::units;
use crate::order::{distinct, grouped};

/// The functions and the calls that are shown.
const SHARES_SHOWN: usize = 4;

/// Each flavor's worst operation that is not `ok`, or the one operation that was asked for.
pub(super) fn of_flavors(results: &Results) -> Vec<Section> {
    let is_alone = distinct(results.costs.iter().map(|cell| (&cell.subject, &cell.op))).len() == 1;
    let notable = results.costs.iter().filter(|c| is_alone || c.verdict != CostVerdict::Ok);
    let explain = |cells: Vec<&CostCell>| {
        let badness = |c: &&CostCell| (c.verdict, c.backend == Backend::Hlsl, c.inlined_size);
        let cell = cells.into_iter().max_by_key(badness)?;
        let subject = format!("{} {}", cell.subject, cell.op);
        Some(section(&subject, cell.backend, cell.inlined_size, cell.breakdown.as_ref()?))
    };
    grouped(notable, |cell| &cell.subject).into_iter().filter_map(explain).collect()
}

pub(super) fn section(subject: &str, backend: Backend, size: u64, causes: &Breakdown) -> Section {
    let language = units::language(backend);
    let mut section = Section::new(format!("What makes {subject} {size} operations of {language}"));
    let share = |total: u64| format!("{total} ({:.0}%)", 100.0 * total as f64 / size.max(1) as f64);
    let functions = causes.functions.iter().take(SHARES_SHOWN).map(|function| {
        let [copies, own_size] = [function.copies, function.own_size].map(|n| n.to_string());
        [function.name.clone(), copies, own_size, share(function.total)]
    });
    section.table(["function", "copies", "own size", "total"], functions);
    let mut calls: Vec<_> = causes.calls.iter().collect();
    // A lone call only passes its callee's size on, so repeated ones say more.
    calls.sort_by_key(|calls| Reverse(calls.sites > 1));
    let calls = calls.into_iter().take(SHARES_SHOWN).map(|calls| {
        let lines: Vec<String> = calls.locations.iter().map(|at| at.line.to_string()).collect();
        let file = calls.locations.first().and_then(|at| at.file.file_name());
        let place = file.map(|file| format!("{}:{}", file.display(), lines.join(",")));
        [
            calls.caller.clone(),
            calls.callee.clone(),
            calls.sites.to_string(),
            share(calls.total),
            place.unwrap_or("-".into()),
        ]
    });
    section.table(["caller", "callee", "sites", "total", "at"], calls);
    section.list(causes.advice.iter().map(ToString::to_string));
    section
}

//! The flavors' costs: an overview, and a section for each back end.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_kernel::Backend;
use fp64_lab_results::{Budget, CostRow, CostVerdict, Growth, Level, Results, Subject};

use super::blocks::{Figure, Section};
use super::chart::Chart;
use super::sheets::Sheets;
use super::units;
use crate::order::{distinct, grouped};

/// More flavors than this go on in another table.
const COLUMNS: usize = 7;
/// The same where each figure has a time.
const TIMED_COLUMNS: usize = 4;

fn cells(results: &Results) -> impl Iterator<Item = CostRow<'_>> {
    results.cost_rows().filter(|row| row.subject.is_some_and(|it| it.as_flavor().is_some()))
}

fn backends(results: &Results) -> BTreeSet<Backend> {
    cells(results).map(|cell| cell.backend).collect()
}

/// Each flavor's dearest operation, and the deepest expression that it can afford.
pub(super) fn overview(results: &Results, sheets: &Sheets) -> Section {
    let mut section = Section::new("Cost of each flavor");
    if cells(results).next().is_none() {
        return section;
    }
    section.paragraph(
        "The size of each flavor's largest operation with every call inlined, and the depth of the \
         deepest expression within the budget. Depth d is a full tree of 2^d - 1 operations.",
    );
    let backends = backends(results);
    let growth: BTreeMap<_, _> =
        results.cost_detail.growth.iter().map(|one| ((&*one.flavor, one.backend), one)).collect();
    let row = |cells: &Vec<CostRow>| {
        let flavor = cells[0].name;
        let summary = |backend: &Backend| {
            let cells = cells.iter().filter(|cell| cell.backend == *backend);
            let worst = cells.max_by_key(|cell| (cell.verdict, cell.size))?;
            let size = units::size(worst.size, worst.verdict);
            let growth = growth.get(&(flavor, *backend));
            let depth = growth.map(|g| format!(", depth {}", deepest(g, CostVerdict::Slow).0));
            Some(sheets.of_row(worst, size + &depth.unwrap_or_default()))
        };
        let summaries =
            backends.iter().map(|backend| summary(backend).unwrap_or(Figure::new("-", None)));
        std::iter::once(Figure::new(flavor, None)).chain(summaries).collect::<Vec<_>>()
    };
    let header = std::iter::once("flavor".into()).chain(backends.iter().map(Backend::to_string));
    section.table(header, grouped(cells(results), |cell| cell.name).iter().map(row));
    section
}

/// A section for each back end.
pub(super) fn back_ends(results: &Results, sheets: &Sheets) -> Vec<Section> {
    let of_backend = |backend| {
        let mut section = Section::folded(units::language(backend));
        let cells: Vec<CostRow> = cells(results).filter(|cell| cell.backend == backend).collect();
        let counted = match backend {
            Backend::Hlsl => "Operations after inlining and FXC's unrolling.",
            Backend::Msl => "Operations after inlining, counted from the text.",
            Backend::Spirv | Backend::Glsl => "Operations after inlining.",
        };
        let fxc = results.cost_detail.fxc.as_deref();
        section
            .paragraph(counted.to_owned() + &units::legend(cells.iter().map(|it| it.counts), fxc));
        operations(&mut section, sheets, cells);
        let growth: Vec<&Growth> =
            results.cost_detail.growth.iter().filter(|one| one.backend == backend).collect();
        if let Some(budget) = &results.cost_detail.budget {
            charts(&mut section, &growth, budget);
        }
        let row = |growth: &&Growth| {
            let subject = Subject::flavor(&growth.flavor);
            let [quick, affordable] = [CostVerdict::Ok, CostVerdict::Slow].map(|worst| {
                let (depth, Some(level)) = deepest(growth, worst) else {
                    return Figure::new("none", None);
                };
                let time = level.fxc_predicted_seconds;
                let time =
                    time.map(|it| format!(", {}", units::predicted(it, level.fxc_predicted_range)));
                let text =
                    format!("depth {depth}: {}{}", level.inlined_size, time.unwrap_or_default());
                sheets.of(&subject, growth.ops.last().map_or("", String::as_str), text)
            });
            [growth.flavor.clone().into(), growth.ops.join(", ").into(), quick, affordable]
        };
        let header = ["flavor", "expression of", "deepest that is ok", "deepest within the budget"];
        section.table(header, growth.iter().map(row));
        section
    };
    backends(results).into_iter().map(of_backend).collect()
}

/// The depth, with a `+` where no deeper one was tried, and its level.
fn deepest(growth: &Growth, worst: CostVerdict) -> (String, Option<&Level>) {
    let level = growth.deepest(worst);
    let more = if level == growth.levels.last() { "+" } else { "" };
    (format!("{}{more}", level.map_or(0, |level| level.depth)), level)
}

/// Operations go down the table, since there may be many.
fn operations(section: &mut Section, sheets: &Sheets, cells: Vec<CostRow>) {
    let by_name: BTreeMap<_, _> = cells.iter().map(|it| ((it.name, it.entry_point), it)).collect();
    let by_flavor = grouped(&cells, |cell| cell.name);
    let is_timed = cells.iter().any(|cell| cell.backend == Backend::Hlsl);
    let tables = by_flavor.len().div_ceil(if is_timed { TIMED_COLUMNS } else { COLUMNS });
    for columns in by_flavor.chunks(by_flavor.len().div_ceil(tables)) {
        let flavors: Vec<&str> = columns.iter().map(|cells| cells[0].name).collect();
        let ops = distinct(columns.iter().flatten().map(|cell| cell.entry_point));
        let rows = ops.into_iter().map(|op| {
            let costs = flavors.iter().map(|flavor| match by_name.get(&(*flavor, op)) {
                Some(cell) => sheets.of_row(cell, units::cost(cell)),
                None => Figure::new("-", None),
            });
            std::iter::once(Figure::new(op, None)).chain(costs).collect::<Vec<_>>()
        });
        section.table(std::iter::once("op").chain(flavors.iter().copied()), rows);
    }
}

fn charts(section: &mut Section, growth: &[&Growth], budget: &Budget) {
    let series = |value: fn(&Level) -> Option<f64>| {
        let values = |growth: &Growth| growth.levels.iter().filter_map(value).collect();
        growth.iter().map(|growth| (growth.flavor.as_str(), values(growth))).collect()
    };
    section.chart(Chart::new(
        "Predicted time in FXC, by expression depth",
        units::seconds,
        [budget.slow_fxc_seconds.0, budget.max_fxc_seconds.0],
        series(|level| level.fxc_predicted_seconds),
    ));
    section.chart(Chart::new(
        "Inlined size, by expression depth",
        |size| format!("{size:.0}"),
        [budget.slow_size as f64, budget.max_size as f64],
        series(|level| Some(level.inlined_size as f64)),
    ));
}

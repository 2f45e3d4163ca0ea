//! The flavors' costs: an overview, and a section for each back end.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_kernel::Backend;
use fp64_lab_results::{Budget, CostCell, CostVerdict, Growth, Level, Results};

use super::blocks::Section;
use super::chart::Chart;
use super::units;
use crate::order::{distinct, grouped};

/// More flavors than this go on in another table.
const COLUMNS: usize = 7;

fn cells(results: &Results) -> impl Iterator<Item = &CostCell> {
    results.costs.iter().filter(|cell| cell.subject.as_flavor().is_some())
}

fn backends(results: &Results) -> BTreeSet<Backend> {
    cells(results).map(|cell| cell.backend).collect()
}

/// Each flavor's dearest operation, and the deepest expression that it can afford.
pub(super) fn overview(results: &Results) -> Section {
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
    let row = |cells: &Vec<&CostCell>| {
        let flavor = cells[0].subject.name();
        let summary = |backend: &Backend| {
            let cells = cells.iter().filter(|cell| cell.backend == *backend);
            let worst = cells.max_by_key(|cell| (cell.verdict, cell.inlined_size))?;
            let size = units::cost(worst.inlined_size, None, worst.verdict);
            let growth = growth.get(&(flavor, *backend));
            let depth = growth.map(|g| format!(", depth {}", deepest(g, CostVerdict::Slow).0));
            Some(size + &depth.unwrap_or_default())
        };
        let summaries = backends.iter().map(|backend| summary(backend).unwrap_or("-".into()));
        std::iter::once(flavor.to_owned()).chain(summaries).collect::<Vec<_>>()
    };
    let header = std::iter::once("flavor".into()).chain(backends.iter().map(Backend::to_string));
    section.table(header, grouped(cells(results), |cell| &cell.subject).iter().map(row));
    section
}

/// A section for each back end.
pub(super) fn back_ends(results: &Results) -> impl Iterator<Item = Section> {
    backends(results).into_iter().map(|backend| {
        let mut section = Section::folded(units::language(backend));
        section.paragraph(match backend {
            Backend::Hlsl => {
                "Operations after inlining and forced unrolling, with FXC's predicted time."
            }
            Backend::Msl => "Operations after inlining, counted from the text.",
            Backend::Spirv | Backend::Glsl => "Operations after inlining.",
        });
        operations(&mut section, cells(results).filter(|c| c.backend == backend).collect());
        let growth: Vec<&Growth> =
            results.cost_detail.growth.iter().filter(|one| one.backend == backend).collect();
        if let Some(budget) = &results.cost_detail.budget {
            charts(&mut section, &growth, budget);
        }
        let row = |growth: &&Growth| {
            let [quick, affordable] = [CostVerdict::Ok, CostVerdict::Slow].map(|worst| {
                let (depth, level) = deepest(growth, worst);
                let Some(&Level { inlined_size, fxc_predicted_seconds, .. }) = level else {
                    return "none".to_owned();
                };
                let cost = units::cost(inlined_size, fxc_predicted_seconds, CostVerdict::Ok);
                format!("depth {depth}: {cost}")
            });
            [growth.flavor.clone(), growth.ops.join(", "), quick, affordable]
        };
        let header = ["flavor", "expression of", "deepest that is ok", "deepest within the budget"];
        section.table(header, growth.iter().map(row));
        section
    })
}

/// The depth, with a `+` where no deeper one was tried, and its level.
fn deepest(growth: &Growth, worst: CostVerdict) -> (String, Option<&Level>) {
    let level = growth.deepest(worst);
    let more = if level == growth.levels.last() { "+" } else { "" };
    (format!("{}{more}", level.map_or(0, |level| level.depth)), level)
}

/// Operations go down the table, since there may be many.
fn operations(section: &mut Section, cells: Vec<&CostCell>) {
    let by_name: BTreeMap<_, _> = cells.iter().map(|c| ((c.subject.name(), &c.op), *c)).collect();
    let by_flavor = grouped(cells, |cell| &cell.subject);
    let tables = by_flavor.len().div_ceil(COLUMNS);
    for columns in by_flavor.chunks(by_flavor.len().div_ceil(tables)) {
        let flavors: Vec<&str> = columns.iter().map(|cells| cells[0].subject.name()).collect();
        let rows = distinct(columns.iter().flatten().map(|cell| &cell.op)).into_iter().map(|op| {
            let costs = flavors.iter().map(|flavor| match by_name.get(&(*flavor, op)) {
                Some(c) => units::cost(c.inlined_size, c.counts.fxc_predicted_seconds, c.verdict),
                None => "-".to_owned(),
            });
            std::iter::once(op.clone()).chain(costs).collect::<Vec<_>>()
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

//! The costs of the configuration's shaders: an overview, and a table for each.

use std::collections::{BTreeSet, HashMap};
use std::iter::once;

use fp64_lab_kernel::Backend;
use fp64_lab_results::join::some_of;
use fp64_lab_results::{CostCell, Results};

use super::blocks::Section;
use super::units;
use crate::order::{distinct, grouped};

/// Each shader's cells.
fn by_shader(results: &Results) -> Vec<Vec<&CostCell>> {
    let cells = results.costs.iter().filter(|cell| cell.subject.as_shader().is_some());
    grouped(cells, |cell| &cell.subject)
}

fn backends<'a>(cells: impl IntoIterator<Item = &'a &'a CostCell>) -> BTreeSet<Backend> {
    cells.into_iter().map(|cell| cell.backend).collect()
}

fn cost(cell: Option<&&CostCell>) -> String {
    let size =
        |it: &&CostCell| units::cost(it.inlined_size, it.counts.fxc_predicted_seconds, it.verdict);
    cell.map_or("-".to_owned(), size)
}

/// Each shader's dearest entry point or function.
pub(super) fn overview(results: &Results) -> Section {
    let mut section = Section::new("Cost of each shader");
    let shaders = by_shader(results);
    if shaders.is_empty() {
        return section;
    }
    section.paragraph(
        "The size of each shader's largest entry point, or of a library's largest function, with \
         every call inlined. For HLSL, also FXC's predicted time. `fp64-lab cost` says what \
         wrote and counted the code.",
    );
    let backends = backends(shaders.iter().flatten());
    let row = |cells: &Vec<&CostCell>| {
        let dearest = cells.iter().max_by_key(|cell| (cell.verdict, cell.inlined_size))?;
        let on = |backend: &Backend| {
            cost(cells.iter().find(|cell| cell.backend == *backend && cell.op == dearest.op))
        };
        let names = [dearest.subject.name().to_owned(), dearest.op.clone()];
        Some(names.into_iter().chain(backends.iter().map(on)).collect::<Vec<_>>())
    };
    let header = ["shader", "largest"].map(str::to_owned).into_iter();
    section.table(
        header.chain(backends.iter().map(Backend::to_string)),
        shaders.iter().filter_map(row),
    );
    section
}

/// What the shaders' costs rest on, with the shaders of which each note is true.
pub(super) fn notes(results: &Results) -> Section {
    let mut section = Section::folded("How the shaders were counted");
    let notes = results.shaders.iter().flat_map(|it| it.notes.iter().map(|note| (note, &it.name)));
    section.list(grouped(notes, |(note, _)| *note).iter().map(|alike| {
        let shaders: Vec<String> = alike.iter().map(|(_, name)| (*name).clone()).collect();
        format!("{}: {}", some_of(&shaders), alike[0].0)
    }));
    section
}

/// Every entry point or function of each shader that has several.
pub(super) fn tables(results: &Results) -> Vec<Section> {
    let table = |cells: Vec<&CostCell>| {
        let names = distinct(cells.iter().map(|cell| &cell.op));
        if names.len() < 2 {
            return None;
        }
        let by_place: HashMap<_, _> = cells.iter().map(|it| ((&it.op, it.backend), *it)).collect();
        let backends = backends(&cells);
        let row = |name: &String| {
            let costs = backends.iter().map(|backend| cost(by_place.get(&(name, *backend))));
            once(name.clone()).chain(costs).collect::<Vec<_>>()
        };
        let mut section = Section::new(format!("Cost of {}", cells[0].subject));
        let header = once("function".to_owned()).chain(backends.iter().map(Backend::to_string));
        section.table(header, names.into_iter().map(row));
        Some(section)
    };
    by_shader(results).into_iter().filter_map(table).collect()
}

//! The costs of the configuration's shaders: an overview, and a table for each.

use std::collections::BTreeSet;

use fp64_lab_kernel::Backend;
use fp64_lab_results::Results;
use fp64_lab_results::join::some_of;

use super::blocks::{Figure, Section};
use super::sheets::{EntryRows, Sheets};
use super::units;
use crate::order::grouped;

/// Each shader's entry points.
fn by_shader<'a>(sheets: &'a Sheets<'a>) -> Vec<Vec<&'a EntryRows<'a>>> {
    let is_shaders = |it: &&EntryRows| it.worst.subject.is_some_and(|it| it.as_shader().is_some());
    grouped(sheets.entries.iter().filter(is_shaders), |entry| entry.worst.name)
}

/// Adds a row for each entry point, with its `labels` and then its cost on each back end.
fn table(
    section: &mut Section,
    sheets: &Sheets,
    titles: &[&str],
    entries: &[&EntryRows],
    labels: impl Fn(&EntryRows) -> Vec<String>,
) {
    let rows = entries.iter().flat_map(|entry| &entry.rows);
    let backends = BTreeSet::from_iter(rows.map(|row| row.backend));
    let row = |entry: &&EntryRows| {
        let costs = backends.iter().map(|&backend| match entry.on(backend) {
            Some(row) => sheets.of_row(row, units::cost(row)),
            None => Figure::new("-", None),
        });
        Vec::from_iter(labels(entry).into_iter().map(Figure::from).chain(costs))
    };
    let header = titles.iter().map(ToString::to_string);
    section.table(header.chain(backends.iter().map(Backend::to_string)), entries.iter().map(row));
}

/// Each shader's dearest entry point or function.
pub(super) fn overview(results: &Results, sheets: &Sheets) -> Section {
    let mut section = Section::new("Cost of each shader");
    let shaders = by_shader(sheets);
    if shaders.is_empty() {
        return section;
    }
    let counts = shaders.iter().flatten().flat_map(|entry| &entry.rows).map(|row| row.counts);
    section.paragraph(format!(
        "The size of each shader's largest entry point, or of a library's largest function, with \
         every call inlined.{}",
        units::legend(counts, results.cost_detail.fxc.as_deref())
    ));
    let dearest = shaders.iter().filter_map(|entries| {
        entries.iter().copied().max_by_key(|entry| (entry.verdict(), entry.worst.size))
    });
    table(&mut section, sheets, &["shader", "largest"], &Vec::from_iter(dearest), |entry| {
        vec![entry.worst.name.to_owned(), entry.worst.entry_point.to_owned()]
    });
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
pub(super) fn tables(sheets: &Sheets) -> Vec<Section> {
    let of_shader = |entries: Vec<&EntryRows>| {
        let subject = entries[0].worst.subject.filter(|_| entries.len() > 1)?;
        let mut section = Section::new(format!("Cost of {subject}"));
        table(&mut section, sheets, &["function"], &entries, |entry| {
            vec![entry.worst.entry_point.to_owned()]
        });
        Some(section)
    };
    by_shader(sheets).into_iter().filter_map(of_shader).collect()
}

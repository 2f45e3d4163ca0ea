//! The parts of the page that need no script: findings, the grid and the code.

use std::collections::HashMap;

use fp64_lab_results::{Cell, CodeCell, Results, Severity, Target, Verdict};
use serde::Serialize;

use crate::grid::Grid;
use crate::news::{reading, stories};
use crate::repair::repairs;
use crate::reproduce::reproduce;
use crate::snapshots::changed_snapshots;

const OTHERS_LISTED: usize = 40;
/// The most of the shaders' code that a page holds. An engine's would come to many times this.
const SHADER_CODE_BYTES: usize = 2 << 20;

/// The fragment that opens a square. It holds positions, since names may hold anything.
pub(super) fn square_link(column: usize, row: usize) -> String {
    format!("#cell-{column}-{row}")
}

/// The fragment that opens a cell's square at its probe.
fn cell_link(results: &Results, cell: &Cell) -> Option<String> {
    let column = results.flavors.iter().position(|one| cell.subject.is_flavor(&one.name))?;
    let row = results.targets.iter().position(|one| one.id() == cell.target)?;
    let probe = results.probes.iter().position(|one| one.name == cell.probe)?;
    Some(format!("{}-{probe}", square_link(column, row)))
}

#[derive(Serialize)]
pub(super) struct Told<'a> {
    subject: &'a str,
    message: &'a str,
    location: Option<String>,
    link: Option<String>,
    reading: Option<String>,
    command: Option<String>,
    other_count: usize,
    others: Vec<(&'a str, &'a str)>,
}

pub(super) fn findings(results: &Results, severity: Severity) -> Vec<Told<'_>> {
    let repairs = repairs(results);
    let harden = |finding| {
        let repair = repairs.iter().find(|repair| repair.finding == finding)?;
        repair.advice().ok().map(str::to_owned)
    };
    let stories = stories(results, severity).into_iter();
    let told = stories.map(|story| Told {
        subject: &story.first.subject,
        message: &story.first.message,
        location: story.first.location.as_ref().map(ToString::to_string),
        link: story.cell.and_then(|cell| cell_link(results, cell)),
        reading: story.cell.and_then(reading),
        command: harden(story.first).or(story.cell.map(|cell| reproduce(results, cell))),
        other_count: story.others.len(),
        others: (story.others.iter().take(OTHERS_LISTED))
            .map(|finding| (&*finding.subject, &*finding.message))
            .collect(),
    });
    told.collect()
}

#[derive(Serialize)]
pub(super) struct Row<'a> {
    target: &'a Target,
    id: String,
    /// The target's position in the results.
    index: usize,
    versions: String,
    squares: Vec<Option<Tile>>,
}

#[derive(Serialize)]
struct Tile {
    verdict: Verdict,
    bits: Option<String>,
    /// How much of its bar the bits fill.
    percent: u8,
    bad: usize,
    total: usize,
    regressed: bool,
}

/// The grid's rows, by kind of evidence.
pub(super) fn rows<'a>(results: &'a Results) -> Vec<Row<'a>> {
    let grid = Grid::new(results);
    let ids: Vec<String> = results.targets.iter().map(Target::id).collect();
    let row = |(index, target): (usize, &'a Target)| {
        let squares = results.flavors.iter().map(|flavor| {
            grid.square(&flavor.name, &ids[index]).map(|square| Tile {
                verdict: square.verdict,
                bits: square.bits.map(|bits| format!("{bits:.1}")),
                percent: square.percent(),
                bad: square.bad,
                total: square.total,
                regressed: square.regressed,
            })
        });
        let (id, versions) = (target.id(), versions(target));
        Row { target, id, index, versions, squares: squares.collect() }
    };
    let mut rows: Vec<Row> = results.targets.iter().enumerate().map(row).collect();
    rows.sort_by_key(|row| row.target.evidence);
    rows
}

pub(super) fn versions(target: &Target) -> String {
    target.versions().into_values().collect::<Vec<_>>().join(" · ")
}

#[derive(Serialize)]
pub(super) struct Listing<'a> {
    subject: String,
    cell: &'a CodeCell,
    /// The page can hold its code.
    has_room: bool,
    /// What came of the change and what it cost, if the snapshot no longer matches.
    change: Option<(&'static str, String)>,
}

/// Each subject's code: the flavors' in their order, and then the shaders'.
pub(super) fn code(results: &Results) -> Vec<Vec<Listing<'_>>> {
    let changed = changed_snapshots(results).into_iter();
    let mut changes: HashMap<String, _> =
        changed.map(|one| (one.cell.id(), (one.effect.label(), one.cost))).collect();
    let mut by_subject: HashMap<_, Vec<Listing>> = HashMap::new();
    let mut bytes = 0;
    for cell in &results.code {
        let is_shader = cell.subject.as_shader().is_some();
        bytes += if is_shader { cell.code.len() } else { 0 };
        let (subject, has_room) =
            (cell.subject.to_string(), !is_shader || bytes <= SHADER_CODE_BYTES);
        let listing = Listing { subject, cell, has_room, change: changes.remove(&cell.id()) };
        by_subject.entry(&cell.subject).or_default().push(listing);
    }
    let subjects = results.flavors.iter().map(|flavor| flavor.subject());
    let subjects = subjects.chain(results.shaders.iter().map(|shader| shader.subject()));
    subjects.map(|subject| by_subject.remove(&subject).unwrap_or_default()).collect()
}

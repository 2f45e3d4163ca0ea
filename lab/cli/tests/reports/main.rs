//! Summaries, annotations, the HTML report, `merge` and `diff`, through the real binary.
#![cfg(test)]

mod causes;
mod diff;
mod hostile;
mod merge;
mod older_code;
mod page;
mod phone;
mod stored;
mod summary;
#[path = "../support/mod.rs"]
pub mod support;

use serde_json::Value;
use support::Project;

/// A run that takes a moment, with a sweep and a directed probe.
const PROBES: &str = "--runner strict --probe add --probe add-gaps";
const QUICK: &str = "--runner strict --probe add --probe add-gaps --backend msl";
/// The end of the library's sum, and the same without its last low word.
const EXACT: &str = "keep(middle.lo + low.lo)";
const SLOPPY: &str = "keep(middle.lo)";

/// A project whose snapshots and baseline are recorded, with a green run in `good/`.
fn recorded() -> Project {
    let project = Project::with_library();
    project.expect(0, "snapshot --accept --backend msl");
    project.expect(0, &format!("accept {QUICK}"));
    project.expect(0, &format!("run {QUICK} --out good"));
    project
}

/// The same, after an edit that loses bits, with that run in `bad/`.
fn regressed() -> Project {
    let project = recorded();
    project.edit("mine.wgsl", EXACT, SLOPPY);
    project.expect(1, &format!("run {QUICK} --out bad"));
    project
}

fn read(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

/// Copies a results file with changes, to stand for another machine or another night.
fn forge(project: &Project, from: &str, to: &str, change: impl FnOnce(&mut Value)) {
    let mut results = read(project, from);
    change(&mut results);
    project.write(to, &results.to_string());
}

/// The one row of a list that has the given fields.
#[track_caller]
fn row_mut<'a>(list: &'a mut Value, fields: &[(&str, &str)]) -> &'a mut Value {
    let matches = |row: &&mut Value| fields.iter().all(|(field, value)| row[field] == *value);
    list.as_array_mut().unwrap().iter_mut().find(matches).unwrap()
}

const MINE_ADD: &[(&str, &str)] = &[("flavor", "mine"), ("probe", "add")];

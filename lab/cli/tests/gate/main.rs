//! What must fail a run, and what a green run must own up to, through the real binary.

#![cfg(test)]

mod audits;
mod public;
mod records;
#[path = "../support/mod.rs"]
pub mod support;
mod time_outs;

use support::Project;

/// A run that takes a moment, on the reference alone.
const STRICT: &str = "--runner strict --probe add";
/// The same, on a driver that reassociates.
const MESA: &str = "--runner vulkan:llvmpipe-compute --probe add";

/// The library with its guard on and its snapshots stored. It claims no immunity.
fn guarded() -> Project {
    let project = Project::with_library();
    project.edit("fp64-lab.toml", "immune = true", "# rest");
    project.expect(0, "snapshot --accept");
    project
}

/// Takes the guard off, and accepts the new code as its author would.
fn unguard(project: &Project) {
    project.edit("fp64-lab.toml", "[\"FENCED\"]", "[]");
    project.expect(0, "snapshot --accept");
}

/// The first line of the last run's summary.
fn heading(project: &Project) -> String {
    project.read("fp64-lab-out/summary.md").lines().next().unwrap().to_owned()
}

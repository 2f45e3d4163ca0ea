//! `bench`, `recommend`, and their share of the page.

#![cfg(test)]

mod bench;
mod fused;
mod page;
mod recommend;
#[path = "../support/mod.rs"]
pub mod support;
#[path = "../browser/visit.rs"]
mod visit;

use support::{CONFIG, Project};

/// A project whose flavors are `mine`, which is fenced, and the same sum with no fence.
fn guarded_and_not() -> Project {
    let project = Project::with_library();
    let unguarded = "[flavors.unguarded]\nsource = 'mine.wgsl'\nops = { add = 'plus' }\n";
    project.write("fp64-lab.toml", &[CONFIG, unguarded].concat());
    project
}

//! `audit` and `call` on GLSL files.

#![cfg(test)]

mod audit;
mod call;
#[path = "../support/mod.rs"]
pub mod support;

use support::Project;

fn project(name: &str, text: &str) -> Project {
    let project = Project::empty();
    project.write(name, text);
    project
}

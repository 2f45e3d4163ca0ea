//! `check` and `reduce`, through the real binary.

#![cfg(test)]

mod captures;
mod files;
mod generated;
mod planted;
mod reduce;
mod suite;
#[path = "../support/mod.rs"]
pub mod support;

use support::Project;

/// The runners that are built in, one for each back end that has one.
const BUILT_IN: &str = "--runner strict --runner hlsl-glslang:fused --runner glsl-glslang:desktop \
                        --runner spirv-opt";

/// naga's HLSL and GLSL test `done` after the counter has moved.
const LATE_BREAK: &str = "\
fn late_break(limit: u32) -> u32 {
    var turn = 0u;
    var runs = 0u;
    loop {
        runs += 1u;
        let done = turn >= limit;
        continuing {
            turn += 1u;
            break if done;
        }
    }
    return runs;
}
";

/// A project whose one file is `shader.wgsl`.
fn with(wgsl: &str) -> Project {
    let project = Project::empty();
    project.write("shader.wgsl", wgsl);
    project
}

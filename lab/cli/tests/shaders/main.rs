//! `[shaders.NAME]`: a user's own shaders in the gate, through the real binary.

#![cfg(test)]

mod checks;
mod commands;
mod configuration;
mod faults;
mod luma;
mod records;
#[path = "../support/mod.rs"]
pub mod support;
mod verdicts;

use std::process::Command;

use support::Project;

/// A whole shader. `lowest` is proved, and `shade` is exposed.
const SCENE: &str = "\
@group(0) @binding(0) var<uniform> tint: vec4f;

fn lowest(a: u32, b: u32) -> u32 {
    return min(a, b);
}

fn shade(a: f32, b: f32) -> f32 {
    let lit = a * b + 0.25;
    return lit;
}

@vertex
fn place(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(lowest(index, 3u)), 0.0, 0.0, 1.0);
}

@fragment
fn paint() -> @location(0) vec4f {
    return vec4f(shade(tint.x, tint.y));
}
";

/// Only the tests of checks need runners, which take seconds to find.
const CONFIG: &str = "[shaders.scene]\nsource = 'scene.wgsl'\ncheck = false\n";
const JOB: &str = "fp64-lab-out/jobs/pull-request";
const CLEAN: &str = "## ✅ fp64-lab: no regressions";

/// [`SCENE`] and [`CONFIG`], with nothing recorded.
fn scene() -> Project {
    let project = Project::empty();
    project.write("scene.wgsl", SCENE);
    project.write("fp64-lab.toml", CONFIG);
    project
}

/// Stores a project's snapshots and its baseline.
fn accepted(project: Project) -> Project {
    project.expect(0, "snapshot --accept");
    project.expect(0, "accept");
    project
}

/// Edits a file, and accepts the new code as its author would.
fn change(project: &Project, file: &str, old: &str, new: &str) {
    project.edit(file, old, new);
    project.expect(0, "snapshot --accept");
}

/// Makes the project a repository with one commit.
fn commit(project: &Project) {
    for command in ["init --quiet", "add --all", "commit --quiet --message First"] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]);
        git.args(command.split(' ')).current_dir(project.path(""));
        assert!(git.status().unwrap().success());
    }
}

/// The first line of the summary in a folder.
fn heading(project: &Project, folder: &str) -> String {
    project.read(&format!("{folder}/summary.md")).lines().next().unwrap().to_owned()
}

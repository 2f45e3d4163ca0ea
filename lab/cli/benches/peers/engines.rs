//! `audit` and `cost` of shaders that deck.gl 9 assembles.

use std::process::Command;

use crate::scenes::shaders_of;
use crate::support::Project;
use crate::timing::{compare, finish, median, succeed};

/// A small shader, and the one that projects with emulated doubles.
const FILES: [&str; 2] = ["line.frag", "fp64-amd.vert"];

/// The peer is glslangValidator, which only validates the same file.
pub fn audit_and_cost() {
    let (project, shaders) = (Project::empty(), shaders_of("deck", "9"));
    for file in FILES {
        let text = &shaders.iter().find(|shader| shader.file() == file).unwrap().text;
        project.write(file, text);
        let mut glslang = Command::new("glslangValidator");
        glslang.arg(file).current_dir(project.path(""));
        let peer = median(5, || succeed(&mut glslang));
        for command in ["audit", "cost"] {
            let ours = median(5, || finish(&mut project.command(&format!("{command} {file}"))));
            compare(&format!("{command} {file}, {} lines", text.lines().count()), ours, peer);
        }
    }
}

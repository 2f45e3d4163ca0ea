//! Finds the shaders in Bevy's and Vello's crates, which Cargo fetches on the first run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use fp64_lab_source::wgsl_tokens;

use crate::support::{Project, Ran};

/// Each of Bevy's crates that has a shader, less the prefix `bevy_`.
const BEVY: [&str; 11] = [
    "anti_alias",
    "core_pipeline",
    "dev_tools",
    "feathers",
    "gizmos_render",
    "pbr",
    "post_process",
    "render",
    "solari",
    "sprite_render",
    "ui_render",
];

/// Where Cargo has unpacked a crate. `cargo info` fetches one without its dependencies.
pub fn fetched(name: &str, version: &str) -> PathBuf {
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.unwrap_or_else(|| std::env::home_dir().unwrap().join(".cargo"));
    let find = || {
        let registries = home.join("registry/src").read_dir().ok()?.flatten();
        let mut folders = registries.map(|at| at.path().join(format!("{name}-{version}")));
        folders.find(|folder| folder.join(".cargo-ok").exists())
    };
    find().unwrap_or_else(|| {
        let (mut cargo, outside) = (Command::new(env!("CARGO")), Project::empty());
        cargo.args(["info", &format!("{name}@{version}")]).current_dir(outside.path(""));
        let ran = Ran::from(cargo.output().unwrap());
        find().unwrap_or_else(|| panic!("cannot fetch {name} {version}: {}", ran.err))
    })
}

/// Each WGSL or WESL file in a folder, at any depth.
pub fn shaders_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| shaders_under(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|x| x == "wgsl" || x == "wesl") => vec![path.into()],
        Err(_) => Vec::new(),
    }
}

/// The names of a file's entry points, under any definitions.
pub fn entry_points(file: &Path) -> BTreeSet<String> {
    let text = std::fs::read_to_string(file).unwrap();
    let tokens = Vec::from_iter(wgsl_tokens(&text).map(|(_, token)| token));
    let is_stage =
        |at: &usize| matches!(tokens[*at..], ["@", "vertex" | "fragment" | "compute", ..]);
    let name =
        |at| (*tokens[at..].iter().skip_while(|token| **token != "fn").nth(1).unwrap()).into();
    (0..tokens.len()).filter(is_stage).map(name).collect()
}

/// The `--define`s of each pipeline that a table has for a file.
pub fn pipelines(table: &str, file: &Path) -> Vec<Vec<String>> {
    let rows =
        || table.lines().filter(|line| !line.starts_with('#')).filter_map(|x| x.split_once(':'));
    let common = || rows().filter(|(key, _)| *key == "*").map(|(_, defines)| defines);
    let own = rows().filter(|(key, _)| file.with_extension("").ends_with(key));
    let mut own: Vec<&str> = own.map(|(_, defines)| defines).collect();
    own.resize(own.len().max(1), "");
    let options =
        |own| common().chain([own]).flat_map(str::split_whitespace).map(|x| format!("-D{x}"));
    own.into_iter().map(|own| options(own).collect()).collect()
}

/// The folders of one release of Bevy's crates.
pub fn bevy(version: &str) -> [PathBuf; 11] {
    BEVY.map(|name| fetched(&format!("bevy_{name}"), version))
}

//! This crate as a dev-dependency of a project outside the workspace.

#![cfg(test)]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");
/// Packages that build C or C++, or that a user's wgpu would clash with.
const HEAVY: [&str; 5] = ["cc", "cmake", "glslang", "spirv-tools", "wgpu"];

/// Runs cargo in a folder. What it builds is kept with the workspace's own builds.
fn cargo(folder: &Path, arguments: &str) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder).arg("--offline").args(arguments.split(' '));
    cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside"));
    let output = cargo.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success(), "cargo {arguments}\n{out}{err}");
    out
}

/// The packages that some tests need, none of which may be heavy.
fn light_tree(folder: &Path, options: &str) -> BTreeSet<String> {
    let tree = cargo(folder, &format!("tree --edges normal,build,dev --prefix none {options}"));
    let names = tree.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned);
    let names: BTreeSet<String> = names.collect();
    assert!(names.contains("naga"), "{tree}");
    for heavy in HEAVY {
        let is_heavy = |name: &String| name == heavy || name.starts_with(&format!("{heavy}-"));
        assert!(!names.iter().any(is_heavy), "{heavy} is in\n{tree}");
    }
    names
}

#[test]
fn another_project_passes_the_assertions_with_no_wgpu_and_no_cpp() {
    let (own, project) = (Path::new(CRATE), tempfile::tempdir().unwrap());
    let project = project.path();
    let manifest = format!(
        "package = {{ name = 'game', edition = '2024' }}
        dev-dependencies.fp64-lab-assert.path = {CRATE:?}
        profile.dev = {{ debug = false, incremental = false }}
        [workspace]"
    );
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    fs::copy(own.join("../../Cargo.lock"), project.join("Cargo.lock")).unwrap();
    for file in ["tests/assertions.rs", "shaders/plain.wgsl", "shaders/hardened.wgsl"] {
        fs::create_dir_all(project.join(file).parent().unwrap()).unwrap();
        fs::copy(own.join(file), project.join(file)).unwrap();
    }
    light_tree(project, "--package game");
    assert!(
        cargo(project, "test").contains("a_hardened_function_is_proved_and_within_budget ... ok")
    );
}

#[test]
fn no_dependency_is_pinned_against_a_users_own() {
    let used = light_tree(CRATE.as_ref(), "--all-features");
    let metadata = cargo(CRATE.as_ref(), "metadata --no-deps --format-version 1");
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let packages = metadata["packages"].as_array().unwrap().iter();
    for package in packages.filter(|package| used.contains(package["name"].as_str().unwrap())) {
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter(|dependency| dependency["kind"] != "dev") {
            assert!(dependency["req"].as_str().unwrap().starts_with('^'), "{dependency}");
        }
    }
}

#[test]
fn the_analyses_know_no_flavors_and_test_themselves_without_cpp() {
    let used =
        light_tree(CRATE.as_ref(), "-p fp64-lab-audit -p fp64-lab-cost -p fp64-lab-snapshot");
    for above in ["fp64-lab-flavors", "fp64-lab-probes", "fp64-lab-results"] {
        assert!(!used.contains(above), "{above}");
    }
}

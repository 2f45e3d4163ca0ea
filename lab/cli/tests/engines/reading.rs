//! `cost` and `audit` read what the engines assemble. `--nocapture` shows the counts and each miss.

use serde_json::Value;

use crate::scenes::{Shader, shaders_of};
use crate::support::{Project, Ran, rows};

/// The share of an engine's shaders that both commands must read.
const LEAST_SHARE: f64 = 0.95;

/// A command's answer about a file, or why it gave none. It must not panic.
fn answer(project: &Project, command: &str, file: &str) -> Result<Value, String> {
    let mut process = project.command(&format!("{command} {file} --format json"));
    // This variable would also print the panics of naga's that the lab reports as findings.
    let Ran { status, out, err } = process.env_remove("RUST_BACKTRACE").output().unwrap().into();
    let has_panicked = [&out, &err].iter().any(|text| text.contains("panicked"));
    assert!((0..=2).contains(&status) && !has_panicked, "{command} {file}: {out:.2000}{err}");
    serde_json::from_str(&out).map_err(|_| format!("{command}: {}", err.trim()))
}

/// `cost` has read a file if it counts some code, and fails on no back end.
fn cost(project: &Project, file: &str) -> Result<(), String> {
    let answer = answer(project, "cost", file)?;
    let all = rows(&answer["shaders"], &[]);
    for row in all.iter().filter(|row| row["inlined_size"].is_null()) {
        let gap = format!("cost on {}: {}", row["backend"], row["reason"]);
        if row["verdict"] != "unsupported" {
            return Err(gap);
        }
        println!("{file} is read, but has no {gap}");
    }
    let is_counted = all.iter().any(|row| row["inlined_size"].is_u64());
    is_counted.then_some(()).ok_or_else(|| "cost counts nothing".to_owned())
}

/// `audit` has read a file if it reaches a verdict on each function, and follows all of its code.
fn audit(project: &Project, file: &str) -> Result<(), String> {
    let answer = answer(project, "audit", file)?;
    let functions = rows(&answer["subjects"][0]["functions"], &[]);
    let mut verdicts = answer["findings"].as_array().unwrap().iter().chain(functions);
    match verdicts.find(|one| one["verdict"] == "unknown") {
        Some(unknown) => Err(format!("audit: {}", unknown.get("message").unwrap_or(unknown))),
        None => Ok(()),
    }
}

/// `least` keeps a scene that has stopped drawing from passing for one that is read.
fn assert_read(engine: &str, shaders: &[Shader], least: usize) {
    assert!(shaders.len() >= least, "{engine} assembled only {} shaders", shaders.len());
    let project = Project::empty();
    let is_read = |shader: &&Shader| {
        let file = shader.file();
        project.write(&file, &shader.text);
        let outcome = cost(&project, &file).and(audit(&project, &file));
        outcome.map_err(|why| println!("{engine}: {file} is missed: {why}")).is_ok()
    };
    let read = shaders.iter().filter(is_read).count();
    println!("{engine}: {read} of {} shaders are read", shaders.len());
    assert!(read as f64 >= LEAST_SHARE * shaders.len() as f64);
}

#[test]
fn deck_gl_9() {
    assert_read("deck.gl 9", &shaders_of("deck", "9"), 30);
}

#[test]
fn deck_gl_10() {
    let shaders = shaders_of("deck", "10");
    assert!(shaders.iter().any(|shader| shader.file() == "fp64.wgsl"));
    assert_read("deck.gl 10", &shaders, 45);
}

#[test]
fn cesium() {
    assert_read("CesiumJS", &shaders_of("cesium", ""), 45);
}

#[test]
fn maplibre() {
    assert_read("MapLibre", &shaders_of("maplibre", ""), 35);
}

#[test]
fn three_js() {
    assert_read("three.js", &shaders_of("three", ""), 35);
}

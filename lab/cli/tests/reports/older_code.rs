//! Pages that the first release saved, read after their flavors have changed.
//!
//! Each recording in `format-1/pages` lies beside the cells that the release made of it.

use serde_json::{Value, json};

use crate::read;
use crate::support::{CONFIG, Project, repository, rows};

/// The configuration of `own.json`: the library with its guard, and without.
fn config() -> String {
    format!("{CONFIG}[flavors.loose]\nsource = 'mine.wgsl'\nops = {{ add = 'plus' }}\n")
}

fn with_page(project: Project, name: &str) -> Project {
    let stored = repository().join("lab/cli/tests/reports/format-1/pages");
    for (from, to) in [(name.to_owned(), "phone.json"), (format!("{name}-cells"), "cells.json")] {
        std::fs::copy(stored.join(format!("{from}.json")), project.path(to)).unwrap();
    }
    project
}

fn edited() -> Project {
    let project = with_page(Project::with_library(), "own");
    let probe = "[probes.new]\nexpr = 'a + b'\ninputs = { a = 1.5, b = 1e-9 }\n";
    project.write("fp64-lab.toml", &(config() + probe));
    project.edit("mine.wgsl", "fn plus", "// A comment.\nfn plus");
    project
}

/// Asserts that every cell has the verdict and the raw results that it had, and that no other ran.
#[track_caller]
fn assert_whole(project: &Project) -> Value {
    project.command("merge phone.json -o merged.json").output().unwrap();
    let merged = read(project, "merged.json");
    let ran = rows(&merged["cells"], &[]).into_iter().filter(|cell| cell["verdict"] != "skipped");
    let row = |cell: &Value| json!(["flavor", "probe", "verdict", "digest"].map(|it| &cell[it]));
    let mut now: Vec<Value> = ran.map(row).collect();
    now.sort_by_key(Value::to_string);
    assert_eq!(json!(now), read(project, "cells.json"));
    merged
}

#[test]
fn the_built_in_flavors_of_the_release_open_whole() {
    let project = with_page(Project::empty(), "built-in");
    let merged = assert_whole(&project);
    for flavor in ["fenced", "integer"] {
        assert_eq!(rows(&merged["flavors"], &[("name", flavor)])[0]["older"], true);
    }
}

#[test]
fn an_edited_library_opens_whole_and_reports_say_that_it_is_older() {
    let project = edited();
    let merged = assert_whole(&project);
    rows(&merged["cells"], &[("flavor", "loose"), ("verdict", "fail")]);
    project.expect(0, "report phone.json");
    for report in ["summary.md", "report.html"] {
        assert!(project.read(report).contains("older code, not today"), "{report}");
    }
}

#[test]
fn older_code_never_passes_for_todays() {
    let project = edited();
    let recommend = "recommend --flavor mine --export decision.json";
    project.expect(0, &format!("{recommend} phone.json")).says("`mine` has changed since");
    assert!(!project.read("decision.json").contains("browser-webgl2"));

    project.expect(0, "accept phone.json --reason 'it has no guard'");
    project.expect(0, recommend);
    assert!(!project.read("decision.json").contains("browser-webgl2"));
    project.expect(0, "merge phone.json -o old.json").says("older code, not today's, for");
}

#[test]
fn older_code_stands_beside_todays_in_a_merge() {
    let project = edited();
    project.write(
        "today.json",
        &project.expect(0, "probe --probe new --runner strict --format json").out,
    );
    project.command("merge today.json phone.json -o all.json").output().unwrap();
    let all = read(&project, "all.json");
    let digest = read(&project, "phone.json")["flavors"]["mine"].clone();
    let older = format!("mine@{:.8}", digest.as_str().unwrap());
    rows(&all["cells"], &[("flavor", &older), ("verdict", "pass")]);
    assert!(
        rows(&all["cells"], &[("flavor", "mine")]).iter().all(|cell| cell["target"] == "strict")
    );
}

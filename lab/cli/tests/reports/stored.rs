//! The files in `format-1/`, which version 0.1.0 wrote, must open whole in every later one.
//!
//! Never write them again with a newer binary: a new format gets a folder of its own.

use std::path::Path;

use fp64_lab_results::{Baseline, Results};
use serde_json::{Value, json};

use crate::support::{Project, repository, rows};
use crate::{forge, read};

const FLAVORS: &str = "--flavor pair --flavor pair-loose --flavor rough --flavor double";
const RECORDS: [&str; 6] =
    ["cells", "strict", "fast-math", "msl-llvm-fast-o2.clang-14", "costs", "audits"];

/// A copy of the stored project.
pub fn format_1() -> Project {
    let project = Project::empty();
    for folder in [".", "code", "records"] {
        let stored = repository().join("lab/cli/tests/reports/format-1").join(folder);
        for file in stored.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = Path::new(folder).join(file.file_name().unwrap());
            if file.is_file() {
                project.write(name.to_str().unwrap(), &std::fs::read_to_string(file).unwrap());
            }
        }
    }
    project
}

/// Asserts that `now` has every field that `stored` has, with the same value.
#[track_caller]
fn assert_keeps(stored: &Value, now: &Value, place: &str) {
    match (stored, now) {
        (Value::Object(fields), Value::Object(kept)) => {
            for (name, value) in fields {
                let kept = kept.get(name).unwrap_or_else(|| panic!("{place}.{name} is lost"));
                assert_keeps(value, kept, &format!("{place}.{name}"));
            }
        }
        (Value::Array(items), Value::Array(kept)) if items.len() == kept.len() => {
            for (index, (item, kept)) in items.iter().zip(kept).enumerate() {
                assert_keeps(item, kept, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(stored, now, "{place}"),
    }
}

#[test]
fn results_keep_every_field() {
    let project = format_1();
    for file in ["results.json", "shard.json"] {
        let loaded = Results::load(&project.path(file)).unwrap();
        assert_keeps(&read(&project, file), &json!(loaded), file);
    }
    let (stored, merged) = (read(&project, "results.json"), "merge results.json -o merged.json");
    let merged = project.json(1, merged);
    let is_of_the_writer = |name: &str| name.ends_with("_version");
    for (name, value) in stored.as_object().unwrap().iter().filter(|f| !is_of_the_writer(f.0)) {
        assert_keeps(value, &merged[name], name);
    }
    let count = |list| stored[list].as_array().unwrap().len();
    let cells: usize = ["cells", "facts", "code", "costs"].map(count).iter().sum();
    let diff = project.json(0, "diff results.json merged.json");
    assert_eq!((&diff["compared"], &diff["changes"]), (&json!(cells), &json!([])));
}

#[test]
fn results_render_with_every_kind_of_row() {
    let project = format_1();
    project.expect(0, "report results.json");
    let (summary, page) = (project.read("summary.md"), project.read("report.html"));
    for row in [
        "msl-llvm:fast-o2@clang-19",
        "browser-webgl2:chrome-swiftshader-fragment",
        "gone__hlsl.snap",
        "in names only",
        "shrank from 9 to 8",
        "timed out after 1 s",
        "cancel at pair.wgsl:14:23",
        "Chromium is not on PATH",
        "fence-holds",
        "Not counted",
        "Measured compile time",
    ] {
        assert!(summary.contains(row), "no {row} in {summary}");
        assert!(page.contains(row), "no {row} in the page");
    }
    assert!(page.contains("data:image/png"));
    project.expect(0, "report shard.json");
    assert!(project.read("summary.md").contains("in shard 1/2"));
}

#[test]
fn a_baseline_is_believed_and_keeps_every_record_when_it_is_written_again() {
    let project = format_1();
    let probed = project.json(0, "probe --flavor pair-loose --probe swept");
    rows(&probed["findings"], &[("subject", "pair-loose/swept/fast-math"), ("severity", "known")]);

    let stored = Baseline::load_all(&project.path("records")).unwrap();
    // This run has only a cost that is recorded already.
    forge(&project, "results.json", "same.json", |results| {
        for list in ["targets", "flavors", "cells", "facts"] {
            results[list] = json!([]);
        }
        let cost =
            rows(&results["costs"], &[("flavor", "rough"), ("op", "mul"), ("backend", "hlsl")]);
        results["costs"] = json!([cost[0]]);
    });
    let written = &project.json(0, "accept same.json --backend hlsl")["written"];
    assert_eq!(written.as_array().unwrap().len(), RECORDS.len());
    for name in RECORDS {
        assert!(project.read(&format!("records/{name}.toml")).contains("format_version = 2"));
    }
    assert_eq!(Baseline::load_all(&project.path("records")).unwrap(), stored);
    let again = project.json(0, "probe --flavor pair-loose --probe swept");
    assert_eq!(again["findings"], probed["findings"]);
}

#[test]
fn a_configuration_means_what_it_did() {
    let project = format_1();
    let stored = read(&project, "results.json");
    let probes = "--probe one --probe several --probe crossed --probe swept --probe grown";
    let now = project.json(0, &format!("probe {FLAVORS} {probes}"));
    for list in ["flavors", "probes"] {
        for row in now[list].as_array().unwrap() {
            let mut old =
                rows(&stored[list], &[("name", row["name"].as_str().unwrap())])[0].clone();
            old.as_object_mut().unwrap().remove("audit");
            assert_keeps(&old, row, list);
        }
    }
    for cell in rows(&now["cells"], &[("target", "strict")]) {
        let id = ["flavor", "probe", "target"].map(|field| (field, cell[field].as_str().unwrap()));
        assert_eq!(rows(&stored["cells"], &id)[0]["digest"], cell["digest"], "{id:?}");
    }
    let jobs = &project.json(0, "ci plan")["jobs"];
    for id in ["linux-2-of-2", "trunk", "bare-macos"] {
        rows(jobs, &[("id", id)]);
    }
    assert_eq!(project.json(0, "ci needs pull-request")["needs"], json!([]));
}

#[test]
fn snapshots_match_wherever_the_code_is_still_the_same() {
    let project = format_1();
    let output = project.command("snapshot --format json").output().unwrap();
    let results: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(results["orphans"], json!([]));
    // Another naga may write other code, which is then a change and not a lost file.
    for cell in rows(&results["code"], &[]) {
        let text = |field: &str| cell[field].as_str().unwrap();
        let stored = project.read(&format!("code/{}__{}.snap", text("flavor"), text("backend")));
        let is_same = stored.trim_end().ends_with(text("code").trim_end());
        let due: &[&str] = if is_same { &["matches"] } else { &["changed", "renamed"] };
        assert!(due.contains(&text("status")), "{cell}");
    }
}

#[test]
fn a_saved_page_is_judged_as_it_was() {
    let project = format_1();
    let stored = read(&project, "results.json");
    let now = project.json(0, "merge page.json -o phone.json");
    let target = ("target", "browser-webgl2:chrome-swiftshader-fragment");
    assert_keeps(&json!(rows(&stored["cells"], &[target])), &now["cells"], "cells");
    for mut fact in rows(&stored["facts"], &[target]).into_iter().cloned() {
        // What 0.1.0 called `fence-holds` had no branch on a uniform, and has that in its name now.
        let name = fact["fact"].as_str().unwrap().replace("fence-holds", "branchless-fence-holds");
        fact["fact"] = json!(name);
        assert_keeps(&fact, rows(&now["facts"], &[("fact", &name)])[0], &name);
    }
}

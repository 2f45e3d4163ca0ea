//! Pages that the first release saved, read after their flavors have changed.
//!
//! Each recording in `format-1/pages` lies beside the cells that the release made of it.

use serde_json::{Value, json};

use crate::read;
use crate::support::{CONFIG, Project, Ran, repository, rows};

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

/// Merges the page, and gives what that said and the flavors that have verdicts. Each of those must
/// have exactly the cells that the release gave it.
#[track_caller]
fn judged(project: &Project) -> (Ran, Vec<String>) {
    let ran = Ran::from(project.command("merge phone.json -o merged.json").output().unwrap());
    assert!(ran.status < 2, "{}", ran.err);
    let (merged, then) = (read(project, "merged.json"), read(project, "cells.json"));
    let mut flavors = Vec::new();
    for flavor in read(project, "phone.json")["flavors"].as_object().unwrap().keys() {
        let cells = rows(&merged["cells"], &[("flavor", flavor)]).into_iter();
        let row =
            |cell: &Value| json!(["flavor", "probe", "verdict", "digest"].map(|it| &cell[it]));
        let mut now: Vec<Value> =
            cells.filter(|cell| cell["verdict"] != "skipped").map(row).collect();
        now.sort_by_key(Value::to_string);
        if now.is_empty() {
            ran.says(&format!("`{flavor}` is not judged"));
        } else {
            let own = then.as_array().unwrap().iter().filter(|row| row[0] == *flavor);
            assert_eq!(json!(now), json!(Vec::from_iter(own)));
            flavors.push(flavor.clone());
        }
    }
    (ran, flavors)
}

#[test]
fn a_removed_flavor_is_named_and_the_other_keeps_its_own_answers() {
    // `loose` collapsed on that device, so `mine`'s answers are the likelier ones for both.
    let loose = config().replace(CONFIG, "");
    for (remaining, name) in [(CONFIG, "mine"), (&loose, "loose")] {
        for project in [with_page(Project::with_library(), "own"), edited()] {
            project.write("fp64-lab.toml", remaining);
            let (ran, flavors) = judged(&project);
            ran.says("the configuration no longer has this flavor");
            assert_eq!(flavors, [name]);
        }
    }
}

#[test]
fn a_flavor_that_could_have_either_of_two_runs_gets_neither() {
    let project = edited();
    project.write("fp64-lab.toml", &config().replace(CONFIG, ""));
    // This name is sorted before `loose`, unless its flavor was immune.
    project.edit("phone.json", "\"mine\"", "\"guarded\"");
    project.expect(0, "report phone.json").says("`loose` is not judged");
    assert!(project.read("summary.md").contains("nothing was checked"));
}

#[test]
fn edited_built_in_flavors_are_found_beside_a_removed_one() {
    let project = with_page(Project::empty(), "built-in");
    project.edit("phone.json", "\"fenced\"", "\"copy\"");
    assert_eq!(judged(&project).1, ["integer", "naive"]);
}

#[test]
fn a_page_opens_when_all_of_its_flavors_are_removed() {
    let project = with_page(Project::empty(), "own");
    project.expect(0, "report phone.json").says("`loose` is not").says("`mine` is not");
    assert!(project.read("summary.md").contains("nothing was checked"));
    assert!(project.read("report.html").contains("no longer has this flavor"));

    let today =
        project.expect(0, "probe --flavor fenced --probe add-ties --runner strict --format json");
    project.write("today.json", &today.out);
    let all = project.json(0, "merge today.json phone.json -o all.json");
    rows(&all["cells"], &[("flavor", "mine"), ("verdict", "skipped")]);
}

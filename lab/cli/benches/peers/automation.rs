//! The commands that set up CI and run in it, each on a small and a large input.

#[expect(dead_code, clippy::panic, reason = "it is the tests' helper, and only some of it is used")]
#[path = "../../tests/story/github.rs"]
mod github;
#[expect(dead_code, reason = "it is the tests' helper, and only some of it is used")]
#[path = "../../tests/translators/wgpu.rs"]
mod wgpu;

use fp64_lab_results::{Baseline, Results, Subject};
use serde_json::json;

use crate::commands::pasted_flavors;
use crate::support::{LIBRARY, Project, repository};
use crate::timing::{finish, median, show, succeed};

const ONE_JOB: &str = "[nightly.jobs.linux]\nos = 'ubuntu-24.04'\nrunners = ['strict']\n";

pub fn every_command() {
    setting_up();
    planning();
    jobs();
    let night = results_of_a_night();
    concluding(&night);
    records(&night);
    measuring();
    other_nagas();
}

fn time(what: &str, project: &Project, arguments: &str) {
    show(what, median(3, || finish(&mut project.command(arguments))));
}

fn add_to_configuration(project: &Project, text: &str) {
    project.write("fp64-lab.toml", &format!("{}\n{text}", project.read("fp64-lab.toml")));
}

fn setting_up() {
    let small = Project::empty();
    small.write("fp64.wgsl", LIBRARY);
    let luma = repository().join("matrix/peers/node_modules/@luma.gl/shadertools/src");
    for (what, folder) in [("one file", small.path("")), ("luma.gl's shadertools", luma)] {
        let init = format!("init --library '{}'", folder.display());
        let in_a_new_folder = || {
            let project = Project::empty();
            succeed(&mut project.command(&init));
        };
        show(&format!("init, {what}"), median(3, in_a_new_folder));
    }
    for shell in ["bash", "zsh"] {
        time(&format!("completions {shell}"), &small, &format!("completions {shell}"));
    }
}

fn planning() {
    for count in [2, 250] {
        let project = Project::with_library();
        add_to_configuration(&project, &format!("{ONE_JOB}shards = {count}"));
        time(&format!("ci plan, {count} jobs"), &project, "ci plan");
        time(&format!("ci needs, {count} jobs"), &project, &format!("ci needs linux-1-of-{count}"));
    }
    for count in [1, 10_000] {
        let project = Project::empty();
        let artifact = |id| {
            let run = json!({ "id": id, "repository_id": 1, "head_repository_id": 1, "head_branch": "main" });
            json!({ "name": "fp64-lab-night", "expired": false, "workflow_run": run })
        };
        let artifacts: Vec<_> = (0..count).map(artifact).collect();
        project.write("list.json", &json!({ "artifacts": artifacts }).to_string());
        github::write_program(&project, "bin/gh", "#!/bin/sh\n[ $1 != api ] || cat list.json\n");
        let mut recall = project.command("ci recall --branch main");
        recall.env("PATH", github::path_with(&project.path("bin")));
        let time = median(3, || succeed(&mut recall));
        show(&format!("ci recall, {count} nights, a stand-in for gh"), time);
    }
}

fn jobs() {
    for (what, project) in
        [("one operation", Project::with_library()), ("5 flavors", pasted_flavors(5))]
    {
        add_to_configuration(&project, "[pull_request]\nrunners = ['strict']");
        project.expect(0, "snapshot --accept");
        for step in [&["init"][..], &["add", "--all"], &["commit", "--message", "Start"]] {
            github::git(&project, step);
        }
        time(&format!("ci run on strict, {what}"), &project, "ci run pull-request --base HEAD");
    }
}

/// About 15,000 cells: two real runners, and copies of them under other names.
fn results_of_a_night() -> Results {
    let project = Project::empty();
    finish(&mut project.command("run --runner strict --runner fast-math --out ."));
    let mut night = Results::load(&project.path("results.json")).unwrap();
    // Every failure is then a regression, which is the most work for a report.
    night.flavors.iter_mut().for_each(|flavor| flavor.immune = true);
    repeat(&mut night.targets, 11, |target| &mut target.runner);
    repeat(&mut night.cells, 11, |cell| &mut cell.target);
    repeat(&mut night.facts, 11, |cell| &mut cell.target);
    night.assess(&Baseline::default());
    night
}

/// Makes `times` as many items, with a number after the name of each copy.
fn repeat<T: Clone>(items: &mut Vec<T>, times: usize, name: fn(&mut T) -> &mut String) {
    let originals = items.clone();
    for number in 1..times {
        for mut copy in originals.clone() {
            *name(&mut copy) += &format!("-{number}");
            items.push(copy);
        }
    }
}

fn name_of(subject: &mut Subject) -> &mut String {
    let (Subject::Flavor(name) | Subject::Shader(name) | Subject::Fault(name)) = subject;
    name
}

fn concluding(night: &Results) {
    let project = Project::with_library();
    add_to_configuration(&project, ONE_JOB);
    finish(&mut project.command("ci run linux"));
    time("ci conclude, one operation, a first night", &project, "ci conclude");

    let save = |results: &Results, name: &str| {
        results.save(&project.path(&format!("fp64-lab-out/{name}.json"))).unwrap();
    };
    save(night, "jobs/linux/results");
    save(night, "previous/main/last-good");
    for day in 10..23 {
        let started = format!("2000-01-{day}T00:00:00Z");
        save(&Results { started, ..night.clone() }, &format!("previous/main/history/{day}"));
    }
    time(&format!("ci conclude, {} cells, 14 nights", night.cells.len()), &project, "ci conclude");
}

/// The commands that read a results file, on ten times the flavors and on ten times the probes.
fn records(night: &Results) {
    let (mut flavors, mut probes) = (night.clone(), night.clone());
    repeat(&mut flavors.flavors, 10, |flavor| &mut flavor.name);
    repeat(&mut flavors.cells, 10, |cell| name_of(&mut cell.subject));
    repeat(&mut flavors.code, 10, |cell| name_of(&mut cell.subject));
    repeat(&mut flavors.costs, 10, |cell| name_of(&mut cell.subject));
    repeat(&mut probes.probes, 10, |probe| &mut probe.name);
    repeat(&mut probes.cells, 10, |cell| &mut cell.probe);
    let project = Project::empty();
    for (what, mut results) in [("", night.clone()), (" (flavors)", flavors), (" (probes)", probes)]
    {
        results.assess(&Baseline::default());
        results.save(&project.path("night.json")).unwrap();
        let what = format!("{} cells{what}", results.cells.len());
        time(&format!("report, {what}"), &project, "report night.json");
        time(&format!("diff, {what}"), &project, "diff night.json night.json");
        time(&format!("merge, {what}"), &project, "merge night.json night.json -o merged.json");
        let accept = || {
            succeed(&mut project.command("accept night.json"));
            std::fs::remove_dir_all(project.path("baseline")).unwrap();
        };
        show(&format!("accept, {what}"), median(3, accept));
    }
}

fn measuring() {
    let project = Project::empty();
    let stored = repository().join("lab/cost/calibration/samples.jsonl");
    let stored = std::fs::read_to_string(stored).unwrap();
    let (heading, samples) = stored.split_once('\n').unwrap();
    for times in [1, 10] {
        project.write("samples.jsonl", &format!("{heading}\n{}", samples.repeat(times)));
        let count = samples.lines().count() * times;
        time(&format!("calibrate --refit, {count} samples"), &project, "calibrate . --refit");
    }
    for narrowed in ["--flavor naive --op add", "--flavor integer"] {
        let bench = format!("bench --runner vulkan:llvmpipe --repeat 1 {narrowed}");
        time(&format!("bench on llvmpipe, {narrowed}"), &project, &bench);
    }
}

/// Only once cargo has built each naga, which takes minutes the first time.
fn other_nagas() {
    let (small, large) = (wgpu::project(), pasted_flavors(5));
    let compare = "compare --wgpu trunk --repo WGPU --runner spirv-opt";
    let bisect = "bisect --repo WGPU --cell mine/code/spirv --bad faulty --good";
    for (what, project, arguments) in [
        ("compare, one probe", &small, format!("{compare} --flavor mine --probe sum")),
        ("compare, 5 flavors", &large, format!("{compare} --probe directed")),
        ("bisect, one commit", &small, format!("{bisect} faulty~")),
        ("bisect, past a commit that does not build", &small, format!("{bisect} published")),
    ] {
        let mut command = wgpu::command(project, &arguments);
        finish(&mut command);
        show(what, median(3, || finish(&mut command)));
    }
}

use serde_json::json;

use crate::support::Project;
use crate::{PROBES, QUICK, forge, recorded, regressed, row_mut};

fn summary_after_run(project: &Project) -> String {
    project.expect(1, &format!("run {QUICK} --out out"));
    project.read("out/summary.md")
}

#[test]
fn the_verdict_comes_first_and_names_the_line_that_broke() {
    let project = regressed();
    assert!(project.read("good/summary.md").starts_with("## ✅ fp64-lab: no regressions\n"));
    let summary = project.read("bad/summary.md");
    assert!(summary.starts_with("## ❌ fp64-lab: "), "{summary}");
    for expected in ["`mine/add/strict` fails", "`mine.wgsl:19:", "**results changed**", "```diff"]
    {
        assert!(summary.contains(expected), "no {expected} in {summary}");
    }
    let command = summary.lines().find_map(|line| line.trim().strip_prefix("fp64-lab eval"));
    let replay = project.json(0, &format!("eval {}", command.unwrap()));
    assert_eq!(replay["results"][0]["verdict"], "fail");

    project.expect(0, "report bad/results.json --out again");
    for file in ["summary.md", "report.html"] {
        assert!(project.read(&format!("again/{file}")) == project.read(&format!("bad/{file}")));
    }
}

#[test]
fn each_changed_snapshot_gets_the_label_that_the_evidence_supports() {
    let project = recorded();
    project.edit("mine.wgsl", "two_sum", "exact_sum");
    assert!(summary_after_run(&project).contains("| **renamed only** | unchanged |"));

    project.edit("mine.wgsl", "keep(a + b)", "keep(keep(b + a))");
    let summary = summary_after_run(&project);
    assert!(summary.contains("same results** (bit for bit on 2 reference probes) | add "));
    assert!(summary.contains(" → ") && summary.contains("(+"), "{summary}");

    // The reference cannot see a lost fence, and another runner can.
    forge(&project, "out/results.json", "device.json", |results| {
        let mut cell = row_mut(&mut results["cells"], crate::MINE_ADD).clone();
        cell["target"] = json!("vulkan");
        results["cells"].as_array_mut().unwrap().push(cell);
        results["findings"][0]["subject"] = json!("mine/add/vulkan");
    });
    project.expect(0, "report device.json");
    assert!(project.read("summary.md").contains("**results changed** (in 1 cell)"));

    std::fs::remove_dir_all(project.path("baseline")).unwrap();
    let summary = summary_after_run(&project);
    assert!(summary.contains("results not compared") && summary.contains("| not recorded |"));
    assert!(!summary.contains("same results"));
}

#[test]
fn a_flood_of_findings_still_fits_a_comment_and_the_annotation_limit() {
    let project = regressed();
    forge(&project, "bad/results.json", "flood.json", |results| {
        let (finding, code) = (results["findings"][0].clone(), results["code"][0].clone());
        for index in 0..300 {
            let (mut finding, mut code) = (finding.clone(), code.clone());
            finding["location"]["line"] = json!(index + 100);
            finding["message"] = json!("é ".repeat(2_000));
            code["flavor"] = json!(format!("{index}{}", "n".repeat(500)));
            code["detail"] = json!(format!("+{}\n", "`".repeat(300)).repeat(100));
            results["findings"].as_array_mut().unwrap().push(finding);
            results["code"].as_array_mut().unwrap().push(code);
        }
    });
    let ran = project.expect(0, "report flood.json --annotate");
    assert_eq!(ran.out.lines().filter(|line| line.starts_with("::error ")).count(), 10);
    ran.says("more regressions");
    let summary = project.read("summary.md");
    assert!(summary.len() <= 65_536, "{}", summary.len());
    for expected in ["## ❌", "not shown", "### Bits kept", "left out to fit"] {
        assert!(summary.contains(expected), "no {expected}");
    }
}

#[test]
fn annotations_point_into_the_repository_and_the_summary_joins_the_jobs() {
    let project = Project::empty();
    project.write(".git/HEAD", "");
    project
        .write("shaders/a,b.wgsl", &crate::support::LIBRARY.replace(crate::EXACT, crate::SLOPPY));
    let config = crate::support::CONFIG.replace("mine.wgsl", "../shaders/a,b.wgsl");
    project.write("lab/fp64-lab.toml", &config);
    project.write("step.md", "earlier\n");
    let in_lab = |arguments: &str| {
        let mut command = project.command(arguments);
        command.current_dir(project.path("lab")).env("GITHUB_STEP_SUMMARY", "../step.md");
        crate::support::Ran::from(command.output().unwrap())
    };
    assert_eq!(in_lab(&format!("probe {PROBES} --out out")).status, 1);
    let ran = in_lab("report out/results.json --annotate");
    let errors: Vec<&str> = ran.out.lines().collect();
    assert_eq!(errors.len(), 1, "one line gets one annotation: {errors:?}");
    ran.says(",file=shaders/a%2Cb.wgsl,line=19::mine/add").says("%0Afp64-lab eval");
    assert!(project.read("step.md").starts_with("earlier\n## ❌"));
}

#[test]
fn a_report_on_nothing_is_no_pass() {
    let project = recorded();
    forge(&project, "good/results.json", "empty.json", |results| {
        ["cells", "code", "costs", "facts"].iter().for_each(|list| results[list] = json!([]));
    });
    project.expect(0, "report empty.json");
    assert!(project.read("summary.md").starts_with("## ⚠️ fp64-lab: nothing was checked"));
    project.expect(2, "merge empty.json -o out.json").says("nothing ran");
    project.expect(2, "diff empty.json good/results.json").says("no cell in common");
}

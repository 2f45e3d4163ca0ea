//! The suite of known faults in runs, and generated programs in the night.

use serde_json::json;

use crate::support::{Project, rows};
use crate::{CLEAN, CONFIG, accepted, heading, scene};

const RUNNERS: &str = "runners = ['strict', 'glsl-glslang:desktop']\n";

/// A project's own fault, which naga's front end refuses.
const REFUSED: &str = r#"//! tool = "naga's front end"
//! summary = "It refuses this."
//! runners = ["strict"]
//! symptoms = ["refused"]
fn test(n: u32) -> u32 { return n + absent; }
"#;

fn with_suite() -> Project {
    let project = scene();
    project.write("fp64-lab.toml", &format!("known_faults = true\n{RUNNERS}{CONFIG}"));
    project.write("faults/mine.wgsl", REFUSED);
    project.expect(0, "snapshot --accept");
    project
}

#[test]
fn faults_that_still_show_are_one_line_and_fail_nothing() {
    let project = with_suite();
    let results = project.json(0, "run");
    let late_break = rows(&results["cells"], &[("fault", "late-break")]);
    assert_eq!((late_break.len(), &late_break[0]["verdict"]), (1, &json!("fail")));
    rows(&results["cells"], &[("fault", "mine"), ("target", "strict"), ("cause", "refused")]);
    assert_eq!(results["findings"], json!([]));

    project.expect(0, "accept");
    let ran = project.expect(0, "run");
    assert_eq!(ran.out.lines().filter(|line| line.contains("fault")).count(), 1, "{}", ran.out);
    ran.says("known faults on these runners");
    assert_eq!(heading(&project, "fp64-lab-out"), CLEAN);
}

#[test]
fn a_fix_is_news_and_its_return_is_a_regression() {
    let project = with_suite();
    project.expect(0, "accept --fault mine");
    assert!(!project.read("baseline/cells.toml").contains("late-break"));
    project.edit("faults/mine.wgsl", "absent", "1u");
    project.expect(0, "run --fault mine").says("fault:mine/test/strict: the fault is gone");
    project.expect(0, "accept");
    project.edit("faults/mine.wgsl", "1u", "absent");
    let ran = project.expect(1, "run --fault all");
    ran.says("the fault is back").says("fp64-lab run --fault=mine --runner=strict");

    std::fs::remove_file(project.path("faults/mine.wgsl")).unwrap();
    project.expect(0, "run").says("no known fault has this name now");
    project.expect(0, "accept").says("Dropping records: `fault:mine`");
}

#[test]
fn only_a_whole_run_that_asks_for_the_suite_has_it() {
    let project = accepted(with_suite());
    assert_eq!(project.json(0, "run --shader scene")["cells"], json!([]));
    project.edit("fp64-lab.toml", "known_faults = true", "");
    assert_eq!(project.json(0, "run")["cells"], json!([]));

    let results = project.json(0, "run --fault late-break");
    assert_eq!((results["cells"].as_array().unwrap().len(), &results["code"]), (1, &json!([])));
    project.expect(2, "run --fault late-brake").says("did you mean `late-break`");
    project.expect(2, "run --fault late-break --runner strict").says("none of these faults");
}

#[test]
fn compare_has_the_suite_and_asks_the_other_translator_about_refusals() {
    let project = with_suite();
    project.edit("fp64-lab.toml", "known_faults = true", "");
    // It answers every shader with the header of a SPIR-V module.
    let script = "const header = new Uint32Array([0x07230203, 0x10000, 0, 1, 0]);
        require('fs').writeFileSync(process.argv[2], header);";
    project.write("other.js", script);
    let other = project.path("other.js").display().to_string().replace('\\', "/");
    let command =
        format!("compare --backend spirv --command 'node \"{other}\" {{output}} {{input}}'");
    let fixed = [("subject", "fault:mine/test/strict"), ("kind", "improvement")];
    rows(&project.json(1, &command)["changes"], &fixed);
    let narrowed = project.json(1, &format!("{command} --fault mine"));
    assert_eq!(narrowed["changes"].as_array().unwrap().len(), 1);
}

#[test]
fn a_night_checks_generated_programs_only_if_it_is_asked_to() {
    let project = scene();
    project.expect(2, "ci run generate").says("there is no job `generate`");
    let night = "[nightly.generate]\nprograms = 2\nrunners = ['strict']";
    project.write("fp64-lab.toml", &format!("{CONFIG}{night}"));
    rows(&project.json(0, "ci plan")["jobs"], &[("id", "generate")]);

    // Tonight's programs may well show a new cause, so the job is held to its own command.
    let job = project.command("ci run generate").output().unwrap().status.code().unwrap();
    assert!(job < 2);
    let summary = project.read("fp64-lab-out/jobs/generate/summary.md");
    let command = summary.lines().find_map(|line| line.strip_prefix("fp64-lab ")).unwrap();
    assert!(command.starts_with("check --generate=2 --seed="), "{command}");
    assert!(summary.contains(project.expect(job, command).out.trim()));
}

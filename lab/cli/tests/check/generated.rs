//! `check --generate`.

use crate::support::{Project, rows};

#[test]
fn generated_programs_show_only_known_faults() {
    let runners = "--runner strict --runner fast-math --runner glsl-glslang --runner spirv-opt";
    let found = Project::empty().json(0, &format!("check --generate 96 --seed 5 {runners}"));
    assert!(found["verdicts"]["spirv-opt"]["pass"].as_u64().unwrap() > 85, "{found:#}");
    rows(&found["causes"], &[("name", "glsl-es-missing-built-ins")]);
}

#[cfg(unix)]
#[test]
fn a_cause_is_new_until_the_project_keeps_its_file() {
    let project = Project::empty();
    project.write("fp64-lab.toml", "");
    let line = "check --generate 3 --runner spirv-opt --command 'sh -c \"echo out of luck >&2; false\" {input}'";
    let found = project.json(1, &format!("{line} --out found"));
    let [cause] = &found["causes"].as_array().unwrap()[..] else { panic!("{found:#}") };
    assert_eq!(cause["programs"].as_array().unwrap().len(), 3);
    assert!(cause["shader"].as_str().unwrap().lines().count() < 4, "{cause:#}");

    std::fs::rename(project.path("found"), project.path("faults")).unwrap();
    project.expect(0, line).says(cause["name"].as_str().unwrap());
    project.expect(1, &line.replace("luck", "time"));
    project.write("faults/broken.wgsl", "//! tool = 1\nfn test() {}");
    project.expect(2, line).says("broken.wgsl");
}

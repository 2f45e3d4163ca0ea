//! The built-in suite of faults, and its page in the manual.

use fp64_lab_check::KnownFault;
use fp64_lab_results::Difference;

use crate::support::{Project, repository};

/// The runners whose versions come with the lab, so that what they get wrong is the same everywhere.
const PINNED: [&str; 4] = ["strict", "hlsl-glslang", "glsl-glslang", "spirv-opt"];

/// Each fault that one of `runners` should show does show there, as its own header describes it.
fn assert_live(runners: &[&str], least: usize) {
    let (project, mut shown) = (Project::empty(), 0);
    for KnownFault { name, header, wgsl } in KnownFault::built_in().unwrap() {
        assert!(wgsl.lines().count() <= 20, "{name} is not reduced");
        let mut own = header.signature.runners.iter();
        let Some(runner) = own.find(|own| runners.iter().any(|x| own.starts_with(x))) else {
            continue;
        };
        project.write("fault.wgsl", &wgsl);
        let function = if wgsl.contains("fn main(") { "main" } else { "test" };
        let line =
            format!("reduce fault.wgsl --function {function} --runner {runner} --alone -o o");
        let report = project.json(0, &line);
        let difference: Difference = serde_json::from_value(report["difference"].clone()).unwrap();
        assert!(
            header.signature.explains(&difference, report["shader"].as_str().unwrap()),
            "{name}: {report:#}"
        );
        shown += 1;
    }
    assert!(shown >= least, "only {shown}");
}

#[test]
fn the_faults_on_built_in_runners_are_found_with_no_input_given() {
    assert_live(&PINNED, 40);
}

#[test]
#[ignore = "needs FXC"]
fn the_faults_on_fxc_are_found_with_no_input_given() {
    assert_live(&["fxc"], 10);
}

#[test]
fn the_manual_lists_each_fault_with_its_workaround() {
    let page = std::fs::read_to_string(repository().join("docs/faults.md")).unwrap();
    for KnownFault { name, header, .. } in KnownFault::built_in().unwrap() {
        let cells =
            [header.summary, header.workaround.unwrap()].map(|text| text.replace('|', "\\|"));
        let row =
            format!("| [`{name}`](../lab/check/faults/{name}.wgsl) | {} |", cells.join(" | "));
        assert!(page.contains(&row) && header.rule.is_some(), "docs/faults.md lacks:\n{row}");
    }
}

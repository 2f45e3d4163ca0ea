use serde_json::Value;

use crate::support::{Project, rows};
use crate::{MESA, guarded};

const NOT_TRIED: &str = "the baseline records a time-out";

/// Writes `slow.json`: today's results with the library's one cell timed out, and then `change`.
fn stall(project: &Project, change: impl FnOnce(&mut Value)) {
    let mut results = project.json(0, &format!("probe {MESA} --flavor mine"));
    results["cells"][0]["verdict"] = "error".into();
    results["cells"][0]["cause"] = "timed-out".into();
    results["cells"][0]["bits"] = Value::Null;
    change(&mut results);
    project.write("slow.json", &results.to_string());
}

/// A project whose baseline holds a time-out that was seen twice.
fn with_recorded_time_out() -> Project {
    let project = guarded();
    stall(&project, |results| results["probes"][0]["digest"] = "other inputs".into());
    project.expect(0, "accept slow.json").says("could not be retried");
    project.expect(0, &format!("probe {MESA}")).says("Better than recorded");
    project.expect(0, "accept slow.json");
    project.expect(0, &format!("probe {MESA}")).says(NOT_TRIED);
    project
}

#[test]
fn a_time_out_in_a_file_is_tried_again_before_it_is_recorded() {
    let project = guarded();
    stall(&project, |_| ());
    let ran = project.expect(0, "accept slow.json");
    assert!(!ran.says("trying the time-outs").out.contains("excuse"), "{}", ran.out);
    let results = project.json(0, &format!("probe {MESA} --flavor mine"));
    assert_eq!(results["findings"], serde_json::json!([]));
}

#[test]
fn a_recorded_time_out_excuses_only_the_code_that_timed_out() {
    let project = with_recorded_time_out();
    project.edit("mine.wgsl", "keep(middle.lo + low.lo)", "middle.lo");
    project.expect(1, &format!("probe {MESA}"));
}

#[test]
fn a_recorded_time_out_is_tried_again_by_accept_and_every_night() {
    let project = with_recorded_time_out();
    let job = "[nightly.jobs.linux]\nos = 'ubuntu-24.04'\nrunners = ['vulkan:llvmpipe-compute']";
    project.edit("fp64-lab.toml", "# rest", job);
    project.expect(0, "ci run linux").says("it was timed-out");
    project.expect(0, &format!("accept {MESA}"));
    let results = project.json(0, &format!("probe {MESA}"));
    rows(&results["cells"], &[("flavor", "mine"), ("verdict", "pass")]);
}

#[test]
fn a_recorded_time_out_is_tried_again_on_another_driver() {
    let project = with_recorded_time_out();
    let files = project.path("baseline").read_dir().unwrap();
    let file = files.map(|file| file.unwrap().file_name()).find(|it| it != "cells.toml").unwrap();
    project.edit(&format!("baseline/{}", file.display()), "driver = \"", "driver = \"older ");
    project.expect(0, &format!("probe {MESA}")).says("it was timed-out (the driver changed");
}

use crate::support::{Project, rows};

const MESA: &str = "--runner vulkan:llvmpipe-compute";

#[test]
fn lumas_three_modes_run_from_its_typescript() {
    let project = Project::with_luma();
    project.expect(0, "snapshot --accept");
    let results = project.json(1, "run --runner strict --probe sweep");
    for flavor in ["luma9", "luma9-guarded", "luma9-integer"] {
        for op in ["add", "sub", "mul", "div", "sqrt"] {
            rows(&results["cells"], &[("flavor", flavor), ("probe", op), ("verdict", "pass")]);
        }
        assert_eq!(rows(&results["code"], &[("flavor", flavor), ("status", "matches")]).len(), 4);
    }
    let division = rows(&results["findings"], &[("subject", "luma9-integer/cost-div/hlsl")])[0];
    assert!(division["message"].as_str().unwrap().contains("over budget"));
    assert!(
        division["location"]["file"].as_str().unwrap().ends_with("fp64-arithmetic-wgsl-integer.ts")
    );
}

#[test]
fn on_mesa_luma_needs_its_guard() {
    let command =
        format!("probe {MESA} --flavor luma9 --flavor luma9-guarded --probe add --probe mul");
    let results = Project::with_luma().json(1, &command);
    for (flavor, verdict) in [("luma9", "fail"), ("luma9-guarded", "pass")] {
        assert_eq!(rows(&results["cells"], &[("flavor", flavor), ("verdict", verdict)]).len(), 2);
    }
}

#[test]
fn lumas_integer_division_times_out_on_mesa_and_is_not_waited_for_twice() {
    let project = Project::with_luma();
    let command =
        format!("probe {MESA} --flavor luma9-integer --probe div --probe cancelling-quotient");
    let results = project.json(1, &format!("{command} --time-limit 2 --out out"));
    rows(&results["cells"], &[("probe", "div"), ("verdict", "error"), ("cause", "timed-out")]);
    rows(&results["cells"], &[("probe", "cancelling-quotient"), ("cause", "over-budget")]);

    project.expect(0, "accept out/results.json --time-limit 2").says("trying the time-outs");
    project.expect(0, &command).says("the baseline records a time-out");
    let retried =
        format!("probe {MESA} --flavor luma9-integer --probe div --time-limit 1 --retry-timeouts");
    project.expect(0, &retried).says("timed out after 1 s");
}

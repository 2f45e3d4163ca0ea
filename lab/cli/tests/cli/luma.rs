use crate::support::{Project, rows};

const MESA: &str = "--runner vulkan:llvmpipe-compute";

#[test]
fn lumas_modes_run_from_its_typescript() {
    let project = Project::with_luma();
    let flavors =
        ["luma9", "luma9-guarded", "luma9-integer", "luma10", "luma10-hybrid", "luma10-integer"];
    let named = flavors.map(|flavor| format!("--flavor {flavor}")).join(" ");
    project.expect(0, &format!("snapshot --accept {named}"));
    let results = project.json(1, &format!("run --runner strict --probe sweep {named}"));
    for flavor in flavors {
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
fn lumas_functions_keep_their_claims_only_with_a_domain_and_an_absolute_term() {
    let project = Project::with_luma();
    let flavors = ["luma10-guarded", "luma10-glsl", "luma9-glsl"];
    let named = flavors.map(|flavor| format!("--flavor {flavor}")).join(" ");
    let check = |status, probes: &[&str], verdict| {
        let command =
            format!("probe --runner strict --probe function --probe web-mercator {named}");
        let results = project.json(status, &command);
        for (flavor, probe) in flavors.iter().flat_map(|one| probes.iter().map(move |p| (one, p))) {
            rows(&results["cells"], &[("flavor", flavor), ("probe", probe), ("verdict", verdict)]);
        }
    };
    check(0, &["hard-exp", "hard-log", "hard-sin", "hard-cos", "hard-tan", "web-mercator"], "pass");
    let config = project.read("fp64-lab.toml");
    project.write("fp64-lab.toml", &config.replace("\nabsolute", "\n# absolute"));
    check(1, &["hard-log", "hard-sin", "hard-cos"], "fail");
    project.write("fp64-lab.toml", &config.replace("\ndomain", "\n# domain"));
    check(1, &["op-sin", "op-cos", "op-tan"], "fail");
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

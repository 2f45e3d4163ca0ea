//! What the real FXC does overrules the prediction.

use serde_json::Value;

use crate::row;
use crate::support::{CONFIG, Project, repository, rows};

const MEASURE: &str = "--backend hlsl --measure --repeat 1 --runner strict --statistics none";

/// The answer for one of the shaders in `mispredicted/`.
#[track_caller]
fn measured(name: &str, options: &str, status: i32) -> Value {
    let file = repository().join(format!("lab/cli/tests/compile_cost/mispredicted/{name}.wgsl"));
    let project = Project::empty();
    project.write("fp64-lab.toml", "[budget]\nmax_fxc_seconds = 2\n");
    project.write("shader.wgsl", &std::fs::read_to_string(file).unwrap());
    project.json(status, &format!("cost shader.wgsl {MEASURE} {options}"))
}

#[test]
#[ignore = "needs FXC"]
fn a_shader_that_fxc_refuses_is_over_budget() {
    for (name, code) in [("last-discard", "X3507"), ("early-exit-barrier", "X4026")] {
        let answer = measured(name, "", 1);
        let row = row(&answer, &name.replace('-', "_"), "hlsl");
        assert_eq!([&row["verdict"], &row["measured"]["outcome"]], ["over-budget", "refused"]);
        assert!(answer["findings"][0]["message"].as_str().unwrap().contains(code), "{answer}");
    }
}

#[test]
#[ignore = "needs FXC"]
fn a_shader_that_holds_fxc_past_the_budget_is_over_it() {
    let answer = measured("streak-blur", "--time-limit 3", 1);
    let row = row(&answer, "streak_blur", "hlsl");
    assert_eq!([&row["verdict"], &row["measured"]["outcome"]], ["over-budget", "timed-out"]);
}

#[test]
#[ignore = "needs FXC"]
fn a_loop_that_only_some_pixels_leave_is_ok_where_fxc_keeps_it() {
    let answer = measured("line-families", "", 0);
    let row = row(&answer, "line_families", "hlsl");
    assert_eq!([&row["verdict"], &row["measured"]["outcome"]], ["ok", "compiled"]);
}

#[test]
#[ignore = "needs FXC"]
fn no_baseline_excuses_a_flavor_that_fxc_refuses() {
    let project = Project::with_library();
    let flavor = "[flavors.racy]\nsource = 'racy.wgsl'\nops = { neg = 'negated' }\n";
    project.write("fp64-lab.toml", &[CONFIG, flavor].concat());
    let library = "var<workgroup> shared_values: array<vec2f, 2>;
    fn negated(a: vec2f) -> vec2f {
        if a.x > 0.0 { return -a; }
        shared_values[u32(a.y) & 1u] = -a;
        workgroupBarrier();
        return shared_values[0];
    }";
    project.write("racy.wgsl", library);
    let answer = project.json(1, &format!("cost {MEASURE} --out out"));
    rows(&answer["shaders"], &[("name", "racy"), ("verdict", "over-budget")]);
    rows(&answer["shaders"], &[("name", "mine"), ("verdict", "ok")]);
    project.expect(0, "accept out/results.json");
    project.expect(1, &format!("cost {MEASURE}")).says("refused it").says("racy.wgsl:5");
}

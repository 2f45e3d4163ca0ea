//! `fused`, which is right only where `fma` rounds once.

use fp64_lab_page::Driver;
use serde_json::json;

use crate::support::{Project, rows};
use crate::visit::Visit;

/// Mesa's software driver, whose `fma` rounds twice.
const MESA: &str = "--runner vulkan:llvmpipe-compute";
const ASSUMES: &str = "assumes = ['fused-fma']";

/// A project whose flavor `mine` is a copy of a built-in one, with some further keys.
fn with_a_copy(flavor: &str, keys: &str) -> Project {
    let project = Project::empty();
    let functions = "sum_fp64,mul_fp64,div_fp64,sqrt_fp64";
    project.write(
        "mine.wgsl",
        &project.expect(0, &format!("emit {flavor} --function {functions}")).out,
    );
    let ops = "ops = { add = 'sum_fp64', mul = 'mul_fp64' }";
    let config = format!("[flavors.mine]\nsource = 'mine.wgsl'\nimmune = true\n{ops}\n{keys}");
    project.write("fp64-lab.toml", &config);
    project
}

#[test]
fn its_proof_states_its_condition_and_is_given_only_on_request() {
    let project = with_a_copy("fused", ASSUMES);
    project.expect(0, "audit --flavor mine").says("proved if fma is fused").says("[fused-fma]");
    let answer = project.json(0, "audit mine.wgsl --assume fused-fma");
    assert_eq!(answer["subjects"][0]["conditions"], json!(["fused-fma"]));
    project.expect(1, "audit mine.wgsl --all").says("unfuse");
    with_a_copy("fused", "").expect(1, "audit --flavor mine");
    project.expect(2, "audit mine.wgsl --assume fused").says("fused-fma");
}

#[test]
fn it_holds_under_fast_math_where_fma_is_fused() {
    let probes = "--probe mul --probe div --probe sqrt --probe cancelling-square --probe tree-5";
    let results =
        Project::empty().json(0, &format!("probe --flavor fused --runner msl-llvm:fast {probes}"));
    for cell in rows(&results["cells"], &[("flavor", "fused")]) {
        assert_eq!(cell["verdict"], "pass", "{cell}");
    }
}

#[test]
fn only_failures_that_follow_from_an_unfused_fma_are_expected() {
    let project = with_a_copy("fused", ASSUMES);
    let on_mesa = format!("probe --flavor mine --probe add --probe mul {MESA}");
    let results = project.json(0, &on_mesa);
    rows(&results["cells"], &[("probe", "mul"), ("verdict", "fail")]);
    assert!(results["findings"].to_string().contains("`fma` is not fused"), "{results}");
    with_a_copy("fused", "").expect(1, &on_mesa);

    // A sum has no `fma` in it.
    project.edit("mine.wgsl", "high.y + low.y", "high.y - low.y");
    project.expect(1, &on_mesa).says("mine/add");
    // A runner that fuses has no excuse.
    project.edit("mine.wgsl", "fp64_fma(x.y, y.x,", "fp64_fma(x.y, y.y,");
    project.expect(1, "probe --flavor mine --probe mul --runner strict").says("mine/mul");
}

#[test]
fn the_benchmark_shows_it_wrong_on_mesa_and_does_not_recommend_it() {
    let bench = "bench --runner vulkan:llvmpipe --flavor fused --flavor fenced --op mul --repeat 1";
    Project::empty().expect(0, bench).says("fail: expected, since").says("Use fenced");
}

#[test]
fn it_is_not_recommended_without_a_run_on_the_device() {
    let answer =
        Project::empty().json(0, "recommend --flavor fused --flavor fenced --vendor nvidia");
    assert_eq!(answer["flavor"], "fenced");
    assert!(answer["passed_over"]["fused"].as_str().unwrap().contains("this very device"));
}

#[test]
fn the_start_up_test_says_yes_only_where_fma_is_fused() {
    let project = Project::empty();
    project.write("test.wgsl", &project.expect(0, "emit fused --startup-test=wgsl").out);
    project.expect(0, "audit test.wgsl --assume fused-fma");
    let runners = format!("--runner msl-llvm:fast-o2 {MESA}");
    let table =
        project.command(&format!("call test.wgsl startup_test {runners}")).output().unwrap();
    let table = String::from_utf8(table.stdout).unwrap();
    for (runner, verdict) in [("msl-llvm", "1"), ("vulkan", "0")] {
        let row = table.lines().find(|line| line.contains(runner)).unwrap();
        assert_eq!(row.split('|').nth(2).unwrap().trim(), verdict, "{table}");
    }
}

#[test]
fn a_page_falls_back_where_the_start_up_test_fails_or_cannot_run() {
    // No software adapter fuses, so a library that needs no `fma` stands in for the yes.
    let project = with_a_copy("fenced", ASSUMES);
    let module = |flavor| project.expect(0, &format!("emit {flavor} --startup-test")).out;
    let (right, wrong) = (module("mine"), module("fused"));
    let invalid = right.replace("fn startup_test(", "fn misnamed(");
    let wrong_vertex = right.replace("1.0), startup_test())", "1.0), 0u)");
    let page = "--flavor mine --probe add --runner chromium-webgpu:compute";
    let mut visit = Visit::new(&project, Driver::SwiftShader, page);
    for (module, holds) in [(right, true), (wrong, false), (invalid, false), (wrong_vertex, false)]
    {
        let script = format!(
            "(async () => {{ {}
                const adapter = await navigator.gpu.requestAdapter();
                return fusedHolds(await adapter.requestDevice());
            }})()",
            module.replace("export async", "async")
        );
        assert_eq!(visit.evaluate(&script), holds);
    }
}

#[test]
fn what_cannot_work_is_refused() {
    let project = Project::empty();
    project.expect(0, "emit fused").says("WRONG on a device").says("--startup-test");
    project.expect(2, "emit fused --backend glsl").says("GLSL ES 3.00 has none");
    project.expect(2, "emit fenced --startup-test").says("has no start-up test");
    project.expect(2, "emit fused --startup-test --binding 1,0").says("cannot be used with");
}

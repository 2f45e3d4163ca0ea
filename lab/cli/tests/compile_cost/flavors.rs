use crate::row;
use crate::support::{Project, rows};

const ACCEPT: &str = "accept --runner strict --probe directed";

/// The usual library without its operands' fences. The sizes in these tests are worked out for it.
fn with_78_operations() -> Project {
    let project = Project::with_library();
    project.edit("mine.wgsl", "two_sum(x: f32, y: f32)", "two_sum(a: f32, b: f32)");
    project.edit("mine.wgsl", "let a = keep(x); let b = keep(y); ", "");
    project
}

fn with_budget(budget: &str) -> Project {
    let project = with_78_operations();
    project
        .write("fp64-lab.toml", &format!("{}\n[budget]\n{budget}", project.read("fp64-lab.toml")));
    project
}

#[test]
fn every_format_has_each_back_end_the_chart_and_the_ceiling() {
    // One addition is 78 operations, so a tree of 7 fits and one of 15 does not.
    let project = with_budget("slow_size = 300\nmax_size = 1000");
    project.edit("fp64-lab.toml", "[flavors.mine]", "[flavors.mine-2]");
    let terminal = project.expect(0, "cost --out out").out;
    let (markdown, html) = (project.read("out/summary.md"), project.read("out/report.html"));
    for report in [&terminal, &markdown, &html] {
        let parts = ["MSL", "HLSL", "SPIR-V", "GLSL", "depth 2: 234", "depth 3: 546"];
        for part in parts.into_iter().chain(["luma-integer", "measured", "predicted"]) {
            assert!(report.contains(part), "no `{part}` in:\n{report:.6000}");
        }
    }
    for text in [&terminal, &markdown] {
        let lines = text.lines().map(|line| line.replace(' ', ""));
        assert_eq!(lines.filter(|line| line == "mine-212:3|4").count(), 4, "{text}");
    }
    assert_eq!(html.matches(">budget: 1000<").count(), 4);
    assert_eq!(html.matches(">budget: 10 s<").count(), 1);

    let answer = project.json(0, "cost");
    let ceiling = rows(&answer["fxc_model"]["ceiling"], &[("flavor", "luma-integer")]);
    let thirty = ceiling.iter().find(|point| point["calls"] == 30).unwrap();
    assert!(thirty["finished"] == true && thirty["measured_seconds"].as_f64() > Some(30.0));
    assert!(thirty["predicted_seconds"].as_f64() > Some(30.0));
}

#[test]
fn the_time_budget_holds_for_hlsl_alone() {
    let slow = with_budget("slow_fxc_seconds = 1e-6").json(0, "cost");
    let project = with_budget("max_fxc_seconds = 1e-6");
    let over = project.json(1, "cost");
    for (answer, verdict) in [(&slow, "slow"), (&over, "over-budget")] {
        assert_eq!(row(answer, "add", "hlsl")["verdict"], verdict);
        assert_eq!(row(answer, "add", "glsl")["verdict"], "ok");
    }
}

#[test]
fn only_what_was_accepted_as_over_budget_is_excused() {
    let project = with_budget("max_fxc_seconds = 5");
    project.expect(0, ACCEPT);
    project.edit("fp64-lab.toml", "max_fxc_seconds = 5", "max_fxc_seconds = 1e-6");
    project.expect(1, "cost").says("inlines to 78 operations and takes FXC");
    project.edit("mine.wgsl", "keep(middle.lo + low.lo)", "middle.lo + low.lo");
    project.expect(1, "cost").says("shrank from 78 to 76 inlined operations and takes FXC");
    project.expect(0, ACCEPT);
    project.expect(0, "cost");

    project.edit("fp64-lab.toml", "max_fxc_seconds = 1e-6", "max_fxc_seconds = 5");
    project.expect(0, ACCEPT);
    project.edit("fp64-lab.toml", "max_fxc_seconds = 5", "max_size = 10");
    project.expect(1, "cost --backend hlsl");
}

#[test]
fn the_report_lists_what_was_helped_and_what_was_hurt() {
    let project = with_78_operations();
    project.edit("fp64-lab.toml", "add = \"plus\"", "add = \"plus\", neg = \"flip\"");
    let flip = "fn flip(a: Pair) -> Pair { return Pair(keep(-a.hi), -a.lo); }";
    project.write("mine.wgsl", &(project.read("mine.wgsl") + flip));
    project.expect(0, ACCEPT);
    project.expect(0, "cost").says("None of 8 recorded sizes has changed");
    project.edit("mine.wgsl", "keep(-a.hi)", "-a.hi");
    project.edit("mine.wgsl", "keep(a + b)", "keep(keep(a + b))");
    let out = project.expect(1, "cost --backend spirv").out.replace(' ', "");
    let lines = [
        "|spirv|82to88(+7.3%)|1|1|",
        "|mine/cost-add/spirv|78to86(+10.3%)|",
        "|mine/cost-neg/spirv|4to2(-50.0%)|",
    ];
    lines.iter().for_each(|line| assert!(out.contains(line), "no {line} in {out}"));
}

#[test]
fn shards_join_into_the_whole_report() {
    let project = Project::empty();
    let cost = "cost --flavor naive --flavor fenced --backend hlsl";
    let whole = project.json(0, cost);
    for shard in [1, 2] {
        project.expect(0, &format!("{cost} --shard {shard}/2 --out {shard}"));
    }
    project.expect(0, "merge 1/results.json 2/results.json -o all.json");
    let merged: serde_json::Value = serde_json::from_str(&project.read("all.json")).unwrap();
    for part in ["growth", "budget", "fxc_model"] {
        assert_eq!(merged["cost_detail"][part], whole[part], "{part}");
    }
}

#[test]
fn measuring_times_what_is_here_and_names_what_is_not() {
    let project = with_78_operations();
    let arguments = "cost --measure --repeat 2 --runner vulkan:compute --fxc absent.dll";
    let answer = project.json(0, arguments);
    let measured = rows(&answer["timings"], &[("outcome", "measured")]);
    for tool in ["naga", "glslang", "spirv-opt, inlining", "spirv-opt -O", "clang", "vulkan"] {
        let timing = measured.iter().find(|t| t["tool"].as_str().unwrap().starts_with(tool));
        assert_eq!(timing.expect(tool)["seconds"].as_array().unwrap().len(), 2);
    }
    for tool in ["FXC", "DXC"] {
        rows(&answer["timings"], &[("tool", tool), ("outcome", "missing")]);
    }
    assert_eq!(answer["shaders"], project.json(0, "cost --predict")["shaders"]);
}

#[test]
#[cfg(unix)]
fn a_files_name_stays_text_in_the_reports() {
    let project = Project::empty();
    project.write("<i>@x.wgsl", "@compute @workgroup_size(1) fn main() {}");
    project.expect(0, "cost '<i>@x.wgsl' --backend spirv --out out");
    assert!(project.read("out/report.html").contains("<h3>Cost of &lt;i&gt;@x.wgsl</h3>"));
    assert!(project.read("out/summary.md").contains("Cost of `<i>@x.wgsl`"));
}

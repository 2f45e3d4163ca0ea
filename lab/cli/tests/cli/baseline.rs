use crate::support::{Project, rows};

const STRICT: &str = "--runner strict --probe add";
const MESA: &str = "--runner vulkan:llvmpipe-compute --probe add";
const LAST_TERM: &str = "keep(middle.lo + low.lo)";

#[test]
fn a_cell_that_gets_worse_fails_the_run_until_it_is_accepted() {
    let project = Project::with_library();
    project.expect(0, &format!("accept {STRICT}"));
    project.expect(0, &format!("probe {STRICT}"));

    project.edit("mine.wgsl", LAST_TERM, "middle.lo");
    let ran = project.expect(1, &format!("probe {STRICT} --out out"));
    ran.says("mine/add/strict: fails").says("at mine.wgsl:19:");
    let replay =
        ran.out.lines().find_map(|line| line.trim().strip_prefix("fp64-lab eval")).unwrap();
    assert_eq!(project.json(0, &format!("eval {replay}"))["results"][0]["verdict"], "fail");

    project.expect(0, "accept out/results.json --reason 'sloppy on purpose'");
    assert!(project.read("baseline/cells.toml").contains("sloppy on purpose"));
    project.expect(0, &format!("probe {STRICT}")).says("known failures: 1");

    project.edit("mine.wgsl", "middle.lo)", &format!("{LAST_TERM})"));
    project.expect(0, &format!("probe {STRICT}")).says("Better than recorded");
}

#[test]
fn a_failing_cell_may_lose_one_bit_and_no_more() {
    let project = Project::with_library();
    project.edit("fp64-lab.toml", "add = 46", "add = 52");
    project.expect(1, &format!("probe {STRICT}"));
    let results = project.json(1, &format!("probe {STRICT}"));
    let bits = rows(&results["cells"], &[("flavor", "mine")])[0]["bits"].as_f64().unwrap();
    for (recorded, status) in [(bits + 1.0, 0), (bits + 1.1, 1)] {
        project.expect(0, &format!("accept {STRICT}"));
        project.edit(
            "baseline/cells.toml",
            &format!("bits = {bits:?}"),
            &format!("bits = {recorded:.1}"),
        );
        project.expect(status, &format!("probe {STRICT}"));
    }
}

#[test]
fn with_no_record_a_library_must_hold_on_a_device_unless_it_is_a_canary() {
    let project = Project::with_library();
    project.expect(0, &format!("probe {MESA}"));
    project.edit("fp64-lab.toml", "[\"FENCED\"]", "[]");
    project.expect(1, &format!("probe {MESA}"));
    project.edit("fp64-lab.toml", "immune = true", "# no claim");
    project.expect(1, &format!("probe {MESA}")).says("fp64-lab harden mine.wgsl --in-place");
    project.edit("fp64-lab.toml", "# no claim", "canary = true");
    let results = project.json(0, &format!("probe {MESA}"));
    rows(&results["findings"], &[("flavor", "mine"), ("severity", "reported")]);
}

#[test]
fn a_canary_that_stops_collapsing_and_a_control_that_passes_are_findings() {
    let project = Project::with_library();
    project.edit("fp64-lab.toml", "immune = true", "canary = true");
    project.edit("fp64-lab.toml", "[\"FENCED\"]", "[]");
    project.expect(0, &format!("accept {MESA}"));
    project.edit("fp64-lab.toml", "[]", "[\"FENCED\"]");
    project.expect(1, &format!("probe {MESA}")).says("gone blind");
    project.edit("fp64-lab.toml", "canary", "control");
    project.expect(1, &format!("probe {STRICT}")).says("the control passes");
}

#[test]
fn losing_an_operation_is_a_regression() {
    let project = Project::with_library();
    project.expect(0, &format!("accept {STRICT} --probe sub"));
    project.edit("fp64-lab.toml", "add = \"plus\"", "sub = \"plus\"");
    project.edit("fp64-lab.toml", "add = 46", "sub = 46");
    project
        .expect(1, &format!("probe {STRICT} --probe sub"))
        .says("not covered: the flavor has no `add`");
}

#[test]
fn cost_is_held_against_the_budget_and_the_baseline() {
    let project = Project::with_library();
    project.expect(0, &format!("accept {STRICT}"));
    project.expect(0, "cost");
    project.edit("mine.wgsl", LAST_TERM, &format!("keep({LAST_TERM})"));
    project.expect(1, "cost").says("mine/cost-add/hlsl: grew from");
    std::fs::remove_dir_all(project.path("baseline")).unwrap();
    project.expect(0, "cost");
    project.edit("fp64-lab.toml", "immune = true", "[budget]\nslow_size = 5\nmax_size = 10");
    rows(&project.json(1, "cost")["shaders"], &[("backend", "msl"), ("verdict", "over-budget")]);
}

#[test]
fn a_truncated_or_newer_file_is_refused_by_name() {
    let project = Project::with_library();
    project.expect(0, &format!("probe {STRICT} --out out"));
    let whole = project.read("out/results.json");
    project.write("cut.json", &whole[..whole.len() / 2]);
    project.expect(2, "accept cut.json").says("cut.json: it is truncated");
    project.write("new.json", &whole.replace("\"format_version\":1", "\"format_version\":99"));
    project.expect(2, "accept new.json").says("new.json has format 99");
    project.write("baseline/strict.toml", "format_version = 99");
    project.expect(2, &format!("probe {STRICT}")).says("strict.toml has format 99");
}

#[test]
fn a_range_cannot_hide_what_was_judged() {
    let project = Project::with_library();
    project.expect(0, &format!("accept {STRICT}"));
    project.edit("fp64-lab.toml", "immune = true", "range = [1e-30, 1e-5]");
    project.expect(1, &format!("probe {STRICT}")).says("judges only");
    project.edit("fp64-lab.toml", "[1e-30, 1e-5]", "[1e-45, 1e-44]");
    project.expect(2, "probe --runner strict");
}

#[test]
fn a_cell_with_no_bits_left_can_still_get_worse() {
    let project = Project::with_library();
    project.edit("mine.wgsl", "let high =", "if a.hi > 1e6 { return a; }\n    let high =");
    project.expect(0, &format!("accept {STRICT}"));
    project.expect(0, &format!("probe {STRICT}"));
    project.edit("mine.wgsl", "a.hi > 1e6", "a.hi > -1e6");
    project.expect(1, &format!("probe {STRICT}")).says("; it failed");
}

#[test]
fn a_narrowed_accept_takes_only_what_it_names_and_removes_nothing() {
    let project = Project::with_library();
    project.expect(0, &format!("accept {STRICT}"));
    project.edit("mine.wgsl", LAST_TERM, &format!("keep({LAST_TERM})"));
    project.expect(1, &format!("run {STRICT} --out out"));
    project.expect(2, "accept out/results.json --runner vulkan").says("nothing was accepted");
    project.expect(0, "accept out/results.json --probe add");
    project.expect(1, "cost");
    project.edit("fp64-lab.toml", "flavors.mine", "flavors.other");
    project.expect(0, &format!("accept {STRICT}"));
    assert!(project.read("baseline/cells.toml").contains("flavors.mine"));
}

#[test]
fn losing_a_proof_is_a_regression() {
    let project = Project::empty();
    project.write("pasted.wgsl", &project.expect(0, "emit fenced").out);
    project.write(
        "fp64-lab.toml",
        "[flavors.pasted]\nsource = 'pasted.wgsl'\nops = { add = 'sum_fp64' }",
    );
    project.expect(0, &format!("accept {STRICT}"));
    assert!(project.read("baseline/audits.toml").contains("pasted = \"proved\""));
    project.edit("pasted.wgsl", "textureLoad(fp64_fence, vec2i(), 0).xy", "vec2u()");
    project.expect(0, "snapshot --accept");
    project.expect(1, &format!("run {STRICT}")).says("pasted/audit: is no longer proved");
}

#[test]
fn a_baseline_that_cannot_be_read_is_not_taken_for_an_empty_one() {
    let project = Project::with_library();
    project.write("baseline", "a file in the folder's place");
    project.expect(2, &format!("probe {STRICT}")).says("cannot read baseline");
}

#[test]
fn accept_leaves_no_lock_behind_and_is_not_stopped_by_a_stale_one() {
    let (project, temporary) = (Project::with_library(), Project::empty());
    project.expect(0, &format!("probe {STRICT} --out out"));
    project.write("baseline/.accept.lock", "");
    let mut accept = project.command("accept out/results.json");
    assert!(accept.env("TMPDIR", temporary.path("")).output().unwrap().status.success());
    let names = |folder: std::path::PathBuf| -> Vec<_> {
        let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    };
    assert_eq!(names(project.path("baseline")), ["cells.toml", "strict.toml"]);
    assert_eq!(names(temporary.path("")), [""; 0]);
}

#[test]
fn twins_that_share_a_file_both_leave_their_records() {
    let project = Project::with_library();
    for probe in ["add", "add-gaps"] {
        let mut results = project.json(0, &format!("probe --runner strict --probe {probe}"));
        results["targets"][0]["driver"] = probe.into();
        project.write(&format!("{probe}.json"), &results.to_string());
    }
    project.expect(0, "merge add.json add-gaps.json -o twins.json");
    project.expect(0, "accept twins.json");
    let records = project.read("baseline/cells.toml");
    assert!(records.contains("\"add\"") && records.contains("\"add-gaps\""), "{records}");
}

#[test]
fn the_operation_that_fails_alone_is_blamed_and_not_one_that_was_skipped() {
    let project = Project::with_library();
    let rough = "fn rough(a: Pair, b: Pair) -> Pair { return Pair(a.hi - b.hi, 0.0); }\n";
    project.write("mine.wgsl", &(rough.to_owned() + &project.read("mine.wgsl")));
    project.edit("fp64-lab.toml", "add = \"plus\"", "add = \"plus\", sub = \"rough\"");
    let rest = "range = [1e-20, 1e20]\n[probes]\n\
        vast = { expr = 'a + b', inputs = { a = 1e30, b = 1e30 } }\n\
        both = { expr = 'a + b - c', inputs = { a = 1.37, b = 2.1, c = 0.9 } }";
    project.edit("fp64-lab.toml", "immune = true", rest);
    let results = project.json(1, "probe --runner strict --probe vast --probe both --probe sub");
    let finding = rows(&results["findings"], &[("subject", "mine/both/strict")])[0];
    assert_eq!(finding["location"]["line"], 1, "{finding}");
}

#[test]
fn a_baseline_that_is_cut_at_any_line_is_refused() {
    let project = Project::with_library();
    project.expect(0, &format!("accept {STRICT}"));
    project.expect(0, &format!("run {STRICT} --out out --flavor f32"));
    for name in ["cells", "strict", "costs", "audits"] {
        let name = &format!("baseline/{name}.toml");
        let whole = project.read(name);
        for (end, _) in whole.trim_end().match_indices('\n') {
            project.write(name, &whole[..=end]);
            project.expect(2, "accept out/results.json").says(name).says("truncated");
        }
        project.write(name, &whole);
    }
}

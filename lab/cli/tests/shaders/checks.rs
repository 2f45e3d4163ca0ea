//! A run puts each function of a shader to each runner.

use serde_json::{Value, json};

use crate::support::{Project, Ran, rows};
use crate::{CLEAN, accepted, change, heading};

/// naga's GLSL tests `done` again after `continuing`, so `count` stops one turn early there.
const LOOPS: &str = "\
fn twice(n: u32) -> u32 {
    return n * 2u;
}

fn count(limit: u32) -> u32 {
    var turn = 0u;
    loop {
        let done = turn >= limit;
        continuing {
            turn += 1u;
            break if done;
        }
    }
    return turn;
}
";
const WORKAROUND: [&str; 2] = ["let done", "var done"];
const CONFIG: &str = "\
runners = ['strict', 'glsl-glslang:desktop']
[shaders.loops]
source = 'loops.wgsl'
ranges = { limit = [5, 9] }
";
const WRONG: &str = "shader:loops/count/glsl-glslang:desktop";

fn loops() -> Project {
    let project = Project::empty();
    project.write("loops.wgsl", LOOPS);
    project.write("fp64-lab.toml", CONFIG);
    project.expect(0, "snapshot --accept");
    project
}

fn finding<'a>(results: &'a Value, severity: &str) -> &'a str {
    let found = rows(&results["findings"], &[("subject", WRONG), ("severity", severity)]);
    found[0]["message"].as_str().unwrap()
}

#[test]
fn a_difference_fails_the_run_and_its_command_repeats_it() {
    let project = loops();
    let results = project.json(1, "run");
    assert_eq!(rows(&results["cells"], &[("shader", "loops"), ("verdict", "pass")]).len(), 3);
    let found = &rows(&results["cells"], &[("verdict", "fail")])[0]["difference"];
    let limit = found["input"]["limit"].as_u64().unwrap();
    assert!((5..=9).contains(&limit));
    assert_eq!([&found["right"], &found["got"]], [&json!(limit + 1), &json!(limit)]);
    assert!(finding(&results, "regression").contains("naga's GLSL back end"));

    let ran = project.expect(1, "run");
    ran.says("at loops.wgsl:5").says(&format!("limit = {limit}"));
    let command = ran.out.lines().find_map(|line| line.trim().strip_prefix("fp64-lab check"));
    let command = command.unwrap();
    assert_eq!(&project.json(1, &format!("check{command}"))["differences"][0], found);
    assert!(project.read("fp64-lab-out/summary.md").contains(command));
    assert!(project.read("fp64-lab-out/report.html").contains("gives a wrong value"));
    let annotated = project.expect(0, "report fp64-lab-out/results.json --annotate");
    annotated.says("file=loops.wgsl,line=5");
}

#[test]
fn a_recorded_difference_is_known_until_it_is_repaired_and_returns() {
    let project = loops();
    project.expect(0, "accept --reason 'reported upstream'").says(WRONG);
    assert!(finding(&project.json(0, "run --out old"), "known").ends_with("reported upstream"));
    assert_eq!(heading(&project, "old"), CLEAN);

    change(&project, "loops.wgsl", WORKAROUND[0], WORKAROUND[1]);
    project.expect(0, "accept --runner strict");
    assert!(finding(&project.json(0, "run --out new"), "improvement").contains("wrong value"));
    project.expect(1, "diff new/results.json old/results.json").says(WRONG);
    project.expect(0, "accept");
    change(&project, "loops.wgsl", WORKAROUND[1], WORKAROUND[0]);
    assert!(finding(&project.json(1, "run"), "regression").ends_with("it passed"));
}

#[test]
fn a_record_excuses_no_other_symptom_and_a_time_out_is_not_waited_for_again() {
    let project = accepted(loops());
    project.edit("baseline/cells.toml", "\"fail\"", "\"error\", cause = \"refused\"");
    assert!(finding(&project.json(1, "run"), "regression").ends_with("it was refused"));

    let source = &project.json(1, "run")["shaders"][0]["digest"];
    project.edit(
        "baseline/cells.toml",
        "\"refused\"",
        &format!("\"timed-out\", source = {source}"),
    );
    assert!(finding(&project.json(0, "run"), "known").starts_with("not tried"));
    let retried = project.json(1, "run --retry-recorded");
    assert!(finding(&retried, "regression").ends_with("it timed out"));
}

#[test]
fn a_pass_that_is_skipped_or_vanishes_fails_the_run() {
    let project = accepted(loops());
    change(&project, "loops.wgsl", "-> u32 {\n    return n * 2u;", "{");
    let results = project.json(1, "run");
    assert_eq!(rows(&results["cells"], &[("probe", "twice"), ("verdict", "skipped")]).len(), 2);
    project.expect(1, "run").says("shader:loops/twice/strict: is skipped");

    change(&project, "loops.wgsl", "twice", "other");
    project.expect(1, "run").says("is recorded with a check of twice, and has none now");
    project.expect(0, "accept --runner strict");
    assert!(!project.read("baseline/cells.toml").contains("twice"));
    project.expect(0, "run");

    project.write("fp64-lab.toml", &format!("{CONFIG}check = false"));
    project.expect(0, "run").says("which `check = false` leaves out");
}

#[test]
fn shards_share_out_the_checks_and_the_cache_keeps_them() {
    let project = loops();
    let other = "[shaders.other]\nsource = 'loops.wgsl'\nranges = { limit = [1, 2] }";
    project.write("fp64-lab.toml", &format!("{CONFIG}{other}"));
    let project = accepted(project);
    let cached = || {
        let mut command = project.command("run --format json");
        command.env_remove("FP64_LAB_NO_CACHE").env("FP64_LAB_CACHE", project.path("cache"));
        let ran = Ran::from(command.output().unwrap());
        (serde_json::from_str::<Value>(&ran.out).unwrap()["cells"].take(), ran.err)
    };
    let (whole, first) = cached();
    let (again, second) = cached();
    assert!(!first.contains("from the cache") && second.contains("8 results came from the cache"));
    assert_eq!(again, whole);

    for index in 1..=2 {
        let part = project.json(0, &format!("run --shard {index}/2 --out part{index}"));
        assert_eq!(part["cells"].as_array().unwrap().len(), 4);
    }
    project.expect(0, "merge part1/results.json part2/results.json -o merged.json");
    assert_eq!(
        serde_json::from_str::<Value>(&project.read("merged.json")).unwrap()["cells"],
        whole
    );

    project.edit("fp64-lab.toml", "[5, 9]", "[20, 30]");
    assert_ne!(cached().0, whole);
}

#[test]
fn a_range_must_be_in_order_and_name_an_input() {
    let project = loops();
    project.edit("fp64-lab.toml", "[5, 9]", "[9, 5]");
    project.expect(2, "run").says("the lesser first");
    project.edit("fp64-lab.toml", "limit = [9, 5]", "limits = [5, 9]");
    project.expect(2, "run").says("`ranges` names `limits`");
}

#[test]
fn a_shader_of_which_nothing_is_compared_does_not_pass() {
    let project = loops();
    project.write("loops.wgsl", "fn idle(limit: u32) {}");
    project.expect(0, "snapshot --accept");
    let results = project.json(0, "run");
    assert_eq!(rows(&results["cells"], &[("verdict", "skipped")]).len(), 2);
    rows(&results["findings"], &[("subject", "shader:loops/checks"), ("severity", "reported")]);
}

#[test]
fn the_action_installs_what_the_checks_need() {
    let project = loops();
    assert_ne!(project.expect(0, "ci needs pull-request").out, "");
    project.write("fp64-lab.toml", &format!("{CONFIG}[pull_request]\nrunners = ['strict']"));
    assert_eq!(project.expect(0, "ci needs pull-request").out, "");
}

#[test]
fn bisect_knows_the_cells_of_checks() {
    let project = loops();
    for (cell, why) in [
        ("shader:loops/cont/glsl-glslang:desktop", format!("did you mean `{WRONG}`")),
        ("shader:loops/code/msl", "nowhere".to_owned()),
        (WRONG, "nowhere".to_owned()),
        ("fault:late-break/test/glsl-glslang:desktop", "nowhere".to_owned()),
        ("fault:late-brake/test/glsl-glslang:desktop", "did you mean `late-break`".to_owned()),
    ] {
        // A cell that exists gets as far as the repository, and there is none.
        let mut command =
            project.command(&format!("bisect --repo ./nowhere --good a --bad b --cell {cell}"));
        let ran = Ran::from(command.env("FP64_LAB_CACHE", project.path("cache")).output().unwrap());
        assert_eq!(ran.says(&why).status, 2);
    }
}

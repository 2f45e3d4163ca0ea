use crate::support::rows;
use crate::{CONFIG, SCENE, accepted, scene};

#[test]
fn audit_and_cost_cover_the_shaders_and_a_witness_replays() {
    let project = scene();
    let audit = project.json(1, "audit");
    rows(&audit["subjects"], &[("name", "shader:scene")]);
    let witnessed = audit["findings"].as_array().unwrap().iter();
    let replay = witnessed.filter_map(|one| one["witness"]["replay"].as_str()).next().unwrap();
    project.expect(1, replay.strip_prefix("fp64-lab ").unwrap()).says("scene.wgsl:8");
    project.expect(0, "audit --shader scene --function lowest");
    project.expect(2, "audit --function absent");
    let costs = project.json(0, "cost --shader scene");
    assert_eq!(rows(&costs["shaders"], &[("name", "scene"), ("entry_point", "paint")]).len(), 4);
}

#[test]
fn shards_merge_into_the_whole_run() {
    let project = scene().without_fxc();
    project.write("other.wgsl", SCENE);
    project.write("fp64-lab.toml", &format!("{CONFIG}{}", CONFIG.replace("scene", "other")));
    let project = accepted(project);
    let whole = project.json(0, "run");
    for index in 1..=2 {
        project.expect(0, &format!("run --shard {index}/2 --out part{index}"));
    }
    project.expect(1, "merge part1/results.json -o merged.json").says("shard 2/2");
    project.expect(0, "merge part1/results.json part2/results.json -o merged.json");
    let merged: serde_json::Value = serde_json::from_str(&project.read("merged.json")).unwrap();
    for list in ["shaders", "code", "costs"] {
        assert_eq!(merged[list], whole[list], "{list}");
    }
    project.edit("other.wgsl", "0.25", "0.75");
    project.expect(1, "run --shard 1/2 --out part1");
    project
        .expect(2, "merge part1/results.json part2/results.json -o merged.json")
        .says("shader `other`");
}

#[test]
fn diff_and_the_reports_tell_of_a_shader() {
    let project = accepted(scene());
    project.expect(0, "run --out old");
    project.expect(0, "diff old/results.json old/results.json");
    project.edit("scene.wgsl", "a * b + 0.25", "(a + b) - a - b");
    project.expect(1, "run --out new");
    let ran = project.expect(1, "diff old/results.json new/results.json");
    ran.says("shader:scene/audit-shade").says("the source changed").says("shader:scene/code/msl");
    for report in ["new/summary.md", "new/report.html"] {
        let text = project.read(report);
        for said in
            ["audit-shade", "was exposed, and is now broken", "scene.wgsl:8", "Cost of each shader"]
        {
            assert!(text.contains(said), "{report} lacks {said}");
        }
    }
    project.expect(0, "report new/results.json --annotate").says("file=scene.wgsl,line=8");
}

#[test]
fn a_night_of_unchecked_shaders_is_good_with_no_runner() {
    let project = accepted(scene());
    let night =
        "[nightly]\ntrunk = []\n[nightly.jobs.one]\nos = 'ubuntu-24.04'\nrunners = ['strict']";
    project.write("fp64-lab.toml", &format!("{CONFIG}{night}"));
    project.expect(0, "ci run one");
    project.expect(0, "ci conclude").says("a good night");
}

#[test]
fn compare_sends_a_shader_through_the_other_translator() {
    let project = scene();
    project.write("other.js", "require('fs').writeFileSync(process.argv[2], 'void paint() {}')");
    let other = project.path("other.js").display().to_string().replace('\\', "/");
    let command = format!(
        "compare --backend msl --shader scene --command 'node \"{other}\" {{output}} {{input}}'"
    );
    project.expect(1, &command).says("shader:scene/code/msl");
}

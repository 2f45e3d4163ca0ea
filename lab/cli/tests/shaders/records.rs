use crate::support::rows;
use crate::{CLEAN, JOB, accepted, change, commit, heading, scene};

const OUT: &str = "fp64-lab-out";

#[test]
fn a_shader_fails_with_no_snapshot_and_is_a_gap_with_no_baseline() {
    let project = scene();
    project.expect(1, "run").says("shader:scene/code/msl: has no snapshot");
    project.expect(0, "snapshot --accept");
    assert!(project.read("snapshots/scene.shader__hlsl.snap").contains("// Entry point: paint"));
    project.expect(0, "run").says("shader:scene has results with no record: its audit, its costs");
    assert!(heading(&project, OUT).starts_with("## ⚠️"));
    project.expect(0, "accept");
    project.expect(0, "run");
    assert_eq!(heading(&project, OUT), CLEAN);
}

#[test]
fn a_changed_snapshot_names_the_function_on_every_back_end() {
    let project = accepted(scene());
    project.edit("scene.wgsl", "0.25", "0.75");
    let results = project.json(1, "run");
    let found = rows(&results["findings"], &[("message", "differs from its snapshot, in `shade`")]);
    assert_eq!(found.len(), 4);
    assert!(found.iter().all(|one| one["location"]["line"] == 7 && one["shader"] == "scene"));
    project.expect(0, "snapshot --accept");
    project.expect(0, "run");
}

#[test]
fn an_entry_point_is_held_to_its_record_and_to_the_budget() {
    let project = accepted(scene());
    change(&project, "scene.wgsl", "+ 0.25", "* a + 0.25");
    for command in ["run", "cost"] {
        project.expect(1, command).says("cost-paint/msl: grew from").says("at scene.wgsl:18:");
    }
    project.expect(0, "accept");
    project.edit("fp64-lab.toml", "[shaders", "[budget]\nslow_size = 1\nmax_size = 2\n[shaders");
    project.expect(1, "run").says("over budget");
}

#[test]
fn what_vanishes_fails_the_job_and_is_shown_even_once_accepted() {
    for (file, old, new, said) in [
        ("scene.wgsl", "fn paint", "fn draw", "is recorded with a cost for paint"),
        (
            "scene.wgsl",
            "@fragment\nfn paint() -> @location(0)",
            "fn paint() ->",
            "a cost for paint",
        ),
        ("scene.wgsl", "lowest", "least", "is recorded with a verdict for lowest"),
        (
            "fp64-lab.toml",
            "scene]\nsource = 'scene",
            "new]\nsource = 'new",
            "no shader has this name",
        ),
    ] {
        let project = accepted(scene());
        project.write("new.wgsl", "fn one() -> u32 { return 1u; }");
        commit(&project);
        change(&project, file, old, new);
        project.expect(1, "ci run pull-request --base HEAD").says(said);
        project.expect(0, &format!("accept {JOB}/results.json"));
        project.expect(0, "ci run pull-request --base HEAD");
        assert!(heading(&project, JOB).ends_with("for the worse"), "{said}");
    }
}

#[test]
fn a_renamed_shader_with_the_same_code_is_only_a_gap() {
    let project = accepted(scene());
    commit(&project);
    project.edit("fp64-lab.toml", "shaders.scene", "shaders.view");
    project.expect(1, "run").says("scene.shader__msl.snap");
    project.expect(0, "snapshot --accept");
    project.expect(0, "run").says("no longer checked");
    project.expect(0, "accept").says("Dropping records: `shader:scene`");
    project.expect(0, "ci run pull-request --base HEAD");
    assert_eq!(heading(&project, JOB), CLEAN);
}

#[test]
fn what_a_back_end_refuses_fails_until_accepted_and_its_edits_still_show() {
    let project = accepted(scene());
    // Metal has no doubles.
    project.edit("scene.wgsl", "@group(0)", "enable wgpu_f64;\n@group(0)");
    change(&project, "scene.wgsl", "a * b + 0.25", "f32(f64(a) * f64(b)) + 0.25");
    project.expect(1, "run").says("shader:scene/cost-paint/msl: has no cost");
    project.expect(0, "accept");
    rows(
        &project.json(0, "run")["findings"],
        &[("subject", "shader:scene/cost-paint/msl"), ("severity", "known")],
    );
    project.edit("scene.wgsl", "0.25", "0.75");
    project.expect(1, "snapshot --backend msl").says("0.75");
}

#[test]
fn a_librarys_function_that_nothing_can_call_is_in_its_snapshot() {
    let project = scene();
    let read =
        "fn read(image: texture_2d<f32>) -> f32 { return textureLoad(image, vec2(7), 0).x; }";
    project.write("scene.wgsl", &format!("fn one() -> u32 {{ return 1u; }}\n{read}"));
    project.expect(0, "snapshot --accept").says("`read` has a parameter");
    project.edit("scene.wgsl", "vec2(7)", "vec2(8)");
    project.expect(1, "snapshot");
}

#[test]
fn a_refusal_that_is_only_predicted_needs_a_record_of_its_own() {
    let project = scene().without_fxc();
    project.edit("fp64-lab.toml", "[shaders", "[budget]\nslow_size = 1\nmax_size = 1\n[shaders");
    let looping = "@fragment fn paint(@location(0) at: vec2f) -> @location(0) vec4f {
        var sum = 0.0;
        for (var i = 0; sum < at.x; i++) { sum += abs(sum + at.y); }
        return vec4f(sum);
    }";
    project.write("scene.wgsl", looping);
    let project = accepted(project);
    project.expect(0, "run");
    // FXC must unroll a loop that takes a derivative. The size, and its verdict, stay as they were.
    change(&project, "scene.wgsl", "abs(", "dpdx(");
    project.expect(1, "run").says("X3511");
    project.expect(0, "accept");
    project.expect(0, "run");
}

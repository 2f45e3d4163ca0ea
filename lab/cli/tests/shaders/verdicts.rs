use crate::support::{Project, Ran, rows};
use crate::{CLEAN, CONFIG, accepted, change, heading, scene};

/// Each statement recovers a rounding error, which fast-math cancels.
const ERRORS: &str = "\
fn errors(a: f32, b: f32, c: f32, d: f32) -> vec3f {
    let first = (a + b) - a - b;
    let second = c;
    return vec3f(first, second, d);
}
";

#[test]
fn a_function_in_prove_must_be_proved_whatever_is_accepted() {
    let project = scene();
    project.write("fp64-lab.toml", &format!("{CONFIG}prove = ['lowest', 'shade']"));
    project.expect(0, "snapshot --accept");
    project.expect(0, "accept").says("Not excused while `prove` lists it");
    let ran = project.expect(1, "run");
    ran.says("shader:scene/prove-shade: must be proved, but is exposed").says("at scene.wgsl:8:");
    ran.says("fp64-lab harden scene.wgsl --in-place --function=shade");
    assert!(!ran.out.contains("prove-lowest"));
}

#[test]
fn a_private_helper_in_prove_is_not_left_to_its_callers() {
    let project = scene();
    project.edit("scene.wgsl", "shade", "fp64_shade");
    project.write("fp64-lab.toml", &format!("{CONFIG}prove = ['fp64_shade']"));
    accepted(project).expect(1, "run").says("prove-fp64_shade: must be proved, but is exposed");
}

#[test]
fn a_verdict_that_gets_worse_fails_and_one_that_gets_better_is_told() {
    let project = accepted(scene());
    let floats = "u32(f32(a) * 0.3 + f32(b) * 0.7)";
    change(&project, "scene.wgsl", "min(a, b)", floats);
    project.expect(1, "run").says("audit-lowest: is no longer proved").says("at scene.wgsl:4:");
    project.expect(0, "accept").says("About to excuse");
    project.expect(0, "run");
    change(&project, "scene.wgsl", floats, "min(a, b)");
    project.expect(0, "run").says("audit-lowest: is now proved; it was exposed");
}

#[test]
fn a_new_harm_fails_in_a_function_that_was_broken_already() {
    let project = scene();
    project.write("scene.wgsl", ERRORS);
    project.expect(0, "snapshot --accept");
    project.expect(1, "run").says("audit-errors: is broken under fast-math");
    project.expect(0, "accept");

    // The accepted finding is known again on another line.
    project.write("scene.wgsl", &format!("// Errors.\n\n{ERRORS}"));
    project.expect(0, "run").says("known failures: 1");
    assert_eq!(heading(&project, "fp64-lab-out"), CLEAN);

    // One harm for another leaves the verdict, the count and the cost as they were.
    project.edit("scene.wgsl", "(a + b) - a - b", "a");
    change(&project, "scene.wgsl", "second = c", "second = (c + d) - c - d");
    let results = project.json(1, "run");
    let found = rows(&results["findings"], &[("severity", "regression")])[0];
    assert_eq!(found["subject"], "shader:scene/audit-errors");
    assert!(found["message"].as_str().unwrap().starts_with("has a new harmful finding"));
    assert_eq!(found["location"]["line"], 5);
}

#[test]
fn an_edit_to_an_imported_file_is_not_hidden_by_the_cache() {
    let wgsl = [
        (
            "main.wgsl",
            "#import parts::pick\n@fragment fn paint(@location(0) v: vec2f) -> @location(0) vec4f { return vec4f(pick(v.x, v.y)); }",
        ),
        (
            "lib/parts.wgsl",
            "#define_import_path parts\nfn pick(a: f32, b: f32) -> f32 { return a; }",
        ),
    ];
    let glsl = [
        (
            "main.frag",
            "#version 300 es\nprecision highp float;\n#include \"parts.glsl\"\nin vec2 v;\nout vec4 colour;\nvoid main() { colour = vec4(pick(v.x, v.y)); }",
        ),
        ("lib/parts.glsl", "// Parts.\nfloat pick(float a, float b) { return a; }"),
    ];
    for [(root, text), (part, imported)] in [wgsl, glsl] {
        let project = Project::empty();
        project.write(root, text);
        project.write(part, imported);
        project.write(
            "fp64-lab.toml",
            &format!("runners = ['strict']\n[shaders.it]\nsource = '{root}'\ninclude = ['lib']"),
        );
        let project = accepted(project);
        let cached = || {
            let mut run = project.command("run");
            run.env("FP64_LAB_NO_CACHE", "false").env("FP64_LAB_CACHE", project.path("cache"));
            Ran::from(run.output().unwrap())
        };
        assert_eq!(cached().status, 0);
        assert!(project.path("cache/results").exists());
        project.edit(part, "return a;", "return (a + b) - a - b;");
        let ran = cached();
        assert_eq!(ran.status, 1);
        ran.says("is no longer proved, but broken").says(&format!("at {part}:2:"));
        let results = project.json(1, "snapshot");
        let named =
            rows(&results["findings"], &[("message", "differs from its snapshot, in `pick`")]);
        assert_eq!(named.len(), 4);
    }
}

#[test]
fn a_helper_of_a_glsl_shader_is_held_to_its_results_but_may_be_rewritten() {
    let project = Project::empty();
    let shader = "#version 300 es
        in vec2 at;
        vec2 twice(vec2 a) { return a * 2.0; }
        float twice(float a) { return a; }
        void main() { gl_Position = vec4(twice(at), twice(at.x), 1.0); }";
    project.write("scene.vert", shader);
    project.write("fp64-lab.toml", &CONFIG.replace("wgsl", "vert"));
    let project = accepted(project);
    change(&project, "scene.vert", "a * 2.0", "2.0 * a");
    project.expect(0, "run");
    change(&project, "scene.vert", "2.0 * a", "vec2(2.0 * a.x, 0.0)");
    project.expect(1, "run").says("results-twice(vec2): agrees with").says("at scene.vert:3:");

    // With its results lost from the baseline, the run says that it could not compare them.
    project.edit(
        "baseline/audits.toml",
        "[shaders.scene.results]\n\"twice(vec2)\"",
        "[shaders.scene.results]\nother",
    );
    change(&project, "scene.vert", "vec2(2.0 * a.x, 0.0)", "2.0 * a");
    project.expect(0, "run").says("has results with no record: its audit");

    project.edit("fp64-lab.toml", "source", "prove = ['twice']\nsource");
    project.expect(1, "run").says("prove-twice: must be proved");
}

use crate::support::{Project, rows};
use crate::{STRICT, guarded};

/// Asserts that the snapshot of every back end has this status.
#[track_caller]
fn assert_all(project: &Project, status: &str) {
    let results = project.json(i32::from(status != "matches"), "snapshot");
    assert_eq!(rows(&results["code"], &[("status", status)]).len(), 4);
}

#[test]
fn a_fence_that_leaves_any_public_function_fails_the_run_and_changes_the_snapshots() {
    let project = Project::empty();
    let fenced = project.expect(0, "emit fenced").out;
    project.write("copy.wgsl", &fenced);
    project.write("fp64-lab.toml", "[flavors.copy]\nsource = 'copy.wgsl'\nops.add = 'sum_fp64'");
    project.expect(0, "snapshot --accept");
    project.expect(0, &format!("accept {STRICT}"));
    project.expect(0, &format!("run {STRICT}"));
    for (name, unfenced) in [
        (
            "split",
            "(a: f32) -> vec2f { let t = a * 4097.0; let h = t - (t - a); return vec2f(h, a - h); }",
        ),
        ("twoSum", "(a: f32, b: f32) -> vec2f { let s = a + b; return vec2f(s, b - (s - a)); }"),
        ("twoProd", "(a: f32, b: f32) -> vec2f { let p = a * b; return vec2f(p, fma(a, b, -p)); }"),
        ("prevent_fp64_optimization", "(a: f32) -> f32 { return a * 1.0 + 0.0; }"),
    ] {
        let declaration = format!("fn {name}(");
        assert!(fenced.contains(&declaration), "{name}");
        let rest = fenced.replace(&declaration, "fn fp64_replaced(");
        project.write("copy.wgsl", &format!("{rest}\nfn {name}{unfenced}\n"));
        assert_all(&project, "changed");
        project.expect(1, &format!("run {STRICT}")).says("copy/audit: is no longer proved");
    }
}

#[test]
fn only_public_functions_join_the_snapshots() {
    let project = guarded();
    let library = project.read("mine.wgsl");
    project.write("mine.wgsl", &format!("{library}fn fp64_spare(a: f32) -> f32 {{ return a; }}"));
    assert_all(&project, "matches");
    project.edit("mine.wgsl", "fp64_spare", "spare");
    assert_all(&project, "changed");
    project.expect(0, "snapshot --accept");
    assert!(project.read("snapshots/mine__hlsl.snap").contains("float spare(float a)"));
}

#[test]
fn a_function_that_a_kernel_cannot_call_still_shows_its_edits() {
    let project = guarded();
    let others = "fn slope(a: f32) -> f32 { return dpdx(a) * 2.0; }
fn texel(from_here: texture_2d<f32>) -> f32 { return textureLoad(from_here, vec2i(), 0).x * 3.0; }
fn wide(a: f64) -> f64 { return a * 5.0; }
fn spare(a: ptr<function, f32>) { *a *= 7.0; }
";
    project.write("mine.wgsl", &format!("enable wgpu_f64;\n{}{others}", project.read("mine.wgsl")));
    for factor in ["2.0", "3.0", "5.0", "7.0"] {
        project.expect(0, "snapshot --accept");
        assert_all(&project, "matches");
        project.edit("mine.wgsl", &format!(" {factor};"), " 9.0;");
        assert_all(&project, "changed");
    }
}

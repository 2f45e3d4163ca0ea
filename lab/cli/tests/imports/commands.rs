//! Each command on a file that imports another.

use serde_json::json;

use crate::support::{Project, rows};

const PAIRS: &str = "#define_import_path geo::pairs
struct View { scale: vec2f, turn: mat2x2f, spare: f32, steps: u32 }
@group(#{GROUP}) @binding(0) var<uniform> view: View;
fn error_of(a: f32, b: f32) -> f32 {
    let s = a + b;
    return b - (s - a);
}
fn idle(a: f32) -> f32 { return (a + 1.0) - a; }
";

const MAIN: &str = "#import geo::pairs::{error_of, view}
fn lost(a: f32, b: f32) -> f32 { return error_of(a, b); }
fn size(x: f32) -> f32 { return (view.turn * view.scale).x + x * f32(view.steps); }
";

fn project() -> Project {
    let project = Project::empty();
    project.write("lib/pairs.wgsl", PAIRS);
    project.write("app/main.wgsl", MAIN);
    project
}

const FILE: &str = "app/main.wgsl --include lib -D GROUP=2";

#[test]
fn an_audit_covers_the_files_own_functions_and_blames_the_imported_line() {
    let project = project();
    let answer = project.json(1, &format!("audit {FILE}"));
    let functions = answer["subjects"][0]["functions"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(functions.iter().map(|function| &function["name"])),
        ["lost", "size"]
    );
    let finding = rows(&answer["findings"], &[("verdict", "broken"), ("function", "lost")])[0];
    assert!(finding["file"].as_str().unwrap().ends_with("pairs.wgsl") && finding["line"] == 6);
    let replay = finding["witness"]["replay"].as_str().or(finding["replay"].as_str()).unwrap();
    project.expect(1, replay.trim_start_matches("fp64-lab ")).says("broken");
    project.expect(1, &format!("audit {FILE} --function error_of")).says("pairs.wgsl:6");
}

#[test]
fn a_library_is_costed_without_what_it_imports() {
    let answer = project().json(0, &format!("cost {FILE} --backend spirv"));
    let names = answer["shaders"].as_array().unwrap().iter().map(|row| &row["entry_point"]);
    assert_eq!(Vec::from_iter(names), ["lost", "size"]);
}

#[test]
fn what_is_missing_says_how_to_give_it() {
    let project = project();
    project.expect(2, "audit app/main.wgsl").says("main.wgsl:1").says("--include");
    project
        .expect(2, "cost app/main.wgsl -I lib")
        .says("pairs.wgsl:3")
        .says("--define GROUP=VALUE");
    project.write(
        "a.wesl",
        "struct In {\n@if(UV) uv: f32, n: f32 }\nfn f(i: In) -> f32 { return i.uv; }",
    );
    for command in ["audit", "cost"] {
        project
            .expect(2, &format!("{command} a.wesl"))
            .says("a.wesl:2:9 declares one that is left out");
    }
    project.write("a.hlsl", "float4 main() : SV_Target { return 0; }");
    for command in ["audit a.hlsl", "cost a.hlsl", "harden a.hlsl", "call a.hlsl main"] {
        project.expect(2, command).says("a.hlsl is HLSL");
    }
}

#[test]
fn call_fills_the_uniforms_that_were_not_given() {
    let (project, call) = (project(), format!("call {FILE} size 10 --runner strict"));
    project.expect(2, &call).says("`view.scale`, `view.turn`, `view.steps`").says("--fill");
    let filled = format!("{call} --set view.scale.y=5 --fill 2");
    project.expect(0, &filled).says("Filled with 2: `view.scale.x`, `view.turn`, `view.steps`");
    let answer = project.json(0, &filled);
    assert_eq!(answer["results"][0]["values"], json!([34.0]));
    assert_eq!(answer["filled"][1], json!({ "name": "view.turn", "value": 2.0 }));
    project.expect(2, &format!("{call} --fill 0.5")).says("`view.steps` is u32");
}

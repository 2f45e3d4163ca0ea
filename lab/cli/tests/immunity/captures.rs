//! `audit`, `cost`, `harden` and `[shaders]` take a capture's folder.

use std::collections::BTreeMap;

use fp64_lab_capture::{Capture, Words};
use serde_json::json;

use crate::output::assert_fits;
use crate::support::{Project, rows};

/// No name says that these are high and low words, so only real values show the harm.
const VERTEX: &str = "\
#version 300 es
uniform float q, s;
in float p, r;
void main() {
    gl_Position = vec4((p - q) + (r - s), 0.0, 0.0, 1.0);
}
";
const FRAGMENT: &str = "\
#version 300 es
precision highp float;
out vec4 color;
void main() { color = vec4(gl_FragCoord.x * 0.25 + 0.5); }
";
const WGSL_VERTEX: &str = "\
struct View { q: f32, s: f32 }
@group(0) @binding(0) var<uniform> view: View;
@vertex fn place(@location(0) p: f32, @location(1) r: f32) -> @builtin(position) vec4f {
    return vec4f((p - view.q) + (r - view.s), 0.0, 0.0, 1.0);
}
";
/// Its binding is the one that the vertex module would choose for a fence by itself.
const WGSL_FRAGMENT: &str = "\
@group(0) @binding(1) var<uniform> tint: vec4f;
@fragment fn paint() -> @location(0) vec4f { return tint; }
";

/// Writes a capture with a WebGL2 and a WebGPU draw, seen from an eye at `far`.
fn record(project: &Project, folder: &str, far: f32) {
    let draw = |program: &str, names: [&str; 2], kind: &str, rest: &str| {
        let vertices = Vec::from_iter((0..6_u8).map(|n| {
            let values = [far, 0.123 + f32::from(n) * 0.07].map(|x| format!("{kind} {x}{rest}"));
            let attributes = BTreeMap::from_iter(names.into_iter().zip(values));
            json!({ "vertex": n, "instance": 0, "attributes": attributes })
        }));
        let viewport = json!({ "x": 0, "y": 0, "width": 512, "height": 512 });
        json!({ "program": program, "viewport": viewport, "vertices": vertices })
    };
    let mut gl = draw("gl", ["p", "r"], "float", "");
    gl["uniforms"] = json!({ "q": format!("float {far}"), "s": "float 0.1" });
    let mut gpu = draw("gpu", ["0", "1"], "vec4", " 0 0 1");
    gpu["buffers"] = json!({ "0.0": Words(vec![far.to_bits(), 0.1_f32.to_bits()]) });
    let stage = |file: &str, entry_point: &str| json!({ "file": file, "entry_point": entry_point });
    let programs = json!([
        { "name": "gl", "api": "webgl2",
          "vertex": stage("gl.vert", "main"), "fragment": stage("gl.frag", "main") },
        { "name": "gpu", "api": "webgpu",
          "vertex": stage("place.wgsl", "place"), "fragment": stage("paint.wgsl", "paint") },
    ]);
    let manifest =
        json!({ "format": 1, "page": "a.html", "programs": programs, "draws": [gl, gpu] });
    project.write(&format!("{folder}/capture.json"), &manifest.to_string());
    let files = ["gl.vert", "gl.frag", "place.wgsl", "paint.wgsl"];
    for (file, text) in files.into_iter().zip([VERTEX, FRAGMENT, WGSL_VERTEX, WGSL_FRAGMENT]) {
        project.write(&format!("{folder}/{file}"), text);
    }
}

fn project() -> Project {
    let project = Project::empty();
    record(&project, "far", 6_356_992.0);
    record(&project, "near", 1.0);
    project
}

#[test]
fn the_audit_uses_a_captures_real_values() {
    let project = project();
    project.expect(0, "audit near --fail-on broken").says("fp64-lab check near");
    let ran = project.expect(1, "audit far --fail-on broken");
    assert_fits(&ran.says("p=6356992.0").says("real values").says("fp64-lab harden far ").out);

    let answer = project.json(1, "audit far");
    assert_eq!(rows(&answer["subjects"], &[]).len(), 4);
    for (file, line) in [("far/gl.vert", 5), ("far/place.wgsl", 4)] {
        let finding = rows(&answer["findings"], &[("verdict", "broken"), ("file", file)])[0];
        assert_eq!(finding["line"], line);
        let replay = finding["witness"]["replay"].as_str().unwrap();
        let again = project.json(1, replay.strip_prefix("fp64-lab ").unwrap());
        assert_eq!(again["findings"][0]["witness"], finding["witness"]);
    }
    assert_eq!(rows(&project.json(1, "audit far --function place")["subjects"], &[]).len(), 1);
}

#[test]
fn cost_counts_each_shader_and_a_configuration_names_each() {
    let project = project();
    assert_eq!(rows(&project.json(0, "cost far --backend spirv")["shaders"], &[]).len(), 4);

    let table = "[shaders.map]\nsource = 'far'\nexclude = ['far/*.frag']\ncheck = false\n";
    project.write("fp64-lab.toml", table);
    let answer = project.json(1, "audit");
    assert_eq!(rows(&answer["subjects"], &[]).len(), 3);
    rows(&answer["subjects"], &[("name", "shader:map/gl.vert"), ("verdict", "broken")]);
    project.expect(0, "snapshot --accept");
    project.expect(1, "run").says("shader:map/place.wgsl");
    project.expect(0, "accept");
    project.expect(0, "run");
}

#[test]
fn a_folder_that_is_no_capture_or_is_damaged_is_refused() {
    let project = project();
    project.write("plain/a.wgsl", WGSL_VERTEX);
    std::fs::remove_file(project.path("near/gl.frag")).unwrap();
    for command in ["audit", "cost", "harden -o out"] {
        project.expect(2, &format!("{command} plain")).says("not a capture");
        project.expect(2, &format!("{command} near")).says("gl.frag");
        project.expect(2, &format!("{command} far --define A")).says("takes no define");
    }
    assert!(!project.path("out").exists());
}

#[test]
fn a_hardened_capture_is_whole_and_binds_its_fence_words() {
    let project = project();
    let read = |folder| Capture::read(&project.path(folder)).unwrap();
    let ran = project.expect(0, "harden far --only-harmful -o out");
    assert_fits(&ran.says("if everything were fenced").says("fp64-lab check out").out);
    project.expect(0, "audit out --fail-on broken");
    let (before, after) = (read("far"), read("out"));
    assert_eq!((&after.programs, &*after.shaders["gl.frag"]), (&before.programs, FRAGMENT));
    assert!(after.shaders["place.wgsl"].contains("@binding(999) var fp64_fence"));
    for (draw, key) in after.draws.iter().zip(["fp64_fence", "0.999"]) {
        assert_eq!(after.textures[draw.textures[key]].texel([0; 3]), Some([0; 4]));
    }

    project.write("out/notes.txt", "mine");
    project.expect(0, "harden far --fence-in uniform -o out");
    let after = read("out");
    assert_eq!(after.draws[0].uniforms["fp64_fence"].bits, [0; 4]);
    assert_eq!(after.draws[1].buffers["0.999"], Words(vec![0; 4]));
    assert!(
        after.shaders["gl.frag"].contains("fp64_pin(") && project.read("out/notes.txt") == "mine"
    );
    assert_eq!(read("far"), before);
}

#[test]
fn the_replay_of_a_hardened_capture_moves_no_vertex() {
    let project = project();
    project.expect(1, "check far --runner msl-llvm");
    project.expect(0, "harden far --only-harmful -o out");
    project.expect(0, "check out --runner msl-llvm");
}

#[test]
fn harden_overwrites_neither_a_recording_nor_anything_else() {
    let project = project();
    project.write("notes/gl.vert", "mine");
    project.expect(2, "harden far").says("-o DIR");
    project.expect(2, "harden far --in-place").says("-o DIR");
    project.expect(2, "harden far -o ./far/").says("names the input");
    project.expect(2, "harden far -o near").says("another capture");
    project.expect(2, "harden far -o notes").says("left alone");
    project.expect(2, "harden far -o notes/gl.vert").says("left alone");
    project.expect(0, "harden far --only-harmful -o out");
    project.expect(2, "harden out -o far").says("another capture");
    let texts = ["far/gl.vert", "near/gl.vert", "notes/gl.vert"].map(|file| project.read(file));
    assert_eq!(texts, [VERTEX, VERTEX, "mine"]);
}

#[test]
fn a_shader_that_can_have_no_fence_is_copied_and_fails_the_command() {
    let project = project();
    let old = VERTEX.replace("#version 300 es\n", "").replace("in float", "attribute float");
    project.write("far/gl.vert", &old);
    let answer = project.json(1, "harden far --only-harmful -o out");
    rows(&answer["refused"], &[("file", "far/gl.vert")]);
    assert_eq!(project.read("out/gl.vert"), old);
    assert!(project.read("out/place.wgsl").contains("fp64_pin("));
}

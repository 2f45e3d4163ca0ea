use std::fs;
use std::os::unix::fs::PermissionsExt;

use fp64_lab_translate::{Dialect, Shader};
use serde_json::Value;

use crate::support::{Project, rows};

/// Keeps the MSL that the built-in naga writes, as `msl`.
fn project_with_msl() -> Project {
    let project = Project::with_library();
    project.expect(1, "compare --backend msl --runner strict --command 'false {input}' --out out");
    let results: Value = serde_json::from_str(&project.read("out/built-in/results.json")).unwrap();
    project.write("msl", results["code"][0]["code"].as_str().unwrap());
    project
}

fn script(project: &Project, text: &str) {
    project.write("tool", &format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(project.path("tool"), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_command_is_compared_in_code_and_cost() {
    let project = project_with_msl();
    script(&project, r#"grep -q "fn $3" "$1" && test "$2" = msl && cp msl "$4""#);
    let line = "./tool {input} {backend} {entry_point} {output}";
    let compare = format!("compare --backend msl --runner strict --command '{line}' --out out");
    project.expect(0, &compare);
    project
        .expect(0, r#"compare --backend msl --runner strict --command 'sh -c "cat msl" {input}'"#);

    project.edit("msl", "keep(y", "keep(y * y * y");
    project.expect(1, &compare).says("mine/code/msl").says("mine/cost-add/msl").says("y * y");
    let other: Value = serde_json::from_str(&project.read("out/other/results.json")).unwrap();
    rows(&other["code"], &[("translator", line)]);
    rows(&other["costs"], &[("translator", line)]);
}

#[test]
fn naga_cli_gets_the_labs_options_and_the_built_in_naga_its_placeholder_slots() {
    let project = project_with_msl();
    script(
        &project,
        r#"test "$1" = --version && echo 30.0.1 && exit
        echo "$@" > arguments; for output; do :; done; cp msl "$output""#,
    );
    let compare = "compare --backend msl --runner strict --naga-cli ./tool";
    project.expect(1, compare).says("naga-cli 30.0.1").says("[[buffer(0)]]");
    assert!(project.read("arguments").contains("--index-bounds-check-policy Restrict"));
    for slot in 0..4 {
        project.edit("msl", &format!("[[buffer({slot})]]"), "[[user(fake0)]]");
    }
    project.expect(0, compare);
}

#[test]
fn a_command_that_fails_is_never_a_match() {
    let project = Project::with_library();
    for (text, why) in [
        ("echo out of luck >&2; exit 3", "out of luck"),
        ("exit 0", "wrote no code"),
        ("printf abcde", "no binary SPIR-V"),
        ("exec sleep 60", "timed out"),
    ] {
        script(&project, text);
        project
            .expect(
                1,
                "compare --backend spirv --runner strict --command './tool {input}' --time-limit 3 \
                 --flavor mine",
            )
            .says(why);
    }
    project.expect(2, "compare --command './missing {input}'").says("no such program");
    project.expect(2, "compare --command ./tool").says("needs {input}");
    project
        .expect(2, "compare --command './tool {input}' --runner vulkan")
        .says("cannot take the code");
    project.expect(2, "compare --naga-cli git").says("is not naga-cli's");
}

/// Stands in for a translator. It keeps the WGSL that it is given, and answers with the file that
/// has the same checksum and the format's name, once there is one.
const REPLAY: &str = r#"sum=$(cksum < "$1" | cut -d ' ' -f 1)
    cp "$1" "asked/$sum.$3.wgsl" && cat "answers/$sum.$2""#;

/// Answers all that `REPLAY` has been asked with the built-in naga's HLSL, after `edit`.
fn answer(project: &Project, edit: fn(&str) -> String) {
    for asked in fs::read_dir(project.path("asked")).unwrap().map(Result::unwrap) {
        let name = asked.file_name().into_string().unwrap();
        let [sum, entry_point, _] = name.split('.').collect::<Vec<_>>()[..] else {
            panic!("{name}")
        };
        let shader = Shader::parse(&fs::read_to_string(asked.path()).unwrap()).unwrap();
        let hlsl = shader.translate(entry_point, Dialect::Hlsl).unwrap();
        project.write(&format!("answers/{sum}.hlsl-fxc"), &edit(hlsl.text().unwrap()));
    }
}

#[test]
fn a_commands_code_gives_the_numbers_on_a_compiler_runner() {
    let project = Project::with_library();
    script(&project, REPLAY);
    fs::create_dir(project.path("asked")).unwrap();
    let line = "./tool {input} {format} {entry_point}";
    let compare = format!("compare --backend hlsl --probe add --command '{line}' --out out");
    let compare = format!("{compare} --runner hlsl-glslang:fused");
    project.expect(1, &compare);
    answer(&project, str::to_owned);
    project.expect(0, &compare).says("numbers on hlsl-glslang:fused");
    let other: Value = serde_json::from_str(&project.read("out/other/results.json")).unwrap();
    rows(&other["targets"], &[("translator", line)]);

    answer(&project, |hlsl| hlsl.replace(" - ", " + "));
    project.expect(1, &compare).says("mine/add/hlsl-glslang:fused");
}

/// Its names are keywords elsewhere, and are used again for a member and a built-in.
const SCALE: &str = "
struct Factors { input: u32, position: u32 }
@group(0) @binding(4) var<uniform> position: Factors;
@group(0) @binding(2) var<storage, read_write> input: array<u32>;
@compute @workgroup_size(1) fn main() { input[0] = input[1] * position.input - position.position; }";

/// `SCALE` with slots and an entry point's name of the translator's own choosing. `FACTORS` and
/// `CELLS` stand for the names that its two resources have in the WGSL that it is given, and
/// `UNIFORM` and `STORAGE` for their bindings.
const FOREIGN: [(&str, &str, &str); 3] = [
    (
        "glsl",
        "glsl-glslang",
        "#version 450
        layout(binding = 0, std430) buffer CELLS_block { uint inner[]; } v_1;
        layout(binding = 1, std140) uniform Factors_block { uint a; uint b; } FACTORS;
        layout(local_size_x = 1) in;
        void main() { v_1.inner[0] = v_1.inner[1] * FACTORS.a - FACTORS.b; }",
    ),
    (
        "hlsl-fxc",
        "hlsl-glslang:fused",
        "RWByteAddressBuffer v_1 : register(uSTORAGE);
        cbuffer factors : register(bUNIFORM) { uint4 v_2[1]; };
        [numthreads(1, 1, 1)]\nvoid v_3() { v_1.Store(0, v_1.Load(4) * v_2[0].x - v_2[0].y); }",
    ),
    (
        "msl",
        "msl-llvm:safe-unfused",
        "#include <metal_stdlib>
        using namespace metal;
        kernel void v_3(device uint* CELLS [[buffer(0)]], const constant uint2* FACTORS [[buffer(1)]]) {
            CELLS[0] = CELLS[1] * (*FACTORS).x - (*FACTORS).y;
        }",
    ),
];

#[test]
fn check_finds_the_bindings_in_a_commands_code_and_blames_that_command() {
    let project = Project::empty();
    project.write("scale.wgsl", SCALE);
    script(
        &project,
        r#"name() { sed -n "s/.*var<$2[^>]*> \([a-z_0-9]*\):.*/\1/p" "$1"; }
        slot() { sed -n "s/.*@binding(\([0-9]*\)).*var<$2.*/\1/p" "$1"; }
        grep -q '{ input: u32, position: u32 }' "$1" && grep -q '[.]input - .*[.]position' "$1" &&
        sed "s/FACTORS/$(name "$1" uniform)/g; s/CELLS/$(name "$1" storage)/g" "code.$2" |
        sed "s/UNIFORM/$(slot "$1" uniform)/; s/STORAGE/$(slot "$1" storage)/""#,
    );
    for (format, runner, code) in FOREIGN {
        let check =
            format!("check scale.wgsl --runner {runner} --command './tool {{input}} {{format}}'");
        project.write(&format!("code.{format}"), code);
        project.expect(0, &check);
        project.edit(&format!("code.{format}"), " - ", " + ");
        project.expect(1, &check).says("./tool's");
    }
}

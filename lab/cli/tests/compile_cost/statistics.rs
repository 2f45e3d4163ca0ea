//! What real compilers make of files: Mesa's RADV and clang, which CI has, and DXC where it is given.

use serde_json::Value;

use crate::support::{LIBRARY, Project, rows};

/// Forty dependent steps on a scalar `x`, which no compiler can shorten.
fn chain() -> String {
    (1..=40).map(|step| format!("x = sin(x * {step}.5 + 0.25);")).collect()
}

/// A compute shader that holds `count` vectors at once, since each is needed to find the next.
pub fn holding(count: usize) -> String {
    let loads: String = (1..=count).map(|at| format!("let v{at} = data[v{}.x];", at - 1)).collect();
    let uses: String = (0..count).rev().map(|at| format!("x = (x >> v{at}) + v{at};")).collect();
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<vec4u>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) id: u32) {{
            let v0 = data[id]; {loads} var x = v{count}; {uses} data[id] = x;
        }}"
    )
}

fn row<'a>(answer: &'a Value, entry_point: &str, compiler: &str, backend: &str) -> &'a Value {
    let fields = [("entry_point", entry_point), ("compiler", compiler), ("backend", backend)];
    rows(&answer["statistics"], &fields)[0]
}

#[track_caller]
fn count(row: &Value, name: &str) -> u64 {
    row["counts"][name].as_u64().unwrap_or_else(|| panic!("no {name} in {row}"))
}

/// Asserts that each file's entry point comes to at least as many more instructions as the chain has steps.
fn assert_chain_is_kept(extension: &str, shaders: &[&str], compilers: &[(&str, &str)]) {
    let project = Project::empty();
    for (at, shader) in shaders.iter().enumerate() {
        project.write(&format!("without{at}.{extension}"), &shader.replace("CHAIN", ""));
        project.write(&format!("with{at}.{extension}"), &shader.replace("CHAIN", &chain()));
    }
    let names = |at| ["without", "with"].map(|stem| format!("{stem}{at}.{extension}"));
    let files = Vec::from_iter((0..shaders.len()).flat_map(names)).join(" ");
    let named = Vec::from_iter(compilers.iter().map(|(compiler, _)| *compiler)).join(",");
    let answer = project.json(0, &format!("cost {files} --statistics {named}"));
    for (at, shader) in shaders.iter().enumerate() {
        for (compiler, backend) in compilers {
            let [without, with] = names(at).map(|name| {
                let fields = [("shader", &*name), ("compiler", *compiler), ("backend", *backend)];
                let row = rows(&answer["statistics"], &fields)[0];
                assert!(row["seconds"].as_f64() > Some(0.0), "{row}");
                count(row, "instructions")
            });
            assert!(with >= without + 40, "{compiler} {backend}: {without} to {with} in {shader}");
        }
    }
}

const WGSL_STAGES: [&str; 7] = [
    "@group(2) @binding(7) var<storage, read_write> data: array<f32>;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) id: u32) {
        var x = data[id]; CHAIN data[id] = x;
    }",
    // Only a fragment shader that reads location 5 needs the chain.
    "struct Out { @builtin(position) at: vec4f, @location(5) far: vec2f }
    @vertex fn main(@location(3) at: vec4f, @location(9) id: vec2u) -> Out {
        var x = f32(id.y); CHAIN return Out(at, vec2f(0.0, x));
    }",
    // Only a vertex shader that gives two different values keeps it from being a constant.
    "@fragment fn main(@location(0) @interpolate(flat) a: i32, @location(4) @interpolate(flat) b: i32,
        @builtin(position) at: vec4f) -> @location(2) vec4u {
        var x = f32((a - b) * i32(at.x)); CHAIN return vec4u(0u, 0u, 0u, bitcast<u32>(x));
    }",
    "@fragment fn main(@location(0) a: vec3f) -> @builtin(frag_depth) f32 {
        var x = a.z; CHAIN return x;
    }",
    "@group(0) @binding(0) var image: texture_2d<f32>; @group(1) @binding(0) var nearest: sampler;
    @fragment fn main(@location(0) uv: vec2f) {
        var x = textureSample(image, nearest, uv).a; CHAIN if x < 0.5 { discard; }
    }",
    "enable dual_source_blending;
    struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
    @fragment fn main(@location(0) a: vec4f) -> Out { var x = a.x; CHAIN return Out(a, vec4f(x)); }",
    "enable f16;
    @fragment fn main(@location(1) a: vec2h) -> @location(0) vec4h {
        var x = f32(a.y); CHAIN return vec4h(f16(x));
    }",
];

#[test]
fn no_stage_of_wgsl_loses_its_work_to_the_pipeline_around_it() {
    assert_chain_is_kept("wgsl", &WGSL_STAGES, &[("radv", "spirv"), ("llvm", "msl")]);
    assert_chain_is_kept("wgsl", &WGSL_STAGES[..4], &[("radv", "glsl")]);
}

#[test]
fn no_stage_of_glsl_loses_its_work_to_the_pipeline_around_it() {
    let vertex = [
        "#version 300 es
        in mat4 model; out mat3 turn; out float last[2];
        void main() { float x = model[3].x; CHAIN turn = mat3(model); last[1] = x;
            gl_Position = model[0]; }",
        "attribute vec4 at; uniform float size;
        void main() { float x = size + at.x; CHAIN gl_PointSize = x; gl_Position = at; }",
    ];
    assert_chain_is_kept("vert", &vertex, &[("radv", "spirv")]);
    let fragment = ["precision highp float; uniform sampler2D image; varying vec2 uv[2];
        void main() { float x = texture2D(image, uv[1] + gl_PointCoord).r; CHAIN
            gl_FragColor = vec4(x); }"];
    assert_chain_is_kept("frag", &fragment, &[("radv", "spirv"), ("llvm", "msl")]);
}

#[test]
#[ignore = "needs DXC beside FXC"]
fn dxc_beside_fxc_counts_the_instructions_of_every_stage_as_fxc_does() {
    assert_chain_is_kept("wgsl", &WGSL_STAGES, &[("dxc", "hlsl")]);
    assert_chain_is_kept("wgsl", &WGSL_STAGES[..6], &[("fxc", "hlsl")]);
}

#[test]
fn more_live_values_take_registers_then_occupancy_then_memory() {
    let project = Project::empty();
    let [few, many, too_many] = [2, 30, 90].map(|vectors| {
        project.write("held.wgsl", &holding(vectors));
        let answer = project.json(0, "cost held.wgsl --backend spirv --statistics radv");
        row(&answer, "main", "radv", "spirv").clone()
    });
    assert_eq!(few["gpu"], "navi21");
    assert!(few["version"].as_str().unwrap().starts_with("Mesa "), "{few}");
    assert!(count(&few, "vgprs") <= 24 && count(&many, "vgprs") >= 120, "{few} {many}");
    assert!(count(&many, "occupancy") < count(&few, "occupancy"));
    assert_eq!(count(&many, "spilled_vgprs"), 0);
    assert!(count(&too_many, "spilled_vgprs") >= 90 * 4 - 256, "{too_many}");
    assert!(count(&too_many, "scratch_bytes") > 0);
}

#[test]
fn a_library_has_a_row_for_each_function_or_the_reason_for_none() {
    let project = Project::empty();
    let more = "fn idle(x: f32) {} fn load(t: texture_2d<f32>) -> f32 { return 1.0; }";
    project.write("mine.wgsl", &format!("{LIBRARY}{more}"));
    project.write("mine.glsl", &format!("float wavy(float x) {{ {} return x; }}", chain()));
    let answer = project.json(0, "cost mine.wgsl mine.glsl --define FENCED --statistics radv");
    let size = |name| count(row(&answer, name, "radv", "spirv"), "instructions");
    assert!(size("keep") < size("two_sum") && size("two_sum") < size("plus"));
    assert!(size("wavy") > 80);
    let idle = row(&answer, "idle", "radv", "spirv");
    assert_eq!((&idle["outcome"], &idle["counts"]), (&"skipped".into(), &Value::Null));
    assert_eq!(idle["reason"], "it gives no result to keep");
}

#[test]
fn what_a_compiler_is_not_given_says_why_and_has_no_counts() {
    let project = Project::empty();
    let output = "-> @builtin(position) vec4f";
    project.write(
        "wide.wgsl",
        &format!("@vertex fn main(@location(99) at: vec4f) {output} {{ return at; }}"),
    );
    project.expect(0, "cost wide.wgsl --backend spirv").says("it needs 100 input locations");

    let doubling =
        (1..=16).map(|n| format!("fn f{n}(x: f32) -> f32 {{ return f{0}(f{0}(x)); }}", n - 1));
    let main =
        format!("@vertex fn main(@location(0) x: f32) {output} {{ return vec4f(f16_(x)); }}");
    let calls = String::from_iter(doubling).replace("f16(", "f16_(");
    project
        .write("deep.wgsl", &format!("fn f0(x: f32) -> f32 {{ return sin(x); }} {calls} {main}"));
    let answer = project.json(1, "cost deep.wgsl --backend spirv");
    let deep = row(&answer, "main", "radv", "spirv");
    assert_eq!(deep["reason"], "it inlines to more than 20000 operations; add --statistics radv");

    let many = (0..300).map(|n| format!("@compute @workgroup_size(1) fn main{n}() {{}}"));
    project.write("many.wgsl", &String::from_iter(many));
    let answer = project.json(0, "cost many.wgsl --backend spirv");
    let [whole] = rows(&answer["statistics"], &[("compiler", "radv")])[..] else {
        panic!("{answer}")
    };
    assert_eq!(whole["reason"], "it has more than 256 entry points or functions");
}

#[test]
fn counts_do_not_depend_on_the_users_settings_of_radv() {
    let project = Project::empty();
    project.write("held.wgsl", &holding(8));
    let arguments = "cost held.wgsl --backend spirv --statistics radv --format json";
    let mut steered = project.command(arguments);
    steered.envs([("RADV_FORCE_FAMILY", "polaris10"), ("RADV_PERFTEST", "cswave32")]);
    let [plain, steered] = [project.command(arguments), steered].map(|mut command| {
        let answer: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
        row(&answer, "main", "radv", "spirv")["counts"].clone()
    });
    assert!(plain.is_object());
    assert_eq!(plain, steered);
}

#[test]
fn a_driver_is_left_the_checks_and_the_zeroing_that_wgpu_leaves_it() {
    let project = Project::empty();
    // naga's own check of unsigned coordinates is invalid, and its own zeroing is 512 stores.
    let shader = "@group(0) @binding(0) var image: texture_2d<f32>;
        @group(0) @binding(1) var<storage, read_write> data: array<vec4f>;
        var<workgroup> tile: array<vec4f, 512>;
        @compute @workgroup_size(256) fn main(@builtin(local_invocation_id) id: vec3u) {
            tile[id.x] = textureLoad(image, id.xy, 0); workgroupBarrier();
            data[id.x] = tile[u32(tile[id.x].x)];
        }";
    project.write("tile.wgsl", shader);
    let answer = project.json(0, "cost tile.wgsl --backend spirv --backend glsl");
    assert_eq!(row(&answer, "main", "radv", "glsl")["outcome"], "skipped");
    assert!(count(row(&answer, "main", "radv", "spirv"), "instructions") < 200);
}

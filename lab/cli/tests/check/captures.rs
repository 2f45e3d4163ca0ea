//! `check CAPTURE`, on small captures whose right positions can be worked out on paper.

use serde_json::{Value, json};

use crate::support::{Project, rows};

const FAST: &str = "--runner msl-llvm:fast-o2";

/// A position relative to the eye, in metres. The viewport is 2 m and 200 pixels across.
const GLSL: &str = "\
#version 300 es
uniform Eye { vec2 high; vec2 low; } eye;
uniform float depth;
in vec2 high;
in vec2 low;
out float shade;

vec2 relative_to_eye() {
    return (high - eye.high) + (low - eye.low);
}

void main() {
    shade = depth * 0.5 + 0.5;
    vec2 position = relative_to_eye();
    gl_Position = vec4(position, depth, 1.0);
}
";
const GLSL_LINE: usize = 9;

const WGSL: &str = "\
struct Eye { high: vec2f, low: vec2f }
struct Out { @location(0) shade: f32, @builtin(position) position: vec4f }
@group(1) @binding(3) var<uniform> eye: Eye;
@group(0) @binding(0) var picture: texture_cube<f32>;
override depth: f32;

@vertex
fn place(@location(1) high: vec2f, @location(4) low: vec2f, @builtin(instance_index) n: u32) -> Out {
    let position = (high - eye.high) + (low - eye.low);
    return Out(0.5, vec4f(position, depth, 1.0));
}

@fragment
fn paint() -> @location(0) vec4f { return vec4f(f32(textureDimensions(picture).x)); }
";
const WGSL_LINE: usize = 9;

/// At this distance from the Earth's centre, floats are half a metre apart.
const HIGH: f32 = 6_356_992.0;

fn words(floats: &[f32]) -> String {
    Vec::from_iter(floats.iter().map(|float| format!("{:x}", float.to_bits()))).join(" ")
}

/// A draw of two vertices, 0.125 m and 0.5 m east of `high`, from an eye that is `east` of it.
fn draw(file: &str, high: f32, east: f32) -> Value {
    let [high_key, low_key] = if file.ends_with("wgsl") { ["1", "4"] } else { ["high", "low"] };
    let vertex = |index: u32, low: f32| {
        let [high, low] = [format!("vec2 {high} 0"), format!("vec2 {low} 0")];
        json!({ "vertex": index, "instance": 2, "attributes": { high_key: high, low_key: low } })
    };
    let mut draw = json!({
        "program": "map",
        "viewport": { "x": 0, "y": 0, "width": 200, "height": 200 },
        "vertices": [vertex(5, 0.125), vertex(6, 0.5)],
    });
    if file.ends_with("wgsl") {
        draw["buffers"] = json!({ "1.3": words(&[high, 0.0, east, 0.0]) });
    } else {
        let [high, low] = [format!("vec2 {high} 0"), format!("vec2 {east} 0")];
        draw["uniforms"] = json!({ "eye.high": high, "eye.low": low, "depth": "float 0.5" });
    }
    draw
}

/// A project with a capture in `shot`.
fn capture(file: &str, shader: &str, draws: &[Value], textures: Value) -> Project {
    let (api, vertex) = match file.ends_with("wgsl") {
        true => ("webgpu", json!({ "entry_point": "place", "overrides": { "depth": 0.5 } })),
        false => ("webgl2", json!({ "entry_point": "main" })),
    };
    let mut program = json!({ "name": "map", "api": api, "vertex": vertex });
    program["vertex"]["file"] = json!(file);
    let manifest = json!({
        "format": 1, "page": "<b>map</b>", "programs": [program], "draws": draws, "textures": textures,
    });
    let project = Project::empty();
    project.write("shot/capture.json", &manifest.to_string());
    project.write(&format!("shot/{file}"), shader);
    project
}

fn plain(file: &str, shader: &str, draws: &[Value]) -> Project {
    capture(file, shader, draws, json!([]))
}

/// Where each vertex of the worst draw belongs.
fn right_places(answer: &Value) -> Vec<[f64; 2]> {
    let vertices = answer["differences"][0]["vertices"].as_array().unwrap();
    vertices.iter().map(|x| serde_json::from_value(x["right"].clone()).unwrap()).collect()
}

#[test]
fn a_vertex_that_fast_math_moves_is_measured_in_pixels_and_pinned_on_its_line() {
    for (file, shader, line, function) in
        [("map.vert", GLSL, GLSL_LINE, "relative_to_eye"), ("map.wgsl", WGSL, WGSL_LINE, "place")]
    {
        let project = plain(file, shader, &[draw(file, HIGH, 0.0)]);
        let answer = project.json(1, &format!("check shot {FAST} --runner msl-llvm:safe-unfused"));
        let [found] = &answer["differences"].as_array().unwrap()[..] else { panic!("{answer}") };
        // 0.125 m is lost, at 100 pixels a metre.
        assert_eq!((&found["pixels"], &found["vertex"]), (&json!(12.5), &json!(0)), "{found}");
        assert_eq!((&found["line"], &found["function"]), (&json!(line), &json!(function)));
        assert_eq!(found["right"], json!([0.125, 0.0, 0.5, 1.0]));
        assert_eq!(found["got"], json!([0.0, 0.0, 0.5, 1.0]));
        assert_eq!(found["input"]["low"], json!([0.125, 0.0]));
        assert_eq!(found["cause"]["pixels_after"], 0.0);
        assert_eq!(right_places(&answer), [[112.5, 100.0], [150.0, 100.0]]);
        let safe = rows(&answer["checked"], &[("runner", "msl-llvm:safe-unfused")]);
        assert_eq!((&safe[0]["verdict"], &safe[0]["pixels"]), (&json!("pass"), &json!(0.0)));

        project.expect(0, &format!("check shot {FAST} --pixels 12.5")).says("OK: no vertex moves");
    }
}

#[test]
fn draws_that_share_a_compile_keep_their_own_uniforms() {
    for (file, shader) in [("map.vert", GLSL), ("map.wgsl", WGSL)] {
        let draws = [draw(file, 0.0, 0.25), draw(file, HIGH, -0.5), draw(file, 0.0, 9.0)];
        let answer = plain(file, shader, &draws).json(1, &format!("check shot {FAST}"));
        assert_eq!(answer["differences"][0]["draw"], 1);
        assert_eq!(right_places(&answer), [[162.5, 100.0], [200.0, 100.0]]);
        for (verdict, draws) in [("pass", [0]), ("fail", [1]), ("skipped", [2])] {
            assert_eq!(rows(&answer["checked"], &[("verdict", verdict)])[0]["draws"], json!(draws));
        }
        // These get all the draws in one job, with the eye among each vertex's attributes.
        let batched =
            plain(file, shader, &draws).json(1, "check shot --runner fast-math --runner gl");
        assert_eq!(right_places(&batched), right_places(&answer));
        assert_eq!(rows(&batched["checked"], &[("verdict", "skipped")])[1]["draws"], json!([2]));
    }
}

#[test]
fn textures_are_sampled_as_recorded_and_indices_are_the_recorded_ones() {
    let glsl = GLSL.replace("out float", "uniform lowp sampler2D heights;\nout float").replace(
        "    gl_Position",
        "    position.y = gl_VertexID == 5 ? texture(heights, vec2(1.5, 0.25)).g
        : texelFetch(heights, textureSize(heights, 0) - ivec2(gl_InstanceID, 1), 0).g;
    gl_Position",
    );
    let declarations = "@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;
override";
    let wgsl = WGSL.replace("override", declarations).replace(
        "vec4f(position, ",
        "vec4f(position.x, select(
            textureLoad(heights, textureDimensions(heights) - vec2u(n, 1), 0).g,
            textureSampleLevel(heights, smoothly, vec2f(1.5, 0.25), 0.0).g,
            low.x < 0.2), ",
    );
    let texels = [0.25, 0.75, -0.25, 9.0].map(|green| [0.0, green, 0.0, 1.0]);
    let texture = json!({ "size": [2, 2, 1], "texels": "rgba32float", "words": words(texels.as_flattened()) });
    for (file, shader, keys) in
        [("map.vert", glsl, ["heights"; 2]), ("map.wgsl", wgsl, ["0.1", "0.2"])]
    {
        for (filter, wrap, height) in [
            ("linear", "repeat", 0.5),
            ("nearest", "clamp-to-edge", 0.75),
            ("nearest", "mirror-repeat", 0.25),
        ] {
            let mut draw = draw(file, HIGH, 0.0);
            draw["textures"] = json!({ keys[0]: 0 });
            draw["samplers"] = json!({ keys[1]: { "filter": filter, "wrap": [wrap, wrap, wrap] } });
            let project = capture(file, &shader, &[draw], json!([texture]));
            let answer = project.json(1, &format!("check shot {FAST} --runner gl"));
            assert_eq!(right_places(&answer), [[112.5, 100.0 - 100.0 * height], [150.0, 125.0]]);
            let on_device = rows(&answer["checked"], &[("runner", "gl:llvmpipe-vertex")]);
            assert!(on_device[0]["compared"] == 2 && on_device[0]["pixels"].as_f64() <= Some(12.5));
        }
    }
}

#[test]
fn webgl_1_with_names_that_es_3_has_taken_and_arrays_that_metal_pads() {
    let shader = "\
uniform vec2 flat;
uniform float scales[3];
attribute vec2 high;
attribute vec2 low;
void main() {
    vec2 position = (high - flat) + low;
    gl_Position = vec4(position.x, scales[2], 0.0, 1.0);
}
";
    let mut draw = draw("map.vert", HIGH, 0.0);
    draw["uniforms"] = json!({ "flat": format!("vec2 {HIGH} 0"), "scales[2]": "float 0.5" });
    let answer = plain("map.vert", shader, &[draw]).json(1, &format!("check shot {FAST}"));
    assert_eq!(right_places(&answer), [[112.5, 50.0], [150.0, 50.0]]);
    assert_eq!(answer["differences"][0]["line"], 6);
}

#[test]
fn a_vertex_that_turns_into_nan_fails_whatever_the_threshold() {
    let shader = GLSL.replace("vec4(position,", "vec4(position * 0.125 / position.x,");
    let project = plain("map.vert", &shader, &[draw("map.vert", HIGH, 0.0)]);
    let ran = project.expect(1, &format!("check shot {FAST} --pixels 1000"));
    ran.says("map.vert:9: a vertex becomes NaN");
}

#[test]
fn a_draw_that_was_not_replayed_is_named_and_is_no_pass() {
    let sound = draw("map.vert", 0.0, 0.0);
    let (mut partial, outside) = (sound.clone(), draw("map.vert", 0.0, 9.0));
    partial["missing"] = json!(["the texture `heights`"]);
    let check = |status, shader: &str, draws: &[Value]| {
        plain("map.vert", shader, draws).expect(status, &format!("check shot {FAST}"))
    };
    let some = check(2, GLSL, &[sound.clone(), partial.clone()]);
    some.says("not replayed: draw 1 (map.vert)").says("`heights`").says("no runner ran draw 1");
    check(0, GLSL, &[sound.clone(), outside.clone()]).says("in 1 of 2 draws");

    let cube = GLSL.replace("out float", "uniform samplerCube sky;\nout float");
    let cube = cube.replace("depth, 1.0)", "texture(sky, vec3(1)).x, 1.0)");
    let renamed = GLSL.replace("in vec2 low;", "in vec2 rest;").replace("(low ", "(rest ");
    let lost = GLSL.replace("depth, 1.0)", "depth, uintBitsToFloat(0x7fc00000u))");
    for (shader, draws, why) in [
        (GLSL, vec![partial], "`heights`"),
        (GLSL, vec![outside], "none of its sampled vertices is in view"),
        (GLSL, vec![], "the capture has no draw"),
        (&cube, vec![sound.clone()], "samplerCube"),
        (&renamed, vec![sound.clone()], "does not declare"),
        (&lost, vec![sound.clone()], "no vertex has a finite position"),
        ("void main() {", vec![sound.clone()], "never closed"),
    ] {
        let ran = check(2, shader, &draws);
        ran.says("nothing was replayed").says(why);
        assert!(!ran.out.contains("OK"), "{}", ran.out);
    }
    let project = plain("map.vert", GLSL, &[sound]);
    project.expect(2, "check shot --runner strict").says("`strict` is the reference");
    project.expect(2, &format!("check shot {FAST} --runner spirv-opt")).says("on `spirv-opt`");
}

#[test]
fn the_text_fits_a_terminal_and_the_page_keeps_a_shaders_text_as_text() {
    let comment = format!("; // </pre><script>alert(1)</script> {}", "wide ".repeat(40));
    let shader = GLSL.replace("eye.low);", &format!("eye.low){comment}"));
    let project = plain("map.vert", &shader, &[draw("map.vert", HIGH, 0.0)]);
    let ran = project.expect(1, &format!("check shot {FAST} --out out"));
    assert!(ran.out.starts_with("shot/map.vert:9: a vertex moves 12.5 px"), "{}", ran.out);
    ran.says("return (high - eye.high)").says("relative_to_eye");
    assert!(ran.out.lines().all(|line| line.len() <= 100), "{}", ran.out);
    let page = project.read("out/replay.html");
    assert!(
        page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<b>map")
    );
    // 112.5 and 100 of 200 pixels, in a picture of 320.
    assert!(
        page.contains(r#"class="right" cx="180.0""#) && page.contains(r#"class="got" cx="160.0""#)
    );
}

#[test]
fn what_only_the_model_displaces_is_a_warning_unless_the_model_is_named() {
    let project = plain("map.vert", GLSL, &[draw("map.vert", HIGH, 0.0)]);
    project.write("fp64-lab.toml", "runners = [\"fast-math\", \"msl-llvm:safe-unfused\"]\n");
    let answer = project.json(0, "check shot");
    assert_eq!(answer["differences"], json!([]));
    assert_eq!(rows(&answer["modelled"], &[("evidence", "model")])[0]["line"], GLSL_LINE);
    project.expect(1, "check shot --runner fast-math").says("may move 12.5 px (modelled)");
    project.edit("fp64-lab.toml", ", \"msl-llvm:safe-unfused\"", "");
    project.expect(2, "check shot").says("on a real compiler");
}

#[test]
fn a_run_replays_a_capture_in_the_configuration_and_a_baseline_records_it() {
    let project = plain("map.vert", GLSL, &[draw("map.vert", HIGH, 0.0)]);
    project.write("fp64-lab.toml", "[shaders.map]\nsource = \"shot\"\n");
    let run = format!("run {FAST} --backend glsl");
    project.expect(1, &run).says("moves a vertex 12.50 px in draw 0, because of line 9");
    project.expect(0, "snapshot --accept --backend glsl");
    project.expect(0, &format!("accept {FAST} --backend glsl"));
    let cells = &project.json(0, &run)["cells"];
    assert_eq!(rows(cells, &[("probe", "main(draws)")])[0]["verdict"], "fail");
}

#[test]
fn options_that_do_not_apply_are_refused() {
    let project = plain("map.vert", GLSL, &[]);
    for (arguments, why) in [
        ("shot shot/map.vert", "name nothing beside it"),
        ("shot --range low=0..1", "as it was recorded"),
        ("shot -D FAST", "as it was recorded"),
        ("shot --pixels NaN", "0 or more"),
        ("shot/map.vert --pixels 1", "is for a capture"),
        ("shot/map.vert --out out", "--generate or a capture"),
    ] {
        project.expect(2, &format!("check {arguments}")).says(why);
    }
}

#[test]
fn a_run_passes_a_shaders_draws_only_if_each_of_them_ran() {
    let sound = draw("map.vert", 0.0, 0.0);
    let (mut partial, outside) = (sound.clone(), draw("map.vert", 0.0, 9.0));
    partial["missing"] = json!(["the texture `heights`"]);
    for (other, verdict) in [(outside, "pass"), (partial, "skipped")] {
        let project = plain("map.vert", GLSL, &[sound.clone(), other]);
        project.write("fp64-lab.toml", "[shaders.map]\nsource = 'shot'\n");
        let output = project.command(&format!("run {FAST} --format json")).output().unwrap();
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(rows(&answer["cells"], &[("probe", "main(draws)")])[0]["verdict"], verdict);
    }
}

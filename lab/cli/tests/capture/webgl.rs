//! What is recorded of WebGL's draws.

use fp64_lab_capture::{Api, Filter, Topology, Viewport};

use crate::{
    assert_crowd_is_sampled, assert_formats_match, capture_of, draws, only_draw, vertices,
};

#[test]
fn each_format_of_an_attribute_is_recorded_as_the_shader_reads_it() {
    assert_formats_match("webgl/formats", 24);
}

#[test]
fn uniforms_have_the_shaders_names_and_their_bits_at_the_draw() {
    let capture = capture_of("webgl/uniforms");
    let uniforms = &only_draw(&capture, "uniforms").uniforms;
    for (name, value) in [
        ("lights[1].place", "vec2 -0 inf"),
        ("lights[1].isOn", "bool 1"),
        ("turned", "mat2x3 1 3 5 2 4 6"),
        ("list[0]", "float 0"),
        ("list[1]", "float 0x7fc00123"),
        ("list[2]", "float 1e-45"),
        ("never", "uint 0"),
        ("view.eye", "vec2 0.1 0.2"),
        ("view.rows", "mat2 1 3 2 4"),
        ("view.steps[1]", "int -5"),
    ] {
        assert_eq!(uniforms[name].to_string(), value, "{name}");
    }
    assert_eq!(capture.samples("uniforms.vert")[0]["view.rows[1].x"], 2.0);
}

#[test]
fn indices_instances_constants_and_fed_back_buffers_give_each_vertex_its_values() {
    let capture = capture_of("webgl/geometry");
    let indexed = only_draw(&capture, "indexed");
    let expected = [(0, 20), (1, 20), (2, 21)].map(|(instance, b)| {
        [1, 3].map(|vertex| format!("{instance}/{vertex}: float 1{vertex}, float {b}, float 7"))
    });
    assert_eq!(vertices(indexed), expected.concat());
    assert_eq!(indexed.topology, Topology::LineStrip);
    assert_eq!(indexed.viewport, Viewport { x: 1.0, y: 2.0, width: 20.0, height: 10.0 });

    let [first, second] = draws(&capture, "multiple")[..] else { panic!("{capture:?}") };
    assert_eq!(vertices(first), ["0/0: float 30, float 0, float 7"]);
    assert_eq!(vertices(second), ["0/3: float 33, float 0, float 7"]);
    assert_eq!(second.uniforms["gl_DrawID"].to_string(), "int 1");

    assert_eq!(vertices(only_draw(&capture, "fed")), ["0/0: float 62, float 0, float 7"]);
    assert_eq!(capture.missing, [""; 0]);
}

#[test]
fn webgl_1_is_recorded_through_its_extensions() {
    let capture = capture_of("webgl/first");
    let draw = only_draw(&capture, "first");
    assert_eq!(capture.programs[0].api, Api::Webgl1);
    assert_eq!(vertices(draw), ["0/0: float 5", "1/0: float 6"]);
    assert_eq!(capture.textures[draw.textures["t"]].words.0, [0x0403_0201]);
}

#[test]
fn a_vertex_shaders_textures_are_recorded_or_named_as_missing() {
    let capture = capture_of("webgl/textures");
    let draw = only_draw(&capture, "textures");
    let texel = |name: &str, row| capture.textures[draw.textures[name]].texel([0, row, 0]).unwrap();
    assert_eq!(texel("table", 0).map(f32::from_bits), [0.1, 2.0, 0.0, 1.0]);
    assert_eq!(texel("table", 1).map(f32::from_bits), [3.0, -4.0, 0.0, 1.0]);
    assert_eq!(texel("drawn", 0), [5, 6, 7, u32::MAX]);
    assert_eq!(draw.samplers["table"].filter, Filter::Nearest);
    let mut missing = draw.missing.clone();
    missing.sort();
    let large = "the texture `large`: its 1024 x 1024 x 1 texels pass the limit of 524288";
    assert_eq!(missing, [large, "the texture `sky`: a SAMPLER_CUBE is not read back"]);
}

#[test]
fn the_sample_prefers_vertices_and_draws_that_are_on_the_screen() {
    let capture = capture_of("webgl/crowd");
    assert_crowd_is_sampled(&capture);
    assert!(draws(&capture, "draws").iter().any(|draw| draw.uniforms["eye"].bits == [0]));
    assert_eq!(capture.missing, ["32 of the draws of `draws` are left out. --draws keeps more"]);
}

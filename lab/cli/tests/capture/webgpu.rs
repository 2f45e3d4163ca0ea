//! What is recorded of WebGPU's draws.

use fp64_lab_capture::{Row, Viewport};

use crate::{assert_crowd_is_sampled, assert_formats_match, capture_of, only_draw, vertices};

#[test]
fn each_format_of_an_attribute_is_recorded_as_the_shader_reads_it() {
    assert_formats_match("webgpu/formats", 14);
}

#[test]
fn bundles_and_indirect_draws_are_recorded_as_they_were_submitted() {
    let capture = capture_of("webgpu/commands");
    let bundled = only_draw(&capture, "bundled");
    assert_eq!(vertices(bundled), ["2/3: vec4 13 0 0 1, vec4 22 0 0 1"]);
    assert_eq!(bundled.viewport, Viewport { x: 1.0, y: 2.0, width: 20.0, height: 10.0 });
    assert!(!bundled.offscreen && bundled.missing.is_empty());
    let entry = capture.program("bundled").unwrap().vertex.as_ref().unwrap();
    assert_eq!((&entry.entry_point[..], entry.overrides["scale"]), ("place", 3.0));

    let named = [("view.eye.x", 0.5), ("view.eye.y", -1.5), ("a", 13.0), ("b", 22.0), ("i", 2.0)];
    let texel = [("fence.x", 8.0), ("fence.y", 9.0), ("fence.z", 0.0), ("fence.w", 1.0)];
    let row = Row::from_iter(named.into_iter().chain(texel).map(|(name, it)| (name.into(), it)));
    assert_eq!(capture.samples("bundled.wgsl"), [row]);

    assert_eq!(vertices(only_draw(&capture, "indirect")), ["0/5: vec4 2.5 0 0 1"]);
    assert!(capture.shaders["prepare.wgsl"].contains("@compute"));
}

#[test]
fn the_sample_prefers_vertices_that_are_on_the_screen() {
    assert_crowd_is_sampled(&capture_of("webgpu/crowd"));
}

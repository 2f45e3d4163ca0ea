//! Vertex and fragment shaders.

use fp64_lab_kernel::{Place, Stage, UNWRITTEN};
use fp64_lab_translate::Dialect;

use crate::harness::{Trial, floats, written};

const ROUTES: [Dialect; 4] = [Dialect::Spirv, Dialect::Hlsl, Dialect::Glsl, Dialect::GlslEs300];

#[test]
fn a_vertex_keeps_its_locations_and_its_clip_space() {
    let source =
        "struct Out { @location(5) a: f32, @builtin(position) at: vec4f, @location(2) b: f32 }
        @vertex fn main(@location(3) x: f32, @location(1) y: f32, @builtin(vertex_index) n: u32,
                        @builtin(instance_index) instance: u32) -> Out {
            return Out(x - y, vec4(x, y, 0.25, 2), f32(n + instance + 1));
        }";
    let trial = Trial::new(Stage::Vertex, source).input(1, [1.0; 4]).input(3, [4.0; 4]);
    let trial = trial.output(Place::Location(2), 1).output(Place::Location(5), 1);
    let varyings = floats([1.0, 2.0, 3.0, 4.0, 3.0, 3.0, 3.0, 3.0]);
    let words = [&varyings[..], &floats([4.0, 1.0, 0.25, 2.0]).repeat(4)].concat();
    trial.output(Place::Position, 4).gives(&ROUTES, &words);
}

#[test]
fn a_vertex_out_of_bounds_spoils_no_other() {
    let source = "@vertex fn main(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
        return vec4(array(1.0, 2.0, 3.0)[n]);
    }";
    let trial = Trial::new(Stage::Vertex, source).output(Place::Position, 4);
    let expected = written(trial.expect().unwrap());
    assert!(expected[8].admits(3f32.to_bits()) && !expected[8].admits(0) && expected[12].admits(0));
}

fn fragment(body: &str) -> Trial {
    let source = format!(
        "@fragment fn main(@builtin(position) at: vec4f, @location(4) v: f32) -> @location(0) f32 {{
            {body}
        }}"
    );
    Trial::new(Stage::Fragment, &source)
        .input(4, [1.0, 3.0, 6.0, 8.0])
        .output(Place::Location(0), 1)
}

#[test]
fn derivatives_follow_the_quad() {
    fragment("return dpdx(v) * 10 + dpdy(v) + fwidth(at.x) * at.y;")
        .gives(&ROUTES, &floats([25.5, 25.5, 26.5, 26.5]));
    fragment("return dpdxFine(at.x * at.y);").gives(&ROUTES, &floats([0.5, 0.5, 1.5, 1.5]));
}

#[test]
fn a_discarded_pixel_writes_nothing_and_still_helps() {
    let [one, two] = floats([1.0, 2.0]);
    fragment("if v > 2 { discard; } return v;")
        .gives(&ROUTES, &[one, UNWRITTEN, UNWRITTEN, UNWRITTEN]);
    // naga's SPIR-V and GLSL end the invocation instead.
    fragment("if v < 2 { discard; } return dpdx(v);")
        .gives(&[Dialect::Hlsl], &[UNWRITTEN, two, two, two]);
}

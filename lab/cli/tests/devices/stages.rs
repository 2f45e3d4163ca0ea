//! Each stage's inputs, outputs and side effects.

use fp64_lab_kernel::{Answer, BindingKind, Case, Number, Place, Port, Stage, UNWRITTEN};

use crate::harness::{RUNNERS, WRITABLE, assert_answers, bits, job, outcomes, port};

#[test]
fn each_case_has_its_own_buffers_and_workgroups() {
    let source = "
        @group(0) @binding(0) var<uniform> step: u32;
        @group(0) @binding(1) var<storage, read_write> sums: array<u32>;
        @id(7) override one: u32;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
            sums[id.y] += step * arrayLength(&sums) + one;
        }";
    let mut job =
        job(Stage::Compute, source, vec![(BindingKind::Uniform, vec![10]), (WRITABLE, vec![5])]);
    let contents = vec![vec![100], vec![1, 2, 3]];
    job.cases.push(Case { contents, inputs: Vec::new(), workgroups: [1, 2, 1] });
    let answer = |sums: &[u32]| Answer { contents: vec![vec![], sums.to_vec()], outputs: vec![] };
    assert_answers(&job, &[answer(&[16]), answer(&[302, 303, 3])], &[]);
    assert_eq!(outcomes(&job).len() * 3, RUNNERS.len(), "each adapter runs it once");
}

#[test]
fn immediates_reach_a_shader() {
    let source = "
        @group(0) @binding(0) var<storage, read_write> out: u32;
        var<immediate> given: vec2u;
        @compute @workgroup_size(1) fn main() { out = given.x - given.y; }";
    let resources = vec![(WRITABLE, vec![0]), (BindingKind::Immediate, vec![9, 2])];
    let due = Answer { contents: vec![vec![7], vec![]], outputs: vec![] };
    assert_answers(&job(Stage::Compute, source, resources), &[due], &[]);
}

#[test]
fn an_f16_enters_and_leaves_each_stage_as_an_f32() {
    let sources = [
        (
            Stage::Fragment,
            "@fragment fn main(@location(0) x: f16) -> @location(0) f16 { return x * 2; }",
        ),
        (
            Stage::Vertex,
            "struct Out { @builtin(position) at: vec4f, @location(0) y: f16 }
            @vertex fn main(@location(0) x: f16) -> Out { return Out(vec4f(), x * 2); }",
        ),
    ];
    for (stage, source) in sources {
        let mut job = job(stage, &format!("enable f16; {source}"), Vec::new());
        let output = if stage == Stage::Vertex { "result.y" } else { "result" };
        job.inputs = vec![port("x", Place::Location(0), Number::F16, 1)];
        job.outputs = vec![port(output, Place::Location(0), Number::F16, 1)];
        job.cases[0].inputs = vec![bits(&[1.0, 1.5, 2.0, 2.5])];
        let due = Answer { contents: vec![], outputs: vec![Some(bits(&[2.0, 3.0, 4.0, 5.0]))] };
        assert_answers(&job, &[due], &["gl", "chromium"]);
    }
}

#[test]
fn a_colour_of_three_components_is_seen() {
    let source =
        "@fragment fn main(@builtin(position) at: vec4f) -> @location(1) vec3f { return at.xyw; }";
    let mut job = job(Stage::Fragment, source, Vec::new());
    job.outputs = vec![port("result", Place::Location(1), Number::F32, 3)];
    let pixels = bits(&[0.5, 0.5, 1.0, 1.5, 0.5, 1.0, 0.5, 1.5, 1.0, 1.5, 1.5, 1.0]);
    assert_answers(&job, &[Answer { contents: vec![], outputs: vec![Some(pixels)] }], &[]);
}

#[test]
fn a_fragment_shader_gets_its_varyings_and_shows_a_discard() {
    let source = "
        struct Out { @location(0) a: vec4f, @location(2) b: vec2i }
        @fragment fn main(
            @location(3) uv: vec2f, @location(1) @interpolate(flat, either) n: i32,
            @builtin(position) at: vec4f, @builtin(front_facing) front: bool,
        ) -> Out {
            let slope = dpdy(uv.y);
            if at.x > 1.0 && at.y < 1.0 { discard; }
            return Out(vec4f(uv, slope, at.z + at.w), vec2i(n, i32(front)));
        }";
    let mut job = job(Stage::Fragment, source, Vec::new());
    let flat = Port {
        interpolate: Some("flat, either".into()),
        ..port("n", Place::Location(1), Number::I32, 1)
    };
    job.inputs = vec![port("uv", Place::Location(3), Number::F32, 2), flat];
    job.outputs = vec![
        port("result.a", Place::Location(0), Number::F32, 4),
        port("result.b", Place::Location(2), Number::I32, 2),
    ];
    let n = -7i32 as u32;
    job.cases[0].inputs = vec![bits(&[1.0, 2.0, 1.5, 2.0, 1.25, -1.0, 1.75, -1.0]), vec![n; 4]];
    let pixel = |u, v| bits(&[u, v, -3.0, 1.5]);
    let a = [pixel(1.0, 2.0), vec![UNWRITTEN; 4], pixel(1.25, -1.0), pixel(1.75, -1.0)].concat();
    let b = vec![n, 1, UNWRITTEN, UNWRITTEN, n, 1, n, 1];
    assert_answers(&job, &[Answer { contents: vec![], outputs: vec![Some(a), Some(b)] }], &[]);
}

#[test]
fn a_depth_is_seen_unless_it_may_have_been_clamped() {
    let source = "
        @group(0) @binding(0) var<uniform> scale: f32;
        @fragment fn main(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
            return at.x * scale;
        }";
    let mut job = job(Stage::Fragment, source, vec![(BindingKind::Uniform, bits(&[0.5]))]);
    job.outputs = vec![port("result", Place::Depth, Number::F32, 1)];
    job.cases.push(Case { contents: vec![bits(&[1.0])], ..job.cases[0].clone() });
    for (id, outcome) in outcomes(&job) {
        let depths: Vec<_> = outcome.unwrap().into_iter().flat_map(|one| one.outputs).collect();
        let can_copy_depths = !id.starts_with("gl");
        let seen = can_copy_depths.then(|| bits(&[0.25, 0.75, 0.25, 0.75]));
        assert_eq!(depths, [seen, None], "{id}");
    }
}

#[test]
fn a_fragment_shader_may_only_write_to_a_buffer() {
    let source = "
        @group(0) @binding(0) var<storage, read_write> pixels: atomic<u32>;
        @fragment fn main() { atomicAdd(&pixels, 1u); }";
    let due = Answer { contents: vec![vec![14]], outputs: vec![] };
    assert_answers(&job(Stage::Fragment, source, vec![(WRITABLE, vec![10])]), &[due], &[]);
}

#[test]
fn a_vertex_shader_shows_every_output_of_every_vertex() {
    let source = "
        struct In { @location(0) at: vec3f, @builtin(instance_index) instance: u32 }
        struct Out { @location(0) @interpolate(flat) n: i32,
                     @builtin(position) @invariant at: vec4f }
        @vertex fn other() -> @builtin(position) vec4f { return vec4f(); }
        @vertex // It is not the first.
        fn main(given: In, @builtin(vertex_index) /* ) */ index: u32,
                @location(2) main: vec2<i32>,) -> Out {
            return Out(main.y + i32(index + given.instance), vec4f(given.at, -9.0));
        }";
    let mut job = job(Stage::Vertex, source, Vec::new());
    job.inputs = vec![
        port("given.at", Place::Location(0), Number::F32, 3),
        port("main", Place::Location(2), Number::I32, 2),
    ];
    job.outputs = vec![
        port("result.n", Place::Location(0), Number::I32, 1),
        port("result.at", Place::Position, Number::F32, 4),
    ];
    let places: Vec<f32> = (0..12u8).map(f32::from).collect();
    job.cases[0].inputs = vec![bits(&places), vec![0, 10, 0, 20, 0, 30, 0, 40]];
    let positions = places.chunks(3).flat_map(|at| bits(&[at, &[-9.0]].concat())).collect();
    let outputs = vec![Some(vec![10, 21, 32, 43]), Some(positions)];
    assert_answers(&job, &[Answer { contents: vec![], outputs }], &[]);
}

#[test]
fn a_vertex_shader_has_each_side_effect_once() {
    let source = "
        @group(0) @binding(0) var<storage, read_write> counts: array<u32, 4>;
        struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat) count: u32 }
        @vertex fn main(@builtin(vertex_index) index: u32) -> Out {
            counts[index] += 1u;
            return Out(vec4f(), counts[index]);
        }";
    let mut job = job(Stage::Vertex, source, vec![(WRITABLE, vec![1, 2, 3, 4])]);
    job.outputs = vec![
        port("result.at", Place::Position, Number::F32, 4),
        port("result.count", Place::Location(0), Number::U32, 1),
    ];
    let outputs = vec![Some(vec![0; 16]), Some(vec![2, 3, 4, 5])];
    assert_answers(&job, &[Answer { contents: vec![vec![2, 3, 4, 5]], outputs }], &["chromium"]);
}

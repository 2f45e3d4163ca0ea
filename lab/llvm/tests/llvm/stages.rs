//! Compute, vertex and fragment entry points give the answers that WGSL defines.

use fp64_lab_kernel::{BindingKind, Fault, IMMEDIATE_BINDING, Place, UNWRITTEN};

use crate::entry::{Entry, WRITABLE, floats};

fn neighbours() -> Entry {
    let mut entry = Entry::new(
        "struct Results { total: atomic<i32>, swaps: atomic<u32>, each: array<u32> }
        @group(0) @binding(3) var<storage, read_write> results: Results;
        var<immediate> base: u32;
        var<workgroup> tile: array<u32, 4>;
        var<workgroup> arrivals: atomic<u32>;
        @compute @workgroup_size(2, 2)
        fn run(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u,
               @builtin(global_invocation_id) at: vec3u, @builtin(num_workgroups) groups: vec3u) {
            tile[i] += base * groups.y + 10 * at.y + at.x;
            atomicAdd(&arrivals, 1u);
            workgroupBarrier();
            results.each[4 * group.y + i] = tile[(i + 1) % 4] + 1000 * atomicLoad(&arrivals);
            atomicSub(&results.total, i32(arrayLength(&results.each)));
            if i == 0 { _ = atomicCompareExchangeWeak(&results.swaps, 0u, 7u); }
        }",
    );
    entry.job.cases[0].workgroups = [1, 2, 1];
    entry.bind(3, WRITABLE, vec![0; 10]).bind(IMMEDIATE_BINDING, BindingKind::Immediate, vec![50])
}

#[test]
fn invocations_share_memory_across_a_barrier() {
    let due = [-64_i32 as u32, 7, 4101, 4110, 4111, 4100, 4121, 4130, 4131, 4120];
    assert_eq!(neighbours().run().unwrap().contents, [due.to_vec(), Vec::new()]);
}

#[test]
fn workgroup_memory_that_is_not_zeroed_shows() {
    let answer = neighbours().edited("tile = {};", "").run().unwrap();
    assert_eq!(answer.contents[0][2], 0x4141_4141 + 4101);
}

#[test]
fn a_vertex_gets_its_attributes_and_keeps_its_outputs() {
    let entry = Entry::new(
        "enable f16; enable clip_distances;
        struct Out {
            @location(4) @interpolate(flat) count: i32, @builtin(position) at: vec4f,
            @location(1) tint: vec2h, @builtin(clip_distances) clip: array<f32, 2>,
        }
        @vertex fn run(@location(2) uv: vec2h, @builtin(vertex_index) vertex: u32,
                       @location(0) count: i32, @builtin(instance_index) instance: u32) -> Out {
            let at = vec4f(vec2f(uv), f32(vertex), f32(instance));
            return Out(-count, at, uv.yx * 0.5h, array(at.z, 9.0));
        }",
    );
    let entry = (entry.input(0, vec![1, 2, 3, 4]))
        .input(2, floats([0., 1., 2., 3., 4., 5., 6., 7.]))
        .output(Place::Position, 4)
        .output(Place::Location(1), 2)
        .output(Place::Location(4), 1)
        .output(Place::ClipDistances, 2);
    let due = [
        floats([0., 1., 0., 0., 2., 3., 1., 0., 4., 5., 2., 0., 6., 7., 3., 0.]),
        floats([0.5, 0., 1.5, 1., 2.5, 2., 3.5, 3.]),
        [-1, -2, -3, -4].map(i32::cast_unsigned).to_vec(),
        floats([0., 9., 1., 9., 2., 9., 3., 9.]),
    ];
    assert_eq!(entry.run().unwrap().outputs, due.map(Some));
}

#[test]
fn a_discarded_pixel_serves_derivatives_and_writes_nothing() {
    let entry = Entry::new(
        "enable dual_source_blending;
        struct Out {
            @location(0) @blend_src(0) first: vec2f, @location(0) @blend_src(1) second: vec2f,
            @builtin(frag_depth) depth: f32,
        }
        @group(0) @binding(0) var<storage, read_write> marks: array<u32, 4>;
        @fragment fn run(@builtin(position) at: vec4f, @location(0) v: f32) -> Out {
            let pixel = u32(at.x) + 2 * u32(at.y);
            marks[pixel] += 1;
            if pixel == 1 { discard; }
            marks[pixel] += 10;
            let slope = vec2f(dpdxFine(v * v), dpdyFine(v * v));
            marks[pixel] += 100;
            return Out(slope, vec2f(fwidth(v)), at.z);
        }",
    );
    let entry = (entry.bind(0, WRITABLE, vec![0; 4]).input(0, floats([1., 2., 4., 5.])))
        .output(Place::Location(0), 2)
        .output(Place::SecondBlendSource, 2)
        .output(Place::Depth, 1);
    let (answer, gone) = (entry.run().unwrap(), f32::from_bits(UNWRITTEN));
    let due = [
        floats([3., 15., gone, gone, 9., 15., 9., 21.]),
        floats([4., 4., gone, gone, 4., 4., 4., 4.]),
        floats([0.5, gone, 0.5, 0.5]),
    ];
    assert_eq!(answer.outputs, due.map(Some));
    assert_eq!(answer.contents, [[111, 1, 111, 111]]);
}

#[test]
fn a_derivative_that_some_pixels_miss_is_not_run() {
    let entry = Entry::new(
        "diagnostic(off, derivative_uniformity);
        @fragment fn run(@builtin(position) at: vec4f) -> @location(0) f32 {
            if at.x < 1 { return dpdx(at.x); }
            return 0;
        }",
    );
    let outcome = entry.output(Place::Location(0), 1).run();
    assert!(matches!(&outcome, Err(Fault::Uncovered(why)) if why.contains("quad")), "{outcome:?}");
}

#[test]
fn narrow_and_wide_numbers_keep_their_sizes() {
    let entry = Entry::new(
        "enable f16; enable wgpu_int16;
        struct Data { h: vec3h, tail: f16, s: vec2<u16>, m: mat2x2h, wide: vec2<i64>, f: vec4f }
        @group(0) @binding(0) var<storage, read_write> data: Data;
        @compute @workgroup_size(1) fn run() {
            let turned = data.m * data.h.xy;
            data.f = vec4f(f32(data.h.z + data.tail), vec2f(turned), f32(length(turned)));
            data.s = (data.s * data.s) << vec2u(data.s);
            data.wide = (data.wide * 3) >> vec2u(1);
        }",
    );
    // The halves are 3, 4, 2048 and 1, and the matrix swaps two components.
    let start = [0x4400_4200, 0x3c00_6800, 0x0011_ffff, 0x3c00_0000, 0x0000_3c00, 0, 0, 0];
    let words = [&start[..], &[0, 1, u32::MAX, u32::MAX], &[0; 4]].concat();
    let got = entry.bind(0, WRITABLE, words).run().unwrap().contents.remove(0);
    assert_eq!(got[2], ((17 * 17) << 17) | 0x8000);
    assert_eq!(got[8..12], [0x8000_0000, 1, u32::MAX - 1, u32::MAX]);
    assert_eq!(got[12..], floats([2048., 4., 3., 5.]));
}

#[test]
fn parameters_are_found_whatever_their_spacing() {
    let entry = neighbours().edited("run(\n", "run (").edited("\n, ", ",").edited("\n) {", "){");
    assert_eq!(entry.run(), neighbours().run());
}

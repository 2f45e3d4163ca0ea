//! Whole entry points, as listings written for these tests.

use fp64_lab_evaluator::{Fma, run_entry};
use fp64_lab_fxc::{lower_entry_point, require_model_5, semantics};
use fp64_lab_kernel::{
    Answer, Binding, BindingKind, Case, Dimension, Encoding, EntryJob, Fault, Number, Place, Port,
    Stage, TexelFormat, Texture, TextureClass, UNWRITTEN,
};

const STORAGE: BindingKind = BindingKind::Storage { writable: true };

/// A job of one case, whose resources are numbered from 0.
fn job(stage: Stage, resources: Vec<(BindingKind, Vec<u32>)>) -> EntryJob {
    let (kinds, contents): (Vec<_>, _) = resources.into_iter().unzip();
    let bind = |(binding, kind)| Binding { name: String::new(), binding, kind };
    EntryJob {
        source: String::new(),
        entry_point: String::new(),
        stage,
        workgroup_size: [2, 1, 1],
        bindings: (0..).zip(kinds).map(bind).collect(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        cases: vec![Case { contents, inputs: Vec::new(), workgroups: [2, 1, 1] }],
    }
}

fn port(place: Place, components: usize) -> Port {
    Port { name: String::new(), place, number: Number::F32, components, interpolate: None }
}

fn bits<const N: usize>(floats: [f32; N]) -> Vec<u32> {
    floats.map(f32::to_bits).into()
}

fn run(listing: &str, job: &EntryJob) -> Answer {
    let program = lower_entry_point(&listing.replace(';', "\n"), job).unwrap();
    run_entry(&program, job, semantics(Fma::Fused)).unwrap().remove(0)
}

#[test]
fn threads_share_memory_across_a_barrier_and_count_with_atomics() {
    let listing = "cs_5_1
        dcl_constantbuffer CB0[0:0][1], immediateIndexed, space=8
        dcl_uav_raw U0[0:0], space=0
        dcl_input vThreadIDInGroupFlattened; dcl_input vThreadGroupID.x; dcl_input vThreadID.x
        dcl_tgsm_structured g0, 8, 2
        dcl_thread_group 2, 1, 1
        imad r0.x, vThreadGroupID.x, l(10), vThreadIDInGroupFlattened.x
        store_structured g0.x, vThreadIDInGroupFlattened.x, l(4), r0.x
        sync_g_t; atomic_iadd g0, l(1, 4, 0, 0), l(100)
        sync_g_t
        xor r0.x, vThreadIDInGroupFlattened.x, l(1)
        ld_structured r0.y, r0.x, l(0), g0.yyyy
        ishl r0.x, vThreadID.x, l(2); store_raw U0[0].x, r0.x, r0.y
        atomic_iadd U0[0], l(16), CB0[0][0].x
        imm_atomic_cmp_exch r0.x, U0[0], l(20), l(7), l(9)
        ret";
    let answer = run(listing, &job(Stage::Compute, vec![(STORAGE, vec![0, 0, 0, 0, 0, 7])]));
    assert_eq!(answer.contents[0], [201, 0, 211, 10, 8, 9]);
}

#[test]
fn textures_are_loaded_sampled_gathered_and_measured() {
    let format = TexelFormat { channels: 4, bits: 32, encoding: Encoding::Float, is_bgra: false };
    let (dimension, class) = (Dimension::D2, TextureClass::Sampled);
    let texture = Texture { dimension, class, format, size: [2, 2, 1], levels: 2, samples: 1 };
    let texels = (0..20u8).map(|channel| f32::from(channel).to_bits()).collect();
    let resources = vec![
        (STORAGE, vec![0; 10]),
        (BindingKind::Texture(texture), texels),
        (BindingKind::Sampler { comparison: false }, Vec::new()),
    ];
    let listing = "cs_5_1
        dcl_sampler S0[0:2047], mode_default, space=0
        dcl_resource_texture2d (float,float,float,float) T0[1:1], space=0
        dcl_resource_structured T1[0:0], 4, space=8
        dcl_uav_raw U0[0:0], space=0
        dcl_input vThreadID.x
        dcl_thread_group 2, 1, 1
        retc_nz vThreadID.x
        ld_structured r2.x, l(2), l(0), T1[0].xxxx
        ld r0.x, l(0, 1, 0, 0), T0[1].zzzz
        ld r0.y, l(0, 0, 0, 1), T0[1].xyzw
        sample_l_aoffimmi(-1,0,0) r0.z, l(0x3e800000, 0x3e800000, 0, 0), T0[1].xyxw, S0[r2.x + 0], l(0)
        resinfo r0.w, l(0), T0[1].xyzw
        store_raw U0[0].xyzw, l(0), r0.xyzw
        gather4 r0.xyzw, l(0x3f000000, 0x3f000000, 0, 0), T0[1].xyzw, S0[r2.x + 0].y
        store_raw U0[0].xyzw, l(16), r0.xyzw
        resinfo [precise(xy)]_uint r0.xy, l(1), T0[1].xzxx
        store_raw U0[0].xy, l(32), r0.xyxx
        ret";
    let right = [bits([10.0, 17.0, 4.0, 2.0, 9.0, 13.0, 5.0, 1.0]), vec![1, 0]].concat();
    assert_eq!(run(listing, &job(Stage::Compute, resources)).contents[0], right);
}

#[test]
fn a_pixel_finds_packed_varyings_by_semantic_and_helps_after_a_discard() {
    let listing = "// Input signature:
        // --------------------
        // LOC          5   x        0     NONE   float   x
        // LOC          2    y       0     NONE   float    y
        // SV_Position  0   xyzw     1      POS   float   xy
        //
        // Output signature:
        // --------------------
        // SV_Target    1   xy       1   TARGET   float   xy
        //
        ps_5_1
        add r0.x, v1.x, v1.y; eq r0.x, r0.x, l(0x3f800000); discard_nz r0.x
        deriv_rtx_fine o1.x, v0.x; mov o1.y, v0.y
        ret";
    let mut job = job(Stage::Fragment, Vec::new());
    job.inputs = vec![port(Place::Location(2), 1), port(Place::Location(5), 1)];
    job.outputs = vec![port(Place::Location(1), 2)];
    job.cases[0].inputs = vec![bits([1.0, 2.0, 3.0, 4.0]), bits([0.0, 8.0, 1.0, 9.0])];
    let right = [vec![UNWRITTEN; 2], bits([8.0, 2.0, 8.0, 3.0, 8.0, 4.0])].concat();
    assert_eq!(run(listing, &job).outputs, [Some(right)]);
}

#[test]
fn a_vertex_writes_its_outputs_at_every_return() {
    let listing = "// Input signature:
        // --------------------
        // SV_VertexID  0   x        0   VERTID    uint   x
        //
        // Output signature:
        // --------------------
        // LOC          3     z      0     NONE   float     z
        //
        vs_5_1
        utof o0.z, v0.x; and r0.x, v0.x, l(1); retc_nz r0.x; mov o0.z, l(0x41000000)
        ret";
    let mut job = job(Stage::Vertex, Vec::new());
    job.outputs = vec![port(Place::Location(3), 1)];
    assert_eq!(run(listing, &job).outputs, [Some(bits([8.0, 1.0, 8.0, 3.0]))]);
}

#[test]
fn what_the_lab_or_the_shader_model_lacks_is_not_a_failure() {
    let listing = "cs_5_1\ndcl_uav_raw U0[3:3], space=0\ndcl_thread_group 2, 1, 1\nret";
    let error = lower_entry_point(listing, &job(Stage::Compute, Vec::new())).err().unwrap();
    assert!(matches!(error.into(), Fault::Uncovered(why) if why.contains("U0[3:3]")));
    for hlsl in ["half3x2 m;", "b.Load<uint64_t>(0)", "WaveActiveSum(x)"] {
        assert!(matches!(require_model_5(hlsl), Err(Fault::Unsupported(_))), "{hlsl}");
    }
    assert_eq!(require_model_5("float half_ = halfway + f16tof32(half2_);"), Ok(()));
}

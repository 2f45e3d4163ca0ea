//! Listings written for these tests, which need no FXC.

use fp64_lab_evaluator::{Fma, run};
use fp64_lab_fxc::{ListingError, lower, semantics};
use fp64_lab_kernel::{Job, Kernel, Resource, ResourceKind};

/// A shader that starts with a lane's input in `r0`, and stores `r1`, which starts at 0, unless it returns first.
fn listing(body: &str) -> String {
    format!(
        "// A comment
        cs_5_1
        dcl_globalFlags refactoringAllowed
        dcl_immediateConstantBuffer {{ {{ 0x00000001, 2, 3, 4}},
                                      {{ 5, 6, 7, 8}} }}
        dcl_constantbuffer CB0[4:4][2], dynamicIndexed, space=0
        dcl_resource_raw T0[0:0], space=0
        dcl_resource_texture2d (uint,uint,uint,uint) T1[6:6], space=0
        dcl_uav_raw U0[1:1], space=0
        dcl_input vThreadID.x
        dcl_temps 10
        dcl_indexableTemp x0[3], 4
        dcl_thread_group 64, 1, 1
        mov r1.xyzw, l(0, 0, 0, 0)
        ishl r9.x, vThreadID.x, l(4)
        ld_raw r0.xyzw, r9.x, T0[0].xyzw
        {}
        store_raw U0[1].xyzw, r9.x, r1.xyzw
        ret",
        body.replace(';', "\n")
    )
}

fn run_with(mad: Fma, body: &str, lanes: &[[u32; 4]]) -> Vec<[u32; 4]> {
    let resource = |binding, kind, words| Resource { name: String::new(), binding, kind, words };
    let resources = vec![
        resource(4, ResourceKind::Uniform, (40..48).collect()),
        resource(6, ResourceKind::UintTexel, (60..64).collect()),
    ];
    let job = Job::new(Kernel { resources, ..Kernel::over("") }, lanes);
    let output = run(&lower(&listing(body)).unwrap(), &job, semantics(mad)).unwrap();
    output.as_chunks().0[..lanes.len()].to_vec()
}

#[track_caller]
fn check(body: &str, input: [u32; 4], right: [u32; 4]) {
    assert_eq!(run_with(Fma::Fused, body, &[input]), [right], "{body}");
}

#[track_caller]
fn check_floats(body: &str, input: [f32; 4], right: [f32; 4]) {
    check(body, input.map(f32::to_bits), right.map(f32::to_bits));
}

#[test]
fn masks_pick_positions_of_a_swizzle_and_sources_are_read_first() {
    check("mov r1.yw, r0.wzyx", [1, 2, 3, 4], [0, 3, 0, 1]);
    check("mov r0.xyzw, r0.yzwx; mov r1.xyzw, r0.xyzw", [1, 2, 3, 4], [2, 3, 4, 1]);
    check("iadd r1.xz, -r0.y, l(10, 20, -1, 0x28)", [1, 2, 3, 4], [8, 0, !2, 0]);
    check("swapc r1.xz, r1.yw, r0.xxyy, r0.z, r0.w", [0, 1, 3, 4], [3, 4, 4, 3]);
}

#[test]
fn a_register_that_was_never_written_is_not_zero() {
    check("ine r1.x, r5.x, l(0); ine r1.y, x0[1].y, l(0)", [0; 4], [!0, !0, 0, 0]);
}

#[test]
fn modifiers_and_saturation() {
    let body = "add [precise(x)] r1.x, -|r0.x|, -r0.y; mov_sat r1.yzw, r0.xxyz";
    check_floats(body, [-2.0, 8.0, f32::NAN, 0.0], [-10.0, 0.0, 1.0, 0.0]);
}

#[test]
fn mad_and_dot_products_fuse_or_do_not() {
    let (above, below) = (1.0 + f32::EPSILON, 1.0 - f32::EPSILON);
    let lanes = [[-1.0, above, 1.0, below].map(f32::to_bits)];
    let body = "mad r1.x, r0.y, r0.w, r0.x; dp2 r1.y, r0.xyxx, r0.zwzz";
    let error = (-f32::EPSILON * f32::EPSILON).to_bits();
    assert_eq!(run_with(Fma::Fused, body, &lanes), [[error, error, 0, 0]]);
    assert_eq!(run_with(Fma::Unfused, body, &lanes), [[0; 4]]);
}

#[test]
fn arithmetic_flushes_subnormals_and_moves_keep_them() {
    let body =
        "add r1.x, r0.x, r0.x; mov r1.y, r0.x; movc r1.z, r0.x, r0.x, l(0); eq r1.w, r0.x, l(0)";
    check(body, [50, 0, 0, 0], [0, 50, 50, !0]);
}

#[test]
fn float_functions() {
    let rounding =
        "round_ne r1.x, r0.x; round_ni r1.y, r0.y; round_pi r1.z, r0.z; round_z r1.w, r0.w";
    check_floats(rounding, [2.5, -0.5, 1.25, -1.75], [2.0, -1.0, 2.0, -1.0]);
    let roots = "sqrt r1.x, r0.x; rsq r1.y, r0.x; rcp r1.z, r0.x; div r1.w, r0.y, r0.x";
    check_floats(roots, [16.0, 2.0, 0.0, 0.0], [4.0, 0.25, 0.0625, 0.125]);
    let others = "exp r1.x, r0.x; log r1.y, r0.x; sincos r1.z, r1.w, r0.y";
    check_floats(others, [4.0, 0.0, 0.0, 0.0], [16.0, 2.0, 0.0, 1.0]);
    let around_nan =
        "min r1.x, r0.x, r0.y; max r1.y, r0.y, r0.x; frc r1.z, r0.y; max r1.w, r0.y, r0.z";
    check_floats(around_nan, [f32::NAN, -0.25, 3.0, 0.0], [-0.25, -0.25, 0.75, 3.0]);
    let unordered =
        "eq r1.x, r0.x, r0.x; ne r1.y, r0.x, r0.x; lt r1.z, r0.x, l(0); ge r1.w, r0.x, l(0)";
    check(unordered, [f32::NAN.to_bits(); 4], [0, !0, 0, 0]);
}

#[test]
fn conversions_saturate_and_halves_round_towards_zero() {
    let floats = [-1.5, 1e20, 1.0 + 0.0009, 1e6].map(f32::to_bits);
    check("ftoi r1.xy, r0.xyxx; ftou r1.zw, r0.xxxy", floats, [!0, !0 >> 1, 0, !0]);
    check("f32tof16 r1.xyzw, r0.xyzw", floats, [0xbe00, 0x7bff, 0x3c00, 0x7bff]);
    let right = [-1.0, 4294967296.0, -1.5, 0.0].map(f32::to_bits);
    check("itof r1.x, r0.x; utof r1.y, r0.x; f16tof32 r1.z, r0.y", [!0, 0x1_be00, 0, 0], right);
}

#[test]
fn integers() {
    check(
        "ishl r1.x, r0.x, r0.y; ushr r1.y, r0.z, r0.y; ishr r1.z, r0.z, r0.y",
        [3, 33, !1, 0],
        [6, !0 >> 1, !0, 0],
    );
    check(
        "imul r1.x, r1.y, r0.x, r0.y; umul r1.z, null, r0.x, r0.y",
        [!0, 3, 0, 0],
        [!0, !2, 2, 0],
    );
    check("udiv r1.xy, r1.zw, r0.x, r0.yzyz", [7, 2, 0, 0], [3, !0, 1, !0]);
    check(
        "uaddc r1.x, r1.y, r0.x, r0.y; usubb r1.z, r1.w, r0.y, r0.x",
        [!0, 2, 0, 0],
        [1, 1, 3, 1],
    );
    check(
        "ilt r1.x, r0.x, r0.y; ult r1.y, r0.x, r0.y; imin r1.z, r0.x, r0.y; umin r1.w, r0.x, r0.y",
        [!0, 2, 0, 0],
        [!0, 0, !0, 2],
    );
}

#[test]
fn bits_and_fields() {
    check(
        "firstbit_hi r1.xy, r0.xyxx; firstbit_shi r1.zw, r0.zzzw",
        [0xff_ffff, 0, !4, !0],
        [8, !0, 29, !0],
    );
    check(
        "firstbit_lo r1.xy, r0.xyxx; countbits r1.z, r0.x; bfrev r1.w, r0.x",
        [12, 0, 0, 0],
        [2, !0, 2, 3 << 28],
    );
    let (word, fields) = ([0x9876_54f2, 0, 0, 0], "l(4, 32, 8, 36), l(4, 0, 28, 40)");
    check(&format!("ubfe r1.xyzw, {fields}, r0.x"), word, [15, 0, 9, 4]);
    check(&format!("ibfe r1.xyzw, {fields}, r0.x"), word, [!0, 0, !6, 4]);
    let right = [0x9876_5412, 0x9876_54f2, 0x1876_54f2, 0x9876_51f2];
    check(&format!("bfi r1.xyzw, {fields}, l(0xf1), r0.x"), word, right);
}

#[test]
fn doubles_take_two_components() {
    let body = "ftod r2.xyzw, r0.xyxx; dadd r3.zw, r2.xyxy, r2.zwzw; dadd r3.xy, r3.zwzw, -r2.xyxy
        dmul r3.xy, r3.xyxy, d(0x00000000, 0x40080000, 0x00000000, 0x00000000)
        dlt r4.yz, r3.xyzw, r2.xyxy; dmovc r3.xyzw, r4.yzyy, r3.xyzw, -r3.xyzw; dtof r1.yw, r3.xyzw";
    check_floats(body, [1e9, 0.5, 0.0, 0.0], [0.0, 1.5, 0.0, -1e9]);
}

#[test]
fn arrays_constants_and_resources() {
    let body = "mov x0[r0.x + 1].yz, r0.yyzz; mov r1.x, x0[2].z; mov r1.y, icb[r0.x + 0].z
        mov r1.z, CB0[4][r0.x + 0].y; ld r1.w, l(0, 0, 0, 0), T1[6].xxxz";
    check(body, [1, 22, 33, 0], [33, 7, 45, 62]);
    let sizes = "bufinfo r1.x, T0[0].xyzw; resinfo_uint r1.yzw, l(0), T1[6].xxzw";
    check(sizes, [0; 4], [64 * 16, 1, 0, 1]);
    check("ld_raw r1.xy, l(4), T0[0].zxxx", [1, 2, 3, 4], [4, 2, 0, 0]);
}

#[test]
fn each_lane_takes_its_own_path() {
    let body = "loop
          uge r2.x, r1.x, r0.x; breakc_nz r2.x
          iadd r1.x, r1.x, l(1); and r2.x, r1.x, l(1); continuec_z r2.x
          switch r1.x
            case l(1); iadd r1.y, r1.y, l(1); break
            case l(3); case l(9)
              if_z r0.y; iadd r1.y, r1.y, l(10); else; break; endif
              iadd r1.y, r1.y, l(100); break
            default; iadd r1.z, r1.z, l(1); break
          endswitch
          iadd r1.w, r1.w, l(1)
        endloop
        store_raw U0[1].xyzw, r9.x, r1.xyzw; retc_z r0.z; mov r1.w, l(77)";
    let lanes = [[0, 0, 0, 0], [4, 0, 0, 0], [4, 1, 0, 0], [9, 0, 0, 0], [2, 0, 1, 0]];
    let right = [[0, 0, 0, 0], [4, 111, 0, 2], [4, 1, 0, 2], [9, 221, 2, 5], [2, 1, 0, 77]];
    assert_eq!(run_with(Fma::Fused, body, &lanes), right);
}

#[test]
fn what_is_not_covered_is_named() {
    let statements = [
        "imm_atomic_alloc r1.x, U0[1]",
        "dcl_resource_texture2d (uint,uint,uint,uint) T2[7:9], space=0",
        "msad r1.x, r0.x, r0.y, r0.z",
        "mov r1.x, vThreadGroupID.x",
        "mul r1.x, r0.x, l(0.000001)",
        "add r1.x, r0.x",
        "ld r1.x, r0.xyzw, T0[0].xyzw",
        "break",
        "endif",
    ];
    for statement in statements {
        assert_eq!(
            lower(&listing(statement)).err(),
            Some(ListingError::Uncovered(statement.into()))
        );
    }
    assert!(lower(&listing("loop")).is_err() && lower("").is_err());
}

//! Disassemblies written for these tests, which need no DXC.

#![cfg(test)]

use fp64_lab_dxc::lower;
use fp64_lab_evaluator::{Semantics, run};
use fp64_lab_kernel::{Fault, Job, Kernel};

const LOOPS: &str = include_str!("loops.ll");

fn run_lanes(disassembly: &str, lanes: &[[u32; 2]]) -> Vec<[u32; 4]> {
    let job = Job::new(Kernel::over(""), lanes);
    let output = run(&lower(disassembly).unwrap(), &job, Semantics::default()).unwrap();
    output.as_chunks().0[..lanes.len()].to_vec()
}

/// The `%bits` that some instructions make of the input word `%m`.
fn bits(instructions: &str, m: u32) -> u32 {
    run_lanes(&LOOPS.replace("%bits = bitcast float %weight to i32", instructions), &[[0, m]])[0][3]
}

#[test]
fn each_lane_leaves_nested_loops_with_its_own_values() {
    let [half, tenth] = [0.5_f32, 0.1].map(f32::to_bits);
    let lanes = run_lanes(LOOPS, &[[0, 9], [5, 9], [9, 4], [9, 2]]);
    // The second word is `undef` unless a lane leaves early. The third is swapped on every turn.
    let undefined = lanes[0][1];
    assert_ne!(undefined, 0);
    let right =
        [[0, undefined, 10, half], [4, undefined, 20, tenth], [4, 3, 10, half], [2, 1, 20, tenth]];
    assert_eq!(lanes, right);
}

#[test]
fn bits_are_counted_from_the_top() {
    let first = |name, m| {
        let call = format!("%bits = call i32 @dx.op.unaryBits.i32(i32 33, i32 %m) ; {name}(value)");
        bits(&call, m)
    };
    assert_eq!([1, 1 << 31, 0].map(|n| first("FirstbitHi", n)), [31, 0, u32::MAX]);
    assert_eq!([!2, 4, u32::MAX].map(|n| first("FirstbitSHi", n)), [30, 29, u32::MAX]);
}

#[test]
fn literals_keep_every_bit() {
    assert_eq!(bits("%bits = bitcast float 0xFFF8000020000000 to i32", 0), 0xffc0_0001);
    assert_eq!(bits("%bits = bitcast float 0x36A0000000000000 to i32", 0), 1);
    assert_eq!(bits("%bits = sext i1 true to i32", 0), u32::MAX);
    assert_eq!(bits("%wide = lshr i64 -8589934592, 32\n%bits = trunc i64 %wide to i32", 0), !1);
}

#[test]
fn what_is_not_covered_is_quoted_and_not_blamed_on_dxc() {
    let refusal = |disassembly: String| match lower(&disassembly).map(drop).map_err(Fault::from) {
        Err(Fault::Uncovered(message)) => message,
        other => panic!("{other:?}"),
    };
    let wave = "%parity = call i32 @dx.op.waveGetLaneIndex(i32 111)  ; WaveGetLaneIndex()";
    assert!(refusal(LOOPS.replace("%parity = and i32 %i, 1", wave)).contains(wave));
    let second_way_in =
        LOOPS.replacen("br label %outer", "br i1 true, label %outer, label %odd", 1);
    assert!(refusal(second_way_in).contains("a loop with two ways in"));
    assert!(refusal(String::new()).contains("an unfinished shader"));
}

//! Workgroups, barriers, atomics and small types.

use fp64_lab_evaluator::{Allowed, Error, Expected};
use fp64_lab_kernel::BindingKind;
use fp64_lab_translate::Dialect;

use crate::harness::{ROUTES, Trial, floats, written};

fn reversal() -> Trial {
    let body = "tile[i % 4] += data[i]; workgroupBarrier(); data[i] = tile[3 - i % 4];";
    Trial::compute("var<workgroup> tile: array<u32, 4>;", body, &[1, 2, 3, 4, 5, 6, 7, 8])
        .workgroups(2)
}

#[test]
fn each_workgroup_has_its_own_zeroed_memory() {
    reversal().gives(&ROUTES, &[4, 3, 2, 1, 8, 7, 6, 5]);
}

#[test]
fn a_dropped_barrier_is_an_error() {
    let outcome = reversal().run_edited(Dialect::Glsl, |text| text.replace(" barrier();", ""));
    assert_eq!(outcome, Err(Error::Race("`tile`".to_owned())));
}

#[test]
fn a_dropped_initialisation_shows() {
    let trial = Trial::compute("", "var sum: u32; sum += data[i]; data[i] = sum;", &[0; 4]);
    let answer = trial.run_edited(Dialect::Glsl, |text| text.replace("sum = 0u;", "sum;"));
    assert!(!written(answer.unwrap()).contains(&0));
}

#[test]
fn lanes_leave_nested_loops_at_different_times() {
    let declarations = "fn search(n: u32) -> u32 {
        var squares: array<u32, 40>;
        for (var a = 0u; a < 40; a++) {
            if a % 2 == 1 { continue; }
            for (var b = 0u; b < a; b++) { squares[a] += a; }
            if squares[a] > n { return a; }
        }
        return 99;
    }";
    Trial::compute(declarations, "data[i] = search(data[i]);", &[0, 16, 100, 5000])
        .gives(&ROUTES, &[2, 6, 12, 99]);
}

#[test]
fn an_array_knows_its_length() {
    Trial::compute("", "data[i] = arrayLength(&data);", &[0; 5]).gives(&ROUTES, &[5, 5, 5, 5, 0]);
}

#[test]
fn a_uniform_matrix_with_two_rows_has_its_columns_packed() {
    let matrix = "@group(0) @binding(1) var<uniform> m: mat3x2f;";
    Trial::compute(matrix, "data[i] = u32((vec2f(f32(i), 10) * m).z);", &[0; 4])
        .bind(BindingKind::Uniform, &floats([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]))
        .gives(&[Dialect::Spirv, Dialect::Hlsl], &[60, 65, 70, 75]);
}

fn with_counter(body: &str) -> Trial {
    let counter = "@group(0) @binding(1) var<storage, read_write> counter: atomic<u32>;";
    Trial::compute(counter, body, &[1, 2, 3, 4])
        .bind(BindingKind::Storage { writable: true }, &[10])
}

#[test]
fn atomics_that_commute_leave_one_value() {
    with_counter("atomicAdd(&counter, data[i]); atomicSub(&counter, 1);")
        .gives(&ROUTES, &[1, 2, 3, 4, 16]);
    let body =
        "atomicMax(&counter, data[i] * 5); storageBarrier(); data[i] = atomicLoad(&counter);";
    with_counter(body).gives(&ROUTES, &[20; 5]);
}

#[test]
fn the_order_of_atomics_is_open() {
    let [anything, fourteen] = [Allowed::Anything, Allowed::Bits(14)].map(Expected::Word);
    let counted = written(with_counter("data[i] = atomicAdd(&counter, 1);").expect().unwrap());
    assert_eq!(counted, [anything, anything, anything, anything, fourteen]);
    let stored = written(with_counter("atomicStore(&counter, data[i]);").expect().unwrap());
    assert_eq!(stored[4], anything);
}

#[test]
fn neighbouring_halves_are_written_apart() {
    let halves = "enable f16; @group(0) @binding(1) var<storage, read_write> halves: array<f16>;";
    Trial::compute(halves, "halves[i] = halves[i] * 2 + f16(data[i]);", &[0, 1, 2, 3])
        .bind(BindingKind::Storage { writable: true }, &[0x3c00_3c00, 0xbc00_3800])
        .gives(&[Dialect::Spirv], &[0, 1, 2, 3, 0x4200_4000, 0x3c00_4200]);
}

#[test]
fn wide_integers_keep_their_high_words() {
    let wide = "@group(0) @binding(1) var<storage, read_write> wide: u64;";
    Trial::compute(wide, "if i == 0 { wide = wide * u64(data[0]); }", &[6])
        .bind(BindingKind::Storage { writable: true }, &[0x8000_0001, 1])
        .gives(&[Dialect::Spirv], &[6, 6, 9]);
}

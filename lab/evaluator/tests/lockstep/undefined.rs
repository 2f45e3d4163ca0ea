//! What the reference makes of inputs that the language leaves open.

use fp64_lab_evaluator::{Program, Undefined, expect_lanes};
use fp64_lab_kernel::{Job, Kernel, Language, Stage};
use fp64_lab_translate::Shader;

use crate::harness::{Trial, written};

/// A condition that rounding decides, where `data` holds ones.
const CLOSE_CALL: &str = "sin(f32(data[i])) > 0.84147098";

fn why(body: &str, workgroups: u32) -> Option<Undefined> {
    Trial::compute("", body, &[1; 8]).workgroups(workgroups).expect().err()
}

#[test]
fn each_reason_is_found() {
    assert_eq!(why("data[i + 5] = 0;", 1), Some(Undefined::OutOfBounds));
    assert_eq!(why("data[i] = vec3(1u)[i];", 1), Some(Undefined::OutOfBounds));
    assert_eq!(why("data[i] = data[i + 1];", 1), Some(Undefined::Race));
    assert_eq!(
        why("if i < 2 { workgroupBarrier(); } data[i] = 0;", 1),
        Some(Undefined::Divergence)
    );
    assert_eq!(why("while data[i] == 1 {}", 1), Some(Undefined::Endless));
    assert_eq!(why(&format!("while {CLOSE_CALL} {{}}"), 1), Some(Undefined::Indeterminate));
}

#[test]
fn a_barrier_orders_only_its_own_memory_and_workgroup() {
    let shift = |barrier| format!("let next = data[i ^ 1]; {barrier}(); data[i] = next;");
    assert_eq!(why(&shift("storageBarrier"), 2), None);
    assert_eq!(why(&shift("workgroupBarrier"), 2), Some(Undefined::Race));
    let across = "let next = data[i ^ 4]; storageBarrier(); data[i] = next;";
    assert_eq!((why(across, 1), why(across, 2)), (None, Some(Undefined::Race)));
}

#[test]
fn a_branch_that_may_go_either_way_allows_both_results() {
    let body = format!("if {CLOSE_CALL} {{ for (var n = 0; n < 3; n++) {{ data[i] = 7; }} }}");
    let expected = written(Trial::compute("", &body, &[1; 4]).expect().unwrap());
    assert!(expected.iter().all(|word| word.admits(1) && word.admits(7)));
}

#[test]
fn each_lane_is_undefined_by_itself() {
    let mut kernel = Kernel { input_words: 1, output_words: 1, ..Kernel::over("") };
    kernel.body = format!("{} = array(5u, 6u)[{}];", kernel.output(0), kernel.input(0));
    let shader = Shader::parse(&kernel.wgsl(Stage::Compute)).unwrap();
    let spirv = shader.spirv_for_reference(&kernel.entry_point(Stage::Compute)).unwrap();
    let job = Job::new(kernel, [[1], [2], [0]]);
    let lanes = expect_lanes(&Program::lower_entry_point(&spirv).unwrap(), &job, Language::Wgsl);
    let lanes = lanes.unwrap();
    assert!(lanes[0].as_ref().unwrap()[0].admits(6) && lanes[2].as_ref().unwrap()[0].admits(5));
    assert_eq!(lanes[1], Err(Undefined::OutOfBounds));
}

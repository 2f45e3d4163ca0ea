//! Counting the instructions of LLVM's assembly language.

use fp64_lab_llvm::count_instructions;

#[test]
fn only_statements_in_bodies_count_and_a_switch_counts_once() {
    let module = "\
%Pair = type {
  float
}

define float @main(i32 %0) {
  switch i32 %0, label %2 [
    i32 1, label %3
    i32 2, label %3
  ]

2:
  ; a comment
  br label %3

3:
  ret float 0.0
}

declare float @sin(float)
";
    assert_eq!(count_instructions(module), Ok(3));
    assert!(count_instructions("declare float @sin(float)\n").is_err());
}

//! The sets of values that WGSL and GLSL allow.

#![cfg(test)]

mod orders;
mod scalars;

use fp64_lab_evaluator::{Allowances, Domain};
use fp64_lab_kernel::Language;

type Set = <Allowances as Domain>::Scalar;

fn wgsl() -> Allowances {
    Allowances::new(Language::Wgsl)
}

//! Tests for a NaN or an infinity, which fast-math deletes. The test itself shows that the author
//! expects such a value.
//!
//! GLSL's `isnan` counts only where it tests an input, for data that is marked as missing. Most
//! browsers keep it, so a precaution around a computed value is not worth a failure.

use std::rc::Rc;

use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Unary, Value};

use super::scene::Scene;
use super::{Harmed, Sample, Stage, bits};
use crate::graph::{constant, input_of};
use crate::outcome::Harm;
use crate::proof::nan_tests;

/// Samples, and inputs in each, that are tried for one test.
const TRIES: usize = 8;

/// What fast-math makes of a float's comparison with itself.
pub fn self_comparison(op: &Op) -> Option<bool> {
    match *op {
        Op::Binary(Binary::FEqual | Binary::FLessEqual, a, b) if a == b => Some(true),
        Op::Binary(Binary::FLessOrGreater, a, b) if a == b => Some(false),
        _ => None,
    }
}

pub(super) fn find<'p>(stage: &Stage<'p>) -> Vec<Harmed<'p>> {
    let (program, combined) = (stage.program, nan_tests(stage.program));
    // WGSL has no `isnan`, so any there is one of naga's own checks.
    let is_glsl = stage.language == fp64_lab_kernel::Language::Glsl;
    let is_test = |&(value, op): &(Value, &Op)| {
        (combined[value.index()] && !op.operands().any(|x| combined[x.index()]))
            || self_comparison(op).is_some()
            || is_decided(program, op)
            || (is_glsl
                && matches!(*op, Op::Unary(Unary::IsNan, x) if input_of(program, x).is_some()))
    };
    let usual = |(test, _): (Value, &Op)| {
        let values =
            stage.reaching(Scene::Unit, test).find_map(|x| stage.states(x, test).next())?;
        Some((test, values[test.index()]))
    };
    let tests: Rc<[(Value, u64)]> = stage.operations().filter(is_test).filter_map(usual).collect();
    let each = tests.iter().take_while(|_| stage.goes_on());
    each.filter_map(|&(test, usual)| deleted(stage, test, usual, &tests)).collect()
}

/// Whether it compares with an infinity, a magnitude with the greatest float, or
/// `x - x` or `x * 0` with a constant.
fn is_decided(program: &Program, op: &Op) -> bool {
    let &Op::Binary(test, a, b) = op else {
        return false;
    };
    let is_zero = |value: Value| match program[value].op {
        Op::Binary(Binary::FSub, x, y) => x == y,
        Op::Binary(Binary::FMul, x, y) => [x, y].iter().any(|&x| constant(program, x) == Some(0.0)),
        _ => false,
    };
    let is_equality = matches!(test, Binary::FEqual | Binary::FLessOrGreater);
    let is_magnitude = |value: Value| matches!(program[value].op, Op::Unary(Unary::FAbs, _));
    let decides = |(a, b)| {
        let is_limit = |x: f64| x.is_infinite() || (x >= f32::MAX.into() && is_magnitude(b));
        constant(program, a).is_some_and(|x| is_limit(x) || (is_equality && is_zero(b)))
    };
    test.is_comparison() && [(a, b), (b, a)].into_iter().any(decides)
}

/// `all` has each test with its `usual` result. A compiler deletes them together, so one cannot
/// stand in for another.
fn deleted<'p>(
    stage: &Stage<'p>,
    test: Value,
    usual: u64,
    all: &Rc<[(Value, u64)]>,
) -> Option<Harmed<'p>> {
    let is_float = |&reader: &Value| stage.inputs.ty(reader) == Type::F32;
    let mut inputs = Vec::from_iter(stage.inputs_behind(test).into_iter().filter(is_float));
    inputs.truncate(TRIES);
    let harmed = |sample: Sample| Harmed {
        at: test,
        harm: Harm::NanTest,
        message: "fast-math assumes that no float is NaN or infinite, and may delete this test"
            .into(),
        change: format!("the test -> {}", usual != 0),
        operations: Vec::new(),
        sample,
        meant: None,
        wrong: {
            let all = Rc::clone(all);
            Box::new(move |value, _| all.iter().find(|test| test.0 == value).map(|test| test.1))
        },
    };
    let fires = |sample: &Sample| stage.states(sample, test).any(|x| x[test.index()] != usual);
    let real = stage.samples(Scene::Real).iter().filter(|x| fires(x)).take(TRIES).cloned();
    let missing = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(bits);
    let mut pins: Vec<Vec<(Value, u64)>> =
        missing.iter().flat_map(|&x| inputs.iter().map(move |&input| vec![(input, x)])).collect();
    // Inputs that have ranges are finite, but zeros may still make a NaN.
    pins.push(inputs.iter().map(|&input| (input, 0)).collect());
    let made = stage.reaching(Scene::Unit, test).take(TRIES);
    let made = made.flat_map(|sample| pins.iter().filter_map(|pins| stage.pinned(sample, pins)));
    real.chain(made.filter(|sample| fires(sample)))
        .map(harmed)
        .find(|harmed| stage.effect(harmed, 0.0) > 0.0)
}

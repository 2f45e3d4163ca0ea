//! Tests for a NaN or an infinity, which fast-math deletes. The test itself shows that the author
//! expects such a value.
//!
//! GLSL's `isnan` counts only where it tests an input, for data that is marked as missing. Most
//! browsers keep it, so a precaution around a computed value is not worth a failure.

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
    let is_test = |&(value, op): &(Value, &Op)| {
        (combined[value.index()] && !op.operands().any(|x| combined[x.index()]))
            || self_comparison(op).is_some()
            || is_decided(program, op)
            || matches!(*op, Op::Unary(Unary::IsNan, x) if input_of(program, x).is_some())
    };
    let tests = stage.operations().filter(is_test).take_while(|_| stage.goes_on());
    tests.filter_map(|(test, _)| deleted(stage, test)).collect()
}

/// Whether it compares with an infinity, or compares `x - x` or `x * 0` with a constant.
fn is_decided(program: &Program, op: &Op) -> bool {
    let &Op::Binary(test, a, b) = op else { return false };
    let is_zero = |value: Value| match program[value].op {
        Op::Binary(Binary::FSub, x, y) => x == y,
        Op::Binary(Binary::FMul, x, y) => [x, y].iter().any(|&x| constant(program, x) == Some(0.0)),
        _ => false,
    };
    let is_equality = matches!(test, Binary::FEqual | Binary::FLessOrGreater);
    let decides = |(a, b)| {
        constant(program, a).is_some_and(|x| x.is_infinite() || (is_equality && is_zero(b)))
    };
    test.is_comparison() && [(a, b), (b, a)].into_iter().any(decides)
}

fn deleted<'p>(stage: &Stage<'p>, test: Value) -> Option<Harmed<'p>> {
    let is_float = |&reader: &Value| stage.inputs.ty(reader) == Type::F32;
    let mut inputs = Vec::from_iter(stage.inputs_behind(test).into_iter().filter(is_float));
    inputs.truncate(TRIES);
    let usual = stage.reaching(Scene::Unit, test).find_map(|x| stage.states(x, test).next())?;
    let usual = usual[test.index()];
    let harmed = |sample: Sample| Harmed {
        at: test,
        harm: Harm::NanTest,
        message: "fast-math assumes that no float is NaN or infinite, and may delete this test"
            .into(),
        change: format!("the test -> {}", usual != 0),
        operations: Vec::new(),
        sample,
        meant: None,
        wrong: Box::new(move |value, _| (value == test).then_some(usual)),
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
    real.chain(made).map(harmed).find(|harmed| stage.effect(harmed, 0.0) > 0.0)
}

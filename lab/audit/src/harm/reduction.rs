//! A constant that is written in parts, so that a large multiple of it can be taken away exactly.
//!
//! This is Cody and Waite's reduction of an angle. A compiler adds the parts up again.

use fp64_lab_evaluator::ir::{Binary, Op, Program, Value};

use super::eye::sum;
use super::scene::Scene;
use super::{Harmed, Stage, bits, float, only};
use crate::graph::constant;
use crate::outcome::Harm;

/// The first part is at least this many times the second.
const RATIO: f64 = 256.0;
/// What is reduced, unless a range says otherwise. Nobody splits a constant for less.
const LARGE: [f32; 2] = [54_321.1, 98_765.4];
const VISIBLE: f64 = 1.0 / 16384.0;
const TRIES: usize = 16;

pub(super) fn find<'p>(stage: &Stage<'p>) -> Vec<Harmed<'p>> {
    let sums = stage.operations().take_while(|_| stage.goes_on());
    sums.filter_map(|(at, _)| rejoined(stage, at)).collect()
}

/// A value as `rest + multiple * part`, for a constant `part`.
fn step(program: &Program, value: Value) -> Option<(Value, Value, f64)> {
    let [a, b] = sum(program, value).filter(|_| !program[value].origin.precise)?;
    [(a, b), (b, a)].into_iter().filter(|(rest, _)| rest.1 > 0.0).find_map(
        |(rest, (product, sign))| {
            let Op::Binary(Binary::FMul, x, y) = program[product].op else {
                return None;
            };
            let (multiple, part) = if constant(program, y).is_some() { (x, y) } else { (y, x) };
            Some((rest.0, multiple, constant(program, part)? * f64::from(sign)))
        },
    )
}

fn rejoined<'p>(stage: &Stage<'p>, at: Value) -> Option<Harmed<'p>> {
    let (inner, multiple, second) = step(stage.program, at)?;
    let (rest, same, first) = step(stage.program, inner)?;
    let is_first_step = step(stage.program, rest).is_none_or(|(_, earlier, _)| earlier != multiple);
    if same != multiple || first.abs() < second.abs() * RATIO || !is_first_step {
        return None;
    }
    let input = *stage.inputs_behind(rest).first()?;
    let samples = || stage.reaching(Scene::Unit, at).take(TRIES);
    let large = samples().flat_map(|x| LARGE.map(|large| stage.pinned(x, &[(input, bits(large))])));
    let mut tries = large.flatten().chain(samples().cloned()).map(|sample| Harmed {
        at,
        harm: Harm::ErrorTerm,
        message:
            "fast-math may add up the parts of this constant, which were kept apart to be exact"
                .to_owned(),
        change: "(p - (q * c1)) - (q * c2) -> p - (q * (c1 + c2))".to_owned(),
        operations: vec![inner, at],
        sample,
        meant: None,
        wrong: only(at, move |x| float(x, rest) + float(x, multiple) * (first + second) as f32),
    });
    tries.find(|harmed| stage.effect(harmed, 1.0) >= VISIBLE)
}

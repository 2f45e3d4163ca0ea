//! `mediump` values that do not fit in 16 bits.
//!
//! Almost any product overflows on some input. It counts only if it does so on given values, on
//! many inputs between 0 and 1, on the pixels of a screen, or below the modulus that follows it.

use fp64_lab_evaluator::ir::{Binary, Input, Op, Program, Transcendental, Type, Unary, Value};

use super::scene::{SCREEN, Scene};
use super::{Harmed, Sample, Stage, bits, built_in, float};
use crate::graph::{Role, constant};
use crate::outcome::Harm;

/// From here on, a number rounds to infinity in 16 bits.
const OVERFLOW: f32 = 65520.0;
const VISIBLE: f64 = 1.0 / 32.0;
/// Guesses count if one in this many overflows.
const RARITY: usize = 4;
const TRIES: usize = 256;
/// Operations between a product and the remainder that is taken of it.
const NEAR: usize = 16;
/// Operations through which one overflow is taken to cause another.
const UPSTREAM: usize = 5;

pub(super) fn find<'p>(stage: &Stage<'p>) -> Vec<Harmed<'p>> {
    let program = stage.program;
    let halves = Vec::from_iter(stage.operations().map(|x| x.0).filter(|&x| is_half(program, x)));
    if halves.is_empty() {
        return Vec::new();
    }
    let has_pixels = stage.operations().any(|(_, op)| matches!(op, Op::Input(Input::FragCoord(_))));
    let scenes = [Scene::Real, Scene::Unit].into_iter().chain(has_pixels.then_some(Scene::Pixels));
    let mut found: Vec<Harmed> = Vec::new();
    let mut try_on = |at: Value, samples: &mut dyn Iterator<Item = Sample>| {
        if found.iter().all(|old| program[old.at].origin.site != program[at].origin.site) {
            let mut tries = samples.take(TRIES).map(|sample| overflowed(program, at, sample));
            found.extend(tries.find(|x| stage.effect(x, stage.least_result()) >= VISIBLE));
        }
    };
    for (at, inputs, modulus) in hashes(stage) {
        let values = [8.0, 4.0, 2.0, 1.0].map(|part| (modulus / part).floor() - 1.0);
        let pins = values.map(|x| Vec::from_iter(inputs.iter().map(|&input| (input, bits(x)))));
        let samples = stage.reaching(Scene::Unit, at).take(RARITY);
        let pinned = samples.flat_map(|x| pins.iter().filter_map(|pins| stage.pinned(x, pins)));
        try_on(at, &mut pinned.filter(|sample| is_first_overflow(stage, sample, at)));
    }
    for scene in scenes {
        for &at in halves.iter().take_while(|_| stage.goes_on()) {
            let overflowing =
                || stage.samples(scene).iter().filter(|x| is_first_overflow(stage, x, at));
            let count = overflowing().count();
            let is_common = || count >= 2 && count * RARITY >= stage.reaching(scene, at).count();
            let is_likely = || scene != Scene::Real && is_common() && is_tame(stage, at);
            if count > 0 && (stage.is_known(scene, at) || is_likely()) {
                let widened =
                    |x: &Sample| (scene == Scene::Pixels).then(|| in_pixels(stage, x, at))?;
                try_on(
                    at,
                    &mut overflowing().flat_map(|x| [Some(x.clone()), widened(x)]).flatten(),
                );
            }
        }
    }
    found.sort_by_key(|harmed| harmed.at);
    found
}

/// A sample in which the uniforms that do not feed an overflow are in pixels too, as a radius is.
fn in_pixels(stage: &Stage, sample: &Sample, at: Value) -> Option<Sample> {
    let feeding = stage.inputs_behind(at);
    let read = sample.case.read.values().map(|&(bits, x)| (stage.inputs.first_reader(x), bits));
    let others = read.filter(|&(x, _)| {
        let is_free = !feeding.contains(&x) && stage.inputs.ends(x).is_none();
        is_free && stage.inputs.ty(x) == Type::F32 && matches!(stage.program[x].op, Op::Load(_))
    });
    let widened = |small: u64| bits((f32::from_bits(small as u32) * SCREEN * SCREEN).round());
    stage.pinned(sample, &Vec::from_iter(others.map(|(x, small)| (x, widened(small)))))
}

/// Whether it is arithmetic that a driver may do in 16 bits.
fn is_half(program: &Program, value: Value) -> bool {
    use Binary::{Add, Mul, Or, ShiftLeft, Xor};
    let operation = &program[value];
    operation.origin.reduced
        && match operation.ty {
            Type::F32 => Role::of(&operation.op) == Role::Arithmetic,
            Type::I32 => matches!(operation.op, Op::Binary(Add | Mul | Or | ShiftLeft | Xor, ..)),
            _ => false,
        }
}

/// What 16 bits make of a result that they cannot hold. An integer may be signed or unsigned.
fn narrowed(program: &Program, values: &[u64], value: Value) -> Option<u64> {
    if program[value].ty == Type::I32 {
        let fits = (i16::MIN.into()..=u16::MAX.into()).contains(&(values[value.index()] as i32));
        return (!fits).then_some(values[value.index()] & 0xffff);
    }
    let is_past = |x: f32| x.is_finite() && x.abs() >= OVERFLOW;
    let half = |x: f32| bits(if is_past(x) { x * f32::INFINITY } else { x });
    // An operand that comes from the host, or from `highp` code, is narrowed first.
    let is_wide = |x: Value| constant(program, x).is_none() && is_past(float(values, x));
    match program[value].op {
        Op::Binary(op, a, b) if op != Binary::Ldexp && (is_wide(a) || is_wide(b)) => {
            Some(op.apply(Type::F32, half(float(values, a)), half(float(values, b))))
        }
        _ => Some(float(values, value)).filter(|&x| is_past(x)).map(half),
    }
}

/// Whether an operation overflows, and not because something shortly before it already has.
fn is_first_overflow(stage: &Stage, sample: &Sample, at: Value) -> bool {
    let program = stage.program;
    let is_first = |values: &[u64]| {
        narrowed(program, values, at).is_some() && !follows_overflow(program, values, at, UPSTREAM)
    };
    stage.states(sample, at).any(is_first)
}

fn follows_overflow(program: &Program, values: &[u64], at: Value, depth: usize) -> bool {
    let overflows = |x: Value| is_half(program, x) && narrowed(program, values, x).is_some();
    let mut earlier = program[at].op.operands().filter(|&x| x < at);
    depth > 0 && earlier.any(|x| overflows(x) || follows_overflow(program, values, x, depth - 1))
}

/// Whether guesses between 0 and 1 say something of a value's size. After a division by a guess, or
/// a power of one, they do not.
fn is_tame(stage: &Stage, value: Value) -> bool {
    use Transcendental::{Cos, Cosh, Exp, Exp2, Sin, Sinh, Tan};
    let program = stage.program;
    let is_bounded = |x: Value| {
        let has_floor = |x: Value| matches!(program[x].op, Op::Unary(Unary::Floor, _));
        x != value
            && match program[x].op {
                Op::Unary(Unary::Transcendental(Sin | Cos), _) => true,
                Op::Binary(Binary::FSub, _, whole) => {
                    has_floor(whole) || program[whole].op.operands().any(has_floor)
                }
                _ => matches!(built_in(program, x), Some("FClamp" | "Normalize" | "SmoothStep")),
            }
    };
    stage.behind(value, is_bounded).into_iter().all(|x| match program[x].op {
        _ if is_bounded(x) => true,
        Op::Binary(Binary::FDiv | Binary::Pow, _, by)
        | Op::Unary(
            Unary::InverseSqrt | Unary::Transcendental(Exp | Exp2 | Tan | Sinh | Cosh),
            by,
        ) => stage.is_known(Scene::Unit, by),
        _ => true,
    })
}

/// Each square of an input of which a remainder is taken, with those inputs and the modulus. Such a
/// hash is meant for every whole number below its modulus.
fn hashes(stage: &Stage) -> Vec<(Value, Vec<Value>, f32)> {
    let program = stage.program;
    let mut found = Vec::new();
    for (_, op) in stage.operations().take_while(|_| stage.goes_on()) {
        let &Op::Unary(Unary::Floor | Unary::Trunc, quotient) = op else {
            continue;
        };
        let Op::Binary(op, a, b) = program[quotient].op else {
            continue;
        };
        let modulus = match (op, constant(program, a).or(constant(program, b))) {
            (Binary::FDiv, Some(modulus)) => modulus,
            (Binary::FMul, Some(inverse)) => inverse.recip().round(),
            _ => continue,
        };
        if !is_half(program, quotient) || !(16.0..OVERFLOW.into()).contains(&modulus) {
            continue;
        }
        for product in stage.behind(quotient, |_| false).into_iter().take(NEAR) {
            let Op::Binary(Binary::FMul, a, b) = program[product].op else {
                continue;
            };
            let (mut shared, right) = (stage.inputs_behind(a), stage.inputs_behind(b));
            shared.retain(|&input| right.contains(&input) && stage.inputs.ty(input) == Type::F32);
            if !shared.is_empty() && is_half(program, product) {
                found.push((product, shared, modulus as f32));
            }
        }
    }
    found
}

fn overflowed(program: &Program, at: Value, sample: Sample) -> Harmed<'_> {
    let (message, change) = match program[at].ty {
        Type::I32 => ("this `mediump` integer needs more than 16 bits", "p -> p & 0xffff"),
        _ => ("this `mediump` value passes 65504, the most that 16 bits hold", "p -> infinity"),
    };
    Harmed {
        at,
        harm: Harm::HalfOverflow,
        message: message.to_owned(),
        change: change.to_owned(),
        operations: Vec::new(),
        sample,
        meant: None,
        wrong: Box::new(|x, values| {
            narrowed(program, values, Some(x).filter(|&x| is_half(program, x))?)
        }),
    }
}

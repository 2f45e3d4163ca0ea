//! Runs a job under many rewritings, and keeps each lane's worst outcome.

use fp64_lab_evaluator::ir::{Binary, Op, Program, ResourceClass, Type, Unary, Value};
use fp64_lab_evaluator::{Error, Semantics, Subnormals, run};
use fp64_lab_kernel::{Job, Stage};

use crate::graph::{Role, input_of, random, simplify};
use crate::harm::self_comparison;
use crate::inputs::{Inputs, Lane, Style};
use crate::model::{Model, RULES, Rewrite};
use crate::proof::{Fences, Known, Place, tested};
use crate::trace::{Port, Tracer};

/// Seeded plans that mix the rules.
const MIXED_PLANS: u64 = 9;
/// Up to this many rewrites, each is tried alone too.
const MAX_SINGLES: usize = 48;

/// For each lane, the outcome furthest from the strict one that the model's rewrites reach.
///
/// The plans depend on the program alone, so a lane gives the same answer in any job.
pub fn run_fast_math(program: &Program, job: &Job) -> Result<Vec<u32>, Error> {
    let strict = run(program, job, Semantics::default())?;
    let flushing = flush_bitcasts(program);
    let program = &simplify(program);
    let tested = tested(program, &Fences::of(program), &Known::default());
    let tested: Vec<Place> = tested.into_iter().map(|(place, _)| place).collect();
    let inputs = Inputs::new(program, &job.kernel.resources);
    let model = Model::new(program, &inputs, &tested);
    let live = program.liveness();
    let choices: Vec<Vec<Rewrite>> = (program.operations())
        .filter(|(at, operation)| live[at.index()] && Role::of(&operation.op).reads_floats())
        .map(|(at, _)| RULES.iter().flat_map(|&rule| model.rewrites(at, rule)).collect())
        .collect();

    let stride = job.output_stride();
    let mut worst = strict.clone();
    let groups = independent_words(program, &inputs, stride);
    let mut distances = vec![Distance::default(); job.lanes * groups.len()];
    let mut keep_worse = |outcome: Vec<u32>| {
        let lanes = outcome.chunks(stride).zip(strict.chunks(stride)).zip(worst.chunks_mut(stride));
        let lanes = lanes.zip(distances.chunks_mut(groups.len()));
        for (((got, right), worst), records) in lanes.filter(|(((got, right), _), _)| got != right)
        {
            for (group, record) in groups.iter().zip(records) {
                let distance = Distance::of(group.iter().map(|&word| [got[word], right[word]]));
                if distance > *record {
                    *record = distance;
                    group.iter().for_each(|&word| worst[word] = got[word]);
                }
            }
        }
    };
    for plan in plans(&choices) {
        keep_worse(run(&model.apply(&plan), job, Semantics::default())?);
    }
    if program.operations().any(|(_, operation)| self_comparison(&operation.op).is_some()) {
        keep_worse(run(&assume_finite(program), job, Semantics::default())?);
    }
    if let Some(late) = subtract_uniforms_last(program) {
        keep_worse(run(&late, job, Semantics::default())?);
    }
    let flushed = Semantics { subnormals: Subnormals::Flushed, ..Semantics::default() };
    keep_worse(run(&flushing, job, flushed)?);
    Ok(worst)
}

/// Each rule wherever it applies; seeded mixtures, dense and sparse; and each rewrite alone.
fn plans(choices: &[Vec<Rewrite>]) -> Vec<Vec<&Rewrite>> {
    let everywhere = RULES.iter().map(|&rule| {
        choices.iter().filter_map(|here| here.iter().find(|x| x.rule == rule)).collect()
    });
    let mixed = (0..MIXED_PLANS).map(|seed| {
        let picks = choices.iter().zip(0..).filter_map(|(here, place)| {
            here.get(random(&[seed, place]) as usize % (here.len() << (seed % 3)).max(1))
        });
        picks.collect()
    });
    let is_small = choices.iter().map(Vec::len).sum::<usize>() <= MAX_SINGLES;
    let singles = choices.iter().flatten().filter(|_| is_small).map(|rewrite| vec![rewrite]);
    let mut distinct: Vec<Vec<&Rewrite>> = vec![Vec::new()];
    for plan in everywhere.chain(mixed).chain(singles) {
        let addresses = |plan: &[&Rewrite]| plan.iter().map(|&x| &raw const *x).collect::<Vec<_>>();
        if distinct.iter().all(|other| addresses(other) != addresses(&plan)) {
            distinct.push(plan);
        }
    }
    distinct.split_off(1)
}

/// A lane's output words, in groups that share no computation and so may each take their own plan.
fn independent_words(program: &Program, inputs: &Inputs, stride: usize) -> Vec<Vec<usize>> {
    if program.stage() != Some(Stage::Compute) {
        return vec![(0..stride).collect()];
    }
    let lane = Lane { seed: 0, style: Style::Similar };
    let outputs = Tracer::new(program).run(|port, reader| inputs.draw(lane, port, reader)).outputs;
    let mut group_of: Vec<usize> = (0..stride).collect();
    let mut first_user = vec![None; program.size()];
    for (&port, output) in outputs.iter() {
        let Port::Memory(_, word) = port else { continue };
        let word = word as usize % stride;
        let mut pending = vec![output.value];
        while let Some(value) = pending.pop() {
            match (&program[value].op, first_user[value.index()]) {
                (Op::Constant(_) | Op::Load(_), _) => {}
                (&Op::Unary(Unary::Bitcast, bits), _) => pending.push(bits),
                (op, None) => {
                    first_user[value.index()] = Some(word);
                    pending.extend(op.operands());
                }
                (_, Some(other)) => {
                    let (from, to) = (group_of[word], group_of[other]);
                    group_of
                        .iter_mut()
                        .filter(|group| **group == from)
                        .for_each(|group| *group = to);
                }
            }
        }
    }
    let members = |group| (0..stride).filter(|&word| group_of[word] == group).collect::<Vec<_>>();
    (0..stride).map(members).filter(|words| !words.is_empty()).collect()
}

/// Each `(p - u) + r` as `(p + r) - u`, for a uniform `u`, if the program has any.
///
/// It is the order that ruins a position relative to the eye. A large kernel has so many orders
/// that the seeded plans may all miss it.
fn subtract_uniforms_last(program: &Program) -> Option<Program> {
    let is_uniform = |value| {
        input_of(program, value).is_some_and(|(reader, _)| {
            matches!(program[reader].op, Op::Load(at) if program[at.buffer].class == ResourceClass::Uniform)
        })
    };
    let takes_uniform = |value: Value| {
        let operation = &program[value];
        !operation.origin.precise
            && matches!(operation.op, Op::Binary(Binary::FSub, _, u) if is_uniform(u))
    };
    let mut has_changed = false;
    let late = program.rewrite(|builder, value, op| {
        let written = &program[value];
        if let (Op::Binary(Binary::FAdd, ..), false) = (&op, written.origin.precise)
            && let Some(side) = written.op.operands().position(takes_uniform)
            && let Some((difference, r)) = op.operands().nth(side).zip(op.operands().nth(1 - side))
            && let Op::Binary(Binary::FSub, p, u) = builder[difference].op
        {
            has_changed = true;
            let sum = builder.binary(Binary::FAdd, p, r);
            return builder.binary(Binary::FSub, sum, u);
        }
        builder.push(op, written.ty)
    });
    has_changed.then_some(late)
}

/// A compiler that assumes no NaN folds a float's comparison with itself.
fn assume_finite(program: &Program) -> Program {
    program.rewrite(|builder, value, op| match self_comparison(&op) {
        Some(true) => Value::TRUE,
        Some(false) => Value::FALSE,
        None => builder.push(op, program[value].ty),
    })
}

/// WGSL lets even a `bitcast` flush a subnormal.
fn flush_bitcasts(program: &Program) -> Program {
    program.rewrite(|builder, value, op| {
        let flushes = matches!(op, Op::Unary(Unary::Bitcast, _)) && program[value].ty == Type::F32;
        let copy = builder.push(op, program[value].ty);
        if flushes { builder.unary(Unary::FlushSubnormal, copy) } else { copy }
    })
}

/// How far a lane's words, read as floats, are from the right ones.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Distance {
    /// The error of their sum, in which a low word may make up for a high one.
    net: f64,
    gross: f64,
    words: usize,
}

impl Distance {
    fn of(words: impl Iterator<Item = [u32; 2]>) -> Self {
        let mut distance = Self::default();
        for [got, right] in words.filter(|[got, right]| got != right) {
            let error = f64::from(f32::from_bits(got)) - f64::from(f32::from_bits(right));
            distance.net += error;
            distance.gross += error.abs();
            distance.words += 1;
        }
        // `min` turns a NaN into the greatest distance.
        let [net, gross] = [distance.net.abs(), distance.gross].map(|x| x.min(f64::INFINITY));
        Self { net, gross, ..distance }
    }
}

//! Computes exact results: a block at a time in the fast arithmetic, and what that leaves open in
//! big numbers.

use std::ops::Range;

use multiversion::multiversion;

use crate::arithmetic::{Real, apply, margin};
use crate::ball::{Ball, Balls};
use crate::block::{BLOCK, Values, blocks};
use crate::cases::{Radius, Span, flushable};
use crate::exact::Evaluation;
use crate::{Cases, Demand, Method, Op};

/// Fills in everything about cases that have only their words.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(crate) fn solve(cases: &mut Cases, method: Method) {
    // Telling a tie from its neighbours needs a tail whose sign is certain.
    let needs_sign = cases.demands.contains(&Demand::RoundedHighWord);
    let mut nodes = vec![Balls::default(); cases.expr.nodes()];
    for block in blocks(cases.len()) {
        evaluate(cases, &block, &mut nodes);
        let results = &nodes[nodes.len() - 1];
        for (lane, case) in block.enumerate() {
            let (tail, radius) = results.get(lane).tail();
            if radius.is_nan() || (needs_sign && radius > tail.abs()) || method != Method::Fast {
                solve_in_big_numbers(cases, case);
            }
        }
    }
    if method == Method::BigNumbers {
        cases.radii.fill(Radius::at_least(f64::INFINITY));
    }
    (cases.span, cases.scales) = magnitudes(cases);
}

/// Appends a block's values as balls give them.
#[inline(always)]
fn evaluate(cases: &mut Cases, block: &Range<usize>, nodes: &mut [Balls]) {
    let (slots, count) = (cases.expr.inputs().len(), block.len().min(BLOCK));
    let (smallest_normal, mut has_subnormals) = (cases.format.smallest_normal(), false);
    for (slot, balls) in nodes[..slots].iter_mut().enumerate() {
        cases.each_input(slot, block, |lane, terms| {
            balls.set(lane, Ball::from_terms(terms));
            has_subnormals |= flushable(terms, smallest_normal) > 0.0;
        });
    }
    cases.has_subnormals |= has_subnormals;

    let mut margins = cases.margins.iter_mut();
    for (step, node) in cases.expr.steps().iter().zip(slots..) {
        let (earlier, later) = nodes.split_at_mut(node);
        let operands = cases.expr.operand_nodes(step).map(|node| &earlier[node]);
        let balls = &mut later[0];
        // With the operation a constant, a loop has no branch.
        match step.op {
            Op::Add => balls.compute(Op::Add, operands, count),
            Op::Sub => balls.compute(Op::Sub, operands, count),
            Op::Mul => balls.compute(Op::Mul, operands, count),
            Op::Div => balls.compute(Op::Div, operands, count),
            Op::Sqrt => balls.compute(Op::Sqrt, operands, count),
            op => balls.compute(op, operands, count),
        }
        if step.op.jumps()
            && let Some(margins) = margins.next()
        {
            for lane in 0..count {
                let margin = margin(step.op, operands.map(|balls| balls.get(lane)).each_ref());
                balls.set(lane, margin.map(|_| balls.get(lane)));
                margins.push(margin.unwrap_or(f64::NAN));
            }
        }
    }

    for (column, balls) in cases.steps.iter_mut().rev().zip(nodes.iter().rev()) {
        column.extend((0..count).map(|lane| balls.get(lane).nearest()));
    }
    let tails = (0..count).map(|lane| nodes[nodes.len() - 1].get(lane).tail());
    cases.tails.extend(tails.clone().map(|(tail, _)| tail));
    cases.radii.extend(tails.map(|(_, radius)| Radius::at_least(radius)));
}

impl Balls {
    #[inline(always)]
    fn compute(&mut self, op: Op, [a, b, t]: [&Self; 3], count: usize) {
        for lane in 0..count {
            self.set(lane, apply(op, [&a.get(lane), &b.get(lane), &t.get(lane)]));
        }
    }
}

/// Replaces one case's values. Those of a case that has no result are all NaN.
#[cold]
fn solve_in_big_numbers(cases: &mut Cases, case: usize) {
    let (tail, radius) = match Evaluation::of(&cases.expr, cases.format, cases.words(case)) {
        Some(exact) => {
            for (column, node) in cases.steps.iter_mut().rev().zip(exact.nodes.iter().rev()) {
                column[case] = node.nearest();
            }
            for (column, margin) in cases.margins.iter_mut().zip(&exact.margins) {
                column[case] = *margin;
            }
            exact.result().tail()
        }
        None => {
            for column in cases.steps.iter_mut().chain(&mut cases.margins) {
                column[case] = f64::NAN;
            }
            (f64::NAN, f64::INFINITY)
        }
    };
    (cases.tails[case], cases.radii[case]) = (tail, Radius::at_least(radius));
}

/// The span of all values, and the scales if they are not the results themselves.
#[inline(always)]
fn magnitudes(cases: &Cases) -> (Span, Option<Vec<f64>>) {
    let expr = &cases.expr;
    let may_cancel = expr.steps().len() > 1 || expr.ops().contains(&Op::Mix);
    let mut scales = may_cancel.then(|| Vec::with_capacity(cases.len()));
    let (mut span, mut values) = (Span::EMPTY, Values::new(cases));
    let mut reaches = vec![[0.0; BLOCK]; expr.nodes()];
    for block in blocks(cases.len()) {
        values.read_inputs(&block);
        for node in 0..expr.nodes() {
            span = span.with(values.of(node, &block).iter().copied());
        }
        if let Some(scales) = &mut scales {
            propagate(cases, &values, &block, &mut reaches);
            scales.extend(&reaches[expr.nodes() - 1][..block.len()]);
        }
    }
    (span, scales)
}

/// Finds the largest magnitude that reaches each node, scaled by the node's sensitivity to it.
#[inline(always)]
fn propagate(cases: &Cases, values: &Values, block: &Range<usize>, reaches: &mut [[f64; BLOCK]]) {
    let (expr, count) = (&cases.expr, block.len().min(BLOCK));
    for (node, reach) in reaches.iter_mut().enumerate() {
        reach.iter_mut().zip(values.of(node, block)).for_each(|(reach, x)| *reach = x.abs());
    }
    for (step, node) in expr.steps().iter().zip(expr.inputs().len()..) {
        let (earlier, later) = reaches.split_at_mut(node);
        let operands = expr.operand_nodes(step);
        let [a, b, t] = operands.map(|operand| &values.of(operand, block)[..count]);
        let results = &values.of(node, block)[..count];
        for lane in 0..count {
            let slopes = slopes(step.op, [a[lane], b[lane], t[lane]], results[lane]);
            for (operand, slope) in operands.into_iter().zip(slopes) {
                later[0][lane] = later[0][lane].max(earlier[operand][lane] * slope.abs());
            }
        }
    }
}

/// How much a result changes with each operand.
#[inline(always)]
fn slopes(op: Op, [a, b, t]: [f64; 3], result: f64) -> [f64; 3] {
    match op {
        Op::Add | Op::Sub | Op::Neg | Op::Abs | Op::Fract => [1.0, 1.0, 0.0],
        Op::Mul => [b, a, 0.0],
        Op::Div => [1.0 / b, result / b, 0.0],
        Op::Sqrt if result > 0.0 => [0.5 / result, 0.0, 0.0],
        Op::Min | Op::Max => [(result == a).into(), (result == b).into(), 0.0],
        Op::Mix => [t.abs().max(1.0), t, b - a],
        _ => [0.0; 3],
    }
}

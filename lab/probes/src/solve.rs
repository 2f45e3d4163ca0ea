//! Computes exact results: a block at a time in the fast arithmetic, and what that leaves open in
//! big numbers.

use std::ops::Range;

use multiversion::multiversion;

use crate::arithmetic::Real;
use crate::ball::{Ball, Balls};
use crate::block::{BLOCK, Values, blocks};
use crate::cases::{Radius, Span, flushable};
use crate::exact::Evaluation;
use crate::{Cases, Demand, Expr, Format, Op, Probe};

/// Which arithmetic computes and compares the exact results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Pairs of doubles with an error bound, and big numbers wherever that cannot decide.
    Fast,
    /// Big numbers throughout, to check the other against.
    BigNumbers,
}

impl Cases {
    /// Generates a probe's inputs and computes the exact result of each case.
    pub fn of(probe: &Probe, format: Format) -> Self {
        Self::by(Method::Fast, probe, format)
    }

    /// As [`Cases::of`], with a choice of arithmetic. The verdicts are the same.
    pub fn by(method: Method, probe: &Probe, format: Format) -> Self {
        Self::new(&probe.expr, &probe.demands, format, probe.words(format), method)
    }

    pub(crate) fn new(
        expr: &Expr,
        demands: &[Demand],
        format: Format,
        words: Vec<u32>,
        method: Method,
    ) -> Self {
        let count = words.len() / (2 * expr.inputs().len());
        let column = || Vec::with_capacity(count);
        let mut cases = Self {
            expr: expr.clone(),
            format,
            demands: demands.to_vec(),
            words,
            steps: (0..expr.steps().len().max(1)).map(|_| column()).collect(),
            margins: expr
                .steps()
                .iter()
                .filter_map(|step| step.op.jump())
                .map(|_| column())
                .collect(),
            tails: column(),
            radii: Vec::with_capacity(count),
            scales: None,
            span: Span::EMPTY,
            has_subnormals: false,
        };
        solve(&mut cases, method);
        cases
    }
}

/// Fills in everything about cases that have only their words.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn solve(cases: &mut Cases, method: Method) {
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
        if let Some(jump) = step.op.jump()
            && let Some(margins) = margins.next()
        {
            for lane in 0..count {
                let margin = jump.margin(operands.map(|balls| balls.get(lane)).each_ref());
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
            self.set(lane, op.exact([&a.get(lane), &b.get(lane), &t.get(lane)]));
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
    let may_cancel = expr.steps().len() > 1 || expr.ops().into_iter().any(Op::cancels_within);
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
            let slopes = step.op.slopes([a[lane], b[lane], t[lane]], results[lane]);
            for (operand, slope) in operands.into_iter().zip(slopes) {
                later[0][lane] = later[0][lane].max(earlier[operand][lane] * slope.abs());
            }
        }
    }
}

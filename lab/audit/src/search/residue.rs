//! Finds the values that exist only for their rounding: in real arithmetic they would be zero.

use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Unary, Value};

use crate::graph::number;
use crate::trace::Trace;

/// A value is nothing but rounding error if its real value is this much smaller.
const VANISHING: f64 = 1.0 / 4096.0;

/// For each operation, whether it is an error term.
pub fn error_terms(program: &Program, traces: &[&Trace]) -> Vec<bool> {
    let mut votes = vec![(0, 0); program.size()];
    let sums = program.operations().map(|(value, _)| value).filter(|&x| is_sum(program, x));
    let sums: Vec<Value> = sums.collect();
    for values in traces.iter().flat_map(|trace| trace.states()) {
        let real = real_values(program, values);
        for &value in sums.iter().take_while(|sum| sum.index() < values.len()) {
            let rounded = number(Type::F32, values[value.index()]);
            let (vanishing, nonzero) = &mut votes[value.index()];
            *nonzero += usize::from(rounded != 0.0);
            *vanishing += usize::from(real[value.index()].abs() < rounded.abs() * VANISHING);
        }
    }
    let is_error =
        |&(vanishing, nonzero): &(usize, usize)| vanishing >= 2 && 2 * vanishing > nonzero;
    votes.iter().map(is_error).collect()
}

/// For each operation, whether it is one of the error `terms`, feeds one or is fed by one.
pub fn around(program: &Program, terms: &[bool]) -> Vec<bool> {
    let mut before = terms.to_vec();
    let mut after = before.clone();
    for (value, operation) in program.operations() {
        after[value.index()] |= operation.op.operands().any(|operand| after[operand.index()]);
    }
    for (value, operation) in program.operations().rev() {
        if before[value.index()] {
            operation.op.operands().for_each(|operand| before[operand.index()] = true);
        }
    }
    before.iter().zip(after).map(|(&before, after)| before || after).collect()
}

fn is_sum(program: &Program, value: Value) -> bool {
    program[value].ty == Type::F32
        && matches!(program[value].op, Op::Binary(Binary::FAdd | Binary::FSub, ..) | Op::Fma(..))
}

/// Each word read as a float, as it would be if sums and products were not rounded to singles.
pub fn real_values(program: &Program, values: &[u64]) -> Vec<f64> {
    let mut real: Vec<f64> = Vec::with_capacity(values.len());
    for (value, operation) in program.operations().take(values.len()) {
        let (of, bits) = (|x: Value| real[x.index()], |x: Value| values[x.index()]);
        let rounded = number(Type::F32, bits(value));
        // Only an `fma` gives a quotient's remainder. Other sums that a quotient brings to zero, as
        // where a line is clipped to a plane, are not meant as error terms.
        let quotient = |x: Value| match program[x].op {
            Op::Binary(Binary::FDiv, a, b) => of(a) / of(b),
            _ => of(x),
        };
        let unrounded = |x: Value| match program[x].op {
            Op::Unary(Unary::FNegate, a) => -quotient(a),
            _ => quotient(x),
        };
        real.push(match operation.op {
            Op::Binary(Binary::FAdd, a, b) => of(a) + of(b),
            Op::Binary(Binary::FSub, a, b) => of(a) - of(b),
            Op::Binary(Binary::FMul, a, b) => of(a) * of(b),
            Op::Fma(a, b, c) => unrounded(a) * unrounded(b) + of(c),
            Op::Unary(Unary::FNegate, a) => -of(a),
            Op::Binary(Binary::FDiv, ..) | Op::Carried { .. } => rounded,
            // A fence, a bitcast or a choice hands an operand on.
            ref op => op.operands().find(|&x| bits(x) == bits(value)).map_or(rounded, of),
        });
    }
    real
}

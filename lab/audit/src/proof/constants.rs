//! Which values a compiler may know, on some path or in some pass of an unrolled loop.

use fp64_lab_evaluator::ir::{Binary, Op, Program, ResourceId, Unary, Value};
use rustc_hash::FxHashMap;

use crate::graph::{constant, constant_bits};

/// What a value may be known to be. Where paths join, the later holds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    /// It always depends on something that is read at run time.
    #[default]
    Never,
    /// A float that is zero or a power of two.
    Scale,
    /// Any constant.
    Any,
}

/// Whether multiplying and dividing by a number are exact.
pub fn is_power_of_two(number: f64) -> bool {
    (number as f32).is_normal() && number.to_bits() << 12 == 0
}

/// What each value may be known to be.
pub fn known(program: &Program) -> Vec<Known> {
    let mut known = vec![Known::Never; program.size()];
    let mut stored: FxHashMap<(u32, Option<u32>), Known> = FxHashMap::default();
    let binding = |buffer: ResourceId| (program[buffer].group, program[buffer].binding);
    loop {
        let mut must_repeat = false;
        for (value, operation) in program.operations() {
            let at = |operand: Value| known[operand.index()];
            known[value.index()] = match operation.op {
                Op::Constant(_) => match constant(program, value) {
                    Some(x) if x == 0.0 || is_power_of_two(x) => Known::Scale,
                    _ => Known::Any,
                },
                Op::Select(_, a, b) | Op::Merge(_, a, b) => at(a).max(at(b)),
                Op::Carried { initial, next } => at(initial).max(at(next)),
                Op::Unary(Unary::FNegate | Unary::FAbs, a) => at(a),
                Op::Binary(binary, a, b) if ignores_operands(program, binary, a, b) => Known::Any,
                ref op @ (Op::Unary(..) | Op::Binary(..) | Op::Fma(..))
                    if op.operands().all(|operand| at(operand) != Known::Never) =>
                {
                    Known::Any
                }
                Op::Load(address) => {
                    stored.get(&binding(address.buffer)).copied().unwrap_or_default()
                }
                Op::Store(address, written) => {
                    let cell = stored.entry(binding(address.buffer)).or_default();
                    must_repeat |= at(written) > *cell;
                    *cell = at(written).max(*cell);
                    Known::Never
                }
                _ => Known::Never,
            };
        }
        must_repeat |= program.operations().any(|(value, operation)| {
            matches!(operation.op, Op::Carried { next, .. } if known[next.index()] > known[value.index()])
        });
        if !must_repeat {
            return known;
        }
    }
}

/// Whether an integer operation is zero whatever its variable operand holds.
fn ignores_operands(program: &Program, binary: Binary, a: Value, b: Value) -> bool {
    match binary {
        Binary::Sub | Binary::Xor => a == b,
        Binary::And | Binary::Mul | Binary::UMin => {
            [a, b].iter().any(|&operand| constant_bits(program, operand) == Some(0))
        }
        _ => false,
    }
}

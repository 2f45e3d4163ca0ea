//! Inputs that exist only to stop a compiler: a one that multiplies sums, or a zero that is added.

use fp64_lab_evaluator::ir::{Binary, Op, Program, ResourceClass, Type, Value};
use rustc_hash::FxHashMap;

use crate::graph::input_of;
use crate::names::Names;
use crate::words::words;

/// The factor that splits a float into halves, which some libraries hide in a uniform.
const VELTKAMP: f32 = 4097.0;

/// How a program uses one input.
#[derive(Default)]
struct Uses {
    count: usize,
    is_more_than_a_factor: bool,
    scales_sum: bool,
}

/// The value of each float input that looks like a guard, by the operation that reads it.
pub fn guards(program: &Program, names: &Names) -> FxHashMap<Value, f32> {
    let mut uses: FxHashMap<Value, Uses> = FxHashMap::default();
    let is_sum = |x: Value| matches!(program[x].op, Op::Binary(Binary::FAdd | Binary::FSub, ..));
    for (value, operation) in program.operations().filter(|(x, _)| input_of(program, *x).is_none())
    {
        for operand in operation.op.operands().filter(|&x| program[x].ty == Type::F32) {
            let Some((reader, _)) = input_of(program, operand) else { continue };
            let uses = uses.entry(reader).or_default();
            match program[value].op {
                Op::Binary(Binary::FMul, a, b) if a != b => {
                    uses.scales_sum |= is_sum(a) || is_sum(b)
                }
                Op::Binary(Binary::FDiv, a, _) if a != operand => uses.scales_sum |= is_sum(a),
                _ => uses.is_more_than_a_factor = true,
            }
            uses.count += 1;
        }
    }
    let is_uniform = |x: Value| matches!(program[x].op, Op::Load(at) if program[at.buffer].class == ResourceClass::Uniform);
    let guard = |(reader, uses): (Value, Uses)| {
        let is_placed_as_one = !uses.is_more_than_a_factor && (uses.scales_sum || uses.count > 1);
        let words = words(&names.of_reader(reader).unwrap_or_default());
        let has = |word: &str| words.iter().any(|own| own == word);
        match () {
            () if has("split") && is_uniform(reader) => Some((reader, VELTKAMP)),
            () if has("zero") => Some((reader, 0.0)),
            () if has("one")
                || is_placed_as_one
                || (has("guard") && !uses.is_more_than_a_factor) =>
            {
                Some((reader, 1.0))
            }
            () => None,
        }
    };
    uses.into_iter().filter_map(guard).collect()
}

//! The barriers that a compiler can see through.
//!
//! No list of them is kept. The program is run with its untested words set at random, and a value
//! that always equals an earlier one, give or take its sign, is taken to fold to it.

use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Unary, Value};
use rustc_hash::FxHashMap;

use crate::graph::Role;
use crate::inputs::{Inputs, Lane, Style};
use crate::proof::Place;
use crate::trace::{Trace, Tracer};

const LANES: u64 = 24;
/// Lanes that must agree before a chance equality is ruled out.
const QUORUM: usize = 6;
/// Operations that are searched behind one value.
const REACH: usize = 96;
const SIGN: u64 = 1 << 31;

/// An earlier value that a float folds to.
#[derive(Clone, Copy)]
pub struct Alias {
    pub value: Value,
    pub negated: bool,
}

/// Each operand of float arithmetic that is an earlier value in disguise.
fn aliases(program: &Program, inputs: &Inputs, tested: &[Place]) -> FxHashMap<Value, Alias> {
    let tracer = Tracer::new(program);
    let trace = |seed| {
        let lane = Lane { seed: 2 * seed, style: Style::Similar };
        tracer.run(|port, reader| inputs.suppose(lane, tested, port, reader))
    };
    let mut traces: Option<Vec<Trace>> = None;
    let mut aliases = FxHashMap::default();
    let mut reached_from = vec![None; program.size()];
    for (value, operation) in program.operations() {
        let disguises =
            matches!(operation.op, Op::Unary(Unary::Bitcast, _) | Op::Select(..) | Op::Merge(..));
        if operation.ty == Type::F32 && disguises {
            let traces = traces.get_or_insert_with(|| (0..LANES).map(trace).collect());
            let behind = behind(program, value, &mut reached_from);
            let alias = behind.iter().enumerate().find_map(|(place, &earlier)| {
                let mut signs =
                    [false, true].into_iter().map(|negated| Alias { value: earlier, negated });
                signs.find(|&alias| {
                    always_equal(program, traces, value, alias, &behind[place + 1..])
                })
            });
            aliases.extend(Some(value).zip(alias));
        }
    }
    aliases
}

/// The words that a value is computed from with no float arithmetic between, earliest first.
///
/// `reached_from` marks each with the value, so that one table serves every search.
fn behind(program: &Program, value: Value, reached_from: &mut [Option<Value>]) -> Vec<Value> {
    reached_from[value.index()] = Some(value);
    let mut found = vec![value];
    let mut next = 0;
    while let Some(&user) = found.get(next).filter(|_| found.len() < REACH) {
        next += 1;
        let op = &program[user].op;
        if Role::of(op) == Role::Bits && !matches!(op, Op::Carried { .. }) {
            for operand in op.operands() {
                if matches!(program[operand].ty, Type::F32 | Type::I32)
                    && reached_from[operand.index()].replace(value) != Some(value)
                {
                    found.push(operand);
                }
            }
        }
    }
    found.sort_unstable();
    found.pop();
    found
}

/// `between` has the words behind the value that come after the alias.
fn always_equal(
    program: &Program,
    traces: &[Trace],
    value: Value,
    alias: Alias,
    between: &[Value],
) -> bool {
    let condition = program[program[value].scope].condition;
    let has_run = |values: &&[u64]| value.index() < values.len() && values[condition.index()] != 0;
    let mut lanes = [0; 2];
    for values in traces.iter().flat_map(Trace::states).filter(has_run) {
        let bits = values[value.index()];
        if bits != values[alias.value.index()] ^ if alias.negated { SIGN } else { 0 } {
            return false;
        }
        lanes[(bits & 1) as usize] += 1;
    }
    // A mask changes nothing in a value whose low bits happen to be clear, but no compiler knows.
    let masks = |&other: &Value| {
        matches!(program[other].op, Op::Binary(Binary::And | Binary::UShiftRight, ..))
    };
    let is_masked = lanes[1] == 0 && between.iter().any(masks);
    lanes[0] + lanes[1] >= QUORUM && !is_masked
}

/// A simplified program, and what a compiler can see through in it.
pub struct Model<'p> {
    pub(super) program: &'p Program,
    pub(super) aliases: FxHashMap<Value, Alias>,
}

impl<'p> Model<'p> {
    /// The compiler is taken to know the `tested` words.
    pub fn new(program: &'p Program, inputs: &Inputs, tested: &[Place]) -> Self {
        Self { program, aliases: aliases(program, inputs, tested) }
    }
}

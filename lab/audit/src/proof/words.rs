//! Fence words: which values are one, and which of them the code tests.
//!
//! `x | z` hides `x` because the compiler cannot rule out that `z` is all ones, and then nothing
//! of `x` is left. So a word must be able to take any value, and every word at the same time.

use fp64_lab_evaluator::ir::{Binary, Op, Opaque, Program, ResourceId, Type, Unary, Value};
use fp64_lab_kernel::{INPUT_BINDING, Stage};
use rustc_hash::FxHashSet;

use crate::graph::constant_bits;

/// Steps from a load to a fence word that are followed.
const MAX_STEPS: usize = 8;

/// A word of a resource, named alike in every program of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    binding: (u32, Option<u32>),
    /// `None` where it is computed, and so may be any.
    offset: Option<u32>,
}

impl Place {
    /// Where an operation reads or writes, unless that is the kernel's own input.
    pub fn of(program: &Program, op: &Op) -> Option<Self> {
        let (resource, offset) = match *op {
            Op::Load(at) | Op::Store(at, _) => (at.buffer, at.index.is_none().then_some(at.offset)),
            Op::Fetch { image, channel, .. } => (image, Some(channel.into())),
            _ => return None,
        };
        let binding = (program[resource].group, program[resource].binding);
        (binding != (0, Some(INPUT_BINDING))).then_some(Self { binding, offset })
    }

    /// Whether the two may be one word.
    pub fn overlaps(self, other: Self) -> bool {
        self.binding == other.binding && self.offset.zip(other.offset).is_none_or(|(a, b)| a == b)
    }
}

/// A word that was read from a read-only resource, and changed at most one-to-one by constants.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// The operation that reads it.
    pub load: Value,
    /// Where from.
    pub place: Place,
    /// The changes, last first.
    steps: Vec<(Binary, u64)>,
}

impl Word {
    fn of(program: &Program, mut value: Value) -> Option<Self> {
        let mut steps = Vec::new();
        for _ in 0..MAX_STEPS {
            let op = &program[value].op;
            value = match *op {
                Op::Load(address) if !program[address.buffer].read_only => return None,
                Op::Load(_) | Op::Fetch { .. } => {
                    return Some(Self { load: value, place: Place::of(program, op)?, steps });
                }
                Op::Unary(Unary::Bitcast, a) => a,
                Op::Binary(step @ (Binary::Xor | Binary::Add | Binary::Sub), a, b) => {
                    let swap = step != Binary::Sub && constant_bits(program, a).is_some();
                    let (a, b) = if swap { (b, a) } else { (a, b) };
                    steps.push((step, constant_bits(program, b)?));
                    a
                }
                _ => return None,
            };
        }
        None
    }

    /// What the resource must hold for the word to be zero.
    pub fn setting(&self) -> u64 {
        self.steps.iter().fold(0, |word, &(step, constant)| {
            let undo = match step {
                Binary::Add => Binary::Sub,
                Binary::Sub => Binary::Add,
                _ => step,
            };
            undo.apply(Type::I32, word, constant)
        })
    }
}

/// The words that an operation ORs in. It has the shape of a fence if there is one.
pub fn fence_words(program: &Program, value: Value) -> Vec<Word> {
    let (&Op::Binary(Binary::Or, a, b), Type::I32) = (&program[value].op, program[value].ty) else {
        return Vec::new();
    };
    let mut words: Vec<Word> = [a, b].into_iter().filter_map(|x| Word::of(program, x)).collect();
    // Where both operands are loads, a float's plain bits are what is being fenced.
    let is_data = |word: &Word| word.steps.is_empty() && program[word.load].ty == Type::F32;
    if words.len() == 2 && !words.iter().all(is_data) {
        words.retain(|word| !is_data(word));
    }
    words
}

/// The operands from which an operation lets the compiler learn something.
fn tested_operands(program: &Program, op: &Op, is_read: impl Fn(ResourceId) -> bool) -> Vec<Value> {
    use Binary::*;
    match *op {
        Op::Binary(binary, a, b) if binary.is_comparison() => vec![a, b],
        Op::Binary(UMin | UMax | SMin | SMax | FMin | FMax, a, b) => vec![a, b],
        // Some languages leave these undefined for most words, so the compiler may rule those out.
        Op::Binary(UDiv | SDiv | URem | SRem | ShiftLeft | UShiftRight | SShiftRight, _, b) => {
            vec![b]
        }
        Op::Load(address) => address.index.into_iter().collect(),
        Op::Fetch { at, .. } => at.to_vec(),
        // What is stored may be read back and tested.
        Op::Store(address, value) => {
            let stored = is_read(address.buffer).then_some(value);
            address.index.into_iter().chain(stored).collect()
        }
        Op::Unary(Unary::IsNan | Unary::IsInf, a) => vec![a],
        // A fragment shader may test what a vertex shader hands it.
        Op::Opaque(ref opaque)
            if opaque.name != Opaque::STAGE_OUTPUT || program.stage() != Some(Stage::Fragment) =>
        {
            opaque.operands.clone()
        }
        _ => Vec::new(),
    }
}

/// Each word that the program tests other than through a fence, with an operation that does.
pub fn tested(program: &Program) -> Vec<(Place, Value)> {
    let mut found = used_two_ways(program);
    let mut seen = vec![false; program.size()];
    let mut pending: Vec<(Value, Value)> = Vec::new();
    let read: FxHashSet<ResourceId> = (program.operations())
        .filter_map(|(_, load)| if let Op::Load(at) = load.op { Some(at.buffer) } else { None })
        .collect();
    for (test, operation) in program.operations().rev() {
        let operands = tested_operands(program, &operation.op, |buffer| read.contains(&buffer));
        pending.extend(operands.into_iter().map(|operand| (operand, test)));
    }
    // A fence stops the walk only for as long as its own word is not found to be tested.
    let mut stopped: Vec<(Value, Value)> = Vec::new();
    loop {
        let stops = |found: &[(Place, Value)], value| {
            let is_tested = |word: &Word| found.iter().any(|(place, _)| place.overlaps(word.place));
            !fence_words(program, value).iter().all(is_tested)
        };
        pending.extend(stopped.extract_if(.., |(value, _)| !stops(&found, *value)));
        if pending.is_empty() {
            return found;
        }
        while let Some((value, test)) = pending.pop() {
            if seen[value.index()] {
                continue;
            }
            if stops(&found, value) {
                stopped.push((value, test));
                continue;
            }
            seen[value.index()] = true;
            let place = Place::of(program, &program[value].op);
            found.extend(
                place.filter(|new| found.iter().all(|(old, _)| old != new)).zip(Some(test)),
            );
            pending.extend(program[value].op.operands().map(|operand| (operand, test)));
        }
    }
}

/// `(x | z) & (x | (z ^ ~0))` is `x`, so one word may not serve as a fence in two forms.
fn used_two_ways(program: &Program) -> Vec<(Place, Value)> {
    let mut forms: Vec<Word> = Vec::new();
    let mut found = Vec::new();
    for (fence, _) in program.operations() {
        for word in fence_words(program, fence) {
            let clashes = |old: &Word| old.place.overlaps(word.place) && old.steps != word.steps;
            if forms.iter().any(clashes) {
                found.push((word.place, fence));
            }
            if !forms.contains(&word) {
                forms.push(word);
            }
        }
    }
    found
}

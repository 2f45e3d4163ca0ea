//! Fences and their words: which operations are one, and which words the code tests outright.
//!
//! A fence hides a float because the compiler cannot know its word. So a word must be able to take
//! any value, and every word at the same time.

use fp64_lab_evaluator::ir::{
    Binary, Op, Opaque, Program, Resource, ResourceClass, ResourceId, Type, Unary, Value,
};
use fp64_lab_kernel::{INPUT_BINDING, Stage};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{constant_bits, loaded_buffers};
use crate::outcome::{Condition, Rule};

/// Steps from a load to a fence word that are followed.
const MAX_STEPS: usize = 8;
/// The words by which a vector, with the padding around it, can move a later member of its block.
const MAX_SHIFT: u32 = 12;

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

    /// The same word in another compilation, where GLSL's resources may be numbered otherwise.
    pub fn among(self, old: &[Resource], new: &[Resource]) -> Option<Self> {
        let old = old.iter().find(|old| (old.group, old.binding) == self.binding)?;
        let new = new.iter().find(|new| (&new.name, &new.block) == (&old.name, &old.block))?;
        // GLSL's loose uniforms share one block, in which a new `uvec4` moves those that follow it.
        let moved = |offset: u32| {
            let name = old.word_name(offset);
            let mut places = offset..=offset.saturating_add(MAX_SHIFT);
            places.find(|&at| new.word_name(at) == name).unwrap_or(offset)
        };
        Some(Self { binding: (new.group, new.binding), offset: self.offset.map(moved) })
    }

    /// Whether the two may be one word.
    pub fn overlaps(self, other: Self) -> bool {
        self.binding == other.binding && self.offset.zip(other.offset).is_none_or(|(a, b)| a == b)
    }
}

/// How a fence combines a float's bits with its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `bits + word`, which holds while any bit of the word is unknown.
    Add,
    /// `bits | word`, which holds while the word's last bit is unknown.
    Or,
}

/// A word that was read from a read-only resource, and changed at most one-to-one by constants.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// The operation that reads it.
    pub load: Value,
    /// Where from.
    pub place: Place,
    /// The form of the fence that it serves.
    pub form: Form,
    /// The operand of that fence that it is.
    pub operand: Value,
    /// The changes, last first.
    steps: Vec<(Binary, u64)>,
}

impl Word {
    fn of(program: &Program, operand: Value, form: Form) -> Option<Self> {
        let (mut value, mut steps) = (operand, Vec::new());
        for _ in 0..MAX_STEPS {
            let op = &program[value].op;
            value = match *op {
                Op::Load(address) if !program[address.buffer].read_only => return None,
                Op::Load(_) | Op::Fetch { .. } => {
                    let place = Place::of(program, op)?;
                    return Some(Self { load: value, place, form, operand, steps });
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

    /// Whether it is read from a uniform, which a driver may inline.
    pub fn is_uniform(&self, program: &Program) -> bool {
        matches!(program[self.load].op, Op::Load(at) if program[at.buffer].class == ResourceClass::Uniform)
    }

    /// Whether it looks more like what a fence hides: a float's plain bits, or a fenced constant.
    fn is_data(&self, program: &Program) -> bool {
        let is_float = program[self.load].ty == Type::F32;
        if is_float {
            self.steps.iter().all(|&step| step == (Binary::Xor, super::bits::SIGN_BIT))
        } else {
            self.steps.iter().any(|&(step, _)| step == Binary::Add)
        }
    }
}

/// The fences of a simplified program: each `bitcast<f32>(bits + word)` or `bitcast<f32>(bits | word)`.
pub struct Fences {
    /// By fence, its word. Where both operands could be the word, it has both.
    at: FxHashMap<Value, Vec<Word>>,
    /// One use of each word in each form, in the program's order.
    distinct: Vec<(Value, Word)>,
}

impl Fences {
    pub fn of(program: &Program) -> Self {
        let mut fences = Self { at: FxHashMap::default(), distinct: Vec::new() };
        for (_, cast) in program.operations().filter(|(_, cast)| cast.ty == Type::F32) {
            let Op::Unary(Unary::Bitcast, fence) = cast.op else { continue };
            let (form, operands) = match program[fence].op {
                Op::Binary(Binary::Add, a, b) => (Form::Add, [a, b]),
                Op::Binary(Binary::Or, a, b) => (Form::Or, [a, b]),
                _ => continue,
            };
            let mut words: Vec<Word> =
                operands.into_iter().filter_map(|x| Word::of(program, x, form)).collect();
            if !words.iter().all(|word| word.is_data(program)) {
                words.retain(|word| !word.is_data(program));
            }
            for word in &words {
                let is_same = |old: &Word| {
                    (old.place, old.form, &old.steps) == (word.place, word.form, &word.steps)
                };
                if !fences.words().any(is_same) {
                    fences.distinct.push((fence, word.clone()));
                }
            }
            fences.at.extend((!words.is_empty()).then_some((fence, words)));
        }
        fences
    }

    /// The words of the fence that an operation is, if it is one.
    pub fn words_at(&self, value: Value) -> impl Iterator<Item = &Word> {
        self.at.get(&value).into_iter().flatten()
    }

    /// The operand that an operation hides, if it is a fence.
    pub fn hidden(&self, program: &Program, value: Value) -> Option<Value> {
        let word = self.words_at(value).next()?.operand;
        Some(program[value].op.operands().find(|&operand| operand != word).unwrap_or(word))
    }

    /// Each word, once for each form that it is used in.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.distinct.iter().map(|(_, word)| word)
    }

    /// The same number for any two words that may be one.
    pub fn number(&self, word: &Word) -> usize {
        let is_computed = self.words().any(|other| other.place.offset.is_none());
        let position = self.words().position(|other| other.place == word.place);
        position.filter(|_| !is_computed).unwrap_or_default()
    }

    /// `(x | z) & (x | ~z)` and `x + z + ~z + 1` are `x`, so a word may serve in only one way.
    fn used_two_ways(&self) -> impl Iterator<Item = (Place, Value)> {
        let clashes = |(fence, word): &(Value, Word)| {
            let differs = |old: &Word| (old.form, &old.steps) != (word.form, &word.steps);
            let is_clash = self.words().any(|old| old.place.overlaps(word.place) && differs(old));
            is_clash.then_some((word.place, *fence))
        };
        self.distinct.iter().rev().filter_map(clashes)
    }
}

/// How much of a word a compiler may learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Everything but its sign bit, should it work out a value that the audit takes to be unknown.
    /// One additive fence still stands, and two cancel.
    LowBits,
    /// The same, from a fence over a value that it may well know. Two fences then also cancel if it
    /// knows enough to remove the arithmetic between them.
    LowBitsOfConstant,
    /// Enough to undo its fences.
    Whole,
    /// It may be replaced by a float that other code computed and found equal to it.
    Replaced,
}

/// An operation from which a compiler may learn a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leak {
    pub place: Place,
    pub extent: Extent,
    pub rule: Rule,
    pub at: Value,
}

/// What a compiler is taken to know of a module's words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Known {
    words: Vec<(Place, Extent)>,
    /// Some function could not be followed, and may find one of its own results equal to any operand
    /// of a function that it calls, other than a literal or a fence's result.
    pub equates_operands: bool,
    /// It is taken to leave each `fma` whole, for a device that rounds it once.
    pub fuses_fma: bool,
}

impl Known {
    /// The same, under some conditions.
    pub fn given(self, conditions: &[Condition]) -> Self {
        Self { fuses_fma: conditions.contains(&Condition::FusedFma), ..self }
    }

    /// How much it knows of a word, if anything.
    pub fn extent(&self, word: Place) -> Option<Extent> {
        self.words.iter().filter(|(place, _)| place.overlaps(word)).map(|&(_, extent)| extent).max()
    }

    /// Whether a fence with this word still hides a float.
    pub fn spares(&self, word: &Word) -> bool {
        self.extent(word.place) < Some(Extent::Whole)
    }

    /// Whether it knows the low bits of some word from a fenced constant.
    pub fn has_fenced_constant(&self) -> bool {
        self.words.iter().any(|(_, extent)| *extent == Extent::LowBitsOfConstant)
    }

    /// The words that it knows wholly.
    pub fn whole(&self) -> Vec<Place> {
        let whole = self.words.iter().filter(|(_, extent)| *extent >= Extent::Whole);
        whole.map(|&(place, _)| place).collect()
    }
}

impl FromIterator<(Place, Extent)> for Known {
    fn from_iter<I: IntoIterator<Item = (Place, Extent)>>(all: I) -> Self {
        let mut known = Vec::new();
        for learnt in all {
            known.extend((!known.contains(&learnt)).then_some(learnt));
        }
        Self { words: known, ..Self::default() }
    }
}

/// The operands from which an operation lets the compiler learn something, if they are integers.
pub fn tested_operands(op: &Op) -> Vec<Value> {
    use Binary::*;
    match *op {
        Op::Binary(binary, a, b) if binary.is_comparison() => vec![a, b],
        Op::Binary(UMin | UMax | SMin | SMax | FMin | FMax, a, b) => vec![a, b],
        // Some languages leave these undefined for most words, so the compiler may rule those out.
        Op::Binary(UDiv | SDiv | URem | SRem | ShiftLeft | UShiftRight | SShiftRight, _, b) => {
            vec![b]
        }
        Op::Load(address) | Op::Store(address, _) => address.index.into_iter().collect(),
        Op::Fetch { at, .. } => at.to_vec(),
        Op::Unary(Unary::IsNan | Unary::IsInf, a) => vec![a],
        _ => Vec::new(),
    }
}

/// The operands that an operation hands to code that may test them.
fn escaping_operands(program: &Program, op: &Op, read: &FxHashSet<ResourceId>) -> Vec<Value> {
    match *op {
        Op::Store(address, value) if read.contains(&address.buffer) => vec![value],
        Op::Opaque(ref opaque)
            if opaque.name != Opaque::STAGE_OUTPUT || program.stage() != Some(Stage::Fragment) =>
        {
            opaque.operands.clone()
        }
        _ => Vec::new(),
    }
}

/// Each word of a resource that reaches a test, with one such test. Only a fence that holds stops it.
pub fn tested(program: &Program, fences: &Fences, known: &Known) -> Vec<(Place, Value)> {
    let mut found: Vec<(Place, Value)> = fences.used_two_ways().collect();
    let mut seen = vec![false; program.size()];
    let mut pending: Vec<(Value, Value)> = Vec::new();
    let read = loaded_buffers(program);
    for (test, operation) in program.operations().rev() {
        let escaping = escaping_operands(program, &operation.op, &read);
        pending
            .extend(tested_operands(&operation.op).into_iter().chain(escaping).map(|x| (x, test)));
    }
    // A fence stops the walk only for as long as its own word is not found to be tested.
    let mut stopped: Vec<(Value, Value)> = Vec::new();
    loop {
        let stops = |found: &[(Place, Value)], value| {
            let is_tested = |word: &Word| found.iter().any(|(place, _)| place.overlaps(word.place));
            fences.words_at(value).any(|word| known.spares(word) && !is_tested(word))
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

//! Follows each float, and each fence word, as far as a compiler could.
//!
//! Integer code hides a float only once the float's last bit is gone: whatever is computed from
//! the rest cannot be the float again. Until then it may fold back, however it is written.

use fp64_lab_evaluator::ir::{Binary, Op, Program, ScopeId, Type, Unary, Value};
use rustc_hash::FxHashMap;

use super::Context;
use super::words::{Word, fence_words};
use crate::graph::{Role, constant_bits};

const SIGN: u64 = 1 << 31;

/// What a value holds of some floats.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Trail {
    /// It is computed from one, with no fence between.
    pub reaches: bool,
    /// Its bits that may depend on the last bit of one.
    pub last_bit: u64,
}

/// What a compiler can see in a value. Every field only grows as paths join.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Flow {
    /// The results of this code's float arithmetic.
    pub own: Trail,
    /// One such operation.
    pub source: Option<Value>,
    /// Whatever the caller computed.
    pub caller: Trail,
    /// A test of what the caller computed chose it, so its bits may spell that out.
    steered: bool,
    /// It may be an integer that was converted, with integer code after that or without.
    pub converted: bool,
    /// One such conversion with no integer code after it.
    pub conversion: Option<Value>,
    /// Its bits that may depend on the last bit of a fence word.
    pub word_bit: u64,
    /// A fence lies somewhere before it.
    pub after_fence: bool,
    /// It may be something other than a fence's result, give or take its sign.
    pub unfenced: bool,
    /// It may be a fence's result that integer code has changed.
    pub mangled: bool,
}

impl Trail {
    const WHOLE: Self = Self { reaches: true, last_bit: 1 };

    fn join(self, other: Self) -> Self {
        Self { reaches: self.reaches | other.reaches, last_bit: self.last_bit | other.last_bit }
    }
}

impl Flow {
    fn fresh() -> Self {
        Self { unfenced: true, ..Self::default() }
    }

    fn join(self, other: Self) -> Self {
        let is_whole = |flow: &Self| flow.own.last_bit != 0;
        Self {
            own: self.own.join(other.own),
            source: if is_whole(&self) || !is_whole(&other) { self.source } else { other.source },
            caller: self.caller.join(other.caller),
            steered: self.steered | other.steered,
            converted: self.converted | other.converted,
            conversion: self.conversion.or(other.conversion),
            word_bit: self.word_bit | other.word_bit,
            after_fence: self.after_fence | other.after_fence,
            unfenced: self.unfenced | other.unfenced,
            mangled: self.mangled | other.mangled,
        }
    }

    /// What a value of type `ty` holds for being chosen by a condition with this flow.
    fn choosing(self, ty: Type) -> Self {
        let caller = if ty.is_float() { Trail::default() } else { self.caller };
        Self { caller, steered: self.caller.reaches, ..Self::default() }
    }

    /// The same after an integer operation, which moves dependent bits as `moved` says.
    fn through(self, moved: impl Fn(u64) -> u64) -> Self {
        let trail = |trail: Trail| Trail { last_bit: moved(trail.last_bit), ..trail };
        Self {
            own: trail(self.own),
            caller: Trail { reaches: self.caller.reaches | self.steered, ..trail(self.caller) },
            word_bit: moved(self.word_bit),
            conversion: None,
            unfenced: true,
            mangled: self.word_bit != 0,
            ..self
        }
    }
}

/// Each value's flow. Only a fence with a word that `holds` hides its operand.
pub fn flows(program: &Program, context: Context, holds: impl Fn(&Word) -> bool) -> Vec<Flow> {
    let fences = program.operations().map(|(value, _)| {
        let words = fence_words(program, value);
        (!words.is_empty()).then(|| words.iter().any(&holds))
    });
    let fences: Vec<Option<bool>> = fences.collect();
    let repeats = program.operations().filter_map(|(_, operation)| match operation.op {
        Op::Repeat(again) => Some((operation.scope, again)),
        _ => None,
    });
    let flows = vec![Flow::default(); fences.len()];
    let mut pass =
        Pass { program, context, flows, repeats: repeats.collect(), stored: FxHashMap::default() };
    loop {
        let mut changed = false;
        for ((value, operation), fence) in program.operations().zip(&fences) {
            let plain = pass.step(value);
            let hidden = Flow { word_bit: 1, after_fence: true, ..Flow::default() };
            let flow = match fence {
                None => plain,
                Some(true) => hidden,
                Some(false) => plain.join(hidden),
            };
            if let Op::Store(address, _) = operation.op {
                let buffer = &program[address.buffer];
                let cell = pass.stored.entry((buffer.group, buffer.binding)).or_default();
                *cell = cell.join(flow);
            }
            let old = pass.flows[value.index()];
            pass.flows[value.index()] = old.join(flow);
            changed |= pass.flows[value.index()] != old;
        }
        if !changed || pass.repeats.is_empty() {
            return pass.flows;
        }
    }
}

struct Pass<'p> {
    program: &'p Program,
    context: Context,
    flows: Vec<Flow>,
    /// The condition on which each loop runs again.
    repeats: FxHashMap<ScopeId, Value>,
    /// By binding, since a compiler may forward a store to a load.
    stored: FxHashMap<(u32, Option<u32>), Flow>,
}

impl Pass<'_> {
    fn at(&self, value: Value) -> Flow {
        self.flows[value.index()]
    }

    fn step(&self, value: Value) -> Flow {
        let op = &self.program[value].op;
        let all = op.operands().map(|operand| self.at(operand)).fold(Flow::default(), Flow::join);
        let fresh = Flow { after_fence: all.after_fence, ..Flow::fresh() };
        match Role::of(op) {
            Role::Arithmetic => Flow { own: Trail::WHOLE, source: Some(value), ..fresh },
            // A test of the float, or its bits, gives back what the integer held.
            Role::Conversion => Flow {
                converted: true,
                conversion: Some(value),
                caller: Trail::default(),
                steered: false,
                ..all.through(anywhere)
            },
            Role::Reader => fresh,
            Role::Chooser => all,
            Role::Bits => {
                Flow { after_fence: all.after_fence, ..Flow::default() }.join(self.bits(value, all))
            }
        }
    }

    fn bits(&self, value: Value, all: Flow) -> Flow {
        let (op, ty) = (&self.program[value].op, self.program[value].ty);
        let is_supplied = self.context.supplies(self.program, value);
        let caller = if is_supplied { Trail::WHOLE } else { Trail::default() };
        let fresh = Flow { caller, ..Flow::fresh() };
        match *op {
            Op::Load(address) => {
                let buffer = &self.program[address.buffer];
                let stored = self.stored.get(&(buffer.group, buffer.binding));
                fresh.join(stored.copied().unwrap_or_default())
            }
            Op::Store(_, stored) => self.at(stored),
            Op::Unary(Unary::Bitcast | Unary::FNegate | Unary::FAbs, _) => all,
            // Choices could copy a float one bit at a time, and a loop could count up to it.
            Op::Select(condition, a, b) | Op::Merge(condition, a, b) => {
                self.at(a).join(self.at(b)).join(self.at(condition).choosing(ty))
            }
            Op::Carried { .. } => match self.repeats.get(&self.program[value].scope) {
                Some(&again) => all.join(self.at(again).choosing(ty)),
                None => all,
            },
            Op::Unary(Unary::Not, _) => all.through(|bits| bits),
            Op::Unary(..) => all.through(anywhere),
            Op::Binary(binary, a, b) => self.integer(binary, [a, b], all),
            _ => fresh,
        }
    }

    fn integer(&self, binary: Binary, [a, b]: [Value; 2], all: Flow) -> Flow {
        use Binary::*;
        let width = self.program[a].ty.bits();
        let right = constant_bits(self.program, b);
        let count = right.filter(|&count| count < width.into());
        match (binary, right.or(constant_bits(self.program, a)), count) {
            _ if binary.is_comparison() => all.through(|_| 0),
            (Xor, Some(SIGN), _) | (And, Some(0x7fff_ffff), _)
                if self.program[a].ty == Type::I32 =>
            {
                Flow { unfenced: self.at(if right.is_some() { a } else { b }).unfenced, ..all }
            }
            (And, Some(mask), _) => all.through(|bits| bits & mask),
            (Or, Some(mask), _) => all.through(|bits| bits & !mask),
            (And | AndNot | Or | Xor, ..) => all.through(|bits| bits),
            (ShiftLeft, _, Some(count)) => all.through(|bits| bits << count),
            (UShiftRight, _, Some(count)) => all.through(|bits| bits >> count),
            (Add | Sub | Mul, ..) => all.through(|bits| bits | bits.wrapping_neg()),
            _ => all.through(anywhere),
        }
    }
}

fn anywhere(bits: u64) -> u64 {
    if bits == 0 { 0 } else { u64::MAX }
}

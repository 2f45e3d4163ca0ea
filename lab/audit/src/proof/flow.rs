//! Follows each float as far as a compiler could.
//!
//! A float stays in sight through everything except two steps: a fence, and integer code that drops
//! the last bit of an approximate result. A mask does not hide an exact result, since a test of the
//! bits that it drops can make it do nothing.

use fp64_lab_evaluator::ir::{Binary, Op, Program, ScopeId, Type, Unary, Value};
use rustc_hash::FxHashMap;

use super::bits::{LAST_BIT, SIGN_BIT, SIGNIFICAND, moved, reads_integers, sign_change};
use super::constants::may_be_constant;
use super::context::Context;
use super::dataflow::{Fact, solve};
use super::words::{Extent, Fences, Form, Known, Place};
use crate::graph::{Role, constant, constant_bits};

/// The ways in which a value may lie under additive fences whose words are known but for the sign.
///
/// Two fences with such a word cancel. Bit `n` is set if the words that may have been added an odd
/// number of times are the set bits of `n`, so bit 0 means that every fence may cancel.
#[derive(Clone, Copy, Default, PartialEq)]
struct Parities(u8);

impl Parities {
    /// Words that are told apart. More share a place, which can only make a fence seem to cancel.
    const WORDS: usize = 3;
    const BARE: Self = Self(1);

    fn join(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn under(self, word: usize) -> Self {
        let flipped = |n: u8| 1 << (n ^ (1 << (word % Self::WORDS)));
        Self((0..8).filter(|n| self.0 >> n & 1 == 1).map(flipped).sum())
    }
}

/// What a compiler can see in a value.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Flow {
    /// Its bits that may depend on the last bit of a float that this code computed.
    pub own: u64,
    /// One operation that computed such a float.
    pub source: Option<Value>,
    /// Such a float may be the result of arithmetic, and not only of a conversion.
    arithmetic: bool,
    /// That arithmetic may be held to its last bit, as a root or a quotient by a variable is not.
    exact: bool,
    /// It is computed from what other code supplied, with no fence between. No mask hides that,
    /// since the other code may have tested the bits that the mask drops.
    pub caller: bool,
    /// A conversion that went into integer code, from where on it counts as the caller's.
    pub conversion: Option<Value>,
    /// Its bits that may depend on the last bit of that conversion.
    converted: u64,
    /// A test of what the caller computed chose it, so its bits may spell that out.
    steered: bool,
    /// Its bits that may depend on the last bit of a float under an additive fence.
    covered: u64,
    parities: Parities,
    /// Its bits that may be the sign or the exponent of a float under an OR fence. Tests may have
    /// told those bits of the word, so they are as good as unfenced.
    loose: u64,
    /// It may be a literal.
    pub literal: bool,
    /// Integer code may have made it, so it may fold to a constant.
    pub built: bool,
    /// It may hold something other than literals and this code's own results.
    pub foreign: bool,
}

impl Flow {
    /// Whether the additive fences over a float may cancel, and leave it in sight.
    pub fn may_cancel(self) -> bool {
        self.covered != 0 && self.parities.0 & 1 == 1
    }

    /// Whether its significand may be made of bits that an OR fence does not hide.
    pub fn is_rebuilt(self) -> bool {
        self.loose & SIGNIFICAND != 0
    }

    /// What a value of type `ty` holds for being chosen by a condition with this flow.
    fn choosing(self, ty: Type) -> Self {
        Self { caller: self.caller && !ty.is_float(), steered: self.caller, ..Self::default() }
    }
}

impl Fact for Flow {
    fn join(self, other: Self) -> Self {
        let prefers_other = self.source.is_none() || (self.own == 0 && other.own != 0);
        Self {
            own: self.own | other.own,
            source: if prefers_other { other.source } else { self.source },
            caller: self.caller | other.caller,
            converted: self.converted | other.converted,
            arithmetic: self.arithmetic | other.arithmetic,
            exact: self.exact | other.exact,
            conversion: self.conversion.or(other.conversion),
            steered: self.steered | other.steered,
            covered: self.covered | other.covered,
            loose: self.loose | other.loose,
            parities: self.parities.join(other.parities),
            literal: self.literal | other.literal,
            built: self.built | other.built,
            foreign: self.foreign | other.foreign,
        }
    }
}

/// Each value's flow. A fence hides its operand only as far as its word is not `known`.
pub fn flows(program: &Program, context: Context, fences: &Fences, known: &Known) -> Vec<Flow> {
    let repeats = program.operations().filter_map(|(_, operation)| match operation.op {
        Op::Repeat(again) => Some((operation.scope, again)),
        _ => None,
    });
    let constants = known.has_fenced_constant().then(|| may_be_constant(program, fences));
    let steps = Steps { program, context, fences, known, constants, repeats: repeats.collect() };
    solve(program, |value, flows| {
        steps.fence(value, flows).unwrap_or_else(|| steps.any(value, flows))
    })
}

struct Steps<'p> {
    program: &'p Program,
    context: Context,
    fences: &'p Fences,
    known: &'p Known,
    /// The values that a compiler may know, where that could make two fences cancel.
    constants: Option<Vec<bool>>,
    /// The condition on which each loop runs again.
    repeats: FxHashMap<ScopeId, Value>,
}

impl Steps<'_> {
    /// The flow out of a fence that holds.
    fn fence(&self, value: Value, flows: &[Flow]) -> Option<Flow> {
        let word = self.fences.words_at(value).find(|word| self.known.spares(word))?;
        let hidden = self.program[value].op.operands().find(|&operand| operand != word.operand);
        let under = flows[hidden.unwrap_or(word.operand).index()];
        let is_bare = under.own != 0 || under.caller;
        if word.form == Form::Or {
            let loose = if is_bare || under.loose != 0 { !SIGNIFICAND } else { 0 };
            return Some(Flow { loose: loose & u64::from(u32::MAX), ..Flow::default() });
        }
        let is_covered = is_bare || under.covered != 0;
        let parities = match self.known.extent(word.place) {
            Some(_) if is_covered => {
                let bare = if is_bare { Parities::BARE } else { Parities::default() };
                under.parities.join(bare).under(self.fences.number(word))
            }
            _ => Parities::default(),
        };
        Some(Flow {
            source: under.source,
            covered: if is_covered { LAST_BIT } else { 0 },
            parities,
            ..Flow::default()
        })
    }

    fn any(&self, value: Value, flows: &[Flow]) -> Flow {
        let (op, ty) = (&self.program[value].op, self.program[value].ty);
        let at = |operand: Value| flows[operand.index()];
        let all = || Flow::of_operands(op, flows);
        let arithmetic = Role::of(op) == Role::Arithmetic;
        let exact = match *op {
            Op::Unary(Unary::Sqrt | Unary::InverseSqrt, _) => false,
            Op::Binary(Binary::FDiv, _, divisor) => at(divisor).literal,
            _ => arithmetic,
        };
        let result =
            Flow { own: LAST_BIT, source: Some(value), arithmetic, exact, ..Flow::default() };
        match (Role::of(op), op) {
            // If `x * 1.0` vanishes, the fence on its result lies straight over the fence on `x`.
            (Role::Arithmetic, Op::Binary(..) | Op::Fma(..)) => {
                let survivors = self.survivors(op, flows).into_iter().flatten();
                let parities =
                    survivors.map(|x| at(x).parities).fold(result.parities, Parities::join);
                Flow { parities, ..result }
            }
            (Role::Arithmetic | Role::Conversion, _) => result,
            (Role::Reader, _) => Flow { built: true, foreign: true, ..Flow::default() },
            (Role::Chooser, _) | (_, Op::Unary(Unary::Bitcast, _)) => all(),
            (_, Op::Constant(_)) => Flow { literal: true, ..Flow::default() },
            // Choices could copy a float one bit at a time, and a loop could count up to it.
            (_, &(Op::Select(condition, a, b) | Op::Merge(condition, a, b))) => {
                at(a).join(at(b)).join(at(condition).choosing(ty))
            }
            (_, Op::Carried { .. }) => match self.repeats.get(&self.program[value].scope) {
                Some(&again) => all().join(at(again).choosing(ty)),
                None => all(),
            },
            (_, Op::Unary(..) | Op::Binary(..)) => match sign_change(self.program, op) {
                Some(operand) => at(operand),
                None => self.integer(op, all()),
            },
            _ if self.context.supplies(self.program, value) || self.is_replaced(op) => {
                Flow { caller: true, foreign: true, ..Flow::default() }
            }
            (_, Op::Load(_) | Op::Fetch { .. }) => Flow { foreign: true, ..Flow::default() },
            _ => Flow { built: !ty.is_float(), foreign: true, ..Flow::default() },
        }
    }

    fn is_replaced(&self, op: &Op) -> bool {
        let place = Place::of(self.program, op).filter(|_| !matches!(op, Op::Store(..)));
        let may_be_any = self.known.equates_operands && self.context == Context::Called;
        place.is_some_and(|place| may_be_any || self.known.extent(place) == Some(Extent::Replaced))
    }

    /// The operands that may be all that is left of some arithmetic.
    fn survivors(&self, op: &Op, flows: &[Flow]) -> [Option<Value>; 3] {
        let vanishes = |x: Value| self.may_be_identity(x, flows[x.index()]);
        match *op {
            // `1.0 / x` is not `x`.
            Op::Binary(Binary::FDiv, a, b) => [vanishes(b).then_some(a), None, None],
            Op::Binary(_, a, b) => [vanishes(b).then_some(a), vanishes(a).then_some(b), None],
            Op::Fma(a, b, c) => [
                (vanishes(b) && vanishes(c)).then_some(a),
                (vanishes(a) && vanishes(c)).then_some(b),
                (vanishes(a) || vanishes(b)).then_some(c),
            ],
            _ => [None; 3],
        }
    }

    fn may_be_identity(&self, value: Value, flow: Flow) -> bool {
        match constant(self.program, value) {
            Some(literal) => literal == 0.0 || literal.abs() == 1.0,
            None => {
                let is_known = |all: &Vec<bool>| flow.built || all[value.index()];
                flow.literal || self.constants.as_ref().is_some_and(is_known)
            }
        }
    }

    /// The flow out of integer code, whose operands hold `all`.
    fn integer(&self, op: &Op, all: Flow) -> Flow {
        let moved = |marked| moved(self.program, op, marked);
        // The other operand may hold the word too, and a mask may drop the only bit that is unknown.
        let variables = op.operands().filter(|&x| constant_bits(self.program, x).is_none());
        let may_cancel = variables.count() > 1 || all.parities != Parities::default();
        // Once a fenced constant has told all of a word but its sign, only that bit hides anything.
        let rests_on_sign = self.constants.is_some() && all.parities != Parities::default();
        let covered =
            if rests_on_sign && !reads_integers(op) { all.covered } else { moved(all.covered) };
        let keeps_sign = matches!(*op, Op::Binary(Binary::And, a, b)
            if [a, b].iter().any(|&x| constant_bits(self.program, x).is_some_and(|x| x & SIGN_BIT != 0)));
        let parities = match () {
            () if rests_on_sign && keeps_sign => all.parities,
            () if covered != 0 && may_cancel => Parities::BARE,
            () => Parities::default(),
        };
        let spells_out = all.steered || (reads_integers(op) && all.may_cancel());
        // Integer code may test a conversion's bits, as it may an argument's.
        let (own, fresh) = if all.arithmetic { (all.own, 0) } else { (0, all.own) };
        let converted = moved(all.converted | fresh);
        let conversion = all.conversion.or(all.source.filter(|_| moved(fresh) != 0));
        let own = if all.exact && !reads_integers(op) { own } else { moved(own) };
        Flow {
            own,
            arithmetic: own != 0,
            exact: all.exact && own != 0,
            caller: all.caller || spells_out || fresh != 0,
            conversion: conversion.filter(|_| converted != 0),
            converted,
            covered,
            parities,
            loose: moved(all.loose),
            literal: false,
            built: true,
            ..all
        }
    }
}

//! What code that uses fenced values can tell a compiler about a fence word.
//!
//! Where the compiler knows the float under a fence, a test of the result is a test of the word. So
//! every value that depends on a fence is tainted, until a step that is listed here clears it.

use std::cell::LazyCell;

use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Unary, Value};
use rustc_hash::FxHashSet;

use super::bits::{LAST_BIT, SIGN_BIT, SIGNIFICAND, anywhere, moved, reads_integers, sign_change};
use super::constants::{copies, ingredients, may_be_constant};
use super::dataflow::{Fact, solve};
use super::inlining::inlined_at;
use super::words::{Extent, Fences, Form, Known, Leak, Place, Word, tested, tested_operands};
use crate::graph::{Role, constant};
use crate::outcome::Rule;

/// What a value holds of one word.
#[derive(Clone, Copy, Default, PartialEq)]
struct Taint {
    /// Its bits that may hold the word's last bit, or with an OR fence any bit of its significand.
    last: u64,
    /// Its bits that may hold the word's sign bit, if the fence is additive.
    sign: u64,
    /// Integer code made it from the word, so a compiler may test it as an integer.
    mangled: bool,
    /// It is such an integer as a float, which a compiler may convert back.
    converted: bool,
    /// Its sign may have been changed.
    mirrored: bool,
    /// It may be something other than a fenced value.
    unfenced: bool,
    /// The compiler may know what lies under the word, so that a test of it is one of the word alone.
    over_constant: bool,
    /// Integer code put the word in it, where a later fence may cancel it.
    may_cancel: bool,
    /// That code may have negated the word. A later fence then cancels it whatever the word is, if
    /// the float operations between them vanish, and any of those may.
    negated: bool,
}

impl Fact for Taint {
    fn join(self, other: Self) -> Self {
        Self {
            last: self.last | other.last,
            sign: self.sign | other.sign,
            mangled: self.mangled | other.mangled,
            converted: self.converted | other.converted,
            mirrored: self.mirrored | other.mirrored,
            unfenced: self.unfenced | other.unfenced,
            over_constant: self.over_constant | other.over_constant,
            may_cancel: self.may_cancel | other.may_cancel,
            negated: self.negated | other.negated,
        }
    }
}

impl Taint {
    /// A value that holds nothing of the word, and may be a constant.
    const CLEAR: Self = Self {
        last: 0,
        sign: 0,
        mangled: false,
        converted: false,
        mirrored: false,
        unfenced: true,
        over_constant: false,
        may_cancel: false,
        negated: false,
    };

    fn holds_word(self) -> bool {
        self.last | self.sign != 0
    }

    /// What an integer test of it may tell.
    fn extent(self) -> Option<Extent> {
        if self.sign != 0 { Some(Extent::Whole) } else { self.low_bits() }
    }

    /// What a test of all its bits but the sign may tell.
    fn low_bits(self) -> Option<Extent> {
        let extent = if self.over_constant { Extent::LowBitsOfConstant } else { Extent::LowBits };
        (self.last != 0).then_some(extent)
    }

    /// The same, once nothing but a float's own bits can be told of the word.
    fn as_float(self, form: Form) -> Self {
        Self {
            last: anywhere(self.last) & low_bits_of(form),
            sign: anywhere(self.sign) & SIGN_BIT,
            mangled: false,
            converted: false,
            ..self
        }
    }
}

/// The bits of a word that are followed at its low end. A mask may drop the last bit of an ORed
/// word, and what it leaves of the significand must then be what hides the float.
fn low_bits_of(form: Form) -> u64 {
    if form == Form::Or { SIGNIFICAND } else { LAST_BIT }
}

/// Each operation of a simplified program from which a compiler may learn a word, beyond what it
/// has `known` already.
pub fn leaks(program: &Program, known: &Known) -> Vec<Leak> {
    let fences = Fences::of(program);
    let whole = |(place, at)| Leak { place, extent: Extent::Whole, rule: Rule::WordTested, at };
    let mut leaks: Vec<Leak> = tested(program, &fences, known).into_iter().map(whole).collect();
    leaks.extend(
        replaced(program, &fences, known)
            .into_iter()
            .map(|at| Leak { extent: Extent::Replaced, ..whole(at) }),
    );
    let constants = LazyCell::new(|| may_be_constant(program, &fences));
    for word in fences.words() {
        let is_tested =
            |leak: &Leak| leak.rule == Rule::WordTested && leak.place.overlaps(word.place);
        if known.spares(word) && !leaks.iter().any(is_tested) {
            let inlined =
                word.is_uniform(program).then(|| inlined_at(program, &fences, word.place));
            let inlined = inlined.into_iter().flatten().map(|at| whole((word.place, at)));
            leaks.extend(inlined.map(|leak| Leak { rule: Rule::WordInlined, ..leak }));
            leaks.extend(
                Analysis { program, fences: &fences, known, constants: &constants, word }.leaks(),
            );
        }
    }
    leaks.retain(|leak| known.extent(leak.place) < Some(leak.extent));
    leaks
}

/// Each word of a resource that may be found equal to another variable, with the test.
///
/// Inside `if x == settings.scale`, a compiler may use `x` wherever the uniform is read. Two orderings
/// of one pair may be merged into such a test.
fn replaced(program: &Program, fences: &Fences, known: &Known) -> Vec<(Place, Value)> {
    let mut pairs = FxHashSet::default();
    let mut may_equate = |op: &Op| match *op {
        Op::Binary(binary, a, b) if Role::of(op) == Role::Reader => {
            [a, b].iter().all(|&x| constant(program, x).is_none())
                && (!pairs.insert((a.min(b), a.max(b)))
                    || matches!(binary, Binary::FEqual | Binary::FLessOrGreater))
        }
        _ => reads_integers(op),
    };
    let tests = program.operations().filter(|(_, test)| may_equate(&test.op));
    ingredients(program, fences, known, tests.map(|(test, _)| test))
        .into_iter()
        .filter_map(|(x, test)| Place::of(program, &program[x].op).zip(Some(test)))
        .collect()
}

/// The taint of one word in one program.
struct Analysis<'p> {
    program: &'p Program,
    fences: &'p Fences,
    known: &'p Known,
    /// By value, whether a compiler may know it.
    constants: &'p [bool],
    word: &'p Word,
}

impl Analysis<'_> {
    fn leaks(&self) -> Vec<Leak> {
        let taints = solve(self.program, |value, taints| self.step(value, taints));
        let least = if self.word.form == Form::Or { Extent::Whole } else { Extent::LowBits };
        let leak = |at, extent| Leak {
            place: self.word.place,
            extent: least.max(extent),
            rule: Rule::WordRevealed,
            at,
        };
        let (mut leaks, mut zero_cuts) = (Vec::new(), [None, None]);
        for (value, operation) in self.program.operations() {
            let op = &operation.op;
            if let Some(extent) = self.told(value, &taints) {
                leaks.push(leak(value, extent));
            }
            for (seen, is_cut) in zero_cuts.iter_mut().zip(self.zero_cuts(op, &taints)) {
                let extent = || Taint::of_operands(op, &taints).low_bits().zip(Some(value));
                *seen = is_cut.then(extent).flatten().max(*seen);
            }
        }
        // Cuts just below and just above zero may be merged into a test for equality with it.
        if let [Some(below), Some(above)] = zero_cuts {
            let (extent, at) = below.max(above);
            leaks.push(leak(at, extent));
        }
        leaks
    }

    /// How much of the word one operation may give away.
    fn told(&self, value: Value, taints: &[Taint]) -> Option<Extent> {
        let (op, at) = (&self.program[value].op, |x: Value| taints[x.index()]);
        if let Some(word) = self.own_word(value) {
            // Adding the word to integer code that holds it already may cancel it.
            let under = Taint { over_constant: false, ..self.under(value, word, taints) };
            return under.extent().filter(|_| under.may_cancel && word.form == Form::Add);
        }
        let operands = match op {
            Op::Opaque(opaque) if opaque.name.starts_with("OpImage") => opaque.operands.clone(),
            _ => tested_operands(op),
        };
        let as_integer =
            |&x: &Value| !self.program[x].ty.is_float() || at(x).mangled || at(x).converted;
        let by_integers = operands.iter().filter(|x| as_integer(x)).filter_map(|&x| at(x).extent());
        let by_equality = match *op {
            // LLVM turns a float's equality with zero into a test of all its bits but the sign.
            Op::Binary(Binary::FEqual | Binary::FLessOrGreater, a, b) => {
                let tells = |x: Value, other: Value| {
                    at(x)
                        .low_bits()
                        .filter(|_| at(other).mirrored || self.may_be_threshold(other, x, taints))
                };
                tells(a, b).max(tells(b, a))
            }
            Op::Unary(Unary::IsNan | Unary::IsInf, a) => at(a).low_bits(),
            _ => None,
        };
        by_integers.max().max(by_equality)
    }

    /// Whether an ordering of a tainted float may cut the floats just below zero, and just above it.
    fn zero_cuts(&self, op: &Op, taints: &[Taint]) -> [bool; 2] {
        let &Op::Binary(order @ (Binary::FLess | Binary::FLessEqual), a, b) = op else {
            return [false; 2];
        };
        let may_be_zero = |x: Value, other: Value| match constant(self.program, x) {
            Some(literal) => literal.abs() <= f32::MIN_POSITIVE.into(),
            None => self.may_be_threshold(x, other, taints),
        };
        let cuts = |value: Value, threshold, is_below: bool| {
            let Taint { last, mirrored, .. } = taints[value.index()];
            let either = mirrored || constant(self.program, threshold).is_some_and(|x| x != 0.0);
            [is_below, !is_below]
                .map(|side| last != 0 && may_be_zero(threshold, value) && (side || either))
        };
        let (left, right) =
            (cuts(a, b, order == Binary::FLess), cuts(b, a, order != Binary::FLess));
        [left[0] || right[0], left[1] || right[1]]
    }

    /// Whether comparing `other` with `value` may come down to comparing it with a constant, as
    /// `z == -z` does.
    fn may_be_threshold(&self, value: Value, other: Value, taints: &[Taint]) -> bool {
        let is_mirror = || {
            let originals = copies(self.program, other);
            copies(self.program, value).iter().any(|copy| originals.contains(copy))
        };
        let is_mirrored = taints[value.index()].mirrored || taints[other.index()].mirrored;
        taints[value.index()].unfenced
            || self.constants[value.index()]
            || (is_mirrored && is_mirror())
    }

    /// The word of a fence, if it may be the one that is being followed.
    fn own_word(&self, fence: Value) -> Option<&Word> {
        self.fences.words_at(fence).find(|word| word.place.overlaps(self.word.place))
    }

    /// The taint of what a fence hides.
    fn under(&self, fence: Value, word: &Word, taints: &[Taint]) -> Taint {
        let hidden = self.program[fence].op.operands().find(|&operand| operand != word.operand);
        let hidden = hidden.unwrap_or(word.operand).index();
        let is_constant = word.place.overlaps(self.word.place) && self.constants[hidden];
        Taint { over_constant: taints[hidden].over_constant || is_constant, ..taints[hidden] }
    }

    /// The taint of the word itself, and so of the bits that a fence puts it in.
    fn fresh(&self) -> Taint {
        let sign = if self.word.form == Form::Add { SIGN_BIT } else { 0 };
        Taint { last: low_bits_of(self.word.form), sign, ..Taint::default() }
    }

    fn step(&self, value: Value, taints: &[Taint]) -> Taint {
        let (op, ty) = (&self.program[value].op, self.program[value].ty);
        let at = |operand: Value| taints[operand.index()];
        let all = || Taint::of_operands(op, taints);
        let holding = || self.fences.words_at(value).find(|word| self.known.spares(word));
        if let Some(word) = self.own_word(value).or_else(holding) {
            let under = self.under(value, word, taints);
            let Taint { last, sign, over_constant, may_cancel, negated, .. } =
                if under.mangled { under } else { under.as_float(self.word.form) };
            let fenced =
                Taint { last, sign, over_constant, may_cancel, negated, ..Taint::default() };
            let own = Taint { may_cancel: false, negated: false, ..fenced.join(self.fresh()) };
            return if self.own_word(value).is_some() { own } else { fenced };
        }
        let moved_by = |taint: Taint| {
            let [last, sign] = [taint.last, taint.sign].map(|bits| moved(self.program, op, bits));
            Taint { last, sign, over_constant: taint.over_constant, ..Taint::CLEAR }
        };
        let integer = |taint: Taint| Taint {
            mangled: taint.holds_word(),
            may_cancel: taint.holds_word(),
            negated: taint.holds_word() && (all().negated || self.negates(op, taints)),
            ..taint
        };
        match (Role::of(op), op) {
            (Role::Conversion, _) => Taint { converted: all().holds_word(), ..moved_by(all()) },
            // A float's integer part, exponent or order tells nothing of its bits.
            (Role::Reader | Role::Arithmetic, _) if !ty.is_float() => {
                if all().converted && ty != Type::Bool {
                    integer(moved_by(all()))
                } else {
                    Taint::CLEAR
                }
            }
            // An operation may vanish and leave one operand, if the compiler knows the others.
            (Role::Arithmetic | Role::Reader, _) => {
                let is_unknown = |x: &Value| !self.constants[x.index()];
                let unknown = op.operands().filter(is_unknown).count();
                let left = op.operands().map(|x| match unknown - usize::from(is_unknown(&x)) {
                    0 => at(x),
                    _ => Taint {
                        over_constant: false,
                        may_cancel: at(x).negated,
                        ..at(x).as_float(self.word.form)
                    },
                });
                Taint { mirrored: true, ..left.fold(Taint::CLEAR, Taint::join) }
            }
            (Role::Chooser, _) | (_, Op::Unary(Unary::Bitcast, _) | Op::Carried { .. }) => all(),
            (_, &(Op::Select(_, a, b) | Op::Merge(_, a, b))) => at(a).join(at(b)),
            (_, Op::Unary(..) | Op::Binary(..)) => match sign_change(self.program, op) {
                Some(operand) => Taint { mirrored: true, ..at(operand) },
                None => integer(moved_by(all())),
            },
            _ if self.is_load_of_word(op) => {
                integer(Taint { unfenced: true, over_constant: true, ..self.fresh() })
            }
            _ => Taint::CLEAR,
        }
    }

    /// Whether integer code may change the sign with which the word is in its result.
    fn negates(&self, op: &Op, taints: &[Taint]) -> bool {
        use Binary::*;
        match *op {
            Op::Binary(And | Or | Add | ShiftLeft | UShiftRight, ..)
            | Op::Load(_)
            | Op::Fetch { .. } => false,
            Op::Binary(Sub, _, subtracted) => taints[subtracted.index()].holds_word(),
            _ => true,
        }
    }

    fn is_load_of_word(&self, op: &Op) -> bool {
        matches!(op, Op::Load(_) | Op::Fetch { .. })
            && Place::of(self.program, op).is_some_and(|place| place.overlaps(self.word.place))
    }
}

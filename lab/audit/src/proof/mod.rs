//! The proof that fast-math cannot change a program.
//!
//! Nothing is proved unless it is listed. Each operation must have one of the [`forms`], and the
//! operands of a float operation must show no other float operation, by the [`flow`] of floats.
//! Fences hide floats only while their [`words`] are unknown, which [`taint`] decides.
//! docs/proof.md gives the argument for each form.

mod bits;
mod constants;
mod context;
mod dataflow;
mod flow;
mod forms;
mod inlining;
mod taint;
mod unordered;
mod words;

use fp64_lab_evaluator::ir::{Binary, Op, Opaque, Program, Value};
use rustc_hash::FxHashSet;

use self::bits::reads_integers;
use self::constants::{copied, copies, ingredients, is_integer_code};
pub use self::context::Context;
use self::flow::Flow;
use self::forms::Forms;
pub(crate) use self::taint::leaks;
pub(crate) use self::unordered::nan_tests;
pub(crate) use self::words::{Extent, Fences, Form, Known, Leak, Place, Word, tested};
use crate::graph::Role;
use crate::outcome::{Premise, Rule};

/// Float operations among which a line is sought for the premise that all of them share. The first
/// few may be the lab's own, which have none.
const FLOATS_NAMED: usize = 4;

const UNFENCED_RESULT: &str = "this result reaches the caller's float code unfenced";
const BESIDE_INTEGERS: &str = "this result is written unfenced beside integers, which FXC may copy \
                               with the same float instruction, and so flush";
const UNFENCED_OPERAND: &str =
    "an operand comes from other float code, such as the caller's, unfenced";
const UNFENCED_INTEGER: &str = "an operand is an integer's bits, unfenced; a compiler that finds \
                                them equal to another float's may use that float";
const CANCELLED_FENCE: &str = "an operand's fence may cancel, against integer code or a second \
                               fence with the same word; fence it with another word";

/// One reason why there is no proof.
#[derive(Clone, Debug)]
pub(crate) struct Hazard {
    /// The operation to blame.
    pub at: Value,
    pub rule: Rule,
    pub message: String,
    /// The operations that it lays open, if a caller's tests and fences could have brought it about.
    pub undone: Vec<Value>,
}

/// What the proof makes of a program. It is proved if there are no hazards.
#[derive(Default)]
pub(crate) struct Proof {
    pub hazards: Vec<Hazard>,
    /// Each operation that is accepted only on a premise.
    pub premises: Vec<(Value, Premise)>,
}

/// Tries to prove a simplified program, against a compiler that has some words `known`.
pub(crate) fn prove(program: &Program, context: Context, known: &Known) -> Proof {
    let fences = Fences::of(program);
    let flows = flow::flows(program, context, &fences, known);
    let equated = equated(program, &fences, known, &flows);
    let writes_integers = (program.operations())
        .any(|(_, operation)| written(&operation.op).is_some_and(|x| !program[x].ty.is_float()));
    let operands = Operands {
        program,
        context,
        fences: &fences,
        known,
        flows: &flows,
        equated,
        writes_integers,
    };
    let (forms, live) = (Forms::new(program, &flows, known.fuses_fma), program.liveness());
    let mut proof = Proof::default();
    for (value, operation) in program.operations().filter(|(value, _)| live[value.index()]) {
        let may_be_bare =
            |operand| forms.takes_pixel(value) || forms.takes_conversion(value, operand);
        for operand in operation.op.operands().filter(|&operand| !may_be_bare(operand)) {
            if let Some((at, (rule, message))) = operands.shown(value, operand) {
                let flow = flows[operand.index()];
                let user = [UNFENCED_INTEGER, CANCELLED_FENCE].contains(&message).then_some(value);
                let source = flow.source.filter(|_| flow.own == 0 && flow.may_cancel());
                let undone = user.into_iter().chain(source).collect();
                proof.hazards.push(Hazard { at, rule, message: message.to_owned(), undone });
            }
            let Flow { foreign, built, .. } = flows[operand.index()];
            let is_unfenced = Role::of(&operation.op).reads_floats() && (foreign || built);
            let may_be_equated = is_unfenced && context == Context::Called;
            proof.premises.extend(may_be_equated.then_some((value, Premise::UnequatedOperand)));
            let returned =
                flows[operand.index()].conversion.filter(|_| context.receives(program, value));
            proof.premises.extend(returned.zip(Some(Premise::RoundedConversion)));
        }
        match forms.accept(value) {
            Ok(premise) => proof.premises.extend(Some(value).zip(premise)),
            Err((rule, message)) => {
                proof.hazards.push(Hazard { at: value, rule, message, undone: Vec::new() })
            }
        }
        for word in fences.words_at(value) {
            proof.premises.push((word.load, Premise::HiddenWord));
            proof
                .premises
                .extend(word.is_uniform(program).then_some((word.load, Premise::UniformWord)));
        }
    }
    // Even a move may be a float instruction: FXC indexes a matrix with dot products.
    let used = || program.operations().filter(|(value, _)| live[value.index()]);
    let arithmetic = used().filter(|(_, operation)| Role::of(&operation.op).reads_floats());
    let floats = arithmetic.take(FLOATS_NAMED).chain(used().find(|(_, x)| x.ty.is_float()));
    proof.premises.extend(floats.map(|(value, _)| (value, Premise::NormalValues)));
    proof
}

/// The values that an integer test compares with anything but literals and this code's fenced results.
///
/// Inside `if bitcast<u32>(x) == k`, a compiler may use `x` for `k`.
fn equated(program: &Program, fences: &Fences, known: &Known, flows: &[Flow]) -> FxHashSet<Value> {
    let is_other = |x: Value| flows[x.index()].foreign || flows[x.index()].own != 0;
    let is_test = |op: &Op| reads_integers(op) && op.operands().any(is_other);
    let tests = program.operations().filter(|(_, x)| is_test(&x.op)).map(|(test, _)| test);
    ingredients(program, fences, known, tests).into_iter().map(|(value, _)| value).collect()
}

/// The value that an operation writes to a buffer or an output.
fn written(op: &Op) -> Option<Value> {
    match *op {
        Op::Store(_, value) | Op::Output(_, value) => Some(value),
        Op::Opaque(ref opaque) if opaque.name == Opaque::STAGE_OUTPUT => {
            opaque.operands.first().copied()
        }
        _ => None,
    }
}

/// Checks that no operand shows a float operation to another.
struct Operands<'p> {
    program: &'p Program,
    context: Context,
    fences: &'p Fences,
    known: &'p Known,
    flows: &'p [Flow],
    /// Values that a compiler may replace with the bits of an unfenced float.
    equated: FxHashSet<Value>,
    /// Some value that the program writes out is not a float.
    writes_integers: bool,
}

impl Operands<'_> {
    /// What `operand` shows to the operation `user`, and which operation to blame for it.
    fn shown(&self, user: Value, operand: Value) -> Option<(Value, (Rule, &'static str))> {
        let (op, flow) = (&self.program[user].op, self.flows[operand.index()]);
        let reads_floats = Role::of(op).reads_floats();
        let is_returned = self.context.receives(self.program, user);
        let compound = |value: Value| self.program[value].origin.compound;
        match flow.source {
            // The built-in has no accepted form, and is reported as a whole.
            Some(source)
                if source == operand
                    && compound(user).is_some()
                    && compound(source) == compound(user) =>
            {
                None
            }
            Some(source) if flow.own != 0 && (reads_floats || reads_integers(op)) => {
                Some((user, link(&self.program[source].op, op)))
            }
            Some(source) if is_returned && (flow.own != 0 || flow.may_cancel()) => {
                Some((source, (Rule::Boundary, UNFENCED_RESULT)))
            }
            Some(source)
                if flow.own != 0 && self.writes_integers && written(op) == Some(operand) =>
            {
                Some((source, (Rule::Combine, BESIDE_INTEGERS)))
            }
            _ if reads_floats && flow.caller => Some((user, (Rule::Boundary, UNFENCED_OPERAND))),
            _ if reads_floats && flow.may_cancel() => {
                Some((user, (Rule::Combine, CANCELLED_FENCE)))
            }
            _ if reads_floats && flow.built && !self.is_masked_result(operand) => {
                Some((user, (Rule::Boundary, UNFENCED_INTEGER)))
            }
            _ if flow.is_rebuilt()
                && (reads_floats || (is_returned && self.program[operand].ty.is_float())) =>
            {
                Some((user, (Rule::Boundary, UNFENCED_INTEGER)))
            }
            _ if reads_floats && flow.literal && self.is_equated(operand) => {
                Some((user, (Rule::Boundary, UNFENCED_INTEGER)))
            }
            _ => None,
        }
    }

    /// Whether a test equates a float that is chosen at run time, as from a table of literals.
    fn is_equated(&self, float: Value) -> bool {
        !self.equated.is_empty()
            && copies(self.program, float).iter().any(|copy| self.equated.contains(copy))
    }

    /// Whether it is an OR fence over a result whose own bits are tested. A mask that leaves only
    /// the exponent may then leave that result.
    fn is_tested_under_or(&self, value: Value) -> bool {
        let is_or = self.fences.words_at(value).any(|word| word.form == Form::Or);
        let hidden = self.fences.hidden(self.program, value).filter(|_| is_or);
        hidden.is_some_and(|bits| self.flows[bits.index()].own != 0 && self.is_equated(bits))
    }

    /// Whether integer code made a float only from this code's results, and no test equates those.
    fn is_masked_result(&self, float: Value) -> bool {
        if self.known.equates_operands && self.context == Context::Called {
            return false;
        }
        let parts = ingredients(self.program, self.fences, self.known, [float].into_iter());
        parts.into_iter().all(|(part, _)| {
            let op = &self.program[part].op;
            (Role::of(op) == Role::Arithmetic
                || is_integer_code(op)
                || copied(self.program, op).is_some())
                && !self.equated.contains(&part)
                && !self.is_tested_under_or(part)
        })
    }
}

/// The first rule that applies where one operation feeds another.
fn link(source: &Op, user: &Op) -> (Rule, &'static str) {
    use Binary::{FAdd, FDiv, FMul, FSub};
    match (source, user) {
        (Op::Binary(FMul, ..), Op::Binary(FAdd | FSub, ..)) => {
            (Rule::Contract, "a product feeds this sum, and the two may be fused")
        }
        (Op::Binary(FAdd | FSub, ..), Op::Binary(FAdd | FSub, ..))
        | (Op::Binary(FMul | FDiv, ..), Op::Binary(FMul | FDiv, ..)) => {
            (Rule::Reassociate, "this chain of operations may be taken in any order")
        }
        (Op::Binary(FAdd | FSub, ..), Op::Binary(FMul, ..)) => {
            (Rule::Distribute, "this product may be distributed over the sum that feeds it")
        }
        _ if Role::of(source) == Role::Conversion => {
            (Rule::Combine, "the compiler may use the integer and skip its rounding to a float")
        }
        _ => {
            (Rule::Combine, "an unfenced result feeds this, and the two may be simplified together")
        }
    }
}

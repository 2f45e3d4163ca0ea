//! The proof: no float operation is in sight of another, and none can be rewritten alone.

mod constants;
mod context;
mod flow;
mod reveal;
mod unordered;
mod words;

use fp64_lab_evaluator::ir::{Binary, Op, Opaque, Program, Unary, Value};
use fp64_lab_results::audit::Rule;

use self::constants::{Known, is_power_of_two};
pub use self::context::Context;
use self::flow::Flow;
pub(crate) use self::words::{Place, Word, fence_words, tested};
use crate::graph::{Role, constant, is_scalar_length};

/// Constructs whose results are new values, and which hand their operands to no other code.
const SEALED: [&str; 15] = [
    Opaque::STAGE_INPUT,
    Opaque::STAGE_OUTPUT,
    "the built-in ",
    Opaque::PRIVATE_VARIABLE,
    "OpImageSample",
    "OpImageFetch",
    "OpImageGather",
    "OpImageDrefGather",
    "OpImageQuery",
    "OpImageWrite",
    "OpSampledImage",
    "OpKill",
    "OpTerminateInvocation",
    "OpControlBarrier",
    "OpMemoryBarrier",
];
const DERIVATIVES: [&str; 2] = ["OpDPd", "OpFwidth"];

/// One reason why there is no proof.
#[derive(Clone, Debug)]
pub(crate) struct Hazard {
    /// The operation to blame.
    pub at: Value,
    pub rule: Rule,
    pub message: String,
}

/// Each word that a program gives away, with the rule and the test by which it does.
pub(crate) fn leaks(program: &Program) -> Vec<(Place, Rule, Value)> {
    let tested = tested(program).into_iter().map(|(word, at)| (word, Rule::WordTested, at));
    let mut leaks: Vec<(Place, Rule, Value)> = tested.collect();
    if !has_comparison(program) {
        return leaks;
    }
    // A value fenced by a word that is known is not fenced, so comparing it may reveal another.
    loop {
        let is_known = |word: Place| leaks.iter().any(|(place, ..)| place.overlaps(word));
        let flows = flow::flows(program, Context::EntryPoint, |word| !is_known(word.place));
        let mut revealed = reveal::revealed(program, &flows);
        revealed.retain(|&(word, _)| leaks.iter().all(|&(place, ..)| place != word));
        if revealed.is_empty() {
            return leaks;
        }
        leaks.extend(revealed.into_iter().map(|(word, at)| (word, Rule::WordRevealed, at)));
    }
}

/// Everything in a simplified program that fast-math may rewrite, if the `tested` words are known.
pub(crate) fn hazards(program: &Program, context: Context, tested: &[Place]) -> Vec<Hazard> {
    let holds = |word: &Word| !tested.iter().any(|place| place.overlaps(word.place));
    let flows = flow::flows(program, context, holds);
    let last_bit_is_tested = program.operations().any(|(_, test)| {
        (is_integer_test(&test.op) || Role::of(&test.op) == Role::Conversion)
            && test.op.operands().any(|x| flows[x.index()].caller.last_bit != 0)
    });
    let known = constants::known(program);
    let mut check =
        Check { program, context, flows, known, last_bit_is_tested, hazards: Vec::new() };
    let (live, nan_tests) = (program.liveness(), unordered::nan_tests(program));
    for (value, _) in program.operations().filter(|(value, _)| live[value.index()]) {
        check.operands(value);
        let nan_test =
            nan_tests[value.index()].then(|| (Rule::AssumeFinite, FOLDED_TEST.to_owned()));
        if let Some((rule, message)) = nan_test.or_else(|| check.alone(value)) {
            check.hazards.push(Hazard { at: value, rule, message });
        }
    }
    check.hazards
}

fn is_integer_test(op: &Op) -> bool {
    matches!(op, Op::Binary(binary, ..) if binary.is_comparison()) && Role::of(op) == Role::Bits
}

struct Check<'p> {
    program: &'p Program,
    context: Context,
    flows: Vec<Flow>,
    known: Vec<Known>,
    /// Testing or converting an argument's last bit lets the compiler put back what a mask took away.
    last_bit_is_tested: bool,
    hazards: Vec<Hazard>,
}

impl Check<'_> {
    /// Notes each operand through which an operation sees other float arithmetic.
    fn operands(&mut self, value: Value) {
        let op = &self.program[value].op;
        let reads_floats = Role::of(op).reads_floats();
        let reaches_caller = self.context.receives(self.program, value);
        for operand in op.operands() {
            let Flow { own, source, caller, conversion, .. } = self.flows[operand.index()];
            let source = source.filter(|_| own.last_bit != 0);
            let is_callers = caller.last_bit != 0 || (caller.reaches && self.last_bit_is_tested);
            let compound = |value: Value| self.program[value].origin.compound;
            let (at, (rule, message)) = match source {
                // The built-in is reported as a whole.
                Some(source)
                    if source == operand
                        && compound(value).is_some()
                        && compound(source) == compound(value) =>
                {
                    continue;
                }
                Some(source) if reads_floats || is_integer_test(op) => {
                    (value, link(&self.program[source].op, op))
                }
                Some(source) if reaches_caller => (source, (Rule::Boundary, UNFENCED_RESULT)),
                None if reads_floats && is_callers => (
                    value,
                    (Rule::Boundary, "an operand comes from the caller's float code unfenced"),
                ),
                // The caller may convert it back, or compare it with another.
                None if reaches_caller => {
                    let Some(conversion) = conversion else { continue };
                    (conversion, (Rule::Boundary, UNFENCED_RESULT))
                }
                _ => continue,
            };
            self.hazards.push(Hazard { at, rule, message: message.to_owned() });
        }
    }

    /// What may become of an operation whatever fences surround it.
    fn alone(&self, value: Value) -> Option<(Rule, String)> {
        use Binary::*;
        let operation = &self.program[value];
        let number = |operand| constant(self.program, operand);
        let is_converted = |operand: Value| self.flows[operand.index()].converted;
        let is_zero = |operand| number(operand) == Some(0.0);
        let is_scale = |operand| number(operand).is_some_and(is_power_of_two);
        let is_huge =
            |operand| number(operand).is_some_and(|x| x.is_nan() || x.abs() >= f32::MAX.into());
        if let Some(compound) = operation.origin.compound
            && (Role::of(&operation.op) == Role::Arithmetic || is_scalar_length(operation))
        {
            let name = self.program.compound_name(compound);
            let message = format!("`{name}` is several operations; write them out to fence them");
            return Some((Rule::BuiltIn, message));
        }
        let (rule, message) = match operation.op {
            Op::Fma(a, b, _) if !is_scale(a) && !is_scale(b) => {
                (Rule::Unfuse, "`fma` may round once or twice")
            }
            Op::Binary(FMul, a, b) if is_zero(a) || is_zero(b) => {
                (Rule::DropZero, "a product with a literal zero may be dropped")
            }
            // A power of two times a reciprocal is the quotient exactly.
            Op::Binary(FDiv, a, b) if !is_scale(a) && self.known[b.index()] == Known::Any => (
                Rule::Reciprocal,
                "dividing by a constant may become multiplying by its reciprocal",
            ),
            Op::Unary(Unary::Transcendental(_), _) | Op::Binary(Pow | Atan2, ..) => {
                (Rule::BuiltIn, "fast-math may choose any approximation of this function")
            }
            Op::Unary(Unary::IsNan | Unary::IsInf, _) => (Rule::AssumeFinite, FOLDED_TEST),
            Op::Binary(FEqual | FLessOrGreater | FLess | FLessEqual, a, b) => {
                if a == b || is_huge(a) || is_huge(b) {
                    (Rule::AssumeFinite, FOLDED_TEST)
                } else if is_converted(a) && is_converted(b) {
                    (Rule::Combine, SKIPPED_CONVERSION)
                } else {
                    return None;
                }
            }
            Op::Unary(Unary::FToU | Unary::FToS | Unary::FToF, a) if is_converted(a) => {
                (Rule::Combine, SKIPPED_CONVERSION)
            }
            Op::Opaque(ref opaque) => {
                let is_among = |names: &[&str]| names.iter().any(|x| opaque.name.starts_with(x));
                if is_among(&SEALED) {
                    return None;
                }
                if !is_among(&DERIVATIVES) {
                    return Some((Rule::Unfollowed, format!("cannot follow {}", opaque.name)));
                }
                (Rule::BuiltIn, "a derivative is a subtraction that cannot be fenced")
            }
            _ => return None,
        };
        Some((rule, message.to_owned()))
    }
}

const UNFENCED_RESULT: &str = "this result reaches the caller's float code unfenced";
const FOLDED_TEST: &str = "fast-math may assume that no float is NaN or infinite; test the bits";
const SKIPPED_CONVERSION: &str =
    "the compiler may use the integer and skip its rounding to a float";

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
        _ => {
            (Rule::Combine, "an unfenced result feeds this, and the two may be simplified together")
        }
    }
}

/// How many tests may give a fence word away.
pub(crate) fn revealing_tests(program: &Program) -> usize {
    if !has_comparison(program) {
        return 0;
    }
    reveal::revealing(program, &flow::flows(program, Context::EntryPoint, |_| true)).len()
}

fn has_comparison(program: &Program) -> bool {
    program.operations().any(|(_, x)| matches!(x.op, Op::Binary(op, ..) if op.is_comparison()))
}

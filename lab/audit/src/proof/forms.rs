//! The table of operations that the proof accepts. Anything else has no proof.
//!
//! Each row assumes that the operands show no other float operation, which the flow establishes.

use fp64_lab_evaluator::ir::{Binary, Input, Op, Opaque, Program, Type, Unary, Value};

use super::constants::copies;
use super::context::is_sealed;
use super::flow::Flow;
use super::unordered::nan_tests;
use crate::graph::{Role, constant, constant_bits, is_scalar_length};
use crate::outcome::{Premise, Rule};

const DERIVATIVES: [&str; 2] = ["OpDPd", "OpFwidth"];
const SIGNED_LEADING_BIT: &str = "FindSMsb";
const CLAMPS: [&str; 2] = ["FClamp", "NClamp"];
/// The other built-ins that only compare and choose.
const CHOOSERS: [&str; 2] = ["FSign", "Step"];

/// Powers of two that are normal, and whose reciprocals are.
const MAX_EXPONENT: i32 = 126;
/// Powers of two by which no 32-bit integer overflows.
const MAX_CONVERSION_EXPONENT: i32 = 95;

/// The table, for one program.
pub struct Forms<'p> {
    program: &'p Program,
    flows: &'p [Flow],
    nan_tests: Vec<bool>,
    fuses_fma: bool,
}

impl<'p> Forms<'p> {
    pub fn new(program: &'p Program, flows: &'p [Flow], fuses_fma: bool) -> Self {
        Self { program, flows, nan_tests: nan_tests(program), fuses_fma }
    }

    /// Accepts an operation, perhaps on a premise, or says why it has no accepted form.
    pub fn accept(&self, value: Value) -> Result<Option<Premise>, (Rule, String)> {
        use {Binary::*, Unary::*};
        let op = &self.program[value].op;
        let (exact, accurate) = (Ok(None), Ok(Some(Premise::Accuracy)));
        if self.nan_tests[value.index()] || is_scalar_length(&self.program[value]) {
            return Err(self.refusal(value));
        }
        match *op {
            Op::Opaque(ref opaque) if is_sealed(opaque) => exact,
            Op::Opaque(_) => Err(self.refusal(value)),
            _ if self.built_in(value) == Some(SIGNED_LEADING_BIT) => Err(self.refusal(value)),
            _ if Role::of(op) == Role::Bits => exact,
            _ if !self.is_single_precision(value) || !self.stands_alone(value) => {
                Err(self.refusal(value))
            }
            Op::Binary(FAdd | FSub, a, b) if !self.are_literals(a, b) => exact,
            Op::Binary(FMul, a, b) if !self.are_literals(a, b) && !self.has_zero(a, b) => exact,
            Op::Binary(FDiv, a, b) if !self.are_literals(a, b) && self.is_scale(b) => exact,
            Op::Fma(a, b, c) if self.fuses_fma && self.is_irreducible(a, b, c) => {
                Ok(Some(Premise::FusedFma))
            }
            Op::Binary(Ldexp, _, exponent) if self.is_small_exponent(exponent) => exact,
            Op::Unary(Floor | Ceil | Trunc | Round | UToF | SToF, _) => exact,
            Op::Binary(FMin | FMax, ..) => exact,
            Op::Binary(FEqual | FLessOrGreater | FLess | FLessEqual, a, b)
                if a != b && !self.is_extreme(a) && !self.is_extreme(b) =>
            {
                exact
            }
            Op::Binary(FDiv, _, divisor) if self.is_read_at_run_time(divisor) => accurate,
            Op::Unary(Sqrt | InverseSqrt, _) => accurate,
            Op::Unary(FToU | FToS, _) => Ok(Some(Premise::InRange)),
            _ => Err(self.refusal(value)),
        }
    }

    /// Whether `operand` is a conversion that its `user` may take with no fence between.
    ///
    /// `f32(n) * 2^k` is the same wherever the conversion is rounded, and an operation that is only
    /// held to WGSL's accuracy need not be the same.
    pub fn takes_conversion(&self, user: Value, operand: Value) -> bool {
        let is_scale = |x| self.exponent(x).is_some_and(|k| k <= MAX_CONVERSION_EXPONENT);
        let is_conversion = matches!(self.program[operand].op,
            Op::Unary(Unary::UToF | Unary::SToF, n) if self.program[n].ty == Type::I32);
        is_conversion
            && match self.program[user].op {
                Op::Binary(Binary::FMul, a, b) => is_scale(a) || is_scale(b),
                _ => self.accept(user) == Ok(Some(Premise::Accuracy)),
            }
    }

    /// Whether `user` makes an integer of a pixel's `x` or `y`. Those are half way between two
    /// integers, so no rounding in the driver's code moves the result.
    pub fn takes_pixel(&self, user: Value) -> bool {
        matches!(self.program[user].op, Op::Unary(Unary::FToU | Unary::FToS, centre)
            if matches!(self.program[centre].op, Op::Input(Input::FragCoord(0 | 1))))
    }

    fn is_single_precision(&self, value: Value) -> bool {
        let values = self.program[value].op.operands().chain([value]);
        values.map(|x| self.program[x].ty).all(|ty| ty == Type::F32 || !ty.is_float())
    }

    /// Whether it is an operation of its own, or part of a built-in that only compares and chooses.
    fn stands_alone(&self, value: Value) -> bool {
        let Some(name) = self.built_in(value) else { return true };
        CHOOSERS.contains(&name) || (CLAMPS.contains(&name) && self.has_ordered_bounds(value))
    }

    /// Whether a part of `clamp`, which is `min(max(x, low), high)`, has literal bounds in order.
    fn has_ordered_bounds(&self, value: Value) -> bool {
        let Op::Binary(Binary::FMin, raised, high) = self.program[value].op else { return true };
        let Op::Binary(Binary::FMax, _, low) = self.program[raised].op else { return false };
        self.number(low).zip(self.number(high)).is_some_and(|(low, high)| low <= high)
    }

    fn built_in(&self, value: Value) -> Option<&'static str> {
        self.program[value].origin.compound.map(|compound| self.program.compound_name(compound))
    }

    fn number(&self, value: Value) -> Option<f64> {
        constant(self.program, value)
    }

    /// The `k` of a literal that is `2^k` or its negative, unless `k` is too large either way.
    fn exponent(&self, value: Value) -> Option<i32> {
        let (fraction, above) = libm::frexp(self.number(value)?.abs());
        Some(above - 1).filter(|k| fraction == 0.5 && k.abs() <= MAX_EXPONENT)
    }

    fn is_scale(&self, value: Value) -> bool {
        self.exponent(value).is_some()
    }

    fn is_small_exponent(&self, value: Value) -> bool {
        let exponent = constant_bits(self.program, value).map(|bits| bits as i32);
        exponent.is_some_and(|k| (-MAX_EXPONENT..=MAX_EXPONENT).contains(&k))
    }

    fn are_literals(&self, a: Value, b: Value) -> bool {
        self.flows[a.index()].literal && self.flows[b.index()].literal
    }

    /// Whether `a * b + c` has no product to fold and no common factor to take out.
    fn is_irreducible(&self, a: Value, b: Value, c: Value) -> bool {
        let addends = copies(self.program, c);
        let is_addend = |factor| copies(self.program, factor).iter().any(|x| addends.contains(x));
        !self.are_literals(a, b) && !self.has_zero(a, b) && ![a, b].into_iter().any(is_addend)
    }

    fn has_zero(&self, a: Value, b: Value) -> bool {
        [a, b].into_iter().any(|operand| self.number(operand) == Some(0.0))
    }

    /// Whether it is a literal that only an infinity or a NaN can lie beyond.
    fn is_extreme(&self, value: Value) -> bool {
        self.number(value).is_some_and(|x| x.is_nan() || x.abs() >= f32::MAX.into())
    }

    fn is_read_at_run_time(&self, value: Value) -> bool {
        !self.flows[value.index()].literal && !self.flows[value.index()].built
    }

    /// The rewrite that an operation with no accepted form is open to. It decides no verdict.
    fn refusal(&self, value: Value) -> (Rule, String) {
        use Binary::*;
        let op = &self.program[value].op;
        let (rule, message) = match (op, self.built_in(value)) {
            (Op::Opaque(opaque), _) if opaque.name == Opaque::REDUCED_PRECISION => (
                Rule::Precision,
                "a driver may keep this `mediump` or `lowp` value in 16 bits; declare it `highp` \
                 (a fragment shader's integers are `mediump` unless you say `precision highp int;`)",
            ),
            (Op::Opaque(opaque), _) if DERIVATIVES.iter().any(|x| opaque.name.starts_with(x)) => {
                (Rule::BuiltIn, "a derivative is a subtraction that cannot be fenced")
            }
            (Op::Opaque(opaque), _) => {
                return (Rule::Unfollowed, format!("cannot follow {}", opaque.name));
            }
            (_, Some(SIGNED_LEADING_BIT)) => (
                Rule::Combine,
                "Mesa may combine a signed `firstLeadingBit` with a conversion from a float, and is then wrong; use the unsigned one",
            ),
            (_, Some("Round")) => {
                (Rule::BuiltIn, "GLSL's `round` may take a tie either way; use `roundEven`")
            }
            (_, Some(name)) if CLAMPS.contains(&name) => (
                Rule::BuiltIn,
                "`clamp` is undefined if its bounds cross; write it as `min(max(x, low), high)`",
            ),
            (_, Some(name)) if !CHOOSERS.contains(&name) => {
                let message =
                    format!("`{name}` is several operations; write them out to fence them");
                return (Rule::BuiltIn, message);
            }
            _ if !self.is_single_precision(value) => {
                (Rule::Precision, "only `f32` arithmetic can be proved")
            }
            (Op::Fma(..), _) => (Rule::Unfuse, "`fma` may round once or twice, or be factored"),
            (&Op::Binary(FMul, a, b), _) if self.has_zero(a, b) => {
                (Rule::DropZero, "a product with a literal zero may be dropped")
            }
            (Op::Binary(FDiv, ..), _) => (
                Rule::Reciprocal,
                "dividing by a constant may become multiplying by its reciprocal",
            ),
            (Op::Binary(FAdd | FSub | FMul, ..), _) => {
                (Rule::Combine, "both operands may be literals, which may be combined unrounded")
            }
            (Op::Binary(Ldexp, ..), _) => (
                Rule::BuiltIn,
                "`ldexp` may become a product with a power of two that overflows or is flushed",
            ),
            _ if self.program[value].ty == Type::Bool => (
                Rule::AssumeFinite,
                "fast-math may assume that no float is NaN or infinite; test the bits",
            ),
            _ => (Rule::BuiltIn, "fast-math may choose any approximation of this function"),
        };
        (rule, message.to_owned())
    }
}

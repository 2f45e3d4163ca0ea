//! Runs a function as harmless rounding might leave it, to see how far each result can move.
//!
//! The code keeps the order in which it is written. Each step that rounds is nudged by a few units in
//! the last place, and each built-in by its accuracy. A step that is exact stays exact. So a sum that
//! cancels gets a wide margin, and `high - eye_high` gets none.

use std::collections::HashSet;

use fp64_lab_evaluator::ir::{
    Binary, Builder, Op, Opaque, Operation, Program, Transcendental, Type, Unary, Value,
};
use fp64_lab_evaluator::{Semantics, run};
use fp64_lab_kernel::{Fault, Job, Language};
use fp64_lab_runners::Task;

use super::inputs::fraction;

/// One step that decides a result is nudged the same way in all of these once in 32,768 times.
const VARIANTS: usize = 16;

/// The error of one step, as a share of its result and as an amount, each as a power of two.
#[derive(Clone, Copy)]
struct Error {
    relative: i32,
    absolute: Option<i32>,
}

const ARITHMETIC: Error = Error { relative: -22, absolute: None };
const QUOTIENT: Error = Error { relative: -21, absolute: None };
const EXPONENTIAL: Error = Error { relative: -17, absolute: None };
const LOGARITHMIC: Error = Error { relative: -17, absolute: Some(-20) };
const TRIGONOMETRIC: Error = Error { relative: -11, absolute: Some(-11) };
/// Of a value that is kept in 16 bits, where subnormals may be flushed.
const HALF: Error = Error { relative: -10, absolute: Some(-14) };
const HALF_BUILT_IN: Error = Error { relative: -8, absolute: Some(-8) };

/// A kernel's program, nudged in several ways.
pub(super) struct Rounding {
    variants: Vec<Program>,
    /// Some of it is `mediump` or `lowp`.
    pub is_coarse: bool,
}

impl Rounding {
    pub fn of(task: &Task) -> Result<Self, Fault> {
        let (program, coarse) = (task.program()?, coarse_lines(task)?);
        let variant = |variant| {
            program.rewrite(|builder, value, op| {
                let operation = &program[value];
                let is_coarse = line(program, operation).is_some_and(|at| coarse.contains(&at));
                let language = task.job.kernel.language;
                Nudger { builder, variant, step: value.index() << 8, is_coarse, language }
                    .operation(op, operation.ty)
            })
        };
        Ok(Self { variants: (0..VARIANTS).map(variant).collect(), is_coarse: !coarse.is_empty() })
    }

    /// The job's output under each variant.
    pub fn outputs(&self, job: &Job) -> Result<Vec<Vec<u32>>, Fault> {
        self.variants.iter().map(|one| Ok(run(one, job, Semantics::default())?)).collect()
    }
}

fn line(program: &Program, operation: &Operation) -> Option<u32> {
    program.frames(operation.origin.site).next()?.line
}

/// The lines on which a device may compute in 16 bits.
fn coarse_lines(task: &Task) -> Result<HashSet<u32>, Fault> {
    let kernel = &task.job.kernel;
    let says = |word| kernel.library.contains(word);
    if kernel.language != Language::Glsl || !(says("mediump") || says("lowp")) {
        return Ok(HashSet::new());
    }
    let program = Program::lower_for_analysis(task.spirv()?)?;
    let marks = program.operations().map(|(_, operation)| operation).filter(|operation| {
        matches!(&operation.op, Op::Opaque(opaque) if opaque.name == Opaque::REDUCED_PRECISION)
    });
    Ok(marks.filter_map(|mark| line(&program, mark)).collect())
}

/// Builds one operation's stand-in.
struct Nudger<'b> {
    builder: &'b mut Builder,
    variant: usize,
    /// Counts the nudges, so that each has a direction of its own.
    step: usize,
    is_coarse: bool,
    language: Language,
}

impl Nudger<'_> {
    fn operation(&mut self, op: Op, ty: Type) -> Value {
        let computes = match op {
            Op::Unary(unary, _) => unary != Unary::Bitcast,
            _ => matches!(op, Op::Binary(..) | Op::Fma(..)),
        };
        if !computes {
            return self.builder.push(op, ty);
        }
        let op = op.map_operands(|operand| self.stored(operand));
        let result = match op {
            Op::Unary(Unary::PackHalf, a) => {
                let a = self.unless_half(a);
                self.builder.convert(Unary::PackHalf, a, ty)
            }
            _ if ty != Type::F32 => self.builder.push(op, ty),
            Op::Unary(unary, a) => self.unary(unary, a),
            Op::Binary(binary, a, b) => self.binary(binary, a, b),
            // A device need not fuse it.
            Op::Fma(a, b, c) => {
                let product = self.binary(Binary::FMul, a, b);
                self.binary(Binary::FAdd, product, c)
            }
            _ => self.builder.push(op, ty),
        };
        self.stored(result)
    }

    fn unary(&mut self, unary: Unary, a: Value) -> Value {
        use Transcendental::*;
        let (of_operand, of_result) = match unary {
            Unary::Sqrt | Unary::InverseSqrt => (None, Some(QUOTIENT)),
            // GLSL may take a tie either way.
            Unary::Round if self.language == Language::Glsl => (Some(ARITHMETIC), None),
            Unary::Transcendental(Sin | Cos) => (Some(ARITHMETIC), Some(TRIGONOMETRIC)),
            Unary::Transcendental(Tan) => (Some(TRIGONOMETRIC), Some(TRIGONOMETRIC)),
            Unary::Transcendental(Asin | Acos | Atan) => (None, Some(TRIGONOMETRIC)),
            Unary::Transcendental(Exp | Exp2) => (None, Some(EXPONENTIAL)),
            Unary::Transcendental(_) => (None, Some(LOGARITHMIC)),
            _ => (None, None),
        };
        let a = of_operand.map_or(a, |error| self.nudged(a, error));
        let result = self.builder.convert(unary, a, Type::F32);
        of_result.map_or(result, |error| self.built_in(result, error))
    }

    fn binary(&mut self, binary: Binary, a: Value, b: Value) -> Value {
        let result = self.builder.binary(binary, a, b);
        match binary {
            Binary::FAdd | Binary::FSub | Binary::FMul => {
                let is_exact = self.is_exact(binary, [a, b], result);
                let nudged = self.nudged(result, ARITHMETIC);
                self.builder.select(is_exact, result, nudged)
            }
            Binary::FDiv => {
                let size = self.builder.unary(Unary::FAbs, b);
                let nudged = self.nudged(result, QUOTIENT);
                self.where_positive(size, nudged)
            }
            Binary::Pow => {
                let zero = self.builder.float(Type::F32, 0.0);
                let is_zero = self.builder.binary(Binary::FEqual, a, zero);
                let deciding = self.builder.select(is_zero, b, a);
                let nudged = self.built_in(result, EXPONENTIAL);
                self.where_positive(deciding, nudged)
            }
            Binary::Atan2 => {
                let [y, x] = [a, b].map(|side| self.builder.unary(Unary::FAbs, side));
                let size = self.builder.binary(Binary::FMax, x, y);
                let nudged = self.built_in(result, TRIGONOMETRIC);
                self.where_positive(size, nudged)
            }
            _ => result,
        }
    }

    /// A result that the language defines only if `deciding` is positive.
    fn where_positive(&mut self, deciding: Value, result: Value) -> Value {
        let (zero, undefined) = (self.builder.float(Type::F32, 0.0), self.undefined());
        let is_defined = self.builder.binary(Binary::FLess, zero, deciding);
        self.builder.select(is_defined, result, undefined)
    }

    /// Stands for any value. A NaN alone would not do, since a `clamp` after it gives only one end.
    fn undefined(&mut self) -> Value {
        let values = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
        self.builder.float(Type::F32, values[self.variant % values.len()])
    }

    fn is_exact(&mut self, binary: Binary, [a, b]: [Value; 2], result: Value) -> Value {
        let builder = &mut *self.builder;
        if binary == Binary::FMul {
            let [a, b, result] = [a, b, result].map(|x| builder.convert(Unary::FToF, x, Type::F64));
            let product = builder.binary(Binary::FMul, a, b);
            return builder.binary(Binary::FEqual, product, result);
        }
        // A sum is exact if taking either term from it gives the other.
        let b = if binary == Binary::FSub { builder.unary(Unary::FNegate, b) } else { b };
        let [one, other] = [[a, b], [b, a]].map(|[taken, left]| {
            let rest = builder.binary(Binary::FSub, result, taken);
            builder.binary(Binary::FEqual, rest, left)
        });
        builder.binary(Binary::And, one, other)
    }

    fn built_in(&mut self, result: Value, error: Error) -> Value {
        let nudged = self.nudged(result, if self.is_coarse { HALF_BUILT_IN } else { error });
        let is_outside_domain = self.builder.convert(Unary::IsNan, result, Type::Bool);
        let undefined = self.undefined();
        self.builder.select(is_outside_domain, undefined, nudged)
    }

    /// A value as a variable of this line's precision holds it.
    fn stored(&mut self, value: Value) -> Value {
        let is_float = self.builder[value].ty == Type::F32;
        if self.is_coarse && is_float { self.unless_half(value) } else { value }
    }

    /// Nudges a float, unless 16 bits hold it exactly.
    fn unless_half(&mut self, value: Value) -> Value {
        let bits = self.builder.convert(Unary::PackHalf, value, Type::I32);
        let half = self.builder.convert(Unary::UnpackHalf, bits, Type::F32);
        let is_exact = self.builder.binary(Binary::FEqual, half, value);
        let nudged = self.nudged(value, HALF);
        self.builder.select(is_exact, value, nudged)
    }

    fn nudged(&mut self, value: Value, Error { relative, absolute }: Error) -> Value {
        let mut signed = |power: i32| {
            self.step += 1;
            let is_up = fraction(&[self.variant, self.step]) < 0.5;
            f64::from(power).exp2() * if is_up { 1.0 } else { -1.0 }
        };
        let (factor, amount) = (1.0 + signed(relative), absolute.map(signed));
        let factor = self.builder.float(Type::F32, factor);
        let scaled = self.builder.binary(Binary::FMul, value, factor);
        amount.map_or(scaled, |amount| {
            let amount = self.builder.float(Type::F32, amount);
            self.builder.binary(Binary::FAdd, scaled, amount)
        })
    }
}

//! What `strict` gives for a program, and which differences from it an assumption excuses.

use fp64_lab_audit::Premise;
use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Unary, Value};
use fp64_lab_kernel::Stage;
use fp64_lab_runners::Task;
use fp64_lab_translate::Shader;
use strum::Display;

use crate::case::{Case, Lane, job, split};
use crate::grammar::Random;
use crate::trace::Tracer;

const SIGN: u64 = 1 << 31;
/// Random choices of what an assumption leaves open, for one lane.
const TRIALS: usize = 96;
/// WGSL's 2.5 ULP for a quotient, rounded up.
const INEXACT_ULPS: u64 = 3;

/// What the audit said that its proof assumes.
#[derive(Clone)]
pub enum Assumed {
    /// Each premise, with its line.
    Named(Vec<(Premise, Option<usize>)>),
    /// Every premise on every line, for a control that has no proof.
    Everything,
}

impl Assumed {
    pub fn anywhere(&self, premise: Premise) -> bool {
        match self {
            Self::Named(named) => named.iter().any(|it| it.0 == premise),
            Self::Everything => true,
        }
    }

    fn on_line(&self, premise: Premise, line: Option<usize>) -> bool {
        match self {
            Self::Named(named) => named.contains(&(premise, line)),
            Self::Everything => true,
        }
    }
}

/// Why a lane may differ.
#[derive(Clone, Copy, PartialEq, Display)]
pub enum Excuse {
    #[strum(to_string = "a subnormal, infinity or NaN")]
    Abnormal,
    #[strum(to_string = "the sign of a zero")]
    ZeroSign,
    #[strum(to_string = "a conversion out of range")]
    Range,
    #[strum(to_string = "a named `/` or root")]
    Accuracy,
}

pub struct Reference {
    pub case: Case,
    pub assumed: Assumed,
    pub task: Task,
    pub tracer: Tracer,
    pub inputs: Vec<Lane>,
    pub outputs: Vec<Lane>,
    /// By lane, whether a float operation met a value that the proof assumes away.
    pub is_abnormal: Vec<bool>,
}

impl Reference {
    pub fn new(case: Case, assumed: Assumed) -> Result<Self, String> {
        let task = Task::new(job(&[&case]));
        let kernel = &task.job.kernel;
        let shader = Shader::parse(&kernel.wgsl(Stage::Compute)).map_err(|it| it.message)?;
        let entry_point = kernel.entry_point(Stage::Compute);
        let spirv = shader.spirv_with_lines(&entry_point).map_err(|it| it.message)?;
        let program = Program::lower(&spirv).map_err(|it| it.to_string())?;
        let tracer = Tracer::new(program, kernel.resources.clone());
        let (inputs, outputs, is_abnormal) = (case.inputs(), Vec::new(), Vec::new());
        let mut this = Self { case, assumed, task, tracer, inputs, outputs, is_abnormal };
        for &input in &this.inputs {
            let mut is_abnormal = false;
            let output = this.tracer.run(input, |value, values| {
                is_abnormal |= this.meets_abnormal(value, values) && this.assumes_normal(value);
                values[value.index()]
            });
            this.outputs.push(output.ok_or("it cannot be run to its end")?);
            this.is_abnormal.push(is_abnormal);
        }
        let strict = this.task.run_strict().map_err(|it| it.to_string())?;
        assert_eq!(
            this.outputs,
            split(&strict, 1)[0],
            "the tracer is wrong:\n{}",
            this.case.wgsl()
        );
        Ok(this)
    }

    /// The assumption under which a lane may give `got` in place of what `strict` gives.
    pub fn excuse(&self, lane: usize, got: Lane) -> Option<Excuse> {
        if self.is_abnormal[lane] {
            return Some(Excuse::Abnormal);
        }
        let in_turn = [Excuse::ZeroSign, Excuse::Range, Excuse::Accuracy];
        let enough = (1..=in_turn.len()).find(|&count| self.moves(lane, got, &in_turn[..count]))?;
        Some(in_turn[enough - 1])
    }

    /// The lanes of `got` that differ with no excuse.
    pub fn unexcused(&self, got: &[Lane]) -> Vec<usize> {
        let differs = |&lane: &usize| got[lane] != self.outputs[lane];
        let lanes = (0..got.len()).filter(differs);
        lanes.filter(|&lane| self.excuse(lane, got[lane]).is_none()).collect()
    }

    /// Whether each word that differs also changes when what `excuses` leave open is varied.
    /// Where only a word's sign changes, only its sign may differ.
    fn moves(&self, lane: usize, got: Lane, excuses: &[Excuse]) -> bool {
        let (right, mut moved) = (self.outputs[lane], Lane::default());
        let mut random = Random::new(self.case.seed, 2);
        for _ in 0..TRIALS {
            let mut last_applies = false;
            let varied = self.tracer.run(self.inputs[lane], |value, values| {
                let open = excuses.iter().find(|&&it| self.leaves_open(it, value, values));
                last_applies |= open == excuses.last();
                let bits = values[value.index()];
                match open {
                    Some(Excuse::ZeroSign) => bits ^ random.pick(&[0, SIGN]),
                    Some(Excuse::Range) => random.word().into(),
                    Some(_) => {
                        bits - INEXACT_ULPS + random.below(2 * INEXACT_ULPS as usize + 1) as u64
                    }
                    None => bits,
                }
            });
            let Some(varied) = varied.filter(|_| last_applies) else { return false };
            let mut is_covered = true;
            for word in 0..right.len() {
                moved[word] |= varied[word] ^ right[word];
                let is_free = moved[word] & !(SIGN as u32) != 0;
                is_covered &= is_free || (got[word] ^ right[word]) & !moved[word] == 0;
            }
            if is_covered {
                return true;
            }
        }
        false
    }

    fn leaves_open(&self, excuse: Excuse, value: Value, values: &[u64]) -> bool {
        let program = &self.tracer.program;
        let result = float(values, value);
        let line = || program.frames(program[value].origin.site).next()?.line.map(|it| it as usize);
        match (excuse, &program[value].op) {
            // In HLSL and MSL, `-0.0` is a negation.
            (Excuse::ZeroSign, &Op::Constant(SIGN)) if program[value].ty == Type::F32 => {
                self.assumed.anywhere(Premise::NormalValues)
            }
            (Excuse::ZeroSign, _) => {
                let is_zero = program[value].ty == Type::F32 && result == 0.0;
                is_zero && self.is_float_operation(value) && self.assumes_normal(value)
            }
            // naga clamps the operand first, so it was out of range if the clamp changed it.
            (Excuse::Range, &Op::Unary(Unary::FToS | Unary::FToU, clamped)) => {
                let Op::Binary(Binary::FMin, raised, _) = program[clamped].op else { return false };
                let Op::Binary(Binary::FMax, operand, _) = program[raised].op else { return false };
                float(values, operand).trunc() != float(values, clamped).trunc()
                    && self.assumed.on_line(Premise::InRange, line())
            }
            (
                Excuse::Accuracy,
                Op::Binary(Binary::FDiv, ..) | Op::Unary(Unary::Sqrt | Unary::InverseSqrt, _),
            ) => result.is_normal() && self.assumed.on_line(Premise::Accuracy, line()),
            _ => false,
        }
    }

    /// A choice between floats is one, since LLVM puts its fast-math flags on those too.
    fn is_float_operation(&self, value: Value) -> bool {
        let program = &self.tracer.program;
        let is_float = |it: Value| program[it].ty == Type::F32;
        match program[value].op {
            Op::Unary(Unary::Bitcast, _) => false,
            Op::Unary(_, a) | Op::Binary(_, a, _) | Op::Fma(a, ..) => {
                is_float(a) || is_float(value)
            }
            Op::Select(..) | Op::Merge(..) | Op::Carried { .. } => is_float(value),
            _ => false,
        }
    }

    fn meets_abnormal(&self, value: Value, values: &[u64]) -> bool {
        let program = &self.tracer.program;
        let is_abnormal = |it: Value| {
            program[it].ty == Type::F32
                && !float(values, it).is_normal()
                && float(values, it) != 0.0
        };
        self.is_float_operation(value)
            && match program[value].op {
                Op::Merge(..) | Op::Carried { .. } => is_abnormal(value),
                // A subnormal product or quotient that rounds up to the least normal may be flushed first.
                Op::Binary(op @ (Binary::FMul | Binary::FDiv | Binary::Ldexp), a, b)
                    if float(values, value).abs() == f32::MIN_POSITIVE =>
                {
                    let factor = match op {
                        Binary::FMul => f64::from(float(values, b)),
                        Binary::FDiv => f64::from(float(values, b)).recip(),
                        _ => 2_f64.powi(values[b.index()] as i32),
                    };
                    let exact = f64::from(float(values, a)) * factor;
                    is_abnormal(a) || is_abnormal(b) || exact.abs() < f32::MIN_POSITIVE.into()
                }
                ref op => op.operands().chain([value]).any(is_abnormal),
            }
    }

    /// The proof says nothing of the caller's own operations, so they need no named assumption.
    fn assumes_normal(&self, value: Value) -> bool {
        let program = &self.tracer.program;
        let mut frames = program.frames(program[value].origin.site);
        self.assumed.anywhere(Premise::NormalValues) || frames.all(|it| it.function != "subject")
    }
}

fn float(values: &[u64], value: Value) -> f32 {
    f32::from_bits(values[value.index()] as u32)
}

//! A shader as a tree of statements, which is the form that FXC works on.

use rspirv::spirv::{GlslStd450Op, Op};

use super::Site;
use super::value::{Scalar, Value};
use crate::OpClass;

/// A shader that has been read for simulation.
#[derive(Debug, Default, PartialEq)]
pub struct Program {
    /// Callees come before their callers, in the order of the module's [`crate::CallGraph`].
    pub(super) functions: Vec<Function>,
    pub(super) entry_point: usize,
    /// The constants, and the pointers to the module's variables.
    pub(super) constants: Vec<Value>,
    pub(super) globals: Vec<Variable>,
    /// The invocations in a workgroup, or 0 outside a compute shader.
    pub(super) group_size: u64,
    /// The names in the source that FXC reserves, each at its first use.
    pub(super) reserved: Vec<(&'static str, Place)>,
}

// No value in a program is NaN: a constant that is one is held as an unknown number.
impl Eq for Program {}

impl Program {
    pub(super) fn site(&self, place: Place) -> Site {
        let function = self.functions[place.function as usize].name.clone();
        Site { function, line: place.line, column: place.column }
    }
}

/// A [`Site`] that is cheap to copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub function: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Function {
    pub name: String,
    pub start: Place,
    /// They fill the first registers.
    pub parameters: Vec<Parameter>,
    pub registers: usize,
    /// Each variable, with the register that points to it.
    pub locals: Vec<(usize, Variable)>,
    pub body: Vec<Statement>,
    /// The `discard` after which it would end with no value to return.
    pub open_end: Option<Place>,
    /// Whether it or a callee takes a derivative.
    pub has_derivative: bool,
    /// Whether it or a callee has a loop that does.
    pub has_derivative_loop: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Parameter {
    pub is_pointer: bool,
    pub is_float: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Variable {
    pub space: Space,
    pub initial: Value,
    /// The registers that it fills or, in workgroup memory, its bytes.
    pub size: u64,
}

/// Where a variable is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Space {
    /// Local and private variables.
    Registers,
    /// A variable that holds a value only so that SPIR-V can index it. HLSL has none.
    Spilled,
    Output,
    /// Inputs and handles.
    Input,
    Uniform,
    /// Storage buffers, whether or not they can be written.
    Buffer,
    Workgroup,
}

/// Where an instruction finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Constant(u32),
    Register(u32),
}

#[derive(Debug, PartialEq)]
pub(super) struct Statement {
    pub place: Place,
    pub action: Action,
}

#[derive(Debug, PartialEq)]
pub(super) enum Action {
    /// Sets a register.
    Let(usize, Expression),
    Store(Operand, Operand),
    /// Writes a texel: the handle, the coordinates and the value.
    WriteTexel(Vec<Operand>),
    Barrier {
        is_workgroup_only: bool,
    },
    Discard,
    If(If),
    Switch(Switch),
    Loop(Loop),
    Jump(Jump, Option<Operand>),
    /// Code that nests too deeply to follow.
    TooDeep,
}

#[derive(Debug, PartialEq)]
pub(super) enum Expression {
    Copy(Operand),
    Load(Operand),
    Access(Operand, Vec<Step>),
    Extract(Operand, Vec<u32>),
    /// The whole, the new part, and the index and length at each level.
    Insert(Operand, Operand, Vec<(u32, u32)>),
    /// For each part, an operand and perhaps one component of it.
    Construct(Vec<(Operand, Option<u32>)>),
    Compute(Computation),
    Call(usize, Vec<Operand>),
}

/// One index of an access.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Step {
    pub index: Operand,
    /// The index before naga clamped it.
    pub unclamped: Operand,
    /// The parts that it chooses from, or 0 if only the run time knows.
    pub length: u32,
    pub into: Aggregate,
    /// The words of the part that it chooses.
    pub words: u64,
    /// If that part is a struct, its members that are matrices.
    pub matrices: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aggregate {
    Struct,
    Array,
    Matrix,
    Vector,
}

#[derive(Debug, PartialEq)]
pub(super) struct Computation {
    pub operator: Operator,
    pub operands: Vec<Operand>,
    /// What it counts as, unless it is free.
    pub class: Option<OpClass>,
    pub width: u8,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Core(Op),
    Glsl(GlslStd450Op),
    /// A bitcast between floats and integers.
    Reinterpret {
        to_float: bool,
    },
}

/// What matters about a computation besides its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    /// FXC would rather keep a loop than make copies of this.
    Costly,
    Derivative,
    Sample {
        takes_derivative: bool,
    },
    /// A read of a texture that may be written.
    StorageRead,
    Atomic,
}

#[derive(Debug, PartialEq)]
pub(super) struct If {
    pub condition: Operand,
    pub arms: [Vec<Statement>; 2],
    /// Whether it is the test in a loop's heading or at its end.
    pub is_loop_test: bool,
    /// ANGLE marks such a branch `[flatten]`.
    pub has_derivative_loop: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Switch {
    pub selector: Operand,
    /// The default is the first.
    pub cases: Vec<Case>,
    /// A `discard` that is the last statement of a case.
    pub open_case: Option<Place>,
    /// A `continue` of a loop around the switch.
    pub continues: Option<Place>,
}

impl Switch {
    /// The cases at which a selector may start to run statements.
    pub fn reached(&self, selector: Scalar) -> Vec<usize> {
        // naga's signed arithmetic is unsigned, and FXC loses a range that wraps around zero.
        let is_lost = selector.low < 0.0 && selector.number().is_none();
        let range = if is_lost { f64::MIN..=f64::MAX } else { selector.low..=selector.high };
        let may_be = |value: &u32| {
            range.contains(&(*value).into()) || range.contains(&value.cast_signed().into())
        };
        let mut reached: Vec<_> =
            (0..self.cases.len()).filter(|at| self.cases[*at].values.iter().any(may_be)).collect();
        if reached.is_empty() || selector.number().is_none() {
            reached.push(0);
        }
        for first in &mut reached {
            let onward =
                |at: &usize| self.cases[*at].next.filter(|_| self.cases[*at].body.is_empty());
            *first = std::iter::successors(Some(*first), onward)
                .take(self.cases.len())
                .last()
                .unwrap_or(0);
        }
        reached.sort_unstable();
        reached.dedup();
        reached
    }
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Case {
    pub values: Vec<u32>,
    pub body: Vec<Statement>,
    /// The case that it runs on into.
    pub next: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Loop {
    pub body: Vec<Statement>,
    pub continuing: Vec<Statement>,
    /// ANGLE marks such a loop `[loop]`.
    pub has_derivative: bool,
    /// Whether it holds a jump or a `discard`. ANGLE takes the derivatives out of such a loop.
    pub has_jump: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Jump {
    Return,
    Break,
    Continue,
    LeaveSwitch,
}

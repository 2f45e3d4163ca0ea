//! An expression as a list of steps.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};

use fp64_lab_source::did_you_mean;

use crate::op::Precedence;
use crate::{Error, Op, Result};

/// An expression. Two that differ only in spacing or spare brackets are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub(crate) inputs: Vec<Input>,
    pub(crate) steps: Vec<Step>,
    pub(crate) result: Operand,
}

/// A value that a shader loads. Numbers are loaded too, since compilers fold literals.
#[derive(Clone, Debug)]
pub enum Input {
    /// A name, which each case gives a value.
    Variable(String),
    /// A number written in the expression.
    Number(f64),
}

/// One operation on earlier values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The operation.
    pub op: Op,
    /// As many as [`Op::arity`].
    pub operands: Vec<Operand>,
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An index into [`Expr::inputs`].
    Input(usize),
    /// An index into [`Expr::steps`].
    Step(usize),
}

impl Expr {
    /// The inputs in slot order, which is the order of first appearance.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The operations in evaluation order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The value of the whole expression.
    pub fn result(&self) -> Operand {
        self.result
    }

    /// The operations that it uses.
    pub fn ops(&self) -> BTreeSet<Op> {
        self.steps.iter().map(|step| step.op).collect()
    }

    /// The slot of a variable.
    pub(crate) fn slot(&self, name: &str) -> Result<usize> {
        self.inputs.iter().position(|input| input.name() == Some(name)).ok_or_else(|| {
            let advice = did_you_mean(name, self.inputs.iter().filter_map(Input::name));
            Error::Unused { name: name.to_owned(), advice }
        })
    }

    /// How many values an evaluation holds: the inputs, then the steps. The last is the result.
    pub(crate) fn nodes(&self) -> usize {
        self.inputs.len() + self.steps.len()
    }

    /// An operand's place among those values.
    pub(crate) fn node(&self, operand: Operand) -> usize {
        match operand {
            Operand::Input(slot) => slot,
            Operand::Step(step) => self.inputs.len() + step,
        }
    }

    /// The places of a step's operands, with the last repeated to make three.
    pub(crate) fn operand_nodes(&self, step: &Step) -> [usize; 3] {
        [0, 1, 2].map(|index| self.node(step.operands[index.min(step.operands.len() - 1)]))
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pieces: Vec<_> =
            self.inputs.iter().map(|input| (input.to_string(), Precedence::Atom)).collect();
        for step in &self.steps {
            let nodes = self.operand_nodes(step);
            let operand = |index: usize, bracketed: &dyn Fn(Precedence) -> bool| {
                let (text, precedence) = &pieces[nodes[index]];
                if bracketed(*precedence) { format!("({text})") } else { text.clone() }
            };
            let piece = if let Some((symbol, own)) = step.op.infix() {
                let left = operand(0, &|inner| inner < own || inner == Precedence::Comparison);
                let right = operand(1, &|inner| inner <= own);
                (format!("{left} {symbol} {right}"), own)
            } else if step.op == Op::Neg {
                // A bare `-1.5` would read back as a number, not as a step.
                let number = matches!(self.inputs.get(nodes[0]), Some(Input::Number(_)));
                let negated = operand(0, &|inner| number || inner < Precedence::Atom);
                (format!("-{negated}"), Precedence::Atom)
            } else {
                let arguments: Vec<_> =
                    (0..step.op.arity()).map(|index| operand(index, &|_| false)).collect();
                (format!("{}({})", step.op, arguments.join(", ")), Precedence::Atom)
            };
            pieces.push(piece);
        }
        formatter.pad(&pieces[self.node(self.result)].0)
    }
}

impl Input {
    /// A variable's name.
    pub fn name(&self) -> Option<&str> {
        self.identity().ok()
    }

    fn identity(&self) -> Result<&str, u64> {
        match self {
            Self::Variable(name) => Ok(name),
            Self::Number(number) => Err(number.to_bits()),
        }
    }
}

impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Input {}

impl Hash for Input {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => formatter.write_str(name),
            Self::Number(number) => {
                formatter.write_str(format!("{number:?}").trim_end_matches(".0"))
            }
        }
    }
}

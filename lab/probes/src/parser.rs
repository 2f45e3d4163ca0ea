//! Reads an expression by recursive descent.

use fp64_lab_source::{did_you_mean, parse_number};
use strum::VariantArray;

use crate::error::limit;
use crate::op::Precedence;
use crate::{Error, Expr, Input, Op, Operand, Result, Step};

const MAX_BYTES: usize = 8192;
const MAX_NESTING: usize = 64;
const MAX_STEPS: usize = 256;

impl Expr {
    /// Reads an expression.
    pub fn parse(text: &str) -> Result<Self> {
        limit("the expression's length in bytes", text.len(), [1, MAX_BYTES])?;
        let mut parser = Parser {
            text,
            rest: text.trim_start(),
            nesting: 0,
            inputs: Vec::new(),
            steps: Vec::new(),
        };
        let result = parser.comparison()?;
        if !parser.rest.is_empty() {
            return Err(parser.expected("an operator"));
        }
        limit("the expression's number of operations", parser.steps.len(), [0, MAX_STEPS])?;
        Ok(Self { inputs: parser.inputs, steps: parser.steps, result })
    }
}

struct Parser<'a> {
    text: &'a str,
    /// What is still to be read. It never starts with a space.
    rest: &'a str,
    nesting: usize,
    inputs: Vec<Input>,
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    fn comparison(&mut self) -> Result<Operand> {
        let left = self.sum()?;
        let Some(op) = self.operator(Precedence::Comparison) else { return Ok(left) };
        let right = self.sum()?;
        let next = self.rest;
        if self.operator(Precedence::Comparison).is_some() {
            return Err(self.error(next, "comparisons do not chain; put one in brackets"));
        }
        Ok(self.step(op, vec![left, right]))
    }

    fn sum(&mut self) -> Result<Operand> {
        self.chain(Precedence::Sum, |parser| parser.chain(Precedence::Product, Self::factor))
    }

    fn chain(
        &mut self,
        precedence: Precedence,
        operand: fn(&mut Self) -> Result<Operand>,
    ) -> Result<Operand> {
        let mut left = operand(self)?;
        while let Some(op) = self.operator(precedence) {
            let right = operand(self)?;
            left = self.step(op, vec![left, right]);
        }
        Ok(left)
    }

    fn factor(&mut self) -> Result<Operand> {
        if self.nesting > MAX_NESTING {
            let problem = format!("nested more than {MAX_NESTING} deep; split the expression");
            return Err(self.error(self.rest, problem));
        }
        self.nesting += 1;
        let operand = if self.eat("-") {
            // A negative number is one input, so that it works on a flavor without `neg`.
            if self.at_number() {
                self.number(-1.0)?
            } else {
                let negated = self.factor()?;
                self.step(Op::Neg, vec![negated])
            }
        } else if self.eat("(") {
            let inner = self.comparison()?;
            self.close("`)`")?;
            inner
        } else if self.at_number() {
            self.number(1.0)?
        } else if self.rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            self.variable_or_call()?
        } else {
            return Err(self.expected("a number, a name or `(`"));
        };
        self.nesting -= 1;
        Ok(operand)
    }

    fn at_number(&self) -> bool {
        self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.')
    }

    fn number(&mut self, sign: f64) -> Result<Operand> {
        let start = self.rest;
        let exponent_mark =
            if start.starts_with("0x") || start.starts_with("0X") { 'p' } else { 'e' };
        let mut previous = ' ';
        let text = self.take_while(|c| {
            let signs_exponent = matches!(c, '+' | '-') && previous == exponent_mark;
            previous = c.to_ascii_lowercase();
            c.is_alphanumeric() || matches!(c, '.' | '_') || signs_exponent
        });
        let number = parse_number(text).map_err(|error| self.error(start, error.to_string()))?;
        Ok(self.input(Input::Number(sign * number)))
    }

    fn variable_or_call(&mut self) -> Result<Operand> {
        let start = self.rest;
        let name = self.take_while(|c| c.is_alphanumeric() || c == '_');
        if !self.eat("(") {
            return Ok(self.input(Input::Variable(name.to_owned())));
        }
        let op: Op = name.parse().map_err(|_| {
            let known = Op::VARIANTS.iter().map(<&str>::from);
            self.error(start, format!("unknown operation `{name}`{}", did_you_mean(name, known)))
        })?;
        let mut operands = vec![self.comparison()?];
        while self.eat(",") {
            operands.push(self.comparison()?);
        }
        self.close("`,` or `)`")?;
        if operands.len() != op.arity() {
            let wanted = ["one operand", "two operands", "three operands"][op.arity() - 1];
            return Err(self.error(start, format!("`{op}` takes {wanted}, not {}", operands.len())));
        }
        Ok(self.step(op, operands))
    }

    /// Takes the longest operator of this precedence that comes next.
    fn operator(&mut self, precedence: Precedence) -> Option<Op> {
        let (op, (symbol, _)) = Op::VARIANTS
            .iter()
            .filter_map(|op| Some((*op, op.infix()?)))
            .filter(|(_, (symbol, own))| *own == precedence && self.rest.starts_with(symbol))
            .max_by_key(|(_, (symbol, _))| symbol.len())?;
        self.eat(symbol).then_some(op)
    }

    fn close(&mut self, wanted: &str) -> Result<()> {
        if self.eat(")") { Ok(()) } else { Err(self.expected(wanted)) }
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let after = self.rest.strip_prefix(symbol);
        self.rest = after.map_or(self.rest, str::trim_start);
        after.is_some()
    }

    fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len());
        let (taken, after) = self.rest.split_at(end);
        self.rest = after.trim_start();
        taken
    }

    fn input(&mut self, input: Input) -> Operand {
        let slot = self.inputs.iter().position(|known| *known == input);
        Operand::Input(slot.unwrap_or_else(|| {
            self.inputs.push(input);
            self.inputs.len() - 1
        }))
    }

    fn step(&mut self, op: Op, operands: Vec<Operand>) -> Operand {
        self.steps.push(Step { op, operands });
        Operand::Step(self.steps.len() - 1)
    }

    fn expected(&self, wanted: &str) -> Error {
        let found = self.rest.chars().next();
        let found = found.map_or("the end".to_owned(), |c| format!("`{}`", c.escape_debug()));
        self.error(self.rest, format!("expected {wanted}, found {found}"))
    }

    /// An error at the start of `rest`, which is a tail of the text.
    fn error(&self, rest: &str, problem: impl Into<String>) -> Error {
        let column = self.text[..self.text.len() - rest.len()].chars().count() + 1;
        Error::Syntax { column, problem: problem.into() }
    }
}

//! The expression that a rewrite puts in an operation's place.

use fp64_lab_evaluator::ir::{Binary, Builder, Op, Type, Unary, Value};

/// An expression over a program's values.
#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    Leaf(Value),
    Constant(f64),
    Negated(Box<Tree>),
    Binary(Binary, Box<[Tree; 2]>),
    Fma(Box<[Tree; 3]>),
}

impl Tree {
    pub fn binary(op: Binary, a: Self, b: Self) -> Self {
        Self::Binary(op, Box::new([a, b]))
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Negated(inner) => *inner,
            Self::Constant(number) => Self::Constant(-number),
            other => Self::Negated(Box::new(other)),
        }
    }

    /// Adds from the left.
    pub fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        let add = |total, term| match term {
            Self::Negated(inner) => Self::binary(Binary::FSub, total, *inner),
            _ => Self::binary(Binary::FAdd, total, term),
        };
        terms.into_iter().reduce(add).unwrap_or(Self::Constant(0.0))
    }

    /// Appends it in floats of type `ty`. `copies` has each leaf's value in the new program.
    pub fn emit(&self, builder: &mut Builder, ty: Type, copies: &[Value]) -> Value {
        match self {
            Self::Leaf(value) => {
                let copy = copies[value.index()];
                if builder[copy].ty == ty {
                    copy
                } else {
                    builder.convert(Unary::Bitcast, copy, ty)
                }
            }
            Self::Constant(number) => builder.float(ty, *number),
            Self::Negated(inner) => {
                let inner = inner.emit(builder, ty, copies);
                builder.unary(Unary::FNegate, inner)
            }
            Self::Binary(op, operands) => {
                let [a, b] = operands.each_ref().map(|x| x.emit(builder, ty, copies));
                builder.binary(*op, a, b)
            }
            Self::Fma(operands) => {
                let [a, b, c] = operands.each_ref().map(|x| x.emit(builder, ty, copies));
                builder.push(Op::Fma(a, b, c), ty)
            }
        }
    }

    /// Its value in `f32`, given a program's values.
    pub fn evaluate(&self, values: &[u64]) -> f32 {
        let bits = |tree: &Self| u64::from(tree.evaluate(values).to_bits());
        match self {
            Self::Leaf(value) => f32::from_bits(values[value.index()] as u32),
            Self::Constant(number) => *number as f32,
            Self::Negated(inner) => -inner.evaluate(values),
            Self::Binary(op, sides) => {
                f32::from_bits(op.apply(Type::F32, bits(&sides[0]), bits(&sides[1])) as u32)
            }
            Self::Fma(operands) => {
                let [a, b, c] = operands.each_ref().map(|x| x.evaluate(values));
                a.mul_add(b, c)
            }
        }
    }

    /// It as text. Leaves are lettered in the order in which `names` first meets them.
    pub fn text(&self, names: &mut Vec<Value>) -> String {
        let mut operand = |tree: &Self| match tree {
            Self::Binary(..) => format!("({})", tree.text(names)),
            _ => tree.text(names),
        };
        match self {
            Self::Leaf(value) => {
                let index = names.iter().position(|name| name == value).unwrap_or_else(|| {
                    names.push(*value);
                    names.len() - 1
                });
                ('p'..='z').nth(index).map_or_else(|| format!("t{index}"), String::from)
            }
            Self::Constant(number) => format!("{:?}", *number as f32),
            Self::Negated(inner) => format!("-{}", operand(inner)),
            Self::Binary(op, operands) => {
                format!("{} {} {}", operand(&operands[0]), symbol(*op), operand(&operands[1]))
            }
            Self::Fma(operands) => {
                format!("fma({})", operands.each_ref().map(|x| x.text(names)).join(", "))
            }
        }
    }
}

fn symbol(op: Binary) -> &'static str {
    match op {
        Binary::FAdd => "+",
        Binary::FSub => "-",
        Binary::FMul => "*",
        Binary::FDiv => "/",
        Binary::FLess => "<",
        Binary::FLessEqual => "<=",
        Binary::FEqual => "==",
        _ => "!=",
    }
}

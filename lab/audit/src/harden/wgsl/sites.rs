//! Every place in WGSL where a fence could go.

use std::ops::Range;

use fp64_lab_source::Source;
use naga::valid::FunctionInfo;
use naga::{BinaryOperator, Expression, Function, Handle, MathFunction, Module, Scalar, TypeInner};

use super::code::Code;
use crate::harden::sites::{Assignment, Part, Shape, Site};
use crate::harden::syntax::{Tokens, call_end};

const CHOOSERS: [MathFunction; 4] =
    [MathFunction::Min, MathFunction::Max, MathFunction::Clamp, MathFunction::Saturate];

/// The sites in valid WGSL, operands first, as spans of the whole text.
pub fn sites(code: &Code) -> Vec<Site> {
    let (text, Code { module, info, .. }) = (code.active.text(), code);
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    let entries = entries.map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let mut sites = Vec::new();
    for (function, info) in functions.chain(entries) {
        let finder = Finder { text, module, function, info };
        sites.extend(function.expressions.iter().filter_map(|(x, _)| finder.sites(x)).flatten());
    }
    sites.sort_by_key(|site| (site.part, site.span.start, site.span.end));
    sites.dedup_by_key(|site| (site.part, site.span.clone()));
    sites.into_iter().filter_map(|site| in_whole(&code.active, site)).collect()
}

/// A site of the active code in the whole text, unless a condition cuts through it.
fn in_whole(active: &Source, site: Site) -> Option<Site> {
    let moved = |span: Range<usize>| {
        let (start, last) = (active.origin(span.start)?.1, active.origin(span.end - 1)?.1);
        (last + 1 == start + span.len()).then_some(start..last + 1)
    };
    let within = match site.within {
        Some(Assignment { target, operator, value }) => {
            moved(target.start..value.end)?;
            Some(Assignment {
                target: moved(target)?,
                operator: moved(operator)?,
                value: moved(value)?,
            })
        }
        None => None,
    };
    Some(Site { span: moved(site.span)?, within, ..site })
}

struct Finder<'a> {
    text: &'a str,
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
}

fn symbol(op: BinaryOperator) -> Option<&'static str> {
    Some(match op {
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterEqual => ">=",
        _ => return None,
    })
}

impl Finder<'_> {
    fn width(&self, value: Handle<Expression>) -> Option<usize> {
        match *self.info[value].ty.inner_with(&self.module.types) {
            TypeInner::Scalar(Scalar::F32) => Some(1),
            TypeInner::Vector { size, scalar: Scalar::F32 } => Some(size as usize),
            _ => None,
        }
    }

    fn span(&self, value: Handle<Expression>) -> Option<Range<usize>> {
        self.function.expressions.get_span(value).to_range()
    }

    /// An operation's result and operands.
    fn sites(&self, operation: Handle<Expression>) -> Option<Vec<Site>> {
        let mut span = self.span(operation)?;
        let expression = &self.function.expressions[operation];
        let operands: Vec<Handle<Expression>> = match *expression {
            Expression::Binary { left, right, .. } => vec![left, right],
            // These only move a float's bits, so its fence belongs to the operation that takes it.
            Expression::Math { fun: MathFunction::Abs, .. } => return None,
            Expression::As { expr, .. }
                if self.width(expr).and(self.width(operation)).is_some() =>
            {
                return None;
            }
            Expression::Math { arg, arg1, arg2, .. } => {
                [Some(arg), arg1, arg2].into_iter().flatten().collect()
            }
            Expression::As { expr, .. } => vec![expr],
            _ => return None,
        };
        let is_conversion = matches!(expression, Expression::As { .. });
        let result = is_conversion.then_some(operation);
        operands.iter().copied().chain(result).find_map(|value| self.width(value))?;
        if !matches!(expression, Expression::Binary { .. }) {
            span.end = call_end(self.text, span.start)?;
        }
        let tokens = Tokens::new(self.text, span.clone());
        let mut within = None;
        let spans = if let Expression::Binary { op, .. } = *expression {
            let symbol = symbol(op)?;
            let assignment = tokens.split(&format!("{symbol}="));
            let [left, operator, right] = assignment.clone().or_else(|| tokens.split(symbol))?;
            if assignment.is_some() {
                if Tokens::new(self.text, left.clone()).has_call() {
                    return None;
                }
                span = left.start..right.end;
                within = Some(Assignment { target: left.clone(), operator, value: right.clone() });
            }
            vec![left, right]
        } else {
            tokens.arguments().filter(|arguments| arguments.len() == operands.len())?
        };
        let operands = operands.into_iter().zip(spans).filter_map(|(operand, span)| {
            let within = within.clone().filter(|assignment| assignment.target == span);
            Some(Site {
                shape: self.operand_shape(operand, &span)?,
                span,
                part: Part::Operand,
                within,
            })
        });
        let part = match expression {
            Expression::Math { fun, .. } if CHOOSERS.contains(fun) => Part::Choice,
            _ => Part::Result,
        };
        let result = self.width(operation).map(|width| Site {
            span,
            shape: Shape::Exact(width),
            part,
            within: within.clone(),
        });
        Some(operands.chain(result).collect())
    }

    /// An operand's shape as it is written, unless its own operation's fence would serve.
    fn operand_shape(&self, operand: Handle<Expression>, span: &Range<usize>) -> Option<Shape> {
        let (written, width) = (&self.text[span.clone()], self.width(operand)?);
        match self.function.expressions[operand] {
            Expression::Binary { op, .. } if symbol(op).is_some() => None,
            // naga widens the scalar in `vector + scalar`, and gives the result the scalar's span.
            Expression::Splat { value, .. } => Some(match self.function.expressions[value] {
                _ if written.parse::<f32>().is_ok() => Shape::Exact(1),
                Expression::Literal(_) => Shape::UpTo(width),
                _ if self.span(value) == self.span(operand) => Shape::Exact(1),
                _ => Shape::Exact(width),
            }),
            _ => Some(Shape::Exact(width)),
        }
    }
}

//! A witness as a line of text, from which it can be run again.

use std::fmt;
use std::str::FromStr;

use fp64_lab_evaluator::ir::{Type, Value};
use fp64_lab_source::Diagnostic;

use super::Case;
use crate::Unit;
use crate::inputs::Inputs;
use crate::model::{Rewrite, VARIANTS};
use crate::outcome::Rule;
use crate::trace::Port;

/// The variant that stands for a fault that is not one of the model's rewrites.
const HARM: u64 = VARIANTS;

/// One rewrite and its inputs, written `cancel.12.0 a=1 b=1e-9`.
#[derive(Clone, Debug)]
pub struct Replay {
    pub(super) rule: Rule,
    pub(super) operation: usize,
    pub(super) variant: u64,
    pub(super) inputs: Vec<(String, String)>,
}

impl FromStr for Replay {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let mut words = text.split_whitespace();
            let [rule, operation, variant] =
                words.next()?.split('.').collect::<Vec<_>>().try_into().ok()?;
            let input =
                |word: &str| word.split_once('=').map(|(a, b)| (a.to_owned(), b.to_owned()));
            Some(Self {
                rule: rule.parse().ok()?,
                operation: operation.parse().ok()?,
                variant: variant.parse().ok().filter(|&variant| variant <= HARM)?,
                inputs: words.map(input).collect::<Option<_>>()?,
            })
        };
        read().ok_or("copy it from a witness; it reads like 'cancel.12.0 a=1 b=1e-9'")
    }
}

impl fmt::Display for Replay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}.{}", self.rule, self.operation, self.variant)?;
        self.inputs.iter().try_for_each(|(name, value)| write!(out, " {name}={value}"))
    }
}

impl Replay {
    pub(super) fn of_rewrite(&Rewrite { rule, at, variant, .. }: &Rewrite) -> Self {
        Self { rule, operation: at.index(), variant, inputs: Vec::new() }
    }

    pub(crate) fn of_harm(rule: Rule, at: Value) -> Self {
        Self { rule, operation: at.index(), variant: HARM, inputs: Vec::new() }
    }

    /// The rule and the operation's number, unless it is of one of the model's rewrites.
    pub(crate) fn harm(&self) -> Option<(Rule, usize)> {
        (self.variant == HARM).then_some((self.rule, self.operation))
    }

    /// The error for a replay that names nothing in the code.
    pub(crate) fn stale() -> Diagnostic {
        Diagnostic::new("that rewrite changes nothing in this code; audit it again")
    }

    /// The bits that it gives an input.
    pub(crate) fn input(&self, inputs: &Inputs, port: Port, reader: Value) -> Option<u64> {
        let (_, text) =
            self.inputs.iter().find(|(name, _)| is_named(inputs, port, reader, name))?;
        match inputs.ty(reader) {
            Type::F32 => text.parse().ok().map(|x: f32| x.to_bits().into()),
            _ => text.parse().ok(),
        }
    }

    /// Refuses an input that a case did not take from it.
    pub(crate) fn check_inputs(
        &self,
        unit: &Unit,
        inputs: &Inputs,
        case: &Case,
    ) -> Result<(), Diagnostic> {
        let is_used = |name: &str| {
            case.read.iter().any(|(&port, &(_, by))| {
                is_named(inputs, port, by, name) && self.input(inputs, port, by).is_some()
            })
        };
        let Some((name, value)) = self.inputs.iter().find(|(name, _)| !is_used(name)) else {
            return Ok(());
        };
        let unit = &unit.name;
        Err(Diagnostic::new(format!("`{name}={value}` is not a value for an input of `{unit}`")))
    }
}

fn is_named(inputs: &Inputs, port: Port, reader: Value, name: &str) -> bool {
    [inputs.names.of(port, reader), inputs.names.number(port)]
        .iter()
        .flatten()
        .any(|own| own == name)
}

//! Shrinks a finding's input, and writes it down so that it can be run again.

use std::fmt;
use std::str::FromStr;

use fp64_lab_evaluator::ir::{Type, Value};
use fp64_lab_kernel::{INPUT_BINDING, OUTPUT_BINDING};
use fp64_lab_source::Diagnostic;

use super::{Case, Found, Measure, Search};
use crate::graph::number;
use crate::model::VARIANTS;
use crate::outcome::{Rule, Verdict, Witness};
use crate::trace::{Port, Trace, Tracer};

/// Inputs that are shrunk, and results that are shown.
const MAX_SCALARS: usize = 32;

/// One rewrite and its inputs, written `cancel.12.0 a=1 b=1e-9`.
#[derive(Clone, Debug)]
pub struct Replay {
    rule: Rule,
    operation: usize,
    variant: u64,
    inputs: Vec<(String, String)>,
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
                variant: variant.parse().ok().filter(|&variant| variant < VARIANTS)?,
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

impl Search<'_> {
    /// The simplest input that was found to show a finding. Its `replay` is a [`Replay`].
    pub fn witness(&self, found: &Found) -> Witness {
        let rewritten = self.model.apply(&[&found.rewrite]);
        let rewritten = Tracer::new(&rewritten);
        let mut case = Case::new(&self.tracer, &self.inputs, found.lane, |_, _| None);
        let is_free = |(&port, &(_, reader)): (&Port, &(u64, Value))| {
            let is_float = self.inputs.ty(reader) == Type::F32;
            (is_float && self.inputs.fixed(port, reader).is_none()).then_some(port)
        };
        let ports: Vec<Port> = case.read.iter().filter_map(is_free).take(MAX_SCALARS).collect();
        let enough = match found.verdict {
            Verdict::Broken => (found.bits_lost - 2.0).max(self.measure.tolerated().next_up()),
            _ => found.bits_lost.floor(),
        };
        for port in ports {
            let Some(&(bits, _)) = case.read.get(&port) else { continue };
            let tries = simpler(bits as u32).map(|simple| {
                Case::new(&self.tracer, &self.inputs, found.lane, |other, _| {
                    if other == port { Some(simple.into()) } else { Some(case.read.get(&other)?.0) }
                })
            });
            let still_shows = |tried: &Case| {
                self.is_valid(tried)
                    && self.measure.bits_lost(tried, &tried.rerun(&rewritten)) >= enough
            };
            case = { tries }.find(still_shows).unwrap_or(case);
        }
        self.write_down(found, &case, &rewritten)
    }

    /// The finding and the witness that a replay names.
    pub fn replay(&mut self, replay: &Replay) -> Result<(Found, Witness), Diagnostic> {
        let at = self.program.operations().nth(replay.operation);
        let rewrite = at.and_then(|(at, _)| self.model.rewrite(at, replay.rule, replay.variant));
        let found = rewrite.and_then(|rewrite| self.judge(rewrite));
        let found = found.ok_or_else(|| {
            Diagnostic::new("that rewrite changes nothing in this code; audit it again")
        })?;
        let given = |port, reader| {
            let (_, text) =
                replay.inputs.iter().find(|(name, _)| self.is_named(port, reader, name))?;
            match self.inputs.ty(reader) {
                Type::F32 => text.parse().ok().map(|x: f32| x.to_bits().into()),
                _ => text.parse().ok(),
            }
        };
        let case = Case::new(&self.tracer, &self.inputs, found.lane, given);
        let is_used = |name: &str| {
            let mut read = case.read.iter();
            read.any(|(&port, &(_, by))| self.is_named(port, by, name) && given(port, by).is_some())
        };
        if let Some((name, value)) = replay.inputs.iter().find(|(name, _)| !is_used(name)) {
            let unit = &self.unit.name;
            let message = format!("`{name}={value}` is not a value for an input of `{unit}`");
            return Err(Diagnostic::new(message));
        }
        let witness =
            self.write_down(&found, &case, &Tracer::new(&self.model.apply(&[&found.rewrite])));
        Ok((found, witness))
    }

    /// A library's claim holds only for pairs whose low word is below the high word's last place.
    fn is_valid(&self, case: &Case) -> bool {
        let is_argument = |port: &Port| self.word_of(*port, INPUT_BINDING).is_some();
        let arguments = case.read.iter().filter(|(port, _)| is_argument(port));
        let words: Vec<f32> =
            arguments.map(|(_, &(bits, _))| f32::from_bits(bits as u32)).collect();
        matches!(self.measure, Measure::Scalars)
            || words.as_chunks().0.iter().all(|&[high, low]| high + low == high)
    }

    fn word_of(&self, port: Port, binding: u32) -> Option<usize> {
        let Port::Memory(resource, word) = port else { return None };
        (self.program[resource].binding == Some(binding)).then_some(word as usize)
    }

    fn is_named(&self, port: Port, reader: Value, name: &str) -> bool {
        [self.name(port, reader), self.number(port)].iter().flatten().any(|own| own == name)
    }

    /// The author's name for an input, or else its number.
    fn name(&self, port: Port, reader: Value) -> Option<String> {
        let own = match port {
            Port::Memory(resource, word) => self.program[resource].word_name(word),
            _ => self.program.input_name(reader).map(str::to_owned),
        };
        // glslang leaves an unused `/*name*/` where it takes a sampler out of a structure.
        own.or_else(|| self.number(port)).filter(|name| !name.ends_with("*/"))
    }

    /// A parameter's name, or another input's number. The padding after the arguments has neither.
    fn number(&self, port: Port) -> Option<String> {
        match (port, self.word_of(port, INPUT_BINDING)) {
            (_, Some(word)) => self.unit.parameters.get(word).cloned(),
            (Port::Memory(resource, word), _) => Some(match &*self.program[resource].name {
                "" => format!("resource{}[{word}]", resource.index()),
                name => format!("{name}[{word}]"),
            }),
            (Port::Opaque(number, _) | Port::Channel(number), _) => Some(format!("input{number}")),
        }
    }

    fn write_down(&self, found: &Found, case: &Case, rewritten: &Tracer) -> Witness {
        let wrong = case.rerun(rewritten);
        let inputs = case.read.iter().filter_map(|(&port, &(bits, reader))| {
            let value = match self.inputs.ty(reader) {
                Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
                _ => bits.to_string(),
            };
            Some((self.name(port, reader)?, value))
        });
        let (rewrite, inputs) = (&found.rewrite, inputs.collect::<Vec<_>>());
        Witness {
            inputs: inputs.iter().map(|(name, value)| format!("{name}={value}")).collect(),
            rewrites: vec![format!("{}: {}", rewrite.rule, self.model.describe(rewrite))],
            right: self.results(&case.strict),
            wrong: self.results(&wrong),
            bits_lost: self.measure.bits_lost(case, &wrong).floor(),
            replay: Replay {
                rule: rewrite.rule,
                operation: rewrite.at.index(),
                variant: rewrite.variant,
                inputs,
            }
            .to_string(),
        }
    }

    fn results(&self, trace: &Trace) -> Vec<f64> {
        let is_padding = |port| match port {
            Port::Channel(word) if self.unit.results > 0 => word as usize >= self.unit.results,
            _ => self.word_of(port, OUTPUT_BINDING).is_some_and(|word| word >= self.unit.results),
        };
        let outputs =
            trace.outputs.iter().filter(|(port, _)| !is_padding(**port)).take(MAX_SCALARS);
        let numbers = outputs.map(|(_, output)| match self.measure {
            Measure::Pair(_) => number(Type::F32, output.bits),
            Measure::Scalars => number(output.ty, output.bits),
        });
        numbers.collect()
    }
}

/// Floats that are simpler than this one, the simplest first.
fn simpler(bits: u32) -> impl Iterator<Item = u32> {
    let shortened = [23, 22, 20, 16, 12, 8].map(|dropped| bits >> dropped << dropped);
    let either_sign = shortened.into_iter().flat_map(|short| [short << 1 >> 1, short]);
    [0, 1_f32.to_bits()].into_iter().chain(either_sign).take_while(move |&other| other != bits)
}

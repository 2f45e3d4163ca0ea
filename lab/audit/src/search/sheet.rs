//! Chooses what a witness shows of a case.

use fp64_lab_evaluator::ir::{Type, Value};
use fp64_lab_kernel::OUTPUT_BINDING;

use super::{Case, Replay};
use crate::graph::{behind, is_input, number};
use crate::inputs::Inputs;
use crate::outcome::Witness;
use crate::trace::{Output, Port, Trace};
use crate::{Context, Unit};

/// Inputs other than arguments, and results, that are shown.
pub const MAX_SCALARS: usize = 32;

/// A case that shows a fault at one operation.
pub struct Sheet<'a> {
    pub unit: &'a Unit,
    pub inputs: &'a Inputs<'a>,
    pub case: &'a Case,
    pub at: Value,
}

impl Sheet<'_> {
    /// The nearest of the inputs that feed the operation, and then a function's other arguments.
    pub fn ports(&self) -> Vec<Port> {
        let Self { inputs, case, .. } = *self;
        let feeding = behind(inputs.program, self.at, |_| false).into_iter();
        let feeding =
            feeding.filter(|&x| is_input(&inputs.program[x])).map(|x| inputs.first_reader(x));
        let distances: rustc_hash::FxHashMap<Value, usize> = feeding.zip(0..).collect();
        let distance = |port: &Port| distances.get(&inputs.first_reader(case.read[port].1));
        let (arguments, mut others): (Vec<Port>, Vec<Port>) =
            case.read.keys().partition(|port| inputs.is_argument(**port));
        let has_fed = |buffer| {
            let mut read = case.read.keys().filter(|port| distance(port).is_some());
            read.any(|port| matches!(*port, Port::Memory(own, _) if own == buffer))
        };
        others.retain(|port| {
            distance(port).is_some() || matches!(*port, Port::Extent(x, _) if has_fed(x))
        });
        others.sort_by_key(|port| distance(port).copied());
        others.truncate(MAX_SCALARS);
        others.sort_unstable();
        let is_short = self.unit.bound.is_some() || others.is_empty() && arguments.len() <= 4;
        let mut ports = [arguments, others].concat();
        ports.sort_by_key(|port| !is_short && distance(port).is_none());
        ports
    }

    /// The witness, but for the bits that are lost. That of a harmful fault has all of its input.
    pub fn witness(
        &self,
        mut replay: Replay,
        rewrite: String,
        right: &Trace,
        wrong: &Trace,
        is_harmful: bool,
    ) -> Witness {
        let Self { inputs, case, .. } = *self;
        let written = |port: Port| {
            let (bits, reader) = case.read[&port];
            let value = match inputs.ty(reader) {
                Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
                _ => bits.to_string(),
            };
            Some((inputs.names.of(port, reader)?, value))
        };
        replay.inputs = self.ports().into_iter().filter_map(written).collect();
        let row = case.read.iter().filter(|_| is_harmful).filter_map(|(&port, &(bits, reader))| {
            Some((inputs.names.of(port, reader)?, number(inputs.ty(reader), bits)))
        });
        let [right, wrong] = self.results(right, wrong);
        Witness {
            inputs: replay.inputs.iter().map(|(name, value)| format!("{name}={value}")).collect(),
            rewrites: vec![rewrite],
            right,
            wrong,
            bits_lost: 0.0,
            replay: replay.to_string(),
            row: row.collect(),
        }
    }

    /// A function's results, or else whichever outputs differ.
    fn results(&self, right: &Trace, wrong: &Trace) -> [Vec<f64>; 2] {
        let (program, unit) = (self.inputs.program, self.unit);
        let is_returned = |port: Port| match port {
            _ if unit.context == Context::EntryPoint => false,
            Port::Channel(word) => (word as usize) < unit.results,
            Port::Memory(resource, word) => {
                program[resource].binding == Some(OUTPUT_BINDING) && (word as usize) < unit.results
            }
            _ => false,
        };
        let bits = |trace: &Trace, port| trace.outputs.get(&port).map(|output| output.bits);
        let differs = |port: Port| bits(right, port) != bits(wrong, port);
        let returns_it = right.outputs.iter().any(|(&port, _)| is_returned(port) && differs(port));
        let is_same = || [right, wrong].iter().all(|x| x.outputs.iter().all(|(&x, _)| !differs(x)));
        let shows_returned = returns_it || is_same();
        let is_shown = |port| if shows_returned { is_returned(port) } else { differs(port) };
        let read = |output: &Output| {
            number(if unit.bound.is_some() { Type::F32 } else { output.ty }, output.bits)
        };
        [right, wrong].map(|trace| {
            let shown = trace.outputs.iter().filter(|(port, _)| is_shown(**port));
            shown.take(MAX_SCALARS).map(|(_, output)| read(output)).collect()
        })
    }
}

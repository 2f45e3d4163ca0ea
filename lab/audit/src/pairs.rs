//! What the functions that return two floats give on a few fixed inputs.
//!
//! Baselines record these results, so the inputs must never change, nor depend on a function's body.

use std::collections::BTreeMap;

use fp64_lab_evaluator::ir::{Program, ResourceClass, Type, Value};

use crate::inputs::Inputs;
use crate::trace::{Port, Tracer};
use crate::{Subject, Unit};

/// High words, which the arguments take in turn. All are in the domain of a logarithm or a root.
const HIGH_WORDS: [f32; 7] =
    [0.7310586, 1.3132616, 2.9145188, 0.2689414, 1.8509246, 0.9051483, 3.7];
/// Each low word is this much of its high word, which is under half of a unit in its last place.
const LOW_WORD: f32 = 1.9e-8;
const LANES: usize = 4;

impl Subject {
    /// The results of each function that returns two finite floats, as it is written.
    ///
    /// Every second word of its arguments is a low word. Uniform floats are one, as a guard is,
    /// and all else that it reads is zero, as a fence word is.
    pub fn pair_results(&self) -> BTreeMap<String, Vec<[f32; 2]>> {
        let mut results: BTreeMap<String, Vec<[f32; 2]>> = BTreeMap::new();
        for unit in self.units.iter().filter(|unit| unit.results == 2) {
            if let Some(pairs) = pairs_of(unit) {
                results.entry(unit.name.clone()).or_default().extend(pairs);
            }
        }
        results
    }
}

fn pairs_of(unit: &Unit) -> Option<Vec<[f32; 2]>> {
    let program = unit.program.as_ref().ok()?;
    let (tracer, inputs) = (Tracer::new(program), Inputs::new(program, &[]));
    let run = |lane| {
        let trace = tracer.run(|port, reader| input(program, &inputs, lane, port, reader).into());
        let is_result = |port: &Port| match port {
            Port::Memory(at, _) => program[*at].binding == Some(fp64_lab_kernel::OUTPUT_BINDING),
            Port::Channel(_) => true,
            _ => false,
        };
        let outputs = trace.outputs.iter().filter(|(port, _)| is_result(port));
        let mut words = outputs.map(|(_, output)| f32::from_bits(output.bits as u32));
        let pair = [words.next()?, words.next()?];
        (trace.finished && pair.iter().all(|word| word.is_finite())).then_some(pair)
    };
    (0..LANES).map(run).collect()
}

fn input(program: &Program, inputs: &Inputs, lane: usize, port: Port, reader: Value) -> u32 {
    let Port::Memory(resource, word) = port else {
        return port.in_kernel(program[reader].ty).unwrap_or(0) as u32;
    };
    let is_float = inputs.ty(reader) == Type::F32;
    if !inputs.is_argument(port) {
        let is_guard = is_float && program[resource].class == ResourceClass::Uniform;
        return if is_guard { 1_f32.to_bits() } else { 0 };
    }
    let high = HIGH_WORDS[(lane + word as usize / 2 * 3) % HIGH_WORDS.len()];
    match (is_float, word % 2) {
        (true, 0) => high.to_bits(),
        (true, _) => (high * LOW_WORD).to_bits(),
        (false, _) => lane as u32,
    }
}

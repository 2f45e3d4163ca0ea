//! Counts from SPIR-V, whether naga wrote it or glslang made it of naga's HLSL or GLSL.

mod facts;
mod flow;
mod kinds;
mod liveness;
mod operands;
mod values;

use std::sync::Arc;

use rspirv::dr::{self, Operand};
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

pub(crate) use self::facts::Facts;
use self::flow::Flow;
pub(crate) use self::kinds::{between, class_of};
use self::operands::callee;
pub(crate) use self::operands::{id_at, ids};
use self::values::Values;
use crate::graph::{Call, Function};
use crate::{CallGraph, Error, Program, simulation};

/// Counts each function of a module with structured control flow.
pub fn analyse_spirv(words: &[u32]) -> Result<CallGraph, Error> {
    analyse_lined(words, "")
}

/// The same, for a module whose lines are those of `source`. Only the source shows what follows a
/// `discard`, so without it a simulation misses two of FXC's refusals.
pub fn analyse_lined(words: &[u32], source: &str) -> Result<CallGraph, Error> {
    let module = load(words)?;
    let mut counter = Counter { facts: Facts::new(&module), indices: FxHashMap::default() };
    let order = callees_first(&module)?;
    let program = Some(Arc::new(simulation::read(&module, &counter.facts, &order, source)));
    let functions = order.into_iter().map(|function| counter.count(function)).collect();
    let entry_point = module.entry_points.first().and_then(|entry| id_at(entry, 1));
    let entry_point = entry_point.and_then(|id| counter.indices.get(&id).copied());
    Ok(CallGraph { functions, entry_point: entry_point.ok_or(Error::NoEntryPoint)?, program })
}

impl Program {
    /// Reads a module as [`analyse_lined`] does, for simulation alone.
    pub fn read(words: &[u32], source: &str) -> Result<Self, Error> {
        let module = load(words)?;
        let order = callees_first(&module)?;
        if module.entry_points.is_empty() || order.is_empty() {
            return Err(Error::NoEntryPoint);
        }
        Ok(simulation::read(&module, &Facts::new(&module), &order, source))
    }
}

fn load(words: &[u32]) -> Result<dr::Module, Error> {
    dr::load_words(words).map_err(|cause| Error::Spirv(cause.to_string()))
}

/// Kahn's topological sort, which does not recurse.
fn callees_first(module: &dr::Module) -> Result<Vec<&dr::Function>, Error> {
    let mut callers = FxHashMap::<Word, Vec<usize>>::default();
    let mut waiting = vec![0_usize; module.functions.len()];
    for (index, function) in module.functions.iter().enumerate() {
        for id in function.all_inst_iter().filter_map(callee) {
            callers.entry(id).or_default().push(index);
            waiting[index] += 1;
        }
    }
    let mut ready: Vec<usize> = (0..waiting.len()).filter(|index| waiting[*index] == 0).collect();
    let mut order = Vec::with_capacity(waiting.len());
    while let Some(index) = ready.pop() {
        let function = &module.functions[index];
        order.push(function);
        for caller in function.def_id().and_then(|id| callers.remove(&id)).unwrap_or_default() {
            waiting[caller] -= 1;
            if waiting[caller] == 0 {
                ready.push(caller);
            }
        }
    }
    if order.len() < waiting.len() {
        return Err(Error::Spirv("a function calls itself, or one that is not defined".to_owned()));
    }
    Ok(order)
}

struct Counter<'a> {
    facts: Facts<'a>,
    /// The place in the graph of each function that has been counted.
    indices: FxHashMap<Word, usize>,
}

impl<'a> Counter<'a> {
    fn count(&mut self, function: &'a dr::Function) -> Function {
        let id = function.def_id().unwrap_or_default();
        let flow = Flow::new(function);
        let values = Values::new(&self.facts, &flow);
        let live = liveness::live_components(&self.facts, &flow, &values);
        let name = self.facts.name(id);
        let mut counted = Function {
            name,
            live: Some(live.iter().copied().max().unwrap_or(0)),
            ..Function::default()
        };
        let mut place = None;
        for (step, live) in flow.steps.iter().zip(live) {
            let (instruction, nesting) = (step.instruction, step.place.nesting);
            counted.nesting = counted.nesting.max(nesting);
            counted.privates.extend(ids(instruction).filter_map(|id| self.facts.private(id)));
            if let (Op::Line, [_, Operand::LiteralBit32(line), Operand::LiteralBit32(column)]) =
                (instruction.class.opcode, &instruction.operands[..])
            {
                place = Some((*line, *column));
            }
            if let Some(&callee) = callee(instruction).and_then(|id| self.indices.get(&id)) {
                counted.calls.push(Call { callee, place, nesting, live });
            }
            if let Some((kind, times)) = kinds::classify(&self.facts, &values, instruction) {
                let components = instruction.result_type.map_or(1, |ty| self.facts.width(ty));
                counted.work.record(kind, components, times);
            }
        }
        self.indices.insert(id, self.indices.len());
        counted
    }
}

//! Lowers many functions of one module, which is parsed once.

use rspirv::spirv::Word;
use rustc_hash::FxHashSet;

use super::{Privates, module::Module, parse};
use crate::error::{Error, Result};
use crate::ir::Program;

/// A module, any of whose functions without parameters can be lowered for analysis.
pub struct Functions<'m>(Module<'m>);

impl Functions<'_> {
    /// Parses a module that has one entry point, for `work` to lower parts of.
    pub fn of<T>(spirv: &[u32], work: impl FnOnce(&Functions) -> T) -> Result<T> {
        let instructions = parse::instructions(spirv)?;
        Ok(work(&Functions(Module::new(&instructions)?)))
    }

    /// The instructions that lowering a function would visit. One that would be refused has none.
    pub fn inlined_size(&self, name: &str) -> usize {
        self.0.function_named(name).and_then(|at| self.0.inlined_size(at).ok()).unwrap_or(0)
    }

    /// As [`Program::lower_for_analysis`].
    pub fn entry_point(&self) -> Result<Program> {
        Program::lower_compactly(&self.0, self.0.entry, Privates::Initialized)
    }

    /// As [`Program::lower_as_callee`], for the function of a name. Other code may write and read
    /// the stage's outputs too, so they are treated as private variables are.
    pub fn callee(&self, name: &str) -> Result<Program> {
        let function = self.0.function_named(name);
        let function = function.ok_or_else(|| Error::malformed(format!("it has no `{name}`")))?;
        Program::lower_compactly(&self.0, function, Privates::OpenWithOutputs)
    }
}

impl Module<'_> {
    /// Every id that is an operand in a function, or in one that it calls.
    pub fn ids_reached(&self, function: usize) -> FxHashSet<Word> {
        let (mut ids, mut pending) = (FxHashSet::default(), vec![function]);
        while let Some(function) = pending.pop() {
            let code = self.functions[function].blocks.iter().flat_map(|block| block.body);
            for id in code.flat_map(|instruction| instruction.ids()) {
                if ids.insert(id) {
                    pending.extend(self.function_indices.get(&id));
                }
            }
        }
        ids
    }
}

//! A module's sections, indexed.

use fp64_lab_kernel::Stage;
use rspirv::spirv::{Decoration, ExecutionMode, ExecutionModel, Op, Word};
use rustc_hash::FxHashMap;

use super::{blocks::Function, parse::Instruction};
use crate::error::{Error, Result};
use crate::limits::{MAX_CALL_DEPTH, MAX_INLINED_INSTRUCTIONS};

#[derive(Default)]
pub struct Module<'m> {
    /// Everything before the first function.
    pub declarations: &'m [Instruction<'m>],
    pub functions: Vec<Function<'m>>,
    /// The entry point's place in `functions`.
    pub entry: usize,
    pub stage: Option<Stage>,
    pub workgroup_size: Option<[u32; 3]>,
    /// The names of the extended instruction sets.
    pub imports: FxHashMap<Word, &'m str>,
    pub function_indices: FxHashMap<Word, usize>,
    names: FxHashMap<Word, &'m str>,
    member_names: FxHashMap<(Word, u32), &'m str>,
    /// The first argument, or zero, by target, member and decoration.
    decorations: FxHashMap<(Word, Option<u32>, Word), Word>,
}

/// A function with its calls inlined.
#[derive(Clone, Copy)]
struct Inlined {
    instructions: usize,
    call_depth: usize,
}

impl<'m> Module<'m> {
    pub fn new(instructions: &'m [Instruction<'m>]) -> Result<Self> {
        let first_function = instructions.iter().position(|i| i.opcode() == Op::Function);
        let (declarations, code) = instructions.split_at(first_function.unwrap_or(0));
        let mut module = Self { declarations, ..Self::default() };
        for code in code.split_inclusive(|i| i.opcode() == Op::FunctionEnd) {
            let function = Function::new(code)?;
            module.function_indices.insert(function.id, module.functions.len());
            module.functions.push(function);
        }
        let mut entry_points = Vec::new();
        for instruction in declarations {
            match (instruction.opcode(), instruction.words) {
                (Op::EntryPoint, &[model, function, ..]) => entry_points.push((model, function)),
                (Op::ExecutionMode, &[_, mode, x, y, z])
                    if mode == ExecutionMode::LocalSize as Word =>
                {
                    module.workgroup_size = Some([x, y, z]);
                }
                (Op::ExtInstImport, _) => {
                    module.imports.insert(instruction.result(), instruction.string());
                }
                (Op::Name, &[target, ..]) => {
                    module.names.insert(target, instruction.string());
                }
                (Op::MemberName, &[target, member, ..]) => {
                    module.member_names.insert((target, member), instruction.string());
                }
                (Op::Decorate, &[target, decoration, ..]) => {
                    let argument = instruction.word(2).unwrap_or(0);
                    module.decorations.insert((target, None, decoration), argument);
                }
                (Op::MemberDecorate, &[target, member, decoration, ..]) => {
                    let argument = instruction.word(3).unwrap_or(0);
                    module.decorations.insert((target, Some(member), decoration), argument);
                }
                _ => {}
            }
        }
        let [(model, entry)] = entry_points[..] else {
            let count = entry_points.len();
            return Err(Error::malformed(format!("it has {count} entry points, not one")));
        };
        module.entry = module.function_index(entry)?;
        module.stage = match ExecutionModel::from_u32(model) {
            Some(ExecutionModel::GLCompute) => Some(Stage::Compute),
            Some(ExecutionModel::Fragment) => Some(Stage::Fragment),
            Some(ExecutionModel::Vertex) => Some(Stage::Vertex),
            _ => None,
        };
        Ok(module)
    }

    pub fn function_index(&self, id: Word) -> Result<usize> {
        let index = self.function_indices.get(&id).copied();
        index.ok_or_else(|| Error::malformed(format!("%{id} is not a function")))
    }

    /// An id's name, without the parameter types that glslang appends to a function's.
    pub fn name(&self, id: Word) -> String {
        let name = self.names.get(&id).copied().unwrap_or_default();
        name.split_once('(').map_or(name, |(name, _)| name).to_owned()
    }

    pub fn member_name(&self, id: Word, member: u32) -> &str {
        self.member_names.get(&(id, member)).copied().unwrap_or_default()
    }

    /// The place of the first function of a name.
    pub fn function_named(&self, name: &str) -> Option<usize> {
        let is_named = |full: &&str| full.split('(').next() == Some(name);
        self.functions
            .iter()
            .position(|function| self.names.get(&function.id).is_some_and(is_named))
    }

    pub fn decoration(&self, id: Word, decoration: Decoration) -> Option<Word> {
        self.decorations.get(&(id, None, decoration as Word)).copied()
    }

    pub fn member_decoration(&self, id: Word, member: u32, decoration: Decoration) -> Option<Word> {
        self.decorations.get(&(id, Some(member), decoration as Word)).copied()
    }

    /// A function's instructions once inlined, unless it is too large or too deep to inline.
    pub fn inlined_size(&self, entry: usize) -> Result<usize> {
        let inlined = self.measure(entry, 0, &mut vec![None; self.functions.len()])?;
        Error::check(inlined.instructions, MAX_INLINED_INSTRUCTIONS, "instructions once inlined")?;
        Ok(inlined.instructions)
    }

    fn measure(
        &self,
        index: usize,
        depth: usize,
        known: &mut [Option<Inlined>],
    ) -> Result<Inlined> {
        let below = known[index].map_or(0, |inlined| inlined.call_depth);
        Error::check(depth + below, MAX_CALL_DEPTH, "calls within one another")?;
        if let Some(inlined) = known[index] {
            return Ok(inlined);
        }
        let mut inlined = Inlined { instructions: self.functions[index].len, call_depth: 0 };
        let instructions = self.functions[index].blocks.iter().flat_map(|block| block.body);
        for call in instructions.filter(|i| i.opcode() == Op::FunctionCall) {
            let callee = self.measure(self.function_index(call.word(0)?)?, depth + 1, known)?;
            inlined.instructions = inlined.instructions.saturating_add(callee.instructions);
            inlined.call_depth = inlined.call_depth.max(callee.call_depth + 1);
        }
        Ok(*known[index].insert(inlined))
    }
}

//! Reads a module of SPIR-V into a [`Program`].

use fp64_lab_source::{LineStarts, wgsl_tokens};
use rspirv::dr::{self, Instruction, Operand as Word};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Place, Program, Space, Variable};
use super::structure::FunctionReader;
use super::value::{NO_NODE, Node, RUN_TIME, Scalar, Taint, UNSURE, VARYING, Value, WRITABLE};
use crate::graph::REGISTER_COMPONENTS;
use crate::spirv::{Facts, id_at, ids};

/// What computes the values that come from outside the shader. It is the first node of any code.
pub(super) const OUTSIDE: Node = 1;
/// FXC's keywords that WGSL allows as names and that naga 31 leaves as they are.
const RESERVED: [&str; 6] =
    ["sampler1D", "sampler2D", "sampler3D", "samplerCUBE", "pixelshader", "vertexshader"];
const WORD_BYTES: u64 = 4;
/// The most workgroups that Direct3D dispatches along one axis.
const MOST_GROUPS: f64 = 65_535.0;

pub(super) struct Reader<'a> {
    pub facts: &'a Facts<'a>,
    /// The lines of the source, if it is at hand.
    pub lines: Vec<&'a str>,
    pub program: Program,
    /// The resources that are never written, and the flat inputs. Those are the same for the pixels
    /// that a derivative compares.
    pub uniform: FxHashSet<u32>,
    /// The index of each constant and of each variable's pointer, by id.
    pub constants: FxHashMap<u32, u32>,
    /// The index of each function that has been read, by id.
    pub functions: FxHashMap<u32, usize>,
}

/// Reads `functions`, in which callees come before their callers.
pub(crate) fn read(
    module: &dr::Module,
    facts: &Facts<'_>,
    functions: &[&dr::Function],
    source: &str,
) -> Program {
    let mut reader = Reader {
        facts,
        lines: source.split_inclusive('\n').collect(),
        // The first constant stands for any id that is not understood.
        program: Program { constants: vec![unsure()], ..Program::default() },
        uniform: FxHashSet::default(),
        constants: FxHashMap::default(),
        functions: FxHashMap::default(),
    };
    reader.read_globals(module);
    let entry_point = module.entry_points.first().and_then(|entry| id_at(entry, 1));
    let has_outputs = reader.program.globals.iter().any(|global| global.space == Space::Output);
    for function in functions {
        let (id, index) = (function.def_id(), reader.program.functions.len());
        let result = function.def.as_ref().and_then(|def| facts.definition(def.result_type?));
        let has_result = result.is_some_and(|ty| ty.class.opcode != Op::TypeVoid);
        if id == entry_point {
            reader.program.entry_point = index;
        }
        let returns_value = has_result || (id == entry_point && has_outputs);
        let read = FunctionReader::read(&reader, function, returns_value);
        reader.program.functions.push(read);
        reader.functions.extend(id.map(|id| (id, index)));
    }
    reader.program.reserved = reader.reserved_names(source);
    reader.program
}

fn unsure() -> Value {
    Value::All(Scalar::unknown(NO_NODE, UNSURE))
}

impl Reader<'_> {
    fn read_globals(&mut self, module: &dr::Module) {
        let mut built_ins = FxHashMap::default();
        for annotation in &module.annotations {
            match annotation.operands[..] {
                [Word::IdRef(id), Word::Decoration(Decoration::NonWritable | Decoration::Flat)] => {
                    self.uniform.insert(id);
                }
                [Word::IdRef(id), _, Word::BuiltIn(built_in)] => {
                    built_ins.insert(id, built_in);
                }
                _ => {}
            }
        }
        let group = module.execution_modes.iter().find_map(group_size).unwrap_or_default();
        self.program.group_size = group.into_iter().fold(1, u64::saturating_mul);
        for global in &module.types_global_values {
            let Some(id) = global.result_id.filter(|_| global.result_type.is_some()) else {
                continue;
            };
            let value = match global.class.opcode {
                Op::Variable => {
                    let mut variable = self.variable(global);
                    if self.uniform.contains(&id)
                        && variable.space != Space::Output
                        && !built_ins.contains_key(&id)
                    {
                        variable.initial = Value::All(Scalar::unknown(OUTSIDE, RUN_TIME));
                    }
                    if let Some(known) = built_ins.get(&id).and_then(|it| compute_input(*it, group))
                    {
                        variable.initial = known;
                    }
                    let pointer =
                        Value::pointer(self.program.globals.len(), variable.space, variable.size);
                    self.program.globals.push(variable);
                    pointer
                }
                Op::ConstantTrue => Value::All(Scalar::constant(1.0)),
                Op::ConstantFalse | Op::ConstantNull | Op::Undef => Value::ZERO,
                Op::ConstantComposite => {
                    Value::of_parts(ids(global).map(|part| self.constant(part)).collect())
                }
                _ => (self.facts.number(id).filter(|number| number.is_finite()))
                    .map_or_else(unsure, |number| Value::All(Scalar::constant(number))),
            };
            self.constants.insert(id, self.program.constants.len() as u32);
            self.program.constants.push(value);
        }
    }

    fn reserved_names(&self, source: &str) -> Vec<(&'static str, Place)> {
        let first_use = |name: &'static str| {
            let (offset, _) = wgsl_tokens(source).find(|(_, token)| *token == name)?;
            let (line, start) = LineStarts::new(source).line_of(offset);
            let function = self.program.entry_point as u32;
            Some((name, Place { function, line: line as u32, column: (offset - start + 1) as u32 }))
        };
        let has_word = |name: &&str| source.contains(name);
        RESERVED.into_iter().filter(has_word).filter_map(first_use).collect()
    }

    fn constant(&self, id: u32) -> Value {
        self.program.constants[self.constants.get(&id).copied().unwrap_or(0) as usize].clone()
    }

    pub fn variable(&self, declaration: &Instruction) -> Variable {
        let outside = |taint: Taint| Value::All(Scalar::unknown(OUTSIDE, taint | RUN_TIME));
        // Both translators zero a variable that has no initialiser.
        let own = || id_at(declaration, 1).map_or(Value::ZERO, |id| self.constant(id));
        let id = declaration.result_id.unwrap_or_default();
        let (space, initial) = match self.facts.storage(id) {
            Some(StorageClass::Function) if !self.facts.has_name(id) => (Space::Spilled, own()),
            Some(StorageClass::Function | StorageClass::Private) => (Space::Registers, own()),
            Some(StorageClass::Output) => (Space::Output, own()),
            Some(StorageClass::Input) => (Space::Input, outside(VARYING)),
            Some(StorageClass::StorageBuffer) => (Space::Buffer, outside(VARYING | WRITABLE)),
            Some(StorageClass::Workgroup) => (Space::Workgroup, outside(0)),
            Some(StorageClass::UniformConstant) => (Space::Input, outside(0)),
            _ => (Space::Uniform, outside(0)),
        };
        let ty = declaration.result_type.unwrap_or_default();
        let size = match space {
            Space::Workgroup => self.facts.scalars(ty).saturating_mul(WORD_BYTES),
            _ => self.facts.components(ty).div_ceil(REGISTER_COMPONENTS),
        };
        Variable { space, initial, size }
    }
}

fn group_size(mode: &Instruction) -> Option<[u64; 3]> {
    use Word::LiteralBit32 as Number;
    match mode.operands[..] {
        [_, Word::ExecutionMode(ExecutionMode::LocalSize), Number(x), Number(y), Number(z)] => {
            Some([x, y, z].map(u64::from))
        }
        _ => None,
    }
}

/// What FXC knows of an input of a compute shader, if it knows anything.
fn compute_input(built_in: BuiltIn, group: [u64; 3]) -> Option<Value> {
    let below = |count: u64| match count {
        0 | 1 => Value::ZERO,
        _ => Value::All(Scalar::within((0.0, (count - 1) as f64), OUTSIDE, VARYING | RUN_TIME)),
    };
    match built_in {
        BuiltIn::LocalInvocationId => Some(Value::of_parts(group.map(below).into())),
        BuiltIn::LocalInvocationIndex => {
            Some(below(group.into_iter().fold(1, u64::saturating_mul)))
        }
        BuiltIn::WorkgroupId => {
            Some(Value::All(Scalar::within((0.0, MOST_GROUPS), OUTSIDE, RUN_TIME)))
        }
        BuiltIn::NumWorkgroups => Some(Value::All(Scalar::unknown(OUTSIDE, RUN_TIME))),
        _ => None,
    }
}

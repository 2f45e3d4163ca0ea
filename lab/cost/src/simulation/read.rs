//! Reads a module of SPIR-V into a [`Program`].

use rspirv::dr::{self, Instruction, Operand as Word};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Program, Space, Variable};
use super::structure::FunctionReader;
use super::value::{NO_NODE, Node, Scalar, UNSURE, VARYING, Value};
use crate::graph::REGISTER_COMPONENTS;
use crate::spirv::{Facts, id_at, ids};

/// What computes the values that come from outside the shader. It is the first node of any code.
pub(super) const OUTSIDE: Node = 1;
const WORD_BYTES: u64 = 4;

pub(super) struct Reader<'a> {
    pub facts: &'a Facts<'a>,
    /// The lines of the source, if it is at hand.
    pub lines: Vec<&'a str>,
    pub program: Program,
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
    reader.program
}

fn unsure() -> Value {
    Value::All(Scalar::unknown(NO_NODE, UNSURE))
}

impl Reader<'_> {
    fn read_globals(&mut self, module: &dr::Module) {
        let (mut read_only, mut built_ins) = (FxHashSet::default(), FxHashMap::default());
        for annotation in &module.annotations {
            match annotation.operands[..] {
                [Word::IdRef(id), Word::Decoration(Decoration::NonWritable)] => {
                    read_only.insert(id);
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
                    if read_only.contains(&id) {
                        variable.initial = Value::All(Scalar::unknown(OUTSIDE, 0));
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

    fn constant(&self, id: u32) -> Value {
        self.program.constants[self.constants.get(&id).copied().unwrap_or(0) as usize].clone()
    }

    pub fn variable(&self, declaration: &Instruction) -> Variable {
        let outside = |taint| Value::All(Scalar::unknown(OUTSIDE, taint));
        // Both translators zero a variable that has no initialiser.
        let own = || id_at(declaration, 1).map_or(Value::ZERO, |id| self.constant(id));
        let (space, initial) = match declaration.result_id.and_then(|id| self.facts.storage(id)) {
            Some(StorageClass::Function | StorageClass::Private) => (Space::Registers, own()),
            Some(StorageClass::Output) => (Space::Output, own()),
            Some(StorageClass::Input) => (Space::Input, outside(VARYING)),
            Some(StorageClass::StorageBuffer) => (Space::Buffer, outside(VARYING)),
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
        _ => {
            Value::All(Scalar { low: 0.0, high: (count - 1) as f64, node: OUTSIDE, taint: VARYING })
        }
    };
    match built_in {
        BuiltIn::LocalInvocationId => Some(Value::of_parts(group.map(below).into())),
        BuiltIn::LocalInvocationIndex => {
            Some(below(group.into_iter().fold(1, u64::saturating_mul)))
        }
        BuiltIn::WorkgroupId | BuiltIn::NumWorkgroups => {
            Some(Value::All(Scalar::unknown(OUTSIDE, 0)))
        }
        _ => None,
    }
}

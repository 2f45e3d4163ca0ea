//! Reads the instructions inside a block.

use rspirv::dr::{Instruction, Operand as Word};
use rspirv::spirv::{Dim, GlslStd450Op as Glsl, MemorySemantics, Op};

use super::program::{
    Action, Aggregate, Computation, Effect, Expression, Operand, Operator, Statement, Step,
};
use super::structure::FunctionReader;
use crate::spirv::{between, class_of, id_at, ids};

impl FunctionReader<'_> {
    pub fn instruction(&mut self, instruction: &Instruction, into: &mut Vec<Statement>) {
        let facts = self.module.facts;
        let result = instruction.result_id.unwrap_or_default();
        if !self.loop_bounds.is_empty() && ids(instruction).any(|id| self.loop_bounds.contains(&id))
        {
            self.loop_bounds.insert(result);
            return;
        }
        let action = match (instruction.class.opcode, &instruction.operands[..]) {
            // naga puts what it made up itself at the start of the source.
            (Op::Line, [_, Word::LiteralBit32(1), Word::LiteralBit32(1)]) => return,
            (Op::Line, &[_, Word::LiteralBit32(line), Word::LiteralBit32(column)]) => {
                (self.place.line, self.place.column) = (line, column);
                if self.function.start.line == 0 {
                    self.function.start = self.place;
                }
                return;
            }
            (Op::Variable, _) if facts.is_named(result, "loop_bound") => {
                self.loop_bounds.insert(result);
                return;
            }
            (Op::Variable, _) => {
                let local = (self.register(result), self.module.variable(instruction));
                return self.function.locals.push(local);
            }
            (Op::Store, &[Word::IdRef(pointer), Word::IdRef(value), ..]) => {
                Action::Store(self.operand(pointer), self.operand(value))
            }
            (Op::ImageWrite, _) => Action::WriteTexel(self.operands(instruction, 0)),
            (Op::ControlBarrier, _) => {
                let semantics = id_at(instruction, 2).and_then(|id| facts.integer(id));
                let device = MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY;
                let bits = semantics.unwrap_or_default() & i64::from(device.bits());
                Action::Barrier { is_workgroup_only: bits == 0 }
            }
            // `workgroupUniformLoad` is a plain read in HLSL, even of an atomic.
            (Op::AtomicLoad, &[Word::IdRef(pointer), ..])
                if into.last().is_some_and(|last| {
                    last.place == self.place && matches!(last.action, Action::Barrier { .. })
                }) =>
            {
                Action::Let(self.register(result), Expression::Load(self.operand(pointer)))
            }
            (Op::DemoteToHelperInvocation, _) => Action::Discard,
            (opcode, _) if result == 0 && opcode != Op::AtomicStore => return,
            _ => {
                let expression = self.expression(instruction);
                let expression = expression.unwrap_or_else(|| self.computation(instruction));
                Action::Let(self.register(result), expression)
            }
        };
        self.push(into, action);
    }

    fn operands(&mut self, instruction: &Instruction, skipped: usize) -> Vec<Operand> {
        ids(instruction).skip(skipped).map(|id| self.operand(id)).collect()
    }

    /// The expression for an instruction that only moves values about.
    fn expression(&mut self, instruction: &Instruction) -> Option<Expression> {
        let (facts, first) = (self.module.facts, id_at(instruction, 0)?);
        let result = instruction.result_id?;
        let literals = instruction.operands.iter().filter_map(|operand| match operand {
            Word::LiteralBit32(number) => Some(*number),
            _ => None,
        });
        let length_of = |id| self.shape(facts.definition(id)?.result_type?).map(|shape| shape.1);
        Some(match instruction.class.opcode {
            Op::Phi => Expression::Load(self.operand(!result)),
            Op::Load => Expression::Load(self.operand(first)),
            Op::CopyObject | Op::CopyLogical => Expression::Copy(self.operand(first)),
            Op::Bitcast
                if self.keeps_shape(instruction)
                    && facts.is_float(first) == facts.is_float(result) =>
            {
                Expression::Copy(self.operand(first))
            }
            Op::AccessChain | Op::InBoundsAccessChain => {
                let mut ty = id_at(facts.type_of(first)?, 1)?;
                let mut steps = Vec::new();
                for index in ids(instruction).skip(1) {
                    let (into, length) = self.shape(ty)?;
                    ty = self.part_type(ty, facts.integer(index).unwrap_or(0) as u32)?;
                    let unclamped = self.unclamped(index).unwrap_or(index);
                    let (index, unclamped) = (self.operand(index), self.operand(unclamped));
                    let (words, matrices) = (facts.scalars(ty), self.matrix_members(ty));
                    steps.push(Step { index, unclamped, length, into, words, matrices });
                }
                Expression::Access(self.operand(first), steps)
            }
            Op::CompositeExtract => Expression::Extract(self.operand(first), literals.collect()),
            Op::CompositeInsert => {
                let (mut ty, mut path) = (instruction.result_type?, Vec::new());
                for index in literals {
                    path.push((index, self.shape(ty)?.1));
                    ty = self.part_type(ty, index)?;
                }
                Expression::Insert(self.operand(id_at(instruction, 1)?), self.operand(first), path)
            }
            Op::VectorShuffle => {
                let length = length_of(first)?;
                let (first, second) = (self.operand(first), self.operand(id_at(instruction, 1)?));
                let part = |index: u32| match index.checked_sub(length) {
                    None => (first, Some(index)),
                    beyond => (second, beyond),
                };
                Expression::Construct(literals.map(part).collect())
            }
            Op::CompositeConstruct => {
                let is_vector = facts.type_of(result)?.class.opcode == Op::TypeVector;
                let lengths: Vec<_> =
                    ids(instruction).map(|id| is_vector.then(|| length_of(id)).flatten()).collect();
                let mut parts = Vec::new();
                for (operand, length) in self.operands(instruction, 0).into_iter().zip(lengths) {
                    match length {
                        Some(length) => parts.extend((0..length).map(|at| (operand, Some(at)))),
                        None => parts.push((operand, None)),
                    }
                }
                Expression::Construct(parts)
            }
            Op::FunctionCall => {
                let index = *self.module.functions.get(&first)?;
                let callee = &self.module.program.functions[index];
                self.seen.derivatives += usize::from(callee.has_derivative);
                self.seen.derivative_loops += usize::from(callee.has_derivative_loop);
                Expression::Call(index, self.operands(instruction, 1))
            }
            _ => return None,
        })
    }

    /// Whether a bitcast has as many components as its operand.
    fn keeps_shape(&self, cast: &Instruction) -> bool {
        let facts = self.module.facts;
        let from = id_at(cast, 0).and_then(|id| facts.definition(id)?.result_type);
        from.map(|ty| facts.width(ty)) == cast.result_type.map(|ty| facts.width(ty))
    }

    fn shape(&self, ty: u32) -> Option<(Aggregate, u32)> {
        let ty = self.module.facts.definition(ty)?;
        Some(match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeVector, &[_, Word::LiteralBit32(count)]) => (Aggregate::Vector, count),
            (Op::TypeMatrix, &[_, Word::LiteralBit32(count)]) => (Aggregate::Matrix, count),
            (Op::TypeArray, &[_, Word::IdRef(length)]) => {
                (Aggregate::Array, self.module.facts.integer(length)? as u32)
            }
            (Op::TypeRuntimeArray, _) => (Aggregate::Array, 0),
            (Op::TypeStruct, members) => (Aggregate::Struct, members.len() as u32),
            _ => return None,
        })
    }

    fn matrix_members(&self, ty: u32) -> u32 {
        let ty = self.module.facts.definition(ty).filter(|ty| ty.class.opcode == Op::TypeStruct);
        let is_matrix = |member: &u32| matches!(self.shape(*member), Some((Aggregate::Matrix, _)));
        ty.map_or(0, |ty| ids(ty).filter(is_matrix).count() as u32)
    }

    fn part_type(&self, ty: u32, index: u32) -> Option<u32> {
        let ty = self.module.facts.definition(ty)?;
        id_at(ty, if ty.class.opcode == Op::TypeStruct { index as usize } else { 0 })
    }

    fn unclamped(&self, index: u32) -> Option<u32> {
        let clamp = self.module.facts.definition(index)?;
        id_at(clamp, 2).filter(|_| built_in(clamp) == Some(Glsl::UMin))
    }

    /// Whether it reads a storage texture that is never written, or samples an array of cubes, whose
    /// derivatives FXC overlooks.
    fn is_plain_read(&self, instruction: &Instruction) -> bool {
        let facts = self.module.facts;
        let is_plain = |image| match instruction.class.opcode {
            Op::ImageRead => {
                Some(self.module.uniform.contains(&id_at(facts.definition(image)?, 0)?))
            }
            Op::ImageSampleImplicitLod => {
                let ty = facts.definition(id_at(facts.type_of(image)?, 0)?)?;
                Some(matches!(
                    ty.operands[..],
                    [_, Word::Dim(Dim::DimCube), _, Word::LiteralBit32(1), ..]
                ))
            }
            _ => None,
        };
        id_at(instruction, 0).and_then(is_plain).unwrap_or(false)
    }

    fn computation(&mut self, instruction: &Instruction) -> Expression {
        let (facts, opcode) = (self.module.facts, instruction.class.opcode);
        let operator = match (built_in(instruction), instruction.result_id) {
            (Some(function), _) => Operator::Glsl(function),
            (_, Some(result)) if opcode == Op::Bitcast && self.keeps_shape(instruction) => {
                Operator::Reinterpret { to_float: facts.is_float(result) }
            }
            _ => Operator::Core(opcode),
        };
        let effect = if self.is_plain_read(instruction) {
            Effect::Sample { takes_derivative: false }
        } else {
            effect(operator)
        };
        let is_derivative =
            matches!(effect, Effect::Derivative | Effect::Sample { takes_derivative: true });
        self.seen.derivatives += usize::from(is_derivative);
        Expression::Compute(Computation {
            operator,
            operands: self.operands(instruction, usize::from(opcode == Op::ExtInst)),
            class: class_of(facts, instruction),
            width: instruction.result_type.map_or(1, |ty| facts.width(ty).min(16) as u8),
            effect,
        })
    }
}

fn built_in(instruction: &Instruction) -> Option<Glsl> {
    match instruction.operands.get(1)? {
        Word::LiteralExtInstInteger(number) => Glsl::from_u32(*number),
        _ => None,
    }
}

fn effect(operator: Operator) -> Effect {
    let opcode = match operator {
        Operator::Core(opcode) => opcode,
        Operator::Reinterpret { .. } => return Effect::None,
        Operator::Glsl(function) => {
            let is_in = |first: Glsl, last: Glsl| (first..=last).contains(&function);
            let is_plain = is_in(Glsl::Round, Glsl::SAbs)
                || is_in(Glsl::Floor, Glsl::Degrees)
                || is_in(Glsl::FMin, Glsl::FMix)
                || matches!(
                    function,
                    Glsl::SmoothStep | Glsl::Fma | Glsl::Cross | Glsl::Normalize | Glsl::Reflect
                );
            return if is_plain { Effect::None } else { Effect::Costly };
        }
    };
    match opcode {
        Op::ImageSampleImplicitLod
        | Op::ImageSampleDrefImplicitLod
        | Op::ImageSampleProjImplicitLod
        | Op::ImageSampleProjDrefImplicitLod => Effect::Sample { takes_derivative: true },
        Op::ImageRead => Effect::StorageRead,
        _ if between(opcode, Op::ImageSampleImplicitLod, Op::ImageDrefGather) => {
            Effect::Sample { takes_derivative: false }
        }
        _ if between(opcode, Op::DPdx, Op::FwidthCoarse) => Effect::Derivative,
        _ if between(opcode, Op::AtomicLoad, Op::AtomicXor) => Effect::Atomic,
        _ if between(opcode, Op::UDiv, Op::FMod) || opcode == Op::Select => Effect::Costly,
        _ => Effect::None,
    }
}

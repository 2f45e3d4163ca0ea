//! What only the lockstep executor runs: stage inputs and outputs, barriers, `discard`, derivatives,
//! and the checks by which the reference finds an index out of bounds.

use std::ops::Range;

use fp64_lab_kernel::Place as Port;
use rspirv::spirv::{BuiltIn, Decoration, MemorySemantics, Op as Opcode, Word};

use super::place::Place;
use super::shape::{Shape, ShapeKind};
use super::{Lowerer, Privates, parse::Instruction};
use crate::error::Result;
use crate::ir::{Action, Binary, Builder, Op, Program, Source, Type, Unary, Value};

/// How many operations back the search for an index's greatest value goes.
const CEILING_DEPTH: u32 = 6;

impl Lowerer<'_> {
    /// The scalars of a variable that nothing has written.
    pub(super) fn undefined(&mut self, shape: &Shape) -> Result<Vec<Value>> {
        if self.privates == Privates::Patterned {
            let pattern = |&ty: &Type| self.builder.constant(ty, ty.undefined_pattern());
            return Ok(shape.types()?.iter().map(pattern).collect());
        } else if !self.is_lockstep() {
            return self.zeros(shape);
        }
        let mut scalars: Vec<Value> = Vec::new();
        for &ty in shape.types()? {
            let same = scalars.last().copied().filter(|&last| self.builder[last].ty == ty);
            scalars.push(same.unwrap_or_else(|| self.builder.act(Action::Undefined, vec![], ty)));
        }
        Ok(scalars)
    }

    /// For each scalar of an input or an output: its source, its component and its blend index.
    fn wiring(&self, id: Word, shape: &Shape) -> Vec<(Option<Source>, u32, Option<Word>)> {
        let wire = |scalars: usize, get: &dyn Fn(Decoration) -> Option<Word>| {
            let built_in = get(Decoration::BuiltIn).and_then(BuiltIn::from_u32);
            let location = get(Decoration::Location).map(Source::Location);
            let (source, index) =
                (built_in.map(Source::BuiltIn).or(location), get(Decoration::Index));
            let first = get(Decoration::Component).unwrap_or(0);
            (first..).take(scalars).map(move |component| (source, component, index))
        };
        let ShapeKind::Struct(members) = &shape.kind else {
            return wire(shape.scalars, &|wanted| self.module.decoration(id, wanted)).collect();
        };
        let members = (0..).zip(members).flat_map(|(n, (member, _))| {
            wire(member.scalars, &|wanted| self.module.member_decoration(shape.id, n, wanted))
        });
        members.collect()
    }

    pub(super) fn stage_input(&mut self, id: Word, shape: &Shape) -> Result<Vec<Value>> {
        let scalars = shape.types()?.iter().zip(self.wiring(id, shape));
        let read = scalars.map(|(&ty, (source, component, _))| match source {
            Some(source) => self.builder.act(Action::Input(source, component), vec![], ty),
            None => self.builder.push(Op::opaque("an input with no location", vec![]), ty),
        });
        Ok(read.collect())
    }

    pub(super) fn stage_output(&mut self, id: Word, slots: Range<usize>) -> Result<()> {
        let wiring = self.wiring(id, &self.pointer(id)?.shape);
        for (slot, (source, component, index)) in slots.zip(wiring) {
            let port = match source {
                Some(Source::Location(_)) if index == Some(1) => Port::SecondBlendSource,
                Some(Source::Location(location)) => Port::Location(location),
                Some(Source::BuiltIn(BuiltIn::Position)) => Port::Position,
                Some(Source::BuiltIn(BuiltIn::ClipDistance)) => Port::ClipDistances,
                Some(Source::BuiltIn(BuiltIn::FragDepth)) => Port::Depth,
                Some(Source::BuiltIn(BuiltIn::SampleMask)) => Port::SampleMask,
                _ => continue,
            };
            let mut value = self.slots.get(slot)?;
            if self.builder[value].ty == Type::F16 {
                value = self.builder.convert(Unary::FToF, value, Type::F32);
            }
            self.builder.act(Action::Output(port, component), vec![value], Type::Void);
        }
        Ok(())
    }

    /// Notes that `index` must name a part of `shape`, which lies at `place` if it is no value.
    pub(super) fn check_index(
        &mut self,
        place: Option<&Place>,
        shape: &Shape,
        index: Value,
    ) -> Result<()> {
        if !self.is_lockstep() {
            return Ok(());
        }
        let length = match (place, shape.parts()) {
            (Some(&Place::Buffer(array)), usize::MAX) => self.elements_after(array, shape)?,
            (Some(Place::Opaque { .. }), _) => return Ok(()),
            (_, parts) if (self.builder.ceiling(index, CEILING_DEPTH) as usize) < parts => {
                return Ok(());
            }
            (_, parts) => self.builder.word(parts as u32),
        };
        self.builder.act(Action::CheckIndex, vec![index, length], Type::Void);
        Ok(())
    }

    /// Lowers a barrier or a demotion. Any other instruction is left, and gives `false`.
    pub(super) fn cooperation(&mut self, instruction: &Instruction) -> Result<bool> {
        let action = match (instruction.opcode(), instruction.words) {
            _ if !self.is_lockstep() => return Ok(false),
            (Opcode::DemoteToHelperInvocation, _) => Action::Discard { ends: false },
            (opcode @ (Opcode::ControlBarrier | Opcode::MemoryBarrier), &[.., semantics]) => {
                let bits = self.builder.bits(self.scalar(semantics)?).unwrap_or(0);
                let orders = [
                    MemorySemantics::WORKGROUP_MEMORY,
                    MemorySemantics::UNIFORM_MEMORY,
                    MemorySemantics::IMAGE_MEMORY,
                ];
                let orders = orders.map(|memory| memory.bits() & bits as u32 != 0);
                Action::Barrier { waits: opcode == Opcode::ControlBarrier, orders }
            }
            _ => return Ok(false),
        };
        self.builder.act(action, vec![], Type::Void);
        Ok(true)
    }

    /// Lowers `OpKill`. In a function of [that name](Program::DEMOTION), it stands for a demotion.
    pub(super) fn kill(&mut self) {
        let function = self.interface.sites[self.builder.origin.site.index()].function;
        let ends = self.interface.functions[function as usize] != Program::DEMOTION;
        self.builder.act(Action::Discard { ends }, vec![], Type::Void);
    }

    pub(super) fn derivative(&mut self, instruction: &Instruction) -> Result<Option<Vec<Value>>> {
        let (axes, is_fine) = match instruction.opcode() {
            _ if !self.is_lockstep() => return Ok(None),
            Opcode::DPdx => (0..1, None),
            Opcode::DPdy => (1..2, None),
            Opcode::Fwidth => (0..2, None),
            Opcode::DPdxFine => (0..1, Some(true)),
            Opcode::DPdyFine => (1..2, Some(true)),
            Opcode::FwidthFine => (0..2, Some(true)),
            Opcode::DPdxCoarse => (0..1, Some(false)),
            Opcode::DPdyCoarse => (1..2, Some(false)),
            Opcode::FwidthCoarse => (0..2, Some(false)),
            _ => return Ok(None),
        };
        self.each(instruction, instruction.words, |b, [x]| {
            let changes = axes.clone().map(|axis| {
                let change = b.act(Action::Derivative { axis, is_fine }, vec![x], b[x].ty);
                if axes.len() == 1 { change } else { b.unary(Unary::FAbs, change) }
            });
            let changes: Vec<Value> = changes.collect();
            b.reduce(Binary::FAdd, &changes)
        })
    }
}

impl Builder {
    /// A number that an unsigned word cannot exceed, whatever the shader's inputs.
    fn ceiling(&self, value: Value, depth: u32) -> u32 {
        const SIGNED: u32 = i32::MAX as u32;
        let of =
            |operand| depth.checked_sub(1).map_or(u32::MAX, |left| self.ceiling(operand, left));
        match self[value].op {
            Op::Constant(bits) => bits as u32,
            Op::Select(_, a, b) | Op::Merge(_, a, b) => of(a).max(of(b)),
            Op::Binary(Binary::And | Binary::UMin, a, b) => of(a).min(of(b)),
            Op::Binary(Binary::URem, _, b) => of(b).wrapping_sub(1),
            Op::Binary(Binary::SMax, a, b) if of(a).min(of(b)) <= SIGNED => SIGNED,
            Op::Binary(Binary::SMin, a, b) if of(a).max(of(b)) <= SIGNED => of(a).min(of(b)),
            _ => u32::MAX,
        }
    }
}

impl Program {
    /// The name of a function whose `OpKill` only demotes, for compilers that cannot say so.
    pub const DEMOTION: &str = "discard__";

    /// A vertex shader from naga's GLSL, with its position moved back to WebGPU's clip space.
    pub fn without_gl_clip_space(&self) -> Self {
        let mut position = Vec::new();
        self.rewrite(|b, value, op| {
            let Some((Action::Output(Port::Position, _), &[component])) = op.action() else {
                return b.push(op, self[value].ty);
            };
            position.push(component);
            if let [x, y, z, w] = position[..] {
                let (y, sum) = (b.unary(Unary::FNegate, y), b.binary(Binary::FAdd, z, w));
                for (component, scalar) in (0..).zip([x, y, b.scale(sum, 0.5), w]) {
                    b.act(Action::Output(Port::Position, component), vec![scalar], Type::Void);
                }
            }
            component
        })
    }
}

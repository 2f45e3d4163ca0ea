//! A stage's inputs, which are copied to registers at the start, and its outputs, which are copied
//! from registers at each return.

use fp64_lab_kernel::Place;
use rspirv::spirv::{BuiltIn, Op, StorageClass, Word};

use super::Shader;
use super::signature::Element;
use crate::spirv::{Role, Type, Value};

/// An output's variable, with the register's variable behind each of its scalars.
pub(super) struct Output {
    variable: Word,
    role: Role,
    ty: Type,
    sources: Vec<Word>,
}

impl Shader<'_> {
    /// Fills a register such as `vThreadID`.
    pub(super) fn declare_system_value(&mut self, register: &str) -> Option<()> {
        let (built_in, length) = match register {
            "vThreadID" => (BuiltIn::GlobalInvocationId, 3),
            "vThreadGroupID" => (BuiltIn::WorkgroupId, 3),
            "vThreadIDInGroup" => (BuiltIn::LocalInvocationId, 3),
            "vThreadIDInGroupFlattened" => (BuiltIn::LocalInvocationIndex, 1),
            "vCoverage" => (BuiltIn::SampleMask, 1),
            _ => return None,
        };
        let words = self.input(Role::BuiltIn(built_in), Type::Word, length);
        self.fill(register, 0.., words);
        Some(())
    }

    pub(super) fn declare_input(&mut self, element: &Element) -> Option<()> {
        let role = match self.role(element)? {
            Role::BuiltIn(BuiltIn::Position) => Role::BuiltIn(BuiltIn::FragCoord),
            role => role,
        };
        let ty = if role == Role::BuiltIn(BuiltIn::FrontFacing) { Type::Bool } else { element.ty };
        let words = self.input(role, ty, element.components.len());
        self.fill(&element.register, element.components.iter().copied(), words);
        Some(())
    }

    pub(super) fn declare_output(&mut self, element: &Element) -> Option<()> {
        let (role, ty) = (self.role(element)?, element.ty);
        let register = self.declare_register(&element.register);
        let sources: Vec<Word> = element.components.iter().map(|&at| register[at]).collect();
        let variable = self.out.port(StorageClass::Output, role, ty, sources.len());
        self.outputs.push(Output { variable, role, ty, sources });
        Some(())
    }

    pub(super) fn write_outputs(&mut self) {
        let outputs = std::mem::take(&mut self.outputs);
        for Output { variable, role, ty, sources } in &outputs {
            let scalars = sources.iter().map(|&source| {
                let word = self.out.scalar(Op::Load, Type::Word, &[source]);
                self.out.convert(Op::Bitcast, *ty, &[word]).id
            });
            let scalars: Vec<Word> = scalars.collect();
            let whole = match self.out.port_composite(*role, *ty, scalars.len()) {
                Some(composite) => self.out.result(Op::CompositeConstruct, composite, &scalars),
                None => scalars[0],
            };
            self.out.emit(Op::Store, &[*variable, whole]);
        }
        self.outputs = outputs;
    }

    fn role(&self, element: &Element) -> Option<Role> {
        let mut outputs = self.job.iter().flat_map(|job| &job.outputs);
        let blends_two = outputs.any(|port| port.place == Place::SecondBlendSource);
        Some(Role::BuiltIn(match element.semantic.as_str() {
            "SV_TARGET" if blends_two && element.index == 1 => {
                return Some(Role::SecondBlendSource);
            }
            "LOC" | "SV_TARGET" => return Some(Role::Location(element.index)),
            "SV_POSITION" => BuiltIn::Position,
            "SV_VERTEXID" => BuiltIn::VertexIndex,
            "SV_INSTANCEID" => BuiltIn::InstanceIndex,
            "SV_PRIMITIVEID" => BuiltIn::PrimitiveId,
            "SV_ISFRONTFACE" => BuiltIn::FrontFacing,
            "SV_SAMPLEINDEX" => BuiltIn::SampleId,
            "SV_COVERAGE" => BuiltIn::SampleMask,
            "SV_CLIPDISTANCE" if element.index == 0 => BuiltIn::ClipDistance,
            "SV_DEPTH" | "SV_DEPTHGREATEREQUAL" | "SV_DEPTHLESSEQUAL" => BuiltIn::FragDepth,
            _ => return None,
        }))
    }

    fn fill(&mut self, register: &str, components: impl Iterator<Item = usize>, words: Vec<Value>) {
        let register = self.declare_register(register);
        for (component, word) in components.zip(words) {
            self.out.emit(Op::Store, &[register[component], word.id]);
        }
    }

    /// Declares an input, and gives its scalars as registers hold them.
    fn input(&mut self, role: Role, ty: Type, length: usize) -> Vec<Value> {
        let variable = self.out.port(StorageClass::Input, role, ty, length);
        let scalars = match self.out.port_composite(role, ty, length) {
            Some(composite) => {
                let whole = self.out.result(Op::Load, composite, &[variable]);
                (0..length).map(|at| self.out.component(whole, ty, at)).collect()
            }
            None => vec![self.out.scalar(Op::Load, ty, &[variable])],
        };
        scalars.into_iter().flat_map(|scalar| self.words(scalar, false)).collect()
    }
}

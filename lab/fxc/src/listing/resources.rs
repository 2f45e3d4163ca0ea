//! Declarations, and the instructions that reach buffers and textures.

use rspirv::spirv::{Decoration, Dim, ImageOperands, Op, StorageClass, Word};

use super::Shader;
use super::parse::{Class, Declaration, Instruction, Operand, Place};
use super::writer::{Type, Value};

const WORD_BYTES: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Resource {
    class: Class,
    variable: Word,
}

impl Shader {
    pub(super) fn declare(&mut self, declaration: Declaration) -> Option<()> {
        match declaration {
            Declaration::Redundant => {}
            Declaration::WorkgroupSize(size) => self.workgroup_size = Some(size),
            Declaration::Array(name, length) => self.declare_array(name, length, &[])?,
            Declaration::Constants(words) => {
                self.declare_array("icb", u32::try_from(words.len() / 4).ok()?, &words)?;
            }
            Declaration::Position(name) => self.declare_position(name)?,
            Declaration::Target => self.declare_target()?,
            Declaration::Register(name, class, rows) => {
                self.declare_register(&name, class, rows)?
            }
            Declaration::Resource { name, class, register, space } => {
                let (storage, ty) = match class {
                    Class::Texture => (StorageClass::UniformConstant, self.texture_type()),
                    _ => (StorageClass::StorageBuffer, self.buffer_type()),
                };
                let variable = self.out.variable(storage, ty, None);
                self.out.decorate(Op::Decorate, &[variable, Decoration::Binding as Word, register]);
                self.out
                    .decorate(Op::Decorate, &[variable, Decoration::DescriptorSet as Word, space]);
                self.resources.insert(name.to_owned(), Resource { class, variable });
            }
        }
        Some(())
    }

    /// Every buffer is an array of words.
    fn buffer_type(&mut self) -> Word {
        let word = self.out.scalar_type(Type::Word);
        let words = self.out.declare_type(Op::TypeRuntimeArray, &[word]);
        let block = self.out.declare_type(Op::TypeStruct, &[words]);
        self.out.decorate(Op::Decorate, &[words, Decoration::ArrayStride as Word, WORD_BYTES]);
        self.out.decorate(Op::MemberDecorate, &[block, 0, Decoration::Offset as Word, 0]);
        block
    }

    /// The lab's textures have 32-bit channels, so a texel is four words whatever its format.
    fn texture_type(&mut self) -> Word {
        let word = self.out.scalar_type(Type::Word);
        self.out.declare_type(Op::TypeImage, &[word, Dim::Dim2D as Word, 0, 0, 0, 1, 0])
    }

    pub(super) fn memory(&mut self, instruction: &Instruction) -> Option<()> {
        match (instruction.name, &instruction.operands[..]) {
            ("store_raw", [destination, address, source]) => {
                let (buffer, start) =
                    (self.resource(destination, Class::RawBuffer)?, self.word_at(address)?);
                destination.components.iter().try_for_each(|&component| {
                    let word = self.read(source, component, Type::Word)?;
                    let pointer = self.buffer_word(buffer, start, component);
                    self.out.emit(Op::Store, &[pointer, word.id]);
                    Some(())
                })
            }
            ("ld_raw", [destination, address, source]) => {
                let (buffer, start) =
                    (self.resource(source, Class::RawBuffer)?, self.word_at(address)?);
                let words = [0, 1, 2, 3].map(|component| self.load(buffer, start, component));
                self.deliver(destination, source, words)
            }
            ("bufinfo", [destination, source]) => {
                let buffer = self.resource(source, Class::RawBuffer)?;
                let words = self.out.scalar(Op::ArrayLength, Type::Word, &[buffer, 0]);
                let bytes = self.out.apply_with(Op::IMul, words, WORD_BYTES);
                self.deliver(destination, source, [bytes; 4])
            }
            ("ld", [destination, address, source]) => {
                let [x, y, level] =
                    [0, 1, 3].map(|position| self.read(address, position, Type::Word));
                let (image, place) = (self.image(source)?, self.out.vector([x?, y?]));
                let (ty, lod) = (self.out.vector_type(Type::Word, 4), ImageOperands::LOD.bits());
                let texel = self.out.result(Op::ImageFetch, ty, &[image, place, lod, level?.id]);
                let channels = [0, 1, 2, 3].map(|at| self.out.component(texel, Type::Word, at));
                self.deliver(destination, source, channels)
            }
            ("resinfo_uint", [destination, level, source]) => {
                let (image, level) = (self.image(source)?, self.read(level, 0, Type::Word)?);
                let ty = self.out.vector_type(Type::Word, 2);
                let size = self.out.result(Op::ImageQuerySizeLod, ty, &[image, level.id]);
                let [width, height] = [0, 1].map(|axis| self.out.component(size, Type::Word, axis));
                let levels = self.out.scalar(Op::ImageQueryLevels, Type::Word, &[image]);
                let depth = self.out.word(0);
                self.deliver(destination, source, [width, height, depth, levels])
            }
            _ => None,
        }
    }

    /// One word of a row of a constant buffer.
    pub(super) fn read_constant(
        &mut self,
        name: &str,
        row: Value,
        component: usize,
    ) -> Option<Value> {
        let buffer =
            self.resources.get(name).filter(|it| it.class == Class::ConstantBuffer)?.variable;
        let start = self.out.apply_with(Op::IMul, row, 4);
        Some(self.load(buffer, start, component))
    }

    /// Writes what a resource gave, through that resource's swizzle.
    fn deliver(
        &mut self,
        destination: &Operand,
        source: &Operand,
        words: [Value; 4],
    ) -> Option<()> {
        let mut components = destination.components.iter();
        components.try_for_each(|&at| self.write(destination, at, words[source.component(at)?]))
    }

    fn resource(&self, operand: &Operand, class: Class) -> Option<Word> {
        let Place::Named(name, _) = operand.place else { return None };
        self.resources.get(name).filter(|it| it.class == class).map(|it| it.variable)
    }

    fn image(&mut self, operand: &Operand) -> Option<Word> {
        let (variable, ty) = (self.resource(operand, Class::Texture)?, self.texture_type());
        Some(self.out.result(Op::Load, ty, &[variable]))
    }

    /// The index of the word at an address in bytes.
    fn word_at(&mut self, address: &Operand) -> Option<Value> {
        let bytes = self.read(address, 0, Type::Word)?;
        Some(self.out.apply_with(Op::ShiftRightLogical, bytes, WORD_BYTES.ilog2()))
    }

    fn buffer_word(&mut self, buffer: Word, start: Value, component: usize) -> Word {
        let (member, index) =
            (self.out.word(0), self.out.apply_with(Op::IAdd, start, component as u32));
        self.out.element(StorageClass::StorageBuffer, buffer, &[member.id, index.id])
    }

    fn load(&mut self, buffer: Word, start: Value, component: usize) -> Value {
        let pointer = self.buffer_word(buffer, start, component);
        self.out.scalar(Op::Load, Type::Word, &[pointer])
    }
}

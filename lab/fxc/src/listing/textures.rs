//! The instructions that load, sample, store and measure textures.

use rspirv::spirv::{Dim, ImageOperands, Op, StorageClass, Word};

use super::Shader;
use super::declaration::{Class, Image};
use super::parse::{Instruction, Operand};
use super::resources::Resource;
use super::writer::{Type, Value};

/// The bits of an offset that `gather4_po` reads.
const OFFSET_BITS: u32 = 6;

/// An image instruction's optional operands. They are added in the order of their bits.
#[derive(Default)]
struct Options(Vec<Word>);

impl Options {
    fn add(&mut self, option: ImageOperands, operands: &[Word]) {
        match self.0.first_mut() {
            Some(mask) => *mask |= option.bits(),
            None => self.0.push(option.bits()),
        }
        self.0.extend(operands);
    }
}

impl Shader<'_> {
    pub(super) fn texture(&mut self, it: &Instruction) -> Option<()> {
        match (it.name, &it.operands[..]) {
            ("ld" | "ldms" | "ld_uav_typed", [_, address, source, sample @ ..]) => {
                self.fetch(it, address, source, sample.first())
            }
            ("store_uav_typed", [destination, address, source]) => {
                let (image, handle) = self.image(destination)?;
                let place = self.read_vector(address, image.coordinates(), Type::Word)?;
                let texel = self.read_vector(source, 4, image.channel)?;
                self.out.emit(Op::ImageWrite, &[handle, place, texel]);
                Some(())
            }
            ("resinfo" | "resinfo_uint", [_, level, source]) => {
                let sizes = self.sizes(source, level)?;
                self.deliver_counts(it, source, sizes)
            }
            ("sampleinfo" | "sampleinfo_uint", [_, source]) => {
                let (handle, zero) = (self.image(source)?.1, self.out.word(0));
                let samples = self.out.scalar(Op::ImageQuerySamples, Type::Word, &[handle]);
                self.deliver_counts(it, source, [samples, zero, zero, zero])
            }
            ("gather4_po" | "gather4_po_c", [_, address, offset, source, sampler, rest @ ..]) => {
                self.sample(it, [address, source, sampler], rest, Some(offset))
            }
            (_, [_, address, source, sampler, rest @ ..]) => {
                self.sample(it, [address, source, sampler], rest, None)
            }
            _ => None,
        }
    }

    fn fetch(
        &mut self,
        it: &Instruction,
        address: &Operand,
        source: &Operand,
        sample: Option<&Operand>,
    ) -> Option<()> {
        let (image, handle) = self.image(source)?;
        let place = self.read_vector(address, image.coordinates(), Type::Word)?;
        let mut options = Options::default();
        if it.name == "ld" {
            options.add(ImageOperands::LOD, &[self.read(address, 3, Type::Word)?.id]);
        }
        self.add_offset(&mut options, it, image)?;
        if let Some(sample) = sample {
            options.add(ImageOperands::SAMPLE, &[self.read(sample, 0, Type::Word)?.id]);
        }
        let op = if image.is_storage { Op::ImageRead } else { Op::ImageFetch };
        self.deliver_texel(it, source, image, op, &[vec![handle, place], options.0].concat())
    }

    /// `rest` has what follows the sampler: a bias, a level, two gradients or a reference.
    fn sample(
        &mut self,
        it: &Instruction,
        [address, source, sampler]: [&Operand; 3],
        rest: &[Operand],
        offset: Option<&Operand>,
    ) -> Option<()> {
        let (image, both) = self.sampled_image(source, sampler)?;
        let mut operands = vec![both, self.read_vector(address, image.coordinates(), Type::Float)?];
        let mut options = Options::default();
        let op = match (it.name, rest) {
            ("sample", []) => Op::ImageSampleImplicitLod,
            ("sample_b", [bias]) => {
                options.add(ImageOperands::BIAS, &[self.read(bias, 0, Type::Float)?.id]);
                Op::ImageSampleImplicitLod
            }
            ("sample_l", [level]) => {
                options.add(ImageOperands::LOD, &[self.read(level, 0, Type::Float)?.id]);
                Op::ImageSampleExplicitLod
            }
            ("sample_d", [across, down]) => {
                let [across, down] =
                    [across, down].map(|step| self.read_vector(step, image.axes(), Type::Float));
                options.add(ImageOperands::GRAD, &[across?, down?]);
                Op::ImageSampleExplicitLod
            }
            ("gather4" | "gather4_po", []) => {
                operands.push(self.out.word(sampler.component(0)? as u32).id);
                Op::ImageGather
            }
            (name, [reference]) => {
                operands.push(self.read(reference, 0, Type::Float)?.id);
                match name {
                    "sample_c" => Op::ImageSampleDrefImplicitLod,
                    "sample_c_lz" => {
                        options.add(ImageOperands::LOD, &[self.out.float(Type::Float, 0.0).id]);
                        Op::ImageSampleDrefExplicitLod
                    }
                    "gather4_c" | "gather4_po_c" => Op::ImageDrefGather,
                    _ => return None,
                }
            }
            _ => return None,
        };
        self.add_offset(&mut options, it, image)?;
        if let Some(offset) = offset {
            let [x, y] = [0, 1].map(|axis| {
                let word = self.read(offset, axis, Type::Word)?;
                let top = self.out.apply_with(Op::ShiftLeftLogical, word, 32 - OFFSET_BITS);
                Some(self.out.apply_with(Op::ShiftRightArithmetic, top, 32 - OFFSET_BITS))
            });
            options.add(ImageOperands::OFFSET, &[self.out.vector([x?, y?])]);
        }
        operands.extend(options.0);
        if it.name.starts_with("sample_c") {
            let passed = self.out.scalar(op, Type::Float, &operands);
            return self.deliver(it, source, |_, _| Some(passed));
        }
        self.deliver_texel(it, source, image, op, &operands)
    }

    fn add_offset(&mut self, options: &mut Options, it: &Instruction, image: Image) -> Option<()> {
        if !it.offset.is_empty() {
            let steps = it.offset.get(..image.axes())?.iter();
            let offset = match steps.map(|&step| self.out.word(step).id).collect::<Vec<_>>()[..] {
                [only] => only,
                ref steps => {
                    let ty = self.out.vector_type(Type::Word, steps.len() as Word);
                    self.out.constant(Op::ConstantComposite, ty, steps)
                }
            };
            options.add(ImageOperands::CONST_OFFSET, &[offset]);
        }
        Some(())
    }

    /// The width, the height, the layers or slices, and the levels. What a texture lacks is 0.
    fn sizes(&mut self, source: &Operand, level: &Operand) -> Option<[Value; 4]> {
        let (image, handle) = self.image(source)?;
        let count = image.coordinates() - usize::from(image.dimension == Dim::DimCube);
        let ty = match count {
            1 => self.out.scalar_type(Type::Word),
            _ => self.out.vector_type(Type::Word, count as Word),
        };
        let (size, levels) = if image.is_storage || image.multisampled {
            (self.out.result(Op::ImageQuerySize, ty, &[handle]), self.out.word(1))
        } else {
            let level = self.read(level, 0, Type::Word)?.id;
            let size = self.out.result(Op::ImageQuerySizeLod, ty, &[handle, level]);
            (size, self.out.scalar(Op::ImageQueryLevels, Type::Word, &[handle]))
        };
        let [x, y, z] = [0, 1, 2].map(|axis| match count {
            _ if axis >= count => self.out.word(0),
            1 => Value { id: size, ty: Type::Word },
            _ => self.out.component(size, Type::Word, axis),
        });
        Some([x, y, z, levels])
    }

    /// Counts come as floats, unless the instruction's name says otherwise.
    fn deliver_counts(
        &mut self,
        it: &Instruction,
        source: &Operand,
        counts: [Value; 4],
    ) -> Option<()> {
        self.deliver(it, source, |this, at| match it.name.ends_with("_uint") {
            true => Some(counts[at]),
            false => Some(this.out.convert(Op::ConvertUToF, Type::Float, &[counts[at]])),
        })
    }

    fn deliver_texel(
        &mut self,
        it: &Instruction,
        source: &Operand,
        image: Image,
        op: Op,
        operands: &[Word],
    ) -> Option<()> {
        let ty = self.out.vector_type(image.channel, 4);
        let texel = self.out.result(op, ty, operands);
        self.deliver(it, source, |this, at| Some(this.out.component(texel, image.channel, at)))
    }

    /// A pointer to a texel, for an atomic.
    pub(super) fn texel_pointer(&mut self, texture: Resource, address: &Operand) -> Option<Word> {
        let Class::Texture(image) = texture.class else { return None };
        let place = self.read_vector(address, image.coordinates(), Type::Word)?;
        let (word, sample) = (self.out.scalar_type(Type::Word), self.out.word(0).id);
        let ty = self.out.declare_type(Op::TypePointer, &[StorageClass::Image as Word, word]);
        Some(self.out.result(Op::ImageTexelPointer, ty, &[texture.variable, place, sample]))
    }

    /// The job, and not the listing, knows a texture's format and whether it holds depths.
    pub(super) fn image_type(&mut self, image: Image) -> Word {
        let (channel, dimension) = (self.out.scalar_type(image.channel), image.dimension as Word);
        let [arrayed, multisampled] = [image.arrayed, image.multisampled].map(Word::from);
        let sampled = if image.is_storage { 2 } else { 1 };
        let operands = [channel, dimension, 0, arrayed, multisampled, sampled, 0];
        self.out.declare_type(Op::TypeImage, &operands)
    }

    fn image(&mut self, operand: &Operand) -> Option<(Image, Word)> {
        let texture = self.resource(operand)?;
        let Class::Texture(image) = texture.class else { return None };
        let ty = self.image_type(image);
        Some((image, self.out.result(Op::Load, ty, &[texture.variable])))
    }

    fn sampled_image(&mut self, texture: &Operand, sampler: &Operand) -> Option<(Image, Word)> {
        let sampler =
            self.resource(sampler).filter(|it| matches!(it.class, Class::Sampler { .. }))?;
        let (image, handle) = self.image(texture)?;
        let (image_type, ty) =
            (self.image_type(image), self.out.declare_type(Op::TypeSampler, &[]));
        let sampler = self.out.result(Op::Load, ty, &[sampler.variable]);
        let ty = self.out.declare_type(Op::TypeSampledImage, &[image_type]);
        Some((image, self.out.result(Op::SampledImage, ty, &[handle, sampler])))
    }

    /// The first `length` positions of a source, as a vector unless there is only one.
    fn read_vector(&mut self, source: &Operand, length: usize, ty: Type) -> Option<Word> {
        let scalars = (0..length).map(|position| Some(self.read(source, position, ty)?.id));
        match scalars.collect::<Option<Vec<_>>>()?[..] {
            [only] => Some(only),
            ref scalars => {
                let ty = self.out.vector_type(ty, length as Word);
                Some(self.out.result(Op::CompositeConstruct, ty, scalars))
            }
        }
    }
}

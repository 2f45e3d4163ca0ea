//! The instructions that load, sample, store and measure textures.

use rspirv::spirv::{ImageOperands, Op, Word};

use super::Shader;
use super::declaration::Class;
use super::parse::{Instruction, Operand};
use super::resources::Resource;
use crate::spirv::{Image, ImageOptions, Type, Value};

/// The bits of an offset that `gather4_po` reads.
const OFFSET_BITS: u32 = 6;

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
                let ((image, handle), level) =
                    (self.image(source)?, self.read(level, 0, Type::Word)?);
                let sizes = self.out.image_sizes(image, handle, level);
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
        let mut options = ImageOptions::default();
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
        let mut options = ImageOptions::default();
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

    fn add_offset(
        &mut self,
        options: &mut ImageOptions,
        it: &Instruction,
        image: Image,
    ) -> Option<()> {
        if !it.offset.is_empty() {
            let steps = it.offset.get(..image.axes())?.iter();
            let steps: Vec<Value> = steps.map(|&step| self.out.word(step)).collect();
            options.add(ImageOperands::CONST_OFFSET, &[self.out.vector(steps)]);
        }
        Some(())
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
        Some(self.out.texel_pointer(texture.variable, place))
    }

    fn image(&mut self, operand: &Operand) -> Option<(Image, Word)> {
        let texture = self.resource(operand)?;
        let Class::Texture(image) = texture.class else { return None };
        Some((image, self.out.load_image(image, texture.variable)))
    }

    fn sampled_image(&mut self, texture: &Operand, sampler: &Operand) -> Option<(Image, Word)> {
        let sampler =
            self.resource(sampler).filter(|it| matches!(it.class, Class::Sampler { .. }))?;
        let (image, handle) = self.image(texture)?;
        Some((image, self.out.sampled_image(image, handle, sampler.variable)))
    }

    /// The first `length` positions of a source, as a vector unless there is only one.
    fn read_vector(&mut self, source: &Operand, length: usize, ty: Type) -> Option<Word> {
        let scalars = (0..length).map(|position| self.read(source, position, ty));
        let scalars: Vec<Value> = scalars.collect::<Option<_>>()?;
        Some(self.out.vector(scalars))
    }
}

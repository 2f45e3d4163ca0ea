//! The operations that load, store, sample and measure textures.

use fp64_lab_fxc::spirv::{Image, ImageOptions, Type, Value};
use rspirv::spirv::{Dim, ImageOperands, Op, StorageClass, Word};

use crate::instructions::Call;
use crate::resources::{Class, Handle};
use crate::shader::{Item, Shader};

impl Shader<'_> {
    pub fn texture(&mut self, call: &Call) -> Option<Item> {
        let [Item::Handle(handle), arguments @ ..] = call.arguments else { return None };
        let (image, variable) = self.image(*handle)?;
        if call.overload.is_some_and(|ty| ty != image.channel) {
            return None;
        }
        let loaded = self.out.load_image(image, variable);
        Some(Item::Fields(match (call.name, arguments) {
            ("GetDimensions", [level]) => {
                let level = self.scalar(level)?;
                let mut sizes = self.out.image_sizes(image, loaded, level);
                if image.multisampled {
                    sizes[3] = self.out.scalar(Op::ImageQuerySamples, Type::Word, &[loaded]);
                }
                sizes.into()
            }
            ("TextureLoad", [level, rest @ ..]) => {
                let (place, _) = rest.split_at_checked(3).filter(|it| self.are_absent(it.1))?;
                let place = self.vector_of(place, image.coordinates())?;
                let (level, mut options) = (self.scalar(level)?, ImageOptions::default());
                match (image.is_storage, image.multisampled) {
                    (true, _) => {}
                    (_, true) => options.add(ImageOperands::SAMPLE, &[level.id]),
                    _ => options.add(ImageOperands::LOD, &[level.id]),
                }
                let op = if image.is_storage { Op::ImageRead } else { Op::ImageFetch };
                self.texel(op, image, &[vec![loaded, place], options.0].concat())
            }
            ("TextureStore", arguments) => {
                let (place, texel) = arguments.split_at_checked(3)?;
                let place = self.vector_of(place, image.coordinates())?;
                let texel = self.vector_of(texel, 4)?;
                self.out.emit(Op::ImageWrite, &[loaded, place, texel]);
                Vec::new()
            }
            (name, [Item::Handle(sampler), rest @ ..]) => {
                let ty = self.out.declare_type(Op::TypeSampler, &[]);
                let sampler = self.resource(*sampler, StorageClass::UniformConstant, ty);
                let sampled = self.out.sampled_image(image, loaded, sampler);
                self.sample(name, image, sampled, rest)?
            }
            _ => return None,
        }))
    }

    pub fn texel_address(&mut self, handle: Handle, place: &[Value]) -> Option<Word> {
        let (image, variable) = self.image(handle)?;
        let place = self.out.vector(place.get(..image.coordinates())?);
        Some(self.out.texel_pointer(variable, place))
    }

    /// What a handle says of a texture, and that texture's variable.
    fn image(&mut self, handle: Handle) -> Option<(Image, Word)> {
        // These are DXIL's numbers for kinds of resource, and for types of component.
        let (dimension, arrayed, multisampled) = match handle.kind {
            1 => (Dim::Dim1D, false, false),
            2 => (Dim::Dim2D, false, false),
            3 => (Dim::Dim2D, false, true),
            4 => (Dim::Dim3D, false, false),
            5 => (Dim::DimCube, false, false),
            7 => (Dim::Dim2D, true, false),
            9 => (Dim::DimCube, true, false),
            _ => return None,
        };
        let channel = match handle.channel {
            4 | 5 => Type::Word,
            9 | 13 | 14 => Type::Float,
            _ => return None,
        };
        let is_storage = handle.class == Class::Writable;
        let image = Image { channel, dimension, arrayed, multisampled, is_storage };
        let ty = self.out.image_type(image);
        Some((image, self.resource(handle, StorageClass::UniformConstant, ty)))
    }

    /// Samples or gathers. The arguments are four coordinates, the offsets, and what `name` adds.
    fn sample(
        &mut self,
        name: &str,
        image: Image,
        sampled: Word,
        arguments: &[Item],
    ) -> Option<Vec<Value>> {
        let (place, rest) = arguments.split_at_checked(4)?;
        let (offsets, rest) = rest.split_at_checked(if name.contains("Gather") { 2 } else { 3 })?;
        let mut operands = vec![sampled, self.vector_of(place, image.coordinates())?];
        let mut options = ImageOptions::default();
        // An `undef` at the end is where a least level could be.
        let op = match (name, rest) {
            ("Sample", [Item::Undefined(_)]) => Op::ImageSampleImplicitLod,
            ("SampleBias", [bias, Item::Undefined(_)]) => {
                options.add(ImageOperands::BIAS, &[self.scalar(bias)?.id]);
                Op::ImageSampleImplicitLod
            }
            ("SampleLevel", [level]) => {
                options.add(ImageOperands::LOD, &[self.scalar(level)?.id]);
                Op::ImageSampleExplicitLod
            }
            ("SampleGrad", [gradients @ .., Item::Undefined(_)]) => {
                let (x, y) = gradients.split_at_checked(3)?;
                let ids = [self.vector_of(x, image.axes())?, self.vector_of(y, image.axes())?];
                options.add(ImageOperands::GRAD, &ids);
                Op::ImageSampleExplicitLod
            }
            ("SampleCmp", [reference, Item::Undefined(_)]) => {
                operands.push(self.scalar(reference)?.id);
                Op::ImageSampleDrefImplicitLod
            }
            ("SampleCmpLevelZero", [reference]) => {
                operands.push(self.scalar(reference)?.id);
                options.add(ImageOperands::LOD, &[self.out.literal(Type::Float, 0).id]);
                Op::ImageSampleDrefExplicitLod
            }
            ("TextureGather", [channel]) => {
                operands.push(self.scalar(channel)?.id);
                Op::ImageGather
            }
            ("TextureGatherCmp", [channel, reference]) if self.number(channel) == Some(0) => {
                operands.push(self.scalar(reference)?.id);
                Op::ImageDrefGather
            }
            _ => return None,
        };
        if !self.are_absent(offsets) {
            options.add(ImageOperands::CONST_OFFSET, &[self.vector_of(offsets, image.axes())?]);
        }
        operands.extend(options.0);
        Some(match name.starts_with("SampleCmp") {
            true => vec![self.out.scalar(op, Type::Float, &operands)],
            false => self.texel(op, image, &operands),
        })
    }

    fn texel(&mut self, op: Op, image: Image, operands: &[Word]) -> Vec<Value> {
        let ty = self.out.vector_type(image.channel, 4);
        let texel = self.out.result(op, ty, operands);
        (0..4).map(|at| self.out.component(texel, image.channel, at)).collect()
    }

    /// The first `count` of some arguments, as one operand.
    fn vector_of(&mut self, items: &[Item], count: usize) -> Option<Word> {
        let scalars = self.scalars(items.get(..count)?)?;
        Some(self.out.vector(scalars))
    }

    fn are_absent(&self, offsets: &[Item]) -> bool {
        offsets.iter().all(|it| matches!(it, Item::Undefined(_)) || self.number(it) == Some(0))
    }
}

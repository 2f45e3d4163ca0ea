//! Textures and samplers.

use rspirv::spirv::{Dim, ImageOperands, Op, StorageClass, Word};

use super::{Type, Value, Writer};

/// What a shader says of a texture. Only the job knows its format, and whether it holds depths.
#[derive(Clone, Copy, PartialEq)]
pub struct Image {
    /// The type of a texel's channels.
    pub channel: Type,
    /// How one layer is addressed.
    pub dimension: Dim,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether a texel has several samples.
    pub multisampled: bool,
    /// Whether it is in a `u` register.
    pub is_storage: bool,
}

impl Image {
    /// The components of a place in one layer, of an offset, and of a gradient.
    pub fn axes(self) -> usize {
        match self.dimension {
            Dim::Dim1D => 1,
            Dim::Dim2D => 2,
            _ => 3,
        }
    }

    /// The components of a place, with its layer.
    pub fn coordinates(self) -> usize {
        self.axes() + usize::from(self.arrayed)
    }
}

/// An image instruction's optional operands: a mask, and then what it calls for.
#[derive(Default)]
pub struct ImageOptions(pub Vec<Word>);

impl ImageOptions {
    /// Adds one. They must be added in the order of their bits.
    pub fn add(&mut self, option: ImageOperands, operands: &[Word]) {
        match self.0.first_mut() {
            Some(mask) => *mask |= option.bits(),
            None => self.0.push(option.bits()),
        }
        self.0.extend(operands);
    }
}

impl Writer {
    /// The id of a texture's type.
    pub fn image_type(&mut self, image: Image) -> Word {
        let (channel, dimension) = (self.scalar_type(image.channel), image.dimension as Word);
        let [arrayed, multisampled] = [image.arrayed, image.multisampled].map(Word::from);
        let sampled = if image.is_storage { 2 } else { 1 };
        self.declare_type(
            Op::TypeImage,
            &[channel, dimension, 0, arrayed, multisampled, sampled, 0],
        )
    }

    /// Loads a texture from its variable.
    pub fn load_image(&mut self, image: Image, variable: Word) -> Word {
        let ty = self.image_type(image);
        self.result(Op::Load, ty, &[variable])
    }

    /// Joins a texture that is loaded to the sampler in a variable.
    pub fn sampled_image(&mut self, image: Image, loaded: Word, sampler: Word) -> Word {
        let (image_type, ty) = (self.image_type(image), self.declare_type(Op::TypeSampler, &[]));
        let sampler = self.result(Op::Load, ty, &[sampler]);
        let ty = self.declare_type(Op::TypeSampledImage, &[image_type]);
        self.result(Op::SampledImage, ty, &[loaded, sampler])
    }

    /// A pointer to a texel of the texture in a variable, for an atomic.
    pub fn texel_pointer(&mut self, variable: Word, place: Word) -> Word {
        let (word, sample) = (self.scalar_type(Type::Word), self.word(0).id);
        let ty = self.declare_type(Op::TypePointer, &[StorageClass::Image as Word, word]);
        self.result(Op::ImageTexelPointer, ty, &[variable, place, sample])
    }

    /// The width, the height, the layers or slices, and the levels. What a texture lacks is 0.
    pub fn image_sizes(&mut self, image: Image, loaded: Word, level: Value) -> [Value; 4] {
        let count = image.coordinates() - usize::from(image.dimension == Dim::DimCube);
        let ty = self.vector_type(Type::Word, count as Word);
        let (size, levels) = if image.is_storage || image.multisampled {
            (self.result(Op::ImageQuerySize, ty, &[loaded]), self.word(1))
        } else {
            let size = self.result(Op::ImageQuerySizeLod, ty, &[loaded, level.id]);
            (size, self.scalar(Op::ImageQueryLevels, Type::Word, &[loaded]))
        };
        let [x, y, z] = [0, 1, 2].map(|axis| match count {
            _ if axis >= count => self.word(0),
            1 => Value { id: size, ty: Type::Word },
            _ => self.component(size, Type::Word, axis),
        });
        [x, y, z, levels]
    }
}

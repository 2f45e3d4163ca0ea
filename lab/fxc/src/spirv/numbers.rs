//! Moves between types and widths.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::{Type, Value, Writer};

impl Writer {
    /// The same bits, as another type of the same width.
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if value.ty == ty { value } else { self.convert(Op::Bitcast, ty, &[value]) }
    }

    /// A 64-bit value from its low word and its high word.
    pub fn join(&mut self, halves: [Value; 2], ty: Type) -> Value {
        let pair = self.vector(halves);
        self.scalar(Op::Bitcast, ty, &[pair])
    }

    /// The single that the low 16 bits of a word stand for.
    pub fn unpack_half(&mut self, half: Value) -> Value {
        let pair = self.vector_type(Type::Float, 2);
        let both = self.call_as(Glsl::UnpackHalf2x16, pair, &[half.id]);
        self.component(both, Type::Float, 0)
    }

    /// A single as the low 16 bits of a word.
    ///
    /// Direct3D rounds towards zero, which is one step back wherever the nearest half is further out.
    pub fn pack_half(&mut self, x: Value) -> Value {
        let (zero, word) = (self.float(Type::Float, 0.0), self.scalar_type(Type::Word));
        let pair = self.vector([x, zero]);
        let nearest = Value { id: self.call_as(Glsl::PackHalf2x16, word, &[pair]), ty: Type::Word };
        let sizes = [self.unpack_half(nearest), x].map(|value| self.call(Glsl::FAbs, &[value]));
        let overshoots = self.convert(Op::FOrdGreaterThan, Type::Bool, &sizes);
        let back = self.apply_with(Op::ISub, nearest, 1);
        self.select(overshoots, back, nearest)
    }
}

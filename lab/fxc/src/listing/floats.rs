//! Moves, and the instructions that take or give singles and doubles.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::Shader;
use super::parse::Instruction;
use crate::spirv::Type::{self, Bool, Double, Float, Word};
use crate::spirv::{Value, Writer};

impl Shader<'_> {
    pub(super) fn float(&mut self, it: &Instruction) -> Option<()> {
        match it.name {
            "ftoi" => self.operation(it, Op::ConvertFToS, &[Float], Word),
            "ftou" => self.operation(it, Op::ConvertFToU, &[Float], Word),
            "itof" => self.operation(it, Op::ConvertSToF, &[Word], Float),
            "utof" => self.operation(it, Op::ConvertUToF, &[Word], Float),
            "f32tof16" => self.each(it, &[Float], Word, &[&|out, x| out.pack_half(x[0])]),
            "f16tof32" => self.each(it, &[Word], Float, &[&|out, x| out.unpack_half(x[0])]),
            "mad" => self.function(it, Glsl::Fma, &[Float; 3]),
            "sqrt" => self.function(it, Glsl::Sqrt, &[Float]),
            "rsq" => self.function(it, Glsl::InverseSqrt, &[Float]),
            "exp" => self.function(it, Glsl::Exp2, &[Float]),
            "log" => self.function(it, Glsl::Log2, &[Float]),
            "frc" => self.function(it, Glsl::Fract, &[Float]),
            "round_ne" => self.function(it, Glsl::RoundEven, &[Float]),
            "round_ni" => self.function(it, Glsl::Floor, &[Float]),
            "round_pi" => self.function(it, Glsl::Ceil, &[Float]),
            "round_z" => self.function(it, Glsl::Trunc, &[Float]),
            "sincos" => {
                let of = |function| move |out: &mut Writer, x: &[Value]| out.call(function, x);
                self.each(it, &[Float], Float, &[&of(Glsl::Sin), &of(Glsl::Cos)])
            }
            "swapc" => {
                let pick = |a: usize, b: usize| {
                    move |out: &mut Writer, x: &[Value]| out.select(x[0], x[a], x[b])
                };
                self.each(it, &[Word; 3], Word, &[&pick(2, 1), &pick(1, 2)])
            }
            "deriv_rtx_coarse" => self.operation(it, Op::DPdxCoarse, &[Float], Float),
            "deriv_rty_coarse" => self.operation(it, Op::DPdyCoarse, &[Float], Float),
            "deriv_rtx_fine" => self.operation(it, Op::DPdxFine, &[Float], Float),
            "deriv_rty_fine" => self.operation(it, Op::DPdyFine, &[Float], Float),
            "dp2" => self.dot_product(it, 2),
            "dp3" => self.dot_product(it, 3),
            "dp4" => self.dot_product(it, 4),
            name => self.of_either_width(it, name, Float),
        }
    }

    pub(super) fn double(&mut self, it: &Instruction) -> Option<()> {
        match it.name {
            "ftod" => self.operation(it, Op::FConvert, &[Float], Double),
            "dtof" => self.operation(it, Op::FConvert, &[Double], Float),
            "dtoi" => self.operation(it, Op::ConvertFToS, &[Double], Word),
            "dtou" => self.operation(it, Op::ConvertFToU, &[Double], Word),
            "itod" => self.operation(it, Op::ConvertSToF, &[Word], Double),
            "utod" => self.operation(it, Op::ConvertUToF, &[Word], Double),
            name => self.of_either_width(it, name.strip_prefix('d')?, Double),
        }
    }

    fn of_either_width(&mut self, it: &Instruction, name: &str, ty: Type) -> Option<()> {
        match name {
            "mov" => self.each(it, &[ty], ty, &[&|_, x| x[0]]),
            "movc" => self.each(it, &[Word, ty, ty], ty, &[&|out, x| out.select(x[0], x[1], x[2])]),
            "add" => self.operation(it, Op::FAdd, &[ty; 2], ty),
            "mul" => self.operation(it, Op::FMul, &[ty; 2], ty),
            "div" => self.operation(it, Op::FDiv, &[ty; 2], ty),
            "rcp" => self.each(it, &[ty], ty, &[&|out, x| reciprocal(out, x[0])]),
            "min" => self.function(it, Glsl::NMin, &[ty; 2]),
            "max" => self.function(it, Glsl::NMax, &[ty; 2]),
            "eq" => self.operation(it, Op::FOrdEqual, &[ty; 2], Bool),
            "ne" => self.operation(it, Op::FUnordNotEqual, &[ty; 2], Bool),
            "lt" => self.operation(it, Op::FOrdLessThan, &[ty; 2], Bool),
            "ge" => self.operation(it, Op::FOrdGreaterThanEqual, &[ty; 2], Bool),
            _ => None,
        }
    }

    /// Translates an instruction that is one of SPIR-V's.
    pub(super) fn operation(
        &mut self,
        it: &Instruction,
        op: Op,
        from: &[Type],
        to: Type,
    ) -> Option<()> {
        self.each(it, from, to, &[&|out, x| out.convert(op, to, x)])
    }

    /// Translates an instruction that is one of SPIR-V's built-in functions.
    pub(super) fn function(
        &mut self,
        it: &Instruction,
        function: Glsl,
        from: &[Type],
    ) -> Option<()> {
        self.each(it, from, from[0], &[&|out, x| out.call(function, x)])
    }

    /// A product and then `mad`s, so that it is fused wherever `mad` is.
    fn dot_product(&mut self, it: &Instruction, length: usize) -> Option<()> {
        let [destination, a, b] = &it.operands[..] else { return None };
        let mut sum = None;
        for position in 0..length {
            let (x, y) = (self.read(a, position, Float)?, self.read(b, position, Float)?);
            sum = Some(match sum {
                Some(sum) => self.out.call(Glsl::Fma, &[x, y, sum]),
                None => self.out.apply(Op::FMul, x, y),
            });
        }
        let word = self.words(sum?, it.saturate)[0];
        destination.components.iter().try_for_each(|&at| self.write(destination, at, word))
    }
}

fn reciprocal(out: &mut Writer, x: Value) -> Value {
    let one = out.float(x.ty, 1.0);
    out.apply(Op::FDiv, one, x)
}

//! The `dx.op` operations that compute numbers from numbers.

use fp64_lab_fxc::spirv::{Type, Value, Writer};
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use crate::instructions::Call;
use crate::shader::{Item, Shader};

impl Shader<'_> {
    pub fn math(&mut self, call: &Call) -> Option<Item> {
        let arguments = self.scalars(call.arguments)?;
        let mode = call.arguments.first().and_then(|first| self.number(first));
        let out = &mut self.out;
        Some(Item::Scalar(match (call.name, &arguments[..]) {
            ("Saturate", &[x]) => {
                let [zero, one] = [0.0, 1.0].map(|limit| out.float(x.ty, limit));
                out.call(Glsl::NClamp, &[x, zero, one])
            }
            ("IsNaN", x @ [_]) => out.convert(Op::IsNan, Type::Bool, x),
            ("IsInf", x @ [_]) => out.convert(Op::IsInf, Type::Bool, x),
            ("IsFinite", &[x]) => {
                let sizes = [out.call(Glsl::FAbs, &[x]), out.float(x.ty, f32::INFINITY)];
                out.convert(Op::FOrdLessThan, Type::Bool, &sizes)
            }
            ("Bfrev", &[x]) => out.convert(Op::BitReverse, x.ty, &[x]),
            ("Countbits", &[x]) => {
                let count = out.convert(Op::BitCount, x.ty, &[x]);
                resize(out, count, Type::Word)
            }
            ("FirstbitLo", &[x]) => {
                let place = out.call(Glsl::FindILsb, &[x]);
                resize(out, place, Type::Word)
            }
            ("FirstbitHi", &[x]) => leading_zeros(out, x),
            ("FirstbitSHi", &[x]) => {
                let sign = out.apply_with(Op::ShiftRightArithmetic, x, x.ty.bits() - 1);
                let unlike_sign = out.apply(Op::BitwiseXor, x, sign);
                leading_zeros(out, unlike_sign)
            }
            ("IMad" | "UMad", &[a, b, c]) => {
                let product = out.apply(Op::IMul, a, b);
                out.apply(Op::IAdd, product, c)
            }
            // A product and then `mad`s, so that it is fused wherever `mad` is.
            ("Dot2" | "Dot3" | "Dot4", both) => {
                let (a, b) = both.split_at(both.len() / 2);
                let first = out.apply(Op::FMul, *a.first()?, b[0]);
                a.iter()
                    .zip(b)
                    .skip(1)
                    .fold(first, |sum, (&x, &y)| out.call(Glsl::Fma, &[x, y, sum]))
            }
            (name @ ("Dot4AddI8Packed" | "Dot4AddU8Packed"), &[start, a, b]) => {
                let [a, b] = [a, b].map(|packed| bytes(out, packed, name == "Dot4AddI8Packed"));
                a.into_iter().zip(b).fold(start, |sum, (x, y)| {
                    let product = out.apply(Op::IMul, x, y);
                    out.apply(Op::IAdd, sum, product)
                })
            }
            ("Unpack4x8", &[_, packed]) => {
                let (ty, bytes) = (call.overload?, bytes(out, packed, mode? == 1));
                return Some(Item::Fields(bytes.map(|byte| resize(out, byte, ty)).into()));
            }
            ("Pack4x8", [_, parts @ ..]) => pack(out, mode?, parts)?,
            ("MakeDouble", &[low, high]) => out.join([low, high], Type::Double),
            ("SplitDouble", &[x]) => return Some(Item::Fields(out.halves(x).into())),
            ("LegacyF32ToF16", &[x]) => out.pack_half(x),
            ("LegacyF16ToF32", &[x]) => out.unpack_half(x),
            (name, operands @ [_, ..]) => out.call(function(name)?, operands),
            _ => return None,
        }))
    }
}

/// The operations that are one of SPIR-V's built-in functions.
fn function(name: &str) -> Option<Glsl> {
    Some(match name {
        "FAbs" => Glsl::FAbs,
        "Cos" => Glsl::Cos,
        "Sin" => Glsl::Sin,
        "Tan" => Glsl::Tan,
        "Acos" => Glsl::Acos,
        "Asin" => Glsl::Asin,
        "Atan" => Glsl::Atan,
        "Hcos" => Glsl::Cosh,
        "Hsin" => Glsl::Sinh,
        "Htan" => Glsl::Tanh,
        "Exp" => Glsl::Exp2,
        "Log" => Glsl::Log2,
        "Frc" => Glsl::Fract,
        "Sqrt" => Glsl::Sqrt,
        "Rsqrt" => Glsl::InverseSqrt,
        "Round_ne" => Glsl::RoundEven,
        "Round_ni" => Glsl::Floor,
        "Round_pi" => Glsl::Ceil,
        "Round_z" => Glsl::Trunc,
        "FMax" => Glsl::NMax,
        "FMin" => Glsl::NMin,
        "IMax" => Glsl::SMax,
        "IMin" => Glsl::SMin,
        "UMax" => Glsl::UMax,
        "UMin" => Glsl::UMin,
        "FMad" => Glsl::Fma,
        _ => return None,
    })
}

/// An integer at another width, with its sign.
fn resize(out: &mut Writer, x: Value, ty: Type) -> Value {
    if x.ty == ty { x } else { out.convert(Op::SConvert, ty, &[x]) }
}

/// DXIL counts from the highest bit, and gives -1 where no bit is set.
fn leading_zeros(out: &mut Writer, x: Value) -> Value {
    let place = out.call(Glsl::FindUMsb, &[x]);
    let (place, highest) = (resize(out, place, Type::Word), out.word(x.ty.bits() - 1));
    let zeros = out.apply(Op::ISub, highest, place);
    out.select(x, zeros, place)
}

/// A word's bytes, from the lowest.
fn bytes(out: &mut Writer, packed: Value, is_signed: bool) -> [Value; 4] {
    let down = if is_signed { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical };
    [24, 16, 8, 0].map(|above| {
        let raised = out.apply_with(Op::ShiftLeftLogical, packed, above);
        out.apply_with(down, raised, 24)
    })
}

/// Makes bytes of signed integers. Mode 0 cuts them, 1 clamps to `u8`, and 2 clamps to `i8`.
fn pack(out: &mut Writer, mode: u32, parts: &[Value]) -> Option<Value> {
    let limits = *[[i32::MIN, i32::MAX], [0, 255], [-128, 127]].get(mode as usize)?;
    let [low, high] = limits.map(|limit| out.word(limit.cast_unsigned()));
    Some(parts.iter().rev().fold(out.word(0), |above, &part| {
        let part = resize(out, part, Type::Word);
        let clamped = out.call(Glsl::SClamp, &[part, low, high]);
        let byte = out.apply_with(Op::BitwiseAnd, clamped, 0xff);
        let above = out.apply_with(Op::ShiftLeftLogical, above, 8);
        out.apply(Op::BitwiseOr, above, byte)
    }))
}

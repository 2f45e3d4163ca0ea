//! LLVM's own instructions, and the way from a call to the operation that it names.

use fp64_lab_fxc::spirv::{Type, Value};
use rspirv::spirv::Op;

use crate::shader::{Item, Shader};
use crate::tokens::{Shape, Tokens, scalar_type};

/// What an instruction may promise of its operands. A driver need not make use of it.
const FLAGS: [&str; 9] = ["fast", "nnan", "ninf", "nsz", "arcp", "nuw", "nsw", "exact", "inbounds"];

/// A call of a `dx.op` function.
pub(crate) struct Call<'a> {
    /// The operation, as DXC names it in a comment.
    pub name: &'a str,
    /// The type that the function's name ends in, if there is a choice.
    pub overload: Option<Type>,
    /// Those after the operation's number.
    pub arguments: &'a [Item],
}

impl<'a> Shader<'a> {
    pub fn instruction(&mut self, line: &'a str) -> Option<()> {
        let mut tokens = Tokens::new(line);
        let name = tokens.peek().filter(|first| first.starts_with('%')).unwrap_or_default();
        tokens.ignore(&[name, "=", "tail"]);
        let opcode = tokens.next()?;
        tokens.ignore(&FLAGS);
        let tokens = &mut tokens;
        let item = match opcode {
            "br" | "switch" | "ret" | "unreachable" => return self.jump(opcode, tokens),
            "call" => self.call(tokens)?,
            "phi" => Item::Scalar(self.phi(name, tokens.scalar_type()?)),
            "extractvalue" => {
                let Item::Fields(fields) = self.typed(tokens)? else { return None };
                Item::Scalar(*fields.get(tokens.nth(1)?.parse::<usize>().ok()?)?)
            }
            "alloca" | "getelementptr" | "load" | "store" | "atomicrmw" | "cmpxchg" => {
                self.access(opcode, tokens)?
            }
            "bitcast" if matches!(tokens.clone().shape()?, Shape::Other) => {
                self.access(opcode, tokens)?
            }
            _ => Item::Scalar(self.computation(opcode, tokens)?),
        };
        self.define(name, item);
        Some(())
    }

    fn call(&mut self, tokens: &mut Tokens<'a>) -> Option<Item> {
        let function = tokens.find(|token| token.starts_with('@'))?;
        // These only tell an optimiser when a variable is in use.
        if function.starts_with("@llvm.lifetime.") {
            return Some(Item::VOID);
        }
        let overload = function.strip_prefix("@dx.op.")?.rsplit('.').next().and_then(scalar_type);
        tokens.expect("(")?;
        let arguments = self.list(tokens, ")")?;
        let (name, _) = tokens.comment()?.split_once('(')?;
        let call = Call { name, overload, arguments: arguments.get(1..)? };
        let families = [Self::handle, Self::buffer, Self::texture, Self::stage, Self::math];
        families.iter().find_map(|translate| translate(self, &call))
    }

    fn computation(&mut self, opcode: &str, tokens: &mut Tokens<'a>) -> Option<Value> {
        let predicate = if matches!(opcode, "icmp" | "fcmp") { tokens.next() } else { None };
        let a = self.typed_scalar(tokens)?;
        if tokens.eat("to") {
            return self.cast(opcode, a, tokens.scalar_type()?);
        }
        if opcode == "select" {
            let (accept, reject) = (self.typed_scalar(tokens)?, self.typed_scalar(tokens)?);
            return Some(self.out.select(a, accept, reject));
        }
        tokens.expect(",")?;
        let b = self.scalar_of(tokens, a.ty)?;
        Some(match (opcode, predicate) {
            ("fcmp", Some(predicate @ ("ord" | "uno"))) => {
                let nans = [a, b].map(|x| self.out.convert(Op::IsNan, Type::Bool, &[x]));
                let either = self.out.convert(Op::LogicalOr, Type::Bool, &nans);
                let op = if predicate == "ord" { Op::LogicalNot } else { Op::CopyObject };
                self.out.convert(op, Type::Bool, &[either])
            }
            ("fcmp", Some(name)) => self.out.convert(float_comparison(name)?, Type::Bool, &[a, b]),
            _ if a.ty == Type::Bool => self.out.apply(logical(predicate.unwrap_or(opcode))?, a, b),
            (_, Some(name)) => self.out.convert(integer_comparison(name)?, Type::Bool, &[a, b]),
            ("add", _) => self.add(a, b),
            _ => self.out.apply(arithmetic(opcode)?, a, b),
        })
    }

    fn cast(&mut self, opcode: &str, value: Value, to: Type) -> Option<Value> {
        if value.ty == Type::Bool {
            let one = self.out.word(if matches!(opcode, "sext" | "sitofp") { u32::MAX } else { 1 });
            let zero = self.out.word(0);
            let word = self.out.select(value, one, zero);
            return self.cast(opcode, word, to);
        }
        let op = match opcode {
            _ if value.ty == to => return Some(value),
            "trunc" if to == Type::Bool => {
                let lowest = self.out.apply_with(Op::BitwiseAnd, value, 1);
                return Some(self.out.nonzero(lowest));
            }
            _ if to == Type::Bool => return None,
            "trunc" | "zext" => Op::UConvert,
            "sext" => Op::SConvert,
            "fptrunc" | "fpext" => Op::FConvert,
            "fptoui" => Op::ConvertFToU,
            "fptosi" => Op::ConvertFToS,
            "uitofp" => Op::ConvertUToF,
            "sitofp" => Op::ConvertSToF,
            "bitcast" => Op::Bitcast,
            _ => return None,
        };
        Some(self.out.convert(op, to, &[value]))
    }
}

fn arithmetic(opcode: &str) -> Option<Op> {
    Some(match opcode {
        "fadd" => Op::FAdd,
        "fsub" => Op::FSub,
        "fmul" => Op::FMul,
        "fdiv" => Op::FDiv,
        "frem" => Op::FRem,
        "sub" => Op::ISub,
        "mul" => Op::IMul,
        "udiv" => Op::UDiv,
        "sdiv" => Op::SDiv,
        "urem" => Op::UMod,
        "srem" => Op::SRem,
        "shl" => Op::ShiftLeftLogical,
        "lshr" => Op::ShiftRightLogical,
        "ashr" => Op::ShiftRightArithmetic,
        "and" => Op::BitwiseAnd,
        "or" => Op::BitwiseOr,
        "xor" => Op::BitwiseXor,
        _ => return None,
    })
}

/// An instruction or a comparison on `i1`.
fn logical(name: &str) -> Option<Op> {
    Some(match name {
        "and" => Op::LogicalAnd,
        "or" => Op::LogicalOr,
        "eq" => Op::LogicalEqual,
        "xor" | "ne" => Op::LogicalNotEqual,
        _ => return None,
    })
}

fn integer_comparison(predicate: &str) -> Option<Op> {
    Some(match predicate {
        "eq" => Op::IEqual,
        "ne" => Op::INotEqual,
        "ugt" => Op::UGreaterThan,
        "uge" => Op::UGreaterThanEqual,
        "ult" => Op::ULessThan,
        "ule" => Op::ULessThanEqual,
        "sgt" => Op::SGreaterThan,
        "sge" => Op::SGreaterThanEqual,
        "slt" => Op::SLessThan,
        "sle" => Op::SLessThanEqual,
        _ => return None,
    })
}

fn float_comparison(predicate: &str) -> Option<Op> {
    Some(match predicate {
        "oeq" => Op::FOrdEqual,
        "one" => Op::FOrdNotEqual,
        "ogt" => Op::FOrdGreaterThan,
        "oge" => Op::FOrdGreaterThanEqual,
        "olt" => Op::FOrdLessThan,
        "ole" => Op::FOrdLessThanEqual,
        "ueq" => Op::FUnordEqual,
        "une" => Op::FUnordNotEqual,
        "ugt" => Op::FUnordGreaterThan,
        "uge" => Op::FUnordGreaterThanEqual,
        "ult" => Op::FUnordLessThan,
        "ule" => Op::FUnordLessThanEqual,
        _ => return None,
    })
}

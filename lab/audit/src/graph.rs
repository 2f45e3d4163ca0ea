//! A program as a compiler sees it before it rewrites any arithmetic.

use fp64_lab_evaluator::ir::{
    Binary, Builder, Op, Operation, Program, ResourceId, SiteId, Type, Unary, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Shares equal expressions and drops bitcasts that undo each other. No result changes.
///
/// A float whose bits are stored, and not loaded again, is stored as a float so that its type is not
/// lost. A bitcast that nothing uses any more stays, since it marks a fence.
pub fn simplify(program: &Program) -> Program {
    simplify_noting(program, |_, _| {})
}

/// As [`simplify`]. `shared` is told of each new value that serves another site as well as its own.
pub fn simplify_noting(program: &Program, mut shared: impl FnMut(Value, SiteId)) -> Program {
    let mut known: FxHashMap<(Op, Type), Value> = FxHashMap::default();
    let mut cast_from: FxHashMap<Value, Value> = FxHashMap::default();
    let (is_within, loaded) = (program.nesting(), loaded_buffers(program));
    program.rewrite(|builder, value, op| {
        let (ty, scope) = (program[value].ty, program[value].scope);
        let op = match (op, &program[value].op) {
            (Op::Store(address, bits), Op::Store(_, original))
                if !loaded.contains(&address.buffer) =>
            {
                Op::Store(address, cast_from.get(original).copied().unwrap_or(bits))
            }
            (Op::Output(word, bits), Op::Output(_, original)) => {
                Op::Output(word, cast_from.get(original).copied().unwrap_or(bits))
            }
            (op, _) => op,
        };
        if let Op::Unary(Unary::Bitcast, float) = op
            && builder[float].ty == Type::F32
        {
            cast_from.insert(value, float);
        }
        if let Some(simpler) = fold(builder, &op, ty) {
            return simpler;
        }
        if !is_pure(program, &op) || is_scalar_length(&program[value]) {
            return builder.push(op, ty);
        }
        let key = (in_order(op.clone()), ty);
        match known.get(&key) {
            Some(&earlier) if is_within(scope, builder[earlier].scope) => {
                shared(earlier, program[value].origin.site);
                earlier
            }
            _ => *known.entry(key).insert_entry(builder.push(op, ty)).get(),
        }
    })
}

/// The buffers that a program reads.
pub fn loaded_buffers(program: &Program) -> FxHashSet<ResourceId> {
    let buffer = |op: &Op| if let Op::Load(at) = op { Some(at.buffer) } else { None };
    program.operations().filter_map(|(_, operation)| buffer(&operation.op)).collect()
}

fn fold(builder: &mut Builder, op: &Op, ty: Type) -> Option<Value> {
    match *op {
        Op::Unary(Unary::Bitcast, a) if builder[a].ty == ty => Some(a),
        Op::Unary(unary @ (Unary::Bitcast | Unary::FNegate), a) if ty.is_computable() => {
            match builder[a].op {
                Op::Constant(bits) => Some(builder.constant(ty, unary.apply(ty, ty, bits))),
                Op::Unary(inner, b) if inner == unary && builder[b].ty == ty => Some(b),
                _ => None,
            }
        }
        Op::Select(_, a, b) | Op::Merge(_, a, b) if a == b => Some(a),
        _ => None,
    }
}

fn is_pure(program: &Program, op: &Op) -> bool {
    match *op {
        Op::Load(address) => program[address.buffer].read_only,
        Op::Unary(..) | Op::Binary(..) | Op::Fma(..) | Op::Select(..) => true,
        Op::Fetch { .. } | Op::Extent(..) => true,
        _ => false,
    }
}

/// Whether it is `length` of a scalar, which a driver may compute as `sqrt(x * x)`, unlike `abs`.
pub fn is_scalar_length(operation: &Operation) -> bool {
    operation.origin.compound.is_some() && matches!(operation.op, Op::Unary(Unary::FAbs, _))
}

fn in_order(op: Op) -> Op {
    match op {
        Op::Binary(commutes @ (Binary::FAdd | Binary::FMul | Binary::Or | Binary::Add), a, b) => {
            Op::Binary(commutes, a.min(b), a.max(b))
        }
        _ => op,
    }
}

/// What an operation is to fast-math.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Float arithmetic, which may be combined with what feeds it and with what it feeds.
    Arithmetic,
    /// It reads floats as numbers, and gives a condition or an integer.
    Reader,
    /// It compares two floats and gives one of them.
    Chooser,
    /// It turns an integer into a float.
    Conversion,
    /// It moves or computes bits, as fast-math must leave them.
    Bits,
}

impl Role {
    /// Every operator is named here, so that a new one cannot pass as harmless.
    pub fn of(op: &Op) -> Self {
        use {Binary::*, Unary::*};
        match op {
            Op::Fma(..) => Self::Arithmetic,
            Op::Unary(unary, _) => match unary {
                Floor | Ceil | Trunc | Round | Sqrt | InverseSqrt | FlushSubnormal
                | Transcendental(_) | Fraction | FToF | PackHalf | UnpackHalf => Self::Arithmetic,
                IsNan | IsInf | Exponent | FToU | FToS => Self::Reader,
                UToF | SToF => Self::Conversion,
                Bitcast | Not | CountOnes | ReverseBits | LowestOne | HighestOne | FNegate
                | FAbs | UToU | SToS => Self::Bits,
            },
            Op::Binary(binary, ..) => match binary {
                FAdd | FSub | FMul | FDiv | Pow | Atan2 | Ldexp => Self::Arithmetic,
                FEqual | FLessOrGreater | FLess | FLessEqual => Self::Reader,
                FMin | FMax => Self::Chooser,
                Add | Sub | Mul | UDiv | SDiv | URem | SRem | UMin | UMax | SMin | SMax | And
                | AndNot | Or | Xor | ShiftLeft | UShiftRight | SShiftRight | Equal | NotEqual
                | ULess | ULessEqual | SLess | SLessEqual => Self::Bits,
            },
            _ => Self::Bits,
        }
    }

    /// Whether it takes its operands as floats.
    pub fn reads_floats(self) -> bool {
        matches!(self, Self::Arithmetic | Self::Reader | Self::Chooser)
    }
}

/// Whether an operation's result comes from outside the program.
pub fn is_input(operation: &Operation) -> bool {
    match operation.op {
        Op::Load(_) | Op::Fetch { .. } | Op::Extent(..) | Op::Input(_) => true,
        Op::Opaque(_) => operation.ty != Type::Void,
        _ => false,
    }
}

/// The operation that reads the input that a value is, and whether the value is its negative.
pub fn input_of(program: &Program, mut value: Value) -> Option<(Value, bool)> {
    let mut is_negated = false;
    while let Op::Unary(op @ (Unary::Bitcast | Unary::FNegate), inner) = program[value].op {
        (value, is_negated) = (inner, is_negated ^ (op == Unary::FNegate));
    }
    is_input(&program[value]).then_some((value, is_negated))
}

/// The operations that a value is computed from, the nearest first and itself among them.
///
/// The walk does not go behind an input or what `stops` it, nor into the condition of a choice of
/// numbers.
pub fn behind(program: &Program, value: Value, stops: impl Fn(Value) -> bool) -> Vec<Value> {
    let (mut found, mut seen, mut next) = (vec![value], FxHashSet::from_iter([value]), 0);
    while let Some(&user) = found.get(next) {
        next += 1;
        let Operation { op, ty, .. } = &program[user];
        if !is_input(&program[user]) && !stops(user) {
            let is_choice = matches!(op, Op::Select(..) | Op::Merge(..)) && *ty != Type::Bool;
            found.extend(op.operands().skip(is_choice.into()).filter(|&x| seen.insert(x)));
        }
    }
    found
}

/// A constant's bits.
pub fn constant_bits(program: &Program, value: Value) -> Option<u64> {
    match program[value].op {
        Op::Constant(bits) => Some(bits),
        _ => None,
    }
}

/// A float constant's value.
pub fn constant(program: &Program, value: Value) -> Option<f64> {
    let ty = program[value].ty;
    constant_bits(program, value).filter(|_| ty.is_float()).map(|bits| number(ty, bits))
}

/// The number that some bits hold. An integer is read as unsigned.
pub fn number(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F16 => number(Type::F32, Unary::UnpackHalf.apply(Type::I32, Type::F32, bits)),
        Type::F32 => f32::from_bits(bits as u32).into(),
        Type::F64 => f64::from_bits(bits),
        Type::Bool => f64::from(bits != 0),
        _ => bits as f64,
    }
}

/// A random word that depends on nothing but `seeds`. The mixer is SplitMix64's.
pub fn random(seeds: &[u64]) -> u64 {
    seeds.iter().fold(0, |state: u64, seed| {
        let x = (state ^ seed).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    })
}

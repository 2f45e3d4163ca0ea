//! The scalars in a shader's arguments, buffers and results, and their values as people read them.

use std::borrow::Cow;

use fp64_lab_evaluator::{Allowed, Expected};
use fp64_lab_kernel::{Number, Stage};
use half::f16;
use naga::{ArraySize, Handle, Module, ScalarKind, Type, TypeInner};
use serde_json::{Value, json};

/// The type of a scalar. Each but `Bool` holds its width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

/// One scalar among some words.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// How the shader names it, as in `lights[2].color.x`.
    pub path: String,
    pub scalar: Scalar,
    /// Bytes from the first word.
    pub offset: usize,
}

impl From<naga::Scalar> for Scalar {
    fn from(scalar: naga::Scalar) -> Self {
        let bits = u32::from(scalar.width) * 8;
        match scalar.kind {
            ScalarKind::Bool => Self::Bool,
            ScalarKind::Sint | ScalarKind::AbstractInt => Self::Signed(bits),
            ScalarKind::Uint => Self::Unsigned(bits),
            ScalarKind::Float | ScalarKind::AbstractFloat => Self::Float(bits),
        }
    }
}

impl From<fp64_lab_translate::Scalar> for Scalar {
    fn from(scalar: fp64_lab_translate::Scalar) -> Self {
        use fp64_lab_translate::Scalar::*;
        match scalar {
            Bool => Self::Bool,
            I32 => Self::Signed(32),
            U32 => Self::Unsigned(32),
            F32 => Self::Float(32),
            F64 => Self::Float(64),
        }
    }
}

impl From<Number> for Scalar {
    /// As it travels in a word, where an `f16` is an `f32`.
    fn from(number: Number) -> Self {
        match number {
            Number::F16 | Number::F32 => Self::Float(32),
            Number::I32 => Self::Signed(32),
            Number::U32 => Self::Unsigned(32),
        }
    }
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 32,
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) => bits,
        }
    }

    /// Its name in WGSL. A `bool` in a buffer is a `u32`.
    pub fn stored_name(self) -> String {
        let letter = match self {
            Self::Signed(_) => 'i',
            Self::Bool | Self::Unsigned(_) => 'u',
            Self::Float(_) => 'f',
        };
        format!("{letter}{}", self.bits())
    }

    /// The bits of the nearest value to a number. An integer wraps.
    pub fn encode(self, number: f64) -> u64 {
        match self {
            Self::Float(16) => f16::from_f64(number).to_bits().into(),
            Self::Float(32) => (number as f32).to_bits().into(),
            Self::Float(_) => number.to_bits(),
            _ => number as i64 as u64,
        }
    }

    fn show(self, bits: u64) -> Value {
        let spare = 64 - self.bits();
        match self {
            Self::Bool if bits <= 1 => json!(bits == 1),
            Self::Bool | Self::Unsigned(_) => json!(bits),
            Self::Signed(_) => json!((bits << spare) as i64 >> spare),
            Self::Float(16) => float(f16::from_bits(bits as u16).into()),
            Self::Float(32) => float(f32::from_bits(bits as u32)),
            Self::Float(_) => finite_or_text(f64::from_bits(bits)),
        }
    }
}

/// The shortest decimal that reads back as this `f32`, or all of a whole one, as conversions see it.
fn float(number: f32) -> Value {
    let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
    finite_or_text(if is_whole {
        number.into()
    } else {
        number.to_string().parse().unwrap_or(f64::NAN)
    })
}

fn finite_or_text(number: f64) -> Value {
    if number.is_finite() { json!(number) } else { json!(number.to_string()) }
}

impl Field {
    /// A scalar that takes the whole of a word.
    pub fn at_word(path: String, scalar: impl Into<Scalar>, word: usize) -> Self {
        Self { path, scalar: scalar.into(), offset: word * 4 }
    }

    fn read(&self, words: &[u32]) -> u64 {
        let bytes = &bytemuck::cast_slice(words)[self.offset..][..self.scalar.bits() as usize / 8];
        bytes.iter().rev().fold(0, |bits, byte: &u8| bits << 8 | u64::from(*byte))
    }

    pub fn write(&self, words: &mut [u32], bits: u64) {
        let length = self.scalar.bits() as usize / 8;
        bytemuck::cast_slice_mut(words)[self.offset..][..length]
            .copy_from_slice(&bits.to_le_bytes()[..length]);
    }

    /// Its value among some words.
    pub fn show(&self, words: &[u32]) -> Value {
        self.scalar.show(self.read(words))
    }

    /// What is allowed of it, or of each of its two words.
    fn allowed(&self, expected: &[Expected]) -> [Allowed; 2] {
        let whole = |word: usize| match expected[word] {
            Expected::Word(allowed) => allowed,
            Expected::Halves([Allowed::Bits(low), Allowed::Bits(high)]) => {
                Allowed::Bits(high << 16 | low)
            }
            Expected::Halves(_) => Allowed::Anything,
        };
        let (word, half) = (self.offset / 4, self.offset % 4 / 2);
        match (self.scalar.bits(), expected[word]) {
            (16, Expected::Halves(halves)) => [halves[half], Allowed::Anything],
            (16, Expected::Word(Allowed::Bits(bits))) => {
                [Allowed::Bits(bits >> (16 * half) & 0xffff), Allowed::Anything]
            }
            (16, _) => [Allowed::Anything; 2],
            (64, _) => [whole(word), whole(word + 1)],
            _ => [whole(word), Allowed::Anything],
        }
    }

    /// Whether the language allows it any value at all.
    pub fn is_indeterminate(&self, expected: &[Expected]) -> bool {
        self.allowed(expected) == [Allowed::Anything; 2]
    }

    /// Whether the language allows its value among `words`.
    pub fn is_admitted(&self, expected: &[Expected], words: &[u32]) -> bool {
        let ([first, second], bits) = (self.allowed(expected), self.read(words));
        match self.scalar.bits() {
            16 => first.admits_half(bits as u16),
            _ => first.admits_word(bits as u32) && second.admits_word((bits >> 32) as u32),
        }
    }

    /// What the language allows of it: a number, or the least and the greatest.
    pub fn show_allowed(&self, expected: &[Expected]) -> Value {
        match self.allowed(expected) {
            [Allowed::Bits(low), Allowed::Bits(high)] => {
                self.scalar.show(u64::from(high) << 32 | u64::from(low))
            }
            [Allowed::Bits(bits), _] => self.scalar.show(bits.into()),
            [Allowed::Between(low, high), _] => {
                let [low, high] = [low, high].map(|end| match self.scalar {
                    Scalar::Float(_) => float(end as f32),
                    // The shader cast a float to these bits.
                    _ => self.scalar.show((end as f32).to_bits().into()),
                });
                if low == high { low } else { json!([low, high]) }
            }
            [Allowed::Anything, _] => Value::Null,
        }
    }
}

/// A path in one vertex or pixel, as in `in[pixel 2].uv.x`.
pub(crate) fn in_invocation(path: &str, stage: Stage, invocation: usize) -> String {
    let (root, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
    let noun = if stage == Stage::Vertex { "vertex" } else { "pixel" };
    format!("{root}[{noun} {invocation}]{rest}")
}

/// A path without the vertex or pixel that [`in_invocation`] put in it.
pub(crate) fn in_any_invocation(path: &str) -> Cow<'_, str> {
    let Some((before, after)) = path.split_once(' ') else { return path.into() };
    let root = before.split('[').next().unwrap_or(before);
    (root.to_owned() + after.split_once(']').unwrap_or_default().1).into()
}

/// The values of some fields by name, with each vector's components in one list.
pub(crate) fn by_name(fields: &[Field], words: &[u32]) -> Vec<(String, Value)> {
    let (mut rest, mut named) = (fields, Vec::new());
    while let [first, ..] = rest {
        let (stem, _) = first.path.rsplit_once('.').unwrap_or_default();
        let run = |steps: [&str; 4]| {
            let components = rest.iter().zip(steps);
            components
                .take_while(|(field, step)| field.path.strip_prefix(stem) == Some(step))
                .count()
        };
        let length = run([".x", ".y", ".z", ".w"]).max(run([".r", ".g", ".b", ".a"])).max(1);
        named.push(match length {
            1 => (first.path.clone(), first.show(words)),
            _ => (stem.to_owned(), rest[..length].iter().map(|field| field.show(words)).collect()),
        });
        rest = &rest[length..];
    }
    named
}

/// The scalars of a value, where WGSL lays them out. An array of run-time length gets `elements`.
pub(crate) fn fields(module: &Module, ty: Handle<Type>, path: &str, elements: u32) -> Vec<Field> {
    let mut found = Vec::new();
    let mut pending = vec![(module.types[ty].inner.clone(), path.to_owned(), 0)];
    while let Some((inner, path, offset)) = pending.pop() {
        let indexed = |part: TypeInner, count: u32, stride: u32| {
            Vec::from_iter((0..count).map(|at| (part.clone(), format!("[{at}]"), at * stride)))
        };
        let parts = match inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                found.push(Field { path, scalar: scalar.into(), offset: offset as usize });
                continue;
            }
            TypeInner::Vector { size, scalar } => (0..size as u32)
                .zip([".x", ".y", ".z", ".w"])
                .map(|(at, step)| {
                    (TypeInner::Scalar(scalar), step.into(), at * scalar.width as u32)
                })
                .collect(),
            TypeInner::Matrix { columns, rows, scalar } => {
                let stride = (rows as u32).next_power_of_two() * u32::from(scalar.width);
                indexed(TypeInner::Vector { size: rows, scalar }, columns as u32, stride)
            }
            TypeInner::Array { base, size, stride } => {
                let count =
                    if let ArraySize::Constant(count) = size { count.get() } else { elements };
                indexed(module.types[base].inner.clone(), count, stride)
            }
            TypeInner::Struct { members, .. } => {
                Vec::from_iter(members.into_iter().map(|member| {
                    let step = format!(".{}", member.name.unwrap_or_default());
                    (module.types[member.ty].inner.clone(), step, member.offset)
                }))
            }
            _ => Vec::new(),
        };
        let parts = parts.into_iter().rev();
        pending.extend(parts.map(|(part, step, at)| (part, format!("{path}{step}"), offset + at)));
    }
    found
}

//! Reads sources through their swizzles and modifiers, and writes destinations through their masks.
//!
//! A register is four untyped words, of which a double takes two.

use rspirv::spirv::{GlslStd450Op as Glsl, Op, StorageClass, Word};

use super::Shader;
use super::parse::{Index, Instruction, Operand, Place};
use crate::spirv::{Type, Value, Writer};

/// The most registers, or constants, that shader model 5 allows in an array.
const MAX_ARRAY_LENGTH: u32 = 4096;
/// What a register holds before it is written. Zero would hide the use of one that never was.
const UNSET: u32 = 0x5ead_beef;

/// What an instruction does in each component that it writes.
pub(super) type Formula<'a> = &'a dyn Fn(&mut Writer, &[Value]) -> Value;

impl Shader<'_> {
    /// Translates an instruction that has a destination for each formula, then a source of each type.
    pub(super) fn each(
        &mut self,
        instruction: &Instruction,
        from: &[Type],
        to: Type,
        formulas: &[Formula],
    ) -> Option<()> {
        let (destinations, sources) = instruction.operands.split_at_checked(formulas.len())?;
        if sources.len() != from.len() {
            return None;
        }
        let width = |ty| if ty == Type::Double { 2 } else { 1 };
        // A destination may be a source too, so nothing is written until all is read.
        let mut results = Vec::new();
        for (destination, formula) in destinations.iter().zip(formulas) {
            for (rank, components) in destination.components.chunks(width(to)).enumerate() {
                let read = sources.iter().zip(from).map(|(source, &ty)| {
                    // Between singles and doubles, the nth result comes from the nth of the source.
                    let at = if width(ty) == width(to) { components[0] } else { rank * width(ty) };
                    self.read(source, at, ty)
                });
                let operands = read.collect::<Option<Vec<_>>>()?;
                let result = formula(&mut self.out, &operands);
                let words = self.words(result, instruction.saturate);
                results.extend(
                    components.iter().zip(words).map(|(&at, word)| (destination, at, word)),
                );
            }
        }
        results
            .into_iter()
            .try_for_each(|(destination, at, word)| self.write(destination, at, word))
    }

    /// The value that starts at one position of a source's swizzle.
    pub(super) fn read(&mut self, source: &Operand, position: usize, ty: Type) -> Option<Value> {
        let word = self.read_word(source, position)?;
        let mut value = match ty {
            Type::Float => self.out.convert(Op::Bitcast, ty, &[word]),
            Type::Double => {
                let high = self.read_word(source, position + 1)?;
                let halves = self.out.vector([word, high]);
                self.out.scalar(Op::Bitcast, ty, &[halves])
            }
            _ if source.absolute => return None,
            _ => word,
        };
        if source.absolute {
            value = self.out.call(Glsl::FAbs, &[value]);
        }
        if source.negate {
            let negate = if ty == Type::Word { Op::SNegate } else { Op::FNegate };
            value = self.out.convert(negate, ty, &[value]);
        }
        Some(value)
    }

    fn read_word(&mut self, source: &Operand, position: usize) -> Option<Value> {
        let component = source.component(position)?;
        let pointer = match &source.place {
            Place::Literal(words) => return Some(self.out.word(words[component])),
            Place::Named(name, Some(index)) if self.resources.contains_key(*name) => {
                let row = self.index(index)?;
                return self.read_constant(name, row, component);
            }
            place => self.pointer(place, component)?,
        };
        Some(self.out.scalar(Op::Load, Type::Word, &[pointer]))
    }

    pub(super) fn write(
        &mut self,
        destination: &Operand,
        component: usize,
        word: Value,
    ) -> Option<()> {
        let pointer = self.pointer(&destination.place, component)?;
        self.out.emit(Op::Store, &[pointer, word.id]);
        Some(())
    }

    /// Writes what a resource gave to an instruction's destination, through that resource's swizzle.
    pub(super) fn deliver(
        &mut self,
        instruction: &Instruction,
        resource: &Operand,
        mut component: impl FnMut(&mut Self, usize) -> Option<Value>,
    ) -> Option<()> {
        let destination = instruction.operands.first()?;
        destination.components.iter().try_for_each(|&at| {
            let value = component(self, resource.component(at)?)?;
            let word = self.words(value, instruction.saturate)[0];
            self.write(destination, at, word)
        })
    }

    /// A value as registers hold it.
    pub(super) fn words(&mut self, mut value: Value, saturate: bool) -> Vec<Value> {
        if saturate {
            let [zero, one] = [0.0, 1.0].map(|bound| self.out.float(value.ty, bound));
            value = self.out.call(Glsl::NClamp, &[value, zero, one]);
        }
        match value.ty {
            Type::Bool => {
                let [ones, zeros] = [u32::MAX, 0].map(|word| self.out.word(word));
                vec![self.out.select(value, ones, zeros)]
            }
            Type::Float => vec![self.out.convert(Op::Bitcast, Type::Word, &[value])],
            Type::Double | Type::Long => self.out.halves(value).into(),
            // Shader model 5.1 has no 16-bit types.
            Type::Short | Type::Half => Vec::new(),
            Type::Word => vec![value],
        }
    }

    fn pointer(&mut self, place: &Place, component: usize) -> Option<Word> {
        match place {
            Place::Named(name, None) => self.register(name, component),
            Place::Named(name, Some(index)) => {
                let (array, index) = (self.registers.get(*name)?[component], self.index(index)?);
                Some(self.out.element(StorageClass::Private, array, &[index.id]))
            }
            Place::Null | Place::Literal(_) => None,
        }
    }

    /// One component of a temporary, which needs no declaration, or of an input or an output.
    fn register(&mut self, name: &str, component: usize) -> Option<Word> {
        match name.strip_prefix('r').is_some_and(|number| number.parse::<u32>().is_ok()) {
            true => Some(self.declare_register(name)[component]),
            false => self.registers.get(name).map(|variables| variables[component]),
        }
    }

    /// The four variables of a register.
    pub(super) fn declare_register(&mut self, name: &str) -> [Word; 4] {
        *self.registers.entry(name.to_owned()).or_insert_with(|| {
            let (word, unset) = (self.out.scalar_type(Type::Word), self.out.word(UNSET).id);
            [(); 4].map(|()| self.out.variable(StorageClass::Private, word, Some(unset)))
        })
    }

    fn index(&mut self, index: &Index) -> Option<Value> {
        let Some((name, component)) = index.register else {
            return Some(self.out.word(index.constant));
        };
        let variable = self.register(name, component)?;
        let base = self.out.scalar(Op::Load, Type::Word, &[variable]);
        Some(self.out.apply_with(Op::IAdd, base, index.constant))
    }

    /// Declares an array of registers. Any `contents` come first in it, and then zeros.
    pub(super) fn declare_array(
        &mut self,
        name: &str,
        length: u32,
        contents: Option<&[u32]>,
    ) -> Option<()> {
        if !(1..=MAX_ARRAY_LENGTH).contains(&length) {
            return None;
        }
        let ty = self.out.array_type(Type::Word, length);
        let variables = [0, 1, 2, 3].map(|component| {
            let word =
                |row| contents.map_or(UNSET, |it| *it.get(4 * row + component).unwrap_or(&0));
            let ids: Vec<Word> =
                (0..length as usize).map(|row| self.out.word(word(row)).id).collect();
            let initial = self.out.constant(Op::ConstantComposite, ty, &ids);
            self.out.variable(StorageClass::Private, ty, Some(initial))
        });
        self.registers.insert(name.to_owned(), variables);
        Some(())
    }
}

impl Operand<'_> {
    /// The component at one position of the swizzle. A single component fills them all.
    pub(super) fn component(&self, position: usize) -> Option<usize> {
        match self.components[..] {
            [only] => Some(only),
            [_, _, _, _] => self.components.get(position).copied(),
            _ => None,
        }
    }
}

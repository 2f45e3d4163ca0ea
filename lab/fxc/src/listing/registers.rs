//! Reads sources through their swizzles and modifiers, and writes destinations through their masks.
//!
//! A register is four untyped words, of which a double takes two.

use rspirv::spirv::{BuiltIn, Decoration, GlslStd450Op as Glsl, Op, StorageClass, Word};

use super::Shader;
use super::parse::{Index, Instruction, Operand, Place};
use super::writer::{Type, Value, Writer};

/// The most registers, or constants, that shader model 5 allows in an array.
const MAX_ARRAY_LENGTH: u32 = 4096;
const THREAD_ID: &str = "vThreadID";

/// What an instruction does in each component that it writes.
pub(super) type Formula<'a> = &'a dyn Fn(&mut Writer, &[Value]) -> Value;

impl Shader {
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
                let words = self.words(result, instruction);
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
            Place::Named(THREAD_ID, None) => {
                let (id, axis) = (self.thread_id(), self.out.word(component as u32));
                self.out.element(StorageClass::Input, id, &[axis.id])
            }
            Place::Named(name, None) if name.starts_with('v') => {
                return self.read_position(name, component);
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

    /// An instruction's result as registers hold it.
    pub(super) fn words(&mut self, mut value: Value, instruction: &Instruction) -> Vec<Value> {
        if instruction.saturate {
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
            Type::Word => vec![value],
        }
    }

    fn pointer(&mut self, place: &Place, component: usize) -> Option<Word> {
        match place {
            Place::Named("o0", None) => self.target(component),
            Place::Named(name, None) => self.temporary(name, component),
            Place::Named(name, Some(index)) => {
                let (array, index) = (self.registers.get(*name)?[component], self.index(index)?);
                Some(self.out.element(StorageClass::Private, array, &[index.id]))
            }
            Place::Null | Place::Literal(_) => None,
        }
    }

    fn temporary(&mut self, name: &str, component: usize) -> Option<Word> {
        name.strip_prefix('r')?.parse::<u32>().ok()?;
        let variables = self.registers.entry(name.to_owned()).or_insert_with(|| {
            let word = self.out.scalar_type(Type::Word);
            [(); 4].map(|()| self.out.variable(StorageClass::Private, word, None))
        });
        Some(variables[component])
    }

    fn index(&mut self, index: &Index) -> Option<Value> {
        let Some((name, component)) = index.register else {
            return Some(self.out.word(index.constant));
        };
        let variable = self.temporary(name, component)?;
        let base = self.out.scalar(Op::Load, Type::Word, &[variable]);
        Some(self.out.apply_with(Op::IAdd, base, index.constant))
    }

    fn thread_id(&mut self) -> Word {
        *self.thread_id.get_or_insert_with(|| {
            let ty = self.out.vector_type(Type::Word, 3);
            let id = self.out.variable(StorageClass::Input, ty, None);
            let role = [id, Decoration::BuiltIn as Word, BuiltIn::GlobalInvocationId as Word];
            self.out.decorate(Op::Decorate, &role);
            id
        })
    }

    /// Declares an array of registers, which starts with `contents` if there are any.
    pub(super) fn declare_array(
        &mut self,
        name: &str,
        length: u32,
        contents: &[u32],
    ) -> Option<()> {
        if !(1..=MAX_ARRAY_LENGTH).contains(&length) {
            return None;
        }
        let (word, length) = (self.out.scalar_type(Type::Word), self.out.word(length));
        let ty = self.out.declare_type(Op::TypeArray, &[word, length.id]);
        let variables = [0, 1, 2, 3].map(|component| {
            let column = contents.iter().skip(component).step_by(4);
            let ids: Vec<Word> = column.map(|&word| self.out.word(word).id).collect();
            let initial =
                (!ids.is_empty()).then(|| self.out.constant(Op::ConstantComposite, ty, &ids));
            self.out.variable(StorageClass::Private, ty, initial)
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

//! A translation under way, and what each of its names stands for.

use std::collections::HashMap;

use fp64_lab_fxc::spirv::{Type, Value, Writer, encode};
use rspirv::spirv::{Op, Word};

use crate::Error;
use crate::flow::Flow;
use crate::listing::Listing;
use crate::memory::Pointer;
use crate::resources::Handle;
use crate::stage::Interface;
use crate::tokens::{Shape, Tokens, literal};

/// What `undef` holds. It is not zero, so that code which relies on one cannot pass by luck.
pub(crate) const UNDEFINED: u64 = 0xcdcd_cdcd_cdcd_cdcd;

/// One of LLVM's values.
#[derive(Clone)]
pub(crate) enum Item {
    Scalar(Value),
    Undefined(Type),
    /// A struct. What returns nothing gives one with no fields.
    Fields(Vec<Value>),
    Pointer(Pointer),
    Handle(Handle),
}

impl Item {
    pub const VOID: Self = Self::Fields(Vec::new());
}

/// Its methods give `None` for whatever they do not cover.
#[derive(Default)]
pub(crate) struct Shader<'a> {
    pub out: Writer,
    pub flow: Flow<'a>,
    pub interface: Interface,
    /// The variable of each resource that has been used, for each type that it is seen as.
    pub resources: HashMap<(Handle, Word), Word>,
    /// The place of the block that is being translated.
    pub block: usize,
    /// The code of each block that has been.
    pub bodies: Vec<Vec<Word>>,
    /// Each name's value, and the block that made it.
    names: HashMap<&'a str, (Item, usize)>,
    /// The variable in which a scalar waits for later blocks.
    kept: HashMap<Word, Word>,
}

/// A disassembly as SPIR-V. With two sources to blend, the second target is the second source.
pub(crate) fn translate(disassembly: &str, has_two_sources: bool) -> Result<Vec<Word>, Error> {
    let (listing, mut shader) = (Listing::parse(disassembly)?, Shader::default());
    shader.declare_interface(&listing, has_two_sources)?;
    for &line in &listing.variables {
        shader.declare_variable(line).ok_or_else(|| Error::quoting(line))?;
    }
    shader.function(&listing.blocks)?;
    Ok(shader.out.finish(shader.interface.stage, shader.interface.workgroup_size))
}

impl<'a> Shader<'a> {
    pub fn define(&mut self, name: &'a str, item: Item) {
        self.names.insert(name, (item, self.block));
    }

    /// Reads a type and a value, after any comma.
    pub fn typed(&mut self, tokens: &mut Tokens<'a>) -> Option<Item> {
        tokens.eat(",");
        let shape = tokens.shape()?;
        self.operand(tokens, &shape)
    }

    pub fn typed_scalar(&mut self, tokens: &mut Tokens<'a>) -> Option<Value> {
        let item = self.typed(tokens)?;
        self.scalar(&item)
    }

    /// Reads a value whose type came earlier.
    pub fn scalar_of(&mut self, tokens: &mut Tokens<'a>, ty: Type) -> Option<Value> {
        let item = self.operand(tokens, &Shape::Scalar(ty))?;
        self.scalar(&item)
    }

    pub fn scalar(&mut self, item: &Item) -> Option<Value> {
        match *item {
            Item::Scalar(value) => Some(value),
            Item::Undefined(ty) => Some(self.out.literal(ty, UNDEFINED)),
            _ => None,
        }
    }

    pub fn scalars(&mut self, items: &[Item]) -> Option<Vec<Value>> {
        items.iter().map(|item| self.scalar(item)).collect()
    }

    /// The number that an item is, if it is a constant.
    pub fn number(&self, item: &Item) -> Option<u32> {
        let Item::Scalar(value) = *item else { return None };
        self.out.bits(value).map(|bits| bits as u32)
    }

    /// Reads typed values up to the mark `end`.
    pub fn list(&mut self, tokens: &mut Tokens<'a>, end: &str) -> Option<Vec<Item>> {
        let mut items = Vec::new();
        while !tokens.eat(end) {
            items.push(self.typed(tokens)?);
        }
        Some(items)
    }

    fn operand(&mut self, tokens: &mut Tokens<'a>, shape: &Shape) -> Option<Item> {
        Some(match (tokens.next()?, shape) {
            (name, _) if name.starts_with(['%', '@']) => self.named(name)?,
            ("undef", &Shape::Scalar(ty)) => Item::Undefined(ty),
            (token, &Shape::Scalar(ty)) => Item::Scalar(self.out.literal(ty, literal(token, ty)?)),
            // The only constant structs are those that describe a resource, in up to four integers.
            ("zeroinitializer", Shape::Other) => Item::Fields(vec![self.out.word(0); 4]),
            ("{", Shape::Other) => {
                let fields = self.list(tokens, "}")?;
                Item::Fields(self.scalars(&fields)?)
            }
            (opcode @ ("getelementptr" | "bitcast"), Shape::Other) => {
                tokens.ignore(&["inbounds", "("]);
                let pointer = self.access(opcode, tokens)?;
                tokens.expect(")").map(|()| pointer)?
            }
            _ => return None,
        })
    }

    fn named(&mut self, name: &str) -> Option<Item> {
        let (mut item, home) = self.names.get(name)?.clone();
        let scalars = match &mut item {
            Item::Scalar(value) | Item::Pointer(Pointer { index: value, .. }) => {
                std::slice::from_mut(value)
            }
            Item::Fields(fields) => fields,
            Item::Undefined(_) | Item::Handle(_) => &mut [],
        };
        scalars.iter_mut().for_each(|value| *value = self.bring(*value, home));
        Some(item)
    }

    /// A scalar that the block `home` made. Every block but the entry is under a condition of its
    /// own, so its values reach the others through variables.
    fn bring(&mut self, value: Value, home: usize) -> Value {
        if home == self.block || home == 0 || self.out.bits(value).is_some() {
            return value;
        }
        let variable = self.kept.get(&value.id).copied().unwrap_or_else(|| {
            let variable = self.private(value.ty);
            self.bodies[home].extend(encode(Op::Store, &[variable, value.id]));
            self.kept.insert(value.id, variable);
            variable
        });
        self.out.scalar(Op::Load, value.ty, &[variable])
    }

    /// A sum of words that stays a constant if both are.
    pub fn add(&mut self, a: Value, b: Value) -> Value {
        match (self.out.bits(a), self.out.bits(b)) {
            (Some(x), Some(y)) => self.out.literal(a.ty, x.wrapping_add(y)),
            _ => self.out.apply(Op::IAdd, a, b),
        }
    }
}

//! Expressions that are known only at run time.

use crate::features::Feature;
use crate::generator::{Context, Generator, Kind, Variable};
use crate::tables::Row;
use crate::templates::Time;
use crate::types::{Goal, I32, Scalar, Type, U32};

/// The text of an expression, and its type.
pub type Typed = (String, Type);

/// What a part of a value is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Read,
    Write,
    Address,
}

impl Generator<'_> {
    /// A run-time expression of a type, with operations nested up to a depth.
    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        if depth == 0 || self.random.chance(15) {
            return self.leaf(ty);
        }
        if self.random.chance(35)
            && let Some(call) = self.call_for(ty, depth - 1)
        {
            return call;
        }
        let may_be_element = !matches!(ty, Type::Array(..)) || self.has(Feature::NestedArrays);
        if self.sometimes(Feature::Temporaries, 15) && may_be_element && ty.components() <= 4 {
            return self.element_of_temporary(ty, depth - 1);
        }
        match self.operation(ty, |row| !row.is('c')) {
            Some(row) => self.fill(row.template, ty, Time::Run, !row.is('n'), depth - 1),
            None if self.random.chance(50) => self.leaf(ty),
            None => self.run_time_construct(ty, depth - 1),
        }
    }

    /// A value for a place whose type is fixed, so that it may also be constant or abstract.
    pub fn value(&mut self, ty: &Type, depth: usize) -> String {
        if self.sometimes(Feature::Abstract, 10) {
            self.abstract_constant(ty)
        } else if self.random.chance(10) {
            self.constant_operand(ty)
        } else {
            self.expression(ty, depth)
        }
    }

    /// One of the program's operations that gives a type and passes a test.
    pub fn operation(&self, ty: &Type, test: impl Fn(&Row) -> bool) -> Option<&'static Row> {
        let is_usable = |row: &&Row| {
            let may_round = row.is('=') || !self.context.is_exact;
            row.gives(ty) && test(row) && may_round && self.has_operands(row)
        };
        self.random.any(self.operations.iter().copied().filter(is_usable))
    }

    /// Whether the program has the floats that an operation takes.
    pub fn has_operands(&self, row: &Row) -> bool {
        let needs = [("$h", Scalar::F16), ("$f", Scalar::F32), ("$F", Scalar::F32)];
        needs.iter().all(|(hole, scalar)| self.has_scalar(*scalar) || !row.template.contains(hole))
    }

    /// A variable or a part of one, or else something built from those.
    fn leaf(&mut self, ty: &Type) -> String {
        let needs_input = self.context.is_exact && ty.has_floats();
        let goal = |part: &Type| match (part, ty) {
            (Type::Vector(own, 2..), Type::Vector(wanted, 2..)) => own == wanted,
            _ => part == ty,
        };
        let is_usable = |own: &Variable| {
            own.kind != Kind::Constant
                && (own.kind == Kind::Input || !needs_input)
                && own.ty.holds(&goal)
        };
        match (self.variable(is_usable), ty) {
            (Some(variable), _) => {
                let (text, found) = self.part((variable.text, variable.ty), &goal, Usage::Read);
                match (&found, ty) {
                    (&Type::Vector(_, from @ 2..), &Type::Vector(_, to))
                        if from != to || self.random.chance(20) =>
                    {
                        let letters = self.random.word("xyzw xyzw rgba").as_bytes();
                        let chosen = (0..to).map(|_| char::from(letters[self.random.below(from)]));
                        format!("{text}.{}", chosen.collect::<String>())
                    }
                    _ => text,
                }
            }
            (None, Type::Vector(Scalar::Bool, 1)) => {
                format!("(({} & {}u) != 0u)", self.leaf(&U32), self.random.word("1 2 4"))
            }
            (None, Type::Vector(Scalar::I32, 1)) => format!("i32({})", self.leaf(&U32)),
            (None, Type::Vector(_, 1)) => format!("{ty}({} & 7u)", self.leaf(&U32)),
            (None, _) => self.run_time_construct(ty, 0),
        }
    }

    /// A constructor with an argument for each part.
    pub fn construct(
        &mut self,
        ty: &Type,
        mut part: impl FnMut(&mut Self, &Type) -> String,
    ) -> String {
        let parts: Vec<_> = ty.parts().iter().map(|own| part(self, own)).collect();
        let is_inferred = matches!(ty, Type::Array(..)) && self.random.chance(40);
        let name = if is_inferred { "array".to_owned() } else { self.type_name(ty) };
        format!("{name}({})", parts.join(", "))
    }

    fn run_time_construct(&mut self, ty: &Type, depth: usize) -> String {
        let count = ty.parts().len();
        if count == 0 {
            return self.leaf(ty);
        }
        let (running, mut index) = (self.random.below(count), 0);
        self.construct(ty, |this, part| {
            index += 1;
            if index == running + 1 {
                this.expression(part, depth)
            } else if this.random.chance(60) {
                this.expression(part, 0)
            } else {
                this.constant(part, 0)
            }
        })
    }

    /// Indexes a value that is in no variable.
    fn element_of_temporary(&mut self, ty: &Type, depth: usize) -> String {
        let length = self.random.between(2, 3);
        let whole = match *ty {
            Type::Vector(scalar, 1) if self.random.chance(50) => Type::Vector(scalar, length),
            Type::Vector(scalar, rows @ 2..) if scalar.is_float() && self.random.chance(50) => {
                Type::Matrix(scalar, length, rows)
            }
            _ => Type::Array(ty.clone().into(), length),
        };
        let is_constant = self.random.chance(40);
        let text =
            if is_constant { self.constant(&whole, 0) } else { self.expression(&whole, depth) };
        format!("{text}[{}]", self.run_time_index(length))
    }

    /// Goes down into a value that holds a goal, until it meets one.
    pub fn part(&mut self, (text, ty): Typed, goal: Goal, usage: Usage) -> Typed {
        let leads_on = |part: &Type| match usage {
            Usage::Address => !matches!(ty, Type::Vector(..)) && part.holds_addressable(goal),
            Usage::Read | Usage::Write => part.holds(goal),
        };
        let parts = ty.parts();
        let onward = self.random.any((0..parts.len()).filter(|&index| leads_on(&parts[index])));
        let Some(index) = onward.filter(|_| !goal(&ty) || self.random.chance(55)) else {
            return (text, ty);
        };
        let pointer = text.strip_prefix("(*").and_then(|rest| rest.strip_suffix(')'));
        let base = pointer.filter(|_| self.sometimes(Feature::PointerSugar, 70)).unwrap_or(&text);
        let is_read_or_element = usage == Usage::Read || matches!(ty, Type::Array(..));
        let may_vary = is_read_or_element || self.has(Feature::DynamicComponentWrites);
        let step = match &ty {
            Type::Struct(declared) => format!(".{}", declared.members[index].0),
            Type::Array(_, 0) => format!("[{} % arrayLength(&{text})]", self.index_source(&U32)),
            _ if may_vary && self.sometimes(Feature::DynamicIndices, 45) => {
                format!("[{}]", self.run_time_index(parts.len()))
            }
            Type::Vector(..) if self.random.chance(80) => format!(".{}", &"xyzw"[index..=index]),
            _ => format!("[{index}{}]", self.random.pick(&["", "", "u", "i"])),
        };
        self.part((format!("{base}{step}"), parts[index].clone()), goal, usage)
    }

    fn index_source(&mut self, ty: &Type) -> String {
        if self.context.is_index {
            return format!("{ty}({})", self.body.anchor);
        }
        let depth = usize::from(self.random.chance(30));
        self.within(Context { is_index: true, ..self.context }, |this| this.expression(ty, depth))
    }

    fn run_time_index(&mut self, length: usize) -> String {
        if self.sometimes(Feature::Signed, 20) {
            format!("clamp({}, 0, {})", self.index_source(&I32), length - 1)
        } else {
            format!("{} % {length}u", self.index_source(&U32))
        }
    }
}

/// An expression without the brackets that are around all of it.
pub fn bare(text: &str) -> &str {
    let mut open = 0;
    let first_closed = text.bytes().position(|byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        open == 0
    });
    let is_bracketed = text.starts_with('(') && first_closed == Some(text.len() - 1);
    if is_bracketed { &text[1..text.len() - 1] } else { text }
}

//! Literals and const-expressions, none of which may make a compiler refuse the program.

use crate::features::Feature;
use crate::generator::{Context, Generator, Kind};
use crate::tables::Row;
use crate::templates::Time;
use crate::types::{Scalar, Type};

/// Floats whose sums and products are exact, and far from overflow even as `f16`.
const FLOATS: &str = "0.0 0.25 0.5 1.0 1.5 2.0 2.5 3.0 -0.5 -1.0 -1.75 -2.5 .75 125e-3";
const ABSTRACT_INTEGERS: [i64; 12] =
    [0, 1, 2, 3, 7, 31, -1, -5, 0x7fff_ffff, 0xffff_ffff, 1 << 40, i64::MAX];

/// An operation on abstract integers, with its value unless WGSL refuses it.
type AbstractOperation = (&'static str, fn(i64, i64) -> Option<i64>);

const ABSTRACT_OPERATIONS: &[AbstractOperation] = &[
    ("(A + B)", i64::checked_add),
    ("(A - B)", i64::checked_sub),
    ("(A * B)", i64::checked_mul),
    ("(A / B)", i64::checked_div),
    ("(A % B)", i64::checked_rem),
    ("(A & B)", |a, b| Some(a & b)),
    ("(A | B)", |a, b| Some(a | b)),
    ("(A ^ ~B)", |a, b| Some(a ^ !b)),
    ("(A << B)", |a, b| (0..63).contains(&b).then(|| a.checked_mul(1 << b))?),
    ("(A >> B)", |a, b| (0..63).contains(&b).then(|| a >> b)),
    ("min(A, B)", |a, b| Some(a.min(b))),
    ("max(A, B)", |a, b| Some(a.max(b))),
    ("(abs(A) * sign(B))", |a, b| a.checked_abs()?.checked_mul(b.signum())),
    ("select(A, B, (A < B))", |a, b| Some(a.max(b))),
    ("clamp(A, -9, max(B, 0))", |a, b| Some(a.clamp(-9, b.max(0)))),
    ("dot(vec2(A, 1), vec2(2, B))", |a, b| a.checked_mul(2)?.checked_add(b)),
    ("vec2(A, B).y", |_, b| Some(b)),
];
const ABSTRACT_ELEMENT: AbstractOperation = ("array(A, B)[1]", |_, b| Some(b));

impl Generator<'_> {
    /// A constant to use beside run-time values.
    pub fn constant_operand(&mut self, ty: &Type) -> String {
        let depth = if self.sometimes(Feature::Constants, 50) { self.random.below(3) } else { 0 };
        self.constant(ty, depth)
    }

    /// A const-expression of a concrete type.
    pub fn constant(&mut self, ty: &Type, depth: usize) -> String {
        // Another operation on an extreme value could overflow.
        if depth > 0
            && let Some(row) = self.operation(ty, |row| !row.is('x') && self.can_fold(row, ty))
        {
            return self.constant_operation(row, ty, depth - 1);
        }
        if self.random.chance(50)
            && let Some(named) = self.variable(|own| own.kind == Kind::Constant && own.ty == *ty)
        {
            return named.text;
        }
        match ty {
            _ if self.random.chance(6) => format!("{}()", self.type_name(ty)),
            Type::Array(..) | Type::Struct(_) => {
                self.construct(ty, |this, part| this.constant(part, 0))
            }
            Type::Vector(scalar, _)
                if *scalar != Scalar::Bool && self.sometimes(Feature::Abstract, 20) =>
            {
                format!("{ty}({})", self.abstract_constant(ty))
            }
            _ => self.literal_from(ty, self.literals(ty), false),
        }
    }

    /// Whether an operation may be used here with only constants for operands.
    pub fn can_fold(&self, row: &Row, ty: &Type) -> bool {
        // naga leaves what it cannot fold for run time, but refuses it in a declaration.
        let must_fold = self.context.is_declaration && !self.has(Feature::Unfolded);
        let is_barred = row.is('r') || row.is('k') && must_fold;
        !is_barred && (ty.scalar() != Some(Scalar::F16) || row.is('='))
    }

    /// An operation on constants.
    pub fn constant_operation(&mut self, row: &Row, ty: &Type, depth: usize) -> String {
        // Nested products would overflow an `f16`, or a matrix.
        let is_fragile = ty.scalar() == Some(Scalar::F16) || matches!(ty, Type::Matrix(..));
        let depth = if is_fragile { 0 } else { depth };
        let may_abstract = !row.is('n') && (!row.is('k') || self.has(Feature::Unfolded));
        let is_abstract = ty.has_floats() && may_abstract && self.sometimes(Feature::Abstract, 30);
        let time = if is_abstract { Time::Abstract } else { Time::Constant };
        let mut text = self.fill(row.template, ty, time, !row.is('n'), depth);
        if is_abstract {
            text = format!("{ty}({text})");
        }
        // The reference sees only the folded value, so the last bits, in which two compilers may
        // rightly differ, are rounded away.
        if row.is('~') { format!("(round({text} * 61) / 64)") } else { text }
    }

    fn literals(&self, ty: &Type) -> &'static str {
        match (ty.scalar(), self.sometimes(Feature::Extremes, 50)) {
            (Some(Scalar::Bool), _) => "true false",
            (Some(Scalar::I32), false) => "0 1 2 3 5 12 -1 -2 -9 100",
            (Some(Scalar::I32), true) => "2147483647 -2147483647 -2147483648 0x40000000 -65536 -1",
            (Some(Scalar::U32), false) => "0 1 2 3 5 8 13 31 100 0xff",
            (Some(Scalar::U32), true) => "0xffffffff 0x80000000 2147483647 0xffffff 65536 16777217",
            _ => FLOATS,
        }
    }

    /// A scalar, vector or matrix whose components are among some words.
    pub fn literal_from(&mut self, ty: &Type, words: &str, is_abstract: bool) -> String {
        let is_splat = matches!(ty, Type::Vector(..)) && self.random.chance(35);
        let (name, count) = match *ty {
            Type::Vector(scalar, 1) => {
                return match self.random.word(words) {
                    word if is_abstract || scalar == Scalar::Bool => word.to_owned(),
                    // The minus is an operator, and the digits alone do not fit.
                    "-2147483648" => "i32(-2147483648)".to_owned(),
                    word => format!("{word}{}", scalar.letter()),
                };
            }
            Type::Vector(_, width) => (format!("vec{width}"), if is_splat { 1 } else { width }),
            Type::Matrix(_, columns, rows) => (format!("mat{columns}x{rows}"), columns * rows),
            Type::Array(..) | Type::Struct(_) => return format!("{ty}()"),
        };
        let name = if is_abstract { name } else { self.type_name(ty) };
        let components: Vec<_> = (0..count).map(|_| self.random.word(words)).collect();
        format!("{name}({})", components.join(", "))
    }

    /// An abstract value that fits a type.
    pub fn abstract_constant(&mut self, ty: &Type) -> String {
        let range = match ty {
            Type::Vector(Scalar::I32, 1) => i64::from(i32::MIN)..=i64::from(i32::MAX),
            Type::Vector(Scalar::U32, 1) => 0..=i64::from(u32::MAX),
            Type::Array(..) | Type::Struct(_) => return self.constant(ty, 0),
            _ => return self.literal_from(ty, self.literals(ty), true),
        };
        let (text, value) = self.abstract_integer(self.random.below(3));
        if range.contains(&value) { text } else { format!("({text} & 0x7fffffff)") }
    }

    /// An expression of abstract integers, with its value.
    pub fn abstract_integer(&self, depth: usize) -> (String, i64) {
        if depth == 0 {
            let value = self.random.pick(&ABSTRACT_INTEGERS);
            return (value.to_string(), value);
        }
        let ((left, a), (right, b)) = (self.abstract_integer(depth - 1), self.abstract_integer(0));
        let (template, evaluate) = match self.sometimes(Feature::AbstractElements, 20) {
            true => ABSTRACT_ELEMENT,
            false => self.random.pick(ABSTRACT_OPERATIONS),
        };
        match evaluate(a, b) {
            // The least value has no literal to compare it with.
            Some(value) if value != i64::MIN => {
                (template.replace('A', &left).replace('B', &right), value)
            }
            _ => (left, a),
        }
    }

    /// A const-expression for a declaration, which a compiler has to evaluate.
    pub fn initializer(&mut self, ty: &Type, depth: usize) -> String {
        let context = Context { is_declaration: true, ..self.context };
        self.within(context, |this| this.constant(ty, depth))
    }

    /// Declares a `const`, and gives the declaration.
    pub fn constant_declaration(&mut self, name: &str) -> String {
        let ty = self.any_type();
        let declaration = if self.sometimes(Feature::Abstract, 40) {
            format!("const {name}: {} = {};", self.type_name(&ty), self.abstract_constant(&ty))
        } else {
            // A float stays a literal, so that products of named constants cannot overflow.
            format!(
                "const {name} = {};",
                self.initializer(&ty, if ty.has_floats() { 0 } else { 2 })
            )
        };
        self.declare(name, &ty, Kind::Constant);
        declaration
    }
}

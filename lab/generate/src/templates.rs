//! Fills the holes in a template.
//!
//! `$` starts an operand and `#` the name of a type. A scalar follows, and then a width, or the
//! columns and rows of a matrix:
//!
//! | Scalar | | Size | |
//! |---|---|---|---|
//! | `b` `i` `u` `f` `h` | That type | `1` to `4` | That size |
//! | `T` | The result's | `N`, `C` | The result's width or rows, and its columns |
//! | `S`, `I`, `F` | Any number, integer or float | `V` | Any size from 2 to 4 |
//!
//! `#xN` is a swizzle of that width, and `#X1` the end of a texel format's name. After an operand,
//! `:r` keeps it from being a constant, and any other letter names a [`Domain`].

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::features::Feature;
use crate::generator::{Context, Generator};
use crate::types::{Scalar, Type};

#[expect(clippy::unwrap_used, reason = "the pattern is fixed, and every test uses it")]
static HOLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("([$#])([a-zA-Z])([1-4NCV]+)(?::([a-qs-z]))?(:r)?").unwrap());

/// The values that an operand must stay within.
struct Domain {
    letter: char,
    /// The scalar types that this row is for.
    scalars: &'static str,
    /// Brings the run-time value `@` into the domain.
    guard: &'static str,
    /// Constants in the domain.
    literals: &'static str,
}

const fn domain(key: (char, &'static str), guard: &'static str, literals: &'static str) -> Domain {
    Domain { letter: key.0, scalars: key.1, guard, literals }
}

/// The domains whose guards WGSL does not need, but some back ends do.
const OPTIONAL_GUARDS: &str = "dsc";

const DOMAINS: &[Domain] = &[
    // Divisors, shift counts, offsets of bit fields, exponents, and little numbers.
    domain(('d', "u"), "(@ | #TN(1))", "1 2 3 7 16 255 65537 2147483648 4294967295"),
    domain(('d', "i"), "((@ & #TN(12)) - 6)", "1 2 3 -2 -7 16 65537 2147483647"),
    domain(('s', "u"), "(@ & #TN(31))", "0 1 2 5 8 16 24 31"),
    domain(('o', "u"), "(@ % 40)", "0 1 3 8 15 16"),
    domain(('e', "i"), "((@ & #TN(7)) - 3)", "-3 -1 0 1 4"),
    domain(('l', "iu"), "(@ & #TN(63))", "0 1 2 3 5 63"),
    // Low and high bounds. As floats they are negative and positive.
    domain(('n', "iu"), "(@ & #TN(7))", "0 1 7"),
    domain(('p', "iu"), "((@ & #TN(255)) + 7)", "7 100 2147483647"),
    domain(('n', "fh"), "min(@, #TN(-0.25))", "-0.25 -1.0 -2.5"),
    domain(('p', "fh"), "max(@, #TN(0.25))", "0.25 0.5 1.0 2.0 3.5"),
    // Greater than 1, not zero, within the unit, moderate, convertible, and inside a texel.
    domain(('g', "fh"), "max(@, #TN(1.25))", "1.25 2.0 3.5"),
    domain(('z', "fh"), "max(abs(@), #TN(0.125))", "-3.0 -0.75 0.5 1.0 2.5"),
    domain(('u', "fh"), "clamp(@, #TN(-0.875), #TN(0.875))", "-0.75 -0.25 0.0 0.125 0.5"),
    domain(('m', "fh"), "clamp(@, #TN(-3), #TN(3))", "-2.5 -1.0 0.0 0.5 1.0 2.0 3.0"),
    domain(('c', "fh"), "clamp(@, #TN(0), #TN(999))", "0.0 0.75 1.5 2.5 100.0"),
    domain(('t', "f"), "(#TN(@ & #uN(15)) * 0.0625 + 0.02)", "0.02 0.3 0.58 0.9"),
    // Extremes.
    domain(('x', "f"), "@", "0x1p-126 -0x1p127 1e38 1e-30 16777215.0 2147483648.0 -3e9 8388607.5"),
    domain(('x', "h"), "@", "65504.0 -65504.0 6.103515625e-5 2047.0 1023.5"),
];

/// When the operands of a template are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Time {
    /// At least one is known only at run time.
    Run,
    /// Any may be a constant, since the template itself has a run-time part.
    Either,
    /// All are constants.
    Constant,
    /// All are constants, and the floats among them are abstract.
    Abstract,
}

/// What the letters stand for in one use of a template.
struct Letters {
    scalars: [(char, Scalar); 4],
    sizes: [(char, usize); 3],
}

impl Letters {
    fn type_of(&self, hole: &Captures) -> Type {
        let fixed = Scalar::ALL.map(|scalar| (scalar.letter(), scalar));
        let mut scalars = self.scalars.iter().chain(&fixed);
        let named = scalars.find(|(letter, _)| hole[2].starts_with(*letter));
        let scalar = named.unwrap_or(&self.scalars[0]).1;
        let size = |symbol: char| match self.sizes.iter().find(|(own, _)| *own == symbol) {
            Some((_, size)) => *size,
            None => symbol as usize - '0' as usize,
        };
        match hole[3].chars().map(size).collect::<Vec<_>>()[..] {
            [columns, rows] => Type::Matrix(scalar, columns, rows),
            ref sizes => Type::Vector(scalar, sizes[0]),
        }
    }
}

impl Generator<'_> {
    fn letters(&self, result: &Type) -> Letters {
        let (columns, rows) = match *result {
            Type::Matrix(_, columns, rows) => (columns, rows),
            _ => (1, result.components()),
        };
        let one_of = |letters: &str, fallback| {
            let listed = Scalar::ALL.into_iter().filter(|own| letters.contains(own.letter()));
            self.random.any(listed.filter(|own| self.has_scalar(*own))).unwrap_or(fallback)
        };
        let scalars = [
            ('T', result.scalar().unwrap_or(Scalar::U32)),
            ('S', one_of("iufh", Scalar::U32)),
            ('I', one_of("iu", Scalar::U32)),
            ('F', one_of("fh", Scalar::F32)),
        ];
        Letters { scalars, sizes: [('N', rows), ('C', columns), ('V', self.random.between(2, 4))] }
    }

    /// Fills a template whose result has a type. `may_abstract` allows one abstract operand.
    pub fn fill(
        &mut self,
        template: &str,
        result: &Type,
        time: Time,
        may_abstract: bool,
        depth: usize,
    ) -> String {
        let letters = self.letters(result);
        let holes: Vec<_> = HOLE.captures_iter(template).collect();
        let operands = || (0..holes.len()).filter(|&index| &holes[index][1] == "$");
        let marked = operands().find(|&index| holes[index].get(5).is_some());
        let running = marked.or(self.random.any(operands())).filter(|_| time == Time::Run);
        // An abstract operand takes its type from a concrete one, so it needs one beside it.
        let is_paired = |&index: &usize| {
            let is_twin = |other: usize| other != index && holes[other][2] == holes[index][2];
            may_abstract && operands().any(is_twin)
        };
        let loose = self.random.any(operands().filter(is_paired));
        // No rounding may reach an integer or a boolean, since a branch may depend on it.
        let needs_exact = !result.has_floats() && !self.has(Feature::RoundedBranches);
        let context = Context { is_exact: self.context.is_exact || needs_exact, ..self.context };

        let mut index = 0;
        let filled = HOLE.replace_all(template, |hole: &Captures| {
            let (ty, place) = (letters.type_of(hole), Some(index));
            index += 1;
            match (&hole[1], &hole[2]) {
                ("#", "x") => return "wzyx"[4 - ty.components()..].to_owned(),
                ("#", "X") => return texel_encoding(&ty).to_owned(),
                ("#", _) => return ty.to_string(),
                _ => {}
            }
            let is_constant = match time {
                Time::Run | Time::Either => place != running && self.random.chance(30),
                Time::Constant | Time::Abstract => true,
            };
            let is_abstract = time == Time::Abstract && ty.has_floats()
                || time != Time::Abstract
                    && place == loose
                    && self.sometimes(Feature::Abstract, 70);
            let domain = hole.get(4).and_then(|letter| find_domain(letter.as_str(), &ty));
            self.within(context, |this| match domain {
                Some(domain) if is_constant => this.literal_from(&ty, domain.literals, is_abstract),
                Some(domain) => this.guarded(&ty, domain, depth),
                None if is_constant && is_abstract => this.abstract_constant(&ty),
                None if is_constant && matches!(time, Time::Run | Time::Either) => {
                    this.constant_operand(&ty)
                }
                None if is_constant => this.constant(&ty, depth),
                None => this.expression(&ty, depth),
            })
        });
        filled.into_owned()
    }

    /// A run-time value in a domain.
    fn guarded(&mut self, ty: &Type, domain: &Domain, depth: usize) -> String {
        let is_texel = domain.letter == 't';
        let source = if is_texel { Type::Vector(Scalar::U32, ty.components()) } else { ty.clone() };
        let value = self.expression(&source, depth);
        if self.has(Feature::Unguarded) && OPTIONAL_GUARDS.contains(domain.letter) {
            return value;
        }
        self.fill(domain.guard, ty, Time::Either, false, 0).replace('@', &value)
    }
}

fn find_domain(letter: &str, ty: &Type) -> Option<&'static Domain> {
    let scalar = ty.scalar()?.letter();
    DOMAINS.iter().find(|own| letter.starts_with(own.letter) && own.scalars.contains(scalar))
}

fn texel_encoding(ty: &Type) -> &'static str {
    match ty.scalar() {
        Some(Scalar::I32) => "sint",
        Some(Scalar::U32) => "uint",
        _ => "float",
    }
}

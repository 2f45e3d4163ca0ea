//! The words of one line of LLVM's assembly language, and its types and literals.

use fp64_lab_fxc::spirv::Type;

/// What is left of a line.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a>(&'a str);

/// One of LLVM's types.
pub(crate) enum Shape {
    Scalar(Type),
    Array(u32, Box<Shape>),
    /// A pointer, a struct or `void`. What such a value holds is known from where it was made.
    Other,
}

impl Shape {
    /// The type and the number of its scalars, unless it is neither a scalar nor an array.
    pub fn flattened(&self) -> Option<(Type, u32)> {
        match self {
            Self::Scalar(ty) => Some((*ty, 1)),
            Self::Array(length, element) => {
                let (ty, count) = element.flattened()?;
                Some((ty, count.checked_mul(*length)?))
            }
            Self::Other => None,
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    /// A name with its sigil and quotes, a number or a mark. A comment ends the line.
    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start();
        let first = text.chars().next().filter(|&first| first != ';')?;
        let sigil = usize::from("%@!".contains(first));
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || "._-+$".contains(c);
        let length = match text[sigil..].strip_prefix('"') {
            Some(quoted) => quoted.find('"')? + 2,
            None => text[sigil..].find(|c| !is_in_word(c)).unwrap_or(text.len() - sigil),
        };
        let (token, rest) = text.split_at((sigil + length).max(first.len_utf8()));
        self.0 = rest;
        Some(token)
    }
}

impl<'a> Tokens<'a> {
    pub fn new(line: &'a str) -> Self {
        Self(line)
    }

    pub fn peek(mut self) -> Option<&'a str> {
        self.next()
    }

    /// Passes `token` if it is next, and says whether it was.
    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == Some(token) && self.next().is_some()
    }

    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    /// Passes any of `words`, which change nothing that is run.
    pub fn ignore(&mut self, words: &[&str]) {
        while words.iter().any(|word| self.eat(word)) {}
    }

    /// The comment at the end of the line.
    pub fn comment(mut self) -> Option<&'a str> {
        self.by_ref().for_each(drop);
        Some(self.0.trim_start().strip_prefix(';')?.trim())
    }

    pub fn shape(&mut self) -> Option<Shape> {
        let mut shape = match self.next()? {
            "[" => {
                let length = self.next()?.parse().ok()?;
                self.expect("x")?;
                let element = self.shape()?;
                self.expect("]")?;
                Shape::Array(length, Box::new(element))
            }
            "{" => self.find(|&token| token == "}").map(|_| Shape::Other)?,
            name if name == "void" || name.starts_with('%') => Shape::Other,
            name => Shape::Scalar(scalar_type(name)?),
        };
        if self.eat("addrspace") {
            self.find(|&token| token == ")")?;
        }
        while self.eat("*") {
            shape = Shape::Other;
        }
        Some(shape)
    }

    pub fn scalar_type(&mut self) -> Option<Type> {
        let Shape::Scalar(ty) = self.shape()? else { return None };
        Some(ty)
    }
}

/// A type by its name in LLVM, or by the last part of a `dx.op` function's name.
pub(crate) fn scalar_type(name: &str) -> Option<Type> {
    Some(match name {
        "i1" => Type::Bool,
        "i16" => Type::Short,
        // DXIL allows `i8` only for the constant arguments of its functions.
        "i8" | "i32" => Type::Word,
        "i64" => Type::Long,
        "half" | "f16" => Type::Half,
        "float" | "f32" => Type::Float,
        "double" | "f64" => Type::Double,
        _ => return None,
    })
}

/// The bits of a literal.
pub(crate) fn literal(token: &str, ty: Type) -> Option<u64> {
    let hexadecimal = |prefix| u64::from_str_radix(token.strip_prefix(prefix)?, 16).ok();
    let double = || hexadecimal("0x").or_else(|| Some(token.parse::<f64>().ok()?.to_bits()));
    match ty {
        Type::Bool => token.parse::<bool>().ok().map(u64::from),
        Type::Short | Type::Word | Type::Long => Some(token.parse::<i64>().ok()? as u64),
        Type::Half => hexadecimal("0xH"),
        Type::Float => double().map(single),
        Type::Double => double(),
    }
}

/// LLVM prints a single as the double of the same value. A cast could lose a NaN's payload.
fn single(double: u64) -> u64 {
    let number = f64::from_bits(double);
    if number.is_nan() {
        return (double >> 63 << 31) | 0x7f80_0000 | ((double >> 29) & 0x7f_ffff);
    }
    (number as f32).to_bits().into()
}

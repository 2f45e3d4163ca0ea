//! Reads the statements of a listing.

use super::declaration::Declaration;

/// One line of a listing.
pub(super) enum Statement<'a> {
    Declaration(Declaration<'a>),
    Instruction(Instruction<'a>),
}

pub(super) struct Instruction<'a> {
    pub name: &'a str,
    /// Clamps the result to between 0 and 1.
    pub saturate: bool,
    /// The texels to add to a texture's address on each axis, if there are any.
    pub offset: Vec<u32>,
    pub operands: Vec<Operand<'a>>,
}

/// As in `-|x0[r1.x + 2].yyzw|`.
pub(super) struct Operand<'a> {
    pub place: Place<'a>,
    /// A source's swizzle, or a destination's mask, with 0 for `x`.
    pub components: Vec<usize>,
    pub negate: bool,
    pub absolute: bool,
}

pub(super) enum Place<'a> {
    /// A destination that keeps nothing.
    Null,
    Literal(Vec<u32>),
    /// A register or a resource, with the last of its indices.
    Named(&'a str, Option<Index<'a>>),
}

/// A constant, to which one component of a temporary may be added.
pub(super) struct Index<'a> {
    pub register: Option<(&'a str, usize)>,
    pub constant: u32,
}

/// The statements without comments or indentation. Only the table of constants spans lines.
pub(super) fn statements(listing: &str) -> Vec<String> {
    let mut statements: Vec<String> = Vec::new();
    for line in listing.lines().map(str::trim) {
        match statements.last_mut() {
            _ if line.is_empty() || line.starts_with("//") => {}
            Some(table) if line.starts_with('{') => table.push_str(line),
            _ => {
                let line = without_precise(line).unwrap_or_else(|| line.to_owned());
                statements.push(without_resource_type(&line).unwrap_or(line));
            }
        }
    }
    statements
}

/// `[precise]` binds the driver, and nothing here rewrites arithmetic. It may split a name, as in
/// `resinfo [precise(xy)]_uint`.
fn without_precise(line: &str) -> Option<String> {
    let (name, rest) = line.split_once(" [precise")?;
    Some([name, rest.split_once(']')?.1].concat())
}

/// Shader model 5.0 repeats a texture's type: `ld_indexable(texture2d)(uint,uint,uint,uint)`.
fn without_resource_type(line: &str) -> Option<String> {
    let (name, rest) = line.split_once("_indexable")?;
    let (_, rest) = rest.split_once("(texture2d)(")?.1.split_once(')')?;
    Some([name, rest].concat())
}

impl<'a> Statement<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
        if ["dcl_", "cs_", "ps_", "vs_"].iter().any(|prefix| name.starts_with(prefix)) {
            return Declaration::parse(name, rest).map(Self::Declaration);
        }
        // As in `sample_aoffimmi(1,-2,0)`.
        let (name, offset) = match name.split_once("_aoffimmi(") {
            Some((name, steps)) => (name, numbers(steps.strip_suffix(')')?)?),
            None => (name, Vec::new()),
        };
        let unsaturated = name.strip_suffix("_sat");
        Some(Self::Instruction(Instruction {
            name: unsaturated.unwrap_or(name),
            saturate: unsaturated.is_some(),
            offset,
            operands: operands(rest).map(Operand::parse).collect::<Option<_>>()?,
        }))
    }
}

impl<'a> Operand<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (negate, text) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let (absolute, text) = (text.starts_with('|'), text.trim_matches('|'));
        let literal = text.strip_prefix("l(").or_else(|| text.strip_prefix("d("));
        let (place, components) = match literal {
            Some(words) => {
                let words = numbers(words.strip_suffix(')')?)?;
                let components = (0..words.len()).collect();
                (Place::Literal(words), components)
            }
            None if text == "null" => (Place::Null, Vec::new()),
            // A resource may have no swizzle, and a register of one word has none.
            None if text.ends_with(']') || !text.contains('.') => (Place::parse(text)?, vec![0]),
            None => {
                let (place, swizzle) = text.rsplit_once('.')?;
                (Place::parse(place)?, swizzle.chars().map(component).collect::<Option<_>>()?)
            }
        };
        Some(Self { place, components, negate, absolute })
    }
}

impl<'a> Place<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let Some((name, indices)) = text.split_once('[') else {
            return Some(Self::Named(text, None));
        };
        let last = indices.strip_suffix(']')?.rsplit("][").next()?;
        let index = match last.split_once(" + ") {
            Some((register, constant)) => {
                let (register, letter) = register.split_once('.')?;
                let register = Some((register, component(letter.parse().ok()?)?));
                Index { register, constant: number(constant)? }
            }
            None => Index { register: None, constant: number(last)? },
        };
        Some(Self::Named(name, Some(index)))
    }
}

/// Splits at the commas that are outside brackets.
fn operands(text: &str) -> impl Iterator<Item = &str> {
    let mut in_literal = false;
    let ends_operand = move |character| {
        in_literal = character == '(' || (in_literal && character != ')');
        character == ',' && !in_literal
    };
    text.split(ends_operand).map(str::trim).filter(|operand| !operand.is_empty())
}

pub(super) fn component(letter: char) -> Option<usize> {
    "xyzw".find(letter)
}

/// A float in decimal has lost bits, so it is not a number here.
pub(super) fn number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok().or_else(|| text.parse().ok().map(i32::cast_unsigned)),
    }
}

pub(super) fn numbers(text: &str) -> Option<Vec<u32>> {
    text.split([',', ' ', '{', '}']).filter(|word| !word.is_empty()).map(number).collect()
}

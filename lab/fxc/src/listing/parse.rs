//! Reads the statements of a listing.

/// One line of a listing.
pub(super) enum Statement<'a> {
    Declaration(Declaration<'a>),
    Instruction(Instruction<'a>),
}

pub(super) enum Declaration<'a> {
    /// Says nothing that the instructions do not.
    Redundant,
    WorkgroupSize([u32; 3]),
    /// An array of registers, with its length.
    Array(&'a str, u32),
    /// The array `icb`, with four words for each element.
    Constants(Vec<u32>),
    Resource {
        name: &'a str,
        class: Class,
        register: u32,
        space: u32,
    },
    /// A resource of shader model 5.0, which is named after its register. A buffer has its rows.
    Register(String, Class, u32),
    /// The input that holds the pixel's position.
    Position(&'a str),
    /// The output for the first render target.
    Target,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    ConstantBuffer,
    RawBuffer,
    Texture,
}

pub(super) struct Instruction<'a> {
    pub name: &'a str,
    /// Clamps the result to between 0 and 1.
    pub saturate: bool,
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
            _ => statements.push(without_resource_type(line).unwrap_or_else(|| line.to_owned())),
        }
    }
    statements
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
        if ["dcl_", "cs_", "ps_"].iter().any(|prefix| name.starts_with(prefix)) {
            return Declaration::parse(name, rest).map(Self::Declaration);
        }
        // `[precise]` binds the driver, and nothing here rewrites arithmetic.
        let rest = if rest.starts_with("[precise") { rest.split_once(']')?.1 } else { rest };
        let unsaturated = name.strip_suffix("_sat");
        Some(Self::Instruction(Instruction {
            name: unsaturated.unwrap_or(name),
            saturate: unsaturated.is_some(),
            operands: operands(rest).map(Operand::parse).collect::<Option<_>>()?,
        }))
    }
}

impl<'a> Declaration<'a> {
    fn parse(name: &str, rest: &'a str) -> Option<Self> {
        // As in `T1[6:6], space=0`. A range of several registers is an array of resources.
        let resource = |class, text: &'a str| {
            let (name, range) = text.split_once('[')?;
            let (first, last) = range.split_once(']')?.0.split_once(':')?;
            let space = number(text.split_once("space=")?.1)?;
            (first == last).then_some(Self::Resource {
                name,
                class,
                register: number(first)?,
                space,
            })
        };
        match name {
            "cs_5_1" | "ps_5_0" | "dcl_globalFlags" | "dcl_input" | "dcl_temps" => {
                Some(Self::Redundant)
            }
            "dcl_input_ps_siv" => {
                let register = rest.strip_suffix(", position")?.rsplit(' ').next()?;
                Some(Self::Position(register.split_once('.')?.0))
            }
            "dcl_output" => rest.starts_with("o0.").then_some(Self::Target),
            "dcl_constantbuffer" if !rest.contains("space=") => {
                let (name, rows) = rest.split_once(']')?.0.split_once('[')?;
                Some(Self::Register(name.to_lowercase(), Class::ConstantBuffer, number(rows)?))
            }
            "dcl_resource_texture2d" if !rest.contains("space=") => {
                Some(Self::Register(rest.split_once(") ")?.1.to_owned(), Class::Texture, 0))
            }
            "dcl_thread_group" => Some(Self::WorkgroupSize(numbers(rest)?.try_into().ok()?)),
            "dcl_indexableTemp" => {
                let (name, length) = rest.split_once(']')?.0.split_once('[')?;
                Some(Self::Array(name, number(length)?))
            }
            "dcl_immediateConstantBuffer" => numbers(rest).map(Self::Constants),
            "dcl_constantbuffer" => resource(Class::ConstantBuffer, rest),
            "dcl_resource_raw" | "dcl_uav_raw" => resource(Class::RawBuffer, rest),
            "dcl_resource_texture2d" => resource(Class::Texture, rest.split_once(") ")?.1),
            _ => None,
        }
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

fn component(letter: char) -> Option<usize> {
    "xyzw".find(letter)
}

/// A float in decimal has lost bits, so it is not a number here.
fn number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok().or_else(|| text.parse().ok().map(i32::cast_unsigned)),
    }
}

fn numbers(text: &str) -> Option<Vec<u32>> {
    text.split([',', ' ', '{', '}']).filter(|word| !word.is_empty()).map(number).collect()
}

//! Values with exact bits, and their text.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The type of a value's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is GLSL's type of that name")]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
}

/// Each scalar with its name in GLSL, and the start of its vectors' names.
const SPELLINGS: [(Scalar, &str, &str); 4] = [
    (Scalar::Float, "float", "vec"),
    (Scalar::Int, "int", "ivec"),
    (Scalar::Uint, "uint", "uvec"),
    (Scalar::Bool, "bool", "bvec"),
];

impl Scalar {
    /// The number that some bits stand for.
    pub fn number(self, bits: u32) -> f64 {
        match self {
            Self::Float => f32::from_bits(bits).into(),
            Self::Int => (bits as i32).into(),
            Self::Uint | Self::Bool => bits.into(),
        }
    }

    /// `0x` and eight digits stand for those bits, whatever the type.
    fn parse(self, text: &str) -> Option<u32> {
        match (self, text.strip_prefix("0x")) {
            (_, Some(digits)) => u32::from_str_radix(digits, 16).ok(),
            (Self::Float, _) => text.parse().ok().map(f32::to_bits),
            (Self::Int, _) => text.parse().ok().map(i32::cast_unsigned),
            (Self::Uint | Self::Bool, _) => text.parse().ok(),
        }
    }

    fn show(self, bits: u32) -> String {
        match (self, f32::from_bits(bits)) {
            (Self::Float, float) if float.is_nan() => format!("{bits:#010x}"),
            (Self::Float, float) => format!("{float:?}").trim_end_matches(".0").to_owned(),
            _ => self.number(bits).to_string(),
        }
    }
}

/// A scalar, vector or matrix. Its text is its GLSL type and its components: `vec2 0.5 -1`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Value {
    /// The type of its components.
    pub scalar: Scalar,
    /// Its columns, which are 1 unless it is a matrix.
    pub columns: usize,
    /// The bits of its components, column by column. A `bool` is 0 or 1.
    pub bits: Vec<u32>,
}

impl Value {
    fn rows(&self) -> usize {
        self.bits.len() / self.columns.max(1)
    }

    /// The bits of each component by its path under `name`, as in `center.x` or `view[3].w`.
    pub fn components<'v>(&'v self, name: &'v str) -> impl Iterator<Item = (String, u32)> + 'v {
        self.bits.iter().enumerate().map(move |(at, bits)| {
            let rows = self.rows().clamp(1, 4);
            let axis = ["x", "y", "z", "w"][at % rows];
            let path = match (self.columns, rows) {
                (1, 1) => name.to_owned(),
                (1, _) => format!("{name}.{axis}"),
                _ => format!("{name}[{}].{axis}", at / rows),
            };
            (path, *bits)
        })
    }
}

fn type_name(scalar: Scalar, columns: usize, rows: usize) -> String {
    let (_, single, vector) = SPELLINGS[scalar as usize];
    match (columns, rows) {
        (1, 1) => single.to_owned(),
        (1, _) => format!("{vector}{rows}"),
        _ if columns == rows => format!("mat{rows}"),
        _ => format!("mat{columns}x{rows}"),
    }
}

/// The scalar, columns and rows of a type.
fn type_named(name: &str) -> Option<(Scalar, usize, usize)> {
    let side = |digit: &str| digit.parse().ok().filter(|side| (2..=4).contains(side));
    if let Some(sides) = name.strip_prefix("mat") {
        let (columns, rows) = sides.split_once('x').unwrap_or((sides, sides));
        return Some((Scalar::Float, side(columns)?, side(rows)?));
    }
    SPELLINGS.into_iter().find_map(|(scalar, single, vector)| {
        Some((scalar, 1, if name == single { 1 } else { side(name.strip_prefix(vector)?)? }))
    })
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&type_name(self.scalar, self.columns, self.rows()))?;
        self.bits.iter().try_for_each(|bits| write!(out, " {}", self.scalar.show(*bits)))
    }
}

impl FromStr for Value {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let mut words = text.split_ascii_whitespace();
            let (scalar, columns, rows) = type_named(words.next()?)?;
            let bits: Vec<u32> = words.map(|word| scalar.parse(word)).collect::<Option<_>>()?;
            (bits.len() == columns * rows).then_some(Self { scalar, columns, bits })
        };
        parse().ok_or_else(|| format!("`{text:.60}` is not a value such as `vec2 0.5 -1`"))
    }
}

impl TryFrom<String> for Value {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Value> for String {
    fn from(value: Value) -> Self {
        value.to_string()
    }
}

/// Memory as little-endian words. Its text is each word in hexadecimal, with spaces between.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Words(pub Vec<u32>);

impl TryFrom<String> for Words {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let word = |digits| {
            u32::from_str_radix(digits, 16)
                .map_err(|_| format!("`{digits:.20}` is not a word in hexadecimal"))
        };
        text.split_ascii_whitespace().map(word).collect::<Result<_, _>>().map(Self)
    }
}

impl From<Words> for String {
    fn from(words: Words) -> Self {
        Vec::from_iter(words.0.iter().map(|word| format!("{word:x}"))).join(" ")
    }
}

//! What a shader declares at its top level. Every span is of the expanded text.

use std::fmt;
use std::ops::Range;

/// The type of a scalar, or of a vector's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// `float`.
    Float,
    /// `int`.
    Int,
    /// `uint`.
    Uint,
    /// `bool`.
    Bool,
}

/// A type. It displays as GLSL spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`.
    Void,
    /// One scalar.
    Scalar(Scalar),
    /// Two to four scalars.
    Vector(Scalar, usize),
    /// A matrix of floats.
    Matrix {
        /// The vectors in it.
        columns: usize,
        /// The floats in each.
        rows: usize,
    },
    /// A sampler, by the name of its type.
    Sampler(String),
    /// A structure, by name. The name is empty if it was given none.
    Struct(String),
    /// An array.
    Array(Box<Type>, Length),
}

/// The length of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Length {
    /// What is between the brackets.
    pub text: String,
    /// Its value, if it is integer arithmetic on literals and constants.
    pub value: Option<usize>,
}

/// A precision qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Precision {
    /// `lowp`.
    Low,
    /// `mediump`.
    Medium,
    /// `highp`.
    High,
}

/// A name with a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name, which a parameter may leave empty.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// The precision that is written on it.
    pub precision: Option<Precision>,
    /// Its name's bytes.
    pub span: Range<usize>,
}

/// The way in which an argument is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// To the function.
    In,
    /// Back from it.
    Out,
    /// Both.
    InOut,
}

/// A function's parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The way in which it is copied.
    pub direction: Direction,
    /// Its name and type.
    pub variable: Variable,
}

/// A function's definition. Each overload has its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// Its name's bytes.
    pub name_span: Range<usize>,
    /// What it returns.
    pub result: Type,
    /// The precision that is written on that.
    pub result_precision: Option<Precision>,
    /// What it takes.
    pub parameters: Vec<Parameter>,
    /// The whole definition.
    pub span: Range<usize>,
    /// Its body, with the braces.
    pub body: Range<usize>,
}

/// A structure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Struct {
    /// Its name.
    pub name: String,
    /// Its members.
    pub members: Vec<Variable>,
    /// From `struct` to the closing brace.
    pub span: Range<usize>,
}

/// Where a global variable gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// A uniform that is in no block.
    Uniform,
    /// An attribute, or a fragment shader's varying.
    Input,
    /// A vertex shader's varying, or a fragment shader's output.
    Output,
    /// A constant.
    Const,
    /// The shader's own variable.
    Private,
}

/// A global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// Where it gets its value.
    pub storage: Storage,
    /// Its name and type.
    pub variable: Variable,
    /// The declaration through its `;`, which may declare others too.
    pub declaration: Range<usize>,
}

/// A block of uniforms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The name that the host knows it by.
    pub name: String,
    /// The name that the code knows it by. Without one, its members are global names.
    pub instance: Option<String>,
    /// Its members.
    pub members: Vec<Variable>,
    /// The declaration through its `;`.
    pub span: Range<usize>,
}

/// A statement such as `precision mediump float;`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefaultPrecision {
    /// The name of the type.
    pub ty: String,
    /// What that type has from here on.
    pub precision: Precision,
    /// The statement through its `;`.
    pub span: Range<usize>,
}

impl Scalar {
    const ALL: [Self; 4] = [Self::Float, Self::Int, Self::Uint, Self::Bool];

    /// Its name, and what comes before `vec` in its vectors'.
    fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Float => ("float", ""),
            Self::Int => ("int", "i"),
            Self::Uint => ("uint", "u"),
            Self::Bool => ("bool", "b"),
        }
    }
}

impl Type {
    /// The built-in type of a name.
    pub fn built_in(name: &str) -> Option<Self> {
        let size = |digit: &str| ["2", "3", "4"].iter().position(|x| *x == digit).map(|at| at + 2);
        let numeric = |scalar: Scalar| match scalar.spelling() {
            (own, _) if own == name => Some(Self::Scalar(scalar)),
            (_, letter) => {
                Some(Self::Vector(scalar, size(name.strip_prefix(letter)?.strip_prefix("vec")?)?))
            }
        };
        if let Some(shape) = name.strip_prefix("mat") {
            let (columns, rows) = shape.split_once('x').unwrap_or((shape, shape));
            return Some(Self::Matrix { columns: size(columns)?, rows: size(rows)? });
        }
        match name.strip_prefix(['i', 'u']).unwrap_or(name).strip_prefix("sampler") {
            Some(
                "2D" | "3D" | "Cube" | "2DArray" | "2DShadow" | "CubeShadow" | "2DArrayShadow"
                | "ExternalOES",
            ) => Some(Self::Sampler(name.to_owned())),
            _ if name == "void" => Some(Self::Void),
            _ => Scalar::ALL.into_iter().find_map(numeric),
        }
    }

    /// A declaration of a variable, with any length after the name as ES 1.00 needs it.
    pub fn declare(&self, precision: Precision, name: &str) -> String {
        match self {
            Self::Array(element, length) => {
                element.declare(precision, &format!("{name}[{}]", length.text))
            }
            Self::Struct(_) | Self::Scalar(Scalar::Bool) | Self::Vector(Scalar::Bool, _) => {
                format!("{self} {name}")
            }
            _ => format!("{precision} {self} {name}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => out.write_str("void"),
            Self::Scalar(scalar) => out.write_str(scalar.spelling().0),
            Self::Vector(scalar, size) => write!(out, "{}vec{size}", scalar.spelling().1),
            Self::Matrix { columns, rows } if columns == rows => write!(out, "mat{columns}"),
            Self::Matrix { columns, rows } => write!(out, "mat{columns}x{rows}"),
            Self::Sampler(name) | Self::Struct(name) => out.write_str(name),
            Self::Array(element, length) => write!(out, "{element}[{}]", length.text),
        }
    }
}

impl Precision {
    /// The precision that a keyword names.
    pub fn named(keyword: &str) -> Option<Self> {
        [Self::Low, Self::Medium, Self::High].into_iter().find(|x| x.keyword() == keyword)
    }

    fn keyword(self) -> &'static str {
        match self {
            Self::Low => "lowp",
            Self::Medium => "mediump",
            Self::High => "highp",
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.keyword())
    }
}

impl Function {
    /// Its name with its parameters' types, which tells it from its overloads: `sum(vec2,float)`.
    pub fn signature(&self) -> String {
        let types: Vec<String> =
            self.parameters.iter().map(|x| x.variable.ty.to_string()).collect();
        format!("{}({})", self.name, types.join(","))
    }
}

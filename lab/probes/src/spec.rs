//! Probes as they are written in TOML.

use std::collections::BTreeMap;

use fp64_lab_source::parse_number;
use serde::{Deserialize, Serialize};

use crate::value::Value;
use crate::{Error, Result};

const BUILT_IN: &str = concat!(
    include_str!("../built-in/cancellation.toml"),
    include_str!("../built-in/rounding.toml"),
    include_str!("../built-in/random.toml"),
    include_str!("../built-in/workloads.toml"),
);

/// The probes that run when a configuration names none.
pub fn built_in() -> Result<BTreeMap<String, ProbeSpec>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        probes: BTreeMap<String, ProbeSpec>,
    }
    let file: File = toml::from_str(BUILT_IN).map_err(|error| Error::BuiltIn(Box::new(error)))?;
    Ok(file.probes)
}

/// A `[probes.NAME]` table. It has exactly one of `inputs`, `grid`, `sweep` and `trees`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProbeSpec {
    /// What the probe is for.
    pub description: Option<String>,
    /// The expression, unless `trees` makes them.
    pub expr: Option<String>,
    /// One case, or a list of them.
    pub inputs: Option<Inputs>,
    /// Values for each input; every combination is a case.
    pub grid: Option<BTreeMap<String, Vec<Written>>>,
    /// Seeded random cases.
    pub sweep: Option<Sweep>,
    /// Seeded random expressions, each with its own sweep.
    pub trees: Option<Trees>,
    /// Inputs that are plain `f32`, given a literal zero low word in the shader.
    pub promoted: Vec<String>,
    /// What a result must do besides being within tolerance.
    pub demands: Vec<Demand>,
}

/// The cases of a directed probe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[serde(
    expecting = "expected a table like { a = 1e8, b = '0x1p3', c = [1, 0] }, or a list of them"
)]
pub enum Inputs {
    /// A value for each name.
    One(BTreeMap<String, Written>),
    /// Several such tables.
    Many(Vec<BTreeMap<String, Written>>),
}

/// An input's value as it is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, a string like \"0x1.8p3\" or a [high, low] pair")]
pub enum Written {
    /// Rounded to what the format holds.
    Number(f64),
    /// A decimal or hex float, or an exact pair written `high:low`.
    Text(String),
    /// An exact `[high, low]` pair.
    Pair(Box<[Written; 2]>),
}

impl Written {
    pub(crate) fn value(&self) -> Result<Value> {
        match self {
            Self::Number(number) => Ok(Value::Number(*number)),
            Self::Text(text) => Value::parse(text),
            Self::Pair(pair) => Value::pair(pair[0].number()?, pair[1].number()?),
        }
    }

    fn number(&self) -> Result<f64> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Text(text) => Ok(parse_number(text)?),
            Self::Pair(_) => {
                Err(fp64_lab_source::NumberError::NotANumber("[..]".to_owned()).into())
            }
        }
    }
}

/// Seeded random cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sweep {
    /// How many cases.
    pub count: usize,
    /// The same seed gives the same cases everywhere.
    pub seed: u64,
    /// How values are drawn.
    pub distribution: Distribution,
    /// The least and greatest binary exponent of a high word.
    pub exponents: [i32; 2],
    /// Inputs that are never negative.
    pub positive: Vec<String>,
}

impl Default for Sweep {
    fn default() -> Self {
        Self {
            count: 20_000,
            seed: 0,
            distribution: Distribution::Cancelling,
            exponents: [-20, 20],
            positive: Vec::new(),
        }
    }
}

/// How a sweep draws its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Distribution {
    /// Every sign, exponent and significand is as likely as any other.
    Uniform,
    /// Half of the significands are hard ones, such as a power of two or all ones.
    Edges,
    /// As `edges`, and most inputs nearly cancel the one before.
    Cancelling,
}

/// Seeded random expressions over add, sub, mul, div and sqrt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trees {
    /// How many expressions.
    pub count: usize,
    /// The same seed gives the same expressions and cases everywhere.
    pub seed: u64,
    /// Operations in the first and in the last expression; the others are spaced between.
    pub operations: [usize; 2],
    /// Cases for each expression.
    pub cases: usize,
}

impl Default for Trees {
    fn default() -> Self {
        Self { count: 6, seed: 0, operations: [4, 12], cases: 1000 }
    }
}

/// Something that a result must do besides being within tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Demand {
    /// The high word is the exact result rounded to nearest, ties to even.
    RoundedHighWord,
    /// Where the exact result is zero, the high word is +0.
    PositiveZero,
    /// Operands near underflow cost no accuracy; only a result near underflow does.
    Rescaled,
}

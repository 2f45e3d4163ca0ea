//! The vector and matrix functions. Each result is judged as the expression that it is.

use self::Parameter::{Array, Float, Floats, Pair};
use super::operands::{Operands, sweep};
use crate::{Cases, Distribution, Format, Result};

const PAIR: &str = "vec2<f32>";
/// The operands that are plain `f32`.
const FLOATS: [&str; 4] = ["t", "u", "v", "w"];

/// A parameter, with the operands that fill it.
#[derive(Clone, Copy)]
enum Parameter {
    Float(&'static str),
    Floats,
    Pair(&'static str),
    /// The operands whose names are a letter and each index below a length.
    Array(char, usize),
}

/// Where a function's results go, with the expression for each.
enum Output {
    Returned(String),
    WrittenPair(String),
    WrittenArray(Vec<String>),
}

/// A function, with its inputs and exact results.
pub struct Function {
    /// Its name.
    pub name: String,
    /// Its WGSL types.
    pub signature: String,
    /// The cases of each pair that it returns or writes.
    pub results: Vec<Cases>,
    /// Where each word of its arguments is among the operands.
    positions: Vec<usize>,
    /// Words behind its pointer, which a kernel reads too.
    written_words: usize,
}

/// Functions that share their operands.
pub struct Vectors {
    /// What they compute.
    pub description: &'static str,
    /// The functions.
    pub functions: Vec<Function>,
    operands: Operands,
}

/// A function's name, what it takes and what it computes.
type Declaration = (String, Vec<Parameter>, Output);

impl Vectors {
    /// The functions that sum over the lanes of vectors of one length.
    pub fn geometry(lanes: usize) -> Result<Self> {
        let description = "Dot product, length, distance, normalize and matrix product";
        Self::new(description, lanes, geometric_functions(lanes))
    }

    /// The functions that treat each lane alone.
    pub fn lanewise() -> Result<Self> {
        let description = "Sums, differences, products and mixes of vectors, lane by lane";
        Self::new(description, 4, lanewise_functions())
    }

    /// Each case's operands, from which [`Function::input`] takes its own.
    pub fn cases(&self) -> impl Iterator<Item = &[u32]> {
        self.operands.lanes()
    }

    fn new(
        description: &'static str,
        lanes: usize,
        declarations: Vec<Declaration>,
    ) -> Result<Self> {
        // With each `b` next to its `a`, differences cancel.
        let vectors = (0..lanes).flat_map(|i| [format!("a{i}"), format!("b{i}")]);
        let matrix = (0..lanes * lanes).map(|i| format!("m{i}"));
        let scalars = ["k"].into_iter().chain(FLOATS).map(str::to_owned);
        let names: Vec<String> = vectors.chain(matrix).chain(scalars).collect();
        let mut sources = [
            sweep(64, 21, Distribution::Cancelling, [-8, 24]),
            sweep(64, 22, Distribution::Edges, [-2, 2]),
        ];
        for source in &mut sources {
            source.promoted = FLOATS.map(str::to_owned).into();
        }
        let operands = Operands::new(&names, &sources, Format::DoubleSingle)?;
        let functions = (declarations.into_iter())
            .map(|(name, parameters, output)| Function::new(name, &parameters, output, &operands))
            .collect::<Result<_>>()?;
        Ok(Self { description, functions, operands })
    }
}

/// A template for each lane, with the lane's number in place of `#`.
fn spread(lanes: usize, template: &str) -> Vec<String> {
    (0..lanes).map(|lane| template.replace('#', &lane.to_string())).collect()
}

fn geometric_functions(lanes: usize) -> Vec<Declaration> {
    let named = |operation: &str| format!("vec{lanes}_{operation}_fp64");
    let sum = |template: &str| spread(lanes, template).join(" + ");
    let row = |row: usize| {
        let terms = (0..lanes).map(|lane| format!("m{} * a{lane}", row * lanes + lane));
        terms.collect::<Vec<_>>().join(" + ")
    };
    let (a, b, matrix) = (Array('a', lanes), Array('b', lanes), Array('m', lanes * lanes));
    let dot = if lanes == 4 { Output::WrittenPair } else { Output::Returned };
    let length = format!("sqrt({})", sum("a# * a#"));
    let distance = format!("sqrt({})", sum("(a# - b#) * (a# - b#)"));
    let direction = spread(lanes, &format!("a# / {length}"));
    let rows = (0..lanes).map(row).collect();
    vec![
        (named("dot"), vec![a, b], dot(sum("a# * b#"))),
        (named("length"), vec![a], Output::Returned(length)),
        (named("distance"), vec![a, b], Output::Returned(distance)),
        (named("normalize"), vec![a], Output::WrittenArray(direction)),
        (format!("mat{lanes}_{}", named("mul")), vec![matrix, a], Output::WrittenArray(rows)),
    ]
}

fn lanewise_functions() -> Vec<Declaration> {
    let each = |lanes: usize, operation: &str, rest: &[Parameter], template: &str| {
        let parameters = [&[Array('a', lanes)], rest].concat();
        let results = Output::WrittenArray(spread(lanes, template));
        (format!("vec{lanes}_{operation}_fp64"), parameters, results)
    };
    let mixed = Output::Returned("a0 + (b0 - a0) * t".to_owned());
    let promoted = Output::WrittenArray(FLOATS.map(str::to_owned).into());
    let mut functions = vec![
        ("mix_fp64".to_owned(), vec![Pair("a0"), Pair("b0"), Float("t")], mixed),
        ("vec4_fp64".to_owned(), vec![Floats], promoted),
        each(2, "mul", &[Array('b', 2)], "a# * b#"),
        each(2, "div", &[Array('b', 2)], "a# / b#"),
        each(2, "mix", &[Array('b', 2), Float("t")], "a# + (b# - a#) * t"),
    ];
    for lanes in 2..=4 {
        functions.extend([
            each(lanes, "sum", &[Array('b', lanes)], "a# + b#"),
            each(lanes, "sub", &[Array('b', lanes)], "a# - b#"),
            each(lanes, "scalar_mul", &[Pair("k")], "a# * k"),
        ]);
    }
    functions
}

fn array_type(length: usize) -> String {
    format!("array<{PAIR}, {length}>")
}

impl Function {
    fn new(
        name: String,
        parameters: &[Parameter],
        output: Output,
        operands: &Operands,
    ) -> Result<Self> {
        let (mut types, mut positions) = (Vec::new(), Vec::new());
        for parameter in parameters {
            let (ty, words, names): (String, usize, Vec<String>) = match *parameter {
                Float(name) => ("f32".into(), 1, vec![name.into()]),
                Floats => ("vec4<f32>".into(), 1, FLOATS.map(str::to_owned).into()),
                Pair(name) => (PAIR.into(), 2, vec![name.into()]),
                Array(letter, length) => {
                    (array_type(length), 2, (0..length).map(|i| format!("{letter}{i}")).collect())
                }
            };
            types.push(ty);
            for name in names {
                positions.extend((operands.position(&name)?..).take(words));
            }
        }
        let (written, expressions) = match output {
            Output::Returned(expression) => (None, vec![expression]),
            Output::WrittenPair(expression) => (Some(PAIR.to_owned()), vec![expression]),
            Output::WrittenArray(expressions) => (Some(array_type(expressions.len())), expressions),
        };
        let (signature, written_words) = match (types.join(", "), written) {
            (taken, Some(ty)) => (format!("({taken}, ptr<function, {ty}>)"), 2 * expressions.len()),
            (taken, None) => (format!("({taken}) -> {PAIR}"), 0),
        };
        let results = expressions.iter().map(|expression| operands.cases(expression, &[]));
        let results = results.collect::<Result<_>>()?;
        Ok(Self { name, signature, results, positions, written_words })
    }

    /// Its input words. What it is to overwrite starts as a value that would spoil any sum.
    pub fn input<'a>(&'a self, case: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        let stale = std::iter::repeat_n(1e30_f32.to_bits(), self.written_words);
        self.positions.iter().map(|at| case[*at]).chain(stale)
    }
}

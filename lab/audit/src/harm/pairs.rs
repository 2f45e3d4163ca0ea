//! The inputs that are the high and the low word of one number.

use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Value};
use rustc_hash::FxHashMap;

use crate::graph::input_of;
use crate::inputs::Inputs;
use crate::words::Name;

/// A range that reaches this far says how large the pairs are.
const LEAST_MAGNITUDE: f32 = 16.0;

/// One half of a pair.
#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    High,
    Low,
    /// The low word of a scale, which is no position.
    OfScale,
}

/// The pairs among a program's inputs, each by the first operation that reads it.
pub struct Pairs {
    words: FxHashMap<Value, Word>,
    names: FxHashMap<Value, Name>,
    /// The greatest high word that a range allows.
    pub magnitude: Option<f32>,
}

impl Pairs {
    pub fn new(program: &Program, inputs: &Inputs, readers: &[Value]) -> Self {
        let floats = || readers.iter().copied().filter(|&x| inputs.ty(x) == Type::F32);
        let name = |reader| Some((reader, Name::new(&inputs.names.of_reader(reader)?)));
        let names: FxHashMap<Value, Name> = floats().filter_map(name).collect();
        let mut by_stem: FxHashMap<_, Vec<Value>> = FxHashMap::default();
        for reader in floats().filter(|reader| names.contains_key(reader)) {
            by_stem.entry(names[&reader].stem()).or_default().push(reader);
        }
        let mut words = FxHashMap::default();
        for ((stem, _), alike) in by_stem {
            let (low, mut high): (Vec<Value>, Vec<Value>) =
                alike.into_iter().partition(|reader| names[reader].is_low());
            high.retain(|reader| !stem.is_empty() || names[reader].is_high());
            if !high.is_empty() && stem.contains(&"scale") {
                words.extend(low.into_iter().map(|reader| (reader, Word::OfScale)));
            } else if !low.is_empty() && !high.is_empty() {
                words.extend(low.into_iter().map(|reader| (reader, Word::Low)));
                words.extend(high.into_iter().map(|reader| (reader, Word::High)));
            }
        }
        let mut pairs = Self { words, names, magnitude: None };
        for (value, _) in program.operations() {
            let unmarked = pairs.two_differences(program, inputs, value).into_iter().flatten();
            pairs.words.extend(unmarked.zip([Word::High, Word::High, Word::Low, Word::Low]));
        }
        let highs = pairs.words.iter().filter(|(_, word)| **word == Word::High);
        let ends = highs.filter_map(|(&reader, _)| inputs.ends(reader)).flatten();
        let greatest = ends.map(|end| end.abs() as f32).reduce(f32::max);
        pairs.magnitude = greatest.filter(|&greatest| greatest >= LEAST_MAGNITUDE);
        pairs
    }

    /// The inputs of `(p - e) + (q - f)`, if their names suggest that `e` and `f` are an eye's words.
    fn two_differences(
        &self,
        program: &Program,
        inputs: &Inputs,
        sum: Value,
    ) -> Option<[Value; 4]> {
        let Op::Binary(Binary::FAdd, left, right) = program[sum].op else {
            return None;
        };
        let difference = |value: Value| {
            let Op::Binary(Binary::FSub, a, b) = program[value].op else {
                return None;
            };
            let [a, b] = [a, b].map(|x| input_of(program, x).map(|x| inputs.first_reader(x.0)));
            a.zip(b)
        };
        let ((p, e), (q, f)) = (difference(left)?, difference(right)?);
        let readers = [p, e, q, f];
        let [p, e, q, f] = readers.map(|x| self.names.get(&x).filter(|_| self.word(x).is_none()));
        let (p, e, q, f) = (p?, e?, q?, f?);
        let is_packed = [p, e].iter().any(|name| name.is_packed());
        let step = |a: &Name, b: &Name| Some(a.axis?.abs_diff(b.axis?));
        let are_words = match (e.is_same_vector(f), step(e, f)) {
            (true, Some(2)) if e.axis.max(f.axis) == Some(3) => e.is_eye() || is_packed,
            (true, Some(1 | 2)) => is_packed,
            (true, _) => false,
            (false, _) => e.is_eye() && f.is_eye() && e.axis == f.axis && p.axis == q.axis,
        };
        (are_words && readers[0] != readers[2]).then_some(readers)
    }

    pub fn word(&self, reader: Value) -> Option<Word> {
        self.words.get(&reader).copied()
    }

    pub fn name(&self, reader: Value) -> Option<&Name> {
        self.names.get(&reader)
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

//! Seeded inputs for a program about which only the code is known.

use std::sync::OnceLock;

use fp64_lab_evaluator::ir::{Binary, Extent, Op, Program, ResourceClass, Type, Unary, Value};
use fp64_lab_kernel::{Resource, TEXTURE_WIDTH};
use rustc_hash::FxHashMap;

use crate::graph::{constant_bits, number, random};
use crate::guards::guards;
use crate::names::Names;
use crate::proof::{Fences, Place, Word};
use crate::trace::Port;
use crate::{Realistic, Subject, Unit};

/// The words in a buffer whose length the host chooses. A loop over all of them must end in time.
const BUFFER_WORDS: [usize; 4] = [TEXTURE_WIDTH, 64, 32, 256];

/// How the floats of one invocation are related.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// All within a few binades of one.
    Similar,
    /// Each odd word is the low word of the one before it.
    Pairs,
    /// Pairs whose high words nearly cancel.
    Close,
    /// Far apart in magnitude.
    Wide,
    /// Half of them are zero, a half or one.
    Round,
    /// The first is large and the rest are about one, as in a sum that needs compensation.
    Series,
    /// One of the caller's rows.
    Real,
    /// No row, and guesses that are made elsewhere.
    Guessed,
}

/// One seeded invocation.
#[derive(Clone, Copy)]
pub struct Lane {
    pub seed: u64,
    pub style: Style,
}

impl Lane {
    /// Whether its uniforms are what guards would be: each float one, and each integer zero. So are
    /// any other inputs that look like guards.
    pub fn has_guards(self) -> bool {
        self.seed.is_multiple_of(2)
    }
}

/// What is known of a program's inputs.
pub struct Inputs<'p> {
    pub program: &'p Program,
    pub names: Names<'p>,
    realistic: Option<&'p Realistic>,
    /// Whether a buffer's length is a user's to choose, and not that of one of the lab's kernels.
    has_any_lengths: bool,
    guards: FxHashMap<Value, f32>,
    /// The entries of matrices, and whether each is on its diagonal. They are never guards: a matrix
    /// of ones makes all coordinates equal, and their differences look like error terms.
    pub entries: FxHashMap<Value, bool>,
    /// The first operation that reads each word that several do.
    first_readers: OnceLock<FxHashMap<Value, Value>>,
    resources: &'p [Resource],
    /// By operation, whether its result is read as a float.
    floats: Vec<bool>,
    /// By operation, whether its result bounds another integer, as a loop's count does.
    counts: Vec<bool>,
    words: Vec<Word>,
}

impl<'p> Inputs<'p> {
    /// The resources that are given keep their values.
    pub fn new(program: &'p Program, resources: &'p [Resource]) -> Self {
        let mut floats: Vec<bool> = program.operations().map(|(_, x)| x.ty == Type::F32).collect();
        let (mut counts, mut words) = (vec![false; floats.len()], Vec::new());
        let fences = Fences::of(program);
        for (value, operation) in program.operations() {
            if let (Op::Unary(Unary::Bitcast, bits), Type::F32) = (&operation.op, operation.ty) {
                floats[bits.index()] = true;
            }
            if let Op::Binary(
                Binary::ULess | Binary::ULessEqual | Binary::SLess | Binary::SLessEqual,
                a,
                b,
            ) = operation.op
                && constant_bits(program, a).or(constant_bits(program, b)).is_none()
            {
                (counts[a.index()], counts[b.index()]) = (true, true);
            }
            if let [word] = Vec::from_iter(fences.words_at(value))[..]
                && !words.contains(word)
            {
                words.push(word.clone());
            }
        }
        let (names, guards, first_readers) =
            (Names::new(program, &[]), FxHashMap::default(), OnceLock::new());
        let (realistic, has_any_lengths) = (None, false);
        Self {
            program,
            names,
            realistic,
            has_any_lengths,
            guards,
            entries: FxHashMap::default(),
            first_readers,
            resources,
            floats,
            counts,
            words,
        }
    }

    /// The inputs of one of a subject's units, whose simplified `program` this is.
    pub fn of_unit(subject: &'p Subject, unit: &'p Unit, program: &'p Program) -> Self {
        let Realistic { ranges, rows } = &subject.realistic;
        let (names, is_users) = (Names::new(program, &unit.parameters), unit.bound.is_none());
        Self {
            realistic: (!ranges.is_empty() || !rows.is_empty()).then_some(&subject.realistic),
            has_any_lengths: is_users,
            guards: if is_users { guards(program, &names) } else { FxHashMap::default() },
            entries: if is_users { names.matrix_entries() } else { FxHashMap::default() },
            names,
            ..Self::new(program, &subject.resources)
        }
    }

    /// The first operation that reads the same input as this one. Branches may each have their own.
    pub fn first_reader(&self, reader: Value) -> Value {
        let find = || {
            let mut first: FxHashMap<&Op, Value> = FxHashMap::default();
            let loads = self
                .program
                .operations()
                .filter(|(_, x)| matches!(x.op, Op::Load(_) | Op::Extent(..)));
            loads.map(|(value, x)| (value, *first.entry(&x.op).or_insert(value))).collect()
        };
        self.first_readers.get_or_init(find).get(&reader).copied().unwrap_or(reader)
    }

    /// How many rows of real values there are.
    pub fn rows(&self) -> usize {
        self.realistic.map_or(0, |realistic| realistic.rows.len())
    }

    pub fn has_ranges(&self) -> bool {
        self.realistic.is_some_and(|realistic| !realistic.ranges.is_empty())
    }

    /// The ends of an input's range.
    pub fn ends(&self, reader: Value) -> Option<[f64; 2]> {
        self.realistic.filter(|_| self.has_ranges())?.ends(&self.names.of_reader(reader)?)
    }

    /// Whether the rows have an input.
    pub fn is_in_rows(&self, reader: Value) -> bool {
        let named = self.realistic.and_then(|x| x.rows.first().zip(self.names.of_reader(reader)));
        named.is_some_and(|(row, name)| row.contains_key(&name))
    }

    /// Whether an input's range, if it has one, holds these bits.
    pub fn allows(&self, reader: Value, bits: u64) -> bool {
        let ty = self.ty(reader);
        self.ends(reader).is_none_or(|ends| {
            let [low, high] =
                ends.map(|end| if ty == Type::F32 { (end as f32).into() } else { end });
            let signed = if ty == Type::I32 { (bits as i32).into() } else { f64::NAN };
            [number(ty, bits), signed].iter().any(|x| (low..=high).contains(x))
        })
    }

    /// A number as the bits of an input.
    pub fn encode(&self, reader: Value, x: f64) -> u64 {
        match self.ty(reader) {
            Type::F32 => (x as f32).to_bits().into(),
            Type::F64 => x.to_bits(),
            Type::Bool => u64::from(x != 0.0) * u64::from(u32::MAX),
            _ => (x.round() as i64 as u32).into(),
        }
    }

    /// The value of an input that looks like a guard, in a lane that has guards.
    pub fn guard(&self, lane: Lane, reader: Value) -> Option<u64> {
        let guard = self.guards.get(&reader).filter(|_| !self.entries.contains_key(&reader));
        guard.filter(|_| lane.has_guards()).map(|guard| guard.to_bits().into())
    }

    /// An input's value in a lane, if the lane's row has it or a range bounds it.
    ///
    /// A lane that has guards takes its uniforms from a row, since those are the real guards.
    pub fn given(&self, lane: Lane, port: Port, reader: Value) -> Option<u64> {
        let realistic = self.realistic?;
        let has_row = match lane.style {
            Style::Real => true,
            Style::Guessed => false,
            _ => lane.has_guards() && self.is_uniform(port),
        };
        let name = (has_row || self.has_ranges()).then(|| self.names.of(port, reader))??;
        let row = (lane.seed as usize).checked_rem(self.rows()).filter(|_| has_row);
        if let Some(&real) = row.and_then(|row| realistic.rows[row].get(&name)) {
            return Some(self.encode(reader, real));
        }
        let [low, high] = realistic.ends(&name)?;
        let [low, high] =
            if self.ty(reader).is_float() { [low, high] } else { [low.ceil(), high.floor()] };
        let any = random(&Vec::from_iter(name.bytes().map(u64::from).chain([lane.seed])));
        let share = (any >> 11) as f64 / (1_u64 << 53) as f64;
        let x = match any % 8 {
            0 => low,
            1 => high,
            2 | 3 if low > 0.0 => low * libm::pow(high / low, share),
            _ => low + (high - low) * share,
        };
        Some(self.encode(reader, x))
    }

    /// The type that an input is read as.
    pub fn ty(&self, reader: Value) -> Type {
        if self.floats[reader.index()] { Type::F32 } else { self.program[reader].ty }
    }

    /// Whether a port is a word of the unit's arguments.
    pub fn is_argument(&self, port: Port) -> bool {
        self.names.argument(port).is_some()
    }

    fn is_uniform(&self, port: Port) -> bool {
        matches!(port, Port::Memory(at, _) if self.program[at].class == ResourceClass::Uniform)
    }

    /// The value that an input must have: the one that was given, or one that zeroes a fence word.
    pub fn fixed(&self, port: Port, reader: Value) -> Option<u64> {
        let Port::Memory(resource, word) = port else { return None };
        let binding = self.program[resource].binding;
        // GLSL ES has no binding numbers, so a block is known by its name.
        let named = self.resources.iter().find(|given| given.name == self.program[resource].block);
        let numbered = || self.resources.iter().find(|given| Some(given.binding) == binding);
        let given = named.or_else(numbered);
        let given = given.and_then(|given| given.words.get(word as usize)).map(|&x| x.into());
        given.or_else(|| Some(self.words.iter().find(|word| word.load == reader)?.setting()))
    }

    /// An input's value in a lane.
    pub fn draw(&self, lane: Lane, port: Port, reader: Value) -> u64 {
        if let Some(bits) = self.fixed(port, reader).or_else(|| self.given(lane, port, reader)) {
            return bits;
        }
        let (source, word) = match port {
            Port::Memory(resource, word) => (resource.index() as u64, word.into()),
            Port::Opaque(word, _) | Port::Channel(word) => (u64::MAX, word.into()),
            Port::Extent(_, extent) if extent == Extent::Words as u8 && self.has_any_lengths => {
                return BUFFER_WORDS[lane.seed as usize / 2 % BUFFER_WORDS.len()] as u64;
            }
            Port::Position(_) | Port::Extent(..) => {
                return port.in_kernel(self.program[reader].ty).unwrap_or(0);
            }
        };
        if let Some(bits) = self.guard(lane, reader) {
            return bits;
        }
        let is_guard =
            lane.has_guards() && self.is_uniform(port) && !self.entries.contains_key(&reader);
        let any = random(&[lane.seed, source, word]);
        match self.ty(reader) {
            Type::F32 if is_guard => 1_f32.to_bits().into(),
            Type::F32 => float(lane, source, word).to_bits().into(),
            Type::F64 => f64::from(float(lane, source, word)).to_bits(),
            Type::Bool => (any & 1) * u64::from(u32::MAX),
            _ if is_guard && !self.counts[reader.index()] => 0,
            _ => any % 6,
        }
    }

    /// An input's value as a compiler must allow for it: a fence word may be anything, unless it
    /// is among the `tested`.
    pub fn suppose(&self, lane: Lane, tested: &[Place], port: Port, reader: Value) -> u64 {
        let bits = self.draw(lane, port, reader);
        match Place::of(self.program, &self.program[reader].op) {
            Some(place) if !tested.iter().any(|known| known.overlaps(place)) => {
                bits ^ (random(&[lane.seed, reader.index() as u64]) >> 42)
            }
            _ => bits,
        }
    }
}

fn float(lane: Lane, source: u64, word: u64) -> f32 {
    let any = random(&[lane.seed, source, word]);
    let within = |any: u64, binades: u64| {
        let exponent = 127 - binades + (any >> 32) % (2 * binades + 1);
        f32::from_bits((any as u32 & 0x807f_ffff) | (exponent as u32) << 23)
    };
    match lane.style {
        Style::Pairs | Style::Close if word % 2 == 1 => {
            float(lane, source, word - 1) * within(any, 0) / (1 << 26) as f32
        }
        Style::Close => {
            let shared = within(random(&[lane.seed]), 8);
            f32::from_bits(shared.to_bits() ^ (any as u32 & 0x8000_0007))
        }
        Style::Round if any >> 63 == 0 => [0.0, 0.5, 1.0, 1.0][(any & 3) as usize],
        Style::Wide => within(any, 20),
        Style::Series if word == 0 => 16_777_216.0,
        Style::Series => within(any, 0).abs() / 2.0,
        _ => within(any, 2),
    }
}

//! Seeded inputs for a program about which only the code is known.

use fp64_lab_evaluator::ir::{Binary, Op, Program, ResourceClass, Type, Unary, Value};
use fp64_lab_kernel::Resource;

use crate::graph::{constant_bits, random};
use crate::proof::{Fences, Place, Word};
use crate::trace::Port;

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
}

/// One seeded invocation.
#[derive(Clone, Copy)]
pub struct Lane {
    pub seed: u64,
    pub style: Style,
}

impl Lane {
    /// Whether its uniforms are what guards would be: each float one, and each integer zero.
    pub fn has_guards(self) -> bool {
        self.seed.is_multiple_of(2)
    }
}

/// What is known of a program's inputs.
pub struct Inputs<'p> {
    program: &'p Program,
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
        Self { program, resources, floats, counts, words }
    }

    /// The type that an input is read as.
    pub fn ty(&self, reader: Value) -> Type {
        if self.floats[reader.index()] { Type::F32 } else { self.program[reader].ty }
    }

    /// Whether a port is a word of the unit's arguments.
    pub fn is_argument(&self, port: Port) -> bool {
        let binding = Some(fp64_lab_kernel::INPUT_BINDING);
        matches!(port, Port::Memory(resource, _) if self.program[resource].binding == binding)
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
        if let Some(bits) = self.fixed(port, reader) {
            return bits;
        }
        let (source, word) = match port {
            Port::Memory(resource, word) => (resource.index() as u64, word.into()),
            Port::Opaque(word, _) | Port::Channel(word) => (u64::MAX, word.into()),
        };
        let is_guard = lane.has_guards()
            && matches!(port, Port::Memory(at, _) if self.program[at].class == ResourceClass::Uniform);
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
        Style::Similar | Style::Pairs | Style::Round => within(any, 2),
    }
}

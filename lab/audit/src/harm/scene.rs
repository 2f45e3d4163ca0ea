//! Guesses at the values of inputs that have no range and are in no row.

use fp64_lab_evaluator::ir::{Binary, Input, Op, Program, ResourceClass, Type, Value};
use rustc_hash::FxHashMap;

use super::bits;
use super::pairs::{Pairs, Word};
use crate::graph::{constant_bits, input_of, random};
use crate::inputs::Inputs;
use crate::trace::Port;

/// The Earth's polar radius in metres, to the nearest multiple of 65,536, as a globe splits it.
const PLANET: f32 = 6_356_992.0;
pub const SCREEN: f32 = 1920.0;

/// A kind of guess.
#[derive(Clone, Copy, PartialEq)]
pub enum Scene {
    /// The caller's own rows, and otherwise as `Unit`.
    Real,
    /// Floats between 0 and 1, as colours, coordinates in a texture and weights are.
    Unit,
    /// Floats of either sign, up to a few units.
    Signed,
    /// Floats of either sign, up to a few hundred.
    Large,
    /// The fragment is anywhere on a screen, and uniforms are small enough to scale that down.
    Pixels,
    /// All vectors are the same, or nearly, as two directions or two places may be.
    Aligned,
    /// High words are a planet's radius, and low words are below their last place.
    Planet,
}

/// Makes the guesses for one program.
pub struct Guesses {
    /// The constants that each input is compared with, since those choose the path.
    cases: FxHashMap<Value, Vec<u64>>,
    pub pairs: Pairs,
}

impl Guesses {
    pub fn new(program: &Program, inputs: &Inputs, readers: &[Value]) -> Self {
        let mut cases: FxHashMap<Value, Vec<u64>> = FxHashMap::default();
        for (_, operation) in program.operations() {
            let Op::Binary(test, a, b) = operation.op else {
                continue;
            };
            for (input, other) in [(a, b), (b, a)] {
                if test.is_comparison()
                    && !matches!(test, Binary::FLess | Binary::FLessEqual)
                    && let Some((reader, false)) = input_of(program, input)
                    && let Some(constant) = constant_bits(program, other)
                {
                    let known = cases.entry(inputs.first_reader(reader)).or_default();
                    known.extend((!known.contains(&constant)).then_some(constant));
                }
            }
        }
        Self { cases, pairs: Pairs::new(program, inputs, readers) }
    }

    /// A float that every input with the same component has too, as far as its range allows.
    pub fn aligned(&self, inputs: &Inputs, seed: u64, reader: Value) -> Option<u64> {
        let name = self.pairs.name(reader).filter(|_| !inputs.entries.contains_key(&reader))?;
        let shared = share(random(&[seed, name.axis.map_or(4, |axis| axis as u64)]));
        let apart = share(random(&[seed, reader.index() as u64])) * (seed % 2) as f32 / 8192.0;
        let is_narrower = |&[low, high]: &[f64; 2]| low > 0.0 || high < 1.0;
        let [low, high] = inputs.ends(reader).filter(is_narrower).unwrap_or([0.0, 1.0]);
        Some(inputs.encode(reader, low + (high - low) * f64::from(shared + apart)))
    }

    /// An input's bits. `reader` is the first operation that reads it.
    pub fn draw(&self, inputs: &Inputs, scene: Scene, seed: u64, port: Port, reader: Value) -> u64 {
        let program = inputs.program;
        let word = if let Port::Memory(_, word) = port { word.into() } else { 0 };
        let any = random(&[seed, scene as u64, reader.index() as u64, word]);
        let pick = |list: &[u64]| list[(any >> 8) as usize % list.len()];
        if let Some(cases) = self.cases.get(&reader).filter(|_| any & 3 != 0) {
            return pick(cases);
        }
        let (share, sign) = (share(any), if any & 4 == 0 { 1.0 } else { -1.0 });
        let op = &program[reader].op;
        let is_sample = matches!(op, Op::Fetch { .. })
            || matches!(op, Op::Opaque(opaque) if !opaque.operands.is_empty());
        let is_plain = seed.is_multiple_of(2);
        match (inputs.ty(reader), scene) {
            _ if matches!(port, Port::Extent(..)) => pick(&[32, 64]),
            (Type::Bool, _) => (any >> 8 & 1) * u64::from(u32::MAX),
            (Type::F64, _) => f64::from(share).to_bits(),
            (ty, _) if ty != Type::F32 => pick(&[0, 1, 1, 2, 3, 4]),
            (_, Scene::Pixels) if matches!(op, Op::Input(Input::FragCoord(0 | 1))) => {
                bits((share * SCREEN).floor() + 0.5)
            }
            (_, Scene::Pixels) if is_uniform(program, reader) => bits(share / SCREEN),
            (_, Scene::Planet) if self.pairs.word(reader) == Some(Word::OfScale) => 0,
            (_, Scene::Planet) if self.pairs.word(reader) == Some(Word::High) => bits(PLANET),
            (_, Scene::Planet) if self.pairs.word(reader) == Some(Word::Low) => {
                let last_place = |high: f32| libm::exp2f(libm::log2f(high).floor() - 23.0);
                bits(sign * share * self.pairs.magnitude.map_or(1.0, last_place))
            }
            _ if is_plain && inputs.entries.contains_key(&reader) => {
                bits(u8::from(inputs.entries[&reader]).into())
            }
            (_, Scene::Planet) if is_plain && is_uniform(program, reader) => bits(1.0),
            _ if is_sample => bits(share),
            (_, Scene::Signed) => bits(sign * share * 4.0),
            (_, Scene::Large) => bits(sign * (share * 400.0).ceil()),
            _ => bits(share),
        }
    }
}

/// A number between 0 and 1 with three decimal places, which reads well in a witness.
fn share(any: u64) -> f32 {
    ((any >> 32) % 999 + 1) as f32 / 1000.0
}

fn is_uniform(program: &Program, reader: Value) -> bool {
    matches!(program[reader].op, Op::Load(at) if program[at.buffer].class == ResourceClass::Uniform)
}

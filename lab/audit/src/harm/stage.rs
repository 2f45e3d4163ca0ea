//! Runs one unit on realistic inputs, with and without a fault.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use fp64_lab_evaluator::ir::{Op, Program, Type, Value};
use fp64_lab_kernel::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scene::{Guesses, Scene};
use super::{Deviation, Harmed};
use crate::graph::{behind, is_input, number};
use crate::inputs::{Inputs, Lane, Style};
use crate::search::Case;
use crate::trace::{Output, Port, Trace, Tracer};
use crate::{Context, Subject, Unit};

/// Operations that one scene's samples may run, and that all else in one unit may. The count,
/// unlike a clock, is the same everywhere.
const SCENE_STEPS: usize = 2_000_000;
const TRIAL_STEPS: usize = 20_000_000;
/// Samples in a scene. A small program gets more, up to so many operations.
const SAMPLES: [usize; 2] = [64, 512];
const SMALL_STEPS: usize = 50_000;

/// Inputs, by the first operation that reads each, with the bits that they are held at.
pub type Pins = Vec<(Value, u64)>;

/// One invocation in a scene.
#[derive(Clone)]
pub struct Sample {
    pub(super) scene: Scene,
    seed: u64,
    pub(super) pins: Pins,
    pub case: Rc<Case>,
}

/// A unit, and the samples that have been run on it.
pub struct Stage<'p> {
    pub(super) program: &'p Program,
    pub(super) inputs: Inputs<'p>,
    tracer: Tracer<'p>,
    context: Context,
    pub(super) language: Language,
    live: Vec<bool>,
    pub(super) guesses: Guesses,
    samples: [OnceCell<Vec<Sample>>; 7],
    /// What [`Self::inputs_behind`] has answered, since each sample asks the same.
    sources: RefCell<FxHashMap<Value, Vec<Value>>>,
    steps: Cell<usize>,
}

impl<'p> Stage<'p> {
    /// `program` is the unit's, simplified.
    pub fn new(subject: &'p Subject, unit: &'p Unit, program: &'p Program) -> Self {
        let (inputs, live) = (Inputs::of_unit(subject, unit, program), program.liveness());
        let read = program.operations().filter(|(x, read)| live[x.index()] && is_input(read));
        let mut readers: Vec<Value> = read.map(|(x, _)| inputs.first_reader(x)).collect();
        readers.sort_unstable();
        readers.dedup();
        Self {
            guesses: Guesses::new(program, &inputs, &readers),
            tracer: Tracer::new(program),
            context: unit.context,
            language: subject.language,
            samples: Default::default(),
            sources: RefCell::default(),
            steps: Cell::new(0),
            program,
            inputs,
            live,
        }
    }

    /// The operations on which some result depends.
    pub(super) fn operations(&self) -> impl Iterator<Item = (Value, &'p Op)> {
        let live = self.program.operations().filter(|(value, _)| self.live[value.index()]);
        live.map(|(value, operation)| (value, &operation.op))
    }

    /// A scene's samples. `Real` has none unless the caller gave rows.
    pub(super) fn samples(&self, scene: Scene) -> &[Sample] {
        self.samples[scene as usize].get_or_init(|| {
            let rows = self.inputs.rows();
            let count = if scene == Scene::Real {
                rows
            } else {
                (SMALL_STEPS / self.program.size()).clamp(SAMPLES[0], SAMPLES[1])
            };
            let (mut samples, mut steps) = (Vec::new(), 0);
            // A prime stride visits every row, and spreads the first ones over the whole capture.
            for seed in (0..count as u64).map(|n| n * 1_000_003) {
                if steps < SCENE_STEPS {
                    let sample = self.run(scene, seed, Pins::new());
                    steps += sample.case.strict.steps;
                    samples.extend(sample.case.strict.finished.then_some(sample));
                }
            }
            samples
        })
    }

    /// A scene's samples in which an operation runs.
    pub(super) fn reaching(&self, scene: Scene, at: Value) -> impl Iterator<Item = &Sample> {
        self.samples(scene).iter().filter(move |sample| self.states(sample, at).next().is_some())
    }

    /// The values at some of the times when an operation had just run.
    pub(super) fn states<'s>(
        &self,
        sample: &'s Sample,
        at: Value,
    ) -> impl Iterator<Item = &'s [u64]> {
        let condition = self.program[self.program[at].scope].condition;
        let has_run =
            move |values: &&[u64]| at.index() < values.len() && values[condition.index()] != 0;
        sample.case.strict.states().filter(has_run)
    }

    /// A sample with more inputs held, if their ranges allow it and the search has steps left.
    pub(super) fn pinned(&self, sample: &Sample, more: &[(Value, u64)]) -> Option<Sample> {
        let is_allowed = more.iter().all(|&(reader, bits)| self.inputs.allows(reader, bits));
        if !is_allowed || !self.spend(sample.case.strict.steps) {
            return None;
        }
        let pinned = self.run(sample.scene, sample.seed, [&sample.pins, more].concat());
        pinned.case.strict.finished.then_some(pinned)
    }

    fn run(&self, scene: Scene, seed: u64, pins: Pins) -> Sample {
        let lane =
            Lane { seed, style: if scene == Scene::Real { Style::Real } else { Style::Guessed } };
        let chosen = |port, reader| {
            let first = self.inputs.first_reader(reader);
            let pinned = || pins.iter().rfind(|pin| pin.0 == first).map(|pin| pin.1);
            let known = self.inputs.fixed(port, reader).or_else(pinned);
            let aligned = || self.guesses.aligned(&self.inputs, seed, first);
            let known = known.or_else(|| (scene == Scene::Aligned).then(aligned)?);
            let known = known.or_else(|| self.inputs.given(lane, port, reader));
            known.or_else(|| Some(self.guesses.draw(&self.inputs, scene, seed, port, first)))
        };
        let case = Rc::new(Case::new(&self.tracer, &self.inputs, lane, chosen));
        Sample { scene, seed, pins, case }
    }

    /// Counts some steps, and says whether the search may take them.
    fn spend(&self, steps: usize) -> bool {
        self.steps.replace(self.steps.get() + steps) < TRIAL_STEPS
    }

    /// As [`behind`], at the cost of a step for each operation.
    pub(super) fn behind(&self, value: Value, stops: impl Fn(Value) -> bool) -> Vec<Value> {
        let found = behind(self.program, value, stops);
        self.spend(found.len());
        found
    }

    /// The inputs that a value is computed from, the nearest first, each by its first reader.
    pub(super) fn inputs_behind(&self, value: Value) -> Vec<Value> {
        let find = || {
            let behind = self.behind(value, |_| false).into_iter();
            let (read, mut seen) =
                (behind.filter(|&x| is_input(&self.program[x])), FxHashSet::default());
            read.map(|x| self.inputs.first_reader(x)).filter(|&x| seen.insert(x)).collect()
        };
        self.sources.borrow_mut().entry(value).or_insert_with(find).clone()
    }

    /// Whether the caller gave a range for an input, or a value in this scene.
    pub(super) fn is_given(&self, scene: Scene, reader: Value) -> bool {
        self.inputs.ends(reader).is_some()
            || (scene == Scene::Real && self.inputs.is_in_rows(reader))
    }

    /// Whether a value depends on no guess.
    pub(super) fn is_known(&self, scene: Scene, value: Value) -> bool {
        self.inputs_behind(value).into_iter().all(|reader| self.is_given(scene, reader))
    }

    /// Whether the search has steps left.
    pub(super) fn goes_on(&self) -> bool {
        self.spend(0)
    }

    /// The bits of an input in a sample. One that the sample did not read is guessed.
    fn input(&self, sample: &Sample, port: Port, reader: Value) -> u64 {
        let guess = || {
            let first = self.inputs.first_reader(reader);
            self.guesses.draw(&self.inputs, sample.scene, sample.seed, port, first)
        };
        let read = sample.case.read.get(&port).map(|read| read.0);
        let known = read.or_else(|| self.inputs.fixed(port, reader));
        known.or_else(|| self.inputs.given(sample.case.lane, port, reader)).unwrap_or_else(guess)
    }

    /// A sample with other values for some inputs.
    pub(super) fn with_inputs(
        &self,
        sample: &Sample,
        other: impl Fn(Port, Value) -> Option<u64>,
    ) -> Sample {
        let chosen = |port, reader| other(port, reader).or(Some(self.input(sample, port, reader)));
        let case = Case::new(&self.tracer, &self.inputs, sample.case.lane, chosen);
        Sample { case: Rc::new(case), ..sample.clone() }
    }

    /// Runs a sample again, as a device might.
    pub(super) fn rerun(&self, sample: &Sample, deviation: Option<&Deviation>) -> Trace {
        let input = |port, reader| self.input(sample, port, reader);
        self.tracer.run_altered(input, |value, values| deviation?(value, values))
    }

    /// How far a fault has [`moved`] the results.
    pub(super) fn effect(&self, harmed: &Harmed, least: f64) -> f64 {
        let Harmed { sample, meant, wrong, .. } = harmed;
        if !self.spend(sample.case.strict.steps) {
            return 0.0;
        }
        let meant = meant.as_ref().map(|meant| self.rerun(sample, Some(meant)));
        moved(
            meant.as_ref().unwrap_or(&sample.case.strict),
            &self.rerun(sample, Some(wrong)),
            least,
        )
    }

    /// The size below which a result's relative error does not matter. An entry point gives colours
    /// and clip coordinates, while a function's caller may scale anything up.
    pub(super) fn least_result(&self) -> f64 {
        if self.context == Context::EntryPoint { 1.0 } else { 0.0 }
    }
}

/// The share by which the result that differs most differs, from 0 to 1. A result below `least` is
/// measured against `least`.
pub(super) fn moved(right: &Trace, wrong: &Trace, least: f64) -> f64 {
    let moved = |(port, right): (&Port, &Output)| {
        wrong.outputs.get(port).map_or(1.0, |wrong| distance(right, wrong, least))
    };
    let has_more = wrong.outputs.iter().any(|(port, _)| right.outputs.get(port).is_none());
    right.outputs.iter().map(moved).fold(f64::from(u8::from(has_more)), f64::max)
}

fn distance(right: &Output, wrong: &Output, least: f64) -> f64 {
    if right.bits == wrong.bits {
        return 0.0;
    }
    // An integer may be a packed colour or direction, whose last bits matter no more than a float's.
    let read = |x: &Output| {
        if x.ty == Type::I32 { (x.bits as i32).into() } else { number(x.ty, x.bits) }
    };
    let [a, b] = [right, wrong].map(read);
    match (a.is_finite(), b.is_finite()) {
        _ if a == b => 0.0,
        (true, true) => ((a - b).abs() / a.abs().max(b.abs()).max(least)).min(1.0),
        (false, false) => 0.0,
        _ => 1.0,
    }
}

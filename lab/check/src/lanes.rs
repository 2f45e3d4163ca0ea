//! The trials of a function that a lane kernel can call, with one case in each lane.

use fp64_lab_call::{Call, Word};
use fp64_lab_evaluator::expect_lanes;
use fp64_lab_kernel::{Fault, Job, Kernel, Resource, ResourceKind, TEXEL_WORDS};
use fp64_lab_runners::Task;
use fp64_lab_translate::Global;

use crate::field::Field;
use crate::trial::{AnyTask, Expectation, Trial};
use crate::unit::{Cases, Planned};

/// Sets the cases of one set of uniforms apart from those of the next.
const SET_STRIDE: usize = 1000;
/// The sets of uniforms to try, in search of those with which some lane is defined.
const MOST_SETS: usize = 8;
/// The lanes of each set after the first.
const LATER_LANES: usize = 64;

/// A kernel with one call in it, whose resources have no values yet.
pub struct LaneCall {
    /// The kernel.
    pub kernel: Kernel,
    /// Where the call's values lie in a lane.
    pub call: Call,
    /// The library's resources that it reaches.
    pub globals: Vec<Global>,
}

fn field(word: &Word) -> Field {
    Field::at_word(word.path.clone(), word.scalar, word.index)
}

impl LaneCall {
    /// The scalars of the arguments, and then of each resource.
    pub(crate) fn inputs(&self) -> Vec<Vec<Field>> {
        let arguments = self.call.parameters.iter().flat_map(|(_, words)| words).map(field);
        let resources = self.globals.iter().map(|global| {
            Vec::from_iter(global.slots.iter().filter(|slot| slot.read).map(|slot| Field {
                path: slot.path.clone(),
                scalar: slot.scalar.into(),
                offset: slot.offset as usize,
            }))
        });
        [arguments.collect()].into_iter().chain(resources).collect()
    }

    pub(crate) fn plan(&self, cases: Cases) -> Result<Planned, Fault> {
        if let Some(global) = self.globals.iter().find(|global| global.kind.is_none()) {
            return Err(Fault::Unsupported(format!("the lab cannot supply `{}`", global.name)));
        }
        let mut planned = Planned::default();
        let sets = if self.globals.is_empty() { 1 } else { MOST_SETS };
        for set in 0..sets {
            let lanes = match self.kernel.input_words {
                0 => 1,
                _ if set == 0 => cases.effort.lanes,
                _ => LATER_LANES,
            };
            let numbers = (0..lanes).map(|lane| set * SET_STRIDE + lane);
            let numbers = Vec::from_iter(numbers.filter(|number| cases.includes(*number)));
            if planned.trials.len() < cases.effort.uniform_sets && !numbers.is_empty() {
                self.add_trial(cases, set, &numbers, &mut planned)?;
            }
        }
        Ok(planned)
    }

    fn add_trial(
        &self,
        cases: Cases,
        set: usize,
        numbers: &[usize],
        planned: &mut Planned,
    ) -> Result<(), Fault> {
        let inputs = self.inputs();
        let mut kernel = self.kernel.clone();
        kernel.resources =
            Vec::from_iter(self.globals.iter().zip(&inputs[1..]).map(|(global, fields)| {
                let words = (global.bytes as usize / 4).next_multiple_of(TEXEL_WORDS);
                Resource {
                    name: global.name.clone(),
                    binding: global.binding,
                    kind: global.kind.unwrap_or(ResourceKind::Uniform),
                    words: cases.fill(fields, words, set),
                }
            }));
        let lane = |number: &usize| cases.fill(&inputs[0], kernel.input_words, number % SET_STRIDE);
        let lanes = Vec::from_iter(numbers.iter().map(lane));
        let mut task = Task::new(Job::new(kernel.clone(), &lanes));
        let expected = expect_lanes(task.reference()?, &task.job, kernel.language)?;

        let outputs =
            vec![self.call.returned.iter().chain(&self.call.written).map(field).collect()];
        let mut kept = Vec::new();
        for ((number, lane), expected) in numbers.iter().zip(lanes).zip(expected) {
            let Some(expected) = planned.keep(expected) else { continue };
            let resources = kernel.resources.iter().map(|resource| resource.words.clone());
            let given = Vec::from_iter([lane].into_iter().chain(resources));
            kept.push(Expectation::new(*number, &given, vec![expected], &outputs, |_| None));
        }
        if !kept.is_empty() {
            // The kernel is the same, so what the task has made of it still holds.
            task.job = Job::new(kernel, kept.iter().map(|case| &case.inputs[0]));
            let task = AnyTask::Lanes(Box::new(task));
            planned.trials.push(Trial { task, inputs, outputs, cases: kept });
        }
        Ok(())
    }
}

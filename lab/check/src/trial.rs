//! A job with what the language allows of its results, and the judging of a runner's answer.

use std::collections::BTreeMap;

use fp64_lab_evaluator::Expected;
use fp64_lab_kernel::Fault;
use fp64_lab_runners::{EntryTask, Task};
use serde_json::Value;

use crate::field::{Field, by_name};

/// The scalars of each input that a difference lists.
const LISTED_SCALARS: usize = 16;

/// One compile of a function or an entry point, with its cases.
pub(crate) struct Trial {
    pub task: AnyTask,
    /// The scalars in each block of a case's input.
    pub inputs: Vec<Vec<Field>>,
    /// The scalars in each block of a case's output.
    pub outputs: Vec<Vec<Field>>,
    pub cases: Vec<Expectation>,
}

pub(crate) enum AnyTask {
    Lanes(Box<Task>),
    Entry(Box<EntryTask>),
}

/// One case, with what the language allows of each block of its output.
pub(crate) struct Expectation {
    /// The number from which its values were made.
    pub number: usize,
    pub inputs: Vec<Vec<u32>>,
    pub outputs: Vec<Vec<Expected>>,
    /// For each block, the results that the case writes and that the language fixes.
    pub compared: Vec<usize>,
    /// The results that the language leaves open.
    pub indeterminate: usize,
}

/// What a runner gave: the blocks of each case, without those that it cannot see.
pub(crate) type Blocks = Vec<Vec<Option<Vec<u32>>>>;

/// A result that the language does not allow.
#[derive(Clone, PartialEq)]
pub(crate) struct Wrong {
    pub output: String,
    pub right: Value,
    pub got: Value,
}

impl Expectation {
    /// `before` gives the words that a block holds if the shader leaves it alone.
    pub fn new<'a>(
        number: usize,
        inputs: &'a [Vec<u32>],
        outputs: Vec<Vec<Expected>>,
        fields: &[Vec<Field>],
        before: impl Fn(usize) -> Option<&'a [u32]>,
    ) -> Self {
        let (mut compared, mut indeterminate) = (Vec::new(), 0);
        for (block, (fields, expected)) in fields.iter().zip(&outputs).enumerate() {
            let (open, fixed): (Vec<_>, Vec<_>) =
                fields.iter().partition(|field| field.is_indeterminate(expected));
            // An untouched word must stay as it is, but that alone is no reason to pass a shader.
            let is_untouched =
                |field: &Field| before(block).is_some_and(|old| field.is_admitted(expected, old));
            compared.push(fixed.into_iter().filter(|field| !is_untouched(field)).count());
            indeterminate += open.len();
        }
        Self { number, inputs: inputs.to_vec(), outputs, compared, indeterminate }
    }
}

impl Trial {
    /// The first wrong result of each case, and how many results were compared in all.
    pub fn judge(&self, answer: &Blocks) -> Result<(Vec<Option<Wrong>>, usize), Fault> {
        let misshapen = || Fault::Uncovered("the runner's answer is not of the job's size".into());
        if answer.len() < self.cases.len() {
            return Err(misshapen());
        }
        let (mut verdicts, mut compared) = (Vec::new(), 0);
        for (case, blocks) in self.cases.iter().zip(answer) {
            let mut wrong = None;
            for (block, (fields, expected)) in self.outputs.iter().zip(&case.outputs).enumerate() {
                let Some(words) = blocks.get(block).ok_or_else(misshapen)? else { continue };
                if words.len() < expected.len() {
                    return Err(misshapen());
                }
                compared += case.compared[block];
                wrong = wrong.or_else(|| {
                    let field = fields.iter().find(|field| !field.is_admitted(expected, words))?;
                    let (right, got) = (field.show_allowed(expected), field.show(words));
                    Some(Wrong { output: field.path.clone(), right, got })
                });
            }
            verdicts.push(wrong);
        }
        Ok((verdicts, compared))
    }

    /// A case's input by name, with only the start of each large buffer.
    pub fn input(&self, case: usize) -> BTreeMap<String, Value> {
        let blocks = self.inputs.iter().zip(&self.cases[case].inputs);
        let listed = blocks.flat_map(|(fields, words)| {
            let shown =
                if fields.len() > 16 * LISTED_SCALARS { LISTED_SCALARS } else { fields.len() };
            by_name(&fields[..shown], words)
        });
        listed.collect()
    }
}

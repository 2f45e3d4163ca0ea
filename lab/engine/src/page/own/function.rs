//! Plans the calls of one function: its inputs, its right results and their margins.

use fp64_lab_audit::{Finding, Realistic};
use fp64_lab_call::Word;
use fp64_lab_check::LaneCall;
use fp64_lab_evaluator::{Undefined, expect_lanes};
use fp64_lab_kernel::{Fault, Job, Resource, TEXEL_WORDS, WORKGROUP_SIZE};
use fp64_lab_page::job_digest;
use fp64_lab_runners::Task;
use fp64_lab_source::Range;
use fp64_lab_translate::Scalar;
use serde_json::Value;

use super::calls::{Batch, Calls, Case, Number, Output};
use super::inputs::{Input, ORDINARY_SETS, Origin};
use super::margins::{Evaluated, Margin, pairs};
use super::rounding::Rounding;

/// The page holds each of these for every call.
const MAX_SCALARS: usize = 256;

/// What a page asks of one function, with the jobs that ask it.
pub(super) struct Planned {
    pub calls: Calls,
    pub jobs: Vec<Job>,
    /// What the calls cannot show, each in a sentence.
    pub gaps: Vec<String>,
}

/// A function's kernel, with the scalars that it takes.
pub(super) struct Function {
    call: LaneCall,
    /// Its arguments, and then each uniform that it reads.
    inputs: Vec<Input>,
    /// For each of those uniforms, the number of its resource and of its word there.
    places: Vec<[usize; 2]>,
}

/// One job, evaluated on the host.
struct Trial<'a> {
    job: Job,
    /// The words of every input, in each call.
    given: Vec<Vec<u32>>,
    evaluated: Evaluated,
    /// The finding whose witness is its first call.
    finding: Option<&'a Finding>,
}

fn number(scalar: Scalar) -> Number {
    match scalar {
        Scalar::F32 => Number::Float,
        Scalar::I32 => Number::Signed,
        _ => Number::Unsigned,
    }
}

/// The name of the vector that a scalar is a component of, or else its own.
fn vector(scalar: &str) -> &str {
    [".x", ".y", ".z", ".w"].iter().find_map(|end| scalar.strip_suffix(end)).unwrap_or(scalar)
}

impl Function {
    pub fn new(call: LaneCall) -> Result<Self, Fault> {
        let lack = |why: String| Err(Fault::Unsupported(why));
        if call.kernel.output_words == 0 {
            return lack("it has no result".to_owned());
        }
        if call.kernel.input_words + call.kernel.output_words > MAX_SCALARS {
            return lack(format!("its arguments and results have over {MAX_SCALARS} scalars"));
        }
        let arguments = call.call.parameters.iter().flat_map(|(_, words)| words);
        let mut inputs = Vec::from_iter(arguments.map(|Word { path, scalar, .. }| Input {
            name: path.clone(),
            scalar: *scalar,
            is_uniform: false,
        }));
        let mut places = Vec::new();
        for (resource, global) in call.globals.iter().enumerate() {
            if global.kind.is_none() || global.slots.iter().any(|slot| slot.scalar.words() != 1) {
                return lack(format!("a page cannot supply `{}`", global.name));
            }
            let vectors = global.slots.chunk_by(|a, b| vector(&a.path) == vector(&b.path));
            for slot in vectors.filter(|slots| slots.iter().any(|slot| slot.read)).flatten() {
                inputs.push(Input {
                    name: slot.path.clone(),
                    scalar: slot.scalar,
                    is_uniform: true,
                });
                places.push([resource, slot.offset as usize / 4]);
            }
        }
        Ok(Self { call, inputs, places })
    }

    /// Whether a range bounds any of its inputs.
    pub fn takes(&self, range: &Range) -> bool {
        self.inputs.iter().any(|input| range.covers(&input.name))
    }

    /// Its calls: around the witness of each of the `findings`, and on ordinary values.
    pub fn plan(&self, findings: &[&Finding], realistic: &Realistic) -> Result<Planned, Fault> {
        let task = Task::new(self.job(&[vec![0; self.inputs.len()]]));
        let rounding = Rounding::of(&task)?;
        let (mut trials, mut gaps) = (Vec::new(), Vec::new());
        for &finding in findings {
            let row = finding.witness.as_ref().map(|witness| &witness.row);
            let trial =
                row.map(|row| self.trial(&task, &rounding, Origin::Witness(row), realistic));
            match trial.transpose()?.flatten() {
                Some(trial) => trials.push(Trial { finding: Some(finding), ..trial }),
                None => gaps.push(untried(finding)),
            }
        }
        for set in 0..if self.inputs.is_empty() { 1 } else { ORDINARY_SETS } {
            trials.extend(self.trial(&task, &rounding, Origin::Ordinary(set), realistic)?);
        }

        let call = &self.call.call;
        let scalars = Vec::from_iter(call.returned.iter().chain(&call.written).map(|word| {
            Output { name: word.path.clone(), number: number(word.scalar), words: vec![word.index] }
        }));
        let all = Vec::from_iter(trials.iter().flat_map(|trial| &trial.evaluated.right));
        let pairs = pairs(&scalars, &all);
        let outputs = [&scalars[..], &pairs].concat();
        let (mut batches, mut told) = (Vec::new(), vec![false; self.call.kernel.output_words]);
        for trial in &mut trials {
            let Trial { evaluated, finding, .. } = trial;
            let margins = outputs.iter().map(|one| evaluated.margins(one, rounding.is_coarse));
            let mut margins = Vec::from_iter(margins);
            if let Some((finding, witness)) =
                finding.and_then(|it| Some((it, it.witness.as_ref()?)))
                && !evaluated.hold_to(witness, &scalars, &mut margins)
            {
                gaps.push(untried(finding));
            }
            for (output, margins) in outputs.iter().zip(&margins) {
                let is_told = margins.iter().any(|margin| margin.is_telling);
                output.words.iter().for_each(|word| told[*word] |= is_told);
            }
            batches.push(self.batch(trial, &margins));
        }
        let open = scalars.iter().filter(|output| !told[output.words[0]]);
        let open = Vec::from_iter(open.map(|output| output.name.clone()));
        if open.len() == scalars.len() {
            let why = "no input gave a result that rounding leaves firm enough to compare; \
                       does it need --range?";
            return Err(Fault::Unsupported(why.to_owned()));
        } else if !open.is_empty() {
            let open = fp64_lab_call::listed(&open);
            gaps.push(format!("no input left {open} firm enough to compare"));
        }

        let witnesses = findings.iter().filter_map(|finding| finding.witness.as_ref());
        let suspects = witnesses.take(1).flat_map(|witness| &witness.inputs);
        let suspects = suspects.filter_map(|input| Some(vector(input.split_once('=')?.0).into()));
        let calls = Calls {
            inputs: self.vectors().map(|inputs| vector(&inputs[0].name).to_owned()).collect(),
            suspects: suspects.collect(),
            outputs,
            stride: self.call.kernel.output_words,
            batches,
        };
        Ok(Planned { calls, jobs: trials.into_iter().map(|trial| trial.job).collect(), gaps })
    }

    fn vectors(&self) -> impl Iterator<Item = &[Input]> {
        self.inputs.chunk_by(|a, b| vector(&a.name) == vector(&b.name))
    }

    /// The job of calls that each have a word for every input, and share their uniforms.
    fn job(&self, given: &[Vec<u32>]) -> Job {
        let mut kernel = self.call.kernel.clone();
        kernel.resources = Vec::from_iter(self.call.globals.iter().filter_map(|global| {
            let words = vec![0; (global.bytes as usize / 4).next_multiple_of(TEXEL_WORDS)];
            let (name, binding) = (global.name.clone(), global.binding);
            Some(Resource { name, binding, kind: global.kind?, words })
        }));
        let arguments = kernel.input_words;
        for ([resource, word], bits) in self.places.iter().zip(&given[0][arguments..]) {
            kernel.resources[*resource].words[*word] = *bits;
        }
        Job::new(kernel, given.iter().map(|call| &call[..arguments]))
    }

    /// Leaves out the calls that have no meaning, such as those that never end.
    fn trial<'a>(
        &self,
        task: &Task,
        rounding: &Rounding,
        origin: Origin,
        realistic: &Realistic,
    ) -> Result<Option<Trial<'a>>, Fault> {
        let count = if self.call.kernel.input_words == 0 { 1 } else { WORKGROUP_SIZE };
        let words = |call| self.inputs.iter().map(|it| it.word(origin, call, realistic)).collect();
        let given: Vec<Vec<u32>> = (0..count).map(words).collect();
        let language = self.call.kernel.language;
        let meanings = expect_lanes(task.reference()?, &self.job(&given), language)?;
        let has_witness = matches!(origin, Origin::Witness(_));
        let keeping = |is_kept: fn(Undefined) -> bool| {
            let kept = Vec::from_iter(
                meanings.iter().map(|it| it.as_ref().err().copied().is_none_or(is_kept)),
            );
            let calls = given.iter().zip(&kept).filter(|(_, is_kept)| **is_kept);
            let calls = Vec::from_iter(calls.map(|(call, _)| call.clone()));
            let is_of_use = if has_witness { kept[0] } else { !calls.is_empty() };
            is_of_use.then(|| self.evaluated(task, rounding, calls)).transpose()
        };
        // A loop whose end depends on rounding is usually fine, and the evaluator stops one that is not.
        keeping(|why| why == Undefined::Indeterminate).or_else(|_| keeping(|_| false))
    }

    fn evaluated<'a>(
        &self,
        task: &Task,
        rounding: &Rounding,
        given: Vec<Vec<u32>>,
    ) -> Result<Trial<'a>, Fault> {
        let job = self.job(&given);
        let calls = |output: Vec<u32>| {
            let lanes = output.chunks(job.output_stride()).take(given.len());
            Vec::from_iter(lanes.map(|lane| lane[..job.kernel.output_words].to_vec()))
        };
        let right = calls(fp64_lab_evaluator::run(task.program()?, &job, Default::default())?);
        let nudged = rounding.outputs(&job)?.into_iter().map(calls).collect();
        Ok(Trial { job, given, evaluated: Evaluated { right, nudged }, finding: None })
    }

    fn batch(&self, trial: &Trial, margins: &[Vec<Margin>]) -> Batch {
        let values = |call: &[u32], of_uniforms: bool| {
            let mut words = call.iter();
            let vectors = self.vectors().map(|inputs| {
                let scalars = inputs.iter().zip(&mut words);
                let mut shown =
                    Vec::from_iter(scalars.map(|(it, word)| number(it.scalar).show(*word)));
                let value = if shown.len() == 1 { shown.remove(0) } else { Value::Array(shown) };
                (inputs[0].is_uniform == of_uniforms).then_some(value)
            });
            Vec::from_iter(vectors.flatten())
        };
        let case = |(at, (given, right)): (usize, (&Vec<u32>, &Vec<u32>))| Case {
            arguments: values(given, false),
            right: right.clone(),
            margins: margins.iter().map(|of_output| of_output[at].width).collect(),
        };
        Batch {
            job: job_digest(&trial.job),
            uniforms: values(&trial.given[0], true),
            cases: trial.given.iter().zip(&trial.evaluated.right).enumerate().map(case).collect(),
        }
    }
}

fn untried(finding: &Finding) -> String {
    let line = finding.location.as_ref().map(|at| format!(" at line {}", at.line));
    format!("the page cannot repeat the audit's input for the harm{}", line.unwrap_or_default())
}

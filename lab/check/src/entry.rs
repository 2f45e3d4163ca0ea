//! The trial of an entry point, with one case in each dispatch or draw.

use std::sync::Arc;

use fp64_lab_evaluator::expect_case;
use fp64_lab_kernel::{
    BindingKind, Case, DRAWN_INVOCATIONS, Fault, Language, Number, OUTPUT_BINDING, Port, Stage,
    TEXEL_WORDS,
};
use fp64_lab_runners::EntryTask;
use fp64_lab_translate::Shader;

use crate::field::{Field, Scalar, in_invocation};
use crate::interface::Interface;
use crate::trial::{AnyTask, Expectation, Trial};
use crate::unit::{Cases, Planned};

/// The cases to try for each one that is wanted, since many may be undefined.
const ATTEMPTS: usize = 4;

/// The cases take these in turn. Their count shares no factor with that of the styles of values.
const DISPATCHES: [[u32; 3]; 3] = [[1, 1, 1], [1, 2, 1], [3, 1, 2]];

/// An entry point, and the shader that it is in.
pub(crate) struct EntryCall {
    pub shader: Arc<Shader>,
    pub interface: Interface,
}

/// A port's component in one invocation, without the invocation in its name.
fn component(port: &Port, at: usize) -> String {
    match port.components {
        1 => port.name.clone(),
        2..=4 => format!("{}.{}", port.name, &"xyzw"[at..=at]),
        _ => format!("{}[{at}]", port.name),
    }
}

fn port_fields(port: &Port, stage: Stage) -> Vec<Field> {
    let field = |word: usize| {
        let (invocation, at) = (word / port.components, word % port.components);
        Field::at_word(in_invocation(&component(port, at), stage, invocation), port.number, word)
    };
    (0..DRAWN_INVOCATIONS * port.components).map(field).collect()
}

fn port_words(port: &Port, stage: Stage, cases: Cases, number: usize) -> Vec<u32> {
    let is_flat = port.interpolate.as_ref().is_some_and(|how| how.starts_with("flat"));
    let word = |word: usize| {
        let (invocation, path) = (word / port.components, component(port, word % port.components));
        let bits = |scalar, copy| cases.values.bits(&path, scalar, number, copy);
        let value = |copy| match port.number {
            Number::F16 => {
                half::f16::from_bits(bits(Scalar::Float(16), copy) as u16).to_f32().to_bits()
            }
            other => bits(other.into(), copy) as u32,
        };
        if stage == Stage::Vertex {
            return value(invocation);
        }
        let corner = f32::from_bits(value(0));
        if is_flat || port.number != Number::F32 || cases.values.is_bounded(&path) {
            return value(0);
        }
        // Interpolation works with other numbers than it gives, which must not overflow or underflow.
        let corner = corner.clamp(-1e30, 1e30);
        let slope = |axis| match f32::from_bits(value(axis)) / 8.0 {
            slope if (1e-30..=1.0).contains(&slope.abs()) => slope,
            _ => 0.0,
        };
        (corner + (invocation % 2) as f32 * slope(1) + (invocation / 2) as f32 * slope(2)).to_bits()
    };
    (0..DRAWN_INVOCATIONS * port.components).map(word).collect()
}

impl EntryCall {
    /// The scalars of each binding, and then of each attribute or varying.
    pub fn inputs(&self) -> Vec<Vec<Field>> {
        let Interface { job, layouts } = &self.interface;
        let ports = job.inputs.iter().map(|port| port_fields(port, job.stage));
        layouts.iter().map(|layout| layout.fields.clone()).chain(ports).collect()
    }

    /// The scalars of each binding that it may write, and then of each thing that it returns.
    fn outputs(&self) -> Vec<Vec<Field>> {
        let Interface { job, layouts } = &self.interface;
        let written = job.bindings.iter().zip(layouts).map(|(binding, layout)| {
            if binding.kind.is_writable() { layout.fields.clone() } else { Vec::new() }
        });
        written.chain(job.outputs.iter().map(|port| port_fields(port, job.stage))).collect()
    }

    fn case(&self, cases: Cases, number: usize) -> Case {
        let Interface { job, layouts } = &self.interface;
        let contents = job.bindings.iter().zip(layouts).map(|(binding, layout)| {
            let mut words = cases.fill(&layout.fields, layout.words, number);
            if let BindingKind::Texture(texture) = binding.kind {
                let is_half = texture.format.bits == 16 && texture.format.number() == Number::F32;
                for (at, word) in words.iter_mut().enumerate() {
                    if is_half {
                        *word = f32::from_bits(*word).clamp(-65504.0, 65504.0).to_bits();
                    }
                    *word = texture.format.reread(at % TEXEL_WORDS, *word);
                }
            }
            words
        });
        let inputs = job.inputs.iter().map(|port| port_words(port, job.stage, cases, number));
        let workgroups = DISPATCHES[number % DISPATCHES.len()];
        Case { contents: contents.collect(), inputs: inputs.collect(), workgroups }
    }

    /// Its task, with no cases yet.
    pub fn task(&self) -> EntryTask {
        EntryTask::new(self.interface.job.clone(), Arc::clone(&self.shader))
    }

    pub fn plan(&self, cases: Cases) -> Result<Planned, Fault> {
        let mut task = self.task();
        let (mut inputs, outputs) = (self.inputs(), self.outputs());
        let wanted = if inputs.is_empty() { 1 } else { cases.effort.dispatches };
        let (mut planned, mut run, mut kept) = (Planned::default(), Vec::new(), Vec::new());
        for number in (0..wanted * ATTEMPTS).filter(|number| cases.includes(*number)) {
            let case = self.case(cases, number);
            let expected = expect_case(task.reference()?, &task.job, &case, Language::Wgsl)?;
            let Some(answer) = planned.keep(expected) else { continue };
            let returned = answer.outputs.into_iter().map(Option::unwrap_or_default);
            let expected = answer.contents.into_iter().chain(returned).collect();
            let given = [&case.contents[..], &case.inputs].concat();
            let before = |block: usize| case.contents.get(block).map(Vec::as_slice);
            kept.push(Expectation::new(number, &given, expected, &outputs, before));
            run.push(case);
            if kept.len() == wanted {
                break;
            }
        }
        // What a harness's results held beforehand is no input of the function's.
        let results = task.job.binding_index(OUTPUT_BINDING);
        results.into_iter().for_each(|block| inputs[block].clear());
        if !kept.is_empty() {
            task.job.cases = run;
            let task = AnyTask::Entry(Box::new(task));
            planned.trials.push(Trial { task, inputs, outputs, cases: kept });
        }
        Ok(planned)
    }
}

//! Searches a subject's units for harm, and writes down what is found.

use std::collections::BTreeSet;

use fp64_lab_evaluator::ir::{Program, SiteId};
use fp64_lab_source::Diagnostic;

use super::stage::moved;
use super::{Harmed, Setting, Stage, find};
use crate::outcome::{Cause, Rule, Witness};
use crate::search::{Replay, Sheet};
use crate::{Context, Subject, Unit};

const FLOAT_BITS: f64 = 24.0;

/// A fault, as a finding tells it.
pub struct Seen {
    /// The bytes at which its operation starts, and then each call that leads to it.
    pub offsets: Vec<usize>,
    pub rule: Rule,
    pub diagnostic: Diagnostic,
    pub cause: Cause,
    pub witness: Witness,
}

/// The setting of each of a subject's units.
pub fn settings(subject: &Subject) -> Vec<Setting> {
    let mut inlined = BTreeSet::new();
    for unit in &subject.units {
        let Ok(program) = unit.simplified() else {
            continue;
        };
        let mut sites: Vec<SiteId> = program.operations().map(|(_, x)| x.origin.site).collect();
        sites.dedup();
        let offsets = sites.into_iter().flat_map(|site| subject.offsets(program, site));
        inlined
            .extend(offsets.filter(|at| !unit.span.as_ref().is_some_and(|own| own.contains(at))));
    }
    let is_whole = subject.units.iter().any(|unit| unit.context == Context::EntryPoint);
    let setting = |unit: &Unit| {
        let is_called = unit.span.clone().is_some_and(|own| inlined.range(own).next().is_some());
        let is_bounded = unit.parameters.iter().any(|name| subject.realistic.ends(name).is_some());
        match unit.context {
            Context::Called if is_called && !is_bounded => Setting::Helper,
            Context::Called if !is_whole => Setting::Library,
            _ => Setting::Shader,
        }
    };
    subject.units.iter().map(setting).collect()
}

/// The faults of one unit. An operation of a flavor is judged by its bound instead.
pub fn search(subject: &Subject, unit: &Unit, setting: Setting) -> Vec<Seen> {
    let Some(program) = unit.simplified().ok().filter(|_| unit.bound.is_none()) else {
        return Vec::new();
    };
    let stage = Stage::new(subject, unit, program);
    find(&stage, setting).iter().map(|harmed| seen(subject, unit, &stage, harmed)).collect()
}

/// The fault that a replay names, on the inputs that it gives. Any others keep their values.
pub fn replay(
    subject: &Subject,
    unit: &Unit,
    program: &Program,
    replay: &Replay,
) -> Result<Seen, Diagnostic> {
    let stage = Stage::new(subject, unit, program);
    let is_named = |harmed: &Harmed| replay.harm() == Some((harmed.rule(), harmed.at.index()));
    let harmed =
        find(&stage, Setting::Library).into_iter().find(is_named).ok_or_else(Replay::stale)?;
    let sample =
        stage.with_inputs(&harmed.sample, |port, by| replay.input(&stage.inputs, port, by));
    replay.check_inputs(unit, &stage.inputs, &sample.case)?;
    Ok(seen(subject, unit, &stage, &Harmed { sample, ..harmed }))
}

fn seen(subject: &Subject, unit: &Unit, stage: &Stage, harmed: &Harmed) -> Seen {
    let (&Harmed { at, harm, ref sample, .. }, rule, program) =
        (harmed, harmed.rule(), stage.program);
    let [right, wrong] =
        [harmed.meant.as_ref(), Some(&harmed.wrong)].map(|x| stage.rerun(sample, x));
    let sheet = Sheet { unit, inputs: &stage.inputs, case: &sample.case, at };
    let rewrite = format!("{rule}: {}", harmed.change);
    let witness = sheet.witness(Replay::of_harm(rule, at), rewrite, &right, &wrong, true);
    let bits_lost = (FLOAT_BITS + libm::log2(moved(&right, &wrong, 0.0))).max(0.0).floor();
    // One difference may be added to in several functions, and is still one cause.
    let first = harmed.operations.first().copied().unwrap_or(at);
    Seen {
        offsets: subject.offsets(program, program[at].origin.site).collect(),
        rule,
        diagnostic: subject.blame(program, at, &harmed.message),
        cause: subject.cause(unit, program, harm, first, &harmed.operations),
        witness: Witness { bits_lost, ..witness },
    }
}

//! Checks generated programs, and groups their differences by cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use fp64_lab_check::{Effort, Header, KnownFault, Signature, UNITS_AT_ONCE, check};
use fp64_lab_results::{Check, Difference, FoundCause, Generated, slug};
use fp64_lab_runners::{Executor, RunnerName};
use rayon::prelude::*;

use super::known::Known;
use super::reduce::Flat;
use super::{Checker, with_cases};
use crate::progress::Progress;

/// One program's differences that seem to have one cause.
struct Occurrence<'a> {
    program: u64,
    function: String,
    /// The program, reduced unless a known message told the cause.
    shader: Flat,
    first: Difference,
    known: Option<&'a KnownFault>,
}

/// Reductions run one runner hundreds of times, so they take the one that is quickest to ask.
fn slowness(difference: &Difference) -> u8 {
    let name = difference.runner.split(':').next().and_then(|name| name.parse::<RunnerName>().ok());
    match name.map(|name| name.row().executor) {
        Some(Executor::Evaluator) | None => 0,
        Some(Executor::Wgpu(_)) => 1,
        Some(Executor::Chromium(_)) => 2,
        Some(Executor::Native) => 3,
    }
}

impl Checker<'_> {
    /// Checks `count` programs. Each new cause's smallest shader is saved in `out`, if that is given.
    pub fn generate(&self, count: u32, seed: u32, out: Option<&Path>) -> Result<Generated> {
        let known = Known::new(*self)?;
        let mut generated = Generated { programs: count, seed, ..Generated::default() };
        let (progress, mut occurrences) = (Progress::new("checking", count as usize), Vec::new());
        for first in (0..count).step_by(UNITS_AT_ONCE) {
            let numbers = first..count.min(first.saturating_add(UNITS_AT_ONCE as u32));
            let programs = Vec::from_iter(numbers.map(|at| u64::from(seed) << 32 | u64::from(at)));
            let checked = self.check_programs(&programs)?;
            checked.iter().for_each(|(_, check)| generated.count(&check.checked));
            let each = programs.par_iter().zip(checked);
            let each =
                each.map(|(program, (flat, check))| self.explain(*program, &flat, check, &known));
            occurrences.extend(each.collect::<Result<Vec<_>>>()?.into_iter().flatten());
            progress.advance(programs.len(), &format!("{} differences", occurrences.len()));
        }
        generated.causes = self.group(occurrences, out)?;
        Ok(generated)
    }

    fn check_programs(&self, programs: &[u64]) -> Result<Vec<(Flat, Check)>> {
        let read = |program: &u64| {
            let flat = Flat { text: fp64_lab_generate::program(*program), glsl: None };
            let name = if flat.text.contains("fn main(") { "main" } else { "test" };
            Ok((self.units_of(&flat, Some(name))?, flat))
        };
        let (shaders, flats): (Vec<_>, Vec<_>) =
            programs.par_iter().map(read).collect::<Result<_>>()?;
        Ok(flats
            .into_iter()
            .zip(check(&with_cases(&shaders, Effort::QUICK), self.runners))
            .collect())
    }

    /// Reduces a program's differences, until each is shown by a reduced shader or has a known message.
    fn explain<'k>(
        &self,
        program: u64,
        flat: &Flat,
        check: Check,
        known: &'k Known,
    ) -> Result<Vec<Occurrence<'k>>> {
        let (mut left, mut occurrences) = (check.differences, Vec::new());
        left.sort_by_key(slowness);
        while let Some(first) = left.first().cloned() {
            let function = first.function.clone();
            if let known @ Some(fault) = known.of_whole(&first, &flat.text) {
                left.retain(|other| !fault.header.signature.explains(other, &flat.text));
                let shader = flat.clone();
                occurrences.push(Occurrence { program, function, shader, first, known });
                continue;
            }
            let shader = self.shrink(flat, &first, Effort::QUICK);
            let runners =
                self.runners.iter().filter(|x| left.iter().any(|y| y.runner == x.target().id()));
            let checker = Checker { runners: &Vec::from_iter(runners.copied()), ..*self };
            let shown = checker.check_flat(&shader, Some(&function), Effort::QUICK)?.differences;
            let is_shown = |other: &Difference| {
                shown.iter().any(|x| (&x.runner, x.symptom) == (&other.runner, other.symptom))
            };
            left.retain(|other| other.runner != first.runner && !is_shown(other));
            let known = known.of_reduced(&first, &shader.text);
            occurrences.push(Occurrence { program, function, shader, first, known });
        }
        Ok(occurrences)
    }

    /// Counts each occurrence under its known fault, or else under the smallest new one that fits.
    fn group(
        &self,
        mut occurrences: Vec<Occurrence>,
        out: Option<&Path>,
    ) -> Result<Vec<FoundCause>> {
        occurrences.sort_by_cached_key(|one| fp64_lab_reduce::tokens(&one.shader.text));
        let (mut new, mut known) = (Vec::<(Signature, FoundCause)>::new(), BTreeMap::new());
        for occurrence in occurrences {
            let Occurrence { first, shader, .. } = &occurrence;
            let alike =
                new.iter_mut().find(|(signature, _)| signature.explains(first, &shader.text));
            let cause = match (occurrence.known, alike) {
                (Some(fault), _) => {
                    known.entry(&fault.name).or_insert_with(|| describe(fault.clone(), None))
                }
                (None, Some((_, cause))) => cause,
                (None, None) => {
                    new.push(self.new_cause(occurrence, out)?);
                    continue;
                }
            };
            cause.programs.push(occurrence.program);
        }
        let mut causes =
            Vec::from_iter(new.into_iter().map(|(_, cause)| cause).chain(known.into_values()));
        causes.sort_by_key(|cause| (!cause.is_new, Reverse(cause.programs.len())));
        Ok(causes)
    }

    fn new_cause(
        &self,
        occurrence: Occurrence,
        out: Option<&Path>,
    ) -> Result<(Signature, FoundCause)> {
        let Occurrence { program, function, shader, first, .. } = occurrence;
        let all = self.check_flat(&shader, Some(&function), Effort::QUICK)?.differences;
        let mut difference =
            all.iter().find(|x| x.runner == first.runner).unwrap_or(&first).clone();
        let signature = Signature::of(&shader.text, &difference, &all);
        let summary = signature.message.clone().unwrap_or_else(|| signature.needs.join(", "));
        let header = Header {
            tool: difference.blame.clone(),
            summary: format!("{}: {summary}", difference.symptom),
            rule: None,
            workaround: None,
            signature: signature.clone(),
        };
        let name = slug(&format!("{} {program:x}", difference.runner));
        let fault = KnownFault { name, header, wgsl: shader.text };
        difference.file = out.unwrap_or(Path::new("")).join(format!("{}.wgsl", fault.name));
        if let Some(folder) = out {
            let save = |text: String| {
                std::fs::create_dir_all(folder)?;
                fp64_lab_storage::write_atomically(&difference.file, text.as_bytes())
            };
            save(fault.text()?)
                .with_context(|| format!("cannot write {}", difference.file.display()))?;
        }
        Ok((signature, FoundCause { programs: vec![program], ..describe(fault, Some(difference)) }))
    }
}

fn describe(fault: KnownFault, difference: Option<Difference>) -> FoundCause {
    let KnownFault { name, header, wgsl } = fault;
    FoundCause {
        name,
        is_new: difference.is_some(),
        tool: header.tool,
        summary: header.summary,
        runners: header.signature.runners,
        programs: Vec::new(),
        shader: wgsl,
        difference,
    }
}

//! Runs units on runners, and holds each answer against the reference.

use fp64_lab_kernel::{Answer, Fault, Language, contain_panic};
use fp64_lab_results::{Check, Checked, Difference, Symptom, Target, Verdict};
use fp64_lab_runners::{OTHER_STAGE, Runner, Task};
use rayon::prelude::*;
use serde_json::Value;

use crate::blame::{self, Witness};
use crate::trial::{AnyTask, Blocks, Trial, Wrong};
use crate::unit::{Cases, Planned, Unit};

/// The units that are in memory at once. It is what `msl-llvm` compiles in one batch.
pub const UNITS_AT_ONCE: usize = 48;

/// How naga says that a back end's language has no way to express something.
const DECLARED_LACKS: [&str; 7] = [
    "GLSL cannot bitcast",
    "is not supported in GLSL",
    "sampling is unsupported",
    "unsupported width",
    "unsupported external",
    "used with multiple samplers",
    "Capability Capabilities(",
];

/// The first wrong result of each of a trial's cases, and how many results were compared.
type Judged = Result<(Vec<Option<Wrong>>, usize), Fault>;

/// Checks each unit on its cases, and gives their outcomes in order.
pub fn check(units: &[(&Unit, Cases)], runners: &[&dyn Runner]) -> Vec<Check> {
    units.chunks(UNITS_AT_ONCE).flat_map(|units| check_together(units, runners)).collect()
}

fn check_together(units: &[(&Unit, Cases)], runners: &[&dyn Runner]) -> Vec<Check> {
    let plans: Vec<_> = units.par_iter().map(|(unit, cases)| unit.plan(*cases)).collect();
    let trials = Vec::from_iter(plans.iter().flatten().flat_map(|plan| &plan.trials));
    let on_one = |runner: &&dyn Runner| -> Vec<Judged> {
        trials.par_chunks(runner.batch_size()).flat_map(|batch| run(*runner, batch)).collect()
    };
    let judged: Vec<Vec<Judged>> = runners.par_iter().map(on_one).collect();
    let mut first = 0;
    let outcome = |((unit, _), plan): (&(&Unit, Cases), &Result<Planned, Fault>)| {
        let own = first..first + plan.as_ref().map_or(0, |plan| plan.trials.len());
        first = own.end;
        let rows =
            runners.iter().zip(&judged).map(|(runner, all)| (runner.target(), &all[own.clone()]));
        outcome(unit, plan, &Vec::from_iter(rows))
    };
    units.iter().zip(&plans).map(outcome).collect()
}

fn run(runner: &dyn Runner, batch: &[&Trial]) -> Vec<Judged> {
    let (mut lanes, mut entries) = (Vec::new(), Vec::new());
    for trial in batch {
        match &trial.task {
            AnyTask::Lanes(task) => lanes.push(&**task),
            AnyTask::Entry(task) => entries.push(&**task),
        }
    }
    let (mut lanes, mut entries) =
        match contain_panic(|| Ok((runner.run_batch(&lanes), runner.run_entries(&entries)))) {
            Ok((lanes, entries)) => (lanes.into_iter(), entries.into_iter()),
            Err(panic) if batch.len() == 1 => return vec![Err(panic)],
            Err(_) => return batch.iter().flat_map(|trial| run(runner, &[trial])).collect(),
        };
    let silent = || Fault::failed("the runner gave no answer");
    let judge = |trial: &&Trial| {
        let blocks: Blocks = match &trial.task {
            AnyTask::Lanes(task) => {
                let words = lanes.next().ok_or_else(silent)?.map_err(|why| excuse(task, why))?;
                words
                    .chunks(task.job.output_stride())
                    .map(|lane| vec![Some(lane.to_vec())])
                    .collect()
            }
            AnyTask::Entry(_) => {
                let blocks = |Answer { contents, outputs }| {
                    contents.into_iter().map(Some).chain(outputs).collect()
                };
                entries.next().ok_or_else(silent)??.into_iter().map(blocks).collect()
            }
        };
        trial.judge(&blocks)
    };
    batch.iter().map(judge).collect()
}

/// GLSL gives some value for a division by zero, as any GPU does, where a processor stops.
fn excuse(task: &Task, fault: Fault) -> Fault {
    let is_trap = matches!(&fault, Fault::Exited { status, .. } if status == "signal: 8");
    if is_trap && task.job.kernel.language == Language::Glsl {
        return Fault::Uncovered("the processor cannot divide an integer by zero".to_owned());
    }
    fault
}

/// What a fault says of the tools under test, unless it is only a lack.
pub fn symptom(fault: &Fault) -> Option<Symptom> {
    match fault {
        Fault::Unsupported(_) | Fault::Uncovered(_) => None,
        Fault::Untranslated(why) if DECLARED_LACKS.iter().any(|words| why.contains(words)) => None,
        Fault::Untranslated(why) if why.contains("panicked: ") => Some(Symptom::Crashed),
        Fault::Exited { status, .. } if status.starts_with("signal") => Some(Symptom::Crashed),
        Fault::TimedOut(_) => Some(Symptom::TimedOut),
        Fault::Untranslated(_) | Fault::Failed(_) | Fault::Exited { .. } => Some(Symptom::Refused),
        Fault::Panicked(_) | Fault::Crashed { .. } | Fault::NotStarted { .. } => {
            Some(Symptom::Crashed)
        }
    }
}

impl Unit {
    pub(crate) fn row(&self, runner: String, verdict: Verdict, message: Option<String>) -> Checked {
        Checked {
            file: self.file.clone(),
            function: self.name.clone(),
            is_entry_point: self.is_entry_point,
            runner,
            verdict,
            inputs: 0,
            left_out: 0,
            compared: 0,
            indeterminate: 0,
            message,
        }
    }

    pub(crate) fn difference(&self, runner: String, symptom: Symptom, blame: String) -> Difference {
        Difference {
            file: self.file.clone(),
            function: self.name.clone(),
            line: self.line,
            runner,
            symptom,
            blame,
            case: None,
            input: Default::default(),
            output: None,
            right: Value::Null,
            got: Value::Null,
            message: None,
        }
    }
}

/// A unit's rows and differences, from what each target made of each of its trials.
fn outcome(unit: &Unit, plan: &Result<Planned, Fault>, rows: &[(&Target, &[Judged])]) -> Check {
    let plan = match plan {
        Ok(plan) => plan,
        Err(fault) => return without_reference(unit, fault, rows),
    };
    let mut check = Check::default();
    for (target, judged) in rows {
        let faults =
            || judged.iter().enumerate().filter_map(|(at, x)| Some((at, x.as_ref().err()?)));
        if faults().any(|(_, fault)| matches!(fault, Fault::Unsupported(why) if why == OTHER_STAGE))
        {
            continue;
        }
        let mut row = unit.row(target.id(), Verdict::Skipped, None);
        row.left_out = plan.left_out.values().sum();
        let mut first_wrong = None;
        for (at, (trial, judged)) in plan.trials.iter().zip(*judged).enumerate() {
            let Ok((cases, compared)) = judged else { continue };
            row.inputs += cases.len();
            row.compared += compared;
            row.indeterminate += trial.cases.iter().map(|case| case.indeterminate).sum::<usize>();
            let wrong =
                cases.iter().enumerate().find_map(|(case, x)| Some((at, case, x.as_ref()?)));
            first_wrong = first_wrong.or(wrong);
        }
        let witnesses = |at: usize| rows.iter().map(move |(target, judged)| (*target, &judged[at]));
        let of_glsl = unit.is_glsl().then(|| blame::for_glsl(target));
        let failure = faults().find_map(|(at, fault)| Some((at, fault, symptom(fault)?)));
        if let Some((at, case, wrong)) = first_wrong {
            let witnesses = witnesses(at).filter_map(|(target, judged)| {
                let (cases, _) = judged.as_ref().ok()?;
                let agrees = cases[case].as_ref() == Some(wrong);
                Some(Witness { target, is_wrong: cases[case].is_some(), agrees })
            });
            let blame =
                of_glsl.unwrap_or_else(|| blame::for_value(target, &Vec::from_iter(witnesses)));
            let Wrong { output, right, got } = wrong.clone();
            row.verdict = Verdict::Fail;
            check.differences.push(Difference {
                case: Some(plan.trials[at].cases[case].number),
                input: plan.trials[at].input(case),
                output: Some(output),
                right,
                got,
                ..unit.difference(target.id(), Symptom::WrongValue, blame)
            });
        } else if let Some((at, fault, found)) = failure {
            let witnesses = witnesses(at).filter_map(|(target, judged)| {
                let is_wrong =
                    judged.as_ref().map_or_else(|x| symptom(x).map(|_| true), |_| Some(false))?;
                Some(Witness { target, is_wrong, agrees: is_wrong })
            });
            let blame = of_glsl
                .unwrap_or_else(|| blame::for_fault(target, fault, &Vec::from_iter(witnesses)));
            (row.verdict, row.message) = (Verdict::Error, Some(fault.to_string()));
            let message = row.message.clone();
            check
                .differences
                .push(Difference { message, ..unit.difference(target.id(), found, blame) });
        } else if row.compared > 0 {
            row.verdict = Verdict::Pass;
        } else {
            let lack = faults().next().map(|(_, lack)| lack.to_string());
            row.message = Some(lack.unwrap_or_else(|| why_nothing_counts(plan, &row)));
        }
        check.checked.push(row);
    }
    check
}

fn why_nothing_counts(plan: &Planned, row: &Checked) -> String {
    match plan.left_out.iter().max_by_key(|(_, count)| **count) {
        Some((why, _)) if row.inputs == 0 => format!("every input is undefined: {why}"),
        _ if row.indeterminate > 0 => "it runs, but the language fixes none of its results".into(),
        _ => "it runs, but gives no results".into(),
    }
}

/// No runner is asked, since nothing could say that an input is safe to run or an answer right.
fn without_reference(unit: &Unit, fault: &Fault, rows: &[(&Target, &[Judged])]) -> Check {
    let message = Some(match (&unit.call, fault) {
        (Err(_), _) => fault.to_string(),
        _ => format!("the reference cannot run it: {fault}"),
    });
    let skipped =
        |(target, _): &(&Target, _)| unit.row(target.id(), Verdict::Skipped, message.clone());
    let mut check = Check { checked: rows.iter().map(skipped).collect(), ..Check::default() };
    if let Some(symptom) = symptom(fault) {
        let (runner, message) = (blame::REFERENCE.to_string(), Some(fault.to_string()));
        check.checked.retain(|row| row.runner != runner);
        check.checked.insert(0, unit.row(runner.clone(), Verdict::Error, message.clone()));
        let blame = blame::for_reference(fault, unit.is_parsed());
        check.differences.push(Difference { message, ..unit.difference(runner, symptom, blame) });
    }
    check
}

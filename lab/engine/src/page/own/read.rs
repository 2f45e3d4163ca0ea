//! Judges what a device saved from a page of the user's own code, as the cells of one shader.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use fp64_lab_kernel::Fault;
use fp64_lab_page::{Recording, Track};
use fp64_lab_results::{
    Cause, Cell, CellId, Difference, Effect, Results, ShaderFunction, ShaderInfo, Subject, Symptom,
    Verdict,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::calls::{Calls, Judged, Loss};
use super::draws::{Draws, Moved};
use super::survey::{Asks, Question, Survey, digest_of};
use crate::lab::Lab;
use crate::notes::note;
use crate::selection::Selection;

/// What one API and stage made of one question.
struct Outcome {
    judged: usize,
    failed: usize,
    message: String,
    /// The input that shows a failure, the name of its result, the right one and the one it got.
    shown: Option<(BTreeMap<String, Value>, String, [Value; 2])>,
}

/// The results of a recording whose header has this `survey`.
pub(in crate::page) fn judge_survey(
    lab: &Lab,
    recording: &Recording,
    survey: &Value,
) -> Result<Results> {
    const DAMAGED: &str = "it is damaged; save it from the page again";
    let survey = Survey::deserialize(survey).context(DAMAGED)?;
    let is_whole = |question: &Question| match &question.asks {
        Asks::Calls(calls) => calls.is_whole(),
        Asks::Draws(draws) => draws.is_whole(),
        Asks::Nothing(_) => true,
    };
    ensure!(survey.questions.iter().all(is_whole), DAMAGED);

    let name = survey.path.display().to_string();
    if digest_of(&survey.path).is_ok_and(|today| today != survey.digest) {
        note(format!(
            "note: {name} has changed since the page was written; this is the older code"
        ));
    }
    let functions = survey.questions.iter().map(|question| ShaderFunction {
        name: question.name.clone(),
        location: question.location.clone(),
    });
    let (digest, functions) = (survey.digest.clone(), functions.collect());
    let shader = ShaderInfo { name, digest, functions, ..ShaderInfo::default() };
    let cells = survey.questions.iter().flat_map(|question| {
        recording.tracks.iter().filter_map(|track| cell(&survey, shader.subject(), question, track))
    });
    let mut results = Results {
        started: recording.started.clone(),
        targets: recording.tracks.iter().map(|track| track.target.clone()).collect(),
        cells: cells.collect(),
        shaders: vec![shader],
        ..lab.start_results(&Selection::default(), &[])
    };
    if results.cells.iter().all(|cell| cell.verdict == Verdict::Skipped) {
        let why = results.cells.first().map(Cell::outcome);
        bail!("nothing ran on the device: {}", why.as_deref().unwrap_or("it offered no API"));
    }
    // What the page could not ask of a question must not hide behind the part that passed.
    for Question { name, gaps, .. } in survey.questions.iter().filter(|it| !it.gaps.is_empty()) {
        let beside = results.cells.iter().filter(|cell| cell.probe == *name).map(|cell| {
            let id = CellId { probe: format!("part of {name}"), ..cell.id() };
            Cell::without_answer(id, Cause::NotCovered, gaps.join("; "))
        });
        results.cells.extend(Vec::from_iter(beside));
    }
    results.assess(&lab.baseline(&results)?);
    Ok(results)
}

/// A question's cell, unless it is for another API or stage.
fn cell(survey: &Survey, subject: Subject, question: &Question, track: &Track) -> Option<Cell> {
    let id = CellId { subject, probe: question.name.clone(), target: track.target.id() };
    let outcome = match &question.asks {
        Asks::Calls(calls) if calls.batches.iter().any(|batch| track.has(&batch.job)) => {
            of_calls(calls, track)
        }
        Asks::Draws(draws) if draws.draws.iter().any(|draw| track.has(&draw.job)) => {
            of_draws(draws, track)
        }
        Asks::Calls(_) | Asks::Draws(_) => return None,
        Asks::Nothing(why) => Err(Fault::Unsupported(why.clone())),
    };
    let replay = question.arguments.clone();
    let Outcome { judged, failed, message, shown } = match outcome {
        Ok(outcome) => outcome,
        Err(fault) => {
            let cause = match fault {
                Fault::Unsupported(_) => Cause::Unsupported,
                Fault::TimedOut(_) => Cause::TimedOut,
                _ => Cause::Failed,
            };
            return Some(Cell { replay, ..Cell::without_answer(id, cause, fault.to_string()) });
        }
    };
    let difference = shown.map(|(input, output, [right, got])| Difference {
        file: question.location.as_ref().map_or(&survey.path, |at| &at.file).clone(),
        function: question.name.clone(),
        line: question.location.as_ref().map(|at| at.line),
        runner: track.target.id(),
        symptom: Symptom::WrongValue,
        blame: "the browser's compiler or the driver".to_owned(),
        case: None,
        input,
        output: Some(output),
        right,
        got,
        message: None,
    });
    let lines = question.predictions.iter().filter_map(|one| Some(one.location.as_ref()?.line));
    let predicted = lines.take(1).map(|line| match failed {
        0 => format!(", though the audit says that another compiler may break line {line}"),
        _ => format!("; the audit says that a compiler may break line {line}"),
    });
    Some(Cell {
        verdict: if failed > 0 { Verdict::Fail } else { Verdict::Pass },
        judged,
        failed,
        cause: None,
        difference: difference.map(Box::new),
        replay,
        ..Cell::without_answer(id, Cause::Failed, message + &String::from_iter(predicted))
    })
}

fn of_calls(calls: &Calls, track: &Track) -> Result<Outcome, Fault> {
    let Judged { calls, lost, first } = calls.judge(|job| track.words(job))?;
    let message = match lost {
        0 => format!("keeps its answer on {calls} inputs"),
        _ => format!("loses its answer on {lost} of {calls} inputs"),
    };
    let shown = first.map(|Loss { input, output, right, got }| {
        (input.into_iter().collect(), output.to_owned(), [right, got])
    });
    Ok(Outcome { judged: calls, failed: lost, message, shown })
}

fn of_draws(draws: &Draws, track: &Track) -> Result<Outcome, Fault> {
    let Moved { compared, visible, worst: (draw, movement, got) } =
        draws.judge(|job| track.words(job))?;
    let worst = match movement.effect {
        Effect::Moves => format!("the furthest by {:.2} pixels", movement.pixels),
        Effect::Vanishes => "and one vanishes".to_owned(),
        Effect::Appears => "and one appears that should be hidden".to_owned(),
        Effect::NotANumber => "and one is not a number".to_owned(),
    };
    let message = match visible {
        0 => format!("keeps each vertex within {:.2} pixels, of {compared}", movement.pixels),
        _ => format!("moves {visible} of {compared} vertices, {worst}"),
    };
    let shown = (visible > 0).then(|| {
        let pixel = |clip| match draw.positions.pixel(clip) {
            Some([x, y]) => json!(format!("({x:.2}, {y:.2})")),
            None => json!("none"),
        };
        let input = [("draw", draw.number), ("vertex", movement.vertex)];
        let input = input.map(|(name, number)| (name.to_owned(), json!(number))).into();
        (input, "pixel".to_owned(), [draw.positions.right[movement.vertex], got].map(pixel))
    });
    Ok(Outcome { judged: compared, failed: visible, message, shown })
}

//! The cells of the draws that a capture has of a shader: one for each entry point on each target.

use std::collections::BTreeMap;

use fp64_lab_results::{
    Cause, Cell, CellId, Displacement, Effect, Evidence, Replay, ReplayedDraws, VISIBLE_PIXELS,
    Verdict,
};
use fp64_lab_runners::Runner;

use crate::lab::Lab;
use crate::replay::{Request, replay, suits, was_tried};
use crate::shader::Shader;

/// Replays a shader's draws, if it is from a capture.
pub fn cells(lab: &Lab, shader: &Shader, runners: &[&dyn Runner]) -> Vec<Cell> {
    let Some(((capture, file), folder)) = shader.recorded.as_ref().zip(shader.path.parent()) else {
        return Vec::new();
    };
    let targets = Vec::from_iter(runners.iter().map(|runner| runner.target().clone()));
    // The audit speaks for what is only modelled.
    let counts =
        |x: &&dyn Runner| x.target().evidence > Evidence::Model && suits(x.target(), &targets);
    let runners = &Vec::from_iter(runners.iter().copied().filter(counts));
    let (only, threshold) = (Some(&**file), VISIBLE_PIXELS);
    let replay = replay(lab, Request { capture, folder, only, runners, model: None, threshold });
    let mut groups: BTreeMap<_, Vec<&ReplayedDraws>> = BTreeMap::new();
    for row in &replay.checked {
        groups.entry((&row.function, &row.runner)).or_default().push(row);
    }
    let cell = |((function, target), rows): ((&String, &String), Vec<&ReplayedDraws>)| {
        // A baseline takes this for an overload of the entry point, and so keeps it while that lasts.
        let probe = format!("{function}(draws)");
        let id = CellId { subject: shader.info.subject(), probe, target: target.clone() };
        let cell = cell(id, &rows, &replay);
        let command = ["check".to_owned(), folder.display().to_string()];
        Cell {
            replay: if cell.verdict == Verdict::Pass { Vec::new() } else { command.into() },
            ..cell
        }
    };
    groups.into_iter().map(cell).collect()
}

fn cell(id: CellId, rows: &[&ReplayedDraws], replay: &Replay) -> Cell {
    let with = |verdict| rows.iter().filter(move |row| row.verdict == verdict);
    let why = |verdict| with(verdict).find_map(|row| row.message.clone());
    let judged = rows.iter().map(|row| row.compared).sum();
    let is_own = |x: &&Displacement| {
        rows.iter().any(|row| row.runner == x.runner && row.draws.contains(&x.draw))
    };
    let displaced = replay.differences.iter().find(is_own);
    let untried = rows.iter().find(|row| !was_tried(row)).and_then(|row| row.message.clone());
    let (verdict, cause, message) = match (with(Verdict::Fail).next(), why(Verdict::Error)) {
        (Some(_), _) => (Verdict::Fail, None, displaced.map(describe)),
        (None, Some(why)) => (Verdict::Error, Some(Cause::Failed), Some(why)),
        // A draw that did not run may be the one that jitters, so the others are no pass.
        _ if untried.is_some() => (Verdict::Skipped, Some(Cause::NotCovered), untried),
        _ if judged == 0 => (Verdict::Skipped, Some(Cause::NotCovered), why(Verdict::Skipped)),
        _ => {
            let count: usize = with(Verdict::Skipped).map(|row| row.draws.len()).sum();
            let rest =
                |why| format!("passes on {judged} vertices, but for {count} of its draws: {why}");
            (Verdict::Pass, None, why(Verdict::Skipped).map(rest))
        }
    };
    Cell { verdict, cause, message, judged, ..Cell::without_answer(id, Cause::NotCovered, "") }
}

fn describe(Displacement { effect, pixels, draw, line, function, .. }: &Displacement) -> String {
    let what = match effect {
        Effect::Moves => format!("moves a vertex {pixels:.2} px"),
        Effect::Vanishes => "makes a vertex vanish".to_owned(),
        Effect::Appears => "makes a vertex appear".to_owned(),
        Effect::NotANumber => "makes a vertex NaN or infinite".to_owned(),
    };
    let cause = line.map(|line| format!(", because of line {line} in `{function}`"));
    format!("{what} in draw {draw}{}", cause.unwrap_or_default())
}

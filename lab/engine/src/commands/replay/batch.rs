//! Draws that share one job, with the positions that the shader as written gives them.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use fp64_lab_capture::Draw;
use fp64_lab_kernel::{Fault, contain_panic};
use fp64_lab_results::{Clip, Effect, Evidence, Movement, Positions};
use fp64_lab_runners::{Runner, Task};
use rayon::prelude::*;

use super::shader::{VertexShader, clips};

/// Some draws of one shader.
pub(super) struct Batch<'a> {
    pub shader: &'a VertexShader<'a>,
    /// Each draw's place in the capture, and what is right for it.
    pub draws: Vec<(usize, Positions)>,
    pub task: Task,
}

/// What a runner made of one draw.
pub(super) struct Drawn {
    pub got: Vec<Clip>,
    pub movements: Vec<Movement>,
}

/// A draw's place in the capture, and why it cannot be replayed.
pub(super) type Refusal = (usize, String);

/// An error on one line, without the excerpt that a diagnostic draws.
pub(super) fn reason(error: anyhow::Error) -> String {
    match error.downcast::<fp64_lab_source::Diagnostic>() {
        Ok(diagnostic) => diagnostic.one_line(),
        Err(other) => format!("{other:#}").lines().take(1).collect(),
    }
}

/// What a runner does to a draw's vertices, unless it left one out.
///
/// The model seeks the worst for each vertex, and so finds a NaN in the unused ones that engines
/// leave far out of view. Those count only where a real compiler gives one.
pub(super) fn movements(on: &dyn Runner, of: &Positions, got: &[Clip]) -> Option<Vec<Movement>> {
    let mut movements = of.movements(got)?;
    movements.retain(|movement| {
        let is_seen = || of.pixel(of.right[movement.vertex]).is_some_and(|at| of.is_in_view(at));
        on.target().evidence != Evidence::Model
            || movement.effect != Effect::NotANumber
            || is_seen()
    });
    Some(movements)
}

impl<'a> Batch<'a> {
    /// One batch for all the draws if they can share a kernel, and otherwise one for each.
    pub fn of(shader: &'a VertexShader, places: &[usize]) -> Vec<Result<Self, Refusal>> {
        let made = contain_panic(|| Ok(Self::new(shader, places)));
        match (made.unwrap_or_else(|panic| Err(panic.into())), places) {
            (Ok(batch), _) => vec![Ok(batch)],
            (Err(why), &[only]) => vec![Err((only, reason(why)))],
            (Err(_), _) => places.par_iter().flat_map(|at| Self::of(shader, &[*at])).collect(),
        }
    }

    fn new(shader: &'a VertexShader, places: &[usize]) -> Result<Self> {
        let draws = Vec::from_iter(places.iter().map(|at| &shader.capture.draws[*at]));
        let task = Task::new(shader.job(&draws, &draws, &BTreeSet::new())?);
        let mut right = &clips(&task.job, &task.run_strict()?)[..];
        let mut placed = Vec::new();
        for (at, draw) in places.iter().zip(draws) {
            let Some(own) = right.split_off(..draw.vertices.len()) else {
                bail!("the reference left out a vertex");
            };
            let positions = shader.positions(draw, own);
            ensure!(positions.movements(own).is_some(), "the reference left out a vertex");
            ensure!(!positions.are_all_lost(), "as it is written, no vertex has a finite position");
            placed.push((*at, positions));
        }
        Ok(Self { shader, draws: placed, task })
    }

    /// A batch for each of its draws, in which every uniform is a real one.
    pub fn singles(&self) -> Vec<Result<Self, Refusal>> {
        let single = |((at, positions), draw): (&(usize, Positions), &Draw)| {
            let job = self.shader.job(&[draw], &[draw], &BTreeSet::new());
            let task = Task::new(job.map_err(|why| (*at, reason(why)))?);
            Ok(Self { shader: self.shader, draws: vec![(*at, positions.clone())], task })
        };
        self.draws.par_iter().zip(self.recorded()).map(single).collect()
    }

    /// The draws themselves.
    pub fn recorded(&self) -> Vec<&'a Draw> {
        self.draws.iter().map(|(at, _)| &self.shader.capture.draws[*at]).collect()
    }

    /// What a runner's words say of each draw.
    pub fn judge(&self, runner: &dyn Runner, words: &[u32]) -> Result<Vec<Drawn>, Fault> {
        let mut got = &clips(&self.task.job, words)[..];
        let judge = |(_, positions): &(usize, Positions)| {
            let own = got.split_off(..positions.right.len())?;
            Some(Drawn { got: own.into(), movements: movements(runner, positions, own)? })
        };
        let drawn: Option<_> = self.draws.iter().map(judge).collect();
        drawn.ok_or_else(|| Fault::failed("it gave no position for some vertex"))
    }
}

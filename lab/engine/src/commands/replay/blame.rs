//! Finds the line that displaces a draw, by running it again on the same runner with fences.
//!
//! A fence stops a compiler from rewriting across it. The shader's lines are put in order, and the
//! search looks for the shortest start of that list whose fences put the draw back. The last line
//! of that start is the answer: the draw moves without its fences, and not with them.

use std::cell::Cell;
use std::collections::BTreeSet;

use anyhow::{Context, Result};
use fp64_lab_kernel::contain_panic;
use fp64_lab_results::{Effect, LineEvidence, Movement};
use fp64_lab_runners::{Runner, Task};

use super::batch::{Batch, movements};
use super::shader::{Line, clips};

/// One displaced draw on one runner.
pub(super) struct Search<'a> {
    pub batch: &'a Batch<'a>,
    /// The draw's place in the batch.
    pub draw: usize,
    pub runner: &'a dyn Runner,
    /// Its worst vertex, with no fences.
    pub worst: Movement,
    pub threshold: f64,
    /// How many more trials it may make.
    pub trials_left: Cell<usize>,
}

impl Search<'_> {
    /// The draw's worst vertex with fences on some lines.
    fn trial(&self, lines: &[Line]) -> Result<Movement> {
        let left = self.trials_left.get().checked_sub(1);
        self.trials_left.set(left.context(
            "it is none of the lines that other runners show; to search, name this --runner alone",
        )?);
        let (draws, fenced) =
            (self.batch.recorded(), BTreeSet::from_iter(lines.iter().map(|x| x.number)));
        let task =
            Task::new(self.batch.shader.job(&draws, &draws[self.draw..=self.draw], &fenced)?);
        let got = clips(&task.job, &contain_panic(|| self.runner.run(&task))?);
        let movements = movements(self.runner, &self.batch.draws[self.draw].1, &got);
        let movements = movements.context("it gave no position for some vertex")?;
        // A vertex that was displaced into view is no longer compared once it is back outside.
        let unmoved = Movement { effect: Effect::Moves, pixels: 0.0, ..self.worst };
        Ok(Movement::worst(&movements).unwrap_or(unmoved))
    }

    /// Whether most of the displacement is gone. Several lines may each have a share in it.
    fn is_cured(&self, after: Movement) -> bool {
        let half = if self.worst.effect == Effect::Moves { self.worst.pixels / 2.0 } else { 0.0 };
        !after.is_visible(self.threshold.max(half))
    }

    /// The line, and the experiment that shows it.
    ///
    /// `suspects` are tried first. Engines assemble one line into many shaders, so they are known by
    /// their function and their text.
    pub fn run(&self, suspects: &[(Line, LineEvidence)]) -> Result<(Line, LineEvidence)> {
        let lines = self.batch.shader.lines()?;
        let place = |(x, evidence): &(Line, LineEvidence)| {
            let at = lines.iter().position(|y| (&x.function, &x.text) == (&y.function, &y.text))?;
            Some((at, evidence.other_lines == 0))
        };
        let known = BTreeSet::from_iter(suspects.iter().filter_map(place));
        let evidence = |at: usize, other_lines, before: Movement, after: Movement| {
            let (text, runner) = (lines[at].text.clone(), self.runner.target().id());
            let (pixels_before, pixels_after) = (before.pixels, after.pixels);
            (
                lines[at].clone(),
                LineEvidence { text, runner, other_lines, pixels_before, pixels_after },
            )
        };
        let alone = |at: usize| -> Result<_> {
            let after = self.trial(&lines[at..=at])?;
            Ok(self.is_cured(after).then(|| evidence(at, 0, self.worst, after)))
        };
        for &(at, _) in known.iter().filter(|(_, was_enough)| *was_enough) {
            if let Some(found) = alone(at)? {
                return Ok(found);
            }
        }
        let is_known = |at: usize| known.iter().any(|(own, _)| *own == at);
        let (at, before, after) = self.bisect(&lines, |at| known.contains(&(at, false)))?;
        let by_itself = if at > 0 && !is_known(at) { alone(at)? } else { None };
        Ok(by_itself.unwrap_or_else(|| evidence(at, at, before, after)))
    }

    /// The place of the line whose fences, after those of all before it, put the draw back.
    ///
    /// Each trial halves the weight of the lines that are left, and not their number. A line weighs
    /// as often as it runs, since the few that a library of doubles is built on are the usual cause.
    fn bisect(
        &self,
        lines: &[Line],
        is_suspect: impl Fn(usize) -> bool,
    ) -> Result<(usize, Movement, Movement)> {
        let total: f64 = lines.iter().map(|line| line.runs).sum();
        let weights = lines.iter().enumerate().map(|(at, line)| match is_suspect(at) {
            true => 4.0 * total,
            false => line.runs + total / lines.len() as f64 / 4.0,
        });
        // The last weight is that of there being no such line.
        let weights = Vec::from_iter(weights.chain([total / 8.0]));
        let (mut low, mut high, mut before, mut after) = (0, weights.len(), self.worst, None);
        while high > low + 1 {
            let weight = |from: usize, to: usize| weights[from..to].iter().sum::<f64>();
            let skew = |count: usize| (weight(low, count) - weight(count, high)).abs();
            let count =
                (low + 1..high).min_by(|a, b| skew(*a).total_cmp(&skew(*b))).unwrap_or(high);
            match self.trial(&lines[..count])? {
                cured if self.is_cured(cured) => (high, after) = (count, Some(cured)),
                displaced => (low, before) = (count, displaced),
            }
        }
        let after = after.context(
            "it moves with a fence on every operation, so the cause is no reordering: it may be a \
             built-in function's accuracy, or a fault of translation",
        )?;
        Ok((low, before, after))
    }
}

//! Turns what each runner made of each batch into rows and displacements.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_capture::Entry;
use fp64_lab_check::symptom;
use fp64_lab_kernel::Fault;
use fp64_lab_results::{
    Clip, Displacement, Effect, Evidence, LineEvidence, Movement, NotReplayed, PlacedVertex,
    ReplayedDraws, Verdict,
};
use fp64_lab_runners::{Compiler, Runner, RunnerName};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::batch::{Batch, Drawn, reason};
use super::blame::Search;
use super::shader::Line;
use crate::progress::Progress;

/// The most searches for a line. Each takes several compiles.
const MAX_SEARCHES: usize = 24;
/// The searches that run side by side, after the first few.
const ROUND: usize = 4;
/// The trials that Chromium gets for a shader that already has a line: enough to confirm that one.
const BROWSER_TRIALS: usize = 3;
const OUT_OF_VIEW: &str = "none of its sampled vertices is in view";

/// What one runner made of one batch.
pub(super) struct Outcome<'a> {
    pub runner: &'a dyn Runner,
    pub batch: &'a Batch<'a>,
    pub drawn: Result<Vec<Drawn>, Fault>,
}

/// A shader, a runner and its adapter. Each adapter has its own compiler, and a runner's modes share one.
type CompiledBy = (String, String, Option<String>);
type Found = Result<(Line, LineEvidence), String>;

/// A draw that fails, by its place in its batch.
#[derive(Clone, Copy)]
struct Failure<'a> {
    outcome: &'a Outcome<'a>,
    drawn: &'a Drawn,
    draw: usize,
    worst: Movement,
}

/// A row for each shader, runner, verdict and message.
pub(super) fn rows(outcomes: &[Outcome], threshold: f64) -> Vec<ReplayedDraws> {
    let (mut rows, mut places) = (Vec::new(), BTreeMap::new());
    for Outcome { runner, batch, drawn } in outcomes {
        for (at, (draw, _)) in batch.draws.iter().enumerate() {
            let movements = drawn.as_ref().map_or(&[][..], |drawn| &drawn[at].movements);
            let worst = Movement::worst(movements);
            let (verdict, message) = match (drawn, worst) {
                (Err(why), _) if symptom(why).is_some() => (Verdict::Error, Some(why.to_string())),
                (Err(lack), _) => (Verdict::Skipped, Some(lack.to_string())),
                (_, None) => (Verdict::Skipped, Some(OUT_OF_VIEW.to_owned())),
                (_, Some(worst)) if worst.is_visible(threshold) => (Verdict::Fail, None),
                _ => (Verdict::Pass, None),
            };
            let (file, function) = (&batch.shader.file, &batch.shader.entry.entry_point);
            let key = (file, function, runner.target().id(), verdict.to_string(), message.clone());
            let place = *places.entry(key).or_insert(rows.len());
            if place == rows.len() {
                let (file, function, runner) =
                    (file.clone(), function.clone(), runner.target().id());
                let (draws, compared, pixels) = (Vec::new(), 0, None);
                rows.push(ReplayedDraws {
                    file,
                    function,
                    runner,
                    verdict,
                    draws,
                    compared,
                    pixels,
                    message,
                });
            }
            let row = &mut rows[place];
            row.draws.push(*draw);
            row.compared += movements.len();
            row.pixels = row.pixels.into_iter().chain(worst.map(|x| x.pixels)).reduce(f64::max);
        }
    }
    rows.sort_by(|a, b| a.file.cmp(&b.file));
    rows
}

/// Whether a row's runner was able to try its draws. One that is only out of view was.
pub(crate) fn was_tried(row: &ReplayedDraws) -> bool {
    row.verdict != Verdict::Skipped || row.message.as_deref() == Some(OUT_OF_VIEW)
}

/// A runner's row for draws that it was not given.
pub(super) fn skipped(
    draws: &NotReplayed,
    entry: Option<&Entry>,
    on: &dyn Runner,
) -> ReplayedDraws {
    ReplayedDraws {
        file: draws.file.clone(),
        function: entry.map(|entry| entry.entry_point.clone()).unwrap_or_default(),
        runner: on.target().id(),
        verdict: Verdict::Skipped,
        draws: draws.draws.clone(),
        compared: 0,
        pixels: None,
        message: Some(draws.reason.clone()),
    }
}

/// The draws in which a compiler placed a vertex that is in view. The model counts only by itself.
pub(super) fn compared_draws(outcomes: &[Outcome]) -> usize {
    let evidence = |outcome: &Outcome| outcome.runner.target().evidence;
    let best = outcomes.iter().map(evidence).max().unwrap_or(Evidence::Reference);
    let counted =
        outcomes.iter().filter(|x| evidence(x) >= best.clamp(Evidence::Model, Evidence::Compiler));
    let draws = counted.flat_map(|x| x.drawn.iter().flatten().zip(&x.batch.draws));
    BTreeSet::from_iter(draws.filter(|(x, _)| !x.movements.is_empty()).map(|(_, x)| x.0)).len()
}

/// The worst draw of each shader on each target that fails, the worst first, with its line.
///
/// The line is searched for once for each shader and compiler, on the variant that does worst.
pub(super) fn displacements(outcomes: &[Outcome], threshold: f64) -> Vec<Displacement> {
    let mut failures = Vec::from_iter(outcomes.iter().flat_map(|outcome| {
        outcome.drawn.iter().flatten().enumerate().filter_map(move |(draw, drawn)| {
            let worst = Movement::worst(&drawn.movements).filter(|x| x.is_visible(threshold))?;
            Some(Failure { outcome, drawn, draw, worst })
        })
    }));
    // What was measured comes before what is only modelled.
    let rank = |x: &Failure| {
        (x.outcome.runner.target().evidence < Evidence::Compiler, x.worst.effect == Effect::Moves)
    };
    failures.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.worst.pixels.total_cmp(&a.worst.pixels)));
    let mut seen = BTreeSet::new();
    failures.retain(|x| seen.insert((x.shader(), x.outcome.runner.target().id())));

    let mut seen = BTreeSet::new();
    let searched = failures.iter().filter(|failure| seen.insert(failure.compiled_by()));
    let searched = Vec::from_iter(searched.take(MAX_SEARCHES));
    let found = search(&searched, threshold);

    let displacement = |failure: &Failure| {
        let mut displacement = failure.displacement();
        match found.get(&failure.compiled_by()) {
            Some(Ok((line, evidence))) => {
                displacement.function.clone_from(&line.function);
                (displacement.line, displacement.cause) =
                    (Some(line.number), Some(evidence.clone()));
            }
            Some(Err(why)) => displacement.message = Some(why.clone()),
            None => {
                let why =
                    format!("only the worst {MAX_SEARCHES} are searched for; name a --runner");
                displacement.message = Some(why);
            }
        }
        displacement
    };
    failures.iter().map(displacement).collect()
}

/// The line of each failure, or why it has none.
///
/// A line that has been found often settles a later search in one trial. So the first round takes
/// only the worst failure of each runner, and leaves out Chromium, which is slow and shares its
/// drivers with others. In rounds, the answers are the same however many cores there are.
fn search(failures: &[&Failure], threshold: f64) -> BTreeMap<CompiledBy, Found> {
    let progress = Progress::new("finding lines", failures.len());
    let (mut found, mut seen) = (BTreeMap::<CompiledBy, Found>::new(), BTreeSet::new());
    let (first, rest): (Vec<&Failure>, Vec<_>) = failures.iter().partition(|failure| {
        let runner = failure.outcome.runner;
        !is_browser(runner) && seen.insert(runner.target().runner.clone())
    });
    for round in [&first[..]].into_iter().chain(rest.chunks(ROUND)) {
        let suspects = Vec::from_iter(found.values().flatten().cloned());
        let explained = found.iter().filter(|(_, line)| line.is_ok());
        let explained = BTreeSet::from_iter(explained.map(|((shader, ..), _)| shader.clone()));
        found.par_extend(round.par_iter().with_max_len(1).map(|failure| {
            let Failure { outcome: &Outcome { runner, batch, .. }, draw, worst, .. } = **failure;
            let has_line = explained.contains(&failure.shader());
            let most = if has_line && is_browser(runner) { BROWSER_TRIALS } else { usize::MAX };
            let line = Search { batch, draw, runner, worst, threshold, trials_left: most.into() }
                .run(&suspects);
            progress.advance(1, &runner.target().id());
            (failure.compiled_by(), line.map_err(reason))
        }));
    }
    found
}

fn is_browser(runner: &dyn Runner) -> bool {
    RunnerName::of(runner.target()).is_some_and(|name| name.row().compiler == Compiler::Browser)
}

fn number(number: f64) -> Value {
    // The shortest decimal that reads back as the same `f32`, or all of an integer.
    let short =
        if number.fract() == 0.0 { Ok(number) } else { (number as f32).to_string().parse() };
    short
        .ok()
        .filter(|x: &f64| x.is_finite())
        .map_or_else(|| json!(number.to_string()), |x| json!(x))
}

fn position(clip: Clip) -> Value {
    clip.into_iter().map(|bits| number(f32::from_bits(bits).into())).collect()
}

/// How far the mean of some vertices moves, if each has both its places.
fn centre_pixels(vertices: &[PlacedVertex]) -> Option<f64> {
    let mut sum = [0.0; 2];
    for vertex in vertices {
        let (right, got) = vertex.right.zip(vertex.got)?;
        sum = [0, 1].map(|axis| sum[axis] + got[axis] - right[axis]);
    }
    Some(sum[0].hypot(sum[1]) / vertices.len() as f64)
}

impl Failure<'_> {
    /// What tells its shader from the others: its file, its entry point and its overrides.
    fn shader(&self) -> String {
        format!("{:?}", self.outcome.batch.shader.entry)
    }

    fn compiled_by(&self) -> CompiledBy {
        let target = self.outcome.runner.target();
        (self.shader(), target.runner.clone(), target.device.clone())
    }

    fn displacement(&self) -> Displacement {
        let Self { outcome: Outcome { runner, batch, .. }, drawn, worst, .. } = *self;
        let (shader, (draw, positions)) = (batch.shader, &batch.draws[self.draw]);
        let vertex = &shader.capture.draws[*draw].vertices[worst.vertex];
        let attributes = vertex.attributes.iter().filter_map(|(key, value)| {
            let mut numbers = value.bits.iter().map(|bits| number(value.scalar.number(*bits)));
            let value = if value.bits.len() == 1 { numbers.next()? } else { numbers.collect() };
            Some((shader.attribute_name(key)?, value))
        });
        let indices = [("vertex_index", vertex.vertex), ("instance_index", vertex.instance)];
        let placed = |&Movement { vertex, pixels, .. }: &Movement| PlacedVertex {
            vertex,
            right: positions.pixel(positions.right[vertex]),
            got: positions.pixel(drawn.got[vertex]),
            pixels,
        };
        let vertices = Vec::from_iter(drawn.movements.iter().map(placed));
        Displacement {
            file: shader.file.clone(),
            function: shader.entry.entry_point.clone(),
            line: None,
            cause: None,
            message: None,
            runner: runner.target().id(),
            evidence: runner.target().evidence,
            effect: worst.effect,
            pixels: worst.pixels,
            draw: *draw,
            vertex: worst.vertex,
            input: attributes
                .chain(indices.map(|(name, at)| (name.to_owned(), json!(at))))
                .collect(),
            right: position(positions.right[worst.vertex]),
            got: position(drawn.got[worst.vertex]),
            viewport: positions.viewport,
            centre_pixels: centre_pixels(&vertices),
            vertices,
        }
    }
}

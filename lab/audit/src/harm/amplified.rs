//! A built-in whose permitted error decides a result.
//!
//! Either the code magnifies the error of a sine, as a hash and the law of cosines do, or given values
//! show that some built-in's error is magnified.

use fp64_lab_evaluator::ir::{Binary, Op, Transcendental, Type, Unary, Value};

use super::scene::Scene;
use super::{Harmed, Sample, Stage, float, only};
use crate::graph::constant;
use crate::outcome::Harm;

/// The absolute error that WGSL allows between -π and π. Beyond that it promises nothing.
const ALLOWED: f32 = 1.0 / 2048.0;
/// The part of it that is tried. A power of two, once scaled, could move a value by a whole number.
const TRIED: f32 = 0.73;
/// Dithering and grain are quieter than this.
const VISIBLE: f64 = 1.0 / 16.0;
const HASH: &[Scene] = &[Scene::Unit, Scene::Large];
const SAMPLES: usize = 16;
/// The error must show in one guess of this many. Any threshold lets it show in a few.
const RARITY: usize = 8;

pub(super) fn find<'p>(stage: &Stage<'p>) -> Vec<Harmed<'p>> {
    let program = stage.program;
    let mut found: Vec<Harmed> = Vec::new();
    let mut try_in = |at: Value, scene: Scene, least_result: f64, rarity: usize| {
        if found.iter().any(|old| program[old.at].origin.site == program[at].origin.site) {
            return;
        }
        let samples = Vec::from_iter(stage.reaching(scene, at).take(SAMPLES));
        let tries = samples.iter().filter_map(|&sample| nudged(stage, at, sample));
        let shown = tries.filter(|harmed| stage.effect(harmed, least_result) >= VISIBLE);
        let needed = samples.len().div_ceil(rarity).max(1);
        let shown = Vec::from_iter(shown.take(needed));
        if shown.len() == needed {
            found.extend(shown.into_iter().next());
        }
    };
    for (at, scenes) in magnified(stage) {
        // Only a hash is wrong at any size. Other errors count once they are scaled up.
        let least = if scenes == HASH { stage.least_result() } else { 1.0 };
        scenes.iter().for_each(|&scene| try_in(at, scene, least, RARITY));
    }
    if stage.inputs.has_ranges() || stage.inputs.rows() > 0 {
        let calls = stage.operations().filter(|&(at, _)| function(stage, at).is_some());
        for (at, _) in calls.take_while(|_| stage.goes_on()) {
            for (scene, rarity) in [(Scene::Real, 2), (Scene::Unit, RARITY)] {
                if stage.is_known(scene, at) && !stage.inputs_behind(at).is_empty() {
                    try_in(at, scene, 1.0, rarity);
                }
            }
        }
    }
    found
}

/// An approximate function of an `f32`, and its argument.
fn function(stage: &Stage, at: Value) -> Option<(Transcendental, Value)> {
    let Op::Unary(Unary::Transcendental(function), x) = stage.program[at].op else {
        return None;
    };
    (stage.program[at].ty == Type::F32).then_some((function, x))
}

/// The error that WGSL allows a function that gives `y` for `x`.
fn allowed(function: Transcendental, x: f32, y: f32) -> f32 {
    use Transcendental::*;
    let last_place = y.abs() * f32::EPSILON;
    match function {
        // Devices are exact at zero and at powers of two.
        _ if x == 0.0 || y.fract() == 0.0 && x.fract() == 0.0 => 0.0,
        Exp2 if x.fract() == 0.0 => 0.0,
        // A device reduces a large angle in single precision, and so errs by the angle's last place.
        Sin | Cos => (x.abs() * f32::EPSILON).clamp(ALLOWED, 1.0),
        Asin | Acos => 6.8e-5,
        Atan => 4096.0 * last_place,
        Exp | Exp2 => (3.0 + 2.0 * x.abs()) * last_place,
        Log | Log2 => (3.0 * last_place).max(4.0 * f32::EPSILON),
        _ => 0.0,
    }
}

/// The sines whose error the code magnifies, with the scenes in which that would show.
///
/// One is scaled by constants until its error is a good part of one, and loses its whole part. Another is
/// given to `acos`, whose slope has no bound where two places are close. A third is taken from one,
/// which leaves only its error where the angle is small.
fn magnified(stage: &Stage) -> Vec<(Value, &'static [Scene])> {
    use Transcendental::{Acos, Cos, Sin};
    let (program, mut found) = (stage.program, Vec::new());
    let mut errors: Vec<Option<(f64, Value)>> = vec![None; program.size()];
    let is_rounded = |x: Value| {
        matches!(program[x].op, Op::Unary(Unary::Floor | Unary::Trunc | Unary::Round, _))
    };
    for (value, op) in stage.operations() {
        let scaled =
            |x: Value, by: f64| errors[x.index()].map(|(error, at)| (error * by.abs(), at));
        let size = |x: Value| constant(program, x).unwrap_or(1.0);
        if let Op::Binary(Binary::FSub, a, whole) = *op
            && [whole].into_iter().chain(program[whole].op.operands()).any(is_rounded)
        {
            let swamped = scaled(a, 1.0).filter(|x| x.0 >= 0.25);
            found.extend(swamped.map(|x| (x.1, HASH)));
            continue;
        }
        if let Op::Binary(Binary::FSub, one, cosine) = *op
            && constant(program, one) == Some(1.0)
            && matches!(function(stage, cosine), Some((Cos, _)))
        {
            found.push((cosine, &[Scene::Unit]));
        }
        let from = match *op {
            Op::Unary(Unary::Transcendental(Acos), a) => {
                found.extend(scaled(a, 1.0).map(|x| (x.1, &[Scene::Aligned][..])));
                [None, None]
            }
            _ if matches!(function(stage, value), Some((Sin | Cos, _))) => {
                [Some((ALLOWED.into(), value)), None]
            }
            Op::Binary(Binary::FMul, a, b) | Op::Fma(a, b, _) => {
                [scaled(a, size(b)), scaled(b, size(a))]
            }
            Op::Binary(Binary::FDiv, a, b) => [scaled(a, size(b).recip()), None],
            Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMin | Binary::FMax, a, b)
            | Op::Select(_, a, b)
            | Op::Merge(_, a, b) => [scaled(a, 1.0), scaled(b, 1.0)],
            Op::Unary(Unary::FNegate | Unary::FAbs, a) => [scaled(a, 1.0), None],
            _ => [None, None],
        };
        errors[value.index()] = from.into_iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0));
    }
    found
}

fn nudged<'p>(stage: &Stage<'p>, at: Value, sample: &Sample) -> Option<Harmed<'p>> {
    let (function, x) = function(stage, at)?;
    let error = move |values: &[u64]| allowed(function, float(values, x), float(values, at));
    let size = stage.states(sample, at).map(error).find(|&error| error > 0.0)?;
    // Towards zero, a cosine stays one that `acos` takes.
    let nudged = move |values: &[u64]| {
        float(values, at) - (TRIED * error(values)).copysign(float(values, at))
    };
    Some(Harmed {
        at,
        harm: Harm::Amplified,
        message: format!(
            "this built-in may be off by {size:.0e}, and that error decides the result"
        ),
        change: "p -> p + its allowed error".to_owned(),
        operations: Vec::new(),
        sample: sample.clone(),
        meant: None,
        wrong: only(at, nudged),
    })
}

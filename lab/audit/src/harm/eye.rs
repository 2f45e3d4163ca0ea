//! Relative to eye: two large numbers cancel exactly, and something small is then added.
//!
//! A compiler may add the small number to one of the large ones first, which rounds it away. Any
//! three terms can be made to do that, so the large ones must be real, in a range, or named as
//! high words.

use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Unary, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairs::Word;
use super::scene::Scene;
use super::stage::Pins;
use super::{Harmed, Sample, Stage, bits, float, only};
use crate::graph::{constant, input_of};
use crate::outcome::Harm;
use crate::search::real_values;

/// Two numbers cancel if they are this many times their sum.
const CANCELLING: f32 = 4096.0;
/// A share of a result that shows as about a tenth of a pixel.
const VISIBLE: f64 = 1.0 / 4096.0;
/// A number in a range must be this large before another is brought near it.
const FAR: f32 = 16.0;
/// Passes in which inputs are brought together. Each may open a new path.
const STEERINGS: usize = 4;
/// Operations that are followed from one difference, and terms into which one operand is opened.
const REACH: usize = 32;
/// Times that one operation is tried.
const TRIES: usize = 4;
/// Times that differences are followed, in all. Code for pairs has thousands that cancel, and each
/// is still followed [`TRIES`] times in each scene.
const WALKS: usize = 4096;

/// Where a difference has got to: `value` has the term `sign * factor * difference`.
#[derive(Clone)]
struct Carrier {
    value: Value,
    sign: f32,
    factor: Option<Value>,
    path: Vec<Value>,
}

pub(super) fn find<'p>(stage: &Stage<'p>) -> Vec<Harmed<'p>> {
    let program = stage.program;
    let is_open = |&(value, _): &(Value, &Op)| !program[value].origin.precise;
    let sums = stage.operations().filter(is_open).filter_map(|(x, _)| Some((x, sum(program, x)?)));
    let sums: Vec<(Value, [(Value, f32); 2])> = sums.collect();
    let has_guesses = !stage.guesses.pairs.is_empty() || stage.inputs.has_ranges();
    if sums.len() < 2 || (!has_guesses && stage.inputs.rows() == 0) {
        return Vec::new();
    }
    let mut users: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for (value, op) in stage.operations() {
        op.operands().for_each(|operand| users.entry(operand).or_default().push(value));
    }
    let guessed = has_guesses.then(|| stage.samples(Scene::Planet)).into_iter().flatten();
    let guessed = guessed.map(|sample| near_eye(stage, sample, &sums));
    let (mut found, mut tries) = (Vec::<Harmed>::new(), FxHashMap::<Value, usize>::default());
    let (mut walks, mut walked) = (0, FxHashMap::<(bool, Value), usize>::default());
    for sample in stage.samples(Scene::Real).iter().cloned().chain(guessed) {
        for &(difference, sides) in sums.iter().take_while(|_| stage.goes_on()) {
            let cancels = |values: &&[u64]| {
                let large = float(values, sides[0].0).abs();
                large.is_normal() && float(values, difference).abs() * CANCELLING <= large
            };
            let Some(values) = stage.states(&sample, difference).find(cancels) else {
                continue;
            };
            let times = walked.entry((sample.scene == Scene::Real, difference)).or_default();
            (*times, walks) = (*times + 1, walks + 1);
            if walks > WALKS && *times > TRIES {
                continue;
            }
            for (carrier, at, small) in additions(program, &users, values, difference) {
                let site = program[at].origin.site;
                if tries.get(&at) < Some(&TRIES)
                    && found.iter().all(|old| program[old.at].origin.site != site)
                    && let Some(harmed) =
                        regrouped(stage, &sample, values, sides, &carrier, at, small)
                {
                    *tries.entry(at).or_default() += 1;
                    let shows = stage.effect(&harmed, stage.least_result()) >= VISIBLE;
                    found.extend(shows.then_some(harmed));
                }
            }
        }
    }
    found
}

/// The two terms of an `f32` sum or difference, with their signs.
pub(super) fn sum(program: &Program, value: Value) -> Option<[(Value, f32); 2]> {
    match program[value].op {
        _ if program[value].ty != Type::F32 => None,
        Op::Binary(Binary::FAdd, a, b) => Some([(a, 1.0), (b, 1.0)]),
        Op::Binary(Binary::FSub, a, b) => Some([(a, 1.0), (b, -1.0)]),
        _ => None,
    }
}

/// The operand that an operation hands on, and the sign that it gives it.
fn handed_on(program: &Program, values: &[u64], value: Value) -> Option<(Value, f32)> {
    match program[value].op {
        Op::Unary(Unary::FNegate, a) => Some((a, -1.0)),
        Op::Select(when, a, b) | Op::Merge(when, a, b) => {
            Some((if values[when.index()] != 0 { a } else { b }, 1.0))
        }
        Op::Binary(Binary::FMul, a, b) => [(a, b), (b, a)].into_iter().find_map(|(a, one)| {
            constant(program, one).filter(|x| x.abs() == 1.0).map(|sign| (a, sign as f32))
        }),
        _ => None,
    }
}

/// The sample with each eye moved to what is measured from it, as far as the ranges allow.
fn near_eye(stage: &Stage, sample: &Sample, sums: &[(Value, [(Value, f32); 2])]) -> Sample {
    let (mut sample, mut settled) = (sample.clone(), FxHashSet::default());
    for _ in 0..STEERINGS {
        let mut pins = Pins::new();
        for &(value, [a, b]) in sums {
            let Some(values) = stage.states(&sample, value).next() else {
                continue;
            };
            let input =
                |x| input_of(stage.program, x).map(|x| (stage.inputs.first_reader(x.0), x.1));
            for (side, other) in [(b, a), (a, b)] {
                let Some((reader, is_negated)) = input(side.0) else {
                    continue;
                };
                let sign = -side.1 * other.1 * if is_negated { -1.0 } else { 1.0 };
                let wanted = sign * float(values, other.0);
                if !settled.contains(&reader)
                    && may_move(stage, reader, wanted, sign < 0.0, input(other.0).map(|x| x.0))
                {
                    pins.push((reader, bits(wanted)));
                    settled.extend([reader].into_iter().chain(input(other.0).map(|x| x.0)));
                    break;
                }
            }
        }
        match Some(&pins).filter(|pins| !pins.is_empty()).and_then(|x| stage.pinned(&sample, x)) {
            Some(nearer) => sample = nearer,
            None => break,
        }
    }
    sample
}

/// Whether an input may be given the value that cancels another term, which may be an input too.
fn may_move(
    stage: &Stage,
    reader: Value,
    wanted: f32,
    is_added: bool,
    other: Option<Value>,
) -> bool {
    let pairs = &stage.guesses.pairs;
    let is_eye = |x: Value| pairs.name(x).is_some_and(|name| name.is_eye());
    let is_high = |x: Value| pairs.word(x) == Some(Word::High);
    let is_ranged = stage.inputs.ends(reader).is_some();
    let is_far = wanted.abs() >= if is_ranged || is_high(reader) { FAR } else { CANCELLING };
    // What is added cancels only if it is the eye's opposite, as a translation is.
    let is_meant = !is_added || is_ranged || is_eye(reader) || other.is_some_and(is_eye);
    wanted.is_finite()
        && (is_far || (is_high(reader) && is_ranged))
        && is_meant
        && pairs.word(reader) != Some(Word::Low)
        && stage.inputs.allows(reader, bits(wanted))
}

/// Each sum that a difference reaches, with each signed term there that could join the difference.
fn additions(
    program: &Program,
    users: &FxHashMap<Value, Vec<Value>>,
    values: &[u64],
    difference: Value,
) -> Vec<(Carrier, Value, (Value, f32))> {
    let first = Carrier { value: difference, sign: 1.0, factor: None, path: vec![difference] };
    let (mut carriers, mut next, mut found) = (vec![first], 0, Vec::new());
    while let Some(from) = carriers.get(next).filter(|_| next < REACH).cloned() {
        next += 1;
        let has_run = |x: &&Value| {
            x.index() < values.len() && values[program[program[**x].scope].condition.index()] != 0
        };
        for &user in users.get(&from.value).into_iter().flatten().filter(has_run) {
            let mut to = Carrier { value: user, path: [&from.path[..], &[user]].concat(), ..from };
            match (handed_on(program, values, user), sum(program, user), &program[user].op) {
                _ if program[user].origin.precise => continue,
                (Some((operand, sign)), ..) if operand == from.value => to.sign *= sign,
                // Code that tests the difference for zero, and then writes a zero, still uses it.
                (Some((operand, _)), ..)
                    if constant(program, operand) == Some(float(values, from.value).into())
                        && program[user].ty == Type::F32 => {}
                (_, Some([a, b]), _) => {
                    let (own, other) = if a.0 == from.value { (a, b) } else { (b, a) };
                    to.sign *= own.1;
                    let joining = joining(program, values, other, from.factor).into_iter();
                    found.extend(joining.map(|term| (to.clone(), user, term)));
                }
                (None, _, &Op::Binary(Binary::FMul, a, b)) if from.factor.is_none() && a != b => {
                    to.factor = Some(if a == from.value { b } else { a });
                }
                _ => continue,
            }
            carriers.push(to);
        }
    }
    found
}

/// The parts of a term that a compiler could add to a difference that has this factor.
fn joining(
    program: &Program,
    values: &[u64],
    term: (Value, f32),
    factor: Option<Value>,
) -> Vec<(Value, f32)> {
    let Some(factor) = factor else {
        return vec![term];
    };
    let (mut terms, mut next, mut found) = (vec![term], 0, Vec::new());
    while let Some(&(value, sign)) = terms.get(next).filter(|_| next < REACH) {
        next += 1;
        let parts =
            sum(program, value).into_iter().flatten().chain(handed_on(program, values, value));
        terms.extend(parts.map(|(part, own)| (part, sign * own)));
        if let Op::Binary(Binary::FMul, a, b) = program[value].op {
            found.extend([(a, b), (b, a)].iter().find(|x| x.0 == factor).map(|x| (x.1, sign)));
        }
    }
    found
}

/// The fault of adding `small` before the `sides` cancel, if it costs the sum `at` many bits.
fn regrouped<'p>(
    stage: &Stage<'p>,
    sample: &Sample,
    values: &[u64],
    sides: [(Value, f32); 2],
    carrier: &Carrier,
    at: Value,
    small: (Value, f32),
) -> Option<Harmed<'p>> {
    let &Carrier { sign, factor, .. } = carrier;
    let error = move |values: &[u64]| {
        let [a, b] = sides.map(|(value, own)| sign * own * float(values, value));
        let small = small.1 * float(values, small.0);
        let exact = f64::from(a) + f64::from(b) + f64::from(small);
        (f64::from((a + small) + b) - exact) * factor.map_or(1.0, |x| float(values, x).into())
    };
    let (lost, right) = (error(values).abs(), f64::from(float(values, at)));
    let matters = lost > right.abs() * VISIBLE
        && has_evidence(stage, sample.scene, sides, small.0)
        && !is_remainder(stage, sides);
    // If the large numbers were rounded already, the order as written is no better.
    if !matters || (real_values(stage.program, values)[at.index()] - right).abs() * 4.0 > lost {
        return None;
    }
    let is_sum = |value: &Value| sum(stage.program, *value).is_some();
    Some(Harmed {
        at,
        harm: Harm::RelativeToEye,
        message:
            "fast-math may add the small part before the large parts cancel, which rounds it away"
                .to_owned(),
        change: match factor {
            None => "(p - q) + r -> (p + r) - q",
            Some(_) => "((p - q) * s) + (r * s) -> ((p + r) - q) * s",
        }
        .to_owned(),
        operations: carrier.path.iter().copied().chain([small.0]).filter(is_sum).collect(),
        sample: sample.clone(),
        meant: None,
        wrong: only(at, move |values| (f64::from(float(values, at)) + error(values)) as f32),
    })
}

/// Whether the large numbers are the caller's, or else are named as the small one's high word and
/// an eye.
fn has_evidence(stage: &Stage, scene: Scene, sides: [(Value, f32); 2], small: Value) -> bool {
    let pairs = &stage.guesses.pairs;
    let [left, right] = sides.map(|side| stage.inputs_behind(side.0));
    let both = || left.iter().chain(&right).copied();
    if scene == Scene::Real {
        return both().next().is_some() && both().all(|reader| stage.is_given(scene, reader));
    }
    let is_high = |&reader: &Value| pairs.word(reader) == Some(Word::High);
    if both().filter(is_high).all(|reader| stage.is_given(scene, reader)) {
        return both().any(|reader| stage.is_given(scene, reader));
    }
    let is_named = |x| pairs.name(x).is_some_and(|name| name.is_eye() || name.is_place());
    let are_pairs = left.iter().any(is_high) && right.iter().any(is_high);
    let (is_low, small) = (|x: Value| pairs.word(x) == Some(Word::Low), stage.inputs_behind(small));
    (are_pairs || both().any(is_named))
        && !both().any(is_low)
        && small.iter().copied().any(is_low)
        && !small.iter().any(is_high)
}

/// Whether the large parts are one number and its whole part, which are no position and eye.
fn is_remainder(stage: &Stage, sides: [(Value, f32); 2]) -> bool {
    let is_rounded = |x: Value| {
        matches!(stage.program[x].op, Op::Unary(Unary::Floor | Unary::Trunc | Unary::Round, _))
    };
    let [left, right] = sides.map(|side| stage.inputs_behind(side.0));
    left.iter().any(|x| right.contains(x))
        && sides.iter().any(|side| stage.behind(side.0, |_| false).into_iter().any(is_rounded))
}

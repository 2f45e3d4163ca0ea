//! A quotient of whole numbers that is rounded to a whole number, as in `floor(a / b)` and `a % b`.
//!
//! Devices multiply by the reciprocal, which makes 41 / 41 less than one. That is harmless for a
//! dividend that varies smoothly, so the code, a name or a real value must show that it is whole.

use fp64_lab_evaluator::ir::{Binary, Input, Op, Program, Type, Unary, Value};

use super::scene::Scene;
use super::{Harmed, Sample, Setting, Stage, float, only, scalar};
use crate::graph::{constant, input_of, is_input};
use crate::outcome::Harm;

const VISIBLE: f64 = 1.0 / 4096.0;
/// Divisors and multiples of one that are tried, from the least.
const MAX_DIVISORS: usize = 256;
const MAX_MULTIPLE: u16 = 64;
const TRIES: usize = 4;

/// A division whose result is rounded.
#[derive(Clone, Copy)]
struct Division {
    at: Value,
    dividend: Value,
    divisor: Value,
    rounding: Unary,
}

pub(super) fn find<'p>(stage: &Stage<'p>, setting: Setting) -> Vec<Harmed<'p>> {
    let program = stage.program;
    let divisions = Vec::from_iter(stage.operations().filter_map(|(_, op)| division(program, op)));
    if divisions.is_empty() {
        return Vec::new();
    }
    let whole = whole_numbers(stage);
    let mut found: Vec<Harmed> = Vec::new();
    for division in divisions.into_iter().take_while(|_| stage.goes_on()) {
        let Division { at, dividend, divisor, .. } = division;
        if found.iter().any(|old| program[old.at].origin.site == program[at].origin.site) {
            continue;
        }
        let is_bare = |value| input_of(program, value).is_some();
        // A library's function may be given anything that its types allow.
        let is_open = setting == Setting::Library && is_bare(dividend);
        let is_whole =
            (whole[dividend.index()] || is_open) && (whole[divisor.index()] || is_bare(divisor));
        let given = [Scene::Real, Scene::Unit].into_iter().filter(|&x| stage.is_known(x, at));
        let given = given.flat_map(|scene| stage.samples(scene));
        let given = given.filter(|x| stage.states(x, at).any(|values| division.misses_in(values)));
        let scenes = is_whole.then_some([Scene::Unit, Scene::Large]).into_iter().flatten();
        let guessed = scenes.flat_map(|scene| stage.reaching(scene, at).take(TRIES));
        let made = guessed.flat_map(|x| multiples(stage, x, division));
        let mut tries = given.take(TRIES).cloned().chain(made).map(|sample| Harmed {
            at,
            harm: Harm::InexactQuotient,
            message:
                "this quotient may miss a whole number by its last bit, and is then rounded the \
                      wrong way"
                    .to_owned(),
            change: "p / q -> p * (1.0 / q)".to_owned(),
            operations: Vec::new(),
            sample,
            meant: None,
            wrong: only(at, move |values| float(values, dividend) * float(values, divisor).recip()),
        });
        found.extend(tries.find(|harmed| stage.effect(harmed, stage.least_result()) >= VISIBLE));
    }
    found
}

/// The division that an operation rounds.
fn division(program: &Program, op: &Op) -> Option<Division> {
    use Unary::{Ceil, FAbs, FToS, FToU, Floor, Trunc};
    let &Op::Unary(rounding @ (Floor | Ceil | Trunc | FToS | FToU), mut at) = op else {
        return None;
    };
    // naga clamps a float before it converts it.
    while let Op::Binary(Binary::FMin | Binary::FMax, inner, _) | Op::Unary(FAbs, inner) =
        program[at].op
    {
        at = inner;
    }
    let Op::Binary(Binary::FDiv, dividend, divisor) = program[at].op else {
        return None;
    };
    (program[at].ty == Type::F32).then_some(Division { at, dividend, divisor, rounding })
}

impl Division {
    /// Whether the quotient is whole, and the product with the reciprocal rounds to another number.
    fn misses(self, dividend: f32, divisor: f32) -> bool {
        let round = |x: f32| match self.rounding {
            Unary::Floor => x.floor(),
            Unary::Ceil => x.ceil(),
            _ => x.trunc(),
        };
        dividend % divisor == 0.0 && round(dividend * divisor.recip()) != dividend / divisor
    }

    fn misses_in(self, values: &[u64]) -> bool {
        self.misses(float(values, self.dividend), float(values, self.divisor))
    }

    /// The least multiple of a divisor that is missed.
    fn missed_multiple(self, divisor: f32) -> Option<f32> {
        (1..=MAX_MULTIPLE).map(|k| f32::from(k) * divisor).find(|&x| self.misses(x, divisor))
    }
}

/// For each operation, whether it is a float that the code, its name or its range shows to be whole.
fn whole_numbers(stage: &Stage) -> Vec<bool> {
    use {Binary::*, Unary::*};
    let (program, mut whole) = (stage.program, Vec::<bool>::new());
    for (value, operation) in program.operations() {
        let of = |x: Value| whole[x.index()];
        let is_count = |reader| {
            let name = stage.guesses.pairs.name(stage.inputs.first_reader(reader));
            let is_wide =
                |[low, high]: [f64; 2]| low.fract() == 0.0 && high.fract() == 0.0 && high > 2.0;
            name.is_some_and(|name| name.is_count())
                || stage.inputs.ends(reader).is_some_and(is_wide)
        };
        let is_pixel = |x: Value| matches!(program[x].op, Op::Input(Input::FragCoord(0 | 1)));
        whole.push(match operation.op {
            _ if is_input(operation) => is_count(value),
            Op::Binary(FAdd | FSub, a, b) if is_pixel(a) && constant(program, b) == Some(0.5) => {
                true
            }
            Op::Constant(_) => constant(program, value).is_some_and(|x| x.fract() == 0.0),
            Op::Unary(UToF | SToF | Floor | Ceil | Trunc | Round, _) => true,
            Op::Unary(Bitcast | FNegate | FAbs, a) => of(a),
            // The index of a row is multiplied by a width, whatever that is called.
            Op::Binary(FMul, a, b) => [(a, b), (b, a)].into_iter().any(|(a, b)| {
                of(a)
                    && (of(b) || (constant(program, a).is_none() && input_of(program, b).is_some()))
            }),
            Op::Binary(FAdd | FSub | FMin | FMax, a, b)
            | Op::Select(_, a, b)
            | Op::Merge(_, a, b) => of(a) && of(b),
            Op::Carried { initial, next } => {
                let is_step = |x: Value| constant(program, x).is_some_and(|x| x.fract() == 0.0);
                let steps = stage.behind(next, |x| x == value).into_iter();
                of(initial) && steps.filter(|&x| program[x].op.operands().count() == 0).all(is_step)
            }
            _ => false,
        });
    }
    whole
}

/// Variations of a sample in which the dividend may be a multiple that is missed.
fn multiples(stage: &Stage, sample: &Sample, division: Division) -> Vec<Sample> {
    let Division { at, dividend, divisor, .. } = division;
    let divisor_in = |sample: &Sample| Some(float(stage.states(sample, at).next()?, divisor));
    let sized = match stage.inputs_behind(divisor).first() {
        None => Some(sample.clone()),
        Some(&input) => {
            let least = stage.inputs.ends(input).map_or(1.0, |ends| ends[0].ceil().max(1.0));
            let sizes = (0..MAX_DIVISORS).map(|n| least as f32 + n as f32);
            let sizes = sizes.filter(|&size| division.missed_multiple(size).is_some()).take(TRIES);
            let mut sized =
                sizes.flat_map(|size| solutions(stage, sample, at, divisor, input, size));
            sized.find(|x| divisor_in(x).and_then(|x| division.missed_multiple(x)).is_some())
        }
    };
    let multiple = sized.as_ref().and_then(divisor_in).and_then(|x| division.missed_multiple(x));
    let Some((sized, multiple)) = sized.zip(multiple) else {
        return Vec::new();
    };
    let is_free = |input: &Value| sized.pins.iter().all(|pin| pin.0 != *input);
    let inputs = stage.inputs_behind(dividend).into_iter().filter(is_free).take(TRIES);
    let solved = inputs.flat_map(|input| solutions(stage, &sized, at, dividend, input, multiple));
    let solved = solved.filter(|x| stage.states(x, at).any(|values| division.misses_in(values)));
    // A loop's counter may come to the multiple by itself.
    solved.chain([sized.clone()]).collect()
}

/// Variations of one input that give a value its `target`, if it is linear in that input.
fn solutions(
    stage: &Stage,
    sample: &Sample,
    at: Value,
    value: Value,
    input: Value,
    target: f32,
) -> Vec<Sample> {
    let with = |x: f64| stage.pinned(sample, &[(input, stage.inputs.encode(input, x))]);
    let result = |x: f64| Some(scalar(stage.program, stage.states(&with(x)?, at).next()?, value));
    let [low, high] = stage.inputs.ends(input).unwrap_or([1.0, 2.0]);
    let line = result(low).zip(result(high)).filter(|(from, to)| from != to);
    let Some((from, to)) = line else {
        return Vec::from_iter(with(target.into()));
    };
    let step = (high - low) / (to - from);
    let x = low + (f64::from(target) - from) * step;
    // Half a step more gets past a `floor` of a product that was rounded down.
    [x, x + step / 2.0, target.into()].into_iter().filter_map(with).collect()
}

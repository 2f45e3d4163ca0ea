//! Built-ins that are given a value for which they are undefined, or for which they overflow inside.
//!
//! Most take an argument that only the host keeps in range. It counts if given values leave the
//! domain, or if the code moves an everyday value across its edge, as `u - 0.5` does.

use fp64_lab_evaluator::ir::{Binary, Op, Program, Transcendental, Type, Unary, Value};

use super::scene::Scene;
use super::{Harmed, Sample, Stage, built_in, float, only};
use crate::graph::{constant, is_input};
use crate::outcome::Harm;

/// Beyond this `exp` overflows, and a `tanh` that is made from it is NaN.
const EXP_OVERFLOW: f32 = 88.72;
/// Guesses count if at least one in this many is on each side of the domain's edge.
const RARITY: usize = 5;
const TRIES: usize = 16;

/// One use of a built-in, and the arguments that it is defined for.
#[derive(Clone, Copy)]
struct Call {
    at: Value,
    argument: Value,
    name: &'static str,
    ends: [f32; 2],
}

pub(super) fn find<'p>(stage: &Stage<'p>) -> Vec<Harmed<'p>> {
    let (program, mut found) = (stage.program, Vec::<Harmed>::new());
    let calls = stage.operations().filter_map(|(at, _)| Call::at(program, at));
    for call in calls.take_while(|_| stage.goes_on()) {
        if found.iter().any(|old| program[old.at].origin.site == program[call.at].origin.site) {
            continue;
        }
        let scenes =
            [Scene::Real, Scene::Unit, Scene::Signed, Scene::Large, Scene::Aligned].into_iter();
        let outside = scenes.flat_map(|scene| call.evidence(stage, scene).into_iter().take(TRIES));
        let mut tries = outside.map(|sample| call.harmed(program, sample.clone()));
        found.extend(tries.find(|harmed| stage.effect(harmed, stage.least_result()) >= 1.0 / 16.0));
    }
    found
}

impl Call {
    fn at(program: &Program, at: Value) -> Option<Self> {
        use Transcendental::{Acos, Acosh, Asin, Atanh, Cosh, Exp, Exp2, Log, Log2, Sinh, Tanh};
        let (positive, unit) = ([0.0, f32::INFINITY], [-1.0, 1.0]);
        let (name, ends, argument) = match program[at].op {
            _ if program[at].ty != Type::F32 || built_in(program, at).is_some() => return None,
            Op::Binary(Binary::Pow, base, _) => ("pow", positive, base),
            Op::Unary(Unary::Sqrt, a) => ("sqrt", positive, a),
            Op::Unary(Unary::InverseSqrt, a) => ("inverseSqrt", positive, a),
            Op::Unary(Unary::Transcendental(function), a) => match function {
                Log => ("log", positive, a),
                Log2 => ("log2", positive, a),
                Asin => ("asin", unit, a),
                Acos => ("acos", unit, a),
                Atanh => ("atanh", unit, a),
                Acosh => ("acosh", [1.0, f32::INFINITY], a),
                Exp => ("exp", [f32::NEG_INFINITY, EXP_OVERFLOW], a),
                Exp2 => ("exp2", [f32::NEG_INFINITY, EXP_OVERFLOW * std::f32::consts::LOG2_E], a),
                Sinh => ("sinh", [-EXP_OVERFLOW, EXP_OVERFLOW], a),
                Cosh => ("cosh", [-EXP_OVERFLOW, EXP_OVERFLOW], a),
                Tanh => ("tanh", [-EXP_OVERFLOW, EXP_OVERFLOW], a),
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { at, argument, name, ends })
    }

    fn is_outside(self, values: &[u64]) -> bool {
        let x = float(values, self.argument);
        x.is_finite() && (x < self.ends[0] || x > self.ends[1])
    }

    /// Whether a finite argument has an infinite result, as at the pole of a logarithm.
    fn overflows(self, values: &[u64]) -> bool {
        float(values, self.argument).is_finite() && float(values, self.at).is_infinite()
    }

    /// Whether it is defined everywhere, and has no fault but to overflow.
    fn is_exponential(self) -> bool {
        matches!(self.name, "exp" | "exp2" | "sinh" | "cosh")
    }

    /// Whether it is in both parts of a quotient, as in a sigmoid, where two infinities make a NaN.
    fn is_in_ratio(self, stage: &Stage) -> bool {
        let has_it = |x: Value| match stage.program[x].op {
            Op::Binary(Binary::FAdd | Binary::FSub, a, b) => [a, b].contains(&self.at),
            _ => x == self.at,
        };
        stage
            .operations()
            .any(|(_, op)| matches!(*op, Op::Binary(Binary::FDiv, a, b) if has_it(a) && has_it(b)))
    }

    /// The samples of a scene that leave the domain, if that scene is evidence for this call.
    fn evidence<'s>(self, stage: &'s Stage, scene: Scene) -> Vec<&'s Sample> {
        let program = stage.program;
        let is_tried = match scene {
            Scene::Real => !self.is_exponential(),
            Scene::Signed => self.name == "pow" && self.swings(stage),
            Scene::Large => {
                let makes_nan =
                    self.name == "tanh" || (self.is_exponential() && self.is_in_ratio(stage));
                makes_nan && !self.is_limited(stage)
            }
            Scene::Unit if self.is_exponential() => {
                stage.inputs.has_ranges() && stage.is_known(scene, self.at)
            }
            Scene::Aligned => self.takes_cosine(stage) && self.is_bounded(stage),
            _ => true,
        };
        if !is_tried {
            return Vec::new();
        }
        let is_ranged =
            scene == Scene::Unit && stage.inputs.has_ranges() && stage.is_known(scene, self.at);
        let fails = |x: &[u64]| self.is_outside(x) || (is_ranged && self.overflows(x));
        let (outside, inside): (Vec<&Sample>, Vec<&Sample>) = stage
            .reaching(scene, self.at)
            .partition(|sample| stage.states(sample, self.at).any(fails));
        // If every guess is outside, then the guesses are wrong.
        let fewer = outside.len().min(inside.len());
        let straddles = fewer >= 2 && fewer * RARITY >= outside.len() + inside.len();
        let counts = match scene {
            _ if outside.is_empty() => false,
            Scene::Large | Scene::Aligned => true,
            Scene::Signed => straddles,
            _ if stage.is_known(scene, self.argument) => true,
            Scene::Unit if self.is_polynomial(program) && self.is_made_of_shares(stage) => true,
            Scene::Unit if straddles => {
                self.guesses(stage) <= 1
                    || (self.is_polynomial(program) && is_difference(program, self.argument))
            }
            _ => false,
        };
        if counts { outside } else { Vec::new() }
    }

    /// How many unknown numbers the argument is made of. A fraction or a clamped value is one.
    fn guesses(self, stage: &Stage) -> usize {
        let program = stage.program;
        let is_share =
            |x: Value| matches!(built_in(program, x), Some("Fract" | "FClamp" | "SmoothStep"));
        let is_guess =
            |&x: &Value| is_share(x) || (is_input(&program[x]) && !stage.is_given(Scene::Unit, x));
        stage.behind(self.argument, is_share).into_iter().filter(is_guess).count()
    }

    /// Whether the argument's one input is named as a number between 0 and 1, as an easing's is.
    fn is_made_of_shares(self, stage: &Stage) -> bool {
        let is_share = |x| stage.guesses.pairs.name(x).is_some_and(|name| name.is_share());
        matches!(stage.inputs_behind(self.argument)[..], [only] if is_share(only))
    }

    /// Whether it is an angle, or a root or a fractional power of what is left of a cosine.
    fn takes_cosine(self, stage: &Stage) -> bool {
        let program = stage.program;
        match (self.name, &program[self.argument].op) {
            ("acos" | "asin", _) => true,
            ("pow" | "sqrt", &Op::Binary(Binary::FSub, one, _)) => {
                constant(program, one) == Some(1.0) && !self.is_polynomial(program)
            }
            _ => false,
        }
    }

    /// Whether the argument is within the domain in real arithmetic, so only rounding takes it out.
    fn is_bounded(self, stage: &Stage) -> bool {
        let mut samples = stage.reaching(Scene::Signed, self.at).peekable();
        samples.peek().is_some()
            && samples.all(|x| stage.states(x, self.at).all(|values| !self.is_outside(values)))
    }

    /// Whether it is a power with a small whole exponent, which is written for a base of either sign.
    fn is_polynomial(self, program: &Program) -> bool {
        matches!(program[self.at].op, Op::Binary(Binary::Pow, _, exponent)
            if constant(program, exponent).is_some_and(|x| [2.0, 3.0, 4.0, 5.0].contains(&x)))
    }

    /// Whether the argument has either sign by its nature: a wave, or the cosine between directions.
    fn swings(self, stage: &Stage) -> bool {
        use Transcendental::{Cos, Sin};
        let program = stage.program;
        let is_dot = |x: Value| built_in(program, x) == Some("Dot");
        let is_direction = |x: Value| matches!(built_in(program, x), Some("Normalize" | "Reflect"));
        match program[self.argument].op {
            Op::Unary(Unary::Transcendental(Sin | Cos), _) => self.is_polynomial(program),
            _ if is_dot(self.argument) => {
                let compound = |x: Value| program[x].origin.compound;
                let is_factor = |x: Value| compound(x) != compound(self.argument);
                stage.behind(self.argument, is_factor).into_iter().any(is_direction)
            }
            _ => false,
        }
    }

    /// Whether the author bounds the argument by a value that only the host knows.
    fn is_limited(self, stage: &Stage) -> bool {
        let program = stage.program;
        let is_limit = |x: Value| match program[x].op {
            Op::Binary(Binary::FMin, a, b) => {
                constant(program, a).or(constant(program, b)).is_none()
            }
            _ => false,
        };
        stage.behind(self.argument, |_| false).into_iter().any(is_limit)
    }

    fn harmed(self, program: &Program, sample: Sample) -> Harmed<'_> {
        let Self { at, argument, name, ends: [low, high] } = self;
        let message = match name {
            "tanh" => "`tanh` of a large number is NaN where it is computed from `exp`".to_owned(),
            _ if self.is_exponential() => format!("`{name}` may overflow here"),
            "pow" => "this base may be negative or zero, for which `pow` is undefined".to_owned(),
            _ => format!("this argument may leave the domain of `{name}`, where it is undefined"),
        };
        // Where mathematics has no result either, the nearest one is taken to be what was meant.
        let meant = only(at, move |values| {
            let [low, high] = match self.is_exponential() {
                true => [low / 2.0, high / 2.0],
                false => [low.next_up(), high.next_down()],
            };
            let nearest = super::bits(float(values, argument).clamp(low, high));
            let result = match program[at].op {
                _ if float(values, at).is_finite() => values[at.index()],
                Op::Binary(op, _, b) => op.apply(Type::F32, nearest, values[b.index()]),
                Op::Unary(op, _) => op.apply(Type::F32, Type::F32, nearest),
                _ => values[at.index()],
            };
            f32::from_bits(result as u32)
        });
        Harmed {
            at,
            harm: Harm::Domain,
            message,
            change: format!("{name}(p{}) -> undefined", if name == "pow" { ", q" } else { "" }),
            operations: Vec::new(),
            sample,
            meant: Some(meant),
            wrong: only(at, move |x| {
                if self.is_outside(x) && !self.overflows(x) { f32::NAN } else { float(x, at) }
            }),
        }
    }
}

/// Whether a value is a difference, perhaps scaled. `1 - x` is not one, since `x` is then a share.
fn is_difference(program: &Program, value: Value) -> bool {
    match program[value].op {
        Op::Binary(Binary::FSub, a, _) => constant(program, a) != Some(1.0),
        Op::Binary(Binary::FDiv, a, _) => is_difference(program, a),
        Op::Binary(Binary::FMul, a, b) => [(a, b), (b, a)]
            .iter()
            .any(|x| constant(program, x.1).is_some() && is_difference(program, x.0)),
        _ => false,
    }
}

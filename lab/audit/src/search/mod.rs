//! Looks for an input on which one rewrite changes a result.

mod case;
mod replay;
mod residue;
mod sheet;
mod witness;

use std::collections::VecDeque;
use std::iter::repeat_n;

use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Value};
use rayon::prelude::*;

pub use self::case::Case;
use self::case::Measure;
pub use self::replay::Replay;
pub use self::residue::real_values;
pub use self::sheet::Sheet;
use crate::Unit;
use crate::causes::around;
use crate::inputs::{Inputs, Lane, Style};
use crate::model::{Model, Rewrite};
use crate::outcome::{Rule, Verdict};
use crate::proof::Place;
use crate::trace::Tracer;

/// Operations that one unit's search may run. The count, unlike a clock, is the same everywhere.
const MAX_STEPS: usize = 40_000_000;
/// In a program of more operations than this, a rewrite that can only be `exposed` is tried on one
/// lane in so many, and all such rewrites together get only so many steps.
const SMALL: usize = 128;
const SPARSE_LANES: usize = 13;
const SPARSE_STEPS: usize = 500_000;
/// Operations that are worth handing to another thread.
const TASK_STEPS: usize = 10_000;
const SCALAR_LANES: [(Style, usize); 5] = [
    (Style::Similar, 32),
    (Style::Pairs, 12),
    (Style::Close, 4),
    (Style::Wide, 8),
    (Style::Round, 12),
];
/// More for a program that has a loop.
const LOOP_LANES: [(Style, usize); 1] = [(Style::Series, 4)];
const UNFINISHED_LANES: usize = 8;
const PAIR_LANES: [(Style, usize); 2] = [(Style::Pairs, 10), (Style::Close, 2)];

/// A rewrite that changes a result.
pub struct Found {
    pub rewrite: Rewrite,
    pub verdict: Verdict,
    pub bits_lost: f64,
    lane: Lane,
}

/// What came of trying a rule at an operation.
pub enum Attempt {
    /// The rule does not apply there, or the search has run out of steps.
    Skipped,
    /// The worst that it was seen to do, if it changed any result.
    Tried(Option<Found>),
}

/// The search in one unit.
pub struct Search<'p> {
    unit: &'p Unit,
    program: &'p Program,
    inputs: Inputs<'p>,
    model: Model<'p>,
    tracer: Tracer<'p>,
    measure: Measure,
    cases: Vec<Case>,
    error_terms: Vec<bool>,
    around_error_terms: Vec<bool>,
    steps: usize,
    /// The steps that were spent on rewrites that are tried sparsely.
    sparse_steps: usize,
    /// The outcomes of the next attempts, which were made ahead.
    ahead: VecDeque<Attempt>,
}

impl<'p> Search<'p> {
    /// `program` is the unit's, simplified.
    pub fn new(unit: &'p Unit, program: &'p Program, inputs: Inputs<'p>, tested: &[Place]) -> Self {
        let tracer = Tracer::new(program);
        let (measure, styles) = match unit.bound {
            Some(bound) => (Measure::Pair(bound), &PAIR_LANES[..]),
            None => (Measure::Scalars, &SCALAR_LANES[..]),
        };
        let has_loop = program.operations().any(|(_, x)| matches!(x.op, Op::Repeat(_)));
        let more = LOOP_LANES.iter().filter(|_| has_loop && unit.bound.is_none());
        let styles = styles.iter().chain(more).flat_map(|&(style, count)| repeat_n(style, count));
        let (mut cases, mut steps) = (Vec::new(), 0);
        for (style, seed) in styles.zip(0..) {
            if steps < MAX_STEPS / 4 {
                let case = Case::new(&tracer, &inputs, Lane { seed, style }, |_, _| None);
                steps += case.strict.steps;
                cases.push(case);
            }
        }
        // If a loop is too long for any lane, what it has come to so far stands for its result.
        if unit.bound.is_some() || cases.iter().any(|case| case.strict.finished) {
            cases.retain(|case| case.strict.finished);
        } else {
            cases.truncate(UNFINISHED_LANES);
        }
        // An error term behind a guard vanishes only in the lanes where the guard is one.
        let [guarded, other] = [true, false].map(|has_guards| {
            let lanes = cases.iter().filter(|x| is_typical(x) && x.lane.has_guards() == has_guards);
            residue::error_terms(program, &lanes.map(|x| &x.strict).collect::<Vec<_>>())
        });
        let error_terms = Vec::from_iter(guarded.into_iter().zip(other).map(|(a, b)| a || b));
        let around_error_terms = residue::around(program, &error_terms);
        let model = Model::new(program, &inputs, tested);
        let ahead = VecDeque::new();
        Self {
            unit,
            program,
            inputs,
            model,
            tracer,
            measure,
            cases,
            error_terms,
            around_error_terms,
            steps,
            sparse_steps: 0,
            ahead,
        }
    }

    /// Leaves the search only so many more steps.
    pub fn limit(&mut self, steps: usize) {
        self.steps = self.steps.max(MAX_STEPS.saturating_sub(steps));
    }

    /// Makes attempts now, up to the first that breaks the unit. They must then be asked for in order.
    pub fn run_ahead(&mut self, attempts: impl Iterator<Item = (Value, Rule)>) {
        for (at, rule) in attempts {
            let attempt = self.try_rule(at, rule);
            let breaks =
                matches!(&attempt, Attempt::Tried(Some(x)) if x.verdict == Verdict::Broken);
            self.ahead.push_back(attempt);
            if breaks {
                return;
            }
        }
    }

    /// Tries each way in which a rule applies at an operation.
    pub fn attempt(&mut self, at: Value, rule: Rule) -> Attempt {
        self.ahead.pop_front().unwrap_or_else(|| self.try_rule(at, rule))
    }

    fn try_rule(&mut self, at: Value, rule: Rule) -> Attempt {
        let mut rewrites =
            if self.steps < MAX_STEPS { self.model.rewrites(at, rule) } else { Vec::new() };
        rewrites.retain(|rewrite| self.sparse_steps < SPARSE_STEPS || !self.is_sparse(rewrite));
        if rewrites.is_empty() {
            return Attempt::Skipped;
        }
        let mut worst: Option<Found> = None;
        for rewrite in rewrites {
            let severity = |found: &Found| (found.verdict, found.bits_lost);
            let found = self.judge(rewrite);
            worst =
                found.filter(|new| Some(severity(new)) > worst.as_ref().map(severity)).or(worst);
            if worst.as_ref().is_some_and(|worst| worst.verdict == Verdict::Broken) {
                break;
            }
        }
        Attempt::Tried(worst)
    }

    /// Whether a rewrite cannot break the unit, which is too large to spend much on it.
    fn is_sparse(&self, rewrite: &Rewrite) -> bool {
        matches!(self.measure, Measure::Scalars)
            && self.program.size() > SMALL
            && !rewrite.is_redundant
            && !self.around_error_terms[rewrite.at.index()]
    }

    fn judge(&mut self, rewrite: Rewrite) -> Option<Found> {
        let rewritten = self.model.apply(&[&rewrite]);
        let tracer = Tracer::new(&rewritten);
        let (measure, per_task) = (self.measure, TASK_STEPS.div_ceil(rewritten.size()));
        let is_sparse = self.is_sparse(&rewrite);
        let cases = self.cases.par_iter().step_by(if is_sparse { SPARSE_LANES } else { 1 });
        let reruns = cases.with_min_len(per_task).map(|case| {
            let wrong = case.rerun(&tracer);
            (wrong.steps, (case, measure.bits_lost(case, &wrong)))
        });
        let (steps, mut losses): (Vec<usize>, Vec<(&Case, f64)>) = reruns.unzip();
        *if is_sparse { &mut self.sparse_steps } else { &mut self.steps } +=
            steps.iter().sum::<usize>();
        losses.retain(|(_, lost)| *lost > 0.0);
        let is_grave = |lost: f64| lost > self.measure.tolerated();
        let grave = || losses.iter().filter(|(_, lost)| is_grave(*lost)).map(|(case, _)| *case);
        let is_broken = match self.measure {
            Measure::Pair(_) => grave().next().is_some(),
            // Any subtraction magnifies an error on a few inputs. These rules tell that from harm.
            Measure::Scalars => {
                let similar = grave().filter(|case| case.lane.style == Style::Similar).count();
                (self.around_error_terms[rewrite.at.index()]
                    && grave().filter(|x| is_typical(x)).count() >= 2)
                    || self.erases_error_term(&rewrite)
                    || (rewrite.is_redundant && similar >= 6)
                    || (rewrite.is_redundant
                        && grave().next().is_some()
                        && (self.is_returned(rewrite.at) || self.divides_by_rounding(rewrite.at)))
            }
        };
        // Guards have their real values only in some lanes, where a witness is worth most.
        let is_real = |&(case, lost): &(&Case, f64)| {
            is_broken && self.unit.bound.is_none() && is_grave(lost) && case.lane.has_guards()
        };
        let order = |a: &&(&Case, f64), b: &&(&Case, f64)| {
            is_real(a).cmp(&is_real(b)).then(a.1.total_cmp(&b.1))
        };
        let first_worst = losses.iter().rev().max_by(order);
        // A long sum of small terms is what a compensation is for, and so shows its loss best.
        let is_long_sum = |case: &Case| case.lane.style == Style::Series && case.read.len() > 16;
        let in_series = losses.iter().rfind(|(case, _)| is_broken && is_long_sum(case));
        let &(case, bits_lost) = in_series.or(first_worst)?;
        let verdict = if is_broken { Verdict::Broken } else { Verdict::Exposed };
        Some(Found { rewrite, verdict, bits_lost, lane: case.lane })
    }

    /// Whether a rewrite leaves nothing of an error term. A compensation shows in the result only
    /// after thousands of terms, so its loss counts however few bits a short sum loses.
    fn erases_error_term(&self, rewrite: &Rewrite) -> bool {
        let (program, at) = (self.program, rewrite.at);
        let is_carried = || {
            let feeds = |next: Value| next == at || program[next].op.operands().any(|x| x == at);
            program
                .operations()
                .any(|(_, x)| matches!(x.op, Op::Carried { next, .. } if feeds(next)))
        };
        let is_zeroed = || {
            let states =
                self.cases.iter().filter(|x| x.lane.has_guards()).flat_map(|x| x.strict.states());
            let erring = states.filter(|x| x.get(at.index()).is_some_and(|&bits| bits << 33 != 0));
            let rewritten = Vec::from_iter(erring.map(|values| rewrite.tree.evaluate(values)));
            2 * rewritten.iter().filter(|&&x| x == 0.0).count() > rewritten.len()
        };
        self.error_terms[at.index()] && (rewrite.is_redundant || (is_zeroed() && is_carried()))
    }

    /// The operation that a broken finding is about: its own, or else the nearest at which an error
    /// term first appears.
    pub fn culprit(&self, found: &Found) -> Value {
        let (program, at) = (self.program, found.rewrite.at);
        if found.rewrite.is_redundant || !self.around_error_terms[at.index()] {
            return at;
        }
        let is_term = |x: Value| self.error_terms[x.index()];
        let has_term = |x: Value| is_term(x) || program[x].op.operands().any(is_term);
        let is_first = |&x: &Value| is_term(x) && !program[x].op.operands().any(has_term);
        let near = around(program, at, |x| self.around_error_terms[x.index()]).into_iter();
        near.map(|(x, _)| x).find(is_first).unwrap_or(at)
    }

    /// Whether a value is `(x + c) - c` and a divisor, which makes up for the rounding of that sum.
    fn divides_by_rounding(&self, value: Value) -> bool {
        let program = self.program;
        let Op::Binary(Binary::FSub, sum, c) = program[value].op else {
            return false;
        };
        matches!(program[c].op, Op::Constant(_))
            && matches!(program[sum].op, Op::Binary(Binary::FAdd, a, b) if a == c || b == c)
            && program
                .operations()
                .any(|(_, x)| matches!(x.op, Op::Binary(Binary::FDiv, _, by) if by == value))
    }

    /// Whether a value is itself a result, and so was wanted for its rounding.
    fn is_returned(&self, value: Value) -> bool {
        self.cases.iter().all(|Case { strict, .. }| {
            let bits = strict.values[value.index()];
            let bits = if self.program[value].ty == Type::Bool { bits & 1 } else { bits };
            bits == 0 || strict.outputs.values().any(|output| output.bits == bits)
        })
    }
}

fn is_typical(case: &Case) -> bool {
    matches!(case.lane.style, Style::Similar | Style::Pairs)
}

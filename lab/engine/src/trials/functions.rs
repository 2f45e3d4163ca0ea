//! Trials of the elementary functions, each over the domain that its flavor claims.
//!
//! Big numbers compute every exact result, so none is computed until an output is judged, and then
//! only once for all the flavors and runners that share a scope.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::Job;
use fp64_lab_probes::contracts::functions::{SWEEP_CASES, Scope};
use fp64_lab_probes::contracts::operations::Operations;
use fp64_lab_probes::{Cases, Claim, Format, Op, Subnormals, digest};
use fp64_lab_results::{Cell, ProbeInfo, Target, Verdict};

use super::judge::{HAS_NONE, Judge};
use super::{Entry, Trial, case_count};

const KIND: &str = "function";
const SINCOS: &str = "sincos";
const SINCOS_FUNCTION: &str = "sincos_fp64";

macro_rules! entries {
    ($($op:ident $name:literal),*) => {
        &[
            $(Entry {
                names: &[concat!("op-", $name), concat!("hard-", $name)],
                kind: KIND,
                make: || Ok(Box::new(Function { op: Op::$op, count: sweep_count()? })),
            },)*
            Entry { names: &[SINCOS], kind: KIND, make: || Ok(Box::new(SinCos)) },
        ]
    };
}

/// These trials.
pub const ENTRIES: &[Entry] = entries!(
    Exp "exp", Log "log", Pow "pow", Sin "sin", Cos "cos", Tan "tan", Asin "asin", Acos "acos",
    Atan2 "atan2", Radians "radians", Degrees "degrees"
);

const _: () = assert!(ENTRIES.len() == Op::FUNCTIONS.len() + 1, "every function needs a probe");

fn sweep_count() -> Result<usize> {
    case_count("FP64_LAB_FUNCTION_CASES", SWEEP_CASES)
}

/// Which of a scope's cases.
#[derive(Clone, Copy, PartialEq)]
enum Set {
    Sweep(usize),
    Hard,
}

/// The words of one set, and their exact results once a judge has needed them.
struct Inputs {
    op: Op,
    scope: Scope,
    set: Set,
    words: Vec<u32>,
    cases: OnceLock<Option<Cases>>,
}

impl Inputs {
    fn shared(op: Op, format: Format, claim: &Claim, set: Set) -> Arc<Self> {
        static MADE: Mutex<Vec<Arc<Inputs>>> = Mutex::new(Vec::new());
        let scope = Scope::new(op, format, claim);
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(inputs) = made.iter().find(|one| one.scope == scope && one.set == set) {
            return Arc::clone(inputs);
        }
        let words = match set {
            Set::Sweep(count) => scope.sweep(count),
            Set::Hard => scope.hard_cases(),
        };
        let inputs = Arc::new(Self { op, scope, set, words, cases: OnceLock::new() });
        made.push(Arc::clone(&inputs));
        inputs
    }

    fn of(flavor: &Flavor, op: Op, set: Set) -> Arc<Self> {
        Self::shared(op, flavor.spec.format, &flavor.claim(Subnormals::Kept), set)
    }

    /// Those of a pair of `f32` that claims every operand, which stand for the probe.
    fn of_any(op: Op, set: Set) -> Arc<Self> {
        Self::shared(op, Format::DoubleSingle, &Claim::default(), set)
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.words.chunks_exact(2 * self.op.arity())
    }

    /// Judges the results that start `words` and lie `stride` apart.
    fn judge(&self, judge: &Judge, probe: &str, words: &[u32], stride: usize) -> Cell {
        let solve = || self.scope.solve(self.words.clone()).ok().filter(|cases| cases.len() > 0);
        let Some(cases) = self.cases.get_or_init(solve) else {
            return judge.not_covered(probe, "no case is inside the function's domain");
        };
        let (op, mut cell) = (self.op, judge.accuracy(probe, cases, words, stride));
        // Only the reference speaks for the library itself. Elsewhere a compiler may be at fault.
        let is_own_fault =
            cell.verdict == Verdict::Fail && judge.claim.subnormals == Subnormals::Kept;
        if is_own_fault && !judge.claim.domain.contains_key(&op) {
            cell.message = Some(format!("with no domain.{op}, the claim is for every operand"));
        }
        cell
    }
}

/// One function on its sweep, and then on its hard cases.
struct Function {
    op: Op,
    count: usize,
}

impl Function {
    fn sets(&self) -> [(String, Set); 2] {
        let op = self.op;
        [(format!("op-{op}"), Set::Sweep(self.count)), (format!("hard-{op}"), Set::Hard)]
    }
}

impl Trial for Function {
    fn probes(&self) -> Vec<ProbeInfo> {
        let describe = |(name, set)| ProbeInfo {
            name,
            description: match set {
                Set::Sweep(_) => "Random operands from all over the claimed domain".to_owned(),
                Set::Hard => format!("The ends of the claimed domain, and {}", hard(self.op)),
            },
            kind: KIND.to_owned(),
            expr: Operations::expression(self.op),
            ops: vec![self.op.to_string()],
            digest: digest(Inputs::of_any(self.op, set).words.iter().copied()),
            ..ProbeInfo::default()
        };
        self.sets().map(describe).into()
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        if !flavor.spec.ops.contains_key(&self.op) {
            return Err(NotCovered::Lacks(self.op));
        }
        let inputs = self.sets().map(|(_, set)| Inputs::of(flavor, self.op, set));
        let kernel = flavor.catalogue_of(|op| op == self.op);
        Ok(Job::new(kernel, inputs.iter().flat_map(|inputs| inputs.lanes())))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, mut words: &[u32]) -> Vec<Cell> {
        let (judge, stride) = (Judge::new(flavor, target), job.output_stride());
        let judge_one = |(name, set): (String, Set)| {
            let inputs = Inputs::of(flavor, self.op, set);
            let cell = inputs.judge(&judge, &name, words, stride);
            words = &words[inputs.lanes().len() * stride..];
            cell
        };
        self.sets().map(judge_one).into()
    }
}

fn hard(op: Op) -> &'static str {
    match op {
        Op::Exp => "multiples of log 2",
        Op::Log => "operands near 1",
        Op::Pow => "large products of the exponent and the base's logarithm",
        Op::Sin | Op::Cos | Op::Tan => "the pairs nearest to multiples of pi/2",
        Op::Asin | Op::Acos => "operands near 1 and -1",
        Op::Atan2 => "the axes and the diagonals of every quadrant",
        _ => "multiples of 45 degrees",
    }
}

/// The joint sine and cosine, on the cases of `sin` and then on those of `cos`.
struct SinCos;

impl SinCos {
    /// Each set of cases, with the place of its result among the output words.
    fn inputs(of: impl Fn(Op, Set) -> Arc<Inputs>) -> Vec<(Arc<Inputs>, usize)> {
        let sets = [Set::Sweep(SWEEP_CASES), Set::Hard];
        let of_op = |(op, place)| sets.map(|set| (of(op, set), place));
        [(Op::Sin, 0), (Op::Cos, 2)].into_iter().flat_map(of_op).collect()
    }
}

impl Trial for SinCos {
    fn probes(&self) -> Vec<ProbeInfo> {
        let inputs = Self::inputs(Inputs::of_any);
        vec![ProbeInfo {
            name: SINCOS.to_owned(),
            description: format!("{SINCOS_FUNCTION} on the cases of sin and cos, at their claims"),
            kind: KIND.to_owned(),
            digest: digest(inputs.iter().flat_map(|(inputs, _)| inputs.words.iter().copied())),
            ..ProbeInfo::default()
        }]
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        if let Some(op) = [Op::Sin, Op::Cos].iter().find(|op| !flavor.spec.ops.contains_key(op)) {
            return Err(NotCovered::Lacks(*op));
        }
        let has_it = flavor.has_function(SINCOS_FUNCTION, "(vec2<f32>) -> vec4<f32>");
        let kernel = flavor.calling(has_it.then_some(SINCOS_FUNCTION))?;
        let inputs = Self::inputs(|op, set| Inputs::of(flavor, op, set));
        let lanes = inputs.iter().flat_map(|(inputs, _)| inputs.lanes());
        Ok(Job::new(kernel.ok_or(NotCovered::OutOfScope(HAS_NONE))?, lanes))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, mut words: &[u32]) -> Vec<Cell> {
        let (judge, stride) = (Judge::new(flavor, target), job.output_stride());
        let part = |(inputs, place): (Arc<Inputs>, usize)| {
            let cell = inputs.judge(&judge, SINCOS, &words[place..], stride);
            words = &words[inputs.lanes().len() * stride..];
            (inputs.op.to_string(), cell)
        };
        let parts = Self::inputs(|op, set| Inputs::of(flavor, op, set)).into_iter().map(part);
        vec![judge.merge(SINCOS, parts.collect())]
    }
}

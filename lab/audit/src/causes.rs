//! Names the cause of each harmful finding, and puts findings in order.

use std::cmp::Reverse;

use fp64_lab_evaluator::ir::{Op, Program, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Role, is_input};
use crate::outcome::{Cause, Finding, Harm, Rule};
use crate::{Subject, Unit};

/// Among broken findings that lose this many bits, the rule decides which comes first.
const GRAVE_BITS: u32 = 9;
/// In an entry point, which has other work too, operations this near to an error term are its own.
const NEAR: usize = 4;

/// How near a finding is to its cause. The nearest is told first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blame {
    /// It is the operation that exists for its rounding.
    Itself,
    /// It is in the function that has the fault.
    Within,
    /// It only feeds that function, or uses its result.
    Elsewhere,
}

impl Subject {
    /// The cause of a fault at an operation, which fences on `operations` would cure.
    pub(crate) fn cause(
        &self,
        unit: &Unit,
        program: &Program,
        harm: Harm,
        at: Value,
        operations: &[Value],
    ) -> Cause {
        let place = |&value: &Value| self.source.locate(self.offset(program, value)?);
        let mut operations = Vec::from_iter(operations.iter().filter_map(place));
        operations.sort();
        operations.dedup();
        let function = Some(function_of(program, at)).filter(|name| !name.is_empty());
        Cause { harm, id: format!("{harm} in {}", function.unwrap_or(&unit.name)), operations }
    }
}

/// The function whose own code has an operation. glslang adds a signature to its name.
pub fn function_of(program: &Program, value: Value) -> &str {
    let innermost = program.frames(program[value].origin.site).next();
    innermost.and_then(|frame| frame.function.split('(').next()).unwrap_or_default()
}

/// The values that are joined to one by operands and uses, the nearest first, with their distances.
pub fn around(
    program: &Program,
    start: Value,
    enters: impl Fn(Value) -> bool,
) -> Vec<(Value, usize)> {
    let mut users = vec![Vec::new(); program.size()];
    for (value, operation) in program.operations() {
        operation.op.operands().for_each(|operand| users[operand.index()].push(value));
    }
    let (mut found, mut seen, mut next) = (vec![(start, 0)], FxHashSet::from_iter([start]), 0);
    while let Some(&(value, distance)) = found.get(next) {
        next += 1;
        let near = program[value].op.operands().chain(users[value.index()].iter().copied());
        let is_new =
            |x: &Value| !matches!(program[*x].op, Op::Constant(_)) && enters(*x) && seen.insert(*x);
        found.extend(near.filter(is_new).map(|x| (x, distance + 1)));
    }
    found
}

/// The float arithmetic that makes an error term or uses it, within the function that has it.
pub fn error_term_operations(program: &Program, term: Value, is_entry_point: bool) -> Vec<Value> {
    let function = function_of(program, term);
    let is_outermost = program.frames(program[term].origin.site).nth(1).is_none();
    let most = if is_entry_point && is_outermost { NEAR } else { usize::MAX };
    // The two sides of a branch, and the products of one split, meet only in their operands.
    let is_own = |x: Value| function_of(program, x) == function || is_input(&program[x]);
    let near = around(program, term, |x| program[x].ty.is_float() && is_own(x)).into_iter();
    let near = near
        .filter(|&(x, distance)| distance <= most && Role::of(&program[x].op) == Role::Arithmetic);
    near.map(|(value, _)| value).collect()
}

/// Sorts findings with the worst first, and tells apart causes of one kind in one function.
pub fn rank(mut findings: Vec<(Finding, Blame)>) -> Vec<Finding> {
    // The exact subtraction in a two-sum is not a second fault.
    let ids = findings.iter().filter_map(|(finding, _)| finding.cause.as_ref());
    let sums: FxHashSet<String> =
        ids.filter(|x| x.harm == Harm::ErrorTerm).map(|x| x.id.clone()).collect();
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    for (finding, blame) in &mut findings {
        let Some(cause) = &mut finding.cause else { continue };
        let as_sum = cause.id.replacen(&cause.harm.to_string(), &Harm::ErrorTerm.to_string(), 1);
        match cause.harm {
            Harm::RelativeToEye if sums.contains(&as_sum) => {
                (cause.harm, cause.id, *blame) = (Harm::ErrorTerm, as_sum, Blame::Elsewhere);
            }
            Harm::RelativeToEye | Harm::ErrorTerm | Harm::HalfOverflow => {}
            _ => {
                let count = counts.entry(cause.id.clone()).or_default();
                *count += 1;
                cause.id += &if *count > 1 { format!(" ({count})") } else { String::new() };
            }
        }
    }
    findings.sort_by_key(|(finding, blame)| {
        let lost = finding.witness.as_ref().map_or(0, |witness| witness.bits_lost as u32);
        let harm = finding.cause.as_ref().map(|cause| cause.harm);
        let by_loss = match harm {
            Some(Harm::ErrorTerm) => lost.min(GRAVE_BITS),
            Some(_) => 0,
            None => lost,
        };
        (
            harm.is_none(),
            // These undo every fence, and so explain the other findings.
            harm.is_some()
                || !matches!(finding.rule, Rule::WordTested | Rule::WordInlined | Rule::Precision),
            (Reverse(finding.verdict), *blame, harm, Reverse(by_loss), finding.rule),
        )
    });
    findings.into_iter().map(|(finding, _)| finding).collect()
}

//! Takes away, one at a time, each fence that the proof can do without.

use std::collections::BTreeMap;

use fp64_lab_evaluator::ir::{Binary, Op, Program, Value};
use fp64_lab_source::Diagnostic;
use rayon::prelude::*;

use crate::{Subject, Unit};

/// The space keeps a division sign before it from starting a line comment.
const LABEL: &str = " /*fence#";
/// Sites times the operations of the functions that reach them. Each site costs a proof of those.
const MAX_WORK: usize = 500_000_000;

/// A comment by which a fence's call is found again in the program.
pub fn label(index: usize) -> String {
    format!("{LABEL}{index}*/")
}

/// A unit with a fence at every site.
struct Fenced<'s> {
    unit: &'s Unit,
    program: &'s Program,
    /// The site of each OR that is one of those fences.
    fences: BTreeMap<Value, usize>,
    obstacles: usize,
}

impl Fenced<'_> {
    fn with(&self, kept: &[bool]) -> Program {
        self.program.rewrite(|builder, value, op| match (self.fences.get(&value), op) {
            (Some(&site), Op::Binary(_, bits, _)) if !kept[site] => bits,
            (_, op) => builder.push(op, self.program[value].ty),
        })
    }
}

/// Which of a subject's `count` labelled fences are needed. Earlier ones are given up first.
pub fn needed(subject: &Subject, count: usize) -> Result<Vec<bool>, Diagnostic> {
    let text = subject.source.text();
    let calls: BTreeMap<usize, usize> = (text.match_indices(LABEL))
        .filter_map(|(start, _)| {
            let index = text[start + LABEL.len()..].split_once('*')?.0.parse().ok()?;
            (index < count).then(|| (start + label(index).len(), index))
        })
        .collect();
    let obstacles = subject.obstacle_counter();
    let fenced = subject.units.par_iter().filter_map(|unit| {
        let program = unit.program.as_ref().ok()?;
        let ors = program.operations().filter(|(_, x)| matches!(x.op, Op::Binary(Binary::Or, ..)));
        let site = |site| calls.get(&subject.offsets(program, site).nth(1)?).copied();
        let fences = ors.filter_map(|(value, or)| Some((value, site(or.origin.site)?))).collect();
        Some(Fenced { unit, program, fences, obstacles: obstacles(unit, program) })
    });
    let mut units: Vec<Fenced> = fenced.collect();
    // The smallest unit that has a fence is the quickest to show that it is needed.
    units.sort_by_key(|unit| unit.program.size());
    let mut users = vec![Vec::new(); count];
    for (index, unit) in units.iter().enumerate() {
        unit.fences.values().for_each(|&site| users[site].push(index));
    }

    users.iter_mut().for_each(Vec::dedup);
    let work: usize = users.iter().flatten().map(|&unit| units[unit].program.size()).sum();
    if work > MAX_WORK {
        return Err(Diagnostic::new(format!(
            "there is too much float code to harden at once: its places for a fence, times the \
             operations around each, pass the limit of {MAX_WORK}; name a smaller --function"
        )));
    }

    let mut kept = vec![true; count];
    for (site, users) in users.iter().enumerate() {
        kept[site] = false;
        let mut users = users.iter().map(|&index| &units[index]);
        kept[site] = users.any(|user| obstacles(user.unit, &user.with(&kept)) > user.obstacles);
    }
    Ok(kept)
}

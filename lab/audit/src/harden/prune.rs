//! Takes away each fence that the proof can do without.
//!
//! A fence that plainly parts two float operations stays, at no cost. The others are removed in
//! batches, each checked by one proof, and a batch that fails is halved.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_evaluator::ir::{Op, Program};
use fp64_lab_source::Diagnostic;
use rayon::prelude::*;

use crate::harden::obstacles::{Counter, Obstacles};
use crate::harden::paths::{Paths, fenced_bits};
use crate::{Subject, Unit};

/// The space keeps a division sign before it from starting a line comment.
const LABEL: &str = " /*fence#";
/// The operations of all the proofs that pruning runs.
const MAX_WORK: usize = 500_000_000;

/// How hard the fewest fences are sought.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Every fence that stays is needed.
    Exact,
    /// A large shader may keep some that are not.
    Quick,
    /// A large shader may also lose a few that are, so the result is only fit to be counted.
    Estimate,
}

impl Effort {
    /// The operations of the proofs after which a batch that fails is no longer halved. Each fence
    /// beside a new obstacle then stays.
    fn patience(self) -> usize {
        match self {
            Self::Exact => usize::MAX,
            Self::Quick => 1_000_000,
            Self::Estimate => 200_000,
        }
    }
}

/// The proofs with which an estimate tries to mend one batch.
const ESTIMATE_PROOFS: usize = 3;

/// A comment by which a fence's call is found again in the program.
pub fn label(index: usize) -> String {
    format!("{LABEL}{index}*/")
}

/// A unit with a fence at every site.
struct Fenced<'s> {
    unit: &'s Unit,
    program: &'s Program,
    paths: Paths<'s>,
    /// Its obstacles with the fences that are kept so far.
    obstacles: Obstacles,
}

impl Fenced<'_> {
    fn with(&self, kept: &[bool]) -> Program {
        self.program.rewrite(|builder, value, op| match (self.paths.sites.get(&value), op) {
            (Some(&site), Op::Binary(_, bits, _)) if !kept[site] => bits,
            (_, op) => builder.push(op, self.program[value].ty),
        })
    }
}

struct Pruner<'s> {
    units: Vec<Fenced<'s>>,
    /// By site, the units that reach it.
    users: Vec<Vec<usize>>,
    kept: Vec<bool>,
    counter: Counter,
    work: usize,
    effort: Effort,
    is_guessed: bool,
}

/// The fences that stay.
pub struct Needed {
    /// By site.
    pub kept: Vec<bool>,
    /// Whether some were kept or removed on a guess.
    pub is_guessed: bool,
}

/// Which of a subject's `count` labelled fences are needed. Earlier ones are given up first.
pub fn needed(
    subject: &Subject,
    count: usize,
    counter: Counter,
    effort: Effort,
) -> Result<Needed, Diagnostic> {
    let text = subject.source.text();
    let calls: BTreeMap<usize, usize> = (text.match_indices(LABEL))
        .filter_map(|(start, _)| {
            let index = text[start + LABEL.len()..].split_once('*')?.0.parse().ok()?;
            (index < count).then(|| (start + label(index).len(), index))
        })
        .collect();
    let fenced = subject.units.par_iter().filter_map(|unit| {
        let program = unit.program.as_ref().ok()?;
        let fences = program.operations().filter(|(x, _)| fenced_bits(program, *x).is_some());
        let site = |site| calls.get(&subject.offsets(program, site).nth(1)?).copied();
        let sites = fences.filter_map(|(value, fence)| Some((value, site(fence.origin.site)?)));
        let paths = Paths::new(program, unit.context, sites.collect());
        Some(Fenced { unit, program, paths, obstacles: counter.count(unit, program) })
    });
    let mut units: Vec<Fenced> = fenced.collect();
    // The smallest unit that has a fence is the quickest to show that it is needed.
    units.sort_by_key(|unit| unit.program.size());
    let mut users = vec![Vec::new(); count];
    for (index, unit) in units.iter().enumerate() {
        unit.paths.copies.keys().for_each(|&site| users[site].push(index));
    }

    let kept = vec![true; count];
    let mut pruner = Pruner { units, users, kept, counter, work: 0, effort, is_guessed: false };
    // A fence on a fence may be an obstacle itself. Those go first, so that in a later batch what
    // their removal gains cannot hide what another's loses.
    let (stacked, others): (Vec<usize>, Vec<usize>) = (0..count)
        .partition(|&site| pruner.reaching(site).any(|x| x.is_stacked(site, &pruner.kept)));
    pruner.prune(&stacked)?;
    pruner.prune(&others)?;
    pruner.strip_stuck_units()?;
    Ok(Needed { kept: pruner.kept, is_guessed: pruner.is_guessed })
}

impl Pruner<'_> {
    fn reaching(&self, site: usize) -> impl Iterator<Item = &Paths<'_>> {
        self.users[site].iter().map(|&index| &self.units[index].paths)
    }

    /// Decides each of some sites, in order.
    fn prune(&mut self, mut sites: &[usize]) -> Result<(), Diagnostic> {
        let mut batch_size = sites.len();
        while !sites.is_empty() {
            let (mut removed, mut decided) = (Vec::new(), 0);
            while let Some(&site) = sites.get(decided).filter(|_| removed.len() < batch_size) {
                self.kept[site] = false;
                let is_needed = self.reaching(site).any(|paths| paths.needs(site, &self.kept));
                self.kept[site] = is_needed;
                removed.extend((!is_needed).then_some(site));
                decided += 1;
            }
            let mut suspects = self.try_without(&removed)?;
            let is_hurried = self.work > self.effort.patience();
            let is_estimate = is_hurried && self.effort == Effort::Estimate;
            for _ in 0..if is_estimate { ESTIMATE_PROOFS } else { removed.len() } {
                let Some(kept @ [_, ..]) = suspects.as_deref() else { break };
                kept.iter().for_each(|&site| self.kept[site] = true);
                removed.retain(|&site| !self.kept[site]);
                (self.is_guessed, batch_size) = (true, sites.len());
                suspects = self.try_without(&removed)?;
            }
            if suspects.is_some() && is_estimate {
                (self.is_guessed, batch_size) = (true, sites.len());
            } else if suspects.is_none() {
                batch_size = batch_size.saturating_mul(2);
            } else {
                removed.iter().for_each(|&site| self.kept[site] = true);
                batch_size = removed.len().div_ceil(2);
                if removed.len() > 1 {
                    continue;
                }
                // The sites after the one that stays were judged without it.
                decided = sites.iter().take_while(|site| !removed.contains(site)).count() + 1;
            }
            sites = &sites[decided..];
        }
        Ok(())
    }

    /// Tries each unit that still has obstacles with no new fence at all.
    ///
    /// In code that had fences of its own, a new one may be the obstacle and yet not go by itself.
    fn strip_stuck_units(&mut self) -> Result<(), Diagnostic> {
        for index in 0..self.units.len() {
            let Fenced { paths, obstacles, .. } = &self.units[index];
            let sites = Vec::from_iter(paths.copies.keys().copied().filter(|&x| self.kept[x]));
            if obstacles.are_none() || sites.is_empty() || self.work > self.effort.patience() {
                continue;
            }
            sites.iter().for_each(|&site| self.kept[site] = false);
            let are_needed = self.try_without(&sites)?.is_some();
            sites.iter().for_each(|&site| self.kept[site] = are_needed);
        }
        Ok(())
    }

    /// If no unit has more obstacles now that some fences are gone, it notes the counts.
    ///
    /// Otherwise it gives those of the fences that were beside the new obstacles.
    fn try_without(&mut self, removed: &[usize]) -> Result<Option<Vec<usize>>, Diagnostic> {
        let users: BTreeSet<usize> =
            removed.iter().flat_map(|&x| &self.users[x]).copied().collect();
        let mut counts = Vec::new();
        for user in users.iter().map(|&index| &self.units[index]) {
            self.work += user.program.size();
            if self.work > MAX_WORK {
                return Err(Diagnostic::new(format!(
                    "there is too much float code to harden at once: its proofs pass the limit of \
                     {MAX_WORK} operations; name a smaller --function"
                )));
            }
            let count = self.counter.count(user.unit, &user.with(&self.kept));
            // A gain in one place could hide a loss in another, which no later removal would mend.
            if count.have_moved(&user.obstacles) || count.exceed(&user.obstacles) {
                let places = count.grown(&user.obstacles);
                let is_suspect = |&site: &usize| {
                    self.work > self.effort.patience()
                        && user.paths.touches(site, &self.kept, &places)
                };
                return Ok(Some(removed.iter().copied().filter(is_suspect).collect()));
            }
            counts.push(count);
        }
        users.into_iter().zip(counts).for_each(|(user, count)| self.units[user].obstacles = count);
        Ok(None)
    }
}

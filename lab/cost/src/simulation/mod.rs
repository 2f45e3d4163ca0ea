//! Simulates FXC: how it inlines, folds, unrolls and drops dead code, and what it refuses.
//!
//! FXC interprets a shader's statements on what it knows of their values, and emits code for what it
//! does not know. So does this module, on the SPIR-V of the user's own source, with what naga or
//! ANGLE would do to it on the way. Every rule was found by experiment; docs/fxc.md lists them.
//!
//! `read`, `structure` and `instructions` make a [`Program`]. `machine` runs it, with `expressions`,
//! `access`, `shared`, `branches` and `loops`, into a graph of operations that `code` counts.

mod access;
mod branches;
mod code;
mod expressions;
mod flow;
mod instructions;
mod kept;
mod loops;
mod machine;
mod memory;
mod outcome;
mod program;
mod ranges;
mod read;
mod shared;
mod structure;
mod value;
mod watch;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use self::machine::{Finding, Machine, Setting, Stop};
pub use self::outcome::{
    CallSite, Change, FxcCounts, FxcRefusal, Route, Simulation, Site, UnrollReason, UnrolledLoop,
};
pub use self::program::Program;
pub(crate) use self::read::read;
use crate::FxcLimit;
use crate::fxc::{FXC_MAX_NESTING, FXC_MAX_TEMPORARIES};

/// A run stops at some refusals, and is made again without them. This many runs are made at most.
const MOST_RUNS: usize = 16;

impl Program {
    /// What FXC makes of the entry point, after any `changes`.
    pub fn simulate(&self, route: Route, changes: &[Change]) -> Simulation {
        self.simulate_function(self.entry_point, route, changes)
    }

    pub(crate) fn simulate_function(
        &self,
        root: usize,
        route: Route,
        changes: &[Change],
    ) -> Simulation {
        let mut setting = Setting {
            program: self,
            route,
            changes,
            excused: FxHashSet::default(),
            racing: FxHashSet::default(),
            has_attributes: route == Route::Angle,
        };
        let reserved = self.reserved.iter().filter(|_| route == Route::Naga);
        let mut findings = Vec::from_iter(reserved.map(|&(name, place)| Finding {
            limit: FxcLimit::ReservedName(name.to_owned()),
            place,
            cause: None,
        }));
        // FXC's work on a shader that it refuses ends with the first refusal.
        let mut refused_after = 0;
        for run in 1..=MOST_RUNS {
            let mut machine = Machine::new(&setting);
            let ended = machine.run_root(root);
            let (sharing, is_last) = (&machine.sharing, run == MOST_RUNS);
            let excused = match ended {
                _ if machine.needs_no_attributes && !is_last => {
                    setting.has_attributes = false;
                    continue;
                }
                Ok(())
                    if sharing.has_trusted_branch
                        && !sharing.racing.is_subset(&setting.racing)
                        && !is_last =>
                {
                    let racing = machine.sharing.racing;
                    setting.racing.extend(racing);
                    continue;
                }
                Ok(()) => return self.outcome(machine, root, findings, refused_after, false),
                Err(Stop::TooLarge) => {
                    return self.outcome(machine, root, findings, refused_after, true);
                }
                Err(Stop::Excuse(place)) => place,
                Err(Stop::Unaddressable(place)) => {
                    let limit = FxcLimit::ComponentWrite(self.site(place).function);
                    findings.push(Finding { limit, place, cause: None });
                    place
                }
                Err(Stop::Refused(finding)) => {
                    refused_after = refused_after.max(machine.visited);
                    let place = finding.place;
                    findings.push(finding);
                    place
                }
            };
            if is_last {
                return self.outcome(machine, root, findings, refused_after, true);
            }
            setting.excused.insert(excused);
        }
        Simulation { is_partial: true, ..Simulation::default() }
    }

    fn outcome(
        &self,
        machine: Machine,
        root: usize,
        mut findings: Vec<Finding>,
        visited: u64,
        is_partial: bool,
    ) -> Simulation {
        let last_uses = machine.code.last_uses();
        let mut counts = machine.code.counts(&last_uses, machine.tally.clone());
        if is_partial {
            counts.live = counts.emitted.clone();
        }
        counts.visited = machine.visited.max(visited);
        counts.workgroup_words = machine.sharing.bytes() / size_of::<u32>() as u64;
        counts.calls = machine.inlined.len() as u64;
        counts.turns = machine.unrolled.iter().map(|each| each.turns).sum();
        findings.extend(machine.live_findings(&last_uses));
        findings.extend(machine.findings.iter().cloned());
        let start = self.functions[root].start;
        if counts.temporaries > FXC_MAX_TEMPORARIES {
            let place = machine.largest_array.map_or(start, |(_, place)| place);
            findings.push(Finding {
                limit: FxcLimit::Temporaries(counts.temporaries),
                place,
                cause: None,
            });
        }
        if counts.nesting > FXC_MAX_NESTING {
            let place = machine.deepest.map_or(start, |(_, place)| place);
            findings.push(Finding { limit: FxcLimit::Nesting(counts.nesting), place, cause: None });
        }
        let mut seen = FxHashSet::default();
        findings.retain(|finding| seen.insert((finding.limit.code(), finding.place)));
        let named = |Finding { limit, place, cause }| FxcRefusal {
            limit,
            site: self.site(place),
            cause: cause.map(|cause| self.site(cause)),
        };
        Simulation {
            counts,
            refusals: findings.into_iter().map(named).collect(),
            loops: self.loops(&machine),
            calls: self.calls(&machine),
            is_partial: is_partial || machine.is_partial,
        }
    }

    fn loops(&self, machine: &Machine) -> Vec<UnrolledLoop> {
        let mut loops = BTreeMap::new();
        for copy in machine.unrolled.iter().filter(|copy| copy.turns > 1) {
            let found = loops.entry(copy.place).or_insert_with(|| UnrolledLoop {
                site: self.site(copy.place),
                turns: 0,
                copies: 0,
                reason: copy.force.reason,
                construct: copy.force.construct.map(|place| self.site(place)),
                cause: copy.force.cause.map(|place| self.site(place)),
                size: 0,
            });
            found.turns = found.turns.max(copy.turns);
            found.copies += 1;
            found.size += copy.size;
        }
        let mut loops: Vec<_> = loops.into_values().collect();
        loops.sort_by_key(|each| Reverse(each.size));
        loops
    }

    fn calls(&self, machine: &Machine) -> Vec<CallSite> {
        let mut totals = BTreeMap::<_, (u64, u64)>::new();
        for copy in &machine.inlined {
            let (copies, size) = totals.entry((copy.place, copy.callee)).or_default();
            (*copies, *size) = (*copies + 1, *size + copy.size);
        }
        let named = totals.into_iter().map(|((place, callee), (copies, size))| CallSite {
            site: self.site(place),
            callee: self.functions[callee].name.clone(),
            copies,
            size,
        });
        // naga's own helpers are no calls of the user's.
        let mut calls: Vec<_> = named.filter(|call| !call.callee.starts_with("naga_")).collect();
        calls.sort_by_key(|call| Reverse(call.size));
        calls
    }
}

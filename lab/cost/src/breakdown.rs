//! Where a size comes from, and what would shrink it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use fp64_lab_kernel::Backend;
use fp64_lab_source::Location;
use serde::{Deserialize, Serialize};

use crate::{CallGraph, Cost, Root};

/// Below this size no compiler is slow, so there is nothing to advise.
const SMALL: u64 = 200;
/// Advice is given only about at least this fraction of the size: one tenth.
const NOTABLE_FRACTION: u64 = 10;
/// Fewer calls than this are not worth a loop.
const CALLS_WORTH_A_LOOP: u64 = 3;
/// The functions, the calls and the sites of one call that a breakdown lists.
const SHARES_KEPT: usize = 8;

/// The sources of an inlined size, largest first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breakdown {
    /// The functions that add the most. The totals of all would add up to the inlined size.
    pub functions: Vec<FunctionShare>,
    /// The largest groups of calls from one function to another. Their totals overlap, since calls nest.
    pub calls: Vec<CallShare>,
    /// What to change.
    pub advice: Vec<Advice>,
}

/// What one function's own operations add.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionShare {
    /// Its name in the code.
    pub name: String,
    /// The copies that inlining makes.
    pub copies: u64,
    /// Its size, without its callees.
    pub own_size: u64,
    /// `copies` times `own_size`.
    pub total: u64,
}

/// What one function's calls to another add.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallShare {
    /// The calling function.
    pub caller: String,
    /// The called function.
    pub callee: String,
    /// The call sites in the caller.
    pub sites: u64,
    /// Where the first few are in the user's source, once [`Breakdown::locate`] has found them.
    pub locations: Vec<Location>,
    /// The copies of the callee that they make: `sites` times the caller's copies.
    pub copies: u64,
    /// The callee's size after inlining.
    pub callee_size: u64,
    /// `copies` times `callee_size`.
    pub total: u64,
}

/// A change that would make a shader cheaper. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "advice")]
pub enum Advice {
    /// Many calls could be one call in a loop.
    CallInLoop {
        /// The calls.
        calls: CallShare,
        /// The size that all but one of them add.
        saving: u64,
    },
    /// A function is copied so often that each of its operations matters.
    Shrink(FunctionShare),
    /// FXC has to unroll a loop. This concerns HLSL alone.
    ForcedUnroll {
        /// The function that holds the loop.
        function: String,
        /// Its iterations. Where they are unknown it is counted once, and FXC may refuse it.
        iterations: Option<u64>,
    },
    /// FXC chooses to unroll a loop of plain arithmetic. This concerns HLSL alone.
    ChosenUnroll {
        /// The function that holds the loop.
        function: String,
        /// Its iterations.
        iterations: u64,
    },
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CallInLoop { calls: CallShare { caller, callee, sites, .. }, saving } => write!(
                formatter,
                "`{caller}` calls `{callee}` {sites} times; one call in a loop would save up to \
                 {saving} operations"
            ),
            Self::Shrink(FunctionShare { name, copies, total, .. }) => write!(
                formatter,
                "`{name}` is inlined {copies} times and makes {total} operations; each one taken \
                 out of it saves {copies}"
            ),
            Self::ForcedUnroll { function, iterations } => {
                write!(formatter, "FXC has to unroll a loop in `{function}` ")?;
                match iterations {
                    Some(iterations) => write!(formatter, "{iterations} times")?,
                    None => write!(formatter, "that has no small constant count, and may refuse")?,
                }
                write!(formatter, "; move derivatives and writes to `vector[i]` out of it")
            }
            Self::ChosenUnroll { function, iterations } => write!(
                formatter,
                "FXC unrolls a loop in `{function}` {iterations} times; it keeps one whose count \
                 comes from a uniform"
            ),
        }
    }
}

impl Breakdown {
    /// Finds the call sites in `lined`, the same shader's graph with the lines and columns of its source.
    pub fn locate(&mut self, lined: &CallGraph, locate: impl Fn(u32, u32) -> Option<Location>) {
        let advised = self.advice.iter_mut().filter_map(|advice| match advice {
            Advice::CallInLoop { calls, .. } => Some(calls),
            _ => None,
        });
        for share in self.calls.iter_mut().chain(advised) {
            let known = |name: &str| lined.functions.iter().any(|each| each.name == name);
            let [caller, callee] = [&share.caller, &share.callee]
                .map(|name| name.strip_suffix('_').filter(|_| !known(name)).unwrap_or(name));
            // Overloads share a name, and so their call sites.
            let callers = lined.functions.iter().filter(|each| each.name == caller);
            let calls = callers.flat_map(|each| &each.calls);
            let sites = calls.filter(|call| lined.functions[call.callee].name == callee);
            let mut places: Vec<_> = sites.filter_map(|call| call.place).collect();
            places.dedup_by_key(|(line, _)| *line);
            let first = places.into_iter().take(SHARES_KEPT);
            share.locations = first.filter_map(|(line, column)| locate(line, column)).collect();
        }
    }
}

impl Root<'_> {
    /// The functions and call sites that the inlined size comes from.
    pub fn breakdown(&self, backend: Backend) -> Breakdown {
        let (mut functions, mut calls, mut forced) = (Vec::new(), Vec::new(), Vec::new());
        let mut inlined_sizes = Vec::<u64>::with_capacity(self.functions.len());
        for (function, reach) in self.functions.iter().zip(self.reach()) {
            let (name, own_size) = (&function.name, function.work.size());
            let mut sites = BTreeMap::<usize, u64>::new();
            let mut inlined_size = own_size;
            for call in &function.calls {
                if let Some(callee_size) = inlined_sizes.get(call.callee) {
                    inlined_size = inlined_size.saturating_add(*callee_size);
                    *sites.entry(call.callee).or_default() += 1;
                }
            }
            inlined_sizes.push(inlined_size);
            if reach.copies == 0 {
                continue;
            }
            let (copies, total) = (reach.copies, reach.copies.saturating_mul(own_size));
            functions.push(FunctionShare { name: name.clone(), copies, own_size, total });
            calls.extend(sites.into_iter().map(|(callee, sites)| {
                let callee_size = inlined_sizes[callee];
                let copies = copies.saturating_mul(sites);
                CallShare {
                    caller: name.clone(),
                    callee: self.functions[callee].name.clone(),
                    sites,
                    locations: Vec::new(),
                    copies,
                    callee_size,
                    total: copies.saturating_mul(callee_size),
                }
            }));
            let unroll = |&iterations| Advice::ForcedUnroll { function: name.clone(), iterations };
            if backend == Backend::Hlsl {
                forced.extend(function.forced_loops.iter().map(unroll));
            }
        }
        // glslang wraps HLSL's entry point in a function of the same name.
        calls.retain(|share| share.caller != share.callee);
        functions.sort_by_key(|share| Reverse(share.total));
        calls.sort_by_key(|share| Reverse(share.total));
        let size = inlined_sizes.last().copied().unwrap_or(0);
        let chosen = if backend == Backend::Hlsl { self.chosen_unrolls() } else { Vec::new() };
        let advice = [forced, chosen, advise(size, &functions, &calls)].concat();
        // Copies, since a library has a breakdown for each function and none may keep room for all.
        let functions = functions.iter().take(SHARES_KEPT).cloned().collect();
        let calls = calls.iter().take(SHARES_KEPT).cloned().collect();
        Breakdown { functions, calls, advice }
    }

    /// The longest loop that FXC unrolls by choice in each function, if unrolling doubles the size.
    fn chosen_unrolls(&self) -> Vec<Advice> {
        let reached = self.functions.iter().zip(self.reach()).filter(|(_, reach)| reach.copies > 0);
        let longest =
            reached.filter_map(|(it, _)| Some((*it.chosen_loops.iter().max()?, &it.name)));
        let mut loops: Vec<(u64, &String)> = longest.collect();
        let matters =
            |cost: Cost| cost.unrolled.size() >= SMALL.max(cost.inlined.size().saturating_mul(2));
        if loops.is_empty() || !matters(self.cost()) {
            return Vec::new();
        }
        loops.sort_by_key(|(iterations, _)| Reverse(*iterations));
        let advice = |(iterations, name): (u64, &String)| Advice::ChosenUnroll {
            function: name.clone(),
            iterations,
        };
        loops.into_iter().take(3).map(advice).collect()
    }
}

/// The few changes that would save the most.
fn advise(size: u64, functions: &[FunctionShare], calls: &[CallShare]) -> Vec<Advice> {
    let is_notable = |part: u64| size >= SMALL && part >= size / NOTABLE_FRACTION;
    let mut loops: Vec<_> = (calls.iter())
        .filter(|calls| calls.sites >= CALLS_WORTH_A_LOOP)
        .map(|calls| (calls.total - calls.total / calls.sites, calls))
        .filter(|(saving, _)| is_notable(*saving))
        .collect();
    loops.sort_by_key(|(saving, _)| Reverse(*saving));
    let loops = loops
        .into_iter()
        .map(|(saving, calls)| Advice::CallInLoop { calls: calls.clone(), saving });
    let copied = functions.iter().filter(|share| share.copies > 1 && is_notable(share.total));
    loops.take(3).chain(copied.take(2).cloned().map(Advice::Shrink)).collect()
}

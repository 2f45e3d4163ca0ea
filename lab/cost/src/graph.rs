//! Each function's own counts, and what they come to once every call is inlined.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::fxc::FXC_MAX_NESTING;
use crate::work::add_product;
use crate::{Change, Error, FxcLimit, FxcRefusal, Program, Route, Simulation, Site, Work};

/// Components in one of FXC's registers.
pub(crate) const REGISTER_COMPONENTS: u64 = 4;

/// Code that is larger than this once inlined is not simulated. FXC would take hours over it.
const MOST_SIMULATED: u64 = 300_000;

/// A shader's functions. Nothing is ever inlined: a question takes one pass over them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallGraph {
    /// Callees come before their callers.
    pub(crate) functions: Vec<Function>,
    pub(crate) entry_point: usize,
    /// The same functions, to be simulated. MSL has none.
    pub(crate) program: Option<Arc<Program>>,
}

/// One function, without its callees.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Function {
    pub name: String,
    pub work: Work,
    pub calls: Vec<Call>,
    pub nesting: u64,
    /// The most components that are live at once.
    pub live: Option<u64>,
    /// The components of each private global that it uses, by id.
    pub privates: BTreeMap<u32, u64>,
}

/// One call site.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Call {
    pub callee: usize,
    /// Its line and column, from 1.
    pub place: Option<(u32, u32)>,
    pub nesting: u64,
    /// The caller's components that are live during the call.
    pub live: u64,
}

/// What a function costs with every call inlined. Counts stop at `u64::MAX`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// The operations after inlining.
    pub inlined: Work,
    /// The calls that were inlined.
    pub calls: u64,
    /// The deepest nesting of branches and loops.
    pub nesting: u64,
    /// An estimate of the four-component registers that are live at once. MSL has none.
    pub temporaries: Option<u64>,
}

impl Cost {
    /// Adds `times` calls of another function, each made after the last has ended.
    pub(crate) fn add_calls(&mut self, callee: &Self, times: u64) {
        self.inlined.add(&callee.inlined, times);
        add_product(&mut self.calls, callee.calls.saturating_add(1), times);
        self.nesting = self.nesting.max(callee.nesting);
        self.temporaries = self.temporaries.max(callee.temporaries);
    }
}

/// How a function appears in the inlined code of a root.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    pub copies: u64,
    nesting: u64,
    live: u64,
}

/// A function of a [`CallGraph`], with all that it calls.
#[derive(Clone, Copy, Debug)]
pub struct Root<'a> {
    /// The root is the last of these.
    pub(crate) functions: &'a [Function],
    program: Option<&'a Program>,
}

impl CallGraph {
    /// The entry point, or the first of several.
    pub fn entry_point(&self) -> Root<'_> {
        self.root(self.entry_point)
    }

    /// The function that has `name` in the code or, allowing for naga's suffixes, in WGSL.
    ///
    /// Of several overloads, it is the largest.
    pub fn function(&self, name: &str) -> Result<Root<'_>, Error> {
        let find = |accepts: fn(&str) -> bool| {
            let matches =
                |function: &Function| function.name.strip_prefix(name).is_some_and(accepts);
            self.functions.iter().rposition(matches)
        };
        let is_counter = |suffix: &str| {
            suffix
                .strip_prefix('_')
                .is_some_and(|digits| digits.bytes().all(|d| d.is_ascii_digit()))
        };
        let exact = (0..self.functions.len()).filter(|&at| self.functions[at].name == name);
        let size = |index| self.root(index).cost().inlined.size();
        let largest = exact.max_by(|&a, &b| size(a).cmp(&size(b)));
        let index = largest.or_else(|| find(is_counter));
        index.map(|index| self.root(index)).ok_or_else(|| Error::NoFunction(name.to_owned()))
    }

    fn root(&self, index: usize) -> Root<'_> {
        let functions = self.functions.get(..=index).unwrap_or_default();
        Root { functions, program: self.program.as_deref() }
    }
}

impl Root<'_> {
    /// The cost with every call inlined.
    pub fn cost(&self) -> Cost {
        let mut cost = Cost::default();
        let mut privates = BTreeMap::new();
        let mut live = None;
        for (function, reach) in self.functions.iter().zip(self.reach()) {
            if reach.copies > 0 {
                cost.inlined.add(&function.work, reach.copies);
                add_product(&mut cost.calls, function.calls.len() as u64, reach.copies);
                cost.nesting = cost.nesting.max(reach.nesting.saturating_add(function.nesting));
                live = live.max(function.live.map(|own| own.saturating_add(reach.live)));
                privates.extend(function.privates.iter().map(|(id, size)| (*id, *size)));
            }
        }
        let live = live.map(|live| privates.into_values().fold(live, u64::saturating_add));
        cost.temporaries = live.map(|components| components.div_ceil(REGISTER_COMPONENTS));
        cost
    }

    /// What FXC makes of it after any `changes`, unless the graph is of MSL.
    ///
    /// Ask it of the graph of the user's own source, and not of the one made from its HLSL. A
    /// function other than the entry point gets arguments that are not known.
    pub fn simulate(&self, route: Route, changes: &[Change]) -> Option<Simulation> {
        let (program, root, cost) =
            (self.program?, self.functions.len().checked_sub(1)?, self.cost());
        let mut simulation = match cost.inlined.size().max(cost.calls) {
            ..=MOST_SIMULATED => program.simulate_function(root, route, changes),
            _ => Simulation { is_partial: true, ..Simulation::default() },
        };
        if simulation.is_partial && cost.nesting > FXC_MAX_NESTING && simulation.refusals.is_empty()
        {
            let site = Site { function: self.functions[root].name.clone(), ..Site::default() };
            simulation.refusals.push(FxcRefusal {
                limit: FxcLimit::Nesting(cost.nesting),
                site,
                cause: None,
            });
        }
        let counts = &mut simulation.counts;
        if simulation.is_partial && counts.emitted.size() < cost.inlined.size() {
            counts.visited = counts.visited.max(cost.inlined.size());
            (counts.calls, counts.nesting) = (cost.calls, cost.nesting);
            counts.temporaries = cost.temporaries.unwrap_or(0);
            (counts.emitted, counts.live) = (cost.inlined.clone(), cost.inlined);
        }
        Some(simulation)
    }

    /// Each function's reach, passed from callers down to callees.
    pub(crate) fn reach(&self) -> Vec<Reach> {
        let mut reach = vec![Reach::default(); self.functions.len()];
        if let Some(root) = reach.last_mut() {
            root.copies = 1;
        }
        for (index, function) in self.functions.iter().enumerate().rev() {
            let caller = reach[index];
            for call in function.calls.iter().filter(|_| caller.copies > 0) {
                let Some(callee) = reach[..index].get_mut(call.callee) else { continue };
                add_product(&mut callee.copies, 1, caller.copies);
                callee.nesting = callee.nesting.max(caller.nesting.saturating_add(call.nesting));
                callee.live = callee.live.max(caller.live.saturating_add(call.live));
            }
        }
        reach
    }
}

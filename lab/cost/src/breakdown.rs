//! Where a size comes from: its functions, its calls, and the loops that FXC unrolls.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fp64_lab_source::Location;
use serde::{Deserialize, Serialize};

use crate::{Advice, Root};

/// The functions of each order, the calls, the loops and the sites of one call that are listed.
pub(crate) const SHARES_KEPT: usize = 8;

/// The sources of an inlined size, largest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Breakdown {
    /// The functions that add the most, alone or with what they call, in the order of their `total`.
    pub functions: Vec<FunctionShare>,
    /// The largest groups of calls from one function to another. Their totals overlap, since calls nest.
    pub calls: Vec<CallShare>,
    /// For HLSL, the loops that FXC is predicted to unroll. The shares above count each loop once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loops: Vec<LoopShare>,
    /// What to change, with the most pressing first.
    pub advice: Vec<Advice>,
}

/// What one function adds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionShare {
    /// Its name in the source, or in the generated code if the translator added it.
    pub name: String,
    /// The copies that inlining makes.
    pub copies: u64,
    /// Its size, without its callees.
    pub own_size: u64,
    /// `copies` times `own_size`. The totals of all functions add up to the inlined size.
    pub total: u64,
    /// `copies` times its size with all that it calls.
    #[serde(default)]
    pub inclusive: u64,
    /// Where the user declares it. A translator's helper has no such place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<Location>,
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
    /// Where the first few are in the user's source.
    pub locations: Vec<Location>,
    /// The copies of the callee that they make: `sites` times the caller's copies.
    pub copies: u64,
    /// The callee's size after inlining.
    pub callee_size: u64,
    /// `copies` times `callee_size`.
    pub total: u64,
}

/// A loop that FXC unrolls, which means that it writes the body out once for each turn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoopShare {
    /// The function that holds it.
    pub function: String,
    /// Where it is.
    pub starts: Option<Location>,
    /// Its turns, if FXC can know them.
    pub iterations: Option<u64>,
    /// The operations that its turns come to, in all copies of it.
    pub total: u64,
    /// Why FXC unrolls it.
    pub reason: String,
    /// The lines that bring this about.
    pub causes: Vec<Location>,
    /// The change that keeps it a loop.
    pub cure: String,
}

impl Root<'_> {
    /// Every function and group of calls that the root reaches, with callers before their callees.
    pub(crate) fn shares(&self) -> (Vec<FunctionShare>, Vec<CallShare>) {
        let (mut functions, mut calls) = (Vec::new(), Vec::new());
        let mut inlined_sizes = Vec::<u64>::with_capacity(self.functions.len());
        for (function, reach) in self.functions.iter().zip(self.reach()) {
            let (name, own_size, copies) = (&function.name, function.work.size(), reach.copies);
            let mut sites = BTreeMap::<usize, u64>::new();
            let mut inlined_size = own_size;
            for call in &function.calls {
                if let Some(callee_size) = inlined_sizes.get(call.callee) {
                    inlined_size = inlined_size.saturating_add(*callee_size);
                    *sites.entry(call.callee).or_default() += 1;
                }
            }
            inlined_sizes.push(inlined_size);
            if copies == 0 {
                continue;
            }
            functions.push(FunctionShare {
                name: name.clone(),
                copies,
                own_size,
                total: copies.saturating_mul(own_size),
                inclusive: copies.saturating_mul(inlined_size),
                declared: None,
            });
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
        }
        functions.reverse();
        calls.reverse();
        (functions, calls)
    }
}

impl Breakdown {
    /// The largest shares. They are copied, since a library has a breakdown for each function.
    pub(crate) fn of_largest(functions: &[FunctionShare], calls: &[CallShare]) -> Self {
        let mut kept = largest(functions, |share| share.total);
        for share in largest(functions, |share| share.inclusive) {
            if !kept.contains(&share) {
                kept.push(share);
            }
        }
        kept.sort_by_key(|share| Reverse(share.total));
        Self { functions: kept, calls: largest(calls, |share| share.total), ..Self::default() }
    }
}

fn largest<Share: Clone>(shares: &[Share], size: impl Fn(&Share) -> u64) -> Vec<Share> {
    let mut order: Vec<&Share> = shares.iter().collect();
    order.sort_by_key(|share| Reverse(size(share)));
    order.into_iter().take(SHARES_KEPT).cloned().collect()
}

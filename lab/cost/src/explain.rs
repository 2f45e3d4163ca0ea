//! Judges one entry point on one back end, and explains it in the user's own terms.

use fp64_lab_kernel::Backend;

use crate::advice::{costliest, repeated_calls};
use crate::breakdown::SHARES_KEPT;
use crate::{Advice, After, Breakdown, Budget, Estimate, LoopShare, Origin, Remedy, Root};

impl Origin<'_> {
    /// The verdict on `counted`, which is this source's code on `backend`, and its causes.
    pub fn judge(&self, budget: Budget, backend: Backend, counted: Root) -> (Estimate, Breakdown) {
        let estimate = budget.estimate(backend, &counted.cost());
        let mut breakdown = self.breakdown(counted);
        if backend == Backend::Hlsl {
            let reached =
                counted.functions.iter().zip(counted.reach()).filter(|it| it.1.copies > 0);
            for (function, _) in reached {
                let chosen = function.chosen_loops.iter().map(|turns| Some(*turns));
                for iterations in function.forced_loops.iter().copied().chain(chosen) {
                    let function = self.name(&function.name).to_owned();
                    let location = self.declaration(&function);
                    let share = LoopShare { function, iterations, ..LoopShare::default() };
                    let advice = Advice { remedy: Remedy::KeepLoop(share), location, after: None };
                    breakdown.advice.insert(0, advice);
                }
            }
        }
        (estimate, breakdown)
    }

    /// The functions and calls that a root's inlined size comes from, and those to change.
    pub fn breakdown(&self, counted: Root) -> Breakdown {
        let (mut functions, mut calls) = counted.shares();
        let size = functions.first().map_or(0, |root| root.inclusive);
        let names = calls.iter_mut().flat_map(|share| [&mut share.caller, &mut share.callee]);
        for name in functions.iter_mut().map(|share| &mut share.name).chain(names) {
            name.truncate(self.name(name).len());
        }
        // glslang wraps HLSL's entry point in a function of the same name, as the lab does a flavor's.
        let is_wrapper = |name: &str| functions[0].name == name && !self.declares(name);
        calls.retain(|share| share.caller != share.callee && !is_wrapper(&share.caller));
        functions.retain(|share| share.own_size > 0 || self.declares(&share.name));
        functions.dedup_by(|inner, outer| {
            let wraps = inner.name == outer.name && outer.own_size == 0;
            wraps.then(|| std::mem::swap(inner, outer)).is_some()
        });

        let mut breakdown = Breakdown::of_largest(&functions, &calls);
        let after = |saving: u64| {
            let inlined_size = size.saturating_sub(saving);
            Some(After { inlined_size, fxc_predicted_seconds: None, fxc_predicted_range: None })
        };
        functions.retain(|share| self.declares(&share.name));
        if let Some(share) = costliest(size, &functions) {
            let (remedy, location) = (Remedy::Shrink(share.clone()), self.declaration(&share.name));
            breakdown.advice.push(Advice { remedy, location, after: after(share.inclusive) });
        }
        let own = calls.iter().filter(|it| self.declares(&it.caller) && self.declares(&it.callee));
        for (calls, saving) in repeated_calls(size, own) {
            let mut calls = calls.clone();
            calls.locations = self.call_lines(&calls);
            let location = calls.locations.first().cloned();
            let remedy = Remedy::CallInLoop { calls, saving };
            breakdown.advice.push(Advice { remedy, location, after: after(saving) });
        }
        for share in &mut breakdown.functions {
            share.declared = self.declaration(&share.name);
        }
        for share in &mut breakdown.calls {
            share.locations = self.call_lines(share);
        }
        breakdown
    }

    fn call_lines(&self, calls: &crate::CallShare) -> Vec<fp64_lab_source::Location> {
        let mut sites = self.sites(&calls.caller, &calls.callee);
        sites.dedup_by_key(|(line, _)| *line);
        let first = sites.into_iter().take(SHARES_KEPT);
        first.filter_map(|(line, column)| self.place(line, column)).collect()
    }
}

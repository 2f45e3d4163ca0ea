//! Judges one entry point on one back end, and explains it in the user's own terms.

use fp64_lab_kernel::Language;
use fp64_lab_source::Location;

use crate::advice::{NOTABLE, SMALL, costliest, repeated_calls};
use crate::breakdown::SHARES_KEPT;
use crate::{
    Advice, After, Breakdown, Budget, CallShare, Change, CostVerdict, Estimate, FunctionShare,
    FxcRefusal, LoopShare, Origin, Remedy, Root, Route, Simulated, Simulation, Site, UnrollReason,
    UnrolledLoop,
};

/// The refusals that are advised on, and the other changes.
const MOST_ADVISED: usize = 3;

/// The verdict on one entry point, with its causes.
pub struct Judged {
    /// Its counts and verdict.
    pub estimate: Estimate,
    /// Where its size comes from, and what to change.
    pub breakdown: Breakdown,
    /// For HLSL, what its prediction was made from.
    pub simulated: Option<Simulated>,
    /// Whether the simulation stopped short of the shader's end.
    pub is_partial: bool,
}

impl Origin<'_> {
    /// Judges `counted`, which is this source's code on one back end.
    ///
    /// If that is HLSL for FXC, `own` is the same function in the graph of the source itself.
    pub fn judge(&self, budget: Budget, counted: Root, own: Option<Root>) -> Judged {
        let (cost, route) = (counted.cost(), self.route());
        let mut breakdown = self.breakdown(counted);
        let simulation = own.and_then(|own| own.simulate(route, &[]));
        let simulated = simulation.as_ref().map(|simulation| Simulated::new(route, simulation));
        let mut estimate = budget.estimate(&cost, simulated.as_ref());
        let is_partial = simulation.as_ref().is_some_and(|simulation| simulation.is_partial);
        if is_partial {
            // What was not simulated may be slow, or refused.
            estimate.verdict = estimate.verdict.max(CostVerdict::Slow);
        }
        if let Some((own, simulation)) = own.zip(simulation) {
            let sizes = [cost.inlined.size(), estimate.inlined_size];
            self.add_fxcs_causes(&mut breakdown, own, &simulation, sizes);
        }
        Judged { estimate, breakdown, simulated, is_partial }
    }

    fn route(&self) -> Route {
        match self.language {
            Language::Wgsl => Route::Naga,
            Language::Glsl => Route::Angle,
        }
    }

    /// Adds FXC's refusals and unrolled loops, and orders the advice by what it is simulated to save.
    fn add_fxcs_causes(
        &self,
        breakdown: &mut Breakdown,
        own: Root,
        simulation: &Simulation,
        [inlined, unrolled]: [u64; 2],
    ) {
        let what_if = |changes: &[Change], inlined: u64| {
            let changed = own.simulate(self.route(), changes).filter(|it| !it.is_partial)?;
            let changed = Simulated::new(self.route(), &changed);
            let time = changed.time();
            Some(After {
                inlined_size: changed.unrolled(inlined).map_or(inlined, |work| work.size()),
                fxc_predicted_seconds: Some(time.seconds),
                fxc_predicted_range: Some([time.low, time.high]),
            })
        };
        for advice in &mut breakdown.advice {
            let changes = match &mut advice.remedy {
                Remedy::Shrink(share) => {
                    // Unrolling makes copies too.
                    let calls = simulation.calls.iter().filter(|it| it.callee == share.name);
                    let size = calls.clone().map(|it| it.size).sum();
                    if unrolled > inlined && size > share.inclusive {
                        (share.inclusive, share.copies) = (size, calls.map(|it| it.copies).sum());
                    }
                    vec![Change::FreeFunction(share.name.clone())]
                }
                Remedy::CallInLoop { calls: CallShare { caller, callee, .. }, .. } => {
                    let later = self.sites(caller, callee).into_iter().skip(1);
                    let site = |(line, column)| Site { function: caller.clone(), line, column };
                    later.map(|place| Change::FreeCall(site(place))).collect()
                }
                Remedy::KeepLoop(_) | Remedy::Refusal { .. } => continue,
            };
            let left = advice.after.map_or(inlined, |after| after.inlined_size);
            advice.after = what_if(&changes, left).or(advice.after);
        }
        breakdown.loops =
            simulation.loops.iter().take(SHARES_KEPT).map(|it| self.loop_share(it)).collect();
        // A loop that is unrolled for an inner one's sake is cured with that one.
        let matter = simulation.loops.iter().filter(|it| {
            it.reason != UnrollReason::InnerLoop
                && unrolled >= SMALL
                && it.size >= unrolled / NOTABLE
        });
        let loops = matter.take(MOST_ADVISED).map(|it| Advice {
            remedy: Remedy::KeepLoop(self.loop_share(it)),
            location: self.locate(&it.site),
            after: what_if(&[Change::KeepRolled(it.site.clone())], inlined),
        });
        breakdown.advice.extend(loops);
        // To take a function away always saves more than to roll the loop that calls it, and is harder.
        let now = Simulated::new(self.route(), simulation).time().seconds;
        let rank = |advice: &Advice| {
            let left = advice.after.and_then(|it| it.fxc_predicted_seconds).unwrap_or(now);
            if matches!(advice.remedy, Remedy::KeepLoop(_)) && left < now / 2.0 {
                left - now
            } else {
                left
            }
        };
        breakdown.advice.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        // A smaller saving is lost in the prediction's error, so it is given only for want of better.
        let worthwhile = breakdown.advice.iter().filter(|advice| rank(advice) < now * 2.0 / 3.0);
        breakdown.advice.truncate(worthwhile.count().clamp(1, MOST_ADVISED));
        let refusals = simulation.refusals.iter().take(MOST_ADVISED).map(|it| self.refusal(it));
        breakdown.advice.splice(..0, refusals);
    }

    fn locate(&self, site: &Site) -> Option<Location> {
        self.place(site.line, site.column).or_else(|| self.declaration(self.name(&site.function)))
    }

    fn loop_share(&self, found: &UnrolledLoop) -> LoopShare {
        let causes = [&found.construct, &found.cause].into_iter().flatten();
        LoopShare {
            function: self.name(&found.site.function).to_owned(),
            starts: self.locate(&found.site),
            iterations: Some(found.turns),
            total: found.size,
            reason: found.reason.to_string(),
            causes: causes.filter_map(|site| self.locate(site)).collect(),
            cure: found.reason.cure(self.route()).to_owned(),
        }
    }

    fn refusal(&self, FxcRefusal { limit, site, cause }: &FxcRefusal) -> Advice {
        let location = self.locate(site);
        let cause = Vec::from_iter(cause.iter().filter_map(|cause| self.locate(cause)));
        let because = crate::advice::lines(location.as_ref(), &cause);
        let because = because.map(|lines| format!("; the cause is on {lines}")).unwrap_or_default();
        let (code, fault, cure) = (limit.code(), limit.fault(), limit.cure());
        let message = format!("{fault} ({code}){because}. To cure it, {cure}.");
        Advice { remedy: Remedy::Refusal { code: code.to_owned(), message }, location, after: None }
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
        calls.retain(|it| it.total > 0 && it.caller != it.callee && !is_wrapper(&it.caller));
        let is_wrapped = |it: &FunctionShare| it.name == functions[0].name && it.copies == 1;
        if let Some(at @ 1..) = functions.iter().rposition(is_wrapped) {
            let total = functions.remove(at).total.saturating_add(functions[0].total);
            (functions[0].own_size, functions[0].total) = (total, total);
        }
        functions.retain(|share| share.own_size > 0 || self.declares(&share.name));

        let mut breakdown = Breakdown::of_largest(&functions, &calls);
        let after = |saving: u64| {
            let inlined_size = size.saturating_sub(saving);
            Some(After { inlined_size, fxc_predicted_seconds: None, fxc_predicted_range: None })
        };
        functions.retain(|share| self.declares(&share.name));
        let own = calls.iter().filter(|it| self.declares(&it.caller) && self.declares(&it.callee));
        let repeated = repeated_calls(size, own);
        // If one call would save nearly as much as no function at all, that is the easier change.
        let has_easier_cure = |share: &&FunctionShare| {
            let most = share.inclusive - share.inclusive / 4;
            repeated.iter().any(|(calls, saving)| calls.callee == share.name && *saving > most)
        };
        if let Some(share) = costliest(size, &functions).filter(|share| !has_easier_cure(share)) {
            let (remedy, location) = (Remedy::Shrink(share.clone()), self.declaration(&share.name));
            breakdown.advice.push(Advice { remedy, location, after: after(share.inclusive) });
        }
        for (calls, saving) in repeated {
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

    fn call_lines(&self, calls: &CallShare) -> Vec<Location> {
        let mut sites = self.sites(&calls.caller, &calls.callee);
        sites.dedup_by_key(|(line, _)| *line);
        let first = sites.into_iter().take(SHARES_KEPT);
        first.filter_map(|(line, column)| self.place(line, column)).collect()
    }
}

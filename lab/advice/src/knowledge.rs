//! Weighs the evidence for each flavor on each kind of device.

use std::collections::BTreeSet;

use fp64_lab_kernel::Backend;
use fp64_lab_results::Evidence;
use strum::VariantArray;

use crate::observation::Observed;
use crate::situation::{APPLE, SOFTWARE};
use crate::{Candidate, Decision, Finding, Observations, Outcome, Rule, Situation, Strength};

const UNTESTED_APPLE: &str = "These results hold no complete run on Apple hardware, where the only \
    published on-device pass is for integer arithmetic. Run `fp64-lab page` on the device to settle it.";
const MAY_BE_APPLE: &str =
    "The vendor is unknown. On an Apple GPU the advice differs: ask with `--vendor apple`.";
const UNPROVED: &str = "This flavor passed the probes but is not proved: another driver version, \
    or the code around it, may still make it collapse.";

const CONDITIONAL: &str = "This flavor is right only where `fma` is fused, and a new driver may change \
    that. Ship it with the test from `fp64-lab emit --startup-test`, and with `fenced` to fall back to.";

/// All that a decision rests on.
pub struct Knowledge {
    /// The flavors to choose from.
    pub candidates: Vec<Candidate>,
    /// The probes that a complete run has.
    pub probes: BTreeSet<String>,
    /// What has been seen.
    pub observations: Observations,
}

/// One flavor on one target.
struct FlavorRun<'a> {
    observed: &'a Observed,
    outcome: Outcome,
    detail: String,
}

impl Knowledge {
    /// A rule for each kind of device that the evidence tells apart.
    pub fn decide(mut self) -> Decision {
        self.candidates.sort_by_key(|candidate| (candidate.size, !candidate.proved));
        let runs: Vec<Vec<FlavorRun>> =
            self.candidates.iter().map(|candidate| self.runs(candidate)).collect();
        let rules = self.situations().into_iter().map(|when| self.rule(when, &runs)).collect();
        Decision::new(self.candidates.clone(), rules)
    }

    fn runs(&self, candidate: &Candidate) -> Vec<FlavorRun<'_>> {
        let runs = self.observations.iter().filter_map(|observed| {
            let (outcome, detail) = observed.outcome(&candidate.name, &self.probes)?;
            Some(FlavorRun { observed, outcome, detail })
        });
        runs.collect()
    }

    /// The conditions of the rules, the most particular first.
    fn situations(&self) -> Vec<Situation> {
        let devices =
            self.observations.iter().filter(|one| one.target.evidence == Evidence::Device);
        let mut all = BTreeSet::new();
        let mut vendors = BTreeSet::from([None, Some(APPLE)]);
        for Observed { situation, .. } in devices {
            all.extend(situation.device.is_some().then(|| situation.clone()));
            if situation.vendor.is_some_and(|vendor| vendor != SOFTWARE) {
                all.insert(Situation { device: None, ..situation.clone() });
                vendors.insert(situation.vendor);
            }
        }
        for vendor in vendors {
            let backends = Backend::VARIANTS.iter().copied().map(Some).chain([None]);
            all.extend(backends.map(|backend| Situation { vendor, backend, ..Default::default() }));
        }
        // `None` sorts first, so in reverse each condition precedes those that state less.
        all.into_iter().rev().collect()
    }

    fn rule(&self, when: Situation, runs: &[Vec<FlavorRun>]) -> Rule {
        let mut rule = Rule::default();
        let ran_on_apple = runs.iter().flatten().any(|one| one.settles_apple());
        rule.notes.extend((when.is_apple() && !ran_on_apple).then_some(UNTESTED_APPLE));
        let may_be_apple = when.vendor.is_none() && when.backend.is_none() && !ran_on_apple;
        rule.notes.extend(may_be_apple.then_some(MAY_BE_APPLE));
        for (candidate, runs) in self.candidates.iter().zip(runs) {
            match weigh(candidate, runs, &when) {
                Ok(strength) => {
                    rule.flavor = Some(candidate.name.clone());
                    rule.strength = Some(strength);
                    rule.evidence = findings(candidate, runs, &when);
                    rule.notes.extend((!candidate.proved).then_some(UNPROVED));
                    rule.notes.extend(candidate.conditional.then_some(CONDITIONAL));
                    break;
                }
                Err(why) => _ = rule.passed_over.insert(candidate.name.clone(), why),
            }
        }
        Rule { when, ..rule }
    }
}

/// The strength of the evidence that a flavor is right, or why it cannot be recommended.
fn weigh(candidate: &Candidate, all: &[FlavorRun], when: &Situation) -> Result<Strength, String> {
    let mut backends = Backend::VARIANTS.iter().filter(|one| agree(when.backend, Some(**one)));
    if let Some(backend) = backends.find(|one| !candidate.backends.contains(one)) {
        return Err(format!("on {backend} it is over the cost budget, or does not translate"));
    }
    let passes = all.iter().filter(|one| one.outcome == Outcome::Pass);
    let counted = passes.filter(|one| candidate.proved || one.is_hardware_under(when));
    let strength = counted.filter_map(|one| one.nearness(when)).min();
    let strength = strength.or(candidate.proved.then_some(Strength::Proof));
    // A failure yields only to a pass that is nearer to the device.
    let failures = all.iter().filter(|one| one.outcome == Outcome::Fail);
    let failures = failures.filter_map(|one| Some((one.threat(when)?, one)));
    if let Some((threat, failure)) = failures.min_by_key(|(threat, _)| *threat)
        && strength.is_none_or(|strength| threat <= strength)
    {
        return Err(format!("on {} it {}", failure.observed.target.selector(), failure.detail));
    }
    if candidate.conditional && strength != Some(Strength::Device) {
        return Err("it needs a fused `fma`, and has no complete pass on this very device".into());
    }
    let strength = strength.ok_or("it is not proved, and has no complete pass on such hardware")?;
    if when.is_apple() && !candidate.integer && !all.iter().any(FlavorRun::passes_on_apple) {
        return Err("it is proved, but has no complete pass on Apple hardware".to_owned());
    }
    Ok(strength)
}

fn findings(candidate: &Candidate, all: &[FlavorRun], when: &Situation) -> Vec<Finding> {
    let measured = all.iter().filter_map(|one| {
        Some(Finding {
            strength: one.nearness(when)?,
            source: one.observed.target.selector(),
            device: one.observed.target.device.clone(),
            outcome: one.outcome,
            detail: one.detail.clone(),
        })
    });
    let proof = candidate.proved.then(|| Finding {
        strength: Strength::Proof,
        source: "audit".to_owned(),
        device: None,
        outcome: Outcome::Pass,
        detail: match candidate.conditional {
            true => "proved if `fma` is fused".to_owned(),
            false => "proved: no fast-math rewrite changes any of its operations".to_owned(),
        },
    });
    let mut findings: Vec<Finding> = measured.chain(proof).collect();
    findings.sort_by_key(|finding| finding.strength);
    findings
}

/// Whether two things could be the same, given that either may be unknown.
fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}

impl FlavorRun<'_> {
    fn is_hardware(&self) -> bool {
        let Observed { target, situation, .. } = self.observed;
        target.evidence == Evidence::Device && situation.vendor != Some(SOFTWARE)
    }

    /// Stacks choose different floating-point modes, so an unproved pass holds only under its own.
    fn is_hardware_under(&self, when: &Situation) -> bool {
        let there = &self.observed.situation;
        self.is_hardware()
            && there.backend.is_some()
            && there.stack.is_some()
            && there.stack == when.stack
    }

    fn settles_apple(&self) -> bool {
        self.is_hardware() && self.observed.situation.is_apple() && self.outcome != Outcome::Partial
    }

    fn passes_on_apple(&self) -> bool {
        self.settles_apple() && self.outcome == Outcome::Pass
    }

    /// How near it certainly is, if it bears on the situation at all.
    fn nearness(&self, when: &Situation) -> Option<Strength> {
        let there = &self.observed.situation;
        let same_api = there.backend.is_some() && there.backend == when.backend;
        if there.device.is_some() && there == when {
            Some(Strength::Device)
        } else if self.is_hardware() {
            let same_vendor = there.vendor.is_some() && there.vendor == when.vendor;
            (same_api && same_vendor).then_some(Strength::Vendor)
        } else {
            same_api.then_some(Strength::StandIn)
        }
    }

    /// How near it may be. A failure counts wherever too little is known to rule it out.
    fn threat(&self, when: &Situation) -> Option<Strength> {
        let Observed { target, situation: there, .. } = self.observed;
        if target.evidence == Evidence::Reference || self.nearness(when) == Some(Strength::Device) {
            return Some(Strength::Device);
        }
        let threat = match self.is_hardware() {
            true => agree(there.vendor, when.vendor).then_some(Strength::Vendor),
            false => Some(Strength::StandIn),
        };
        threat.filter(|_| agree(there.backend, when.backend))
    }
}

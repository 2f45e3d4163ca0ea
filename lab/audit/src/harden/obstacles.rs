//! Counts what stands between a program and a proof, as far as fences could remove it.

use std::collections::BTreeMap;

use fp64_lab_evaluator::Program;
use fp64_lab_evaluator::ir::{Resource, SiteId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::simplify;
use crate::leaks::Leaks;
use crate::outcome::Rule;
use crate::proof::{Extent, Form, Hazard, Known, Place, leaks, prove};
use crate::{Subject, Unit};

/// The obstacles in one program.
pub struct Obstacles {
    hazards: usize,
    /// Tests of a fence word, then its other leaks, which are not looked for while it is tested.
    leaks: (usize, usize),
    /// By place, and by whether they are leaks, how many there are.
    places: FxHashMap<(SiteId, bool), usize>,
}

impl Obstacles {
    /// Whether nothing stands in the way.
    pub fn are_none(&self) -> bool {
        self.places.is_empty()
    }

    /// Whether either kind has grown. A gain in one does not pay for a loss in the other.
    pub fn exceed(&self, other: &Self) -> bool {
        self.hazards > other.hazards || self.leaks > other.leaks
    }

    /// Whether one is where `other` had none.
    pub fn have_moved(&self, other: &Self) -> bool {
        self.places.keys().any(|place| !other.places.contains_key(place))
    }

    /// The places that have more than they have in `other`.
    pub fn grown(&self, other: &Self) -> FxHashSet<SiteId> {
        let grown = self.places.iter().filter(|&(place, now)| Some(now) > other.places.get(place));
        grown.map(|((site, _), _)| *site).collect()
    }
}

/// Counts obstacles against one state of a compiler's knowledge.
pub struct Counter(Known);

impl Counter {
    /// It allows for other code that compares a subject's results, and so has `learnt` that much
    /// of each word that is added. The `lost` words hide nothing.
    pub fn new(subject: &Subject, learnt: Extent, lost: &[Place]) -> Self {
        let words = subject.units.iter().flat_map(Unit::fence_words);
        let added = words.filter(|word| word.form == Form::Add).map(|x| (x.place, learnt));
        Self(added.chain(lost.iter().map(|&place| (place, Extent::Whole))).collect())
    }

    /// The obstacles, if a program stood in a unit's place.
    pub fn count(&self, unit: &Unit, program: &Program) -> Obstacles {
        let program = simplify(program);
        // Counting the others would reward a fence that only makes two of them equal.
        let yields = |x: &&Hazard| {
            !matches!(x.rule, Rule::BuiltIn | Rule::Unfuse | Rule::Precision | Rule::Unfollowed)
        };
        let proof = prove(&program, unit.context, &self.0);
        let hazards: Vec<Value> = proof.hazards.iter().filter(yields).map(|x| x.at).collect();
        let leaks = leaks(&program, &self.0);
        let tests = leaks.iter().filter(|leak| leak.rule == Rule::WordTested).count();
        let all = hazards.iter().map(|&at| (at, false)).chain(leaks.iter().map(|x| (x.at, true)));
        let mut places = FxHashMap::default();
        for (at, is_leak) in all {
            *places.entry((program[at].origin.site, is_leak)).or_default() += 1;
        }
        Obstacles { hazards: hazards.len(), leaks: (tests, leaks.len() - tests), places }
    }
}

impl Subject {
    /// The fence words that its code gives away.
    pub(super) fn lost_words(&self) -> Vec<Place> {
        Leaks::of(self).likely.whole()
    }

    /// The resources of its programs.
    pub(super) fn resources(&self) -> Vec<Resource> {
        let programs = self.units.iter().chain(&self.others).flat_map(|unit| &unit.program);
        let by_binding: BTreeMap<_, _> =
            programs.flat_map(Program::resources).map(|x| ((x.group, x.binding), x)).collect();
        by_binding.into_values().cloned().collect()
    }

    /// Counts the obstacles that fences could remove, if a program stood in a unit's place.
    pub fn obstacle_counter(&self) -> impl Fn(&Unit, &Program) -> usize + Sync + use<> {
        let counter = Counter::new(self, Extent::LowBits, &self.lost_words());
        move |unit, program| {
            let Obstacles { hazards, leaks, .. } = counter.count(unit, program);
            hazards + leaks.0 + leaks.1
        }
    }
}

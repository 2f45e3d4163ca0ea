//! Checks a function again in each place where the module calls it.
//!
//! A compiler inlines the call, and then knows all that the caller has tested or fenced. A proof of
//! the function alone cannot see that, and the caller's proof can.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use fp64_lab_evaluator::ir::{SiteId, Value};
use fp64_lab_source::Diagnostic;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::graph::simplify_noting;
use crate::outcome::Rule;
use crate::proof::{Hazard, Known, prove};
use crate::{Context, Subject, Unit};

/// The hazards of all of a module's code, found once some function is proved alone.
pub struct Callers<'s> {
    subject: &'s Subject,
    /// By the byte at which it or a call that leads to it starts, one hazard and the unit that has it.
    hazards: OnceLock<BTreeMap<usize, (&'s Unit, Hazard)>>,
}

impl<'s> Callers<'s> {
    pub fn of(subject: &'s Subject) -> Self {
        Self { subject, hazards: OnceLock::new() }
    }

    /// The hazards that other units have inside their copies of one that has none itself.
    pub fn hazards_in(&self, unit: &Unit, known: &Known) -> Vec<(Rule, Diagnostic)> {
        let Some(span) = unit.span.clone().filter(|_| unit.context == Context::Called) else {
            return Vec::new();
        };
        let within = self.hazards.get_or_init(|| self.find(known)).range(span);
        let describe = |(_, (caller, hazard)): (_, &(&Unit, Hazard))| {
            let message = format!("where `{}` calls it, {}", caller.name, hazard.message);
            Some((hazard.rule, self.subject.blame(caller.simplified().ok()?, hazard.at, &message)))
        };
        within.filter_map(describe).collect()
    }

    fn find(&self, known: &Known) -> BTreeMap<usize, (&'s Unit, Hazard)> {
        let subject = self.subject;
        let of_unit = |unit: &'s Unit| {
            let mut found = BTreeMap::new();
            let (Ok(written), Ok(program)) = (&unit.program, unit.simplified()) else {
                return found;
            };
            // An operation that two functions both have is one value, with the site of the first.
            let shared = LazyCell::new(|| {
                let mut shared = FxHashMap::<Value, Vec<SiteId>>::default();
                simplify_noting(written, |value, site| shared.entry(value).or_default().push(site));
                shared
            });
            for hazard in prove(program, unit.context, known).hazards {
                let others = |value| shared.get(&value).into_iter().flatten().copied();
                let sites = |value: Value| others(value).chain([program[value].origin.site]);
                let sites = hazard.undone.iter().copied().flat_map(sites);
                for offset in sites.flat_map(|site| subject.offsets(program, site)) {
                    found.entry(offset).or_insert_with(|| (unit, hazard.clone()));
                }
            }
            found
        };
        subject.units.par_iter().chain(&subject.others).flat_map_iter(of_unit).collect()
    }
}
